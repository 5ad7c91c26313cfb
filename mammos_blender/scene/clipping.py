"""Exact cutting of triangles by a grid of columns. In plan, the unit is one cell and its centre is a whole number."""

import numpy as np

from ..numeric import Floats, Ints
from .triangles import bounds, count_up

BATCH = 1 << 13  # fragments cut at once; more would leave the processor's cache
LARGE = 50  # cells; twice the area of a triangle that has many to itself


def covered(corners: Floats, shape: tuple[int, int]) -> tuple[Ints, Ints, Ints]:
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


def cut_all(corners: Floats, owner: Ints, row: Ints, column: Ints) -> tuple[Floats, Floats, Floats]:
    """As `_cut`, for each triangle and cell. Most cells of a large triangle meet no edge, which is quicker."""
    x, y, z = np.ascontiguousarray(corners.T)
    low, high, spot = np.empty(len(owner)), np.empty(len(owner)), np.zeros((len(owner), 2))
    dx, dy = np.roll(x, -1, 0) - x, np.roll(y, -1, 0) - y
    area = dx[0] * dy[1] - dy[0] * dx[1]
    large = np.flatnonzero((np.abs(area) > LARGE)[owner])
    scale, opposite = 1 / np.where(np.abs(area) > LARGE, area, 1), np.roll(z, 1, 0)
    # Barycentric weights, as planes over the grid.
    planes = np.stack([x * dy - y * dx, -dy, dx]) * scale
    reach = (np.abs(planes[1]) + np.abs(planes[2])) / 2
    spread = np.abs((planes[1:] * opposite).sum(1)).sum(0) / 2
    edged = np.ones(len(owner), bool)
    for part in np.array_split(large, len(large) // BATCH + 1):
        own = owner[part]
        origin, along_x, along_y = planes.take(own, 2)
        weights = origin + along_x * row[part] + along_y * column[part]
        height = (weights * opposite.take(own, 1)).sum(0)
        low[part], high[part] = height - spread[own], height + spread[own]
        edged[part] = (weights <= reach.take(own, 1)).any(0)
    for part in np.array_split(np.flatnonzero(edged), edged.sum() // BATCH + 1):
        own = owner[part]
        low[part], high[part], spot[part] = _cut(
            x.take(own, 1) - row[part], y.take(own, 1) - column[part], z.take(own, 1)
        )
    return low, high, spot
