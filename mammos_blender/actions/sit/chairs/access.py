"""The seats that one cannot simply sit down on, and for each the ways that are tried in turn."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ....body.skeleton import Body
from ....core.numeric import UP, Bools, Floats, arctan2, direction, length
from ....core.remembering import remembered
from ....plan.places.candidates import DISCS, Places
from ....plan.types import NO_REASON, Anchor, Misfit
from ....scene.field.patches import coarse, field_of
from ....scene.floor.walkable import nearest_cell, walkable
from ....scene.furniture.probes import middle_of
from ....scene.triangles import split
from ....scene.types import Field, Seat, Site
from .height_plan import layers_of
from .level_frames import point_of, shifted, within
from .parts import describe, find_chair, near
from .pulling import Movable, pull_out
from .sliding import Fixed, slide_in
from .types import IllFitting, NoRoom, Table
from .way_in import SURROUNDINGS, Surroundings

TABLE_HEIGHTS = (0.6, 1.0)  # metres
TABLE_AHEAD = np.arange(0.0, 0.55, 0.1)  # metres from the seat's edge at which a top is felt for
MOST_SKEW = np.radians(50)  # of a table's edge, beyond which a corner was felt
GRAIN = 0.012  # metres; finer detail only costs time
AT_TABLE_COST, CRAMPED_COST, SHUT_IN_COST = 1.5, 5.0, 12.0  # beside a free seat's 0
IN_REACH = 1.0  # metres from beside a seat to walkable floor
BOX = np.array([-SURROUNDINGS, -SURROUNDINGS, -0.05]), np.array([SURROUNDINGS, SURROUNDINGS, 2.0])


def _table(field: Field, seat: Seat, home: Floats, height: float, behind: float) -> Table:
    """Felt just under the top, from `behind` the middle of the seat."""
    aside = np.array([-0.12, 0, 0.12])
    starts = point_of(home, np.column_stack([np.full(3, -behind), aside, np.full(3, height - 0.01)]))
    reach = np.minimum(field.cast(starts, starts + 2 * direction(home[3])), behind + seat.depth / 2 + 0.6)
    skew = arctan2(reach[0] - reach[2], np.ptp(aside))
    edge = shifted(home, reach.min() - behind) if abs(skew) > MOST_SKEW else shifted(home, reach[1] - behind, 0, skew)
    edge[2] += height
    return Table(edge)


def _table_heights(field: Field, seats: list[Seat]) -> Floats:
    """(N,) over the floor; not a number where no top is close before a seat."""
    edges = np.reshape([(*seat.edge[:2], seat.floor, seat.heading) for seat in seats], (-1, 4))
    felt = shifted(edges[:, None, None], TABLE_AHEAD[:, None], np.array([-0.1, 0.1]))[..., :3]
    drops = field.cast(felt + TABLE_HEIGHTS[1] * UP, felt + TABLE_HEIGHTS[0] * UP)
    heights = TABLE_HEIGHTS[1] - (middle_of(drops, TABLE_HEIGHTS[1]) if seats else np.zeros(0))
    return np.where(heights + edges[:, 2] > np.array([seat.edge[2] for seat in seats]) + 0.12, heights, np.nan)


class TightSeat:
    """The `Access` of one seat. What does not depend on the body is worked out once, when first asked for."""

    def __init__(self, site: Site, seat: Seat) -> None:
        self.site, self.seat = site, seat
        self.home = shifted(np.array([*seat.edge[:2], seat.floor, seat.heading]), -seat.depth / 2)
        self.table_height = float(_table_heights(site.field, [seat])[0])
        sides = shifted(self.home, np.array([-0.4, -0.4, 0.5]), np.array([0.55, -0.55, 0.0]))[:, :3]
        cells, off = nearest_cell(site.floor, sides, walkable(site.floor))
        # The floor that is nearest may lie beyond a partition.
        eyes = (point + 1.2 * UP for point in (self.home[:3], site.floor.positions[cells]))
        off = off + IN_REACH / 2 * np.isfinite(site.field.cast(*eyes))
        self.cell, self.shut_in = int(cells[off.argmin()]), bool(off.min() > IN_REACH)

    @property
    def at_table(self) -> bool:
        return not np.isnan(self.table_height)

    def fit(self, site: Site, body: Body, rng: np.random.Generator) -> Anchor | Misfit:
        """A chair at a table is pulled out if it can be. Elsewhere, furniture is moved only if it has to be."""
        region, failures = int(site.floor.region[self.cell]), dict[str, NoRoom]()
        ways: dict[str, Callable[[], Anchor]] = {
            "move": lambda: pull_out(self.movable, region, body, rng),
            "slide": lambda: slide_in(self.fixed, region, body, rng),
        }
        for name in ("move", "slide") if self.at_table else ("slide", "move"):
            try:
                return ways[name]()
            except NoRoom as why:
                failures[name] = why
        return self.misfit(failures["move"], failures["slide"])

    def from_side(self, side: int, body: Body, rng: np.random.Generator) -> Anchor | Misfit:
        try:
            return pull_out(self.movable, int(self.site.floor.region[self.cell]), body, rng, (side,))
        except NoRoom:
            return NO_REASON

    def misfit(self, moving: NoRoom, sliding: NoRoom) -> Misfit:
        name = describe(self.site.geometry, self.seat, self.home)
        if isinstance(moving, IllFitting) or (isinstance(sliding, IllFitting) and not self.is_chair):
            return NO_REASON
        if not self.is_chair:
            return Misfit(f"one cannot get on to {name}, because {sliding}", sliding.cure)
        problem = f"{name} cannot be pulled out or turned, because {moving}"
        return Misfit(f"{problem}; and one cannot slide in, because {sliding}", moving.cure)

    @cached_property
    def is_chair(self) -> bool:
        """And no place in a row."""
        edges = np.array([seat.edge for seat in self.site.seats if seat.piece == self.seat.piece]).reshape(-1, 3)
        return self.seat.backrest and bool((length(edges - self.seat.edge) < 0.2).sum() < 2)

    @property
    def movable(self) -> Movable:
        """Raises NoRoom."""
        if isinstance(self._movable, NoRoom):
            raise self._movable
        return self._movable

    @cached_property
    def _movable(self) -> Movable | NoRoom:
        seat, home = self.seat, self.home
        try:
            if not self.is_chair:
                raise NoRoom("it is no chair with a back to take it by", "Leave 0.4 m of floor in front of it")
            chair = find_chair(self.site.geometry, seat, home)
        except NoRoom as why:
            return why
        others = self._around(chair.triangles)
        low, high = others.min(1), others.max(1)
        before = (high[:, 0] > -1.3) & (low[:, 0] < 1.3) & (low[:, 1] < 1.1) & (high[:, 1] > -1.1)
        fixed = field_of(point_of(home, others[before]))
        table = _table(fixed, seat, home, self.table_height, seat.depth / 2 + 0.15) if self.at_table else None
        around = Surroundings(self.site, seat, home, table, chair, others)
        return Movable(around, field_of(chair.corners), fixed, point_of(home, others))

    @cached_property
    def fixed(self) -> Fixed:
        seat, home, field = self.seat, self.home, self.site.field
        table = _table(field, seat, home, self.table_height, seat.depth / 2 - 0.1) if self.at_table else None
        everything, half, height = self._around(), seat.depth / 2, seat.edge[2] - seat.floor
        close = split(everything, 0.1, np.array([-half - 0.4, -0.5, -0.1]), np.array([half + 0.6, 0.5, 1.5]))
        (ahead, _, low), up = close.min(1).T, close[..., 2].max(1)
        in_the_way = ((ahead > half + 0.02) & (up > 0.06)) | ((ahead > 0.04 - half) & (low > height + 0.1))
        bare = field_of(point_of(home, close[~in_the_way]))
        return Fixed(self.site, seat, home, table, bare, layers_of(everything, SURROUNDINGS, floored=True))

    def _around(self, but: Bools | None = None) -> Floats:
        """(F, 3, 3) within the seat's stand."""
        geometry = self.site.geometry
        chosen = near(geometry, self.home, *BOX)[0] & ~geometry.owned_by(geometry.marked("keep_out"))
        return split(within(self.home, coarse(geometry, chosen if but is None else chosen & ~but, GRAIN)), 0.5, *BOX)


@remembered
def tight_seat(site: Site, seat: Seat) -> TightSeat:
    return TightSeat(site, seat)


def tight_places(site: Site, seats: list[Seat], open_fronted: set[Seat]) -> Places:
    """The seats that are at a table, or not among those that one can walk up to. Fitting tells which can be used."""
    at_table = np.isfinite(_table_heights(site.field, seats))
    ways = [tight_seat(site, seat) for seat, at in zip(seats, at_table, strict=True) if at or seat not in open_fronted]
    homes, cells = np.reshape([way.home for way in ways], (-1, 4)), np.array([way.cell for way in ways], int)
    pelvis, chosen = shifted(homes, -0.08), np.array([way.seat for way in ways], object)
    heads = np.column_stack([pelvis[:, :2], [seat.edge[2] + 0.73 for seat in chosen]])
    footprint = shifted(pelvis[:, None], np.linspace(-0.15, 0.15, DISCS))[..., :3]
    costs = np.array([SHUT_IN_COST if way.shut_in else AT_TABLE_COST if way.at_table else CRAMPED_COST for way in ways])
    regions, beds = site.floor.region[cells], np.full(len(ways), None)
    return Places(
        homes[:, :3], heads, homes[:, 3], footprint, costs, cells, regions, chosen, beds, np.array(ways, object)
    )
