"""Where to step aside, for somebody whom an obstacle would run into before their own way is free."""

import numpy as np

from ..numeric import length
from .search import nodes_near
from .traffic import Discs, Stop, standing_stop
from .walkways import OPEN, Walkways

REACH = (0.7, 3.0)  # metres from where they are
AIR = 0.1  # metres left to whatever passes
SECTORS = 8
MOST = 4


def refuges(ways: Walkways, stop: Stop, traffic: Discs) -> list[Stop]:
    """The nearest clear spot in each of a few directions, nearest first. One faces away from where one came."""
    near = np.array(ways.tree.query_ball_point(stop.spot, REACH[1]), int)
    near = np.setdiff1d(near[(ways.room[near] > OPEN) & ~ways.stairs[near]], nodes_near(ways, traffic, AIR))
    offsets = ways.points[near] - stop.spot
    headings, found = np.arctan2(offsets[:, 1], offsets[:, 0]), dict[int, Stop]()
    for row in np.argsort(length(offsets)):
        if length(offsets[row]) > REACH[0] and len(found) < MOST:
            sector = round(headings[row] / (2 * np.pi) * SECTORS) % SECTORS
            found.setdefault(sector, standing_stop(ways.points[near[row]], float(headings[row])))
    return list(found.values())
