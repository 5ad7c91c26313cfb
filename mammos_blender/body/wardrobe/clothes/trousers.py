"""Trousers, shorts and skirts, with a belt for when the top is tucked in."""

from dataclasses import dataclass

import numpy as np

from ....core.numeric import Floats, ease
from ..forms import blob, noise, one_side
from ..piece import Piece, Stuff, join
from ..template import Template
from .drape import ARM, along_limb, creased, hung, limb, widened
from .skirts import lengthened, lining

_STATIONS = (0.3, 1.0, 1.4, 2.0)  # thigh, knee, calf and ankle
LEG = ("hip", "knee", "ankle")
BELT = 0.032  # metres wide


@dataclass(frozen=True)
class Cut:
    radii: tuple[float, float, float, float]  # metres; the leg's least, at _STATIONS
    ends: float | None = None  # of the way from the hip down to the knee; None over the shoe
    flare: float | None = None  # metres; of a skirt


_CLOSE = (0.07, 0.05, 0.05, 0.03)
CUTS = {
    "slim": Cut((0.084, 0.061, 0.058, 0.047)),
    "straight": Cut((0.091, 0.072, 0.066, 0.057)),
    "shorts": Cut((0.09, 0.076, 0.066, 0.057), ends=0.83),
    "skirt": Cut(_CLOSE, ends=0.92, flare=0.028),
    "pencil skirt": Cut(_CLOSE, ends=0.88, flare=0.004),
}


def hem_of(template: Template, cut: Cut) -> float:
    """Metres under the hips."""
    return (cut.ends or 2) * (template.joint("left_hip")[2] - template.joint("left_knee")[2])


def above_waist(template: Template, points: Floats) -> Floats:
    """Metres above the top of the waistband, which dips at the front."""
    return points[:, 2] - template.joint("left_hip")[2] - (0.115 if template.female else 0.09) - 0.1 * points[:, 1]


def trouser_legs(template: Template, suit: Piece, cut: Cut) -> Piece:
    """Full length and without seams, whatever the cut."""
    leg = limb(template, *LEG)
    hip, _, ankle = leg
    cloth = suit.only(suit.held_by(*ARM)[suit.faces].max(1) < 0.1).within(
        lambda p: p[:, 2] - hip[2] - 0.17,
        lambda p: ankle[2] + 0.02 - p[:, 2],
    )
    seat = ease(cloth.points[:, 2] - hip[2], -0.09, -0.01)
    cloth = hung(cloth, seat, hip[2] + 0.14, hip[2] - 0.1, taper=0.5, room=0.0)
    cloth = cloth.at(cloth.blurred(cloth.points, 6))
    station, offsets = along_limb(cloth.points, leg)
    radius = np.interp(station, _STATIONS, cut.radii) * (0.93 if template.female else 1)
    cloth = widened(cloth, offsets, radius, ease(station, 0.2, 0.55))
    points = cloth.blurred(cloth.points, 1)
    points[:, 1] += ease(station, 1.5, 2) * 0.25 * offsets[:, 1]  # room for heel and instep
    points[:, 2] -= ease(station, 1.5, 1.95) * (0.034 + 0.25 * offsets[:, 1])  # the hem breaks over the shoe
    cloth = cloth.at(points)

    slanted = points + np.outer(0.5 * offsets[:, 1] - 0.4 * abs(points[:, 0]), (0, 0, 1))
    loose = float(cut.flare is None)
    cloth = creased(
        cloth,
        (loose * 0.012 * ease(station, 0.1, 0.5), points, (0.05, 0.05, 0.3)),
        (
            loose * (0.012 * ease(abs(station - 1), 0.3, 0) + 0.014 * ease(station, 1.5, 1.85)),
            slanted,
            (0.09, 0.09, 0.045),
        ),
        (
            0.005 * blob(one_side(points), np.add(hip, (-0.03, -0.08, -0.06)), (0.08, 0.08, 0.06)),
            slanted,
            (0.1, 0.1, 0.03),
        ),
    )
    worn = ease(cloth.normals[:, 1], -0.3, -1) * ease(abs(station - 0.7), 0.7, 0.1)
    return cloth.shaded(0.05 * noise(points, (0.04, 0.04, 0.1)) - 0.18 * loose * worn).made_of(Stuff.TROUSERS)


def sewn(template: Template, legs: Piece, cut: Cut) -> Piece:
    hip, hem = template.joint("left_hip")[2], hem_of(template, cut)
    if cut.flare is not None:
        cloth = lengthened(template, legs.within(lambda p: hip + 0.01 - p[:, 2]), legs, hem, 0.006, cut.flare)
        return cloth.seamed(cloth.points[:, 1])
    cloth = legs.within(lambda p: hip - hem - p[:, 2]) if cut.ends else legs
    cloth = cloth.seamed(along_limb(cloth.points, limb(template, *LEG))[1][:, 1] + 0.005)
    return cloth.seamed(cloth.points[:, 0] - 1e-4)


def worn(template: Template, legs: Piece, cloth: Piece, cut: Cut, hem: float | None) -> Piece:
    """Under a top that ends `hem` metres above the hips, or is tucked in."""
    hip = template.joint("left_hip")[2]
    if hem is None:
        cloth = cloth.within(lambda p: above_waist(template, p))
        parts = _belt(template, cloth)
    else:  # only what shows, and a little more that draws in beneath the top
        cloth, parts = cloth.cut(cloth.points[:, 2] - hip - hem - 0.028), []
        cloth = cloth.raised(-0.017 * ease(cloth.points[:, 2] - hip - hem, -0.008, 0.026))
    if cut.flare is not None:
        parts.append(lining(template, legs, hem_of(template, cut)).raised(-0.002))
    elif hem is None or hem >= 0:
        parts.append(_pockets(template, cloth))
    return join([cloth.hemmed(0.012 if cut.flare is None else 0.004), *parts])


def _pockets(template: Template, cloth: Piece) -> Piece:
    x, _, z = template.joint("left_hip")
    seat = cloth.only((cloth.points[cloth.faces, 1] > 0.02).all(1)).within(
        lambda p: p[:, 2] - z - 0.01,
        lambda p: abs(abs(p[:, 0]) - 0.8 * x) - 0.047,
        lambda p: z - 0.09 + 0.35 * abs(abs(p[:, 0]) - 0.8 * x) - p[:, 2],
    )
    return seat.raised(0.002).shaded(0.08)


def _belt(template: Template, cloth: Piece) -> list[Piece]:
    belt = cloth.within(lambda p: above_waist(template, p) + 0.004, lambda p: -above_waist(template, p) - BELT)
    buckle = belt.within(lambda p: p[:, 1], lambda p: p[:, 0] - 0.02, lambda p: -p[:, 0] - 0.02)
    return [
        belt.raised(0.004).made_of(Stuff.LEATHER).hemmed(0.004),
        buckle.raised(0.007).made_of(Stuff.IVORY).shaded(0.5).hemmed(0.004),
    ]
