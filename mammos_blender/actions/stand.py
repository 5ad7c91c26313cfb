"""Standing on the floor."""

import numpy as np

from ..contact.still_body import stands_clear
from ..core.numeric import Floats, length
from ..plan.places.candidates import PIN_ABOVE, PIN_COST, Places, cells_around, standing_at, standing_places, under_pin
from ..plan.places.fitting import Fitter
from ..plan.poses.standing import standing_anchor
from ..plan.types import NO_REASON, Anchor, Misfit
from ..scene.floor.walkable import overhang
from ..scene.types import CELL
from .action import Action

NEAR_PIN = 0.3  # metres, level
ARM_ROOM = 0.02  # metres, for swaying
HEADINGS_TRIED = 6


class Stand(Action):
    faces_partner = True

    def places(self) -> Places:
        if self.pin is not None:
            return self._near(np.array(self.pin, float))
        if not len(places := standing_places(self.site)):
            raise self.error("there is no floor with room to stand", "Clear about a square metre of floor")
        return places

    def fit(self, fitter: Fitter, place: Places, facing: Floats) -> Anchor | Misfit:
        for heading in fitter.headings(place, facing)[:HEADINGS_TRIED]:
            anchor = standing_anchor(self.site.field, self.body, fitter.upright(self.number), place.spot[0], heading)
            if stands_clear(self.site.field, self.body, anchor.pose, ARM_ROOM):
                return anchor
        return NO_REASON

    @property
    def misfit(self) -> Misfit:
        return Misfit(f"the floor {self.where} is too cramped or uneven", "Clear it, or pin the step elsewhere")

    def _near(self, pin: Floats) -> Places:
        floor = self.site.floor
        cells = cells_around(floor, pin, np.hypot(PIN_ABOVE, NEAR_PIN))
        away = length((floor.positions[cells] - pin)[:, :2])
        near = (away <= NEAR_PIN) & under_pin(pin, floor.positions[cells, 2])
        if not near.any():
            problem = "its pin is off the floor, or in or against a wall or furniture"
            raise self.error(problem, "Move the pin onto open floor")
        cells, away = cells[near], away[near]
        spots, exact = floor.positions[cells].astype(float), away < 0.75 * CELL
        spots[exact, :2] = pin[:2]
        return standing_at(floor, cells, spots, PIN_COST * (np.where(exact, 0, away) + 3 * overhang(floor, cells)))
