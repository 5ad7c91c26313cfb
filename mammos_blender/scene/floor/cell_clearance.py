"""How far each cell of the floor is from what a body would meet there."""

import numpy as np
from scipy.spatial import cKDTree

from ...core.compiled import Floats2, kernel
from ...core.numeric import Bools, Floats, Ints
from ..triangles import thinned
from ..types import CELL, HEADROOM, STEP
from .columns import Fragments, Grid
from .tops import Tops

UPPER = 0.65  # metres above the ground, where hands and shoulders begin
FARTHEST = 3.0  # metres; clearances go no higher
BAND = 0.7  # metres of height that are measured together, in plan
OVERLAP = 0.45  # metres over and under a band in which ground is still seen, so that the next treads are no obstacles
TILE = round(FARTHEST / CELL)  # cells
STRIP = 1.0  # metres of rows for which the obstacles in reach are picked out at once


def _distance(points: Floats, obstacles: Floats) -> Floats:
    obstacles = obstacles[thinned(obstacles, 0.02)]
    return _row_by_row(points, obstacles[np.argsort(obstacles[:, 1])])


@kernel
def _row_by_row(points: Floats2, obstacles: Floats2) -> Floats:
    """The distance to the nearest obstacle, up to FARTHEST. Points are sorted by x and then y, and obstacles by y.

    Along a row, the squared distance to each obstacle is a parabola, and one sweep finds the lowest of them
    everywhere (Felzenszwalb and Huttenlocher).
    """
    distances, near, count = np.empty(len(points)), np.empty(len(obstacles), np.int64), 0
    apexes, squares, starts = np.empty(len(obstacles)), np.empty(len(obstacles)), np.empty(len(obstacles))
    row, strip, lowest, current = -np.inf, -np.inf, 0, 0
    for i in range(len(points)):
        if points[i, 0] > strip + STRIP:
            strip, count = points[i, 0], 0
            for k in range(len(obstacles)):
                near[count] = k
                count += abs(obstacles[k, 0] - strip - STRIP / 2) < FARTHEST + STRIP / 2
        if points[i, 0] != row:
            row, lowest, current = points[i, 0], 0, 0
            for k in range(count):
                apex, square, start = obstacles[near[k], 1], (obstacles[near[k], 0] - row) ** 2, -np.inf
                along = apex - apexes[lowest - 1] if lowest else np.inf
                if square - squares[max(lowest - 1, 0)] > along * (2 * FARTHEST + along):
                    continue  # the last one is nearer wherever this one is in reach
                while lowest:  # drop those that the new one undercuts from their start on
                    last = lowest - 1
                    apart = abs(apex - apexes[last])  # on one line, the sign of this zero would count
                    start = (apex + apexes[last] + (square - squares[last]) / apart) / 2
                    if start > starts[last]:
                        break
                    lowest, start = last, -np.inf
                apexes[lowest], squares[lowest], starts[lowest] = apex, square, start
                lowest += 1
        while current + 1 < lowest and starts[current + 1] < points[i, 1]:
            current += 1
        square = squares[current] + (points[i, 1] - apexes[current]) ** 2 if lowest else np.inf
        distances[i] = min(np.sqrt(square), FARTHEST)
    return distances


def _tiles(grid: Grid, cells: Ints) -> Ints:
    row, column = np.divmod(cells, grid.shape[1])
    return row // TILE * grid.shape[1] + column // TILE


def _obstacles(grid: Grid, fragments: Fragments, tops: Tops, seen: Bools, close: Ints) -> tuple[Floats, Floats]:
    """Points (N, 2) round the ground that is seen: on all that bounds it, and on what stands higher than UPPER.

    They are the spots of the `close` fragments and not whole cells, which would be a few centimetres out.
    """
    rim = np.flatnonzero(seen & (tops.neighbours[:, ::2] < 0).any(1))
    close = close[~np.isin(fragments.cell[close], tops.cell[seen])]
    columns, column = np.unique(fragments.cell[close], return_inverse=True)
    away, nearest = cKDTree(grid.centres(tops.cell[rim])).query(grid.centres(columns), distance_upper_bound=FARTHEST)
    ground = np.append(tops.height[rim], np.inf)[nearest[column]]
    height = np.where(fragments.low[close] < ground + HEADROOM, fragments.high[close] - ground, 0)
    solid = height > STEP
    beside = tops.cell[rim, None] + (grid.shape[1], 1, -grid.shape[1], -1)
    drop = (tops.neighbours[rim, ::2] < 0) & ~np.isin(beside, columns[np.bincount(column, solid) > 0])
    bounding = fragments.spot[close[solid & (away[column] < 1.5 * CELL)]]
    return np.concatenate([bounding, grid.centres(tops.cell[rim[drop.any(1)]])]), fragments.spot[close[height > UPPER]]


def clearances(grid: Grid, fragments: Fragments, tops: Tops) -> tuple[Floats, Floats]:
    """(N,) metres to any obstacle or drop, and (N,) to obstacles higher than UPPER."""
    clearance, upper = np.empty((2, len(tops.cell)))
    band = np.rint((tops.height - np.percentile(tops.height, 50, method="lower")) / BAND)
    top_tiles, fragment_tiles = _tiles(grid, tops.cell), _tiles(grid, fragments.cell)
    around = (np.arange(-1, 2)[:, None] * grid.shape[1] + np.arange(-1, 2)).ravel()
    for number in np.unique(band):
        members = np.flatnonzero(band == number)
        low, high = tops.height[members].min() - OVERLAP, tops.height[members].max() + OVERLAP
        tiles = np.unique(np.unique(top_tiles[members])[:, None] + around)
        seen = (tops.height >= low) & (tops.height <= high) & np.isin(top_tiles, tiles)
        low, high = tops.height[seen].min() + STEP, tops.height[seen].max() + HEADROOM
        close = np.flatnonzero((fragments.high > low) & (fragments.low < high))
        bounding, tall = _obstacles(grid, fragments, tops, seen, close[np.isin(fragment_tiles[close], tiles)])
        points = grid.centres(tops.cell[members])
        upper[members] = _distance(points, tall)
        clearance[members] = np.minimum(_distance(points, bounding), upper[members])
    return clearance, upper
