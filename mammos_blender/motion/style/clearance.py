"""Keeping a styled body out of the scenery, the other people and itself."""

from collections.abc import Callable

import numpy as np

from ...body.ik import ARMS, LEGS
from ...body.kinematics import Joints, Pose, forward
from ...body.rotations import from_vector, inverse, rotate
from ...body.skeleton import BODY_JOINTS, JOINT
from ...numeric import Floats, Ints, length, onto_segment, unit
from ..curves import gradual, smooth
from .reading import Reading

Room = Callable[[Floats, Ints], Floats]  # from points (N, P, 3) in N frames to their distances from anything solid
Probes = list[tuple[str, tuple[float, float, float], float]]

SHARES = np.array([1.0, 0.75, 0.5, 0.25, 0.0])  # of a style, tried in turn until it fits
PROBE_FRAMES = 3
GIVING_WAY = 0.3  # seconds in which a style draws back from an obstacle
# Points on the body, as a joint, an offset in its frame, and the room wanted round it, all in metres.
TRUNK_PROBES: Probes = [
    ("head", (0, 0, 0.08), 0.2),
    ("spine3", (0, -0.04, 0), 0.22),
    ("pelvis", (0, 0.03, -0.05), 0.19),
]
TRUNK_PROBES += [(f"{side}_{name}", (0, 0, 0), 0.11) for side in ("left", "right") for name in ("shoulder", "knee")]
ARM_PROBES: list[Probes] = [
    [(f"{side}_elbow", (sign * along, 0, 0), 0.1) for along in (0, 0.12)]
    + [(f"{side}_wrist", (sign * along, 0, 0), 0.1) for along in (0, 0.13)]
    for side, sign in (("left", 1), ("right", -1))
]
THIGH_GAP, TRUNK_GAP = 0.14, 0.17  # metres from the bone to a wrist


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
    collar, rotations = (
        after.orientations[:, arm.root] @ inverse(styled.rotations[:, arm.root]),
        styled.rotations.copy(),
    )
    rotations[:, arm.root] = from_vector(rotate(inverse(collar), turn)) @ rotations[:, arm.root]
    return Pose(styled.pelvis, rotations)


def _probed(joints: Joints, probes: Probes) -> Floats:
    chosen = [JOINT[name] for name, _, _ in probes]
    offsets = np.array([offset for _, offset, _ in probes], float)
    return joints.positions[:, chosen] + rotate(joints.orientations[:, chosen], offsets)


def fitting(rest: Floats, plain: Pose, styled: Pose, probes: Probes, room: Room, source: Pose | None = None) -> Floats:
    """(T,) the share of the way from one motion to the other that leaves each probe its room, or what it had.

    What it had is read from `source`, where `plain` is itself partly styled.
    """
    now = np.arange(len(plain))
    grid = now[::PROBE_FRAMES]
    source = (plain if source is None else source)[grid]
    plain, styled, best = plain[grid], styled[grid], np.zeros(len(grid))
    had = room(_probed(forward(rest[:BODY_JOINTS], source), probes), grid)
    wanted = np.minimum(had - 0.015, [radius for _, _, radius in probes])
    fits = np.arange(len(grid))
    for share in SHARES[-2::-1]:  # from the least up, so that a hand cannot land on the far side of a wall
        points = _probed(forward(rest[:BODY_JOINTS], plain[fits].towards(styled[fits], share)), probes)
        fits = fits[(room(points, grid[fits]) >= wanted[fits]).all(1)]
        best[fits] = share
        if not len(fits):
            break
    return gradual(np.interp(now, grid, best), GIVING_WAY)
