"""Which postures somebody takes up in one stretch, and when."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...body.passage import ARM_PARTS, Part
from ...body.skeleton import pair
from ...core.numeric import FPS, Floats, Ints, frames
from ...nets.idle_net import SECONDS, Hand
from .changes import HELD, Attitude, Change
from .fitting import Fitting, Whim
from .repertoire import (
    AT_TABLE,
    FACE_TOUCH,
    LEANING,
    SEATED,
    SEATED_LEGS,
    STANDING,
    STANDING_LEGS,
    Habits,
    Legs,
    Trunk,
    Upper,
)
from .stretches import Stretch

PACES = (0.85, 1.15)  # factors on the time that a change takes
QUICKEST = frames(1.6)
DAWDLING = (0.0, 2.0)  # seconds before the first change, in a long stretch
LONG = frames(10)
LEAST_KEPT = frames(2.5)  # or a posture is not worth taking up, but for the lightest
TOGETHER = frames(3.5)  # arms and legs that are due to change within this do so at once
SEATED_PATIENCE = 2.2  # a sitter's legs stay so many times longer than a stander's
OTHER_FOOT = 0.75  # the chance that the foot which was free bears the weight next
UNDER_WAY = (0.3, 0.8)  # the share that is left of a posture which somebody is in already
MOMENT = (0.0, 1.5)  # seconds
TRIES = 3
_TUCKED_AWAY = (Hand.POCKET, Hand.BEHIND, Hand.CHIN)
_LIGHT = (Hand.DOWN, Hand.HIP, Hand.CLASPED, Legs.AS_HELD, Legs.ON_ONE)


@dataclass(frozen=True)
class Engagement:
    """Frames in which somebody has to be able to turn their head."""

    span: slice
    twisting: bool = False  # and their trunk
    gesturing: int | None = None  # and to gesture, with the hand on that side


@dataclass(frozen=True, eq=False)
class Chooser:
    fitting: Fitting
    stretch: Stretch
    habits: Habits
    themes: Iterator[Floats]  # as `Habits.recurring` gives them
    engagements: Sequence[Engagement]
    lately: Attitude  # the last that was taken up before this stretch
    rng: np.random.Generator

    def changes(self) -> list[Change]:
        """The upper body and the legs each keep their own time."""
        stretch, whole = self.stretch, self.stretch.last - self.stretch.first
        usual = min(frames(SECONDS), whole // max(2 - stretch.opens - stretch.closes, 1))
        if usual < QUICKEST and not stretch.opens:
            return []
        usual = max(usual, QUICKEST)
        leave = stretch.last - usual * (not stretch.closes)
        now = -usual if stretch.opens else stretch.first + frames(self.rng.uniform(*DAWDLING)) * (whole > LONG)
        found, due, least = list[Change](), np.full(2, now), LEAST_KEPT // 2 * (self.fitting.seated and now > 0)
        while now + usual + least <= leave:
            theme, before = next(self.themes), found[-1].after if found else HELD
            end = 0 if now < 0 else min(now + round(usual * self.rng.uniform(*PACES)), leave)
            renewed, brief = due <= now + TOGETHER, leave - end < LEAST_KEPT and not (now < 0 or stretch.closes)
            if change := self._next(before, slice(now, end), theme[2:], renewed[0], renewed[1], brief):
                found.append(change)
            due = np.where(
                renewed, end + self._kept(theme[:2], before, change.after if change else before, now < 0), due
            )
            now, least = max(int(due.min() if Part.LEGS in stretch.free else due[0]), end), LEAST_KEPT
        if found and not stretch.closes:
            found.append(self.fitting.change(found[-1].after, HELD, slice(leave, stretch.last), self.rng))
        return found

    def _kept(self, seconds: Floats, before: Attitude, after: Attitude, opening: bool) -> Ints:
        """The frames until the upper body and the legs are next due."""
        kept = FPS * seconds * [1, SEATED_PATIENCE if self.fitting.seated else 1]
        if opening or after is before or after.upper == before.upper == Upper():
            kept *= self.rng.uniform(*UNDER_WAY)
        kept = np.maximum(kept, LEAST_KEPT)
        if after.upper == FACE_TOUCH:
            kept[0] = FPS * self.rng.uniform(*MOMENT)
        return kept.astype(int)

    def _next(
        self, before: Attitude, span: slice, code: Floats, upper_due: bool, legs_due: bool, brief: bool
    ) -> Change | None:
        """To the best liked posture that fits, and that can be reached and left again."""
        ahead = [
            each for each in self.engagements if span.start < each.span.stop and each.span.start < self.stretch.last
        ]
        uppers = self._uppers(before, ahead, brief)[:TRIES] if upper_due else []
        legs = self._legs(before, brief) if legs_due else [before.legs, Legs.AS_HELD]
        free = before.stance.free if before.stance.free is not None else int(self.rng.integers(2))
        free = 1 - free if legs_due and self.rng.uniform() < OTHER_FOOT else free
        whim = Whim(code, self._leading(ahead) if upper_due else before.leading, free)
        for upper in uppers + [before.upper] * bool(legs_due):
            stances = (self.fitting.stance(upper, each, whim) for each in legs if upper.goes_with(each, self._at_table))
            if not (after := next((each for each in stances if each and not self._crowds(each)), None)):
                continue
            if not (after := self.fitting.with_hands(after, before)) or self._crowds(after):
                continue
            change = self.fitting.change(before, after, span, self.rng)
            undone = before is not HELD and not self.stretch.closes  # later, by another way than it came
            if all(map(self.fitting.passes, [change] + [replace(change, before=after, after=HELD)] * undone)):
                return change
            legs = [each for each in legs if each is not after.legs or each is Legs.AS_HELD]
        return None

    def _crowds(self, attitude: Attitude) -> bool:
        room = self.fitting.room
        return room.crowds(attitude.on(room.held), slice(self.stretch.first, self.stretch.last))

    def _leading(self, ahead: Sequence[Engagement]) -> int:
        """The hand that is busy, or else the one that is going to gesture, or else the usual one."""
        busy = [side for side, part in enumerate(ARM_PARTS) if part not in self.stretch.free]
        return [*busy, *(each.gesturing for each in ahead if each.gesturing is not None), self.habits.leading][0]

    @property
    def _at_table(self) -> bool:
        return self.fitting.seated and self.fitting.room.table is not None

    def _uppers(self, before: Attitude, ahead: Sequence[Engagement], brief: bool) -> list[Upper]:
        free, gesturing = self.stretch.free, any(each.gesturing is not None for each in ahead)
        on_feet, seated = LEANING if self.fitting.room.borne else STANDING, AT_TABLE if self._at_table else SEATED
        usual = seated if self.fitting.seated else on_feet
        arms, may_lean = len(free & {*ARM_PARTS}), free | {Part.HEAD} == {*Part} and not brief
        may_lean &= not any(each.twisting for each in ahead)
        last = self.lately if before is HELD else before
        # Arms that have hung do something else next, or a whole group could stand like that.
        weary = last is not HELD and last.upper.slack and self.fitting.strength == 1 and not brief
        return [
            upper
            for upper in sorted(self.habits.ranked(usual, self.rng), key=lambda upper: weary and upper.slack)
            if (upper != before.upper or before is HELD)
            and arms >= (2 if upper.leading is not Hand.DOWN else upper.other is not Hand.DOWN)
            and (may_lean or upper.trunk is Trunk.AS_HELD)
            and not (upper.leading is Hand.CHIN and (ahead or brief or Part.HEAD not in free))
            and not (gesturing and upper.leading in _TUCKED_AWAY)
            and not (gesturing and self._at_table and upper.trunk is Trunk.FORWARD)
            and not (brief and upper.other not in _LIGHT)
        ]

    def _legs(self, before: Attitude, brief: bool) -> list[Legs]:
        if Part.LEGS not in self.stretch.free or not self._grounded:
            return [Legs.AS_HELD]
        lap_is_free = {*ARM_PARTS} <= self.stretch.free and not self._at_table
        liked = self.habits.ranked(SEATED_LEGS if self.fitting.seated else STANDING_LEGS, self.rng)
        return [
            legs
            for legs in sorted(liked, key=lambda legs: before is not HELD and legs is before.legs is Legs.AS_HELD)
            if not (brief and legs not in _LIGHT) and (legs is not Legs.KNEES_CROSSED or lap_is_free)
        ]

    @cached_property
    def _grounded(self) -> bool:
        """Not so on a stool's rung."""
        room = self.fitting.room
        return not self.fitting.seated or room.on_floor(room.joints.positions[pair("ankle")])
