"""Small corrections to a motion, by linear least squares over all of its frames at once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement

import numpy as np
from scipy.linalg import solveh_banded

from ..body.ik import ARMS, LEGS
from ..body.kinematics import Pose
from ..body.nudges import FREEDOMS, nudged
from ..body.skeleton import BODY_JOINTS, JOINTS
from ..core.compiled import Bools1, Floats1, Floats2, Ints1, kernel
from ..core.numeric import Floats, Ints

ACTIVE_SET_ROUNDS = 4
SETTLED = 0.05  # weighted; a round is the last if it misjudged no limit by more, which is about a millimetre

# How much each joint resists, per radian. Arms give way before the trunk does.
_STIFFNESS = {"pelvis": 4, "spine": 3, "neck": 2, "head": 2, "collar": 2.5, "shoulder": 0.8, "elbow": 0.6, "wrist": 0.6}
_STIFFNESS |= {"hip": 0.7, "knee": 0.5, "ankle": 0.5}
_SHIFT_STIFFNESS = 7  # per metre of the pelvis
_HINGES = {limb.middle: np.abs(limb.hinge) for limb in (*LEGS, *ARMS)}
_TURNS = [
    sum(stiffness for part, stiffness in _STIFFNESS.items() if part in name) * _HINGES.get(joint, np.ones(3))
    for joint, name in enumerate(JOINTS[:BODY_JOINTS])
]
_EVERY = np.concatenate([[_SHIFT_STIFFNESS] * 3, *_TURNS])
FREE = np.flatnonzero(_EVERY)  # of a change's freedoms, those that a correction has: knees and elbows only hinge
STIFFNESS = _EVERY[FREE]


@dataclass(frozen=True, eq=False)
class Rows:
    """Wishes that `slope @ correction[frame]` be `amount`, or with `at_least`, no less than it."""

    frame: Ints  # (N,)
    slope: Floats  # (N, D)
    amount: Floats  # (N,)
    at_least: bool = False

    def measured_at(self, correction: Floats) -> "Rows":
        """The same wishes for a whole correction, where these were taken with `correction` already applied."""
        return replace(self, amount=self.amount + _made(self.frame, self.slope, correction))

    def weighted(self, weight: Floats | float) -> "Rows":
        return Rows(self.frame, self.slope * np.reshape(weight, (-1, 1)), self.amount * weight, self.at_least)


def corrected(pose: Pose, correction: Floats) -> Pose:
    change = np.zeros((len(pose), FREEDOMS))
    change[:, FREE] = correction
    return nudged(pose, change)


@kernel
def _made(frame: Ints1, slope: Floats2, correction: Floats2) -> Floats:
    """(N,) what a correction makes of each row."""
    made = np.zeros(len(frame))
    for row in range(len(frame)):
        for freedom in range(slope.shape[1]):
            made[row] += slope[row, freedom] * correction[frame[row], freedom]
    return made


@kernel
def _normal_equations(
    frame: Ints1, slope: Floats2, amount: Floats1, kept: Bools1, in_time: Floats2, stiffness: Floats1
) -> tuple[Floats, Floats]:
    """The lower bands of the matrix, transposed, and the right side. `in_time` (F, 3) joins a frame to the next two."""
    size = len(stiffness)
    bands, pulls = np.zeros((len(in_time) * size, 2 * size + 1)), np.zeros(len(in_time) * size)
    for place in range(len(bands)):
        for skip in range(3):
            bands[place, skip * size] = in_time[place // size, skip] * stiffness[place % size] ** 2
    used = np.empty(size, np.int64)
    for row in range(len(frame)):
        if kept[row]:
            count, first = 0, frame[row] * size
            for freedom in range(size):
                used[count] = freedom
                count += slope[row, freedom] != 0
            for i in range(count):
                pulls[first + used[i]] += slope[row, used[i]] * amount[row]
                for j in range(i, count):
                    bands[first + used[i], used[j] - used[i]] += slope[row, used[i]] * slope[row, used[j]]
    return bands, pulls


def _in_time(moments: Floats, spans: Floats, prior: float, smoothness: float) -> Floats:
    """(F, 3) the charge for size and acceleration, as the diagonals of a matrix over all but four of the moments."""
    before, after = np.diff(moments[:-1]), np.diff(moments[1:])
    bends = np.nan_to_num([1 / before, -1 / before - 1 / after, 1 / after] / np.sqrt((before + after) / 2))
    diagonals = np.zeros((len(moments), 3))
    for one, other in combinations_with_replacement(range(3), 2):
        diagonals[one : len(moments) - 2 + one, other - one] += smoothness**2 * bends[one] * bends[other]
    diagonals[2:-2, 0] += prior**2 * spans
    return diagonals[2:-2]


def solve(wishes: Sequence[Rows], moments: Floats, start: Floats, prior: float, smoothness: float) -> Floats:
    """The (F, D) correction that best meets the wishes, searched for from `start`.

    `prior` charges for its size and `smoothness` for its acceleration. `moments` are the frames' times, with two more
    at each end, at which the correction counts as zero, so that it fades in and out. Those are NaN where it need not.
    """
    frame, slope, amount = (np.concatenate([getattr(r, name) for r in wishes]) for name in ("frame", "slope", "amount"))
    loose = np.concatenate([np.full(len(rows.frame), rows.at_least) for rows in wishes])
    spans = np.nan_to_num(np.gradient(moments)[2:-2], nan=1.0)  # the time that each frame stands for
    in_time, heed = _in_time(moments, spans, prior, smoothness), np.sqrt(spans)[frame]
    slope *= heed[:, None]
    amount *= heed

    guess, lack = start, amount - _made(frame, slope, start)
    for _ in range(ACTIVE_SET_ROUNDS):
        kept = ~loose | (lack > 0)
        bands, pulls = _normal_equations(frame, slope, amount, kept, in_time, STIFFNESS)
        guess = solveh_banded(bands.T, pulls, overwrite_ab=True, lower=True, check_finite=False).reshape(start.shape)
        lack = amount - _made(frame, slope, guess)
        if (np.where(kept, -lack, lack) / heed)[loose].max(initial=0) < SETTLED:
            break
    return guess
