"""The floor's cells by their place, so that the room and the height at any point can be looked up."""

from dataclasses import dataclass

import numpy as np

from ...core.compiled import Floats1, Floats2, Floats3, Ints1, Ints2, inline, kernel
from ...core.numeric import Floats, Ints
from ...scene.types import CELL

STOREY = 0.9  # metres of height within which a cell counts as the same floor


@dataclass(frozen=True, eq=False)
class Ground:
    """Lines of the grid that have no floor are left out of the table, so buildings may lie far apart."""

    origin: Floats  # (2,) the centre of column (0, 0)
    lines: tuple[Ints, Ints]  # for each index along X, and along Y, the table's; -1 where there is no floor
    table: Ints  # a row of `cells` for each column, or -1
    cells: Floats  # (C, layers, 2) metres from a walker's centre line to what they would brush, and the height

    def nearest(self, points: Floats) -> tuple[Floats, Floats]:
        """The room and the floor's height in the cell under each point. Off the floor there is no room."""
        found = _nearest(self.origin, CELL, *self.lines, self.table, self.cells, points.reshape(-1, 3))
        room, height = found.reshape(2, *points.shape[:-1])
        return room, height

    def room(self, points: Floats) -> tuple[Floats, Floats]:
        """The room (P,) between cells, and its slope (P, 2)."""
        return _between(self.origin, CELL, *self.lines, self.table, self.cells, points)


def lay_ground(origin: Floats, columns: Ints, heights: Floats, room: Floats) -> Ground:
    used = [np.bincount(axis) > 0 for axis in columns.T]
    xs, ys = (np.where(each, np.cumsum(each) - 1, -1) for each in used)
    table = np.full((xs[-1] + 1, ys[-1] + 1), -1)
    keys, row = np.unique(xs[columns[:, 0]] * table.shape[1] + ys[columns[:, 1]], return_inverse=True)
    table.flat[keys] = np.arange(len(keys))
    order = np.argsort(row, kind="stable")
    layers = np.empty_like(order)
    layers[order] = np.arange(len(row)) - np.searchsorted(row[order], row[order])
    cells = np.full((len(keys), layers.max() + 1, 2), np.inf)
    cells[row, layers] = np.column_stack([room, heights])
    return Ground(origin, (xs, ys), table, cells)


@inline
def _cell(xs: Ints, ys: Ints, table: Ints, cells: Floats, i: int, j: int, z: float) -> tuple[float, float]:
    room, height, least = 0.0, z, STOREY
    if 0 <= i < len(xs) and 0 <= j < len(ys) and xs[i] >= 0 and ys[j] >= 0 and table[xs[i], ys[j]] >= 0:
        row = table[xs[i], ys[j]]
        for layer in range(cells.shape[1]):
            if abs(cells[row, layer, 1] - z) < least:
                room, height, least = cells[row, layer, 0], cells[row, layer, 1], abs(cells[row, layer, 1] - z)
    return room, height


@kernel
def _nearest(
    origin: Floats1, size: float, xs: Ints1, ys: Ints1, table: Ints2, cells: Floats3, points: Floats2
) -> Floats:
    found = np.empty((2, len(points)))
    for n in range(len(points)):
        i, j = int(np.rint((points[n, 0] - origin[0]) / size)), int(np.rint((points[n, 1] - origin[1]) / size))
        found[0, n], found[1, n] = _cell(xs, ys, table, cells, i, j, points[n, 2])
    return found


@kernel
def _between(
    origin: Floats1, size: float, xs: Ints1, ys: Ints1, table: Ints2, cells: Floats3, points: Floats2
) -> tuple[Floats, Floats]:
    room, slope, corners = np.empty(len(points)), np.empty((len(points), 2)), np.empty(4)
    for n in range(len(points)):
        x, y = (points[n, 0] - origin[0]) / size, (points[n, 1] - origin[1]) / size
        i, j = int(np.floor(x)), int(np.floor(y))
        for corner in range(4):
            corners[corner] = _cell(xs, ys, table, cells, i + corner % 2, j + corner // 2, points[n, 2])[0]
        a, b, c, d, u, v = corners[0], corners[1], corners[2], corners[3], x - i, y - j
        near, far = a + u * (b - a), c + u * (d - c)
        room[n] = near + v * (far - near)
        slope[n, 0], slope[n, 1] = (b - a + v * (d - c - b + a)) / size, (far - near) / size
    return room, slope
