"""Which seats are at tables, and for each the choice between pulling it out and sliding in."""

from functools import cached_property

import numpy as np

from ....body.rotations import rotate
from ....body.skeleton import Body
from ....core.numeric import UP, Floats, arctan2, direction
from ....plan.places.candidates import DISCS, Places
from ....plan.types import Anchor, Misfit
from ....scene.field.patches import coarse, field_of
from ....scene.floor.walkable import nearest_cell, walkable
from ....scene.furniture.probes import middle_of
from ....scene.triangles import split
from ....scene.types import Field, Seat, Site
from ..stools.mounting import is_high
from .level_frames import displacement, point_of, shifted, within
from .parts import describe, find_chair, near
from .pulling import pull_out
from .sliding import slide_in
from .types import NoRoom, Table
from .way_in import SURROUNDINGS, Surroundings, WayIn

TABLE_HEIGHTS = (0.6, 1.0)  # metres
TABLE_AHEAD = np.arange(0.0, 0.55, 0.1)  # metres from the seat's edge at which a top is felt for
MOST_SKEW = np.radians(40)  # of a table's edge, beyond which a corner was felt
GRAIN = 0.012  # metres; finer detail only costs time
COST = 1.5  # beside a free seat's 0


def _table(field: Field, seat: Seat, home: Floats, height: float, behind: float) -> Table:
    """Felt just under the top, from `behind` the middle of the seat."""
    aside = np.array([-0.12, 0, 0.12])
    starts = point_of(home, np.column_stack([np.full(3, -behind), aside, np.full(3, height - 0.01)]))
    reach = np.minimum(field.cast(starts, starts + 2 * direction(home[3])), behind + seat.depth / 2 + 0.6)
    skew = arctan2(reach[0] - reach[2], np.ptp(aside))
    edge = shifted(home, reach.min() - behind) if abs(skew) > MOST_SKEW else shifted(home, reach[1] - behind, 0, skew)
    edge[2] += height
    return Table(edge)


class TuckedChair:
    """The `Access` of one seat. What does not depend on the body is worked out once, when first asked for."""

    def __init__(self, site: Site, seat: Seat, home: Floats, table_height: float, region: int) -> None:
        self._site, self._seat, self._home, self._height, self._region = site, seat, home, table_height, region

    def fit(self, site: Site, body: Body, rng: np.random.Generator) -> Anchor | Misfit:
        seat, home = self._seat, self._home
        try:
            if isinstance(self._pulling, NoRoom):
                table = _table(site.field, seat, home, self._height, seat.depth / 2 - 0.1)
                return slide_in(site, seat, home, table, self._region, body, rng)
            return pull_out(*self._pulling, body, rng)
        except NoRoom as why:
            chair = describe(site.geometry, seat, home)
            if isinstance(self._pulling, NoRoom):
                return Misfit(
                    f"{chair} cannot be pulled out from its table, because {self._pulling}; "
                    f"and one cannot slide in from the side, because {why}",
                    "Make the chair a free object of its own (Separate, By Loose Parts) with 0.6 m of floor behind it "
                    "and 0.4 m beside it, or move it 0.45 m away from the table",
                )
            return Misfit(f"{chair} does not suit, because {why}", "Provide a chair 0.35 to 0.5 m high")

    @cached_property
    def _pulling(self) -> tuple[Surroundings, WayIn, tuple[Field, Field, Field]] | NoRoom:
        try:
            return self._plan_pull()
        except NoRoom as why:
            return why

    def _plan_pull(self) -> tuple[Surroundings, WayIn, tuple[Field, Field, Field]]:
        geometry, seat, home = self._site.geometry, self._seat, self._home
        chair = find_chair(geometry, seat, home)
        if not seat.backrest:
            raise NoRoom("it has no back to take it by")
        low, high = np.array([-SURROUNDINGS, -SURROUNDINGS, -0.05]), np.array([SURROUNDINGS, SURROUNDINGS, 2.0])
        others = coarse(geometry, near(geometry, home, low, high)[0] & ~chair.triangles, GRAIN)
        others = split(within(home, others), 0.5, low, high)
        low, high = others.min(1), others.max(1)
        before = (high[:, 0] > -1.1) & (low[:, 0] < 1.3) & (low[:, 1] < 0.55) & (high[:, 1] > -0.55)
        fixed, own = field_of(point_of(home, others[before])), chair.corners
        table = _table(fixed, seat, home, self._height, seat.depth / 2 + 0.15)
        around = Surroundings(self._site, seat, home, table, chair, others)
        way = around.way_in(self._region)
        turn, shift = displacement(home, way.out)
        legs = rotate(turn, own[own[..., 2].min(1) < home[2] + 0.12]) + shift
        ground = field_of(np.concatenate([point_of(home, others[low[:, 2] < 0.12]), legs]))
        return around, way, (field_of(own), fixed, ground)


def tucked_places(site: Site) -> Places:
    """The seats that have a table close before them and walkable floor near. Fitting tells whether they can be used."""
    seats = [seat for seat in site.seats if not is_high(seat)]
    edges = np.array([(*seat.edge[:2], seat.floor, seat.heading) for seat in seats]).reshape(-1, 4)
    depth, level = np.array([seat.depth for seat in seats]), np.array([seat.edge[2] for seat in seats])
    homes = shifted(edges, -depth / 2)
    felt = shifted(edges[:, None, None], TABLE_AHEAD[:, None], np.array([-0.1, 0.1]))[..., :3]
    drops = site.field.cast(felt + TABLE_HEIGHTS[1] * UP, felt + TABLE_HEIGHTS[0] * UP)
    heights = TABLE_HEIGHTS[1] - (middle_of(drops, TABLE_HEIGHTS[1]) if seats else np.zeros(0))

    sides = shifted(homes[:, None], -0.4, np.array([0.55, -0.55]))[..., :3]
    cells, off = nearest_cell(site.floor, sides, walkable(site.floor))
    cell = cells[np.arange(len(seats)), off.argmin(1)]
    region, pelvis = site.floor.region[cell], shifted(homes, -0.08)
    heads = np.column_stack([pelvis[:, :2], level + 0.73])
    footprint = shifted(pelvis[:, None], np.linspace(-0.15, 0.15, DISCS))[..., :3]
    access = np.array([TuckedChair(site, *each) for each in zip(seats, homes, heights, region, strict=True)], object)
    costs, nothing = np.full(len(seats), COST), np.full(len(seats), None)
    chairs = np.array(seats, object)
    places = Places(homes[:, :3], heads, homes[:, 3], footprint, costs, cell, region, chairs, nothing, access)
    return places[(heights + homes[:, 2] > level + 0.12) & (off.min(1) < 0.4)]
