"""Scanned points as triangles, so that a scan is read like any other scene.

Floors become one smooth sheet each, with the gaps between the scanner's rings closed. Every other point becomes a small
square that lies in the plane of its neighbours and reaches them.
"""

from dataclasses import replace

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from ..core.numeric import Bools, Floats
from .triangles import thinned
from .types import Geometry, Thing

GRAIN = 0.025  # metres between the points that are kept
NEIGHBOURS = 12  # that give a point its plane
HALF_SIDE = (0.015, 0.08)  # metres, of a point's square
STRAY = 0.4  # metres to its third neighbour beyond which a point is noise
FAR = 200.0  # metres from the middle of the scan beyond which it is, too
MOST_TILT = 0.1  # of a floor: about 6 degrees
PATCH, LAYER = 0.2, 0.04  # metres: the side and the thickness of the boxes that vote for a floor
SMALLEST_FLOOR = 1.5  # m²
NOISE = 0.06  # metres from a floor within which a point is part of it
STOREY = 2.1  # metres from a floor to the next at least; what is higher above the top one is its ceiling
SLAB = 0.6  # metres from a ceiling to the floor above at most
TILE = 0.1  # metres, of a floor's sheet
WIDEST_GAP = 0.7  # metres between rings of points that is still floor
LARGEST_HOLE = 8.0  # m², such as the blind spot under a scanner
WARP = 0.5  # metres over which a floor may depart from its plane


def meshed(geometry: Geometry) -> Geometry:
    """With faces for its scanned points. They belong to a thing of their own, which nobody moves."""
    points = geometry.vertices[geometry.cloud]
    if len(points) <= NEIGHBOURS:
        return geometry
    points = points[(np.abs(points - np.median(points, 0)) < FAR).all(1)]
    points = points[thinned(points, GRAIN)]
    quads, loose = [], np.ones(len(points), bool)
    floors = _floor_heights(points)
    for height in floors:
        quads.append(_sheet(points, height))
        loose &= np.abs(height) > NOISE
    if floors:
        loose &= floors[-1] < STOREY
    corners = np.concatenate([*quads, _squares(points[loose])])
    first = len(geometry.vertices) + 4 * np.arange(len(corners))[:, None, None]
    triangles = (first + np.array([[0, 1, 2], [0, 2, 3]])).reshape(-1, 3)
    owners = geometry.owners if geometry.things else np.zeros(len(geometry.triangles), int)
    return replace(
        geometry,
        vertices=np.concatenate([geometry.vertices, corners.reshape(-1, 3)]),
        triangles=np.concatenate([geometry.triangles, triangles]),
        things=(*geometry.things, Thing("the scan", np.eye(4), movable=False)),
        owners=np.concatenate([owners, np.full(len(triangles), len(geometry.things))]),
        cloud=geometry.cloud[:0],
    )


def _layers(heights: Floats) -> Floats:
    return np.bincount(((heights - heights.min()) / LAYER).astype(int)).astype(float)


def _tilt(votes: Floats) -> Floats:
    """The slope (2,) under which floors, tables and ceilings gather into the fewest layers."""
    best = np.zeros(2)
    for reach in MOST_TILT / np.array([1, 6, 36]):
        steps = np.linspace(-reach, reach, 13)
        slopes = best + np.stack(np.meshgrid(steps, steps), -1).reshape(-1, 2)
        best = max(slopes, key=lambda slope: (_layers(votes[:, 2] - votes[:, :2] @ slope) ** 2).sum())
    return best


def _floor_heights(points: Floats) -> list[Floats]:
    """For each floor, upwards, every point's height above it. A broad layer with nothing on it is a ceiling."""
    from scipy.signal import find_peaks  # slow to load, and only scans need it

    votes = points[thinned(points / (PATCH, PATCH, LAYER), 1)]
    slope = _tilt(votes)
    levels = votes[:, 2] - votes[:, :2] @ slope
    areas = np.convolve(_layers(levels), np.ones(3)) * PATCH**2
    peaks, found = find_peaks(np.pad(areas, 1), prominence=SMALLEST_FLOOR, wlen=21)
    broad = peaks[found["prominences"] > 0.15 * found["prominences"].max(initial=0)]
    floors: list[Floats] = []
    last = -np.inf
    broad_levels = levels.min() + (broad - 1.5) * LAYER
    for level in broad_levels:
        on = np.abs(levels - level) < 1.5 * LAYER
        furnished = ((levels > level + 0.8) & (levels < level + 1.8)).sum() > 0.2 * on.sum()
        is_ceiling = ((broad_levels > level) & (broad_levels < level + SLAB)).any()
        if not floors or (level > last + STOREY and furnished and not is_ceiling):
            floors.append(points[:, 2] - np.column_stack([points[:, :2], np.ones(len(points))]) @ _plane(votes[on]))
            last = level
    return floors


def _plane(points: Floats) -> Floats:
    """z = (x, y, 1) @ plane, fitted again without the feet of walls and furniture."""
    basis, kept = np.column_stack([points[:, :2], np.ones(len(points))]), np.ones(len(points), bool)
    for _ in range(3):
        plane = np.linalg.lstsq(basis[kept], points[kept, 2], rcond=None)[0]
        misfit = np.abs(points[:, 2] - basis @ plane)
        kept = misfit <= 2 * np.median(misfit) + 1e-6
    return plane


def _sheet(points: Floats, height: Floats) -> Floats:
    """(Q, 4, 3) tiles where floor was seen, and over the gaps in it, unless something shows through one."""
    on = np.abs(height) < NOISE / 2
    seen = points[on]
    low = seen[:, :2].min(0) - WIDEST_GAP
    shape = np.ceil((seen[:, :2].max(0) + WIDEST_GAP - low) / TILE).astype(int)

    def tally(chosen: Bools, weights: Floats | None = None) -> Floats:
        edges = [start + TILE * np.arange(count + 1) for start, count in zip(low, shape, strict=True)]
        return np.histogram2d(points[chosen, 0], points[chosen, 1], edges, weights=weights)[0]

    counts, radius = tally(on), WIDEST_GAP / 2 / TILE
    floor = ndimage.distance_transform_edt(ndimage.distance_transform_edt(counts == 0) <= radius) > radius - 1
    holes, _ = ndimage.label(ndimage.binary_fill_holes(floor) & ~floor)
    wells = ndimage.sum_labels(tally((height < -0.15) & (height > -1.5)) > 0, holes, np.arange(holes.max() + 1))
    sizes = np.bincount(holes.ravel())
    floor |= (holes > 0) & ((sizes * TILE**2 < LARGEST_HOLE) & (wells < 0.05 * sizes))[holes]

    misfit = tally(on, height[on]) / np.maximum(counts, 1)
    warp, support = (ndimage.gaussian_filter(each, WARP / TILE) for each in (misfit, (counts > 0).astype(float)))
    corners = np.argwhere(floor)[:, None] + np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    plan = low + TILE * corners
    plane = _plane(np.column_stack([seen[:, :2], seen[:, 2] - height[on]]))
    warp = np.pad(warp / (support + 0.02), (0, 1), mode="edge")[corners[..., 0], corners[..., 1]]
    return np.dstack([plan, plan @ plane[:2] + plane[2] + warp])


def _squares(points: Floats) -> Floats:
    """(Q, 4, 3)"""
    if len(points) <= NEIGHBOURS:
        return np.zeros((0, 4, 3))
    distances, near = cKDTree(points).query(points, NEIGHBOURS, workers=-1)
    kept = distances[:, 3] < STRAY
    around = points[near[kept]]
    middle = around.mean(1)
    around -= middle[:, None]
    normal, one, other = np.moveaxis(np.linalg.eigh(around.swapaxes(1, 2) @ around)[1], -1, 0)
    centres = points[kept] - normal * ((points[kept] - middle) * normal).sum(-1, keepdims=True)
    half = np.clip(0.7 * distances[kept, 4], *HALF_SIDE)[:, None, None]
    return centres[:, None] + half * np.stack([one + other, one - other, -one - other, other - one], 1)
