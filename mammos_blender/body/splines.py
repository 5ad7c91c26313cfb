"""Reading between the frames of a motion."""

import numpy as np

from ..core.compiled import Floats1, Floats2, kernel


@kernel
def spline_at(values: Floats2, rows: Floats1) -> Floats2:
    """The not-a-knot cubic spline through two or more evenly spaced (T, C) values, at fractional rows."""
    last, width = len(values) - 1, values.shape[1]
    bends, carried = np.zeros(values.shape), np.zeros(len(values))  # a sixth of the second derivatives
    for row in range(1, last):  # one tridiagonal system for all columns, whose two outer equations stand alone
        link = 0.0 if row == 1 or row == last - 1 else 1.0
        scale = 1 / (6 - 2 * link - link * carried[row - 1])
        carried[row] = link * scale
        for column in range(width):
            change = values[row - 1, column] - 2 * values[row, column] + values[row + 1, column]
            bends[row, column] = (change - link * bends[row - 1, column]) * scale
    for row in range(last - 2, 0, -1):
        for column in range(width):
            bends[row, column] -= carried[row] * bends[row + 1, column]
    for column in range(width if last > 1 else 0):
        bends[0, column] = 2 * bends[1, column] - bends[min(2, last - 1), column]
        bends[last, column] = 2 * bends[last - 1, column] - bends[max(last - 2, 1), column]

    found = np.empty((len(rows), width))
    for index in range(len(rows)):
        row = min(int(rows[index]), last - 1)
        after = rows[index] - row
        before = 1 - after
        for column in range(width):
            early = values[row, column] + (before * before - 1) * bends[row, column]
            late = values[row + 1, column] + (after * after - 1) * bends[row + 1, column]
            found[index, column] = before * early + after * late
    return found
