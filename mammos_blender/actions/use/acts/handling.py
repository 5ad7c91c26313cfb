"""Everybody's acts, as the motion stage needs them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ....body.kinematics import Pose
from ....body.passage import ARM_PARTS, Part, Passage
from ....body.skeleton import Body
from ....core.numeric import Floats
from ....job.performance import Change, Movement
from ....motion.take import Take
from ....plan.types import Plan
from ....scene.types import Field
from ..story import Story
from .cueing import Timed
from .effects import carryings_of, changes_of, swings_of
from .enacting import enact


@dataclass(frozen=True, eq=False)
class Acts:
    story: Story
    field: Field
    plan: Plan
    acts: Sequence[Sequence[Timed]]  # for each person

    def busy(self, who: int) -> Floats:
        """An act without hands is one of looking."""
        busy = np.zeros((len(self.plan.itineraries[who].heading), len(Part)))
        for start, act in self.acts[who]:
            arms = [part for part, marks in zip(ARM_PARTS, act.hands, strict=True) if marks]
            busy[start : start + act.length, arms or [Part.HEAD] * bool(act.looks)] = 1
        return busy

    def passages(self, who: int, take: Take) -> list[Passage]:
        return [enact(take, self.plan.itineraries[who], self.acts[who], self.field)] if self.acts[who] else []

    def kept_things(self) -> list[str | None]:
        """What each person is left holding."""
        return [hold.prop.name if own and (hold := own[-1][1].hold) else None for own in self.acts]

    def obstacles(self) -> list[Movement]:
        """Counted from where the site has each thing, which for a door is wide open."""
        movements = list(swings_of(self.acts))
        for door in self.story.doors:
            if own := [each for each in movements if each.thing == door.prop.name]:
                shut = np.linalg.inv(door.offsets([1.0]))
                movements = [replace(each, offsets=each.offsets @ shut) if each in own else each for each in movements]
                movements.insert(0, replace(own[0], start=0, offsets=shut))
        return movements

    def effects(
        self, bodies: Sequence[Body], motions: Sequence[Pose]
    ) -> tuple[tuple[Movement, ...], tuple[Change, ...]]:
        changes, spins = changes_of(self.story, self.acts, len(motions[0]))
        return (*swings_of(self.acts), *carryings_of(self.story, self.acts, bodies, motions), *spins), changes
