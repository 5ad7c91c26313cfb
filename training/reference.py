"""The skeleton that all capture is retargeted to: round figures for an adult of 1.72 m."""

import numpy as np

from mammos_blender.body.skeleton import FINGERS, JOINT, JOINTS, OTHER_SIDE, THUMB_DIRECTION
from mammos_blender.core.numeric import Floats

HEEL = 0.055  # metres behind the ankle

_MIDDLE_AND_LEFT = {
    "pelvis": (0, 0, 0.98),
    "spine1": (0, 0.03, 1.02),
    "spine2": (0, 0.02, 1.16),
    "spine3": (0, 0.03, 1.29),
    "neck": (0, -0.005, 1.48),
    "head": (0, -0.04, 1.58),
    "jaw": (0, -0.055, 1.585),
    "left_eye_smplhf": (0.03, -0.12, 1.62),
    "left_hip": (0.105, 0, 0.92),
    "left_knee": (0.105, 0, 0.53),
    "left_ankle": (0.105, 0, 0.09),
    "left_foot": (0.105, -0.115, 0.04),
    "left_collar": (0.025, -0.02, 1.4),
    "left_shoulder": (0.18, -0.015, 1.38),
    "left_elbow": (0.445, -0.015, 1.38),
    "left_wrist": (0.68, -0.015, 1.38),
}
_KNUCKLES = ((0.1, -0.025, 0), (0.1, 0, 0), (0.085, 0.04, 0), (0.095, 0.02, 0), (0.03, -0.025, -0.01))


def _rest() -> Floats:
    rest = np.zeros((len(JOINTS), 3))
    for name, position in _MIDDLE_AND_LEFT.items():
        rest[JOINT[name]] = position
    for finger, knuckle in zip(FINGERS, _KNUCKLES, strict=True):
        along = np.array(THUMB_DIRECTION if finger == "thumb" else (1, 0, 0))
        for link in range(3):
            rest[JOINT[f"left_{finger}{link + 1}"]] = rest[JOINT["left_wrist"]] + knuckle + 0.03 * link * along
    right = np.array([name.startswith("right") for name in JOINTS])
    return np.where(right[:, None], rest[list(OTHER_SIDE)] * [-1, 1, 1], rest)


REST = _rest()
