"""Where somebody can walk to without waiting: round those at rest, and after those who are already on their way."""

from dataclasses import dataclass

import numpy as np

from ...core.numeric import Bools, Floats, Ints, length
from ...plan.floor.graph_search import SHUT
from ...plan.floor.walkways import Walkways, follow
from ...plan.routes.pacing import speed_in
from .floorplan import Floorplan, Plot

PACE = 1.12  # m/s, of most people
SETTING_OFF = 2.4  # seconds that a walk loses to lingering, turning, gathering speed and slowing
GIVING_WAY = 1.05  # times as long as alone, a walk takes
HEADWAY = 3.5  # seconds between two people's turns at a place where they could not pass
LANE = 0.75  # metres either side of a route
DOORSTEP = 0.35  # metres round one's own spot that are open, however near the neighbours
SIDES = 6  # nodes by which a place may be reached


@dataclass(frozen=True, eq=False)
class Reach:
    """From one place, at one time."""

    seconds: Floats  # (N,) from standing there to standing at each node; infinite if that is barred or too far
    back: Ints  # (N,) the node before

    def share_over(self, marked: Bools) -> Floats:
        """(N,) of the way to each node, that leads over marked ones. Each round looks twice as far back."""
        led = np.isfinite(self.seconds) & (self.back >= 0)
        back, counts = np.where(led, self.back, np.arange(len(marked))), np.array([marked & led, led], float)
        for _ in range(8 * bool(marked.any())):
            counts, back = counts + counts[:, back], back[back]
        return counts[0] / np.maximum(counts[1], 1)

    def to(self, sides: Ints) -> Floats:
        """For places given as by `Routes.sides_of`."""
        return self.seconds[sides].min(-1)


class Routes:
    def __init__(self, ways: Walkways, floorplan: Floorplan) -> None:
        self._ways, self._floorplan = ways, floorplan
        self._tolls = PACE / speed_in(ways.room, PACE, ways.stairs)
        self._busy = np.full(len(ways.points), -np.inf)  # until when somebody has yet to pass each node

    def sides_of(self, points: Floats, count: int = SIDES) -> Ints:
        """(P, count) the nodes nearest to each point."""
        return self._ways.tree.query(points, list(range(1, min(count, len(self._busy)) + 1)))[1]

    def passed_by(self, sides: Ints) -> Floats:
        """From when on one can stay at each place, and be in no walker's way."""
        return self._busy[sides].max(-1) + HEADWAY

    def reach(self, plot: Plot, leaving: float, seconds: float) -> Reach:
        """For walks of up to so many seconds at a steady pace. The walker's own plot must have been released."""
        ways, spot, floorplan = self._ways, plot.stop.spot, self._floorplan
        tolls = np.where(floorplan.shut > 0, SHUT, self._tolls)
        tight = np.flatnonzero((self._busy + HEADWAY > leaving) & (ways.single_file | (floorplan.hemmed > 0)))
        soonest = leaving + length(ways.points[tight] - spot) / PACE
        tolls[tight[self._busy[tight] + HEADWAY > soonest]] = SHUT
        own = plot.porch[length(ways.points[plot.porch] - spot) < DOORSTEP]
        tolls[own], tolls[start := ways.gateway(spot)] = self._tolls[own], 1.0
        found = ways.flood(start, start, tolls, 1.0, 2 * PACE * seconds)  # which counts the way back too
        steady = np.where(found.costs <= PACE * seconds, found.costs / PACE, np.inf)
        return Reach(SETTING_OFF + GIVING_WAY * steady, found.onward)

    def take(self, reach: Reach, sides: Ints, arrival: float) -> None:
        """Book the route to a place."""
        if np.isinf(reach.to(sides)):  # the planner will find a way round, from a neighbour's place in the ring
            return
        nodes = follow(reach.back, int(sides[reach.seconds[sides].argmin()]))
        times = arrival - (reach.seconds[nodes[0]] - reach.seconds[nodes])
        lanes = self._ways.tree.query_ball_point(self._ways.points[nodes[::2]], LANE)
        for near, time in zip(lanes, times[::2], strict=True):
            self._busy[near] = np.maximum(self._busy[near], time)
