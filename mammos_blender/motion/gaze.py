"""Turning the trunk, the head and the eyes to follow the attention."""

import numpy as np

from ..body.kinematics import Pose, forward
from ..body.rotations import about, from_vector, inverse, rotate, to_vector
from ..body.skeleton import JOINT, Body, pair
from ..core.numeric import Floats
from .curves import SPINE, later, smooth, soft_positive, spells, turned
from .life.attention import Attention, View, angles_in

TWIST_SHARES = np.array([0.25, 0.35, 0.4])
LEAN_SHARES = np.array([0.6, 0.4, 0.0])
NECK_SHARE = 0.45  # of the turn above the chest; the head joint takes the rest

HEAD_SHARE = 0.92  # of a look: people stop a little short, and the eyes finish
HEAD_SHARE_OF_GLANCE = 0.55
HEAD_SECONDS, HEAD_DELAY = 0.17, 0.2
TRUNK_SECONDS, TRUNK_DELAY = 0.45, 0.3
EYE_SECONDS = 0.025

NECK_YAW = np.radians(62)  # the most, from the chest
PILLOW_YAW = np.radians(14)  # more for someone lying, whose head rolls and whose trunk cannot help
NECK_DOWN, NECK_UP = np.radians(38), np.radians(32)
EASY_YAW = np.radians(18)  # the trunk helps with looks wider than this
TRUNK_SHARE = 0.4
MOST_TWIST = np.radians(30)
LEAN_PER_TWIST = 0.25  # a seated person leans forward to turn, which keeps the far shoulder out of the backrest
EYE_LIMITS = np.radians([[-30, -22], [30, 16]])
EYE_WANDER = np.radians([1.8, 1.2])  # between the parts of a face
FIXATION_SECONDS = (0.35, 1.3)
_UP_TO_HEAD = JOINT["head"] + 1


def aim_head(
    body: Body, motion: Pose, unlayered: Floats, view: View, attention: Attention, seated: Floats, free: Floats
) -> Pose:
    """Turn the neck and the head, and the trunk as far as it is `free`.

    `unlayered` (T, 3, 3) is the head's world orientation before any layer. The result is that, turned by a smooth
    amount: so a walker's head keeps its own bob, and an idler's stays on its target while the trunk sways.
    """
    wish = view.head + HEAD_SHARE * (attention.look - view.head)
    help_needed = np.minimum(TRUNK_SHARE * soft_positive(np.abs(wish[:, 0]) - EASY_YAW, 0.1), MOST_TWIST)
    twist = later(smooth(np.sign(wish[:, 0]) * help_needed, TRUNK_SECONDS), TRUNK_DELAY) * (1 - view.lying) * free
    lean = LEAN_PER_TWIST * smooth(np.abs(twist), HEAD_SECONDS) * seated
    bends = [np.outer(lean, LEAN_SHARES), np.zeros((len(lean), 3)), np.outer(twist, TWIST_SHARES)]
    motion = turned(motion, SPINE, np.stack(bends, -1))

    yaw, pitch = (wish + HEAD_SHARE_OF_GLANCE * attention.glance).T
    chest_pitch = view.chest[:, 1] - lean
    # The pillow stops a lying head from tipping back.
    highest = np.maximum(chest_pitch + NECK_UP * (1 - 2 * view.lying), view.head[:, 1])
    lowest = np.minimum(chest_pitch - NECK_DOWN, view.head[:, 1])
    widest = NECK_YAW + PILLOW_YAW * view.lying
    allowed = np.stack([np.clip(yaw, twist - widest, twist + widest), np.clip(pitch, lowest, highest)], -1)
    aimed = view.head + later(smooth(allowed - view.head, HEAD_SECONDS), HEAD_DELAY)
    change = view.frame @ aiming(aimed) @ inverse(view.frame @ aiming(view.head))
    return orient_head(body.rest, motion, change @ unlayered)


def aim_eyes(body: Body, motion: Pose, view: View, attention: Attention, rng: np.random.Generator) -> Pose:
    """The eyes jump to each new target ahead of the head, and hold it while the head catches up or nods."""
    wander = np.zeros_like(attention.look)
    for spell in spells(0, len(wander), FIXATION_SECONDS, rng):
        wander[spell] = rng.standard_normal(2) * EYE_WANDER
    sight = -(view.frame @ aiming(smooth(attention.look + attention.glance + wander, EYE_SECONDS)))[..., 1]
    head = forward(body.rest[:_UP_TO_HEAD], motion).orientations[:, JOINT["head"]]
    return motion.with_rotations(pair("eye_smplhf"), aiming(np.clip(angles_in(head, sight), *EYE_LIMITS))[:, None])


def aiming(angles: Floats) -> Floats:
    """The turn, without roll, that points the forward axis along (T, 2) yaw and pitch."""
    return about((0, 0, 1), angles[:, 0]) @ about((-1, 0, 0), angles[:, 1])


def orient_head(rest: Floats, motion: Pose, orientation: Floats) -> Pose:
    """With the head at (T, 3, 3) in the world. The neck takes its share of the turn."""
    neck, head = JOINT["neck"], JOINT["head"]
    world = forward(rest[:_UP_TO_HEAD], motion).orientations
    missing = to_vector(orientation @ inverse(world[:, head]))
    part = from_vector(NECK_SHARE * rotate(inverse(world[:, neck]), missing))
    rotations = motion.rotations.copy()
    rotations[:, neck] = rotations[:, neck] @ part
    rotations[:, head] = inverse(world[:, neck] @ part) @ orientation
    return Pose(motion.pelvis, rotations)
