"""Reads a scene from its triangles alone."""

import numpy as np

from ..errors import PopulateError
from .boxes import build_tree
from .columns import grid_over, merge, rasterise
from .field import SurfaceField
from .floor import lay_floor, walkable
from .furniture import find_furniture
from .points import meshed
from .scale import check_scale
from .storeys import HEADROOM, find_storeys
from .triangles import split, touching, window
from .types import FIELD_RANGE, Geometry, Scene

LONGEST_EDGE = 0.8  # metres; longer triangles are cut, so that their boxes stay tight
NO_FLOOR = (
    f"The scene has no floor to stand on: no level surface of about 2 square metres with {HEADROOM} m of headroom. "
    "Add a floor mesh and make it visible, or check the scene's unit scale."
)


def survey(geometry: Geometry) -> Scene:
    """Find the floor, the seats and the beds, or raise PopulateError if there is no floor."""
    check_scale(geometry)
    geometry = meshed(geometry)
    corners = geometry.corners()
    corners = corners[np.isfinite(corners).all((1, 2))]
    if not len(corners):
        raise PopulateError("The scene has no faces to stand on. Add a floor mesh and make it visible.")
    low, high = window(corners)
    corners = corners[touching(corners, low, high)]
    grid = grid_over(low, high)
    fragments = rasterise(corners, grid)
    storeys = find_storeys(grid, merge(fragments))
    if not storeys or not walkable(floor := lay_floor(storeys, fragments)).any():
        raise PopulateError(NO_FLOOR)

    heights = floor.positions[:, 2]
    low, high = np.append(low, heights.min()), np.append(high, heights.max() + HEADROOM + 1)
    field = SurfaceField(build_tree(split(corners, LONGEST_EDGE, low - FIELD_RANGE, high + FIELD_RANGE)))
    return Scene(floor, field, *find_furniture(storeys, field, geometry), geometry)
