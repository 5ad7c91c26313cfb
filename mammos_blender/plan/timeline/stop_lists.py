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
RUNNING = 2.45  # times a walk's pace
GREETING_SECONDS = {"wave": 2.5, "handshake": 3.0}  # for a pair; a group's odd one needs as long again
LEAST_LOOK = frames(1.5)


@dataclass(frozen=True)
class Times:
    """What one step asks of the clock, in frames."""

    hold: int  # the least; in an interaction the longest among its members, from when the last has settled
    due: float = math.inf  # by when the pose should be reached
    until: int = 0  # the hold ends no sooner
    grace: int = 0  # by which being late would not be noticed
    leave: int | None = None  # the hold ends exactly then, if it can
    lasts: int = 0  # nor before this, for a timed look or a partner's leaving
    look: tuple[int | None, int | None] = (None, None)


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
    together: int | None = None
    runs: bool = False

    @property
    def speed(self) -> float:
        """Times the person's walking pace."""
        return RUNNING if self.runs else 1.0


Rounds = tuple[tuple[Call, ...], ...]


def times_of(cast: Cast, constraints: ShotConstraints, steps: Sequence[Sequence[Step]]) -> list[list[Times]]:
    """For steps of each of the cast. The shot's length, or else that of the locked people's keys, is a deadline."""
    shared: dict[int | None, float] = defaultdict(float)
    for step in (step for own in steps for step in own if step.interaction):
        shared[step.interaction] = max(shared[step.interaction], step.least_seconds)
    members, last = cast.interactions(), wished_end(cast, constraints)
    for interaction, greeting in cast.greetings().items():
        shared[interaction] = max(shared[interaction], GREETING_SECONDS[greeting] * (1 + len(members[interaction]) % 2))
    people = zip(cast.people, steps, strict=True)
    return _with_notes(
        steps, [_times(person.name, own, shared, last, constraints) for person, own in people], constraints
    )


def _with_notes(
    steps: Sequence[Sequence[Step]], times: list[list[Times]], constraints: ShotConstraints
) -> list[list[Times]]:
    """A conversation goes on until the last who has a frame for leaving does so."""

    def frame(scene_frame: int | None) -> int | None:
        return None if scene_frame is None else max(round(constraints.frame(scene_frame)), 0)

    partings: dict[int | None, int] = defaultdict(int)
    for step in (step for own in steps for step in own if step.interaction):
        partings[step.interaction] = max(partings[step.interaction], frame(step.leave_at) or 0)

    def noted(step: Step, plain: Times) -> Times:
        first, last = look = frame(step.look_from), frame(step.look_until)
        lasts = max(partings[step.interaction], last or (0 if first is None else first + LEAST_LOOK))
        if step.leave_at is None:
            return replace(plain, lasts=lasts, look=look)
        return replace(plain, hold=math.ceil(step.least_seconds * FPS), leave=frame(step.leave_at), look=look)

    return [list(map(noted, *own)) for own in zip(steps, times, strict=True)]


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
    if cast.shot.open_end:
        return None
    if cast.shot.story_frames:
        return constraints.last_frame(cast.shot.story_frames)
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
                call = Call(who, number, stop, times[who][number], stay.step.interaction or None, stay.cue)
                together = stay.step.together if number == min(here) else None
                calls.append(replace(call, together=together, runs=stay.step.gait == "run"))
        rounds.append(tuple(calls))
    return tuple(rounds)


class Progress:
    """The calls reached so far, and when. Everyone begins in their first."""

    def __init__(self, rounds: Rounds) -> None:
        self.rounds = list(rounds)
        self.starts = {calls[0]: 0 for calls in rounds}
        self.turns = dict.fromkeys(self.starts, 0)  # in the order in which they were reached
        self.parties: dict[int, list[Call]] = {}
        self._walking: dict[int | None, list[Call]] = defaultdict(list)
        self._steps = {(call.who, call.step): call for calls in rounds for call in calls if not call.waypoint}
        self._reached = [0] * len(rounds)
        for calls in rounds:
            for call in calls:
                if call.interaction:
                    self.parties.setdefault(call.interaction, []).append(call)
                if call.together:
                    self._walking[call.together].append(call)

    def current(self, who: int) -> Call:
        return self.rounds[who][self._reached[who]]

    def upcoming(self, who: int) -> Call:
        return self.rounds[who][self._reached[who] + 1]

    def party(self, call: Call) -> list[Call]:
        return self.parties[call.interaction] if call.interaction else [call]

    def companions(self, call: Call) -> list[Call]:
        """Those that are walked to together with this one, and itself."""
        return self._walking[call.together] if call.together else [call]

    def done_at(self, call: Call) -> int:
        """The frame by which a call, whose whole party has been reached, is held for long enough."""
        held = max(self.starts[member] for member in self.party(call)) + call.times.hold
        return max(held, call.times.until, call.times.lasts, call.times.leave or 0)

    def free_at(self, who: int) -> int:
        """The frame from which somebody who is ready to move may do so, and their companions are on their feet too."""
        legs = self._legs(who)
        cued = [[self.starts[self._steps[other, step]] + wait for other, step, wait in to.cue.after] for _, to in legs]
        ready = [max([self.done_at(origin), *cues]) for (origin, _), cues in zip(legs, cued, strict=True)]
        if legs[0][0].times.leave is not None:
            return ready[0]
        standing = max(frame + origin.stop.leaving for frame, (origin, _) in zip(ready, legs, strict=True))
        return standing - legs[0][0].stop.leaving

    def awaited(self, who: int) -> Call | None:
        """A partner's call or a cue, still to come, without which somebody who has somewhere to go cannot."""
        needed = (each for origin, call in self._legs(who) for each in self._needed(origin, call))
        return next((call for call in needed if call not in self.starts), None)

    def _needed(self, origin: Call, call: Call) -> list[Call]:
        return [*self.party(origin), *(self._steps[other, step] for other, step, _ in call.cue.after)]

    def _legs(self, who: int) -> list[tuple[Call, Call]]:
        """The ends of somebody's next walk, and then those of their companions', not counting standing aside."""
        others = (call for call in self.companions(self.upcoming(who)) if call.who != who)
        return [(self.current(who), self.upcoming(who)), *((self._step_before(call), call) for call in others)]

    def _step_before(self, call: Call) -> Call:
        calls = self.rounds[call.who]
        return next(each for each in reversed(calls[: calls.index(call)]) if each.step is not None)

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
        others = [(self._step_before(each), each) for each in self.companions(call) if each is not call]
        legs = [(calls[place - 1], call), *others] if place else []
        return [each for leg in legs for each in self._needed(*leg)]

    def advance(self, who: int, start: int) -> None:
        self.starts[self.upcoming(who)] = start
        self.turns[self.upcoming(who)] = len(self.turns)
        self._reached[who] += 1
