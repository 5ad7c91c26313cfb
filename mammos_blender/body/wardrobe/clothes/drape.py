"""Turns MakeHuman's skin-tight suit into cloth that hangs, has room in the limbs, and creases."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter, map_coordinates

from ....core.numeric import Floats, ease, length, unit
from ...skeleton import FINGERS
from ..forms import azimuth, blob, noise, one_side, outwards
from ..piece import Piece
from ..template import Template

ARM = ("shoulder", "elbow", "wrist", *FINGERS)
WEAVE = 0.015  # metres; the shortest edge in cloth
_SLICE = 0.01  # metres between the sections of the trunk
_BEARINGS = 72


def bolt(template: Template) -> Piece:
    """The suit that every garment is cut from. Sharing its weights and modes keeps layers from crossing."""
    suit = template.group("helper-tights").subdivided()
    body = template.group("body")
    for _ in range(6):
        suit = suit.at(suit.blurred(suit.points, 4))
        suit = kept_off(suit, body, 0.004)
    modes = body.nearby(suit.points, body.modes)  # the suit's own do not follow the skin closely enough
    suit = replace(suit, modes=suit.blurred(modes, 8), weights=suit.blurred(suit.weights, 6)).thinned(WEAVE)
    return suit.at(suit.blurred(suit.points, 2))


def kept_off(cloth: Piece, under: Piece, gap: float, share: float | Floats = 1.0) -> Piece:
    """Pushed out wherever it is closer than `gap` to what lies under it."""
    height, up = under.height_of(cloth.points)
    return cloth.at(cloth.points + up * (share * np.maximum(gap - height, 0))[:, None])


def hung(
    cloth: Piece, share: Floats, top: float, bottom: float, taper: float, room: float, over: Piece | None = None
) -> Piece:
    """The trunk bridges every hollow, and falls from whatever stands out above, closing in by `taper` a metre."""
    trunk = (over or cloth).points[(over or cloth).held_by(*ARM) < 0.15]
    centre = np.array([0, trunk[abs(trunk[:, 2] - (top + bottom) / 2) < 0.1, 1].mean(), 0])
    heights = np.arange(top, bottom, -_SLICE)
    bearings = outwards(np.arange(_BEARINGS) * 2 * np.pi / _BEARINGS)
    support = np.array([((trunk[abs(trunk[:, 2] - z) < 2 * _SLICE] - centre) @ bearings.T).max(0) for z in heights])
    slack = taper * (top - heights)[:, None]
    support = np.maximum.accumulate(support + slack) - slack + room
    radii = (support[:, None] / np.maximum(bearings @ bearings.T, 1e-3)).min(-1)
    radii = gaussian_filter(radii, 1.5, mode=("nearest", "wrap"))

    offsets = (cloth.points - centre) * (1, 1, 0)
    at = [(top - cloth.points[:, 2]) / _SLICE, azimuth(offsets) / (2 * np.pi) % 1 * _BEARINGS]
    wanted = map_coordinates(np.c_[radii, radii[:, 0]], at, order=1, mode="nearest")
    return cloth.at(cloth.points + unit(offsets) * (share * (wanted - length(offsets)))[:, None])


def along_limb(points: Floats, joints: list[Floats]) -> tuple[Floats, Floats]:
    """How far down a left limb or its mirror image points lie, and their offsets from its axis.

    The first is 0 at the root, 1 at the middle joint and 2 at the end.
    """
    folded, (root, middle, end) = one_side(points), joints
    lower = ease((folded - middle) @ unit(unit(middle - root) + unit(end - middle)), -0.04, 0.04)
    station, offsets = np.zeros(len(points)), np.zeros_like(points)
    for number, (start, bone, share) in enumerate([(root, middle - root, 1 - lower), (middle, end - middle, lower)]):
        part = (folded - start) @ bone / (bone @ bone)
        station += share * (number + part)
        offsets += share[:, None] * (folded - start - part[:, None] * bone)
    offsets[:, 0] *= np.sign(points[:, 0])
    return station, offsets


def limb(template: Template, *names: str) -> list[Floats]:
    return [template.joint(f"left_{name}") for name in names]


def widened(cloth: Piece, offsets: Floats, radius: Floats, share: Floats) -> Piece:
    """A sleeve or a trouser leg, nowhere narrower than `radius`."""
    softness = 0.004  # metres
    growth = softness * np.logaddexp(0, (radius - length(offsets)) / softness)
    return cloth.at(cloth.points + unit(offsets) * (share * growth)[:, None])


def sloped_shoulders(cloth: Piece, template: Template) -> Piece:
    """Skinning lifts the deltoid outwards as the arm comes down, which reads as padding. Take that much off."""
    cap = blob(one_side(cloth.points), np.add(template.joint("left_shoulder"), (0.035, 0, 0.04)), (0.07, 0.1, 0.065))
    return cloth.raised(-0.015 * cap)


def creased(cloth: Piece, *folds: tuple[Floats, Floats, tuple[float, float, float]]) -> Piece:
    """Each fold is a depth in metres, coordinates to lay it out in, and its size along them. Valleys are darker."""
    relief = sum(depth * (0.4 - np.hypot(noise(where, sizes), 0.1)) for depth, where, sizes in folds)
    return cloth.raised(relief).shaded(np.clip(-30 * relief, -0.08, 0.3))
