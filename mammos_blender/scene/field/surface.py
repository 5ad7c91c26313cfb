"""The distance field: questions of any shape, put to a tree of boxes."""

import numpy as np
from numpy.typing import ArrayLike

from ...core.numeric import Floats
from ..types import FIELD_RANGE
from .box_tree import BoxTree

ROUGH, CLOSE = 0.02, 0.0005  # metres by which `distance` and `nearest` may say too much


class SurfaceField:
    """The `Field` of some triangles."""

    def __init__(self, tree: BoxTree) -> None:
        self._tree = tree

    def distance(self, points: Floats, within: ArrayLike = FIELD_RANGE) -> Floats:
        return np.minimum(self._nearest(points, within, ROUGH)[0], within)

    def nearest(self, points: Floats, within: float) -> tuple[Floats, Floats]:
        return self._nearest(points, within, CLOSE)

    def cast(self, starts: Floats, ends: Floats) -> Floats:
        starts, ends = np.broadcast_arrays(starts, ends)
        return self._tree.cast(starts.reshape(-1, 3), ends.reshape(-1, 3)).reshape(starts.shape[:-1])

    def _nearest(self, points: Floats, within: ArrayLike, tolerance: float) -> tuple[Floats, Floats]:
        shape = np.shape(points)[:-1]
        reaches = np.broadcast_to(np.asarray(within, float), shape).ravel()
        distances, surface = self._tree.nearest(np.reshape(points, (-1, 3)), reaches, tolerance)
        return distances.reshape(shape), surface.reshape(*shape, 3)
