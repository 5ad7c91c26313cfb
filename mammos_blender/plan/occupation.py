"""The anchors placed so far, and what they make every other place cost."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from ..numeric import Bools, Floats, Ints, ease, length
from ..scene.floor import nearest_cell, walkable
from ..scene.types import Floor
from .places import DISCS, Places, cells_around
from .types import Anchor
from .wishes import Key, Wishes

BODY_GAP = 0.62  # metres between footprints, below which two people would touch
FAR = 2.0  # metres between footprints, beyond which people do not mind each other
SLACK = 0.05  # metres by which fitted poses may come nearer than their places were
WALK = (2.2, 7.0)  # metres between one person's successive anchors that cost nothing
SHORT_WALK = 1.5  # below this it is worth another attempt
SHARING_COST = 14.0
STAYING_COST = 30.0  # of keeping one's seat for the next step
SHUFFLE = 0.9  # metres; nobody rises only to sit down again nearer than this
# Weights of flaws, beside 1 for a shared place or a metre of missing walk.
WALLED_OFF = 3.0  # unless people move in a certain order
TRAPPED = 100.0  # in any order
BLOCKS = {"stand": 0.6, "sit": 0.5, "lie": 0.0}  # metres from a still person's spot within which nobody passes


@dataclass(frozen=True, eq=False)
class Claim:
    anchor: Anchor
    place: Places  # one row, measured from the fitted pose


def _near(places: Places, others: Sequence[Places]) -> tuple[Ints, Ints, Floats]:
    """Each pair of a row and one of `others`, which have one row each, that may be nearer than FAR; and its gap."""
    mine, theirs = places.footprint, np.reshape([other.footprint[0] for other in others], (-1, DISCS, 3))
    radii = [length(each - each[:, :1]).max(1) for each in (mine, theirs)]
    row, column = np.nonzero(cdist(mine[:, 0], theirs[:, 0]) < FAR + radii[0][:, None] + radii[1])
    mine, theirs = (each if radius.any() else each[:, :1] for each, radius in zip((mine, theirs), radii, strict=True))
    return row, column, length(mine[row, :, None] - theirs[column, None]).min((1, 2))


def gaps(places: Places, other: Places) -> Floats:
    """(N,) metres from each footprint to the one footprint of `other`, or FAR if that is less."""
    result, (row, _, gap) = np.full(len(places), FAR), _near(places, [other])
    result[row] = np.minimum(gap, FAR)
    return result


def _body_spot(anchor: Anchor) -> Floats:
    """A routine leaves its spot free, and takes the person somewhere else."""
    return np.append(anchor.pose.pelvis[:2], anchor.spot[2]) if anchor.routine else anchor.spot


class Occupation:
    def __init__(self, wishes: Wishes) -> None:
        self.wishes = wishes
        self.claims: dict[Key, Claim] = {}
        self._waits: list[tuple[Key, Key]] = []  # where a place is shared: the leaver's next step, and the comer's

    def add(self, key: Key, claim: Claim) -> None:
        self.claims |= dict.fromkeys(self.wishes.stay(key), claim)
        for other in self._overlapping(key):
            self._waits += filter(None, [self._turns(self._stay(key), self._stay(other))])

    def cost(self, key: Key, places: Places, least_gap: float = BODY_GAP) -> Floats:
        """(N,) infinite where the step cannot go. Its partners are not counted."""
        cost, stay = np.zeros(len(places)), self.wishes.stay(key)
        if not len(places) or self.wishes.step(key).offstage:
            return cost
        taken, unpinned = np.zeros(len(places), bool), self.wishes.step(key).at is None
        others = [other for other in self.claims if self._rivals(key, other)]
        row, column, gap = _near(places, [self.claims[other].place for other in others])
        for number in np.unique(column[gap < least_gap]):
            overlap = row[(column == number) & (gap < least_gap)]
            cost[overlap] += SHARING_COST * unpinned if self._turns(stay, self._stay(others[number])) else np.inf
            taken[overlap] = True
        is_last = self.wishes.is_last
        both_ends = np.array([key[1] == other[1] == 0 or (is_last(key) and is_last(other)) for other in others], bool)
        np.add.at(cost, row, 2.5 * ease(gap, 1.3, BODY_GAP) + 3 * both_ends[column] * ease(gap, FAR, BODY_GAP))
        if unpinned:
            for other in self.wishes.beside(key):
                if other in self.claims:
                    cost += self._walk_cost(key, places, self.claims[other], taken)
        return cost

    def _walk_cost(self, key: Key, places: Places, beside: Claim, taken: Bools) -> Floats:
        apart = length(places.spot - beside.anchor.spot)
        cost = 8 * ease(apart, WALK[0], 0.4) + 0.5 * np.maximum(apart - WALK[1], 0)
        if "stand" not in (beside.anchor.action, self.wishes.step(key).action):
            cost += SHARING_COST * (apart < SHUFFLE)  # rising from a bed's side only to lie down on it looks absurd
        if beside.anchor.action == self.wishes.step(key).action != "stand":
            same = np.array([seat is beside.place.seat[0] for seat in places.seat])
            cost = np.where(same & ~taken, STAYING_COST, np.where(apart < SHUFFLE, np.inf, cost))
        return cost

    def kept_seat(self, key: Key, place: Places) -> Claim | None:
        """The claim of the step before or after, if `place` means staying in it."""
        for other in self.wishes.beside(key):
            claim = self.claims.get(other)
            same_action = claim is not None and claim.anchor.action == self.wishes.step(key).action != "stand"
            if claim and same_action and claim.place.seat[0] is place.seat[0]:
                return claim
        return None

    def neighbours(self, key: Key) -> Floats:
        """(M, 3) the pelvises of others who may sit within an arm's length at the same time."""
        pelvises = [claim.anchor.grounded.pelvis for other, claim in self.claims.items() if other[0] != key[0]]
        apart = length(np.reshape(pelvises, (-1, 3)) - self.claims[key].anchor.grounded.pelvis)
        return np.reshape(pelvises, (-1, 3))[(apart > BODY_GAP - 0.1) & (apart < 1.0)]

    def _stay(self, key: Key) -> list[Key]:
        """The run of steps that share this one's claim."""
        run = [key]
        for way in (-1, 1):
            other = (key[0], key[1] + way)
            while self.claims.get(other) is self.claims[key]:
                run.append(other)
                other = (key[0], other[1] + way)
        return sorted(run)

    def _turns(self, a: list[Key], b: list[Key]) -> tuple[Key, Key] | None:
        """If the story lets two stays use one place in turn: the leaver's next step, and the step that waits."""
        wishes = self.wishes
        for leaver, comer in ((a, b), (b, a)):
            going, coming = leaver[-1], comer[0]
            if wishes.is_last(going) or coming[1] == 0 or wishes.precedes(coming, going, self._waits):
                continue
            onward = (going[0], going[1] + 1)
            if onward not in wishes.group[coming] and wishes.precedes(coming, onward, self._waits):
                continue
            return onward, coming
        return None

    def _rivals(self, key: Key, other: Key) -> bool:
        """Whether two steps may want one place. Partners are arranged together, and somebody offstage takes no room."""
        wishes = self.wishes
        offstage = wishes.step(key).offstage or wishes.step(other).offstage
        return other[0] != key[0] and other not in wishes.group[key] and not offstage

    def _overlapping(self, key: Key) -> list[Key]:
        others = [other for other in self.claims if self._rivals(key, other)]
        place = self.claims[key].place
        _, column, gap = _near(place, [self.claims[other].place for other in others])
        return [others[number] for number in column[gap < BODY_GAP - SLACK]]

    def flaws(self, floor: Floor) -> dict[Key, float]:
        """What is amiss with each step of a finished arrangement, by weight. Steps with no flaw are left out."""
        flaws = dict.fromkeys(self.claims, 0.0)
        for key, claim in self.claims.items():
            if self.wishes.step(key).at is None:
                metres = [
                    length(self.claims[other].anchor.spot - claim.anchor.spot) for other in self.wishes.beside(key)
                ]
                flaws[key] += len(self._overlapping(key)) + sum(max(SHORT_WALK - float(walk), 0) for walk in metres)
        wishes = self.wishes
        walks = [key for key in self.claims if key[1]]
        # Most can be let past before a last anchor is taken, but not those who leave a partner in it.
        for key in self._walled_off(floor, list(filter(wishes.is_last, self.claims)), walks):
            left = (key[0], key[1] - 1)
            shut_in = any(map(wishes.is_last, wishes.group[left]))
            flaws[left if shut_in else key] += TRAPPED if shut_in else WALLED_OFF
        # Nor can those who begin in an interaction make way for their partners.
        waiting = [key for key in self.claims if not key[1] and (len(wishes.group[key]) > 1 or wishes.is_last(key))]
        joining = [key for key in walks if any(not number for _, number in wishes.group[key])]
        for key in self._walled_off(floor, waiting, joining):
            flaws[key] += TRAPPED
        return {key: flaw for key, flaw in flaws.items() if flaw}

    def _walled_off(self, floor: Floor, still: list[Key], walks: list[Key]) -> list[Key]:
        """Those of `walks` whose anchor cannot be reached from the one before while the `still` steps are held."""
        if not walks:
            return []
        free = walkable(floor)
        for key in still:
            anchor = self.claims[key].anchor
            if not self.wishes.step(key).offstage:
                free[cells_around(floor, _body_spot(anchor), BLOCKS[anchor.action])] = False
        cells, ways = np.nonzero(free[:, None] & (floor.neighbours[:, :4] >= 0) & free[floor.neighbours[:, :4]])
        links = csr_array((np.ones(len(cells), bool), (cells, floor.neighbours[cells, ways])), (len(free), len(free)))
        parts = connected_components(links, directed=False)[1]

        spots = np.array([claim.anchor.spot for claim in self.claims.values()])
        nearest = dict(zip(self.claims, nearest_cell(floor, spots, walkable(floor))[0], strict=True))

        def exits(key: Key) -> set[int]:
            spot, action, cell = self.claims[key].anchor.spot, self.claims[key].anchor.action, nearest[key]
            around = np.atleast_1d(cell) if free[cell] else cells_around(floor, spot, BLOCKS[action] + 0.08)
            return set(parts[around[free[around]]].tolist())

        return [key for key in walks if not exits(key) & exits((key[0], key[1] - 1))]
