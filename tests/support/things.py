"""Small props as plain geometry, and scenes of named things, for the tests of behaviours."""

from dataclasses import replace

import numpy as np

from mammos_blender import Cast, Person, Step
from mammos_blender.actions.use.behaviors.builtin import fit
from mammos_blender.actions.use.behaviors.format import write_repertoire
from mammos_blender.actions.use.behaviors.kinds import Fitting
from mammos_blender.actions.use.behaviors.types import Repertoire
from mammos_blender.scene.types import Geometry, Thing
from tests.support.rooms import box, join, placed, room, wall


def block(size, at=(0, 0, 0), heading=0.0):
    """`at` is the middle of its underside."""
    x, y, z = size
    return placed(box((-x / 2, -y / 2, 0), (x / 2, y / 2, z)), at, heading)


def cylinder(radius, height, at=(0, 0, 0), sides=24):
    angles, ring = np.linspace(0, 2 * np.pi, sides, endpoint=False), np.arange(sides)
    rim = radius * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    following = np.roll(ring, -1)
    faces = [(ring, following, ring + sides), (following, following + sides, ring + sides)]
    faces += [(ring + lid, following + lid, 0 * ring + lid) for lid in (0, sides)]
    return Geometry(np.concatenate([rim, rim + np.array([0, 0, height])]) + at, np.hstack(faces).T)


def leaf(at=(0, 0, 0)):
    """A door for `rooms.wall`, with handles at +Y."""
    return placed(join(block((0.04, 0.88, 2.03)), block((0.14, 0.1, 0.02), (0, 0.35, 1.0))), at)


def scene_of(**parts):
    """Each is a geometry; or a geometry, a built-in kind and perhaps a Fitting."""
    parts = {name: part if isinstance(part, tuple) else (part,) for name, part in parts.items()}
    owners = np.repeat(np.arange(len(parts)), [len(part[0].triangles) for part in parts.values()])
    things = [Thing(name, np.eye(4)) for name in parts]
    geometry = replace(join(*(part[0] for part in parts.values())), things=tuple(things), owners=owners)
    for index, (_, *wish) in enumerate(parts.values()):
        if wish:
            behaviors = fit(wish[0], geometry, index, wish[1] if wish[1:] else Fitting())
            things[index] = replace(things[index], behaviors=write_repertoire(Repertoire(behaviors)))
    return replace(geometry, things=tuple(things))


def two_rooms():
    return join(room(7, 4), wall(length=4))


def use(name, behavior=None, **more):
    return Step("use", object=name, behavior=behavior, **more)


def stand(x, y=0.0, **more):
    return Step("stand", at=(x, y, 0.0), **{"seconds": 0.5} | more)


def cast_of(**people):
    return Cast(tuple(Person(name, tuple(steps)) for name, steps in people.items()))
