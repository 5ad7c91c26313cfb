"""Stools and other high seats: where one stands to get on, and which way one ends up facing.

One stands with one's back to the seat and hitches up on to it. Where a table leaves no room to stand in front, one
gets on from the side and swivels round.
"""

from dataclasses import dataclass, replace

import numpy as np

from ....body.ik import ARMS, LEGS
from ....body.kinematics import Pose, forward
from ....body.skeleton import Body
from ....cast.action_table import Posture
from ....contact.still_body import carried_by, depth_in, stands_clear
from ....core.numeric import UP, Bools, Floats, direction, ease, frames, length, wrap
from ....plan.places.candidates import DISCS, OFF_CELL, ROW_SPACING, Places
from ....plan.poses.footing import on_ground
from ....plan.poses.high_seated import Perch, high_pose
from ....plan.poses.resting_arms import rest_arms
from ....plan.poses.seated import draw_sitter, highest_seat, seated_pose, smallness
from ....plan.poses.standing import set_down, standing_pose, swivelled
from ....plan.types import NO_REASON, Anchor, Misfit, Routine
from ....scene.floor.walkable import nearest_cell, walkable
from ....scene.furniture.pads import GAP
from ....scene.furniture.probes import Probe, middles_of
from ....scene.types import Field, Seat, Site
from ..chairs.handholds import on_table
from ..chairs.types import Table

HIGH = 0.58  # metres from the floor; a higher seat is climbed on to
OVER_HIPS = (0.02, 0.12)  # metres that a seat may be higher than the standing hip joints: an adult's, and a child's
ANKLES_AHEAD = np.arange(0.17, 0.34, 0.02)  # metres from the edge at which the feet are tried
# Degrees from a seat's own facing: the sides from which one gets on and swivels to it, and those at which one stays.
SWIVELS, STAYS = (45, -45, 90, -90, 113, -113, 135, -135), (68, -68, 157, -157, 180)
CLEAR_OF_BACK = 0.09  # metres that one keeps forward of a seat's middle, to get on sideways past its back
HALF_TRUNK = 0.19  # metres from a backrest that one needs, to slide on sideways past it
SWIVEL_DEPTH = 0.6  # metres; a deeper seat is no stool
HITCH, SWIVEL = 2.3, 1.2  # seconds
GETTING_DOWN = 0.88  # of the time that getting up takes
TABLE_AHEAD = np.arange(0.12, 0.46, 0.015)  # metres from the pelvis at which a table is in reach
TABLE_TOP = (0.12, 0.42)  # metres above the seat
UNDER_SHOULDER = 0.06  # metres; hands stay off a higher table
BRUSH = 0.035  # metres that a body may press into something while it swivels
COST = 3.0  # beside 0 for an easy chair
PAST_BACK_COST = 3.0  # more, for getting on past a backrest
ASIDE_COST = 2.5  # more, for not facing the table


@dataclass(frozen=True, eq=False)
class Drawing:
    """The stands of a chair that is turned out from its table to get on to it."""

    home: Floats
    out: Floats
    end: Floats
    field: Field  # of all that is near, with the chair out


@dataclass(frozen=True, eq=False)
class Hitch(Routine):
    side: Seat  # the edge over which one gets on
    mounted: Perch  # just got on
    settled: Perch
    pivot: Floats  # (3,) about which one swivels from the first to the second
    swivel: float  # radians
    drawing: Drawing | None = None


def highest_hitch(body: Body) -> float:
    return float(body.rest[LEGS[0].root, 2] + OVER_HIPS[smallness(body) < 1])


def is_high(seat: Seat) -> bool:
    return bool(seat.edge[2] - seat.floor > HIGH)


@dataclass(frozen=True, eq=False)
class Mount:
    """The `Access` of one way on to one seat."""

    side: Seat
    facing: Seat
    pivot: Floats
    spot: Floats

    def fit(self, site: Site, body: Body, rng: np.random.Generator) -> Anchor | Misfit:
        return self.fit_in(site.field, body, rng)

    def fit_in(self, field: Field, body: Body, rng: np.random.Generator) -> Anchor | Misfit:
        side, height = self.side, self.side.edge[2] - self.side.floor
        upright = on_ground(field, body, set_down(standing_pose(body, rng), self.spot, side.heading))
        if height > highest_hitch(body) or not stands_clear(field, body, upright):
            return NO_REASON
        long_legs = side is self.facing and height < highest_seat(body, perch=False) - 0.07
        if long_legs and (pose := seated_pose(field, body, side, self.spot, side.heading, rng)) is not None:
            return Anchor(Posture.SEATED, pose, self.spot, side.heading)

        style, swivel = draw_sitter(body, rng), float(wrap(self.facing.heading - side.heading))
        if (held := high_pose(field, body, self.facing, *style)) is None:
            return NO_REASON
        mounted = held if side is self.facing else high_pose(field, body, side, *style, held.on_rung)
        if mounted is None or not self._has_a_clear_way(field, body, mounted.pose, held.pose, swivel):
            return NO_REASON
        mounted = replace(mounted, pose=rest_arms(field, body, mounted.pose, side.heading, rng))
        if side is self.facing:
            held = mounted
        else:
            held = replace(held, pose=hands_at_table(field, body, held.pose, self.facing, rng))
        seconds = HITCH + (side is not self.facing) * SWIVEL * (0.5 + abs(swivel) / np.pi)
        swept = _footprints(self.spot, self.pivot, side.heading, self.facing.heading)
        times = frames(seconds), frames(GETTING_DOWN * seconds)
        hitch = Hitch(upright, *times, swept, side, mounted, held, self.pivot, swivel)
        return Anchor(Posture.SEATED, held.pose, self.spot, side.heading, routine=hitch)

    def _has_a_clear_way(self, field: Field, body: Body, mounted: Pose, held: Pose, swivel: float) -> bool:
        """In sliding on and in swivelling. The feet are left out, since they are lifted round the stool's legs."""
        shares = np.linspace(0, 1, 7)[1:-1]
        poses = swivelled(mounted.towards(swivelled(held, self.pivot, -swivel), shares), self.pivot, swivel * shares)
        sliding = mounted.repeated(len(shares)).moved(
            np.eye(3), 0.2 * smallness(body) * np.outer(shares, direction(self.side.heading))
        )
        turning = depth_in(field, body, poses, carried_by(body, "pelvis", "spine", "hip")).max()
        return bool(max(turning, depth_in(field, body, sliding, carried_by(body, "spine")).max()) < BRUSH)


def hands_at_table(field: Field, body: Body, pose: Pose, seat: Seat, rng: np.random.Generator) -> Pose:
    """With the hands on the table if it is in reach and clear, and else in the lap."""
    starts = np.append(pose.pelvis[:2], seat.edge[2] + TABLE_TOP[1]) + np.outer(TABLE_AHEAD, direction(seat.heading))
    drops = field.cast(starts, starts - np.subtract(*TABLE_TOP[::-1]) * UP)
    first, shoulder = int(np.isfinite(drops).argmax()), forward(body.rest, pose).positions[ARMS[0].root, 2]
    if np.isfinite(drops[first]) and starts[first, 2] - drops[first] < shoulder - UNDER_SHOULDER:
        edge = np.append(starts[first] - drops[first] * UP, seat.heading)
        if (leaning := on_table(field, body, pose, Table(edge), rng)) is not None:
            return leaning
    return rest_arms(field, body, pose, seat.heading, rng)


def _footprints(spot: Floats, pivot: Floats, start: Floats | float, end: Floats | float) -> Floats:
    """(..., DISCS, 3) under the standing place, the seat, and the way of the knees."""
    ways = np.add(start, np.multiply.outer(np.linspace(0, 1, DISCS - 2), wrap(np.subtract(end, start))))
    points = np.stack([spot, pivot, *(pivot + 0.3 * direction(ways))], -2)
    points[..., 2] = spot[..., None, 2]
    return points


def _has_knee_room(field: Field, edges: Probe) -> Bools:
    """A first look, before any body is fitted: over the thighs and the knees, and ahead of the shins."""
    laps = edges.moved(up=GAP).points((-0.05, 0.15), (-0.1, 0.1))
    shins = edges.moved(ahead=0.08, up=-0.15).origin
    over = field.cast(laps, laps + np.reshape([0.12, 0.035], (2, 1, 1)) * UP)
    return np.isinf(over).all((1, 2)) & np.isinf(field.cast(shins, shins + 0.17 * direction(edges.heading)))


def _ways(seats: list[Seat]) -> Floats:
    """Rows of a seat's index, the turn from its facing at which one gets on, and whether one then stays so."""
    edges, rows = np.reshape([seat.edge for seat in seats], (-1, 3)), []
    for index, seat in enumerate(seats):
        rows.append((index, 0, True))
        if seat.depth < SWIVEL_DEPTH and (length(edges - seat.edge) < 1.5 * ROW_SPACING).sum() == 1:
            rows += [(index, turn, False) for turn in np.radians(SWIVELS[2:6] if seat.backrest else SWIVELS)]
            rows += [(index, turn, True) for turn in np.radians(STAYS) if not seat.backrest]
    return np.reshape(rows, (-1, 3))


def stool_places(site: Site, seats: list[Seat]) -> Places:
    """One row for each way up on to each seat that has floor to stand on and room for the knees."""
    field = site.field
    index, turn, stays = _ways(seats).T
    seats, stays = [seats[int(number)] for number in index], stays > 0
    heading, depth, level = np.reshape([(seat.heading, seat.depth, seat.floor) for seat in seats], (-1, 3)).T.copy()
    pivot = middles_of(seats)
    past_back = CLEAR_OF_BACK * (turn != 0) * np.array([seat.backrest for seat in seats])
    sides = Probe(Probe(pivot, heading).moved(ahead=past_back).origin, heading + turn).moved(ahead=depth / 2)
    sides = sides.moved(ahead=(turn != 0) * np.clip(sides.edges(field, (-0.06, 0.06), GAP).mean(1), -0.06, 0.1))

    tried = sides.points(ANKLES_AHEAD, [0])[:, :, 0] - (past_back[:, None] * direction(heading))[:, None]
    tried[..., 2] = level[:, None]
    cells, distances = nearest_cell(site.floor, tried, walkable(site.floor))
    first = np.arange(len(seats)), (distances < OFF_CELL / 2 + 0.01).argmax(1)
    spot, cell = tried[first], cells[first]
    spot[:, 2] = site.floor.positions[cell, 2]
    usable = (distances[first] < OFF_CELL / 2 + 0.01) & _has_knee_room(field, sides)
    for share in (0, 0.33, 0.67):
        swivels = usable & ~stays
        usable[swivels] = _has_knee_room(field, Probe(pivot, heading + share * turn).moved(ahead=depth / 2)[swivels])
    usable[usable] = field.distance((spot + 0.25 * direction(sides.heading) + 1.2 * UP)[usable]) > 0.13
    trunks = sides.moved(up=0.33).points([0.0, -0.08, -0.16], [0])[:, :, 0]
    usable &= (past_back == 0) | (field.distance(trunks).min(1) > HALF_TRUNK)

    access = np.full(len(seats), None)
    for row in np.flatnonzero(usable):
        seat, way = seats[row], float(wrap(sides.heading[row]))
        turned = Seat(sides.origin[row], way, seat.depth, False, seat.floor, seat.piece) if turn[row] else seat
        access[row] = Mount(turned, turned if stays[row] else seat, pivot[row], spot[row])
    gaze = np.where(stays, sides.heading, heading)
    cost = COST + np.where(stays, ASIDE_COST * (turn != 0), np.abs(turn) / 2) + ease(ANKLES_AHEAD[first[1]], 0.22, 0.34)
    cost += PAST_BACK_COST * (past_back > 0)
    footprint, region = _footprints(spot, pivot, sides.heading, gaze), site.floor.region[cell]
    chosen, beds = np.array(seats, object), np.full(len(seats), None)
    return Places(spot, pivot + 0.72 * UP, gaze, footprint, cost, cell, region, chosen, beds, access)[usable]
