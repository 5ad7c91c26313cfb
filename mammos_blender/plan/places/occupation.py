"""The anchors placed so far, and what they make every other place cost."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import cdist

from ...body.kinematics import forward
from ...body.rotations import heading_of
from ...body.skeleton import BODY_JOINTS, JOINT, Body, pair
from ...cast.action_table import Posture
from ...core.numeric import Bools, Floats, Ints, direction, ease, length
from ..types import Anchor
from .candidates import DISCS, Places, footprint_of
from .spacing import BODY_GAP, FAR, SLACK, gaps_between
from .step_links import Group, Key, Wishes

SHORT_WALK = 1.5  # metres; below this it is worth another attempt
SHARING_COST = 14.0
MOST_SHARERS = 24  # among more, a stander takes free floor without asking whose place could be had in turn
# Metres from a still person's spot within which nobody passes.
BLOCKS = {Posture.STANDING: 0.6, Posture.SEATED: 0.5, Posture.LYING: 0.0}


@dataclass(frozen=True, eq=False)
class Claim:
    anchor: Anchor
    place: Places  # one row, measured from the fitted pose


def claim_of(anchor: Anchor, place: Places, body: Body) -> Claim:
    joints = forward(body.rest[:BODY_JOINTS], anchor.pose).positions
    head, lying = joints[JOINT["head"]], anchor.posture is Posture.LYING
    place = replace(place, spot=anchor.spot[None], head=head[None])
    routine, seated = anchor.routine, anchor.posture is Posture.SEATED
    gaze = float(heading_of(anchor.pose.rotations[0])) if routine and seated else anchor.heading
    if routine and place.access[0] and not seated:  # which has the gaze and the footprint already
        return Claim(anchor, place)
    if routine and (routine.held is not None or seated):
        place = replace(place, footprint=_outermost(routine.swept if routine.held is None else routine.held)[None])
    elif anchor.posture is not Posture.STANDING:
        ends = (head, joints[pair("ankle")].mean(0)) if lying else None
        footprint = footprint_of(anchor.spot, direction(anchor.heading), anchor.grounded.pelvis, ends)
        place = replace(place, footprint=footprint[None])
    return Claim(anchor, place if lying else replace(place, gaze=np.array([gaze])))


def _outermost(points: Floats) -> Floats:
    """(DISCS, 3) the point nearest to the middle, and then each that is furthest from those before."""
    chosen = [length(points - points.mean(0)).argmin()]
    while len(chosen) < DISCS:
        chosen.append(cdist(points, points[chosen]).min(1).argmax())
    return points[chosen]


def body_spots(places: Places) -> Floats:
    """(N, 3) on the floor. A routine leaves its spot free, and takes the person somewhere else."""
    spots, moved = places.spot.astype(float), places.access.astype(bool)
    spots[moved, :2] = places.head[moved, :2]
    return spots


class Occupation:
    """Its arrays have a row for each of the wishes' keys, which holds nothing until that step is `placed`."""

    def __init__(self, wishes: Wishes) -> None:
        self.wishes = wishes
        self.claims: dict[Key, Claim] = {}
        count = len(wishes.keys)
        self.placed = np.zeros(count, bool)
        self.spots, self.bodies = np.zeros((2, count, 3))  # as in Anchor, and as `body_spots` gives them
        self.blocks = np.zeros(count)  # metres, as in BLOCKS
        self._footprints, self._pelvises = np.zeros((count, DISCS, 3)), np.zeros((count, 3))
        self._waits: dict[Key, list[Key]] = {}  # where a place is shared: the leaver's next step, and the comers'
        self._rivals: dict[Key, Ints] = {}  # these two hold until the next claim
        self._shareable: dict[tuple[Key, Key], bool] = {}

    def add(self, key: Key, claim: Claim) -> None:
        wishes, anchor = self.wishes, claim.anchor
        stay = wishes.stay(key)
        self.claims |= dict.fromkeys(stay, claim)
        rows = slice(wishes.row[stay[0]], wishes.row[stay[-1]] + 1)
        self.placed[rows], self.spots[rows], self.bodies[rows] = True, anchor.spot, body_spots(claim.place)
        if anchor.routine and anchor.posture is Posture.SEATED:
            self.bodies[rows, :2] = anchor.pose.pelvis[:2]
        self.blocks[rows] = 0.0 if wishes.step(key).offstage else BLOCKS[anchor.posture]
        self._footprints[rows], self._pelvises[rows] = claim.place.footprint, anchor.grounded.pelvis
        self._rivals.clear()
        self._shareable.clear()
        for other in self._overlapping(key):
            if turns := self._turns(self._stay(key), self._stay(other)):
                self._waits.setdefault(turns[0], []).append(turns[1])

    def without(self, groups: Iterable[Group]) -> "Occupation":
        fewer, dropped = Occupation(self.wishes), {key for group in groups for key in group}
        for key, claim in self.claims.items():
            if key not in dropped:
                fewer.add(key, claim)
        return fewer

    def rivals(self, key: Key) -> Ints:
        """The rows of the placed steps that may want their place when this one does."""
        if key not in self._rivals:
            self._rivals[key] = np.flatnonzero(self.wishes.rivals(key) & self.placed)
        return self._rivals[key]

    def cost(self, key: Key, places: Places, least_gap: float = BODY_GAP) -> tuple[Floats, Bools]:
        """(N,) infinite where the step cannot go, and (N,) where it would share. Its partners are not counted."""
        wishes, action, rivals = self.wishes, self.wishes.action(key), self.rivals(key)
        cost, taken = np.zeros(len(places)), np.zeros(len(places), bool)
        if not len(places) or not len(rivals):
            return cost, taken
        gaps = gaps_between(places.footprint, self._footprints[rivals])
        near = np.flatnonzero(gaps < FAR)
        row, other, gap = near // len(rivals), rivals[near % len(rivals)], gaps.ravel()[near]
        both_ends = wishes.first[other] & (key[1] == 0) | wishes.last[other] & wishes.is_last(key)
        each = 2.5 * ease(gap, 1.3, BODY_GAP) + 3 * both_ends * ease(gap, FAR, BODY_GAP)
        if (overlap := gap < least_gap).any():
            taken[row[overlap]] = True
            sharers, which = np.unique(other[overlap], return_inverse=True)
            free_stander = action.posture is Posture.STANDING and action.pin is None
            if len(sharers) > MOST_SHARERS and free_stander and not taken.all():
                each[overlap] = np.inf
            else:
                in_turn = np.array([self._may_share(key, wishes.keys[sharer]) for sharer in sharers.tolist()])
                each[overlap] += np.where(in_turn[which], SHARING_COST * (action.pin is None), np.inf)
        return cost + np.bincount(row, each, len(places)), taken

    def kept_seat(self, key: Key, place: Places) -> Claim | None:
        """The claim of the step before or after, if `place` means staying in it."""
        posture = self.wishes.action(key).posture
        for other in self.wishes.beside(key):
            claim = self.claims.get(other)
            if claim and claim.anchor.posture is posture and claim.place.seat[0] is place.seat[0] is not None:
                return claim
        return None

    def neighbours(self, key: Key) -> Floats:
        """(M, 3) the pelvises of others who may sit within an arm's length at the same time."""
        wishes, stay = self.wishes, self._stay(key)
        partners = [wishes.row[other] for own in stay for other in wishes.group[own] if other != own]
        pelvises = self._pelvises[np.concatenate([np.array(partners, int), *map(self.rivals, stay)])]
        apart = length(pelvises - self._pelvises[wishes.row[key]])
        return pelvises[(apart > BODY_GAP - 0.1) & (apart < 1.0)]

    def flaws(self) -> dict[Key, float]:
        """1 for a shared place or a metre of missing walk, in a finished arrangement. Flawless steps are left out."""
        flaws = {}
        for key, claim in self.claims.items():
            if self.wishes.action(key).pin is None:
                stay = self.wishes.stay(key)
                beside = [self.claims[other].anchor.spot for other in self.wishes.beside(key) if other not in stay]
                walks = [length(spot - claim.anchor.spot) for spot in beside]
                flaws[key] = len(self._overlapping(key)) + sum(max(SHORT_WALK - float(walk), 0) for walk in walks)
        return {key: flaw for key, flaw in flaws.items() if flaw}

    def _stay(self, key: Key) -> list[Key]:
        """The run of steps that share this one's claim."""
        run = [key]
        for way in (-1, 1):
            other = (key[0], key[1] + way)
            while self.claims.get(other) is self.claims[key]:
                run.append(other)
                other = (key[0], other[1] + way)
        return sorted(run)

    def _may_share(self, key: Key, other: Key) -> bool:
        """Two pinned steps are refused only if the story itself needs both at once: the timeline may find a way."""
        if (key, other) not in self._shareable:
            wishes, a, b = self.wishes, self.wishes.stay(key), self._stay(other)
            if wishes.action(key).pin is None or wishes.action(other).pin is None:
                self._shareable[key, other] = self._turns(a, b) is not None
            else:
                self._shareable[key, other] = self._may_follow(a[-1], b[0], {}) or self._may_follow(b[-1], a[0], {})
        return self._shareable[key, other]

    def _may_follow(self, going: Key, coming: Key, waits: dict[Key, list[Key]]) -> bool:
        return not (self.wishes.is_last(going) or coming[1] == 0 or self.wishes.precedes(coming, going, waits))

    def _turns(self, a: list[Key], b: list[Key]) -> tuple[Key, Key] | None:
        """If the story lets two stays use one place in turn: the leaver's next step, and the step that waits."""
        wishes = self.wishes
        for leaver, comer in ((a, b), (b, a)) if wishes.held[a[0]] <= wishes.held[b[0]] else ((b, a), (a, b)):
            going, coming = leaver[-1], comer[0]
            onward = (going[0], going[1] + 1)
            if self._may_follow(going, coming, self._waits) and (
                onward in wishes.group[coming] or not wishes.precedes(coming, onward, self._waits)
            ):
                return onward, coming
        return None

    def _overlapping(self, key: Key) -> list[Key]:
        rivals = self.rivals(key)
        gaps = gaps_between(self.claims[key].place.footprint, self._footprints[rivals])[0]
        return [self.wishes.keys[row] for row in rivals[gaps < BODY_GAP - SLACK]]
