"""Which character, and which armature, the artist means by the active object."""

from typing import Any

import bpy

from ..record import result
from .stored_cast import characters, is_character


def character_of(context: bpy.types.Context) -> Any:
    """The empty of whomever the active object is, plays, or is part of; else None."""
    if (obj := context.object) is None or is_character(obj):
        return obj
    if (rig := _armature_over(obj)) is None:
        return None
    if result.PERSON in rig:
        empty = context.view_layer.objects.get(rig[result.PERSON])
        return empty if is_character(empty) else None
    return next((empty for empty in characters(context.view_layer) if empty.mammos.rig == rig), None)


def armature_of(context: bpy.types.Context) -> bpy.types.Object | None:
    """The active one, that of the active mesh, or that of the active character."""
    if is_character(obj := context.object):
        return obj.mammos.rig or result.rigs(context.scene).get(obj.name)
    return obj and _armature_over(obj)


def _armature_over(obj: bpy.types.Object) -> bpy.types.Object | None:
    return obj if obj.type == "ARMATURE" else obj.find_armature()
