"""The floor as a walker sees it: a coarse graph to search, and the room at any point."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial import cKDTree

from ..numeric import Bools, Floats, Ints, ease, length
from ..scene.types import CELL, Floor

BLOCK = 3  # floor cells along the side of one node
STOREY = 0.9  # metres of height within which a cell counts as the same floor
HAND_REACH = 0.08  # metres that swinging hands need beyond what feet do
COMFORT = 0.5  # metres of room beyond which scenery no longer matters
NARROW = 0.19  # metres of room under which one has to go sideways
BRUSHING = 12.0  # added to the cost of a metre, for each square metre of comfort lacking
SQUEEZING = 16.0  # and in a gap that has to be sidled, which takes seconds however short it is
OPEN = 0.3  # metres of room in which a knight's move cannot cut a corner
CLIMBING = 2.0  # added to the cost of a metre on stairs, so that people go round a platform if they can
KEY = np.array([1 << 31, 1], np.int64)  # from a column's two indices to one number


@dataclass(frozen=True, eq=False)
class Ground:
    """The floor's cells by their place, so that any point can be looked up."""

    origin: Floats  # (2,) the centre of column (0, 0)
    keys: Ints  # (C,) of the columns that have floor, sorted
    heights: Floats  # (C, layers) infinite where there is no cell
    rooms: Floats  # (C, layers) metres from a walker's centre line to what they would brush

    def _lookup(self, columns: Ints, heights: Floats) -> tuple[Floats, Floats]:
        keys = columns @ KEY
        row = np.searchsorted(self.keys[:-1], keys)
        layer = np.abs(self.heights[row] - heights[..., None]).argmin(-1)
        found = (self.keys[row] == keys) & (np.abs(self.heights[row, layer] - heights) < STOREY)
        return np.where(found, self.rooms[row, layer], 0.0), np.where(found, self.heights[row, layer], heights)

    def nearest(self, points: Floats) -> tuple[Floats, Floats]:
        """The room and the floor's height in the cell under each point. Off the floor there is no room."""
        return self._lookup(np.rint((points[..., :2] - self.origin) / CELL).astype(int), points[..., 2])

    def room(self, points: Floats) -> tuple[Floats, Floats]:
        """The room (P,) between cells, and its slope (P, 2)."""
        place = (points[:, :2] - self.origin) / CELL
        corner = np.floor(place).astype(int)
        u, v = (place - corner).T
        a, b, c, d = self._lookup(corner + np.array([[[0, 0]], [[1, 0]], [[0, 1]], [[1, 1]]]), points[:, 2])[0]
        near, far = a + u * (b - a), c + u * (d - c)
        return near + v * (far - near), np.stack([b - a + v * (d - c - b + a), far - near], -1) / CELL


@dataclass(frozen=True, eq=False)
class Walkways:
    """Nodes about 15 cm apart. Every edge is there in both directions, and they are sorted by their tail."""

    ground: Ground
    points: Floats  # (N, 3)
    room: Floats  # (N,) metres
    stairs: Bools  # (N,) as in Floor: no place to wait
    toll: Floats  # (N,) the cost of a metre: 1 in the open, more near scenery
    island: Ints  # (N,) how many nodes each is connected to
    first_edge: Ints  # (N + 1,)
    tails: Ints  # (E,)
    heads: Ints  # (E,)
    lengths: Floats  # (E,) metres
    opposite: Ints  # (E,) the same edge, the other way
    tree: cKDTree

    def gateway(self, spot: Floats) -> int:
        """The node by which a spot is reached. A seat's may lie just off the walkable floor, or beside a pocket."""
        distance, nearest = self.tree.query(spot)
        near = np.array(self.tree.query_ball_point(spot, distance + BLOCK * CELL, return_sorted=True) or [nearest])
        return int(near[np.lexsort((length(self.points[near] - spot), -self.island[near]))[0]])

    def costs(self, toll: Floats) -> Floats:
        """(E,) for a cost of a metre at each node, which is infinite where the way is shut."""
        return self.lengths * (toll[self.tails] + toll[self.heads]) / 2

    def towards(self, goal: int, costs: Floats) -> tuple[Floats, Ints]:
        """From every node, the least cost to the goal and the next node on the way, which is negative if none."""
        backwards = csr_matrix((costs[self.opposite], self.heads, self.first_edge), shape=(len(self.points),) * 2)
        return dijkstra(backwards, indices=goal, return_predecessors=True)


def follow(onward: Ints, start: int) -> Ints:
    """The nodes from `start` to the goal of `Walkways.towards`."""
    nodes = [start]
    while onward[nodes[-1]] >= 0:
        nodes.append(int(onward[nodes[-1]]))
    return np.array(nodes)


@lru_cache(maxsize=1)
def lay_walkways(floor: Floor) -> Walkways:
    room = np.minimum(floor.clearance, floor.upper_clearance - HAND_REACH)
    origin = floor.positions[:, :2].min(0)
    columns = np.rint((floor.positions[:, :2] - origin) / CELL).astype(int)
    cells, links = _coarsen(floor, columns, room)
    points, node_room = floor.positions[cells], room[cells]
    edges = _with_knight_moves(links, columns[cells] // BLOCK, node_room > OPEN)
    tails, heads = np.repeat(np.arange(len(cells)), np.diff(edges.indptr)), edges.indices
    toll = 1 + BRUSHING * np.maximum(COMFORT - node_room, 0) ** 2
    toll += SQUEEZING * ease(node_room, NARROW + 0.03, NARROW - 0.03)
    islands = connected_components(edges, directed=False)[1]
    return Walkways(
        ground=_ground(origin, columns, floor.positions[:, 2], room),
        points=points,
        room=node_room,
        stairs=floor.stairs[cells],
        toll=toll + CLIMBING * floor.stairs[cells],
        island=np.bincount(islands)[islands],
        first_edge=edges.indptr,
        tails=tails,
        heads=heads,
        lengths=length(points[heads] - points[tails]),
        opposite=np.lexsort((tails, heads)),
        tree=cKDTree(points),
    )


def _ground(origin: Floats, columns: Ints, heights: Floats, room: Floats) -> Ground:
    keys, row = np.unique(columns @ KEY, return_inverse=True)
    order = np.argsort(row, kind="stable")
    layers = np.empty_like(order)
    layers[order] = np.arange(len(row)) - np.searchsorted(row[order], row[order])
    shape = len(keys), layers.max() + 1
    ground = Ground(origin, keys, np.full(shape, np.inf), np.zeros(shape))
    ground.heights[row, layers], ground.rooms[row, layers] = heights, room
    return ground


def _graph(tails: Ints, heads: Ints, count: int) -> csr_matrix:
    edges = csr_matrix((np.ones(len(tails), bool), (tails, heads)), shape=(count, count))
    return (edges + edges.T).sorted_indices()


def _coarsen(floor: Floor, columns: Ints, room: Floats) -> tuple[Ints, csr_matrix]:
    """One cell for each connected part of each block, and their links. Taking the roomiest keeps narrow gaps open."""
    walkable = floor.region >= 0
    tails, sides = np.nonzero((floor.neighbours[:, :4] >= 0) & walkable[:, None] & walkable[floor.neighbours[:, :4]])
    heads = floor.neighbours[tails, sides]
    blocks = columns // BLOCK
    inner = (blocks[tails] == blocks[heads]).all(-1)
    part = connected_components(_graph(tails[inner], heads[inner], len(room)), directed=False)[1]
    merit = np.minimum(room, OPEN + CELL) - 1e-3 * length(columns % BLOCK - (BLOCK - 1) / 2)
    ranked = np.flatnonzero(walkable)[np.argsort(-merit[walkable], kind="stable")]
    parts, best = np.unique(part[ranked], return_index=True)
    node = np.searchsorted(parts, part)
    return ranked[best], _graph(node[tails[~inner]], node[heads[~inner]], len(parts))


def _with_knight_moves(links: csr_matrix, blocks: Ints, roomy: Bools) -> csr_matrix:
    """Sixteen directions in the open, since with eight a dog-leg costs no more than the straight line."""
    tails, heads = (links @ links).nonzero()
    knight = (np.abs(blocks[tails] - blocks[heads]).sum(-1) == 3) & roomy[tails] & roomy[heads]
    return (links + _graph(tails[knight], heads[knight], len(blocks))).sorted_indices()
