"""Turning a chosen place into an anchor for one body, or finding that the body does not fit there."""

import hashlib
import zlib
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from ...body.kinematics import Pose, forward
from ...body.skeleton import BODY_JOINTS, JOINT, Body, pair
from ...cast.types import Point, Step
from ...contact.still_body import arm_points, carried_by, touch
from ...core.numeric import UP, Floats, direction, ease, wrap
from ...core.remembering import remembered
from ...scene.types import Bed, Field, Seat, Site
from ..poses.lying import lying_pose
from ..poses.resting_arms import rest_arms
from ..poses.seated import seated_pose
from ..poses.standing import set_down, standing_pose
from ..types import Anchor
from .candidates import EYE_HEIGHT, OFF_CELL, Access, Places, cells_around, footprint_of
from .occupation import Claim

HEADINGS = 16
VIEW = 4.0  # metres; seeing further is no better
INWARD_TURN = np.radians(10)  # of a sitter towards partners who are off to one side
FEET_FURTHER = np.array([0.0, 0.08])  # metres; from further out, short legs can sit at the edge of a high seat
SOLE_GIVE = 0.012  # metres that a shoe may sink into a rug
ARM_ROOM = 0.02  # metres, for swaying
STANCES = 2  # standing poses that one person has, and takes in turn
REMEMBERED = 64  # fits at one seat

Fit = tuple[Anchor | None, tuple[str, str] | None]  # the anchor, or else perhaps the problem and the cure


@remembered
def _habits_at(site: Site, at: Seat | Access) -> dict[Hashable, Fit]:
    return {}


def _views(field: Field, spot: Floats, rng: np.random.Generator) -> Floats:
    """Headings, best first: those with open space ahead, and with furniture to look at."""
    headings = np.linspace(0, 2 * np.pi, HEADINGS, endpoint=False) + rng.uniform(0, 2 * np.pi)
    starts = np.repeat((spot + np.array([EYE_HEIGHT, 0.7, 0.35])[:, None] * UP)[:, None], HEADINGS, 1)
    eye, *lower = np.minimum(field.cast(starts, starts + VIEW * direction(headings)), VIEW)
    low = np.minimum(*lower)
    open_ahead = ease(eye, 0.4, 3.0) + 0.5 * ease(low, 0.3, 0.9) + 0.3 * (low < eye - 0.3)
    score = open_ahead + (np.roll(open_ahead, 1) + np.roll(open_ahead, -1)) / 2
    return headings[np.argsort(-score - rng.uniform(0, 0.5, HEADINGS))]


def stands_clear(field: Field, body: Body, pose: Pose, arm_room: float) -> bool:
    found = touch(field, body, pose, np.ones(len(body.skin.joints), bool))
    allowed = np.where(arm_points(body), -arm_room, np.where(carried_by(body, "ankle", "foot"), SOLE_GIVE, 0.0))
    feet = forward(body.rest[:BODY_JOINTS], pose).positions[pair("ankle") + pair("foot")]
    drop = field.cast(feet, feet - 0.3 * UP) - body.rest[pair("ankle") + pair("foot"), 2]
    return bool((found.depth <= allowed).all() and (np.abs(drop) < SOLE_GIVE).all())


def _bearing(place: Places, partners: Floats) -> float:
    """The middle of the directions to the partners' heads."""
    offsets = partners - place.head
    return float(np.angle(np.exp(1j * np.arctan2(offsets[:, 1], offsets[:, 0])).sum()))


class Fitter:
    """Fits one person.

    How they take a seat or a bed is a habit, which follows from their body and that place alone. So it is fitted once,
    whatever the step, the attempt or the seed, and whether it works is no matter of luck.
    """

    def __init__(self, site: Site, body: Body, rng: np.random.Generator, steps: Sequence[Step] = ()) -> None:
        self.site, self.body, self._rng = site, body, rng
        self.refusals: dict[Access, tuple[str, str]] = {}  # the problem and the cure, where a fit failed
        self._faces = {number: step.face for number, step in enumerate(steps) if isinstance(step.face, tuple)}
        self._upright: dict[int, Pose] = {}
        self._rested: dict[tuple[Anchor, bytes], Pose] = {}

    def fit(self, step: int, place: Places, partners: Floats, pin: Point | None) -> Claim | None:
        """`place` has one row, and `partners` are the heads, (M, 3), of the others in the step's interaction."""
        if (face := self._faces.get(step)) is not None:
            partners = np.array([face])
        if access := place.access[0]:
            anchor, refusal = self._habit(access, place, (), partial(self._take, access))
            self.refusals |= {access: refusal} if refusal else {}
        else:
            anchor = self._stand(step, place, partners) if place.seat[0] is None else self._sit(place, partners, pin)
        if anchor is None:
            return None
        joints = forward(self.body.rest[:BODY_JOINTS], anchor.pose).positions
        head = joints[JOINT["head"]]
        if anchor.routine:  # its place already has the gaze and the footprint
            return Claim(anchor, replace(place, spot=anchor.spot[None], head=head[None]))
        if anchor.action != "lie":
            place = replace(place, gaze=np.array([anchor.heading]))
        if anchor.action != "stand":
            lying = (head, joints[pair("ankle")].mean(0)) if anchor.action == "lie" else None
            footprint = footprint_of(anchor.spot, direction(anchor.heading), anchor.grounded.pelvis, lying)
            place = replace(place, footprint=footprint[None])
        return Claim(anchor, replace(place, spot=anchor.spot[None], head=head[None]))

    def finish(self, anchor: Anchor, others: Floats) -> Anchor:
        """An anchor of its own, with a sitter's arms at rest, which waits for the neighbours' pelvises, (M, 3)."""
        pose = anchor.pose
        if anchor.action == "sit" and not anchor.routine:
            if (key := (anchor, others.tobytes())) not in self._rested:
                self._rested[key] = rest_arms(self.site.field, self.body, pose, anchor.heading, others, self._rng)
            pose = self._rested[key]
        return replace(anchor, pose=pose, spot=anchor.spot.copy())

    @cached_property
    def _shape(self) -> int:
        body = self.body
        parts = body.rest, body.skin.joints, body.skin.weights, body.skin.offsets, np.array([body.heel, body.toe])
        return int.from_bytes(hashlib.blake2b(b"".join(part.tobytes() for part in parts), digest_size=16).digest())

    @cached_property
    def _before_sitting(self) -> Pose:
        return standing_pose(self.body, np.random.default_rng(self._shape))

    def _habit(self, at: Seat | Access, place: Places, how: Hashable, fit: Callable[[np.random.Generator], Fit]) -> Fit:
        known = _habits_at(self.site, at)
        if (key := (self._shape, how)) not in known:
            if len(known) == REMEMBERED:
                del known[next(iter(known))]
            where = zlib.crc32(np.rint(100 * place.spot).astype(np.int64).tobytes())
            known[key] = fit(np.random.default_rng([self._shape, where]))
        return known[key]

    def _take(self, access: Access, rng: np.random.Generator) -> Fit:
        anchor = access.fit(self.site, self.body, rng)
        return anchor, None if anchor else getattr(access, "refusal", None)

    def _standing(self, step: int, spot: Floats, heading: float) -> Pose:
        if step % STANCES not in self._upright:
            self._upright[step % STANCES] = standing_pose(self.body, self._rng)
        return set_down(self._upright[step % STANCES], spot, heading)

    def _stand(self, step: int, place: Places, partners: Floats) -> Anchor | None:
        spot, field = place.spot[0], self.site.field
        for heading in [_bearing(place, partners)] if len(partners) else _views(field, spot, self._rng)[:6].tolist():
            if stands_clear(field, self.body, pose := self._standing(step, spot, heading), ARM_ROOM):
                return Anchor("stand", pose, spot, heading)
        return None

    def _sit(self, place: Places, partners: Floats, pin: Point | None) -> Anchor | None:
        spot, seat, bed = place.spot[0], place.seat[0], place.bed[0]
        headings = [float(seat.heading)]
        if bed is None and len(partners) and abs(aside := wrap(_bearing(place, partners) - seat.heading)) > np.pi / 3:
            headings.insert(0, float(seat.heading + np.sign(aside) * INWARD_TURN))
        for heading in headings:
            how = heading, pin if bed else None
            if anchor := self._habit(seat, place, (not bed, *how), partial(self._sit_facing, spot, seat, bed, *how))[0]:
                return anchor
        return None

    def _sit_facing(
        self, nearest: Floats, seat: Seat, bed: Bed | None, heading: float, pin: Point | None, rng: np.random.Generator
    ) -> Fit:
        field, body = self.site.field, self.body
        pose, ahead = None, direction(seat.heading)
        for spot in nearest + FEET_FURTHER[:, None] * ahead:
            on_floor = len(cells_around(self.site.floor, spot, OFF_CELL + 0.005))
            if on_floor and stands_clear(field, body, set_down(self._before_sitting, spot, heading), arm_room=0.0):
                pose = seated_pose(field, body, seat, spot, heading, rng, perch=bed is not None)
            if pose is not None:
                break
        if pose is None or bed is None:
            return None if pose is None else Anchor("sit", pose, spot, heading), None
        perch = rest_arms(field, body, pose, heading, np.zeros((0, 3)), rng)
        lying = lying_pose(self.site, body, bed, perch, pin)
        return None if lying is None else Anchor("lie", lying, spot, heading, perch), None
