"""The floor's cells by their place, so that the room and the height at any point can be looked up."""

from dataclasses import dataclass

import numpy as np

from ..compiled import Floats2, Floats3, Ints1, Ints2, kernel
from ..numeric import Floats, Ints
from ..scene.types import CELL

STOREY = 0.9  # metres of height within which a cell counts as the same floor
_CORNERS = np.array([[[0, 0]], [[1, 0]], [[0, 1]], [[1, 1]]])


@dataclass(frozen=True, eq=False)
class Ground:
    """Lines of the grid that have no floor are left out of the table, so buildings may lie far apart."""

    origin: Floats  # (2,) the centre of column (0, 0)
    lines: tuple[Ints, Ints]  # for each index along X, and along Y, the table's; -1 where there is no floor
    table: Ints  # a row of `cells` for each column, or -1
    cells: Floats  # (C, layers, 2) metres from a walker's centre line to what they would brush, and the height

    def nearest(self, points: Floats) -> tuple[Floats, Floats]:
        """The room and the floor's height in the cell under each point. Off the floor there is no room."""
        places = np.reshape((points - [*self.origin, 0]) / [CELL, CELL, 1], (-1, 3))
        room, height = _look_up(*self.lines, self.table, self.cells, places).reshape(2, *points.shape[:-1])
        return room, height

    def room(self, points: Floats) -> tuple[Floats, Floats]:
        """The room (P,) between cells, and its slope (P, 2)."""
        place = (points[:, :2] - self.origin) / CELL
        corner = np.floor(place)
        u, v = (place - corner).T
        corners = np.empty((4, len(points), 3))
        corners[..., :2], corners[..., 2] = corner + _CORNERS, points[:, 2]
        a, b, c, d = _look_up(*self.lines, self.table, self.cells, corners.reshape(-1, 3))[0].reshape(4, -1)
        near, far = a + u * (b - a), c + u * (d - c)
        return near + v * (far - near), np.stack([b - a + v * (d - c - b + a), far - near], -1) / CELL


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


@kernel
def _look_up(xs: Ints1, ys: Ints1, table: Ints2, cells: Floats3, places: Floats2) -> Floats:
    """(2, P) room and height, for places given in columns and in metres of height."""
    found = np.empty((2, len(places)))
    for n in range(len(places)):
        i, j, z = int(np.rint(places[n, 0])), int(np.rint(places[n, 1])), places[n, 2]
        found[0, n], found[1, n], least = 0.0, z, STOREY
        if 0 <= i < len(xs) and 0 <= j < len(ys) and xs[i] >= 0 and ys[j] >= 0 and table[xs[i], ys[j]] >= 0:
            row = table[xs[i], ys[j]]
            for layer in range(cells.shape[1]):
                if abs(cells[row, layer, 1] - z) < least:
                    least = abs(cells[row, layer, 1] - z)
                    found[0, n], found[1, n] = cells[row, layer, 0], cells[row, layer, 1]
    return found
