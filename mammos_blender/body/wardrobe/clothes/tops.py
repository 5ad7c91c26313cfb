"""T-shirts, jumpers, shirts, jackets, coats and the bodices of dresses."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ....core.numeric import UP, Floats, ease
from ..piece import Piece, Stuff, join
from ..template import Template
from . import fronts
from .drape import ARM, along_limb, creased, hung, kept_off, limb, sloped_shoulders, widened
from .skirts import lengthened
from .trousers import above_waist

HIP, SEAT, THIGH = 0.01, -0.09, -0.24  # metres above the hip joints, at which tops end
_ARM_JOINTS = ("shoulder", "elbow", "wrist")


@dataclass(frozen=True)
class Top:
    sleeve: float  # 0 ends at the shoulder, 1 at the elbow, 2 at the wrist
    cuff: float  # metres
    hem: float | None  # None when tucked in
    front: Callable[[Template, Piece], list[Piece]] = fronts.crew_neck  # gives the cloth too
    room: float = 0.008  # metres of ease round the trunk
    ribbed: bool = False  # the cuffs and the hem draw in
    scoop: float = 0.0  # metres by which the neck is cut lower in front
    weave: str = "knit"


TOPS = {
    "t-shirt": Top(0.58, 0.018, HIP),
    "polo": Top(0.62, 0.022, HIP, partial(fronts.buttoned, buttons=2)),
    "jumper": Top(1.97, 0.045, HIP, room=0.012, ribbed=True),
    "shirt": Top(1.96, 0.05, None, fronts.buttoned, weave="plain"),
    "rolled shirt": Top(1.3, 0.04, None, fronts.buttoned, weave="plain"),
    "jacket": Top(1.96, 0.03, HIP, fronts.worn_open, room=0.012, weave="twill"),
    "hoodie": Top(1.97, 0.045, HIP, fronts.hooded, room=0.016, ribbed=True),
    "blouse": Top(1.45, 0.02, None, scoop=0.04, weave="plain"),
    "dress": Top(0.5, 0.012, None, room=0.003, scoop=0.04, weave="plain"),
    "suit": Top(1.95, 0.0, SEAT, fronts.with_lapels, room=0.01, weave="twill"),
    "coat": Top(1.97, 0.05, THIGH, fronts.double_breasted, room=0.016, weave="twill"),
}


def above_neckline(template: Template, points: Floats, scoop: float = 0.0) -> Floats:
    """Roughly metres outside a crew neck, which dips at the front and rises over the shoulders."""
    x, y, z = (points - template.joint("neck")).T
    crew = z + (-0.002 if template.female else 0.008) - 0.5 * y - 25 * np.maximum(abs(x) - 0.05 - scoop / 3, 0) ** 2
    return crew + scoop * (0.3 + 0.7 * ease(y, 0.02, -0.06)) * ease(abs(x), 0.13, 0.0)


def past_cuff(template: Template, piece: Piece, top: Top) -> Floats:
    """Roughly metres beyond the end of the sleeve, and far negative off the arm."""
    station, _ = along_limb(piece.points, limb(template, *_ARM_JOINTS))
    return np.where(piece.held_by(*ARM) > 0.3, 0.25 * (station - top.sleeve), -1)


def make_top(template: Template, suit: Piece, trousers: Piece, top: Top) -> Piece:
    cloth, neckline = _draped(template, suit, trousers, top), partial(above_neckline, template, scoop=top.scoop)
    to_opening = -np.maximum(past_cuff(template, cloth, top), neckline(cloth.points))
    cloth = kept_off(cloth, template.group("body"), 0.005, ease(to_opening, 0.08, 0.03))
    cloth = cloth.cut(past_cuff(template, cloth, top)).within(neckline)
    if top.hem is None:
        cloth = cloth.within(lambda p: -above_waist(template, p) - 0.02)
    else:
        cloth = cloth.cut(template.joint("left_hip")[2] + HIP - cloth.points[:, 2])
        if top.hem < HIP:
            cloth = lengthened(template, cloth, trousers, -top.hem, 0.016, 0.004 - 0.05 * top.hem)
    cloth = _seamed(template, cloth)

    bands = [cloth.cut(-past_cuff(template, cloth, top) - top.cuff)] if top.cuff else []
    if top.ribbed:
        bands.append(cloth.cut(cloth.points[:, 2] - cloth.points[:, 2].min() - 0.045))
    return join([*map(fronts.trim, bands), *top.front(template, cloth)])


def _seamed(template: Template, cloth: Piece) -> Piece:
    """Over the shoulders, down the sides and along the sleeves; and round the armholes."""
    shoulder, offsets = template.joint("left_shoulder"), along_limb(cloth.points, limb(template, *_ARM_JOINTS))[1]
    arm, behind = ease(cloth.held_by(*ARM), 0.3, 0.8), cloth.points[:, 1] - shoulder[1]
    cloth = cloth.seamed(behind + arm * (offsets[:, 1] - behind) - 0.004)
    return cloth.seamed(cloth.held_by(*ARM) - 0.45)


def _draped(template: Template, suit: Piece, trousers: Piece, top: Top) -> Piece:
    hip, shoulder = template.joint("left_hip")[2], template.joint("left_shoulder")[2]
    cloth = suit.only(suit.points[suit.faces, 2].max(1) > hip - 0.04).made_of(Stuff.TOP)
    z, arm = cloth.points[:, 2], cloth.held_by(*ARM)
    trunk = ease(arm, 0.4, 0.05) * ease(shoulder - z, 0.0, 0.11)
    cloth = hung(cloth, trunk, shoulder, hip - 0.04, taper=0.2 if template.female else 0.12, room=top.room)

    station, offsets = along_limb(cloth.points, limb(template, *_ARM_JOINTS))
    radius = np.interp(station, [0.3, 1, 1.6, 1.9], [0.053, 0.051, 0.044, 0.026 if top.ribbed else 0.032])
    sleeve = ease(arm, 0.6, 0.95) * ease(station, 0.15, 0.55)
    cloth = widened(cloth, offsets, radius * (0.88 if template.female else 1) + top.room / 2 - 0.004, sleeve)
    cloth = sloped_shoulders(cloth.at(cloth.blurred(cloth.points, 8)), template)

    points, low = cloth.points, trunk * ease(z, shoulder - 0.12, hip + 0.12)
    slanted = points + np.outer(0.6 * abs(points[:, 0]), UP)
    round_arm = np.c_[0.25 * station + 0.4 * offsets[:, 1], offsets[:, 0] + points[:, 0] / 9, offsets[:, 2]]
    cloth = creased(
        cloth,
        (0.016 * low, points, (0.055, 0.055, 0.28)),
        (0.005 * trunk + 0.005 * low, slanted, (0.14, 0.14, 0.05)),
        (sleeve * (0.005 + 0.01 * ease(abs(station - 1.1), 0.6, 0)), round_arm, (0.04, 0.07, 0.07)),
    )

    # Near the waist the top lies a set distance from the trousers: inside them when tucked, or else just clear.
    height, up = trousers.height_of(cloth.points)
    waist = above_waist(template, cloth.points)
    if top.hem is None:
        lift = (-0.004 - height) * ease(waist, 0.05, 0.0)
    else:
        snug = ease(z - hip - top.hem, 0.08, 0.035) if top.ribbed else 0.0
        lift = np.where(height > 0.009, snug, 1) * (0.009 - height) * ease(waist, 0.03, 0)
    return cloth.at(cloth.points + cloth.blurred(up * (lift * (arm < 0.1))[:, None], 2))
