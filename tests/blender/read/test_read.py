"""What counts as scenery, and the space that it is read into."""

import bpy
import numpy as np
import pytest

from mammos_blender import Cast, Person, PopulateError, Step
from mammos_blender.blender.read import scene_geometry
from tests.support import rooms
from tests.support.stage import add_collection, add_mesh, add_object

CUBE = rooms.box((0, 0, 0), (1, 1, 1))


def geometry_and_space():
    return scene_geometry.read_geometry(bpy.context.evaluated_depsgraph_get(), set())


def geometry():
    return geometry_and_space()[0]


def bounds():
    vertices = geometry().vertices
    return np.array([vertices.min(0), vertices.max(0)])


def test_modifiers_parents_and_negative_scale_are_applied(scene):
    cube = add_mesh(CUBE)
    cube.modifiers.new("Row", "ARRAY").count = 3
    cube.scale, cube.parent = (-2, 1, 1), add_object("Parent", at=(0, 0, 5))
    assert len(geometry().triangles) == 36
    assert bounds() == pytest.approx(np.array([[-6, 0, 5], [0, 1, 6]]))


def test_collection_instances_are_read_without_their_hidden_members(scene):
    kit = bpy.data.collections.new("Kit")
    add_mesh(CUBE, collection=kit)
    add_mesh(CUBE, "Cutter", kit).hide_render = True
    for x in (2, 7):
        instancer = add_object("Instance", at=(x, 0, 0))
        instancer.instance_type, instancer.instance_collection = "COLLECTION", kit
    assert len(geometry().triangles) == 24
    assert bounds()[:, 0] == pytest.approx([2, 8])


def test_geometry_nodes_may_instance_a_hidden_object(scene):
    source = add_mesh(rooms.box((0, 0, 0), (0.1, 0.1, 0.1)))
    source.hide_render = source.hide_viewport = True
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    kinds = ("NodeGroupInput", "GeometryNodeObjectInfo", "GeometryNodeInstanceOnPoints", "NodeGroupOutput")
    points, info, scatter, output = map(tree.nodes.new, kinds)
    info.inputs["Object"].default_value, info.inputs["As Instance"].default_value = source, True
    tree.links.new(points.outputs[0], scatter.inputs["Points"])
    tree.links.new(info.outputs["Geometry"], scatter.inputs["Instance"])
    tree.links.new(scatter.outputs[0], output.inputs[0])
    add_mesh(CUBE).modifiers.new("Scatter", "NODES").node_group = tree
    assert len(geometry().triangles) == 8 * 12
    assert bounds()[1] == pytest.approx([1.1] * 3)


def test_text_and_bevelled_curves_are_read_once(scene):
    text = bpy.data.curves.new("Sign", "FONT")
    text.body, text.extrude = "Exit", 0.1
    bpy.ops.curve.primitive_bezier_circle_add()
    bpy.context.object.data.bevel_depth = 0.05
    objects = (add_object("Sign", text), bpy.context.object)
    graph = bpy.context.evaluated_depsgraph_get()
    wanted = sum(len(obj.evaluated_get(graph).to_mesh().loop_triangles) for obj in objects)
    assert len(geometry().triangles) == wanted > 0


def test_only_what_is_hidden_in_the_render_is_left_out(scene):
    add_mesh(CUBE)
    add_mesh(CUBE).hide_render = True
    add_mesh(CUBE).hide_viewport = True
    add_mesh(CUBE).hide_set(True)
    outer, inner = add_collection("Not rendered"), bpy.data.collections.new("Inner")
    outer.hide_render = True
    outer.children.link(inner)
    add_mesh(CUBE, collection=inner)
    add_mesh(CUBE, collection=add_collection("Excluded"))
    bpy.context.view_layer.layer_collection.children["Excluded"].exclude = True
    assert len(geometry().triangles) == 3 * 12


def test_a_far_scene_in_centimetres_comes_home_with_its_pins(scene):
    scene.unit_settings.scale_length = 0.01
    room = add_mesh(rooms.lounge())
    room.scale, room.location = (100,) * 3, (100_000, -70_000, 1230)
    found, space = geometry_and_space()
    assert np.abs(found.vertices).max() < 20
    pinned = space.place(Cast((Person("Ada", (Step("stand", at=(100_100, -70_000, 1230)), Step("sit"))),)))
    pin, unpinned = (step.at for step in pinned.people[0].steps)
    assert found.vertices - pin == pytest.approx(rooms.lounge().vertices - (1, 0, 0), abs=1e-5)
    assert unpinned is None


def test_neither_a_detailed_stray_nor_a_huge_plane_moves_the_origin(scene):
    add_mesh(rooms.room())
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.2, location=(0, 0, 344_000))
    bpy.ops.mesh.primitive_plane_add(size=20_000, location=(5000, 0, -1))
    assert geometry_and_space()[1].origin.tolist() == [0, 0, 0]


def test_unreadable_scenes_are_refused_by_name(scene, monkeypatch):
    with pytest.raises(PopulateError, match="no visible geometry"):
        geometry()
    cube = add_mesh(CUBE, "Crate")
    cube.data.vertices[0].co.x = float("nan")
    with pytest.raises(PopulateError, match='"Crate" has coordinates that are not numbers'):
        geometry()
    monkeypatch.setattr(scene_geometry, "MAX_TRIANGLES", 11)
    with pytest.raises(PopulateError, match='limit of 11 triangles at "Crate"'):
        geometry()
