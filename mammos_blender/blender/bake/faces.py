"""Faces as sparse keys on shape keys: those of a body that we made, or of the artist's own character."""

from dataclasses import replace

import bpy
import numpy as np

from ...body.expressions import BY_IMPORTANCE, Face, both
from ...body.figure.clothed import rounded
from ...body.rigs.face_keys import played_by
from ...core.numeric import Floats, Ints
from ...job.performance import Role
from ..clock import Clock
from ..record import borrowed_keys
from ..record.journal import Journal
from ..rigs.armatures import attached
from ..rigs.rig_reading import recognise
from ..space import Space
from .figure_objects import add_shapes
from .keyframes import KeyedProperty, write_action

BLINK = "blink"  # both lids at once. It has no keys, and is the artist's to use
SHAPES_IN_ALL = 416  # in a cast. Each is a whole copy of a mesh's points, in the file and in memory
_LEFT_TO_JOINTS = ("jawOpen", "eyeLookIn", "eyeLookOut")
_SLIGHT = 0.004  # from one frame to the next; less is a hold


def settled(role: Role) -> Role:
    """With the resting expression in the mesh itself. In playback, each shape key costs time unless it is at 0."""
    figure = role.figure
    if not ((mesh := figure.mesh) and mesh.expressions and figure.resting_face):
        return role
    moves, points = (
        np.sum([amount * mesh.expression(name) for name, amount in figure.resting_face.items()], 0),
        mesh.points.copy(),
    )
    points[: len(moves)] += rounded(moves)
    return replace(role, figure=replace(figure, mesh=replace(mesh, points=points), resting_face={}))


def _shown(role: Role) -> Face:
    resting, still = role.figure.resting_face, np.zeros(len(role.motion))
    return {**role.face, **{name: role.face.get(name, still) + amount for name, amount in resting.items()}}


def give_face(body: bpy.types.Object, role: Role, clock: Clock, people: int) -> None:
    if not ((mesh := role.figure.mesh) and mesh.expressions):
        return
    totals = np.cumsum([*map(len, BY_IMPORTANCE)])
    names = [name for group in BY_IMPORTANCE[: max((totals <= SHAPES_IN_ALL / people).sum(), 1)] for name in group]
    add_shapes(body, {BLINK: mesh.expression(*both("eyeBlink"))} | {name: mesh.expression(name) for name in names})
    keyed = {
        name: curve for name, curve in _shown(role).items() if name in names and not name.startswith(_LEFT_TO_JOINTS)
    }
    if tracks := _tracks(keyed, clock):
        write_action(body.data.shape_keys, f"{role.person.name}.face", clock.frames(len(role.motion)), tracks)


def lend_face(journal: Journal, rig: bpy.types.Object, role: Role, space: Space, clock: Clock) -> None:
    """A key that the artist has keyed or driven is left alone, and so is a mesh that somebody else wears too."""
    meshes = [obj.data for obj in attached(rig) if obj.type == "MESH" and obj.data.shape_keys]
    for shapes in {mesh.shape_keys for mesh in meshes if mesh.users - mesh.use_fake_user <= meshes.count(mesh)}:
        tracks = _tracks(played_by(shapes.key_blocks.keys()[1:], _shown(role), recognise(rig, space).shown), clock)
        if tracks := [track for track in tracks if borrowed_keys.is_free(shapes, [track.path])]:
            borrowed_keys.lend(journal, shapes, [role.person.name], clock.frames(len(role.motion)), tracks)


def shape_path(name: str) -> str:
    return f'key_blocks["{bpy.utils.escape_identifier(name)}"].value'


def _tracks(face: Face, clock: Clock) -> list[KeyedProperty]:
    """Rounded, so that a shape at rest is exactly 0, and Blender skips it."""
    names = [name for name, curve in face.items() if curve.max() > 0.02]
    curves = ((name, clock.resample(face[name][:, None].astype(float)).clip(0, 1)) for name in names)
    return [
        KeyedProperty(shape_path(name), "face", curve.round(2), _turns(curve[:, 0]), eased=True)
        for name, curve in curves
    ]


def _turns(curve: Floats) -> Ints:
    """The rows at which it starts, stops or turns back."""
    steps = np.diff(curve)
    changes = np.flatnonzero(np.diff(np.sign(steps) * (abs(steps) > _SLIGHT))) + 1
    return np.unique([0, *changes, len(curve) - 1])
