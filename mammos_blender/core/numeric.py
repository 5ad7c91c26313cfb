"""Array types and the few numerical helpers that every stage shares."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

FPS = 30  # the solver's frame rate; the bake resamples to the scene's
UP = np.array([0.0, 0.0, 1.0])


def frames(seconds: float) -> int:
    return round(seconds * FPS)


def length(vectors: Floats) -> Floats:
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def unit(vectors: Floats) -> Floats:
    """Vectors of length one; a zero vector stays zero."""
    return vectors / np.maximum(length(vectors), 1e-9)[..., None]


def ease(x: ArrayLike, start: ArrayLike = 0.0, end: ArrayLike = 1.0) -> Floats:
    """0 at `start` and 1 at `end`, flat at both. `end` may be the smaller."""
    share = np.clip(np.subtract(x, start) / np.subtract(end, start), 0.0, 1.0)
    return share * share * (3 - 2 * share)


def least_jerk(share: ArrayLike) -> Floats:
    """How far a reach has got at a share of its time, from 0 to 1. It starts and ends without acceleration."""
    return np.polyval((6, -15, 10, 0, 0, 0), np.asarray(share, float))


def wrap(angle: ArrayLike) -> Floats:
    """The same angle, between -pi and pi."""
    return np.add(angle, np.pi) % (2 * np.pi) - np.pi


def arctan2(y: ArrayLike, x: ArrayLike) -> Floats:
    """Of copies. For a column of an array, NumPy 1.26 rounds in one of two ways, by where the result lies in memory."""
    return np.arctan2(np.positive(y), np.positive(x))


def bearing(vectors: Floats) -> Floats:
    return arctan2(vectors[..., 1], vectors[..., 0])


def direction(heading: ArrayLike) -> Floats:
    """The level unit vector (..., 3) of a heading, which is counter-clockwise from +X."""
    return np.stack([np.cos(heading), np.sin(heading), np.zeros_like(heading, dtype=float)], -1)


def runs(mask: Bools) -> list[tuple[int, int]]:
    """The start and the exclusive end of each unbroken run of true values."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def onto_segment(points: Floats, start: Floats, end: Floats) -> Floats:
    """The nearest point to each on a segment."""
    along = end - start
    share = ((points - start) * along).sum(-1) / (along * along).sum(-1)
    return start + np.clip(share, 0, 1)[..., None] * along
