"""All that a person could stand on, floor or not, and which of it hangs together."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ...core.compiled import Floats1, Ints1, Ints2, kernel
from ...core.numeric import Bools, Floats, Ints
from ..types import HEADINGS, HEADROOM, RISER, STEP, STOOPING_ROOM
from .columns import Grid, Spans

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
        neighbours = _renumbered(self.neighbours, np.flatnonzero(kept))
        return Tops(self.cell[kept], self.height[kept], self.headroom[kept], neighbours)

    def rises(self, way: int) -> Floats:
        """(N,) up to the neighbour along one heading; NaN with none."""
        return np.append(self.height, np.nan)[self.neighbours[:, way]] - self.height

    def level_with(self, way: int) -> Ints:
        """(N,) the neighbour along one heading, or -1 if there is a step to it."""
        return np.where(np.abs(self.rises(way)) <= STEP, self.neighbours[:, way], -1)


@kernel
def _renumbered(neighbours: Annotated[Ints, np.int32, 2], order: Ints1) -> Ints:
    """The neighbours of the tops in `order`, by their places in it. An index past the end is a new top, with none."""
    places, result = np.empty(len(neighbours) + 1, np.int32), np.empty((len(order), neighbours.shape[1]), np.int32)
    for top in range(len(places)):
        places[top] = -1
    for place, top in enumerate(order):
        if top < len(neighbours):
            places[top] = place
    for place, top in enumerate(order):
        for way in range(neighbours.shape[1]):
            result[place, way] = places[neighbours[top, way]] if top < len(neighbours) else -1
    return result


def components(*onward: Ints) -> Ints:
    """Labels (N,) shared by the cells that links join. Each array (N,) gives one linked cell for each, or -1."""
    return _labels(np.array(onward, np.int64))


@kernel
def _labels(onward: Ints2) -> Ints:
    """Numbered in the order of their first cells. Until the last loop, each cell holds an earlier one of its own."""
    labels = np.empty(onward.shape[1], np.int64)
    for cell in range(len(labels)):
        labels[cell] = cell
    for way in range(len(onward)):
        for cell in range(len(labels)):
            one, other = cell, onward[way, cell]
            while other >= 0 and labels[one] != labels[other]:
                if labels[one] < labels[other]:
                    one, other = other, one
                parent = labels[one]
                labels[one], one = labels[other], parent
    count = 0
    for cell in range(len(labels)):
        is_first = labels[cell] == cell
        labels[cell] = count if is_first else labels[labels[cell]]
        count += is_first
    return labels


@kernel
def _near(cell: Ints1, height: Floats1, asked: Ints1, asked_height: Floats1, riser: float) -> Ints:
    """The top in each asked cell that is within a riser of each height, or -1. Both lists of cells are sorted.

    The tops of one column are far apart, so there is at most one.
    """
    found, first = np.empty(len(asked), np.int64), 0
    for i in range(len(asked)):
        while first < len(cell) and cell[first] < asked[i]:
            first += 1
        found[i], top = -1, first
        while top < len(cell) and cell[top] == asked[i]:
            if abs(height[top] - asked_height[i]) <= riser:
                found[i] = top
            top += 1
    return found


def _link(grid: Grid, tops: Tops, chosen: Ints, ways: range) -> None:
    """Fill in the neighbours of some tops, and theirs in return."""
    cell, height = tops.cell[chosen], tops.height[chosen]
    for way in ways:
        found = _near(tops.cell, tops.height, cell + np.dot(HEADINGS[way], (grid.shape[1], 1)), height, RISER)
        tails, heads = chosen[found >= 0], found[found >= 0]
        tops.neighbours[tails, way], tops.neighbours[heads, (way + 4) % 8] = heads, tails


def _cracks(grid: Grid, spans: Spans, tops: Tops) -> tuple[Ints, Floats]:
    """The cells of narrow, empty gaps between two tops, and the lower top's height at each."""
    cells, heights = [], []
    for way, shift in ((0, grid.shape[1]), (2, 1)):
        edge, far_edge = np.flatnonzero(~(tops.rises(way) >= -STEP)), ~(tops.rises(way + 4) >= -STEP)
        for width in range(1, CRACK_CELLS + 1):
            asked, found = spans.in_cells(tops.cell[edge] + width * shift)
            height = tops.height[edge[asked]]
            solid = (spans.high[found] > height - STEP) & (spans.low[found] < height + STOOPING_ROOM)
            edge = np.delete(edge, asked[solid])
            beyond = _near(tops.cell, tops.height, tops.cell[edge] + (width + 1) * shift, tops.height[edge], RISER)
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
    neighbours = _renumbered(tops.neighbours, order)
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
