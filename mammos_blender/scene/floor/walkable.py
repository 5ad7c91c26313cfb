"""The walkable cells of all storeys, and the questions that planners ask of them."""

import numpy as np
from scipy.spatial import cKDTree

from ...core.numeric import Bools, Floats, Ints, length
from ...core.remembering import remembered
from ..types import CELL, HEADINGS, STEP, Floor
from .cell_clearance import clearances
from .columns import Fragments, Grid, Spans
from .stairs import Terrain
from .tops import Tops, components

LEAST_CLEARANCE = 0.16  # metres; legs sidle through twice this
LEAST_UPPER_CLEARANCE = 0.22  # metres; and shoulders through twice this
ROOM_CLEARANCE = 0.38  # metres; a region with nowhere wider is the inside of a wall or a wardrobe
ROOM_AREA = 0.8  # m² of walkable cells; and so is a smaller one
BELOW = 0.3  # metres by which a point may lie under its floor
ABOVE = 2.0  # and over it
FOOT = 0.25  # metres from a stander's spot to the tips of the shoes
EYE_LEVEL = (1.1, 1.85)  # metres above the floor between which walls are looked for
WALL_BAND = 0.5  # metres of floor height that share their walls
WALLED_ROOM = 6.0  # m² with walls on every side, without which a scene has no outside


def walkable(floor: Floor) -> Bools:
    """(N,) the cells that a person fits on, in a room."""
    return floor.region >= 0


def overhang(floor: Floor, cells: Ints) -> Floats:
    """Metres by which the feet of someone who stands on each cell could reach past a step's edge, or into a riser."""
    room = np.full(len(cells), FOOT)
    for way, heading in enumerate(HEADINGS):
        here = cells
        for gone in (np.arange(round(FOOT / CELL)) + 0.5) * CELL * np.hypot(*heading):
            onward = np.where(floor.neighbours[here, way] < 0, here, floor.neighbours[here, way])
            step = np.abs(floor.positions[onward, 2] - floor.positions[here, 2]) > STEP
            room, here = np.where(step, np.minimum(room, gone), room), onward
    return FOOT - room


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


@remembered
def _layers(floor: Floor, among: bytes | None) -> list[tuple[Ints, cKDTree]]:
    """Search trees in plan, one for each half metre of height."""
    cells = np.arange(len(floor.region)) if among is None else np.flatnonzero(np.frombuffer(among, bool))
    heights = floor.positions[cells, 2]
    layer = ((heights - heights.min()) / 0.5).astype(int)
    layers = [cells[layer == number] for number in np.unique(layer)]
    return [(members, cKDTree(floor.positions[members, :2], balanced_tree=False)) for members in layers]


def _regions(tops: Tops, clearance: Floats, upper: Floats) -> Ints:
    """Numbered from zero, or -1."""
    fits = np.append((clearance >= LEAST_CLEARANCE) & (upper >= LEAST_UPPER_CLEARANCE), False)
    labels = components(*(np.where(fits[:-1] & fits[heads], heads, -1) for heads in tops.neighbours.T[:4]))
    roomy = np.bincount(labels, clearance >= ROOM_CLEARANCE) > 0
    room = roomy & (np.bincount(labels) * CELL**2 >= ROOM_AREA)
    return np.where(room, np.cumsum(room) - 1, -1)[labels]


def _outdoors(grid: Grid, spans: Spans, tops: Tops) -> Bools:
    """Outside a building, both a cell's row and its column run out at one end without meeting a wall."""
    place, band = np.divmod(tops.cell, grid.shape[1]), np.floor(tops.height / WALL_BAND)
    open_axes = np.zeros(len(band), int)
    for number in np.unique(band):
        members = np.flatnonzero(band == number)
        low, high = tops.height[members].max() + EYE_LEVEL[0], tops.height[members].max() + EYE_LEVEL[1]
        walls = np.divmod(spans.cell[(spans.high > low) & (spans.low < high)], grid.shape[1])
        for axis in (0, 1):
            first, last = np.full(grid.shape[axis], grid.shape[1 - axis]), np.zeros(grid.shape[axis], int)
            np.minimum.at(first, walls[axis], walls[1 - axis])
            np.maximum.at(last, walls[axis], walls[1 - axis])
            line, along = place[axis][members], place[1 - axis][members]
            open_axes[members] += (along < first[line]) | (along > last[line])
    return (open_axes == 2) & ((open_axes == 0).sum() * CELL**2 >= WALLED_ROOM)


def lay_floor(grid: Grid, fragments: Fragments, spans: Spans, terrain: Terrain, allowed: Bools) -> Floor:
    """Of the `allowed` cells of the terrain, at least one."""
    tops = terrain.tops[allowed]
    clearance, upper = clearances(grid, fragments, tops)
    return Floor(
        positions=np.column_stack([grid.centres(tops.cell), tops.height]),
        neighbours=tops.neighbours,
        clearance=clearance,
        upper_clearance=upper,
        region=_regions(tops, clearance, upper),
        stairs=terrain.stairs[allowed],
        outdoors=_outdoors(grid, spans, tops),
    )
