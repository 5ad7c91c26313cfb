"""A motion as the networks see it: for each body part, sign-continuous quaternions and a share of the hips' place."""

from dataclasses import dataclass

import numpy as np

from ...body.rotations import from_quaternion, inverse, to_quaternion, unflipped
from ...body.skeleton import BODY_JOINTS, JOINT, SIDES, pair
from ...core.numeric import Floats, unit
from .reading import Reading

HIPS_GAIN = 2.0  # the hips' place is in leg lengths times this, so that a bounce counts beside a swing


@dataclass(frozen=True)
class BodyPart:
    joints: tuple[int, ...]
    hips: tuple[int, ...] = ()  # the axes of the hips' place that move with it


def _part(side: str, names: str, hips: tuple[int, ...] = ()) -> BodyPart:
    return BodyPart(tuple(JOINT[side + name] for name in names.split()), hips)


PART = {
    "trunk": _part("", "pelvis spine1 spine2 spine3", (0, 1)),
    "head": _part("", "neck head"),
    **{f"{side}_arm": _part(f"{side}_", "collar shoulder elbow wrist") for side in SIDES},
    **{f"{side}_leg": _part(f"{side}_", "hip knee ankle", (2,)) for side in SIDES},
}
# These are taken in the track's frame and not the pelvis's, so that one part's style holds whatever the others do.
ROOTED = [0, JOINT["spine1"], *pair("hip")]


@dataclass(frozen=True, eq=False)
class Figuring:
    """A pose or a motion without its place and heading."""

    rotations: Floats  # (..., 22, 3, 3) relative to the parent, or for ROOTED joints to the track
    hips: Floats  # (..., 3) from the track, in leg lengths


def figuring_of(motion: Reading) -> Figuring:
    back, rotations = inverse(motion.turn), motion.pose.rotations[:, :BODY_JOINTS].copy()
    rotations[:, ROOTED] = back[:, None] @ motion.joints.orientations[:, ROOTED]
    hips = motion.joints.positions[:, pair("hip")].mean(1) - motion.origin
    return Figuring(rotations, (hips[:, None] @ motion.turn)[:, 0] / motion.leg)


def continuous(quaternions: Floats) -> Floats:
    """(T, ..., 4) with q replaced by -q wherever it jumps, and on the whole on the side of no rotation."""
    joined = unflipped(quaternions)
    return joined * np.where(joined[..., :1].mean(0) < 0, -1.0, 1.0)


def encode(figuring: Figuring, part: BodyPart) -> Floats:
    """(T, channels)"""
    quaternions = continuous(to_quaternion(figuring.rotations[:, part.joints]))
    return np.column_stack([quaternions.reshape(len(quaternions), -1), HIPS_GAIN * figuring.hips[:, part.hips]])


def decode(channels: Floats, part: BodyPart) -> tuple[Floats, Floats]:
    """The part's (..., joints, 3, 3) rotations, and its axes of the hips' place."""
    split = 4 * len(part.joints)
    quaternions = channels[..., :split].reshape(*channels.shape[:-1], -1, 4)
    return from_quaternion(unit(quaternions)), channels[..., split:] / HIPS_GAIN
