"""Where a hand could rest, measured on the body's own surface: some guesses for each place, before they are laid."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...body.ik import ARMS, LEGS
from ...body.kinematics import Joints, Pose, forward
from ...body.limbs import palm_on
from ...body.skeleton import JOINT, SIDES, Body, pair
from ...contact.still_body import carried_by, some_skin
from ...core.numeric import UP, Floats, length, unit
from ...nets.idle_net import Hand
from .repertoire import Trunk
from .room import Room

# Metres, on a body of size one.
FOREARM = 0.04  # from its bone to its skin
PALM, FIST = 0.055, 0.1  # from the wrist to the middle of the hand, and to the knuckles
HAND = 0.03  # thick
CUFF = 0.006  # by which a sleeve lifts a hand off a table
CHIN = np.array([0, 0.012, -0.125])  # from between the eyes
ALONG_THIGH = 0.68  # the share of it at which an elbow rests
CHEST = JOINT["spine3"]


@dataclass(frozen=True, eq=False)
class Guesses:
    wrists: Floats  # (N, 3)
    hands: Floats  # (N, 3, 3), or one for all
    poles: Floats  # (N, 3)
    carrier: int | None  # the joint that the hand then moves with, or the world
    way_out: Floats  # (3,) by which it comes and goes
    curl: float | None = None  # of a hand that stays as guessed, in relaxed hands. Any other is laid on what is there
    standoffs: Floats | float = 0.0  # (N, 1) by which it is laid short of that


def _grid(*axes: tuple[float, ...]) -> list[Floats]:
    return [each.reshape(-1, 1) for each in np.meshgrid(*axes)]


def _surface(skin: Floats, starts: Floats, along: Floats) -> Floats:
    """(N, 3) where lines from inside come out through the sparse (P, 3) points of a skin."""
    offsets = skin - starts[:, None]
    far = (offsets * along[..., None, :]).sum(-1)
    weights = (far > 0) / (np.sqrt(np.maximum(length(offsets) ** 2 - far**2, 0)) + 0.015) ** 6
    return starts + along * ((weights * far).sum(1) / weights.sum(1))[:, None]


def chin_of(body: Body, joints: Joints) -> Floats:
    eyes, scale = joints.positions[..., pair("eye_smplhf"), :], body.rest[pair("eye_smplhf")[0], 0] / 0.031
    return eyes.mean(-2) + joints.orientations[..., JOINT["head"], :, :] @ (scale * CHIN)


def on_knee(room: Room, side: int) -> Floats:
    """Where the elbow of a sitter who leans on it is."""
    hip, knee = room.joints.positions[[LEGS[side].root, LEGS[side].middle]]
    skin = some_skin(room.body, room.joints, carried_by(room.body, f"{SIDES[side]}_hip", f"{SIDES[side]}_knee"))
    return _surface(skin, (hip + ALONG_THIGH * (knee - hip))[None], UP)[0] + FOREARM * UP  # type: ignore[no-any-return]


@dataclass(frozen=True, eq=False)
class Reach:
    """One arm of somebody whose legs and trunk are posed."""

    room: Room
    pose: Pose
    trunk: Trunk
    side: int
    second: bool  # whether the other hand has been laid already

    def guesses(self, hand: Hand) -> Guesses:
        on_table = self.room.table is not None and self.trunk is not Trunk.BACK
        if hand in (Hand.DOWN, Hand.CLASPED) and on_table:
            return self._on_table(hand is Hand.CLASPED)
        seated = self._over_knees if self.trunk is Trunk.FORWARD else self._in_lap
        guesses = {
            Hand.DOWN: self._on_thigh,
            Hand.HIP: self._on_hip,
            Hand.POCKET: self._in_pocket,
            Hand.BEHIND: self._behind,
            Hand.CLASPED: self._clasped if self.room.upright else seated,
            Hand.FOLDED: self._folded,
            Hand.CHIN: self._under_chin,
        }[hand]()
        behind_edge = self.room.table is not None and self.trunk is Trunk.BACK
        return replace(guesses, way_out=0.26 * UP - 0.1 * self.room.ahead) if behind_edge else guesses

    @cached_property
    def joints(self) -> Joints:
        return forward(self.room.body.rest, self.pose)

    @cached_property
    def _skin(self) -> Floats:
        return some_skin(self.room.body, self.joints, carried_by(self.room.body, "pelvis", "spine", "hip"))

    @property
    def _hips(self) -> Floats:
        return self.joints.positions[pair("hip")].mean(0)  # type: ignore[no-any-return]

    def _axes(self, joint: int) -> tuple[Floats, Floats, Floats]:
        """Out, ahead and up."""
        left, back, up = self.joints.orientations[joint].T
        return left * (1 - 2 * self.side), -back, up

    def _on_hip(self) -> Guesses:
        (out, ahead, up), size = self._axes(0), self.room.size
        height, flare = _grid((0.08, 0.1, 0.12), (0.7, 1.1, 1.6))
        normal, fingers = unit(out + 0.25 * ahead), unit(ahead - 0.25 * out - 0.7 * up)
        palms = _surface(self._skin, self._hips + size * height * up, normal)
        wrists = palms - size * PALM * fingers + HAND * normal
        return Guesses(wrists, palm_on(self.side, fingers, normal), out - flare * ahead, 0, 0.12 * out)

    def _in_pocket(self) -> Guesses:
        (out, ahead, up), size = self._axes(0), self.room.size
        height, flare = _grid((-0.02, 0.005, 0.03, 0.055), (0.7, 1.5))
        normal = unit(out + 0.85 * ahead)
        wrists = _surface(self._skin, self._hips + size * height * up + 0.04 * out, normal) + 0.008 * normal
        hip, knee = self.joints.positions[[LEGS[self.side].root, LEGS[self.side].middle]]
        hands = palm_on(self.side, unit(hip + 0.36 * (knee - hip) + 0.025 * normal - wrists), normal)
        return Guesses(wrists, hands, out - flare * ahead, LEGS[self.side].root, 0.14 * (up + normal), curl=0.3)

    def _behind(self) -> Guesses:
        (out, ahead, up), size = self._axes(0), self.room.size
        height, flare, standoff = _grid((0.05, 0.08, 0.11, 0.14), (0.5, 1.2), (0.0, 0.014))
        below = np.array([0, 0.05, 0.1])[:, None, None] * up
        backs = _surface(self._skin, (self._hips + size * height * up - below).reshape(-1, 3) + 0.04 * out, -ahead)
        back = ((self._hips - backs) @ ahead).reshape(3, -1).max(0)[:, None] + HAND * (0.2 + self.second) + standoff
        wrists = self._hips + size * (height * up + 0.055 * out) - back * ahead
        hand = palm_on(self.side, unit(-0.75 * out - 0.7 * up - 0.15 * ahead), ahead)
        return Guesses(wrists, hand, out - flare * ahead, 0, 0.2 * out - 0.14 * ahead, 1.8, standoff)

    def _clasped(self) -> Guesses:
        (out, ahead, up), size = self._axes(0), self.room.size
        height, flare = _grid((-0.03, 0.01, 0.05, 0.1, 0.16), (0.2, 0.7))
        palms = _surface(self._skin, self._hips + size * height * up, ahead)
        if self.second:
            palms = np.broadcast_to(self._other_palm(), palms.shape)
        fingers = unit(-out - (0.75 - 3 * height) * up + 0.15 * ahead)
        wrists = palms - size * PALM * fingers + HAND * ahead + 0.015 * out
        way_out = (0.1 + 0.06 * self.second) * ahead + 0.05 * out
        return Guesses(wrists, palm_on(self.side, fingers, ahead), out - flare * ahead, 0, way_out)

    def _other_palm(self) -> Floats:
        wrist = ARMS[1 - self.side].end
        along = self.joints.orientations[wrist, :, 0] * (2 * self.side - 1)
        return self.joints.positions[wrist] + self.room.size * PALM * along  # type: ignore[no-any-return]

    def _folded(self) -> Guesses:
        """The first hand goes under the other elbow, and the second over its upper arm."""
        (out, ahead, up), size = self._axes(CHEST), self.room.size
        drop, flare, standoff = _grid((0.72, 0.86), (0.5, 1.1), (0.0, 0.015, 0.035))
        level = self.joints.positions[pair("shoulder")].mean(0) - drop * ARMS[0].lengths(self.room.body.rest)[0] * up
        starts, normal = level - size * (0.05 * out + 0.03 * up), unit(ahead - 0.5 * out)
        wrists = _surface(self._skin, starts, ahead) + HAND * ahead
        if self.second:
            other = self.joints.positions[ARMS[1 - self.side].end]
            wrists = other - size * (0.11 * out - (0.065 + 0.1 * (0.8 - drop)) * up) + 0.015 * ahead
        hand = palm_on(self.side, unit(-out - 0.5 * ahead + (0.2 if self.second else -0.1) * up), normal)
        way_out = (0.12 + 0.16 * self.second) * ahead + (0.06 + 0.08 * self.second) * (out + self.second * up)
        return Guesses(wrists, hand, flare * out - up + 0.2 * ahead, CHEST, way_out, standoffs=standoff)

    def _on_thigh(self) -> Guesses:
        hip, knee = self.joints.positions[[LEGS[self.side].root, LEGS[self.side].middle]]
        along, out, (share, flare) = (
            unit(knee - hip),
            self.room.out(self.side),
            _grid((0.2, 0.33, 0.46, 0.6), (0.4, 1.2)),
        )
        normal = unit(UP - along * along[2] + 0.25 * out)
        wrists = _surface(self._skin, hip + share * (knee - hip), normal) + HAND * normal
        hand, poles = palm_on(self.side, unit(along - 0.45 * out), normal), flare * out - self.room.ahead - 0.3 * UP
        return Guesses(wrists, hand, poles, LEGS[self.side].root, 0.1 * UP)

    def _in_lap(self) -> Guesses:
        """On the higher thigh, if one is laid over the other."""
        out, ahead, knees = self.room.out(self.side), self.room.ahead, self.joints.positions[pair("knee")]
        top = int(knees[:, 2].argmax())
        (share, flare), hip = _grid((0.3, 0.42, 0.54, 0.66), (0.6, 1.6)), self.joints.positions[LEGS[top].root]
        palms = _surface(self._skin, hip + share * (knees[top] - hip), UP)
        palms -= np.outer((palms - self._hips) @ out, out)
        if self.second:
            palms = np.broadcast_to(self._other_palm(), palms.shape)
        fingers = unit(unit(knees[top] - hip) - 1.1 * out)
        wrists = palms - self.room.size * PALM * fingers + HAND * UP + 0.015 * out
        hand, way_out = palm_on(self.side, fingers, unit(UP + 0.15 * out)), (0.08 + 0.06 * self.second) * UP
        return Guesses(wrists, hand, flare * out - ahead - 0.5 * UP, LEGS[top].root, way_out)

    def _from_elbow(self, elbows: Floats, aside: Floats, rise: Floats | float) -> tuple[Floats, Floats]:
        """Wrists so far out from the middle and above those elbows, and the poles."""
        out, fore = self.room.out(self.side), ARMS[0].lengths(self.room.body.rest)[1]
        across = aside - ((elbows - self._hips) @ out)[..., None]
        ahead = np.sqrt(np.maximum(fore**2 - across**2 - np.square(rise), 0))
        wrists = elbows + across * out + rise * UP + ahead * self.room.ahead
        return wrists, elbows - (wrists + self.joints.positions[ARMS[self.side].root]) / 2

    def _over_knees(self) -> Guesses:
        """The hands meet in the air, one cupped in the other."""
        out, ahead, shoulder = self.room.out(self.side), self.room.ahead, self.joints.positions[ARMS[self.side].root]
        elbow, (lift, droop) = on_knee(self.room, self.side), _grid((-0.015, 0.005, 0.025), (0.02, 0.045, 0.07, 0.095))
        elbows = shoulder + ARMS[0].lengths(self.room.body.rest)[0] * unit(elbow + lift * UP - shoulder)
        if self.second:
            droop = elbows[:, 2:] - self.joints.positions[ARMS[1 - self.side].end, 2] - 0.02
        wrists, poles = self._from_elbow(elbows, np.array([0.05 * self.room.size]), -droop)
        hand = palm_on(self.side, unit(ahead - 0.45 * out - 0.2 * UP), unit(out + 0.6 * UP))
        return Guesses(wrists, hand, poles, None, 0.08 * UP + 0.05 * out, curl=2.0)

    def _on_table(self, clasped: bool) -> Guesses:
        out, ahead, top = self.room.out(self.side), self.room.ahead, self.room.table or 0.0
        shoulder, (upper, _) = self.joints.positions[ARMS[self.side].root], ARMS[0].lengths(self.room.body.rest)
        (splay, flare), fingers = (
            _grid((0.2, 0.7), (0.3, 0.6, 1.0, 1.6, 2.6, 5.0)),
            unit(ahead - (1.0 if clasped or self.second else 2.5) * out),
        )
        drop = min(shoulder[2] - top - FOREARM, 0.9 * upper)
        elbows = shoulder - drop * UP + np.sqrt(upper**2 - drop**2) * unit(ahead + splay * out)
        aside = 0.055 if clasped else 0.09 if self.second else -0.02
        wrists, _ = self._from_elbow(elbows, np.array([aside * self.room.size]), 0.0)
        if self.second and clasped:
            wrists = np.tile(self._other_palm() - self.room.size * PALM * fingers + 0.015 * out, (len(wrists), 1))
        wrists[:, 2] = top + HAND * (1 + self.second * clasped)
        poles = flare * out - UP - 0.3 * flare * ahead
        return Guesses(
            wrists, palm_on(self.side, fingers, UP), poles, None, (0.08 + 0.05 * self.second) * UP, standoffs=CUFF
        )

    def _under_chin(self) -> Guesses:
        """A loose fist, on an upright forearm."""
        (out, ahead, _), size, chin = self._axes(JOINT["head"]), self.room.size, chin_of(self.room.body, self.joints)
        slant, flare = _grid((0.2, 0.45, 0.7), (0.0, 0.25, 0.5, 0.8, 1.2, 1.6))
        fingers = unit(UP - slant * out - 0.1 * ahead)
        wrists = chin - size * FIST * fingers + 0.022 * ahead + 0.012 * out - 0.008 * UP
        hands = palm_on(self.side, fingers, unit(ahead + 0.5 * out))
        return Guesses(wrists, hands, flare * out - UP, JOINT["head"], 0.2 * ahead + 0.06 * out, curl=3.2)
