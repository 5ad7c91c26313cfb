"""Triangles cut into columns of solid spans, so that storeys, headroom and steps cost only the floor area."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ...core.compiled import Floats2, Ints1, kernel
from ...core.numeric import Bools, Floats, Ints
from ...core.threads import side_by_side
from ..extent import Extent
from ..triangles import LEVEL, bounds, count_up, levelness
from ..types import CELL
from .clipping import cut_all

GAP = 0.02  # metres; solids closer than this are one span
BLOCK = 128  # cells along the side of a part that is rasterised at once


@dataclass(frozen=True, eq=False)
class Grid:
    origin: Floats  # (2,) the centre of cell (0, 0)
    shape: tuple[int, int]

    def centres(self, cells: Ints) -> Floats:
        """(N, 2) for flat cell indices."""
        centres, rows = np.empty((*np.shape(cells), 2)), cells // self.shape[1]
        centres[..., 0] = self.origin[0] + CELL * rows
        centres[..., 1] = self.origin[1] + CELL * (cells - rows * self.shape[1])
        return centres

    def cells(self, points: Floats) -> Ints:
        """The flat index of the cell under each point (..., 2 or 3); the border's, for a point outside."""
        index = np.rint((points[..., :2] - self.origin) / CELL).astype(int)
        return np.ravel_multi_index((index[..., 0], index[..., 1]), self.shape, mode="clip")

    def indices(self, points: Floats) -> Ints:
        """(..., 2) the row and column of that cell."""
        return np.stack(np.divmod(self.cells(points), self.shape[1]), -1)

    def part(self, first: Ints, end: Ints) -> "Grid":
        """From one row and column up to another, as far as this grid goes."""
        rows, columns = np.minimum(end, self.shape) - first
        return Grid(self.origin + CELL * first, (int(rows), int(columns)))

    def within(self, whole: "Grid", cells: Ints) -> tuple[Ints, Ints]:
        """Which of the whole grid's cells lie in this part of it, and their flat indices here."""
        first_row, first_column = whole.indices(self.origin)
        near = np.flatnonzero(
            (cells >= first_row * whole.shape[1]) & (cells < (first_row + self.shape[0]) * whole.shape[1])
        )
        row, column = np.divmod(cells[near], whole.shape[1])
        inside = (column >= first_column) & (column < first_column + self.shape[1])
        return near[inside], ((row - first_row) * self.shape[1] + column - first_column)[inside]


@dataclass(frozen=True, eq=False)
class Fragments:
    """The part of one triangle in one column."""

    cell: Ints  # (N,)
    low: Floats  # (N,)
    high: Floats  # (N,)
    level: Floats  # (N,) the same as `high` for ground that could be stood on; otherwise minus infinity
    spot: Floats  # (N, 2) on the triangle's outline where that crosses the cell, which is finer than the grid


@dataclass(frozen=True, eq=False)
class Spans:
    """Merged fragments, sorted by cell and then upwards."""

    cell: Ints  # (S,)
    low: Floats  # (S,)
    high: Floats  # (S,)
    level: Floats  # (S,) the highest level ground in the span
    headroom: Floats  # (S,) free height above, infinite under the sky
    barred: Bools  # (S,) topped by something that the artist has marked as no floor

    def __getitem__(self, kept: Ints | Bools) -> "Spans":
        return Spans(*(values[kept] for values in vars(self).values()))

    def in_cells(self, cells: Ints) -> tuple[Ints, Ints]:
        """Pairs of an index among `cells` and a span in that cell."""
        first = np.searchsorted(self.cell, cells)
        asked, step = count_up(np.searchsorted(self.cell, cells, "right") - first)
        return asked, first[asked] + step


T = TypeVar("T", Fragments, Spans)


def grid_over(low: Floats, high: Floats) -> Grid:
    """With two empty cells all round, and off the round numbers on which walls are drawn."""
    rows, columns = np.ceil((high - low) / CELL).astype(int) + 7
    return Grid(low - 3.013 * CELL, (int(rows), int(columns)))


@kernel
def _merge(cells: Ints1, parts: Floats2, size: int) -> tuple[Ints, Floats]:
    """The cell of each span, and its row. Rows are a low end, a high end, and more heights of which the highest counts.

    Each column has a slot for each of its parts, and keeps its spans so far in the first of them, from the bottom up.
    """
    firsts, counts, width = np.zeros(size + 1, np.int64), np.zeros(size, np.int64), parts.shape[1]
    for cell in cells:
        firsts[cell + 1] += 1
    for cell in range(size):
        firsts[cell + 1] += firsts[cell]
    slots, new = np.empty((len(cells), width)), np.empty(width)
    for i, cell in enumerate(cells):
        for k in range(width):
            new[k] = parts[i, k]
        end = firsts[cell]
        for slot in range(end, end + counts[cell]):
            touches = slots[slot, 0] <= new[1] + GAP and new[0] <= slots[slot, 1] + GAP
            above = slots[slot, 0] > new[0]
            for k in range(width):
                old = slots[slot, k]
                if touches:
                    new[k] = max(new[k], old) if k else min(new[k], old)
                elif above:  # the new span takes its place, and it is carried upwards in turn
                    slots[end, k], new[k] = new[k], old
                else:
                    slots[end, k] = old
            end += not touches
        for k in range(width):
            slots[end, k] = new[k]
        counts[cell] = end + 1 - firsts[cell]
    owners, end = np.empty(len(cells), np.int64), 0
    for cell in range(size):
        for slot in range(firsts[cell], firsts[cell] + counts[cell]):
            for k in range(width):
                slots[end, k] = slots[slot, k]
            owners[end], end = cell, end + 1
    return owners[:end], slots[:end]


def _rasterise_block(
    corners: Floats, barred: Bools, block: Grid, grid: Grid, extent: Extent
) -> tuple[Fragments, Spans] | None:
    centres = block.centres(np.arange(np.prod(block.shape)))
    wanted = extent.holds(centres).reshape(block.shape)
    owner, cell, parts = cut_all((corners - np.append(block.origin, 0)) / (CELL, CELL, 1), wanted)
    if not len(owner):
        return None
    cells, spot = grid.cells(centres), centres.take(cell, 0) + CELL * parts[:, 2:]
    for column, chosen in ((2, levelness(corners) > LEVEL), (3, barred)):
        parts[:, column] = np.where(chosen[owner], parts[:, 1], -np.inf)
    fragments = Fragments(cells[cell], parts[:, 0], parts[:, 1], parts[:, 2], spot)
    cell, spans = _merge(cell, parts, len(cells))
    low, high, level, bar = spans.T.copy()
    headroom = np.append(np.where(cell[1:] == cell[:-1], low[1:] - high[:-1], np.inf), np.inf)
    return fragments, Spans(cells[cell], low, high, level, headroom, bar >= high)


def _blocks(corners: Floats, grid: Grid, extent: Extent) -> Iterator[tuple[Grid, Ints]]:
    """Each part of the grid that meets the extent, and the triangles that may reach into it."""
    low, high = ((bound[:, :2] - grid.origin) / CELL for bound in bounds(corners))
    reach = (extent.centres[:, None] + [(-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)]).reshape(-1, 2)
    firsts = np.unique(grid.indices(reach) // BLOCK, axis=0) * BLOCK
    for row in np.unique(firsts[:, 0]):
        strip = np.flatnonzero((high[:, 0] >= row - 1) & (low[:, 0] <= row + BLOCK))
        for first in firsts[firsts[:, 0] == row]:
            members = strip[(high[strip, 1] >= first[1] - 1) & (low[strip, 1] <= first[1] + BLOCK)]
            yield grid.part(first, first + BLOCK), members


def _joined(parts: Sequence[T]) -> T:
    return type(parts[0])(*(np.concatenate([getattr(part, name) for part in parts]) for name in vars(parts[0])))


def rasterise(corners: Floats, barred: Bools, grid: Grid, extent: Extent) -> tuple[Fragments, Spans] | None:
    """Exactly, so that a wall with no thickness still blocks, and a triangle over a door does not.

    It goes block by block, so the grid may be vast. Nobody may stand on `barred` triangles. None if nothing is there.
    """

    def columns(block: Grid, members: Ints) -> tuple[Fragments, Spans] | None:
        return _rasterise_block(corners.take(members, 0), barred[members], block, grid, extent)

    parts = list(filter(None, side_by_side(lambda each: columns(*each), _blocks(corners, grid, extent))))
    if not parts:
        return None
    fragments, spans = side_by_side(_joined, zip(*parts, strict=True))
    return fragments, spans[np.argsort(spans.cell, kind="stable")]
