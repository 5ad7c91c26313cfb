"""Triangles cut into columns of solid spans, so that storeys, headroom and steps cost only the floor area."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from ..numeric import Bools, Floats, Ints
from .clipping import covered, cut_all
from .extent import Extent
from .triangles import LEVEL, bounds, count_up, levelness
from .types import CELL

GAP = 0.02  # metres; solids closer than this are one span
THREADS = 2  # NumPy lets go of the GIL
BLOCK = 128  # cells along the side of a part that is rasterised at once


@dataclass(frozen=True, eq=False)
class Grid:
    origin: Floats  # (2,) the centre of cell (0, 0)
    shape: tuple[int, int]

    def centres(self, cells: Ints) -> Floats:
        """(N, 2) for flat cell indices."""
        return self.origin + CELL * np.stack(np.divmod(cells, self.shape[1]), -1)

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


def _rasterise_block(corners: Floats, grid: Grid, wanted: Bools) -> tuple[Ints, Fragments]:
    """The triangle of each fragment, and the fragments in the wanted cells of a small grid."""
    level = levelness(corners) > LEVEL
    corners = (corners - np.append(grid.origin, 0)) / (CELL, CELL, 1)
    least, most = bounds(corners)
    place = np.rint(least[:, :2])
    whole = ((place == np.rint(most[:, :2])) & (place >= 0) & (place < grid.shape)).all(1)  # inside one column
    uncut, others = np.flatnonzero(whole), np.flatnonzero(~whole)
    owner, row, column = covered(corners[others], grid.shape)
    if not wanted.all():
        inside = wanted[row * grid.shape[1] + column]
        owner, row, column = owner[inside], row[inside], column[inside]
    low, high, spot = cut_all(corners[others], owner, row, column)
    owner = np.append(others[owner], uncut)
    cell = np.append(row * grid.shape[1] + column, (place[uncut] @ (grid.shape[1], 1)).astype(int))
    low, high = np.append(low, least[uncut, 2]), np.append(high, most[uncut, 2])
    spot = np.concatenate([spot, (least + most)[uncut, :2] / 2 - place[uncut]])
    real = (low <= high) & wanted[cell]
    cell, high, owner = cell[real], high[real], owner[real]
    ground = np.where(level[owner], high, -np.inf)
    return owner, Fragments(cell, low[real], high, ground, grid.centres(cell) + CELL * spot[real])


def _merge(fragments: Fragments, barred: Bools) -> Spans:
    # Stacking the columns end to end lets one sort and one running maximum serve them all.
    stacked = fragments.cell * (fragments.high.max() - fragments.low.min() + 1)
    order = np.argsort(stacked + fragments.low)
    reached = np.maximum.accumulate((stacked + fragments.high)[order])
    starts = np.flatnonzero(np.append(True, (stacked + fragments.low)[order][1:] > reached[:-1] + GAP))
    cell, low = fragments.cell[order[starts]], fragments.low[order[starts]]
    high, level, bar = (
        np.maximum.reduceat(values[order], starts)
        for values in (fragments.high, fragments.level, np.where(barred, fragments.high, -np.inf))
    )
    headroom = np.append(np.where(cell[1:] == cell[:-1], low[1:] - high[:-1], np.inf), np.inf)
    return Spans(cell, low, high, level, headroom, bar >= high)


def _blocks(corners: Floats, grid: Grid, extent: Extent) -> Iterator[tuple[Grid, Ints]]:
    """Each part of the grid that meets the extent, and the triangles that may reach into it."""
    low, high = ((bound - grid.origin) / CELL for bound in bounds(corners[..., :2]))
    reach = (extent.centres[:, None] + [(-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)]).reshape(-1, 2)
    firsts = np.unique(grid.indices(reach) // BLOCK, axis=0) * BLOCK
    for row in np.unique(firsts[:, 0]):
        strip = np.flatnonzero((high[:, 0] >= row - 1) & (low[:, 0] <= row + BLOCK))
        for first in firsts[firsts[:, 0] == row]:
            members = strip[(high[strip, 1] >= first[1] - 1) & (low[strip, 1] <= first[1] + BLOCK)]
            yield grid.part(first, first + BLOCK), members


def _joined(parts: list[T]) -> T:
    return type(parts[0])(*(np.concatenate([getattr(part, name) for part in parts]) for name in vars(parts[0])))


def rasterise(corners: Floats, barred: Bools, grid: Grid, extent: Extent) -> tuple[Fragments, Spans] | None:
    """Exactly, so that a wall with no thickness still blocks, and a triangle over a door does not.

    It goes block by block, so the grid may be vast. Nobody may stand on `barred` triangles. None if nothing is there.
    """

    def columns(block: Grid, members: Ints) -> tuple[Fragments, Spans] | None:
        centres = block.centres(np.arange(np.prod(block.shape)))
        owner, cut = _rasterise_block(corners[members], block, extent.holds(centres))
        if not len(owner):
            return None
        cells, merged = grid.cells(centres), _merge(cut, barred[members[owner]])
        return replace(cut, cell=cells[cut.cell]), replace(merged, cell=cells[merged.cell])

    with ThreadPoolExecutor(THREADS) as pool:
        parts = list(filter(None, pool.map(lambda each: columns(*each), _blocks(corners, grid, extent))))
    if not parts:
        return None
    unsorted = _joined([spans for _, spans in parts])
    return _joined([cut for cut, _ in parts]), unsorted[np.argsort(unsorted.cell, kind="stable")]
