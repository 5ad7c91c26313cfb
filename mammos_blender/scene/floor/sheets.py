"""Tells the floors of rooms from table tops and roofs."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from ...core.numeric import Bools, Floats, Ints, length
from ..types import CELL, HEADROOM, STEP
from .columns import Grid, Spans
from .tops import Tops, components

SMALLEST_FLOOR = 1.5  # m²
LARGEST_FURNITURE = 10.0  # m², for a top of any height
LARGEST_TABLE = 40.0  # m², for a top at least TABLE_HEIGHT up with no walls on it
TABLE_HEIGHT = 0.5  # metres
SKY = 12.0  # metres; anything higher overhead is a backdrop and no ceiling
LEDGE = 0.55  # metres; a floor is wider somewhere
NARROWEST_TREAD = 0.15  # metres
WALL_HEIGHT = 1.5  # metres
AROUND = 1.5  # metres from a sheet's outline within which it is compared with others
FARTHEST_POCKET = 3.0  # metres from the floor that it is part of
TILT = 0.07  # metres by which a floor may rise in each metre
HILL = 0.3  # and ground out of doors
OUTLINE = 48  # points at most that stand for a sheet's outline
LATTICE = 5  # cells between the points that stand for its surface


@dataclass(frozen=True, eq=False)
class Sheets:
    """Ground that hangs together without a step. All but `label` have one entry for each sheet."""

    label: Ints  # (N,) the sheet of each top
    area: Floats
    height: Floats  # its mean
    roughness: Floats  # the standard deviation of its height
    deep: Bools  # holds a foot
    large: Bools  # of a floor's area, and somewhere wider than a ledge or the top of a wall


def _holds_square(onward: tuple[Ints, Ints], side: float) -> Bools:
    """(N,) the tops at the corner of a square of their own sheet."""
    holds = np.append(np.ones(len(onward[0]), bool), False)
    for heads in onward:
        for _ in range(round(side / CELL) - 1):
            holds[:-1] &= holds[heads]
    return holds[:-1]


def find_sheets(tops: Tops) -> Sheets:
    onward = tops.level_with(0), tops.level_with(2)
    label = components(*onward)
    count = np.bincount(label)
    height = np.bincount(label, tops.height) / count
    roughness = np.sqrt(np.bincount(label, (tops.height - height[label]) ** 2) / count)
    deep, broad = (np.bincount(label, _holds_square(onward, side)) > 0 for side in (NARROWEST_TREAD, LEDGE))
    area = count * CELL**2
    roomy = np.bincount(label, tops.headroom >= HEADROOM) * CELL**2
    return Sheets(label, area, height, roughness, deep, broad & (roomy >= SMALLEST_FLOOR))


def _places(grid: Grid, tops: Tops, chosen: Ints) -> Floats:
    return np.column_stack([grid.centres(tops.cell[chosen]), tops.height[chosen]])


def _lattice(grid: Grid, tops: Tops, among: Bools) -> Ints:
    row, column = np.divmod(tops.cell, grid.shape[1])
    return np.flatnonzero(among & (row % LATTICE == 0) & (column % LATTICE == 0))


def _outlines(grid: Grid, tops: Tops, sheets: Sheets) -> Ints:
    """Tops spread round each large sheet: the ends of its rows and columns, which leaves out holes for furniture."""
    rim = np.any([tops.level_with(way) < 0 for way in range(0, 8, 2)], axis=0)
    members = np.flatnonzero(sheets.large[sheets.label] & rim)
    label, ends = sheets.label[members], []
    for line in np.divmod(tops.cell[members], grid.shape[1]):
        key = label.astype(np.int64) * max(grid.shape) + line
        ends += [
            members[np.unique(key, return_index=True)[1]],
            members[::-1][np.unique(key[::-1], return_index=True)[1]],
        ]
    outline = np.concatenate(ends)
    outline = outline[np.argsort(sheets.label[outline], kind="stable")]
    every = np.bincount(sheets.label[outline])[sheets.label[outline]] // OUTLINE + 1
    return outline[np.arange(len(outline)) % every == 0]


def _walled(grid: Grid, spans: Spans, tops: Tops, outline: Ints) -> Bools:
    """Whether something as tall as a wall stands within three cells of each."""
    near = np.arange(-3, 4)
    offsets = (near[:, None] * grid.shape[1] + near).ravel()
    asked, found = spans.in_cells((tops.cell[outline, None] + offsets).ravel())
    asked = asked // len(offsets)
    height = tops.height[outline[asked]] + WALL_HEIGHT
    return np.bincount(asked, (spans.low[found] < height) & (spans.high[found] > height), len(outline)) > 0


def _least_rise(grid: Grid, tops: Tops, sheets: Sheets, outline: Ints) -> Floats:
    """By how much each sheet stands above a larger one beside it. Measured there, since a floor may tilt."""
    lattice = _lattice(grid, tops, sheets.large[sheets.label])
    trees = [cKDTree(grid.centres(tops.cell[chosen])) for chosen in (outline, lattice)]
    pairs = trees[0].sparse_distance_matrix(trees[1], AROUND, output_type="ndarray")
    mine, other = outline[pairs["i"]], lattice[pairs["j"]]
    rise, sheet = tops.height[mine] - tops.height[other], sheets.label[mine]
    lower = (rise > STEP + TILT * pairs["v"]) & (sheets.area[sheets.label[other]] > sheets.area[sheet])
    least = np.full(len(sheets.area), np.inf)
    np.minimum.at(least, sheet[lower], rise[lower])
    return least


def find_floors(grid: Grid, spans: Spans, tops: Tops, sheets: Sheets) -> Bools:
    """Furniture rises a little from a larger floor. A roof lies over a floor, with no walls and under the sky."""

    def share(chosen: Ints, values: Bools) -> Floats:
        label = sheets.label[chosen]
        return np.bincount(label, values, len(sheets.area)) / np.bincount(label, minlength=len(sheets.area)).clip(1)

    if not sheets.large.any():
        return sheets.large
    outline = _outlines(grid, tops, sheets)
    walled, rise = share(outline, _walled(grid, spans, tops, outline)), _least_rise(grid, tops, sheets, outline)
    small = (sheets.area < LARGEST_FURNITURE) & (walled < 0.85)
    table = (sheets.area < LARGEST_TABLE) & (walled < 0.3) & (rise > TABLE_HEIGHT)
    members = np.flatnonzero(sheets.large[sheets.label])
    covers = share(members, np.diff(tops.cell[members], prepend=-1) == 0) > 0.2
    roof = covers & (share(members, tops.headroom[members] > SKY) > 0.5) & (walled < 0.3)
    return sheets.large & ~((rise < HEADROOM + 0.4) & (small | table)) & ~roof


def with_pockets(grid: Grid, tops: Tops, sheets: Sheets, floors: Bools) -> Ints:
    """For each sheet, the floor that it is or lies level with, or -1. Furniture and walls cut pockets off a floor."""
    home = np.where(floors, np.arange(len(floors)), -1)
    lattice = _lattice(grid, tops, floors[sheets.label])
    others = np.flatnonzero(~floors & (sheets.area >= 4 * CELL**2))
    places = _places(grid, tops, np.unique(sheets.label, return_index=True)[1][others])
    anchors, stretch = _places(grid, tops, lattice), (1, 1, 1 / TILT)
    nearest = cKDTree(anchors * stretch).query(places * stretch)[1]
    offset = places - anchors[nearest]
    away = length(offset[:, :2])
    beside = sheets.label[lattice[nearest]]
    level = np.abs(offset[:, 2]) <= STEP + np.minimum(sheets.roughness[beside], TILT * away)
    closest = cKDTree(anchors).query(places)[1]  # a bench on a hillside is level with the ground further up
    over = places - anchors[closest]
    level &= (sheets.label[lattice[closest]] != beside) | (np.abs(over[:, 2]) < 2 * STEP + HILL * length(over[:, :2]))
    home[others] = np.where(level & (away < FARTHEST_POCKET), beside, -1)
    return home
