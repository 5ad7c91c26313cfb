"""The Neural Mapper's part in the search: the direction in which a person would head, from each node near the way."""

import numpy as np

from ...core.numeric import Floats, Ints, bearing, direction, ease, length
from ...nets.mapper import SIGHT, conditions, draw_codes, mapper, probes
from ..floor.walkways import Walkways
from .search import DETOUR, Course, find_course

DITHER, DITHER_PERIOD = np.radians(16), 1.0  # and metres; about half the angle between two edges of the graph
SHARED = 0.3  # metres along the side of a cube whose nodes share one answer; the network sees nothing finer


def steered(ways: Walkways, course: Course, rng: np.random.Generator) -> Course:
    """With a cost for straying from the network's directions. One code is drawn for the whole walk."""
    start, goal, flood = course.direct[0], course.direct[-1], course.flood
    gone = ways.flood(goal, start, course.toll, DETOUR, 0.5).costs
    asked = flood.reached[flood.costs[flood.reached] + gone[flood.reached] <= DETOUR * flood.costs[start] + 0.5]
    places, aims = ways.points[asked], ways.points[_ahead(ways, flood.onward, asked)]
    cubes = np.floor(places / SHARED).astype(np.int64) @ [1 << 40, 1 << 20, 1]
    _, first, cube = np.unique(cubes, return_index=True, return_inverse=True)
    veers = _veers(ways, places[first], aims[first], draw_codes(rng))[cube]
    # A slight veer would be lost between the graph's sixteen directions. So it is met on average, along the way.
    veers += DITHER * np.sin(2 * np.pi * length(places - ways.points[goal]) / DITHER_PERIOD)
    wished = np.zeros((len(ways.points), 2))
    wished[asked] = direction(bearing(aims - places) + veers * ease(length(aims - places), 0.3, 1.0))[:, :2]
    toll = np.full(len(ways.points), np.inf)  # the search keeps to the same nodes
    toll[flood.reached] = course.toll[flood.reached]
    return find_course(ways, [start, goal], toll, wished) or course


def _veers(ways: Walkways, places: Floats, aims: Floats, code: Floats) -> Floats:
    around = probes(places[:, :2], aims[:, :2])
    heights = np.broadcast_to(places[:, None, 2:], (*around.shape[:2], 1))
    room = ways.ground.nearest(np.concatenate([around, heights], -1))[0]
    return mapper().veers(conditions(room, places[:, :2], aims[:, :2]), code)


def _ahead(ways: Walkways, onward: Ints, nodes: Ints) -> Ints:
    """The node that each makes for: as far along its cheapest route as the network was trained to look."""
    row = np.full(len(onward) + 1, -1)
    row[nodes] = np.arange(len(nodes))
    next_row = np.where(row[onward[nodes]] < 0, row[nodes], row[onward[nodes]])
    hops = length(ways.points[nodes[next_row]] - ways.points[nodes])
    gone, rows = np.zeros(len(nodes)), np.arange(len(nodes))
    while (going := (gone < SIGHT) & (hops[rows] > 0)).any():
        gone, rows = gone + hops[rows], np.where(going, next_row[rows], rows)
    return nodes[rows]
