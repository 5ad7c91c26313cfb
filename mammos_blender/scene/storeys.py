"""Tells the floors of rooms from table tops and roofs, and maps what stands on each."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..numeric import Bools, Floats, Ints
from .columns import Grid, Spans
from .triangles import groups
from .types import CELL

STEP = 0.05  # metres; rugs and thresholds up to this are walked over
HEADROOM = 1.9  # metres
SMALLEST_FLOOR = 1.5  # m²
LARGEST_FURNITURE = 10.0  # m², for a top of any height
LARGEST_TABLE = 40.0  # m², for a top at least TABLE_HEIGHT up with no walls on it
TABLE_HEIGHT = 0.5  # metres
SKY = 12.0  # metres; anything higher overhead is a backdrop and no ceiling
LEDGE = 0.55  # metres
WALL_HEIGHT = 1.5  # metres
UNDER_TABLE = 0.58  # metres; a solid that starts higher hangs over a seat and is no part of it
SEATING = (0.2, 0.8)  # metres between which seats and mattresses lie
OVERHEAD = 1.4  # metres; a solid that starts higher is no part of a seat or a bed


@dataclass(frozen=True, eq=False)
class Storey:
    """Maps over the grid, flattened. `surface` and `top` are heights above the ground, and zero on bare floor."""

    grid: Grid
    free: Bools  # has ground and headroom
    ground: Floats  # world height of the nearest free cell
    surface: Floats  # of the highest solid that starts below a table's underside
    top: Floats  # of the highest solid that starts below OVERHEAD
    piece: Ints  # shared by cells whose surfaces, at about a seat's height, hang together; zero elsewhere
    spans: Spans  # all of them, in this grid's cells


@dataclass(frozen=True, eq=False)
class _Sheet:
    """Ground with headroom that hangs together without a step."""

    spans: Ints
    cells: Ints
    height: float
    low: Floats  # (2,) its bounds in plan
    high: Floats

    @property
    def area(self) -> float:
        return len(self.cells) * CELL**2


def _sheets(grid: Grid, spans: Spans) -> list[_Sheet]:
    """The largest first."""
    chosen = np.flatnonzero((spans.headroom >= HEADROOM) & (spans.high - spans.level <= STEP))
    if not len(chosen):
        return []
    cell, height = spans.cell[chosen], spans.high[chosen]
    stride = np.ptp(height) + 1
    stacked = cell * stride + height
    first, second = [], []
    for shift in (1, grid.shape[1]):
        beside = np.minimum(np.searchsorted(stacked, stacked + shift * stride - STEP), len(cell) - 1)
        linked = (cell[beside] == cell + shift) & (np.abs(height[beside] - height) <= STEP)
        first.append(np.flatnonzero(linked))
        second.append(beside[linked])
    labels = groups(len(cell), np.concatenate(first), np.concatenate(second))
    parts = np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])
    sheets = []
    for part in sorted((part for part in parts if len(part) >= 4), key=len, reverse=True):
        centres = grid.centres(cell[part])
        sheets.append(_Sheet(chosen[part], cell[part], float(np.median(height[part])), centres.min(0), centres.max(0)))
    return sheets


def _highest(grid: Grid, spans: Spans, chosen: Bools) -> Floats:
    tops = np.full(np.prod(grid.shape), -np.inf)
    np.maximum.at(tops, spans.cell[chosen], spans.high[chosen])
    return tops


def _plan(sheet: _Sheet, grid: Grid) -> tuple[Bools, Ints]:
    """A sheet's mask over its own bounds and a little more, and the grid's cell at each place in the mask."""
    x, y = (np.arange(low - 3 * CELL, high + 3.5 * CELL, CELL) for low, high in zip(sheet.low, sheet.high, strict=True))
    cells = grid.cells(np.stack(np.meshgrid(x, y, indexing="ij"), -1))
    return np.isin(cells, sheet.cells), cells


def _is_broad(sheet: _Sheet, grid: Grid) -> bool:
    """Whether it is anywhere wider than a ledge or the top of a wall."""
    return bool(ndimage.minimum_filter(_plan(sheet, grid)[0], round(LEDGE / CELL)).any())


def _walled(sheet: _Sheet, grid: Grid, spans: Spans) -> float:
    """The share of a sheet's outline along which something as tall as a wall stands."""
    inside, cells = _plan(sheet, grid)
    inside = ndimage.binary_fill_holes(inside)
    outline = ndimage.binary_dilation(inside) & ~inside
    height = sheet.height + WALL_HEIGHT
    tall = np.isin(cells, spans.cell[(spans.low < height) & (spans.high > height)])
    return float(ndimage.maximum_filter(tall, 5)[outline].mean())


def _is_floor(sheet: _Sheet, others: list[_Sheet], grid: Grid, spans: Spans) -> bool:
    """Furniture rises a little from a larger floor. A roof lies over a floor, with no walls and under the sky."""
    lower = [
        other
        for other in others
        if other.height < sheet.height - STEP
        and (other.low < sheet.high + 0.5).all()
        and (other.high > sheet.low - 0.5).all()
    ]
    if not lower:
        return True
    walled = _walled(sheet, grid, spans)
    rises = [sheet.height - other.height for other in lower if other.area > sheet.area]
    if rises and min(rises) < HEADROOM + 0.4:
        if sheet.area < LARGEST_FURNITURE and walled < 0.85:
            return False
        if sheet.area < LARGEST_TABLE and walled < 0.3 and min(rises) > TABLE_HEIGHT:
            return False
    covers = np.isin(sheet.cells, np.concatenate([other.cells for other in lower])).mean() > 0.2
    under_sky = (spans.headroom[sheet.spans] > SKY).mean() > 0.5
    return not (covers and under_sky and walled < 0.3)


def _storey(grid: Grid, spans: Spans, members: Ints) -> Storey:
    free, ground = np.zeros(np.prod(grid.shape), bool), np.zeros(np.prod(grid.shape))
    members = members[::-1]  # where two sheets share a column, the larger one wins
    free[spans.cell[members]], ground[spans.cell[members]] = True, spans.high[members]
    nearest = ndimage.distance_transform_edt(~free.reshape(grid.shape), return_distances=False, return_indices=True)
    ground = ground.reshape(grid.shape)[tuple(nearest)].ravel()
    start = spans.low - ground[spans.cell]
    surface, top = (np.maximum(_highest(grid, spans, start < limit) - ground, 0) for limit in (UNDER_TABLE, OVERHEAD))
    piece, _ = ndimage.label(((surface > SEATING[0]) & (surface < SEATING[1])).reshape(grid.shape))
    return Storey(grid, free, ground, surface, top, piece.ravel(), spans)


def find_storeys(grid: Grid, spans: Spans) -> list[Storey]:
    """One for each height at which there is floor, the largest first. Pockets of floor join the storey at theirs."""
    sheets = _sheets(grid, spans)
    large = [sheet for sheet in sheets if sheet.area >= SMALLEST_FLOOR and _is_broad(sheet, grid)]
    storeys: list[list[_Sheet]] = []
    for sheet in sheets:
        level = [storey for storey in storeys if abs(storey[0].height - sheet.height) <= STEP]
        if level:
            level[0].append(sheet)
        elif any(sheet is other for other in large) and _is_floor(sheet, large, grid, spans):
            storeys.append([sheet])
    return [_storey(grid, spans, np.concatenate([sheet.spans for sheet in storey])) for storey in storeys]
