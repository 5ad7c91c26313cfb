"""All that a person could stand on, floor or not, and which of it hangs together."""

from dataclasses import dataclass

import numpy as np

from ..numeric import Bools, Floats, Ints
from .columns import Grid, Spans
from .triangles import groups
from .types import HEADINGS, HEADROOM, RISER, STEP, STOOPING_ROOM

CRACK_CELLS = 3  # the widest gap that is stepped over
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


class _Index:
    """Finds tops by place. Those of one column are far apart, so at most one is within a riser of any height."""

    def __init__(self, cell: Ints, height: Floats) -> None:
        self._cell, self._height, self._stride = cell, height, np.ptp(height) + 1
        self._stacked = np.searchsorted(cell, cell) * self._stride + height

    def near(self, cell: Ints, height: Floats) -> Ints:
        """The top in each cell that is within a riser of each height, or -1."""
        found = np.searchsorted(self._stacked, np.searchsorted(self._cell, cell) * self._stride + height - RISER)
        found = np.minimum(found, len(self._cell) - 1)
        return np.where((self._cell[found] == cell) & (np.abs(self._height[found] - height) <= RISER), found, -1)


def _link(grid: Grid, tops: Tops, chosen: Ints, ways: range) -> None:
    """Fill in the neighbours of some tops, and theirs in return."""
    index = _Index(tops.cell, tops.height)
    for way in ways:
        found = index.near(tops.cell[chosen] + np.dot(HEADINGS[way], (grid.shape[1], 1)), tops.height[chosen])
        tails, heads = chosen[found >= 0], found[found >= 0]
        tops.neighbours[tails, way], tops.neighbours[heads, (way + 4) % 8] = heads, tails


def _cracks(grid: Grid, spans: Spans, tops: Tops) -> tuple[Ints, Floats]:
    """The cells of narrow, empty gaps between two tops, and the lower top's height at each."""
    index, cells, heights = _Index(tops.cell, tops.height), [], []
    for way, shift in ((0, grid.shape[1]), (2, 1)):
        edge, far_edge = np.flatnonzero(~(tops.rises(way) >= -STEP)), ~(tops.rises(way + 4) >= -STEP)
        for width in range(1, CRACK_CELLS + 1):
            asked, found = spans.in_cells(tops.cell[edge] + width * shift)
            height = tops.height[edge[asked]]
            solid = (spans.high[found] > height - STEP) & (spans.low[found] < height + STOOPING_ROOM)
            edge = np.delete(edge, asked[solid])
            beyond = index.near(tops.cell[edge] + (width + 1) * shift, tops.height[edge])
            bank, beyond = edge[beyond >= 0], beyond[beyond >= 0]
            parted = far_edge[beyond]
            cells.append((tops.cell[bank[parted], None] + shift * np.arange(1, width + 1)).ravel())
            heights.append(np.repeat(np.minimum(tops.height[bank], tops.height[beyond])[parted], width))
    return np.concatenate(cells), np.concatenate(heights)


def _bridged(grid: Grid, spans: Spans, tops: Tops) -> Tops:
    """A foot spans the gap between two floor meshes, or between treads that do not overlap."""
    cell, height = (
        np.concatenate(both) for both in zip((tops.cell, tops.height), _cracks(grid, spans, tops), strict=True)
    )
    order, added = np.lexsort((height, cell)), len(cell) - len(tops.cell)
    covered = (np.diff(cell[order]) == 0) & (np.diff(height[order]) < STOOPING_ROOM)
    order = order[~np.append(covered, False)]
    place = np.full(len(cell) + 1, -1, np.int32)
    place[order] = np.arange(len(order))
    neighbours = place[np.pad(tops.neighbours, ((0, added), (0, 0)), constant_values=-1)[order]]
    bridged = Tops(cell[order], height[order], np.append(tops.headroom, np.full(added, HEADROOM))[order], neighbours)
    _link(grid, bridged, np.flatnonzero(order >= len(tops.cell)), range(8))
    return bridged


def find_tops(grid: Grid, spans: Spans) -> Tops:
    """A column that holds only a rounded nosing or a leaning riser counts to the tread above, and leaves no gap."""
    roomy = np.flatnonzero((spans.headroom >= STOOPING_ROOM) & ~spans.barred)
    height, neighbours = spans.high[roomy], np.full((len(roomy), 8), -1, np.int32)
    tops, level = (
        Tops(spans.cell[roomy], height, spans.headroom[roomy], neighbours),
        height - spans.level[roomy] <= STEP,
    )
    if not level.any():
        return tops[level]
    _link(grid, tops, np.arange(len(roomy)), range(4))
    for _ in range(NOSING_CELLS):
        steep = np.flatnonzero(~level)
        above = np.append(np.where(level, height, -np.inf), -np.inf)[neighbours[steep]].max(1)
        level[steep] = above >= height[steep] - 0.01
        height[steep] = np.maximum(height[steep], above)
    return _bridged(grid, spans, tops[level])
