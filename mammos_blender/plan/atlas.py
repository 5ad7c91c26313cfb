"""Which ways there are between two stops while other stops are occupied."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ..numeric import Floats, Ints
from .pacing import distances_along, speed_in
from .search import NODE_MARGIN, doorsteps, nodes_near
from .traffic import HAIR, Stop, join
from .walkways import Walkways, follow


@dataclass(frozen=True, eq=False)
class Way:
    nodes: Ints
    metres: float
    effort: float  # metres in the open that would be as much trouble
    crossed: frozenset[Stop]  # stops that must be empty
    on_stairs: float = 0.0  # of its metres

    def seconds(self, pace: float) -> float:
        return (self.metres - self.on_stairs) / pace + self.on_stairs / float(speed_in(np.array(1.0), pace, True))


class Atlas:
    """Finds ways past occupied stops, and remembers both ways and dead ends, since rehearsals repeat the questions."""

    def __init__(self, ways: Walkways, stops: Iterable[Stop], slack: float) -> None:
        self.ways = ways
        self.explorations = 0  # searches of the whole graph so far: a measure of work that does not need a clock
        self._slack = slack
        self._shut: dict[Stop, Ints] = {}
        self._touching: dict[Stop, set[Stop]] = defaultdict(set)  # those that must be empty to rise or settle at each
        self._found: dict[tuple[Stop, Stop], list[Way]] = defaultdict(list)
        self._barred: dict[tuple[Stop, Stop], list[frozenset[Stop]]] = defaultdict(list)
        for stop in dict.fromkeys(stops):
            self.add(stop)

    def add(self, stop: Stop) -> None:
        self._shut[stop] = nodes_near(self.ways, stop.held, NODE_MARGIN - self._slack)
        stops = list(self._shut)
        owners = np.repeat(np.arange(len(stops)), [len(other.swept.radii) for other in stops])
        swept = join([other.swept for other in stops])
        for near in np.unique(owners[stop.swept.gap(swept.centres, swept.radii) < NODE_MARGIN]):
            for one, other in ((stop, stops[near]), (stops[near], stop)):
                if one.swept.grown(HAIR - self._slack).touches(other.held):
                    self._touching[one].add(other)
        for ends, found in self._found.items():
            found[:] = [replace(way, crossed=way.crossed | self._crossed(*ends, way.nodes, [stop])) for way in found]

    def way(self, start: Stop, goal: Stop, occupied: frozenset[Stop]) -> Way | frozenset[Stop]:
        """A way, or else occupied stops that between them bar every way."""
        if start is goal:
            return Way(np.zeros(0, int), 0.0, 0.0, frozenset())
        if too_near := occupied & (self._touching[start] | self._touching[goal]):
            return too_near
        found, barred = self._found[start, goal], self._barred[start, goal]
        for blockers in barred:
            if blockers <= occupied:
                return blockers
        # People are put in only as they prove to be in the way, which leaves few to blame.
        while not (free := [way for way in found if not way.crossed & occupied]):
            avoided = occupied & frozenset().union(*(way.crossed for way in found))
            remaining, onward = self.towards(goal, doorsteps(self.ways, start, goal), avoided)
            first = self.ways.gateway(start.spot)
            if np.isinf(remaining[first]):
                barred.append(avoided)
                return avoided
            nodes = follow(onward, first)
            along, crossed = distances_along(self.ways.points[nodes]), self._crossed(start, goal, nodes, self._shut)
            found.append(Way(nodes, along[-1], remaining[first], crossed, np.diff(along) @ self.ways.stairs[nodes[1:]]))
        return min(free, key=lambda way: way.effort)

    def shortest(self, start: Stop, goal: Stop) -> Way | None:
        """The way with nobody about."""
        way = self.way(start, goal, frozenset())
        return way if isinstance(way, Way) else None

    def towards(self, goal: Stop, kept: Ints, avoided: frozenset[Stop]) -> tuple[Floats, Ints]:
        """`Walkways.towards`, with the nodes round the avoided stops shut, all but those kept."""
        self.explorations += 1
        toll = self.ways.toll.copy()
        for stop in avoided:
            toll[self._shut[stop]] = np.inf
        toll[kept] = self.ways.toll[kept]
        return self.ways.towards(self.ways.gateway(goal.spot), self.ways.costs(toll))

    def _crossed(self, start: Stop, goal: Stop, nodes: Ints, stops: Iterable[Stop]) -> frozenset[Stop]:
        trodden = np.zeros(len(self.ways.points), bool)
        trodden[nodes] = True
        trodden[doorsteps(self.ways, start, goal)] = False
        near = self._touching[start] | self._touching[goal]
        return frozenset(stop for stop in stops if stop in near or trodden[self._shut[stop]].any())
