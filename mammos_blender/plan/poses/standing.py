"""Calm poses drawn from the pose model, and standing ones fitted to a body."""

import numpy as np

from ...body.ik import ARMS, LEGS, reach
from ...body.kinematics import Pose, forward
from ...body.relaxed_hands import relaxed_fingers
from ...body.rotations import about, between, facing, inverse, mix, rotate
from ...body.skeleton import BODY_JOINTS, FINGER_JOINTS, JOINT, JOINTS, Body, pair
from ...cast.action_table import Posture
from ...contact.still_body import hand_spheres, thigh_gap
from ...core.numeric import UP, Floats, length, unit
from ...nets.pose_net import LATENT, pose_net
from ...scene.types import Field
from ..types import Anchor
from .footing import on_ground

DRAWS = 24  # poses drawn for each one kept
TEMPERATURE = 0.7  # narrower than the prior, since an anchor's pose is held for long
TOE_OUT = np.radians(7)
KNEE_BEND = np.radians(7)  # of the straighter leg
HAND_ROOM = 0.025  # metres between a hanging hand and the thigh
LEFT = np.array([1.0, 0.0, 0.0])  # of a person who faces -Y
AHEAD = np.array([0.0, -1.0, 0.0])


def draw_pose(body: Body, posture: Posture, rng: np.random.Generator) -> Pose:
    """The calmest of several poses from the model, facing -Y: squarest, and if standing, with the slackest arms."""
    drawn = pose_net().decode(TEMPERATURE * rng.standard_normal((DRAWS, LATENT)), posture)
    joints = forward(body.rest[:BODY_JOINTS], Pose(np.zeros((DRAWS, 3)), drawn))
    trunk = joints.orientations[:, [JOINT["pelvis"], JOINT["spine3"]]]
    unrest = length(rotate(trunk, LEFT) - LEFT).sum(-1) + 2 * np.abs(joints.positions[:, JOINT["neck"], 0])
    if posture is Posture.STANDING:
        forearms = unit(joints.positions[:, pair("wrist")] - joints.positions[:, pair("elbow")])
        unrest += length(forearms - unit(0.25 * AHEAD - UP)).sum(-1)
    rotations = np.tile(np.eye(3), (len(JOINTS), 1, 1))
    rotations[:BODY_JOINTS], rotations[FINGER_JOINTS] = drawn[unrest.argmin()], relaxed_fingers()
    return Pose(np.zeros(3), rotations)


def turned_in_world(body: Body, pose: Pose, joint: int, turn: Floats) -> Pose:
    """With one joint turned by a rotation given in world axes."""
    own = forward(body.rest[:BODY_JOINTS], pose).orientations[..., joint, :, :]
    return pose.with_rotations(joint, pose.rotations[..., joint, :, :] @ inverse(own) @ turn @ own)


def level_head(body: Body, pose: Pose) -> Pose:
    """For a person who faces -Y: looking straight ahead, with the neck taking half of the change."""
    for joint, share in ((JOINT["neck"], 0.5), (JOINT["head"], 1.0)):
        head = forward(body.rest[:BODY_JOINTS], pose).orientations[..., JOINT["head"], :, :]
        pose = turned_in_world(body, pose, joint, mix(np.eye(3), inverse(head), share))
    return pose


def with_hips(body: Body, rotations: Floats, hips: Floats) -> Pose:
    """The point between the hip joints at `hips`, with knees and toes straightened to be bent anew."""
    rotations = rotations.copy()
    rotations[..., pair("knee") + pair("foot"), :, :] = np.eye(3)
    return Pose(hips - rotate(rotations[..., 0, :, :], body.rest[pair("hip")].mean(0) - body.rest[0]), rotations)


def plant(body: Body, pose: Pose, width: float, toe_out: float = TOE_OUT) -> Pose:
    """For a person who faces -Y, as `with_hips` leaves them: flat feet either side of the origin.

    Each knee points over its toes.
    """
    pose, pelvis = Pose(pose.pelvis, pose.rotations.copy()), pose.rotations[..., 0, :, :]
    for leg, sign in zip(LEGS, (1, -1), strict=True):
        ankle = sign * width / 2 * LEFT + body.rest[leg.end, 2] * UP
        yaw = about(UP, sign * toe_out)
        hip = pose.pelvis + rotate(pelvis, body.rest[leg.root] - body.rest[0])
        pose.rotations[..., leg.root, :, :] = inverse(pelvis) @ between(-UP, unit(ankle - hip)) @ yaw
        pose = reach(body.rest, pose, leg, ankle, yaw)
    return pose


def _hang_arms(body: Body, pose: Pose) -> Pose:
    """Swing each arm out or in until the hand hangs just clear of this body's thigh."""
    swings = np.radians(np.arange(-4.0, 25.0, 2.0))
    joints = forward(body.rest, pose)
    for side, (arm, sign) in enumerate(zip(ARMS, (1, -1), strict=True)):
        trials = turned_in_world(body, pose.repeated(len(swings)), arm.root, about(AHEAD, sign * swings))
        centres, radii = hand_spheres(body, forward(body.rest, trials), side)
        gaps = (thigh_gap(body, joints, side, centres) - radii).min(-1)
        touching = np.flatnonzero(gaps[:-1] < HAND_ROOM)
        pose = trials[int(touching[-1]) + 1 if len(touching) else 0]
    return pose


def standing_pose(body: Body, rng: np.random.Generator) -> Pose:
    """At the origin, facing -Y."""
    pose = draw_pose(body, Posture.STANDING, rng)
    width = float(np.clip(length(np.subtract(*body.rest[pair("hip")])) + rng.uniform(-0.02, 0.03), 0.17, 0.25))
    hips = rng.uniform(-0.015, 0.015) * LEFT + 0.02 * AHEAD

    # The pelvis stays level, since a tilt would bend one knee a long way. The spine above keeps its world pose.
    pelvis = pose.rotations[0]
    levelling = between(rotate(pelvis, LEFT), LEFT)
    pose = turned_in_world(body, turned_in_world(body, pose, 0, levelling), JOINT["spine1"], inverse(levelling))
    slant = max(length(hips + sign * (body.rest[LEGS[0].root, 0] - width / 2) * LEFT) for sign in (1, -1))
    height = body.rest[LEGS[0].end, 2] + np.sqrt(LEGS[0].span(body.rest, KNEE_BEND) ** 2 - slant**2)
    return level_head(body, _hang_arms(body, plant(body, with_hips(body, pose.rotations, hips + height * UP), width)))


def set_down(pose: Pose, spot: Floats, heading: float) -> Pose:
    """From the origin, facing -Y, into the scene."""
    return pose.moved(facing(heading), spot)


def swivelled(pose: Pose, pivot: Floats, angle: Floats | float) -> Pose:
    turn = about(UP, angle)
    return pose.moved(turn, pivot - turn @ pivot)


def standing_anchor(field: Field, body: Body, upright: Pose, spot: Floats, heading: float) -> Anchor:
    return Anchor(Posture.STANDING, on_ground(field, body, set_down(upright, spot, heading)), spot, heading)
