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
from ...scene.floor.walkable import walkable
from ...scene.types import Floor, Site
from ..floor.belonging import shunned_outdoors
from ..floor.doorways import distance_to, narrows, no_waiting
from ..types import Anchor, Misfit

DISCS = 6  # in a footprint
EYE_HEIGHT = 1.55  # metres, standing
FOOT_ROOM = 0.25  # metres of clearance that a chosen standing place has at least
HAND_ROOM = 0.36  # and above 0.65 m
OUTDOORS_COST = 8.0  # so that an open door draws nobody on to the ground outside
BEFORE_SEAT = 0.16  # metres from its edge to the feet
ROW_SPACING = 0.1  # metres between the seats of a sofa
OFF_CELL = 0.05  # metres that a spot may lie from a walkable cell
PIN_ABOVE, PIN_BELOW = 1.15, 0.15  # metres that a pin may float over the surface meant, and lie under it
SIT_NEAR_PIN = 0.4  # metres, level
PIN_COST = 60.0  # for each metre from the pin, which outweighs every preference


class Access(Protocol):
    """A way into a place that takes a routine."""

    def fit(self, site: Site, body: Body, rng: np.random.Generator) -> Anchor | Misfit: ...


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
    def by_region(self) -> dict[int, "Places"]:
        """Regions without any are left out."""
        return {region: self[self.region == region] for region in np.unique(self.region).tolist()}

    def near_pin(self, away: Floats, near: Bools) -> "Places":
        """Those that are `near`, at a cost for the metres that each is `away`."""
        return replace(self, cost=self.cost / 4 + PIN_COST * away)[near]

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


def under_pin(pin: Floats, surface: Floats) -> Bools:
    return (pin[2] - surface <= PIN_ABOVE) & (pin[2] - surface >= -PIN_BELOW)


@remembered
def before_seats(site: Site) -> Floats:
    """(N, 3) the floor in front of every seat and every side of a bed."""
    seats = [*site.seats, *(side for bed in site.beds for side in bed.sides)]
    edges = np.reshape([(*seat.edge[:2], seat.floor) for seat in seats], (-1, 3))
    return edges + BEFORE_SEAT * direction(np.array([seat.heading for seat in seats]))


@remembered
def standing_places(site: Site) -> Places:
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
    cost += 2 * ease(distance_to(before_seats(site), spots, 1.2), 1.2, 0.4)
    cost += OUTDOORS_COST * shunned_outdoors(site)[cells]
    return standing_at(floor, cells, spots, cost)


def joined(tables: Sequence[Places]) -> Places:
    return Places(*(np.concatenate([getattr(table, column) for table in tables]) for column in _COLUMNS))
