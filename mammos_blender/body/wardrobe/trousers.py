"""Trousers, with a belt for when the top is tucked in."""

import numpy as np

from ...core.numeric import Floats, ease
from .drape import ARM, along_limb, creased, hung, widened
from .forms import blob, noise, one_side
from .piece import Piece, Stuff, join
from .template import Template

CUTS = {"slim": (0.084, 0.061, 0.058, 0.047), "straight": (0.091, 0.072, 0.066, 0.057)}  # metres; see _STATIONS
_STATIONS = (0.3, 1.0, 1.4, 2.0)  # thigh, knee, calf and ankle, where a cut gives the leg's least radius
BELT = 0.032  # metres wide


def above_waist(template: Template, points: Floats) -> Floats:
    """Metres above the top of the waistband, which dips at the front."""
    return points[:, 2] - template.joint("left_hip")[2] - (0.115 if template.female else 0.09) - 0.1 * points[:, 1]


def trousers(template: Template, suit: Piece, cut: str) -> Piece:
    leg = [template.joint(f"left_{name}") for name in ("hip", "knee", "ankle")]
    hip, _, ankle = leg
    cloth = suit.only(suit.held_by(*ARM)[suit.faces].max(1) < 0.1).within(
        lambda p: p[:, 2] - hip[2] - 0.17,
        lambda p: ankle[2] + 0.02 - p[:, 2],
    )
    seat = ease(cloth.points[:, 2] - hip[2], -0.09, -0.01)
    cloth = hung(cloth, seat, hip[2] + 0.14, hip[2] - 0.1, taper=0.5, room=0.0)
    cloth = cloth.at(cloth.blurred(cloth.points, 6))
    station, offsets = along_limb(cloth.points, leg)
    radius = np.interp(station, _STATIONS, CUTS[cut]) * (0.93 if template.female else 1)
    cloth = widened(cloth, offsets, radius, ease(station, 0.2, 0.55))
    points = cloth.blurred(cloth.points, 1)
    points[:, 1] += ease(station, 1.5, 2) * 0.25 * offsets[:, 1]  # room for heel and instep
    points[:, 2] -= ease(station, 1.5, 1.95) * (0.034 + 0.25 * offsets[:, 1])  # the hem breaks over the shoe
    cloth = cloth.at(points)

    slanted = points + np.outer(0.5 * offsets[:, 1] - 0.4 * abs(points[:, 0]), (0, 0, 1))
    cloth = creased(
        cloth,
        (0.009 * ease(station, 0.1, 0.5), points, (0.05, 0.05, 0.3)),
        (0.01 * ease(abs(station - 1), 0.3, 0) + 0.012 * ease(station, 1.5, 1.85), slanted, (0.09, 0.09, 0.045)),
        (
            0.005 * blob(one_side(points), np.add(hip, (-0.03, -0.08, -0.06)), (0.08, 0.08, 0.06)),
            slanted,
            (0.1, 0.1, 0.03),
        ),
    )
    worn = ease(cloth.normals[:, 1], -0.3, -1) * ease(abs(station - 0.7), 0.7, 0.1)
    return cloth.shaded(0.05 * noise(points, (0.04, 0.04, 0.1)) - 0.18 * worn).made_of(Stuff.TROUSERS)


def _pockets(template: Template, cloth: Piece) -> Piece:
    x, _, z = template.joint("left_hip")
    seat = cloth.only((cloth.points[cloth.faces, 1] > 0.02).all(1)).within(
        lambda p: p[:, 2] - z - 0.01,
        lambda p: abs(abs(p[:, 0]) - 0.8 * x) - 0.047,
        lambda p: z - 0.09 + 0.35 * abs(abs(p[:, 0]) - 0.8 * x) - p[:, 2],
    )
    return seat.raised(0.002).shaded(0.08).hemmed(0.002)


def under_top(template: Template, cloth: Piece, hem: float) -> Piece:
    """Only what shows below a loose top, and a little more that draws in beneath it."""
    cloth = cloth.cut(cloth.points[:, 2] - hem - 0.035)
    cloth = cloth.raised(-0.012 * ease(cloth.points[:, 2] - hem, 0, 0.035))
    return join([cloth.hemmed(0.012), _pockets(template, cloth)])


def belted(template: Template, cloth: Piece) -> Piece:
    cloth = cloth.within(lambda p: above_waist(template, p))
    belt = cloth.within(lambda p: above_waist(template, p) + 0.004, lambda p: -above_waist(template, p) - BELT)
    buckle = belt.within(lambda p: p[:, 1], lambda p: p[:, 0] - 0.02, lambda p: -p[:, 0] - 0.02)
    return join(
        [
            cloth.hemmed(0.012),
            _pockets(template, cloth),
            belt.raised(0.004).made_of(Stuff.LEATHER).hemmed(0.004),
            buckle.raised(0.007).made_of(Stuff.IVORY).shaded(0.5).hemmed(0.004),
        ]
    )
