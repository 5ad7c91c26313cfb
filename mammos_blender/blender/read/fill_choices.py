"""Reading what a fill is told to keep to: an object's bounds, and a collection of the artist's characters."""

import bpy
import numpy as np

from ...body.figure.casting import Likeness
from ...core.errors import PopulateError
from ...core.numeric import Floats
from ..data.object_names import object_named
from ..data.placement import world_matrix
from ..rigs.armatures import attached
from ..space import Space
from .visibility import showing

UNDER, OVER = 1.2, 0.3  # metres by which floor may lie outside the bounds, which may be flat or float


def area_of(context: bpy.types.Context, name: str, space: Space) -> Floats:
    """(4, 4) from the solver's space into that in which the object's box spans -1 to 1."""
    if (obj := object_named(context.scene, name)) is None:
        raise PopulateError(f'The scene has no object "{name}" to fill within. Name a box, a floor or an empty.')
    size = obj.empty_display_size
    corners = np.array([[-size] * 3, [size] * 3] if obj.type == "EMPTY" else obj.bound_box)
    placed = space.from_world @ np.array(world_matrix(obj, context.view_layer))
    axes = placed[:3, :3] * np.maximum(np.ptp(corners, axis=0) / 2, 1e-4)
    middle = placed[:3, :3] @ (corners.min(0) + corners.max(0)) / 2 + placed[:3, 3]
    level, height = np.argsort(np.abs(axes[2]) / np.linalg.norm(axes, axis=0).clip(1e-12))[:2], np.abs(axes[2]).sum()
    box = np.eye(4)
    box[:2, :2], box[2, 2], box[:3, 3] = (
        axes[:2, level],
        height + (UNDER + OVER) / 2,
        middle - [0, 0, (UNDER - OVER) / 2],
    )
    if abs(np.linalg.det(box[:2, :2])) < 0.1:
        raise PopulateError(f'The area "{name}" covers no floor, seen from above. Enlarge it.')
    return np.linalg.inv(box)


def characters_in(context: bpy.types.Context, name: str) -> dict[str, Likeness]:
    """By their armatures' names. Call it in Object Mode."""
    from ..rigs.own_rigs import read_likeness  # it loads scipy

    collection = next((each for each in context.scene.collection.children_recursive if each.name == name), None)
    if collection is None:
        raise PopulateError(f'The scene has no collection "{name}" of characters. Put them in one, and name that.')
    rigs = [
        obj
        for obj in collection.all_objects
        if obj.type == "ARMATURE" and any(each.type == "MESH" for each in attached(obj))
    ]
    if not rigs:
        raise PopulateError(f'The collection "{name}" has no armature with a mesh. Put rigged characters in it.')
    if left_out := [rig.name for rig in rigs if rig.name not in context.view_layer.objects]:
        raise PopulateError(f'"{left_out[0]}" is excluded from the view layer. Include it, and disable it in renders.')
    with showing(context.view_layer, {obj for rig in rigs for obj in (rig, *attached(rig))}):
        return {rig.name: read_likeness(rig) for rig in sorted(rigs, key=lambda rig: rig.name)}
