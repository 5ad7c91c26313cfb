"""A sitter's hands, laid palm down on the thighs or on armrests."""

from collections.abc import Callable

import numpy as np

from ...body.ik import ARMS, LEAST_BEND, LEGS
from ...body.kinematics import Joints, Pose, forward
from ...body.limbs import Aim, aim, palm_on
from ...body.rotations import about, mix, rotate
from ...body.skeleton import FINGER_JOINTS, SIDES, Body
from ...contact.still_body import arm_points, carried_by, depth_in, hand_spheres, some_skin, thigh_gap
from ...core.numeric import UP, Floats, direction, length, unit
from ...scene.types import Field

ALONG_THIGH = np.linspace(0.22, 0.58, 5)  # the wrist's place, as a share of the way from hip to knee
FLARES = (0.3, 0.9)  # how far the elbow points outwards, against backwards
FINGER_CURL = 0.65  # of a hanging hand's
ELBOW_BEND = np.radians(62)  # the most comfortable
RESTS_ASIDE = np.arange(0.24, 0.41, 0.02)  # metres from the pelvis at which an armrest or a table is looked for
RESTS_AHEAD = (0.1, 0.17, 0.24)
REST_HEIGHTS = (0.06, 0.24)  # metres above the hip joints
PRESS = 0.003  # metres that a resting hand presses in
MOST_SINK = 0.012  # metres of a sleeve in a cushion
ALONE = np.zeros((0, 3))


def lay_hand(
    body: Body, pose: Pose, side: int, wrist: Floats, hand: Floats, pole: Floats, gap: Callable[[Floats], Floats]
) -> Pose:
    """Lay the hand with both its heel and its fingers on a surface. `gap` gives the height of points over that."""
    joints = forward(body.rest, pose)
    centres, radii = hand_spheres(body, joints, side)
    shape = (centres - joints.positions[ARMS[side].end]) @ joints.orientations[ARMS[side].end]
    hand = np.broadcast_to(hand, (len(wrist), 3, 3))
    for tilting in (0, 1, 1, 0):
        gaps = gap(wrist[:, None] + rotate(hand[:, None], shape)) - radii + PRESS
        heel, fingers = gaps[:, :2].min(-1), gaps[:, 2:].min(-1)
        tilt = tilting * np.clip((fingers - heel) / 0.14, -0.15, 0.15)
        hand = hand @ about((0, 1, 0), (1, -1)[side] * tilt)
        wrist = wrist - (heel if tilting else gaps.min(-1))[:, None] * hand[:, :, 2]
    return aim(body.rest, pose.repeated(len(wrist)), ARMS[side], Aim(wrist, pole, hand))


def _on_thigh(body: Body, pose: Pose, joints: Joints, side: int, ahead: Floats, inwards: float) -> Pose:
    hip, knee = joints.positions[[LEGS[side].root, LEGS[side].middle]]
    along, out = unit(knee - hip), np.cross(UP, ahead) * (1, -1)[side]
    top = unit(UP - along * along[2])
    normal = unit(top + 0.2 * out)
    share, flare = (grid.ravel()[:, None] for grid in np.meshgrid(ALONG_THIGH, FLARES))
    hand = palm_on(side, rotate(about(normal, (-1, 1)[side] * inwards), along), normal)
    wrist = hip + share * (knee - hip) + 0.11 * top + 0.04 * out
    pole = flare * out - ahead - 0.3 * UP
    return lay_hand(body, pose, side, wrist, hand, pole, lambda points: thigh_gap(body, joints, side, points))


def _on_rest(field: Field, body: Body, pose: Pose, joints: Joints, side: int, ahead: Floats) -> Pose | None:
    """On the nearest level patch beside the sitter that is as large as a hand, if there is one."""
    out = np.cross(UP, ahead) * (1, -1)[side]
    above = np.append(pose.pelvis[:2], joints.positions[LEGS[side].root, 2] + REST_HEIGHTS[1] + 0.1)
    wrists = above + RESTS_ASIDE[:, None, None] * out + np.array(RESTS_AHEAD)[:, None] * ahead
    patch = np.array([0 * ahead, 0.08 * ahead + 0.025 * out, 0.08 * ahead - 0.035 * out, 0.15 * ahead])
    starts = wrists[:, :, None] + patch
    drops = np.minimum(field.cast(starts, starts - 0.4 * UP), 1.0)
    drop = drops.min(-1)
    level = (drops.max(-1) - drop < 0.015) & (drop > 0.1) & (drop < REST_HEIGHTS[1] + 0.1 - REST_HEIGHTS[0])
    if not level.any():
        return None
    row = level.any(1).argmax()
    top = above[2] - drop[row, level[row]]
    wrist = np.column_stack([wrists[row, level[row], :2], top + 0.03])
    hand, pole = palm_on(side, ahead, UP), 0.3 * out - ahead - 0.3 * UP
    return lay_hand(body, pose, side, wrist, hand, pole, lambda points: points[..., 2] - top[:, None])


def arm_strain(field: Field, body: Body, poses: Pose, side: int, others: Floats = ALONE) -> tuple[Floats, Floats]:
    """For each pose: the elbow's bend, and a cost for an arm in the ribs, the furniture or a neighbour's room."""
    arm = ARMS[side]
    joints = forward(body.rest, poses)
    shoulder, elbow, wrist = (joints.positions[:, joint] for joint in (arm.root, arm.middle, arm.end))
    bend = np.arccos((unit(elbow - shoulder) * unit(wrist - elbow)).sum(-1))
    trunk = some_skin(body, joints, carried_by(body, "spine", "pelvis"))
    cost = 30 * np.maximum(0.055 - length(trunk - elbow[:, None]).min(-1), 0)
    sunk = depth_in(field, body, poses, arm_points(body) & carried_by(body, SIDES[side]))
    cost += 100 * np.maximum(sunk - MOST_SINK, 0) + 5 * (bend < 2 * LEAST_BEND)
    for other in others:
        for joint in (elbow, wrist):  # each keeps to their own half of the space between two pelvises
            towards = unit((other - poses.pelvis) * (1, 1, 0))
            cost += 40 * np.maximum(((joint - (other + poses.pelvis) / 2) * towards).sum(-1) + 0.07, 0)
    return bend, cost


def rest_arms(
    field: Field, body: Body, pose: Pose, heading: float, rng: np.random.Generator, others: Floats = ALONE
) -> Pose:
    """`pose` is in the scene and faces along `heading`; `others`, (M, 3), are the pelvises of those who sit near."""
    pose = pose.with_rotations(FINGER_JOINTS, mix(np.eye(3), pose.rotations[FINGER_JOINTS], FINGER_CURL))
    joints, ahead = forward(body.rest, pose), direction(heading)
    for side in (0, 1):
        rests = _on_rest(field, body, pose, joints, side, ahead)
        poses = _on_thigh(body, pose, joints, side, ahead, inwards=rng.uniform(0.25, 0.5))
        bend, cost = arm_strain(field, body, poses, side, others)
        cost += np.abs(bend - ELBOW_BEND - rng.uniform(-0.2, 0.2)) + 0.3 * np.repeat(FLARES, len(ALONG_THIGH))
        pose = poses[int(cost.argmin())]
        if rests is not None:
            bend, strain = arm_strain(field, body, rests, side, others)
            strain += 0.3 * np.abs(bend - ELBOW_BEND)
            if strain.min() < cost.min() + rng.uniform(-0.2, 0.3):
                pose = rests[int(strain.argmin())]
    return pose
