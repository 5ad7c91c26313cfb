"""All that a .blend holds of objects, keys and settings, as plain data that can be compared."""

import bpy
import numpy as np

from mammos_blender.blender.bake.keyframes import curves_of

KINDS = "scenes collections objects meshes armatures shape_keys lights materials node_groups actions".split()  # noqa: SIM905
_PARTS = {"animation_data", "nla_tracks", "strips", "pose", "bones", "constraints", "modifiers", "material_slots"}
_PARTS |= {"objects", "children", "timeline_markers", "materials", "key_blocks", "drivers"}
_PASSING = {"is_evaluated", "tag", "is_runtime_data", "execution_time", "dimensions", "bound_box", "active", "select"}


def file_state():
    """By the kind and name of each data-block."""
    bpy.context.scene.frame_set(bpy.context.scene.frame_current)
    return {(kind, block.name): _block(block) for kind in KINDS for block in getattr(bpy.data, kind)}


def differences(before, after):
    def paths(one, other, path):
        if isinstance(one, dict) and isinstance(other, dict):
            return [each for key in one | other for each in paths(one.get(key), other.get(key), (*path, key))]
        return [] if one == other else [path]

    return paths(before, after, ())


def _block(block):
    state = _struct(block) | {"custom": _plain(dict(block.items()))}
    if isinstance(block, bpy.types.Action):
        state["keys"] = [(_struct(curve), _keys(curve)) for curve in curves_of(block)]
    if tree := getattr(block, "node_tree", None):
        state["tree"] = _block(tree)
    return state


def _keys(curve):
    values = np.empty(2 * len(curve.keyframe_points), np.float32)
    curve.keyframe_points.foreach_get("co", values)
    return values.tobytes()


def _struct(struct):
    state = {}
    for prop in struct.bl_rna.properties:
        if (key := prop.identifier) in _PASSING or key.startswith("mammos"):
            continue
        if key in _PARTS and prop.type == "COLLECTION":
            parts = getattr(struct, key)
            state[key] = {getattr(part, "name", None) or number: _part(part) for number, part in enumerate(parts)}
        elif key in _PARTS:
            state[key] = _part(getattr(struct, key))
        elif prop.type != "COLLECTION":
            state[key] = _plain(getattr(struct, key))
    return state


def _part(part):
    return _plain(part) if part is None or isinstance(part, bpy.types.ID | bpy.types.Bone) else _struct(part)


def _plain(value):
    if isinstance(value, bpy.types.ID):
        return value.name
    if isinstance(value, bpy.types.bpy_struct):
        return getattr(value, "name", None)
    if hasattr(value, "items"):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, str | set) or not hasattr(value, "__len__"):
        return value
    return [_plain(each) for each in value]
