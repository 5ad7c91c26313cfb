"""Keeping a styled body out of the scenery, the other people and itself."""

from collections.abc import Callable

import numpy as np

from ...body.ik import ARMS, LEGS
from ...body.kinematics import Joints, Pose, forward
from ...body.rotations import from_vector, inverse, rotate
from ...body.skeleton import BODY_JOINTS, JOINT, SIDES
from ...core.numeric import Floats, Ints, length, onto_segment, unit
from ...scene.types import Field
from ..curves import gradual, smooth
from .reading import Reading

Room = Callable[[Floats, Ints], Floats]  # from points (N, P, 3) in N frames to their distances from anything solid
Probes = list[tuple[str, tuple[float, float, float], float]]

SHARES = (0.25, 0.5, 0.75, 1.0)  # of a style; from the least up, so that a hand cannot land beyond a wall
PROBE_FRAMES = 4
GIVING_WAY = 0.3  # seconds in which a style draws back from an obstacle
NEAR = 0.11  # metres within which the quick distance is too rough
SLACK = 0.012  # metres by which a point that was close to something may come closer
# Points on the body, as a joint, an offset in its frame, and the room wanted round it, all in metres.
_FOREARMS: list[Probes] = [
    [(f"{side}_elbow", (sign * along, 0, 0), 0.09) for along in (0, 0.07, 0.14)]
    for side, sign in zip(SIDES, (1, -1), strict=True)
]
ARM_PROBES: list[Probes] = [
    [*forearm, *((f"{side}_wrist", (sign * along, 0, 0), 0.1) for along in (0, 0.13))]
    for side, sign, forearm in zip(SIDES, (1, -1), _FOREARMS, strict=True)
]
TRUNK_PROBES: Probes = [
    ("head", (0, 0, 0.08), 0.2),
    ("spine3", (0, -0.04, 0), 0.22),
    ("pelvis", (0, 0.03, -0.05), 0.19),
    *((f"{side}_{name}", (0, 0, 0), 0.11) for side in SIDES for name in ("shoulder", "knee")),
    *_FOREARMS[0],
    *_FOREARMS[1],
]
THIGH_GAP, TRUNK_GAP = 0.14, 0.17  # metres from the bone to a wrist


def distances(field: Field, points: Floats) -> Floats:
    found = field.distance(points)
    near = found < NEAR
    found[near] = np.minimum(found[near], field.nearest(points[near], NEAR)[0])
    return found


def hand_off_body(motion: Reading, styled: Pose, side: int) -> Pose:
    """Swing an arm out from the shoulder where its hand would be in a thigh or the belly, and nearer than it was."""
    arm, after = ARMS[side], forward(motion.rest[:BODY_JOINTS], styled)
    push = np.zeros((len(styled), 3))
    for start, end, gap in ((LEGS[side].root, LEGS[side].middle, THIGH_GAP), (0, JOINT["spine3"], TRUNK_GAP)):
        was, now = (
            each[:, arm.end] - onto_segment(each[:, arm.end], each[:, start], each[:, end])
            for each in (motion.joints.positions, after.positions)
        )
        outward = unit(unit(now) + 0.7 * (1 - 2 * side) * after.orientations[:, 0, :, 0])
        push += outward * np.maximum(np.minimum(length(was), gap) - length(now), 0)[:, None]
    lever = after.positions[:, arm.end] - after.positions[:, arm.root]
    turn = np.cross(lever, 1.5 * smooth(push, 0.08)) / (lever**2).sum(-1, keepdims=True)
    shoulder = styled.rotations[:, arm.root]
    collar = after.orientations[:, arm.root] @ inverse(shoulder)
    return styled.with_rotations(arm.root, from_vector(rotate(inverse(collar), turn)) @ shoulder)


def _probed(joints: Joints, probes: Probes) -> Floats:
    chosen = [JOINT[name] for name, _, _ in probes]
    offsets = np.array([offset for _, offset, _ in probes], float)
    return joints.positions[:, chosen] + rotate(joints.orientations[:, chosen], offsets)


def fitting(rest: Floats, plain: Pose, styled: Pose, probes: Probes, room: Room, source: Pose) -> Floats:
    """(T,) how far to go from `plain` to `styled` to leave each probe its room, or what it has in `source`."""
    now = np.arange(len(plain))
    grid = now[::PROBE_FRAMES]
    source = source[grid]
    plain, styled, best = plain[grid], styled[grid], np.zeros(len(grid))
    had = room(_probed(forward(rest[:BODY_JOINTS], source), probes), grid)
    wanted = np.minimum(had - SLACK, [radius for _, _, radius in probes])
    fits = np.arange(len(grid))
    for share in SHARES:
        points = _probed(forward(rest[:BODY_JOINTS], plain[fits].towards(styled[fits], share)), probes)
        fits = fits[(room(points, grid[fits]) >= wanted[fits]).all(1)]
        best[fits] = share
        if not len(fits):
            break
    return gradual(np.interp(now, grid, best), GIVING_WAY)
