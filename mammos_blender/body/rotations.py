"""Rotations as (..., 3, 3) matrices, in arrays of any shape."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from ..core.numeric import Floats, arctan2
from . import rotation_loops as loops


def from_vector(vectors: Floats) -> Floats:
    """From axis times angle."""
    return loops.from_vector(vectors.reshape(-1, 3)).reshape(*vectors.shape, 3)


def to_quaternion(rotations: Floats) -> Floats:
    """(..., 4) as w, x, y, z, with w never negative."""
    return loops.to_quaternion(rotations.reshape(-1, 3, 3)).reshape(*rotations.shape[:-2], 4)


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
    return loops.to_vector(rotations.reshape(-1, 3, 3)).reshape(rotations.shape[:-1])


def to_six(rotations: Floats) -> Floats:
    """The first two columns, (..., 6): the continuous form that networks read and write."""
    return np.concatenate([rotations[..., 0], rotations[..., 1]], -1)


def from_six(six: Floats) -> Floats:
    return loops.from_six(six.reshape(-1, 6)).reshape(*six.shape[:-1], 3, 3)


def about(axis: ArrayLike, angle: ArrayLike) -> Floats:
    return from_vector(np.asarray(angle, float)[..., None] * np.asarray(axis, float))


def facing(heading: ArrayLike) -> Floats:
    """Turns the zero pose, which faces -Y, to face along `heading`."""
    return about((0, 0, 1), np.add(heading, np.pi / 2))


def heading_of(rotations: Floats) -> Floats:
    """The heading of a joint's world orientation. Read from its left axis, so that leaning does not change it."""
    return arctan2(-rotations[..., 0, 0], rotations[..., 1, 0])


def between(start: Floats, end: Floats) -> Floats:
    """The shortest turn from one direction to another that is not its opposite."""
    start, end = np.broadcast_arrays(start, end)
    return loops.between(start.reshape(-1, 3), end.reshape(-1, 3)).reshape(*start.shape, 3)


def inverse(rotations: Floats) -> Floats:
    return rotations.swapaxes(-1, -2)


def rotate(rotations: Floats, vectors: Floats) -> Floats:
    return np.einsum("...ij,...j->...i", rotations, vectors)


def chained(first: Floats, second: Floats) -> Floats:
    """`first @ second`, for long arrays: NumPy's product is slow on such small matrices."""
    first, second = np.broadcast_arrays(first, second)
    return loops.compose(first.reshape(-1, 3, 3), second.reshape(-1, 3, 3)).reshape(first.shape)


def mix(start: Floats, end: Floats, share: ArrayLike) -> Floats:
    """Spherical interpolation. `share` broadcasts against the rotations' leading axes."""
    start, end, shares = np.broadcast_arrays(start, end, np.asarray(share)[..., None, None])
    return loops.mix(start.reshape(-1, 3, 3), end.reshape(-1, 3, 3), shares[..., 0, 0].ravel()).reshape(start.shape)
