"""A Figure as an armature with one skinned mesh."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import numpy as np

from ..body.figure import Figure, Mesh
from ..body.kinematics import Joints
from ..body.skeleton import JOINT, JOINTS, PARENTS
from ..body.wardrobe.piece import Stuff
from ..numeric import Floats, unit

TINT = "tint"  # the colour attribute
BLINK = "blink"  # the shape key
SMPLX = "mammos_smplx"  # on an armature, as JSON: which SMPL-X body it is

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
_AIMS_AT = {"pelvis": "spine1", "spine3": "neck", "left_wrist": "left_middle1", "right_wrist": "right_middle1"}
_END_BONES = {"head": (0, 0, 0.14), "jaw": (0, -0.07, -0.04), "smplhf": (0, -0.025, 0), "foot": (0, -0.07, 0)}  # metres


def build_figure(figure: Figure, name: str, collection: bpy.types.Collection) -> bpy.types.Object:
    """Add the armature and its mesh to the collection. The mode, the selection and the active object stay."""
    assert figure.mesh
    rig = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    _add_bones(rig, figure.bind)
    body = bpy.data.objects.new(f"{name}.body", _mesh(figure.mesh, figure.colours, f"{name}.body"))
    _add_weights(body, figure.mesh)
    body.shape_key_add(name="Basis", from_mix=False)
    if shape := figure.smplx:
        rig.data[SMPLX] = json.dumps({"gender": shape.gender, "betas": [*shape.betas], "pelvis": [*shape.pelvis]})
    else:
        add_shape(body, BLINK, figure.mesh.blink)
    body.parent = rig
    body.modifiers.new("Armature", "ARMATURE").object = rig
    collection.objects.link(rig)
    collection.objects.link(body)
    return rig


def add_shape(body: bpy.types.Object, name: str, offsets: Floats, least: float = 0.0) -> bpy.types.ShapeKey:
    points = np.empty(offsets.size, np.float32)
    body.data.vertices.foreach_get("co", points)
    shape = body.shape_key_add(name=name, from_mix=False)
    shape.data.foreach_set("co", points + _flat(offsets))
    shape.slider_min, shape.value = least, 0.0
    return shape


@contextmanager
def _editing(rig: bpy.types.Object) -> Iterator[None]:
    """Bones can only be made in edit mode. A scene of its own keeps that from the artist's mode and selection."""
    scene = bpy.data.scenes.new("Rigging")
    try:
        scene.collection.objects.link(rig)
        layer = scene.view_layers[0]
        layer.objects.active = rig
        with bpy.context.temp_override(scene=scene, view_layer=layer, active_object=rig, object=rig, edit_object=None):
            bpy.ops.object.mode_set(mode="EDIT")
        try:
            yield
        finally:
            with bpy.context.temp_override(scene=scene, view_layer=layer, active_object=rig, edit_object=rig):
                bpy.ops.object.mode_set(mode="OBJECT")
    finally:
        bpy.data.scenes.remove(scene)


def _add_bones(rig: bpy.types.Object, bind: Joints) -> None:
    with _editing(rig):
        bones = [rig.data.edit_bones.new(name) for name in JOINTS]
        for joint, bone in enumerate(bones):
            span, frame = _span(bind, joint), bind.orientations[joint]
            bone.head, bone.tail = bind.positions[joint], bind.positions[joint] + span
            upright = abs(unit(span) @ frame[:, 2]) > 0.7
            bone.align_roll(-frame[:, 1] if upright else frame[:, 2])
            bone.parent = bones[PARENTS[joint]] if joint else None
    rig.data.display_type = "WIRE"
    for bone in rig.pose.bones:
        bone.rotation_mode = "QUATERNION"


def _span(bind: Joints, joint: int) -> Floats:
    """From a bone's head to its tail."""
    name, at = JOINTS[joint], bind.positions
    if (end := name.rpartition("_")[2]) in _END_BONES:
        return bind.orientations[joint] @ _END_BONES[end]
    if joint not in PARENTS:  # a fingertip
        return at[joint] - at[PARENTS[joint]]
    return at[JOINT[_AIMS_AT[name]] if name in _AIMS_AT else PARENTS.index(joint)] - at[joint]


def _mesh(source: Mesh, colours: Floats, name: str) -> bpy.types.Mesh:
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(len(source.points))
    mesh.vertices.foreach_set("co", _flat(source.points))
    mesh.loops.add(source.faces.size)
    mesh.loops.foreach_set("vertex_index", source.faces.astype(np.int32).ravel())
    mesh.polygons.add(len(source.faces))
    mesh.polygons.foreach_set("loop_start", np.arange(0, source.faces.size, 3, dtype=np.int32))
    used, slots = np.unique(source.stuff, return_inverse=True)
    mesh.polygons.foreach_set("material_index", slots.astype(np.int32))
    mesh.update(calc_edges=True)
    mesh.shade_smooth()
    tint = mesh.color_attributes.new(TINT, "FLOAT_COLOR", "POINT")
    tint.data.foreach_set("color", _flat(np.c_[source.tint, np.ones(len(source.tint))]))
    for stuff in map(Stuff, used):
        mesh.materials.append(_material(f"{name}.{stuff.name.lower()}", stuff, colours[stuff]))
    return mesh


def _material(name: str, stuff: Stuff, colour: Floats) -> bpy.types.Material:
    """One colour that an artist can change, times the tint. The solid viewport shows the colour alone."""
    material = bpy.data.materials.new(name)
    material.diffuse_color = (*colour, 1.0)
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
    sockets["A_Color"].default_value = material.diffuse_color
    links.new(tint.outputs["Color"], sockets["B_Color"])
    links.new(sockets["Result_Color"], shader.inputs["Base Color"])
    return material


def _add_weights(body: bpy.types.Object, mesh: Mesh) -> None:
    groups = [body.vertex_groups.new(name=name) for name in JOINTS]
    vertices, slots = np.nonzero(mesh.weights > 1e-4)
    joints, weights = mesh.joints[vertices, slots].tolist(), mesh.weights[vertices, slots].tolist()
    for vertex, joint, weight in zip(vertices.tolist(), joints, weights, strict=True):
        groups[joint].add((vertex,), weight, "REPLACE")


def _flat(values: Floats) -> Floats:
    return values.astype(np.float32).ravel()
