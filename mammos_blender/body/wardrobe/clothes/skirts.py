"""Cloth that hangs round both legs: skirts, and the tails of jackets and coats.

Each side is skinned to its own thigh, and only the strip between them stretches, so no stride comes through.
"""

from dataclasses import replace

import numpy as np

from ....core.numeric import UP, ease, unit
from ...skeleton import OTHER_SIDE
from ..forms import azimuth, noise, one_side
from ..piece import Piece, Stuff
from ..template import Template
from .drape import WEAVE, hung

ROW = 0.022  # metres
HALF_GAP = 0.055  # metres either side of the middle, over which cloth passes from one leg to the other
TAPER = 0.4  # metres a metre. Cloth that hung clear of the thighs would stand off them in a seat
_FULLNESS = (-0.8, -0.2, 0.1, 0.6), (0.3, 1, 1, 0.05)  # from the front to the back, for the same reason


def lengthened(template: Template, cloth: Piece, legs: Piece, length: float, room: float, flare: float) -> Piece:
    """Down to `length` metres under the hips. It keeps `room` from the legs, and `flare` more at the hem."""
    hip, top = template.joint("left_hip")[2], cloth.points[:, 2].min()
    rim = cloth.border[(cloth.points[cloth.border, 2] < top + 0.02).all(1)]
    longer = _extruded(cloth, rim, top - hip + length)
    longer = hung(longer, ease(top - longer.points[:, 2], 0.0, 0.09), top, hip - length - ROW, TAPER, room, over=legs)
    longer = longer.thinned(0.7 * WEAVE, 4)
    longer = _following(longer, legs, top)

    down = np.maximum(top - longer.points[:, 2], 0) / (top - hip + length)
    offsets = longer.points * (1, 1, 0)
    folds = np.sin(9 * azimuth(offsets) + 3 * noise(longer.points, (0.09, 0.09, 0.5))) * ease(down, 0.05, 0.8)
    fullness = flare * np.interp(unit(offsets)[:, 1], *_FULLNESS) * (down + 0.35 * (1 + folds) * down**0.5)
    longer = longer.at(longer.points + unit(offsets) * fullness[:, None])
    return longer.shaded(4 * flare * (0.3 - folds) * ease(down, 0, 0.3))


def lining(template: Template, legs: Piece, length: float) -> Piece:
    """Each leg's own, and dark: what is seen from below."""
    hem = template.joint("left_hip")[2] - length
    return legs.within(lambda p: hem + 0.012 - p[:, 2], lambda p: p[:, 2] - hem - 0.7 * length).made_of(Stuff.TIGHTS)


def _extruded(cloth: Piece, rim: np.ndarray, drop: float) -> Piece:
    ring, index = np.unique(rim, return_inverse=True)
    rows, (a, b) = round(drop / ROW), index.reshape(-1, 2).T
    numbers = np.vstack([ring, len(cloth.points) + np.arange(rows * len(ring)).reshape(rows, -1)])
    upper, lower = numbers[:-1], numbers[1:]
    corners = [[upper[:, b], upper[:, a], lower[:, a]], [upper[:, b], lower[:, a], lower[:, b]]]
    faces = np.concatenate([cloth.faces, *(np.stack(each, -1).reshape(-1, 3) for each in corners)])
    longer = cloth.picked(np.r_[: len(cloth.points), np.tile(ring, rows)], faces, np.full(len(faces), cloth.stuff[0]))
    drops = np.r_[np.zeros(len(cloth.points)), np.repeat(np.arange(1, rows + 1) * drop / rows, len(ring))]
    kept = np.where(drops[:, None] > 0, 1.0, longer.tint)
    return replace(longer, points=longer.points - np.outer(drops, UP), tint=kept)


def _following(cloth: Piece, legs: Piece, top: float) -> Piece:
    left = legs.only((legs.points[legs.faces, 0] > 0).all(1))
    folded, flip = one_side(cloth.points), np.array([-1.0, 1.0, 1.0])
    weights, modes = (left.nearby(folded, values, 12) for values in (left.weights, left.modes))
    share = np.clip(0.5 + cloth.points[:, :1] / (2 * HALF_GAP), 0, 1)
    weights = share * weights + (1 - share) * weights[:, OTHER_SIDE]
    modes = share[..., None] * modes + (1 - share[..., None]) * modes * flip
    new = ease(top - cloth.points[:, 2:], 0, 0.03)
    weights, modes = (
        cloth.weights + new * (weights - cloth.weights),
        cloth.modes + new[..., None] * (modes - cloth.modes),
    )
    return replace(cloth, weights=weights, modes=modes)
