"""How far a human joint turns. The limits are a supple adult's, so that only what nobody could do lies beyond."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from ..core.numeric import Floats, unit
from .kinematics import Pose
from .rotations import about, between, chained, inverse, to_vector
from .skeleton import JOINT, PARENTS, SIDES

Way = tuple[float, float, float]
UPWARD, DOWNWARD, OUTWARD = (0, 0, 1), (0, 0, -1), (1, 0, 0)
SOFT, SPARE = 10, 4  # degrees in which a joint is slowed, and that are left for later corrections


@dataclass(frozen=True)
class Range:
    """A cone that a bone stays in, as seen from the part that carries it. Limbs are given for the left side."""

    carrier: str
    joint: str
    bone: Way  # in the zero pose
    middle: Way
    swing: float  # degrees from the middle
    twist: float = 180  # degrees about the bone, either way

    def on_side(self, side: str) -> "Range":
        carrier, joint = (name if name in JOINT else f"{side}_{name}" for name in (self.carrier, self.joint))
        bone, middle = ((x if side == "left" else -x, y, z) for x, y, z in (self.bone, self.middle))
        return Range(carrier, joint, bone, middle, self.swing, self.twist)

    def eased(self, rotations: Floats) -> Floats:
        """The joint's own rotations (T, 3, 3) in a motion's (T, J, 3, 3), slowed as they near the cone's edge."""
        chain, middle = [JOINT[self.joint]], unit(np.array(self.middle, float))
        while PARENTS[chain[0]] != JOINT[self.carrier]:
            chain.insert(0, PARENTS[chain[0]])
        own, turn = rotations[:, chain[-1]].copy(), reduce(chained, (rotations[:, joint] for joint in chain))
        bone, soft, zone = turn @ np.array(self.bone, float), np.radians(self.swing - SOFT - SPARE), np.radians(SOFT)
        if len(far := np.flatnonzero(bone @ middle < np.cos(soft))):
            over = np.arccos(np.clip(bone[far] @ middle, -1, 1)) - soft
            back = about(unit(np.cross(bone[far], middle)), over - zone * np.tanh(over / zone))
            own[far] = own[far] @ inverse(turn[far]) @ back @ turn[far]
        return own

    def excess(self, orientations: Floats) -> Floats:
        """(T,) degrees beyond it, for the world orientations (T, J, 3, 3)."""
        turn = chained(inverse(orientations[:, JOINT[self.carrier]]), orientations[:, JOINT[self.joint]])
        bone = np.array(self.bone, float)
        swing = np.arccos(np.clip(turn @ bone @ unit(np.array(self.middle, float)), -1, 1))
        twist = np.abs(to_vector(chained(inverse(between(bone, turn @ bone)), turn)) @ bone)
        return np.maximum(np.degrees(swing) - self.swing, np.degrees(twist) - self.twist)


_LIMBS = (
    Range("spine3", "shoulder", OUTWARD, (0.55, -0.75, -0.35), 128),
    Range("shoulder", "elbow", OUTWARD, (0.26, -0.97, 0), 92),
    Range("elbow", "wrist", OUTWARD, OUTWARD, 100),
    Range("pelvis", "hip", DOWNWARD, (0.25, -0.75, -0.6), 100, 80),
    Range("hip", "knee", DOWNWARD, (0, 0.97, -0.26), 90, 50),
    Range("knee", "ankle", DOWNWARD, DOWNWARD, 70, 60),
)
RANGES = {
    "back": Range("pelvis", "spine3", UPWARD, (0, -0.4, 0.92), 70, 65),
    "neck": Range("spine3", "head", UPWARD, UPWARD, 75, 95),
} | {f"{side} {each.joint}": each.on_side(side) for each in _LIMBS for side in SIDES}


def within_range(motion: Pose) -> Pose:
    """Inverse kinematics knows no limits, so arms and ankles are drawn back afterwards."""
    motion = motion.opened()
    for limits in (RANGES[f"{side} {joint}"] for side in SIDES for joint in ("shoulder", "elbow", "wrist", "ankle")):
        motion.rotations[:, JOINT[limits.joint]] = limits.eased(motion.rotations)
    return motion
