"""All places that one scene has, whatever the cast. They are kept, since an artist populates one room many times."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

from ..scene.types import Geometry, Scene
from .chairs import tucked_places
from .places import Places, joined, sitting_places, standing_places, widened
from .stools import is_high, stool_places

BEDSIDE_COST = 8.0  # of sitting on a bed, which comes after any free seat


@dataclass(frozen=True, eq=False)
class Stock:
    seats: Places
    stands: Places
    seats_in: dict[int, Places]  # by region, as `by_region` gives them
    stands_in: dict[int, Places]


_last: dict[Hashable, Stock] = {}


def stock_of(scene: Scene) -> Stock:
    """The same for one survey, as long as the same objects would move with each chair."""
    key = scene.floor, scene.field, scene.seats, scene.beds, _hierarchy(scene.geometry)
    if (stock := _last.get(key)) is None:
        plain = sitting_places(scene, widened([seat for seat in scene.seats if not is_high(seat)]))
        bedsides = sitting_places(scene, [side for bed in scene.beds if not bed.sofa for side in bed.sides])
        bedsides = replace(bedsides, cost=bedsides.cost + BEDSIDE_COST)
        seats = joined([plain, tucked_places(scene), stool_places(scene), bedsides])
        stands = standing_places(scene, seats.spot)
        _last.clear()
        stock = _last[key] = Stock(seats, stands, by_region(seats), by_region(stands))
    return stock


def by_region(places: Places) -> dict[int, Places]:
    """Regions without any are left out."""
    return {region: places[places.region == region] for region in np.unique(places.region).tolist()}


def _hierarchy(geometry: Geometry) -> Hashable:
    """What a survey does not depend on, but a chair does: the objects that have faces, and their ancestors."""
    found: dict[int, Hashable] = {}
    for index in np.flatnonzero(np.bincount(geometry.owners)).tolist():
        while index >= 0 and index not in found:
            thing = geometry.things[index]
            found[index], index = (thing.name, thing.parent, thing.movable, thing.matrix.tobytes()), thing.parent
    return tuple(found.items())
