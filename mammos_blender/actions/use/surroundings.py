"""What is in the way of somebody's arms. A chair that they have pulled out is no longer where the scene has it."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...body.passage import Load
from ...core.numeric import Floats, length
from ...core.remembering import remembered
from ...plan.types import Anchor
from ...scene.field.patches import around
from ...scene.types import FIELD_RANGE, Field, Site

NEAR_CHAIR = 0.8  # metres from its middle, within which a ray may begin in it or before it
LONGEST_RAY = 0.9  # metres


@dataclass(frozen=True, eq=False)
class _Vacated:
    """Rays go through the places of those chairs. Nothing that acts asks for distances."""

    whole: Field
    patches: tuple[tuple[Floats, Field], ...]  # the middle of each chair, and its neighbourhood without it

    def cast(self, starts: Floats, ends: Floats) -> Floats:
        starts, ends = np.broadcast_arrays(starts, ends)
        hits = np.array(self.whole.cast(starts, ends))
        nearest = np.array([length(starts - middle) for middle, _ in self.patches])
        for (_, patch), gaps in zip(self.patches, nearest, strict=True):
            if (again := np.isfinite(hits) & (gaps < NEAR_CHAIR) & (gaps == nearest.min(0))).any():
                hits[again] = patch.cast(starts[again], ends[again])
        return hits

    def distance(self, points: Floats, within: ArrayLike = FIELD_RANGE) -> Floats:
        return self.whole.distance(points, within)

    def nearest(self, points: Floats, within: float) -> tuple[Floats, Floats]:
        return self.whole.nearest(points, within)


def surroundings(site: Site, anchors: Iterable[Anchor]) -> Field:
    chairs = dict.fromkeys(anchor.routine.moves for anchor in anchors if anchor.routine and anchor.routine.moves)
    return _Vacated(site.field, tuple(_without(site, loads) for loads in chairs)) if chairs else site.field


@remembered
def _without(site: Site, loads: tuple[Load, ...]) -> tuple[Floats, Field]:
    geometry = site.geometry
    own = geometry.carried(loads)
    corners = geometry.corners(own)
    middle, reach = (corners.min((0, 1)) + corners.max((0, 1))) / 2, NEAR_CHAIR + LONGEST_RAY
    (west, east), (south, north) = geometry.in_plan - middle[:2, None, None]
    near = (west < reach) & (east > -reach) & (south < reach) & (north > -reach)
    others = near & ~own & ~geometry.owned_by(geometry.marked("keep_out"))
    return middle, around(geometry.corners(others), middle[None], np.array([reach]))
