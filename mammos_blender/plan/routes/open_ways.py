"""Which ways there are between two stops while a crowd is at other stops."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ...core.numeric import FPS, Floats, Ints, frames, unit
from ..floor.graph_search import SHUT
from ..floor.traffic import HAIR, UPRIGHT, Discs, Stop, discs, join
from .bystanders import NODE_MARGIN, SLACKS, Bystanders, Standpoints
from .pacing import USUAL_PACE, distances_along, speed_in

ROUNDABOUT = 14.0  # metres of effort; a longer way round people is not looked for at first
BARGING = 4000.0  # added to the cost of a metre through somebody, in finding the fewest to blame
SETTING_OFF = frames(1.2)  # lost to turning and gathering speed


@dataclass(frozen=True, eq=False)
class Way:
    nodes: Ints
    between: Ints  # those of them that are not on a doorstep
    clock: Floats  # frames to each node, at the usual pace
    effort: float  # metres in the open that would be as much trouble
    lanes: Ints  # indices of the nodes that are passed in single file
    bearings: Floats  # (lanes, 3) the direction at each of those

    def times(self, pace: float) -> Floats:
        """Frames from standing ready to each node."""
        return SETTING_OFF + self.clock * (USUAL_PACE / pace)


class OpenWays:
    """Remembers both ways and dead ends, since rehearsals repeat the questions. The asker has to be lifted."""

    def __init__(self, standpoints: Standpoints) -> None:
        self.standpoints, self.ways = standpoints, standpoints.ways
        self._gaps: dict[tuple[Stop, Stop], float] = {}
        self._found: dict[tuple[Stop, Stop], list[Way]] = defaultdict(list)  # the easiest first
        self._barred: dict[tuple[Stop, Stop, int, bool], list[dict[int, Stop]]] = defaultdict(list)

    def shortest(self, start: Stop, goal: Stop) -> Way | None:
        """The way with nobody about."""
        found = self._found[start, goal]
        return found[0] if found else self._explore(start, goal, self.ways.toll)

    def needed(self, walks: Iterable[tuple[Stop, Stop]]) -> Discs:
        """The floor that walks would take by their shortest ways, and at their goals."""
        ways = [(self.shortest(start, goal), goal) for start, goal in walks if start is not goal]
        nodes = np.concatenate([np.zeros(0, int), *(way.nodes for way, _ in ways if way)])
        return join([discs(self.ways.points[nodes], UPRIGHT), *(goal.swept for _, goal in ways)])

    def way(self, start: Stop, goal: Stop, crowd: Bystanders, squeeze: int, far: bool) -> Way | list[int]:
        """A way, or else the people on the shortest. If it may be `far`, those on the way that is least barred."""
        if (shortest := self.shortest(start, goal)) is None:
            return []
        if too_near := sorted({*self.touched(start, crowd, squeeze), *self.touched(goal, crowd, squeeze)}):
            return too_near
        for known in self._found[start, goal]:
            if crowd.tolls[squeeze, known.between].max(initial=0) < SHUT:
                return known
        for blockers in self._barred[start, goal, squeeze, far]:
            if all(crowd.stops[who] is stop for who, stop in blockers.items()):
                return list(blockers)
        toll = crowd.toll(squeeze, start, goal)
        if far:
            way = self._explore(start, goal, np.minimum(toll, self.ways.toll + BARGING)) or shortest
        else:
            way = self._explore(start, goal, toll, shortest.effort + ROUNDABOUT) or shortest
        if not (crossed := self.crossed(way, crowd, squeeze)):
            return way
        self._barred[start, goal, squeeze, far].append({who: crowd.stops[who] for who in crossed})
        return crossed

    def touched(self, stop: Stop, crowd: Bystanders, squeeze: int) -> list[int]:
        """Those who are too near for anybody to rise or settle at a stop."""
        near = crowd.about(stop.spot[None], stop.reach + HAIR)
        return [who for who in near if self._gap(stop, crowd.stops[who]) < HAIR - SLACKS[squeeze]]

    def _gap(self, stop: Stop, other: Stop) -> float:
        if (stop, other) not in self._gaps:
            self._gaps[stop, other] = other.held.gap(stop.swept.centres, stop.swept.radii).min()
        return self._gaps[stop, other]

    def crossed(self, way: Way, crowd: Bystanders, squeeze: int) -> list[int]:
        """Those who are on a way."""
        shut = way.between[crowd.tolls[squeeze, way.between] >= SHUT]
        if not len(shut):
            return []
        near, trodden = crowd.about(self.ways.points[shut], UPRIGHT + NODE_MARGIN), set(shut.tolist())
        around = {who: self.standpoints[crowd.stops[who]] for who in near}
        return [who for who, each in around.items() if not trodden.isdisjoint(each.nodes[each.shut[squeeze]].tolist())]

    def _explore(self, start: Stop, goal: Stop, toll: Floats, limit: float = np.inf) -> Way | None:
        ways, first, last = self.ways, self.standpoints[start], self.standpoints[goal]
        if ways.island[first.gate] != ways.island[last.gate]:
            return None
        if (nodes := ways.flood(first.gate, last.gate, toll, limit=limit).route) is None:
            return None
        metres = np.diff(distances_along(ways.points[nodes]), prepend=0)
        clock = FPS * np.cumsum(metres / speed_in(ways.room[nodes], USUAL_PACE, ways.stairs[nodes]))
        between = nodes[(nodes[:, None] != np.append(first.doorstep, last.doorstep)).all(1)]
        lanes = np.flatnonzero(ways.single_file[nodes])
        before, after = ways.points[nodes[np.clip([lanes - 2, lanes + 2], 0, len(nodes) - 1)]]
        way = Way(nodes, between, clock, float(metres @ ways.toll[nodes]), lanes, unit(after - before))
        self._found[start, goal] = sorted([*self._found[start, goal], way], key=lambda each: each.effort)
        return way
