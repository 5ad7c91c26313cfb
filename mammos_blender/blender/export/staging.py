"""Plain, still copies of what moves, for Blender's exporters: in metres, in full, and with nothing to evaluate."""

import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, count

import bpy
import numpy as np
from mathutils import Matrix

from ...body.rigs.humanoid import rigid, transform
from ...core.numeric import Bools, Floats, Ints
from ..bake.materials import is_stale, refresh_colour
from ..rigs.armatures import world_matrix
from .playing import Played, ancestors_of, rig_of, shape_keys_of
from .recording import Part, Recording

KINDS = {"SCENE": "scenes", "OBJECT": "objects", "MESH": "meshes", "ARMATURE": "armatures", "MATERIAL": "materials"}
_GONE = 1e-4  # the scale of what is out of sight, since neither glTF nor FBX's readers key visibility
_LONGEST_NAME = 58  # bytes, which leaves room for a number within Blender's limit

Spelling = Callable[[str], str]  # from a name to one that the format allows


@dataclass(frozen=True, eq=False)
class _Copy:
    obj: bpy.types.Object
    rest: Floats  # (4, 4) rigid, in the world, in metres
    source: Floats  # (4, 4) where the original is when the copy is at rest, in metres too


@contextmanager
def staged(
    scene: bpy.types.Scene, played: Mapping[bpy.types.Object, Played], frames: Ints, spell: Spelling
) -> Iterator[Recording]:
    """Inside the block the copies' scene is the current one, and they have their originals' names."""
    stage = bpy.data.scenes.new("Export")
    stage.render.fps, stage.render.fps_base = scene.render.fps, scene.render.fps_base
    stage.frame_start, stage.frame_end = scene.frame_start, scene.frame_end
    to_metres = np.diag([*[scene.unit_settings.scale_length] * 3, 1])
    copies: dict[bpy.types.Object, _Copy] = {}
    names: dict[bpy.types.Object, str] = {}
    for obj in played:
        above = next((each for each in ancestors_of(obj) if _can_carry(each, played)), None)
        copies[obj] = _copy(obj, to_metres @ _reference(obj, played), copies.get(rig_of(obj) or above), stage, names)
    data = {obj.data: name for obj, name in names.items() if obj.data}  # importers name some objects after it
    with _named(names | data | _recoloured(stage), spell), _current(stage):
        moves: dict[Part, Floats] = {}
        shapes = {}
        for obj, copy in copies.items():
            moves |= _moves(obj, copy, played, to_metres, spell)
            for shape, values in zip(shape_keys_of(copy.obj), played[obj].shapes.T, strict=False):
                shape.name = spell(shape.name)
                shapes[copy.obj.name, shape.name] = values
        yield Recording(frames, scene.render.fps / scene.render.fps_base, moves, shapes)


def _can_carry(obj: bpy.types.Object, played: Mapping[bpy.types.Object, Played]) -> bool:
    return obj in played and not (obj.pose or rig_of(obj)) and bool(played[obj].shown.all())


def _reference(obj: bpy.types.Object, played: Mapping[bpy.types.Object, Played]) -> Floats:
    """Where it is at first, or once it has grown from nothing."""
    if rig := rig_of(obj):
        return _reference(rig, played) @ np.linalg.pinv(world_matrix(rig)) @ world_matrix(obj)
    matrices = played[obj].matrices
    assert matrices is not None
    volumes = np.abs(np.linalg.det(matrices))
    return matrices[np.argmax(volumes >= volumes.max() / 2)]


def _copy(
    obj: bpy.types.Object,
    source: Floats,
    parent: _Copy | None,
    stage: bpy.types.Scene,
    names: dict[bpy.types.Object, str],
) -> _Copy:
    """Scale goes into the data. What an object instances becomes its children."""
    rig = rig_of(obj)
    rest = parent.rest if parent and rig else transform(np.eye(3), source[:3, 3]) if obj.pose else rigid(source)
    pieces = [(obj.name, obj.data.copy(), np.eye(4))] if obj.pose else list(_meshes(obj))
    made = []
    for name, data, matrix in pieces if pieces and pieces[0][0] == obj.name else [(obj.name, None, None), *pieces]:
        made.append(each := bpy.data.objects.new(uuid.uuid4().hex, data))
        names[each] = name
        stage.collection.objects.link(each)
        each.parent = made[0] if made[1:] and not rig else parent and parent.obj
        each.matrix_world = Matrix(rest)
        if data:
            _settle(data, np.linalg.inv(rest) @ source @ matrix)
        if data and parent and rig:
            each.modifiers.new("Armature", "ARMATURE").object = parent.obj
    return _Copy(made[0], rest, source)


def _settle(data: bpy.types.Mesh | bpy.types.Armature, matrix: Floats) -> None:
    data.animation_data_clear()
    if isinstance(data, bpy.types.Armature):
        data.transform(Matrix(matrix))
        return
    data.transform(Matrix(matrix), shape_keys=True)
    if data.shape_keys:
        data.shape_keys.animation_data_clear()
    if np.linalg.det(matrix) < 0:
        data.flip_normals()


def _meshes(obj: bpy.types.Object) -> Iterator[tuple[str, bpy.types.Mesh, Floats]]:
    """New meshes as they render but for skinning, each with a name and its place on the object."""
    modifiers = [each.name for each in obj.modifiers if each.show_render and each.type != "ARMATURE"]
    if obj.type == "MESH" and not modifiers and not obj.is_instancer:
        yield obj.name, _dressed(obj.data.copy(), obj), np.eye(4)
    elif obj.data or obj.instance_collection:
        scene, double = bpy.data.scenes.new("Shaping"), obj.copy()
        double.animation_data_clear()
        double.hide_viewport = double.hide_render = False
        for modifier in double.modifiers:
            modifier.show_viewport = modifier.name in modifiers
            if hasattr(modifier, "render_levels"):
                modifier.levels = modifier.render_levels
        scene.collection.objects.link(double)
        scene.frame_set(bpy.context.scene.frame_current)
        graph = scene.view_layers[0].depsgraph
        inwards = np.linalg.pinv(double.evaluated_get(graph).matrix_world)
        for each in graph.object_instances:
            shape, own = each.object, each.object.original
            if shape.type == "MESH" and shape.data.polygons and not own.hide_render:
                mesh = _dressed(bpy.data.meshes.new_from_object(shape), shape)
                yield obj.name if own == double else own.name, mesh, inwards @ np.array(each.matrix_world)


def _dressed(mesh: bpy.types.Mesh, obj: bpy.types.Object) -> bpy.types.Mesh:
    for index, slot in zip(range(len(mesh.materials)), obj.material_slots, strict=False):
        mesh.materials[index] = slot.material and slot.material.original
    return mesh


def _recoloured(stage: bpy.types.Scene) -> dict[bpy.types.ID, str]:
    """Somebody who was recoloured, or baked by an earlier release, lacks their colour where exporters look for it."""
    meshes = [obj.data for obj in stage.objects if obj.type == "MESH"]
    copies = {each: each.copy() for each in {each for mesh in meshes for each in mesh.materials} if is_stale(each)}
    for copy in copies.values():
        refresh_colour(copy)
    for mesh in meshes:
        for index, material in enumerate(mesh.materials):
            mesh.materials[index] = copies.get(material, material)
    return {copy: material.name for material, copy in copies.items()}


def _moves(
    obj: bpy.types.Object,
    copy: _Copy,
    played: Mapping[bpy.types.Object, Played],
    to_metres: Floats,
    spell: Spelling,
) -> dict[Part, Floats]:
    own = played[obj]
    if own.matrices is None:
        return {}
    world = to_metres @ own.matrices
    if own.bones is None:
        return {(copy.obj.name, ""): _shrunk(own.shown, world[:, :3, 3]) @ world @ np.linalg.pinv(copy.source)}
    skins = [each.shown for skin, each in played.items() if rig_of(skin) == obj]
    middle = world @ own.bones[..., 3].mean(1)[..., None]
    world = _shrunk(np.any(skins or [own.shown], axis=0), middle[:, :3, 0]) @ world
    moves: dict[Part, Floats] = {}
    bones = [copy.obj.data.bones[posed.name] for posed in obj.pose.bones]
    for index, (posed, bone) in enumerate(zip(obj.pose.bones, bones, strict=True)):
        bone.name = spell(bone.name)
        rest = copy.source @ np.array(posed.bone.matrix_local)
        moves[copy.obj.name, bone.name] = np.matmul(world, own.bones[:, index]) @ np.linalg.inv(rest)
    return moves


def _shrunk(shown: Bools, centres: Floats) -> Floats:
    scales = np.where(shown, 1.0, _GONE)[:, None]
    return transform(scales[..., None] * np.eye(3), (1 - scales) * centres)


@contextmanager
def _named(names: Mapping[bpy.types.ID, str], spell: Spelling) -> Iterator[None]:
    """No two blocks of a kind can have one name, so the originals lend theirs."""
    used: dict[str, set[str]] = defaultdict(set)
    lent = {}
    try:
        for block, wanted in names.items():
            kind, taken = getattr(bpy.data, KINDS[block.id_type]), used[block.id_type]
            stem = spell(wanted).encode()[:_LONGEST_NAME].decode(errors="ignore")
            name = next(each for each in chain([spell(wanted)], (f"{stem}_{n}" for n in count(1))) if each not in taken)
            if (holder := kind.get((name, None))) and holder not in names:
                lent[holder], holder.name = name, uuid.uuid4().hex
            block.name = name
            taken.add(name)
        yield
    finally:
        for block in names:
            block.name = uuid.uuid4().hex
        for holder, name in lent.items():
            holder.name = name


@contextmanager
def _current(stage: bpy.types.Scene) -> Iterator[None]:
    """The glTF exporter sets the window's scene, so overriding the context would not do."""
    window = bpy.context.window or bpy.context.window_manager.windows[0]
    scene, view_layer = window.scene, window.view_layer
    try:
        window.scene = stage
        with bpy.context.temp_override(window=window, scene=stage, view_layer=stage.view_layers[0]):
            yield
    finally:
        window.scene, window.view_layer = scene, view_layer
