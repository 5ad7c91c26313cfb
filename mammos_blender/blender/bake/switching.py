"""Things that go on and off: a light's power, a material's glow, and a property for the artist's own drivers."""

from collections.abc import Iterator, Set

import bpy

from ...core.numeric import Floats
from ..record import borrowed_keys
from ..record.journal import Journal
from .keyframes import KeyedProperty

STATE = "mammos_state"
_STATE_PATH = f'["{STATE}"]'
_GLOWS = {"BSDF_PRINCIPLED": ("Emission Strength", "Emission Color"), "EMISSION": ("Strength", "Color")}


def switched_tracks(
    journal: Journal, obj: bpy.types.Object, levels: Floats, together: Set[bpy.types.Object]
) -> Iterator[tuple[bpy.types.ID, KeyedProperty]]:
    """What to key on which block, for levels (frames,). On is as the artist left it.

    A light or a material that is shared with an object outside `together` is first copied, so that only these change.
    """
    if not obj.is_editable:
        return
    if borrowed_keys.is_free(obj, [_STATE_PATH]):
        journal.put(obj, STATE, float(obj.get(STATE, 1.0)))
        yield obj, KeyedProperty(_STATE_PATH, "State", levels[:, None])
    if obj.type == "LIGHT":
        if not obj.data.is_editable or any(other.data == obj.data for other in set(bpy.data.objects) - together):
            journal.set(obj, data=borrowed_keys.copy_of(obj.data))
        if borrowed_keys.is_free(obj.data, ["energy"]):
            yield obj.data, KeyedProperty("energy", "State", obj.data.energy * levels[:, None])
    for slot in obj.material_slots:
        if not (slot.material and any(_glows(slot.material))):
            continue
        others = (each.material for other in set(bpy.data.objects) - together for each in other.material_slots)
        if not slot.material.is_editable or slot.material in others:
            material = borrowed_keys.copy_of(slot.material)
            journal.set(slot, link="OBJECT")
            journal.set(slot, material=material)
        for socket in _glows(slot.material):
            if borrowed_keys.is_free(tree := socket.id_data, [path := socket.path_from_id("default_value")]):
                yield tree, KeyedProperty(path, "State", socket.default_value * levels[:, None])


def stays_unswitched(obj: bpy.types.Object) -> bool:
    """Whether it has a light or a glow that `switched_tracks` cannot key."""
    members = obj.instance_collection.all_objects if obj.instance_collection else ()
    if any(map(_shining, members)):
        return True
    busy = (block.is_editable and not borrowed_keys.is_free(block, [path]) for block, path in _shining(obj))
    return bool(_shining(obj)) and (not obj.is_editable or any(busy))


def _shining(obj: bpy.types.Object) -> list[tuple[bpy.types.ID, str]]:
    """The blocks and paths of its brightnesses."""
    sockets = (socket for slot in obj.material_slots if slot.material for socket in _glows(slot.material))
    glows = [(socket.id_data, socket.path_from_id("default_value")) for socket in sockets]
    return [(obj.data, "energy")] if obj.type == "LIGHT" else glows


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
