"""Where the floor narrows: doorways, passages and archways. Whoever stays there is in everybody's way."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from ...core.numeric import UP, Bools, Floats, Ints
from ...core.remembering import remembered
from ...scene.floor.walkable import walkable
from ...scene.types import CELL, Floor, Site

PASSAGE_WIDTH = 1.5  # metres; a way that is narrower is kept clear
OPENING_WIDTH = 3.3  # and so, if possible, is an archway up to this wide
DOOR_WIDTH = 1.3  # metres, at most, of a way that has to widen on one side only to be a doorway
DOUBLE_DOOR = 1.95  # and of one that widens on both
PASSING_ROOM = 1.0  # metres from a stander's spot to a wall, for somebody to walk between
JAMB_HEIGHT = 1.5  # metres; what flanks a doorway is at least this tall, which tables and chairs are not
DOOR_APRON = 0.75  # metres round a doorway within which one stander would plug it
STAIRS_APRON = 0.55
WAYS = 16  # directions in which widths are measured: the grid's eight, and the knight's moves between them
DOUBLINGS = 5  # of a stride of two cells, which then reaches past the widest opening


@dataclass(frozen=True, eq=False)
class Narrows:
    """Every other walkable cell in each direction, and what kind of place each is."""

    cells: Ints  # (S,)
    passage: Bools  # (S,) in a narrow way, open at both ends
    opening: Bools  # (S,) in a wide opening between two rooms
    doorway: Bools  # (S,) between two tall sides, where the way widens
    midway: Bools  # (S,) where a stander would leave no room to pass on either side


def distance_to(targets: Floats, points: Floats, most: float) -> Floats:
    """Metres from each point to the nearest target, or `most` if that is less."""
    return np.minimum(KDTree(targets).query(points, distance_upper_bound=most)[0], most)


def _leaps(floor: Floor, cells: Ints) -> tuple[Ints, Ints]:
    """(WAYS, S) the rows of `cells` reached by walking each way as far as one can, and by walking about 0.9 m."""
    own, free = np.arange(len(cells)), np.append(walkable(floor), False)
    row = np.full(len(free), -1)
    row[cells] = own
    ends, beyond = [], []
    for way in range(WAYS):
        here = cells
        for heading in 2 * sorted({way // 2, (way + 1) // 2 % 8}):
            here = np.where(free[here], floor.neighbours[here, heading], -1)
        leaps = [np.where(row[here] < 0, own, row[here])]
        for _ in range(DOUBLINGS):
            leaps.append(leaps[-1][leaps[-1]])
        ends.append(leaps[-1])
        beyond.append(leaps[3 - way % 2])
    return np.array(ends), np.array(beyond)


@remembered
def narrows(site: Site) -> Narrows:
    floor, field = site.floor, site.field
    cells = np.flatnonzero(walkable(floor))
    grid = np.rint((floor.positions[cells, :2] - floor.positions[0, :2]) / CELL).astype(int)
    cells = cells[(grid % 2 == 0).all(1)]
    points, clearance = floor.positions[cells], floor.clearance[cells]
    ends, beyond = _leaps(floor, cells)
    x, y = points[:, 0].copy(), points[:, 1].copy()
    runs = np.hypot(x[ends] - x, y[ends] - y) + clearance[ends]  # metres to the first obstacle
    passage, opening, doorway, midway = np.zeros((4, len(cells)), bool)
    for across in range(WAYS // 2):
        sides, along = [across, across + WAYS // 2], [across + WAYS // 4, across - WAYS // 4]
        width, through = runs[sides].sum(0), runs[along].min(0)
        less, more = np.sort(width[beyond[along]] - width, axis=0)  # how much wider it is on either side
        midway |= (runs[sides].max(0) < PASSING_ROOM) & (through > 0.9)
        if across % 2 == 0:
            passage |= (width < PASSAGE_WIDTH) & (through > 0.9)
            opening |= (width < OPENING_WIDTH) & (through > 1.5) & (less > 1.0)
        single, double = (width < DOOR_WIDTH) & (less > -0.1) & (more > 0.5), (width < DOUBLE_DOOR) & (less > 1.0)
        necks = np.flatnonzero((single | double) & (through > 0.75))
        jambs = ends[sides][:, necks]
        tall = field.distance(points[jambs] + JAMB_HEIGHT * UP) < np.minimum(clearance[jambs] + 0.12, 0.5)
        doorway[necks[tall.all(0)]] = True
    return Narrows(cells, passage, opening, doorway, midway)


def _within(floor: Floor, targets: Ints, metres: float) -> Bools:
    """(N,) the cells near any of the `targets`. Only those that share a square with one of them are measured."""
    squares = np.floor(floor.positions[:, :2] / metres).astype(np.int64) @ (1 << 31, 1)
    around = np.add.outer([-1 << 31, 0, 1 << 31], [-1, 0, 1]).ravel()
    near = np.isin(squares, np.unique(squares[targets])[:, None] + around)
    near[near] = distance_to(floor.positions[targets], floor.positions[near], metres) < metres
    return near


@remembered
def no_waiting(site: Site) -> Bools:
    """(N,) the floor's cells in a doorway or on stairs, or so near that a stander there would bar them."""
    floor, found = site.floor, narrows(site)
    barred = floor.stairs | _within(floor, found.cells[found.doorway], DOOR_APRON)
    barred |= _within(floor, found.cells[floor.stairs[found.cells]], STAIRS_APRON)
    barred.flags.writeable = False
    return barred
