"""The cast as the timeline sees it: a stay for every step, every act and every door, each with its anchor."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...cast.types import Cast, Step
from ...core.numeric import FPS, frames
from ...plan.timeline.stop_lists import Cue
from ...plan.types import Anchor, Plan
from .acts.types import Act

Wait = tuple[int, int, int]  # a person, one of their stays, and frames after it has begun
Player = Callable[[Plan], tuple[int, Act]]  # gives the frame at which an act begins, and the act

EARLY = frames(0.35)  # by which a hand sets out before the last step has landed
OVERRUN = frames(0.35)  # and is still coming back when the first one lifts


@dataclass(frozen=True, eq=False)
class Stay:
    number: int  # of the step that it serves
    step: Step
    anchor: Anchor
    cue: Cue
    shown: bool  # whether it is part of that step in the report


@dataclass
class Script:
    cast: Cast
    stays: list[list[Stay]]
    players: list[list[tuple[int, Player]]]  # for each person, with the step that each belongs to, or -1

    def revision(self) -> tuple[Cast, list[list[Anchor]], dict[tuple[int, int], Cue]]:
        people = (
            replace(person, steps=tuple(stay.step for stay in stays))
            for person, stays in zip(self.cast.people, self.stays, strict=True)
        )
        cues = {(who, index): stay.cue for who, stays in enumerate(self.stays) for index, stay in enumerate(stays)}
        return replace(self.cast, people=tuple(people)), [[s.anchor for s in stays] for stays in self.stays], cues

    def acts(self, plan: Plan, who: int) -> list[tuple[int, Act]]:
        return [play(plan) for _, play in self.players[who]]

    def holds(self, plan: Plan, who: int) -> tuple[tuple[float, float], ...]:
        """For each of the true cast's steps, the seconds between which it is held: for a `use`, the whole act."""
        spans: list[list[int]] = [[] for _ in self.cast.people[who].steps]
        for stay, visit in zip(self.stays[who], plan.itineraries[who].visits, strict=True):
            waiting = self.cast.people[who].steps[stay.number].action == "use" and not stay.step.interaction
            end = min(visit.end, visit.start + frames(stay.step.least_seconds)) if waiting else visit.end
            spans[stay.number] += [visit.start, end] * stay.shown
        for number, play in self.players[who]:
            if number >= 0:
                start, act = play(plan)
                spans[number] += [start, start + act.length]
        edges = np.array([(min(span), max(span)) for span in spans])
        using = np.array([step.action == "use" for step in self.cast.people[who].steps])
        edges[:-1, 1] = np.where(using[:-1], np.minimum(edges[:-1, 1], edges[1:, 0]), edges[:-1, 1])
        edges = np.minimum(np.maximum.accumulate(edges.ravel()), len(plan.itineraries[who].heading) - 1)
        return tuple((start / FPS, end / FPS) for start, end in edges.reshape(-1, 2).tolist())


def on_arrival(who: int, index: int, act: Act, early: int, delay: int = 0, partner: Wait | None = None) -> Player:
    """An act that begins with a stay, or once the partner's has begun too."""

    def play(plan: Plan) -> tuple[int, Act]:
        starts = [plan.itineraries[each[0]].visits[each[1]].start for each in ((who, index), partner) if each]
        return max(max(starts) - early + delay, 0), act

    return play
