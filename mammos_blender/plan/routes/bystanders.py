"""Who is at which stop, and what that makes the nodes round them cost. It is kept up to date, move by move."""

from dataclasses import dataclass

import numpy as np

from ...core.numeric import Bools, Floats, Ints, ease, length
from ..floor.graph_search import CROWDING, PERSONAL_SPACE, SHUT
from ..floor.traffic import UPRIGHT, Discs, Stop
from ..floor.walkways import Walkways, grained

SLACKS = (0.0, 0.07, 0.13)  # metres by which a walker may crowd somebody at rest; a "squeeze" is an index of these
NODE_MARGIN = 0.02  # metres by which a curve between two clear nodes may dip towards somebody
DOORSTEP = 0.2  # metres round a spot in which nodes stand in for the spot itself


def nodes_near(ways: Walkways, bodies: Discs, gap: float) -> Ints:
    """The nodes at which a walker would have less than `gap` metres of air to a disc."""
    found = ways.tree.query_ball_point(bodies.centres, np.maximum(bodies.radii + UPRIGHT + gap, 0))
    return np.unique(np.concatenate([[], *found])).astype(int)


@dataclass(frozen=True, eq=False)
class Standpoint:
    """A stop on the walkways."""

    gate: int  # the node by which it is reached
    doorstep: Ints  # the nodes that nobody shuts: whether the spot itself is free is asked exactly, of its discs
    nodes: Ints  # (K,) near the body
    shut: Bools  # (squeezes, K)
    crowding: Floats  # (K,) added to the cost of a metre


class Standpoints(dict[Stop, Standpoint]):
    """Each is worked out when it is first asked for."""

    def __init__(self, ways: Walkways) -> None:
        self.ways = ways

    def __missing__(self, stop: Stop) -> Standpoint:
        ways = self.ways
        gate, nodes = ways.gateway(stop.spot), nodes_near(ways, stop.held, PERSONAL_SPACE)
        doorstep = np.array([*ways.tree.query_ball_point(stop.spot, DOORSTEP), gate])
        gaps = stop.held.gap(ways.points[nodes])
        shut = gaps < NODE_MARGIN - np.array(SLACKS)[:, None]
        self[stop] = Standpoint(gate, doorstep, nodes, shut, grained(CROWDING * ease(gaps, PERSONAL_SPACE, 0)))
        return self[stop]


class Bystanders:
    """Only a `solid` one is in anybody's way, and a `wary` one is given room beyond what it shuts."""

    def __init__(self, standpoints: Standpoints, stops: list[Stop], solid: bool, wary: bool) -> None:
        self.standpoints, self.stops = standpoints, list(stops)
        self.tolls = np.tile(standpoints.ways.toll, (len(SLACKS), 1))  # (squeezes, N)
        self.solid, self._wary = solid, wary
        self._spots, self._reach = np.zeros((len(stops), 3)), np.full(len(stops), -np.inf)
        for who, stop in enumerate(stops):
            self.put(who, stop)

    def put(self, who: int, stop: Stop) -> None:
        """Somebody who has been lifted."""
        self.stops[who], self._spots[who] = stop, stop.spot
        self._mark(who, 1)

    def lift(self, who: int) -> None:
        self._mark(who, -1)

    def _mark(self, who: int, sign: int) -> None:
        if self.solid:
            standpoint = self.standpoints[self.stops[who]]
            self.tolls[:, standpoint.nodes] += sign * (SHUT * standpoint.shut + self._wary * standpoint.crowding)
            self._reach[who] = self.stops[who].reach if sign > 0 else -np.inf

    def toll(self, squeeze: int, *ends: Stop) -> Floats:
        """(N,) for a walk between those stops."""
        return self.opened(self.tolls[squeeze].copy(), *ends)

    def opened(self, toll: Floats, *ends: Stop) -> Floats:
        """The same array, with the doorsteps of those stops no longer shut."""
        for stop in ends:
            toll[self.standpoints[stop].doorstep] %= SHUT
        return toll

    def about(self, points: Floats, metres: float) -> list[int]:
        """Those who may take floor within so many metres of the points' bounding box."""
        outside = length(self._spots - np.clip(self._spots, points.min(0), points.max(0)))
        return np.flatnonzero(outside < metres + self._reach).tolist()
