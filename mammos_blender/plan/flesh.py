"""Where a posed body's surface is, against the scenery and against its own hands."""

from dataclasses import dataclass

import numpy as np

from ..body.ik import ARMS, LEGS
from ..body.kinematics import Joints, Pose, forward, skin_points
from ..body.rotations import rotate
from ..body.skeleton import FINGER_JOINTS, JOINT, SIDES, Body, pair
from ..numeric import Bools, Floats, length, onto_segment, unit
from ..scene.types import Field

FEEL = 0.08  # metres beyond the skin within which a gap is measured
FINGER_RADIUS = 0.007
PALM_RADII = (0.022, 0.016)  # at its heel and behind the knuckles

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


def touch(field: Field, body: Body, pose: Pose, which: Bools) -> Touch:
    """Rays from the bones tell inside from outside, which distances to open shells cannot."""
    joints = forward(body.rest, pose)
    points = skin_points(body.skin, joints)[..., which, :]
    starts, ends = (joints.positions[..., _BONES[:, end], :] for end in (0, 1))
    # Squared distances from every point to every bone, as matrix products.
    along, local, starts = ends - starts, points - starts[..., :1, :], starts - starts[..., :1, :]
    reach = local @ along.swapaxes(-1, -2) - (starts * along).sum(-1)[..., None, :]
    squared = (along * along).sum(-1)[..., None, :]
    share = np.clip(reach / squared, 0, 1)
    apart = (starts * starts).sum(-1)[..., None, :] - 2 * local @ starts.swapaxes(-1, -2)
    nearest = (apart + share * (share * squared - 2 * reach)).argmin(-1)[..., None]
    start, end = (np.take_along_axis(joints.positions[..., _BONES[:, end], :], nearest, -2) for end in (0, 1))
    core = onto_segment(points, start, end)
    outward = unit(points - core)
    depth = length(points - core) - field.cast(core, points + FEEL * outward)
    return Touch(points, outward, np.maximum(depth, -FEEL))


def hand_spheres(body: Body, joints: Joints, side: int) -> tuple[Floats, Floats]:
    """One hand as centres (..., 12, 3) and radii (12,): two for the palm, then each finger's last joint and tip."""
    fingers = np.arange(FINGER_JOINTS.start, FINGER_JOINTS.stop).reshape(2, 5, 3)[side]
    wrist, knuckle = joints.positions[..., ARMS[side].end, :], joints.positions[..., fingers[1, 0], :]
    palm = np.stack([0.8 * wrist + 0.2 * knuckle, 0.2 * wrist + 0.8 * knuckle], -2)
    last = joints.positions[..., fingers[:, 2], :]
    link = body.rest[fingers[:, 2]] - body.rest[fingers[:, 1]]
    tips = last + 0.8 * rotate(joints.orientations[..., fingers[:, 2], :, :], link)
    return np.concatenate([palm, last, tips], -2), np.array([*PALM_RADII, *[FINGER_RADIUS] * 10])


def thigh_gap(body: Body, joints: Joints, side: int, points: Floats) -> Floats:
    """(...,) metres from points (..., 3) to the thigh and hip of one side, in one pose; negative inside them.

    The skin's points are too sparse to collide with, so they give the thigh's radius in each direction instead.
    """
    hip, knee = joints.positions[[LEGS[side].root, LEGS[side].middle]]
    skin = skin_points(body.skin, joints)[carried_by(body, f"{SIDES[side]}_hip", f"{SIDES[side]}_knee", "pelvis")]
    core, skin_core = onto_segment(points, hip, knee), onto_segment(skin, hip, knee)
    keys, skin_keys = core + 0.08 * unit(points - core), skin_core + 0.08 * unit(skin - skin_core)
    weights = 1 / (length(keys[..., None, :] - skin_keys) + 0.01) ** 6
    return length(points - core) - weights @ length(skin - skin_core) / weights.sum(-1)
