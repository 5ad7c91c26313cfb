"""T-shirts, jumpers, shirts and jackets."""

from dataclasses import dataclass

import numpy as np

from ...core.numeric import UP, Floats, ease, length
from .drape import ARM, along_limb, creased, hung, kept_off, sloped_shoulders, widened
from .forms import azimuth, on_front, one_side, outwards, sheet, tube
from .piece import Piece, Stuff, join
from .template import Template
from .trousers import above_waist


@dataclass(frozen=True)
class Top:
    sleeve: float  # 0 ends at the shoulder, 1 at the elbow, 2 at the wrist
    cuff: float  # metres
    hem: float | None  # metres above the hip joints, or None when tucked in
    room: float = 0.008  # metres of ease round the trunk
    ribbed: bool = False  # the cuffs and the hem draw in
    buttons: int = 0  # a buttoned top has a collar
    open: bool = False  # worn open over a T-shirt


TOPS = {
    "t-shirt": Top(sleeve=0.58, cuff=0.018, hem=0.015),
    "polo": Top(sleeve=0.62, cuff=0.022, hem=0.02, buttons=2),
    "jumper": Top(sleeve=1.97, cuff=0.045, hem=0.02, room=0.012, ribbed=True),
    "shirt": Top(sleeve=1.96, cuff=0.05, hem=None, buttons=6),
    "rolled shirt": Top(sleeve=1.3, cuff=0.04, hem=None, buttons=6),
    "jacket": Top(sleeve=1.96, cuff=0.03, hem=0.0, room=0.012, open=True),
}
_BUTTON_SPACING = 0.07  # metres


def above_neckline(template: Template, points: Floats) -> Floats:
    """Roughly metres outside a crew neck, which dips at the front and rises over the shoulders."""
    x, y, z = (points - template.joint("neck")).T
    return z + (-0.002 if template.female else 0.008) - 0.5 * y - 25 * np.maximum(abs(x) - 0.05, 0) ** 2


def past_cuff(template: Template, piece: Piece, top: Top) -> Floats:
    """Roughly metres beyond the end of the sleeve, and far negative off the arm."""
    station, _ = along_limb(piece.points, _arm(template))
    return np.where(piece.held_by(*ARM) > 0.3, 0.25 * (station - top.sleeve), -1)


def make_top(template: Template, suit: Piece, trousers: Piece, top: Top) -> Piece:
    cloth = _draped(template, suit, trousers, top)
    to_opening = -np.maximum(past_cuff(template, cloth, top), above_neckline(template, cloth.points))
    cloth = kept_off(cloth, template.group("body"), 0.005, ease(to_opening, 0.08, 0.03))
    cloth = cloth.cut(past_cuff(template, cloth, top)).within(lambda p: above_neckline(template, p))
    if top.hem is None:
        cloth = cloth.within(lambda p: -above_waist(template, p) - 0.02)
    else:
        cloth = cloth.cut(template.joint("left_hip")[2] + top.hem - cloth.points[:, 2])

    cuffs = cloth.cut(-past_cuff(template, cloth, top) - top.cuff)
    trims = [cuffs]
    if top.ribbed:
        trims.append(cloth.cut(cloth.points[:, 2] - cloth.points[:, 2].min() - 0.045))
    if not (top.buttons or top.open):
        trims.append(cloth.cut(_from_neckline(template, cloth) - 0.016))
    pieces = [trim.raised(0.002).made_of(Stuff.TRIM).hemmed(0.003) for trim in trims]
    if top.open:
        return join([*pieces, *_opened(template, cloth)])
    if top.buttons:
        pieces += [_collar(template, cloth, gap=0.1), *_placket(template, cloth, top.buttons)]
    return join([*pieces, cloth.hemmed(0.008)])


def _arm(template: Template) -> list[Floats]:
    return [template.joint(f"left_{name}") for name in ("shoulder", "elbow", "wrist")]


def _draped(template: Template, suit: Piece, trousers: Piece, top: Top) -> Piece:
    hip, shoulder = template.joint("left_hip")[2], template.joint("left_shoulder")[2]
    cloth = suit.only(suit.points[suit.faces, 2].max(1) > hip - 0.04).made_of(Stuff.TOP)
    z, arm = cloth.points[:, 2], cloth.held_by(*ARM)
    trunk = ease(arm, 0.4, 0.05) * ease(shoulder - z, 0.0, 0.11)
    cloth = hung(cloth, trunk, shoulder, hip - 0.04, taper=0.2 if template.female else 0.12, room=top.room)

    station, offsets = along_limb(cloth.points, _arm(template))
    radius = np.interp(station, [0.3, 1, 1.6, 1.9], [0.053, 0.051, 0.044, 0.026 if top.ribbed else 0.032])
    sleeve = ease(arm, 0.6, 0.95) * ease(station, 0.15, 0.55)
    cloth = widened(cloth, offsets, radius * (0.88 if template.female else 1), sleeve)
    cloth = sloped_shoulders(cloth.at(cloth.blurred(cloth.points, 8)), template)

    points, low = cloth.points, trunk * ease(z, shoulder - 0.12, hip + 0.12)
    slanted = points + np.outer(0.6 * abs(points[:, 0]), UP)
    round_arm = np.c_[0.25 * station + 0.4 * offsets[:, 1], offsets[:, 0] + points[:, 0] / 9, offsets[:, 2]]
    cloth = creased(
        cloth,
        (0.012 * low, points, (0.055, 0.055, 0.28)),
        (0.003 * trunk + 0.004 * low, slanted, (0.14, 0.14, 0.05)),
        (sleeve * (0.004 + 0.007 * ease(abs(station - 1.1), 0.6, 0)), round_arm, (0.04, 0.07, 0.07)),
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


def _neckline(template: Template, cloth: Piece) -> Floats:
    edge = cloth.points[np.unique(cloth.border)]
    return edge[length(edge - template.joint("neck")) < 0.15]


def _from_neckline(template: Template, cloth: Piece) -> Floats:
    return length(cloth.points[:, None] - _neckline(template, cloth)).min(1)


def _collar(template: Template, cloth: Piece, gap: float) -> Piece:
    """Stands up from the neckline and folds down to two points, `gap` radians either side of the front."""
    edge = _neckline(template, cloth)
    centre = (edge.min(0) + edge.max(0)) / 2
    angle = np.linspace(gap, 2 * np.pi - gap, 41)
    base = np.stack([np.interp(angle, azimuth(edge - centre), axis, period=2 * np.pi) for axis in edge.T], -1)
    out, tip = outwards(angle), ease(abs(angle - np.pi), np.pi - gap - 1.1, np.pi - gap)[:, None]
    fold = base + UP * (0.024 - 0.016 * tip) - 0.002 * out
    spread = tip * np.sign(base[:, :1]) * (0.024, 0, 0)
    rim = base + 0.018 * out - UP * (0.008 + 0.034 * tip) + spread
    for _ in range(3):
        height, up = cloth.height_of(rim)
        rim += up * (0.005 - height)[:, None]
    middle = (rim + fold) / 2 + 0.004 * out + 0.002 * UP
    rows = np.stack([rim, middle, fold + 0.004 * out, fold - 0.001 * out, base - 0.003 * (out + UP)])
    return cloth.carrying(*sheet(rows), Stuff.TRIM).hemmed(0.004)


def _placket(template: Template, cloth: Piece, buttons: int) -> list[Piece]:
    edge = _neckline(template, cloth)
    throat = edge[edge[:, 2].argmin()]
    heights = throat[2] - 0.03 - _BUTTON_SPACING * np.arange(buttons)
    heights = heights[heights > cloth.points[:, 2].min() + 0.04]
    front = cloth.only(cloth.normals[cloth.faces, 1].max(1) < 0)
    end = heights[-1] - (0.03 if buttons < 3 else _BUTTON_SPACING + 0.04)
    strip = front.within(lambda p: p[:, 0] - 0.014, lambda p: -p[:, 0] - 0.014, lambda p: end - p[:, 2])
    centres = on_front(strip, np.zeros(len(heights)), heights)
    studs = tube(centres[:, None] - np.outer([0.002, 0.0045, 0.005], (0, 1, 0)), [0.005, 0.0045, 0.0], UP, 8)
    return [
        strip.raised(0.002).made_of(Stuff.TRIM).hemmed(0.002),
        strip.carrying(*sheet(studs, closed=True), Stuff.IVORY).shaded(0.3),
    ]


def _opened(template: Template, cloth: Piece) -> list[Piece]:
    """A jacket's two fronts and its collar, and the strip of T-shirt between them."""
    neck = template.joint("neck")

    def from_opening(points: Floats) -> Floats:
        x, y, z = (one_side(points) - neck).T
        return x - np.interp(z, [-0.55, -0.3, -0.05], [0.06, 0.036, 0.052]) + 3 * np.maximum(y + 0.02, 0)

    shirt = cloth.within(lambda p: from_opening(p) - 0.02).made_of(Stuff.UNDERSHIRT)
    jacket = cloth.raised(0.008 * ease(from_opening(cloth.points), 0.1, 0.03))
    fronts = jacket.within(lambda p: -from_opening(p))
    facing = fronts.within(lambda p: from_opening(p) - 0.022, lambda p: p[:, 2] - neck[2] + 0.06)
    return [
        shirt.hemmed(0.008),
        fronts.hemmed(0.008),
        facing.raised(0.002).made_of(Stuff.TRIM).hemmed(0.002),
        _collar(template, jacket, gap=0.85),
    ]
