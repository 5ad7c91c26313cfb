"""What a survey found, as shapes to draw."""

import numpy as np

from ..core.numeric import UP, Floats, direction
from ..core.threads import repeatable
from .floor.walkable import walkable
from .site import surveyed
from .types import CELL, Bed, Geometry

LIFT = 0.015  # metres over a surface, so that it does not hide what is drawn on it
ARROW, BARB = 0.35, 0.07  # metres


@repeatable()
def sketch(geometry: Geometry) -> dict[str, Floats]:
    """The floor's triangles (N, 3, 3), and lines (N, 2, 3) that point where sitters look and to each bed's head."""
    site = surveyed(geometry)
    square = CELL / 2 * np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, -1, 0], [1, 1, 0], [-1, 1, 0]])
    floor = site.floor.positions[walkable(site.floor), None] + square
    seats = [_arrow(seat.edge + BARB * direction(seat.heading), seat.heading) for seat in site.seats]
    beds = [lines for bed in site.beds for lines in (_outline(bed), _arrow(bed.centre, bed.heading))]
    seat_lines, bed_lines = (np.concatenate([np.zeros((0, 2, 3)), *lines]) for lines in (seats, beds))
    return {
        "floor": floor.reshape(-1, 3, 3) + LIFT * UP,
        "seats": seat_lines + LIFT * UP,
        "beds": bed_lines + LIFT * UP,
    }


def _arrow(tip: Floats, heading: float) -> Floats:
    tails = tip - np.array([[ARROW], [BARB], [BARB]]) * direction(heading + np.array([0, -0.5, 0.5]))
    return np.stack([tails, np.tile(tip, (3, 1))], 1)


def _outline(bed: Bed) -> Floats:
    half = direction(bed.heading + np.array([0, np.pi / 2])) * [[bed.length / 2], [bed.width / 2]]
    corners = bed.centre + np.array([[1, 1], [1, -1], [-1, -1], [-1, 1]]) @ half
    return np.stack([corners, np.roll(corners, 1, 0)], 1)
