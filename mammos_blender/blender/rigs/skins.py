"""The meshes of an artist's character at rest, and which bones carry them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import bpy
import numpy as np
from scipy import sparse

from ...body.rigs.humanoid import Humanoid
from ...core.numeric import Floats, Ints
from .armatures import attached

_FOLLOWERS = {"MESH_DEFORM", "SURFACE_DEFORM", "LATTICE", "HOOK", "SHRINKWRAP", "NODES"}  # they may move it by proxy


@dataclass(frozen=True, eq=False)
class Skin:
    name: str
    shows: bool
    vertices: Floats  # (V, 3) in upright space
    triangles: Ints  # (F, 3)
    weights: sparse.csr_array  # (V, bones) summing to one, or to zero for a vertex that no bone moves
    loose: int  # how many of the faces' vertices nothing moves


def read_skins(rig: bpy.types.Object, humanoid: Humanoid) -> list[Skin]:
    with _at_rest(rig) as graph:
        from_world = humanoid.upright @ np.linalg.inv(rig.evaluated_get(graph).matrix_world)
        meshes = (obj.evaluated_get(graph) for obj in attached(rig) if obj.type == "MESH")
        return [_skin(obj, rig, from_world) for obj in meshes if obj.data.polygons]


def hanger_of(obj: bpy.types.Object, rig: bpy.types.Object) -> str | None:
    """The bone that an object hangs from, itself or through its parents."""
    if obj.parent and obj.parent.original == rig and obj.parent_type == "BONE":
        return obj.parent_bone if obj.parent_bone in rig.data.bones else None
    return hanger_of(obj.parent, rig) if obj.parent else None


@contextmanager
def _at_rest(rig: bpy.types.Object) -> Iterator[bpy.types.Depsgraph]:
    """Evaluated meshes include what Mirror modifiers and shape keys add."""
    before, rig.data.pose_position = rig.data.pose_position, "REST"
    try:
        yield bpy.context.evaluated_depsgraph_get()
    finally:
        rig.data.pose_position = before
        bpy.context.view_layer.update()


def _skin(obj: bpy.types.Object, rig: bpy.types.Object, from_world: Floats) -> Skin:
    mesh, matrix = obj.data, from_world @ np.array(obj.matrix_world)
    vertices = np.empty((len(mesh.vertices), 3), np.float32)
    triangles = np.empty((len(mesh.loop_triangles), 3), np.int32)
    mesh.vertices.foreach_get("co", vertices.ravel())
    mesh.loop_triangles.foreach_get("vertices", triangles.ravel())
    weights, own = _weights(obj, rig), obj.original
    loose = 0 if _moves_otherwise(own) else int((weights.sum(1)[np.unique(triangles)] == 0).sum())
    shows = not own.hide_render and own.visible_get()
    return Skin(obj.name, shows, vertices @ matrix[:3, :3].T + matrix[:3, 3], triangles, weights, loose)


def _weights(obj: bpy.types.Object, rig: bpy.types.Object) -> sparse.csr_array:
    """A vertex without weights moves with the bone that its mesh hangs from."""
    bones, hanger = rig.data.bones, hanger_of(obj, rig)
    deforming = (group for group in obj.vertex_groups if group.name in bones and bones[group.name].use_deform)
    columns = {group.index: bones.find(group.name) for group in deforming}
    otherwise = [(bones.find(hanger), 1.0)] if hanger else []
    held = [
        [(columns[each.group], each.weight) for each in vertex.groups if each.group in columns and each.weight]
        or otherwise
        for vertex in obj.data.vertices
    ]
    rows = np.repeat(np.arange(len(held)), [len(members) for members in held])
    carriers, weights = np.reshape([member for members in held for member in members], (-1, 2)).T
    shares = weights / np.bincount(rows, weights)[rows]
    return sparse.csr_array((shares, (rows, carriers.astype(int))), shape=(len(held), len(bones)))


def _moves_otherwise(obj: bpy.types.Object) -> bool:
    by_proxy = (each.type in _FOLLOWERS or getattr(each, "use_bone_envelopes", False) for each in obj.modifiers)
    return any(by_proxy) or _is_hung(obj)


def _is_hung(obj: bpy.types.Object) -> bool:
    """On a constraint or on another mesh's vertices, itself or through its parents."""
    hung = bool(obj.constraints) or obj.parent_type in ("VERTEX", "VERTEX_3")
    return hung or bool(obj.parent and _is_hung(obj.parent))
