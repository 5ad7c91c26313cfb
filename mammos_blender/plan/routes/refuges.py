"""Where to wait on the way: in a queue, aside for somebody, or clear of an obstacle. Not in a doorway or on stairs."""

import numpy as np

from ...core.numeric import Bools, Floats, bearing, length
from ...scene.types import Site
from ..floor.doorways import no_waiting
from ..floor.traffic import UPRIGHT, Discs, Stop, standing_stop
from ..floor.walkways import OPEN, Walkways
from .bystanders import nodes_near

REACH = (0.7, 3.0)  # metres from where they are
AIR = 0.1  # metres left to whatever passes
SECTORS = 8
MOST = 4
AROUND = 9.0  # metres that one goes out of one's way to wait, at the most
EAGERNESS = 1.6  # the weight of a metre still to go, against one gone
CRAMPED = 3.0  # metres that one would go not to wait where people pass in single file
IN_THE_WAY = 2.0  # or where others may come by, times the logarithm of how many discs of theirs are there
CANDIDATES = 1200


def fit_for_waiting(site: Site, ways: Walkways) -> Bools:
    """(N,) by node."""
    return (ways.room > OPEN) & ~no_waiting(site)[ways.cells]


def refuges(ways: Walkways, fit: Bools, stop: Stop, traffic: Discs) -> list[Stop]:
    """The nearest clear spot in each of a few directions, nearest first. One faces away from where one came."""
    near = np.array(ways.tree.query_ball_point(stop.spot, REACH[1]), int)
    near = np.setdiff1d(near[fit[near]], nodes_near(ways, traffic, AIR))
    offsets = ways.points[near] - stop.spot
    headings, found = bearing(offsets), dict[int, Stop]()
    for row in np.argsort(length(offsets)):
        if length(offsets[row]) > REACH[0] and len(found) < MOST:
            sector = round(headings[row] / (2 * np.pi) * SECTORS) % SECTORS
            found.setdefault(sector, standing_stop(ways.points[near[row]], float(headings[row])))
    return list(found.values())


def waiting_place(
    ways: Walkways,
    fit: Bools,
    toll: Floats,
    start: int,
    aim: int,
    barred: Discs,
    shunned: Discs,
    within: float = np.inf,
) -> Stop | None:
    """A spot short of a node and `within` so many metres of it, from which one faces it.

    It is reached through `toll`. It keeps off the `barred` discs, and off the `shunned` ones if it can.
    """
    ahead = ways.flood(start, aim, ways.toll, spare=2 * AROUND)
    gone = ways.flood(aim, start, toll, spare=2 * AROUND)
    near = gone.reached[fit[gone.reached] & (ahead.costs[gone.reached] < np.inf)]
    near = near[length(ways.points[near] - ways.points[aim]) < within]
    costs = gone.costs[near] + EAGERNESS * ahead.costs[near] + CRAMPED * ways.single_file[near]
    costs += AROUND * (gone.costs[near] > gone.costs[aim] + ahead.costs[near] / 2)  # beyond it
    best = np.argsort(costs, kind="stable")[:CANDIDATES]
    near, costs = near[best], costs[best]
    costs[barred.pairs(ways.points[near], UPRIGHT, AIR)[0]] = np.inf
    costs += IN_THE_WAY * np.log1p(np.bincount(shunned.pairs(ways.points[near], UPRIGHT, AIR)[0], minlength=len(near)))
    if costs.min(initial=np.inf) == np.inf:
        return None
    node = near[costs.argmin()]
    return standing_stop(ways.points[node], float(bearing(ways.points[aim] - ways.points[node])))
