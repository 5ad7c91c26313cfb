"""What the scene offers each step: its pin's surroundings, or all fitting places in the region of its party."""

from itertools import combinations

import numpy as np

from ...core.errors import StepError
from ...core.numeric import length
from ...job.shot_constraints import ShotConstraints
from ...scene.types import CELL, Site
from ..floor.belonging import worth_of_regions
from .candidates import Places, standing_places
from .step_links import Key, Wishes

HEADS_APART = (0.55, 2.85)  # metres, in an interaction


class Offers:
    """Raises StepError on creation for wishes that no arrangement could grant."""

    def __init__(self, site: Site, wishes: Wishes, constraints: ShotConstraints, rng: np.random.Generator) -> None:
        self.site, self.wishes, self._stands = site, wishes, standing_places(site)
        offered = {key: wishes.action(key).places() for key in wishes.keys}
        self._pinned = {key: places for key, places in offered.items() if wishes.action(key).pin is not None}
        self._within = {key: places.by_region for key, places in offered.items()}
        self._check_pinned_partners()
        worth = worth_of_regions(site, constraints)
        ranking = np.argsort(-worth * rng.uniform(0.85, 1.15, len(worth)), kind="stable").tolist()
        # For each party, the regions that could hold it, best first.
        self.regions = {party: self._regions_for(party, ranking) for party in sorted(set(wishes.party))}

    def places(self, key: Key, region: int) -> Places:
        return self._within[key].get(region) or self._stands[[]]

    def area(self, region: int) -> float:
        """Square metres on which one may stand."""
        return len(self._stands.by_region.get(region, ())) * (2 * CELL) ** 2

    def _check_pinned_partners(self) -> None:
        for members in self.wishes.meetings.values():
            for a, b in combinations([key for key in members if key in self._pinned], 2):
                apart = length(self._pinned[a].head[:, None] - self._pinned[b].head)
                if apart.min() > HEADS_APART[1] or apart.max() < HEADS_APART[0]:
                    pins = length(np.array(self.wishes.action(a).pin) - np.array(self.wishes.action(b).pin))
                    problem = f"its pin is {pins:.1f} m from that of its partner, {self.wishes.name(a)}"
                    raise self.wishes.action(b).error(problem, "Put the pins 0.7 to 2.8 m apart, or remove one")

    def _regions_for(self, party: int, ranking: list[int]) -> list[int]:
        keys = [self.wishes.keys[row] for row in np.flatnonzero(np.take(self.wishes.party, self.wishes.who) == party)]
        pins = [key for key in keys if key in self._pinned]
        for key in pins + [key for key in keys if key not in self._pinned]:
            if not (ranking := [region for region in ranking if region in self._within[key]]):
                raise self._unreachable(key, pins)
        return ranking

    def _unreachable(self, key: Key, pins: list[Key]) -> StepError:
        action = self.wishes.action(key)
        origin = self.wishes.name(pins[0]) if pins else None
        if key in pins:
            problem = f"no way on foot joins its pin to that of {origin}"
            return action.error(problem, "Move the pins into rooms that join, or open the way")
        origin = f"the pin of {origin}" if pins else "the places that the other steps need"
        cure = f"Add a {action.thing} there, or open the way to one"
        return action.error(f"no {action.thing} can be reached on foot from {origin}", cure)
