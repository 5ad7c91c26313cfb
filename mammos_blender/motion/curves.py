"""Curves over time, and adding them to a motion. The frame is always the first axis."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d, minimum_filter1d

from ..body.kinematics import Pose
from ..body.rotations import from_six, to_six
from ..body.skeleton import JOINT
from ..core.compiled import Floats3, Floats4, Ints1, kernel
from ..core.numeric import FPS, Floats, ease, frames
from ..core.tuple_math import matrix, product, put_matrix, turn_by, vector

SPINE = [JOINT["spine1"], JOINT["spine2"], JOINT["spine3"]]


def smooth(curve: Floats, seconds: float) -> Floats:
    """A Gaussian blur with that standard deviation."""
    return gaussian_filter1d(curve, seconds * FPS, axis=0, mode="nearest")


def gradual(share: Floats, seconds: float) -> Floats:
    """A smooth curve that is nowhere much above `share`: it falls ahead of each dip, and rises after it."""
    return smooth(minimum_filter1d(share, 2 * frames(1.8 * seconds) + 1, axis=0, mode="nearest"), 0.8 * seconds)


def later(curve: Floats, seconds: float) -> Floats:
    """The same curve, delayed; a negative time brings it forward."""
    return curve[np.clip(np.arange(len(curve)) - frames(seconds), 0, len(curve) - 1)]


def noise(count: int, channels: int, seconds: float, rng: np.random.Generator) -> Floats:
    """(count, channels) of Gaussian noise, blurred over `seconds`, with a standard deviation of one."""
    margin = frames(4 * seconds)
    blurred = smooth(rng.standard_normal((count + 2 * margin, channels)), seconds)
    return blurred[margin : margin + count] * np.sqrt(2 * np.sqrt(np.pi) * seconds * FPS)


def window(count: int, start: int, end: int, seconds: float) -> Floats:
    """1 from `start` to `end`, easing to 0 just inside both. The story's own first and last frames need no easing."""
    time, fade = np.arange(count), frames(seconds)
    rise = ease(time, start, start + fade) if start > 0 else np.ones(count)
    return rise * ease(time, end, end - fade) if end < count - 1 else rise


def spells(start: int, end: int, seconds: tuple[float, float], rng: np.random.Generator) -> Iterator[slice]:
    """Cut the frames from `start` to `end` into spells whose lengths are drawn from a range."""
    while start < end:
        stop = min(start + frames(rng.uniform(*seconds)), end)
        yield slice(start, stop)
        start = stop


def soft_positive(values: Floats, width: float) -> Floats:
    """max(values, 0) with its corner rounded off, so that meeting a limit does not jolt a limb."""
    return np.where(values > width, values, np.maximum(values + width, 0) ** 2 / (4 * width))


def at(pose: Pose, times: Floats) -> Pose:
    """The motion at fractional frames."""
    now = np.arange(len(pose))
    return Pose(CubicSpline(now, pose.pelvis)(times), from_six(CubicSpline(now, to_six(pose.rotations))(times)))


def turned(motion: Pose, joints: Sequence[int], vectors: Floats) -> Pose:
    """The motion with those joints turned further by (T, joints, 3) rotation vectors, each in its own frame."""
    vectors = np.broadcast_to(vectors, (len(motion), len(joints), 3))
    return Pose(motion.pelvis, _turned(motion.rotations, np.array(joints), vectors))


@kernel
def _turned(rotations: Floats4, joints: Ints1, vectors: Floats3) -> Floats:
    result = rotations.copy()
    for i in range(len(result)):
        for k, joint in enumerate(joints):
            put_matrix(result[i, joint], product(matrix(rotations[i, joint]), turn_by(vector(vectors[i, k]))))
    return result
