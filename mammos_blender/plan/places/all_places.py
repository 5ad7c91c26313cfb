"""All places that one scene has, whatever the cast. They are kept, since an artist populates one room many times."""

from dataclasses import dataclass, replace

import numpy as np

from ...actions.sit.chairs.access import tucked_places
from ...actions.sit.stools.mounting import is_high, stool_places
from ...core.numeric import direction, length
from ...core.remembering import remembered
from ...scene.types import Site
from .candidates import Places, joined, sitting_places, standing_places, widened

BEDSIDE_COST = 8.0  # of sitting on a bed, which comes after any free seat
CLOSET = 11.0  # m² between walls; the only seat in a smaller room is most likely a toilet
CLOSET_COST = 25.0  # which comes after a long walk, and after taking turns at another
WALL_HEIGHT = 1.85  # metres; above partitions, and below any ceiling
SIGHT = 3.6  # metres that count of a view, which an open door may make long


@dataclass(frozen=True, eq=False)
class Stock:
    seats: Places
    stands: Places
    seats_in: dict[int, Places]  # by region, as `by_region` gives them
    stands_in: dict[int, Places]


@remembered
def stock_of(site: Site) -> Stock:
    plain = sitting_places(site, widened([seat for seat in site.seats if not is_high(seat)]))
    bedsides = sitting_places(site, [side for bed in site.beds if not bed.sofa for side in bed.sides])
    bedsides = replace(bedsides, cost=bedsides.cost + BEDSIDE_COST)
    seats = joined(
        [_avoiding_closets(site, plain), tucked_places(site), _avoiding_closets(site, stool_places(site)), bedsides]
    )
    stands = standing_places(site, seats.spot)
    return Stock(seats, stands, by_region(seats), by_region(stands))


def _avoiding_closets(site: Site, places: Places) -> Places:
    eyes = np.column_stack([places.head[:, :2], places.spot[:, 2] + WALL_HEIGHT])[:, None]
    views = site.field.cast(eyes, eyes + SIGHT * direction(np.linspace(0, 2 * np.pi, 24, endpoint=False)))
    small = np.pi * (np.minimum(views, SIGHT) ** 2).mean(1) < CLOSET
    edges = np.reshape([seat.edge for seat in site.seats], (-1, 3))
    for row in np.flatnonzero(small):
        piece, near = places.seat[row].piece, np.flatnonzero(length(edges - places.seat[row].edge) < SIGHT)
        others = [number for number in near if site.seats[number].piece != piece]
        over = np.column_stack([edges[others, :2], np.full(len(others), eyes[row, 0, 2])])
        small[row] = len(near) - len(others) == 1 and np.isfinite(site.field.cast(eyes[row], over)).all()
    return replace(places, cost=places.cost + CLOSET_COST * small)


def by_region(places: Places) -> dict[int, Places]:
    """Regions without any are left out."""
    return {region: places[places.region == region] for region in np.unique(places.region).tolist()}
