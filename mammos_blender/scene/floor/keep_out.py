"""The floor that the artist has closed with things marked Keep Out."""

import numpy as np
from scipy import ndimage

from ...core.numeric import Bools, Floats
from ..extent import Extent
from ..types import HEADROOM, STEP, Geometry
from .columns import Grid, rasterise
from .tops import Tops

SUNK = 0.1  # metres by which a flat marker may lie under its floor


def _covered(corners: Floats, grid: Grid, extent: Extent, tops: Tops) -> Bools:
    """(N,) under one thing or within its outline, on the storeys that it stands on or hangs in."""
    covered = np.zeros(len(tops.cell), bool)
    if not (cut := rasterise(corners, np.zeros(len(corners), bool), grid, extent)):
        return covered
    cells = cut[1].cell
    indices = np.stack(np.divmod(cells, grid.shape[1]), -1)
    part = grid.part(indices.min(0), indices.max(0) + 1)
    outline = np.zeros(part.shape, bool)
    outline.flat[part.within(grid, cells)[1]] = True
    members, places = part.within(grid, tops.cell)
    low, high = corners[..., 2].min(), corners[..., 2].max()
    # A box as tall as the room leaves the floor above it alone.
    level = (tops.height[members] > low - HEADROOM) & (tops.height[members] < max(low + SUNK, high - STEP))
    covered[members] = level & ndimage.binary_fill_holes(outline).flat[places]
    return covered


def kept_out(geometry: Geometry, grid: Grid, extent: Extent, tops: Tops) -> Bools:
    """(N,) for the tops."""
    closed = np.zeros(len(tops.cell), bool)
    for thing in geometry.marked("keep_out"):
        corners = geometry.corners(geometry.owned_by([thing]))
        closed |= _covered(corners[np.isfinite(corners).all((1, 2))], grid, extent, tops)
    return closed
