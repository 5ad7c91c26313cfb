"""Small corrections to a motion, by linear least squares over all of its frames at once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.linalg import solveh_banded

from ..body.ik import ARMS, LEGS
from ..body.kinematics import Joints, Pose
from ..body.rotations import from_vector
from ..body.skeleton import BODY_JOINTS, JOINTS, PARENTS
from ..numeric import Floats, Ints

ACTIVE_SET_ROUNDS = 4

# How much each joint resists, per radian. Arms give way before the trunk does.
_STIFFNESS = {"pelvis": 4, "spine": 3, "neck": 2, "head": 2, "collar": 2.5, "shoulder": 0.8, "elbow": 0.6, "wrist": 0.6}
_STIFFNESS |= {"hip": 0.7, "knee": 0.5, "ankle": 0.5}
_SHIFT_STIFFNESS = 7  # per metre of the pelvis
_HINGES = {limb.middle: [limb.hinge] for limb in (*LEGS, *ARMS)}
_TURNS = [
    (joint, axis, stiffness)
    for joint, name in enumerate(JOINTS[:BODY_JOINTS])
    for part, stiffness in _STIFFNESS.items()
    if part in name
    for axis in _HINGES.get(joint, np.eye(3).tolist())
]
_JOINT = np.array([joint for joint, _, _ in _TURNS])
_AXIS = np.array([axis for _, axis, _ in _TURNS], float)  # in the parent's frame

# A correction is a shift of the pelvis, then a turn about each axis.
STIFFNESS = np.array([_SHIFT_STIFFNESS] * 3 + [stiffness for _, _, stiffness in _TURNS])


def _carries(joint: int, below: int) -> bool:
    return below >= 0 and (joint == below or _carries(joint, PARENTS[below]))


_CARRIES = np.array([[_carries(joint, below) for joint in _JOINT] for below in range(BODY_JOINTS)], float)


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


class Slopes:
    """How points and orientations of posed frames change with a correction."""

    def __init__(self, joints: Joints) -> None:
        parents = joints.orientations[:, np.array(PARENTS)[_JOINT]]
        parents[:, _JOINT == 0] = np.eye(3)
        self._axes = np.einsum("fdij,dj->fdi", parents, _AXIS)
        self._moments = np.cross(joints.positions[:, _JOINT], self._axes)

    def of_point(self, frame: Ints, joint: Ints, point: Floats, along: Floats) -> Floats:
        """(N, D): the movement along a direction of points that a joint carries."""
        turns = np.einsum("ndi,ni->nd", self._axes[frame], np.cross(point, along))
        turns += np.einsum("ndi,ni->nd", self._moments[frame], along)
        return np.concatenate([along, turns * _CARRIES[joint]], -1)

    def of_orientation(self, frame: Ints, joint: int) -> Floats:
        """(N, 3, D): the turn of a joint about each of the world's axes."""
        return np.pad(self._axes[frame].swapaxes(1, 2) * _CARRIES[joint], ((0, 0), (0, 0), (3, 0)))


def corrected(pose: Pose, correction: Floats) -> Pose:
    vectors = np.zeros((BODY_JOINTS, len(pose), 3))
    np.add.at(vectors, _JOINT, correction[:, 3:].T[..., None] * _AXIS[:, None])
    rotations = pose.rotations.copy()
    rotations[:, :BODY_JOINTS] = from_vector(vectors.swapaxes(0, 1)) @ rotations[:, :BODY_JOINTS]
    return Pose(pose.pelvis + correction[:, :3], rotations)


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
