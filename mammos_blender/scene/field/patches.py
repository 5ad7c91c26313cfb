"""Fields of a part of the scene: of something that moves, or of all that stays."""

import numpy as np

from ...core.numeric import Bools, Floats
from ..triangles import bounds, split
from ..types import Field, Geometry
from .box_tree import build_tree

LONGEST_EDGE = 0.8  # metres; longer triangles are cut, so that their boxes stay tight


def coarse(geometry: Geometry, chosen: Bools, grain: float) -> Floats:
    """(F, 3, 3) those triangles with all vertices in each cube of that size made one. Wires stay, as slivers."""
    triangles = geometry.triangles[chosen]
    used = np.flatnonzero(np.bincount(triangles.ravel(), minlength=len(geometry.vertices)))
    vertices, merged = np.asarray(geometry.vertices[used], float), np.zeros(len(geometry.vertices), np.int64)
    cubes = np.floor(vertices / grain).astype(np.int64) @ [1, 1 << 21, 1 << 42]
    _, first, merged[used] = np.unique(cubes, return_index=True, return_inverse=True)
    triangles = np.sort(merged[triangles], axis=1)
    triangles = triangles[triangles[:, 0] < triangles[:, 2]]
    return vertices[first][triangles[np.unique(triangles @ [1, 1 << 21, 1 << 42], return_index=True)[1]]]


def field_of(corners: Floats) -> Field:
    """Of the triangles (F, 3, 3), none of which is vast."""
    return build_tree(split(corners, LONGEST_EDGE, np.full(3, -np.inf), np.full(3, np.inf)))


def around(corners: Floats, centres: Floats, reaches: Floats) -> Field:
    """Of the triangles (F, 3, 3), as far as they lie in cubes that reach (M,) each way from the centres (M, 3)."""
    lows, highs = centres - reaches[:, None], centres + reaches[:, None]

    def meeting(some: Floats) -> Bools:
        low, high = bounds(some)
        return np.any([((high >= a) & (low <= b)).all(1) for a, b in zip(lows, highs, strict=True)], 0)

    corners = corners[np.isfinite(corners).all((1, 2)) & meeting(corners)]
    return field_of(split(corners, LONGEST_EDGE, lows.min(0), highs.max(0), meeting))
