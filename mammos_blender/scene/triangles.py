"""Triangles as (F, 3, 3) corners: how to cut, sample and measure them."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from ..core import tuple_math as t
from ..core.compiled import Floats3, kernel
from ..core.numeric import Bools, Floats, Ints, length, unit

LEVEL = np.cos(np.radians(20))  # a steeper triangle is no ground


def count_up(counts: Ints) -> tuple[Ints, Ints]:
    """Flatten `for owner, count in enumerate(counts): for step in range(count)` into owners and steps."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]


def groups(count: int, first: Ints, second: Ints) -> Ints:
    """A label for each of `count` things, shared by those that the links between `first` and `second` join."""
    links = coo_matrix((np.ones(len(first), bool), (first, second)), (count, count))
    return connected_components(links, directed=False)[1]


def thinned(points: Floats, spacing: float) -> Ints:
    """The index of one point in each occupied square or cube of that size."""
    boxes = np.floor((points - points[:1]) / spacing).astype(np.int64)
    return np.unique(boxes @ [1, 1 << 21, 1 << 42][: points.shape[1]], return_index=True)[1]


@kernel
def bounds(corners: Floats3) -> tuple[Floats, Floats]:
    count, _, axes = corners.shape
    low, high = np.empty((axes, count)), np.empty((axes, count))  # by axis, along which NumPy then works quickly
    for i in range(count):
        for axis in range(axes):
            a, b, c = corners[i, 0, axis], corners[i, 1, axis], corners[i, 2, axis]
            low[axis, i], high[axis, i] = (np.nan, np.nan) if np.isnan(a + b + c) else (min(a, b, c), max(a, b, c))
    return low.T, high.T


@kernel
def _normals(corners: Floats3) -> Floats:
    normals = np.empty((len(corners), 3))
    for i in range(len(corners)):
        a, b, c = t.matrix(corners[i])
        t.put(normals[i], t.cross(t.minus(b, a), t.minus(c, a)))
    return normals


def areas(corners: Floats) -> Floats:
    return length(_normals(corners)) / 2


def levelness(corners: Floats) -> Floats:
    """The cosine of each triangle's slope, whichever way it faces."""
    normals = _normals(corners)
    return np.abs(normals[:, 2]) / np.maximum(length(normals), 1e-30)


def touching(corners: Floats, low: Floats, high: Floats) -> Bools:
    """Whose bounds meet a box, or a rectangle in plan."""
    least, most = (bound[:, : len(low)] for bound in bounds(corners))
    return ((most >= low) & (least <= high)).all(1)


def _longest_first(corners: Floats) -> tuple[Floats, Floats]:
    """The corners rolled so that the first two span the longest edge, and its length."""
    edges = length(corners[:, [1, 2, 0]] - corners)
    order = (edges.argmax(1)[:, None] + np.arange(3)) % 3
    return corners[np.arange(len(corners))[:, None], order], edges.max(1)


def split(
    corners: Floats, longest: float, low: Floats, high: Floats, wanted: Callable[[Floats], Bools] | None = None
) -> Floats:
    """Halve triangles until no edge is over `longest`, dropping the parts outside a box, and long ones not `wanted`."""
    corners = corners.compress(touching(corners, low, high), 0)
    short = length(np.subtract(*bounds(corners))) <= longest
    done, corners = [corners.compress(short, 0)], corners[~short]
    while len(corners):
        corners, edge = _longest_first(corners[touching(corners, low, high)])
        done.append(corners[edge <= longest])
        corners = corners[edge > longest]
        a, b, c = (corners[wanted(corners)] if wanted else corners).swapaxes(0, 1)
        middle = (a + b) / 2
        corners = np.concatenate([np.stack([a, middle, c], 1), np.stack([middle, b, c], 1)])
    return np.concatenate(done)


def sample(corners: Floats, spacing: float) -> tuple[Floats, Ints]:
    """Points in rows at most `spacing` apart, and the triangle of each. A small triangle gets one."""
    corners, base = _longest_first(corners)
    a, b, c = corners.swapaxes(0, 1)
    height = length(np.cross(unit(b - a), c - a))
    rows = (height / spacing).astype(int) + 1
    owner, row = count_up(rows)
    rise = (row + 1 / 3) / rows[owner]
    across = (base[owner] * (1 - rise) / spacing).astype(int) + 1
    line, step = count_up(across)
    owner, rise = owner[line], rise[line, None]
    along = ((step + 0.5) / across[line])[:, None] * (1 - rise)
    return a[owner] + (b - a)[owner] * along + (c - a)[owner] * rise, owner


def dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("...i,...i->...", a, b)


def closest(points: Floats, corners: Floats) -> Floats:
    """The nearest point of each triangle (..., 3, 3) to its point (..., 3)."""
    edges = corners[..., [1, 2, 0], :] - corners
    offsets = points[..., None, :] - corners
    share = np.clip(dot(offsets, edges) / np.maximum(dot(edges, edges), 1e-20), 0, 1)
    gaps = offsets - share[..., None] * edges
    gap = np.take_along_axis(gaps, dot(gaps, gaps).argmin(-1)[..., None, None], -2)[..., 0, :]
    normal = np.cross(edges[..., 0, :], edges[..., 1, :])
    inside = (dot(np.cross(edges, offsets), normal[..., None, :]) > 0).all(-1)
    above = dot(offsets[..., 0, :], normal) / np.maximum(dot(normal, normal), 1e-30)
    return points - np.where(inside[..., None], above[..., None] * normal, gap)
