"""Everybody's acts, as the motion stage needs them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...body.kinematics import Pose
from ...body.passage import ARM_PARTS, Part, Passage
from ...body.skeleton import Body
from ...cast.action_table import Posture
from ...core.numeric import Floats, frames, runs
from ...job.performance import Belonging, Change, Movement
from ...motion.life.attention import told_to_look
from ...motion.take import Take
from ...plan.types import Plan
from ...scene.types import Site
from .activities.belongings import belongings_of
from .activities.types import Brought
from .acts.cueing import Timed, hand_marks, last_hold
from .acts.effects import carryings_of, changes_of, swings_of
from .acts.enacting import enact
from .story import Story
from .surroundings import surroundings

AT_THE_TABLE = frames(15.0)  # between two reaches, for which a sitter does not sink back
ON_A_CALL, STIFF_NECK = frames(3.0), 0.6  # with a hand at the head for so long, the head turns less by that share


@dataclass(frozen=True, eq=False)
class Acts:
    story: Story
    site: Site
    plan: Plan
    acts: Sequence[Sequence[Timed]]  # for each person
    brought: Sequence[Brought] = ()

    def busy(self, who: int) -> Floats:
        """Arms that do or carry something, and the trunk of a sitter who reaches. A handless act is of looking."""
        way, own = self.plan.itineraries[who], self.acts[who]
        busy, reaching = np.zeros((len(way.heading), len(Part))), np.zeros(len(way.heading), bool)
        at_head = reaching.copy()
        for side, part in enumerate(ARM_PARTS if own else ()):
            for (mark, _), (following, _) in pairwise(hand_marks(own, side, len(busy))):
                span = slice(mark.frame, following.frame + 1)
                busy[span, part] += mark.space != "rest" or following.space != "rest"
                reaching[span] |= mark.firm or following.firm
                at_head[span] |= mark.space == following.space == "head"
        for first, last in (span for span in runs(at_head) if span[1] - span[0] > ON_A_CALL):
            busy[first:last, Part.HEAD] = STIFF_NECK
        for start, act in own:
            busy[max(start, 0) : max(start + act.length, 0), Part.HEAD] += bool(act.looks) and not any(act.hands)
            busy[max(start, 0) : max(start + act.length, 0), ARM_PARTS] += act.formal
        busy[:, Part.HEAD] = np.minimum(busy[:, Part.HEAD], 1) * (1 - told_to_look(way.visits, len(busy)))
        for halt in (halt for halt in way.halts if halt.anchor.posture is Posture.SEATED):
            for first, last in pairwise(np.flatnonzero(reaching[halt.start : halt.end + 1]) + halt.start):
                busy[first : last if last - first < AT_THE_TABLE else first + 1, Part.TRUNK] = 1
        return np.minimum(busy, 1)

    def passages(self, who: int, take: Take) -> list[Passage]:
        way, own = self.plan.itineraries[who], self.acts[who]
        return [enact(take, way, own, surroundings(self.site, (visit.anchor for visit in way.visits)))] if own else []

    def kept_things(self) -> list[str | None]:
        """Which of the scene's things each person is left holding."""
        holds = map(last_hold, self.acts)
        return [hold.prop.name if hold and hold.prop.name in self.story.props else None for hold in holds]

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
    ) -> tuple[tuple[Movement, ...], tuple[Change, ...], list[tuple[Belonging, ...]]]:
        changes, spins = changes_of(self.story, self.acts, len(motions[0]))
        laid = {each.prop.name: each.offset for each in self.brought if each.offset is not None}
        carryings = list(carryings_of(self.story, self.acts, bodies, motions, laid))
        theirs = (each for each in carryings if each.thing in self.story.props)
        belongings = belongings_of(self.brought, self.plan, self.acts, carryings)
        return (*swings_of(self.acts), *theirs, *spins), changes, belongings
