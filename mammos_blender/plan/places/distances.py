"""Roughly how far it is on foot from one place to many."""

from functools import lru_cache

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from ...core.numeric import Floats, Ints, length
from ...core.remembering import remembered
from ...scene.triangles import groups
from ...scene.types import Floor
from ..floor.walkways import lay_walkways
from .candidates import Places

PATCH = 0.75  # metres along the side of the squares between which walks are measured
REMEMBERED = 512  # patches from which the walks are kept


class Distances:
    """Measured between patches, each a connected part of one square of floor."""

    def __init__(self, floor: Floor) -> None:
        self._floor, self._ways = floor, (ways := lay_walkways(floor))
        count, squares = len(ways.points), np.floor(ways.points[:, :2] / PATCH).astype(np.int64) @ (1 << 31, 1)
        tails, heads = ways.tails, ways.heads
        inner = squares[tails] == squares[heads]
        patch = self._of_node = groups(count, tails[inner], heads[inner]).astype(np.int64)
        sizes = np.bincount(patch)
        middles = np.column_stack([np.bincount(patch, axis) / sizes for axis in ways.points.T])
        a, b = np.divmod(np.unique(patch[tails[~inner]] * len(sizes) + patch[heads[~inner]]), len(sizes))
        self._links = csr_matrix((length(middles[a] - middles[b]), (a, b)), (len(sizes),) * 2)
        self._of_cell = np.full(len(floor.region), -1)  # filled in as cells are asked for
        self._from = lru_cache(REMEMBERED)(self._metres_from)

    def walks(self, origin: Places, places: Places) -> Floats:
        """(N,) metres from one place to each, rather too few than too many."""
        metres = self._from(int(self._patches(origin.cell)[0]))[self._patches(places.cell)]
        return np.maximum(metres, length(places.spot - origin.spot))

    def _patches(self, cells: Ints) -> Ints:
        if len(fresh := cells[self._of_cell[cells] < 0]):
            self._of_cell[fresh] = self._of_node[self._ways.tree.query(self._floor.positions[fresh])[1]]
        return self._of_cell[cells]

    def _metres_from(self, patch: int) -> Floats:
        metres = dijkstra(self._links, indices=patch)
        return np.where(np.isinf(metres), 0.0, metres - PATCH)


@remembered
def distances_on(floor: Floor) -> Distances:
    return Distances(floor)
