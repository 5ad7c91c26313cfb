"""The hands of somebody who pulls a chair out, draws it in and lays them on the table."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ....body.ik import ARMS
from ....body.kinematics import Pose, forward
from ....body.limbs import Aim, aim, aim_of, between_aims, palm_on
from ....body.relaxed_hands import relaxed_fingers
from ....body.rotations import about, inverse, mix, rotate
from ....body.skeleton import BODY_JOINTS, FINGER_JOINTS, FINGERS_OF, JOINT, Body
from ....core.numeric import UP, Floats, arctan2, bearing, ease, frames, length, unit
from ....motion.curves import smooth, turned
from ....motion.gait.foot_lock import Feet, plant
from ..easy_arms import clear_of_shoulder, with_easy_wrist
from .handholds import KNUCKLES
from .level_frames import axes, displacement, point_of, within
from .types import HANDS_UP, LANDED, Pull, Seating, Table

EASY_REACH = 0.94  # of an arm's length, where the trunk starts to help
LETTING_GO = frames(0.8)
OVER_RAIL = 0.16  # metres above its hold from which a hand comes down
STRAIGHTENED = 0.8  # how far a reach is drawn from an arc, which would swing through a high back, to a line
PIVOT = np.radians(50)  # of a hand on the rail, when the arm comes from one side
CLOSED, PRESSING = 2.3, 0.15  # times the curl of a slack finger: round a rail, and flat on a seat
STOOP = {"pelvis": 0.45, "spine1": 0.3, "spine2": 0.25}  # each joint's share of a lean
ATTENTION = {"spine1": 0.12, "spine2": 0.14, "spine3": 0.12, "neck": 0.2, "head": 0.25}  # radians of twist, at most
LOOK_DOWN = np.radians(18)
MOST_STOOP = np.radians(42)
HANGING = 0.85  # of a forward lean, by which the free arm swings ahead to hang
HIPS_BACK, HIPS_DOWN = 0.13, 0.06  # metres for each radian of lean, to keep the balance and the knees soft
TAKING_SEAT = (-frames(0.05), LANDED)  # from starting to sit down, while the hands go back to the chair
TAKING_TABLE = (frames(0.15), frames(0.9))
ONTO_LAP = 0.2  # metres above the thigh from which a hand comes down
OVER_TABLE, SHORT_OF_TABLE = 0.06, 0.15  # metres, of the wrist as it comes up
SECOND_HAND_LAG = frames(0.22)  # it keeps hold until the chair has stopped


def _carried(hold: Aim, start: Floats, ends: Floats) -> Aim:
    turn, shift = displacement(start, ends)
    return Aim(rotate(turn, hold.target) + shift, rotate(turn, hold.pole), turn @ hold.orientation)


def _raised(hold: Aim, metres: ArrayLike) -> Aim:
    return replace(hold, target=hold.target + np.outer(np.asarray(metres, float), UP))


def _take(body: Body, motion: Pose, side: int, hold: Aim, share: Floats, closed: Floats, curl: float) -> Pose:
    """One arm `share` of the way from its own movement to a hold. It points at what it cannot yet reach."""
    arm = ARMS[side]
    motion = aim(body.rest, motion, arm, clear_of_shoulder(body.rest, motion, side, hold), share, slack=1.0)
    motion = with_easy_wrist(motion, side)
    curled = mix(np.eye(3), relaxed_fingers()[15 * side :][:12], curl)  # all but the thumb
    return motion.blended(FINGERS_OF[side][:12], curled, closed[:, None])


def _attend(motion: Pose, target: Floats, share: Floats) -> Pose:
    """Turn the shoulders a little, and the head further, towards what a hand holds."""
    left, back, _ = rotate(inverse(motion.rotations[:, 0]), target - motion.pelvis).T
    vectors = np.zeros((len(motion), len(ATTENTION), 3))
    vectors[..., 2] = np.outer(share * np.tanh(smooth(arctan2(left, -back), 0.1)), list(ATTENTION.values()))
    vectors[:, -2:, 0] = LOOK_DOWN / 2 * share[:, None]
    return turned(motion, [JOINT[name] for name in ATTENTION], vectors)


def _stoop(body: Body, motion: Pose, side: int, target: Floats, share: Floats) -> Pose:
    """Lean towards a wrist's target as far as brings it within easy reach."""
    arm, rest = ARMS[side], body.rest[:BODY_JOINTS]
    joints, bones = forward(rest, motion), [JOINT[name] for name in STOOP]
    way = unit(smooth((target - motion.pelvis) * (1, 1, 0), 0.1) - 0.15 * joints.orientations[:, 0, :, 1] * (1, 1, 0))
    hinges = rotate(inverse(joints.orientations[:, bones]), np.cross(UP, way)[:, None])

    def leaning(angle: Floats) -> Pose:
        rotations = motion.rotations.copy()
        rotations[:, bones] = rotations[:, bones] @ about(hinges, np.outer(angle, list(STOOP.values())))
        return Pose(motion.pelvis - angle[:, None] * (HIPS_BACK * way + HIPS_DOWN * UP), rotations)

    angle = np.zeros(len(motion))
    for _ in range(4):
        shoulder = forward(rest, leaning(angle)).positions[:, arm.root]
        angle = np.clip(angle + (length(target - shoulder) - EASY_REACH * arm.length(rest)) / 0.3, 0, MOST_STOOP)
    angle, free = smooth(angle, 0.1) * share, ARMS[1 - side].root
    motion = leaning(angle)
    motion.rotations[:, free] = about((-1, 0, 0), HANGING * angle * hinges[:, 0, 0]) @ motion.rotations[:, free]
    return motion


def _pivoted(hold: Aim, side: int, shoulder: Floats) -> Aim:
    """A hand turns on the rail as its owner steps round the chair, and so spares the wrist."""
    fingers = (1 - 2 * side) * hold.orientation[..., 0]
    grip = hold.target + KNUCKLES * fingers
    turn = about(UP, PIVOT * smooth(np.sin(bearing(grip - shoulder) - bearing(fingers)), 0.1))
    return Aim(grip + rotate(turn, hold.target - grip), rotate(turn, hold.pole), turn @ hold.orientation)


def on_rail(pull: Pull, clock: Floats) -> Floats:
    """(T,) how far the hand has closed on the chair's back."""
    free = len(pull.stands) - 1
    return ease(clock, -frames(0.25), 0) * ease(clock, free + frames(0.2), free)


def hold_back(body: Body, motion: Pose, feet: Feet, pull: Pull, chair: Floats, clock: Floats) -> Pose:
    """One hand on the back of the chair, which is at the stands (T, 4), for as long as it moves."""
    free = len(pull.stands) - 1
    share = ease(clock, -pull.reach, 0) * ease(clock, free + LETTING_GO, free)
    closed = on_rail(pull, clock)
    hold = _carried(pull.back, pull.stands[0], chair)
    motion = plant(body.rest, _stoop(body, _attend(motion, hold.target, share), pull.side, hold.target, share), feet)
    joints, arm = forward(body.rest[:BODY_JOINTS], motion), ARMS[pull.side]
    hold = _raised(_pivoted(hold, pull.side, joints.positions[:, arm.root]), OVER_RAIL * (1 - share))
    short = STRAIGHTENED * (1 - share)[:, None] * (joints.positions[:, arm.end] - hold.target)
    return _take(body, motion, pull.side, replace(hold, target=hold.target + short), share, closed, CLOSED)


def _coming_up(table: Table, pelvis: Floats, side: int, bearer: Floats, final: Floats) -> Aim:
    """A hand between the belly and the table, above the top and pointing inwards."""
    sign, (ahead, left) = 1 - 2 * side, axes(table.edge)
    behind, middle, _ = within(table.edge, pelvis)
    local = np.array([max(-SHORT_OF_TABLE, behind + 0.12), middle + 0.21 * sign, OVER_TABLE])
    palm = palm_on(side, unit(ahead - 0.9 * sign * left), unit(UP + 0.3 * sign * left))
    return _carried(Aim(point_of(table.edge, local), unit(0.45 * sign * left - 0.5 * ahead - UP), palm), final, bearer)


def _to_rest(seating: Seating, side: int, held: Pose, hold: Aim, lying: Aim, bearer: Floats, progress: Floats) -> Aim:
    """From a hold below the table's top to where the hand then lies, as `progress` goes from 0 to 1."""
    final = seating.hips[-1]
    lying = _carried(lying, final, bearer)
    if seating.table is None:
        share = ease(progress)
        return between_aims(hold, _raised(lying, ONTO_LAP * (1 - share) * bool(seating.pull)), share)
    hold = between_aims(hold, _coming_up(seating.table, held.pelvis, side, bearer, final), ease(progress, 0, 0.6))
    return between_aims(hold, lying, ease(progress, 0.35, 1))


def hold_seat(body: Body, motion: Pose, seating: Seating, held: Pose, bearer: Floats, clock: Floats) -> Pose:
    """The hands from sitting down until they lie as in `held`. `bearer` (T, 4) is the stand that carries the hips.

    They draw a movable chair in by its sides. On a fixed one, the nearer hand leans on the table from the first, and
    the other leaves the lap before the knees swing under.
    """
    rest, pull, final = body.rest[:BODY_JOINTS], seating.pull, seating.hips[-1]
    resting, own, sitting = forward(rest, held), forward(rest, motion), clock - seating.approach.sitting_down
    for side, arm in enumerate(ARMS):
        progress = (clock - seating.settled + HANDS_UP - side * SECOND_HAND_LAG) / (HANDS_UP - SECOND_HAND_LAG)
        lying, closed = aim_of(rest, resting, arm), np.zeros(len(clock))
        if pull:
            rim, share = _carried(pull.rims[side], pull.stands[0], bearer), ease(sitting, *TAKING_SEAT)
            hold = _to_rest(seating, side, held, rim, lying, bearer, progress)
            closed = share * ease(progress, 0.2, -0.1)
        elif seating.table and side == int(seating.hips[0, 3] > final[3]):
            share, moving = ease(sitting, *TAKING_TABLE), ease(progress, -0.4, 0.5)
            hold = _carried(lying, final, final + 0.5 * np.outer(1 - moving, seating.hips[0] - final))
            hold = _raised(hold, OVER_RAIL * (1 - share) + 0.12 * moving * (1 - moving))
            hold = replace(between_aims(aim_of(rest, own, arm), hold, share), target=hold.target)
        else:
            progress = progress + (0.9 if seating.table else 0)
            hold = _to_rest(seating, side, held, aim_of(rest, own, arm), lying, bearer, progress)
            share = ease(progress, -0.3, 0.1)
        motion = _take(body, motion, side, hold, share, closed, PRESSING)
    opening = ease(clock, seating.settled - HANDS_UP / 2, seating.settled)[:, None]
    return motion.blended(FINGER_JOINTS, held.rotations[FINGER_JOINTS], opening)
