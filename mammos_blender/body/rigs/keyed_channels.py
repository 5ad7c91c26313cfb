"""A motion as the numbers that Blender keys on an armature's bones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from ...core.compiled import Floats2, Floats3, Ints1, kernel
from ...core.numeric import Floats, length, unit, wrap
from ..kinematics import Pose
from ..packing import packed
from ..quaternions import compose, load, normalised, store, undone
from ..rotations import to_quaternion, unflipped
from ..skeleton import PARENTS
from .humanoid import Humanoid, rigid, transform, undo
from .riders import Rider, rides


@dataclass(frozen=True)
class Drive:
    """A bone that is keyed to follow a joint."""

    bone: str
    joint: int  # riders are numbered on from the skeleton's joints
    parent: int | None  # the joint whose bone carries this one; that bone's drive comes earlier
    moves: bool  # whether it needs a location as well as a rotation
    mode: str  # Blender's rotation mode: QUATERNION, AXIS_ANGLE or an Euler order
    rider: Rider | None = None


@dataclass(frozen=True, eq=False)
class Channels:
    drive: Drive
    offset: Floats  # (7,) the bone at rest, as a placing on the bone that carries it, or in upright space
    values: Floats  # (T, C) the rotation in the bone's mode, then for a bone that moves its location in metres
    placings: Floats  # (T, 7) the bone in upright space

    @property
    def width(self) -> int:
        """Of the rotation."""
        return self.values.shape[1] - 3 * self.drive.moves


def channels_of(humanoid: Humanoid, drives: Sequence[Drive], pose: Pose, to_upright: Floats) -> list[Channels]:
    """`to_upright` (4, 4) takes `pose` there. Bones take their joints' turns in the world, whatever their own axes."""
    bind, joints = humanoid.bind, [drive.joint for drive in drives]
    rests = rigid(humanoid.upright @ np.array([humanoid.bones.matrices[drive.bone] for drive in drives]))
    riders = [drive.rider for drive in sorted(drives, key=lambda drive: drive.joint) if drive.rider]
    bound = np.concatenate([transform(bind.orientations, bind.positions), np.tile(np.eye(4), (len(riders), 1, 1))])
    on_joints, ridden = undo(bound)[joints] @ rests, np.empty((len(pose), len(riders), 7))
    for number, ride in enumerate(rides(humanoid, riders, pose)):
        ridden[:, number] = _placings(to_upright @ ride)
        ridden[:, number, :4] = unflipped(ridden[:, number, :4])
    above = [-1 if drive.parent is None else joints.index(drive.parent) for drive in drives]
    offsets = _placings(undo(np.concatenate([rests, [np.eye(4)]])[above]) @ rests)
    spans, motion = humanoid.rest - humanoid.rest[list(PARENTS)], packed(pose)
    space, parents = _placings(to_upright[None]), np.array(PARENTS)
    armature = np.array(joints), _placings(on_joints), np.array(above), offsets
    bases, bones = _bases(motion.pelvis, motion.turns, ridden, space, parents, spans, *armature)
    return list(map(Channels, drives, offsets, map(_values, drives, bases), bones))


def _placings(matrices: Floats) -> Floats:
    return np.hstack([to_quaternion(matrices[:, :3, :3]), matrices[:, :3, 3]])


@kernel
def _bases(
    pelvis: Floats2,
    turns: Floats3,
    ridden: Floats3,
    space: Floats2,
    parents: Ints1,
    spans: Floats2,
    joints: Ints1,
    on_joints: Floats2,
    above: Ints1,
    offsets: Floats2,
) -> tuple[Floats3, Floats3]:
    """(bones, T, 7) their placings on their own rests, and in `space`. As in `turns`, no quaternion changes sides."""
    bases, bones = np.empty((len(joints), len(turns), 7)), np.empty((len(joints), len(turns), 7))
    world = np.empty((len(spans) + ridden.shape[1], 7))
    for frame in range(len(turns)):
        for joint in range(len(spans)):
            q, at = turns[frame, joint], spans[joint] if joint else pelvis[frame]
            turn = normalised((q[0], q[1], q[2], q[3]))
            carrier = load(world, parents[joint]) if joint else load(space, 0)
            store(world, joint, compose(carrier, (turn, (at[0], at[1], at[2]))))
        for rider in range(ridden.shape[1]):
            store(world, len(spans) + rider, load(ridden[frame], rider))
        for bone in range(len(joints)):
            placing, rest = compose(load(world, joints[bone]), load(on_joints, bone)), load(offsets, bone)
            if above[bone] >= 0:
                rest = compose(load(bones[above[bone]], frame), rest)
            store(bones[bone], frame, placing)
            store(bases[bone], frame, compose(undone(rest), placing))
    return bases, bones


def _values(drive: Drive, bases: Floats) -> Floats:
    rotations = encode(drive.mode, bases[:, :4] * np.copysign(1, bases[0, 0]))
    return np.hstack([rotations, bases[:, 4:]]) if drive.moves else rotations


def encode(mode: str, quaternions: Floats) -> Floats:
    """Each frame's numbers are those nearest to the frame's before, so that no bone takes the long way round."""
    if mode == "QUATERNION":
        return quaternions
    if mode == "AXIS_ANGLE":
        axes = unflipped(unit(quaternions[:, 1:]))
        angles = 2 * np.arctan2((quaternions[:, 1:] * axes).sum(1), quaternions[:, 0])
        return np.column_stack([np.unwrap(angles), axes])
    angles = Rotation.from_quat(quaternions[:, [1, 2, 3, 0]]).as_euler(mode.lower())
    twins = np.pi + angles * (1, -1, 1)  # the same rotations
    swaps = length(wrap(twins[1:] - angles[:-1])) < length(wrap(angles[1:] - angles[:-1]))
    swapped = np.append(0, swaps.cumsum()) % 2 == 1
    return np.unwrap(np.where(swapped[:, None], twins, angles), axis=0)[:, [mode.index(axis) for axis in "XYZ"]]
