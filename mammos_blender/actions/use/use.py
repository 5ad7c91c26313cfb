"""Using an object. What is done with it is the object's own knowledge."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...body.passage import Passage
from ...cast.action_table import Posture
from ...cast.schema import Point
from ...cast.types import Step
from ...core.numeric import Floats, length
from ...motion.take import Take
from ...plan.places.candidates import Places
from ...plan.places.fitting import Fitter
from ...plan.places.placeable import Placeable
from ...plan.types import Anchor, Cue, Misfit, Visit
from ..action import Action, Production
from ..sit.sitting import Sit
from ..stand import Stand
from .acts.grips import RIGHT
from .approach import approach_of, place_near, seat_before
from .behaviors.rigid import level, point
from .script_writer import PAUSE, ScriptWriter
from .using import Using

FROM_A_SEAT = 1.0  # metres from its pin to what may be within reach, in plan and in height


class Use(Action):
    """It is placed on a stand or a seat near its object, or is done wherever the person then is."""

    doing = "using something"

    def __init__(self, production: Production, who: int, number: int, step: Step) -> None:
        super().__init__(production, who, number, step)
        story, behavior = production.story, production.story.order[who, number]
        assert behavior
        self._behavior, earlier = behavior, story.earlier_use.get(self.key)
        approach = approach_of(behavior, np.eye(4), RIGHT) if earlier is None or not behavior.has("take") else None
        self._target = None if approach is None else approach.target
        pins = [each.at for each in self.person.steps if each.at]
        near = approach and place_near(self.site, self.body, behavior, approach, pins)
        self._walked_to = not number and bool(step.at or earlier or behavior.passage or not near)  # from its place
        self._placed, seated = True, False
        if self._walked_to:
            self.pin = step.at or (near[1] if near and not earlier else None)
        elif near and not behavior.passage:
            seated, self.pin = near
        else:
            self.pin = None if behavior.has("release") else step.at
            self._placed = bool(step.interaction or (self.pin and approach is None))
        self._take_stance(seated)
        wanted = number == len(self.person.steps) - 1 and any(
            before == self.key and key[0] != who for key, before in story.earlier_use.items()
        )
        self._making_way: list[Action] = [Stand(production, who, number, PAUSE)] * wanted

    def _take_stance(self, seated: bool) -> None:
        self._stance = (Sit if seated else Stand)(self.production, *self.key, self.step)
        self.posture = Posture.SEATED if seated else Posture.STANDING
        self._stance.pin, self._stance.posture = self.pin, self.posture
        self.thing, self.things, self.faces_partner = self._stance.thing, self._stance.things, not seated

    def stay_seated(self, pin: Point | None, may_choose: bool) -> None:
        """On the seat of the step before, if it may be done from there. A seat without a pin is chosen by the thing."""
        behavior, target = self._behavior, self._target
        if behavior.passage or behavior.moves or (self.step.at and not behavior.has("release")):
            return
        if target is not None and pin is None:
            choosing = may_choose and (behavior.has("take") or behavior.seated)
            if not choosing or (seat := seat_before(self.site, target)) is None:
                return
            pin = point(seat)
        way = np.zeros(3) if target is None or pin is None else target - pin
        if max(length(level(way)), abs(way[2])) < FROM_A_SEAT:
            self.pin, self.stays_on = pin, True
            self._making_way *= not behavior.held  # nobody needs this seat to get at what was in the hand
            self._take_stance(seated=True)

    def to_place(self) -> list[Action]:
        return [self] * self._placed + self._making_way

    def places(self) -> Places:
        return self._stance.places()

    def fit(self, fitter: Fitter, place: Places, facing: Floats) -> Anchor | Misfit:
        return self._stance.fit(fitter, place, facing)

    @property
    def misfit(self) -> Misfit:
        return self._stance.misfit

    def finish(self, fitter: Fitter, anchor: Anchor, neighbours: Floats) -> Anchor:
        return self._stance.finish(fitter, anchor, neighbours)

    def settle(self, halt: Visit, take: Take) -> Sequence[Passage]:
        return self._stance.settle(halt, take) if halt.anchor.posture is self.posture else ()

    def write(self, writer: ScriptWriter, anchors: Mapping[Placeable, Anchor]) -> None:
        step, anchor = self.step, anchors.get(self)
        if self._walked_to:
            writer.add(self.key, PAUSE, anchors[self], Cue(), shown=False)
            step, anchor = replace(step, at=None), None
        Using(writer).write(self.key, step, self._behavior, anchor)
        if self.number == len(self.person.steps) - 1:
            writer.stop_beyond(self.key[0])
        for aside in self._making_way:
            writer.go(self.key, PAUSE, anchors[aside], Cue(), shown=False)
