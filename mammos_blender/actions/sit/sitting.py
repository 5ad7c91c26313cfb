"""Sitting on a chair, a sofa, a stool or the side of a bed."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...body.passage import Passage
from ...cast.action_table import Posture
from ...core.errors import StepError
from ...core.numeric import Floats, frames, length
from ...core.remembering import remembered
from ...motion.take import Take
from ...plan.places.candidates import SIT_NEAR_PIN, Places, under_pin
from ...plan.places.fitting import Fitter
from ...plan.poses.resting_arms import rest_arms
from ...plan.poses.seated import highest_seat
from ...plan.types import Anchor, Misfit, Visit
from ...scene.furniture.probes import middles_of
from ...scene.types import Seat
from ..action import Action, busy_in_and_out
from .already_seated import Settled
from .bracing import braced
from .chairs.access import tight_seat
from .chairs.level_frames import within
from .chairs.taking_a_seat import take_seat
from .chairs.types import Seating
from .seats import seat_places
from .stools.hitch import hitch_up
from .stools.mounting import Hitch
from .ways_on import seated_on

WORTH_A_DETOUR = frames(0.8)  # by which the nearer side of a chair may take longer
FEW_SEATS = 12  # places; among more, another is tried before an awkward way on to one


class Sit(Action):
    thing, things = "seat", "seats"
    scarcity = 1
    recognised = "a chair, a sofa, a stool or a bench"

    def places(self) -> Places:
        places = seat_places(self.site)
        if self.pin is not None:
            pin, surface = np.array(self.pin, float), np.array([seat.edge[2] for seat in places.seat])
            away = length((places.head - pin)[:, :2])
            places = places.near_pin(away, (away <= SIT_NEAR_PIN) & under_pin(pin, surface))
        if not len(places):
            raise self.nowhere(any(map(self._is_meant, self.site.seats)))
        return self.low_enough(places)

    def fit(self, fitter: Fitter, place: Places, facing: Floats) -> Anchor | Misfit:
        insist = (
            self.pin is not None or len(self.site.seats) < FEW_SEATS or tight_seat(self.site, place.seat[0]).is_chair
        )
        return seated_on(fitter, place, facing, insist, self._for_good)

    @property
    def _for_good(self) -> bool:
        steps = self.person.steps
        alike = all(step.action == self.step.action and step.at == self.pin is not None for step in steps)
        return len(steps) == 1 or alike

    @property
    def misfit(self) -> Misfit:
        problem = f"every way of sitting {self.where} is too far from the pin, or too near somebody else"
        return Misfit(problem, "Move the pin to the middle of a free seat, or remove it")

    def from_side_of(self, fitter: Fitter, place: Places, anchor: Anchor, coming: Floats) -> Anchor:
        if not (isinstance(anchor.routine, Seating) and anchor.routine.pull):
            return anchor
        tight, side = tight_seat(self.site, place.seat[0]), 1 - 2 * anchor.routine.pull.side  # the other
        if side * within(tight.home, coming)[1] < 0:
            return anchor
        other = fitter.habit(tight, place, side, partial(tight.from_side, side, self.body))
        return other if isinstance(other, Anchor) and other.settling < anchor.settling + WORTH_A_DETOUR else anchor

    def finish(self, fitter: Fitter, anchor: Anchor, neighbours: Floats) -> Anchor:
        at_ease = anchor.posture is Posture.SEATED and not anchor.routine
        return _with_arms_at_rest(fitter, anchor, neighbours.tobytes()) if at_ease else anchor

    def settle(self, halt: Visit, take: Take) -> Sequence[Passage]:
        match halt.anchor.routine:
            case Seating() as seating:
                return [take_seat(seating, halt, take)]
            case Hitch() as hitch:
                passage = hitch_up(hitch, self.site.field, self.body, halt, take.motion[halt.arrive : halt.leave + 1])
                return [replace(passage, busy=busy_in_and_out(halt))]
            case Settled() as settled:
                return [settled.passage(halt.anchor.pose, take)]
            case _:
                return braced(halt, take)

    def low_enough(self, places: Places) -> Places:
        """Those worth fitting; or if there are none, all, so that the refusal is that of a fit."""
        heights = np.array([seat.edge[2] - seat.floor for seat in places.seat])
        low = (heights <= highest_seat(self.body, self.posture is Posture.LYING)) | places.access.astype(bool)
        return places[low] if low.any() and not low.all() else places

    def nowhere(self, found: bool) -> StepError:
        """`found` says whether there is any such furniture: at the pin, if there is one."""
        thing = self.thing
        if self.pin is None and not found:
            cure = f"Add {self.recognised}, mark an object as one, or change the action"
            return self.error(f"the scene has no {thing}", cure)
        if self.pin is None:
            problem = f"no {thing} has room to stand in front of, and is large enough"
            return self.error(problem, f"Clear half a metre of floor beside a {thing}")
        if not found:
            return self.error(f"there is no {thing} at its pin", f"Move the pin onto a {thing}, or remove it")
        problem = f"the {thing} at its pin has no room to stand in front of, or is too small"
        return self.error(problem, f"Clear half a metre of floor beside it, or pin another {thing}")

    def _is_meant(self, seat: Seat) -> bool:
        middle = middles_of([seat])[0]
        pin = middle if self.pin is None else np.array(self.pin)
        return bool(length((middle - pin)[:2]) <= SIT_NEAR_PIN and under_pin(pin, middle[2]))


@remembered
def _with_arms_at_rest(fitter: Fitter, anchor: Anchor, neighbours: bytes) -> Anchor:
    others = np.frombuffer(neighbours).reshape(-1, 3)
    pose = rest_arms(fitter.site.field, fitter.body, anchor.pose, anchor.heading, fitter.rng, others)
    return replace(anchor, pose=pose)
