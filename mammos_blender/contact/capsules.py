"""A body as bones with a least girth: quick enough for whole stories, and blind to mere touches."""

import numpy as np

from ..body.skeleton import JOINT, JOINTS, SIDES
from ..core.numeric import Bools, Floats, Ints, length
from .bones import BONES

_PARTS = {  # by the joint that each starts at, with its radius in metres
    "pelvis": ("trunk", 0.12),
    "neck": ("head", 0.08),
    "hip": ("thigh", 0.07),
    "knee": ("shin", 0.05),
    "ankle": ("foot", 0.03),
    "shoulder": ("upper arm", 0.04),
    "elbow": ("forearm", 0.03),
}
STARTS, ENDS = BONES.T
_SIDED = [JOINTS[joint].rpartition("_") for joint in STARTS]
NAMES = tuple(f"{side} {_PARTS[part][0]}".strip() for side, _, part in _SIDED)
RADII = np.array([_PARTS[part][1] for *_, part in _SIDED])
SHORT_THIGH = 0.32  # metres, of the shortest adult; a child is thinner in proportion
SOFT = 0.6  # of two bones' radii together, within which one is through the other
_APART = [(f"{side} forearm", other) for side in SIDES for other in ("trunk", "head", "left thigh", "right thigh")]
_APART += [("left shin", "right shin"), ("left thigh", "right thigh")]
OWN_PAIRS = np.array([[NAMES.index(name) for name in names] for names in _APART])
_ALL_PAIRS = np.indices((len(NAMES), len(NAMES))).reshape(2, -1).T
_SHARES = np.linspace(0, 1, 5)[:, None]


def _spans(one: Floats, other: Floats, pairs: Ints) -> Floats:
    """(T, pairs) metres between the bones of two sets of joints (T, J, 3)."""
    start, end = (one[:, ends[pairs[:, 0]], None] for ends in (STARTS, ENDS))
    first, last = (other[:, ends[pairs[:, 1]], None] for ends in (STARTS, ENDS))
    offsets, along = start + _SHARES * (end - start) - first, last - first
    shares = np.clip((offsets * along).sum(-1) / (along**2).sum(-1), 0, 1)
    return length(offsets - shares[..., None] * along).min(-1)


def through_self(joints: Floats, spare: float = 0.0) -> Bools:
    """(T, OWN_PAIRS), or within `spare` metres of that."""
    size = np.minimum(length(joints[:, JOINT["left_hip"]] - joints[:, JOINT["left_knee"]]) / SHORT_THIGH, 1)
    return _spans(joints, joints, OWN_PAIRS) < SOFT * np.outer(size, RADII[OWN_PAIRS].sum(1)) + spare


def overlap(one: Floats, other: Floats) -> Floats:
    """(T,) metres by which two people are in each other."""
    return (RADII[_ALL_PAIRS].sum(1) - _spans(one, other, _ALL_PAIRS)).max(1)
