"""What a style must not spoil: planted feet, resting hands and the gaze."""

import numpy as np
from scipy.ndimage import binary_opening, distance_transform_edt

from ...body.ik import ARMS, LEGS, reach
from ...body.kinematics import Pose, forward
from ...body.limbs import AS_IT_IS, Aim, aim
from ...body.rotations import about
from ...body.skeleton import BODY_JOINTS, JOINT, pair
from ...core.numeric import FPS, UP, Floats, bearing, ease, frames, length, unit, wrap
from ..curves import gradual, smooth
from ..gaze import orient_head
from .footing import PLANTED, replant
from .reading import Reading

LOWEST_SWING, MOST_LIFT = 0.55, 0.12  # of a foot's own clearance; metres above it
LIFT_FRAMES = 6
RESTING_SPEED = 0.06  # m/s of a wrist
HANGING = (0.8, 0.6)  # the downward share of the line from shoulder to wrist: a free arm, and one that is put somewhere
REACHING = 0.25  # seconds in which a hand leaves its style for where it is put
ELBOW_SHARE = 0.6  # of its style is left to the upper arm of a resting hand
GLANCE_SECONDS = 1.5  # a style may turn the head for about this long


def keep_feet(motion: Reading, styled: Pose, lifts: tuple[bool, bool]) -> Pose:
    """Every foot goes where it went, but swings as high as the style has it. `lifts` says which legs are styled."""
    before, after = motion.joints, forward(motion.rest[:BODY_JOINTS], styled)
    ankles = before.positions[:, pair("ankle")].copy()
    higher = after.positions[:, pair("ankle"), 2] - ankles[..., 2]
    feet = [pair("ankle"), pair("foot")]
    soles = (before.positions[:, feet, 2] - motion.rest[feet, 2]).min(1)
    clearance = np.maximum(soles - soles[:, ::-1], 0) * motion.level[:, None]
    lift = np.clip(higher - higher[:, ::-1], (LOWEST_SWING - 1) * clearance, MOST_LIFT) * motion.swinging
    ankles[..., 2] += smooth(lift, 0.06) * _aloft(motion) * lifts
    orientations = before.orientations[:, pair("ankle")]
    if all(lifts):
        return replant(motion.rest, styled, ankles, orientations, motion.pose)
    for side in np.flatnonzero(lifts):
        styled = reach(motion.rest, styled, LEGS[side], ankles[:, side], orientations[:, side])
    return styled


def _aloft(motion: Reading) -> Floats:
    """(T, 2) 0 on the ground, and 1 well into a swing. A foot's own speed changes too suddenly to serve."""
    free = np.pad(motion.swinging > PLANTED, ((FPS, FPS), (0, 0)), "edge")
    free[[0, -1]] = False
    return ease(np.column_stack([distance_transform_edt(foot) for foot in free.T])[FPS:-FPS], 0.5, LIFT_FRAMES)


def resting_hands(motion: Reading, busy: bool) -> Floats:
    """(T, 2) 1 for a hand that lies on or holds something: it is still, and does not simply hang.

    With `busy`, so is one that moves, unless its owner is walking.
    """
    wrists, shoulders = (motion.joints.positions[:, pair(name)] for name in ("wrist", "shoulder"))
    still = length(np.gradient(smooth(wrists, 0.05), axis=0)) * FPS < RESTING_SPEED
    still = binary_opening(np.pad(still, ((FPS, FPS), (0, 0)), "edge"), np.ones((frames(0.25), 1)))[FPS:-FPS]
    placed = ease(unit(shoulders - wrists)[..., 2], *HANGING) * np.maximum(still, busy * (1 - motion.stepping[:, None]))
    return 1 - gradual(1 - placed, REACHING)


def seated_hands(motion: Reading) -> Floats:
    """(T,) 1 from the start of sitting down, when the hands go to the thighs, until standing again."""
    return 1 - gradual(1 - motion.seated, REACHING)


def keep_hand(motion: Reading, styled: Pose, side: int, share: Floats) -> Pose:
    """Put a hand back where it was. Its elbow still points part of the way that the style has it."""
    arm, before = ARMS[side], motion.joints
    held = styled.with_rotations(arm.joints, motion.pose.rotations[:, arm.joints])
    held = held.blended(arm.root, styled.rotations[:, arm.root], ELBOW_SHARE)
    held = aim(motion.rest, held, arm, Aim(before.positions[:, arm.end], AS_IT_IS, before.orientations[:, arm.end]))
    return styled.blended(arm.joints, held.rotations[:, arm.joints], share[:, None])


def keep_gaze(motion: Reading, styled: Pose, share: Floats | float) -> Pose:
    """Bring the head's bearing back, but for glances; and by `share`, exactly where it pointed."""
    head = JOINT["head"]
    world = forward(motion.rest[:BODY_JOINTS], styled).orientations
    was, now = -motion.joints.orientations[:, head, :, 1], -world[:, head, :, 1]
    was_yaw, now_yaw = (bearing(each[:, head, :, 0]) for each in (motion.joints.orientations, world))
    astray = wrap(was_yaw - now_yaw)
    yaw = share * smooth(astray, 0.15) + (1 - share) * smooth(astray, GLANCE_SECONDS)
    yaw *= motion.standing + motion.seated
    pitch = smooth(np.arcsin(was[:, 2].clip(-1, 1)) - np.arcsin(now[:, 2].clip(-1, 1)), 0.15) * share
    return orient_head(motion.rest, styled, about(UP, yaw) @ about(-world[:, head, :, 0], pitch) @ world[:, head])
