"""Materials. A person's skin, hair, top, trousers and shoes are their own, and all who have any other share it."""

from dataclasses import dataclass
from typing import Any

import bpy

from ...body.figure.clothed import Figure, Relief
from ...body.wardrobe.piece import Stuff
from ...core.numeric import Floats
from ..record import sharing

TINT = "tint"  # the colour attribute
_OWN = (Stuff.SKIN, Stuff.HAIR, Stuff.TOP, Stuff.TROUSERS, Stuff.SHOES)
_SOCKETS = {"roughness": "Roughness", "alpha": "Alpha"}  # by how an image's name ends


@dataclass(frozen=True)
class _Finish:
    roughness: float
    specular: float
    repeats: float = 1.0  # of its images, across the UV map


_CLOTH = _Finish(0.9, 0.15, repeats=22)
_FINISHES = {
    Stuff.SKIN: _Finish(0.52, 0.35),
    Stuff.MOUTH: _Finish(0.6, 0.0),
    Stuff.IVORY: _Finish(0.2, 0.5),
    Stuff.IRIS: _Finish(0.12, 0.5),
    Stuff.PUPIL: _Finish(0.12, 0.5),
    Stuff.HAIR: _Finish(0.45, 0.2),
    Stuff.TIE: _Finish(0.55, 0.3),
    Stuff.TIGHTS: _Finish(0.6, 0.25),
    Stuff.LEATHER: _Finish(0.45, 0.4),
    Stuff.SHOES: _Finish(0.5, 0.35),
}


class Materials:
    """Makes those of one bake."""

    def __init__(self) -> None:
        self._shared: dict[str, Any] = sharing.found()
        self._patterns: dict[tuple[Stuff, str | None], bpy.types.Material] = {}

    def worn(self, person: str, stuff: Stuff, figure: Figure) -> bpy.types.Material:
        if stuff in _OWN:
            return self._made(f"{person}.body.{stuff.name.lower()}", stuff, figure.colours[stuff], figure)
        return self.shared(stuff.name.lower(), stuff, figure.colours[stuff], figure)

    def shared(self, name: str, stuff: Stuff, colour: Floats, figure: Figure | None = None) -> bpy.types.Material:
        if (key := f"{name} {[round(float(each), 4) for each in colour]}") not in self._shared:
            self._shared[key] = self._made(f"MAMMOS {name}", stuff, colour, figure)
            sharing.mark(self._shared[key], key)
        return self._shared[key]

    def _made(self, name: str, stuff: Stuff, colour: Floats, figure: Figure | None) -> bpy.types.Material:
        """One colour that an artist can change, times the tint. The solid viewport shows the colour alone.

        All but the first of a kind are copies: Blender goes through all the file's trees at each step of building one.
        """
        relief = figure.reliefs.get(stuff) if figure else None
        if (kind := (stuff, relief.texture if relief else None)) in self._patterns:
            material = self._patterns[kind].copy()
            material.id_properties_clear()
        else:
            images = self._images(relief, figure) if relief and figure else {}
            material = self._patterns[kind] = _pattern(name, _FINISHES.get(stuff, _CLOTH), images)
        material.name, material.diffuse_color = name, (*colour, 1.0)
        for socket in _colour_sockets(material):
            socket.default_value = material.diffuse_color
        for node in (node for node in material.node_tree.nodes if node.type == "NORMAL_MAP"):
            node.inputs["Strength"].default_value = relief and relief.strength
        return material

    def _images(self, relief: Relief, figure: Figure) -> dict[str, bpy.types.Image]:
        names = [name for name in figure.images if name.startswith(relief.texture)]
        for name in (name for name in names if name not in self._shared):
            self._shared[name] = _packed_image(f"MAMMOS {name}", figure.images[name])
            sharing.mark(self._shared[name], name)
        return {name.rpartition(" ")[2]: self._shared[name] for name in names}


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


def _packed_image(name: str, png: bytes) -> bpy.types.Image:
    image = bpy.data.images.new(name, 1, 1, alpha=True)
    image.pack(data=png, data_len=len(png))
    image.source, image.filepath_raw = "FILE", f"//textures/{name.lower().replace(' ', '_')}.png"
    image.colorspace_settings.is_data = True
    return image


def _pattern(name: str, finish: _Finish, images: dict[str, bpy.types.Image]) -> bpy.types.Material:
    material = bpy.data.materials.new(name)
    material.roughness, material.specular_intensity = finish.roughness, finish.specular
    if material.node_tree is None:  # before Blender 5.0
        material.use_nodes = True
    nodes, links = material.node_tree.nodes, material.node_tree.links
    shader = next(node for node in nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Roughness"].default_value = finish.roughness
    shader.inputs["Specular IOR Level"].default_value = finish.specular
    tint, product = nodes.new("ShaderNodeVertexColor"), nodes.new("ShaderNodeMix")
    tint.layer_name = TINT
    product.data_type, product.blend_type = "RGBA", "MULTIPLY"
    tint.location, product.location = (-500, 400), (-280, 500)
    sockets = {socket.identifier: socket for socket in (*product.inputs, *product.outputs)}
    sockets["Factor_Float"].default_value = 1.0
    links.new(tint.outputs["Color"], sockets["B_Color"])
    links.new(sockets["Result_Color"], shader.inputs["Base Color"])
    for row, (use, image) in enumerate(images.items()):
        _add_image(shader, use, image, finish.repeats, 200 - 300 * row)
    return material


def _add_image(shader: bpy.types.Node, use: str, image: bpy.types.Image, repeats: float, height: float) -> None:
    nodes, links = shader.id_data.nodes, shader.id_data.links
    texture = nodes.new("ShaderNodeTexImage")
    texture.image, texture.location = image, (-600, height)
    if repeats != 1:
        uv, mapping = nodes.new("ShaderNodeUVMap"), nodes.new("ShaderNodeMapping")
        uv.location, mapping.location, mapping.inputs["Scale"].default_value = (
            (-1000, height),
            (-800, height),
            (repeats,) * 3,
        )
        links.new(uv.outputs["UV"], mapping.inputs["Vector"])
        links.new(mapping.outputs["Vector"], texture.inputs["Vector"])
    if use in _SOCKETS:
        links.new(texture.outputs["Alpha" if use == "alpha" else "Color"], shader.inputs[_SOCKETS[use]])
    else:
        normal = nodes.new("ShaderNodeNormalMap")
        normal.location = (-280, height)
        links.new(texture.outputs["Color"], normal.inputs["Color"])
        links.new(normal.outputs["Normal"], shader.inputs["Normal"])
