"""What the scene offers each step: its pin's surroundings, or all fitting places in the region of its party."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from ...body.skeleton import Body
from ...core.numeric import UP, Bools, Floats, direction, length
from ...scene.floor.walkable import overhang
from ...scene.types import CELL, Site
from ..poses.lying import sides_for
from .all_places import by_region, stock_of
from .candidates import EYE_HEIGHT, Places, cells_around, joined, sitting_places, standing_at
from .step_links import Key, Wishes

PIN_ABOVE = 1.15  # metres that a pin may float over the surface meant
PIN_BELOW = 0.15
STAND_NEAR_PIN = 0.3  # metres, level
SIT_NEAR_PIN = 0.4
PIN_COST = 60.0  # for each metre from the pin, which outweighs every preference
HEADS_APART = (0.55, 2.85)  # metres, in an interaction


class Offers:
    """Raises StepError on creation for wishes that no arrangement could grant."""

    def __init__(self, site: Site, wishes: Wishes, bodies: Sequence[Body], rng: np.random.Generator) -> None:
        self.site, self.wishes = site, wishes
        self._stock = stock_of(site)
        self._none = self._stock.seats[np.zeros(0, int)]
        lying = {key[0] for key in wishes.keys if wishes.step(key).action == "lie"}
        self._beds = {who: self._bed_sides(bodies[who]) for who in lying}
        self._pinned = {key: self._near_pin(key) for key in wishes.keys if wishes.step(key).at is not None}
        beds_in = {who: by_region(sides) for who, sides in self._beds.items()}
        free = {"stand": self._stock.stands_in, "sit": self._stock.seats_in}
        self._within = {
            key: by_region(self._pinned[key])
            if key in self._pinned
            else (beds_in[key[0]] if (action := wishes.step(key).action) == "lie" else free[action])
            for key in wishes.keys
        }
        self._check_pinned_partners()
        ranking = self._ranked_regions(rng)
        # For each party, the regions that could hold it, best first.
        self.regions = {party: self._regions_for(party, ranking) for party in sorted(set(wishes.party))}

    def places(self, key: Key, region: int) -> Places:
        return self._within[key].get(region, self._none)

    def area(self, region: int) -> float:
        """Square metres on which one may stand."""
        return len(self._stock.stands_in.get(region, ())) * (2 * CELL) ** 2

    def _bed_sides(self, body: Body) -> Places:
        tables = [sitting_places(self.site, sides_for(bed, body), bed) for bed in self.site.beds]
        return joined([self._none, *tables])

    def _near_pin(self, key: Key) -> Places:
        step = self.wishes.step(key)
        pin = np.array(step.at, float)
        if step.action == "stand":
            return self._floor_near(key, pin)
        table = self._stock.seats if step.action == "sit" else self._beds[key[0]]
        if step.action == "sit":
            surface = np.array([seat.edge[2] for seat in table.seat])
            away = length((table.head - pin)[:, :2])
            near = (away <= SIT_NEAR_PIN) & _under(pin, surface)
            there = near.any() or any(
                length((seat.edge - seat.depth / 2 * direction(seat.heading) - pin)[:2]) <= SIT_NEAR_PIN
                and _under(pin, seat.edge[2])
                for seat in self.site.seats
            )
        else:
            beds = [bed for bed in self.site.beds if _on_bed(pin, bed.centre, bed.heading, bed.length, bed.width)]
            away = length((table.footprint[:, -2] - pin)[:, :2])
            near, there = np.array([bed in beds for bed in table.bed], bool), bool(beds)
        thing = "seat" if step.action == "sit" else "bed or long sofa"
        if not there and not near.any():
            raise self.wishes.error(
                key, f"there is no {thing} at its pin", f"Move the pin onto a {thing}, or remove it"
            )
        if not near.any():
            problem = f"the {thing} at its pin has no room to stand in front of, or is too small"
            raise self.wishes.error(key, problem, f"Clear half a metre of floor beside it, or pin another {thing}")
        return replace(table, cost=table.cost / 4 + PIN_COST * away)[near]

    def _floor_near(self, key: Key, pin: Floats) -> Places:
        floor = self.site.floor
        cells = cells_around(floor, pin, np.hypot(PIN_ABOVE, STAND_NEAR_PIN))
        away = length((floor.positions[cells] - pin)[:, :2])
        near = (away <= STAND_NEAR_PIN) & _under(pin, floor.positions[cells, 2])
        if not near.any():
            problem = "its pin is off the floor, or in or against a wall or furniture"
            raise self.wishes.error(key, problem, "Move the pin onto open floor")
        cells, away = cells[near], away[near]
        spots, exact = floor.positions[cells].astype(float), away < 0.75 * CELL
        spots[exact, :2] = pin[:2]
        return standing_at(floor, cells, spots, PIN_COST * (np.where(exact, 0, away) + 3 * overhang(floor, cells)))

    def _check_pinned_partners(self) -> None:
        for members in self.wishes.cast.interactions().values():
            for a, b in combinations([key for key in members if key in self._pinned], 2):
                apart = length(self._pinned[a].head[:, None] - self._pinned[b].head)
                if apart.min() > HEADS_APART[1] or apart.max() < HEADS_APART[0]:
                    pins = length(np.array(self.wishes.step(a).at) - np.array(self.wishes.step(b).at))
                    problem = f"its pin is {pins:.1f} m from that of its partner, {self.wishes.name(a)}"
                    raise self.wishes.error(b, problem, "Put the pins 0.7 to 2.8 m apart, or remove one")

    def _ranked_regions(self, rng: np.random.Generator) -> list[int]:
        """Large, walled and furnished ones first, which leaves roofs, terraces and cupboards to the last."""
        floor, scores = self.site.floor, {}
        around = direction(np.linspace(0, 2 * np.pi, 8, endpoint=False) + 0.2)
        for region, count in enumerate(np.bincount(floor.region + 1)[1:].tolist()):
            walled = 0.0
            if stands := self._stock.stands_in.get(region):
                eyes = np.repeat(rng.choice(stands.spot, 6)[:, None] + EYE_HEIGHT * UP, len(around), 1)
                walled = float(np.isfinite(self.site.field.cast(eyes, eyes + 15 * around)).mean())
            furnished = 3 if region in self._stock.seats_in else 1
            scores[region] = np.sqrt(count) * (0.01 + walled**4) * furnished * rng.uniform(0.85, 1.15)
        return sorted(scores, key=lambda region: -scores[region])

    def _regions_for(self, party: int, ranking: list[int]) -> list[int]:
        keys = [self.wishes.keys[row] for row in np.flatnonzero(np.take(self.wishes.party, self.wishes.who) == party)]
        pins = [key for key in keys if key in self._pinned]
        for key in pins + [key for key in keys if key not in self._pinned]:
            offered = self._within[key]
            ranking = [region for region in ranking if region in offered]
            if not ranking:
                raise self.wishes.error(key, *self._why_not(key, pins, bool(offered)))
        return ranking

    def _why_not(self, key: Key, pins: list[Key], elsewhere: bool) -> tuple[str, str]:
        action = self.wishes.step(key).action
        if key in pins:
            problem = f"no way on foot joins its pin to that of {self.wishes.name(pins[0])}"
            return problem, "Move the pins into rooms that join, or open the way"
        if action == "stand":
            return "there is no floor with room to stand", "Clear about a square metre of floor"
        thing, found = ("seat", self.site.seats) if action == "sit" else ("bed or long sofa", self.site.beds)
        if not found:
            recognised = (
                "a chair, a sofa, a stool or a bench" if action == "sit" else "a bed with a pillow or headboard"
            )
            return (
                f"the scene has no {thing}",
                f"Add {recognised}, mark an object as one, or change the action",
            )
        if not elsewhere:
            problem = f"no {thing} has room to stand in front of" + (", and is long enough" if action == "lie" else "")
            return problem, f"Clear half a metre of floor beside a {thing}"
        origin = f"the pin of {self.wishes.name(pins[0])}" if pins else "the places that the other steps need"
        return f"no {thing} can be reached on foot from {origin}", f"Add a {thing} there, or open the way to one"


def _under(pin: Floats, surface: Floats) -> Bools:
    return (pin[2] - surface <= PIN_ABOVE) & (pin[2] - surface >= -PIN_BELOW)


def _on_bed(pin: Floats, centre: Floats, heading: float, long: float, wide: float) -> bool:
    along, across = np.abs(direction(np.array([heading, heading + np.pi / 2])) @ (pin - centre))
    return bool(along < long / 2 + 0.1 and across < wide / 2 + 0.1 and _under(pin, centre[2]))
