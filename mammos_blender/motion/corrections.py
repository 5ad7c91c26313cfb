"""Small corrections to a motion, by linear least squares over all of its frames at once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.linalg import solveh_banded

from ..body.ik import ARMS, LEGS
from ..body.kinematics import Pose
from ..body.nudges import FREEDOMS, nudged
from ..body.skeleton import BODY_JOINTS, JOINTS
from ..numeric import Floats, Ints

ACTIVE_SET_ROUNDS = 4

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
        return replace(self, amount=self.amount + (self.slope * correction[self.frame]).sum(-1))

    def weighted(self, weight: Floats | float) -> "Rows":
        return Rows(self.frame, self.slope * np.reshape(weight, (-1, 1)), self.amount * weight, self.at_least)


def corrected(pose: Pose, correction: Floats) -> Pose:
    change = np.zeros((len(pose), FREEDOMS))
    change[:, FREE] = correction
    return nudged(pose, change)


def _normal_equations(wishes: Sequence[Rows], guess: Floats) -> tuple[Floats, Floats]:
    """(F, D, D) and (F, D), leaving out the inequalities that `guess` already meets."""
    count, size = guess.shape
    frame, slope, amount = (np.concatenate([getattr(r, name) for r in wishes]) for name in ("frame", "slope", "amount"))
    loose = np.concatenate([np.full(len(rows.frame), rows.at_least) for rows in wishes])
    kept = np.flatnonzero(~loose | ((slope * guess[frame]).sum(-1) < amount))
    kept = kept[np.argsort(frame[kept], kind="stable")]
    blocks, pulls = np.zeros((count, size, size)), np.zeros((count, size))
    for index, rows in enumerate(np.split(kept, np.searchsorted(frame[kept], np.arange(1, count)))):
        blocks[index], pulls[index] = slope[rows].T @ slope[rows], slope[rows].T @ amount[rows]
    return blocks, pulls


def solve(wishes: Sequence[Rows], places: Ints, grid: int, start: Floats, prior: float, smoothness: float) -> Floats:
    """The (F, D) correction that best meets the wishes, searched for from `start`.

    `prior` charges for its size and `smoothness` for its acceleration. `places` are the frames' positions among `grid`
    even moments; at the other moments the correction counts as zero, so it fades in and out.
    """
    count, size = start.shape
    steady = np.zeros((2 * size + 1, count * size))  # the lower bands of a symmetric matrix
    second = sparse.diags([1.0, -2.0, 1.0], [0, 1, 2], (grid - 2, grid), "csc")[:, places]
    in_time = smoothness**2 * (second.T @ second) + prior**2 * sparse.identity(count)
    for skip in range(3):
        steady[skip * size, : (count - skip) * size] = np.outer(in_time.diagonal(skip), STIFFNESS**2).ravel()

    below, column = np.tril_indices(size)
    guess = start
    for _ in range(ACTIVE_SET_ROUNDS):
        blocks, pulls = _normal_equations(wishes, guess)
        bands = steady.copy()
        bands.reshape(-1, count, size)[below - column, :, column] += blocks[:, below, column].T
        guess = solveh_banded(bands, pulls.ravel(), overwrite_ab=True, lower=True, check_finite=False).reshape(
            count, size
        )
    return guess
