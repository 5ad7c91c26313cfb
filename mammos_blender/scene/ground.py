"""All that a person could stand on, floor or not, and which of it hangs together."""

from dataclasses import dataclass

import numpy as np

from ..numeric import Bools, Floats, Ints
from .columns import Grid, Spans
from .triangles import groups
from .types import HEADINGS, RISER, STEP, STOOPING_ROOM

NOSING_CELLS = 2  # the most that lie on the slope between two treads


@dataclass(frozen=True, eq=False)
class Tops:
    """The tops of spans that are level and leave room to stoop, sorted by cell and then upwards."""

    cell: Ints  # (N,)
    height: Floats  # (N,)
    headroom: Floats  # (N,)
    neighbours: Ints  # (N, 8) towards each of HEADINGS and at most a riser higher or lower, or -1

    def __getitem__(self, kept: Bools) -> "Tops":
        index = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1).astype(np.int32)
        return Tops(self.cell[kept], self.height[kept], self.headroom[kept], index[self.neighbours[kept]])

    def rises(self, way: int) -> Floats:
        """(N,) up to the neighbour along one heading; NaN with none."""
        return np.append(self.height, np.nan)[self.neighbours[:, way]] - self.height

    def level_with(self, way: int) -> Ints:
        """(N,) the neighbour along one heading, or -1 if there is a step to it."""
        return np.where(np.abs(self.rises(way)) <= STEP, self.neighbours[:, way], -1)


def components(*onward: Ints) -> Ints:
    """Labels (N,) shared by the cells that links join. Each array (N,) gives one linked cell for each, or -1."""
    linked = [np.flatnonzero(heads >= 0) for heads in onward]
    heads = [heads[tails] for heads, tails in zip(onward, linked, strict=True)]
    return groups(len(onward[0]), np.concatenate(linked), np.concatenate(heads))


def _neighbours(grid: Grid, cell: Ints, height: Floats) -> Ints:
    """Tops in one column are far apart, so at most one is within a riser."""
    neighbours = np.full((len(cell), 8), -1, np.int32)
    stride = np.ptp(height) + 1
    stacked = np.searchsorted(cell, cell) * stride + height
    for way, (rows, columns) in enumerate(HEADINGS[:4]):
        wanted = cell + rows * grid.shape[1] + columns
        found = np.searchsorted(stacked, np.searchsorted(cell, wanted) * stride + height - RISER)
        found = np.minimum(found, len(cell) - 1)
        linked = np.flatnonzero((cell[found] == wanted) & (np.abs(height[found] - height) <= RISER))
        neighbours[linked, way], neighbours[found[linked], way + 4] = found[linked], linked
    return neighbours


def find_tops(grid: Grid, spans: Spans) -> Tops:
    """A column that holds only a rounded nosing or a leaning riser counts to the tread above, and leaves no gap."""
    roomy = np.flatnonzero((spans.headroom >= STOOPING_ROOM) & ~spans.barred)
    if not len(roomy):
        return Tops(roomy, np.zeros(0), np.zeros(0), np.zeros((0, 8), int))
    cell, height = spans.cell[roomy], spans.high[roomy]
    level, neighbours = height - spans.level[roomy] <= STEP, _neighbours(grid, cell, height)
    for _ in range(NOSING_CELLS):
        steep = np.flatnonzero(~level)
        above = np.append(np.where(level, height, -np.inf), -np.inf)[neighbours[steep]].max(1)
        level[steep] = above >= height[steep] - 0.01
        height[steep] = np.maximum(height[steep], above)
    return Tops(cell, height, spans.headroom[roomy], neighbours)[level]
