"""The hands on the way up: on the table if it is at one's side, and else on the seat."""

from dataclasses import replace

import numpy as np

from ....body.ik import ARMS, Limb
from ....body.kinematics import Pose
from ....body.limbs import Aim, aim, between_aims, palm_on
from ....body.skeleton import FINGER_JOINTS
from ....core.numeric import UP, Floats, direction, ease, unit
from ....plan.poses.seated import smallness
from ....plan.poses.standing import swivelled
from .mounting import TABLE_TOP
from .phases import HANDS_DOWN, HANDS_UP, SLIDE, WayUp

HANDS_ASIDE = 0.25  # metres from the hips
PALM = 0.035  # metres from a wrist to the rim that the hand holds
UNCURL = 0.7  # of the fingers' curl that a bearing hand loses
ARCH = 0.4  # the slope of a hand on the seat; flat behind the hips, it would bend the wrist past a right angle
HOVER = 0.05  # metres that a hand keeps over a table while it swings across
DRAWN_IN = 0.08  # metres that a hand in the lap keeps up the thigh, clear of the table's edge
TABLE_ASIDE = np.arange(0.18, 0.56, 0.02)  # metres from the hips at which a table is felt for
TABLE_ROOM = 5  # of those steps that a hand needs


def _by_table(move: WayUp, side: int, out: Floats, hanging: Aim) -> Aim | None:
    """The hand comes up in front of the body, and only then goes out over the top. None with no bare table there."""
    ahead, edge, time = move.ahead, move.hitch.side.edge, move.time
    starts = edge + TABLE_TOP[1] * UP + TABLE_ASIDE[:, None, None] * out + np.outer([0.05, 0.16, 0.28], ahead)
    drops = np.minimum(move.field.cast(starts, starts - np.subtract(*TABLE_TOP[::-1]) * UP), 9)
    first = int((drops < 9).all(1).argmax())
    patch = drops[first : first + TABLE_ROOM]
    if len(patch) < TABLE_ROOM or patch.max() == 9 or np.ptp(patch) > 0.015:
        return None
    wrist = starts[first, 1] + 0.03 * out + (0.035 - patch.min()) * UP
    risen, over = ease(time, 0.0, 0.55)[:, None], ease(time, 0.4, 0.95)[:, None]
    before = hanging.target + risen * (0.25 * ahead - 0.1 * out + (wrist[2] + 0.04 - hanging.target[:, 2:]) * UP)
    flat = Aim(wrist, 0.3 * out - 0.6 * ahead - UP, palm_on(side, unit(ahead + 0.3 * out), UP))
    return replace(between_aims(hanging, flat, ease(time, 0.0, 0.7)), target=before + over * (wrist - before))


def _hold(move: WayUp, side: int) -> Aim:
    """A hand on the seat, or round the rim of a seat that is no wider than the hips.

    Where a back or an arm is in the way, it makes for the lap at once.
    """
    ahead, edge = move.ahead, move.hitch.side.edge
    out = move.out(side)
    wrist, pole = edge + smallness(move.body) ** 2 * (HANDS_ASIDE * out - 0.15 * ahead), 0.45 * out - ahead
    starts = edge - np.outer([0.05, 0.15, 0.25], ahead) + np.reshape([0.12, 0.22, 0.34], (-1, 1, 1)) * UP
    if np.isfinite(move.field.cast(starts, starts + (HANDS_ASIDE + 0.06) * out)).any():
        lap = move.aim(move.hitch.mounted.pose, ARMS[side])
        return replace(lap, target=lap.target + ease(move.time, *SLIDE[::-1])[:, None] * (0.24 * ahead + 0.02 * UP))
    above = wrist + 0.08 * UP + np.outer([0.03, 0.1], unit(ahead + 0.7 * out))
    drops = move.field.cast(above, above - 0.13 * UP)
    if np.isfinite(drops).all():
        level = unit(ahead + 0.7 * out)
        palm = palm_on(side, unit(level - ARCH * UP), unit(UP + ARCH * level))
        return Aim(wrist + (0.115 + 0.12 * ARCH - drops.min()) * UP, pole, palm)
    beside = wrist + np.outer([0, 0.05, 0.1], ahead) + 0.1 * out - 0.015 * UP
    rim = 0.1 - move.field.cast(beside, beside - 0.2 * out).min()
    fingers = unit(0.6 * ahead + 0.3 * out - UP)
    wrist += np.clip(rim + PALM, -0.03, 0.1) * out + 0.12 * UP - 0.09 * ahead
    return Aim(wrist, pole, palm_on(side, fingers, unit(out + 0.15 * UP)))


def _in_swivel(move: WayUp, arm: Limb) -> Aim:
    """Where a hand makes for, before the swivel is applied. One that ends on the table is over it all the way."""
    hitch, passing = move.hitch, ease(move.turning, 1.0, 0.75)[:, None]
    lap = move.aim(hitch.mounted.pose, arm)
    final = move.aim(swivelled(hitch.settled.pose, hitch.pivot, -hitch.swivel), arm)
    palm = move.aim(hitch.settled.pose, arm).target + 0.08 * direction(hitch.side.heading + hitch.swivel)
    if hitch.swivel and np.isfinite(move.field.cast(palm + 0.02 * UP, palm - 0.07 * UP)):
        over = np.append(lap.target[:2], max(lap.target[2], final.target[2])) + 0.04 * move.ahead
        way = between_aims(replace(final, target=over), final, move.turning)
        return replace(way, target=way.target + HOVER * passing * UP)
    way, thigh = between_aims(lap, final, move.turning), unit(move.ahead - 0.3 * UP)
    return replace(way, target=way.target - DRAWN_IN * bool(hitch.swivel) * passing * thigh)


def with_arms(move: WayUp, poses: Pose) -> Pose:
    time = move.time
    down, up = ease(time, *HANDS_DOWN), ease(time, *HANDS_UP)
    for side, arm in enumerate(ARMS):
        out = move.out(side)
        start, end = move.aim(move.standing, arm), _in_swivel(move, arm)
        carried = move.hips(poses) - move.hips(move.standing)
        start = Aim(start.target + carried, start.pole, start.orientation)
        end = Aim(end.target + move.hips(poses) - move.hips(move.seated), end.pole, end.orientation)
        if smallness(move.body) < 1 or (hold := _by_table(move, side, out, start)) is None:
            hold = between_aims(start, _hold(move, side), down, 0.02 * out)
            hold = replace(hold, target=hold.target + 0.08 * ease(time - HANDS_UP[0], -0.1, 0.3)[:, None] * UP)
        wish = between_aims(hold, end, up, 0.02 * UP)
        poses = aim(move.body.rest, poses, arm, wish, slack=down * (1 - up))
    return poses.blended(FINGER_JOINTS, np.eye(3), UNCURL * (down * (1 - up))[:, None])
