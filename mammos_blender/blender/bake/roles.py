"""Baking people: each on an armature made for them, or on the artist's own."""

from collections.abc import Iterator, Sequence

import bpy
import numpy as np

from ...body.figure.clothed import Figure
from ...body.figure.smplx_figure import correctives
from ...body.figure.smplx_model import Shape
from ...body.kinematics import Pose
from ...body.rigs.humanoid import Humanoid
from ...body.skeleton import JOINTS
from ...cast.types import Person
from ...core.errors import PopulateError
from ...core.threads import side_by_side
from ...job.performance import Role
from ..clock import Clock
from ..data.body_settings import CROWD, key_tolerance, wants_previews
from ..data.object_names import objects_by_name
from ..record import borrowed_rigs, result
from ..record.fingerprints import foretell, foretell_weights
from ..record.journal import Journal
from ..rigs.armatures import bones_of
from ..rigs.posing import Keying, keying_of, tracks_of
from ..rigs.rig_reading import recognise
from ..space import Space
from . import tweak_layer
from .faces import give_face, lend_face, settled, shape_path
from .figure_objects import LEAST_WEIGHT, add_body, add_shapes
from .keyframes import KeyedProperty, Written, new_action, write_action
from .materials import Materials
from .skeletons import build_armatures

_SAME_BONES = 1e-3  # metres


def bake_roles(
    journal: Journal,
    scene: bpy.types.Scene,
    collection: bpy.types.Collection,
    roles: Sequence[Role],
    earlier: result.Rigs,
    space: Space,
    clock: Clock,
    people: int,
    materials: Materials,
) -> result.Rigs:
    """Gives their armatures, in a cast of so many `people`."""
    tolerance = key_tolerance(scene, people * len(clock.frames(len(roles[0].motion))))
    made = _build(scene, collection, [role for role in roles if not role.person.rig], space, clock, people, materials)
    named = objects_by_name(scene)
    rigs = {role.person.name: made.get(role.person.name) or named[role.person.rig or ""] for role in roles}
    for name in made.keys() & earlier.keys():  # the artist's tweaks are keyed in the modes that they chose
        for bone in made[name].pose.bones:
            bone.rotation_mode = earlier[name].pose.bones.get(bone.name, bone).rotation_mode
    for role, motion in zip(roles, _motions(roles, [*rigs.values()], space, clock, tolerance), strict=True):
        if (name := role.person.name) in made:
            made[name][result.PERSON] = name
            tweak_layer.put_on(made[name], motion)
        else:
            borrowed_rigs.lend(journal, scene, name, rigs[name], motion)
            lend_face(journal, rigs[name], role, space, clock)
    return rigs


def bake_figure(
    scene: bpy.types.Scene, name: str, figure: Figure, motion: Pose, space: Space, clock: Clock
) -> bpy.types.Object:
    """A new armature and mesh in the scene's root collection, playing the motion."""
    role = Role(Person(name, ()), figure, motion, {}, ())
    rig = _build(scene, scene.collection, [role], space, clock, 1, Materials())[name]
    keying = _keying(rig, figure, space, key_tolerance(scene))
    tracks = tracks_of(rig, keying, keying.keys(clock.resample_pose(motion)))
    write_action(rig, f"{name}.motion", clock.frames(len(motion)), tracks)
    return rig


def _build(
    scene: bpy.types.Scene,
    collection: bpy.types.Collection,
    roles: Sequence[Role],
    space: Space,
    clock: Clock,
    people: int,
    materials: Materials,
) -> dict[str, bpy.types.Object]:
    """By name, armatures whose meshes have their keys."""
    names = [role.person.name for role in roles]
    previews = wants_previews(scene, people)
    # The plain name is the character empty's.
    rigs = build_armatures([f"{name}.rig" for name in names], [role.figure.bind for role in roles])
    for role, rig in zip(map(settled, roles) if people > CROWD else roles, rigs, strict=True):
        # Keys are single precision. With the shift and the units on the object, they stay small wherever the scene is.
        rig.location = space.origin / space.metres
        rig.scale = (1 / space.metres,) * 3
        body = add_body(rig, role.figure, role.person.name, collection, materials, previews)
        if role.figure.smplx:
            _key_correctives(body, role, role.figure.smplx, clock)
        else:
            give_face(body, role, clock, people)
        if skin := role.figure.mesh:
            foretell_weights(body.data, skin.joints, skin.weights * (skin.weights > LEAST_WEIGHT))
    return dict(zip(names, rigs, strict=True))


def _key_correctives(body: bpy.types.Object, role: Role, shape: Shape, clock: Clock) -> None:
    offsets, amounts = correctives(shape, role.figure.bind.orientations, clock.resample_pose(role.motion))
    shapes = {f"Pose{number:03}": offset for number, offset in enumerate(offsets)}
    add_shapes(body, shapes, -1)
    tracks = [KeyedProperty(shape_path(name), "correctives", amounts[:, [row]]) for row, name in enumerate(shapes)]
    write_action(body.data.shape_keys, f"{role.person.name}.correctives", clock.frames(len(role.motion)), tracks)


def _motions(
    roles: Sequence[Role], rigs: Sequence[bpy.types.Object], space: Space, clock: Clock, tolerance: float
) -> Iterator[bpy.types.Action]:
    """The arrays are worked out on all cores, and this thread alone writes them."""
    frames = clock.frames(len(roles[0].motion))
    keyings = [_keying(rig, role.figure, space, tolerance) for role, rig in zip(roles, rigs, strict=True)]
    found = side_by_side(lambda keying, role: keying.keys(clock.resample_pose(role.motion)), keyings, roles)
    for role, rig, keying, keys in zip(roles, rigs, keyings, found, strict=True):
        written: list[Written] = []
        action = new_action(rig, f"{role.person.name}.motion", frames, tracks_of(rig, keying, keys), written)
        foretell(action, written)
        yield action


def _keying(rig: bpy.types.Object, figure: Figure, space: Space, tolerance: float) -> Keying:
    if figure.mesh:
        humanoid = Humanoid(bones_of(rig), {joint: joint for joint in JOINTS}, np.eye(4), figure.body.rest, figure.bind)
    elif np.ptp((humanoid := recognise(rig, space)).rest - figure.body.rest, axis=0).max() > _SAME_BONES:
        raise PopulateError(f'"{rig.name}" was changed while the scene was being solved. Populate again.')
    return keying_of(rig, humanoid, space, tolerance)
