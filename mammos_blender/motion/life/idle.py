"""What a body does in any posture: it breathes, and its fingers and feet stir."""

import numpy as np

from ...body.kinematics import Pose
from ...body.skeleton import FINGERS, JOINT, SIDES, pair
from ...core.numeric import Floats
from ..curves import SPINE, turned
from .ifs import Variation, recur

# Themes for the iterated function system. Each row is the seconds to reach a key frame, then its channels.
BREATH = np.array([[1.5, 1.0, 1.0], [2.0, -1.0, -1.0]])  # chest, shoulders
FINGER_FIDGET = np.array(
    [[4.5, 0.05, 0.05], [0.35, 1.0, 0.4], [0.3, 0.2, 1.0], [0.35, 0.9, 0.3], [0.3, 0.2, 0.8], [0.7, 0.05, 0.05]]
)  # index side, little finger's side
FOOT_STIR = np.array([[4.0, 0.1, 0.1], [1.0, 1.0, 0.6], [1.8, 0.6, 1.0], [1.3, 0.2, -0.5]])  # toes up, toes out
STEADY = Variation(scale=(0.77, 1.23), lower=0.8, upper=1.2)
LOOSE = Variation(scale=(0.47, 1.53), lower=0.6, upper=1.6)

# Radians for one unit of a channel.
CHEST_BREATH = np.radians([0.45, -0.9, -0.5, 0.95])  # spine1, 2, 3 and neck: the ribs open under a level head
SHOULDER_BREATH = np.radians(2.0)
FINGER_LIFT = np.radians(14)
FOOT_TURN = np.radians([-8, 7])


def breathe(motion: Pose, lying: Floats, rng: np.random.Generator) -> Pose:
    """The shoulders rise with each breath; on someone lying they rise off the mattress, and the spine stays on it."""
    chest, shoulders = recur(BREATH, STEADY, len(motion), rng).T
    arch = np.outer(chest * (1 - 0.7 * lying), CHEST_BREATH)[..., None] * [1.0, 0, 0]
    left = SHOULDER_BREATH * np.stack([0 * lying, (lying - 1) * shoulders, -1.3 * lying * (shoulders + 1)], -1)
    collars = np.stack([left, -left], 1)
    joints = [*SPINE, JOINT["neck"], *pair("collar"), *pair("shoulder")]
    return turned(motion, joints, np.concatenate([arch, collars, -collars * [0, 1, 0]], 1))


def stir_feet(motion: Pose, amount: Floats, rng: np.random.Generator) -> Pose:
    """The feet of someone lying bear no weight, and each stirs in its own time."""
    angles = np.stack([recur(FOOT_STIR, LOOSE, len(motion), rng) * FOOT_TURN * [1, side] for side in (1, -1)], 1)
    return turned(motion, pair("ankle"), np.insert(angles, 1, 0, axis=-1) * amount[:, None, None])


def fidget(motion: Pose, amount: Floats, rng: np.random.Generator) -> Pose:
    """Now and then the fingers ripple. They only lift, so that they never press into what they rest on."""
    along = {"thumb": 0.0, "index": 0.0, "middle": 0.35, "ring": 0.7, "pinky": 1.0}
    joints, vectors = [], []
    for side, sign in zip(SIDES, (-1, 1), strict=True):
        near, far = (recur(FINGER_FIDGET, LOOSE, len(motion), rng) * amount[:, None]).T
        for finger in FINGERS:
            lift = FINGER_LIFT * (near + along[finger] * (far - near)) * (0.4 if finger == "thumb" else 1.0)
            joints += [JOINT[f"{side}_{finger}1"], JOINT[f"{side}_{finger}2"]]
            vectors += [np.outer(lift, [0, sign, 0]), np.outer(lift, [0, 0.5 * sign, 0])]
    return turned(motion, joints, np.stack(vectors, 1))
