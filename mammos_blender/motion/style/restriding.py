"""Pace and stride for a finished motion. It keeps its path, and is given new footsteps along it.

People whom we animate need none of this: their `Gait` goes into the plan.
"""

import numpy as np
from scipy.interpolate import CubicSpline, PchipInterpolator

from ...body.kinematics import Pose
from ...body.rotations import from_six, inverse, rotate, to_six
from ...body.skeleton import pair
from ...core.numeric import UP, Floats, ease
from ..curves import at, smooth
from .footing import PLANTED, replant, unslid
from .reading import Bout, Reading, Rhythm, bouts, read, timing_of

STRIDES = (0.33, 1.25)  # the least and the most that a step's length is multiplied by
PACES = (0.35, 1.5)  # and a walk's speed
TRAVELS = 0.1  # leg lengths a step; less is a walk on the spot
FEWEST_STEPS = 3
MOST_LIMP = 0.3


def retime(rest: Floats, pose: Pose, wanted: Rhythm | None, strength: float, pace: bool) -> Pose:
    """Steps as long and as uneven as `wanted` has them; with `pace` as quick too, which changes the length."""
    if wanted is None or strength == 0:
        return pose
    motion = read(rest, pose)
    own = timing_of(motion)
    if own is None:
        return pose
    stride = 1.0
    if min(own.step_length, wanted.step_length) > TRAVELS:
        stride = float(np.clip(wanted.step_length / own.step_length, *STRIDES)) ** strength
        pose = _restride(motion, stride, strength * float(np.clip(wanted.limp - own.limp, -MOST_LIMP, MOST_LIMP)))
    if not pace:
        return pose
    speed = np.clip(stride * (own.step_seconds / wanted.step_seconds) ** strength, *PACES)
    clock = np.cumsum(speed ** -smooth(motion.stepping, 0.2))
    clock -= clock[0]
    return at(pose, np.interp(np.linspace(0, clock[-1], round(clock[-1]) + 1), clock, np.arange(len(pose))))


def _recut(bout: Bout, stride: float, limp: float) -> tuple[Floats, Floats, Floats]:
    """For each frame of a walk: two frames in the gait's new phase (N, 2), the later one's share, and the step's scale.

    A walk gains or loses whole strides, so both of its ends stay as they are. It does so evenly, by fading all the
    time from one of its own strides into the next.
    """
    steps = len(bout.landings) - 1
    counted = np.arange(steps + 1)
    phase = PchipInterpolator(bout.landings, counted)(np.arange(bout.landings[0], bout.landings[-1] + 1))
    inside = ease(phase, 0, 1.2) * ease(phase, steps, steps - 1.2)
    strides = round((1 / stride - 1) * inside.mean() * steps / 2)
    gained = strides * np.cumsum(inside * np.gradient(phase))
    gained = gained / (inside * np.gradient(phase)).sum()
    scale = 1 / (1 + 2 * np.gradient(gained) / np.gradient(phase))
    new = phase + 2 * gained
    new -= limp / 2 * inside * np.cos(np.pi * (new + bout.sides[0]))  # the left foot lands late, the right early
    later = new - 2 * np.floor(gained)
    sources = PchipInterpolator(counted, bout.landings)(np.clip(np.column_stack([later - 2, later]), 0, steps))
    return sources, 1 - ease(gained % 1), scale


def _restride(motion: Reading, stride: float, limp: float) -> Pose:
    count = len(motion.pose)
    sources, share, scale = np.tile(np.arange(count, dtype=float)[:, None], 2), np.ones(count), np.ones(count)
    recut = np.zeros(count, bool)
    for bout in bouts(motion):
        span = slice(bout.landings[0], bout.landings[-1] + 1)
        if len(bout.landings) > FEWEST_STEPS and motion.level[span].min() > 0.5:
            sources[span], share[span], scale[span] = _recut(bout, stride, limp)
            recut[span] = True
    if not recut.any():
        return motion.pose

    def replayed(values: Floats) -> Floats:
        both = CubicSpline(np.arange(count), values)(sources)
        return np.einsum("ts,ts...->t...", np.column_stack([1 - share, share]), both)

    back, turn = inverse(motion.turn), motion.turn
    local = Pose(rotate(back, motion.pose.pelvis - motion.origin), motion.pose.moved(back, 0 * UP).rotations)
    pose = Pose(replayed(local.pelvis), from_six(replayed(to_six(local.rotations)))).moved(turn, motion.origin)
    soles = turn[:, None] @ from_six(replayed(to_six(back[:, None] @ motion.joints.orientations[:, pair("ankle")])))
    feet = replayed(motion.feet) * motion.leg
    feet[..., 1] *= scale[:, None]
    ankles = motion.origin[:, None] + rotate(turn[:, None], feet)
    ankles += unslid(motion.rest, ankles, soles, replayed(motion.swinging) < PLANTED, recut)
    return replant(motion.rest, pose, ankles, soles, pose)
