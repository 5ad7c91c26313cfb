"""In what order people move, so that nobody is shut in or out by somebody who has settled.

One can always wait for a passer-by, so whether a story can be played depends only on who is at which stop when each
walk is planned. That is settled here, with rough times and no curves, where trying again is cheap.
"""

from collections import Counter, deque
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..numeric import FPS, frames
from .atlas import Atlas, Way
from .calls import Call, Progress, Rounds
from .search import doorsteps, nodes_near
from .traffic import UPRIGHT, Stop, discs, join, standing_stop
from .walkways import OPEN, Walkways

REHEARSALS = 60  # orders that are tried before giving up, and four more for each person
POLISHES = 24  # orders that are tried to shorten detours
EXPLORATIONS = 100  # searches of the graph after which no further order is tried, to polish or to cure
EXPLORATIONS_A_STOP = 10  # and so many more to cure
SIDESTEP = 1.0  # metres of detour that nobody would wait to be spared
HURRY = 0.3  # metres of walking that are as bad as a second on the whole story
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
    detours: list["Jam"]  # the longest first
    cost: float  # metres


@dataclass(frozen=True, eq=False)
class Jam:
    """A walk that cannot be made, or not by the short way."""

    origin: Call
    call: Call
    blockers: tuple[Call, ...]  # empty when the scenery alone is in the way
    obstacle: str | None = None  # or what moves, or is locked, in the way instead
    frame: int | None = None  # at which that runs into `call` while it is held


def find_order(ways: Walkways, rounds: Rounds, paces: list[float], slack: float) -> Order | Jam:
    """First come, first served; and where that jams, an order that does not. Failing that, the most stubborn jam."""
    stops = [call.stop for calls in rounds for call in calls]
    atlas = Atlas(ways, stops, slack)
    trials: deque[tuple[Rounds, frozenset[Rule]]] = deque([(rounds, frozenset())])
    tried = set(trials)
    stuck: list[Jam] = []
    for _ in range(REHEARSALS + 4 * len(rounds)):
        if not trials or atlas.explorations > EXPLORATIONS + EXPLORATIONS_A_STOP * len(stops):
            break
        rounds, rules = trials.popleft()
        outcome = _rehearse(atlas, rounds, paces, rules)
        if isinstance(outcome, Order):
            return _polish(atlas, outcome, paces, rules)
        jams, occupied = outcome
        for jam in jams:
            if all(len(rounds[blocker.who]) == 1 for blocker in jam.blockers):
                return jam
        stuck += [jam for jam in jams if jam.call.step is not None]
        cures = [(rounds, rules | {rule}) for jam in jams for rule in _going_first(rounds, jam)]
        cures = [cure for cure in cures if cure not in tried]
        tried.update(cures)
        trials.extendleft(reversed(cures))
        trials.extend((aside, rules) for jam in jams if (aside := _stand_aside(atlas, rounds, jam, jams, occupied)))
    times = Counter(jam.call for jam in stuck)
    return max(stuck, key=lambda jam: times[jam.call])


def _going_first(rounds: Rounds, jam: Jam) -> list[Rule]:
    """For each blocker who is not there from the beginning, the rule that the walk be made before they come."""
    return [(jam.call, blocker) for blocker in jam.blockers if blocker is not rounds[blocker.who][0]]


def _going_after(rounds: Rounds, jam: Jam) -> list[Rule]:
    """For each blocker who is not there to the end, the rule that the walk be made once they have gone."""
    return [
        (onward, jam.call)
        for blocker in jam.blockers
        for call, onward in pairwise(rounds[blocker.who])
        if call is blocker
    ]


def _polish(atlas: Atlas, order: Order, paces: list[float], rules: frozenset[Rule]) -> Order:
    """Spare people the long way round somebody, wherever going sooner or later is better for all."""
    tried, rounds, budget = set(rules), order.rounds, atlas.explorations + EXPLORATIONS
    for _ in range(POLISHES):
        ideas = (rule for jam in order.detours for rule in _going_first(rounds, jam) + _going_after(rounds, jam))
        if (rule := next((rule for rule in ideas if rule not in tried), None)) is None or atlas.explorations > budget:
            break
        tried.add(rule)
        outcome = _rehearse(atlas, rounds, paces, rules | {rule})
        if isinstance(outcome, Order) and outcome.cost < order.cost:
            order, rules = outcome, rules | {rule}
    return order


def _rehearse(
    atlas: Atlas, rounds: Rounds, paces: list[float], rules: frozenset[Rule]
) -> Order | tuple[list[Jam], frozenset[Stop]]:
    """Play the story through in rough time. If it sticks, gives the jams and the stops occupied by then."""
    progress, movers, effort = Progress(rounds), [], 0.0
    awaited: set[Stop] = set()
    vacated: dict[Stop, int] = {}
    durations: dict[Call, int] = {}
    detours: list[tuple[float, Jam]] = []
    while not progress.finished():
        move, jams = _next_move(atlas, progress, paces, rules)
        awaited.update(blocker.stop for jam in jams for blocker in jam.blockers)
        if move is None:
            return jams, frozenset(progress.current(who).stop for who in range(len(rounds)))
        origin, call, ready = progress.current(move.who), progress.upcoming(move.who), move.ready
        if origin.stop is not call.stop:
            ready = max([ready, *(vacated.get(stop, 0) for stop in move.way.crossed)])
            awaited.update(stop for stop in move.way.crossed if vacated.get(stop, 0) > move.ready)
            vacated[origin.stop] = ready
            walking = START_AND_STOP + frames(move.way.seconds(paces[move.who]))
            durations[call] = origin.stop.leaving + walking + call.stop.settling
        if move.detour:
            blockers = tuple(other for other in progress.others(move.who) if other.stop in move.shortest.crossed)
            detours.append((move.detour, Jam(origin, call, blockers)))
        progress.advance(move.who, ready + durations.get(call, 0))
        movers.append(move.who)
        effort += move.way.effort
    longest = [jam for _, jam in sorted(detours, key=lambda each: -each[0])]
    cost = effort + HURRY * max(progress.starts.values()) / FPS
    return Order(rounds, tuple(movers), progress.starts, durations, awaited, longest, cost)


@dataclass(frozen=True, eq=False)
class _Move:
    who: int
    ready: int
    way: Way
    shortest: Way

    @property
    def detour(self) -> float:
        return max(self.way.effort - self.shortest.effort - SIDESTEP, 0)


def _next_move(
    atlas: Atlas, progress: Progress, paces: list[float], rules: frozenset[Rule]
) -> tuple[_Move | None, list[Jam]]:
    """Who is ready first, and the jams of those readier still. A detour counts as delay, since others may clear it."""
    best, soonest, jams = None, np.inf, []
    for ready, who in progress.ready_to_move():
        if ready >= soonest:
            break
        origin, call = progress.current(who), progress.upcoming(who)
        if any(later is call and sooner not in progress.starts for sooner, later in rules):
            continue
        others = progress.others(who)
        way = atlas.way(origin.stop, call.stop, frozenset(other.stop for other in others))
        if isinstance(way, frozenset):
            jams.append(Jam(origin, call, tuple(other for other in others if other.stop in way)))
            continue
        move = _Move(who, ready, way, atlas.shortest(origin.stop, call.stop) or way)
        if (delayed := ready + FPS * move.detour / paces[who]) < soonest:
            best, soonest = move, delayed
    return best, jams


def _stand_aside(atlas: Atlas, rounds: Rounds, jam: Jam, jams: list[Jam], occupied: frozenset[Stop]) -> Rounds | None:
    """The story with a stop put in, where somebody who cannot go on waits off the way of those whom they block."""
    ways, start, goal = atlas.ways, jam.origin.stop, jam.call.stop
    blocked = [other for other in jams if jam.origin in other.blockers]
    if not blocked or jam.origin.step is None:
        return None
    needed = [stop.swept for stop in occupied]
    for other in blocked:
        if way := atlas.shortest(other.origin.stop, other.call.stop):
            needed += [discs(ways.points[way.nodes], UPRIGHT), other.call.stop.swept]
    kept = doorsteps(ways, start, start)
    # Of the places on one's way, the nearest to the goal.
    cost = atlas.towards(start, kept, occupied - {start})[0] + 1.1 * atlas.towards(goal, kept, frozenset())[0]
    cost[nodes_near(ways, join(needed), BYSTANDING)] = np.inf
    cost[(ways.room < OPEN) | ways.stairs] = np.inf
    if np.isinf(cost.min()):
        return None
    spot = ways.points[cost.argmin()]
    ahead = goal.spot - spot
    aside = Call(jam.call.who, None, standing_stop(spot, float(np.arctan2(ahead[1], ahead[0]))))
    atlas.add(aside.stop)
    calls = rounds[aside.who]
    place = calls.index(jam.call)
    return (*rounds[: aside.who], (*calls[:place], aside, *calls[place:]), *rounds[aside.who + 1 :])
