"""What a body does when it does nothing: it breathes, shifts its weight, drifts and fidgets."""

import numpy as np
from scipy.interpolate import CubicSpline

from ...body.kinematics import Pose
from ...body.rotations import facing, heading_of, inverse, to_vector
from ...body.skeleton import BODY_JOINTS, FINGERS, JOINT, SIDES, Body, pair
from ...cast.action_table import Posture
from ...core.numeric import UP, Floats, direction
from ...nets.pose_net import LATENT, pose_net
from ..curves import SPINE, noise, turned
from ..rests import Rest
from .ifs import Variation, recur

# Themes for the iterated function system. Each row is the seconds to reach a key frame, then its channels.
BREATH = np.array([[1.5, 1.0, 1.0], [2.0, -1.0, -1.0]])  # chest, shoulders
WEIGHT_SHIFT = np.array(
    [[1.5, 1.0, 1.0, 0.6], [3.5, 0.8, 0.9, 0.9], [1.7, -1.0, -1.0, -0.6], [4.5, -0.8, -0.9, -0.9]]
)  # sideways, hip drop, hip turn
SEAT_SHIFT = np.array(
    [[1.3, 1.0, 0.7], [3.5, 0.8, 0.9], [1.6, 0.1, 0.1], [3.0, 0.1, -0.2], [1.4, 0.5, -1.0], [3.5, 0.2, -0.7]]
)  # forward, sideways
FINGER_FIDGET = np.array(
    [[4.5, 0.05, 0.05], [0.35, 1.0, 0.4], [0.3, 0.2, 1.0], [0.35, 0.9, 0.3], [0.3, 0.2, 0.8], [0.7, 0.05, 0.05]]
)  # index side, little finger's side
FOOT_STIR = np.array([[4.0, 0.1, 0.1], [1.0, 1.0, 0.6], [1.8, 0.6, 1.0], [1.3, 0.2, -0.5]])  # toes up, toes out
STEADY = Variation(scale=(0.77, 1.23), lower=0.8, upper=1.2)
LOOSE = Variation(scale=(0.47, 1.53), lower=0.6, upper=1.6)

# Radians for one unit of a channel.
CHEST_BREATH = np.radians([0.45, -0.9, -0.5, 0.95])  # spine1, 2, 3 and neck: the ribs open under a level head
SHOULDER_BREATH = np.radians(2.0)
SWAY = 0.028  # metres
HIP_DROP, HIP_TURN = np.radians(3.0), np.radians(3.0)
SEAT_LEAN = np.radians([3.5, 2.2])
FINGER_LIFT = np.radians(14)
FOOT_TURN = np.radians([-8, 7])
HEAD_DRIFT = np.radians([1.0, 1.8, 1.0])  # nod, tilt, turn

LATENT_DEVIATION = 0.3  # the prior's is 1
LATENT_SECONDS = 1.1
LATENT_STRIDE = 6  # frames between the poses that are decoded
DRIFTING = [*SPINE, *pair("collar"), *pair("shoulder"), *pair("elbow"), *pair("wrist")]
MOST_DRIFT = np.radians([1.5] * 3 + [2.5] * 2 + [3.0] * 2 + [7.0] * 2 + [7.0] * 2)[:, None]


def breathe(motion: Pose, lying: Floats, rng: np.random.Generator) -> Pose:
    """The shoulders rise with each breath; on someone lying they rise off the mattress, and the spine stays on it."""
    chest, shoulders = recur(BREATH, STEADY, len(motion), rng).T
    arch = np.outer(chest * (1 - 0.7 * lying), CHEST_BREATH)[..., None] * [1.0, 0, 0]
    left = SHOULDER_BREATH * np.stack([0 * lying, (lying - 1) * shoulders, -1.3 * lying * (shoulders + 1)], -1)
    collars = np.stack([left, -left], 1)
    joints = [*SPINE, JOINT["neck"], *pair("collar"), *pair("shoulder")]
    return turned(motion, joints, np.concatenate([arch, collars, -collars * [0, 1, 0]], 1))


def shift_weight(body: Body, motion: Pose, amount: Floats, rng: np.random.Generator) -> Pose:
    """Stand on one leg, then the other: the hips move over it and the free hip drops, under level shoulders."""
    side, drop, turn = (recur(WEIGHT_SHIFT, LOOSE, len(motion), rng) * amount[:, None]).T
    heading = heading_of(motion.rotations[:, 0])
    half_hips = body.rest[JOINT["left_hip"], 0]
    tilt = HIP_DROP * drop
    sink = half_hips * (np.hypot(tilt, 0.01) - 0.01)  # the standing leg cannot grow
    pelvis = motion.pelvis + SWAY * side[:, None] * direction(heading + np.pi / 2) - sink[:, None] * UP
    hips = np.stack([0 * tilt, -tilt, HIP_TURN * turn], -1)
    shares = np.array([1.0, -0.45, -0.45, -0.3])[:, None]
    return turned(Pose(pelvis, motion.rotations), [0, *SPINE], hips[:, None] * shares)


def shift_in_seat(motion: Pose, amount: Floats, rng: np.random.Generator) -> Pose:
    """Lean to one side or forward, but never back, where the backrest is."""
    lean = recur(SEAT_SHIFT, LOOSE, len(motion), rng) * SEAT_LEAN * amount[:, None]
    return turned(motion, SPINE[:2], np.pad(lean, ((0, 0), (0, 1)))[:, None] * [[0.65], [0.35]])


def stir_feet(motion: Pose, amount: Floats, rng: np.random.Generator) -> Pose:
    """The feet of someone lying bear no weight, and each stirs in its own time."""
    angles = np.stack([recur(FOOT_STIR, LOOSE, len(motion), rng) * FOOT_TURN * [1, side] for side in (1, -1)], 1)
    return turned(motion, pair("ankle"), np.insert(angles, 1, 0, axis=-1) * amount[:, None, None])


def drift(motion: Pose, base: Pose, rests: list[Rest], amount: Floats, rng: np.random.Generator) -> Pose:
    """Wander about each held pose in the pose network's latent space, so that joints move together as people's do.

    The network does not decode a pose exactly, so only the difference that the noise makes is used.
    """
    net, vectors = pose_net(), np.zeros((len(motion), len(DRIFTING), 3))
    for rest in rests:
        known = Posture.STANDING if rest.posture is Posture.LYING else rest.posture  # lying is standing, tipped over
        held = base.rotations[(rest.start + rest.end) // 2, :BODY_JOINTS].copy()
        held[0] = np.eye(3) if rest.posture is Posture.LYING else inverse(facing(heading_of(held[0]))) @ held[0]
        code = net.encode(held, known)
        knots = np.arange(rest.start, rest.end + LATENT_STRIDE, LATENT_STRIDE)
        wander = LATENT_DEVIATION * noise(len(knots), LATENT, LATENT_SECONDS / LATENT_STRIDE, rng)
        plain, varied = net.decode(code, known)[DRIFTING], net.decode(code + wander, known)[:, DRIFTING]
        turns = MOST_DRIFT * np.tanh(to_vector(inverse(plain) @ varied) / MOST_DRIFT)
        vectors[rest.start : rest.end] = CubicSpline(knots, turns)(np.arange(rest.start, rest.end))
        if rest.posture is Posture.LYING:
            vectors[rest.start : rest.end, : len(SPINE) + 2] = 0  # the mattress holds spine and collars
    return turned(motion, DRIFTING, vectors * amount[:, None, None])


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


def drift_head(motion: Pose, amount: Floats, rng: np.random.Generator) -> Pose:
    """No head is held dead on its target."""
    wander = noise(len(motion), 3, 0.7, rng) * HEAD_DRIFT * amount[:, None]
    return turned(motion, [JOINT["head"]], wander[:, None])
