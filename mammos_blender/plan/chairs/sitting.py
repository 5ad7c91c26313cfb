"""Fitting one body to a chair at a table: on a chair that is pulled out and drawn in, or from the side of one."""

from dataclasses import replace
from itertools import product

import numpy as np

from ...body.ik import LEGS, reach
from ...body.kinematics import Pose, forward, skin_points
from ...body.rotations import about
from ...body.skeleton import BODY_JOINTS, JOINT, Body, pair
from ...numeric import Bools, Floats, direction, ease, frames, length
from ...scene.floor import nearest_cell
from ...scene.patches import field_of
from ...scene.types import Field, Scene, Seat
from ..flesh import arm_points, carried_by, touch
from ..resting_arms import rest_arms
from ..seated import seated_pose
from ..standing import set_down, standing_pose, turned
from ..types import SIT_DOWN, STAND_UP, Anchor
from .hands import on_back, on_rim, on_table
from .stands import axes, carried, point_of, shifted, within
from .types import HANDS_UP, HITCH, REACH, NoRoom, Pull, Seating, Table
from .way_in import ANKLES_AHEAD, Surroundings, WayIn, sliding, through

BELLY_ROOM = 0.12  # metres to the table, where the chair can be moved
FURTHEST_IN = 0.34  # metres past where the artist put the chair, which keeps the sitter near a pin on it
LONGEST_HITCH = 0.27  # metres
WIDEST_HITCH = np.radians(42)
TUCKS = (0.1, 0.05, 0.0)  # metres by which the feet end nearer the chair than they were to sit down
STEP_PACE = 0.62  # m/s round a chair
EFFORTS = (1.0, 1.6, 0.4)  # of a metre ahead, a metre aside and a radian
GATHERING = 0.5  # seconds to reach that pace, or to stop
SWIVELS = np.radians([60, 75, 90, 105])  # from facing the table, of somebody who sits down from the side
# Metres that the hips end forward of their furthest back, and that they land to one side and ahead of that.
LANDINGS = ((0.0, 0.06, 0.04), (0.05, 0.08, 0.03), (0.09, 0.1, 0.03), (0.04, 0.14, 0.0))
SQUEEZE = 0.033  # metres that flesh may press in on the way, which refinement then eases
GRAZE = 0.012  # and a thigh under the table's rail, for good
SOLE = 0.025  # metres
AT_EASE = 0.29  # metres from the pelvis to the table, beyond which the trunk leans to make up
LEANS = (0.05, 0.3)  # radians: the least and the most
NOBODY = np.zeros((0, 3))


def _upright_sitter(
    field: Field, body: Body, seat: Seat, home: Floats, rng: np.random.Generator
) -> tuple[Pose, Floats]:
    """Nobody reclines at a table. Gives the stand between the feet too."""
    for further in (0.0, 0.0, 0.06, 0.0, 0.06):  # each try draws its own posture, and some are too wide for the arms
        front = shifted(home, seat.depth / 2 + ANKLES_AHEAD + further)
        if (pose := seated_pose(field, body, replace(seat, backrest=False), front[:3], front[3], rng)) is not None:
            return pose, front
    raise NoRoom("this person does not fit on it with both feet on the floor")


def _depth(field: Field, body: Body, poses: Pose, which: Bools | None = None) -> Floats:
    """(...,) metres that all but the arms and the soles are in the scenery."""
    which = ~arm_points(body) if which is None else which
    found = touch(field, body, poses, which)
    soles = found.points[..., 2] < found.points[..., 2].min() + SOLE
    return np.where(soles, -1.0, found.depth).max(-1)


def _tucked(field: Field, body: Body, pose: Pose, ahead: Floats) -> tuple[Pose, float]:
    """The feet drawn as far towards the chair as it lets them come."""
    ankles, poses = forward(body.rest[:BODY_JOINTS], pose).positions[pair("ankle")], pose.repeated(len(TUCKS))
    for leg, ankle in zip(LEGS, ankles, strict=True):
        poses = reach(body.rest, poses, leg, ankle - np.outer(TUCKS, ahead))
    clear = _depth(field, body, poses, carried_by(body, "knee", "ankle", "foot")) < 0.005
    best = int(clear.argmax()) if clear.any() else -1
    return poses[best], TUCKS[best]


def _at_table(field: Field, body: Body, pose: Pose, table: Table, rng: np.random.Generator) -> Pose | None:
    """Leaning forward the more, the further off the table is, with the head level and the hands on the top."""
    lean = np.clip((-within(table.edge, pose.pelvis)[0] - AT_EASE) / 0.5, *LEANS)
    for joint, share in (("spine1", 0.7), ("spine2", 0.3), ("neck", -0.4), ("head", -0.5)):
        pose = turned(body, pose, JOINT[joint], about(axes(table.edge)[1], share * lean))
    return on_table(field, body, pose, table, rng)


def _walk(curve: Floats) -> Floats:
    """The stander in each frame. Going sideways and turning take longer, or the steps would straddle."""
    shares = np.linspace(0, 1, 40)
    way = through(curve, shares)
    steps = np.column_stack([within(way[:-1], way[1:, :3])[:, :2], np.diff(way[:, 3])])
    effort = np.append(0, np.cumsum(length(steps * EFFORTS)))
    seconds = GATHERING + effort[-1] / STEP_PACE
    moments = np.linspace(0, seconds, frames(seconds))
    gone = np.cumsum(ease(moments, 0, GATHERING) * ease(moments, seconds, seconds - GATHERING))
    return through(curve, np.interp(gone / gone[-1], effort / effort[-1], shares))


def _hitches(start: Floats, end: Floats) -> Floats:
    count = max(length(end[:2] - start[:2]) / LONGEST_HITCH, abs(end[3] - start[3]) / WIDEST_HITCH, 1)
    return np.linspace(start, end, 1 + int(np.ceil(count)))


def _seated(seating: Seating, pose: Pose, hips: Floats, also_swept: Floats) -> Anchor:
    """The anchor, with the routine's times and floor filled in. `hips` is a stand under those of `pose`."""
    track, hitches = seating.track, len(seating.hips) - 1
    settling = len(track) - 1 + SIT_DOWN + hitches * HITCH + HANDS_UP
    landed = np.append(seating.landing.pose.pelvis[:2], hips[2])
    swept = np.vstack([track[:: frames(0.25), :3], landed, also_swept])
    held = shifted(hips, np.array([-0.08, 0.15]))[:, :3]
    seating = replace(seating, settling=settling, leaving=settling - SIT_DOWN + STAND_UP, swept=swept, held=held)
    return Anchor("sit", pose, track[0, :3], float(track[0, 3]), routine=seating)


def _under(pose: Pose, stand: Floats) -> Floats:
    return np.append(pose.pelvis[:2], stand[2:])


def _drawn_in(around: Surroundings, fixed: Field, body: Body, pose: Pose, out: Floats) -> Floats:
    """The chair's stand as near the table as belly, knees, feet and the chair itself allow. `pose` is on it at home."""
    home, square, edge = around.home, around.square, around.table.edge
    skin = skin_points(body.skin, forward(body.rest, carried(pose, home, square)))[~arm_points(body)]
    local = within(edge, skin)
    nearest = min(-BELLY_ROOM - local[local[:, 2] > -0.04, 0].max(), FURTHEST_IN)
    furthest = within(square, out[:3])[0]
    stands = shifted(square, np.linspace(furthest, max(nearest, furthest), 12))
    free = around.lets_pass(np.vstack([out, stands]))[1:]
    free &= _depth(fixed, body, carried(pose, home, stands)) < GRAZE
    reached = int(np.logical_and.accumulate(free).sum())
    return stands[reached - 1] if reached > 2 else out


def pull_out(
    around: Surroundings, way: WayIn, fields: tuple[Field, Field, Field], body: Body, rng: np.random.Generator
) -> Anchor:
    """`fields` are of the chair alone, of all else, and of the ground with the chair out. Raises NoRoom."""
    (own, fixed, ground), seat, home, points = fields, around.seat, around.home, around.chair.points
    sitter, front = _upright_sitter(own, body, seat, home, rng)
    tucked, tuck = _tucked(own, body, sitter, axes(home)[0])
    curve = np.vstack([way.curve[:2], shifted(way.out, within(home, front[:3])[0])])
    drawn_in = _drawn_in(around, fixed, body, tucked, way.out)
    pose = _at_table(fixed, body, carried(tucked, home, drawn_in), around.table, rng)
    table = None if pose is None else around.table
    if pose is None:
        pose = carried(rest_arms(own, body, tucked, seat.heading, NOBODY, rng), home, drawn_in)

    share = np.append(np.zeros(REACH), ease(np.linspace(0, 1, frames(0.6 + 1.1 * length(way.out[:2] - home[:2])))))
    track = np.vstack([way.start + share[:, None] * (curve[0] - way.start), _walk(curve)])
    hips = _hitches(way.out, drawn_in)
    feet = np.vstack([hips[0], shifted(hips[1:], -tuck)])
    left, right = (on_rim(points, home, seat.edge[2] - seat.floor, sitter.pelvis, hand) for hand in (0, 1))
    pull = Pull(around.chair.things, sliding(home, way.out, share), *on_back(points, home, way.side), (left, right))
    landing = Anchor("sit", carried(sitter, home, way.out), curve[2, :3], float(curve[2, 3]))
    upright = set_down(standing_pose(body, rng), way.start[:3], way.start[3])
    seating = Seating(upright, 0, 0, NOBODY, track, landing, hips, feet, ground, table, pull)
    back = point_of(way.out, np.array([points[:, 0].min() + 0.15, 0, 0]))
    return _seated(seating, pose, _under(pose, drawn_in), back)


def slide_in(
    scene: Scene, seat: Seat, home: Floats, table: Table, region: int, body: Body, rng: np.random.Generator
) -> Anchor:
    """Sit down on one side of the seat, and swing the legs under the table. Raises NoRoom."""
    field, floor = scene.field, scene.floor
    sitter, front = _upright_sitter(field, body, seat, home, rng)
    back, upright = _under(sitter, home), standing_pose(body, rng)
    feet, against_back = within(back, front[:3])[:2], sitter
    for (forwards, aside, ahead), swivel, side in product(LANDINGS, SWIVELS, (1, -1)):
        hips = shifted(back, forwards)
        landed, sitter = shifted(hips, ahead, side * aside, side * swivel), carried(against_back, back, hips)
        spot = shifted(landed, *feet)
        wished = spot[:3] + 0.3 * direction(home[3] + side * 2.3)
        cell, off = nearest_cell(floor, wished, floor.region == region)
        if off > 0.2 or abs(floor.positions[cell, 2] - home[2]) > 0.03:
            continue
        start = np.append(floor.positions[cell], home[3] + side * swivel / 3)
        curve = np.linspace(start, spot, 3)
        if _depth(field, body, carried(set_down(upright, spot[:3], spot[3]), spot, curve[1:])).max() > -0.01:
            continue
        if _depth(field, body, carried(sitter, hips, np.linspace(landed, hips, 7))).max() > SQUEEZE:
            continue
        on_lap = rest_arms(field_of(np.zeros((0, 3, 3))), body, sitter, seat.heading, NOBODY, rng)  # on no armrest
        pose = _at_table(field, body, sitter, table, rng)
        stands = _hitches(landed, hips)
        landing = Anchor("sit", carried(on_lap, hips, landed), spot[:3], float(spot[3]))
        track = np.vstack([np.tile(start, (frames(0.3), 1)), _walk(curve)])
        upright, laid = set_down(upright, start[:3], start[3]), None if pose is None else table
        seating = Seating(upright, 0, 0, NOBODY, track, landing, stands, stands, field, laid, None)
        return _seated(seating, on_lap if pose is None else pose, hips, NOBODY)
    raise NoRoom("an arm, a leg of the table or a neighbour is in the way, or the table is too close to its back")
