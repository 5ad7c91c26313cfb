"""Swinging a foot round the leg of a chair, where the straight way from print to print would strike it."""

from collections.abc import Sequence

import numpy as np

from ...core.numeric import UP, Floats, ease, unit
from .approaches import Tight
from .contacts import bow_share

BOWS = np.array([0, 0.03, -0.03, 0.06, -0.06, 0.09, -0.09, 0.12, -0.12])  # metres to the left
RELUCTANCE = 40.0  # harm that a bow has to save for each metre
ACROSS = np.array([-0.045, -0.02, 0.0, 0.02, 0.045])  # metres from the middle of a shin
HARM = np.array([1, 3, 4, 3, 1])  # of being struck there
HEIGHTS = np.array([0.1, 0.2, 0.3])[:, None, None]  # metres up it
SLANT = np.array([0.0, 0.17, 0.34])[:, None, None]  # there, the share of the way from the ankle to under the hips
SWING = np.linspace(0.15, 0.85, 6)


def bows_round_legs(places: Floats, plants: Floats, lifts: Floats, track: Floats, tight: Sequence[Tight]) -> Floats:
    """A GroundProfile's `bow`, for one foot's prints (S, 3) along the body's track (T, 3)."""
    bows = np.zeros_like(places)
    for each in tight:
        for row in np.flatnonzero(each.holds(plants[1:])):
            stride = places[row + 1] - places[row]
            left = np.cross(UP, unit(stride))
            aside = (BOWS[:, None] * bow_share(SWING))[:, None, None, :, None] * left
            ankles = places[row] + ease(SWING)[:, None] * stride + aside
            hips = track[np.interp(SWING, (0, 1), (lifts[row], plants[row + 1])).astype(int).clip(0, len(track) - 1)]
            shins = ankles + SLANT * (hips - ankles) + HEIGHTS * UP + ACROSS[:, None, None, None] * left
            strikes = np.isfinite(each.ground.cast(shins[..., :-1, :], shins[..., 1:, :])).any(-1).sum(-1) @ HARM
            bows[row] = BOWS[(strikes + RELUCTANCE * np.abs(BOWS)).argmin()] * left
    return bows
