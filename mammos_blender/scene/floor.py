"""The walkable cells of all storeys, and the questions that planners ask of them."""

from functools import lru_cache

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from ..numeric import Bools, Floats, Ints, length
from .columns import Fragments
from .storeys import HEADROOM, STEP, Storey
from .triangles import thinned
from .types import CELL, Floor

LEAST_CLEARANCE = 0.16  # metres; legs sidle through twice this
LEAST_UPPER_CLEARANCE = 0.22  # metres; and shoulders through twice this
UPPER = 0.65  # metres above the ground, where hands and shoulders begin
FARTHEST = 3.0  # metres; clearances go no higher
ROOM_CLEARANCE = 0.38  # metres; a region with nowhere wider is the inside of a wall or a wardrobe
ROOM_AREA = 0.8  # m² of walkable cells; and so is a smaller one
BELOW = 0.3  # metres by which a point may lie under its floor
ABOVE = 2.0  # and over it
HEADINGS = ((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1))


def walkable(floor: Floor) -> Bools:
    """(N,) the cells that a person fits on, in a room."""
    return floor.region >= 0


def nearest_cell(floor: Floor, points: Floats, among: Bools | None = None) -> tuple[Ints, Floats]:
    """The nearest cell (...,) to points (..., 3) on or over the floor, and the distance to it (...,).

    The distance is level while a point is between BELOW under the cell and ABOVE over it, so a point on a seat finds
    its own storey. `among` narrows the search to some cells, such as `walkable(floor)`; it must hold at least one.
    """
    flat = np.reshape(points, (-1, 3))
    cells, distances = np.zeros(len(flat), int), np.full(len(flat), np.inf)
    for members, tree in _layers(floor, None if among is None else among.tobytes()):
        found = members[tree.query(flat[:, :2])[1]]
        offset = flat - floor.positions[found]
        offset[:, 2] -= np.clip(offset[:, 2], -BELOW, ABOVE)
        nearer = length(offset) < distances
        cells[nearer], distances[nearer] = found[nearer], length(offset)[nearer]
    return cells.reshape(np.shape(points)[:-1]), distances.reshape(np.shape(points)[:-1])


@lru_cache(maxsize=8)
def _layers(floor: Floor, among: bytes | None) -> list[tuple[Ints, cKDTree]]:
    """Search trees in plan, one for each half metre of height."""
    cells = np.arange(len(floor.region)) if among is None else np.flatnonzero(np.frombuffer(among, bool))
    heights = floor.positions[cells, 2]
    layer = ((heights - heights.min()) / 0.5).astype(int)
    layers = [cells[layer == number] for number in np.unique(layer)]
    return [(members, cKDTree(floor.positions[members, :2], balanced_tree=False)) for members in layers]


def _distance(points: Floats, obstacles: Floats) -> Floats:
    tree = cKDTree(obstacles[thinned(obstacles, 0.02)], balanced_tree=False)
    return np.minimum(tree.query(points, eps=0.02, distance_upper_bound=FARTHEST)[0], FARTHEST)


def _clearances(storey: Storey, fragments: Fragments, points: Floats) -> tuple[Floats, Floats]:
    """Measured to the fragments' spots and not to whole cells, which would be a few centimetres out."""
    grid, ground = storey.grid, storey.ground[fragments.cell]
    height = np.where(fragments.low < ground + HEADROOM, fragments.high - ground, 0)
    solid = (height > STEP) & ~storey.free[fragments.cell]
    drop = ~storey.free
    drop[fragments.cell[solid]] = False
    brink = ndimage.binary_dilation(drop.reshape(grid.shape)).ravel() & storey.free
    rim = ndimage.maximum_filter(storey.free.reshape(grid.shape), 3).ravel()
    obstacles = np.concatenate([fragments.spot[solid & rim[fragments.cell]], grid.centres(np.flatnonzero(brink))])
    upper = _distance(points, fragments.spot[solid & (height > UPPER)])
    return np.minimum(_distance(points, obstacles), upper), upper


def _regions(storey: Storey, clearance: Floats, upper: Floats) -> Ints:
    """Numbered from zero, or -1."""
    fits = np.zeros_like(storey.free)
    fits[storey.free] = (clearance >= LEAST_CLEARANCE) & (upper >= LEAST_UPPER_CLEARANCE)
    labels, count = ndimage.label(fits.reshape(storey.grid.shape), np.ones((3, 3)))
    labels = labels.ravel()[storey.free]
    widest = np.zeros(count + 1)
    np.maximum.at(widest, labels, clearance)
    room = (widest >= ROOM_CLEARANCE) & (np.bincount(labels, minlength=count + 1) * CELL**2 >= ROOM_AREA)
    room[0] = False
    return np.where(room, np.cumsum(room) - 1, -1)[labels]


def lay_floor(storeys: list[Storey], fragments: Fragments) -> Floor:
    parts, cell_count, region_count = [], 0, 0
    for storey in storeys:
        cells = np.flatnonzero(storey.free)
        points = storey.grid.centres(cells)
        index = np.full(len(storey.free), -1)
        index[cells] = cell_count + np.arange(len(cells))
        neighbours = index[cells[:, None] + np.array(HEADINGS) @ (storey.grid.shape[1], 1)]
        clearance, upper = _clearances(storey, fragments, points)
        region = _regions(storey, clearance, upper)
        positions = np.column_stack([points, storey.ground[cells]])
        parts.append((positions, neighbours, clearance, upper, np.where(region < 0, -1, region + region_count)))
        cell_count, region_count = cell_count + len(cells), region_count + int(region.max()) + 1
    return Floor(*map(np.concatenate, zip(*parts, strict=True)))
