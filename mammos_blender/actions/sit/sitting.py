"""Sitting on a chair, a sofa, a stool or the side of a bed."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...body.passage import Passage
from ...cast.action_table import Posture
from ...contact.still_body import stands_clear
from ...core.errors import StepError
from ...core.numeric import Floats, direction, length, wrap
from ...core.remembering import remembered
from ...motion.take import Take
from ...plan.places.candidates import OFF_CELL, SIT_NEAR_PIN, Places, cells_around, under_pin
from ...plan.places.fitting import Fitter, bearing_to
from ...plan.poses.resting_arms import rest_arms
from ...plan.poses.seated import highest_seat, seated_pose
from ...plan.poses.standing import set_down
from ...plan.types import NO_REASON, Anchor, Misfit, Visit
from ...scene.furniture.probes import middles_of
from ...scene.types import Seat
from ..action import Action, busy_in_and_out
from .bracing import braced
from .chairs.taking_a_seat import take_seat
from .chairs.types import Seating
from .seats import seat_places
from .stools.hitch import hitch_up
from .stools.mounting import Hitch

INWARD_TURN = np.radians(10)  # of a sitter towards partners who are off to one side
FEET_FURTHER = np.array([0.0, 0.08])  # metres; from further out, short legs can sit at the edge of a high seat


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
        return seated_on(fitter, place, facing)

    @property
    def misfit(self) -> Misfit:
        problem = f"no seat {self.where} lets this person sit with both feet on the floor and stand up again"
        return Misfit(problem, "Provide a seat 0.35 to 0.6 m high with half a metre of floor in front")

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


def seated_on(fitter: Fitter, place: Places, facing: Floats) -> Anchor | Misfit:
    if place.access[0]:
        return fitter.by_access(place)
    seat = place.seat[0]
    aside = float(wrap(bearing_to(place, facing) - seat.heading)) if len(facing) else 0.0
    turns = [np.sign(aside) * INWARD_TURN, 0] if abs(aside) > np.pi / 3 else [0]
    headings = [float(seat.heading + turn) for turn in turns]
    fits = (fitter.habit(seat, place, heading, partial(sat_down, fitter, place, heading)) for heading in headings)
    return next((fit for fit in fits if isinstance(fit, Anchor)), NO_REASON)


def sat_down(fitter: Fitter, place: Places, heading: float, rng: np.random.Generator) -> Anchor | Misfit:
    """Straight down from standing before the seat; and upright, if the place is for lying back from there."""
    site, body, seat = fitter.site, fitter.body, place.seat[0]
    for spot in place.spot[0] + FEET_FURTHER[:, None] * direction(seat.heading):
        on_floor = len(cells_around(site.floor, spot, OFF_CELL + 0.005))
        if not (on_floor and stands_clear(site.field, body, set_down(fitter.habitual_stance, spot, heading))):
            continue
        pose = seated_pose(site.field, body, seat, spot, heading, rng, perch=place.bed[0] is not None)
        if pose is not None:
            return Anchor(Posture.SEATED, pose, spot, heading)
    return NO_REASON


@remembered
def _with_arms_at_rest(fitter: Fitter, anchor: Anchor, neighbours: bytes) -> Anchor:
    others = np.frombuffer(neighbours).reshape(-1, 3)
    pose = rest_arms(fitter.site.field, fitter.body, anchor.pose, anchor.heading, fitter.rng, others)
    return replace(anchor, pose=pose)
