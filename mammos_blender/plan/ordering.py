"""In what order people move, so that nobody is shut in or out by somebody who has settled.

One can always wait for a passer-by, so whether a story can be played depends only on who is at which stop when each
walk is planned. That is settled here, with rough times and no curves, where trying again is cheap.
"""

from collections import deque
from dataclasses import dataclass, field

import numpy as np

from ..numeric import FPS, Bools, Floats, Ints, frames
from .calls import Call, Progress, Rounds
from .pacing import distances_along
from .search import NODE_MARGIN, doorsteps, nodes_near
from .traffic import UPRIGHT, Stop, discs, join, standing_stop
from .walkways import OPEN, Walkways, follow

REHEARSALS = 60  # orders that are tried before giving up
START_AND_STOP = frames(2.2)  # lost in a walk to turning, gathering speed and slowing
BYSTANDING = 0.25  # metres of air between somebody who stands aside and the way that they leave free

Rule = tuple[Call, Call]  # the first must be reached before the second is made for


@dataclass(frozen=True, eq=False)
class Order:
    rounds: Rounds  # with any stops for standing aside put in
    movers: tuple[int, ...]  # whose next walk is planned, one after another
    starts: dict[Call, int]  # about when each pose is reached
    durations: dict[Call, int]  # about how long it takes from the pose before
    awaited: set[Stop]  # those that somebody else needs vacated


@dataclass(frozen=True, eq=False)
class Jam:
    """A walk that cannot be made."""

    origin: Call
    call: Call
    blockers: tuple[Call, ...]  # empty when the scenery alone is in the way


@dataclass(frozen=True, eq=False)
class _Way:
    nodes: Ints
    metres: float
    crossed: frozenset[Stop]  # stops that must be empty


@dataclass(eq=False)
class _Atlas:
    """Finds ways past occupied stops, and remembers both ways and dead ends, since rehearsals repeat the questions."""

    ways: Walkways
    slack: float
    shut: dict[Stop, Ints] = field(default_factory=dict)
    found: dict[tuple[Stop, Stop], list[_Way]] = field(default_factory=dict)
    barred: dict[tuple[Stop, Stop], list[frozenset[Stop]]] = field(default_factory=dict)

    def add(self, stop: Stop) -> None:
        self.shut[stop] = nodes_near(self.ways, stop.held, NODE_MARGIN - self.slack)
        self.found.clear()

    def way(self, start: Stop, goal: Stop, occupied: frozenset[Stop]) -> _Way | frozenset[Stop]:
        """A way, or else occupied stops that between them bar every way."""
        if start is goal:
            return _Way(np.zeros(0, int), 0.0, frozenset())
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
        return min(free, key=lambda way: way.metres)

    def toll(self, start: Stop, goal: Stop, avoided: frozenset[Stop]) -> Floats:
        toll, kept = self.ways.toll.copy(), doorsteps(self.ways, start, goal)
        for stop in avoided:
            toll[self.shut[stop]] = np.inf
        toll[kept] = self.ways.toll[kept]
        return toll

    def _explore(self, start: Stop, goal: Stop, avoided: frozenset[Stop]) -> _Way | frozenset[Stop]:
        ways, ends = self.ways, join([start.swept, goal.swept]).grown(0.005 - self.slack)
        too_near = frozenset(stop for stop in self.shut if ends.touches(stop.held))
        if too_near & avoided:
            return frozenset([next(stop for stop in self.shut if stop in too_near & avoided)])
        remaining, onward = ways.towards(ways.gateway(goal.spot), ways.costs(self.toll(start, goal, avoided)))
        first = ways.gateway(start.spot)
        if np.isinf(remaining[first]):
            return avoided
        nodes = follow(onward, first)
        trodden: Bools = np.zeros(len(ways.points), bool)
        trodden[nodes] = True
        trodden[doorsteps(ways, start, goal)] = False
        crossed = too_near | {stop for stop, shut in self.shut.items() if trodden[shut].any()}
        return _Way(nodes, distances_along(ways.points[nodes])[-1], crossed)


def find_order(ways: Walkways, rounds: Rounds, paces: list[float], slack: float) -> Order | Jam:
    """First come, first served; and where that jams, the fewest changes that free it. Failing that, the first jam."""
    atlas = _Atlas(ways, slack)
    for stop in dict.fromkeys(call.stop for calls in rounds for call in calls):
        atlas.add(stop)
    trials: deque[tuple[Rounds, frozenset[Rule]]] = deque([(rounds, frozenset())])
    tried = set(trials)
    first_jam = None
    for _ in range(REHEARSALS + 4 * len(rounds)):
        if not trials:
            break
        rounds, rules = trials.popleft()
        outcome = _rehearse(atlas, rounds, paces, rules)
        if isinstance(outcome, Order):
            return outcome
        jams, occupied = outcome
        if not jams:
            continue
        first_jam = first_jam or jams[0]
        cures = [
            (rounds, rules | {(jam.call, blocker)})
            for jam in jams
            for blocker in jam.blockers
            if blocker is not rounds[blocker.who][0]
        ]
        cures = [cure for cure in cures if cure not in tried]
        tried.update(cures)
        trials.extendleft(reversed(cures))
        trials.extend((aside, rules) for jam in jams if (aside := _stand_aside(atlas, rounds, jam, jams, occupied)))
    assert first_jam is not None, "a cast with no waiting cycle can only stop at a jam"
    return first_jam


def _rehearse(
    atlas: _Atlas, rounds: Rounds, paces: list[float], rules: frozenset[Rule]
) -> Order | tuple[list[Jam], frozenset[Stop]]:
    """Play the story through in rough time. If it sticks, gives the jams and the stops occupied by then."""
    progress, movers = Progress(rounds), []
    awaited: set[Stop] = set()
    vacated: dict[Stop, int] = {}
    durations: dict[Call, int] = {}
    while not progress.finished():
        jams: list[Jam] = []
        choices: list[tuple[float, int, int, _Way]] = []
        for ready, who in progress.ready_to_move():
            if choices and ready >= min(choices)[0]:
                break
            origin, call = progress.current(who), progress.upcoming(who)
            if any(later is call and sooner not in progress.starts for sooner, later in rules):
                continue
            others = {other.stop: other for other in progress.others(who)}
            way = atlas.way(origin.stop, call.stop, frozenset(others))
            if isinstance(way, frozenset):
                jams.append(Jam(origin, call, tuple(other for stop, other in others.items() if stop in way)))
                awaited |= way
                continue
            # Whoever would have to go a long way round lets others move first, who may clear the short way.
            detour = way.metres - min(known.metres for known in atlas.found.get((origin.stop, call.stop), [way]))
            choices.append((ready + FPS * max(detour - 1.0, 0) / paces[who], who, ready, way))
        if not choices:
            return jams, frozenset(progress.current(who).stop for who in range(len(rounds)))
        _, who, ready, way = min(choices)
        origin, call = progress.current(who), progress.upcoming(who)
        if origin.stop is not call.stop:
            ready = max([ready, *(vacated.get(stop, 0) for stop in way.crossed & awaited)])
            vacated[origin.stop] = ready
            walking = START_AND_STOP + frames(way.metres / paces[who])
            durations[call] = origin.stop.leaving + walking + call.stop.settling
        progress.advance(who, ready + durations.get(call, 0))
        movers.append(who)
    return Order(rounds, tuple(movers), progress.starts, durations, awaited)


def _stand_aside(atlas: _Atlas, rounds: Rounds, jam: Jam, jams: list[Jam], occupied: frozenset[Stop]) -> Rounds | None:
    """The story with a stop put in, where somebody who cannot go on waits off the way of those whom they block."""
    ways, start, goal = atlas.ways, jam.origin.stop, jam.call.stop
    blocked = [other for other in jams if jam.origin in other.blockers]
    if not blocked or jam.origin.step is None:
        return None
    needed = [stop.swept for stop in atlas.shut if stop in occupied]
    for other in blocked:
        way = atlas.way(other.origin.stop, other.call.stop, frozenset())
        if isinstance(way, _Way):
            needed += [discs(ways.points[way.nodes], UPRIGHT), other.call.stop.swept]
    there = ways.towards(ways.gateway(start.spot), ways.costs(atlas.toll(start, start, occupied - {start})))[0]
    cost = there + 1.1 * ways.towards(ways.gateway(goal.spot), ways.costs(ways.toll))[0]
    cost[nodes_near(ways, join(needed), BYSTANDING)] = np.inf
    cost[ways.room < OPEN] = np.inf
    if np.isinf(cost.min()):
        return None
    spot = ways.points[cost.argmin()]
    ahead = goal.spot - spot
    aside = Call(jam.call.who, None, standing_stop(spot, float(np.arctan2(ahead[1], ahead[0]))), 0, None)
    atlas.add(aside.stop)
    calls = rounds[aside.who]
    place = calls.index(jam.call)
    return (*rounds[: aside.who], (*calls[:place], aside, *calls[place:]), *rounds[aside.who + 1 :])
