"""Fitting one body to a chair that is pulled out or turned, sat on and drawn in."""

from dataclasses import dataclass, replace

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
from ....scene.field.patches import field_of
from ....scene.types import Field
from .at_table import (
    WIDEST_HITCH,
    anchor_of,
    at_table,
    hitched_along,
    hitches_between,
    paced,
    shoes_pass,
    sitter_depth,
    under_hips,
    upright_sitter,
)
from .handholds import on_back, on_rim
from .level_frames import axes, carried, point_of, shifted, within
from .types import EARLY, QUICK_REACH, REACH, Pull, Seating
from .way_in import Surroundings, WayIn, drawn_out

BELLY_ROOM = 0.12  # metres to the table, where the chair can be moved
FURTHEST_IN = 0.34  # metres past where the artist put the chair, which keeps the sitter near a pin on it
FURTHEST_OUT = 0.3  # and short of it
TUCKS = (0.1, 0.05, 0.0)  # metres by which the feet end nearer the chair than they were to sit down
STEPPING_IN = frames(0.38)  # one sets off round a chair this long before it has stopped
GRAZE = 0.012  # metres that a thigh may press on the table's rail
BRUSH = 0.025  # and on the way there
ASIDE = (0.0, 0.08, -0.08)  # metres along the table that a chair may end up, to get the knees past its leg
SWIVELLING = np.radians(125)  # in one go
GROUND = 0.12  # metres high, of all that shoes may meet


@dataclass(frozen=True, eq=False)
class Movable:
    around: Surroundings
    own: Field  # of the chair alone
    fixed: Field  # of all else
    others: Floats  # (F, 3, 3) the triangles of that

    def with_chair_at(self, out: Floats) -> Field:
        return field_of(
            np.concatenate([self.others, point_of(out, within(self.around.home, self.around.chair.corners))])
        )

    def ground(self, out: Floats) -> Field:
        """With the chair at that stand."""
        home, own = self.around.home, self.around.chair.corners
        legs = point_of(out, within(home, own[own[..., 2].min(1) < home[2] + GROUND]))
        return field_of(np.concatenate([self.others[self.others[..., 2].min(1) < home[2] + GROUND], legs]))


@dataclass(frozen=True, eq=False)
class OnChair:
    """Somebody on a chair that is where the artist put it."""

    landed: Pose
    ahead: float  # metres from the middle of the seat to their ankles
    tucked: Pose  # with the feet drawn as far towards the chair as it lets them come
    tuck: float  # metres


def on_chair(chair: Movable, body: Body, rng: np.random.Generator) -> OnChair:
    field, home = chair.own, chair.around.home
    pose, front = upright_sitter(field, body, chair.around.seat, home, rng)
    ankles, poses = forward(body.rest[:BODY_JOINTS], pose).positions[pair("ankle")], pose.repeated(len(TUCKS))
    for leg, ankle in zip(LEGS, ankles, strict=True):
        poses = reach(body.rest, poses, leg, ankle - np.outer(TUCKS, axes(home)[0]))
    clear = depth_in(field, body, poses, carried_by(body, "knee", "ankle", "foot") & above_soles(body)) < 0.005
    best = int(clear.argmax()) if clear.any() else -1
    return OnChair(pose, float(within(home, front[:3])[0]), poses[best], TUCKS[best])


def resting_places(chair: Movable, body: Body, pose: Pose, aside: float = 0.0) -> Floats:
    """(N, 4) the chair's stands that belly, knees and feet allow, nearest the table first. `pose` is on it at home."""
    around, nearest = chair.around, 0.0
    home, square = around.home, shifted(around.square, 0, aside)
    if around.table:
        skin = skin_points(body.skin, forward(body.rest, carried(pose, home, square)))[~arm_points(body)]
        local = within(around.table.edge, skin)
        nearest = min(-BELLY_ROOM - local[local[:, 2] > -0.04, 0].max(), FURTHEST_IN)
    stands = shifted(square, np.arange(max(nearest, -FURTHEST_OUT), -FURTHEST_OUT - 0.03, -0.04))
    return stands[sitter_depth(chair.fixed, body, carried(pose, home, stands)) < GRAZE]


def _hitches_in(chair: Movable, body: Body, pose: Pose, out: Floats) -> Floats | None:
    """(H + 1, 4) the chair's stands, from `out` to as near the table as it gets with its sitter."""
    around = chair.around
    for aside in ASIDE:
        for end in resting_places(chair, body, pose, aside)[::2][:5]:
            way = hitched_along(
                hips := hitches_between(out, end, widest=SWIVELLING if around.chair.swivels else WIDEST_HITCH), 7
            )
            poses = carried(pose, around.home, way)
            passes = around.lets_pass(way)[-1] and shoes_pass(chair.fixed, body, poses).all()
            if passes and sitter_depth(chair.fixed, body, poses).max() < BRUSH:
                return hips
    return None


def pull_out(
    chair: Movable, region: int, body: Body, rng: np.random.Generator, sides: tuple[int, ...] = (1, -1)
) -> Anchor:
    """Raises NoRoom."""
    tucking, around = on_chair(chair, body, rng), chair.around
    stretching = replace(tucking, tucked=tucking.landed, tuck=0.0)  # or the star would turn through the feet
    for way in around.ways_in(region, sides):
        sitter = stretching if around.chair.swivels and abs(way.out[3] - around.square[3]) > 0.5 else tucking
        if (hips := _hitches_in(chair, body, sitter.tucked, way.out)) is not None:
            return _anchor(chair, body, sitter, way, hips, rng)
    raise around.no_way(region)


def _anchor(chair: Movable, body: Body, sitter: OnChair, way: WayIn, hips: Floats, rng: np.random.Generator) -> Anchor:
    around, tucked = chair.around, sitter.tucked
    seat, home, points = around.seat, around.home, around.chair.points
    curve = np.vstack([way.curve[:2], shifted(way.out, sitter.ahead)])
    pose = at_table(chair.fixed, body, carried(tucked, home, hips[-1]), around.table, rng)
    table = None if pose is None else around.table
    if pose is None:
        pose = carried(rest_arms(chair.own, body, tucked, seat.heading, rng), home, hips[-1])

    moved = length((way.out - home) * (1, 1, 0, 0.25))
    share = ease(np.linspace(0, 1, frames(0.5 + 0.85 * float(moved))))
    track = np.pad(paced(curve), ((len(share) - STEPPING_IN, 0), (0, 0)), "edge")
    track[: len(share)] += np.outer(1 - share, way.start - curve[0])
    feet = np.vstack([hips[0], shifted(hips[1:], -sitter.tuck)])
    height = seat.edge[2] - seat.floor
    left, right = (on_rim(points, home, height, body, tucked, around.table, hand) for hand in (0, 1))
    pull = Pull(
        drawn_out(home, way.out, share),
        REACH if way.early == EARLY else QUICK_REACH,
        *on_back(points, home, way.side),
        (left, right),
    )
    landing = Anchor(Posture.SEATED, carried(sitter.landed, home, way.out), curve[2, :3], float(curve[2, 3]))
    upright = set_down(standing_pose(body, rng), way.start[:3], way.start[3])
    back = point_of(way.out, np.array([points[:, 0].min() + 0.15, 0, 0]))
    approach = Approach(track, way.early, landing, chair.ground(way.out))
    seating = Seating(upright, 0, 0, back[None], hips, feet, table, pull, approach=approach, moves=around.chair.loads)
    return anchor_of(seating, pose, under_hips(pose, hips[-1]))
