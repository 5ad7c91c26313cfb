"""The equations of motion of one person, from MuJoCo. Contacts and control are left to the solver."""

from dataclasses import dataclass

import mujoco
import numpy as np

from ..body.kinematics import Pose
from ..body.rotations import to_quaternion
from ..body.skeleton import JOINTS, PARENTS, Body
from ..core.numeric import FPS, Floats, Ints
from .anatomy import SEGMENTS, anatomy_of

GRAVITY = 9.81
SUBSTEPS = 2  # for each frame
TICK = 1 / (FPS * SUBSTEPS)  # seconds
_INSTANT = 1e-5  # seconds over which a Jacobian's change is measured


@dataclass(frozen=True, eq=False)
class Feature:
    """Something that the joints move. Its acceleration is `jacobian @ acceleration + drift`."""

    value: Floats  # (K,), or (3, 3) for an orientation
    velocity: Floats  # (K,)
    jacobian: Floats  # (K, V)
    drift: Floats  # (K,)

    def along(self, directions: Floats) -> "Feature":
        """The components along rows of unit vectors."""
        return Feature(*(directions @ part for part in (self.value, self.velocity, self.jacobian, self.drift)))

    def minus(self, other: "Feature") -> "Feature":
        return Feature(*(mine - theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True)))


class Dynamics:
    """A state, and what follows from it. Each joint turns freely, with velocities in its own frame."""

    def __init__(self, body: Body, strength: float) -> None:
        self.body, self.anatomy, self.strength = body, anatomy_of(body, strength), strength
        self.model = self._build()
        self._now, self._soon = mujoco.MjData(self.model), mujoco.MjData(self.model)
        self._bodies = {joint: self.model.body(JOINTS[joint]).id for joint in SEGMENTS}
        joints = [self.model.body_jntadr[self._bodies[joint]] for joint in SEGMENTS]
        # For each of SEGMENTS, the columns of its turn among the velocities and of its quaternion in a configuration.
        self.turns: Ints = self.model.jnt_dofadr[joints][:, None] + np.arange(3)
        self._quaternions: Ints = self.model.jnt_qposadr[joints][:, None] + np.arange(4)
        self.turns[0] += 3
        self._quaternions[0] += 3
        self.size = int(self.model.nv)

    def _build(self) -> mujoco.MjModel:
        spec, parts = mujoco.MjSpec(), dict[int, mujoco.MjsBody]()
        spec.option.gravity = [0, 0, -GRAVITY]
        for row, joint in enumerate(SEGMENTS):
            parent = parts[PARENTS[joint]] if joint else spec.worldbody
            offset = self.body.rest[joint] - self.body.rest[PARENTS[joint]] if joint else np.zeros(3)
            part = parts[joint] = parent.add_body(name=JOINTS[joint], pos=offset, explicitinertial=True)
            part.mass, part.ipos = self.anatomy.masses[row], self.anatomy.centres[row]
            part.inertia, part.iquat = self.anatomy.inertias[row], [1, 0, 0, 0]
            part.add_joint(type=mujoco.mjtJoint.mjJNT_BALL if joint else mujoco.mjtJoint.mjJNT_FREE)
        return spec.compile()

    def configurations(self, motion: Pose) -> Floats:
        """(T, Q)"""
        rows = np.empty((len(motion), self.model.nq))
        rows[:, :3], rows[:, self._quaternions] = motion.pelvis, to_quaternion(motion.rotations[:, SEGMENTS])
        return rows

    def difference(self, start: Floats, end: Floats) -> Floats:
        """(V,) the velocity that joins two configurations in a second."""
        change = np.empty(self.size)
        mujoco.mj_differentiatePos(self.model, change, 1.0, start, end)
        return change

    def shifted(self, configuration: Floats, change: Floats) -> Floats:
        moved = configuration.copy()
        mujoco.mj_integratePos(self.model, moved, change, 1.0)
        return moved

    def set_state(self, configuration: Floats, velocity: Floats) -> None:
        self.configuration, self.velocity = configuration, velocity
        self._now.qpos, self._now.qvel = configuration, velocity
        self._soon.qpos = self.shifted(configuration, _INSTANT * velocity)
        for data in (self._now, self._soon):
            mujoco.mj_kinematics(self.model, data)
            mujoco.mj_comPos(self.model, data)

    def ride(self, acceleration: Floats) -> None:
        """Take the state as seen from ground that accelerates so."""
        self.model.opt.gravity = -acceleration - [0, 0, GRAVITY]

    def advance(self, acceleration: Floats) -> None:
        velocity = self.velocity + TICK * acceleration
        self.set_state(self.shifted(self.configuration, TICK * velocity), velocity)

    def equations(self) -> tuple[Floats, Floats]:
        """The mass matrix (V, V), and the forces (V,) that it takes to have no acceleration."""
        mass, bias = np.empty((self.size, self.size)), np.empty(self.size)
        mujoco.mj_makeM(self.model, self._now)
        mujoco.mj_fullM(self.model, mass, self._now.qM)
        mujoco.mj_comVel(self.model, self._now)
        mujoco.mj_rne(self.model, self._now, 0, bias)
        return mass, bias

    def position(self, joint: int) -> Floats:
        return self._now.xpos[self._bodies[joint]].copy()

    def orientation(self, joint: int) -> Floats:
        return self._now.xmat[self._bodies[joint]].reshape(3, 3).copy()

    def point(self, joint: int, offset: Floats) -> Feature:
        """A point of a segment, given in its frame."""
        jacobians, places, part = np.empty((2, 3, self.size)), [], self._bodies[joint]
        for data, jacobian in zip((self._now, self._soon), jacobians, strict=True):
            places.append(data.xpos[part] + data.xmat[part].reshape(3, 3) @ offset)
            mujoco.mj_jac(self.model, data, jacobian, None, places[-1], part)
        return self._feature(places[0], jacobians)

    def turn(self, joint: int) -> Feature:
        jacobians = np.empty((2, 3, self.size))
        for data, jacobian in zip((self._now, self._soon), jacobians, strict=True):
            mujoco.mj_jacBody(self.model, data, None, jacobian, self._bodies[joint])
        return self._feature(self.orientation(joint), jacobians)

    def centre_of_mass(self) -> Feature:
        jacobians = np.empty((2, 3, self.size))
        for data, jacobian in zip((self._now, self._soon), jacobians, strict=True):
            mujoco.mj_jacSubtreeCom(self.model, data, jacobian, 1)
        return self._feature(self._now.subtree_com[1].copy(), jacobians)

    def _feature(self, value: Floats, jacobians: Floats) -> Feature:
        now, soon = jacobians @ self.velocity
        return Feature(value, now, jacobians[0], (soon - now) / _INSTANT)

    def quaternions(self, configuration: Floats) -> Floats:
        """(..., S, 4)"""
        return configuration[..., self._quaternions]
