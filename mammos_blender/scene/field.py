"""The distance field: samples of the surface, taken tile by tile where it is first asked."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import cKDTree

from ..numeric import Floats, Ints, length
from .boxes import BoxTree
from .triangles import closest, sample, thinned
from .types import FIELD_RANGE

CANDIDATES = 4  # the triangles of this many nearest samples are measured exactly
TILE_SHIFT = 0.13  # metres; keeps the commonest floor, z = 0, off the border between tiles


@dataclass(frozen=True)
class Detail:
    """How finely a tile is sampled. All in metres."""

    side: float
    reach: float  # how far outside the tile its samples go
    spacing: float  # between samples of a large triangle
    grain: float  # between samples of a fine mesh


ROUGH = Detail(side=2.4, reach=FIELD_RANGE, spacing=0.065, grain=0.04)
CLOSE = Detail(side=1.2, reach=0.25, spacing=0.025, grain=0.008)


@dataclass(frozen=True, eq=False)
class _Tile:
    samples: cKDTree
    owners: Ints  # (S,) the triangle of each sample
    corners: Floats  # (F, 3, 3)


class SurfaceField:
    """The `Field` of some triangles. Its answers do not depend on what was asked before."""

    def __init__(self, tree: BoxTree) -> None:
        self._tree = tree
        self._tiles: dict[tuple[Detail, tuple[int, ...]], _Tile] = {}

    def distance(self, points: Floats) -> Floats:
        flat = np.reshape(points, (-1, 3))
        distances = np.empty(len(flat))
        for tile, members in self._by_tile(flat, ROUGH):
            distances[members] = tile.samples.query(flat[members], eps=0.1, distance_upper_bound=FIELD_RANGE + 0.03)[0]
        return np.minimum(distances, FIELD_RANGE).reshape(np.shape(points)[:-1])

    def nearest(self, points: Floats, within: float) -> tuple[Floats, Floats]:
        flat = np.reshape(points, (-1, 3)).astype(float)
        distances, surface = self._nearest(flat, CLOSE, min(within, CLOSE.reach))
        if within > CLOSE.reach:
            far = np.isinf(distances)
            wide = replace(CLOSE, reach=max(within, FIELD_RANGE))
            distances[far], surface[far] = self._nearest(flat[far], wide, within)
        return distances.reshape(np.shape(points)[:-1]), surface.reshape(np.shape(points))

    def cast(self, starts: Floats, ends: Floats) -> Floats:
        starts, ends = np.broadcast_arrays(starts, ends)
        return self._tree.cast(starts.reshape(-1, 3), ends.reshape(-1, 3)).reshape(starts.shape[:-1])

    def _nearest(self, points: Floats, detail: Detail, within: float) -> tuple[Floats, Floats]:
        distances, surface = np.full(len(points), np.inf), points.copy()
        for tile, members in self._by_tile(points, detail):
            found = tile.samples.query(points[members], CANDIDATES, distance_upper_bound=within + detail.spacing)[1]
            near = found[:, 0] < len(tile.owners)
            members, found = members[near], found[near]
            found = np.where(found < len(tile.owners), found, found[:, :1])
            queries = points[members, None]
            feet = closest(queries, tile.corners[tile.owners[found]])
            gaps = length(feet - queries)
            best = np.arange(len(members)), gaps.argmin(1)
            distances[members], surface[members] = gaps[best], feet[best]
        beyond = distances > within
        distances[beyond], surface[beyond] = np.inf, points[beyond]
        return distances, surface

    def _by_tile(self, points: Floats, detail: Detail) -> Iterator[tuple[_Tile, Ints]]:
        """Each tile that holds some of the points, and their indices."""
        if not len(points):
            return
        places = np.floor((points + TILE_SHIFT) / detail.side).astype(np.int64)
        keys = places @ (1 << 20) ** np.arange(3)
        order = np.argsort(keys, kind="stable")
        for members in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
            key = detail, tuple(places[members[0]].tolist())
            if key not in self._tiles:
                self._tiles[key] = self._sample(places[members[0]] * detail.side - TILE_SHIFT, detail)
            yield self._tiles[key], members

    def _sample(self, corner: Floats, detail: Detail) -> _Tile:
        margin = detail.reach + detail.spacing
        low, high = corner - margin, corner + detail.side + margin
        corners = self._tree.within(low, high)
        points, owners = sample(corners, detail.spacing)
        kept = np.flatnonzero(((points >= low) & (points <= high)).all(1))
        kept = kept[thinned(points[kept], detail.grain)]
        return _Tile(cKDTree(points[kept], leafsize=32, balanced_tree=False), owners[kept], corners)
