"""A* over place and time. All waiting is done before setting off, so that nobody stops dead in mid-room."""

import heapq
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..numeric import FPS, Floats, Ints, ease, frames, length, wrap
from .pacing import distances_along, lead_seconds, speed_in
from .traffic import UPRIGHT, Discs, Stop
from .walkways import Walkways, follow

PERSONAL_SPACE = 0.4  # metres of air between two people beyond which they ignore each other
NODE_MARGIN = 0.02  # metres by which a curve between two clear nodes may dip towards somebody
DOORSTEP = 0.2  # metres round a spot in which nodes stand in for the spot itself
LATENESS = frames(0.4)  # by which the smoothed track may run ahead of the search's clock, or behind it
WAIT = frames(0.8)  # between the departures that are tried
PATIENCE = 0.55  # metres of detour that are as bad as a second's wait
CROWDING = 3.0  # added to the cost of a metre right beside somebody
INTRUSION = 12.0  # added to the cost of a metre through a conversation
GREED = 1.15  # on the heuristic: a slightly dearer route for far fewer expansions
EXPANSIONS = 3000  # after which the route ignores passers-by, and the wait alone avoids them


@dataclass(frozen=True, eq=False)
class Errand:
    """One walk to be planned, among the people planned so far."""

    start: Stop
    goal: Stop
    earliest: int  # the first frame at which the walker could stand ready on the start's spot
    pace: float  # m/s
    parked: Discs  # those with no further move planned, who have to be walked round
    passing: Discs  # all who will be gone again, and can be waited for
    conversations: Discs  # the floor between people who talk, and round the lens
    vacant: float = 0  # the frame from which those who pass leave the goal free
    via: tuple[Floats, ...] = ()  # points to go through
    latest: float = np.inf  # the frame by which one has to set off, or be run into


@dataclass(frozen=True, eq=False)
class Route:
    points: Floats  # (P, 3) from spot to spot
    frames: Floats  # (P,) about when each is passed
    departure: int


def nodes_near(ways: Walkways, bodies: Discs, gap: float) -> Ints:
    """The nodes at which a walker would have less than `gap` metres of air to a disc."""
    found = ways.tree.query_ball_point(bodies.centres, np.maximum(bodies.radii + UPRIGHT + gap, 0))
    return np.unique(np.concatenate([[], *found])).astype(int)


def doorsteps(ways: Walkways, start: Stop, goal: Stop) -> Ints:
    """The nodes that nobody shuts: whether the spots themselves are free is asked exactly, of their discs."""
    near = ways.tree.query_ball_point([start.spot, goal.spot], DOORSTEP)
    return np.array([*near[0], *near[1], ways.gateway(start.spot), ways.gateway(goal.spot)])


def standing_costs(ways: Walkways, errand: Errand) -> Floats:
    """(E,) the part of each edge's cost that does not depend on the time."""
    toll = ways.toll.copy()
    near = nodes_near(ways, errand.parked, PERSONAL_SPACE)
    toll[near] += CROWDING * ease(errand.parked.gap(ways.points[near]), PERSONAL_SPACE, 0)
    toll[nodes_near(ways, errand.conversations, 0)] += INTRUSION
    toll[np.setdiff1d(nodes_near(ways, errand.parked, NODE_MARGIN), doorsteps(ways, errand.start, errand.goal))] = (
        np.inf
    )
    return ways.costs(toll)


def search(ways: Walkways, errand: Errand, costs: Floats) -> Route | None:
    """The cheapest route and departure, or None if those who stay put shut every way."""
    start, goal = ways.gateway(errand.start.spot), ways.gateway(errand.goal.spot)
    remaining, onward = ways.towards(goal, costs)
    direct = _through(ways, errand, costs) if errand.via else follow(onward, start)
    if np.isinf(remaining[start]) or direct is None:
        return None
    ahead = ways.points[direct[:5][-1]] - errand.start.spot
    turn = float(wrap(np.arctan2(ahead[1], ahead[0]) - errand.start.heading))
    lag = frames(lead_seconds(turn) + 0.8)  # lost to turning and gathering speed
    slowness = FPS / speed_in(ways.room, errand.pace, ways.stairs)  # frames a metre
    duration = lag + np.diff(distances_along(ways.points[direct])) @ slowness[direct[1:]]
    earliest = int(max(errand.earliest, errand.vacant - duration + LATENESS))
    passing, clock = errand.passing.thinned(), earliest + lag
    found = (
        None if errand.via else _a_star(ways, passing, costs, remaining, slowness, start, clock, errand.latest + lag)
    )
    nodes, waits = found or (direct, 0)

    points = ways.points[nodes]
    between = np.minimum(length(points - errand.start.spot), length(points - errand.goal.spot)) > DOORSTEP
    points = np.vstack([errand.start.spot, points[between], errand.goal.spot])
    taken = np.diff(distances_along(points)) * slowness[[*nodes[between], goal]]
    departure = earliest + waits * WAIT
    return Route(points, departure + lag + np.concatenate([[0], np.cumsum(taken)]), departure)


def _through(ways: Walkways, errand: Errand, costs: Floats) -> Ints | None:
    """The cheapest nodes from point to point. On a route that the artist has given, only waiting avoids passers-by."""
    gates = [ways.gateway(point) for point in (errand.start.spot, *errand.via, errand.goal.spot)]
    nodes = gates[:1]
    for start, goal in pairwise(gates):
        remaining, onward = ways.towards(goal, costs)
        if np.isinf(remaining[start]):
            return None
        nodes += follow(onward, start)[1:].tolist()
    return np.array(nodes)


def _a_star(
    ways: Walkways,
    passing: Discs,
    costs: Floats,
    remaining: Floats,
    slowness: Floats,
    start: int,
    clock: float,
    latest: float,
) -> tuple[Ints, int] | None:
    """The nodes, and how many waits come first. A state is a node and that count; `remaining` is the heuristic."""
    present: dict[int, Discs] = {}
    parents: dict[tuple[int, int], int] = {}
    queue = [(GREED * remaining[start], 0.0, start, 0, clock, -1)]
    while queue and len(parents) < EXPANSIONS:
        _, cost, node, waits, clock, parent = heapq.heappop(queue)
        if (node, waits) in parents:
            continue
        parents[node, waits] = parent
        if remaining[node] == 0:
            nodes = [node]
            while parents[nodes[-1], waits] >= 0:
                nodes.append(parents[nodes[-1], waits])
            return np.array(nodes[::-1]), waits
        if parent < 0 and clock + WAIT <= latest:
            later = cost + PATIENCE * WAIT / FPS
            heapq.heappush(queue, (later + GREED * remaining[start], later, start, waits + 1, clock + WAIT, -1))
        slot = round(clock / LATENESS)
        if slot not in present:
            present[slot] = passing[
                (passing.first <= (slot + 1.5) * LATENESS) & (passing.last >= (slot - 0.5) * LATENESS)
            ]
        edges = slice(ways.first_edge[node], ways.first_edge[node + 1])
        heads, lengths = ways.heads[edges], ways.lengths[edges]
        gap = present[slot].gap(ways.points[heads])
        crowding = np.where(gap < 0, np.inf, CROWDING * np.maximum(1 - gap / PERSONAL_SPACE, 0) ** 2)
        reached = cost + costs[edges] + lengths * crowding
        steps = np.stack([reached + GREED * remaining[heads], reached, clock + lengths * slowness[heads]], -1)
        for head, (estimate, so_far, then) in zip(heads.tolist(), steps.tolist(), strict=True):
            if estimate < np.inf and (head, waits) not in parents:
                heapq.heappush(queue, (estimate, so_far, head, waits, then, node))
    return None
