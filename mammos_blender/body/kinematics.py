"""Poses, and where they put the joints and the skin."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..numeric import Floats, Ints
from .rotations import inverse, mix, rotate
from .skeleton import OTHER_SIDE, PARENTS, Skin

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

    def paste(self, span: slice, part: "Pose") -> None:
        """Overwrite some frames, in place."""
        self.pelvis[span], self.rotations[span] = part.pelvis, part.rotations

    def repeated(self, count: int) -> "Pose":
        """One pose, held for `count` frames."""
        return Pose(np.tile(self.pelvis, (count, 1)), np.tile(self.rotations, (count, 1, 1, 1)))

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


@dataclass(frozen=True, eq=False)
class Joints:
    """A pose in world space."""

    positions: Floats  # (..., J, 3) metres
    orientations: Floats  # (..., J, 3, 3)


def forward(rest: Floats, pose: Pose) -> Joints:
    """Forward kinematics of the first `len(rest)` joints: pass `rest[:BODY_JOINTS]` to skip face and fingers."""
    positions, orientations = [pose.pelvis], [pose.rotations[..., 0, :, :]]
    for joint, parent in enumerate(PARENTS[1 : len(rest)], 1):
        positions.append(positions[parent] + orientations[parent] @ (rest[joint] - rest[parent]))
        orientations.append(orientations[parent] @ pose.rotations[..., joint, :, :])
    return Joints(np.stack(positions, -2), np.stack(orientations, -3))


def from_world(orientations: Floats) -> Floats:
    """The relative rotations that give the first J joints these world orientations, (..., J, 3, 3)."""
    parents = list(PARENTS[1 : orientations.shape[-3]])
    below = inverse(orientations[..., parents, :, :]) @ orientations[..., 1:, :, :]
    return np.concatenate([orientations[..., :1, :, :], below], -3)


def skin_points(skin: Skin, joints: Joints) -> Floats:
    """(..., P, 3) by linear blend skinning, as one matrix product over all frames."""
    count = len(skin.joints)
    binding = np.zeros((count, len(PARENTS), 4))
    weighted = skin.weights[..., None] * np.concatenate([skin.offsets, np.ones((count, 4, 1))], -1)
    np.add.at(binding, (np.arange(count)[:, None], skin.joints), weighted)
    transforms = np.concatenate([joints.orientations, joints.positions[..., None]], -1)
    return np.tensordot(transforms, binding, ([-3, -1], [1, 2])).swapaxes(-1, -2)
