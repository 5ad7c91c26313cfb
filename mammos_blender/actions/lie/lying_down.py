"""From sitting on a bed's side to lying on it, and back.

The trunk and each limb follow keys of their own, timed as shares of the whole move. The rough motion that they give
is then settled against the bed.
"""

import numpy as np

from ...body.ik import ARMS, LEGS, Limb
from ...body.kinematics import Pose
from ...body.limbs import Aim, palm_on, sole_on
from ...body.rotations import inverse, mix
from ...body.skeleton import JOINT, Body
from ...core.numeric import UP, Floats, length, unit
from ...scene.types import Site
from .bedside import BedMove, Keys, TrunkKey, bed_move, finish, move_trunk, with_limbs

HAND_ROOM = 0.55  # metres of bed beside the lying spine that a planted hand needs


_LYING_DOWN = (
    TrunkKey(0.18, 0.1, 0.0, 0.22, sideways=-22, curl=12, roll=10),
    TrunkKey(0.34, 0.48, 0.1, 0.41, sideways=-24, curl=22, roll=8),
    TrunkKey(0.5, 0.93, 0.36, 0.46, sideways=-6, curl=28),
    TrunkKey(0.63, 1.0, 0.95, 0.48, curl=30),
    TrunkKey(0.77, 1.0, 1.0, 0.76, curl=34),
    TrunkKey(0.89, 1.0, 1.0, 0.96, curl=16),
)
_GETTING_UP = (
    TrunkKey(0.14, 1.0, 1.0, 0.96, curl=14, roll=8),
    TrunkKey(0.32, 0.96, 0.95, 0.74, sideways=6, curl=30, roll=28),
    TrunkKey(0.48, 0.82, 0.55, 0.5, sideways=-4, curl=26, roll=24),
    TrunkKey(0.64, 0.34, 0.15, 0.32, sideways=-12, curl=20, roll=10),
    TrunkKey(0.82, 0.03, 0.0, 0.09, sideways=60, curl=16),
)


def _leg_in_air(
    move: BedMove, trunk: Pose, side: int, time: float, swing: float, reach: float, above: float
) -> tuple[float, Aim]:
    """The ankle `reach` leg lengths out from the hip, `swing` degrees round towards the foot end, over the mattress."""
    berth, hip = move.berth, move.joints(trunk[move.frame(time)]).positions[LEGS[side].root]
    ahead = np.cos(np.radians(swing)) * berth.out - np.sin(np.radians(swing)) * berth.head
    ankle = hip + reach * LEGS[side].length(move.body.rest) * ahead
    ankle[2] = move.bed.centre[2] + above
    return time, Aim(ankle, UP + 0.5 * ahead, sole_on(unit(ahead + (0.25 + above) * UP), UP))


def _leg_drawn_up(move: BedMove, side: int, reach: float) -> Aim:
    """The sole flat on the mattress, below the lying hip."""
    berth, limb = move.berth, LEGS[side]
    hip, heel = move.joints(move.lying).positions[[limb.root, limb.end]]
    away = min(reach * limb.length(move.body.rest), (hip - heel) @ berth.head)
    ankle = move.on_bed(hip - away * berth.head + 0.015 * berth.sideways(side), move.body.rest[limb.end, 2])
    toes = unit(0.15 * berth.sideways(side) - berth.head + 0.12 * UP)
    return Aim(ankle, UP + 0.12 * berth.sideways(side), sole_on(toes, UP))


def _hand_planted(move: BedMove, side: int, place: Floats, fingers: Floats, pole: Floats) -> Aim:
    margin = 0.04 + 0.13 * np.maximum(unit(fingers) @ move.berth.out, 0)
    return Aim(move.on_bed(place, 0.035, margin), pole, palm_on(side, unit(unit(fingers) + 0.05 * UP), UP))


def _hand_on_belly(move: BedMove, poses: Pose, side: int, time: float) -> tuple[float, Aim]:
    """A key for a hand that stays where it is on the trunk when lying."""
    held = move.lying
    then, now, hand = move.joints(held), move.joints(poses[move.frame(time)]), move.aim(held, ARMS[side])
    belly = JOINT["spine1"]
    turn = now.orientations[belly] @ inverse(then.orientations[belly])
    target = now.positions[belly] + turn @ (hand.target - then.positions[belly])
    return time, Aim(target, turn @ hand.pole, turn @ hand.orientation)


def _hand_on_thigh(move: BedMove, poses: Pose, side: int, time: float) -> tuple[float, Aim]:
    """A key for a hand that holds the outside of its thigh, as far down it as the arm easily reaches."""
    joints, arm, leg = move.joints(poses[move.frame(time)]), ARMS[side], LEGS[side]
    hip, knee, shoulder = joints.positions[[leg.root, leg.middle, arm.root]]
    left, back, _ = joints.orientations[leg.root].T
    normal = unit(left * (1, -1)[side] - back)
    places = hip + np.linspace(0.25, 0.6, 8)[:, None] * (knee - hip) + 0.11 * normal
    wrist = places[np.abs(length(places - shoulder) - 0.88 * arm.length(move.body.rest)).argmin()]
    forearm = unit(wrist - shoulder)
    fingers = unit(unit(knee - hip) + forearm - normal * (forearm @ normal + 0.15))
    chest = joints.orientations[JOINT["spine3"]]
    return time, Aim(wrist, chest @ (0.6 * (1, -1)[side], 1, -0.6), palm_on(side, fingers, normal))


def _passing(one: Aim, other: Aim, lift: Floats) -> Aim:
    halfway = mix(one.orientation, other.orientation, 0.5)
    return Aim((one.target + other.target) / 2 + lift, unit(one.pole) + unit(other.pole), halfway)


def _legs_up(move: BedMove, trunk: Pose) -> dict[Limb, Keys]:
    keys = {}
    for side, lag in ((1 - move.berth.outer, 0.0), (move.berth.outer, 0.05)):
        floor, laid = move.aim(move.perch, LEGS[side]), move.aim(move.lying, LEGS[side])
        drawn, low = _leg_drawn_up(move, side, 0.66), (floor.target[2] - move.bed.centre[2]) * 0.35
        keys[LEGS[side]] = [
            (0.0, floor),
            (0.16 + lag, floor),
            _leg_in_air(move, trunk, side, 0.29 + lag, 20 + 100 * lag, 0.74, low),
            _leg_in_air(move, trunk, side, 0.39 + lag, 55 + 100 * lag, 0.76, 0.17),
            (0.52 + lag, drawn),
            (0.7 + lag, drawn),
            (0.9 + lag, laid),
            (1.0, laid),
        ]
    return keys


def _legs_down(move: BedMove, trunk: Pose) -> dict[Limb, Keys]:
    keys = {}
    for side, lag in ((move.berth.outer, 0.0), (1 - move.berth.outer, 0.035)):
        floor, laid = move.aim(move.perch, LEGS[side]), move.aim(move.lying, LEGS[side])
        drawn, low = _leg_drawn_up(move, side, 0.7), (floor.target[2] - move.bed.centre[2]) * 0.3
        keys[LEGS[side]] = [
            (0.0, laid),
            (0.03 + 2 * lag, laid),
            (0.21 + 2 * lag, drawn),
            (0.33 + lag, drawn),
            _leg_in_air(move, trunk, side, 0.47 + lag, 62 - 100 * lag, 0.76, 0.15),
            _leg_in_air(move, trunk, side, 0.59 + lag, 26 - 100 * lag, 0.74, low),
            (0.75 + lag, floor),
            (1.0, floor),
        ]
    return keys


def _outer_arm_down(move: BedMove) -> tuple[Keys, Floats]:
    """Props the trunk while the legs swing, then moves beside the hip to let it down on the elbow."""
    head, out, side = move.berth.head, move.berth.out, move.berth.outer
    lap, rest = move.aim(move.perch, ARMS[side]), move.aim(move.lying, ARMS[side])
    seated, lain = move.hips(move.perch), move.hips(move.lying)
    prop = _hand_planted(move, side, seated + 0.33 * head - 0.07 * out, out + 0.3 * head, head - 0.4 * out)
    beside = _hand_planted(move, side, lain + 0.08 * head + 0.27 * out, 0.15 * out - head, head + 0.2 * out - 0.5 * UP)
    keys = [(0.0, lap), (0.02, lap), (0.11, _passing(lap, prop, 0.07 * UP)), (0.2, prop), (0.56, prop)]
    keys += [(0.63, _passing(prop, beside, 0.04 * UP)), (0.7, beside), (0.83, beside)]
    keys += [(0.9, _passing(beside, rest, 0.07 * UP)), (0.98, rest)]
    return keys, np.maximum(move.during(0.22, 0.54), move.during(0.72, 0.81))


def _inner_arm_down(move: BedMove, poses: Pose) -> tuple[Keys, Floats]:
    """Leaves the thigh to prop the trunk too, unless a sofa's back is there."""
    head, out, side = move.berth.head, move.berth.out, 1 - move.berth.outer
    lap, rest, lain = move.aim(move.perch, ARMS[side]), move.aim(move.lying, ARMS[side]), move.hips(move.lying)
    keys = [(0.0, lap), (0.08, lap), _hand_on_thigh(move, poses, side, 0.27)]
    if move.bed.width / 2 + (lain - move.bed.centre) @ out < HAND_ROOM:
        keys += [_hand_on_thigh(move, poses, side, time) for time in (0.35, 0.43, 0.51, 0.6)]
        keys += [_hand_on_belly(move, poses, side, time) for time in (0.8, 0.88)]
        return [*keys, (0.96, rest)], np.zeros_like(move.time)
    prop = _hand_planted(move, side, lain + 0.1 * head - 0.26 * out, -0.5 * out - head, head - 0.3 * out - 0.3 * UP)
    keys += [(0.43, _passing(keys[-1][1], prop, 0.09 * UP - 0.1 * head)), (0.58, prop), (0.8, prop)]
    return [*keys, (0.88, _passing(prop, rest, 0.05 * UP)), (0.96, rest)], move.during(0.6, 0.78)


def _outer_arm_up(move: BedMove) -> tuple[Keys, Floats]:
    """Takes the weight on its forearm, then straightens to push the trunk up."""
    head, out, side = move.berth.head, move.berth.out, move.berth.outer
    lap, rest = move.aim(move.perch, ARMS[side]), move.aim(move.lying, ARMS[side])
    seated, lain = move.hips(move.perch), move.hips(move.lying)
    beside = _hand_planted(move, side, lain + 0.17 * head + 0.32 * out, 0.25 * out - head, head + 0.2 * out - 0.5 * UP)
    prop = _hand_planted(move, side, seated + 0.3 * head - 0.04 * out, out - 0.3 * head, head - 0.4 * out)
    keys = [(0.0, rest), (0.02, rest), (0.11, _passing(rest, beside, 0.07 * UP)), (0.2, beside), (0.36, beside)]
    keys += [(0.46, prop), (0.72, prop), (0.84, _passing(prop, lap, 0.07 * UP)), (0.95, lap)]
    return keys, move.during(0.22, 0.7)


def _inner_arm_up(move: BedMove, poses: Pose) -> Keys:
    """Reaches for its thigh, which helps the trunk forward."""
    side = 1 - move.berth.outer
    lap, rest = move.aim(move.perch, ARMS[side]), move.aim(move.lying, ARMS[side])
    riding = [_hand_on_thigh(move, poses, side, time) for time in (0.36, 0.45, 0.54, 0.62, 0.7)]
    lifted = _passing(rest, riding[0][1], 0.05 * UP)
    return [(0.0, rest), (0.08, rest), (0.23, lifted), *riding, (0.9, lap), (1.0, lap)]


def recline(site: Site, body: Body, perch: Pose, lying: Pose, count: int) -> Pose:
    """`count` frames from exactly `perch` to exactly `lying`.

    One hand takes the weight, the legs swing up in turn, the hips shuffle in, and the head is laid down last.
    """
    move = bed_move(site, body, perch, lying, count)
    trunk, outer = move_trunk(move, _LYING_DOWN, rising=False), move.berth.outer
    legs = _legs_up(move, trunk)
    poses = with_limbs(move, trunk, legs)
    (outer_keys, outer_bears), (inner_keys, inner_bears) = _outer_arm_down(move), _inner_arm_down(move, poses)
    arms = {ARMS[outer]: outer_keys, ARMS[1 - outer]: inner_keys}
    hands = {outer: outer_bears, 1 - outer: inner_bears}
    return finish(move, with_limbs(move, poses, arms), (perch, lying), legs | arms, hands)


def rise(site: Site, body: Body, perch: Pose, lying: Pose, count: int) -> Pose:
    """`count` frames from exactly `lying` to exactly `perch`.

    The knees come up, the body rolls onto the outer elbow, and the legs drop over the side as that arm pushes.
    """
    move = bed_move(site, body, perch, lying, count)
    trunk, outer = move_trunk(move, _GETTING_UP, rising=True), move.berth.outer
    legs = _legs_down(move, trunk)
    poses = with_limbs(move, trunk, legs)
    outer_keys, outer_bears = _outer_arm_up(move)
    arms = {ARMS[outer]: outer_keys, ARMS[1 - outer]: _inner_arm_up(move, poses)}
    return finish(move, with_limbs(move, poses, arms), (lying, perch), legs | arms, {outer: outer_bears})
