"""Hands while sitting down and standing up.

Captured hands go to a seat and a lap that are not this person's, straight through the thighs. So each hand is led round
its thigh instead, to where the anchor rests it, and slides towards the knee to take the weight as the trunk leans.
"""

import numpy as np

from ...body.ik import ARMS, LEGS
from ...body.kinematics import Joints, Pose, forward
from ...body.limbs import AS_IT_IS, Aim, aim
from ...body.passage import ARM_PARTS, Passage
from ...body.rotations import about, inverse, mix, rotate
from ...body.skeleton import BODY_JOINTS, JOINT, PARENTS
from ...core.numeric import FPS, Floats, arctan2, ease, length, unit
from ...motion.curves import smooth, soft_positive
from ...motion.gait.completion import HALFWAY_DOWN, HALFWAY_UP
from ...motion.gait.contacts import SEAT_HORIZON
from ...motion.take import Take
from ...plan.types import Visit

SLIDE = 0.45  # of the way from its resting place to the knee that a wrist goes, at full lean
FULL_LEAN = np.radians(55)
ELBOW_OUT = np.radians(22)  # at full lean
STRAIGHTEST = 0.96  # of an arm's length
BRACING = (-HALFWAY_DOWN / FPS / SEAT_HORIZON, 0.0)  # depths of sitting between which the hands come to the thighs
THIGH_RADIUS = 0.11  # metres from the bone to a wrist that lies on it
ROUND_THIGH = 0.03  # metres further out that a hand passes, halfway


def _on_thigh(joints: Joints, side: int) -> tuple[Floats, Floats]:
    """A wrist about its thigh, as (T, 3) angle from the front outwards, radius and way down; and its orientation."""
    hip, wrist = LEGS[side].root, ARMS[side].end
    back = inverse(joints.orientations[:, hip])
    local = rotate(back, joints.positions[:, wrist] - joints.positions[:, hip])
    angle = arctan2((1 - 2 * side) * local[:, 0], -local[:, 1])
    return np.column_stack([angle, length(local[:, :2]), -local[:, 2]]), back @ joints.orientations[:, wrist]


def _lean(joints: Joints) -> Floats:
    trunk = unit(joints.positions[:, JOINT["neck"]] - joints.positions[:, 0])
    return arctan2((trunk * np.cross(joints.orientations[:, 0, :, 0], (0, 0, 1))).sum(-1), trunk[:, 2])


def brace(rest: Floats, motion: Pose, seated: Pose, share: Floats) -> Pose:
    """Take the arms `share` of the way from `motion`'s own to the place on the thighs that they have in `seated`."""
    now, held = forward(rest[:BODY_JOINTS], motion), forward(rest[:BODY_JOINTS], seated)
    lean = ease(_lean(now) - _lean(held), 0, FULL_LEAN)
    for side, (arm, leg) in enumerate(zip(ARMS, LEGS, strict=True)):
        (free, free_turn), (goal, goal_turn) = _on_thigh(now, side), _on_thigh(held, side)
        goal[:, 2] += SLIDE * lean * (leg.lengths(rest)[0] - 0.1 - goal[:, 2])
        free[:, 1] += ease(share, 0, 0.4) * soft_positive(THIGH_RADIUS - free[:, 1], 0.03)
        angle, radius, down = (free + share[:, None] * (goal - free)).T
        radius += ROUND_THIGH * 4 * share * (1 - share)
        outward, thigh = 1 - 2 * side, now.orientations[:, leg.root]
        local = np.column_stack([outward * radius * np.sin(angle), -radius * np.cos(angle), -down])
        offset = now.positions[:, leg.root] + rotate(thigh, local) - now.positions[:, arm.root]

        # A straight arm's elbow snaps at the least change of reach, so it is bent first and then kept bent.
        own, final = (length(each.positions[:, arm.end] - each.positions[:, arm.root]) for each in (now, held))
        bent = smooth(np.minimum(length(offset), np.maximum(final, STRAIGHTEST * arm.length(rest))), 0.08)
        target = now.positions[:, arm.root] + unit(offset) * (own + share * (bent - own))[:, None]

        rotations, bones = motion.rotations.copy(), [arm.root, arm.middle]
        rotations[:, bones] = mix(rotations[:, bones], seated.rotations[:, bones], share[:, None])
        line = rotate(inverse(now.orientations[:, PARENTS[arm.root]]), unit(offset))
        rotations[:, arm.root] = about(-outward * line, ELBOW_OUT * lean * share) @ rotations[:, arm.root]
        wish = Aim(target, AS_IT_IS, thigh @ mix(free_turn, goal_turn, share))
        motion = aim(rest, Pose(motion.pelvis, rotations), arm, wish)
    return motion


def braced(halt: Visit, take: Take) -> list[Passage]:
    """The arms on the way down to an anchor's seat, and up from it."""
    down, up = np.arange(halt.arrive, halt.start), np.arange(halt.end, halt.leave)
    passages = []
    for now, past_halfway in ((down, down - halt.arrive - HALFWAY_DOWN), (up, halt.leave - HALFWAY_UP - up)):
        if len(now):
            share = ease(past_halfway / (SEAT_HORIZON * FPS), *BRACING)
            motion = brace(take.body.rest, take.motion[now], halt.anchor.grounded.repeated(len(now)), share)
            passages.append(Passage(now[0], motion, ARM_PARTS, joins=(0, 0)))
    return passages
