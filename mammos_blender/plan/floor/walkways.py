"""The floor as a walker sees it: a coarse graph to search."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix, identity
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from ...core.numeric import Bools, Floats, Ints, ease, length
from ...core.remembering import remembered
from ...scene.types import CELL, Floor
from .cell_lookup import Ground, lay_ground
from .graph_search import flood

BLOCK = 3  # floor cells along the side of one node
HAND_REACH = 0.08  # metres that swinging hands need beyond what feet do
COMFORT = 0.5  # metres of room beyond which scenery no longer matters
NARROW = 0.19  # metres of room under which one has to go sideways
BRUSHING = 12.0  # added to the cost of a metre, for each square metre of comfort lacking
SQUEEZING = 16.0  # and in a gap that has to be sidled, which takes seconds however short it is
OPEN = 0.3  # metres of room in which a knight's move cannot cut a corner
CLIMBING = 2.0  # added to the cost of a metre on stairs, so that people go round a platform if they can
SINGLE_FILE = 0.75  # metres; with no more room than this within three nodes, two cannot pass
GRAIN = 2.0**-10  # of which all tolls are multiples, so that what is added can be taken off again exactly
UNSTEERED = np.zeros((0, 2))


@dataclass(frozen=True, eq=False)
class Flood:
    """The cheapest routes to one goal, from the nodes about the way from one start."""

    costs: Floats  # (N,) infinite where not reached
    onward: Ints  # (N,) the next node on the way
    reached: Ints
    route: Ints | None  # from the start, if there is one


@dataclass(frozen=True, eq=False)
class Walkways:
    """Nodes about 15 cm apart. Every edge is there in both directions, and they are sorted by their tail."""

    ground: Ground
    cells: Ints  # (N,) the floor's cell under each node
    points: Floats  # (N, 3)
    room: Floats  # (N,) metres
    stairs: Bools  # (N,) as in Floor: no place to wait
    single_file: Bools  # (N,) in a door, a narrow corridor or a gap
    toll: Floats  # (N,) the cost of a metre: 1 in the open, more near scenery
    island: Ints  # (N,) shared by connected nodes, and least where they are most
    first_edge: Ints  # (N + 1,)
    tails: Ints  # (E,)
    heads: Ints  # (E,)
    lengths: Floats  # (E,) metres
    tree: cKDTree

    def gateway(self, spot: Floats) -> int:
        """The node by which a spot is reached. A seat's may lie just off the walkable floor, or beside a pocket."""
        distance, nearest = self.tree.query(spot)
        near = np.array(self.tree.query_ball_point(spot, distance + BLOCK * CELL, return_sorted=True) or [nearest])
        return int(near[np.lexsort((length(self.points[near] - spot), self.island[near]))[0]])

    def flood(
        self,
        start: int,
        goal: int,
        toll: Floats,
        stretch: float = 1,
        spare: float = 0,
        wished: Floats = UNSTEERED,
        limit: float = np.inf,
    ) -> Flood:
        """As far as `graph_search.flood` goes. `wished` (N, 2) holds the direction that each node favours, or zeros."""
        graph = self.points, self.first_edge, self.heads, self.lengths
        costs, onward, reached = flood(*graph, toll, wished, goal, start, stretch, spare, limit)
        return Flood(costs, onward, reached, follow(onward, start) if costs[start] < np.inf else None)


def follow(onward: Ints, start: int) -> Ints:
    """The nodes from `start` to the goal that `onward` leads to."""
    nodes = [start]
    while onward[nodes[-1]] >= 0:
        nodes.append(int(onward[nodes[-1]]))
    return np.array(nodes)


def grained(toll: Floats) -> Floats:
    return np.rint(np.asarray(toll, float) / GRAIN) * GRAIN


@remembered
def lay_walkways(floor: Floor) -> Walkways:
    room = np.minimum(floor.clearance, floor.upper_clearance - HAND_REACH)
    origin = floor.positions[:, :2].min(0)
    columns = np.rint((floor.positions[:, :2] - origin) / CELL).astype(int)
    cells, links = _coarsen(floor, columns, room)
    points, node_room = floor.positions[cells].astype(float), room[cells]
    edges = _with_knight_moves(links, columns[cells] // BLOCK, node_room > OPEN)
    tails, heads = np.repeat(np.arange(len(cells)), np.diff(edges.indptr)), edges.indices.astype(np.int64)
    toll = 1 + BRUSHING * np.maximum(COMFORT - node_room, 0) ** 2
    toll += SQUEEZING * ease(node_room, NARROW + 0.03, NARROW - 0.03)
    islands = connected_components(edges, directed=False)[1]
    widest, around = node_room, (links + identity(len(cells), bool)).tocsr()
    for _ in range(3):
        widest = np.maximum.reduceat(widest[around.indices], around.indptr[:-1])
    return Walkways(
        ground=lay_ground(origin, columns, floor.positions[:, 2], room),
        cells=cells,
        points=points,
        room=node_room,
        stairs=floor.stairs[cells],
        single_file=widest < SINGLE_FILE,
        toll=grained(toll + CLIMBING * floor.stairs[cells]),
        island=np.argsort(np.argsort(-np.bincount(islands), kind="stable"))[islands],
        first_edge=edges.indptr.astype(np.int64),
        tails=tails,
        heads=heads,
        lengths=length(points[heads] - points[tails]),
        tree=cKDTree(points),
    )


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
