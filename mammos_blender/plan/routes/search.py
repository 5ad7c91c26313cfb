"""A* over place and time. All waiting is done before setting off, so that nobody stops dead in mid-room."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...core.numeric import FPS, Floats, Ints, bearing, frames, length, wrap
from ..floor.graph_search import weave
from ..floor.traffic import UPRIGHT, Discs, Stop, discs, first_free
from ..floor.walkways import UNSTEERED, Flood, Walkways, follow
from .bystanders import DOORSTEP
from .pacing import distances_along, lead_seconds, speed_in

LATENESS = frames(0.4)  # by which the smoothed track may run ahead of the search's clock, or behind it
SLOT = frames(0.2)  # within which the search takes passers-by to stand still
WAITS = frames(0.4) * np.array([0, 1, 2, 3, 4, 6, 8, 11, 15, 20, 28, 40, 60])  # that are tried
HORIZON = frames(90.0)  # beyond which no other route is looked for
PATIENCE = 0.55  # metres of detour that are as bad as a second's wait
DETOUR = 1.15  # times the cheapest route's cost; the search keeps to the places that need no more
SWERVE = 5.0  # than that and this much
IN_PASSING = 0.6  # metres
NEVER = np.zeros((0, 2))


@dataclass(frozen=True, eq=False)
class Course:
    """What a walk has to reckon with at any time."""

    toll: Floats  # (N,)
    wished: Floats  # as for `Walkways.flood`
    flood: Flood  # of the last leg
    direct: Ints  # the cheapest nodes from start to goal


@dataclass(frozen=True, eq=False)
class WalkRequest:
    """One walk to be planned, among the people planned so far."""

    start: Stop
    goal: Stop
    course: Course
    earliest: int  # the first frame at which the walker could stand ready on the start's spot
    pace: float  # m/s
    parked: Discs  # those with no further move planned, who have to be walked round
    passing: Discs  # all who will be gone again, and can be waited for
    wished: Discs  # the places that others will want next, best left free
    vacant: float = 0  # the frame from which those who pass leave the goal free
    via: tuple[Floats, ...] = ()  # points to go through
    latest: float = np.inf  # the frame by which one has to set off, or be run into
    keeps_right: bool = False


@dataclass(frozen=True, eq=False)
class Route:
    points: Floats  # (P, 3) from spot to spot
    frames: Floats  # (P,) about when each is passed
    departure: int


def find_course(ways: Walkways, gates: list[int], toll: Floats, wished: Floats = UNSTEERED) -> Course | None:
    """Through the gates in turn, or None if those who stay put shut every way."""
    nodes = gates[:1]
    for start, goal in pairwise(gates):
        flood = ways.flood(start, goal, toll, DETOUR, SWERVE, wished)
        if flood.route is None:
            return None
        nodes += flood.route[1:].tolist()
    return Course(toll, wished, flood, np.array(nodes))


def search(ways: Walkways, request: WalkRequest) -> Route:
    """The cheapest route and departure. On a route that the artist has given, only waiting avoids passers-by."""
    direct, near = request.course.direct, np.append(request.course.flood.reached, request.course.direct)
    ahead = ways.points[direct[:5][-1]] - request.start.spot
    turn = float(wrap(bearing(ahead) - request.start.heading))
    lag = frames(lead_seconds(turn) + 0.8)  # lost to turning and gathering speed
    slowness = np.empty(len(ways.points))  # frames a metre
    slowness[near] = FPS / speed_in(ways.room[near], request.pace, ways.stairs[near])
    clock = lag + np.cumsum(np.diff(distances_along(ways.points[direct]), prepend=0) * slowness[direct])
    earliest = int(max(request.earliest, request.vacant - clock[-1] + LATENESS))
    found = None if request.via else _among_others(ways, request, slowness, earliest, clock)
    nodes, departure = found or (direct, earliest)

    points = ways.points[nodes]
    between = np.minimum(length(points - request.start.spot), length(points - request.goal.spot)) > DOORSTEP
    points = np.vstack([request.start.spot, points[between], request.goal.spot])
    taken = np.diff(distances_along(points)) * slowness[[*nodes[between], direct[-1]]]
    return Route(points, departure + lag + np.concatenate([[0], np.cumsum(taken)]), departure)


def passed_on(route: Route, passing: Discs) -> Discs:
    """Those who are near some part of a route at about the time when it is passed."""
    points, near = passing.pairs(route.points, UPRIGHT, IN_PASSING)
    clock = route.frames[points]
    return passing[
        np.unique(near[(passing.first[near] <= clock + LATENESS) & (passing.last[near] >= clock - LATENESS)])
    ]


def _among_others(
    ways: Walkways, request: WalkRequest, slowness: Floats, earliest: int, clock: Floats
) -> tuple[Ints, int] | None:
    """The nodes and the departure. Those tried lie close to the earliest, and to the first with the direct way free."""
    course, passing = request.course, request.passing
    start, remaining = course.direct[0], course.flood.costs
    straight = discs(ways.points[course.direct], UPRIGHT, clock - SLOT, clock + SLOT)
    clear = min(first_free(straight, passing, earliest, NEVER) or earliest, earliest + HORIZON)
    departures = np.unique([*(earliest + WAITS), *(clear - WAITS), *(clear + WAITS[:4])])
    departures = departures[(departures >= earliest) & (departures <= clear + WAITS[3])]
    departures = departures[(departures <= request.latest) | (departures == earliest)].tolist()
    bodies, first_body = _by_slot(passing, earliest, departures[-1] + 2 * clock[-1])

    graph = ways.points, ways.first_edge, ways.heads, ways.lengths, course.toll, course.wished
    least, best, slots = np.inf, None, np.empty_like(slowness)
    slots[course.flood.reached] = slowness[course.flood.reached] / SLOT
    for departure in sorted(departures, key=lambda each: each != clear):
        waited = PATIENCE * (departure - earliest) / FPS
        if (limit := min(least - waited, DETOUR * remaining[start] + 3 * SWERVE)) > remaining[start] + 1e-6:
            begun = (departure - earliest + clock[0]) / SLOT
            cost, parents = weave(*graph, remaining, slots, start, begun, limit, bodies, first_body)
            if cost < limit:
                least, best = cost + waited, (follow(parents, course.direct[-1])[::-1], departure)
    return best


def _by_slot(passing: Discs, begin: float, end: float) -> tuple[Floats, Ints]:
    """The last two arguments of `weave`. A step ends about a slot after it began, and may be a little early."""
    count = int((end - begin) / SLOT) + 1
    first = np.clip(np.floor((passing.first - begin) / SLOT) - 1, 0, count).astype(int)
    spans = np.clip(np.floor((passing.last - begin) / SLOT) + 1, 0, count).astype(int) - first
    rows = np.repeat(np.arange(len(spans)), spans)
    slots = np.arange(len(rows)) - np.repeat(np.cumsum(spans) - spans - first, spans)
    bodies = np.column_stack([passing.centres, passing.radii + UPRIGHT])[rows[np.argsort(slots, kind="stable")]]
    return bodies, np.append(0, np.cumsum(np.bincount(slots, minlength=count + 1)))
