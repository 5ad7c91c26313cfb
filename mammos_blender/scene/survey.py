"""Reads a scene from its triangles and the artist's marks."""

import numpy as np

from ..errors import PopulateError
from ..numeric import Floats
from .boxes import build_tree
from .columns import grid_over, rasterise
from .extent import Extent, find_extent
from .field import SurfaceField
from .floor import lay_floor, walkable
from .furniture import find_furniture
from .keep_out import kept_out
from .points import meshed
from .scale import check_scale
from .stairs import find_terrain
from .storeys import map_storeys
from .triangles import bounds, split
from .types import FIELD_RANGE, HEADROOM, Geometry, Scene

LONGEST_EDGE = 0.8  # metres; longer triangles are cut, so that their boxes stay tight
NO_FACES = "The scene has no faces to stand on. Add a floor mesh and make it visible."
NO_FLOOR = (
    f"The scene has no floor to stand on: no level surface of about 2 square metres with {HEADROOM} m of headroom. "
    "Add a floor mesh and make it visible, or check the scene's unit scale."
)
MARKED_AWAY = " A floor that is marked as an obstacle, a seat, a bed or Keep Out does not count."
ALL_KEPT_OUT = "Things marked Keep Out leave no room on the floor. Make them smaller, or remove the mark."


def _field(corners: Floats, extent: Extent, heights: Floats) -> SurfaceField:
    low = np.append(extent.bounds[0], heights.min()) - FIELD_RANGE
    high = np.append(extent.bounds[1], heights.max() + HEADROOM + 1) + FIELD_RANGE
    return SurfaceField(build_tree(split(corners, LONGEST_EDGE, low, high, extent.meets)))


def survey(geometry: Geometry) -> Scene:
    """Find the floor, the seats and the beds, or raise PopulateError if there is no floor or too much of it."""
    check_scale(geometry)
    geometry = meshed(geometry)
    finite = np.isfinite(geometry.vertices).all(1)[geometry.triangles].all(1)
    solid = finite & ~geometry.owned_by(geometry.marked("keep_out"))
    no_floor = NO_FLOOR + (MARKED_AWAY if any(thing.mark for thing in geometry.things) else "")
    if not solid.any():
        raise PopulateError(no_floor if finite.any() else NO_FACES)
    corners, barred = geometry.corners(solid), geometry.owned_by(geometry.marked("obstacle", "seat", "bed"))[solid]
    extent = find_extent(corners)
    low, high = bounds(corners[..., :2])
    grid = grid_over(np.maximum(low.min(0), extent.bounds[0]), np.minimum(high.max(0), extent.bounds[1]))
    if not (cut := rasterise(corners, barred, grid, extent)) or not (terrain := find_terrain(grid, cut[1])):
        raise PopulateError(no_floor)
    closed = kept_out(geometry, grid, extent, terrain.tops)
    if closed.all() or not walkable(floor := lay_floor(grid, *cut, terrain, ~closed)).any():
        raise PopulateError(ALL_KEPT_OUT if closed.any() else no_floor)
    field = _field(corners, extent, terrain.tops.height)
    return Scene(floor, field, *find_furniture(map_storeys(grid, *cut, terrain), field, geometry), geometry)
