"""Soft lamps over the action, for a scene that would otherwise render black."""

import bpy
import numpy as np

from ...core.numeric import UP, Floats, direction, length, unit
from .whereabouts import BOTTOM, TOP, Whereabouts

REACH = 3.0  # metres within which one lamp is enough for a head that it shines on
SPACING = 0.5  # metres between the places where that is checked
OFFSET = 1.25  # metres sideways from a head to its lamp
HEIGHT = 2.3  # metres above the floor, where the ceiling allows
CEILING_GAP = 0.45  # metres
RADIUS = 0.25  # metres
WATTS = 45.0
WARM_WHITE = (1.0, 0.94, 0.86)
SKY = (0.55, 0.6, 0.68, 1.0)
_GLOWING = {"EMISSION": ("Color", "Strength"), "BSDF_PRINCIPLED": ("Emission Color", "Emission Strength")}


def is_lit(graph: bpy.types.Depsgraph) -> bool:
    """By a lamp or a glowing surface. The world does not count, since its light hardly enters a room."""
    materials = set()
    for instance in graph.object_instances:
        obj = instance.object
        if not obj.hide_render:
            if obj.type == "LIGHT" and obj.data.energy > 0:
                return True
            materials |= {slot.material.original for slot in obj.material_slots if slot.material}
    return any(_glows(material.node_tree) for material in materials)


def _glows(tree: bpy.types.NodeTree | None) -> bool:
    for node in tree.nodes if tree else ():
        if node.type == "GROUP" and _glows(node.node_tree):
            return True
        if node.type in _GLOWING and node.outputs[0].is_linked:
            colour, strength = (node.inputs[name] for name in _GLOWING[node.type])
            if (colour.is_linked or any(colour.default_value[:3])) and (strength.is_linked or strength.default_value):
                return True
    return False


def add_lights(scene: bpy.types.Scene, action: Whereabouts) -> list[bpy.types.Object]:
    """Lamps that share one light, so that one slider sets them all; and a sky, if the scene has no world."""
    metres = action.space.metres
    light = bpy.data.lights.new("MAMMOS Light", "POINT")
    light.energy, light.color, light.shadow_soft_size = WATTS / metres**2, WARM_WHITE, RADIUS / metres
    collection = bpy.data.collections.new("MAMMOS Lights")
    scene.collection.children.link(collection)
    for place in _lamp_places(action):
        lamp = bpy.data.objects.new(light.name, light)
        lamp.location, lamp.visible_camera = action.to_world(place), False
        collection.objects.link(lamp)
    if scene.world is None:
        scene.world = bpy.data.worlds.new("MAMMOS Sky")
        scene.world.color = SKY[:3]
        if scene.world.node_tree:
            scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = SKY
    return list(collection.objects)


def _lamp_places(action: Whereabouts) -> list[Floats]:
    def shines_on(place: Floats, head: Floats) -> bool:
        distance = float(length(head - place))
        return distance < REACH and action.free(place, unit(head - place), distance) == distance

    places: list[Floats] = []
    for haunt in action.haunts(SPACING):
        if not any(shines_on(place, haunt[TOP]) for place in places):
            places.append(_lamp_place(action, haunt))
    return places


def _lamp_place(action: Whereabouts, haunt: Floats) -> Floats:
    """Out into the room from a head, since light from straight above leaves a face dark."""
    ways = direction(np.linspace(0, 2 * np.pi, 12, endpoint=False))
    room = np.array([action.free(haunt[TOP], way, 2 * REACH) for way in ways])
    place = haunt[TOP] + ways[room.argmax()] * min(room.max() / 2, OFFSET)
    rise = haunt[BOTTOM, 2] + HEIGHT - place[2]
    return place + (action.free(place, UP, max(rise, 0) + CEILING_GAP) - CEILING_GAP) * UP
