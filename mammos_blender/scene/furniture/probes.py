"""Feeling the shape of furniture with rays, in many local frames at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...core.numeric import UP, Bools, Floats, Ints, direction
from ..types import Field, Seat

EDGE_STEPS = (0.036 * np.arange(1, 9), 0.009 * np.arange(1, 4))  # metres; an edge is looked for coarsely, then finely
EDGE_DROP = 0.07  # metres below the surface at which a rounded edge ends
_HALF_TURN = direction(np.radians(np.arange(180))).T  # (3, 180) a degree apart


@dataclass(frozen=True, eq=False)
class Probe:
    """Level frames. Ahead is along the heading, and aside is to its left."""

    origin: Floats  # (N, 3)
    heading: Floats  # (N,)

    def __getitem__(self, rows: Bools | Ints) -> "Probe":
        return Probe(self.origin[rows], self.heading[rows])

    def moved(self, ahead: ArrayLike = 0.0, aside: ArrayLike = 0.0, up: ArrayLike = 0.0) -> "Probe":
        axes = direction(self.heading), direction(self.heading + np.pi / 2), UP
        steps = (np.asarray(step)[..., None] * axis for step, axis in zip((ahead, aside, up), axes, strict=True))
        return Probe(self.origin + sum(steps), self.heading)

    def points(self, ahead: ArrayLike, aside: ArrayLike) -> Floats:
        """(N, A, S, 3): a level lattice around each origin."""
        forwards = np.reshape(ahead, (-1, 1, 1)) * direction(self.heading)[:, None, None]
        sideways = np.reshape(aside, (-1, 1)) * direction(self.heading + np.pi / 2)[:, None, None]
        return self.origin[:, None, None] + forwards + sideways

    def heights(self, field: Field, ahead: ArrayLike, aside: ArrayLike, start: float) -> Floats:
        """(N, A, S) of the first surface down from `start` above each origin; minus infinity from 0.2 m below it."""
        points = self.points(ahead, aside)
        return start - field.cast(points + start * UP, points - 0.2 * UP)

    def edges(self, field: Field, aside: ArrayLike, start: float = 0.12) -> Floats:
        """(N, S) how far ahead the surface ends, along each line. Gaps between slats do not end it."""
        lines = self.points([0], aside)[:, 0]
        reach = np.full(lines.shape[:2], -0.18)
        for steps in EDGE_STEPS:
            points = lines[:, :, None] + (reach[..., None] + steps)[..., None] * direction(self.heading)[:, None, None]
            reach += (np.isfinite(field.cast(points + start * UP, points - EDGE_DROP * UP)) * steps).max(-1)
        return reach + EDGE_STEPS[-1][0] / 2

    def settled(self, field: Field) -> "Probe":
        """Moved to the height of the surface behind, and then to that surface's edge."""
        rise = middle_of(self.heights(field, (-0.12, -0.17, -0.22, -0.27), (-0.07, 0, 0.07), 0.15), limit=0.15)
        level = self.moved(up=np.where(np.isfinite(rise), rise, 0))
        return level.moved(ahead=np.median(level.edges(field, (-0.07, 0, 0.07)), axis=1))


def middle_of(values: Floats, limit: float) -> Floats:
    """(N,) the median of those of each row's values (N, ...) whose size is under `limit`; infinite with none."""
    rows = np.where(np.abs(values) < limit, values, np.inf).reshape(len(values), np.prod(values.shape[1:]))
    return np.sort(rows, axis=1)[np.arange(len(rows)), np.isfinite(rows).sum(1) // 2]


def middles_of(seats: Sequence[Seat]) -> Floats:
    """(N, 3) halfway from each edge to its back."""
    return np.reshape([seat.edge - seat.depth / 2 * direction(seat.heading) for seat in seats], (-1, 3))


def tightest(points: Floats) -> float:
    """The heading, within a quarter turn, of the smallest rectangle round some points (N, 3)."""
    extents = np.ptp(points @ _HALF_TURN, axis=0)
    return float(np.radians((extents[:90] * extents[90:]).argmin()))
