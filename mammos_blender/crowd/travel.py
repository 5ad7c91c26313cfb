"""About how long it takes to walk from anywhere to anywhere, from a graph much coarser than the planner's."""

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from ..numeric import Floats, Ints
from ..plan.pacing import speed_in
from ..plan.walkways import Walkways

ZONE = 1.2  # metres along the side of the cubes that each give one zone its middle
PACE = 1.12  # m/s, of most people


class Travel:
    """Every node of the walkways belongs to the zone whose middle is nearest on foot."""

    def __init__(self, ways: Walkways, queueing: float) -> None:
        """`queueing` is the time spent waiting for each second of walking where two cannot pass."""
        self._ways = ways
        slowness = (1 + queueing * ways.single_file) / speed_in(ways.room, PACE, ways.stairs)
        seconds = ways.lengths * (slowness[ways.tails] + slowness[ways.heads]) / 2
        graph = csr_matrix((seconds, ways.heads, ways.first_edge), shape=(len(ways.points),) * 2)
        middles = one_in_each(ways.points, ZONE, -ways.room)
        inward, _, sources = dijkstra(graph, indices=middles, min_only=True, return_predecessors=True)
        self._zones = np.unique(sources, return_inverse=True)[1]
        one, other = self._zones[ways.tails], self._zones[ways.heads]
        across, count = inward[ways.tails] + seconds + inward[ways.heads], self._zones.max() + 1
        borders = np.flatnonzero(one != other)
        borders = borders[np.argsort(across[borders], kind="stable")]
        best = borders[np.unique(one[borders] * count + other[borders], return_index=True)[1]]
        self._graph = csr_matrix((across[best], (one[best], other[best])), shape=(count, count))
        self._known: dict[int, Floats] = {}

    def zones_of(self, points: Floats) -> Ints:
        return self._zones[self._ways.tree.query(points)[1]]

    def seconds_from(self, zone: int) -> Floats:
        """(Z,) at a steady pace, and infinite where there is no way."""
        if zone not in self._known:
            self._known[zone] = dijkstra(self._graph, indices=zone).astype(np.float32)
        return self._known[zone]


def one_in_each(points: Floats, size: float, cost: Floats) -> Ints:
    """The index of the cheapest point in each cube of a grid."""
    order, cubes = np.argsort(cost, kind="stable"), np.floor(points / size).astype(np.int64)
    return order[np.unique(cubes[order] @ [1 << 40, 1 << 20, 1], return_index=True)[1]]
