"""Small changes to a pose, and how they move its points: what contact optimisation is built on.

A change has FREEDOMS numbers: the pelvis's travel, then each body joint's turn about its parent's axes.
"""

import numpy as np

from ..numeric import Bools, Floats, Ints
from .kinematics import Joints, Pose
from .rotations import from_vector
from .skeleton import BODY_JOINTS, JOINTS, PARENTS

FREEDOMS = 3 + 3 * BODY_JOINTS

MOVED_BY = np.eye(len(JOINTS), BODY_JOINTS, dtype=bool)  # [joint, one of its ancestors or itself]
for _joint, _parent in enumerate(PARENTS[1:], 1):
    MOVED_BY[_joint] |= MOVED_BY[_parent]


def nudged(poses: Pose, change: Floats) -> Pose:
    rotations = poses.rotations.copy()
    rotations[:, :BODY_JOINTS] = from_vector(change[:, 3:].reshape(len(change), -1, 3)) @ rotations[:, :BODY_JOINTS]
    return Pose(poses.pelvis + change[:, :3], rotations)


def _axes(joints: Joints) -> Floats:
    axes = joints.orientations[:, list(PARENTS[:BODY_JOINTS])]
    axes[:, 0] = np.eye(3)
    return axes


def point_slopes(joints: Joints, frame: Ints, point: Floats, along: Floats, movers: Bools) -> Floats:
    """(N, FREEDOMS): how far each point goes along its direction. Only the joints in its row of `movers` count."""
    torques = np.cross(point[:, None] - joints.positions[frame, :BODY_JOINTS], along[:, None]) * movers[..., None]
    turns = np.einsum("nji,njik->njk", torques, _axes(joints)[frame]).reshape(len(frame), FREEDOMS - 3)
    return np.column_stack([along * movers[:, :1], turns])


def turn_slopes(joints: Joints, joint: int) -> Floats:
    """(T, 3, FREEDOMS): how far one joint turns about each of the world's axes."""
    turns = (_axes(joints) * MOVED_BY[joint, :, None, None]).swapaxes(1, 2)
    return np.pad(turns.reshape(len(turns), 3, -1), ((0, 0), (0, 0), (3, 0)))
