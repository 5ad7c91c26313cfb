"""What the walks to and from a place make it cost: too short to be worth rising for, or too long for the story."""

import numpy as np

from ...cast.action_table import Posture
from ...core.numeric import Bools, Floats, ease, length
from ...scene.types import Floor
from .candidates import Places
from .distances import distances_on
from .occupation import SHARING_COST, Claim, Occupation
from .step_links import Key

WALK = (2.2, 7.0)  # metres between one person's successive anchors that cost nothing
FURTHER = 0.6  # the cost of each metre more
PASSED = 2.2  # people, about, that a walk through a crowd goes past, since each may have to be waited for
CROWD_WALK = 3.0  # metres that cost nothing however dense the crowd is
TETHER_STEPS = 3  # walks, one's own or a partner's, over which a placed step still draws another
MOST_TETHERS = 4
STAYING_COST = 30.0  # of keeping one's seat for the next step
STRANGE_COST = 3.0  # of a new seat or bed, for somebody who has one already
DRAWN = 4.0  # the cost of each metre further from a companion or a host
SHUFFLE = 0.9  # metres; nobody rises only to sit down again nearer than this


def easy_walk(area: float, people: int) -> float:
    """The metres that cost nothing, for people who share so many square metres."""
    return float(np.clip(PASSED * np.sqrt(area / people), CROWD_WALK, WALK[1]))


def _tethers(occupation: Occupation, key: Key) -> list[tuple[Claim, int]]:
    """The placed steps that are the fewest walks from this one, and how many. They may be those of partners."""
    wishes, claims = occupation.wishes, occupation.claims
    found, seen, front = [], set(wishes.group[key]), [key]
    for walks in range(1, TETHER_STEPS + 1):
        onward = [other for each in front for other in wishes.beside(each) if other not in seen]
        found += [(claims[other], walks) for other in onward if other in claims]
        front = [each for other in onward if other not in claims for each in wishes.group[other]]
        seen.update(front)
    return found[:MOST_TETHERS]


def _drawn_to(occupation: Occupation, key: Key) -> list[Claim]:
    """Where companions go, where a child's grown-up is, and where a meeting's one busy or seated member comes from."""
    wishes, claims = occupation.wishes, occupation.claims
    before = [(who, number - 1) for who, number in wishes.group[key] if number]
    settled = [
        each for each in before if wishes.step(each).activity or wishes.action(each).posture is not Posture.STANDING
    ]
    on_foot = all(wishes.action(each).posture is Posture.STANDING for each in wishes.group[key])
    hosts = settled if len(wishes.group[key]) > 1 and len(settled) == 1 and on_foot else []
    return [
        claims[other]
        for other in (*wishes.companions.get(key, ()), *wishes.minded.get(key, ()), *hosts)
        if other in claims
    ]


def _beside(occupation: Occupation, key: Key) -> list[Claim]:
    wishes = occupation.wishes
    free = wishes.action(key).pin is None
    return [occupation.claims[other] for other in wishes.beside(key) if free and other in occupation.claims]


def _stays(beside: Claim, places: Places, taken: Bools) -> Bools:
    return np.array([seat is beside.place.seat[0] for seat in places.seat], bool) & ~taken


def shuffles(occupation: Occupation, key: Key, places: Places, taken: Bools) -> Bools:
    """(N,) where one would rise from a seat or a bed only to take it again, or one right beside it."""
    result = np.zeros(len(places), bool)
    for beside in _beside(occupation, key):
        if beside.anchor.posture is occupation.wishes.action(key).posture is not Posture.STANDING:
            result |= (length(places.spot - beside.anchor.spot) < SHUFFLE) & ~_stays(beside, places, taken)
    return result


class WalkCosts:
    """One step, while the occupation stays as it is. `easy` is from `easy_walk`."""

    def __init__(self, floor: Floor, occupation: Occupation, key: Key, easy: float) -> None:
        self._floor, self._occupation, self._key, self._easy = floor, occupation, key, easy
        action = occupation.wishes.action(key)
        self._tethers = _tethers(occupation, key) if action.pin is None else []
        self._drawn = _drawn_to(occupation, key) if action.pin is None else []
        self.tether = next((claim.anchor.spot for claim in [*self._drawn, *(each for each, _ in self._tethers)]), None)
        steps = occupation.wishes.people[key[0]] if action.posture is not Posture.STANDING and not action.pin else ()
        own = (occupation.claims.get((key[0], number)) for number in range(len(steps)) if abs(number - key[1]) > 1)
        self._familiar = {claim.place.seat[0] for claim in own if claim and claim.anchor.posture is action.posture}

    def cost(self, places: Places, taken: Bools) -> Floats:
        """(N,) where `taken` tells which of the places are shared with somebody."""
        cost, posture = np.zeros(len(places)), self._occupation.wishes.action(self._key).posture
        for claim, walks in self._tethers:
            excess = distances_on(self._floor).walks(claim.place, places) - self._easy * np.sqrt(walks)
            cost += FURTHER * (WALK[1] / self._easy) ** 2 * np.maximum(excess, 0)
        besides = _beside(self._occupation, self._key)
        for claim in self._drawn:
            free = SHUFFLE if claim in besides else WALK[0]  # a host only gets up
            cost += DRAWN * np.maximum(distances_on(self._floor).walks(claim.place, places) - free, 0)
        if self._familiar:
            cost += STRANGE_COST * np.array([seat not in self._familiar for seat in places.seat], bool)
        for beside in besides:
            apart = length(places.spot - beside.anchor.spot)
            short = 8 * ease(apart, SHUFFLE if beside in self._drawn else WALK[0], 0.4)
            if Posture.STANDING not in (beside.anchor.posture, posture):
                short += SHARING_COST * (apart < SHUFFLE)  # rising from a bed's side only to lie down looks absurd
                if beside.anchor.posture is posture:
                    short = np.where(_stays(beside, places, taken), STAYING_COST, short)
            cost += short
        return np.where(shuffles(self._occupation, self._key, places, taken), np.inf, cost)
