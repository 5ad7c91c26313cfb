"""Shoes, lofted from heel to toe, with a sole and laces, and the socks that show under trousers."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import PchipInterpolator

from ....core.numeric import UP, Floats, Ints, ease, unit
from ...skeleton import JOINT, JOINTS
from ..forms import sheet, tube
from ..piece import Piece, Stuff, join, plain
from ..template import Template

# A last for a foot whose ball is _BALL ahead of its ankle. Metres ahead of the ankle, then half width and height there.
_BALL = 0.106
_LAST = np.array(
    [
        (-0.072, 0.0, 0.07),
        (-0.067, 0.016, 0.088),
        (-0.052, 0.03, 0.1),
        (-0.02, 0.038, 0.102),
        (0.035, 0.04, 0.102),
        (0.08, 0.046, 0.079),
        (0.125, 0.05, 0.06),
        (0.165, 0.044, 0.051),
        (0.195, 0.03, 0.045),
        (0.209, 0.015, 0.038),
        (0.213, 0.0, 0.032),
    ]
)
_SECTIONS = 22
_TOE_SPRING = 0.009  # metres that the tip curls off the floor


@dataclass(frozen=True)
class Shoe:
    sole: float  # metres thick
    arch: float  # metres of air in front of the heel
    toe_box: float  # times the last's height at the toe
    laces: Stuff


SHOES = {"trainers": Shoe(0.024, 0.0, 1.05, Stuff.SOLES), "derbies": Shoe(0.011, 0.011, 0.88, Stuff.LEATHER)}


def make_shoes(template: Template, shoe: Shoe) -> Piece:
    ahead = _LAST[0, 0] + np.ptp(_LAST[:, 0]) * (1 - np.cos(np.linspace(0, np.pi, _SECTIONS))) / 2
    width = PchipInterpolator(_LAST[:, 0], _LAST[:, 1])(ahead)
    spring = _TOE_SPRING * ease(ahead, 0.135, 0.24) / ease(_LAST[-1, 0], 0.135, 0.24)
    welt = shoe.sole + spring + (0.006 + shoe.arch) * ease(ahead, 0.11, 0.0)
    tread = spring + shoe.arch * ease(ahead, 0.0, 0.012) * ease(ahead, 0.1, 0.02)

    outline = np.stack([width, -ahead, np.zeros(_SECTIONS)], -1)
    ring = np.concatenate([outline[::-1], outline[1:-1] * (-1, 1, 1)])
    lip = 0.003 * unit(np.cross(np.roll(ring, -1, 0) - np.roll(ring, 1, 0), UP))
    low, high = (np.outer(np.concatenate([z[::-1], z[1:-1]]), UP) for z in (tread, welt))
    under = np.stack([ring * (0, 1, 1) + low, ring * (0.6, 1, 1) + low, ring + lip / 2 + low])
    wall = np.stack([under[-1], ring + lip + (low + high) / 2, ring + lip + high, ring - lip + high])

    def upper(ahead: Floats, across: Floats) -> Floats:
        """`across` is radians from the outer welt over the top to the inner one."""
        half, top = PchipInterpolator(_LAST[:, 0], _LAST[:, 1:])(ahead).T[..., None]
        top = top * (1 + (shoe.toe_box - 1) * ease(ahead, 0.05, 0.15))[:, None]
        base = np.interp(ahead, -outline[:, 1], welt)[:, None] - 0.002
        x = half * np.cos(across) * (1 + 0.12 * np.sin(across) ** 2)
        z = base + (top - base) * np.sin(across) ** 0.8
        counter = 0.022 * ease(z, 0.04, 0.11) * ease(ahead, 0, -0.07)[:, None]  # the heel leans in to the tendon
        return np.stack([x, -ahead[:, None] - counter, z], -1)

    vamp = upper(ahead, np.linspace(np.pi - 1e-6, 0, 11))[::-1]
    laces = tube(upper(np.linspace(0.05, 0.11, 5), np.pi / 2 + np.linspace(-0.4, 0.4, 4)) + 0.001 * UP, 0.0024, UP, 4)
    body = _on_foot(template, *sheet(vamp), Stuff.SHOES)
    x, y, _ = vamp.reshape(-1, 3).T
    panels = ease(abs(x), 0.024, 0.012) * ease(-y, 0.125, 0.11) + ease(-y, -0.02, -0.035)
    pieces = [
        body.shaded(0.25 * np.minimum(panels, 1)),
        _on_foot(template, *sheet(under, closed=True), Stuff.SOLES).shaded(0.4),
        _on_foot(template, *sheet(wall, closed=True), Stuff.SOLES),
        _on_foot(template, *sheet(laces, closed=True), shoe.laces),
    ]
    return join(pieces).paired()


def _on_foot(template: Template, points: Floats, faces: Ints, stuff: Stuff) -> Piece:
    """From the last's space onto the left foot. A mode only moves and scales a shoe, so its sole stays flat."""
    ankle, ball = JOINT["left_ankle"], JOINT["left_foot"]
    marks = template.landmarks
    back = (marks.points[ankle] - marks.points[ball]) * (1, 1, 0)
    size = np.linalg.norm(back)
    inturn = 0.012 * ease(-points[:, 1], 0.1, 0.22) - 0.004  # the big toe leads
    offsets = (points - np.outer(inturn, (1, 0, 0))) @ [np.cross(back, UP), back, UP * (size + _BALL) / 2] / _BALL
    growth = (marks.modes[ankle] - marks.modes[ball]) @ back / size**2
    modes = marks.modes[ankle] * (1, 1, 0) + growth[:, None] * offsets[:, None]
    weights = np.zeros((len(points), len(JOINTS)))
    weights[:, ball] = ease(-points[:, 1], _BALL - 0.02, _BALL + 0.03)
    weights[:, ankle] = 1 - weights[:, ball]
    points = offsets + marks.points[ankle] * (1, 1, 0)
    return plain(points, modes, weights, faces, stuff)


def make_socks(template: Template) -> Piece:
    ankle = template.joint("left_ankle")
    shin = unit(template.joint("left_knee") - ankle)
    rings = tube(ankle + np.outer([-0.02, 0.015, 0.06], shin), [0.028, 0.03, 0.027], (0, 1, 0), 10)
    return template.group("helper-tights").carrying(*sheet(rings, closed=True), Stuff.TIGHTS, neighbours=12).paired()
