"""What an action has to say for itself: where it can be done, how a body fits there, and how it moves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..body.passage import Part, Passage
from ..body.skeleton import Body
from ..cast.types import Step
from ..core.numeric import Floats, Ints, frames
from ..job.clips import ArtistClip
from ..job.shot_constraints import ShotConstraints
from ..motion.take import Take
from ..plan.places.placeable import Placeable
from ..plan.types import Anchor, Cue, Visit
from ..scene.types import Site
from .use.activities.engaging import engage
from .use.script_writer import ScriptWriter
from .use.story import Story

NEARLY_SETTLED = frames(1.1)  # before a hold and after it, in which one can already, or still, look round


@dataclass(frozen=True, eq=False)
class Production:
    """What all the actions of one story are given."""

    site: Site
    story: Story
    bodies: Sequence[Body]
    constraints: ShotConstraints = field(default_factory=ShotConstraints)
    clips: Mapping[str, ArtistClip] = field(default_factory=dict)


class Action(Placeable):
    """One step of one person. A subclass gives `places`, `fit` and `misfit`, and overrides what else it needs."""

    doing: str | None = None  # such as "climbing", where they cannot react to a push meanwhile

    def __init__(self, production: Production, who: int, number: int, step: Step) -> None:
        super().__init__(production.site, production.bodies[who], production.story.cast.people[who], number, step)
        self.production, self.key = production, (who, number)

    @property
    def engrossed(self) -> Floats:
        """(parts,) all busy, but for a head that has been told where to look."""
        return 1.0 - (np.arange(len(Part)) == Part.HEAD) * bool(self.step.look_at)

    def to_place(self) -> list["Action"]:
        return [self]

    def write(self, writer: ScriptWriter, anchors: Mapping[Placeable, Anchor]) -> None:
        """Add the stays that the step takes."""
        step = self.timed_step
        step = step if step.leave_at is None or step.clip else replace(step, seconds=0)
        if step.activity:
            own = {each.number: anchor for each, anchor in anchors.items() if each.person is self.person}
            engage(writer, self.key, step, own)
        else:
            writer.go(self.key, step, anchors[self], Cue())

    def settle(self, halt: Visit, take: Take) -> Sequence[Passage]:
        """From standing on the anchor's spot into its pose, and out again. Steps in a row at one anchor share this."""
        return ()

    def play(self, visit: Visit, take: Take) -> Sequence[Passage]:
        """While the pose is held."""
        return ()

    def stir(self, visit: Visit, take: Take, amount: float, rng: np.random.Generator) -> Sequence[Passage]:
        """Idling that only this action knows, over the layers of life. `amount` is above zero."""
        return ()


def busy_in_and_out(halt: Visit, span: Ints | None = None) -> Floats:
    """(N, parts) from arriving to leaving, or in `span`. A look over the shoulder would pull a hand off its hold."""
    now = (np.arange(halt.arrive, halt.leave + 1) if span is None else span)[:, None]
    margin = NEARLY_SETTLED * (np.arange(len(Part)) == Part.HEAD)
    return ((now < halt.start - margin) | (now > halt.end + margin)).astype(float)
