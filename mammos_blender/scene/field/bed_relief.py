"""A signed distance field around one bed. Taking all under the top surface as solid gives it the sign."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ...core.numeric import UP, Floats, direction
from ...core.remembering import remembered
from ..types import Bed, Site

VOXEL = 0.03  # metres
SIGHT = 4  # voxels, sideways; the true distance to anything further off is overstated
BESIDE, BEYOND = 0.75, 0.3  # metres covered past the long sides, and past the ends
BELOW, ABOVE = 0.87, 0.72  # and under and over the mattress


@dataclass(frozen=True, eq=False)
class Relief:
    corner: Floats  # (3,) the first voxel's centre
    axes: Floats  # (3, 3) as rows: along the bed, across it, and up
    top: Floats  # (X, Y) world heights
    values: Floats  # (X, Y, Z) metres, negative inside

    def _voxels(self, points: Floats) -> Floats:
        return self.axes @ (points.reshape(-1, 3) - self.corner).T / VOXEL

    def height(self, points: Floats) -> Floats:
        """(...,) of the top surface at each point's place in plan."""
        heights = ndimage.map_coordinates(self.top, self._voxels(points)[:2], order=1, mode="nearest")
        return heights.reshape(points.shape[:-1])

    def distance(self, points: Floats) -> Floats:
        distances = ndimage.map_coordinates(self.values, self._voxels(points), float, order=1, mode="nearest")
        return distances.reshape(points.shape[:-1])

    def outwards(self, points: Floats) -> Floats:
        """(..., 3) the distance's gradient."""
        steps = np.eye(3) * VOXEL / 2
        return (self.distance(points[..., None, :] + steps) - self.distance(points[..., None, :] - steps)) / VOXEL


def _nearest_of_columns(vertical: Floats) -> Floats:
    """From distances within each column to distances in space, one level axis at a time."""
    squares = np.maximum(vertical, 0).astype(np.float32) ** 2
    for _ in range(2):
        best = squares.copy()
        for shift in range(1, SIGHT + 1):
            apart = np.float32(((shift - 0.5) * VOXEL) ** 2)
            np.minimum(best[shift:], squares[:-shift] + apart, out=best[shift:])
            np.minimum(best[:-shift], squares[shift:] + apart, out=best[:-shift])
        squares = best.swapaxes(0, 1)
    return np.sqrt(squares)


@remembered
def relief_of(site: Site, bed: Bed) -> Relief:
    axes = np.stack([direction(bed.heading), direction(bed.heading + np.pi / 2), UP])
    low = np.array([-bed.length / 2 - BEYOND, -bed.width / 2 - BESIDE, -BELOW])
    along, across, up = (np.arange(a, b, VOXEL) for a, b in zip(low, (-low[0], -low[1], ABOVE), strict=True))
    lookout = bed.centre + ABOVE * UP
    starts = lookout + along[:, None, None] * axes[0] + across[:, None] * axes[1]
    drop = np.minimum(site.field.cast(starts, starts - (ABOVE + BELOW) * UP), ABOVE + BELOW)
    # A ray from above slips past a wall with no thickness, so what cannot be seen from the bed is solid too.
    hidden = np.isfinite(site.field.cast(lookout, starts))
    top = np.where(hidden, ABOVE + 1, ABOVE - drop)
    over = up - top[..., None]
    values = _nearest_of_columns(over) - _nearest_of_columns(-over)
    return Relief(bed.centre + low @ axes, axes, bed.centre[2] + top, np.ascontiguousarray(values))
