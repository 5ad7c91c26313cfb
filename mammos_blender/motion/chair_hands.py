"""The hands of somebody who pulls a chair out, draws it in and lays them on the table."""

from dataclasses import replace

import numpy as np

from ..body.aim import Aim, aim, aim_of
from ..body.hands import relaxed_fingers
from ..body.ik import ARMS
from ..body.kinematics import Pose, forward
from ..body.rotations import about, inverse, mix, rotate
from ..body.skeleton import BODY_JOINTS, FINGER_JOINTS, JOINT, Body
from ..numeric import UP, Floats, ease, frames, length, unit
from ..plan.chairs.stands import axes, displacement, point_of, within
from ..plan.chairs.types import HANDS_UP, REACH, Pull, Seating, Table
from ..plan.lying import palm_on
from ..plan.types import SIT_DOWN
from .curves import smooth, soft_positive
from .lock import Feet, plant

EASY_REACH, FULL_REACH = 0.9, 0.97  # of an arm's length: where the trunk starts to help, and the most
LETTING_GO = frames(0.7)
OVER_RAIL = 0.16  # metres above its hold from which a hand comes down
CLOSED = 2.3  # times the curl of a slack finger
STOOP = {"pelvis": 0.45, "spine1": 0.3, "spine2": 0.25, "neck": -0.25}  # each joint's share of a lean
MOST_STOOP = np.radians(42)
HIPS_BACK = 0.13  # metres for each radian of lean, to keep the balance
TAKING_SEAT = (frames(0.15), frames(1.15))  # from starting to sit down, while the hands go back to the chair
OVER_TABLE, SHORT_OF_TABLE = 0.075, 0.17  # metres, of the wrist as it comes up
SECOND_HAND_LAG = frames(0.12)


def _carried(hold: Aim, start: Floats, ends: Floats) -> Aim:
    turn, shift = displacement(start, ends)
    return Aim(rotate(turn, hold.target) + shift, rotate(turn, hold.pole), turn @ hold.orientation)


def _between(one: Aim, other: Aim, share: Floats) -> Aim:
    target, pole = (a + share[:, None] * (b - a) for a, b in ((one.target, other.target), (one.pole, other.pole)))
    return Aim(target, pole, mix(one.orientation, other.orientation, share))


def _take(body: Body, motion: Pose, side: int, hold: Aim, share: Floats, closed: Floats) -> Pose:
    """One arm `share` of the way from its own movement to a hold. It points at what it cannot yet reach."""
    arm = ARMS[side]
    shoulder = forward(body.rest[:BODY_JOINTS], motion).positions[:, arm.root]
    offset = hold.target - shoulder
    short = soft_positive(length(offset) - FULL_REACH * sum(arm.lengths(body.rest)), 0.02)
    aimed = aim(body.rest, motion, arm, replace(hold, target=hold.target - short[:, None] * unit(offset)))
    rotations, bones = motion.rotations.copy(), [arm.root, arm.middle, arm.end]
    rotations[:, bones] = mix(rotations[:, bones], aimed.rotations[:, bones], share[:, None])
    fingers = 15 * side + np.arange(12)  # all but the thumb
    curled, fingers = mix(np.eye(3), relaxed_fingers()[fingers], CLOSED), FINGER_JOINTS.start + fingers
    rotations[:, fingers] = mix(rotations[:, fingers], curled, closed[:, None])
    return Pose(motion.pelvis, rotations)


def _stoop(body: Body, motion: Pose, side: int, target: Floats, share: Floats) -> Pose:
    """Lean towards a wrist's target as far as brings it within easy reach."""
    arm, rest = ARMS[side], body.rest[:BODY_JOINTS]
    joints, bones = forward(rest, motion), [JOINT[name] for name in STOOP]
    way = unit(smooth((target - motion.pelvis) * (1, 1, 0), 0.1) - 0.15 * joints.orientations[:, 0, :, 1] * (1, 1, 0))
    hinges = rotate(inverse(joints.orientations[:, bones]), np.cross(UP, way)[:, None])

    def leaning(angle: Floats) -> Pose:
        rotations = motion.rotations.copy()
        rotations[:, bones] = rotations[:, bones] @ about(hinges, np.outer(angle, list(STOOP.values())))
        return Pose(motion.pelvis - HIPS_BACK * angle[:, None] * way, rotations)

    angle = np.zeros(len(motion))
    for _ in range(4):
        shoulder = forward(rest, leaning(angle)).positions[:, arm.root]
        angle = np.clip(angle + (length(target - shoulder) - EASY_REACH * sum(arm.lengths(rest))) / 0.3, 0, MOST_STOOP)
    return leaning(smooth(angle, 0.1) * share)


def hold_back(body: Body, motion: Pose, feet: Feet, pull: Pull, chair: Floats, clock: Floats) -> Pose:
    """One hand on the back of the chair, which is at the stands (T, 4), for as long as it moves."""
    free = len(pull.stands) - 1
    share = ease(clock, 0, REACH) * ease(clock, free + LETTING_GO, free)
    closed = ease(clock, REACH - frames(0.25), REACH) * ease(clock, free + frames(0.2), free)
    hold = _carried(pull.back, pull.stands[0], chair)
    motion = plant(body.rest, _stoop(body, motion, pull.side, hold.target, share), feet)
    hold = replace(hold, target=hold.target + OVER_RAIL * (1 - share)[:, None] * UP)
    return _take(body, motion, pull.side, hold, share, closed)


def _coming_up(table: Table, pelvis: Floats, side: int, bearer: Floats, final: Floats) -> Aim:
    """A hand between the belly and the table, above the top and pointing inwards."""
    sign, (ahead, left) = 1 - 2 * side, axes(table.edge)
    behind, middle, _ = within(table.edge, pelvis)
    local = np.array([max(-SHORT_OF_TABLE, behind + 0.12), middle + 0.25 * sign, OVER_TABLE])
    palm = palm_on(side, unit(ahead - 0.9 * sign * left), unit(UP + 0.3 * sign * left))
    return _carried(Aim(point_of(table.edge, local), unit(sign * left - 0.5 * ahead - 0.5 * UP), palm), final, bearer)


def hold_seat(body: Body, motion: Pose, seating: Seating, held: Pose, bearer: Floats, clock: Floats) -> Pose:
    """The hands from sitting down until they lie as in `held`. `bearer` (T, 4) is the stand that carries the hips."""
    rest, pull, there, final = body.rest[:BODY_JOINTS], seating.pull, len(seating.track) - 1, seating.hips[-1]
    resting, own = forward(rest, held), forward(rest, motion)
    for side, arm in enumerate(ARMS):
        late = (clock - seating.settling + HANDS_UP - side * SECOND_HAND_LAG) / (HANDS_UP - SECOND_HAND_LAG)
        if pull is None:  # the hands leave the lap before the knees swing under the table
            rising = ease(clock - there - SIT_DOWN, -frames(0.2), frames(0.6))
            hold, share = aim_of(rest, own, arm), ease(rising, 0, 0.3)
        else:
            rising = ease(late, -0.05, 0.6)
            hold, share = _carried(pull.rims[side], pull.stands[0], bearer), ease(clock - there, *TAKING_SEAT)
        closed = ease(clock - there, TAKING_SEAT[1], SIT_DOWN) * ease(late, 0.2, -0.1) * (0.6 if pull else 0)
        lying, landing = _carried(aim_of(rest, resting, arm), final, bearer), ease(late, 0.35, 1)
        if seating.table:
            hold = _between(hold, _coming_up(seating.table, held.pelvis, side, bearer, final), rising)
        else:
            landing = ease(late, 0, 1)
            lying = replace(lying, target=lying.target + (0.2 if pull else 0) * (1 - landing)[:, None] * UP)
        motion = _take(body, motion, side, _between(hold, lying, landing), share, closed)
    rotations = motion.rotations.copy()
    opening = ease(clock, seating.settling - HANDS_UP / 2, seating.settling)[:, None]
    rotations[:, FINGER_JOINTS] = mix(rotations[:, FINGER_JOINTS], held.rotations[FINGER_JOINTS], opening)
    return Pose(motion.pelvis, rotations)
