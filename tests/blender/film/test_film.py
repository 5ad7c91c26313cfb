"""The camera, the lamps and the render, on people who are only jointed markers."""

from itertools import product
from pathlib import Path

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

import mammos_blender
from mammos_blender import PopulateError
from mammos_blender.blender.data import stored_traces
from mammos_blender.blender.film import camera, filming, lighting, output
from mammos_blender.blender.record import result
from mammos_blender.blender.record.journal import Journal
from tests.support import rooms
from tests.support.stage import add_mesh, add_object, inventory

pytestmark = pytest.mark.usefixtures("addon")

FRAMES = 240
WEST, DOOR, EAST = (-3.5, 1.6, 0), (0, 0, 0), (3.5, 1.6, 0)


def two_rooms(scene, per_metre=1):
    """Somebody goes from one shut room to the next. Gives their rig."""
    scene.unit_settings.scale_length, scene.frame_end = 1 / per_metre, FRAMES
    add_mesh(rooms.join(rooms.room(10, 5, ceiling=True), rooms.wall())).scale = (per_metre,) * 3
    with Journal() as journal:
        rig = bpy.context.view_layer.objects.active = add_object("Ada", bpy.data.armatures.new("Ada"))
        bpy.ops.object.mode_set(mode="EDIT")
        for height in (0.05, 1.6):
            bone = rig.data.edit_bones.new("bone")
            bone.head, bone.tail = (0, 0, height * per_metre), (0, 0, (height + 0.1) * per_metre)
        bpy.ops.object.mode_set(mode="OBJECT")
        result.store(journal, scene, result.collection_for(journal, scene), set(), {})
        stored_traces.store(journal, scene, [{"format": stored_traces.FORMAT, "name": "Ada", "rig": rig}])
    for frame, place in ((80, WEST), (120, DOOR), (160, EAST)):
        rig.location = Vector(place) * per_metre
        rig.keyframe_insert("location", frame=frame)
    return rig


def settings(scene):
    holders = (scene, scene.render, scene.render.image_settings, scene.render.ffmpeg, scene.view_settings)
    values = (getattr(holder, name) for holder in holders for name in holder.bl_rna.properties.keys())  # noqa: SIM118
    return [value for value in values if isinstance(value, int | float | str)]


@pytest.mark.parametrize("per_metre", [1, 100])
def test_the_camera_cuts_to_keep_a_person_whole_and_in_sight(scene, per_metre):
    rig = two_rooms(scene, per_metre)
    filming.set_up_shot(scene)
    eyes = set()
    for frame in (1, 80, 160, FRAMES):
        scene.frame_set(frame)
        eye = scene.camera.matrix_world.translation.copy().freeze()
        eyes.add(eye)
        assert (np.abs(eye) < np.array([5, 2.5, 2.6]) * per_metre).all()
        for joint in (rig.matrix_world @ bone.head for bone in rig.pose.bones):
            x, y, depth = world_to_camera_view(scene, scene.camera, joint)
            assert 0 < x < 1 and 0 < y < 1 and depth > per_metre
            graph = bpy.context.evaluated_depsgraph_get()
            assert not scene.ray_cast(graph, eye, (joint - eye).normalized(), distance=(joint - eye).length)[0]
    assert len(eyes) == 2


def test_the_best_sequence_is_the_best_of_all():
    scores = np.random.default_rng(0).random((3, 7))

    def worth(views):
        return scores[views, range(7)].sum() - 0.3 * np.count_nonzero(np.diff(views))

    assert worth(camera.best_sequence(scores, 0.3)) == pytest.approx(max(map(worth, product(range(3), repeat=7))))


def test_a_shut_room_is_lit_as_brightly_in_any_unit(tmp_path):
    brightness = []
    for per_metre in (1, 100):
        bpy.ops.wm.read_homefile(use_empty=True)
        scene = bpy.context.scene
        two_rooms(scene, per_metre)
        scene.cycles.samples, scene.cycles.use_denoising = 8, False
        for path in mammos_blender.render(tmp_path / "lit.png", [1, FRAMES], engine="cycles", size=(32, 18)):
            brightness.append(np.reshape(bpy.data.images.load(str(path)).pixels[:], (-1, 4))[:, :3].mean())
    assert all(0.35 < each < 0.85 for each in brightness), brightness
    assert brightness[:2] == pytest.approx(brightness[2:], abs=0.05)


def test_the_artists_camera_and_light_are_kept(scene):
    two_rooms(scene)
    scene.camera = add_object("Mine", bpy.data.cameras.new("Mine"))
    lamp = add_object("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    before = inventory()
    assert filming.set_up_shot(scene) == []
    assert inventory() == before
    lamp.hide_render = True
    assert not lighting.is_lit(bpy.context.evaluated_depsgraph_get())


def test_a_glowing_surface_is_light(scene):
    material = bpy.data.materials.new("Panel")
    material.use_nodes = True
    add_mesh(rooms.room()).data.materials.append(material)
    assert not lighting.is_lit(bpy.context.evaluated_depsgraph_get())
    material.node_tree.nodes["Principled BSDF"].inputs["Emission Strength"].default_value = 5
    assert lighting.is_lit(bpy.context.evaluated_depsgraph_get())


def test_a_film_has_its_frames_and_leaves_the_settings(scene, tmp_path):
    two_rooms(scene)
    scene.cycles.samples, scene.cycles.use_denoising = 1, False
    scene.render.image_settings.file_format, scene.render.image_settings.color_depth = "OPEN_EXR", "32"
    before, path = settings(scene), tmp_path / "take {1} #2" / "film #.mp4"
    path.parent.mkdir()
    assert mammos_blender.render(path, (11, 14), engine="cycles", size=(33, 18)) == [path]
    assert list(path.parent.iterdir()) == [path]
    clip = bpy.data.movieclips.load(str(path))
    assert (clip.frame_duration, *clip.size) == (4, 34, 18)
    assert settings(scene) == before


def test_a_draft_leaves_the_look_that_it_could_not_use(scene):
    scene.view_settings.look = "AgX - Punchy"
    before = settings(scene)
    with output.rendering_with(scene, "workbench", None):
        assert scene.view_settings.view_transform == "Standard"
    assert settings(scene) == before


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.gif", {}, "End it in .mp4"),
        ("none/a.png", {}, "Cannot write"),
        ("a.png", {"engine": "luxcore"}, "Use one of workbench"),
        ("a.png", {"size": (0, 100)}, "4 to 65536 pixels"),
        ("a.png", {"frames": [251]}, "Choose from 1 to 250"),
        ("a.mp4", {"frames": [9, 3]}, "its first and then its last"),
        ("a.png", {}, "Populate it first"),
    ],
)
def test_what_cannot_be_rendered_is_refused(scene, tmp_path, name, options, message):
    add_mesh(rooms.room())
    before = inventory()
    with pytest.raises(PopulateError, match=message):
        mammos_blender.render(Path(tmp_path, name), **options)
    assert inventory() == before
    assert not list(tmp_path.iterdir())
