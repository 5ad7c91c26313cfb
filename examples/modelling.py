"""A few rounded shapes and plain materials, enough to furnish a flat. Metres and degrees."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import bmesh
import bpy
from mathutils import Color, Euler, Matrix

Vec = Sequence[float]


@dataclass(frozen=True)
class Finish:
    name: str
    colour: int  # sRGB, as 0xRRGGBB
    roughness: float = 0.6
    metallic: float = 0.0
    glow: float = 0.0

    def material(self) -> bpy.types.Material:
        if self.name not in bpy.data.materials:
            material = bpy.data.materials.new(self.name)
            material.use_nodes = True
            colour = Color([part / 255 for part in self.colour.to_bytes(3)]).from_srgb_to_scene_linear()
            material.diffuse_color, material.roughness = (*colour, 1), self.roughness
            inputs = material.node_tree.nodes["Principled BSDF"].inputs
            inputs["Base Color"].default_value = inputs["Emission Color"].default_value = (*colour, 1)
            inputs["Roughness"].default_value, inputs["Metallic"].default_value = self.roughness, self.metallic
            inputs["Emission Strength"].default_value = self.glow
        return bpy.data.materials[self.name]


class Piece:
    """One object, built up from shapes in its own axes. Its front looks along -Y until it is turned."""

    def __init__(self, name: str, at: Vec = (0, 0), turn: float = 0) -> None:
        self._object = bpy.data.objects.new(name, bpy.data.meshes.new(name))
        self._object.location, self._object.rotation_euler.z = (*at, 0)[:3], math.radians(turn)
        self._object.modifiers.new("Flat faces", "WEIGHTED_NORMAL").weight = 100

    def __enter__(self) -> "Piece":
        self._mesh = bmesh.new()
        return self

    def __exit__(self, *error: object) -> None:
        self._mesh.to_mesh(self._object.data)
        self._mesh.free()
        self._object.data.set_sharp_from_angle(angle=math.radians(50))
        bpy.context.collection.objects.link(self._object)

    def box(self, finish: Finish, base: Vec, size: Vec, radius: float = 0.006, tilt: Vec = (0, 0, 0)) -> None:
        """`base` is the middle of its underside, and `radius` that of its edges."""
        shape = bmesh.new()
        bmesh.ops.create_cube(shape, size=1, matrix=Matrix.Diagonal((*size, 1)) @ Matrix.Translation((0, 0, 0.5)))
        offset, segments = min(radius, 0.49 * min(size)), 4 if radius > 0.015 else 2
        bmesh.ops.bevel(shape, geom=shape.edges[:], offset=offset, segments=segments, profile=0.5, affect="EDGES")
        self._add(shape, finish, base, tilt)

    def cone(self, finish: Finish, base: Vec, radii: Vec, height: float, tilt: Vec = (0, 0, 0)) -> None:
        """`radii` are the lower and the upper one."""
        shape, up = bmesh.new(), Matrix.Translation((0, 0, height / 2))
        bmesh.ops.create_cone(
            shape, cap_ends=True, segments=28, radius1=radii[0], radius2=radii[1], depth=height, matrix=up
        )
        self._add(shape, finish, base, tilt)

    def egg(self, finish: Finish, base: Vec, size: Vec, tilt: Vec = (0, 0, 0)) -> None:
        shape, matrix = bmesh.new(), Matrix.Diagonal((*size, 1)) @ Matrix.Translation((0, 0, 0.5))
        bmesh.ops.create_uvsphere(shape, u_segments=12, v_segments=8, radius=0.5, matrix=matrix)
        self._add(shape, finish, base, tilt)

    def _add(self, shape: bmesh.types.BMesh, finish: Finish, base: Vec, tilt: Vec) -> None:
        materials = self._object.data.materials
        if finish.name not in materials:
            materials.append(finish.material())
        place = Matrix.LocRotScale(base, Euler([math.radians(angle) for angle in tilt]), None)
        copies = {vertex: self._mesh.verts.new(place @ vertex.co) for vertex in shape.verts}
        for face in shape.faces:
            copy = self._mesh.faces.new([copies[vertex] for vertex in face.verts])
            copy.material_index, copy.smooth = materials.find(finish.name), True
        shape.free()
