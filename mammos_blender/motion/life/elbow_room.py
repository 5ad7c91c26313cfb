"""Fitting a generated gesture to one body, its lap or table, and its neighbours."""

from collections.abc import Sequence

import numpy as np

from ...body.ik import ARMS
from ...body.kinematics import Pose, forward
from ...body.limbs import AS_IT_IS, Aim, aim
from ...body.rotations import mix
from ...body.skeleton import BODY_JOINTS, JOINT, Body
from ...contact.still_body import carried_by
from ...core.numeric import UP, Floats, ease, length, unit
from ..curves import smooth, soft_positive

# All in metres.
HAND_LENGTH = 0.16
BELLY_GAP = 0.05  # from the front of the trunk
BESIDE = (0.34, 0.2)  # a wrist this far to the side is clear of the trunk, and this far is not
MIDLINE_GAP = 0.03  # so that the two hands never cross
LAP_GAP = 0.07  # above where the hand rested
LOWEST_STANDING = 0.36  # below the chest joint
HIGHEST = 0.18  # above it
WIDEST = 0.5
PARTNER_GAP = 0.36  # from the middle of a partner's chest
SOFTNESS = 0.04
HOVER = 0.15  # above where the hand of someone lying rested

UPPER_ARM_SHARE = 0.7  # the rest stays as the anchor has it, with the elbow clear of ribs and armrest
LYING_SHARE = 0.4  # of a gesture's size


def trunk_front(body: Body) -> float:
    """How far the clothed chest or belly stands out ahead of the chest joint."""
    points = body.rest[body.skin.joints[:, 0]] + body.skin.offsets[:, 0]
    return float(body.rest[JOINT["spine3"], 1] - points[carried_by(body, "pelvis", "spine"), 1].min())


def keep_clear(body: Body, held: Pose, played: Pose, side: int, laid: bool, others: Sequence[Floats]) -> Pose:
    """Move one hand of `played` into the free space in front of the person. `others` are (T, 3) partners' chests."""
    arm, outward = ARMS[side], 1.0 - 2 * side
    upper_arm = mix(held.rotations[:, arm.root], played.rotations[:, arm.root], UPPER_ARM_SHARE)
    played = played.with_rotations(arm.root, upper_arm)
    joints = forward(body.rest[:BODY_JOINTS], played)
    chest, axes = joints.positions[:, JOINT["spine3"]], joints.orientations[:, JOINT["spine3"]]
    wrist = joints.positions[:, arm.end]
    hand = joints.orientations[:, arm.end, :, 0] * outward * HAND_LENGTH
    aside, ahead, up = outward * axes[..., 0], -axes[..., 1], axes[..., 2]

    def beyond(offset: Floats, normal: Floats, least: Floats | float) -> Floats:
        """A wrist's offset from the chest, pushed until it and the fingertips are at least that far along `normal`."""
        nearest = (offset * normal).sum(-1) - soft_positive(-(hand * normal).sum(-1), SOFTNESS)
        return offset + normal * soft_positive(least - nearest, SOFTNESS)[:, None]

    # Later limits win: the person's own body comes last.
    offset = beyond(beyond(wrist - chest, -up, -HIGHEST), -aside, -WIDEST)
    for other in others:
        offset = beyond(offset, unit(chest - other), PARTNER_GAP - length(chest - other))
    offset = beyond(offset, aside, MIDLINE_GAP)
    before_trunk = ease((offset * aside).sum(-1), *BESIDE)
    offset = beyond(offset, ahead, (trunk_front(body) + BELLY_GAP) * (1 + before_trunk) / 2)
    if laid:
        resting = forward(body.rest[:BODY_JOINTS], held).positions[:, arm.end]
        offset = beyond(offset, UP, (resting - chest)[:, 2] + LAP_GAP)
    else:
        offset = beyond(offset, up, -LOWEST_STANDING)

    moved = aim(body.rest, played, arm, Aim(wrist + smooth(chest + offset - wrist, 0.05), AS_IT_IS, np.eye(3)))
    moved.rotations[:, arm.end] = played.rotations[:, arm.end]
    return moved


def hover(body: Body, held: Pose, played: Pose, side: int) -> Pose:
    """For someone lying: shrink one hand's gesture, and make it just above where that hand rests."""
    arm, joints = ARMS[side], [ARMS[side].root, ARMS[side].middle]
    resting, wished = (forward(body.rest[:BODY_JOINTS], pose).positions[:, arm.end] for pose in (held, played))
    offset = LYING_SHARE * (wished - wished.mean(0))
    offset[:, 2] = LAP_GAP + soft_positive(offset[:, 2] + HOVER - LAP_GAP, SOFTNESS)
    hovering = aim(
        body.rest, held, arm, Aim(resting + offset, AS_IT_IS, np.eye(3)), slack=1.0, straightening=(0.85, 0.96)
    )
    return played.with_rotations(joints, hovering.rotations[:, joints])
