"""Small geometric tools that the tailor, the cobbler and the barber share."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import LinearNDInterpolator
from scipy.ndimage import map_coordinates, spline_filter

from ...core.numeric import Floats, Ints, length, unit
from .piece import Piece, triangles

_LATTICE = spline_filter(np.random.default_rng(0).uniform(-1, 1, (16, 16, 16)), mode="grid-wrap")


def noise(points: Floats, sizes: ArrayLike) -> Floats:
    """Smooth bumps from about -1 to 1, `sizes` metres long on each axis."""
    return map_coordinates(_LATTICE, (points / np.asarray(sizes)).T, mode="grid-wrap", prefilter=False)


def blob(points: Floats, centre: ArrayLike, radii: ArrayLike) -> Floats:
    """1 at the centre, fading to a third at the radii."""
    return np.exp(-(length((points - np.asarray(centre)) / np.asarray(radii)) ** 2))


def one_side(points: Floats) -> Floats:
    """The right half folded onto the left, so that one rule serves both."""
    return np.c_[abs(points[:, 0]), points[:, 1:]]


def azimuth(offsets: Floats) -> Floats:
    """Radians round the body: 0 at the front, positive towards its left."""
    return np.arctan2(offsets[..., 0], -offsets[..., 1])


def outwards(angle: Floats) -> Floats:
    """The level direction of an azimuth."""
    return np.stack([np.sin(angle), -np.cos(angle), np.zeros_like(angle)], -1)


def on_front(piece: Piece, x: Floats, z: Floats) -> Floats:
    """The points of the piece that are seen at (x, z) from the front. It must have one layer facing that way."""
    front = piece.points[piece.normals[:, 1] < -0.2]
    return np.stack([x, LinearNDInterpolator(front[:, [0, 2]], front[:, 1])(x, z), z], -1)


def sheet(points: Floats, closed: bool = False) -> tuple[Floats, Ints]:
    """Points and faces of (..., rows, columns, 3) grids. From outside, columns count rightwards and rows upwards."""
    index = np.arange(points.size // 3).reshape(-1, *points.shape[-3:-1])
    if closed:
        index = np.concatenate([index, index[..., :1]], -1)
    corners = [index[:, :-1, :-1], index[:, :-1, 1:], index[:, 1:, 1:], index[:, 1:, :-1]]
    return points.reshape(-1, 3), triangles(np.stack(corners, -1).reshape(-1, 4))


def tube(path: Floats, radius: ArrayLike, across: ArrayLike, sides: int) -> Floats:
    """(..., rows, sides, 3) rings round (..., rows, 3) paths that never run along `across`."""
    along = unit(np.gradient(path, axis=-2))
    first = unit(np.cross(np.asarray(across, float), along))[..., None, :]
    second = np.cross(along[..., None, :], first)
    angle = np.linspace(0, 2 * np.pi, sides, endpoint=False)[:, None]
    return path[..., None, :] + np.asarray(radius)[..., None, None] * (first * np.cos(angle) + second * np.sin(angle))
