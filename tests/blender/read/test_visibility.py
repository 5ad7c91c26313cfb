"""What is read is what Blender hands to a render engine, and reading leaves every switch as it was."""

import bpy
import numpy as np
import pytest

from mammos_blender.blender.read.scene_geometry import read_geometry
from tests.support import rooms
from tests.support.stage import add_collection, add_mesh, add_object

CUBE = rooms.box((0, 0, 0), (0.5, 0.5, 0.5))


class Witness(bpy.types.RenderEngine):
    bl_idname = bl_label = "WITNESS"

    def render(self, graph):
        shown = (each for each in graph.object_instances if each.object.type == "MESH" and each.show_self)
        Witness.points = [each.matrix_world @ vertex.co for each in shown for vertex in each.object.data.vertices]


@pytest.fixture
def rendered(addon, scene):
    """The vertices that a render gets."""

    def render():
        bpy.ops.render.render()
        return np.array(Witness.points)

    bpy.utils.register_class(Witness)
    scene.camera, scene.render.engine = add_object("Camera", bpy.data.cameras.new("Camera")), "WITNESS"
    scene.render.resolution_percentage = 1
    add_mesh(CUBE, "Floor")
    yield render
    bpy.utils.unregister_class(Witness)


def switches():
    layers = [layer for scene in bpy.data.scenes for layer in scene.view_layers]
    collections = [layer.layer_collection for layer in layers]
    for each in collections:
        collections += each.children
    return (
        [(each.exclude, each.hide_viewport) for each in collections],
        [each.hide_viewport for each in (*bpy.data.collections, *bpy.data.objects)],
        [(o.hide_get(view_layer=layer), o.select_get(view_layer=layer)) for layer in layers for o in layer.objects],
        [(each.show_viewport, getattr(each, "levels", 0)) for obj in bpy.data.objects for each in obj.modifiers],
        [node.mute for tree in bpy.data.node_groups for node in tree.nodes],
    )


def read():
    bpy.context.view_layer.update()
    before = switches()
    vertices = read_geometry(bpy.context.evaluated_depsgraph_get(), set())[0].vertices
    assert switches() == before
    return vertices


def assert_same(found, wanted):
    assert sorted(found.round(3).tolist()) == sorted(wanted.round(3).tolist())


@pytest.mark.parametrize("seed", range(12))
def test_any_mix_of_switches_instances_and_background_scenes(scene, rendered, seed):
    rng = np.random.default_rng(seed)
    scene.background_set = bpy.data.scenes.new("Set")
    kits = [bpy.data.collections.new("Kit") for _ in range(2)]
    scene.collection.children.link(kits[0])
    for level, root in enumerate([*kits, scene.collection, scene.background_set.collection]):
        root.children.link(outer := bpy.data.collections.new("Outer"))
        outer.children.link(inner := bpy.data.collections.new("Inner"))
        for collection in (root, outer, inner):
            for _ in range(2):
                row = add_mesh(CUBE, collection=collection).modifiers.new("Row", "ARRAY")
                row.show_viewport, row.show_render = (rng.random(2) < 0.5).tolist()
            if level:
                instance = add_object("Instance", collection=collection)
                instance.instance_type, instance.instance_collection = "COLLECTION", kits[rng.integers(min(level, 2))]
    for each in (*bpy.data.collections, *bpy.data.objects):
        if each.name not in ("Floor", "Camera"):
            each.hide_viewport, each.hide_render = (rng.random(2) < (0.3, 0.2)).tolist()
    for obj in bpy.data.objects:
        obj.location = rng.integers(-8, 8, 3) / 4
    for layer in (bpy.context.view_layer, scene.background_set.view_layers[0]):
        layer.update()
        for obj in layer.objects:
            obj.hide_set(bool(rng.random() < 0.3), view_layer=layer)
            obj.select_set(True, view_layer=layer)
        for each in [child for top in layer.layer_collection.children for child in (top, *top.children)]:
            each.hide_viewport, each.exclude = (rng.random(2) < (0.3, 0.15)).tolist()
    assert_same(read(), rendered())


def nodes_on(obj, *kinds):
    tree = obj.modifiers.new("Nodes", "NODES").node_group = bpy.data.node_groups.new("Nodes", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    return tree.links, *map(tree.nodes.new, ("NodeGroupInput", *kinds, "NodeGroupOutput"))


def only_outside_the_viewport():
    links, start, asking, delete, end = nodes_on(add_mesh(CUBE), "GeometryNodeIsViewport", "GeometryNodeDeleteGeometry")
    links.new(start.outputs[0], delete.inputs["Geometry"])
    links.new(asking.outputs[0], delete.inputs["Selection"])
    links.new(delete.outputs[0], end.inputs[0])


def a_collection_in_nodes():
    kit = bpy.data.collections.new("Kit")
    add_mesh(CUBE, collection=kit).hide_viewport = True
    add_mesh(rooms.table(), collection=kit).hide_render = True
    links, _, info, end = nodes_on(add_mesh(CUBE), "GeometryNodeCollectionInfo")
    info.inputs["Collection"].default_value = kit
    links.new(info.outputs[0], end.inputs[0])


def a_hidden_source_scattered_within_an_instance():
    kit, source = bpy.data.collections.new("Kit"), add_mesh(rooms.table())
    source.hide_render = True
    links, _, info, end = nodes_on(add_mesh(CUBE, collection=kit), "GeometryNodeObjectInfo")
    info.inputs["Object"].default_value, info.inputs["As Instance"].default_value = source, True
    links.new(info.outputs["Geometry"], end.inputs[0])
    instance = add_object("Instance")
    instance.instance_type, instance.instance_collection = "COLLECTION", kit


def a_cushion_that_is_a_box_in_the_viewport():
    add_mesh(CUBE).modifiers.new("Smooth", "SUBSURF").levels = 0


def an_instancer_that_does_not_render():
    add_mesh(CUBE).parent = grid = add_mesh(CUBE)
    grid.instance_type, grid.show_instancer_for_render = "VERTS", False


def keyed_out_of_the_viewport():
    wall = add_mesh(rooms.table())
    wall.hide_viewport = True
    wall.keyframe_insert("hide_viewport")


@pytest.mark.parametrize(
    "make",
    [
        only_outside_the_viewport,
        a_collection_in_nodes,
        a_hidden_source_scattered_within_an_instance,
        a_cushion_that_is_a_box_in_the_viewport,
        an_instancer_that_does_not_render,
        keyed_out_of_the_viewport,
    ],
)
def test_other_ways_in_which_the_viewport_differs(rendered, make):
    make()
    assert_same(read(), rendered())


@pytest.mark.skipif(bpy.app.version >= (5, 0), reason="The compositor's nodes are made in another way there")
def test_view_layers_count_together_once_they_are_composited(addon, scene):
    add_mesh(CUBE)
    back = add_collection("Back")
    back.children.link(spare := bpy.data.collections.new("Spare"))
    add_mesh(CUBE, collection=back)
    add_mesh(CUBE, collection=spare)
    for layer in (bpy.context.view_layer, scene.view_layers.new("Behind")):
        layer.layer_collection.children["Back"].children["Spare"].exclude = True
    bpy.context.view_layer.layer_collection.children["Back"].exclude = True
    assert len(read()) == len(CUBE.vertices)
    scene.use_nodes = True
    nodes = scene.node_tree.nodes
    behind, over = nodes.new("CompositorNodeRLayers"), nodes.new("CompositorNodeAlphaOver")
    behind.layer = "Behind"
    scene.node_tree.links.new(behind.outputs[0], over.inputs[1])
    assert len(read()) == 2 * len(CUBE.vertices)
