"""Where a posed body's surface is, against the scenery and against its own hands."""

from dataclasses import dataclass

import numpy as np

from ..body.ik import ARMS, LEGS
from ..body.kinematics import Joints, Pose, forward, skin_points
from ..body.skeleton import FINGER_JOINTS, JOINT, Body, pair
from ..numeric import Bools, Floats, length, unit
from ..scene.types import Field

FEEL = 0.08  # metres beyond the skin within which a gap is measured
FINGER_RADIUS = 0.009

_BONES = np.array(
    [(JOINT["pelvis"], JOINT["neck"]), (JOINT["neck"], JOINT["head"])]
    + [bone for limb in (*LEGS, *ARMS) for bone in ((limb.root, limb.middle), (limb.middle, limb.end))]
    + list(zip(pair("ankle"), pair("foot"), strict=True))
)


@dataclass(frozen=True, eq=False)
class Touch:
    """Skin points against the scenery, along the line from the bone beneath each."""

    points: Floats  # (..., P, 3)
    outward: Floats  # (..., P, 3) unit
    depth: Floats  # (..., P) metres past the first surface; negative for a gap, and -FEEL with nothing near


def carried_by(body: Body, *parts: str) -> Bools:
    """Which skin points mostly follow a joint that has one of these words in its name."""
    joints = [index for name, index in JOINT.items() if any(part in name for part in parts)]
    return np.isin(body.skin.joints[:, 0], joints)


def arm_points(body: Body) -> Bools:
    return carried_by(body, "shoulder", "elbow", "wrist") | (body.skin.joints[:, 0] >= FINGER_JOINTS.start)


def _onto_segment(points: Floats, start: Floats, end: Floats) -> Floats:
    along = end - start
    share = ((points - start) * along).sum(-1) / (along * along).sum(-1)
    return start + np.clip(share, 0, 1)[..., None] * along


def touch(field: Field, body: Body, pose: Pose, which: Bools) -> Touch:
    """Rays from the bones tell inside from outside, which distances to open shells cannot."""
    joints = forward(body.rest, pose)
    points = skin_points(body.skin, joints)[..., which, :]
    starts, ends = (joints.positions[..., None, _BONES[:, end], :] for end in (0, 1))
    cores = _onto_segment(points[..., None, :], starts, ends)
    nearest = length(cores - points[..., None, :]).argmin(-1)
    core = np.take_along_axis(cores, nearest[..., None, None], -2)[..., 0, :]
    outward = unit(points - core)
    depth = length(points - core) - field.cast(core, points + FEEL * outward)
    return Touch(points, outward, np.maximum(depth, -FEEL))


def hand_gap(body: Body, joints: Joints, side: int) -> Floats:
    """(...,) metres between one hand and the thigh and hip of its side; negative inside them."""
    name = ("left", "right")[side]
    skin = skin_points(body.skin, joints)
    fingers = np.arange(FINGER_JOINTS.start, FINGER_JOINTS.stop).reshape(2, 5, 3)[side]
    last, before = joints.positions[..., fingers[:, 2], :], joints.positions[..., fingers[:, 1], :]
    straight = body.rest[fingers[:, 2]] - body.rest[fingers[:, 1]]
    tips = last + (joints.orientations[..., fingers[:, 2], :, :] @ straight[..., None])[..., 0] * 0.8
    bones = np.concatenate([before, last, tips], -2)
    palm = skin[..., carried_by(body, f"{name}_wrist"), :]
    hand = np.concatenate([bones, palm], -2)
    thickness = np.where(np.arange(hand.shape[-2]) < bones.shape[-2], FINGER_RADIUS, 0.0)

    # The skin's points are too sparse to collide with, so they give the thigh's radius in each direction instead.
    hip, knee = (joints.positions[..., None, joint, :] for joint in (LEGS[side].root, LEGS[side].middle))
    thigh = skin[..., carried_by(body, f"{name}_hip", f"{name}_knee", "pelvis"), :]
    hand_core, thigh_core = _onto_segment(hand, hip, knee), _onto_segment(thigh, hip, knee)
    hand_key, thigh_key = hand_core + 0.08 * unit(hand - hand_core), thigh_core + 0.08 * unit(thigh - thigh_core)
    weights = 1 / (length(hand_key[..., None, :] - thigh_key[..., None, :, :]) + 0.01) ** 6
    radius = (weights * length(thigh - thigh_core)[..., None, :]).sum(-1) / weights.sum(-1)
    return (length(hand - hand_core) - radius - thickness).min(-1)
