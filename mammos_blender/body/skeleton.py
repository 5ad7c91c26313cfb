"""SMPL-X's 55 joints, and one person's proportions on them.

The zero pose is a T: Z up, facing -Y, left along +X, soles on z = 0. Hip, knee and ankle lie on a vertical line, and
the feet are flat and point along -Y. Shoulder, elbow, wrist and each finger run along X with the palm down, and each
thumb runs along `THUMB_DIRECTION`. Every joint's rest frame is the world's.
"""

from dataclasses import dataclass

from ..core.numeric import Floats, Ints

SIDES = ("left", "right")
FINGERS = ("index", "middle", "pinky", "ring", "thumb")
THUMB_DIRECTION = (0.77, -0.57, -0.28)  # the left one

_BODY = {
    "pelvis": None,
    "left_hip": "pelvis",
    "right_hip": "pelvis",
    "spine1": "pelvis",
    "left_knee": "left_hip",
    "right_knee": "right_hip",
    "spine2": "spine1",
    "left_ankle": "left_knee",
    "right_ankle": "right_knee",
    "spine3": "spine2",
    "left_foot": "left_ankle",
    "right_foot": "right_ankle",
    "neck": "spine3",
    "left_collar": "spine3",
    "right_collar": "spine3",
    "head": "neck",
    "left_shoulder": "left_collar",
    "right_shoulder": "right_collar",
    "left_elbow": "left_shoulder",
    "right_elbow": "right_shoulder",
    "left_wrist": "left_elbow",
    "right_wrist": "right_elbow",
}
_FACE = dict.fromkeys(("jaw", "left_eye_smplhf", "right_eye_smplhf"), "head")
_HANDS = {
    f"{side}_{finger}{link}": f"{side}_{finger}{link - 1}" if link > 1 else f"{side}_wrist"
    for side in SIDES
    for finger in FINGERS
    for link in (1, 2, 3)
}
_TREE = _BODY | _FACE | _HANDS

JOINTS = tuple(_TREE)
JOINT = {name: index for index, name in enumerate(JOINTS)}
PARENTS = tuple(JOINT[parent] if parent else -1 for parent in _TREE.values())
BODY_JOINTS = len(_BODY)  # the first joints: all but the face and the fingers
FINGER_JOINTS = slice(len(_BODY) + len(_FACE), len(JOINTS))
FINGERS_OF = tuple([JOINT[name] for name in _HANDS if name.startswith(side)] for side in SIDES)
OTHER_SIDE = tuple(
    JOINT[name.replace("left", "right") if name.startswith("left") else name.replace("right", "left")]
    for name in JOINTS
)


def pair(part: str) -> list[int]:
    """The left and the right joint of that name."""
    return [JOINT[f"{side}_{part}"] for side in SIDES]


@dataclass(frozen=True, eq=False)
class Skin:
    """Some hundreds of evenly spread points on the clothed surface, which move exactly as the mesh does."""

    joints: Ints  # (P, 4) the joints that carry each point, the strongest first
    weights: Floats  # (P, 4) summing to one
    offsets: Floats  # (P, 4, 3) metres from each of those joints, in that joint's frame


@dataclass(frozen=True)
class Gait:
    """How a person's walk differs from the usual one for their legs, as factors."""

    pace: float = 1.0
    step_time: float = 1.0  # at a given speed, so it lengthens the stride too
    width: float = 1.0  # between the footprints of a walk
    limp: float = 0.0  # the share of a step's time by which the right foot lands early, or the left if negative


@dataclass(frozen=True, eq=False)
class Body:
    """What the solver knows of one person's shape."""

    rest: Floats  # (55, 3) joint positions in the zero pose, metres
    skin: Skin
    heel: float  # metres from the ankle back to where the sole leaves the floor
    toe: float  # metres from the ankle forward to the tip of the shoe
    femininity: float  # 0 to 1; colours the gait
    age: float | None = None  # years, where the artist has given them
    gait: Gait = Gait()
    style: str | None = None  # a name in `styles.STYLES`
    style_strength: float = 1.0
