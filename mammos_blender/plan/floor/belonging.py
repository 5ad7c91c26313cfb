"""How likely each region of floor is to be where people are meant: rooms and squares, and no voids or ceilings."""

from dataclasses import dataclass

import numpy as np

from ...core.numeric import UP, Bools, Floats, Ints, direction
from ...core.remembering import remembered
from ...job.shot_constraints import ShotConstraints
from ...scene.floor.walkable import WALLED_ROOM, nearest_cell, walkable
from ...scene.types import CELL, HEADROOM, Site
from .sight import in_view

PROBES, LOOKS = 16, 12  # places in each region, and headings from each
EYE, NEAR_WALLS, FAR = 1.6, 15.0, 80.0  # metres
LOW_RAYS = np.array([0.3, 0.7])  # metres high, which meet furniture before the eye meets a wall
THICKEST_WALL, THINNEST_SLAB, HIGHEST_ROOM = 0.6, 0.12, 6.0  # metres
BY_A_SEAT = 0.9  # metres from its edge to walkable floor
CAMERA_HEIGHT = 3.0  # metres over a floor, up to which a camera stands on it
MOST_LENSES = 12
# What each piece of evidence multiplies a region's worth by.
SEATS, THINGS = 3.0, 1.5
BARE_GROUND, FURNISHED_GROUND = 0.01, 0.1  # out of doors
SEALED, SOLID, ALOFT, CEILING = 0.05, 0.02, 0.05, 0.1  # all for what is empty
CAMERA_THERE, UNSEEN, CHARACTERS_THERE = 30.0, 0.1, 3.0


@dataclass(frozen=True, eq=False)
class _Regions:
    """One row for each."""

    probes: Floats  # (R, PROBES, 3)
    worth: Floats  # by the scene alone


def worth_of_regions(site: Site, constraints: ShotConstraints) -> Floats:
    regions = _regions(site)
    lenses = constraints.filming[:: len(constraints.filming) // MOST_LENSES + 1]
    worth = regions.worth * np.where(_stood_on(site, constraints.gathered), CHARACTERS_THERE, 1)
    worth *= np.where(_stood_on(site, np.reshape([lens.position for lens in lenses], (-1, 3))), CAMERA_THERE, 1)
    heads, seen = (regions.probes + EYE * UP).reshape(-1, 3), np.zeros(len(worth), bool)
    for lens in lenses:
        seen |= in_view(site.field, lens, heads).reshape(-1, PROBES).any(1)
    return worth * np.where(seen, 1, UNSEEN)


@remembered
def shunned_outdoors(site: Site) -> Bools:
    """(N,) the floor's cells beyond an open door, unless that is where most of the seats are."""
    floor, count = site.floor, site.floor.region.max() + 1
    indoors = np.bincount(floor.region[walkable(floor) & ~floor.outdoors], minlength=count) * CELL**2
    cells = _cells_by_seats(site)
    inside, outside = (np.bincount(floor.region[cells], floor.outdoors[cells] == each, count) for each in (False, True))
    return floor.outdoors & ((indoors >= WALLED_ROOM) & (inside >= outside))[floor.region]


def _cells_by_seats(site: Site) -> Ints:
    seats = [*site.seats, *(side for bed in site.beds for side in bed.sides)]
    edges = np.reshape([(*seat.edge[:2], seat.floor) for seat in seats], (-1, 3))
    cells, off = nearest_cell(site.floor, edges, walkable(site.floor))
    seen = np.isinf(site.field.cast(edges + EYE * UP, site.floor.positions[cells] + EYE * UP))
    return cells[(off < BY_A_SEAT) & seen]


def _stood_on(site: Site, points: Floats) -> Bools:
    """(R,) whether any of the points is over each region, with nothing in between."""
    floor, points = site.floor, points + 0.1 * UP
    drops = site.field.cast(points, points - CAMERA_HEIGHT * UP)
    cells, off = nearest_cell(floor, (points - drops.clip(0, CAMERA_HEIGHT)[:, None] * UP), walkable(floor))
    return np.isin(np.arange(floor.region.max() + 1), floor.region[cells[np.isfinite(drops) & (off < 0.4)]])


@remembered
def _regions(site: Site) -> _Regions:
    floor, field = site.floor, site.field
    order, counts = np.argsort(floor.region, kind="stable"), np.bincount(floor.region + 1)
    shares = (np.arange(PROBES) * 0.618 + 0.3) % 1
    probes = floor.positions[order[(counts.cumsum()[:-1, None] + shares * counts[1:, None]).astype(int)]].astype(float)
    eyes, around = probes[:, :, None] + EYE * UP, direction(np.linspace(0, 2 * np.pi, LOOKS, endpoint=False) + 0.2)
    walls, overhead = field.cast(eyes, eyes + FAR * around), field.cast(eyes, eyes + FAR * UP)[..., 0]
    lows = probes[:, :, None] + LOW_RAYS[:, None, None, None, None] * UP
    things = (field.cast(lows, lows + NEAR_WALLS * around) < walls - 0.25).any(0).mean((1, 2)) > 0.015
    seats = np.isin(np.arange(len(probes)), floor.region[_cells_by_seats(site)])
    empty = ~(things | seats)

    open_air = np.where(empty, BARE_GROUND, FURNISHED_GROUND) + (walls < NEAR_WALLS).mean((1, 2)) ** 4
    worth = np.sqrt(counts[1:]) * np.where(seats, SEATS, np.where(things, THINGS, 1)) * np.minimum(open_air, 1)
    sealed = empty & np.isfinite(walls).all((1, 2)) & np.isfinite(overhead).all(1)
    behind = eyes + (np.minimum(walls, FAR)[..., None] + 0.005) * around
    skin_deep = np.isinf(field.cast(behind, behind + THICKEST_WALL * around)).mean((1, 2)) > 0.5
    solid = sealed & (skin_deep | (overhead.min(1) > HIGHEST_ROOM - EYE))
    aloft, ceiling = _over_a_room(site, probes)
    for evidence, factor in ((sealed, SEALED), (solid, SOLID), (aloft & empty, ALOFT), (ceiling & empty, CEILING)):
        worth *= np.where(evidence, factor, 1)
    return _Regions(probes, worth)


def _over_a_room(site: Site, probes: Floats) -> tuple[Bools, Bools]:
    """(R,) whether each lies over another region, with no stairs down to it; and on no more than a board."""
    floor, under = site.floor, probes - 0.5 * UP
    cells, off = nearest_cell(floor, probes - (HEADROOM + 0.3) * UP, walkable(floor))
    other = floor.region[cells] != np.arange(len(probes))[:, None]
    aloft = ((off < 1.5) & other & (floor.positions[cells, 2] < probes[..., 2] - HEADROOM)).mean(1) > 0.6
    return aloft, aloft & (np.median(site.field.cast(under, probes), 1) > 0.5 - THINNEST_SLAB)
