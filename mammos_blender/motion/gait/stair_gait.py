"""Going up and down stairs: each foot's way over the nosings, and how the body is carried.

The network knows level ground only, so it gives the rhythm of the trunk and the arms, and this gives the rest.
"""

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import maximum_filter1d
from scipy.optimize import nnls

from ...body.kinematics import Pose, forward
from ...body.rotations import about
from ...body.skeleton import BODY_JOINTS, JOINT, Body, pair
from ...core.numeric import FPS, UP, Floats, direction, ease, frames, length
from ...scene.types import RISER, STEP, Field
from ..curves import SPINE, smooth, turned
from .contacts import StairSwing, Strides
from .foot_lock import stair_toes
from .treads import SHOE_HALF_WIDTH, ground_under

SHARES = np.linspace(0, 1, 25)  # of a swing's time
# Shares of the time between which the foot goes forward; and its pitch in radians, at some shares.
UP_ADVANCE, UP_PITCH = (0.1, 1.0), PchipInterpolator((0, 0.12, 0.45, 0.8, 1), (0.55, 0.68, 0.38, 0.06, 0.1))
DOWN_ADVANCE, DOWN_PITCH = (0.0, 0.88), PchipInterpolator((0, 0.1, 0.5, 0.85, 1), (0.62, 0.7, 0.3, 0.42, 0.4))
STRIDE_RAYS = 25  # that feel the ground between two prints
RISER_NEAR = 0.9  # metres from the middle of a stride that may cross it
USUAL_RISER = 0.18  # metres, for which pitches and leans are given
NOSING_ROOM = 0.02  # metres between a swinging sole and any tread, both over it and in plan
JERKIEST = 7.0  # metres of rise for the square of the share; a foot with no room grazes a nosing and does not snap
LEVEL = 0.002  # metres by which all prints may differ in height, and call for no lean
CLIMB_RATE = 0.3  # m/s up or down, at which the whole of a lean is reached
PELVIS_LEAN, SPINE_LEAN = np.radians([6, 7])  # forwards, going up
LEAN_BACK = 0.15  # of those, going down
ELBOW_BEND = np.radians(16)
CROWN, HEAD_REACH = 0.23, 0.16  # metres over the head joint and round it that are kept from a ceiling, hair included
STOOP = np.radians(28)  # the most that the back bends under a low one
STOOP_GAIN = 0.12  # metres that call for it


def _least_heights(places: Floats, pitch: Floats, treads: Floats, body: Body, field: Field) -> Floats:
    """(K,) for a foot along places (K, 4), so that its pitched sole clears ground at the heights of the `treads`."""
    ball = float(length((body.rest[JOINT["left_foot"]] - body.rest[JOINT["left_ankle"]])[:2]))
    room = NOSING_ROOM * ease(SHARES, 0, 0.15) * ease(SHARES, 1, 0.85)
    from_ball = np.linspace(-body.heel - room, body.toe + room, 14, axis=1) - ball
    angle = np.where(from_ball < 0, pitch[:, None], (pitch * (1 - stair_toes(SHARES)))[:, None])
    along, drop = ball + from_ball * np.cos(angle), from_ball * np.sin(angle)
    half_width = SHOE_HALF_WIDTH * (0.8 + 0.7 * ease(SHARES, 0.3, 0.45) * ease(SHARES, 0.8, 0.65))  # it may swing wide
    aside = np.outer((-1, 0, 1), half_width)[..., None, None] * direction(places[:, 3:] + np.pi / 2)
    soles = places[:, None, :3] + along[..., None] * direction(places[:, 3:]) + aside
    soles[..., 2] = (treads.min() + treads.max()) / 2
    ground = ground_under(soles, field, float(np.ptp(treads)) / 2 + STEP)
    reachable = np.minimum(places[0, 2] + JERKIEST * SHARES**2, places[-1, 2] + JERKIEST * (1 - SHARES) ** 2)
    return np.minimum((ground + drop).max((0, 2)) + room, reachable)


def _smoothest_over(plain: Floats, least: Floats) -> Floats:
    """`plain` (K,), raised to `least` by the gentlest curve that leaves both ends where they are and at rest."""
    free = np.eye(len(plain) + 2)[:, 2:-2]
    bend, jolt = np.diff(free, 2, axis=0), np.diff(free, 3, axis=0)
    give = np.linalg.inv(bend.T @ bend + 2 * jolt.T @ jolt)
    # The dual problem: the pushes from below, none of them negative.
    root = np.linalg.cholesky(give)
    pushes = nnls(root.T, np.linalg.solve(root, np.maximum(least - plain, -RISER)[1:-1]), maxiter=1000)[0]
    return plain + np.pad(give @ pushes, 1)


def _swing(start: Floats, end: Floats, treads: Floats, body: Body, field: Field) -> StairSwing:
    rise = end[2] - start[2]
    advance, pitches = (UP_ADVANCE, UP_PITCH) if end[2] > treads.max() - STEP else (DOWN_ADVANCE, DOWN_PITCH)
    advance = UP_ADVANCE[0] if start[2] < treads.max() - STEP else advance[0], advance[1]  # over a sill, both
    pitch = pitches(SHARES) * np.clip(np.ptp(treads) / USUAL_RISER, 0.6, 1)
    places = start + ease(SHARES, *advance)[:, None] * (end - start)
    places[:, 2] = _smoothest_over(start[2] + rise * ease(SHARES), _least_heights(places, pitch, treads, body, field))
    return StairSwing(places[:, :3], pitch)


def over_ground(
    places: Floats, tilt: Floats, risers: Floats, body: Body, field: Field
) -> tuple[Floats, dict[int, StairSwing]]:
    """A GroundProfile's `hump` and `swings`, for one foot's prints (S, 4) and the `risers` (R, 3) that it crosses."""
    start, stride = places[:-1, :3], np.diff(places[:, :3], axis=0)
    chord = start[:, None] + np.linspace(0, 1, STRIDE_RAYS)[:, None] * stride[:, None]
    heights = np.concatenate([start[:, 2:], ground_under(chord[:, 1:-1], field), places[1:, 2:3]], 1)
    heights = np.where(np.isfinite(heights), heights, chord[..., 2])
    allowed = STEP + np.tan(length(tilt[1:])) * length(stride) / (STRIDE_RAYS - 1)
    stepped = np.abs(np.diff(heights)).max(1) > allowed
    # Away from the risers, what a ray meets is furniture that a foot passes under.
    climbs = stepped & (length(chord[:, None, STRIDE_RAYS // 2] - risers) < RISER_NEAR).any(1)
    swings = {
        int(index): _swing(places[index], places[index + 1], heights[index], body, field)
        for index in np.flatnonzero(climbs)
    }
    return np.append((heights - chord[..., 2]).max(1) * ~stepped, 0), swings


def lean_on_stairs(pose: Pose, strides: Strides) -> Pose:
    """Carry the hips on the lower foot, lean into a climb, stay upright going down, and bend the arms a little."""
    if np.ptp(strides.position[..., 2]) < LEVEL:
        return pose
    rate = np.clip(smooth(np.gradient(strides.root()[0][:, 2]) * FPS, 0.25) / CLIMB_RATE, -1, 1)
    lean = np.maximum(rate, LEAN_BACK * rate)
    spine = np.outer(lean * SPINE_LEAN, (0.5, 0.3, 0.2))
    # The legs, the neck and the upper arms turn back, so that they hang and look as before.
    back = np.outer(-lean, [PELVIS_LEAN] * 2 + [0.6 * (PELVIS_LEAN + SPINE_LEAN)] * 3)
    joints = [JOINT["pelvis"], *SPINE, *pair("hip"), JOINT["neck"], *pair("shoulder")]
    rotations = pose.rotations.copy()
    turns = about((1, 0, 0), np.column_stack([lean * PELVIS_LEAN, spine, back]))
    rotations[:, joints[:4]] = rotations[:, joints[:4]] @ turns[:, :4]
    rotations[:, joints[4:]] = turns[:, 4:] @ rotations[:, joints[4:]]
    pose = Pose(pose.pelvis - strides.sag()[:, None] * UP, rotations)
    return turned(pose, pair("elbow"), ELBOW_BEND * np.abs(rate)[:, None, None] * [(0, 0, -1), (0, 0, 1)])


def _lacking_headroom(rest: Floats, pose: Pose, near: Floats, field: Field) -> Floats:
    """(T,) metres, growing in good time before a low place."""
    heads = forward(rest[:BODY_JOINTS], pose).positions[near > 0, JOINT["head"], None]
    starts = heads + HEAD_REACH * direction(np.arange(8) * np.pi / 4) - CROWN * UP
    lack = np.zeros(len(near))
    lack[near > 0] = np.maximum(2 * CROWN - field.cast(starts, starts + 2 * CROWN * UP), 0).max(1)
    return near * smooth(maximum_filter1d(lack, frames(0.9)), 0.2)


def duck(rest: Floats, pose: Pose, strides: Strides, field: Field) -> Pose:
    """Under a low ceiling on stairs, bend the back, and then the knees by what is still lacking."""
    if not strides.climbing.any():
        return pose
    near = ease(smooth(strides.climbing.max(1), 0.3), 0.02, 0.5)
    stoop = STOOP * np.minimum(_lacking_headroom(rest, pose, near, field) / STOOP_GAIN, 1)
    pose = turned(pose, [*SPINE, JOINT["neck"]], stoop[:, None, None] * np.outer((0.2, 0.25, 0.3, 0.25), (1, 0, 0)))
    return Pose(pose.pelvis - _lacking_headroom(rest, pose, near, field)[:, None] * UP, pose.rotations)
