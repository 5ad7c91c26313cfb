"""What the completion network reads and writes, the same in training and in use.

Everything is in the frame of the root (`Strides.root`), and lengths are divided by the size of the legs, so that one
network serves every body in every place.
"""

from dataclasses import dataclass

import numpy as np

from ...body.ik import LEGS
from ...body.kinematics import Pose, forward, from_world
from ...body.relaxed_hands import relaxed_fingers
from ...body.rotations import facing, from_six, inverse, rotate, to_six
from ...body.skeleton import BODY_JOINTS, FINGER_JOINTS, JOINTS, pair
from ...core.numeric import FPS, UP, Floats, ease
from .contacts import Sitting, Strides

LEG = 0.83  # metres from hip to ankle of the body that has scale 1
SOURCES = ("cmu", "accad", "rocketbox")  # each source of capture has its own manner, and its own faults
FIELD_POINTS = np.stack(np.meshgrid([-0.4, -0.2, 0.2, 0.4], [-0.35, 0, 0.3], [0.5, 0.85, 1.25]), -1).reshape(-1, 3)
FIELD_NEAR = 0.3  # metres; scenery further than this from every point is not seen
POSE_SIZE = 3 + 6 * BODY_JOINTS
CONTACT_SIZE = 32
CONDITION_SIZE = CONTACT_SIZE + len(SOURCES) + 1 + 1 + POSE_SIZE + len(FIELD_POINTS)


def leg_scale(rest: Floats) -> float:
    return LEGS[0].length(rest) / LEG


@dataclass(frozen=True, eq=False)
class RootFrame:
    """The frame that one person's motion is described in."""

    rest: Floats  # (55, 3) the person's joints
    origin: Floats  # (T, 3) on the ground
    heading: Floats  # (T,)

    @property
    def scale(self) -> float:
        return leg_scale(self.rest)

    @property
    def turn(self) -> Floats:
        return facing(self.heading)

    @property
    def _ankle_level(self) -> Floats:
        return self.origin + self.rest[LEGS[0].end, 2] * UP

    def hips(self, world: Floats) -> Floats:
        return rotate(inverse(self.turn), world - self._ankle_level) / self.scale

    def encode(self, pose: Pose) -> Floats:
        """(T, POSE_SIZE): the point between the hips, then each joint's orientation in this frame, not its parent's."""
        joints = forward(self.rest[:BODY_JOINTS], pose)
        six = to_six(inverse(self.turn)[:, None] @ joints.orientations)
        return np.concatenate([self.hips(joints.positions[:, pair("hip")].mean(1)), six.reshape(len(pose), -1)], -1)

    def decode(self, encoded: Floats) -> Pose:
        world = self.turn[:, None] @ from_six(encoded[:, 3:].reshape(-1, BODY_JOINTS, 6))
        rotations = np.tile(np.eye(3), (len(encoded), len(JOINTS), 1, 1))
        rotations[:, :BODY_JOINTS], rotations[:, FINGER_JOINTS] = from_world(world), relaxed_fingers()
        hips = self._ankle_level + rotate(self.turn, encoded[:, :3]) * self.scale
        return Pose(hips + world[:, 0] @ (self.rest[0] - self.rest[pair("hip")].mean(0)), rotations)

    def field_points(self) -> Floats:
        """(T, P, 3) in the world: where the local distance field is read, on a grid about the pelvis."""
        return self.origin[:, None] + self.scale * FIELD_POINTS @ inverse(self.turn)


def contact_features(root: RootFrame, strides: Strides, sitting: Sitting) -> Floats:
    """(T, CONTACT_SIZE): the root's velocity and turn rate, each foot's place and phase, and the seat.

    The network knows level ground only. Heights are left to the root, and stairs to `stair_gait` and `foot_lock`.
    """
    back = inverse(root.turn)
    velocity = rotate(back, np.gradient(root.origin, axis=0) * (1 - UP)) * FPS / root.scale
    places = rotate(back[:, None], (strides.position - root.origin[:, None]) * (1 - UP)) / root.scale
    near_seat = ease(sitting.depth, -1, -0.7)
    going = np.sign(np.gradient(sitting.depth)) * (1 - np.abs(sitting.depth))
    seat = (root.hips(sitting.hips) - LEG * UP) * near_seat[:, None]
    contact_times = strides.since_plant, strides.until_lift
    return np.column_stack(
        [
            velocity,
            np.gradient(root.heading) * FPS / 2,
            4 * places.reshape(-1, 6),
            2 * (strides.heading - root.heading[:, None]),
            2 * np.sin(np.pi * strides.swing),
            np.sin(2 * np.pi * strides.swing),
            *(np.exp(-((time / width) ** 2)) for time in contact_times for width in (0.1, 0.3)),
            1 + sitting.depth,
            np.sin(np.pi * sitting.depth),
            1 + np.tanh(5 * sitting.depth),
            2 * going,
            2 * going * sitting.depth,
            4 * seat,
        ]
    )


def conditions(
    contacts: Floats, manner: Floats, keys: Floats, keyed: Floats, distances: Floats, depth: Floats
) -> Floats:
    """Join the network's inputs, over any leading axes.

    `manner` is a share for each of SOURCES, then femininity. `keys` are encoded poses less the network's mean; they
    count where `keyed` is 1. The field fades out while sitting (`depth`), when touching is the point.
    """
    nearness = 2 * np.maximum(1 - distances / FIELD_NEAR, 0) * ease(depth, -0.2, -1)[..., None]
    manner = np.broadcast_to(manner[..., None, :], (*keyed.shape, manner.shape[-1]))
    return np.concatenate([contacts, manner, keyed[..., None], keys * keyed[..., None], nearness], -1, dtype="f4")
