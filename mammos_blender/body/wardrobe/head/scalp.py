"""The skull that hair grows on. Lengths are metres from between the eyes."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.spatial import KDTree

from ....core.numeric import UP, Floats, ease, length, unit
from ...skeleton import JOINT
from ..forms import azimuth, one_side, outwards, sheet
from ..makehuman import target
from ..piece import Piece, Stuff
from ..template import Template

SKULL = np.array([0.0, 0.075, 0.015])  # its centre
HAIRLINE = (  # degrees from the front, and the height there: forehead, temple, sideburn, round the ear, nape
    (0, 22, 38, 52, 64, 76, 84, 92, 106, 118, 142, 180),
    (0.056, 0.057, 0.052, 0.03, 0.006, -0.02, -0.016, 0.008, 0.006, -0.02, -0.058, -0.068),
)


def below_hairline(template: Template, points: Floats) -> Floats:
    at = one_side(points) - template.between_eyes
    return np.interp(np.degrees(azimuth(at - SKULL)), *HAIRLINE) - at[:, 2] + 0.03 * ear_share(template, points)


def ear_share(template: Template, points: Floats) -> Floats:
    return template.whole.nearby(one_side(points), _ear())


@cache
def _ear() -> Floats:
    """A target that moves the ear tells which vertices belong to it."""
    moved = length(target("ears/l-ear-trans-up"))
    return ease(moved / moved.max(), 0.6, 0.95)


@dataclass(frozen=True, eq=False)
class Head:
    """The skull without its ears, seen from its centre."""

    template: Template
    scalp: Piece
    centre: Floats
    bearings: KDTree  # of the direction to each of the scalp's points

    def surface(self, directions: Floats, above: Floats | float = 0.0) -> Floats:
        distance, index = self.bearings.query(unit(directions), 8)
        share = 1 / (distance + 0.02) ** 2
        radius = (length(self.scalp.points - self.centre)[index] * share).sum(-1) / share.sum(-1)
        return self.centre + unit(directions) * (radius + above)[..., None]

    def towards(self, bearing: Floats, height: Floats) -> Floats:
        """The direction of the scalp at this azimuth and height."""
        reach = np.full(len(bearing), 0.08)
        for _ in range(4):
            direction = outwards(bearing) * reach[:, None] + np.outer(height - SKULL[2], UP)
            reach = length((self.surface(direction) - self.centre)[:, :2])
        return unit(direction)

    def wearing(self, grid: Floats, stuff: Stuff = Stuff.HAIR) -> Piece:
        return self.scalp.carrying(*sheet(grid), stuff, neighbours=12).fixed_to(JOINT["head"])


def head_of(template: Template) -> Head:
    body, centre = template.group("body"), template.between_eyes + SKULL
    at = body.points - template.between_eyes
    near_hair = (below_hairline(template, body.points) < 0.05) & (length(at - SKULL) < 0.16)
    outside = ((body.points - centre) * body.normals).sum(1) > 0.04
    off_eyes = length(one_side(at) - (0.03, 0, 0)) > 0.03
    keep = near_hair & outside & (ear_share(template, body.points) < 0.05) & off_eyes
    scalp = body.only(keep[body.faces].all(1)).subdivided()
    return Head(template, scalp, centre, KDTree(unit(scalp.points - centre)))
