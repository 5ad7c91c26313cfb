"""Rotations as (..., 3, 3) matrices, in arrays of any shape."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from ..numeric import Floats, length, unit


def from_vector(vectors: Floats) -> Floats:
    """From axis times angle."""
    return Rotation.from_rotvec(vectors.reshape(-1, 3)).as_matrix().reshape(*vectors.shape, 3)


def to_quaternion(rotations: Floats) -> Floats:
    """(..., 4) as w, x, y, z, with w never negative."""
    m = rotations
    trace = np.trace(m, axis1=-2, axis2=-1)
    # For a unit quaternion q this matrix is 4 q qT. Its largest row is the best conditioned multiple of q.
    outer = np.empty((*trace.shape, 4, 4))
    outer[..., 0, 0] = 1 + trace
    outer[..., 0, 1:] = outer[..., 1:, 0] = (m - inverse(m))[..., [2, 0, 1], [1, 2, 0]]
    outer[..., 1:, 1:] = m + inverse(m) + (1 - trace)[..., None, None] * np.eye(3)
    largest = np.diagonal(outer, axis1=-2, axis2=-1).argmax(-1)
    quaternions = unit(np.take_along_axis(outer, largest[..., None, None], -2)[..., 0, :])
    return np.where(quaternions[..., :1] < 0, -quaternions, quaternions)


def from_quaternion(quaternions: Floats) -> Floats:
    """From (..., 4) as w, x, y, z, of any length."""
    matrices = Rotation.from_quat(quaternions.reshape(-1, 4)[:, [1, 2, 3, 0]]).as_matrix()
    return matrices.reshape(*quaternions.shape[:-1], 3, 3)


def unflipped(quaternions: Floats) -> Floats:
    """(T, ..., 4), each on the same side as the one before it, so that no bone takes the long way round."""
    flips = np.where((quaternions[1:] * quaternions[:-1]).sum(-1, keepdims=True) < 0, -1.0, 1.0)
    return np.concatenate([quaternions[:1], quaternions[1:] * flips.cumprod(0)])


def to_vector(rotations: Floats) -> Floats:
    """To axis times angle, with the angle at most pi."""
    quaternions = to_quaternion(rotations)
    axis = quaternions[..., 1:]
    return unit(axis) * 2 * np.arctan2(length(axis), quaternions[..., 0])[..., None]


def to_six(rotations: Floats) -> Floats:
    """The first two columns, (..., 6): the continuous form that networks read and write."""
    return np.concatenate([rotations[..., 0], rotations[..., 1]], -1)


def from_six(six: Floats) -> Floats:
    x = unit(six[..., :3])
    z = unit(np.cross(x, six[..., 3:]))
    return np.stack([x, np.cross(z, x), z], -1)


def about(axis: ArrayLike, angle: ArrayLike) -> Floats:
    return from_vector(np.asarray(angle, float)[..., None] * np.asarray(axis, float))


def facing(heading: ArrayLike) -> Floats:
    """Turns the zero pose, which faces -Y, to face along `heading`."""
    return about((0, 0, 1), np.add(heading, np.pi / 2))


def heading_of(rotations: Floats) -> Floats:
    """The heading of a joint's world orientation. Read from its left axis, so that leaning does not change it."""
    return np.arctan2(-rotations[..., 0, 0], rotations[..., 1, 0])


def between(start: Floats, end: Floats) -> Floats:
    """The shortest turn from one direction to another that is not its opposite."""
    axis = np.cross(start, end)
    return about(unit(axis), np.arctan2(length(axis), (start * end).sum(-1)))


def inverse(rotations: Floats) -> Floats:
    return rotations.swapaxes(-1, -2)


def rotate(rotations: Floats, vectors: Floats) -> Floats:
    return np.einsum("...ij,...j->...i", rotations, vectors)


def mix(start: Floats, end: Floats, share: ArrayLike) -> Floats:
    """Spherical interpolation. `share` broadcasts against the rotations' leading axes."""
    return start @ from_vector(to_vector(inverse(start) @ end) * np.asarray(share)[..., None])
