"""How a top is finished at the neck and down the front. Each gives the hemmed cloth, and what is sewn on to it."""

import numpy as np

from ....core.numeric import UP, Floats, ease, length
from ..forms import azimuth, noise, on_front, one_side, outwards, sheet, tube
from ..piece import Piece, Stuff
from ..template import Template

_BUTTON_SPACING = 0.07  # metres
_TRIM = 0.14  # darker than its cloth


def trim(band: Piece, height: float = 0.002) -> Piece:
    return band.raised(height).shaded(_TRIM).hemmed(height + 0.001)


def crew_neck(template: Template, cloth: Piece) -> list[Piece]:
    from_neckline = length(cloth.points[:, None] - _neckline(template, cloth)).min(1)
    return [cloth.hemmed(0.008), trim(cloth.cut(from_neckline - 0.016))]


def buttoned(template: Template, cloth: Piece, buttons: int = 6) -> list[Piece]:
    heights = _neckline(template, cloth)[:, 2].min() - 0.03 - _BUTTON_SPACING * np.arange(buttons)
    heights = heights[heights > cloth.points[:, 2].min() + 0.04]
    end = heights[-1] - (0.03 if buttons < 3 else _BUTTON_SPACING + 0.04)
    strip = _front(cloth).within(lambda p: p[:, 0] - 0.014, lambda p: -p[:, 0] - 0.014, lambda p: end - p[:, 2])
    studs = _buttons(strip, 0 * heights, heights, 0.005, Stuff.IVORY).shaded(0.3)
    return [cloth.hemmed(0.008), _collar(template, cloth, 0.1), trim(strip), studs]


def worn_open(template: Template, cloth: Piece) -> list[Piece]:
    """Over a T-shirt."""
    neck = template.joint("neck")

    def from_opening(points: Floats) -> Floats:
        x, y, z = (one_side(points) - neck).T
        return x - np.interp(z, [-0.55, -0.3, -0.05], [0.06, 0.036, 0.052]) + 3 * np.maximum(y + 0.02, 0)

    shirt = cloth.within(lambda p: from_opening(p) - 0.02).made_of(Stuff.UNDERSHIRT)
    jacket = cloth.raised(0.008 * ease(from_opening(cloth.points), 0.1, 0.03))
    sides = jacket.within(lambda p: -from_opening(p))
    facing = sides.within(lambda p: from_opening(p) - 0.022, lambda p: p[:, 2] - neck[2] + 0.06)
    return [shirt.hemmed(0.008), sides.hemmed(0.008), trim(facing), _collar(template, jacket, 0.85)]


def with_lapels(template: Template, cloth: Piece) -> list[Piece]:
    """Buttoned at the waist, over a shirt, and on a man a tie."""
    neck, throat = template.joint("neck"), _neckline(template, cloth)[:, 2].min()
    button, hem = throat - (0.24 if template.female else 0.3), cloth.points[:, 2].min()

    def from_opening(points: Floats) -> Floats:
        x, y, z = one_side(points).T
        return x - 0.058 * (z - button) / (throat - button) + 3 * np.maximum(y - neck[1] + 0.015, 0)

    def from_lapel(points: Floats) -> Floats:
        width = np.interp(points[:, 2], [button, throat - 0.07, throat - 0.055, throat], [0.004, 0.055, 0.032, 0.036])
        return np.maximum(from_opening(points) - width, button - points[:, 2])

    shirt = cloth.within(lambda p: from_opening(p) - 0.02, lambda p: button - 0.02 - p[:, 2]).made_of(Stuff.UNDERSHIRT)
    jacket = cloth.raised(0.007 * ease(from_opening(cloth.points), 0.14, 0.05))
    sides = jacket.within(lambda p: -from_opening(p))
    overlap = _front(sides).within(lambda p: p[:, 2] - button, lambda p: -p[:, 0], lambda p: p[:, 0] - 0.02)
    flaps = _front(sides).within(
        lambda p: abs(p[:, 2] - hem - 0.15) - 0.018, lambda p: abs(p[:, 0]) - 0.16, lambda p: 0.075 - abs(p[:, 0])
    )
    parts = [
        shirt.hemmed(0.006),
        sides.hemmed(0.007),
        trim(sides.within(from_lapel), 0.004),
        trim(overlap),
        trim(flaps),
    ]
    parts += [_buttons(jacket, np.full(2, 0.01), button - np.array([0.015, 0.1]), 0.008, Stuff.LEATHER)]
    parts += [_collar(template, cloth, 0.16 + 0.2 * template.female, Stuff.UNDERSHIRT, spread=0.45)]
    if not template.female:
        halves = [throat - 0.24, throat - 0.03, throat - 0.022, throat], [0.036, 0.011, 0.008, 0.016]
        tie = _front(shirt).subdivided().within(lambda p: abs(p[:, 0]) - np.interp(p[:, 2], *halves))
        parts.append(
            tie.raised(0.003 + 0.004 * ease(tie.points[:, 2], *halves[0][1:3])).made_of(Stuff.TIE).hemmed(0.004)
        )
    return parts


def double_breasted(template: Template, cloth: Piece) -> list[Piece]:
    heights = np.repeat(_neckline(template, cloth)[:, 2].min() - 0.11 - 0.1 * np.arange(4), 2)
    edge = _front(cloth).within(lambda p: p[:, 0] + 0.062, lambda p: -p[:, 0] - 0.078)
    studs = _buttons(cloth, np.tile([-0.045, 0.045], 4), heights, 0.011, Stuff.LEATHER)
    return [cloth.hemmed(0.008), trim(edge, 0.003), studs, _collar(template, cloth, 0.12, spread=1.7)]


def hooded(template: Template, cloth: Piece) -> list[Piece]:
    """The hood lies on the back."""
    angle = np.linspace(0.06, 2 * np.pi - 0.06, 33)
    base, out = _round_neck(template, cloth, angle), outwards(angle)
    back = ease(abs(angle - np.pi), 2.6, 0.0)[:, None]
    rim = _laid_on(cloth, base + (0.022 + 0.04 * back) * out - UP * (0.014 + 0.15 * back**3), 0.004)
    middle = _laid_on(cloth, (base + rim) / 2, 0.012 + 0.022 * back)
    crest = base + UP * (0.012 + 0.02 * back) + (0.004 + 0.012 * back) * out
    rows = np.stack(
        [rim, (rim + middle) / 2 + 0.008 * out, middle, crest + 0.012 * out, crest, base - 0.003 * (out + UP)]
    )
    hood = cloth.carrying(*sheet(rows), Stuff.TOP).subdivided()
    hood = hood.at(hood.blurred(hood.points, 2))
    hood = hood.raised(0.003 * noise(hood.points, 0.025)).shaded(0.08)

    throat, hem = base[:, 2].min(), cloth.points[:, 2].min()
    cord = on_front(cloth, np.linspace(0.02, 0.03, 6), throat - np.linspace(0.025, 0.17, 6)) - (0, 0.004, 0)
    cords = cloth.carrying(*sheet(tube(cord, 0.0028, (1, 0, 0), 5), closed=True), Stuff.UNDERSHIRT).paired()
    pouch = _front(cloth).within(
        lambda p: abs(p[:, 2] - hem - 0.125) - 0.07, lambda p: abs(p[:, 0]) - 0.13 + 0.4 * (p[:, 2] - hem - 0.055)
    )
    return [cloth.hemmed(0.008), hood, cords, pouch.raised(0.004).hemmed(0.004)]


def _front(cloth: Piece) -> Piece:
    return cloth.only((cloth.normals[cloth.faces, 1].max(1) < 0) & (abs(cloth.points[cloth.faces, 0]).max(1) < 0.19))


def _neckline(template: Template, cloth: Piece) -> Floats:
    edge = cloth.points[np.unique(cloth.border)]
    return edge[length(edge - template.joint("neck")) < 0.19]


def _round_neck(template: Template, cloth: Piece, angle: Floats) -> Floats:
    edge = _neckline(template, cloth)
    bearings = azimuth(edge - (edge.min(0) + edge.max(0)) / 2)
    return np.stack([np.interp(angle, bearings, axis, period=2 * np.pi) for axis in edge.T], -1)


def _laid_on(cloth: Piece, points: Floats, gap: Floats | float) -> Floats:
    for _ in range(3):
        height, up = cloth.height_of(points)
        points = points + up * (gap - height[:, None])
    return points


def _collar(template: Template, cloth: Piece, gap: float, stuff: Stuff = Stuff.TOP, spread: float = 1.0) -> Piece:
    """Stands up from the neckline and folds down to two points, `gap` radians either side of the front."""
    angle = np.linspace(gap, 2 * np.pi - gap, 41)
    base = _round_neck(template, cloth, angle)
    out, tip = outwards(angle), ease(abs(angle - np.pi), np.pi - gap - 1.1, np.pi - gap)[:, None]
    fold = base + UP * (0.024 - 0.016 * tip) - 0.002 * out
    aside = tip * np.sign(base[:, :1]) * (0.024, 0, 0)
    rim = _laid_on(cloth, base + spread * (0.018 * out - UP * (0.008 + 0.034 * tip) + aside), 0.005)
    middle = (rim + fold) / 2 + 0.004 * out + 0.002 * UP
    rows = np.stack([rim, middle, fold + 0.004 * out, fold - 0.001 * out, base - 0.003 * (out + UP)])
    return cloth.carrying(*sheet(rows), stuff).shaded(_TRIM / 2).hemmed(0.004)


def _buttons(cloth: Piece, x: Floats, z: Floats, radius: float, stuff: Stuff) -> Piece:
    paths = on_front(_front(cloth), x, z)[:, None] - np.outer([0.002, 0.0045, 0.005], (0, 1, 0))
    return cloth.carrying(*sheet(tube(paths, [radius, 0.9 * radius, 0.0], UP, 8), closed=True), stuff)
