"""Which ways there are between two stops while other stops are occupied."""

from dataclasses import dataclass, field

import numpy as np

from ..numeric import Floats, Ints
from .pacing import distances_along
from .search import NODE_MARGIN, doorsteps, nodes_near
from .traffic import Stop, join
from .walkways import Walkways, follow


@dataclass(frozen=True, eq=False)
class Way:
    nodes: Ints
    metres: float
    effort: float  # metres in the open that would be as much trouble
    crossed: frozenset[Stop]  # stops that must be empty


@dataclass(eq=False)
class Atlas:
    """Finds ways past occupied stops, and remembers both ways and dead ends, since rehearsals repeat the questions."""

    ways: Walkways
    slack: float
    shut: dict[Stop, Ints] = field(default_factory=dict)
    found: dict[tuple[Stop, Stop], list[Way]] = field(default_factory=dict)
    barred: dict[tuple[Stop, Stop], list[frozenset[Stop]]] = field(default_factory=dict)

    def add(self, stop: Stop) -> None:
        self.shut[stop] = nodes_near(self.ways, stop.held, NODE_MARGIN - self.slack)
        self.found.clear()

    def way(self, start: Stop, goal: Stop, occupied: frozenset[Stop]) -> Way | frozenset[Stop]:
        """A way, or else occupied stops that between them bar every way."""
        if start is goal:
            return Way(np.zeros(0, int), 0.0, 0.0, frozenset())
        found, barred = self.found.setdefault((start, goal), []), self.barred.setdefault((start, goal), [])
        # People are put in only as they prove to be in the way, which leaves few to blame.
        avoided: frozenset[Stop] = frozenset()
        for blockers in barred:
            if blockers <= occupied:
                return blockers
        while not (free := [way for way in found if not way.crossed & occupied]):
            avoided = avoided.union(*(way.crossed & occupied for way in found))
            way = self._explore(start, goal, avoided)
            if isinstance(way, frozenset):
                barred.append(way)
                return way
            found.append(way)
        return min(free, key=lambda way: way.effort)

    def shortest(self, start: Stop, goal: Stop) -> Way | None:
        """The way with nobody about."""
        way = self.way(start, goal, frozenset())
        return way if isinstance(way, Way) else None

    def toll(self, start: Stop, goal: Stop, avoided: frozenset[Stop]) -> Floats:
        toll, kept = self.ways.toll.copy(), doorsteps(self.ways, start, goal)
        for stop in avoided:
            toll[self.shut[stop]] = np.inf
        toll[kept] = self.ways.toll[kept]
        return toll

    def _explore(self, start: Stop, goal: Stop, avoided: frozenset[Stop]) -> Way | frozenset[Stop]:
        ways, ends = self.ways, join([start.swept, goal.swept]).grown(0.005 - self.slack)
        too_near = frozenset(stop for stop in self.shut if ends.touches(stop.held))
        if too_near & avoided:
            return frozenset([next(stop for stop in self.shut if stop in too_near & avoided)])
        remaining, onward = ways.towards(ways.gateway(goal.spot), ways.costs(self.toll(start, goal, avoided)))
        first = ways.gateway(start.spot)
        if np.isinf(remaining[first]):
            return avoided
        nodes = follow(onward, first)
        trodden = np.zeros(len(ways.points), bool)
        trodden[nodes] = True
        trodden[doorsteps(ways, start, goal)] = False
        crossed = too_near | {stop for stop, shut in self.shut.items() if trodden[shut].any()}
        return Way(nodes, distances_along(ways.points[nodes])[-1], remaining[first], crossed)
