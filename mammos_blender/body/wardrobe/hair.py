"""Hair as a sheet of strands combed over the skull, under loose locks. Lengths are metres from between the eyes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.ndimage import gaussian_filter, map_coordinates
from scipy.spatial import KDTree

from ...core.numeric import UP, Floats, ease, length, unit
from ..skeleton import JOINT
from .forms import azimuth, noise, one_side, outwards, sheet, tube
from .makehuman import target
from .piece import Piece, Stuff, join
from .template import Template, without_expression

SKULL = np.array([0.0, 0.075, 0.015])  # its centre
_HAIRLINE = (  # degrees from the front, and the height there: forehead, temple, sideburn, round the ear, nape
    (0, 22, 38, 52, 64, 76, 84, 92, 106, 118, 142, 180),
    (0.062, 0.063, 0.058, 0.036, 0.012, -0.014, -0.01, 0.012, 0.01, -0.016, -0.052, -0.062),
)
_STRANDS, _ROWS = 80, 11


def below_hairline(template: Template, points: Floats) -> Floats:
    at = one_side(points) - template.between_eyes
    return np.interp(np.degrees(azimuth(at - SKULL)), *_HAIRLINE) - at[:, 2] + 0.03 * ear_share(template, points)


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

    def wearing(self, grid: Floats, closed: bool = False) -> Piece:
        return self.scalp.carrying(*sheet(grid, closed), Stuff.HAIR, neighbours=12).fixed_to(JOINT["head"])


def head_of(template: Template) -> Head:
    body, centre = template.group("body"), template.between_eyes + SKULL
    at = body.points - template.between_eyes
    near_hair = (below_hairline(template, body.points) < 0.05) & (length(at - SKULL) < 0.16)
    outside = ((body.points - centre) * body.normals).sum(1) > 0.04
    keep = (
        near_hair & outside & (ear_share(template, body.points) < 0.05) & (length(one_side(at) - (0.03, 0, 0)) > 0.03)
    )
    scalp = without_expression(body.only(keep[body.faces].all(1)).subdivided())
    return Head(template, scalp, centre, KDTree(unit(scalp.points - centre)))


def _combed(head: Head, root: Floats, thickness: Callable[[Floats], Floats], sideburns: bool = True) -> Floats:
    """(rows, strands, 3) from the hairline up to the direction `root`. Thickness is a function of the direction."""
    bearing = np.linspace(-np.pi, np.pi, _STRANDS + 1)
    height = np.interp(np.degrees(abs(bearing)), *_HAIRLINE)
    if not sideburns:
        height = np.where(abs(bearing) < np.radians(100), np.maximum(height, 0.004), height)
    along = np.linspace(0, 0.99, _ROWS)[:, None] ** 1.4
    directions = unit(head.towards(bearing, height) * (1 - along[..., None]) + unit(root) * along[..., None])
    return head.surface(directions, thickness(directions) * ease(along, -0.02, 0.14))


def _strands(head: Head, grid: Floats, rng: np.random.Generator, ridge: float = 0.0008) -> Piece:
    """The sheet itself, ridged and streaked along its strands."""
    streak = np.tile(rng.normal(size=grid.shape[1]), len(grid))
    piece = head.wearing(grid)
    return piece.raised(ridge * streak).shaded(0.15 - 0.15 * streak)


def _locks(head: Head, grid: Floats, rng: np.random.Generator, count: int, span: float, lift: float) -> Piece:
    """Pointed tufts that follow the sheet down for `span` of its rows, rising `lift` metres off it at most."""
    rows, columns = np.array(grid.shape[:2]) - 1
    along = np.linspace(0, 1, 6)  # from the tip to the root
    tips = np.maximum(rng.uniform(-0.2, 1 - span, (count, 1)), 0)
    column = (np.arange(count)[:, None] + rng.normal(0, 1.2, (count, 1)) * (1 - along)) * columns / count
    at = [(tips + span * along) * rows, column]
    path = np.stack([map_coordinates(grid[..., axis], at, order=1, mode="nearest") for axis in range(3)], -1)
    out = unit((path - head.centre) * np.where(path[..., 2:] < head.centre[2], (1, 1, 0.3), 1))
    side = unit(np.cross(np.gradient(path, axis=1), out))
    half = np.array([0.1, 0.65, 1, 1, 0.8, 0.4])[:, None] * rng.uniform(0.003, 0.007, (count, 1, 1))
    path += out * np.array([0.7, 0.9, 1, 0.8, 0.5, 0])[:, None] * rng.uniform(0.2, 1, (count, 1, 1)) * lift
    tufts = np.stack([path - side * half, path + out * half * 0.45, path + side * half], 2)
    return head.wearing(tufts).shaded(np.repeat(rng.uniform(-0.45, 0.25, count), 18))


def _short(head: Head, rng: np.random.Generator) -> list[Piece]:
    grid = _combed(head, np.array([0.1, 0.5, 1]), lambda d: 0.004 + 0.008 * ease(d[..., 2], 0.1, 0.7))
    return [_strands(head, grid, rng), _locks(head, grid, rng, 100, 0.35, 0.005)]


def _swept(head: Head, rng: np.random.Generator) -> list[Piece]:
    def thickness(d: Floats) -> Floats:
        return 0.005 + ease(d[..., 2], 0.15, 0.55) * (0.009 + 0.011 * ease(d[..., 1], 0.2, -0.7))

    grid = _combed(head, np.array([0.55, 0.3, 1]), thickness)
    return [_strands(head, grid, rng), _locks(head, grid, rng, 90, 0.55, 0.005)]


def _curly(head: Head, rng: np.random.Generator) -> list[Piece]:
    depth = 0.03 if head.template.female else 0.013
    grid = _combed(head, np.array([0, 0.3, 1]), lambda d: depth * (0.45 + 0.55 * ease(d[..., 2], -0.4, 0.6)))
    piece = head.wearing(grid[:, :-1], closed=True).subdivided().thinned(0.004)
    curls = noise(piece.points, 0.009) + 0.6 * rng.normal(size=len(piece.points))
    full = ease(below_hairline(head.template, piece.points), 0.005, -0.015)
    return [piece.raised(0.0022 * curls * full).shaded(0.1 - 0.25 * curls.clip(-2, 2))]


def _tied(head: Head, rng: np.random.Generator, knot: Floats, path: Floats, radii: list[float]) -> list[Piece]:
    """Drawn back to the direction `knot`, where a bunch of these radii follows the path."""
    grid = _combed(head, knot, lambda d: 0.006 + 0.005 * ease(d[..., 2], 0, 0.7), sideburns=False)
    bunch = tube(head.surface(knot) + path, radii, (1, 0, 0), 28)
    bunch = np.concatenate([bunch, bunch[:, :1]], 1)
    return [_strands(head, grid, rng), _locks(head, grid, rng, 50, 0.7, 0.002), _strands(head, bunch, rng, 0.0015)]


def _bun(head: Head, rng: np.random.Generator) -> list[Piece]:
    knot = unit(np.array([0, 1, 0.6]))
    path = np.outer([0, 0.01, 0.018, 0.03, 0.042, 0.052, 0.056], knot)
    return _tied(head, rng, knot, path, [0.022, 0.024, 0.034, 0.039, 0.034, 0.02, 0.0])


def _ponytail(head: Head, rng: np.random.Generator) -> list[Piece]:
    back, down = [0, 0.014, 0.028, 0.038, 0.04, 0.035, 0.028, 0.026], [0, -0.003, 0.004, 0.028, 0.06, 0.1, 0.135, 0.16]
    path = np.outer(back, (0, 1, 0)) - np.outer(down, UP)
    return _tied(head, rng, np.array([0, 1, 0.25]), path, [0.018, 0.012, 0.017, 0.022, 0.023, 0.019, 0.011, 0.001])


def _loose(head: Head, rng: np.random.Generator, drop: float, parting: float) -> list[Piece]:
    """Falls from a parting, over the ears and then `drop` metres straight down."""
    round_head = np.linspace(-1, 1, _STRANDS + 1)  # from the left temple by the back to the right one
    bearing = np.pi + round_head * np.radians(122)
    tilt = np.interp(abs(round_head), [0, 0.3, 1], np.radians([-22, -20, 62]))
    roots = np.stack([np.full_like(tilt, parting), -np.sin(tilt), np.cos(tilt)], -1)
    along = np.linspace(0, 1, 9)[:, None]
    directions = unit(outwards(bearing) * (1 - along[..., None]) + unit(roots) * along[..., None])
    thickness = (0.004 + 0.01 * ease(along, 1, 0.75)) * (1 - 0.5 * ease(abs(round_head), 0.85, 1))
    over_ears = 0.008 * ease(along, 0.5, 0) * abs(np.sin(bearing)) * ease(abs(round_head), 1, 0.8)
    cap = head.surface(directions, thickness + over_ears)
    fall = np.linspace(1, 0, 6, endpoint=False)[:, None, None]
    curl = 0.012 * np.sin(np.pi * fall) * 0.5 - 0.014 * fall**3
    curtain = cap[0] - UP * drop * fall + outwards(bearing) * curl
    grid = gaussian_filter(np.concatenate([curtain, cap]), (0, 1, 0), mode="nearest")
    grid[0, :, 2] += rng.uniform(0, 0.012, len(bearing))
    return [_on_neck(head, piece) for piece in (_strands(head, grid, rng), _locks(head, grid, rng, 70, 0.6, 0.003))]


def _on_neck(head: Head, hair: Piece) -> Piece:
    """The ends of loose hair lag behind the head, which keeps them out of the collar."""
    lag = 0.6 * ease(head.centre[2] - hair.points[:, 2], 0.07, 0.18)[:, None]
    return replace(hair, weights=(1 - lag) * hair.weights + lag * hair.fixed_to(JOINT["neck"]).weights)


_STYLES: dict[str, Callable[[Head, np.random.Generator], list[Piece]]] = {
    "short": _short,
    "swept": _swept,
    "curly": _curly,
    "bun": _bun,
    "ponytail": _ponytail,
    "bob": lambda head, rng: _loose(head, rng, 0.115, 0.25),
    "long": lambda head, rng: _loose(head, rng, 0.165, 0.0),
}


def hair_styles(female: bool) -> tuple[str, ...]:
    return ("bob", "long", "bun", "ponytail", "curly") if female else ("short", "swept", "curly")


def make_hair(head: Head, style: str) -> Piece:
    return join(_STYLES[style](head, np.random.default_rng(0)))
