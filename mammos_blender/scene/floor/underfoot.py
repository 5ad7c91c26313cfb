"""The slope of the ground under a shoe."""

import numpy as np

from ...core.numeric import UP, Floats, unit
from ..triangles import LEVEL
from ..types import Field

NEAR = 0.14  # metres over and under a sole within which its ground is looked for
HALF_WIDTH = 0.04  # metres
EVEN = 0.3  # of its whole fall, by which ground may bend under a shoe; the edge of a rug does by all of it
ROUGH = 0.002  # metres


def plane_under(field: Field, points: Floats, ahead: Floats, heel: float, toe: float) -> tuple[Floats, Floats]:
    """For ankles over points (N, 3): the metres (N,) up to the ground, and its normal (N, 3).

    Where it is no plane that could be stood on, those are zero and straight up.
    """
    along, aside = (grid.ravel() for grid in np.meshgrid(np.linspace(-heel, 0.7 * toe, 3), [-HALF_WIDTH, HALF_WIDTH]))
    left = np.cross(UP, ahead)
    sole = points[:, None] + along[:, None] * ahead[:, None] + aside[:, None] * left[:, None]
    rises = NEAR - np.minimum(field.cast(sole + NEAR * UP, sole - NEAR * UP), 1.0)
    terms = np.column_stack([np.ones(len(along)), along, aside])
    planes = rises @ np.linalg.pinv(terms).T
    normals = unit(UP - planes[:, 1:2] * ahead - planes[:, 2:] * left)
    even = 2 * np.abs(planes @ terms.T - rises).max(1) < EVEN * np.ptp(rises, axis=1) + ROUGH
    even &= (normals[:, 2] > LEVEL) & (rises.min(1) > -NEAR)
    return planes[:, 0] * even, np.where(even[:, None], normals, UP)
