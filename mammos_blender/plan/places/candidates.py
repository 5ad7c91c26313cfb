"""The places where someone might stand, sit or lie, before any body is fitted to them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from ...body.skeleton import Body
from ...core.numeric import UP, Bools, Floats, Ints, direction, ease, length
from ...core.remembering import remembered
from ...scene.floor.walkable import nearest_cell, walkable
from ...scene.types import Bed, Floor, Seat, Site
from ..floor.doorways import distance_to, narrows, no_waiting
from ..types import Anchor

DISCS = 6  # in a footprint
EYE_HEIGHT = 1.55  # metres, standing
FOOT_ROOM = 0.25  # metres of clearance that a chosen standing place has at least
HAND_ROOM = 0.36  # and above 0.65 m
OUTDOORS_COST = 8.0  # so that an open door draws nobody on to the ground outside
ANKLES_AHEAD = np.arange(0.14, 0.42, 0.02)  # metres from a seat's edge at which the feet are tried
ROW_SPACING = 0.1  # metres between the seats of a sofa
OFF_CELL = 0.05  # metres that a spot may lie from a walkable cell
HIPS_BEHIND = 0.45  # metres from a sitter's spot, before fitting
LIES_IN = 0.4  # and from a bed's side to the spine


class Access(Protocol):
    """A way on to a seat that takes a routine. After a failed fit, its `refusal` may hold the problem and the cure."""

    def fit(self, site: Site, body: Body, rng: np.random.Generator) -> Anchor | None:
        """The anchor for one body, or None if it does not fit."""


@dataclass(frozen=True, eq=False)
class Places:
    """A table with one candidate in each row."""

    spot: Floats  # (N, 3) as in Anchor
    head: Floats  # (N, 3) roughly
    gaze: Floats  # (N,) the heading that the face has; NaN where the person may turn freely
    footprint: Floats  # (N, DISCS, 3) points on the floor under the body, and under the room it needs to rise
    cost: Floats  # (N,) 0 for a good place, and about 5 for a poor one
    cell: Ints  # (N,) of the floor: a walkable one, from which the place is taken
    region: Ints  # (N,) of that cell
    seat: NDArray[Any]  # (N,) a Seat or None
    bed: NDArray[Any]  # (N,) a Bed or None
    access: NDArray[Any]  # (N,) an Access, or None where one just stands or sits down

    def __len__(self) -> int:
        return len(self.spot)

    def __getitem__(self, rows: Ints | Bools | list[int]) -> "Places":
        rows = np.flatnonzero(rows) if (rows := np.asarray(rows)).dtype == bool else rows.astype(int)
        return Places(*[getattr(self, column).take(rows, 0) for column in _COLUMNS])

    def near(self, head: Floats, radius: float) -> "Places":
        """Those with their head within `radius` metres of a point."""
        return self[np.sort(np.array(self._tree.query_ball_point(head, radius), int))]

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.head, balanced_tree=False)


_COLUMNS = [column.name for column in fields(Places)]


@remembered
def _by_x(floor: Floor) -> tuple[Ints, Floats]:
    cells = np.flatnonzero(walkable(floor))
    cells = cells[np.argsort(floor.positions[cells, 0], kind="stable")]
    return cells, np.ascontiguousarray(floor.positions[cells].T, float)


def cells_around(floor: Floor, point: Floats, radius: float) -> Ints:
    """The walkable cells within `radius` metres of a point."""
    cells, (x, y, _) = _by_x(floor)
    strip = slice(*np.searchsorted(x, (point[0] - radius, point[0] + radius)))
    cells = cells[strip][np.abs(y[strip] - point[1]) <= radius]
    return cells[length(floor.positions[cells] - point) <= radius]


def standing_at(floor: Floor, cells: Ints, spots: Floats, cost: Floats) -> Places:
    nothing = np.full(len(spots), None)
    footprint = np.repeat(spots[:, None], DISCS, 1)
    heads, free = spots + EYE_HEIGHT * UP, np.full(len(spots), np.nan)
    return Places(spots, heads, free, footprint, cost, cells, floor.region[cells], nothing, nothing, nothing)


def footprint_of(spot: Floats, ahead: Floats, hips: Floats, lying: tuple[Floats, Floats] | None = None) -> Floats:
    """(N, DISCS, 3) for sitters, or with the (head, feet) of those who then lie down."""
    head, feet = lying or (hips, hips)
    points = np.stack([spot, spot + 0.15 * ahead, hips, head, (head + feet) / 2, feet], -2)
    points[..., 2] = spot[..., None, 2]
    return points


def standing_places(site: Site, seat_spots: Floats) -> Places:
    """Every other cell with room to stand. Those that are cramped or in people's way cost more.

    Cells by doorways and stairs are left out, unless their region has no others.
    """
    floor, found = site.floor, narrows(site)
    cells = found.cells
    narrow, openings = (floor.positions[cells[kind]] for kind in (found.passage | floor.stairs[cells], found.opening))
    roomy = (floor.clearance[cells] >= FOOT_ROOM) & (floor.upper_clearance[cells] >= HAND_ROOM)
    cells = cells[roomy & ~floor.stairs[cells]]
    clear = ~no_waiting(site)[cells]
    cells = cells[clear | ~np.isin(floor.region[cells], floor.region[cells[clear]])]
    spots = floor.positions[cells]
    cost = 2 * ease(floor.clearance[cells], 0.55, FOOT_ROOM) + 2 * ease(floor.upper_clearance[cells], 0.6, HAND_ROOM)
    cost += 4 * ease(distance_to(narrow, spots, 1.0), 1.0, 0.1)
    cost += 3 * np.isin(cells, found.cells[found.midway])
    cost += 1.5 * ease(distance_to(openings, spots, 1.0), 1.0, 0.3)
    cost += 2 * ease(distance_to(seat_spots, spots, 1.2), 1.2, 0.4)
    cost += OUTDOORS_COST * floor.outdoors[cells]
    return standing_at(floor, cells, spots, cost)


def widened(seats: Sequence[Seat]) -> list[Seat]:
    """With each row of seats carried a little past its ends, which lets two slim people share a short sofa."""
    edges = np.array([seat.edge for seat in seats]).reshape(-1, 3)
    more = []
    for seat in seats:
        for side in (-1, 1):
            step = side * ROW_SPACING * direction(seat.heading + np.pi / 2)
            before, after = (length(edges - (seat.edge + way * step)).min() < ROW_SPACING / 2 for way in (-1, 1))
            if before and not after:
                more.append(replace(seat, edge=seat.edge + step / 2))
    return [*seats, *more]


def sitting_places(site: Site, seats: Sequence[Seat], bed: Bed | None = None) -> Places:
    """Those of the seats that one can stand in front of and lean forward from. With a bed, they are its sides."""
    edge = np.array([seat.edge for seat in seats]).reshape(-1, 3)
    heading, depth, level = (
        np.array([getattr(seat, name) for seat in seats], float) for name in ("heading", "depth", "floor")
    )
    ahead, rows = direction(heading), np.arange(len(seats))
    tried = np.column_stack([edge[:, :2], level])[:, None] + ANKLES_AHEAD[:, None] * ahead[:, None]
    cells, distances = nearest_cell(site.floor, tried, walkable(site.floor))
    first = (distances < OFF_CELL).argmax(1)
    spot, cell = tried[rows, first], cells[rows, first]
    spot[:, 2] = site.floor.positions[cell, 2]
    usable = distances[rows, first] < OFF_CELL
    usable &= site.field.distance(spot + 0.3 * ahead + UP) > 0.13

    hips = spot - np.minimum(HIPS_BEHIND, ANKLES_AHEAD[first] + depth - 0.13)[:, None] * ahead
    hips[:, 2] = edge[:, 2] + 0.08
    leg_room = np.minimum(site.field.cast(spot + 0.3 * UP, spot + 0.3 * UP + ahead), 1.0)
    cost = 1.5 * ease(leg_room, 0.6, 0.2) + 8 * np.maximum(ANKLES_AHEAD[first] - 0.22, 0)
    seat, beds = np.array(seats, object), np.full(len(seats), bed)
    if bed is None:
        cost += 2.5 * np.array([not each.backrest for each in seats]) + 2 * ease(edge[:, 2] - level, 0.5, 0.7)
        # People take the ends of a sofa first, which also leaves room for more.
        beside = edge + np.array([-0.25, 0.25])[:, None, None] * direction(heading + np.pi / 2)
        cost += 1.2 * (distance_to(edge[usable], beside, 1.0) < ROW_SPACING).all(0)
        head, gaze, footprint = hips + 0.65 * UP, heading, footprint_of(spot, ahead, hips)
    else:
        cost += 12 * bed.sofa
        along = direction(bed.heading)
        across = ((edge - bed.centre) * ahead).sum(-1) - min(LIES_IN, bed.width / 2)
        head = bed.centre + across[:, None] * ahead + (bed.length / 2 - 0.3) * along + 0.15 * UP
        gaze = np.full(len(seats), bed.heading + np.pi)
        footprint = footprint_of(spot, ahead, hips, (head, head - 1.4 * along))
    region, direct = site.floor.region[cell], np.full(len(seats), None)
    return Places(spot, head, gaze, footprint, cost, cell, region, seat, beds, direct)[usable]


def joined(tables: Sequence[Places]) -> Places:
    return Places(*(np.concatenate([getattr(table, column) for table in tables]) for column in _COLUMNS))
