"""Planting feet whose prints are known only from the motion itself."""

from itertools import pairwise

import numpy as np

from ...body.kinematics import Pose
from ...body.rotations import rotate, to_vector
from ...body.skeleton import pair
from ...core.numeric import UP, Bools, Floats, ease, length, runs
from ..gait.foot_lock import Feet, plant

PLANTED = 0.4  # `Reading.swinging` is less than this
# A knee's bend in the source, and the least that it may have afterwards. One that straightened further would snap.
BENDS = np.radians([[0, 14, 46], [0, 14, 30]])


def replant(rest: Floats, pose: Pose, ankles: Floats, soles: Floats, source: Pose) -> Pose:
    """Bend the legs to (T, 2) ankles and their orientations. The toes stay as they are."""
    least = np.interp(length(to_vector(source.rotations[:, pair("knee")])), BENDS[0], BENDS[1])
    planted = plant(rest, pose, Feet(ankles, soles, np.zeros_like(least), least))
    planted.rotations[:, pair("foot")] = pose.rotations[:, pair("foot")]
    return planted


def unslid(rest: Floats, ankles: Floats, soles: Floats, planted: Bools, laid: Bools) -> Floats:
    """(T, 2, 3) level shifts that hold each `laid` print still: by the heel until the foot is flat, then the ball."""
    ankle, ball = (rest[pair(name)] for name in ("ankle", "foot"))
    balls = ankles + rotate(soles, ball - ankle)
    on_ball = ease((ankles - balls)[1:, :, 2] - (ankle - ball)[:, 2], -0.005, 0.005)[..., None]
    slides = (on_ball * np.diff(balls, axis=0) + (1 - on_ball) * np.diff(ankles, axis=0)) * (1 - UP)
    slid = np.concatenate([np.zeros((1, 2, 3)), np.cumsum(slides * laid[1:, None, None], 0)])
    shifts = np.zeros_like(ankles)
    for side in (0, 1):
        stances = runs(planted[:, side] | ~laid)
        for start, end in stances:
            still = slid[start:end, side]
            kept = ~laid[start:end]
            shifts[start:end, side] = (still[kept] if kept.any() else still).mean(0) - still
        for (_, lift), (land, _) in pairwise(stances):
            between = ease(np.arange(lift, land), lift - 1, land)[:, None]
            shifts[lift:land, side] = shifts[lift - 1, side] + between * (shifts[land, side] - shifts[lift - 1, side])
    return shifts
