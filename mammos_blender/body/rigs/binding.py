"""Reads a modelled A or T pose as a pose of the canonical T skeleton."""

import numpy as np

from ...core.numeric import UP, Floats, ease, length, unit
from ..kinematics import Joints
from ..rotations import between, inverse, mix
from ..skeleton import FINGERS, JOINT, JOINTS, OTHER_SIDE, PARENTS, SIDES, THUMB_DIRECTION

_MIRROR = np.array([-1.0, 1.0, 1.0])
_LEFT = np.array([1.0, 0.0, 0.0])
_BACK = np.array([0.0, 1.0, 0.0])
_TELLING_BEND = np.radians([8, 20])  # a straighter elbow does not show which way it bends, and is taken to point back
_IS_LEFT = np.array([name.startswith("left") for name in JOINTS])
_IS_RIGHT = _IS_LEFT[list(OTHER_SIDE)]


def bind(positions: Floats) -> tuple[Floats, Joints]:
    """The T skeleton and the modelled pose on it, from (55, 3) joints standing flat-footed.

    The left side is read, and mirrored to the right.
    """
    mirrored = positions[list(OTHER_SIDE)] * _MIRROR
    positions = np.where(_IS_LEFT[:, None], positions, (positions + mirrored) / 2)
    positions[_IS_RIGHT] = mirrored[_IS_RIGHT]
    return bind_each_side(positions)


def bind_each_side(positions: Floats) -> tuple[Floats, Joints]:
    """As `bind`, but every joint stays where it is, since somebody else's bones cannot be moved."""
    orientations = np.tile(np.eye(3), (len(JOINTS), 1, 1))
    for side, mirror in zip(SIDES, (np.ones(3), _MIRROR), strict=True):
        own = {name.removeprefix(f"{side}_"): positions[JOINT[name]] * mirror for name in JOINTS if side in name}
        for name, orientation in (_leg(own) | _arm(own)).items():
            orientations[JOINT[f"{side}_{name}"]] = orientation * np.outer(mirror, mirror)

    rest = np.zeros_like(positions)
    for joint, parent in enumerate(PARENTS[1:], 1):
        rest[joint] = rest[parent] + inverse(orientations[parent]) @ (positions[joint] - positions[parent])
    ankle = JOINT["left_ankle"]
    rest += (0, -rest[ankle, 1], positions[ankle, 2] - rest[ankle, 2])
    return rest, Joints(positions, orientations)


def _leg(at: dict[str, Floats]) -> dict[str, Floats]:
    """The foot only turns out, which keeps its sole flat, and the knee points the same way."""
    back = unit((at["ankle"] - at["foot"]) * (1, 1, 0))
    foot = _frame(np.cross(back, UP), back)
    thigh = between(UP, at["hip"] - at["knee"]) @ foot
    shin = between(thigh @ UP, at["knee"] - at["ankle"]) @ thigh
    return {"hip": thigh, "knee": shin, "ankle": foot, "foot": foot}


def _arm(at: dict[str, Floats]) -> dict[str, Floats]:
    """The bend of the elbow gives the upper arm's twist and the knuckles give the hand's. The forearm lies between."""
    upper, lower = at["elbow"] - at["shoulder"], at["wrist"] - at["elbow"]
    aside = np.cross(unit(upper), np.cross(unit(upper), unit(lower)))  # away from the bend, and as long as its sine
    telling = ease(length(aside), *np.sin(_TELLING_BEND))
    shoulder = _frame(upper, telling * unit(aside) + (1 - telling) * _BACK)
    hand = _frame(at["middle1"] - at["wrist"], at["pinky1"] - at["index1"])
    forearm = mix(between(upper, lower) @ shoulder, between(hand @ _LEFT, lower) @ hand, 0.5)
    frames = {"shoulder": shoulder, "elbow": forearm, "wrist": hand}
    for finger in FINGERS:
        along, frame = np.array(THUMB_DIRECTION) if finger == "thumb" else _LEFT, hand
        for link in (1, 2):
            frame = between(frame @ along, at[f"{finger}{link + 1}"] - at[f"{finger}{link}"]) @ frame
            frames[f"{finger}{link}"] = frame
        frames[f"{finger}3"] = frame
    return frames


def _frame(x: Floats, towards_y: Floats) -> Floats:
    x = x / length(x)
    z = unit(np.cross(x, towards_y))
    return np.stack([x, np.cross(z, x), z], -1)
