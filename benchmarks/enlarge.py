"""Larger scenes made from a real one: more finely meshed, or copied."""

import numpy as np

from mammos_blender.core.numeric import Floats
from mammos_blender.scene.types import Geometry


def _soup(corners: Floats) -> Geometry:
    return Geometry(corners.reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3))


def refined(geometry: Geometry, count: int) -> Geometry:
    """The same surfaces in at least `count` triangles, cut in four as a subdivision modifier would."""
    corners, rng = geometry.corners(), np.random.default_rng(0)
    while len(corners) < count:
        chosen = rng.permutation(len(corners)) < -(-(count - len(corners)) // 3)
        whole = corners[chosen]
        middles = (whole + np.roll(whole, -1, 1)) / 2
        tips = np.stack([whole, middles, np.roll(middles, 1, 1)], 2).reshape(-1, 3, 3)
        corners = np.concatenate([corners[~chosen], middles, tips])
    return _soup(corners)


def copied(geometry: Geometry, offsets: Floats, ground: float = 0.0) -> Geometry:
    """One copy at each offset (N, 3), over a square of ground with sides of `ground` metres."""
    corners = geometry.corners()
    parts = [corners + offset for offset in offsets]
    if ground:
        square = ground / 2 * np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])
        square[:, 2] = corners[..., 2].min() - 0.1
        parts.append(square[np.array([(0, 1, 2), (0, 2, 3)])])
    return _soup(np.concatenate(parts))
