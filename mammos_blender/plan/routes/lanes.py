"""Lines for people who go the same way: side by side where there is room, and one behind the other elsewhere."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, minimum_filter1d

from ...core.numeric import UP, Floats, ease, length, unit
from ..floor.cell_lookup import Ground
from ..floor.traffic import Discs
from .pacing import distances_along

SAMPLE = 0.1  # metres along the way
ABREAST = 0.8  # metres between two who walk side by side
ASIDE = 0.05 * np.arange(-20, 21)  # metres to the left at which the floor is looked at
ROOM, GAP = 0.3, 0.06  # metres from a lane to the scenery, and of air to people at rest
AHEAD = 13  # samples over which a narrow place holds, and a wide one has to


def evenly(points: Floats) -> Floats:
    along = distances_along(points)
    even = np.arange(0, along[-1] + 1e-6, SAMPLE)
    return np.stack([np.interp(even, along, axis) for axis in points.T], -1)


def leftwards(spine: Floats) -> Floats:
    return unit(np.cross(UP, gaussian_filter1d(np.gradient(spine, axis=0), 4, axis=0, mode="nearest")))


def lanes_along(spine: Floats, ground: Ground, parked: Discs) -> tuple[Floats, Floats]:
    """The left one and the right one, beside an even line (P, 3) that one person can walk."""
    left, middle = leftwards(spine), len(ASIDE) // 2
    probes = (spine[:, None] + ASIDE[:, None] * left[:, None]).reshape(-1, 3)
    room, height = ground.nearest(probes)
    free = (room >= ROOM) & (parked.gap(probes) > GAP) & (np.abs(height - probes[:, 2]) < 0.2)
    free = free.reshape(len(spine), -1)
    halves = free[:, middle + 1 :], free[:, middle - 1 :: -1]
    to_left, to_right = (minimum_filter1d(np.cumprod(half, 1).sum(1) * ASIDE[middle + 1], AHEAD) for half in halves)
    wide = maximum_filter1d(minimum_filter1d(ease(to_left + to_right, 0.88 * ABREAST, 0.94 * ABREAST), AHEAD), AHEAD)
    half = np.minimum(ABREAST, to_left + to_right) / 2 * wide
    centre = np.clip(0, half - to_right, to_left - half)
    first, second = (gaussian_filter1d(centre + side * half, AHEAD / 4)[:, None] * left + spine for side in (1, -1))
    return first, second


def metres_along(spine: Floats, points: Floats) -> Floats:
    """How far along an even line each point is level with it. Before its start that is negative."""
    nearest, ahead = length(points[:, None] - spine).argmin(1), np.cross(leftwards(spine), UP)
    return SAMPLE * nearest + ((points - spine[nearest]) * ahead[nearest]).sum(-1)
