"""Plain facts about an artist's armature. Panels ask for these, so nothing here loads scipy."""

import bpy
import numpy as np

from ...body.rigs.bonemap import BoneMap, Bones
from ...core.numeric import Floats

_ROTATIONS = {"QUATERNION": ("rotation_quaternion", (1, 0, 0, 0)), "AXIS_ANGLE": ("rotation_axis_angle", (0, 0, 1, 0))}


def bones_of(rig: bpy.types.Object) -> Bones:
    bones = rig.data.bones
    return Bones(
        {bone.name: bone.parent.name if bone.parent else None for bone in bones},
        {bone.name: np.array(bone.matrix_local) for bone in bones},
    )


def stored_map(rig: bpy.types.Object) -> BoneMap:
    """The artist's own bone map; empty without one."""
    if not (hasattr(bpy.types.Object, "mammos_bones") and rig.is_property_set("mammos_bones")):
        return {}
    return {entry.name: entry.bone for entry in rig.mammos_bones if entry.bone}


def world_matrix(obj: bpy.types.Object) -> Floats:
    """`matrix_world` is stale on an object that is new, hidden or in another scene."""
    if obj.constraints or obj.parent_type != "OBJECT":
        return np.array(obj.matrix_world)
    own = np.array(obj.matrix_basis)
    return world_matrix(obj.parent) @ np.array(obj.matrix_parent_inverse) @ own if obj.parent else own


def attached(rig: bpy.types.Object) -> list[bpy.types.Object]:
    """All that moves with the armature, as a child or through a modifier."""
    skinned = [
        obj
        for obj in bpy.data.objects
        if any(modifier.type == "ARMATURE" and modifier.object == rig for modifier in obj.modifiers)
    ]
    return list(dict.fromkeys([*skinned, *(child for obj in (rig, *skinned) for child in obj.children_recursive)]))


def rotation_of(owner: bpy.types.PoseBone | bpy.types.Object) -> tuple[str, tuple[float, ...]]:
    """The property that its rotation mode uses, and that property's value at rest."""
    return _ROTATIONS.get(owner.rotation_mode, ("rotation_euler", (0, 0, 0)))
