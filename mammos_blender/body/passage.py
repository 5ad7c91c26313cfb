"""A stretch of poses for some parts of a body, from wherever it comes: a network, IK, physics or an artist's clip."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from ..core.numeric import Floats, Ints, frames
from .kinematics import Pose
from .skeleton import FINGER_JOINTS, JOINT, SIDES, pair

JOIN = frames(0.6)


class Part(IntEnum):
    LEGS = 0  # with the pelvis
    TRUNK = 1
    HEAD = 2
    LEFT_ARM = 3
    RIGHT_ARM = 4


ARM_PARTS = (Part.LEFT_ARM, Part.RIGHT_ARM)
_ARMS = [[JOINT[f"{side}_{name}"] for name in ("collar", "shoulder", "elbow", "wrist")] for side in SIDES]
_FINGERS = np.arange(FINGER_JOINTS.start, FINGER_JOINTS.stop).reshape(2, -1).tolist()
JOINTS_OF = {
    Part.LEGS: [0, *pair("hip"), *pair("knee"), *pair("ankle"), *pair("foot")],
    Part.TRUNK: [JOINT[f"spine{number}"] for number in (1, 2, 3)],
    Part.HEAD: [JOINT["neck"], JOINT["head"], JOINT["jaw"], *pair("eye_smplhf")],
    Part.LEFT_ARM: _ARMS[0] + _FINGERS[0],
    Part.RIGHT_ARM: _ARMS[1] + _FINGERS[1],
}


@dataclass(frozen=True, eq=False)
class Load:
    """One of the scene's things that is moved, or only some loose parts of it."""

    thing: int
    faces: Ints | None = None  # of those parts, among all the scene's


@dataclass(frozen=True, eq=False)
class Passage:
    """Its tracks run from 0 to 1, and may be single numbers. One that is None leaves the take's as it is."""

    start: int  # a frame
    motion: Pose  # N frames
    parts: tuple[Part, ...] = tuple(Part)
    joins: tuple[int, int] = (JOIN, JOIN)  # frames in which it takes over, and hands back; 0 where it matches already
    busy: Floats | float | None = None  # (N, parts) where style, idling and gestures have to give way
    planted: Floats | float | None = None  # (N, 2) feet that must not move
    gripping: Floats | float | None = None  # (N, 2) and hands
    resting: Floats | float | None = None  # (N,) while something other than the feet bears the body
    on_foot: bool | None = None  # false in bed, where legs are not bent to any floor
    moved: Mapping[Load, Floats] = field(default_factory=dict)  # (N, 4, 4) offsets
