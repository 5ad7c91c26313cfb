"""What sets people with no style apart: a gait, a posture, and strides that never quite repeat."""

import numpy as np

from ...body.kinematics import Pose
from ...body.rotations import chained, from_vector, inverse, to_vector
from ...body.skeleton import JOINT, Body, Gait, pair
from ...core.numeric import FPS, Floats
from ..curves import SPINE, smooth
from ..life.ifs import Variation, repeats
from .reading import Reading, bouts

PACE, STEP_TIME, WIDTH = (0.93, 1.08), (0.975, 1.025), (0.95, 1.35)
AGES = (4, 14, 60, 90)  # years, at which these hold. What follows from the length of the legs is not among them.
AGED_PACE, AGED_STEP_TIME, AGED_WIDTH = (1.05, 1, 1, 0.7), (0.97, 1, 1, 0.94), (1.1, 1, 1, 1.25)
AGED_SWING, AGED_STOOP = (1.15, 1, 1, 0.6), (-2, 0, 0, 20)  # a factor, and degrees
# Degrees, the least and the most.
SLOUCH = (-4, 8)  # over the spine; the neck lifts the head again
SHOULDERS_FORWARD, SHOULDERS_UP = (-4, 7), (-3, 3)
ARMS_OUT, ELBOWS_BENT = (0, 4), (0, 16)
# Factors on the swing of each group of joints.
SWINGS = [
    ([JOINT["left_shoulder"], JOINT["left_elbow"]], (0.85, 1.15)),
    ([JOINT["right_shoulder"], JOINT["right_elbow"]], (0.85, 1.15)),
    (SPINE, (0.7, 1.4)),
]
BOTH_ARMS = (0.75, 1.3)
STRIDE_TO_STRIDE = Variation(scale=(0.7, 1.3), lower=0.85, upper=1.15)
FAINT = 1e-6  # a smaller share of a habit is none
SWING_SECONDS = 0.45  # slower change than this is not swing


def own_gait(body: Body, rng: np.random.Generator) -> Gait:
    aged = (_by_age(body, each) for each in (AGED_PACE, AGED_STEP_TIME, AGED_WIDTH))
    return Gait(*(factor * rng.uniform(*span) for factor, span in zip(aged, (PACE, STEP_TIME, WIDTH), strict=True)))


def _by_age(body: Body, values: tuple[float, ...]) -> float:
    """The elderly style has all that already."""
    return values[1] if body.age is None or body.style == "elderly" else float(np.interp(body.age, AGES, values))


def _posture(body: Body, rng: np.random.Generator) -> dict[int, Floats]:
    """A rotation vector for each joint, on its parent's side."""
    slouch, forward, up, out, bent = (
        np.radians(rng.uniform(*span)) for span in (SLOUCH, SHOULDERS_FORWARD, SHOULDERS_UP, ARMS_OUT, ELBOWS_BENT)
    )
    slouch += np.radians(_by_age(body, AGED_STOOP))
    shares = {"spine1": 0.15, "spine2": 0.35, "spine3": 0.5, "neck": 0.3, "head": -1.1}
    turns = {JOINT[name]: np.array([share * slouch, 0, 0]) for name, share in shares.items()}
    left = {"collar": (0, -up, -forward), "shoulder": (bent / 4 - slouch, up - out, forward), "elbow": (0, 0, -bent)}
    for name, vector in left.items():
        turns |= dict(zip(pair(name), np.array(vector) * [[1, 1, 1], [1, -1, -1]], strict=True))
    return turns


def _stride_gains(motion: Reading, rng: np.random.Generator) -> Floats:
    """(T, groups): the person's own size of each swing is the theme, and each stride is one repeat of it."""
    theme = np.array([rng.uniform(*span) for _, span in SWINGS])
    theme[:2] *= rng.uniform(*BOTH_ARMS)
    strides = [0, *(frame for bout in bouts(motion) for frame in bout.landings[1::2])]
    gains = np.array([gain for gain, _ in zip(repeats(theme, STRIDE_TO_STRIDE, rng), strides, strict=False)])
    now = np.arange(len(motion.pose))
    return smooth(np.column_stack([np.interp(now, strides, column) for column in gains.T]), 6 / FPS)


def with_habits(body: Body, motion: Reading, allowed: Floats, rng: np.random.Generator) -> Pose:
    """Only the upper body of someone on their feet changes, so every contact stays."""
    rotations, posture, gains = motion.pose.rotations.copy(), _posture(body, rng), _stride_gains(motion, rng)
    gains[:, :2] *= _by_age(body, AGED_SWING)
    walking, upright = (np.argwhere(share * allowed > FAINT) for share in (motion.stepping, motion.standing))
    for (joints, _), gain in zip(SWINGS, gains.T, strict=True):
        steady = from_vector(smooth(to_vector(rotations[:, joints]), SWING_SECONDS)[walking[:, 0]])
        swing = to_vector(chained(rotations[walking, joints], inverse(steady)))
        size = 1 + (gain - 1) * motion.stepping * allowed
        rotations[walking, joints] = chained(from_vector(swing * size[walking, None]), steady)
    joints, vectors = list(posture), np.array(list(posture.values()))
    turns = from_vector((motion.standing * allowed)[upright, None] * vectors)
    rotations[upright, joints] = chained(turns, rotations[upright, joints])
    return Pose(motion.pose.pelvis, rotations)
