"""Telling furniture that is out of scale from furniture that is merely high or low."""

import numpy as np

from ..types import Seat

USUAL_HEIGHT, USUAL_DEPTH = 0.46, 0.45  # metres, of a chair's seat
PLAINLY = 1.25  # times too large or too small, in each measure


def times_life_size(seat: Seat) -> float | None:
    """For a chair that is plainly out of scale. A bar chair is as high, but no deeper than any other."""
    height = seat.edge[2] - seat.floor
    ratios = np.array([height / USUAL_HEIGHT, seat.depth / USUAL_DEPTH])
    plainly = (ratios > (PLAINLY, 1.15)).all() or (ratios < (1 / PLAINLY, 1 / 1.15)).all()
    return float(ratios[0]) if seat.backrest and plainly else None
