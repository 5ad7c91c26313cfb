"""How far apart bodies are, each being a few points on the floor."""

import numpy as np

from ...core.compiled import Floats3, inline, kernel
from ...core.numeric import Floats
from .candidates import Places

BODY_GAP = 0.62  # metres between footprints, below which two people would touch
FAR = 2.0  # metres between footprints, beyond which people do not mind each other
SLACK = 0.05  # metres by which fitted poses may come nearer than their places were


@inline
def _squared(a: Floats, row: int, disc: int, b: Floats, column: int, other: int) -> float:
    x, y = a[row, disc, 0] - b[column, other, 0], a[row, disc, 1] - b[column, other, 1]
    z = a[row, disc, 2] - b[column, other, 2]
    return x * x + y * y + z * z


@inline
def _radius(footprints: Floats, row: int) -> float:
    most = 0.0
    for disc in range(1, footprints.shape[1]):
        most = max(most, _squared(footprints, row, 0, footprints, row, disc))
    return np.sqrt(most)


@kernel
def gaps_between(mine: Floats3, theirs: Floats3) -> Floats:
    """(N, M) metres between footprints (N, discs, 3) and (M, discs, 3), or FAR if that is less."""
    result = np.empty((len(mine), len(theirs)), np.float32)
    radii = np.empty(len(theirs))
    for column in range(len(theirs)):
        radii[column] = _radius(theirs, column)
    for row in range(len(mine)):
        radius = _radius(mine, row)
        for column in range(len(theirs)):
            result[row, column] = FAR
            least, reach = _squared(mine, row, 0, theirs, column, 0), FAR + radius + radii[column]
            if least < reach * reach:
                for disc in range(mine.shape[1] if radius else 1):
                    for other in range(theirs.shape[1] if radii[column] else 1):
                        least = min(least, _squared(mine, row, disc, theirs, column, other))
                result[row, column] = min(np.sqrt(least), FAR)
    return result


def gaps(places: Places, other: Places) -> Floats:
    """(N,) metres from each footprint to the one footprint of `other`, or FAR if that is less."""
    return gaps_between(places.footprint, other.footprint)[:, 0]
