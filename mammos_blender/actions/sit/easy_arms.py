"""Keeping an arm that is led by its hand well inside what its joints can do."""

from dataclasses import replace

from ...body.ik import ARMS
from ...body.kinematics import Pose, forward
from ...body.limbs import Aim
from ...body.ranges import RANGES
from ...body.skeleton import SIDES
from ...core.numeric import Floats, length
from ...motion.curves import soft_positive

NEAREST = 0.36  # of an arm's length from shoulder to wrist, at which the elbow is folded by about 140 degrees
WRIST_SWING = 78  # degrees, as in `Range`


def clear_of_shoulder(rest: Floats, motion: Pose, side: int, wish: Aim) -> Aim:
    """A hand that would pass close under its shoulder goes round to the side, at the same height."""
    arm, outwards = ARMS[side], (1 - 2 * side) * motion.rotations[:, 0, :, 0]
    offset = wish.target - forward(rest[: arm.root + 1], motion).positions[:, arm.root]
    lack = soft_positive(NEAREST * arm.length(rest) - length(offset), 0.02)
    return replace(wish, target=wish.target + 2 * lack[:, None] * outwards)


def with_easy_wrist(motion: Pose, side: int) -> Pose:
    limits = replace(RANGES[f"{SIDES[side]} wrist"], swing=WRIST_SWING)
    return motion.with_rotations([ARMS[side].end], limits.eased(motion.rotations)[:, None])
