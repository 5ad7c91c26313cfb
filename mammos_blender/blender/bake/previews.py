"""Light bodies for a crowd's viewport.

A modifier that renders do not use swaps a person's mesh for a light one, ahead of the skinning. So a person stays one
object, and the file plays as fast without the add-on. The FBX exporter reads the viewport's meshes, with their
armature in Rest Position, so that position shows the full mesh.
"""

from collections.abc import Iterable

import bpy

_MODIFIER = "Light Body"
_SOURCE = "mammos_light"  # on the object that holds a light mesh, which is in no collection


def add_preview(body: bpy.types.Object, light: bpy.types.Object, rig: bpy.types.Object) -> None:
    """Call it before the body has other modifiers."""
    light[_SOURCE] = True
    tree = bpy.data.node_groups.new(light.name, "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="INPUT", socket_type="NodeSocketGeometry")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    kinds = ("GeometryNodeObjectInfo", "NodeGroupInput", "GeometryNodeSwitch", "NodeGroupOutput")
    source, full, at_rest, output = map(tree.nodes.new, kinds)
    source.inputs["Object"].default_value, at_rest.input_type = light, "GEOMETRY"  # which is not the default in 5.3
    full.location.y, at_rest.location.x, output.location.x = -260, 240, 480
    tree.links.new(source.outputs["Geometry"], at_rest.inputs["False"])
    tree.links.new(full.outputs[0], at_rest.inputs["True"])
    tree.links.new(at_rest.outputs[0], output.inputs[0])
    driver = at_rest.inputs["Switch"].driver_add("default_value").driver
    driver.type, target = "SUM", driver.variables.new().targets[0]  # which needs no Python
    target.id_type, target.id, target.data_path = "ARMATURE", rig.data, "pose_position"
    modifier = body.modifiers.new(_MODIFIER, "NODES")
    modifier.node_group, modifier.show_render, modifier.show_in_editmode = tree, False, False


def is_source(block: bpy.types.ID) -> bool:
    """Like a mesh, such an object has to last for as long as anything uses it: a duplicate of its person, say."""
    return _SOURCE in block


def blocks_of_preview(body: bpy.types.Object) -> list[bpy.types.ID]:
    if not ((modifier := body.modifiers.get(_MODIFIER)) and modifier.type == "NODES" and modifier.node_group):
        return []
    sources = (node.inputs["Object"].default_value for node in modifier.node_group.nodes if node.type == "OBJECT_INFO")
    return [modifier.node_group, *(block for source in sources if source for block in (source, source.data))]


def show_previews(bodies: Iterable[bpy.types.Object], shown: bool) -> None:
    for body in bodies:
        if modifier := body.modifiers.get(_MODIFIER):
            modifier.show_viewport = shown
