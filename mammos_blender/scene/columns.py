"""Triangles cut into columns of solid spans, so that storeys, headroom and steps cost only the floor area."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from ..numeric import Bools, Floats, Ints
from .extent import Extent
from .triangles import LEVEL, bounds, count_up, levelness
from .types import CELL

GAP = 0.02  # metres; solids closer than this are one span
BATCH = 1 << 13  # fragments cut at once; more would leave the processor's cache
BLOCK = 256  # cells along the side of a part that is rasterised at once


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


def _covered(corners: Floats, shape: tuple[int, int]) -> tuple[Ints, Ints, Ints]:
    """Triangle, row and column of every cell that a triangle touches. Corners are in cells."""
    low, high = (np.rint(np.clip(bound[:, 0], -1, shape[0])).astype(int) for bound in bounds(corners))
    low, high = np.maximum(low, 0), np.minimum(high, shape[0] - 1)
    owner, step = count_up(np.maximum(high - low + 1, 0))
    row = low[owner] + step
    x, y = corners[owner, :, 0].T - row, corners[owner, :, 1].T
    enter, leave = _clip(x, np.roll(x, -1, 0) - x)
    ends = y + (np.roll(y, -1, 0) - y) * np.stack([enter, leave])
    first = np.rint(np.clip(np.where(enter <= leave, ends, np.inf).min((0, 1)), 0, shape[1])).astype(int)
    last = np.rint(np.clip(np.where(enter <= leave, ends, -np.inf).max((0, 1)), -1, shape[1] - 1)).astype(int)
    line, step = count_up(np.maximum(last - first + 1, 0))
    return owner[line], row[line], first[line] + step


def _clip(start: Floats, span: Floats) -> tuple[Floats, Floats]:
    """The shares of a segment between which it lies within half a cell of zero; crossed if it never does."""
    slowness = 1 / np.where(np.abs(span) < 1e-12, 1e-12, span)
    one, other = (-0.5 - start) * slowness, (0.5 - start) * slowness
    return np.maximum(np.minimum(one, other), 0), np.minimum(np.maximum(one, other), 1)


def _cut(x: Floats, y: Floats, z: Floats) -> tuple[Floats, Floats, Floats]:
    """The lowest and highest point, and the spot, of triangles (3, N) inside the unit column at the origin.

    Both extremes lie where an edge meets the column, or where an edge of the column pierces the triangle.
    """
    dx, dy, dz = (np.roll(axis, -1, 0) - axis for axis in (x, y, z))
    (enter_x, leave_x), (enter_y, leave_y) = _clip(x, dx), _clip(y, dy)
    enter, leave = np.maximum(enter_x, enter_y), np.minimum(leave_x, leave_y)
    crosses = enter <= leave
    one, other = z + dz * enter, z + dz * leave
    low = np.where(crosses, np.minimum(one, other), np.inf).min(0)
    high = np.where(crosses, np.maximum(one, other), -np.inf).max(0)

    area = dx[0] * dy[1] - dy[0] * dx[1]
    sloped = np.abs(area) > 1e-9
    scale = 1 / np.where(sloped, area, 1)
    centre, along_x, along_y = (x * dy - y * dx) * scale, -dy * scale, dx * scale
    opposite = np.roll(z, 1, 0)
    for corner_x, corner_y in ((-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)):
        weights = centre + corner_x * along_x + corner_y * along_y
        pierces, height = sloped & (weights.min(0) >= 0), (weights * opposite).sum(0)
        low = np.where(pierces, np.minimum(low, height), low)
        high = np.where(pierces, np.maximum(high, height), high)

    middle = (enter + leave) / 2
    spot = np.stack([((x + dx * middle) * crosses).sum(0), ((y + dy * middle) * crosses).sum(0)], -1)
    return low, high, spot / np.maximum(crosses.sum(0), 1)[:, None]


def _rasterise_block(corners: Floats, grid: Grid, wanted: Bools) -> tuple[Ints, Fragments]:
    """The triangle of each fragment, and the fragments in the wanted cells of a small grid."""
    level = levelness(corners) > LEVEL
    corners = (corners - np.append(grid.origin, 0)) / (CELL, CELL, 1)
    owner, row, column = _covered(corners, grid.shape)
    if not wanted.all():
        inside = wanted[row * grid.shape[1] + column]
        owner, row, column = owner[inside], row[inside], column[inside]
    x, y, z = np.ascontiguousarray(corners.T)
    low, high, spot = np.empty(len(owner)), np.empty(len(owner)), np.empty((len(owner), 2))
    for first in range(0, len(owner), BATCH):
        part = slice(first, first + BATCH)
        own = owner[part]
        low[part], high[part], spot[part] = _cut(
            x.take(own, 1) - row[part], y.take(own, 1) - column[part], z.take(own, 1)
        )
    real = low <= high
    cell, high, owner = (row * grid.shape[1] + column)[real], high[real], owner[real]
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
    fragments, spans = [], []
    for block, members in _blocks(corners, grid, extent):
        centres = block.centres(np.arange(np.prod(block.shape)))
        owner, cut = _rasterise_block(corners[members], block, extent.holds(centres))
        if len(owner):
            cells, merged = grid.cells(centres), _merge(cut, barred[members[owner]])
            fragments.append(replace(cut, cell=cells[cut.cell]))
            spans.append(replace(merged, cell=cells[merged.cell]))
    if not spans:
        return None
    unsorted = _joined(spans)
    return _joined(fragments), unsorted[np.argsort(unsorted.cell, kind="stable")]
