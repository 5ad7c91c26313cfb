"""Handing the result on: what is exported plays in an empty file as it did in the artist's."""

import pickle

import bpy
import numpy as np
import pytest
from scipy.spatial import KDTree

import mammos_blender
from mammos_blender import Cast, Person, PopulateError, Step
from mammos_blender.__main__ import main
from mammos_blender.blender.export import exporting
from mammos_blender.blender.rigs.rig_reading import recognise
from tests.blender.rigs.test_humanoid import play
from tests.support import rooms
from tests.support.handover import IMPORTERS, colours, frames_of, shown, state
from tests.support.puppets import flesh, puppet, run_apart
from tests.support.stage import add_mesh, add_object
from tests.support.things import block, cast_of, leaf, stand, use

RED = (0.7, 0.1, 0.05)


def gap(first, second):
    """Importers split and reorder vertices."""
    return max(KDTree(first).query(second)[0].max(), KDTree(second).query(first)[0].max())


def dancer(name="Hero", kind="mixamo"):
    rig = puppet(kind, name=name)
    body = flesh(rig, recognise(rig).shown)
    play(rig)
    bpy.context.scene.frame_end = 24
    return body


def through_fbx(path, frames, export=mammos_blender.export):
    export(str(path))
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.import_scene.fbx(filepath=str(path))
    return shown(frames)


def test_four_people_a_chair_a_door_and_a_cup_play_in_each_format_within_a_millimetre(scene, addon, tmp_path):
    scene.frame_start, scene.render.fps = 101, 30
    add_mesh(rooms.join(rooms.room(9, 6), rooms.wall(length=6), rooms.table((3, -1.5), length=0.9, width=1.4)))
    add_mesh(rooms.chair((2.44, -1.5), 0), "Chair")
    for name, shape, kind in (("Door", leaf(), "hinged"), ("Cup", block((0.07, 0.07, 0.1), (3, -0.9, 0.75)), "cup")):
        bpy.context.view_layer.objects.active = add_mesh(shape, name)
        bpy.ops.mammos.behavior_add(kind=kind)
    for rig in (puppet(name="A"), puppet("biped", name="B")):
        flesh(rig, recognise(rig).shown)
    people = (
        Person("Ada", (stand(1.3, -2), Step("sit", at=(2.44, -1.5, 0.45), seconds=0.5))),
        Person("Zoë", (stand(3, 0.5), use("Cup"))),
        Person("Bo", (stand(-1.5), stand(1.4, 1)), rig="A"),
        Person("Cy", (stand(-3, 2), stand(-3, 1)), rig="B"),
    )
    mammos_blender.populate(Cast(people))
    mix = next(node for node in bpy.data.materials["Ada.body.top"].node_tree.nodes if node.type == "MIX")
    next(socket for socket in mix.inputs if socket.identifier == "A_Color").default_value = (*RED, 1)
    lids = bpy.data.objects["Ada.body"].data.shape_keys.key_blocks["eyeBlinkLeft"]
    lids.value = 1
    lids.keyframe_insert("value", frame=frames_of(scene)[2])
    wanted, blend = shown(frames_of(scene)), tmp_path / "four.blend"
    assert all(max(gap(each[name], wanted[0][name]) for each in wanted) > 0.1 for name in ("Chair", "Door", "Cup"))
    bpy.ops.wm.save_as_mainfile(filepath=str(blend), copy=True)
    run_apart("handover.py", blend)
    found = pickle.loads(blend.with_suffix(".blend.pickle").read_bytes())
    assert found["untouched"]
    for suffix in IMPORTERS:
        frames, materials = found[suffix]
        assert set(frames[0]) == set(wanted[0]) - {"Room"}, suffix
        assert max(gap(got[name], each[name]) for got, each in zip(frames, wanted, strict=True) for name in got) < 1e-3
        assert pytest.approx(RED, abs=1e-4) in materials["Ada_body_top"], suffix


def test_instances_mirrored_things_and_centimetres_come_out_as_they_render(scene, tmp_path):
    dancer().modifiers.new("Smooth", "SUBSURF").levels = 2
    bpy.data.objects["Hero"].pose.bones["mixamorig1:Head"].constraints.new("DAMPED_TRACK").target = add_object("Sight")
    add_mesh(block((1, 0.5, 0.2)), "Tray", parts := bpy.data.collections.new("Parts")).location.x = 1
    trolley, kettle = add_object("Trolley"), add_mesh(block((0.3, 0.5, 0.2)), "Kettle")
    trolley.instance_type, trolley.instance_collection, trolley.scale = "COLLECTION", parts, (1, 2, -1)
    kettle.parent, kettle.rotation_euler.z = trolley, 0.5
    for frame in (1, 24):
        trolley.location.x = trolley.rotation_euler.z = frame / 10
        trolley.keyframe_insert("location", frame=frame)
        trolley.keyframe_insert("rotation_euler", frame=frame)
    add_mesh(block((1, 1, 1)), "Spare").parent, bpy.data.objects["Spare"].hide_render = trolley, True
    scene.unit_settings.scale_length = 0.01
    wanted = shown([1, 9, 24])
    kettle.hide_viewport = bpy.data.objects["Hero"].hide_viewport = True
    for got, each in zip(through_fbx(tmp_path / "odd.FBX", [1, 9, 24]), wanted, strict=True):
        assert set(got) == {"Hero_flesh", "Tray", "Kettle"}
        assert max(gap(got[name], each[name]) for name in got) < 1e-5


def test_somebody_offstage_is_out_of_sight(scene, tmp_path):
    body = dancer()
    wanted = shown([12])[0]["Hero_flesh"]
    for frame, hidden in ((1, True), (10, False)):
        body.hide_render = body.hide_viewport = hidden
        body.keyframe_insert("hide_render", frame=frame)
        body.keyframe_insert("hide_viewport", frame=frame)
    scene.frame_set(1)
    before, after = (each["Hero_flesh"] for each in through_fbx(tmp_path / "late.fbx", [9, 12]))
    assert np.ptp(before, axis=0).max() < 1e-3
    assert gap(after, wanted) < 1e-4


def test_blenders_own_fbx_exporter_gets_full_bodies_in_colour(scene, addon, tmp_path):
    scene.mammos_bodies.light_bodies = "ALWAYS"
    add_mesh(rooms.room())
    mammos_blender.populate(cast_of(Ada=[stand(0)]))
    full, top = len(bpy.data.objects["Ada.body"].data.vertices), bpy.data.materials["Ada.body.top"].diffuse_color[:3]
    assert 4 * len(shown([1])[0]["Ada_body"]) < full
    [got] = through_fbx(
        tmp_path / "own.fbx", [1], lambda path: bpy.ops.export_scene.fbx(filepath=path, bake_anim=False)
    )
    assert len(got["Ada_body"]) == full
    assert colours()["Ada_body_top"] == [pytest.approx(top)]


def test_a_failed_export_leaves_the_scene_and_the_earlier_file(scene, addon, tmp_path, monkeypatch):
    def fail(path, _):
        path.write_text("half")
        raise OSError("No space left on device")

    dancer()
    (path := tmp_path / "take.fbx").write_text("earlier")
    before = state()
    monkeypatch.setitem(exporting._WRITERS, ".fbx", (fail, str))
    with pytest.raises(RuntimeError, match="No space left"):
        bpy.ops.mammos.export(filepath=str(path))
    assert (state(), path.read_text(), [*tmp_path.iterdir()]) == (before, "earlier", [path])


@pytest.mark.parametrize(
    ("name", "problem"), [("a.obj", r"none of \.glb"), ("gone/a.glb", "folder that exists"), ("a.glb", "Populate it")]
)
def test_what_cannot_be_exported_is_refused(scene, tmp_path, name, problem):
    add_mesh(rooms.room())
    with pytest.raises(PopulateError, match=problem):
        mammos_blender.export(tmp_path / name)
    assert not [*tmp_path.iterdir()]


def test_the_command_writes_usd_with_its_textures_beside_it(scene, tmp_path):
    image, material = bpy.data.images.new("Check", 4, 4), bpy.data.materials.new("Cloth")
    image.generated_type, material.use_nodes = "COLOR_GRID", True
    nodes = material.node_tree.nodes
    (texture := nodes.new("ShaderNodeTexImage")).image = image
    material.node_tree.links.new(texture.outputs["Color"], nodes["Principled BSDF"].inputs["Base Color"])
    dancer().data.materials.append(material)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "in.blend"))
    assert main(["export", str(tmp_path / "in.blend"), "--out", str(tmp_path / "take.usdc")]) == 0
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.wm.usd_import(filepath=str(tmp_path / "take.usdc"))
    assert [tuple(each.size) for each in bpy.data.images if "take_textures" in each.filepath] == [(4, 4)]
