"""Finds the steps, flights and platforms that lead on from the floors, and so all ground that is walked on."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.numeric import Bools, Floats, Ints
from ..triangles import groups
from ..types import CELL, HEADROOM, RISER, STEP
from .columns import Grid, Spans
from .sheets import Sheets, find_floors, find_sheets, with_pockets
from .tops import Tops, components, find_tops

NARROWEST_STEP = 0.45  # metres along a riser
REGULAR = 0.04  # metres by which the risers of a flight may differ
SHORTEST_FLIGHT = 3  # treads; fewer that lead nowhere may be a plinth, a frame and a mattress
PLATFORM = 5.0  # m², which is more than any bed
DAIS, DAIS_HEIGHT, DAIS_ROUGHNESS = 2.0, 0.21, 0.01  # m² and metres; a smaller platform is one step up, and hard
PILLOW = (0.08, 0.9)  # m², of one and of several
BRINK = 0.3  # metres from a riser within which nobody stays
RAMP = 0.06  # metres of rise in each metre, over and above the tilt of the whole floor
LARGEST_RAMP = 30.0  # m²
RAMP_CELLS = 8  # each way, over which that rise goes on; a rug's edge does not


@dataclass(frozen=True, eq=False)
class Terrain:
    """The tops that are walked on. Their neighbours are those that one can step to."""

    tops: Tops
    level: Ints  # (N,) shared by the cells of one floor or platform; -1 on treads, landings and ramps
    stairs: Bools  # (N,) as in Floor


@dataclass(frozen=True, eq=False)
class _Risers:
    lower: Ints  # (R,) sheets
    upper: Ints
    rise: Floats

    def __getitem__(self, kept: Bools) -> "_Risers":
        return _Risers(self.lower[kept], self.upper[kept], self.rise[kept])

    def among(self, sheets: Bools) -> "_Risers":
        return self[sheets[self.lower] & sheets[self.upper]]


def _risers(tops: Tops, sheets: Sheets) -> _Risers:
    """Each pair of sheets that meet at a step as wide as a person."""
    lower, upper, rises = [], [], []
    for way in range(0, 8, 2):
        rise = tops.rises(way)
        steps = np.flatnonzero((rise > STEP) & (rise <= RISER))
        lower.append(sheets.label[steps])
        upper.append(sheets.label[tops.neighbours[steps, way]])
        rises.append(rise[steps])
    count = len(sheets.area)
    keys = np.concatenate(lower).astype(np.int64) * count + np.concatenate(upper)
    pairs, which, edges = np.unique(keys, return_inverse=True, return_counts=True)
    risers = _Risers(pairs // count, pairs % count, np.bincount(which, np.concatenate(rises)) / edges)
    return risers[(edges * CELL >= NARROWEST_STEP) & (risers.lower != risers.upper)].among(sheets.deep)


def _flights(risers: _Risers, count: int) -> Bools:
    """The sheets of every run of even steps, with those at its ends."""
    below, above = np.full(count, np.nan), np.full(count, np.nan)
    below[risers.upper], above[risers.lower] = risers.rise, risers.rise
    tread = np.abs(below - above) <= REGULAR
    inner = risers.among(tread)
    flight = groups(count, inner.lower, inner.upper)
    tread &= np.bincount(flight)[flight] >= SHORTEST_FLIGHT
    ends = risers[tread[risers.lower] | tread[risers.upper]]
    tread[ends.lower] = tread[ends.upper] = True
    return tread


def _has_pillow(spans: Spans, grid: Grid, tops: Tops, members: Bools) -> bool:
    """Whether a sheet is no larger than a mattress, and has something low on it."""
    rows, columns = np.divmod(tops.cell[members], grid.shape[1])
    if max(np.ptp(rows), np.ptp(columns)) * CELL > 3:
        return False
    box = np.add.outer(
        np.arange(rows.min(), rows.max() + 1) * grid.shape[1], np.arange(columns.min(), columns.max() + 1)
    )
    rises = spans.high[spans.in_cells(box.ravel())[1]] - np.median(tops.height[members])
    return bool(PILLOW[0] < ((rises > 0.045) & (rises < 0.25)).sum() * CELL**2 < PILLOW[1])


def _platforms(grid: Grid, spans: Spans, tops: Tops, risers: _Risers, sheets: Sheets, floors: Bools) -> Bools:
    low = np.zeros_like(floors)
    low[risers.upper[floors[risers.lower] & (risers.rise <= DAIS_HEIGHT)]] = True
    dais = low & (sheets.area >= DAIS) & (sheets.roughness <= DAIS_ROUGHNESS)
    for sheet in np.flatnonzero(dais & (sheets.area < PLATFORM)):
        dais[sheet] = not _has_pillow(spans, grid, tops, sheets.label == sheet)
    return sheets.large & (dais | (sheets.area >= PLATFORM))


def _leading_to(goals: Bools, risers: _Risers, floors: Bools) -> Bools:
    """The sheets on the ways from the floors to those goals. A box that leads nowhere stays an obstacle."""
    joined = groups(len(floors), risers.lower, risers.upper)
    between = risers.among(~goals)
    chain = groups(len(floors), between.lower, between.upper)
    ends = np.concatenate([[chain[risers.lower], risers.upper], [chain[risers.upper], risers.lower]], 1)
    reached = np.bincount(np.unique(ends[:, goals[ends[1]]], axis=1)[0], minlength=len(floors))
    kept = np.isin(joined, joined[floors]) & (goals | (reached[chain] >= 2))
    while True:
        risers = risers.among(kept)
        links = np.bincount(np.concatenate([risers.lower, risers.upper]), minlength=len(kept))
        if not (dead_ends := kept & ~goals & (links < 2)).any():
            return kept
        kept &= ~dead_ends


def _without_false_steps(tops: Tops, label: Ints, risers: _Risers) -> Tops:
    """With no step between two sheets that only touch, such as a bench and the side of a tread."""
    neighbours, count = tops.neighbours.copy(), int(label.max()) + 1
    real = np.concatenate([risers.lower * count + risers.upper, risers.upper * count + risers.lower])
    for way in range(8):
        rise = np.abs(tops.rises(way))
        steps = np.flatnonzero(rise > STEP)
        pairs = label[steps].astype(np.int64) * count + label[neighbours[steps, way]]
        neighbours[steps[~np.isin(pairs, real) | (rise[steps] > RISER)], way] = -1
    return replace(tops, neighbours=neighbours)


def _ramps(tops: Tops) -> Bools:
    slopes = []
    for way in (0, 2):
        ends = []
        for onward in (tops.level_with(way), tops.level_with(way + 4)):
            reached = np.where(onward < 0, np.arange(len(onward)), onward)
            for _ in range(RAMP_CELLS.bit_length() - 1):
                reached = reached[reached]
            ends.append(tops.height[reached] - tops.height)
        slopes.append(np.abs(ends).min(0) * (ends[0] * ends[1] < 0) / (RAMP_CELLS * CELL))
    slope = np.hypot(*slopes)
    sloping = np.append(slope > np.median(slope) + RAMP, False)
    # A ramp has a wall or a drop at its sides. A hillside runs on into other ground, or is too large to be one.
    around = [tops.level_with(way) for way in range(0, 8, 2)]
    patch = components(*(np.where(sloping[:-1] & sloping[heads], heads, -1) for heads in around[:2]))
    rim = np.bincount(patch, np.any([~sloping[heads] for heads in around], 0))
    closed = np.bincount(patch, _spread(tops, np.any([heads < 0 for heads in around], 0), 2 * CELL))
    return sloping[:-1] & ((closed > 0.6 * rim) & (np.bincount(patch) * CELL**2 < LARGEST_RAMP))[patch]


def _spread(tops: Tops, chosen: Bools, metres: float) -> Bools:
    chosen = chosen.copy()
    for _ in range(round(metres / CELL)):
        near = tops.neighbours[chosen]
        chosen[near[near >= 0]] = True
    return chosen


def find_terrain(grid: Grid, spans: Spans) -> Terrain | None:
    """None if there is no floor."""
    tops = find_tops(grid, spans)
    if not len(tops.cell):
        return None
    sheets = find_sheets(tops)
    floors = find_floors(grid, spans, tops, sheets)
    if not floors.any():
        return None
    risers = _risers(tops, sheets)
    platforms = _platforms(grid, spans, tops, risers, sheets, floors)
    climbed = _leading_to(floors | platforms | _flights(risers, len(floors)), risers, floors)
    home = with_pockets(grid, tops, sheets, floors | (platforms & climbed))
    kept = (climbed | (home >= 0))[sheets.label]
    label = sheets.label[kept]
    tops = _without_false_steps(tops[kept], label, risers.among(climbed))
    level = np.where(_ramps(tops), -1, home[label])
    restful = floors | (sheets.area >= PLATFORM)
    brinks = np.any([np.abs(tops.rises(way)) > STEP for way in range(0, 8, 2)], axis=0)
    stairs = _spread(tops, brinks | (level < 0), BRINK) | ~restful[level]
    kept = (tops.headroom >= HEADROOM) | _spread(tops, brinks, BRINK)
    return Terrain(tops[kept], level[kept], stairs[kept])
