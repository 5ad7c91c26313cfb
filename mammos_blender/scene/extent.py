"""Which part of a scene is worth reading, so that strays and endless ground cost nothing."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from ..core.errors import PopulateError
from ..core.numeric import Bools, Floats, length
from .triangles import LEVEL, areas, bounds, groups, levelness, sample, split, thinned
from .types import CELL, HEADROOM

LARGEST_AREA = 10_000.0  # m² of floor, over all storeys
WHOLE_AREA = 1200.0  # m²; a scene or a building that covers less is read whole
LARGEST_HALL = 5000.0  # m²; a larger space that is fenced in and empty is open ground
MARGIN = 3  # metres of open ground kept around the buildings of a larger scene
APART = 15.0  # metres of open ground that part two buildings
SITE = 3.0  # metres between the points that stand for a building in plan
ASIDE = 8  # metres of it that are read to each side of a walk or of the camera's line of sight
LONGEST_LINE = 5000.0  # metres
BARE_SIDE = 30.0  # metres read of a vast ground with nothing on it
BACKDROP = (300.0, 300.0, 20.0)  # metres; an upright triangle larger than this is no wall
SMALLEST_BUILDING = 30  # m² of upright surface; anything less is a stray
LANDSCAPE = 3000.0  # m² covered by upright things, beyond which only those near a wall count
WALL_AREA, WALL_HEIGHT = 1.0, 1.8  # m² and metres, of a triangle that is no leaf and no twig


@dataclass(frozen=True, eq=False)
class Extent:
    """Whole square metres in plan."""

    centres: Floats  # (N, 2)
    whole: bool = False  # there is nothing beyond

    @cached_property
    def _tree(self) -> cKDTree:
        return cKDTree(self.centres)

    @cached_property
    def _keys(self) -> Floats:
        return np.sort(_square(self.centres))

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        return self.centres.min(0) - 0.5, self.centres.max(0) + 0.5

    def holds(self, points: Floats) -> Bools:
        """(N,) for points (N, 2)."""
        keys = _square(points)
        return self._keys[np.searchsorted(self._keys[:-1], keys)] == keys

    def meets(self, corners: Floats) -> Bools:
        """(F,) false only for triangles that lie well outside."""
        low, high = (bound[:, :2] for bound in bounds(corners))
        middles = (low + high) / 2
        meets = self.holds(middles)
        meets[~meets] = self._tree.query(middles[~meets])[0] <= length(high - low)[~meets] / 2 + 1.5
        return meets

    def beyond(self, lines: Floats) -> Floats:
        """(M, 2) the squares that it lacks, round lines (N, 2, 3) and from them to itself."""
        if self.whole or not len(lines):
            return np.zeros((0, 2))
        lines = lines[..., :2]
        away, nearest = self._tree.query(lines[:, 0])
        ways_back = np.stack([lines[:, 0], self.centres[nearest]], 1)[away < 3 * APART]
        spans = np.concatenate([lines, ways_back])
        counts = 2 + (np.minimum(length(spans[:, 1] - spans[:, 0]), LONGEST_LINE) / SITE).astype(int)
        along = [np.linspace(start, end, count) for (start, end), count in zip(spans, counts, strict=True)]
        points = np.concatenate(along)
        points = np.unique(SITE * np.round(points[self._tree.query(points)[0] > 1] / SITE), axis=0)
        squares = np.unique(
            (points[:, None] + _rectangle(np.full(2, -ASIDE), np.full(2, ASIDE - 1))).reshape(-1, 2), axis=0
        )
        return squares[~self.holds(squares)]

    def reaching(self, lines: Floats) -> "Extent":
        if not len(more := self.beyond(lines)):
            return self
        if len(more) > LARGEST_AREA:
            raise PopulateError(
                f"The pins and the camera's way span about {round(len(more), -2):,} square metres of ground, and at "
                f"most {LARGEST_AREA:,.0f} are read. Bring them closer together, or split the shot."
            )
        return Extent(np.concatenate([self.centres, more]))


def _square(points: Floats) -> Floats:
    return np.floor(points) @ (1 << 26, 1)


def _rectangle(low: Floats, high: Floats) -> Floats:
    x, y = (np.arange(np.floor(first), np.floor(last) + 1) + 0.5 for first, last in zip(low, high, strict=True))
    return np.stack(np.meshgrid(x, y, indexing="ij"), -1).reshape(-1, 2)


def _spread(corners: Floats) -> Floats:
    """About one point (N, 3) for each square metre of surface, however finely it is meshed."""
    low, high = bounds(corners)
    large = (high - low).max(1) > 1
    points = np.concatenate([corners[~large, 0], sample(corners[large], 0.7)[0]])
    return points[thinned(np.floor(points), 1.0)]


def _standing(corners: Floats) -> Floats:
    """The upright triangles, without backdrops and without the sides of a slab of ground."""
    corners = corners[levelness(corners) < 0.5]
    low, high = bounds(corners)
    kept, long = (high - low < BACKDROP).all(1), (high - low).max(1) > BARE_SIDE
    if (kept & ~long).any():
        kept &= ~long | (high[:, 2] > np.percentile(low[kept & ~long, 2], 5) + 1)
    else:
        kept &= high[:, 2] - low[:, 2] > WALL_HEIGHT
    return corners[kept]


def _buildings(upright: Floats) -> list[Floats]:
    """The points (N, 2) of each. Space taken says what a building is: a stray statue may have most of the triangles."""
    points = _spread(upright)[:, :2]
    if len(thinned(points, SITE)) * SITE**2 > LANDSCAPE:
        walls = upright[(areas(upright) > WALL_AREA) & (np.ptp(upright[..., 2], axis=1) > WALL_HEIGHT)]
        if len(walls):
            points = points[cKDTree(_spread(walls)[:, :2]).query(points, distance_upper_bound=APART)[0] < APART]
    sites = cKDTree(points[thinned(points, SITE)])
    if sites.n * SITE**2 > 4 * LARGEST_AREA:
        raise _too_large(sites.n * SITE**2)
    labels = groups(sites.n, *sites.query_pairs(APART, output_type="ndarray").T)[sites.query(points)[1]]
    sizes = np.bincount(labels)
    return [points[labels == label] for label in np.flatnonzero(sizes >= min(SMALLEST_BUILDING, sizes.max()))]


def _grounds(points: Floats) -> Floats:
    """The squares under one building and close round it, whatever its shape."""
    low, high = points.min(0) - MARGIN, points.max(0) + MARGIN
    if np.prod(high - low) <= WHOLE_AREA:
        return _rectangle(low, high)
    origin = np.floor(low - APART)
    empty = np.ones(np.ceil(high + APART - origin).astype(int), bool)
    empty[tuple((points - origin).astype(int).T)] = False
    spaces, _ = ndimage.label(ndimage.distance_transform_edt(empty) > APART / 2)
    open_ground = np.bincount(spaces.ravel()) > LARGEST_HALL
    open_ground[[0, spaces[0, 0]]] = False, True
    return origin + 0.5 + np.argwhere(ndimage.distance_transform_edt(~open_ground[spaces]) > APART / 2 - MARGIN)


def _floor_area(level: Floats, extent: Extent) -> float:
    """Square metres, counting each once for every storey: a gap with headroom between two level surfaces."""
    points = _spread(split(level, SITE, *extent.bounds, extent.meets))
    points = points[extent.holds(points[:, :2])]
    squares = _square(points[:, :2])
    order = np.lexsort((points[:, 2], squares))
    _, column = np.unique(squares[order], return_inverse=True)
    gaps = (np.diff(column) == 0) & (np.diff(points[order, 2]) > HEADROOM)
    return float(np.maximum(np.bincount(column[1:], gaps), 1).sum())


def _too_large(area: float) -> PopulateError:
    return PopulateError(
        f"The scene has about {round(area, -2):,.0f} square metres of floor, and at most {LARGEST_AREA:,.0f} are read. "
        "Mark the storeys and buildings that nobody enters Ignore, or check the scene's unit scale."
    )


def find_extent(corners: Floats) -> Extent:
    """Raise PopulateError if it holds more than LARGEST_AREA of floor."""
    least, most = (bound[:, :2] for bound in bounds(corners))
    low, high = least.min(0), most.max(0)
    if whole := bool(np.prod(high - low + 1) <= WHOLE_AREA):
        squares = _rectangle(low - CELL, high + CELL)
    elif len(upright := _standing(corners)):
        squares = np.concatenate([_grounds(points) for points in _buildings(upright)])
    else:
        middle = (low + high) / 2
        squares = _rectangle(np.maximum(low, middle - BARE_SIDE / 2), np.minimum(high, middle + BARE_SIDE / 2))
    extent = Extent(squares, whole)
    large = corners[(most - least).max(1) > 0.1] if len(squares) < WHOLE_AREA else corners
    level = large[levelness(large) > LEVEL]
    if areas(level).sum() > LARGEST_AREA and (area := _floor_area(level, extent)) > LARGEST_AREA:
        raise _too_large(area)
    return extent
