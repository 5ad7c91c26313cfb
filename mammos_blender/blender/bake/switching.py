"""Things that go on and off: a light's power, a material's glow, and a property for the artist's own drivers."""

from collections.abc import Iterator, Set

import bpy

from ...core.numeric import Floats
from ..record import borrowed_keys
from ..record.journal import Journal
from .keyframes import KeyedProperty

STATE = "mammos_state"
_GLOWS = {"BSDF_PRINCIPLED": ("Emission Strength", "Emission Color"), "EMISSION": ("Strength", "Color")}


def switched_tracks(
    journal: Journal, obj: bpy.types.Object, levels: Floats, together: Set[bpy.types.Object]
) -> Iterator[tuple[bpy.types.ID, KeyedProperty]]:
    """What to key on which block, for levels (frames,). On is as the artist left it.

    A light or a material that is shared with an object outside `together` is first copied, so that only these change.
    """
    if not obj.is_editable:
        return
    if borrowed_keys.is_free(obj):
        journal.put(obj, STATE, float(obj.get(STATE, 1.0)))
        yield obj, KeyedProperty(f'["{STATE}"]', "State", levels[:, None])
    if obj.type == "LIGHT":
        if not obj.data.is_editable or any(other.data == obj.data for other in set(bpy.data.objects) - together):
            journal.set(obj, data=obj.data.copy())
        if borrowed_keys.is_free(obj.data):
            yield obj.data, KeyedProperty("energy", "State", obj.data.energy * levels[:, None])
    for slot in obj.material_slots:
        if not (slot.material and any(_glows(slot.material))):
            continue
        others = (each.material for other in set(bpy.data.objects) - together for each in other.material_slots)
        if not slot.material.is_editable or slot.material in others:
            material = slot.material.copy()
            journal.set(slot, link="OBJECT")
            journal.set(slot, material=material)
        for socket in _glows(slot.material) if borrowed_keys.is_free(tree := slot.material.node_tree) else ():
            yield (
                tree,
                KeyedProperty(socket.path_from_id("default_value"), "State", socket.default_value * levels[:, None]),
            )


def stays_unswitched(obj: bpy.types.Object) -> bool:
    """Whether it has a light or a glow that `switched_tracks` cannot key."""
    members = obj.instance_collection.all_objects if obj.instance_collection else ()
    if any(map(_shining, members)):
        return True
    animated = (block for block in _shining(obj) if block.is_editable and not borrowed_keys.is_free(block))
    return bool(_shining(obj)) and (not obj.is_editable or any(animated))


def _shining(obj: bpy.types.Object) -> list[bpy.types.ID]:
    materials = (slot.material for slot in obj.material_slots if slot.material and any(_glows(slot.material)))
    return [obj.data] if obj.type == "LIGHT" else [material.node_tree for material in materials]


def _glows(material: bpy.types.Material) -> Iterator[bpy.types.NodeSocket]:
    for node in material.node_tree.nodes if material.node_tree else ():
        if node.type in _GLOWS:
            strength, colour = (node.inputs[name] for name in _GLOWS[node.type])
            if (
                strength.default_value
                and not strength.is_linked
                and (colour.is_linked or any(colour.default_value[:3]))
            ):
                yield strength
