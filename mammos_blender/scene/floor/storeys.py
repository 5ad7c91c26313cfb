"""Maps of what stands on each storey, in which seats and beds are looked for."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from ...core.numeric import Bools, Floats, Ints
from ..types import CELL, STEP
from .columns import Fragments, Grid, Spans
from .stairs import Terrain

UNDER_TABLE = 0.58  # metres; a solid that starts higher hangs over a seat and is no part of it
SEATING = (0.2, 0.8)  # metres between which seats and mattresses lie
OVERHEAD = 1.4  # metres; a solid that starts higher is no part of a seat or a bed
SPREAD = 0.9  # metres over and under its commonest height that a storey takes in; twice this is less than headroom
BORDER = 3.0  # metres mapped beyond the floor, which holds any bed
WASTE = 1500.0  # m² of a map that may lie off the floor, beyond as much as lies on it
FLUSH = 0.015  # metres within which a surface under furniture is the floor going on


@dataclass(frozen=True, eq=False)
class Storey:
    """Maps over the grid, flattened. `surface` and `top` are heights above the ground, and zero on bare floor.

    Stairs, ramps and other storeys are left blank. A sprawling storey comes as several maps, which overlap.
    """

    grid: Grid
    free: Bools  # has ground and headroom
    ground: Floats  # world height of the floor that is there, or that things there stand on
    surface: Floats  # of the highest solid that starts below a table's underside
    top: Floats  # of the highest solid that starts below OVERHEAD
    piece: Ints  # shared by cells whose surfaces, at about a seat's height, hang together; zero elsewhere
    spans: Spans  # in this grid's cells
    core: Floats  # (2, 2) the low and the high corner of the part that no other map of the storey answers for
    lent: Bools  # where a slope runs on into the next storey, which answers for it

    def holds(self, points: Floats) -> Bools:
        """(...,) in plan."""
        return ((points[..., :2] >= self.core[0]) & (points[..., :2] < self.core[1])).all(-1) & ~self.lent[
            self.grid.cells(points)
        ]


def _cores(points: Floats, core: Floats) -> Iterator[Floats]:
    """Rectangles (2, 2) that hold the points and their surroundings, halved until each is reasonably full."""
    low, high = np.transpose([(axis.min(), axis.max()) for axis in points.T])
    if np.prod(high - low) <= 2 * len(points) * CELL**2 + WASTE:
        yield np.stack([np.maximum(core[0], low - BORDER), np.minimum(core[1], high + BORDER)])
        return
    axis = (high - low).argmax()
    middle = (low[axis] + high[axis]) / 2
    for side, half in ((1, points[:, axis] < middle), (0, points[:, axis] >= middle)):
        part = core.copy()
        part[side, axis] = middle
        yield from _cores(points[half], part)


def _nearest(grid: Grid, cells: Ints) -> tuple[Floats, Ints]:
    """For every cell, metres to the nearest of those cells, and its index among them."""
    index = np.full(grid.shape, -1)
    index.flat[cells] = np.arange(len(cells))
    distance, nearest = ndimage.distance_transform_edt(index < 0, return_indices=True)
    return CELL * distance.ravel(), index[tuple(nearest)].ravel()


def _levels(level: Ints, height: Floats, own: Bools) -> list[Ints]:
    """The cells of each floor. Floors at one height count as one, unless they belong to different storeys."""
    _, label = np.unique(2 * level + own, return_inverse=True)
    mean = np.bincount(label, height + 100 * own) / np.bincount(label)
    order = np.argsort(mean)
    rank = np.empty(len(mean), int)
    rank[order] = np.cumsum(np.diff(mean[order], prepend=mean.min()) > STEP)
    return [np.flatnonzero(rank[label] == number) for number in range(rank.max() + 1)]


def _footing(grid: Grid, cells: Ints, height: Floats, levels: list[Ints], surfaces: tuple[Ints, Floats]) -> Ints:
    """For every cell, the floor cell that gives its ground: on the highest floor that runs on under it, or the nearest.

    So a sofa against the side of a platform stands below it, and one at its edge stands on it.
    """
    best, footing = np.full(np.prod(grid.shape), -np.inf), np.zeros(np.prod(grid.shape), int)
    for members in levels:
        distance, nearest = _nearest(grid, cells[members])
        ground, under = height[members[nearest]], np.zeros(grid.shape, bool)
        under.flat[surfaces[0][np.abs(surfaces[1] - ground[surfaces[0]]) < FLUSH]] = True
        parts = ndimage.label(under)[0].ravel()
        runs_on = np.isin(parts, parts[cells[members]]) & (parts > 0)
        merit = np.where(runs_on, 1e4 + 100 * (ground - height.min()), 0) - distance
        merit[cells[members]] = np.inf
        footing = np.where(merit > best, members[nearest], footing)
        best = np.maximum(best, merit)
    return footing


def _highest(grid: Grid, spans: Spans, chosen: Bools) -> Floats:
    tops = np.full(np.prod(grid.shape), -np.inf)
    np.maximum.at(tops, spans.cell[chosen], spans.high[chosen])
    return tops


def _storey(whole: Grid, fragments: Fragments, spans: Spans, terrain: Terrain, own: Bools, core: Floats) -> Storey:
    """The map of one rectangle, for the terrain's cells that are the storey's `own`."""
    grid = whole.part(whole.indices(core[0] - BORDER), whole.indices(core[1] + BORDER) + 1)
    near, cells = grid.within(whole, terrain.tops.cell)
    height, level, own = terrain.tops.height[near], terrain.level[near], own[near]
    beside = (height > height[own].min() - OVERHEAD) & (height < height[own].max() + OVERHEAD)
    treads, floors = cells[beside & (level < 0)], beside & (level >= 0)
    cells, height, level, own = cells[floors], height[floors], level[floors], own[floors]
    if len(levels := _levels(level, height, own)) == 1:
        footing = _nearest(grid, cells)[1]
    else:
        chosen, places = grid.within(whole, fragments.cell)
        footing = _footing(grid, cells, height, levels, (places, fragments.level[chosen]))
    footing[cells[own]] = np.flatnonzero(own)
    free, blank, ground = np.zeros(len(footing), bool), ~own[footing], height[footing]
    uphill = np.isin(level, level[own]) & ~own  # the same ground, beyond this storey's heights
    lent = uphill[footing]
    free[cells[own | uphill]], blank[lent], blank[treads] = True, False, True

    chosen, places = grid.within(whole, spans.cell)
    spans = replace(spans[chosen], cell=places)[free[places] | ~blank[places]]
    start = spans.low - ground[spans.cell]
    surface, top = (np.maximum(_highest(grid, spans, start < limit) - ground, 0) for limit in (UNDER_TABLE, OVERHEAD))
    piece, _ = ndimage.label(((surface > SEATING[0]) & (surface < SEATING[1])).reshape(grid.shape))
    return Storey(grid, free, ground, surface, top, piece.ravel(), spans, core, lent)


def map_storeys(grid: Grid, fragments: Fragments, spans: Spans, terrain: Terrain) -> list[Storey]:
    """Those of the commonest height first."""
    storeys, height, left = [], terrain.tops.height, terrain.level >= 0
    while left.any():
        heights, counts = np.unique(np.round(height[left], 1), return_counts=True)
        own = left & (np.abs(height - heights[counts.argmax()]) < SPREAD)
        cores = _cores(grid.centres(terrain.tops.cell[own]), np.array([[-np.inf] * 2, [np.inf] * 2]))
        storeys += [_storey(grid, fragments, spans, terrain, own, core) for core in cores]
        left &= ~own
    return storeys
