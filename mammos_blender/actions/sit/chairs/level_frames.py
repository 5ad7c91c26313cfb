"""Level frames as (..., 4) arrays of x, y, z and heading, which can be blended like any other numbers."""

import numpy as np
from numpy.typing import ArrayLike

from ....body.kinematics import Pose
from ....body.rotations import about, rotate
from ....core.numeric import UP, Floats, direction


def shifted(stand: Floats, ahead: ArrayLike = 0.0, aside: ArrayLike = 0.0, turn: ArrayLike = 0.0) -> Floats:
    """Moved along its own heading and to its own left, then turned."""
    cos, sin = np.cos(stand[..., 3]), np.sin(stand[..., 3])
    x, y, angle = np.broadcast_arrays(cos * ahead - sin * aside, sin * ahead + cos * aside, turn)
    return stand + np.stack([x, y, np.zeros_like(x), angle], -1)


def within(stand: Floats, points: Floats) -> Floats:
    """World points (..., 3) as ahead, aside and up."""
    x, y, z = (points[..., axis] - stand[..., axis] for axis in range(3))
    cos, sin = np.cos(stand[..., 3]), np.sin(stand[..., 3])
    return np.stack([cos * x + sin * y, cos * y - sin * x, z], -1)


def point_of(stand: Floats, local: Floats) -> Floats:
    """The reverse of `within`."""
    return shifted(stand, local[..., 0], local[..., 1])[..., :3] + local[..., 2:] * UP


def axes(stand: Floats) -> tuple[Floats, Floats]:
    """Ahead and left."""
    return direction(stand[..., 3]), direction(stand[..., 3] + np.pi / 2)


def displacement(start: Floats, end: Floats) -> tuple[Floats, Floats]:
    """The turn and the shift that take whatever goes with one stand to the other."""
    turn = about(UP, end[..., 3] - start[..., 3])
    return turn, end[..., :3] - rotate(turn, start[..., :3])


def carried(pose: Pose, start: Floats, end: Floats) -> Pose:
    """One pose, as a motion if there are several ends."""
    return (pose.repeated(len(end)) if end.ndim > 1 else pose).moved(*displacement(start, end))
