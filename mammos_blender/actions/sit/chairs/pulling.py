"""Fitting one body to a chair that is pulled out, sat on and drawn in."""

import numpy as np

from ....body.ik import LEGS, reach
from ....body.kinematics import Pose, forward, skin_points
from ....body.skeleton import BODY_JOINTS, Body, pair
from ....cast.action_table import Posture
from ....contact.still_body import above_soles, arm_points, carried_by, depth_in
from ....core.numeric import Floats, ease, frames, length
from ....plan.poses.resting_arms import rest_arms
from ....plan.poses.standing import set_down, standing_pose
from ....plan.types import Anchor, Approach
from ....scene.types import Field
from .at_table import anchor_of, at_table, hitches_between, paced, shoes_pass, sitter_depth, under_hips, upright_sitter
from .handholds import on_back, on_rim
from .level_frames import axes, carried, point_of, shifted, within
from .types import EARLY, Pull, Seating
from .way_in import Surroundings, WayIn, drawn_out

BELLY_ROOM = 0.12  # metres to the table, where the chair can be moved
FURTHEST_IN = 0.34  # metres past where the artist put the chair, which keeps the sitter near a pin on it
TUCKS = (0.1, 0.05, 0.0)  # metres by which the feet end nearer the chair than they were to sit down
STEPPING_IN = frames(0.33)  # one sets off round a chair this long before it has stopped
GRAZE = 0.012  # metres that a thigh may press on the table's rail


def _tucked(field: Field, body: Body, pose: Pose, ahead: Floats) -> tuple[Pose, float]:
    """The feet drawn as far towards the chair as it lets them come."""
    ankles, poses = forward(body.rest[:BODY_JOINTS], pose).positions[pair("ankle")], pose.repeated(len(TUCKS))
    for leg, ankle in zip(LEGS, ankles, strict=True):
        poses = reach(body.rest, poses, leg, ankle - np.outer(TUCKS, ahead))
    clear = depth_in(field, body, poses, carried_by(body, "knee", "ankle", "foot") & above_soles(body)) < 0.005
    best = int(clear.argmax()) if clear.any() else -1
    return poses[best], TUCKS[best]


def _drawn_in(around: Surroundings, fixed: Field, body: Body, pose: Pose, out: Floats) -> Floats:
    """The chair's stand as near the table as belly, knees, feet and the chair itself allow. `pose` is on it at home."""
    home, square, edge = around.home, around.square, around.table.edge
    skin = skin_points(body.skin, forward(body.rest, carried(pose, home, square)))[~arm_points(body)]
    local = within(edge, skin)
    nearest = min(-BELLY_ROOM - local[local[:, 2] > -0.04, 0].max(), FURTHEST_IN)
    furthest = within(square, out[:3])[0]
    stands = shifted(square, np.linspace(furthest, max(nearest, furthest), 12))
    free = around.lets_pass(np.vstack([out, stands]))[1:]
    poses = carried(pose, home, np.vstack([out, stands]))
    free &= (sitter_depth(fixed, body, poses[1:]) < GRAZE) & shoes_pass(fixed, body, poses)
    reached = int(np.logical_and.accumulate(free).sum())
    return stands[reached - 1] if reached > 2 else out


def pull_out(
    around: Surroundings, way: WayIn, fields: tuple[Field, Field, Field], body: Body, rng: np.random.Generator
) -> Anchor:
    """`fields` are of the chair alone, of all else, and of the ground with the chair out. Raises NoRoom."""
    (own, fixed, ground), seat, home, points = fields, around.seat, around.home, around.chair.points
    sitter, front = upright_sitter(own, body, seat, home, rng)
    tucked, tuck = _tucked(own, body, sitter, axes(home)[0])
    curve = np.vstack([way.curve[:2], shifted(way.out, within(home, front[:3])[0])])
    drawn_in = _drawn_in(around, fixed, body, tucked, way.out)
    pose = at_table(fixed, body, carried(tucked, home, drawn_in), around.table, rng)
    table = None if pose is None else around.table
    if pose is None:
        pose = carried(rest_arms(own, body, tucked, seat.heading, rng), home, drawn_in)

    share = ease(np.linspace(0, 1, frames(0.55 + float(length(way.out[:2] - home[:2])))))
    track = np.pad(paced(curve), ((len(share) - STEPPING_IN, 0), (0, 0)), "edge")
    track[: len(share)] += np.outer(1 - share, way.start - curve[0])
    hips = hitches_between(way.out, drawn_in)
    feet = np.vstack([hips[0], shifted(hips[1:], -tuck)])
    height = seat.edge[2] - seat.floor
    left, right = (on_rim(points, home, height, sitter.pelvis, around.table, hand) for hand in (0, 1))
    pull = Pull(around.chair.things, drawn_out(home, way.out, share), *on_back(points, home, way.side), (left, right))
    landing = Anchor(Posture.SEATED, carried(sitter, home, way.out), curve[2, :3], float(curve[2, 3]))
    upright = set_down(standing_pose(body, rng), way.start[:3], way.start[3])
    back = point_of(way.out, np.array([points[:, 0].min() + 0.15, 0, 0]))
    approach = Approach(track, EARLY, landing, ground)
    seating = Seating(upright, 0, 0, back[None], hips, feet, table, pull, approach=approach)
    return anchor_of(seating, pose, under_hips(pose, drawn_in))
