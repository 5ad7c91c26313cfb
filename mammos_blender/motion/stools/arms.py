"""The hands on the way up: on the table if it is at one's side, and else on the seat."""

from dataclasses import replace

import numpy as np

from ...body.aim import Aim
from ...body.ik import ARMS
from ...body.kinematics import Pose
from ...body.rotations import mix
from ...body.skeleton import FINGER_JOINTS
from ...numeric import UP, Floats, ease, unit
from ...plan.lying import palm_on
from ...plan.stools import TABLE_TOP, swivelled
from .climb import HANDS_DOWN, HANDS_UP, SLIDE, Climb, between_aims, reached

HANDS_ASIDE = 0.25  # metres from the hips
PALM = 0.035  # metres from a wrist to the rim that the hand holds
UNCURL = 0.7  # of the fingers' curl that a bearing hand loses
TABLE_ASIDE = np.arange(0.18, 0.56, 0.02)  # metres from the hips at which a table is felt for
TABLE_ROOM = 5  # of those steps that a hand needs


def _by_table(climb: Climb, side: int, out: Floats, hanging: Aim) -> Aim | None:
    """The hand comes up in front of the body, and only then goes out over the top. None with no bare table there."""
    ahead, edge, time = climb.ahead, climb.hitch.side.edge, climb.time
    starts = edge + TABLE_TOP[1] * UP + TABLE_ASIDE[:, None, None] * out + np.outer([0.05, 0.16, 0.28], ahead)
    drops = np.minimum(climb.field.cast(starts, starts - np.subtract(*TABLE_TOP[::-1]) * UP), 9)
    first = int((drops < 9).all(1).argmax())
    patch = drops[first : first + TABLE_ROOM]
    if len(patch) < TABLE_ROOM or patch.max() == 9 or np.ptp(patch) > 0.015:
        return None
    wrist = starts[first, 1] + 0.03 * out + (0.035 - patch.min()) * UP
    risen, over = ease(time, 0.0, 0.55)[:, None], ease(time, 0.4, 0.95)[:, None]
    before = hanging.target + risen * (0.25 * ahead - 0.1 * out + (wrist[2] + 0.04 - hanging.target[:, 2:]) * UP)
    flat = Aim(wrist, 0.3 * out - 0.6 * ahead - UP, palm_on(side, unit(ahead + 0.3 * out), UP))
    return replace(between_aims(hanging, flat, ease(time, 0.0, 0.7)), target=before + over * (wrist - before))


def _hold(climb: Climb, side: int) -> Aim:
    """A hand flat on the seat, or round the rim of a seat that is no wider than the hips.

    Where a back or an arm is in the way, it makes for the lap at once.
    """
    ahead, edge = climb.ahead, climb.hitch.side.edge
    out = np.cross(UP, ahead) * (1, -1)[side]
    wrist, pole = edge - 0.15 * ahead + HANDS_ASIDE * out, 0.45 * out - ahead
    starts = edge - np.outer([0.05, 0.15, 0.25], ahead) + np.reshape([0.12, 0.22, 0.34], (-1, 1, 1)) * UP
    if np.isfinite(climb.field.cast(starts, starts + (HANDS_ASIDE + 0.06) * out)).any():
        lap = climb.aim(climb.hitch.mounted.pose, ARMS[side])
        return replace(lap, target=lap.target + ease(climb.time, *SLIDE[::-1])[:, None] * (0.24 * ahead + 0.02 * UP))
    above = wrist + 0.08 * UP + np.outer([0.03, 0.1], unit(ahead + 0.5 * out))
    drops = climb.field.cast(above, above - 0.13 * UP)
    if np.isfinite(drops).all():
        return Aim(wrist + (0.115 - drops.min()) * UP, pole, palm_on(side, unit(ahead + 0.5 * out), UP))
    beside = wrist + np.outer([0, 0.05, 0.1], ahead) + 0.1 * out - 0.015 * UP
    rim = 0.1 - climb.field.cast(beside, beside - 0.2 * out).min()
    fingers = unit(0.7 * ahead + 0.2 * out - UP)
    wrist += np.clip(rim + PALM, -0.03, 0.1) * out + 0.11 * UP - 0.05 * ahead
    return Aim(wrist, pole, palm_on(side, fingers, unit(out + 0.15 * UP)))


def with_arms(climb: Climb, poses: Pose) -> Pose:
    time, hitch = climb.time, climb.hitch
    resting = swivelled(hitch.settled.pose, hitch.pivot, -hitch.swivel)
    down, up = ease(time, *HANDS_DOWN), ease(time, *HANDS_UP)
    for side, arm in enumerate(ARMS):
        out = np.cross(UP, climb.ahead) * (1, -1)[side]
        start, end = climb.aim(climb.standing, arm), climb.aim(hitch.mounted.pose, arm)
        final = climb.aim(resting, arm)
        over = max(float(final.target[2] - end.target[2]), 0.0)  # a hand is up over its table before it swings there
        raised = Aim(
            end.target + (over + min(over, 0.05)) * UP + min(over, 0.04) * climb.ahead, final.pole, final.orientation
        )
        end = between_aims(raised, final, ease(climb.turning, 0.1, 1.0))
        carried = climb.hips(poses) - climb.hips(climb.standing)
        start = Aim(start.target + carried, start.pole, start.orientation)
        end = Aim(end.target + climb.hips(poses) - climb.hips(climb.seated), end.pole, end.orientation)
        if (hold := _by_table(climb, side, out, start)) is None:
            hold = between_aims(start, _hold(climb, side), down, 0.02 * out)
            hold = replace(hold, target=hold.target + 0.08 * ease(time - HANDS_UP[0], -0.1, 0.3)[:, None] * UP)
        wish = between_aims(hold, end, up, 0.02 * UP)
        poses = reached(climb, poses, arm, wish, down * (1 - up))
    fingers = poses.rotations[:, FINGER_JOINTS]
    poses.rotations[:, FINGER_JOINTS] = mix(fingers, np.eye(3), UNCURL * (down * (1 - up))[:, None])
    return poses
