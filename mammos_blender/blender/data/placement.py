"""Where an object is. Blender does not evaluate one that is disabled in the viewport, and leaves its matrix stale."""

import bpy
from mathutils import Matrix


def world_matrix(obj: bpy.types.Object, view_layer: bpy.types.ViewLayer) -> Matrix:
    """Without evaluating anything. That of a hidden object is right only if it `is_plainly_placed`."""
    if obj.visible_get(view_layer=view_layer):
        return obj.matrix_world
    if obj.parent:
        return world_matrix(obj.parent, view_layer) @ obj.matrix_parent_inverse @ obj.matrix_basis
    return obj.matrix_basis


def is_plainly_placed(obj: bpy.types.Object | None) -> bool:
    """By its own values and its parents', with no keys, constraints, physics or bones in between."""
    if obj is None:
        return True
    moved = obj.animation_data or obj.constraints or obj.rigid_body or obj.parent_type != "OBJECT"
    return not moved and is_plainly_placed(obj.parent)
