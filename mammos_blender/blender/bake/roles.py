"""Baking people: each on an armature made for them, or on the artist's own."""

from collections.abc import Iterator, Sequence

import bpy
import numpy as np

from ...body.figure.clothed import Figure
from ...body.figure.smplx_figure import correctives
from ...body.kinematics import Pose
from ...body.rigs.humanoid import Humanoid
from ...body.skeleton import JOINTS
from ...cast.types import Person
from ...core.errors import PopulateError
from ...core.numeric import Floats
from ...core.threads import cores, side_by_side
from ...job.performance import Role
from ..clock import Clock
from ..data.body_settings import key_tolerance, wants_previews
from ..data.object_names import objects_by_name
from ..record import borrowed_rigs, result
from ..record.fingerprints import foretell, foretell_weights
from ..record.journal import Journal
from ..rigs.armatures import bones_of
from ..rigs.posing import Keying, keying_of, tracks_of
from ..rigs.rig_reading import recognise
from ..space import Space
from . import tweak_layer
from .figure_objects import BLINK, LEAST_WEIGHT, add_body, add_shape
from .keyframes import KeyedProperty, Written, new_action, write_action
from .materials import Materials
from .skeletons import build_armatures

_SAME_BONES = 1e-3  # metres
_AT_ONCE = 2  # people for each core whose keys are worked out before any is written


def bake_roles(
    journal: Journal,
    scene: bpy.types.Scene,
    collection: bpy.types.Collection,
    roles: Sequence[Role],
    earlier: result.Rigs,
    space: Space,
    clock: Clock,
    people: int,
) -> result.Rigs:
    """Gives their armatures, in a cast of so many `people`."""
    if not roles:
        return {}
    tolerance = key_tolerance(scene, people * len(clock.frames(len(roles[0].motion))))
    made = _build(
        collection, [role for role in roles if not role.person.rig], space, clock, wants_previews(scene, people)
    )
    named = objects_by_name(scene)
    rigs = {role.person.name: made.get(role.person.name) or named[role.person.rig or ""] for role in roles}
    for name in made.keys() & earlier.keys():  # the artist's tweaks are keyed in the modes that they chose
        for bone in made[name].pose.bones:
            bone.rotation_mode = earlier[name].pose.bones.get(bone.name, bone).rotation_mode
    for name, motion in zip(rigs, _motions(roles, [*rigs.values()], space, clock, tolerance), strict=True):
        if name in made:
            made[name][result.PERSON] = name
            tweak_layer.put_on(made[name], motion)
        else:
            borrowed_rigs.lend(journal, scene, name, rigs[name], motion)
    return rigs


def bake_figure(
    scene: bpy.types.Scene, name: str, figure: Figure, motion: Pose, blink: Floats, space: Space, clock: Clock
) -> bpy.types.Object:
    """A new armature and mesh in the scene's root collection, playing the motion."""
    role = Role(Person(name, ()), figure, motion, blink, ())
    rig = _build(scene.collection, [role], space, clock, wants_previews(scene, 1))[name]
    keying = _keying(rig, figure, space, key_tolerance(scene))
    tracks = tracks_of(rig, keying, keying.keys(clock.resample_pose(motion)))
    write_action(rig, f"{name}.motion", clock.frames(len(motion)), tracks)
    return rig


def _build(
    collection: bpy.types.Collection, roles: Sequence[Role], space: Space, clock: Clock, previews: bool
) -> dict[str, bpy.types.Object]:
    """By name, armatures whose meshes have their keys."""
    names = [role.person.name for role in roles]
    patterns: Materials = {}
    # The plain name is the character empty's.
    rigs = build_armatures([f"{name}.rig" for name in names], [role.figure.bind for role in roles])
    for role, rig in zip(roles, rigs, strict=True):
        # Keys are single precision. With the shift and the units on the object, they stay small wherever the scene is.
        rig.location = space.origin / space.metres
        rig.scale = (1 / space.metres,) * 3
        body = add_body(rig, role.figure, role.person.name, collection, patterns, previews)
        _key_shapes(body, role, clock)
        if skin := role.figure.mesh:
            foretell_weights(body.data, skin.joints, skin.weights * (skin.weights > LEAST_WEIGHT))
    return dict(zip(names, rigs, strict=True))


def _key_shapes(body: bpy.types.Object, role: Role, clock: Clock) -> None:
    name, figure, frames = role.person.name, role.figure, clock.frames(len(role.motion))
    if figure.smplx:
        offsets, amounts = correctives(figure.smplx, figure.bind.orientations, clock.resample_pose(role.motion))
        shapes = [add_shape(body, f"Pose{number:03}", offset, -1) for number, offset in enumerate(offsets)]
        paths = (shape.path_from_id("value") for shape in shapes)
        tracks = [
            KeyedProperty(path, "correctives", amount[:, None]) for path, amount in zip(paths, amounts.T, strict=True)
        ]
        write_action(body.data.shape_keys, f"{name}.correctives", frames, tracks)
    else:
        # Rounded, so that open eyes are exactly 0, and Blender skips the shape key.
        lids = KeyedProperty(
            f'key_blocks["{BLINK}"].value', "face", clock.resample(role.blink[:, None]).clip(0, 1).round(2)
        )
        write_action(body.data.shape_keys, f"{name}.blink", frames, [lids])


def _motions(
    roles: Sequence[Role], rigs: Sequence[bpy.types.Object], space: Space, clock: Clock, tolerance: float
) -> Iterator[bpy.types.Action]:
    """The arrays of a few people at a time are worked out on all cores, and this thread alone writes them."""
    count, frames = _AT_ONCE * cores(), clock.frames(len(roles[0].motion))
    for first in range(0, len(roles), count):
        few, theirs = roles[first : first + count], rigs[first : first + count]
        keyings = [_keying(rig, role.figure, space, tolerance) for role, rig in zip(few, theirs, strict=True)]
        found = side_by_side(lambda keying, role: keying.keys(clock.resample_pose(role.motion)), keyings, few)
        for role, rig, keying, keys in zip(few, theirs, keyings, found, strict=True):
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
