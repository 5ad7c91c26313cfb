"""Planting the feet: a heel strikes, the sole lies flat, the foot rolls off its ball, and nothing slides."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, minimum_filter1d

from ...body.ik import LEAST_BEND, LEGS, reaching
from ...body.kinematics import Pose, forward
from ...body.rotations import about, facing, from_vector, heading_of, inverse, rotate, to_vector
from ...body.skeleton import BODY_JOINTS, pair
from ...core.numeric import UP, Floats, arctan2, direction, ease, frames, length, unit, wrap
from ..curves import smooth
from .contacts import Strides

FLAT = np.radians(4)  # a planted foot that is pitched less than this is laid flat
ROLL_OFF = 0.35  # seconds before a lift in which the heel may rise
ROLL_ON = 0.17  # seconds after a plant in which the toes may still be up
SWING_CLEARANCE = 0.02  # metres under the foot at mid-swing, at least
PASSING_GAP = 0.125  # metres between the ankles as one passes the other
# The pelvis comes down before a knee gets straighter than this. A swinging knee arrives fast, and would snap.
STRAIGHTEST_PLANTED, STRAIGHTEST_SWINGING = np.radians([7, 14])
BEARING_BEND = np.radians(8)  # of the knee that a walker passes over
PUSHING_BEND = np.radians(24)  # of the knee that leaves a tread
MOST_RISE = 0.02  # metres that a walker is raised to reach it
HEEL_LEVER = 0.1  # metres that a trailing ankle nears the hip for each radian of heel lift
SPAN_TOLERANCES = 0.018, 0.008  # metres by which a leaving leg may be longer than it should, level and on stairs
MOST_HEEL_LIFT = 0.5  # radians
DROP_FRAMES = 2  # the pelvis's dip is spread over this many frames each way, and smoothed as much again


@dataclass(frozen=True, eq=False)
class Feet:
    """Where the legs must put the feet."""

    ankles: Floats  # (T, 2, 3)
    orientations: Floats  # (T, 2, 3, 3) in the world
    toes: Floats  # (T, 2) radians that the toes bend up
    least_bend: Floats  # (T, 2) radians at the knee

    def __getitem__(self, span: slice) -> "Feet":
        return Feet(self.ankles[span], self.orientations[span], self.toes[span], self.least_bend[span])


def feet_of(rest: Floats, motion: Pose) -> Feet:
    """Where a motion has them."""
    joints, toes = forward(rest[:BODY_JOINTS], motion), -to_vector(motion.rotations[:, pair("foot")])[..., 0]
    ankles = pair("ankle")
    return Feet(joints.positions[:, ankles], joints.orientations[:, ankles], toes, np.full_like(toes, LEAST_BEND))


def ankle_over_print(rest: Floats, heel: float, heading: Floats, pitch: Floats) -> Floats:
    """From a print to the ankle, for a foot that has rolled on to its ball (pitch above zero) or back on its heel."""
    ankle, ball = (rest[pair(part)[0]] * [0, 1, 1] for part in ("ankle", "foot"))
    pivot = np.where(pitch[..., None] > 0, ball, [0, ankle[1] + heel, 0])
    return rotate(facing(heading), pivot + rotate(about((1, 0, 0), pitch), ankle - pivot) - ankle * [0, 1, 0])


def stair_toes(swing: Floats) -> Floats:
    """The share of a foot's pitch by which the toes bend up, through a swing over stairs."""
    return 1.0 - 0.6 * ease(swing, 0, 0.4) * ease(swing, 1, 0.6)


def pitch_of(orientations: Floats) -> Floats:
    """How far a foot points down."""
    level = inverse(facing(heading_of(orientations))) @ orientations
    return arctan2(level[..., 2, 1], level[..., 1, 1])


def _pass_wide(flat: Floats, heading: Floats, freedom: Floats) -> Floats:
    """Swing each foot round the other instead of through it."""
    ahead, left = direction(heading.mean(1)), direction(heading.mean(1) + np.pi / 2)
    apart = flat[:, 0] - flat[:, 1]
    lack = np.maximum(PASSING_GAP - (apart * left).sum(-1), 0) * ease(np.abs((apart * ahead).sum(-1)), 0.45, 0.15)
    lack = gaussian_filter1d(maximum_filter1d(lack, 3), 1.5)
    return flat + (lack[:, None] * freedom * [1, -1])[..., None] * left[:, None]


def stand_tall(rest: Floats, pose: Pose, strides: Strides) -> Pose:
    """Raise a walker until the bearing knee comes nearly straight in each step. An average of many walks crouches."""
    hips = forward(rest[:3], pose).positions[:, pair("hip")]
    slack = LEGS[0].span(rest, BEARING_BEND) - length(hips - strides.position - rest[pair("ankle"), 2:] * UP)
    slack = np.where(np.abs(strides.swing[:, ::-1] - 0.5) < 0.3, slack, np.inf).min(1)  # while the other foot passes
    slack = minimum_filter1d(slack, frames(0.6))
    rise = smooth(np.clip(slack, 0, MOST_RISE) * (slack < 3 * MOST_RISE) * (1 - strides.climbing.max(1)), 0.25)
    return Pose(pose.pelvis + rise[:, None] * UP, pose.rotations)


def roll_feet(rest: Floats, heel: float, toe: float, pose: Pose, strides: Strides) -> Feet:
    """Keep the pose's own roll and swing of each foot, but start and end each swing exactly on its prints."""
    joints = forward(rest[:BODY_JOINTS], pose)
    ankles, orientations = joints.positions[:, pair("ankle")], joints.orientations[:, pair("ankle")]
    heading, pitch = heading_of(orientations), pitch_of(orientations)
    flat = ankles - ankle_over_print(rest, heel, heading, pitch)

    freedom, level = strides.freedom, 1 - strides.climbing
    height = freedom * (flat[..., 2] - (strides.root()[0][:, 2] - strides.sag())[:, None])
    flat = strides.position + (level * freedom)[..., None] * (flat - strides.position)
    flat = _pass_wide(flat, strides.heading, freedom)
    height = np.maximum(height, SWING_CLEARANCE * np.sin(np.pi * strides.swing) ** 2)
    height = level * freedom * gaussian_filter1d(height, 1.0, axis=0)
    flat[..., 2] = strides.position[..., 2] + height
    flat += strides.detour
    heading = strides.heading + 0.5 * level * freedom * wrap(heading - strides.heading)

    allowed = np.where(pitch > 0, ease(strides.until_lift, ROLL_OFF, 0.15), ease(strides.since_plant, ROLL_ON, 0.05))
    pitch = level * pitch * allowed * ease(np.abs(pitch), 0, 2 * FLAT) + strides.pitch
    hips = joints.positions[:, pair("hip")]
    own_span = level * length(hips - ankles) + strides.climbing * LEGS[0].span(rest, PUSHING_BEND)
    legs = hips - flat - ankle_over_print(rest, heel, heading, pitch)
    trailing = ease((legs * direction(heading)).sum(-1), 0.05, 0.2)  # such a leg keeps its bend by lifting the heel
    trailing = np.maximum(trailing, strides.climbing)
    heel_lift = np.clip((length(legs) - own_span) / HEEL_LEVER, 0, MOST_HEEL_LIFT)
    pitch += heel_lift * trailing * ease(strides.until_lift, ROLL_OFF, 0.1)
    pitch = gaussian_filter1d(pitch, 0.9, axis=0)
    toe_length = toe - abs(rest[pair("foot")[0], 1] - rest[pair("ankle")[0], 1])
    toes = np.maximum(pitch - np.arcsin(np.clip(height / toe_length, 0, 1)), 0)
    toes *= 1 - strides.climbing * (1 - stair_toes(strides.swing))
    tilt = from_vector(strides.tilt)
    ankles = flat + rotate(tilt, ankle_over_print(rest, heel, heading, pitch))
    # Where the heel can rise no further, the leg draws the foot off the floor a moment early, and its knee bends on.
    leaving = ease(strides.until_lift, 0.1, 0.03) * ease(strides.swing, 0.6, 0.3)
    longest = own_span + np.interp(strides.climbing, (0, 1), SPAN_TOLERANCES)
    drawn = smooth(leaving * np.maximum(length(hips - ankles) - longest, 0), 0.025)
    ankles += drawn[..., None] * unit(hips - ankles)
    landing = (strides.swing > 0.5) | (np.abs(strides.since_plant) < 0.07)
    least_bend = np.where(landing, STRAIGHTEST_SWINGING, STRAIGHTEST_PLANTED)
    return Feet(ankles, tilt @ facing(heading) @ about((1, 0, 0), pitch), toes, least_bend)


def plant(rest: Floats, pose: Pose, feet: Feet) -> Pose:
    """Bend the legs to the feet, lowering the pelvis rather than over-stretching a knee."""
    pose = pose.opened()
    legs = forward(rest[:3], pose).positions[:, pair("hip")] - feet.ankles
    highest = np.sqrt(np.maximum(LEGS[0].span(rest, feet.least_bend) ** 2 - length(legs[..., :2]) ** 2, 0.01))
    drop = np.maximum(legs[..., 2] - highest, 0).max(1)
    drop = gaussian_filter1d(maximum_filter1d(drop, 2 * DROP_FRAMES + 1), 0.8 * DROP_FRAMES, mode="nearest")
    pose = Pose(pose.pelvis - drop[:, None] * UP, pose.rotations)
    for side, leg in enumerate(LEGS):
        pose.rotations[:, leg.joints] = reaching(rest, pose, leg, feet.ankles[:, side], feet.orientations[:, side])
    pose.rotations[:, pair("foot")] = about((-1, 0, 0), feet.toes)
    return pose
