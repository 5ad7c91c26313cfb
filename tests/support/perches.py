"""Furniture without a backrest, and the artist's marks."""

import numpy as np
from scipy.spatial import ConvexHull

from mammos_blender.scene.types import Geometry, Thing
from tests.support.houses import prism
from tests.support.rooms import box, join, placed, table


def stool(at=(0, 0), heading=0.0, height=0.76, rung=None):
    """0.36 m square, with a rung all round at that height if one is given."""
    parts = [table(length=0.36, width=0.36, height=height)]
    if rung:
        bar = box((0.15, -0.18, rung - 0.025), (0.18, 0.18, rung))
        parts += [placed(bar, heading=quarter * np.pi / 2) for quarter in range(4)]
    return placed(join(*parts), at, heading)


def bench(at=(0, 0), heading=0.0):
    """1.6 m along `heading`."""
    return table(at, heading, length=1.6, width=0.36, height=0.45)


def ball(radius):
    points = np.random.default_rng(0).normal(size=(1500, 3))
    points *= radius / np.linalg.norm(points, axis=1, keepdims=True)
    return Geometry(points + np.array([0, 0, radius]), ConvexHull(points).simplices)


def marked(shell, *parts):
    """A room and some (geometry, mark) pairs, each a thing of its own."""
    parts = [(shell, None), *parts]
    whole = join(*(geometry for geometry, _ in parts))
    things = tuple(Thing(f"Thing {n}", np.eye(4), mark=mark) for n, (_, mark) in enumerate(parts))
    owners = np.repeat(np.arange(len(parts)), [len(geometry.triangles) for geometry, _ in parts])
    return Geometry(whole.vertices, whole.triangles, things, owners)


def drum(radius, bottom, top):
    turns = np.linspace(0, 2 * np.pi, 20, endpoint=False)
    return prism(radius * np.column_stack([np.cos(turns), np.sin(turns)]), bottom, top)


def cushion(length, width, bottom, top, rounding=0.06):
    """A box with rounded edges."""
    sphere = ball(rounding).vertices[::6] - (0, 0, rounding)
    corners = box(
        (rounding - length / 2, rounding - width / 2, bottom + rounding),
        (length / 2 - rounding, width / 2 - rounding, top - rounding),
    )
    points = (corners.vertices[:, None] + sphere).reshape(-1, 3)
    return Geometry(points, ConvexHull(points).simplices)


def office_chair(at=(0, 0), heading=0.0, height=0.46, pad=(0.26, 0.42), arms=False):
    """On a star and a post, with a pad for the back on another. `pad` is between those heights over the seat."""
    star = (placed(box((0, -0.02, 0.04), (0.3, 0.02, 0.08)), heading=n * 0.4 * np.pi + 0.6) for n in range(5))
    wheels = (placed(box((0.26, -0.02, 0), (0.3, 0.02, 0.04)), heading=n * 0.4 * np.pi + 0.6) for n in range(5))
    seat, post = box((-0.22, -0.22, height - 0.06), (0.22, 0.22, height)), drum(0.03, 0.04, height - 0.06)
    stem = box((-0.26, -0.02, height - 0.06), (-0.22, 0.02, height + pad[1]))
    back = box((-0.22, -0.19, height + pad[0]), (-0.19, 0.19, height + pad[1]))
    rests = [box((-0.15, side * 0.22, height - 0.05), (0.1, side * 0.26, height + 0.2)) for side in (-1, 1)] * arms
    return placed(join(*star, *wheels, seat, post, stem, back, *rests), at, heading)


def mattress(height=0.18, width=1.4):
    """On the floor, with its pillow towards +X."""
    pillow = placed(cushion(0.4, 0.65, height - 0.02, height + 0.11, 0.05), (0.7, 0))
    return join(box((-1, -width / 2, 0), (1, width / 2, height)), pillow)
