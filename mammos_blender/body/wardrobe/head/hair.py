"""Hair as a mat of strands combed over the skull, under loose locks. Lengths are metres from between the eyes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.ndimage import gaussian_filter, map_coordinates

from ....core.numeric import UP, Floats, ease, length, unit
from ...skeleton import JOINT
from ..forms import noise, outwards, tube
from ..piece import Piece, Stuff, join
from .scalp import HAIRLINE, Head
from .strands import LOCK, SPARSE, as_mat, as_ribbons

Thickness = Callable[[Floats], Floats | float]  # metres, in each direction from the skull's centre
Generator = np.random.Generator
_COLUMNS, _ROWS = 61, 10
_OFF_SKIN = 0.0012  # metres


def _combed(head: Head, root: Floats, thickness: Thickness, sideburns: bool = True, rows: int = _ROWS) -> Floats:
    """(rows, columns, 3) from the hairline up to the direction `root`."""
    bearing = np.linspace(-np.pi, np.pi, _COLUMNS)
    height = np.interp(np.degrees(abs(bearing)), *HAIRLINE)
    if not sideburns:
        height = np.where(abs(bearing) < np.radians(100), np.maximum(height, -0.002), height)
    along = np.linspace(0, 0.995, rows)[:, None] ** 1.4
    directions = unit(head.towards(bearing, height) * (1 - along[..., None]) + unit(root) * along[..., None])
    return head.surface(directions, _OFF_SKIN + thickness(directions) * ease(along, 0.02, 0.24))


def _mat(head: Head, grid: Floats, rng: Generator, fringe: float = 0.016) -> Piece:
    streak = np.tile(rng.normal(size=grid.shape[1]), len(grid))
    return as_mat(head.wearing(grid), grid, fringe).shaded(0.25 - 0.1 * streak)


def _locks(
    head: Head,
    grid: Floats,
    rng: Generator,
    count: int,
    span: float,
    lift: float,
    lowest: float = 0.0,
    kind: tuple[float, float] = LOCK,
    joints: int = 5,
) -> Piece:
    """Ribbons that follow the mat down for `span` of its rows, rising `lift` metres off it at most."""
    rows, columns = np.array(grid.shape[:2]) - 1
    along = np.linspace(0, 1, joints)  # from the tip to the root
    tips = np.maximum(rng.uniform(lowest - 0.15, 1 - span, (count, 1)), lowest)
    column = (np.arange(count)[:, None] + 0.5) * columns / count + rng.normal(0, 0.7, (count, 1)) * (1 - along)
    at = [(tips + span * along) * rows, column]

    def sampled(values: Floats) -> Floats:
        return np.stack([map_coordinates(values[..., axis], at, order=1, mode="nearest") for axis in range(3)], -1)

    path, out = sampled(grid), unit(sampled(np.cross(np.gradient(grid, axis=1), np.gradient(grid, axis=0))))
    across: Floats = np.cross(np.gradient(path, axis=1), out)
    side = unit(rng.normal(0, 0.002, (count, 1, 1)) * out + across)
    half = np.interp(along, [0, 0.4, 1], [0.55, 1, 0.7])[:, None] * rng.uniform(0.006, 0.011, (count, 1, 1))
    path += out * (0.0015 + np.interp(along, [0, 0.5, 1], [0.9, 1, 0])[:, None] * rng.uniform(0, lift, (count, 1, 1)))
    ribbons = head.wearing(np.stack([path - side * half, path + side * half], 2), Stuff.WISPS)
    return as_ribbons(ribbons, joints, kind).shaded(np.repeat(rng.uniform(-0.5, 0.2, count), 2 * joints))


def _cropped(head: Head, rng: Generator) -> list[Piece]:
    grid = _combed(head, np.array([0, 0.5, 1]), lambda d: 0.001 + 0.003 * ease(d[..., 2], 0.1, 0.7))
    return [_mat(head, grid, rng, 0.03), _locks(head, grid, rng, 130, 0.16, 0.003, 0.25, joints=3)]


def _short(head: Head, rng: Generator) -> list[Piece]:
    grid = _combed(head, np.array([0.1, 0.5, 1]), lambda d: 0.003 + 0.008 * ease(d[..., 2], 0.1, 0.7))
    locks = _locks(head, grid, rng, 190, 0.3, 0.008, 0.1, joints=4)
    return [_mat(head, grid, rng), locks]


def _swept(head: Head, rng: Generator) -> list[Piece]:
    def thickness(d: Floats) -> Floats:
        return 0.003 + ease(d[..., 2], 0.15, 0.55) * (0.008 + 0.011 * ease(d[..., 1], 0.2, -0.7))

    grid = _combed(head, np.array([0.55, 0.3, 1]), thickness)
    return [_mat(head, grid, rng), _locks(head, grid, rng, 150, 0.5, 0.008, 0.12)]


def _pixie(head: Head, rng: Generator) -> list[Piece]:
    grid = _combed(head, np.array([-0.55, 0.25, 1]), lambda d: 0.005 + 0.009 * ease(d[..., 2], -0.3, 0.7))
    return [_mat(head, grid, rng), _locks(head, grid, rng, 160, 0.45, 0.005, 0.08, joints=6)]


def _balding(head: Head, rng: Generator) -> list[Piece]:
    bearing = np.radians(np.linspace(66, 294, 41))
    aside = 180 - abs(np.degrees(bearing) - 180)
    low, high = np.interp(aside, *HAIRLINE), np.interp(aside, [66, 85, 130, 180], [0.02, 0.058, 0.062, 0.05])
    along = np.linspace(0, 1, 7)
    directions = np.stack([head.towards(bearing, low + (high - low) * share) for share in along])
    grid = head.surface(directions, _OFF_SKIN + 0.004 * np.sin(np.pi * along)[:, None] * ease(aside, 66, 85))
    mats = _mat(head, grid[:4], rng), _mat(head, grid[:2:-1, ::-1], rng, 0.022)
    return [*mats, _locks(head, grid, rng, 70, 0.55, 0.004, 0.1, SPARSE, 4)]


def _curly(head: Head, rng: Generator) -> list[Piece]:
    depth = 0.028 if head.template.female else 0.011
    grid = _combed(head, np.array([0, 0.3, 1]), lambda d: depth * (0.4 + 0.6 * ease(d[..., 2], -0.4, 0.6)), rows=16)
    mat = _mat(head, grid, rng)
    curls = (noise(mat.points, 0.012) + 0.5 * rng.normal(size=len(mat.points))) * ease(mat.uv[:, 1], 0.1, 0.27)
    roots = grid[2:-1].reshape(-1, 3)
    areas = np.broadcast_to(length(np.gradient(grid, axis=1)) * length(np.gradient(grid, axis=0)), grid.shape[:2])[2:-1]
    roots = roots[rng.choice(len(roots), 330, p=areas.ravel() / areas.sum())] + rng.normal(0, 0.002, (330, 3))
    out = unit(roots - head.centre)
    ahead = unit(np.cross(out, rng.normal(size=roots.shape)))
    path = roots[:, None] + np.einsum("k,ni->nki", [0.012, 0.002, -0.008], ahead)
    path += np.einsum("k,ni->nki", [0.004, 0.007, -0.001], out)
    side = 0.009 * np.cross(out, ahead)[:, None]
    coils = as_ribbons(head.wearing(np.stack([path - side, path + side], 2), Stuff.WISPS), 3, SPARSE)
    return [
        mat.raised(0.002 * curls).shaded(-0.15 * curls.clip(-2, 2)),
        coils.shaded(np.repeat(rng.uniform(-0.4, 0.3, 330), 6)),
    ]


def _drawn_back(head: Head, rng: Generator, knot: Floats) -> list[Piece]:
    grid = _combed(head, knot, lambda d: 0.004 + 0.005 * ease(d[..., 2], 0, 0.7), sideburns=False)
    strays = _locks(head, grid, rng, 24, 0.5, 0.009, 0.1, SPARSE)
    return [_mat(head, grid, rng), _locks(head, grid, rng, 70, 0.75, 0.003, 0.1, joints=7), strays]


def _bunch(head: Head, rng: Generator, knot: Floats, path: Floats, radii: list[float], fringe: float) -> list[Piece]:
    """Of these radii, along a path from the scalp in the direction `knot`."""
    grid = tube((head.surface(knot) + path)[::-1], radii[::-1], (1, -0.3 * knot[0], 0), 18)
    grid = np.concatenate([grid, grid[:, :1]], 1)
    return [_mat(head, grid, rng, fringe), _locks(head, grid, rng, 22, 0.7, 0.006)]


def _bun(head: Head, rng: Generator) -> list[Piece]:
    knot = unit(np.array([0, 1, 0.6]))
    path = np.outer([0, 0.01, 0.018, 0.03, 0.042, 0.052, 0.056], knot)
    radii = [0.022, 0.024, 0.034, 0.038, 0.033, 0.02, 0.001]
    return _drawn_back(head, rng, knot) + _bunch(head, rng, knot, path, radii, 0.001)


def _tail(head: Head, rng: Generator, knot: Floats, size: float) -> list[Piece]:
    out, down = [0, 0.014, 0.028, 0.038, 0.04, 0.035, 0.028, 0.026], [0, -0.003, 0.004, 0.028, 0.06, 0.1, 0.135, 0.17]
    path = size * (np.outer(out, unit(knot * (1, 1, 0))) - np.outer(down, UP))
    radii = [size * each for each in (0.018, 0.012, 0.017, 0.021, 0.022, 0.019, 0.013, 0.006)]
    return _bunch(head, rng, knot, path, radii, 0.05)


def _ponytail(head: Head, rng: Generator) -> list[Piece]:
    knot = np.array([0, 1, 0.25])
    return _drawn_back(head, rng, knot) + _tail(head, rng, knot, 1.0)


def _pigtails(head: Head, rng: Generator) -> list[Piece]:
    tail = join(_tail(head, rng, np.array([1, 0.8, 0.25]), 0.75))
    return [*_drawn_back(head, rng, np.array([0, 1, 0.5])), tail.paired()]


def _loose(head: Head, rng: Generator, drop: float, parting: float, waves: float = 0.0) -> list[Piece]:
    """Falls from a parting, over the ears and then `drop` metres straight down."""
    round_head = np.linspace(-1, 1, _COLUMNS)  # from the left temple by the back to the right one
    bearing = np.pi + round_head * np.radians(120)
    tilt = np.interp(abs(round_head), [0, 0.3, 1], np.radians([-22, -20, 58]))
    roots = np.stack([np.full_like(tilt, parting), -np.sin(tilt), np.cos(tilt)], -1)
    along = np.linspace(0, 1, 8)[:, None]
    directions = unit(outwards(bearing) * (1 - along[..., None]) + unit(roots) * along[..., None])
    thickness = 0.0045 + 0.008 * ease(along, 1, 0.7) * (1 - 0.7 * ease(abs(round_head), 0.8, 1))
    over_ears = 0.008 * ease(along, 0.5, 0) * abs(np.sin(bearing)) * ease(abs(round_head), 1, 0.8)
    cap = head.surface(directions, thickness + over_ears)
    fall = np.linspace(1, 0, 7, endpoint=False)[:, None, None]
    wave = waves * np.sqrt(fall) * (0.7 + np.sin(fall * drop * 75 + 2 * np.sin(7 * bearing)[:, None]))
    curtain = cap[0] - UP * drop * fall + outwards(bearing) * (0.006 * np.sin(np.pi * fall) - 0.012 * fall**3 + wave)
    grid = gaussian_filter(np.concatenate([curtain, cap]), (0, 0.8, 0), mode="nearest")
    grid[0, :, 2] += rng.uniform(0, 0.012, len(bearing))
    locks = (
        _locks(head, grid, rng, 84, 0.62, 0.006 + waves, joints=8),
        _locks(head, grid, rng, 16, 0.6, 0.013, 0, SPARSE, 6),
    )
    under = _combed(head, np.array([parting, 0.2, 1]), lambda _: 0.001, sideburns=False)[:6, 12:-12]
    return [
        _mat(head, under, rng),
        *(_on_neck(head, piece) for piece in (_mat(head, grid[:, 1:-1], rng, 0.04), *locks)),
    ]


def _fringe(head: Head, rng: Generator) -> list[Piece]:
    bearing, along = np.radians(np.linspace(-52, 52, 19)), np.linspace(0, 0.85, 7)[:, None, None]
    directions = unit(head.towards(bearing, 0.026 - 0.016 * bearing**2) * (1 - along) + UP * along)
    grid = head.surface(directions, np.interp(along[..., 0], [0, 0.3, 0.85], [0.004, 0.012, 0.008]))
    return [*_loose(head, rng, 0.125, 0.0), _mat(head, grid, rng, 0.03), _locks(head, grid, rng, 20, 0.9, 0.003)]


def _on_neck(head: Head, hair: Piece) -> Piece:
    """The ends of loose hair lag behind the head, which keeps them out of the collar."""
    lag = 0.6 * ease(head.centre[2] - hair.points[:, 2], 0.07, 0.18)[:, None]
    return replace(hair, weights=(1 - lag) * hair.weights + lag * hair.fixed_to(JOINT["neck"]).weights)


HAIR: dict[str, Callable[[Head, Generator], list[Piece]]] = {
    "short": _short,
    "swept": _swept,
    "cropped": _cropped,
    "balding": _balding,
    "curly": _curly,
    "pixie": _pixie,
    "bob": partial(_loose, drop=0.115, parting=0.25),
    "fringe": _fringe,
    "long": partial(_loose, drop=0.17, parting=0.0),
    "wavy": partial(_loose, drop=0.15, parting=-0.2, waves=0.006),
    "bun": _bun,
    "ponytail": _ponytail,
    "pigtails": _pigtails,
}


def make_hair(head: Head, style: str) -> Piece:
    return join(HAIR[style](head, np.random.default_rng(0)))
