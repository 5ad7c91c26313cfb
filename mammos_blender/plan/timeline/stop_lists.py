"""The cast as the timeline sees it: each person's stops in order, and how far everybody has got."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

import numpy as np

from ...body.skeleton import Body
from ...cast.types import Cast, Step
from ...core.numeric import FPS, Floats, frames
from ...job.shot_constraints import ShotConstraints
from ..floor.traffic import Stop, anchor_stop, discs, join
from ..types import Cue, Stay

TARDY = frames(0.5)  # at a conversation with somebody locked, if that leaves it long enough
OCCUPIED = 0.1  # metres round each point that a cue occupies


@dataclass(frozen=True)
class Times:
    """What one step asks of the clock, in frames."""

    hold: int  # the least; in an interaction the longest among its members, from when the last has settled
    due: float = math.inf  # by when the pose should be reached
    until: int = 0  # the hold ends no sooner
    grace: int = 0  # by which being late would not be noticed


@dataclass(frozen=True, eq=False)
class Call:
    """One stay at a stop. Steps in a row that share an anchor share their Stop object."""

    who: int
    step: int | None  # an index among their stays; None for standing aside
    stop: Stop
    times: Times = Times(0)
    interaction: int | None = None
    cue: Cue = field(default_factory=Cue)
    via: tuple[Floats, ...] = ()  # points that the walk to it passes
    waypoint: bool = False  # only a place to turn about, on the way to its step


Rounds = tuple[tuple[Call, ...], ...]


def times_of(cast: Cast, constraints: ShotConstraints, steps: Sequence[Sequence[Step]]) -> list[list[Times]]:
    """For steps of each of the cast. The shot's length, or else that of the locked people's keys, is a deadline."""
    shared: dict[int | None, float] = defaultdict(float)
    for step in (step for own in steps for step in own if step.interaction):
        shared[step.interaction] = max(shared[step.interaction], step.least_seconds)
    last = wished_end(cast, constraints)
    return [_times(person.name, own, shared, last, constraints) for person, own in zip(cast.people, steps, strict=True)]


def _times(
    name: str, steps: Sequence[Step], shared: Mapping[int | None, float], last: int | None, constraints: ShotConstraints
) -> list[Times]:
    times = []
    for step in steps:
        hold = math.ceil(shared.get(step.interaction, step.least_seconds) * FPS)
        due = math.inf if step.arrive_by is None else math.floor(constraints.frame(step.arrive_by))
        kept = constraints.appointments.get((name, step.interaction or 0))
        if kept:
            parting = min(stay.end for trace in constraints.kept if (stay := trace.stay_in(kept.interaction or 0)))
            grace = min(TARDY, min(parting, kept.end) - hold - kept.start, due - kept.start)
            times.append(Times(0, min(due, kept.start), kept.end, int(max(grace, 0))))
        else:
            times.append(Times(hold, due))
    if last is not None:
        times[-1] = replace(times[-1], due=min(times[-1].due, last - times[-1].hold))
    return times


def wished_end(cast: Cast, constraints: ShotConstraints) -> int | None:
    if cast.shot.frames:
        return constraints.last_frame(cast.shot.frames)
    return max((trace.last for trace in constraints.kept), default=None)


def list_rounds(
    cast: Cast, bodies: Sequence[Body], people: Sequence[Sequence[Stay]], constraints: ShotConstraints
) -> Rounds:
    rounds, times = [], times_of(cast, constraints, [[stay.step for stay in stays] for stays in people])
    for who, stays in enumerate(people):
        calls = []
        for anchor, same in groupby(enumerate(stays), lambda each: each[1].anchor):
            here, stop = dict(same), anchor_stop(anchor, bodies[who])
            more = discs(np.concatenate([stay.cue.occupies for stay in here.values()]), OCCUPIED)
            held = [] if here[min(here)].step.offstage else [stop.held, more]
            stop = replace(stop, held=join(held), swept=join([stop.swept, more]))
            for number, stay in here.items():
                calls.append(Call(who, number, stop, times[who][number], stay.step.interaction or None, stay.cue))
        rounds.append(tuple(calls))
    return tuple(rounds)


class Progress:
    """The calls reached so far, and when. Everyone begins in their first."""

    def __init__(self, rounds: Rounds) -> None:
        self.rounds = list(rounds)
        self.starts = {calls[0]: 0 for calls in rounds}
        self.turns = dict.fromkeys(self.starts, 0)  # in the order in which they were reached
        self.parties: dict[int, list[Call]] = {}
        self._steps = {(call.who, call.step): call for calls in rounds for call in calls if not call.waypoint}
        self._reached = [0] * len(rounds)
        for calls in rounds:
            for call in calls:
                if call.interaction:
                    self.parties.setdefault(call.interaction, []).append(call)

    def current(self, who: int) -> Call:
        return self.rounds[who][self._reached[who]]

    def upcoming(self, who: int) -> Call:
        return self.rounds[who][self._reached[who] + 1]

    def party(self, call: Call) -> list[Call]:
        return self.parties[call.interaction] if call.interaction else [call]

    def done_at(self, call: Call) -> int:
        """The frame by which a call, whose whole party has been reached, is held for long enough."""
        return max(max(self.starts[member] for member in self.party(call)) + call.times.hold, call.times.until)

    def free_at(self, who: int) -> int:
        """The frame from which somebody who is ready to move may do so."""
        cued = [self.starts[self._steps[other, step]] + wait for other, step, wait in self.upcoming(who).cue.after]
        return max([self.done_at(self.current(who)), *cued])

    def awaited(self, who: int) -> Call | None:
        """A partner's call or a cue, still to come, without which somebody who has somewhere to go cannot."""
        cues = [self._steps[other, step] for other, step, _ in self.upcoming(who).cue.after]
        return next((call for call in self.party(self.current(who)) + cues if call not in self.starts), None)

    def finished(self, who: int) -> bool:
        return self.current(who) is self.rounds[who][-1]

    def next_walks(self, people: list[int]) -> list[tuple[Stop, Stop]]:
        return [(self.current(who).stop, self.upcoming(who).stop) for who in people if not self.finished(who)]

    def put_in(self, call: Call) -> None:
        """As the next call."""
        calls, place = self.rounds[call.who], self._reached[call.who] + 1
        self.rounds[call.who] = (*calls[:place], call, *calls[place:])

    def take_out(self, call: Call) -> None:
        self.rounds[call.who] = tuple(each for each in self.rounds[call.who] if each is not call)

    def before(self, call: Call) -> list[Call]:
        """The calls that have to be reached before one sets off for this one."""
        calls = self.rounds[call.who]
        place = calls.index(call)
        cues = [self._steps[other, step] for other, step, _ in call.cue.after]
        return [*self.party(calls[place - 1]), *cues] if place else []

    def advance(self, who: int, start: int) -> None:
        self.starts[self.upcoming(who)] = start
        self.turns[self.upcoming(who)] = len(self.turns)
        self._reached[who] += 1
