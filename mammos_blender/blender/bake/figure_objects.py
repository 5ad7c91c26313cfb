"""A Figure as an armature with one skinned mesh."""

import json
from collections.abc import Mapping
from itertools import pairwise

import bpy
import numpy as np

from ...body.figure.clothed import Figure, Mesh
from ...body.skeleton import JOINTS
from ...body.wardrobe.piece import Stuff
from ...core.numeric import Floats
from .materials import TINT, Materials
from .previews import add_preview

UV = "UVMap"
LEAST_WEIGHT = 1e-4  # that is written
SMPLX = "mammos_smplx"  # on an armature, as JSON: which SMPL-X body it is


def add_body(
    rig: bpy.types.Object,
    figure: Figure,
    name: str,
    collection: bpy.types.Collection,
    materials: Materials,
    preview: bool = False,
) -> bpy.types.Object:
    """Give the figure's new armature its mesh, and add both to the collection. Gives the mesh's object."""
    assert figure.mesh
    stuffs = map(Stuff, np.flatnonzero(np.bincount(figure.mesh.stuff)))
    slots: dict[Stuff, bpy.types.Material] = {
        stuff: materials.worn(name, stuff, figure) for stuff in stuffs if stuff != Stuff.WISPS
    }
    body = _skinned(figure.mesh, slots, f"{name}.body")
    body.shape_key_add(name="Basis", from_mix=False).id_data.name = body.data.name
    if shape := figure.smplx:
        rig.data[SMPLX] = json.dumps({"gender": shape.gender, "betas": [*shape.betas], "pelvis": [*shape.pelvis]})
    if preview and (light := figure.mesh.light()):
        add_preview(body, _skinned(light, slots, f"{name}.light"), rig)
    body.parent = rig
    body.modifiers.new("Armature", "ARMATURE").object = rig
    collection.objects.link(rig)
    collection.objects.link(body)
    return body


def add_shapes(body: bpy.types.Object, shapes: Mapping[str, Floats], least: float = 0.0) -> None:
    """Each is metres that the mesh's first points move."""
    points = np.empty((len(body.data.vertices), 3), np.float32)
    body.data.attributes["position"].data.foreach_get("vector", points.ravel())
    for name, offsets in shapes.items():
        shape, moved = body.shape_key_add(name=name, from_mix=False), points.copy()
        moved[: len(offsets)] += offsets
        shape.points.foreach_set("co", moved.ravel())
        shape.slider_min, shape.value = least, 0.0


def _skinned(source: Mesh, materials: dict[Stuff, bpy.types.Material], name: str) -> bpy.types.Object:
    """Attributes are written by name where they can be, which copies an array whole instead of item by item."""
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(len(source.points))
    mesh.attributes["position"].data.foreach_set("vector", _flat(source.points))
    mesh.loops.add(source.faces.size)
    mesh.attributes[".corner_vert"].data.foreach_set("value", source.faces.astype(np.int32).ravel())
    mesh.polygons.add(len(source.faces))
    mesh.polygons.foreach_set("loop_start", np.arange(0, source.faces.size, 3, dtype=np.int32))
    slots = np.searchsorted([*materials], np.where(source.stuff == Stuff.WISPS, Stuff.HAIR, source.stuff)).astype(
        np.int32
    )
    mesh.attributes.new("material_index", "INT", "FACE").data.foreach_set("value", slots)
    mesh.update(calc_edges=True)
    mesh.shade_smooth()
    if source.uv:
        mesh.uv_layers.new(name=UV, do_init=False)
        mesh.attributes[UV].data.foreach_set("vector", np.concatenate(source.uv).ravel())
    tint = mesh.color_attributes.new(TINT, "FLOAT_COLOR", "POINT")
    tint.data.foreach_set("color", _flat(np.c_[source.tint, np.ones(len(source.tint))]))
    for material in materials.values():
        mesh.materials.append(material)
    obj = bpy.data.objects.new(name, mesh)
    _add_weights(obj, source)
    return obj


def _add_weights(body: bpy.types.Object, mesh: Mesh) -> None:
    """One call for all the vertices that have the same weight on a joint."""
    adds = [body.vertex_groups.new(name=name).add for name in JOINTS]
    vertices, slots = np.nonzero(mesh.weights > LEAST_WEIGHT)
    joints, weights = mesh.joints[vertices, slots], mesh.weights[vertices, slots]
    order = np.argsort(kinds := 2.0 * joints + weights.astype(float))
    starts, members = np.flatnonzero(np.diff(kinds[order], prepend=-1)), vertices[order].tolist()
    spans = pairwise([*starts.tolist(), len(order)])
    for joint, weight, span in zip(joints[order[starts]].tolist(), weights[order[starts]].tolist(), spans, strict=True):
        adds[joint](members[slice(*span)], weight, "REPLACE")


def _flat(values: Floats) -> Floats:
    return values.astype(np.float32).ravel()
