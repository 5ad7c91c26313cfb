"""Furniture without a backrest, and the artist's marks."""

import numpy as np
from scipy.spatial import ConvexHull

from mammos_blender.scene.types import Geometry, Thing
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
