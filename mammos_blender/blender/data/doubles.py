"""Copies of the artist's characters that play extras. They share the meshes, materials and bones of the original."""

import bpy
from mathutils import Matrix, Vector

from ..rigs.armatures import attached
from .stored_cast import EXTRA


def add_double(
    rig: bpy.types.Object, name: str, collection: bpy.types.Collection, place: Vector
) -> list[bpy.types.Object]:
    """The armature first."""
    copies = {obj: obj.copy() for obj in (rig, *attached(rig))}
    for obj, copy in copies.items():
        copy.name, copy[EXTRA], copy.parent = f"{name}.{obj.name}", True, copies.get(obj.parent)
        copy.matrix_parent_inverse = obj.matrix_parent_inverse
        copy.hide_viewport = False
        copy.hide_render = obj.hide_render and not all(each.hide_render for each in copies if each.type == "MESH")
        for modifier in (each for each in copy.modifiers if getattr(each, "object", None) in copies):
            modifier.object = copies[modifier.object]
        for constraint in (each for each in copy.constraints if getattr(each, "target", None) in copies):
            constraint.target = copies[constraint.target]
        if copy.parent is None:
            copy.matrix_world = Matrix.Translation(place - rig.matrix_world.translation) @ obj.matrix_world
        collection.objects.link(copy)
    return list(copies.values())


def double_of(empty: bpy.types.Object) -> list[bpy.types.Object]:
    """What a fill made to play an extra."""
    rig = empty.mammos.rig
    return [obj for obj in (rig, *attached(rig)) if EXTRA in obj] if rig and EXTRA in rig else []
