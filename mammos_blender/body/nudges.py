"""Small changes to a pose, and how they move its points: what contact optimisation is built on.

A change has FREEDOMS numbers: the pelvis's travel, then each body joint's turn about its parent's axes.
"""

import numpy as np

from ..core import tuple_math as t
from ..core.compiled import Bools2, Floats2, Floats3, Floats4, Ints1, kernel
from ..core.numeric import Bools, Floats, Ints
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
    return _point_slopes(joints.positions, _axes(joints), frame, point, along, movers).reshape(-1, FREEDOMS)


@kernel
def _point_slopes(
    positions: Floats3, axes: Floats4, frame: Ints1, point: Floats2, along: Floats2, movers: Bools2
) -> Floats:
    slopes = np.zeros((len(frame), 1 + movers.shape[1], 3))
    for row in range(len(frame)):
        if movers[row, 0]:
            t.put(slopes[row, 0], t.vector(along[row]))
        for joint in range(movers.shape[1]):
            if movers[row, joint]:
                lever = t.minus(t.vector(point[row]), t.vector(positions[frame[row], joint]))
                back = t.transposed(t.matrix(axes[frame[row], joint]))
                t.put(slopes[row, 1 + joint], t.applied(back, t.cross(lever, t.vector(along[row]))))
    return slopes


def turn_slopes(joints: Joints, joint: int) -> Floats:
    """(T, 3, FREEDOMS): how far one joint turns about each of the world's axes."""
    turns = (_axes(joints) * MOVED_BY[joint, :, None, None]).swapaxes(1, 2)
    return np.pad(turns.reshape(len(turns), 3, -1), ((0, 0), (0, 0), (3, 0)))
