"""One arm through all its marks: the hand's path, and an elbow, a collar and a wrist that suit it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.ndimage import maximum_filter1d

from ....body.ik import ARMS
from ....body.kinematics import Joints, Pose, forward
from ....body.limbs import Aim, aim, short_of_straight
from ....body.rotations import between, from_vector, inverse, mix, rotate, to_vector
from ....body.skeleton import BODY_JOINTS, FINGERS_OF, JOINT, PARENTS, Body
from ....core.numeric import UP, Floats, ease, frames, least_jerk, length, unit
from ....motion.curves import smooth, soft_positive
from ....scene.types import Field
from ..behaviors.rigid import level, moved
from .grips import pointing
from .types import Mark

PASSING = frames(0.25)  # the hand does not stop at a mark that is nearer than this to both of its neighbours
FAR = (0.1, 0.3)  # metres between two marks, over which the path comes to curve
EASY_WRIST = np.radians(22)  # out of line with the forearm
STRAIGHTENING = (0.965, 0.992)  # of an arm's length: where it begins to fall short, and its limit
COLLAR_SHARE = 0.2  # of the angle to a far target
FOLDED = 0.3  # metres from the shoulder, which a hand on its way up keeps outside of
HAND_LENGTH = 0.17  # metres
FLARE, MOST_FLARE, FLARINGS = 14.0, 1.8, 3  # outwards in the elbow's pole: for a metre sunk, and in all; and how often
FOREARM = 0.028  # metres from its bone to its underside
SKIMMING = 0.035  # metres by which a travelling hand clears what is under it


@dataclass(frozen=True, eq=False)
class Path:
    """For T frames."""

    wrist: Floats  # (T, 3)
    orientation: Floats  # (T, 3, 3)
    fingers: Floats  # (T, 15, 3, 3)
    point: Floats  # (T, 3) in the hand
    give: Floats  # (T,)
    weight: Floats  # (T,) 0 where the arm is left alone
    firm: Floats  # (T,) 1 where the hand must be exactly there


def trace(marks: Sequence[tuple[Mark, Floats]], side: int, fingers: Floats, shoulder: Floats, field: Field) -> Path:
    """Each mark comes with the (T, 4, 4) frames of its space; the first and the last span the story.

    `fingers` (T, 15, 3, 3) are those of the hand at rest, and `shoulder` is (T, 3).
    """
    count = len(fingers)
    path = Path(*(np.zeros((count, *shape)) for shape in ((3,), (3, 3), (15, 3, 3), (3,), (), (), ())))
    times = np.array([mark.frame for mark, _ in marks])
    speeds, gaps = np.zeros((len(marks), 3)), np.diff(times)
    for index in np.flatnonzero((gaps[1:] <= PASSING) & (gaps[:-1] <= PASSING)) + 1:
        neighbours = marks[index - 1], marks[index + 1]
        before, after = (moved(space[times[index]], mark.wrist[:3, 3]) for mark, space in neighbours)
        speeds[index] = (after - before) / (times[index + 1] - times[index - 1])

    for index, ((a, from_), (b, to)) in enumerate(pairwise(marks)):
        span, time = slice(a.frame, b.frame + 1), np.linspace(0, 1, b.frame - a.frame + 1)
        start, end = from_[span] @ a.wrist, to[span] @ b.wrist
        gap = (end - start)[len(time) // 2, :3, 3]
        if speeds[index : index + 2].any():
            share, bows = time, ((speeds[index] * gaps[index] - gap) / 3, (gap - speeds[index + 1] * gaps[index]) / 3)
        else:
            share = least_jerk(time)
            bows = _bow(a, from_[a.frame], gap, b), _bow(b, to[b.frame], -gap, a)
        s = share[:, None]
        wrist = start[:, :3, 3] + s * (end - start)[:, :3, 3]
        wrist += 3 * s * (1 - s) * ((1 - s) * bows[0] + s * bows[1])
        turned = ease(share, 0, 0.85) if a.space == "rest" else ease(share, 0.15, 1) if b.space == "rest" else share
        orientation = mix(start[:, :3, :3], end[:, :3, :3], turned)
        if length(gap) > FAR[0] and a.firm != b.firm:
            ahead = unit(level((start if a.firm else end)[:, :3, 3] - shoulder[span]))
            cramped = soft_positive(FOLDED - length(wrist - shoulder[span]), 0.06) * np.sin(np.pi * share)
            wrist = wrist + smooth(cramped, 0.05)[:, None] * ahead * np.sin(np.pi * time)[:, None]
            wrist = wrist + _skim(field, wrist, pointing(side, orientation), time)[:, None] * UP
        path.wrist[span], path.orientation[span] = wrist, orientation
        shapes = [fingers[span] if mark.fingers is None else mark.fingers for mark in (a, b)]
        path.fingers[span] = shapes[0] if a.fingers is b.fingers else mix(shapes[0], shapes[1], ease(time)[:, None])
        if a.stir and a.stir is b.stir:
            path.fingers[span] = a.stir(path.fingers[span], side, a.frame)
        path.point[span], path.give[span] = a.point + s * (b.point - a.point), a.give + share * (b.give - a.give)
        path.weight[span] = ease(time, 0, 0.5) if a.space == "rest" else 1.0
        if b.space == "rest":
            path.weight[span] = ease(time, 1, 0.5) * (a.space != "rest")
        path.firm[span] = a.firm and b.firm
    path.firm[[mark.frame for mark, _ in marks if mark.firm]] = 1
    return path


def _bow(mark: Mark, space: Floats, gap: Floats, other: Mark) -> Floats:
    """How far the path bulges near a mark: along its lead, or upwards from a hanging hand."""
    far = ease(length(gap), *FAR)
    if mark.lead is not None:
        return far * (space[:3, :3] @ mark.lead - gap / 4)
    if mark.space == "rest" and other.space != "rest":
        return far * (0.2 * max(gap[2], 0) * UP - 0.12 * gap * [1, 1, 0])
    return np.zeros(3)


def _skim(field: Field, wrists: Floats, alongs: Floats, time: Floats) -> Floats:
    """(N,) metres that lift a hand over the edge of a table, on its way to or from something."""
    points = wrists + np.array([0, 0.5, 1])[:, None, None] * HAND_LENGTH * alongs
    lack = np.maximum(0.15 + SKIMMING - field.cast(points + 0.15 * UP, points - SKIMMING * UP), 0).max(0)
    free = np.sin(np.pi * time) ** 2
    return smooth(maximum_filter1d(lack * ease(free, 0.15, 0.5), 7), 0.09) * ease(free, 0, 0.6)


def wrist_goals(joints: Joints, side: int, path: Path) -> tuple[Floats, Floats]:
    """Wrists and their orientations, once each hand has given way to a forearm that comes as it does in `joints`."""
    arm = ARMS[side]
    forearm = unit(joints.positions[:, arm.end] - joints.positions[:, arm.middle])
    bend = to_vector(between(pointing(side, path.orientation), forearm))
    turn = from_vector(unit(bend) * (0.92 * path.give * soft_positive(length(bend) - EASY_WRIST, 0.15))[:, None])
    orientation = turn @ path.orientation
    return path.wrist + rotate(path.orientation - orientation, path.point), orientation


def follow(body: Body, motion: Pose, side: int, path: Path, field: Field, resting: Floats) -> tuple[Pose, Floats]:
    """The motion with that arm on its path, and (T, 3) by how much each wrist falls short.

    While somebody is `resting` (T,), the elbow goes outwards as far as keeps the forearm off a table's edge.
    """
    arm, wrist, orientation = ARMS[side], path.wrist, path.orientation
    loose, flare = 1 - smooth(maximum_filter1d(path.firm, frames(0.4)), 0.08), np.zeros(len(wrist))
    posed = _reach(body, motion, side, wrist, orientation, loose, flare)
    for _ in range(FLARINGS * bool((resting * path.weight).any())):
        sunk = resting * path.weight * forearm_sunk(field, forward(body.rest[:BODY_JOINTS], posed), side)
        if sunk.max() < FOREARM / 4:
            break
        flare = np.minimum(flare + smooth(maximum_filter1d(FLARE * sunk, frames(0.7)), 0.17), MOST_FLARE)
        posed = _reach(body, motion, side, wrist, orientation, loose, flare)
    for _ in range(2 * path.give.any()):
        wrist, orientation = wrist_goals(forward(body.rest[:BODY_JOINTS], posed), side, path)
        posed = _reach(body, motion, side, wrist, orientation, loose, flare)
    line = wrist - forward(body.rest[:BODY_JOINTS], posed).positions[:, arm.root]
    short = unit(line) * np.maximum(length(line) - STRAIGHTENING[0] * ARMS[0].length(body.rest), 0)[:, None]
    bones = [PARENTS[arm.root], *arm.joints]
    motion = motion.blended(bones, posed.rotations[:, bones], path.weight[:, None])
    motion.rotations[:, FINGERS_OF[side]] = path.fingers
    return motion, short


def forearm_sunk(field: Field, joints: Joints, side: int) -> Floats:
    """(T,) metres by which a forearm is too low over a top that its hand is above."""
    elbow, wrist = (joints.positions[:, joint] for joint in (ARMS[side].middle, ARMS[side].end))
    points = elbow + np.linspace(0, 0.7, 5)[:, None, None] * (wrist - elbow)
    above = np.maximum(wrist[:, 2] - points[..., 2], 0)
    return np.maximum(above + FOREARM - field.cast(points + above[..., None] * UP, points - FOREARM * UP), 0).max(0)


def _reach(
    body: Body, motion: Pose, side: int, wrist: Floats, orientation: Floats, loose: Floats, flare: Floats
) -> Pose:
    """`loose` (T,) is 1 where the wrist may stray a little, to spare the elbow."""
    arm, joints, full = ARMS[side], forward(body.rest[:BODY_JOINTS], motion), ARMS[0].length(body.rest)
    collar, chest = PARENTS[arm.root], joints.orientations[:, JOINT["spine3"]]
    bone, line = (joints.positions[:, arm.root] - joints.positions[:, collar]), wrist - joints.positions[:, arm.root]
    raised = ease((unit(line) * chest[..., 2]).sum(-1), -0.95, -0.2)
    share = COLLAR_SHARE * raised * ease(length(line), 0.55 * full, full)
    swing = share[:, None] * np.cross(unit(bone), unit(line)) * np.pi / 2
    motion = motion.with_rotations(collar, inverse(chest) @ from_vector(swing) @ joints.orientations[:, collar])
    shoulder = joints.positions[:, collar] + rotate(from_vector(swing), bone)

    line = wrist - shoulder
    span = short_of_straight(length(line), full, STRAIGHTENING)
    span = span + loose * ease(span, 0.75 * full, 0.9 * full) * np.minimum(smooth(span, 0.1) - span, 0)
    # The elbow hangs under the line of the arm, a little outwards, behind the hand and away from the thumb.
    outward, thumb = (1 - 2 * side) * chest[..., 0], -orientation[..., 1]
    hanging = np.cross(chest[..., 0], unit(line)) - 0.3 * chest[..., 2]
    across = ease(-(line * outward).sum(-1), 0.1, 0.35) * ease(line[:, 2], 0.0, -0.25)  # and so in front of the belly
    folded = ease(length(line), 0.7 * full, 0.45 * full) * raised  # a hand at the face has more say
    pole = hanging + (0.36 + (0.9 * across + flare)[:, None]) * outward + 0.3 * flare[:, None] * UP
    pole -= (0.45 + 0.4 * folded[:, None]) * pointing(side, orientation) + 0.16 * thumb
    return aim(body.rest, motion, arm, Aim(shoulder + unit(line) * span[:, None], pole, orientation))
