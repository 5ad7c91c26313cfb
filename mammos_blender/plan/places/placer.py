"""Placing one group: choose its places, fit its members, and choose again wherever one does not fit."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

from ...cast.action_table import Posture
from ...cast.types import Cast
from ...core.errors import StepError
from ...core.numeric import Bools, Floats, ease, length
from ...scene.types import Seat
from ..floor.walkways import lay_walkways
from ..types import NO_REASON, Anchor, Misfit, PlanOptions
from .blocking import plugging_cost
from .candidates import SIT_NEAR_PIN, Places
from .fitting import Fitter
from .groups import SAMPLE, Member, arrange
from .occupation import Claim, Occupation, claim_of
from .offers import Offers
from .preferences import Preferences
from .spacing import BODY_GAP, SLACK, gaps
from .step_links import Group, Key
from .walk_costs import WalkCosts, easy_walk, shuffles

MOST_MISFITS = 25  # for one group in one attempt
# Metres around a place that failed within which that person tries no more.
MISFIT_RADIUS = {Posture.STANDING: 0.06, Posture.SEATED: 0.04, Posture.LYING: 0.12}
SHUN_RADIUS = 1.2  # metres
SHUN_COST = 8.0
DOUBT_COST, MOST_DOUBTS = 2.5, 6
FITTED_HEADS_APART = (0.55, 2.92)  # metres


class Placer:
    def __init__(self, cast: Cast, offers: Offers, fitters: Sequence[Fitter], options: PlanOptions) -> None:
        self.offers, self._fitters, self._seeds = offers, fitters, options.seeds
        self.ways = lay_walkways(offers.site.floor)
        self.preferences = Preferences(offers.site, offers.wishes, cast, options.constraints)
        self._misfits: dict[tuple[int, Posture], list[Floats]] = defaultdict(list)  # spots at furniture, by person
        self._shunned: dict[Key, list[Floats]] = defaultdict(list)
        self._doubts: Counter[tuple[int, int]] = Counter()  # failures, for each make of seat
        self._refusals: dict[int, list[tuple[Floats, Misfit]]] = defaultdict(list)  # with spots, by person

    def place(self, group: Group, occupation: Occupation, region: int, attempt: int) -> StepError | None:
        """Add the group's anchors to the occupation, or say why not."""
        wishes = self.offers.wishes
        keys = sorted(group, key=lambda key: (key not in occupation.claims, wishes.urgency((key,))))
        rng = self._seeds.random("anchors", wishes.name(group[0]), attempt)
        clashes: dict[Key, list[Floats]] = {key: [] for key in keys}  # spots that failed with these partners
        hindrance = partial(plugging_cost, self.ways, occupation, keys)
        for _ in range(MOST_MISFITS):
            members = [self._member(key, occupation, region, clashes[key]) for key in keys]
            places = arrange(self.offers.site.field, members, hindrance, rng)
            if len(places) < len(keys):
                return self._why_not(keys[len(places)], members[len(places)], occupation, region)
            claims: list[Claim] = []
            for key, place in zip(keys, places, strict=True):
                partners = np.array([other.head[0] for other in places if other is not place]).reshape(-1, 3)
                known = occupation.claims.get(key) or occupation.kept_seat(key, place)
                claim = known or self._fit(key, place, partners)
                if claim is None or not self._agrees(key, claim, claims, occupation):
                    lasting = claim is None and place.seat[0] is not None
                    failed = self._misfits[key[0], wishes.action(key).posture] if lasting else clashes[key]
                    failed.append(place.spot[0])
                    break
                claims.append(claim)
            else:
                for key, claim in zip(keys, claims, strict=True):
                    occupation.add(key, claim)
                return None
        return self._misfit(key, region)

    def shun(self, group: Group, occupation: Occupation) -> None:
        """Make the places that the group has now costly for the same steps in later attempts."""
        for key in group:
            self._shunned[key].append(occupation.claims[key].anchor.spot)

    def _fit(self, key: Key, place: Places, partners: Floats) -> Claim | None:
        action = self.offers.wishes.action(key)
        facing = np.array([face]) if isinstance(face := action.step.face, tuple) else partners
        if isinstance(fit := action.fit(self._fitters[key[0]], place, facing), Anchor):
            return claim_of(fit, place, action.body)
        if place.access[0] and place.seat[0]:  # fitting a routine is slow, and a seat says something of all like it
            self._doubts[_make(place.seat[0])] += 1
        if fit is not NO_REASON:
            self._refusals[key[0]].append((place.spot[0], fit))
        return None

    def _member(self, key: Key, occupation: Occupation, region: int, clashes: list[Floats]) -> Member:
        action, shakes = self.offers.wishes.action(key), self.offers.wishes.shake_hands(key)
        if key in occupation.claims:
            return Member(action, occupation.claims[key].place, lambda places: np.zeros(len(places)), None, shakes)
        places = self.offers.places(key, region)
        failed = np.reshape(clashes + self._misfits[key[0], action.posture], (-1, 3))

        def untried(some: Places) -> Bools:
            return cdist(some.spot, failed).min(1, initial=np.inf) >= MISFIT_RADIUS[action.posture]

        # A whole floor is too much to copy, and never runs out.
        if len(failed) and (action.posture is not Posture.STANDING or len(places) <= SAMPLE):
            places = places[untried(places)]
        if action.posture is Posture.SEATED and self._doubts and action.pin is None:
            doubts = np.array([self._doubts[_make(seat)] for seat in places.seat]) * places.access.astype(bool)
            places = replace(places, cost=places.cost + DOUBT_COST * np.minimum(doubts, MOST_DOUBTS))

        easy = easy_walk(self.offers.area(region), len(self._fitters))
        walks = WalkCosts(self.offers.site.floor, occupation, key, easy)

        def cost(some: Places) -> Floats:
            shunned = sum(ease(length(some.spot - spot), SHUN_RADIUS, 0) for spot in self._shunned[key])
            preferred = self.preferences.cost(key, some, occupation.claims)
            crowding, taken = occupation.cost(key, some)
            total = some.cost + crowding + walks.cost(some, taken) + preferred + SHUN_COST * shunned
            return np.where(untried(some), total, np.inf)

        return Member(action, places, cost, walks.tether, shakes)

    def _agrees(self, key: Key, claim: Claim, partners: list[Claim], occupation: Occupation) -> bool:
        """Whether the fitted pose still keeps the rules by which its place was chosen."""
        action, place = self.offers.wishes.action(key), claim.place
        for partner in partners:
            apart = length(place.head[0] - partner.place.head[0])
            if not FITTED_HEADS_APART[0] < apart < FITTED_HEADS_APART[1]:
                return False
            if gaps(place, partner.place)[0] < BODY_GAP - SLACK:
                return False
        moved = claim.anchor.routine and claim.anchor.routine.moves  # with the chair that the pin is on
        pin = action.pin if action.posture is Posture.SEATED and not moved else None
        if pin and length((claim.anchor.pose.pelvis - pin)[:2]) > SIT_NEAR_PIN:
            return False
        if key in occupation.claims:
            return True
        crowding, taken = occupation.cost(key, place, BODY_GAP - SLACK)
        return bool(np.isfinite(crowding[0])) and not shuffles(occupation, key, place, taken)[0]

    def _why_not(self, key: Key, member: Member, occupation: Occupation, region: int) -> StepError:
        wishes, action = self.offers.wishes, member.action
        step, things = action.step, action.things
        if not len(member.places):
            return self._misfit(key, region)
        if np.isfinite(member.cost(member.places)).any():
            problem = f"too few {things} are free, within 3 m and in view of the rest of interaction {step.interaction}"
            cure = f"Provide more {things} there, move the pins, or change the action"
        elif action.pin is not None:
            problem = f"{wishes.name(_nearest(key, member.places, occupation))} needs the place at its pin"
            return action.error(problem, "Move the pins at least 0.7 m apart, or remove one")
        else:
            problem = f"there are too few {things} within reach for all who may need one at the same time"
            cure = f"Provide more {things} with free floor beside them, or change the action"
        if refusal := self._refusal(key, region):
            problem, cure = f"{problem}; {refusal.problem}", refusal.cure
        return action.error(problem, cure)

    def _refusal(self, key: Key, region: int) -> Misfit | None:
        """What one of the step's places said when it turned this person down."""
        spots = self.offers.places(key, region).spot
        return next((why for spot, why in self._refusals[key[0]] if (spots == spot).all(1).any()), None)

    def _misfit(self, key: Key, region: int) -> StepError:
        action = self.offers.wishes.action(key)
        misfit = self._refusal(key, region) or action.misfit
        return action.error(misfit.problem, misfit.cure)


def _make(seat: Seat) -> tuple[int, int]:
    """Mostly the same for copies of one chair."""
    return round((seat.edge[2] - seat.floor) / 0.03), round(seat.depth / 0.1)


def _nearest(key: Key, places: Places, occupation: Occupation) -> Key:
    """The step of another person that lies nearest to these places."""
    others = [other for other in occupation.claims if other[0] != key[0]]
    return min(others, key=lambda other: gaps(places, occupation.claims[other].place).mean())
