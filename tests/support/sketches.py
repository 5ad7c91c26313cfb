"""Made-up performances that bake in a moment, for tests of what happens round the keys."""

from dataclasses import replace
from functools import cache

import bpy
import numpy as np

from mammos_blender.blender.bake import baking
from mammos_blender.blender.read.direction import Direction
from mammos_blender.blender.space import Space
from mammos_blender.body.expressions import EXPRESSIONS
from mammos_blender.body.figure.clothed import make_figure
from mammos_blender.body.kinematics import Pose
from mammos_blender.cast.types import Person, Shot, Step
from mammos_blender.core.work import finished
from mammos_blender.job.performance import Change, Movement, Performance, Role


def sparse(figure):
    """With a few of its triangles."""
    few = replace(figure.mesh, light_faces=figure.mesh.light_faces[::200], light_stuff=figure.mesh.light_stuff[::200])
    mesh = few.light()
    return replace(figure, mesh=replace(mesh, expressions=(np.full((len(EXPRESSIONS), 3, 3), 0.01),)))


@cache
def body(seed):
    return sparse(make_figure(np.random.default_rng(seed)))


def sketch(*names, figure=None, metres=1.0, frames=31, moved=(), switched=(), start=None, length=None):
    """Everybody glides along X, and so do the things that are `moved`. Gives the report."""
    scene, way = bpy.context.scene, np.linspace(0, metres, frames)
    motion = Pose(np.c_[way, 0 * way, 1 + 0 * way], np.tile(np.eye(3), (frames, 55, 1, 1)))
    offsets = np.tile(np.eye(4), (frames, 1, 1))
    offsets[:, 0, 3] = way
    face = {"eyeBlinkLeft": way / 9}
    performance = Performance(
        tuple(Role(Person(name, (Step("stand"),)), figure or body(0), motion, face, ((0, 0.1),)) for name in names),
        tuple(Movement(thing, 0, 0, offsets) for thing in moved),
        tuple(Change(thing, (0,), (way > metres / 2) * 1.0) for thing in switched),
    )
    direction = Direction(names, frozenset(), start or scene.frame_start, Shot(frames=length), ())
    return finished(baking.bake(scene, performance, Space(1.0, np.zeros(3)), 0, direction))


def reopen(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return bpy.context.scene
