"""Playing the scene once, and noting all that moves in it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import bpy
import numpy as np

from ...core.numeric import Bools, Floats, Ints
from ..record.ledger import BELONGING
from .plain_rigs import is_plain, posed_bones

_SOLID = {"MESH", "CURVE", "SURFACE", "FONT", "META"}
_STILL = 1e-6  # between two matrices' elements

Setting = tuple[bpy.types.ID, str]  # a block, and the path of a number in it


@dataclass(frozen=True, eq=False)
class Played:
    """What one object does, in the scene's units."""

    matrices: Floats | None  # (T, 4, 4) in the world; None for a mesh that its armature moves
    bones: Floats | None  # (T, B, 4, 4) in an armature's own space, in the order of its pose
    shown: Bools  # (T,)
    shapes: Floats  # (T, K) the values of its shape keys after the first


def rig_of(obj: bpy.types.Object) -> bpy.types.Object | None:
    """The armature that deforms it in a render."""
    skinning = (each for each in obj.modifiers if each.type == "ARMATURE" and each.show_render and each.object)
    return next((each.object for each in skinning), None)


def shape_keys_of(obj: bpy.types.Object) -> Sequence[bpy.types.ShapeKey]:
    return obj.data.shape_keys.key_blocks[1:] if obj.type == "MESH" and obj.data.shape_keys else []


def ancestors_of(obj: bpy.types.Object) -> list[bpy.types.Object]:
    return [obj.parent, *ancestors_of(obj.parent)] if obj.parent else []


def animated_objects(view_layer: bpy.types.ViewLayer) -> list[bpy.types.Object]:
    """Those that render and may move, with their armatures and the empties that carry them. Parents come first."""
    rendered = [obj for obj in _rendered(view_layer.layer_collection) if _may_move(rig_of(obj) or obj)]
    solid = [obj for obj in rendered if obj.type in _SOLID or obj.instance_collection]
    rigs = [*filter(None, map(rig_of, solid)), *(obj for obj in rendered if obj.type == "ARMATURE")]
    empties = [above for obj in solid for above in ancestors_of(obj) if above.type == "EMPTY" and above in rendered]
    return sorted({*rigs, *empties, *solid}, key=lambda obj: (bool(rig_of(obj)), len(ancestors_of(obj)), obj.name_full))


def play(objects: Sequence[bpy.types.Object], frames: Ints) -> dict[bpy.types.Object, Played]:
    """Without those that turn out to stand still, unless we brought them. It leaves scratch data behind."""
    plain = [obj for obj in objects if is_plain(obj)]
    varying = [each for obj in objects for each in _settings(obj) if each[0].animation_data and obj not in plain]
    matrices, bones, read = _evaluated(
        [obj for obj in objects if not rig_of(obj) and obj not in plain], varying, frames
    )
    for rig in plain:
        matrices[rig], bones[rig] = np.tile(rig.matrix_basis, (len(frames), 1, 1)), posed_bones(rig, frames)
    played = {}
    for obj in objects:
        columns = (read.get((block, path), block.path_resolve(path)) for block, path in _settings(obj))
        values = np.column_stack([np.broadcast_to(column, len(frames)) for column in columns])
        if obj in bones or BELONGING in obj or obj not in matrices or np.ptp(matrices[obj], axis=0).max() > _STILL:
            played[obj] = Played(matrices.get(obj), bones.get(obj), values[:, 0] == 0, values[:, 1:])
    return played


def _evaluated(
    objects: Sequence[bpy.types.Object], settings: Sequence[Setting], frames: Ints
) -> tuple[dict[bpy.types.Object, Floats], dict[bpy.types.Object, Floats], dict[Setting, Floats]]:
    """The objects' matrices, their bones' and the settings. Doubles play in a scene that has no meshes to skin."""
    scene = bpy.data.scenes.new("Playing")
    doubles, probe = {obj: _double(obj, scene) for obj in objects}, _probe(settings, scene)
    matrices = {obj: np.empty((len(frames), 4, 4)) for obj in objects}
    bones = {obj: np.empty((len(frames), len(obj.pose.bones), 4, 4), np.float32) for obj in objects if obj.pose}
    readings = np.empty((len(frames), len(settings)))
    for row, frame in enumerate(frames.tolist()):
        scene.frame_set(frame)
        graph = scene.view_layers[0].depsgraph
        readings[row] = probe.evaluated_get(graph)["readings"][: len(settings)]
        for obj, double in doubles.items():
            posed = double.evaluated_get(graph)
            matrices[obj][row] = posed.matrix_world
            if posed.pose:
                posed.pose.bones.foreach_get("matrix", bones[obj][row].ravel())
    rows = {obj: columns.swapaxes(2, 3) for obj, columns in bones.items()}
    return matrices, rows, dict(zip(settings, readings.T, strict=True))


def _rendered(layer: bpy.types.LayerCollection) -> Iterator[bpy.types.Object]:
    if not (layer.exclude or layer.collection.hide_render):
        yield from (obj for obj in layer.collection.objects if obj.animation_data or not obj.hide_render)
        for child in layer.children:
            yield from _rendered(child)


def _may_move(obj: bpy.types.Object) -> bool:
    return any(each.animation_data or each.constraints for each in (obj, *ancestors_of(obj)))


def _double(obj: bpy.types.Object, scene: bpy.types.Scene) -> bpy.types.Object:
    double = obj.copy()
    double.hide_viewport, double.instance_type = False, "NONE"
    double.modifiers.clear()
    scene.collection.objects.link(double)
    return double


def _settings(obj: bpy.types.Object) -> list[Setting]:
    return [(obj, "hide_render"), *((shape.id_data, shape.path_from_id("value")) for shape in shape_keys_of(obj))]


def _probe(settings: Sequence[Setting], scene: bpy.types.Scene) -> bpy.types.Object:
    """An empty whose drivers read the settings, however those are animated, without their meshes being worked out."""
    probe = bpy.data.objects.new("Probe", None)
    probe["readings"] = [0.0] * (len(settings) + 1)
    for index, (block, path) in enumerate(settings):
        driver = probe.driver_add('["readings"]', index).driver
        driver.type, target = "SUM", driver.variables.new().targets[0]
        target.id_type, target.id, target.data_path = block.id_type, block, path
    scene.collection.objects.link(probe)
    return probe
