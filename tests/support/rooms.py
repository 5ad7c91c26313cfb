"""Small generated interiors. Furniture stands on z = 0 with its middle at `at`, and faces along `heading`."""

import numpy as np

from mammos_blender.body.rotations import about
from mammos_blender.scene.types import Geometry

_QUADS = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])


def box(low, high):
    corners = [(x, y, z) for x in (low[0], high[0]) for y in (low[1], high[1]) for z in (low[2], high[2])]
    return Geometry(np.array(corners, float), np.concatenate([_QUADS[:, [0, 1, 2]], _QUADS[:, [0, 2, 3]]]))


def join(*parts):
    starts = np.cumsum([0] + [len(part.vertices) for part in parts])
    triangles = [part.triangles + start for part, start in zip(parts, starts, strict=False)]
    return Geometry(np.concatenate([part.vertices for part in parts]), np.concatenate(triangles))


def placed(geometry, at=(0, 0), heading=0.0):
    """Turned about the vertical, then moved by (x, y) or (x, y, z)."""
    return Geometry(geometry.vertices @ about((0, 0, 1), heading).T + (*at, 0)[:3], geometry.triangles)


def room(length=6.0, width=5.0, height=2.6, ceiling=False):
    """A floor and four walls around the origin, `length` along X and `width` along Y on the inside."""
    x, y, thick = length / 2, width / 2, 0.1
    outer_x, outer_y = x + thick, y + thick
    parts = [
        box((-outer_x, -outer_y, -thick), (outer_x, outer_y, 0)),
        box((-outer_x, -outer_y, 0), (-x, outer_y, height)),
        box((x, -outer_y, 0), (outer_x, outer_y, height)),
        box((-x, -outer_y, 0), (x, -y, height)),
        box((-x, y, 0), (x, outer_y, height)),
    ]
    if ceiling:
        parts.append(box((-outer_x, -outer_y, height), (outer_x, outer_y, height + thick)))
    return join(*parts)


def wall(at=(0, 0), heading=0.0, length=5.0, door=0.9, height=2.6):
    """A partition with a doorway `door` wide in its middle, passed along `heading`. A width of 0 shuts it."""
    parts = [box((-0.05, side * door / 2, 0), (0.05, side * length / 2, height)) for side in (-1, 1)]
    lintel = box((-0.05, -door / 2, 2.05), (0.05, door / 2, height))
    return placed(join(*parts, lintel), at, heading)


def _on_legs(length, width, height):
    x, y = length / 2, width / 2
    legs = [box((i * x, j * y, 0), (i * (x - 0.04), j * (y - 0.04), height - 0.04)) for i in (-1, 1) for j in (-1, 1)]
    return join(box((-x, -y, height - 0.04), (x, y, height)), *legs)


def table(at=(0, 0), heading=0.0, length=1.4, width=0.8, height=0.75):
    return placed(_on_legs(length, width, height), at, heading)


def chair(at=(0, 0), heading=0.0, height=0.45):
    """Its front edge is 0.23 m ahead of `at`, and 0.42 m from the backrest."""
    back = box((-0.23, -0.23, height), (-0.19, 0.23, height + 0.45))
    return placed(join(_on_legs(0.46, 0.46, height), back), at, heading)


def sofa(at=(0, 0), heading=0.0, length=2.0, height=0.42):
    """`length` is between the arms. Its front edge is 0.4 m ahead of `at`, and 0.6 m from the backrest."""
    y = length / 2
    arms = [box((-0.4, side * y, 0), (0.4, side * (y + 0.15), height + 0.2)) for side in (-1, 1)]
    seat, back = box((-0.2, -y, 0.05), (0.4, y, height)), box((-0.4, -y, 0), (-0.2, y, height + 0.42))
    return placed(join(seat, back, *arms), at, heading)


def bed(at=(0, 0), heading=0.0, length=2.0, width=1.4, height=0.5):
    """A mattress with a pillow and a headboard. `heading` runs from the feet to the head."""
    x, y = length / 2, width / 2
    mattress = box((-x, -y, 0.05), (x, y, height))
    pillow = box((x - 0.45, -y + 0.1, height), (x - 0.05, y - 0.1, height + 0.08))
    headboard = box((x, -y, 0), (x + 0.06, y, height + 0.5))
    return placed(join(mattress, pillow, headboard), at, heading)


def lounge():
    """A 6 by 5 m room with a sofa, a coffee table, two chairs that face each other, and a bed."""
    return join(
        room(),
        sofa((-1.2, -2.05), np.pi / 2),
        table((-1.2, -0.7), length=1.0, width=0.5, height=0.4),
        chair((-2.3, 1.5), 0.0),
        chair((-0.5, 1.5), np.pi),
        bed((1.95, 0.8), 0.0),
    )
