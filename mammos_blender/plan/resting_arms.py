"""A sitter's hands, laid palm down on the thighs or on armrests."""

import numpy as np

from ..body.ik import ARMS, LEGS, reach
from ..body.kinematics import Joints, Pose, forward, skin_points
from ..body.rotations import about, between, inverse, mix, rotate
from ..body.skeleton import BODY_JOINTS, FINGER_JOINTS, JOINT, SIDES, Body
from ..numeric import UP, Floats, direction, length, unit
from ..scene.types import Field
from .flesh import arm_points, carried_by, hand_gap, touch

ALONG_THIGH = np.linspace(0.25, 0.7, 6)  # the wrist's place, as a share of the way from hip to knee
FLARES = (0.35, 0.9)  # how far the elbow points outwards, against backwards
FINGER_CURL = 0.5  # of a hanging hand's
ELBOW_BEND = np.radians(62)  # the most comfortable
MOST_SINK = 0.012  # metres of a sleeve in a cushion


def _lay(body: Body, pose: Pose, side: int, wrist: Floats, hand: Floats, pole: Floats) -> Pose:
    """A batch of poses with the wrist at `wrist`, the hand's world orientation `hand`, and the elbow towards `pole`."""
    arm = ARMS[side]
    poses = pose[None][np.zeros(len(wrist), int)]
    joints = forward(body.rest[:BODY_JOINTS], poses)
    line = unit(wrist - joints.positions[:, arm.root])
    # With the arm along the line and the back of the elbow towards the pole, bending leaves the elbow on that side.
    back = unit(pole - line * (pole * line).sum(-1, keepdims=True))
    outward = line * (1, -1)[side]
    upper = np.stack([outward, back, np.cross(outward, back)], -1)
    poses.rotations[:, arm.root] = inverse(joints.orientations[:, JOINT[f"{SIDES[side]}_collar"]]) @ upper
    poses.rotations[:, arm.middle] = np.eye(3)
    poses = reach(body.rest, poses, arm, wrist, hand)

    # The forearm takes half of the hand's twist, so that neither joint wrings the skin.
    bone, local = np.array([1.0, 0.0, 0.0]), poses.rotations[:, arm.end]
    half = mix(np.eye(3), inverse(between(bone, local @ bone)) @ local, 0.5)
    poses.rotations[:, arm.middle] = poses.rotations[:, arm.middle] @ half
    poses.rotations[:, arm.end] = inverse(half) @ local
    return poses


def _palm_down(side: int, fingers: Floats, normal: Floats) -> Floats:
    outward = unit(fingers) * (1, -1)[side]
    across = unit(np.cross(normal, outward))
    return np.stack([outward, across, np.cross(outward, across)], -1)


def _on_thigh(body: Body, pose: Pose, joints: Joints, side: int, ahead: Floats, inwards: float) -> Pose:
    hip, knee = joints.positions[[LEGS[side].root, LEGS[side].middle]]
    along, out = unit(knee - hip), np.cross(UP, ahead) * (1, -1)[side]
    top = unit(UP - along * along[2])
    normal = unit(top + 0.2 * out)
    share, flare = (grid.ravel()[:, None] for grid in np.meshgrid(ALONG_THIGH, FLARES))
    # A thigh tapers, so the hand slopes down along it.
    hand = _palm_down(side, rotate(about(normal, (-1, 1)[side] * inwards), along) - 0.06 * normal, normal)
    wrist = hip + share * (knee - hip) + 0.11 * top + 0.04 * out
    pole = flare * out - ahead - 0.3 * UP
    for _ in range(2):
        gap = hand_gap(body, forward(body.rest, _lay(body, pose, side, wrist, hand, pole)), side)
        wrist = wrist - gap[:, None] * normal
    return _lay(body, pose, side, wrist, hand, pole)


def _discomfort(field: Field, body: Body, poses: Pose, side: int, bend: float) -> Floats:
    """(B,) for arms that are cramped, stretched, in the ribs, or in the furniture."""
    arm = ARMS[side]
    joints = forward(body.rest, poses)
    shoulder, elbow, wrist = (joints.positions[:, joint] for joint in (arm.root, arm.middle, arm.end))
    bent = np.arccos((unit(elbow - shoulder) * unit(wrist - elbow)).sum(-1))
    trunk = skin_points(body.skin, joints)[:, carried_by(body, "spine", "pelvis")]
    ribs = length(trunk - elbow[:, None]).min(-1)
    wide = np.abs(((elbow - shoulder) * joints.orientations[:, JOINT["spine3"], :, 0]).sum(-1))
    sunk = touch(field, body, poses, arm_points(body) & carried_by(body, SIDES[side])).depth.max(-1)
    cost = np.abs(bent - bend) + 30 * np.maximum(0.055 - ribs, 0) + 6 * np.maximum(wide - 0.05, 0)
    return cost + 100 * np.maximum(sunk - MOST_SINK, 0)


def rest_arms(field: Field, body: Body, pose: Pose, heading: float, rng: np.random.Generator) -> Pose:
    """`pose` is in the scene, with the sitter facing along `heading`."""
    rotations = pose.rotations.copy()
    rotations[FINGER_JOINTS] = mix(np.eye(3), rotations[FINGER_JOINTS], FINGER_CURL)
    pose = Pose(pose.pelvis, rotations)
    joints = forward(body.rest, pose)
    for side in (0, 1):
        poses = _on_thigh(body, pose, joints, side, direction(heading), inwards=rng.uniform(0.25, 0.5))
        pose = poses[int(_discomfort(field, body, poses, side, ELBOW_BEND + rng.uniform(-0.2, 0.2)).argmin())]
    return pose
