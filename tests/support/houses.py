"""Generated interiors on more than one level. Each gives its geometry, a point below and a point above."""

import numpy as np

from mammos_blender.body.rotations import about
from mammos_blender.scene.types import Geometry
from tests.support.rooms import box, join, placed, room, wall


def prism(outline, low, high):
    """A convex outline (N, 2), between two heights or two rows of heights."""
    count = len(outline)
    vertices = [np.column_stack([outline, np.broadcast_to(height, count)]) for height in (low, high)]
    caps = [(first, first + i, first + i + 1) for first in (0, count) for i in range(1, count - 1)]
    sides = [(i, (i + 1) % count, count + i) for i in range(count)]
    sides += [((i + 1) % count, count + (i + 1) % count, count + i) for i in range(count)]
    return Geometry(np.concatenate(vertices).astype(float), np.array(caps + sides))


def flight(treads, rise=0.18, going=0.27, width=1.0, solid=True):
    """From the origin up along X. Open treads overlap by 3 cm."""
    steps = [
        box((i * going - 0.03 * (not solid), -width / 2, 0 if solid else top - 0.04), ((i + 1) * going, width / 2, top))
        for i, top in enumerate(rise * np.arange(1, treads + 1))
    ]
    return join(*steps)


def gallery(low, high, height):
    return box((*low, height - 0.15), (*high, height))


def straight(rise=0.18, going=0.27, solid=True, treads=13):
    end, top = treads * going - 2.5, (treads + 1) * rise
    parts = placed(flight(treads, rise, going, solid=solid), (-2.5, 1)), gallery((end, -1.5), (4.5, 1.5), top)
    return join(room(9, 3, 5.5), *parts), (-3.2, -0.8, 0), (3.5, -0.5, top)


def railed(walled=False):
    """A rail 0.9 m over the nosings, on the flight's open side; or the same behind a wall."""
    geometry, below, above = straight()
    outline, tops = [(-2.5, 0.55), (1.0, 0.55), (1.0, 0.6), (-2.5, 0.6)], np.array([1.08, 3.41, 3.41, 1.08])
    screen = [box((-2.5, 0.62, 0), (1.0, 0.64, 5))] * walled
    return join(geometry, prism(outline, tops - 0.04, tops), *screen), below, above


def open_risers():
    return straight(0.2, 0.235, solid=False, treads=12)


def dog_leg():
    """Two flights side by side, with a half landing."""
    up, back = placed(flight(7), (0, -0.55)), placed(flight(7, solid=False), (1.89, 0.55, 1.44), np.pi)
    parts = up, back, gallery((1.89, -1.1), (3, 1.1), 1.44), gallery((-3, -1.5), (0, 1.5), 2.88)
    return join(room(6, 3, 5.5), *parts), (-2, 0, 0), (-2, -0.5, 2.88)


def spiral():
    """Three quarters of a turn round a post."""
    angles, treads = np.radians(np.linspace(-180, 90, 14)), []
    for number in range(13):
        ends = angles[number] - 0.03, angles[number + 1]
        outline = [(0, 0), *((1.05 * np.cos(angle), 1.05 * np.sin(angle)) for angle in ends)]
        treads.append(prism(outline, 0.19 * (number + 1) - 0.04, 0.19 * (number + 1)))
    parts = *treads, box((-0.06, -0.06, 0), (0.06, 0.06, 4)), gallery((-3, 0.06), (0, 2.5), 2.66)
    return join(room(6, 5, 5.5), *parts), (-2, 1.5, 0), (-2.2, 1.5, 2.66)


def platform():
    return join(room(8, 4), box((0.5, -2, 0), (4, 2, 0.16))), (-2.5, -1, 0), (2.8, 1, 0.16)


def sunken():
    """A pit that is entered by three steps as wide as the room."""
    steps = placed(flight(2, 0.15, 0.33, 4.0), (-0.66, 0))
    return join(room(9, 4, 3.2), steps, box((0, -2, 0), (4.5, 2, 0.45))), (-3, -1, 0), (2.5, 1, 0.45)


def ramp():
    slope = prism([(-2.5, 0), (1.5, 0), (1.5, 1.5), (-2.5, 1.5)], -0.05, [0, 0.6, 0.6, 0])
    return join(room(9, 3, 3.4), slope, box((1.5, -1.5, 0), (4.5, 1.5, 0.6))), (-3.6, -0.5, 0), (3.5, -0.5, 0.6)


def tilted():
    turn = about((0.6, -0.8, 0), np.radians(3))
    level = room(8, 5)
    return Geometry(level.vertices @ turn.T, level.triangles), turn @ (-3, -1.5, 0), turn @ (3, 1.5, 0)


def turned(house, heading):
    geometry, *points = house
    return placed(geometry, heading=heading), *(about((0, 0, 1), heading) @ point for point in points)


def low_ceiling():
    """A beam across the flight, 1.75 m over the sixth tread."""
    geometry, below, above = straight()
    return join(geometry, box((-1.3, -1.5, 2.83), (-0.95, 1.5, 3.1))), below, above


def sill():
    """A doorway with a kerb across it."""
    return join(room(8, 4), wall(length=4), box((-0.1, -0.5, 0), (0.1, 0.5, 0.14))), (-2, -1, 0), (2, 1, 0)


def gapped():
    """Treads 8 cm apart in plan, as if placed by eye, and a crack across the upper floor."""
    treads = [box((0.3 * i - 2.5, 0.5, 0.18 * i + 0.14), (0.3 * i - 2.28, 1.5, 0.18 * (i + 1))) for i in range(12)]
    upper = gallery((1.1, -1.5), (2.5, 1.5), 2.34), gallery((2.62, -1.5), (4.5, 1.5), 2.34)
    return join(room(9, 3, 5.5), *treads, *upper), (-3.2, -0.8, 0), (3.7, -0.5, 2.34)
