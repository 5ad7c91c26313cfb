"""Dividing a mesh or an instanced collection in two, as copies: the parts that lie at some points, and the rest."""

from typing import Any

import bmesh
import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...core.numeric import Bools, Floats
from ..data.stored_behaviors import SOLID

EXACT, MODIFIED = 0.001, 0.08  # metres from a vertex to where it shows: without modifiers, and with


def slot_for_contents(obj: bpy.types.Object) -> str:
    return "instance_collection" if obj.instance_type == "COLLECTION" else "data"


def contents_of(obj: bpy.types.Object) -> Any:
    """Its mesh, or the collection that it instances."""
    contents = getattr(obj, slot_for_contents(obj))
    return contents if isinstance(contents, bpy.types.Mesh | bpy.types.Collection) else None


def without_faces(mesh: bpy.types.Mesh, doomed: Bools) -> None:
    edited = bmesh.new()
    edited.from_mesh(mesh)
    bmesh.ops.delete(
        edited, geom=[face for face, gone in zip(edited.faces, doomed, strict=True) if gone], context="FACES"
    )
    edited.to_mesh(mesh)
    edited.free()
    mesh.update()


class Divider:
    def __init__(self, metre: float) -> None:
        self._metre, self.made = metre, list[bpy.types.ID]()

    def divided(self, obj: bpy.types.Object, contents: Any, points: Floats, matrix: Matrix) -> tuple[Any, Any]:
        """The rest, and what lies at the points (V, 3). `contents` are as the object, at `matrix`, would show them."""
        if isinstance(contents, bpy.types.Mesh):
            return self._of_mesh(contents, self._chosen(obj, contents, points, matrix))
        halves = [self._made(bpy.data.collections.new(contents.name)) for _ in range(2)]
        for half in halves:
            half.instance_offset = contents.instance_offset
        self._share_out(contents, halves, points, matrix @ Matrix.Translation(-contents.instance_offset))
        return halves[0], halves[1]

    def drop_unused(self) -> None:
        """What was divided further."""
        while unused := [block for block in self.made if not block.users]:
            self.made = [block for block in self.made if block.users]
            bpy.data.batch_remove(unused)

    def _share_out(self, source: bpy.types.Collection, halves: list[Any], points: Floats, matrix: Matrix) -> None:
        for obj in source.objects:
            if not (share := self._share(obj, points, matrix)):
                halves[0].objects.link(obj)
            elif share == 1:
                halves[1].objects.link(obj)
            else:
                parts = self.divided(obj, contents_of(obj), points, matrix @ obj.matrix_world)
                for half, part in zip(halves, parts, strict=True):
                    setattr(copy := self._made(obj.copy()), slot_for_contents(obj), part)
                    half.objects.link(copy)
        for child in source.children:
            if child.hide_render or not any(self._share(obj, points, matrix) for obj in child.all_objects):
                halves[0].children.link(child)
            else:
                self._share_out(child, halves, points, matrix)

    def _share(self, obj: bpy.types.Object, points: Floats, matrix: Matrix) -> float:
        """Of it that lies at the points. `matrix` is that of its collection."""
        contents, matrix = contents_of(obj), matrix @ obj.matrix_world
        if isinstance(contents, bpy.types.Collection):
            inner = matrix @ Matrix.Translation(-contents.instance_offset)
            shares = [
                self._share(each, points, inner)
                for each in contents.all_objects
                if each.type != "EMPTY" or contents_of(each)
            ]
            return float(np.mean(shares or [0]))
        if contents is None:  # a curve, whose box has to do
            box = np.array([matrix @ Vector(corner) for corner in obj.bound_box])
            slack = MODIFIED * self._metre
            return float(obj.type in SOLID and ((points.min(0) - slack < box) & (box < points.max(0) + slack)).all())
        chosen = self._chosen(obj, contents, points, matrix)
        return float(chosen.mean()) if len(chosen) else 0.0

    def _chosen(self, obj: bpy.types.Object, mesh: bpy.types.Mesh, points: Floats, matrix: Matrix) -> Bools:
        """(F,) the faces of each loose part that mostly lies at the points."""
        from scipy.spatial import cKDTree  # enabling the add-on should not wait for scipy

        from ...scene.triangles import groups

        placed = _column(mesh.vertices, "co", 3, np.float32) @ np.array(matrix)[:3, :3].T + np.array(matrix)[:3, 3]
        within = self._metre * (MODIFIED if obj.modifiers or mesh.shape_keys else EXACT)
        near = np.isfinite(cKDTree(points).query(placed, distance_upper_bound=within)[0])
        if not near.any():
            return np.zeros(len(mesh.polygons), bool)
        parts = groups(len(placed), *_column(mesh.edges, "vertices", 2, np.int32).T)
        firsts = _column(mesh.loops, "vertex_index", 1, np.int32)[_column(mesh.polygons, "loop_start", 1, np.int32)]
        return (np.bincount(parts, near) > 0.7 * np.bincount(parts))[parts[firsts.ravel()]]

    def _of_mesh(self, mesh: bpy.types.Mesh, chosen: Bools) -> tuple[bpy.types.Mesh, bpy.types.Mesh]:
        halves = self._made(mesh.copy()), self._made(mesh.copy())
        for half, doomed in zip(halves, (chosen, ~chosen), strict=True):
            location, size = mesh.texspace_location.copy(), mesh.texspace_size.copy()
            half.use_auto_texspace, half.texspace_location, half.texspace_size = False, location, size
            without_faces(half, doomed)
        return halves

    def _made(self, block: Any) -> Any:
        block.use_fake_user = False
        self.made.append(block)
        return block


def _column(items: Any, name: str, width: int, kind: type) -> Any:
    values: Any = np.empty((len(items), width), kind)
    items.foreach_get(name, values.ravel())
    return values
