"""The story played through in rough time and with no curves, first come, first served.

Single-file stretches are booked as the real walks will book them. Following somebody through is possible sooner than
going against them, so people come to pass in platoons.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ...core.numeric import FPS, Bools, Floats, frames
from ..floor.traffic import UPRIGHT, Discs, Ledger, discs, first_free
from ..routes.bystanders import Bystanders
from ..routes.open_ways import OpenWays, Way
from ..routes.search import NEVER, PATIENCE
from .stop_lists import Call, Progress, Rounds

SIDESTEP = 1.0  # metres of detour that nobody would wait to be spared
STOPPING = frames(2.2)  # lost in curves, in slowing and turning, and in lingering
FOLLOWING = frames(0.35)  # for which a node is booked before and after it is passed
FORESIGHT = frames(4.0)  # within which the one who would reach a narrow place first has it first
PLATOON = 5  # people who follow each other through a narrow place before those who face them have their turn
RIGHT_OF_WAY = frames(6.0)  # for which a platoon keeps it
PRECEDENCE = frames(12.0)  # over others, of somebody who has to leave at a given frame
NOTICEABLE = frames(2.0)  # a shorter wait is not worth another order

Rule = tuple[Call, Call]  # the first must be reached before the second is made for


@dataclass(frozen=True, eq=False)
class Company:
    """What all rehearsals share."""

    open_ways: OpenWays
    rounds: Rounds
    paces: list[float]
    fit: Bools  # (N,) the nodes at which one may wait
    solid: bool  # whether people are in each other's way
    squeeze: int  # the least


@dataclass(frozen=True, eq=False)
class Jam:
    """A walk that cannot be made, or not at once by the short way."""

    origin: Call
    call: Call
    blockers: tuple[Call, ...]  # empty when the scenery alone is in the way
    obstacle: str | None = None  # or what moves, or is locked, in the way instead
    frame: int | None = None  # at which that runs into `call` while it is held


@dataclass(eq=False)
class Log:
    """What has happened so far."""

    squeezes: dict[Call, int]  # that the walk to each needs
    movers: list[int] = field(default_factory=list)  # whose next walk is made, one after another
    durations: dict[Call, int] = field(default_factory=dict)  # about how long each takes from the pose before
    awaited: set[Call] = field(default_factory=set)  # those that somebody else needs left
    hindrances: list[tuple[float, Jam]] = field(default_factory=list)  # each with the metres that it is as bad as
    effort: float = 0.0  # metres
    waited: int = 0  # frames


@dataclass(frozen=True, eq=False)
class _Move:
    way: Way | None  # None for staying in the pose
    end: int  # of the hold
    turn: float  # by which moves are put in order
    detour: float = 0.0  # metres


class Rehearsal:
    """Everybody is due to move, waiting for a call, jammed, or finished."""

    def __init__(self, company: Company, rules: list[Rule]) -> None:
        open_ways, rounds = company.open_ways, company.rounds
        self.open_ways, self.paces, self.fit = open_ways, company.paces, company.fit
        self.crowd = Bystanders(open_ways.standpoints, [calls[0].stop for calls in rounds], company.solid, wary=False)
        self.progress, self.log = Progress(rounds), Log(defaultdict(lambda: company.squeeze))
        self.rules: dict[Call, list[Call]] = defaultdict(list)  # those to be reached before each is made for
        for sooner, later in rules:
            self.rules[later].append(sooner)
        self.jams: dict[int, Jam] = {}
        self.waiting: dict[int, Call] = {}
        self.far: set[Call] = set()  # those that are made for even by a long way round
        self.now = 0.0
        self._due: list[tuple[float, int]] = []
        self._watchers: dict[int, set[int]] = defaultdict(set)  # those who wait for each person's next move
        self._booked = Ledger()
        nodes = len(open_ways.ways.points)
        self._trodden, self._vacated = np.zeros(nodes), np.zeros(nodes)  # the last frame for each node
        self._flow, self._followers = np.zeros((nodes, 3)), np.zeros(nodes, int)  # the last way, and how many took it
        self._left, self._leavers = list[Call](), np.zeros(nodes, int)  # and an index of the call that vacated it
        for who in range(len(rounds)):
            self.wake(who)

    def play(self, pause: int) -> Iterator[None]:
        """Stops for jams to be looked into, after each `pause` of rough time and when nobody is due to move."""
        looked = -np.inf
        while self._due or self.jams or self.waiting:
            if not self._due or self._due[0][0] > looked + pause:
                looked = self.now = self._due[0][0] if self._due else self.now
                yield
                continue
            turn, who = heapq.heappop(self._due)
            move = self._consider(who)
            if isinstance(move, list):
                blockers = tuple(map(self.progress.current, move))
                self.jams[who] = Jam(self.progress.current(who), self.progress.upcoming(who), blockers)
                self.log.awaited.update(blockers)
                for other in move:
                    self._watchers[other].add(who)
            elif move.turn > turn and self._due and self._due[0][0] < move.turn:
                heapq.heappush(self._due, (move.turn, who))
            else:
                self._make(who, move)

    def wake(self, who: int) -> None:
        """Have somebody who is not due to move think again."""
        self.jams.pop(who, None)
        self.waiting.pop(who, None)
        if self.progress.finished(who):
            return
        ruled = (call for call in self.rules[self.progress.upcoming(who)] if call not in self.progress.starts)
        if call := self.progress.awaited(who) or next(ruled, None):
            self.waiting[who] = call
            self._watchers[call.who].add(who)
        else:
            heapq.heappush(self._due, (self.progress.free_at(who) - self._precedence(who), who))

    def _precedence(self, who: int) -> int:
        return PRECEDENCE * (self.progress.current(who).times.leave is not None)

    def is_held_up(self, who: int) -> bool:
        return who in self.jams or who in self.waiting

    def is_free(self, who: int, squeeze: int, far: bool) -> bool:
        return isinstance(self._way(who, squeeze, far), Way)

    def move_now(self, who: int) -> None:
        """Out of turn; and if the way is barred, through whoever bars it."""
        move = self._consider(who)
        self._make(who, _Move(None, self.progress.free_at(who), 0) if isinstance(move, list) else move)

    def _way(self, who: int, squeeze: int, far: bool) -> Way | list[int]:
        self.crowd.lift(who)
        start = self.progress.current(who).stop
        way = self.open_ways.way(start, self.progress.upcoming(who).stop, self.crowd, squeeze, far)
        self.crowd.put(who, start)
        return way

    def _consider(self, who: int) -> _Move | list[int]:
        """A detour counts as delay, since others may clear it meanwhile."""
        origin, call, ready = self.progress.current(who), self.progress.upcoming(who), self.progress.free_at(who)
        if origin.stop is call.stop:
            return _Move(None, ready, ready)
        if isinstance(way := self._way(who, self.log.squeezes[call], call in self.far), list):
            return way
        times = origin.stop.leaving + way.times(self.paces[who] * call.speed)
        standpoint = self.open_ways.standpoints[call.stop]
        in_use = self._trodden[standpoint.nodes[standpoint.shut[0]]].max(initial=0) - times[-1]
        end = int(max(ready, in_use, (self._vacated[way.nodes] - times).max()))
        if self._follows(call):
            return _Move(way, ready, -np.inf)
        if len(way.lanes) and self.crowd.solid:
            lanes = self._lanes(way, times)
            end = first_free(lanes, self._booked.about(lanes.centres, UPRIGHT, end), end, NEVER) or end
        detour = max(way.effort - (self.open_ways.shortest(origin.stop, call.stop) or way).effort - SIDESTEP, 0)
        approach = min(times[way.lanes[0] if len(way.lanes) else -1], FORESIGHT)
        run = self._run(way, end + times)
        courtesy = RIGHT_OF_WAY * (2 if run >= PLATOON else 1 if -PLATOON < run < 0 else 0)
        turn = end + approach + courtesy + FPS * detour / self.paces[who]
        return _Move(way, end, ready - PRECEDENCE if self._precedence(who) else turn, detour)

    def _follows(self, call: Call) -> bool:
        """Whether a companion has just set off, whose way this walk shares."""
        return any(each in self.progress.starts for each in self.progress.companions(call))

    def _run(self, way: Way, times: Floats) -> int:
        """How many have just gone through the way's first busy narrow place; negative if they came from ahead."""
        nodes = way.nodes[way.lanes]
        along = (self._flow[nodes] * way.bearings).sum(-1) * (self._trodden[nodes] > times[way.lanes] - RIGHT_OF_WAY)
        busy = np.flatnonzero(np.abs(along) > 0.7)[:PLATOON]
        if not len(busy):
            return 0
        latest = busy[self._trodden[nodes[busy]].argmax()]
        return int(np.sign(along[latest]) * self._followers[nodes[latest]])

    def _lanes(self, way: Way, times: Floats) -> Discs:
        times = times[way.lanes]
        return discs(self.open_ways.ways.points[way.nodes[way.lanes]], UPRIGHT, times - FOLLOWING, times + FOLLOWING)

    def _make(self, who: int, move: _Move) -> None:
        origin, call, log = self.progress.current(who), self.progress.upcoming(who), self.log
        self.crowd.lift(who)
        log.durations[call] = 0
        if way := move.way:
            times = origin.stop.leaving + way.times(self.paces[who] * call.speed)
            log.durations[call] = int(times[-1]) + STOPPING + call.stop.settling
            log.effort += way.effort
            log.waited += move.end - self.progress.free_at(who)
            if self.crowd.solid and not self._follows(call):
                if not self._run(way, move.end + times):  # a stream is not to be broken up
                    self._note_hindrance(origin, call, way, times, move.detour)
                self._book(origin, way, move.end + times)
        self.crowd.put(who, call.stop)
        self.progress.advance(who, move.end + log.durations[call])
        log.movers.append(who)
        self.wake(who)
        for other in sorted(self._watchers.pop(who, ())):
            if self.is_held_up(other):
                self.wake(other)

    def _note_hindrance(self, origin: Call, call: Call, way: Way, times: Floats, detour: float) -> None:
        if detour and (shortest := self.open_ways.shortest(origin.stop, call.stop)):
            crossed = self.open_ways.crossed(shortest, self.crowd, self.log.squeezes[call])
            self.log.hindrances.append((detour, Jam(origin, call, tuple(map(self.progress.current, crossed)))))
        passed = self.progress.free_at(call.who) + times
        waits = self._vacated[way.nodes] - passed
        if waits.max() > 0:
            blocker = self._left[self._leavers[way.nodes[waits.argmax()]]]
            self.log.awaited.add(blocker)
            # To go first would keep the blocker waiting instead.
            gain = waits.max() - max(passed[waits.argmax()] - self.progress.starts[blocker], 0)
            if gain > NOTICEABLE and blocker.who != call.who:
                self.log.hindrances.append((PATIENCE * gain / FPS, Jam(origin, call, (blocker,))))

    def _book(self, origin: Call, way: Way, times: Floats) -> None:
        self._booked.add(self._lanes(way, times))
        lanes = way.nodes[way.lanes]
        self._followers[lanes], self._flow[lanes] = max(self._run(way, times), 0) + 1, way.bearings
        self._trodden[way.nodes] = np.maximum(self._trodden[way.nodes], times)
        standpoint = self.open_ways.standpoints[origin.stop]
        nodes = standpoint.nodes[standpoint.shut[1] & (self._vacated[standpoint.nodes] < times[0])]
        self._vacated[nodes], self._leavers[nodes] = times[0], len(self._left)
        self._left.append(origin)
