"""Looking at what one is doing."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ....body.kinematics import Pose, forward
from ....body.rotations import inverse, mix, rotate
from ....body.skeleton import BODY_JOINTS, JOINT, Body, pair
from ....core.numeric import Floats, arctan2, ease, frames, length
from ....motion.curves import smooth
from ....motion.gaze import EYE_LIMITS, NECK_UP, NECK_YAW, aiming, orient_head
from ..behaviors.rigid import moved

AHEAD = frames(1.3)  # the eyes are on a thing before the hand is
LINGERING = frames(0.9)
TURNING = frames(0.75)
NECK_DOWN = np.radians(30)
HEAD_SHARES = (0.9, 0.62)  # of the yaw and of the pitch; the eyes do the rest


def watch(body: Body, motion: Pose, spells: Sequence[Sequence[tuple[int, Floats, Floats]]], told: Floats) -> Pose:
    """Each spell has the looks of one act: a frame, and a point with the (T, 4, 4) frames of its space.

    Looks that run over an end of the motion are fully on there. They give way as far as one is `told` (T,) to look
    elsewhere.
    """
    time, head, motion = np.arange(len(motion)), JOINT["head"], motion.opened()
    for looks in spells:
        first, last = max(looks[0][0] - AHEAD, 0), min(looks[-1][0] + LINGERING, len(motion) - 1)
        if last - first < 2:
            continue
        span = slice(first, last + 1)
        weight = np.maximum(ease(time[span], first, first + TURNING), looks[0][0] < 0)
        weight *= np.maximum(ease(time[span], last, last - TURNING), looks[-1][0] >= len(motion) - 1)
        weight *= 1 - told[span]
        target = moved(looks[0][1][span], looks[0][2])
        for (before, *_), (frame, space, point) in pairwise(looks):
            target = target + ease(time[span], before - 1, frame)[:, None] * (moved(space[span], point) - target)

        joints = forward(body.rest[:BODY_JOINTS], motion[span])
        chest = joints.orientations[:, JOINT["spine3"]]
        sight = target - joints.positions[:, head] - 0.05 * chest[..., 2]
        angles = np.clip(HEAD_SHARES * _angles(chest, sight), (-NECK_YAW, -NECK_DOWN), (NECK_YAW, NECK_UP))
        face = mix(joints.orientations[:, head], chest @ aiming(smooth(angles, 0.12)), weight)
        eyes = aiming(np.clip(_angles(face, sight), *EYE_LIMITS))[:, None]
        looking = orient_head(body.rest, motion[span], face)
        motion.paste(span, looking.blended(pair("eye_smplhf"), eyes, weight[:, None]))
    return motion


def _angles(axes: Floats, sight: Floats) -> Floats:
    """(N, 2) yaw and pitch. What is straight overhead or underfoot has no yaw to speak of."""
    x, y, z = rotate(inverse(axes), sight).T
    return np.column_stack([arctan2(x, np.maximum(-y, 0) + 0.15 * length(sight)), arctan2(z, np.hypot(x, y))])
