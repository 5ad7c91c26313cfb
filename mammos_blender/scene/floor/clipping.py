"""Exact cutting of triangles by a grid of columns. In plan, the unit is one cell and its centre is a whole number."""

import numpy as np

from ...core import tuple_math as t
from ...core.compiled import Bools2, Floats3, inline, kernel
from ...core.numeric import Floats, Ints
from ...core.tuple_math import Matrix, Vector


@kernel
def cut_all(corners: Floats3, wanted: Bools2) -> tuple[Ints, Ints, Floats]:
    """For each part of a triangle in a wanted column: its triangle, its flat cell, and (N, 4) what `_cut` gives."""
    rows, columns = wanted.shape
    most = 0
    for i in range(len(corners)):
        triangle = t.matrix(corners[i])
        for row in _rows(triangle, rows):
            most += len(_columns(triangle, row, columns))
    owners, cells, parts, count = np.empty(most, np.int64), np.empty(most, np.int64), np.empty((most, 4)), 0
    for i in range(len(corners)):
        a, b, c = triangle = t.matrix(corners[i])
        for row in _rows(triangle, rows):
            for column in _columns(triangle, row, columns):
                if wanted[row, column]:
                    centre = float(row), float(column), 0.0
                    low, high, x, y = _cut(t.minus(a, centre), t.minus(b, centre), t.minus(c, centre))
                    owners[count], cells[count] = i, row * columns + column
                    parts[count, 0], parts[count, 1], parts[count, 2], parts[count, 3] = low, high, x, y
                    count += low <= high
    return owners[:count], cells[:count], parts[:count]


@inline
def _between(low: float, high: float, count: int) -> range:
    return range(int(np.rint(min(max(low, 0.0), count))), int(np.rint(min(max(high, -1.0), count - 1))) + 1)


@inline
def _rows(triangle: Matrix, count: int) -> range:
    a, b, c = triangle
    return _between(min(a[0], b[0], c[0]), max(a[0], b[0], c[0]), count)


@inline
def _columns(triangle: Matrix, row: int, count: int) -> range:
    """Those that a triangle touches in one row."""
    (a, b, c), low, high = triangle, np.inf, -np.inf
    for _ in range(3):
        enter, leave = _clip(a[0] - row, b[0] - a[0])
        if enter <= leave:
            one, other = a[1] + (b[1] - a[1]) * enter, a[1] + (b[1] - a[1]) * leave
            low, high = min(low, one, other), max(high, one, other)
        a, b, c = b, c, a
    return _between(low, high, count)


@inline
def _clip(start: float, span: float) -> tuple[float, float]:
    """The shares of a segment between which it lies within half a cell of zero; crossed if it never does."""
    slowness = 1 / (span if abs(span) >= 1e-12 else 1e-12)
    one, other = (-0.5 - start) * slowness, (0.5 - start) * slowness
    return max(min(one, other), 0.0), min(max(one, other), 1.0)


@inline
def _cut(a: Vector, b: Vector, c: Vector) -> tuple[float, float, float, float]:
    """The lowest and highest point, and the spot in plan, of a triangle inside the unit column at the origin.

    Both extremes lie where an edge meets the column, or where an edge of the column pierces the triangle.
    """
    low, high, total, crossings = np.inf, -np.inf, (0.0, 0.0, 0.0), 0
    for _ in range(3):
        edge = t.minus(b, a)
        (enter_x, leave_x), (enter_y, leave_y) = _clip(a[0], edge[0]), _clip(a[1], edge[1])
        enter, leave = max(enter_x, enter_y), min(leave_x, leave_y)
        if enter <= leave:
            one, other = a[2] + edge[2] * enter, a[2] + edge[2] * leave
            low, high = min(low, one, other), max(high, one, other)
            total, crossings = t.plus(total, t.plus(a, t.times(edge, (enter + leave) / 2))), crossings + 1
        a, b, c = b, c, a
    area = _turn(a, b, c[0], c[1])
    if abs(area) > 1e-9:
        for x, y in ((-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)):
            u, v, w = t.times((_turn(b, c, x, y), _turn(c, a, x, y), _turn(a, b, x, y)), 1 / area)
            if min(u, v, w) >= 0:
                height = a[2] + v * (b[2] - a[2]) + w * (c[2] - a[2])
                low, high = min(low, height), max(high, height)
    return low, high, total[0] / max(crossings, 1), total[1] / max(crossings, 1)


@inline
def _turn(a: Vector, b: Vector, x: float, y: float) -> float:
    """Twice the signed area, in plan, between an edge and a point."""
    return (a[0] - x) * (b[1] - a[1]) - (a[1] - y) * (b[0] - a[0])
