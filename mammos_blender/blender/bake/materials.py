"""A person's materials: one for each kind of surface, and all their own, so that recolouring changes nobody else."""

import bpy

from ...body.wardrobe.piece import Stuff
from ...core.numeric import Floats

TINT = "tint"  # the colour attribute

_CLOTH = (0.9, 0.15)  # roughness and specular level
_FINISH = {
    Stuff.SKIN: (0.52, 0.3),
    Stuff.LIPS: (0.42, 0.3),
    Stuff.MOUTH: (0.6, 0.0),
    Stuff.IVORY: (0.2, 0.5),
    Stuff.IRIS: (0.12, 0.5),
    Stuff.PUPIL: (0.12, 0.5),
    Stuff.HAIR: (0.55, 0.15),
    Stuff.LEATHER: (0.45, 0.4),
    Stuff.SHOES: (0.5, 0.35),
}

Materials = dict[Stuff, bpy.types.Material]


def make_material(name: str, stuff: Stuff, colour: Floats, patterns: Materials) -> bpy.types.Material:
    """One colour that an artist can change, times the tint. The solid viewport shows the colour alone.

    The first of each stuff goes into `patterns`, and later ones are copies of it: Blender goes through all the file's
    node trees at each step of building one.
    """
    material = patterns[stuff].copy() if stuff in patterns else patterns.setdefault(stuff, _pattern(name, stuff))
    material.name, material.diffuse_color = name, (*colour, 1.0)
    for socket in _colour_sockets(material):
        socket.default_value = material.diffuse_color
    return material


def is_stale(material: bpy.types.Material | None) -> bool:
    """Whether it is one of ours whose colour is not where the FBX and USD exporters look for it."""
    return len({tuple(socket.default_value) for socket in _colour_sockets(material)}) > 1


def refresh_colour(material: bpy.types.Material) -> None:
    chosen, exported = _colour_sockets(material)
    exported.default_value = material.diffuse_color = chosen.default_value


def _colour_sockets(material: bpy.types.Material | None) -> list[bpy.types.NodeSocket]:
    """The one that an artist changes, and Base Color, whose own value exporters read although a link hides it."""
    for link in material.node_tree.links if material and material.node_tree else ():
        if link.to_socket.identifier == "Base Color" and link.from_node.type == "MIX":
            colour, tint = (each for each in link.from_node.inputs if each.identifier in ("A_Color", "B_Color"))
            if not colour.is_linked and any(getattr(each.from_node, "layer_name", "") == TINT for each in tint.links):
                return [colour, link.to_socket]
    return []


def _pattern(name: str, stuff: Stuff) -> bpy.types.Material:
    material = bpy.data.materials.new(name)
    material.roughness, material.specular_intensity = _FINISH.get(stuff, _CLOTH)
    if material.node_tree is None:  # before Blender 5.0
        material.use_nodes = True
    nodes, links = material.node_tree.nodes, material.node_tree.links
    shader = next(node for node in nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Roughness"].default_value = material.roughness
    shader.inputs["Specular IOR Level"].default_value = material.specular_intensity
    tint, product = nodes.new("ShaderNodeVertexColor"), nodes.new("ShaderNodeMix")
    tint.layer_name = TINT
    product.data_type, product.blend_type = "RGBA", "MULTIPLY"
    tint.location, product.location = (-500, 200), (-280, 300)
    sockets = {socket.identifier: socket for socket in (*product.inputs, *product.outputs)}
    sockets["Factor_Float"].default_value = 1.0
    links.new(tint.outputs["Color"], sockets["B_Color"])
    links.new(sockets["Result_Color"], shader.inputs["Base Color"])
    return material
