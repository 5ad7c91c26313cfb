"""Fitting a posture to one body in one place, and checking the way into it."""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from ...body.kinematics import forward
from ...body.limbs import hands_kept
from ...body.passage import ARM_PARTS, Part
from ...body.skeleton import BODY_JOINTS, FINGERS_OF, pair
from ...contact import capsules
from ...core.numeric import UP, Floats
from ...nets.idle_net import POSTURE_LATENT, Hand, idle_net, label
from ..gait.foot_lock import feet_of
from . import stances
from .changes import HELD, Attitude, Change, timed
from .hand_places import Reach
from .hand_rests import gap_to, hand_rest
from .repertoire import Legs, Trunk, Upper
from .room import Room

GRAZE = 0.022  # metres of a limb in the scenery on its way, which refinement mends
OWN_GRAZE = 0.035  # and in its own body
TRAILING = 1.5  # a power of its progress, for the hand that has to wait
ON_THIGH = 0.04  # metres from a held hand
MOMENTS = np.linspace(0.16, 1, 22)  # of a change, at which its bones are checked
FELT = [2, 5, 8, 10, 12, 15, 21]  # and those of them at which its skin is
SPARE = 0.004  # metres between bones, for the sway


@cache
def plain_carriage(seated: bool) -> Floats:
    return idle_net().carriage(label(seated, Hand.DOWN, Hand.DOWN, 0, 0), np.zeros(POSTURE_LATENT))


@dataclass(frozen=True, eq=False)
class Whim:
    """How a posture is taken up this time."""

    code: Floats  # the posture network's
    leading: int  # these two are sides
    free: int


@dataclass(frozen=True, eq=False)
class Fitting:
    room: Room
    seated: bool
    free: frozenset[Part]
    strength: float  # of the network's carriage, from 0 to 1

    def stance(self, upper: Upper, legs: Legs, whim: Whim) -> Attitude | None:
        """With the hands still as they are held."""
        bearing = 0 if self.seated or legs is Legs.AS_HELD else 2 * whim.free - 1
        carriage = idle_net().carriage(
            label(self.seated, *upper.sides(whim.leading), bearing, upper.trunk.value), whim.code
        )
        plain, trunk_free = plain_carriage(self.seated), Part.TRUNK in self.free
        departure = (carriage - plain) * self.strength
        if Part.LEGS not in self.free:
            stance: stances.Stance | None = HELD.stance
        elif self.seated:
            stance = stances.seated(self.room, upper, legs, whim.free, float(trunk_free) * departure)
        else:
            stance = stances.standing(self.room, legs, whim.free, plain + departure, plain, trunk_free)
        if stance is None:
            return None
        stance = stances.hunched(stance) if upper.other is Hand.FOLDED else stance
        return Attitude(upper, legs, whim.leading, carriage, departure, stance)

    def with_hands(self, attitude: Attitude, before: Attitude) -> Attitude | None:
        """Hands that can stay where they were `before` do."""
        upper, pose, hands = attitude.upper, attitude.stance.on(self.room.held), list(HELD.hands)
        stay = before is not HELD and (upper, attitude.leading) == (before.upper, before.leading)
        if stay and (not self.seated or upper.other is Hand.FOLDED or self.room.table is not None):
            return replace(attitude, hands=before.hands)
        for side in (1 - attitude.leading, attitude.leading):
            place = upper.sides(attitude.leading)[side]
            if place is not Hand.DOWN or self._displaced(side, attitude):
                reach = Reach(self.room, pose, upper.trunk, side, hands[1 - side] is not None)
                if (rest := hand_rest(reach, place, attitude.carriage)) is None:
                    return None
                hands[side], pose = rest, rest.on(pose, side)
        return replace(attitude, hands=tuple(hands))

    def _displaced(self, side: int, attitude: Attitude) -> bool:
        """Whether a sitter's hand has to be laid anew, because the trunk moves or the thigh under it does."""
        if not self.seated or ARM_PARTS[side] not in self.free:
            return False
        return attitude.upper.trunk is not Trunk.AS_HELD or (attitude.legs is not Legs.AS_HELD and self._on_thigh[side])

    @cached_property
    def _on_thigh(self) -> list[bool]:
        knuckles = self.room.joints.positions[[fingers[3] for fingers in FINGERS_OF]]
        gaps = gap_to(Reach(self.room, self.room.held, Trunk.AS_HELD, 0, False))(knuckles)
        return [self.room.table is None and gap < ON_THIGH for gap in gaps]

    def change(self, before: Attitude, after: Attitude, span: slice, rng: np.random.Generator) -> Change:
        """Of two hands that meet, the upper one comes last and leaves first."""
        start, end = (plain_carriage(self.seated) + each.departure for each in (before, after))
        progress, detour = timed(start, end, self.seated, span.stop - span.start + 1, rng)
        if after.upper.joined or before.upper.joined:
            last = after.leading if after.upper.joined else 1 - before.leading
            progress[:, [1 + last, 2 - last]] = progress[:, 1:].mean(1, keepdims=True) ** [TRAILING, 1]
        lift = np.array([0.03 * self.room.out(side) for side in (0, 1)])
        if self.room.borne:
            lift[:] = 0.1 * UP if self.seated or self.room.table is not None else 0.16 * self.room.ahead
        return Change(span.start, before, after, self.seated, lift, progress, detour)

    def passes(self, change: Change) -> bool:
        """Whether nothing is more than grazed on the way, or more than touched at its end."""
        room, now = self.room, change.start + np.round(MOMENTS * (change.end - change.start)).astype(int)
        held = room.held.repeated(len(now))
        poses = change.carried(room.body, now, held, feet_of(room.body.rest, held))
        poses = change.with_hands(
            room.body, now, hands_kept(room.body.rest, held, poses, np.full((len(now), 2), 1.0 * room.borne))
        )
        if capsules.through_self(forward(room.body.rest[:BODY_JOINTS], poses).positions, SPARE).any():
            return False
        scenery, own = room.depths(poses[np.array(FELT)])
        if Hand.POCKET in (change.before.upper.other, change.after.upper.other):
            own[:, pair("wrist")] = 0
        leeway = np.where(MOMENTS[FELT] < 1, GRAZE, GRAZE / 3)[:, None]
        return bool((scenery < room.allowed + leeway).all() and own.max() < OWN_GRAZE)
