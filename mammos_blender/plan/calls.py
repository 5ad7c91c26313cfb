"""The cast as the timeline sees it: each person's stops in order, and how far everybody has got."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from ..body.skeleton import Body
from ..cast import Cast
from ..numeric import FPS
from .traffic import Stop, anchor_stop
from .types import Anchor


@dataclass(frozen=True, eq=False)
class Call:
    """One stay at a stop. Steps in a row that share an anchor share their Stop object."""

    who: int
    step: int | None  # None for standing aside
    stop: Stop
    hold: int  # the least frames; in an interaction the longest among its members, from when the last has settled
    interaction: int | None


Rounds = tuple[tuple[Call, ...], ...]


def list_rounds(cast: Cast, bodies: Sequence[Body], anchors: Sequence[Sequence[Anchor]]) -> Rounds:
    together = {
        interaction: max(cast.people[who].steps[step].least_seconds for who, step in members)
        for interaction, members in cast.interactions().items()
    }
    rounds = []
    for who, person in enumerate(cast.people):
        stops: list[Stop] = []
        for anchor, same in groupby(anchors[who]):
            stops += [anchor_stop(anchor, bodies[who])] * len(list(same))
        calls = []
        for number, (step, stop) in enumerate(zip(person.steps, stops, strict=True)):
            seconds = together[step.interaction] if step.interaction else step.least_seconds
            calls.append(Call(who, number, stop, math.ceil(seconds * FPS), step.interaction or None))
        rounds.append(tuple(calls))
    return tuple(rounds)


class Progress:
    """The calls reached so far, and when. Everyone begins in their first."""

    def __init__(self, rounds: Rounds) -> None:
        self.rounds = rounds
        self.starts = {calls[0]: 0 for calls in rounds}
        self.parties: dict[int, list[Call]] = {}
        self._reached = [0] * len(rounds)
        for calls in rounds:
            for call in calls:
                if call.interaction:
                    self.parties.setdefault(call.interaction, []).append(call)

    def current(self, who: int) -> Call:
        return self.rounds[who][self._reached[who]]

    def upcoming(self, who: int) -> Call:
        return self.rounds[who][self._reached[who] + 1]

    def others(self, who: int) -> list[Call]:
        return [self.current(other) for other in range(len(self.rounds)) if other != who]

    def party(self, call: Call) -> list[Call]:
        return self.parties[call.interaction] if call.interaction else [call]

    def done_at(self, call: Call) -> int:
        """The frame by which a call, whose whole party has been reached, is held for long enough."""
        return max(self.starts[member] for member in self.party(call)) + call.hold

    def ready_to_move(self) -> list[tuple[int, int]]:
        """(frame, who), soonest first, of all who have somewhere to go and no partner still to come."""
        calls = [self.current(who) for who in range(len(self.rounds))]
        return sorted(
            (self.done_at(call), call.who)
            for call in calls
            if call is not self.rounds[call.who][-1] and all(member in self.starts for member in self.party(call))
        )

    def finished(self) -> bool:
        return all(calls[-1] in self.starts for calls in self.rounds)

    def advance(self, who: int, start: int) -> None:
        self.starts[self.upcoming(who)] = start
        self._reached[who] += 1
