"""Triangles cut into columns of solid spans, so that storeys, headroom and steps cost only the floor area."""

from dataclasses import dataclass

import numpy as np

from ..numeric import Floats, Ints
from .triangles import bounds, count_up, levelness
from .types import CELL

LEVEL = np.cos(np.radians(20))  # a steeper triangle is no ground
GAP = 0.02  # metres; solids closer than this are one span
BATCH = 1 << 15  # fragments cut at once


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


def grid_over(low: Floats, high: Floats) -> Grid:
    """With two empty cells all round, and off the round numbers on which walls are drawn."""
    rows, columns = np.ceil((high - low) / CELL).astype(int) + 7
    return Grid(low - 3.013 * CELL, (int(rows), int(columns)))


def _covered(corners: Floats, shape: tuple[int, int]) -> tuple[Ints, Ints, Ints]:
    """Triangle, row and column of every cell that a triangle touches. Corners are in cells."""
    low, high = (np.rint(np.clip(bound[:, 0], 0, shape[0])).astype(int) for bound in bounds(corners))
    low, high = np.maximum(low, 2), np.minimum(high, shape[0] - 3)
    owner, step = count_up(np.maximum(high - low + 1, 0))
    row = low[owner] + step
    x, y = corners[owner, :, 0].T - row, corners[owner, :, 1].T
    enter, leave = _clip(x, np.roll(x, -1, 0) - x)
    ends = y + (np.roll(y, -1, 0) - y) * np.stack([enter, leave])
    first = np.rint(np.clip(np.where(enter <= leave, ends, np.inf).min((0, 1)), 2, shape[1])).astype(int)
    last = np.rint(np.clip(np.where(enter <= leave, ends, -np.inf).max((0, 1)), 0, shape[1] - 3)).astype(int)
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


def rasterise(corners: Floats, grid: Grid) -> Fragments:
    """Exactly, so that a wall with no thickness still blocks, and a triangle over a door does not."""
    level = levelness(corners) > LEVEL
    corners = (corners - np.append(grid.origin, 0)) / (CELL, CELL, 1)
    owner, row, column = _covered(corners, grid.shape)
    x, y, z = np.ascontiguousarray(corners.T)
    low, high, spot = np.empty(len(owner)), np.empty(len(owner)), np.empty((len(owner), 2))
    for first in range(0, len(owner), BATCH):
        part = slice(first, first + BATCH)
        own = owner[part]
        low[part], high[part], spot[part] = _cut(
            x.take(own, 1) - row[part], y.take(own, 1) - column[part], z.take(own, 1)
        )
    real = low <= high
    cell, high = (row * grid.shape[1] + column)[real], high[real]
    ground = np.where(level[owner[real]], high, -np.inf)
    return Fragments(cell, low[real], high, ground, grid.centres(cell) + CELL * spot[real])


def merge(fragments: Fragments) -> Spans:
    # Stacking the columns end to end lets one sort and one running maximum serve them all.
    stacked = fragments.cell * (fragments.high.max() - fragments.low.min() + 1)
    order = np.argsort(stacked + fragments.low)
    reached = np.maximum.accumulate((stacked + fragments.high)[order])
    starts = np.flatnonzero(np.append(True, (stacked + fragments.low)[order][1:] > reached[:-1] + GAP))
    cell, low = fragments.cell[order[starts]], fragments.low[order[starts]]
    high, level = (np.maximum.reduceat(values[order], starts) for values in (fragments.high, fragments.level))
    headroom = np.append(np.where(cell[1:] == cell[:-1], low[1:] - high[:-1], np.inf), np.inf)
    return Spans(cell, low, high, level, headroom)
