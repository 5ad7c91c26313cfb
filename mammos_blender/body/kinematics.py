"""Poses, and where they put the joints and the skin."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..core.compiled import Floats2, Floats3, Floats4, Ints1, Ints2, kernel
from ..core.numeric import Bools, Floats, Ints
from ..core.tuple_math import applied, matrix, minus, plus, product, put, put_matrix, times, transposed, vector
from .rotations import mix, rotate
from .skeleton import OTHER_SIDE, PARENTS, Skin

Which = int | slice | Sequence[int]  # of the joints

_PARENTS = np.array(PARENTS)
_MIRROR = np.array([-1.0, 1.0, 1.0])


@dataclass(frozen=True, eq=False)
class Pose:
    """One pose, or with leading axes a motion or a batch."""

    pelvis: Floats  # (..., 3) metres, world space
    rotations: Floats  # (..., 55, 3, 3) each relative to its parent; the pelvis's relative to the world

    def __getitem__(self, index: int | slice | Ints) -> "Pose":
        return Pose(self.pelvis[index], self.rotations[index])

    def __len__(self) -> int:
        return len(self.pelvis)

    def paste(self, span: slice | Ints, part: "Pose") -> None:
        """Overwrite some frames, in place."""
        self.pelvis[span], self.rotations[span] = part.pelvis, part.rotations

    def stored(self) -> "Pose":
        """A copy that takes half the memory, for a crowd's motions to wait in."""
        return Pose(self.pelvis.copy(), self.rotations.astype(np.float32))

    def opened(self) -> "Pose":
        """A copy to work on, in double precision."""
        return Pose(self.pelvis.copy(), self.rotations.astype(float))

    def repeated(self, count: int) -> "Pose":
        """One pose, held for `count` frames."""
        return Pose(np.tile(self.pelvis, (count, 1)), np.tile(self.rotations, (count, 1, 1, 1)))

    def with_rotations(self, joints: Which, rotations: Floats) -> "Pose":
        """With those joints turned so instead."""
        changed = self.rotations.copy()
        changed[..., joints, :, :] = rotations
        return Pose(self.pelvis, changed)

    def blended(self, joints: Which, rotations: Floats, share: ArrayLike) -> "Pose":
        """With those joints part of the way to other rotations."""
        return self.with_rotations(joints, mix(self.rotations[..., joints, :, :], rotations, share))

    def moved(self, turn: Floats, shift: Floats) -> "Pose":
        """Turned about the world's origin, then shifted."""
        rotations = self.rotations.copy()
        rotations[..., 0, :, :] = turn @ rotations[..., 0, :, :]
        return Pose(rotate(turn, self.pelvis) + shift, rotations)

    def mirrored(self) -> "Pose":
        """Left for right, across the plane x = 0."""
        return Pose(self.pelvis * _MIRROR, self.rotations[..., OTHER_SIDE, :, :] * np.outer(_MIRROR, _MIRROR))

    def towards(self, other: "Pose", share: ArrayLike) -> "Pose":
        """Part of the way to another pose. `share` broadcasts against the leading axes."""
        share = np.asarray(share)[..., None]
        return Pose(self.pelvis + share * (other.pelvis - self.pelvis), mix(self.rotations, other.rotations, share))


def concatenated(motions: Sequence[Pose]) -> Pose:
    return Pose(np.concatenate([each.pelvis for each in motions]), np.concatenate([each.rotations for each in motions]))


@dataclass(frozen=True, eq=False)
class Joints:
    """A pose in world space."""

    positions: Floats  # (..., J, 3) metres
    orientations: Floats  # (..., J, 3, 3)

    def __getitem__(self, index: int | Ints | Bools) -> "Joints":
        return Joints(self.positions[index], self.orientations[index])


def forward(rest: Floats, pose: Pose) -> Joints:
    """Forward kinematics of the first `len(rest)` joints: pass `rest[:BODY_JOINTS]` to skip face and fingers."""
    rotations, shape = pose.rotations.reshape(-1, *pose.rotations.shape[-3:]), (*pose.pelvis.shape[:-1], len(rest), 3)
    if rotations.dtype != float:  # only these need converting
        rotations = rotations[:, : len(rest)]
    positions, orientations = _forward(rest, _PARENTS, pose.pelvis.reshape(-1, 3), rotations)
    return Joints(positions.reshape(shape), orientations.reshape(*shape, 3))


@kernel
def _forward(rest: Floats2, parents: Ints1, pelvis: Floats2, rotations: Floats4) -> tuple[Floats, Floats]:
    if len(rotations) != len(pelvis) or rotations.shape[1] < len(rest):
        raise ValueError("A pose needs a rotation for each joint in each frame")
    positions, orientations = np.empty((len(pelvis), len(rest), 3)), np.empty((len(pelvis), len(rest), 3, 3))
    for i in range(len(pelvis)):
        put(positions[i, 0], vector(pelvis[i]))
        put_matrix(orientations[i, 0], matrix(rotations[i, 0]))
        for joint in range(1, len(rest)):
            parent = parents[joint]
            above, bone = matrix(orientations[i, parent]), minus(vector(rest[joint]), vector(rest[parent]))
            put(positions[i, joint], plus(vector(positions[i, parent]), applied(above, bone)))
            put_matrix(orientations[i, joint], product(above, matrix(rotations[i, joint])))
    return positions, orientations


def from_world(orientations: Floats) -> Floats:
    """The relative rotations that give the first J joints these world orientations, (..., J, 3, 3)."""
    return _from_world(orientations.reshape(-1, *orientations.shape[-3:]), _PARENTS).reshape(orientations.shape)


@kernel
def _from_world(orientations: Floats4, parents: Ints1) -> Floats:
    rotations = orientations.copy()
    for i in range(len(rotations)):
        for joint in range(1, rotations.shape[1]):
            back = transposed(matrix(orientations[i, parents[joint]]))
            put_matrix(rotations[i, joint], product(back, matrix(orientations[i, joint])))
    return rotations


def skin_points(skin: Skin, joints: Joints) -> Floats:
    """(..., P, 3) by linear blend skinning."""
    positions = joints.positions.reshape(-1, len(PARENTS), 3)
    points = _skin(skin.joints, skin.weights, skin.offsets, positions, joints.orientations.reshape(*positions.shape, 3))
    return points.reshape(*joints.positions.shape[:-2], len(skin.joints), 3)


@kernel
def _skin(carriers: Ints2, weights: Floats2, offsets: Floats3, positions: Floats3, orientations: Floats4) -> Floats:
    points = np.empty((len(positions), len(carriers), 3))
    for i in range(len(positions)):
        for point in range(len(carriers)):
            total = 0.0, 0.0, 0.0
            for k in range(carriers.shape[1]):
                if weights[point, k] != 0:
                    joint = carriers[point, k]
                    offset = applied(matrix(orientations[i, joint]), vector(offsets[point, k]))
                    total = plus(total, times(plus(vector(positions[i, joint]), offset), weights[point, k]))
            put(points[i, point], total)
    return points
