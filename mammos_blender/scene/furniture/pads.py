"""Level tops that stand by themselves, in every layer: a chair's seat is seen even where a desk hides it from above."""

from dataclasses import dataclass

import numpy as np

from ...core.numeric import Floats, direction, wrap
from ..floor.storeys import Storey
from ..triangles import groups
from ..types import CELL, Field, Seat
from .probes import Probe, tightest

HEIGHTS = (0.27, 1.25)  # metres above the floor, from the lowest seat to a bar
SMOOTH = 0.025  # metres by which two cells of one top may differ
SMALLEST = 0.045  # m²
OPEN = 0.15  # metres of headroom, which the underside of a hollow board does not have
SPACING = 0.1  # metres between the seats of a row
CHAIR_WIDTH = 0.78  # metres; a narrower seat has one place, in its middle
ROW_END = 0.22  # metres from the end of a row to its last place
GAP = 0.035  # metres; rays that start this far above a seat pass under any desk
OVERSHOOT = 0.01  # metres by which the centres of the outermost cells lie outside a top, on average


@dataclass(frozen=True, eq=False)
class Pad:
    """A level top, and the smallest rectangle round it."""

    points: Floats  # (P, 3) about a cell apart
    centre: Floats  # (3,)
    axis: float  # the heading of its length
    length: float
    width: float
    floor: float  # height of the floor beside it
    piece: int

    @property
    def height(self) -> float:
        return float(self.centre[2]) - self.floor

    @property
    def fullness(self) -> float:
        """The share of its rectangle that it fills."""
        return len(self.points) * CELL**2 / ((self.length + CELL) * (self.width + CELL))

    def reach(self, headings: Floats | float) -> Floats:
        """Metres from the centre to its outermost point along each heading."""
        return ((self.points - self.centre) @ direction(headings).T).max(0) - OVERSHOOT

    def rims(self, field: Field, heading: float) -> list[float]:
        """The reach ahead, left, back and right, measured by rays, which are finer than the cells."""
        ways = heading + np.arange(4) * np.pi / 2
        reach = self.reach(ways)
        beyond = Probe(self.centre + reach[:, None] * direction(ways), ways).edges(field, (-0.03, 0, 0.03), GAP).max(1)
        return list(map(float, reach + np.clip(beyond, -0.7 * CELL, 0.7 * CELL)))

    def seats(self, field: Field, heading: float, depth: float | None = None) -> list[Seat]:
        """The places on the side that looks along `heading`. `depth` is to a backrest, if there is one."""
        front, left, back, right = self.rims(field, heading)
        count = 1 if left + right < CHAIR_WIDTH else int((left + right - 2 * ROW_END) / SPACING) + 1
        aside = (left - right) / 2 + SPACING * (np.arange(count) - (count - 1) / 2)
        edges = self.centre + front * direction(heading) + aside[:, None] * direction(heading + np.pi / 2)
        heading = float(wrap(heading))
        return [Seat(edge, heading, depth or front + back, bool(depth), self.floor, self.piece) for edge in edges]


def pad_of(points: Floats, floor: float, piece: int) -> Pad:
    axis = tightest(points)
    axes = direction(np.array([axis, axis + np.pi / 2]))
    low, high = (points @ axes.T).min(0), (points @ axes.T).max(0)
    centre = np.append(((low + high) / 2 @ axes)[:2], np.median(points[:, 2]))
    one, other = (high - low - 2 * OVERSHOOT).tolist()
    return Pad(points, centre, axis + (other > one) * np.pi / 2, max(one, other), min(one, other), floor, piece)


def find_pads(storey: Storey, first_piece: int) -> list[Pad]:
    """Those in reach of this storey's floor. Each is a piece of its own, numbered from `first_piece` up."""
    spans, grid = storey.spans, storey.grid
    height = spans.high - storey.ground[spans.cell]
    chosen = np.flatnonzero((height > HEIGHTS[0]) & (height < HEIGHTS[1]) & (spans.high - spans.level < SMOOTH))
    if not len(chosen):
        return []
    cell, top = spans.cell[chosen], spans.high[chosen]
    stride = np.ptp(top) + 1
    stacked, first, second = cell * stride + top, [], []
    for shift in (1, grid.shape[1]):
        beside = np.minimum(np.searchsorted(stacked, stacked + shift * stride - SMOOTH), len(cell) - 1)
        linked = (cell[beside] == cell + shift) & (np.abs(top[beside] - top) <= SMOOTH)
        first.append(np.flatnonzero(linked))
        second.append(beside[linked])
    labels = groups(len(cell), np.concatenate(first), np.concatenate(second))
    counts, uncovered = np.bincount(labels), np.bincount(labels, spans.headroom[chosen] > OPEN)
    order, ends = np.argsort(labels, kind="stable"), np.cumsum(counts)
    around = np.array([0.3, 0.6, 0.9])[:, None, None] * direction(np.arange(8) * np.pi / 4)
    pads: list[Pad] = []
    for label in np.flatnonzero((counts * CELL**2 >= SMALLEST) & (uncovered > 0.05 * counts)):
        part = order[ends[label] - counts[label] : ends[label]]
        points = np.column_stack([grid.centres(cell[part]), top[part]])
        near = grid.cells(points[[0, -1], None, None] + around)
        if (near := near[storey.free[near]]).size:
            pads.append(pad_of(points, float(np.median(storey.ground[near])), first_piece + len(pads)))
    return pads
