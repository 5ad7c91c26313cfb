"""Triangles as (F, 3, 3) corners: which of them matter, and how to cut, sample and measure them."""

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from ..numeric import Bools, Floats, Ints, length, unit

WHOLE_AREA = 1200.0  # m²; a scene that covers less is read whole
LARGEST_AREA = 4000.0  # m²; no more than this is ever read
MARGIN = 4.0  # metres of open ground kept around the buildings of a larger scene
APART = 15.0  # metres of open ground beyond which a thing is no part of the main building
BARE_SIDE = 30.0  # metres read of a vast ground with nothing on it
BACKDROP = (100.0, 100.0, 20.0)  # metres; an upright triangle larger than this is no wall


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
    return np.unique(boxes @ (1 << 21) ** np.arange(points.shape[1]), return_index=True)[1]


def bounds(corners: Floats) -> tuple[Floats, Floats]:
    a, b, c = corners.swapaxes(0, 1)
    return np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)


def levelness(corners: Floats) -> Floats:
    """The cosine of each triangle's slope, whichever way it faces."""
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    return np.abs(normals[:, 2]) / np.maximum(length(normals), 1e-30)


def touching(corners: Floats, low: Floats, high: Floats) -> Bools:
    """Whose bounds meet a box, or a rectangle in plan."""
    least, most = bounds(corners[..., : len(low)])
    return ((most >= low) & (least <= high)).all(1)


def window(corners: Floats) -> tuple[Floats, Floats]:
    """The rectangle in plan that is worth reading, so that strays and endless ground cost nothing."""
    least, most = bounds(corners)
    low, high = least[:, :2].min(0), most[:, :2].max(0)
    if np.prod(high - low + 1) <= WHOLE_AREA:
        return low, high
    upright = (levelness(corners) < 0.5) & (most - least < BACKDROP).all(1)
    if not upright.any():
        middle = (low + high) / 2
        return np.maximum(low, middle - BARE_SIDE / 2), np.minimum(high, middle + BARE_SIDE / 2)

    # Space taken, not triangle count, says where the building is: a stray statue may have most of the triangles.
    points = split(corners[upright], APART / 2, low, high).reshape(-1, 3)
    points = points[thinned(points, 0.5)][:, :2]
    sites = points[thinned(points, 3.0)]
    busiest = cKDTree(points).query_ball_point(sites, APART / 2, return_length=True).argmax()
    estate = groups(len(sites), *cKDTree(sites).query_pairs(APART, output_type="ndarray").T)
    points = points[estate[cKDTree(sites).query(points)[1]] == estate[busiest]]
    reach = np.abs(points - sites[busiest]).max(1)
    points = points[np.argsort(reach)]
    lows, highs = np.minimum.accumulate(points) - MARGIN, np.maximum.accumulate(points) + MARGIN
    last = np.flatnonzero(np.prod(highs - lows, axis=1) <= LARGEST_AREA)[-1]
    return np.maximum(low, lows[last]), np.minimum(high, highs[last])


def _longest_first(corners: Floats) -> tuple[Floats, Floats]:
    """The corners rolled so that the first two span the longest edge, and its length."""
    edges = length(corners[:, [1, 2, 0]] - corners)
    order = (edges.argmax(1)[:, None] + np.arange(3)) % 3
    return corners[np.arange(len(corners))[:, None], order], edges.max(1)


def split(corners: Floats, longest: float, low: Floats, high: Floats) -> Floats:
    """Halve triangles until no edge is over `longest`, dropping the parts outside a box."""
    done = [corners[:0]]
    while len(corners):
        corners, edge = _longest_first(corners[touching(corners, low, high)])
        done.append(corners[edge <= longest])
        a, b, c = corners[edge > longest].swapaxes(0, 1)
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
