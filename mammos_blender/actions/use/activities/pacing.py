"""A pastime's acts, once it is known how long each of its steps is held and who speaks when."""

from dataclasses import replace
from itertools import groupby

import numpy as np

from ....cast.action_table import Posture
from ....core.numeric import FPS, Bools, ease, frames
from ....plan.types import Itinerary, Visit
from ..acts.composing import Chore, act_for
from ..acts.cueing import Timed
from ..acts.types import REACHING, RETURNING, Act
from ..behaviors.types import Behavior
from .glances import glances
from .tempo import SLOWNESS, cut, varied
from .types import Pastime, row_of

LEAST = frames(3.5)  # for which a step's activity itself goes on
WORTH_IT = 2  # times as long as getting a thing out and putting it away take, at the least
ON_THE_WAY = frames(1.7)  # of a walk's end or start, in which a hand is at its pocket
UNHURRIED = frames(20.0)  # of a call, which has time for dialling
FIRST_MOUTHFUL = (0.2, 1.5)  # seconds into a step
TALKING_PAUSE = 4.0  # seconds more between forkfuls, for which one has to look down, in a conversation
MOST_WAIT = frames(7.0)  # for one's own words to end
GAPE, CHEW = np.radians(13), np.radians(4.5)
CHEWS, CHEW_FRAMES = (3, 6), frames(0.65)


def _pocketing(act: Act) -> bool:
    return any(happening.pocket for happening in act.happenings)


def _handing_on(act: Act) -> int:
    return act.length if _pocketing(act) else act.done


def _ending(leaving: Act | None) -> int:
    """Frames from the end of the last thing done to the hands' being at rest."""
    return leaving.length + RETURNING * _pocketing(leaving) if leaving else RETURNING


def least_frames(pastime: Pastime, number: int) -> int:
    """For which a step has to be held."""
    mouthfuls, unseen = row_of(pastime.steps[number]).pauses, not number and pastime.ours
    begins, ends = number == min(pastime.steps) and not unseen, number == max(pastime.steps)
    each_time = bool(mouthfuls and pastime.rests)
    taking = _handing_on(pastime.taking) if pastime.taking and (begins or each_time) else 0
    leaving = _ending(pastime.leaving) * (ends or each_time)
    doing = _act_of(pastime, number).done if mouthfuls else max(LEAST, WORTH_IT * (taking + leaving))
    return taking + doing + leaving


def _act_of(pastime: Pastime, number: int, count: int = 0) -> Act:
    """Its loop fills `count` frames at any tempo."""
    behavior = pastime.prop.repertoire.named(row_of(pastime.steps[number]).behavior)
    assert behavior
    behavior = behavior if count > UNHURRIED and number else _without_opening(behavior)
    chore = Chore(
        pastime.prop, behavior, pastime.offset, count / FPS / SLOWNESS[0] + 3 * bool(count), back=pastime.rests
    )
    act = act_for(pastime.doers[number], chore) or act_for(pastime.doers[min(pastime.doers)], chore)
    assert act
    return act


def _without_opening(behavior: Behavior) -> Behavior:
    """Straight to its loop, as one answers a phone that rings."""
    if not behavior.loop or (early := behavior.loop[0] - 1.2 * REACHING / FPS) <= 0:
        return behavior
    keys = tuple(replace(key, time=key.time - early) for key in behavior.keys if key.time >= behavior.loop[0])
    return replace(behavior, keys=keys, loop=(behavior.loop[0] - early, behavior.loop[1] - early))


class Pacing:
    """Acts are added one after another. Each goes straight on from the last, or waits until that is quite over."""

    def __init__(self, pastime: Pastime, way: Itinerary, speaking: Bools, rng: np.random.Generator) -> None:
        self.pastime, self.way, self.speaking, self.rng = pastime, way, speaking, rng
        self.visits = {number: way.visits[stay] for number, stay in pastime.stays.items()}
        self.first, self.last = min(self.visits), max(self.visits)
        self.closes = self.visits[self.last].number == way.visits[-1].number  # the story
        self.now = self.over = self.visits[self.first].start - self._on_the_way(self.first, -1, pastime.taking)
        self.end = self.visits[self.last].end + self._on_the_way(self.last, 1, pastime.leaving)
        self.played: list[Timed] = []

    def acts(self) -> list[Timed]:
        if row_of(self.pastime.steps[self.first]).pauses:
            self._by_mouthfuls()
        else:
            self._without_a_break()
        return self.played

    def _on_the_way(self, number: int, way: int, act: Act | None) -> int:
        """Frames of the walk before or after in which a pocket is seen to, unless the hands have other work there."""
        visit, beside = self.visits[number], self.pastime.stays[number] + way
        if not (act and _pocketing(act) and 0 <= beside < len(self.way.visits)):
            return 0
        other = self.way.visits[beside]
        if visit.anchor.posture is not Posture.STANDING or not (other.shown and other.step and not other.step.object):
            return 0
        walk = other.arrive - visit.leave if way > 0 else visit.arrive - other.leave
        return min(ON_THE_WAY, walk // 2)

    def _play(self, act: Act, at: int | None = None) -> int:
        """A thing is held before the body on its way to and from a pocket, which spares the wrist."""
        start = self.now if (at is None or at <= self.now) and not _pocketing(act) else max(at or self.over, self.over)
        self.played.append((start, act))
        self.now, self.over = start + _handing_on(act), start + act.length
        return start

    def _heeding(self, act: Act, visit: Visit) -> Act:
        """A partner comes before a mere glance at one's hand."""
        return replace(act, looks=[]) if visit.step and visit.step.interaction else act

    def _before_the_story(self, count: int) -> None:
        """Begin so much earlier on a first step, unless a thing of the scene has to be seen to be picked up."""
        if not self.first and (self.pastime.ours or not self.pastime.taking):
            self.now = self.over = -count

    def _without_a_break(self) -> None:
        pastime, taking, leaving = self.pastime, self.pastime.taking, None if self.closes else self.pastime.leaving
        stop = self.end - (0 if self.closes else _ending(leaving))
        self._before_the_story(LEAST + (taking.length if taking else 0))
        if taking:
            self._play(self._heeding(taking, self.visits[self.first]))
        for _, same in groupby(self.visits, lambda number: pastime.steps[number].activity):
            numbers = list(same)
            until = stop if numbers[-1] == self.last else self.visits[numbers[-1]].end
            act = cut(varied(_act_of(pastime, numbers[0], max(until - self.now, 1)), self.rng), until - self.now)
            start = self._play(replace(act, looks=[]))
            self.played += glances(start, act, self.way, self.speaking, self.rng)
        if leaving:
            self._play(self._heeding(leaving, self.visits[self.last]))

    def _by_mouthfuls(self) -> None:
        pastime, taking, leaving = self.pastime, self.pastime.taking, self.pastime.leaving
        if taking and not pastime.rests:
            self._before_the_story(taking.length)
            self._play(self._heeding(taking, self.visits[self.first]))
        for number, visit in self.visits.items():
            if not pastime.steps[number].offstage:
                leaves = pastime.rests or number == self.last
                tail = _ending(leaving) * leaves
                self._mouthfuls(number, (self.end if number == self.last else visit.end) - tail)
        if leaving and not pastime.rests:
            due = self.end - leaving.length
            self._play(self._heeding(leaving, self.visits[self.last]), due if due > self.over else None)

    def _mouthfuls(self, number: int, until: int) -> None:
        """At least one. A thing that rests is back in its place afterwards."""
        pastime, visit, rng = self.pastime, self.visits[number], self.rng
        row, plain = row_of(pastime.steps[number]), _act_of(pastime, number)
        taking, back = (
            self._heeding(act, visit) if act and pastime.rests else None for act in (pastime.taking, pastime.leaving)
        )
        held, had = not taking, False
        wish = visit.start + frames(rng.uniform(*FIRST_MOUTHFUL)) + (taking.done if taking else 0)
        while True:
            act = varied(plain, rng)
            soonest = max(self.now, visit.start) + (0 if held or not taking else taking.done)
            if (start := self._between_words(act, wish, soonest, until - act.done)) is None:
                if had:
                    break
                start, act = soonest, plain
            if back and taking and held and start - self.now > back.length + taking.done:
                self._play(back)
                held = False
            if taking and not held:
                start = self._play(taking, start - taking.done) + taking.done
            self._play(replace(act, jaw=self._jaw(act)) if row.chewed else act, start)
            assert row.pauses
            pause = rng.uniform(*row.pauses) + TALKING_PAUSE * bool(row.chewed and pastime.steps[number].interaction)
            wish, had, held = self.now + frames(pause), True, True
        if back:
            self._play(back)

    def _between_words(self, act: Act, wish: int, soonest: int, latest: int) -> int | None:
        """The start nearest to the wish at which an act stops no words. None if there is no time left for that."""
        first, last = _at_the_lips(act)
        starts = np.arange(soonest, min(latest, wish + MOST_WAIT) + 1)
        starts = starts[(starts <= self.now) | (starts >= self.over)]
        if not len(starts) or wish > latest + FPS:
            return None
        words = np.append(0, np.cumsum(self.speaking))
        stopped = words.take(starts + last, mode="clip") > words.take(starts + first, mode="clip")
        if stopped.all() and latest < wish + MOST_WAIT:
            return None
        return int(starts[np.lexsort((np.abs(starts - wish), stopped))[0]])

    def _jaw(self, act: Act) -> np.ndarray:
        (first, last), chews = _at_the_lips(act), self.rng.integers(*CHEWS)
        time = np.arange(last + chews * CHEW_FRAMES)
        gape = ease(time, first - frames(0.6), first - frames(0.2)) * ease(time, first + frames(0.3), first)
        return GAPE * gape + CHEW * np.sin(np.pi * np.maximum(time - last, 0) / CHEW_FRAMES) ** 2


def _at_the_lips(act: Act) -> tuple[int, int]:
    there = [mark.frame for marks in act.hands for mark in marks if mark.space == "head"] or act.busy_frames
    return min(there), max(there)
