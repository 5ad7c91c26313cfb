"""Reads a scene from its triangles and the artist's marks."""

from collections.abc import Callable
from operator import call
from typing import TypeVar

import numpy as np

from ..core.errors import PopulateError
from ..core.numeric import Floats
from ..core.threads import side_by_side
from .extent import Extent, find_extent
from .field.box_tree import build_tree
from .field.patches import LONGEST_EDGE
from .floor.columns import Grid, grid_over, rasterise
from .floor.keep_out import kept_out
from .floor.stairs import find_terrain
from .floor.storeys import map_storeys
from .floor.walkable import lay_floor, walkable
from .furniture.inventory import find_furniture
from .points import meshed
from .scale import check_scale
from .triangles import bounds, split
from .types import FIELD_RANGE, HEADROOM, Field, Geometry, Site

TALLEST = 300.0  # metres; a taller triangle is a backdrop, and is left out of the field
NO_FACES = "The scene has no faces to stand on. Add a floor mesh and make it visible."
NO_FLOOR = (
    f"The scene has no floor to stand on: no level surface of about 2 square metres with {HEADROOM} m of headroom. "
    "Add a floor mesh and make it visible, or check the scene's unit scale."
)
MARKED_AWAY = " A floor that is marked as an obstacle, a seat, a bed or Keep Out does not count."
ALL_KEPT_OUT = "Things marked Keep Out leave no room on the floor. Make them smaller, or remove the mark."

One = TypeVar("One")
Other = TypeVar("Other")


def _both(one: Callable[[], One], other: Callable[[], Other]) -> tuple[One, Other]:
    return tuple(side_by_side(call, (one, other)))  # type: ignore[return-value]


def _field(corners: Floats, extent: Extent) -> Field:
    low, high = bounds(corners)
    near = extent.bounds[0] - FIELD_RANGE, extent.bounds[1] + FIELD_RANGE
    tall = high[:, 2] - low[:, 2] > TALLEST
    return build_tree(split(corners.compress(~tall, 0), LONGEST_EDGE, *near, extent.meets))


def _grid(corners: Floats, extent: Extent) -> Grid:
    x, y = corners[..., 0], corners[..., 1]
    return grid_over(np.maximum((x.min(), y.min()), extent.bounds[0]), np.minimum((x.max(), y.max()), extent.bounds[1]))


def survey(geometry: Geometry) -> Site:
    """Find the floor, the seats and the beds, or raise PopulateError if there is no floor or too much of it."""
    check_scale(geometry)
    geometry = meshed(geometry)
    finite = np.isfinite(geometry.vertices).all(1)[geometry.triangles.T].all(0)
    solid = finite & ~geometry.owned_by(geometry.marked("keep_out"))
    no_floor = NO_FLOOR + (MARKED_AWAY if any(thing.mark for thing in geometry.things) else "")
    if not solid.any():
        raise PopulateError(no_floor if finite.any() else NO_FACES)
    corners, barred = geometry.corners(solid), geometry.owned_by(geometry.marked("obstacle", "seat", "bed"))[solid]
    extent = (built_up := find_extent(corners)).reaching(geometry.needed)
    grid = _grid(corners, extent)
    if not (cut := rasterise(corners, barred, grid, extent)):
        raise PopulateError(no_floor)
    terrain, field = _both(lambda: find_terrain(grid, cut[1]), lambda: _field(corners, extent))
    if not terrain:
        raise PopulateError(no_floor)
    closed = kept_out(geometry, grid, extent, terrain.tops)
    if closed.all():
        raise PopulateError(ALL_KEPT_OUT)
    floor, furniture = _both(
        lambda: lay_floor(grid, *cut, terrain, ~closed),
        lambda: find_furniture(map_storeys(grid, *cut, terrain), field, geometry),
    )
    if not walkable(floor).any():
        raise PopulateError(ALL_KEPT_OUT if closed.any() else no_floor)
    return Site(floor, field, *furniture, geometry, built_up)
