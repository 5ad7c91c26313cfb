"""Stooping and stretching: what the trunk and the legs add to an arm's reach.

A posture is six numbers in the world's axes: the trunk's turn as axis times angle, and the shift of the hips.
"""

import numpy as np

from ....body.ik import ARMS, LEGS
from ....body.kinematics import Joints, Pose, forward
from ....body.limbs import Aim, aim, aim_of, hands_kept
from ....body.ranges import RANGES
from ....body.rotations import about, from_vector, heading_of, inverse, rotate
from ....body.skeleton import BODY_JOINTS, JOINT, PARENTS, SIDES, Body, pair
from ....core.numeric import UP, Floats, bearing, direction, ease, length, unit, wrap
from ....scene.types import Field
from ..behaviors.rigid import level

UPRIGHT = np.zeros(6)
REACH = 0.955  # of an arm's length, beyond which the body has to help; the collar gives a little more
EASY_REACH = 0.89
WIDEST_REACH = np.radians(115)  # from the middle of a shoulder's range, which rules out behind the back
SHRUG = 0.09  # of an arm's length, which the collar adds overhead
TILT = 0.13  # radians by which the trunk then lifts that shoulder
BENDS = np.arange(0.0, 1.3, 0.06)  # radians
# In heights of the hips; negative is on tiptoe.
DROPS = np.array([-0.09, -0.06, -0.03, 0.0, 0.015, *np.arange(0.04, 0.66, 0.04)])
SEATED_BEND = 0.85  # radians at the most
HIPS_BACK = 0.13  # metres that balance a level trunk
SQUAT_BACK = 0.1  # and a full squat
SOFT_KNEES = 0.022  # metres by which the hips sink under a level trunk
KNEES_APART = 0.7  # outwards for each unit ahead, for each metre of squat
HEAD_ROOM, KNEE_ROOM = 0.15, 0.08  # metres from the joint
FOREARM_BEND = 0.09  # metres before the wrist, in which the arm may come round an edge
TRIED = 24  # postures, easiest first, that are checked against the scenery

# The share of the bend and of the twist that each joint has in the world. The head stays up, and the arms hang.
_SHARES = {
    "pelvis": (0.5, 0.25),
    "spine1": (0.7, 0.45),
    "spine2": (0.88, 0.75),
    "spine3": (1.0, 1.0),
    "neck": (0.85, 0.7),
    "head": (0.7, 0.4),
    "left_shoulder": (0.1, 1.0),
    "right_shoulder": (0.1, 1.0),
    "left_hip": (0.0, 0.0),
    "right_hip": (0.0, 0.0),
}


def _bent(body: Body, pose: Pose, before: Joints, postures: Floats, standing: Floats) -> Pose:
    """The trunk alone: the feet are left to drift."""
    turns: dict[int, Floats] = {}
    rotations = np.broadcast_to(pose.rotations, (len(postures), *pose.rotations.shape[-3:])).copy()
    for name, (bend, twist) in _SHARES.items():
        joint, above = JOINT[name], PARENTS[JOINT[name]]
        turns[joint] = from_vector(postures[:, :3] * [bend, bend, 0]) @ about(UP, twist * postures[:, 2])
        world = turns[joint] @ before.orientations[..., joint, :, :]
        if joint:
            carrier = above if above in turns else PARENTS[above]
            world = inverse(turns[carrier] @ before.orientations[..., above, :, :]) @ world
        rotations[:, joint] = world
    lean = np.cross(postures[:, :3], UP)
    tilt = np.sin(np.minimum(length(lean), np.pi / 2))[:, None]
    shift = postures[:, 3:] - tilt * (HIPS_BACK * unit(lean) + SOFT_KNEES * UP)
    hips = before.positions[..., pair("hip"), :].mean(-2)
    return Pose(hips + rotate(turns[0], pose.pelvis - hips) + standing[:, None] * shift, rotations)


def stoop(body: Body, motion: Pose, postures: Floats, standing: Floats) -> Pose:
    """A motion of N frames in postures (N, 6), with its feet where they were. Sitters keep their hands in place too."""
    rest, before = body.rest, forward(body.rest[:BODY_JOINTS], motion)
    pose, rise = _bent(body, motion, before, postures, standing), standing * postures[:, 5]
    for side, leg in enumerate(LEGS):
        own, toe = aim_of(rest, before, leg), pair("foot")[side]
        ball, across = before.positions[:, toe], own.orientation[..., 0]
        pitch = np.maximum(rise, 0) / (0.85 * abs(rest[toe, 1] - rest[leg.end, 1]))
        heel = about(across, pitch)
        pole = own.pole + (1 - 2 * side) * KNEES_APART * np.maximum(-rise, 0)[:, None] * across
        pose = aim(rest, pose, leg, Aim(ball + rotate(heel, own.target - ball), pole, heel @ own.orientation))
        pose.rotations[:, toe] = pose.rotations[:, toe] @ about((-1, 0, 0), pitch)
    return hands_kept(rest, motion, pose, np.outer(1 - standing, (1, 1)))


def posture_for(
    field: Field, body: Body, pose: Pose, seated: bool, side: int, wrist: Floats, lean: float = 0.0
) -> tuple[Floats, float] | None:
    """The easiest posture from which a wrist gets to a point, and its effort; None if there is none."""
    joints, arm = forward(body.rest[:BODY_JOINTS], pose), ARMS[0].length(body.rest)
    heading = heading_of(joints.orientations[0])
    towards = unit(level(wrist - joints.positions[ARMS[side].root]) + 0.25 * direction(heading))
    bends, drops = (grid.ravel() for grid in np.meshgrid(BENDS, np.zeros(1) if seated else DROPS))
    over = np.arange(len(bends) + len(BENDS)) >= len(bends)  # leaning over a table, with the hips left against it
    bends, drops = np.append(bends, BENDS), np.append(drops, 0 * BENDS)
    far = ease(length(wrist - joints.positions[ARMS[side].root]), 0.6 * arm, 1.3 * arm)
    twist = 0.4 * np.clip(wrap(bearing(towards) - heading), -1.2, 1.2) + (2 * side - 1) * 0.22 * far
    high = ease((wrist - joints.positions[ARMS[side].root])[2], 0.5 * arm, 1.05 * arm)
    turns = np.outer(bends, np.cross(UP, towards)) + twist * UP + (1 - 2 * side) * TILT * high * direction(heading)
    shifts = -np.outer(drops * body.rest[LEGS[0].root, 2], UP) - np.outer(ease(drops, 0, 0.45), SQUAT_BACK * towards)
    shifts += np.outer(over * HIPS_BACK * np.sin(bends), towards)
    postures, standing = np.column_stack([turns, shifts]), np.full(len(bends), float(not seated))

    trunk = Pose(pose.pelvis, pose.rotations[:BODY_JOINTS])
    bent = forward(body.rest[: ARMS[1].root + 1], _bent(body, trunk, joints, postures, standing))
    spans = length(wrist - bent.positions[:, ARMS[side].root]) / arm - SHRUG * high
    # Knees and back share the work: neither a stiff-legged bow nor a bolt upright squat.
    low = ease((joints.positions[0, 2] - wrist[2]) / body.rest[0, 2], 0.1, 0.55)
    effort = bends + 2 * np.abs(drops) + (not seated) * 25 * (drops - (0.15 + 0.6 * low) * (bends - 0.5).clip(0)) ** 2
    effort += 0.5 * over + 30 * np.maximum(spans - EASY_REACH, 0) ** 2
    possible = (spans <= REACH) & (bends >= lean - BENDS[1]) & (bends <= (SEATED_BEND if seated else np.inf))
    lines = rotate(inverse(bent.orientations[:, JOINT["spine3"]]), wrist - bent.positions[:, ARMS[side].root])
    possible &= unit(lines) @ unit(np.array(RANGES[f"{SIDES[side]} shoulder"].middle)) > np.cos(WIDEST_REACH)
    best = np.flatnonzero(possible)[np.argsort(effort[possible])]
    for tried in (best[:1], best[1 : 3 * TRIED : 3]):
        if len(tried):
            rays = _upper_rays(bent[tried], side, wrist) + ([] if seated else _lower_rays(body, bent[tried], joints))
            clear = tried[np.isinf(field.cast(*np.array(rays).swapaxes(0, 1))).all(0)]
            if len(clear):
                return postures[clear[0]], float(effort[clear[0]])
    return None


def _upper_rays(joints: Joints, side: int, wrist: Floats) -> list[tuple[Floats, Floats]]:
    """Along the trunk and the arm, and out of the head. None may meet the scenery."""
    at, head = joints.positions, joints.orientations[:, JOINT["head"]]
    skull, ahead = at[:, JOINT["head"]] + 0.06 * head[..., 2], direction(heading_of(joints.orientations[:, 0]))
    shoulder = at[:, ARMS[side].root]
    rays = [(at[:, 0], skull), (shoulder, wrist - FOREARM_BEND * unit(wrist - shoulder))]
    return rays + [(skull, skull + HEAD_ROOM * way) for way in (head[..., 2], -head[..., 1], ahead)]


def _lower_rays(body: Body, joints: Joints, upright: Joints) -> list[tuple[Floats, Floats]]:
    """Out of the seat of the trousers, and to where each knee will be."""
    at, ahead = joints.positions, direction(heading_of(upright.orientations[0]))
    rays = [(at[:, 0], at[:, 0] - 0.16 * ahead)]
    for leg in LEGS:
        hip, half = at[:, leg.root], (upright.positions[leg.end] - at[:, leg.root]) / 2
        out = np.sqrt(np.maximum(np.mean(leg.lengths(body.rest)) ** 2 - length(half) ** 2, 0))[:, None]
        rays.append((hip, hip + half + (out + KNEE_ROOM) * ahead))
    return rays
