"""Where a thing can be put down."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist

from ....core.numeric import UP, Floats, direction, length
from ....scene.furniture.probes import middles_of
from ....scene.types import Site

AROUND = 4.0  # metres searched round the person
SPACING = 0.09  # metres between the places tried
HEIGHTS = (0.3, 1.35)  # metres above the floor
BEST_HEIGHT = 0.85
FLAT = 0.004  # metres
MARGIN = 0.04  # metres of surface left round the thing
PIN_ABOVE, PIN_BELOW = 0.6, 0.05  # metres that a pin may be off its surface
OFFERED = 6


def surface_under(site: Site, pin: Floats) -> Floats | None:
    drop = float(site.field.cast(pin + PIN_BELOW * UP, pin - PIN_ABOVE * UP))
    return pin + (PIN_BELOW - drop) * UP if np.isfinite(drop) else None


def free_places(site: Site, spot: Floats, heading: float, size: Floats, taken: Sequence[Floats]) -> list[Floats]:
    """Level places with room for a thing of that size (3,), which are no seat or bed: the handiest first."""
    steps = np.arange(-AROUND, AROUND, SPACING)
    grid = np.stack(np.meshgrid(steps, steps, [HEIGHTS[1]]), -1).reshape(-1, 3)
    tops = spot + grid[(length(grid[:, :2]) < AROUND) & (length(grid[:, :2]) > 0.3)]
    drops = site.field.cast(tops, tops - np.ptp(HEIGHTS) * UP)
    places = (tops - np.nan_to_num(drops, posinf=0)[:, None] * UP)[np.isfinite(drops)]

    radius = length(size[:2]) / 2 + MARGIN
    rims = places[:, None] + radius * direction(np.linspace(0, 2 * np.pi, 6, endpoint=False))
    over = size[2] + 0.1
    places = places[(np.abs(site.field.cast(rims + over * UP, rims - UP * 0.02) - over) < FLAT).all(1)]
    for others, room in ((middles_of(site.seats), 0.36), (taken, 2 * radius + 0.05)):
        places = places[cdist(places, np.reshape(others, (-1, 3))).min(1, initial=np.inf) > room]
    for bed in site.beds:
        offsets = np.abs((places - bed.centre) @ direction(bed.heading + np.array([0, np.pi / 2])).T)
        places = places[(offsets > (bed.length / 2, bed.width / 2)).any(1)]

    handy = spot + 0.42 * direction(heading - 0.4)
    costs = length((places - handy)[:, :2]) + 1.5 * np.abs(places[:, 2] - spot[2] - BEST_HEIGHT)
    found: list[Floats] = []
    for place in places[np.argsort(costs)]:
        if len(found) < OFFERED and all(length(place - other) > 0.4 for other in found):
            found.append(place)
    return found
