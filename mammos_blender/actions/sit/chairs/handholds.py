"""Where hands take hold of a chair, and where they rest on a table."""

import numpy as np

from ....body.ik import ARMS
from ....body.kinematics import Pose, forward
from ....body.limbs import Aim, palm_on
from ....body.rotations import mix
from ....body.skeleton import FINGER_JOINTS, Body
from ....core.numeric import UP, Floats, length, unit
from ....plan.poses.resting_arms import FINGER_CURL, arm_strain, lay_hand
from ....scene.types import Field
from .level_frames import axes, point_of, within
from .types import Table

KNUCKLES = 0.075  # metres from the wrist to the part of the palm that bears on a rail
PALM = 0.022  # metres from the hand's bones to what it holds
RAIL_PITCH, ARM_PITCH = np.radians([32, 18])  # of the hand, downwards
SEAT_PITCHES = np.radians([5, 20, 35])  # the flattest for which the arm is long enough
BESIDE_THIGH = 0.24  # metres from the middle of a seat, however narrow that is
ARMREST = 0.12  # metres above the seat
ALONG_ARM, ALONG_SEAT = (0.23, 0.17), 0.11  # metres ahead of the pelvis; further back, the elbows jut out
UNDER_TABLE = 0.14  # metres below the table's top; on a higher arm, the hand stays back from the edge
ONTO_TABLE = (-0.01, 0.04, 0.09, 0.15)  # metres past the edge at which a wrist is tried
WRISTS_ASIDE = (0.13, 0.2, 0.27)
FLARES = (0.7, 1.6)  # how far the elbow points outwards, against downwards
UNDER_FOREARM = (0.025, 0.008)  # metres below the elbow and the wrist
CORNER = 0.2  # metres from a wrist to the end of the table
ELBOW_BEND = np.radians(85)  # the most comfortable
MOST_STRAIN = 2.0


def back_grip(points: Floats, side: int) -> Floats:
    """A point on top of a chair's back, as far to one side as its top is level. Both are within the chair's stand."""
    top = points[points[:, 2] > points[:, 2].max() - 0.025]
    aside = max(np.max(side * top[:, 1]) - 0.05, 0.0)
    near = top[np.argsort(np.abs(side * top[:, 1] - aside))[:12]]
    return np.append(near[:, :2].mean(0), near[:, 2].max())


def _palm_down(hand: int, point: Floats, forwards: Floats, pitch: float, pole: Floats) -> Aim:
    fingers, normal = np.cos(pitch) * forwards - np.sin(pitch) * UP, np.cos(pitch) * UP + np.sin(pitch) * forwards
    return Aim(point + PALM * normal - KNUCKLES * fingers, unit(pole), palm_on(hand, fingers, normal))


def on_back(points: Floats, home: Floats, side: int) -> tuple[int, Aim]:
    """The nearer hand of somebody on that side, and its hold with the fingers over the rail."""
    hand, (ahead, left) = int(side > 0), axes(home)
    grip = point_of(home, back_grip(points, side))
    return hand, _palm_down(hand, grip, unit(ahead - 0.35 * side * left), RAIL_PITCH, -ahead - 0.2 * side * left)


def on_rim(points: Floats, home: Floats, height: float, body: Body, pose: Pose, table: Table | None, hand: int) -> Aim:
    """A sitter's hold on the arm of a chair, or else on the edge of its seat, which is `height` above the floor."""
    side, (ahead, left) = 1 - 2 * hand, axes(home)
    hips, pole = within(home, pose.pelvis)[0], 0.5 * side * left - ahead
    for along in (*ALONG_ARM, ALONG_SEAT):
        near = points[(np.abs(points[:, 2] - height - 0.1) < 0.22) & (np.abs(points[:, 0] - hips - along) < 0.025)]
        widest = np.max(side * near[:, 1], initial=0.19)
        top = near[side * near[:, 1] > widest - 0.05, 2].max(initial=height - 0.03)
        pinched = along > ALONG_SEAT and table and table.edge[2] - home[2] - top < UNDER_TABLE
        if top > height + ARMREST and not pinched:
            under_wrist = np.abs(points - (hips + along - KNUCKLES, side * (widest - 0.02), top)) < (0.03, 0.04, 0.1)
            top = points[under_wrist.all(1), 2].max(initial=top)  # where an arm slopes down to its end
            grip = point_of(home, np.array([hips + along, side * (widest - 0.02), top]))
            return _palm_down(hand, grip, ahead, ARM_PITCH, pole)
    grip = point_of(home, np.array([hips + ALONG_SEAT, side * max(widest, BESIDE_THIGH), top]))
    holds = [_palm_down(hand, grip, unit(ahead + 0.4 * side * left), pitch, pole) for pitch in SEAT_PITCHES]
    shoulder, arm = forward(body.rest, pose).positions[ARMS[hand].root], ARMS[hand].length(body.rest)
    return next((hold for hold in holds if length(hold.target - shoulder) < arm), holds[-1])


def _trespass(field: Field, elbows: Floats, wrists: Floats, outwards: Floats) -> Floats:
    """The cost of a forearm through the table's edge, and of a hand at a corner, which is the next sitter's too."""
    cut = np.isfinite(field.cast(elbows - UNDER_FOREARM[0] * UP, wrists - UNDER_FOREARM[1] * UP))
    beside = wrists + CORNER * outwards + 0.06 * unit((wrists - elbows) * [1, 1, 0])
    return 1.0 * cut + 0.5 * np.isinf(field.cast(beside, beside - 0.1 * UP))


def on_table(field: Field, body: Body, pose: Pose, table: Table, rng: np.random.Generator) -> Pose | None:
    """The sitter with both hands lying on the top, clear of what stands on it; None if they cannot."""
    pose = pose.with_rotations(FINGER_JOINTS, mix(np.eye(3), pose.rotations[FINGER_JOINTS], FINGER_CURL))
    ahead, left = axes(table.edge)
    onto, aside, flare = (grid.ravel() for grid in np.meshgrid(ONTO_TABLE, WRISTS_ASIDE, FLARES))
    middle, top = within(table.edge, pose.pelvis)[1], table.edge[2]
    for hand, side in enumerate((1, -1)):
        wrists = point_of(table.edge, np.column_stack([onto, middle + side * aside, np.full(len(onto), 0.03)]))
        fingers = unit(ahead - (rng.uniform(1.8, 2.8) * aside * side)[:, None] * left)
        poles, palms = flare[:, None] * side * left - UP, palm_on(hand, fingers, UP)
        poses = lay_hand(body, pose, hand, wrists, palms, poles, lambda points: points[..., 2] - top)
        bend, cost = arm_strain(field, body, poses, hand)
        joints = forward(body.rest, poses).positions
        palm = joints[:, ARMS[hand].end] + 0.09 * fingers
        bare = np.abs(palm[:, 2] + 0.15 - field.cast(palm + 0.15 * UP, palm - 0.1 * UP) - top) < 0.012
        elbow = side * (within(table.edge, joints[:, ARMS[hand].middle])[:, 1] - middle)
        cost += 0.6 * np.abs(bend - ELBOW_BEND) + 8 * np.maximum(elbow - 0.29, 0) + rng.uniform(0, 0.15, len(cost))
        cost += _trespass(field, joints[:, ARMS[hand].middle], joints[:, ARMS[hand].end], side * left)
        cost[~bare] = np.inf
        if cost.min() > MOST_STRAIN:
            return None
        pose = poses[int(cost.argmin())]
    return pose
