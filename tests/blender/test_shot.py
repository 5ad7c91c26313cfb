"""A directed shot from the cast to the keys, in a room with something moving through it."""

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

import mammos_blender
from mammos_blender import Cast, Person, Step
from mammos_blender.blender import addon, blend_files
from mammos_blender.body.skeleton import JOINT
from mammos_blender.cast.types import Shot
from mammos_blender.core.numeric import length, unit
from tests.support import rooms
from tests.support.stage import add_mesh, add_object, joint_matrices, joint_positions

DOOR, STATUE = (-3.4, 0, 0), (1.5, 2.6, 1.5)
CAST = Cast(
    (
        Person(
            "Ada",
            (
                Step("stand", at=DOOR, offstage=True, seconds=1),
                Step("stand", look_at="Statue", arrive_by=330),
                Step("stand", at=DOOR, offstage=True),
            ),
        ),
        Person("Bo", (Step("stand", at=(3, -2, 0), face=(0, -2, 0), look_at="Ada"), Step("stand", arrive_by=110))),
    ),
    Shot(start=101, frames=540, camera="Camera"),
)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    add_mesh(rooms.room(8, 6))
    add_object("Statue", at=STATUE)
    camera = add_object("Camera", bpy.data.cameras.new("Camera"), at=(2, -2.8, 1.5))
    camera.rotation_euler, camera.data.lens = (np.pi / 2, 0, 0), 35
    trolley = add_mesh(rooms.box((-0.3, -0.3, 0), (0.3, 0.3, 1)), "Trolley")
    for frame, y in ((101, -2.5), (260, 2.5)):
        trolley.location = (-1.5, y, 0)
        trolley.keyframe_insert("location", frame=frame)
    with addon.registered():
        report = mammos_blender.populate(CAST)
    blend_files.save_copy(path := tmp_path_factory.mktemp("shot") / "room.blend")
    return path, report


@pytest.fixture
def report(saved):
    blend_files.open_scene(saved[0])
    return saved[1]


def test_the_shot_has_its_frames_and_only_the_impossible_is_named(report):
    scene = bpy.context.scene
    assert (scene.frame_start, scene.frame_end) == (report.frame_start, report.frame_end) == (101, 640)
    assert report.people[0].steps[1].start <= 330
    (warning,) = report.warnings
    assert warning.startswith(f"Bo, step 2 (stand): arrives at frame {report.people[1].steps[1].start}, not by 110")


def test_somebody_offstage_is_hidden(report):
    steps, shown = report.people[0].steps, []
    for frame in (101, steps[0].end - 1, steps[0].end + 1, steps[2].start - 1, steps[2].start + 2, 640):
        bpy.context.scene.frame_set(frame)
        shown.append(not bpy.data.objects["Ada.body"].hide_render)
    assert shown == [False, False, True, True, False, False]


def test_unpinned_steps_are_in_view_and_looks_find_their_targets(report):
    scene, camera = bpy.context.scene, bpy.data.objects["Camera"]
    for person in report.people:
        head = joint_positions(bpy.data.objects[person.armature], [person.steps[1].start + 24])[0, JOINT["head"]]
        x, y, depth = world_to_camera_view(scene, camera, Vector(head))
        assert (0 < x < 1, 0 < y < 1, depth > 1.2) == (True, True, True)
    rig = bpy.data.objects["Ada.rig"]
    head = joint_matrices(rig, [report.people[0].steps[1].start + 24])[0, JOINT["head"]]
    ahead = head[:3, :3] @ np.array(rig.data.bones["head"].matrix_local)[:3, :3].T @ [0, -1, 0]
    assert ahead @ unit(STATUE - head[:3, 3]) > np.cos(np.radians(15))


def test_the_trolley_is_avoided(report):
    gaps = []
    for frame in range(101, 300, 3):
        joints = joint_positions(bpy.data.objects["Ada.rig"], [frame])[0]
        offsets = np.abs(joints - bpy.data.objects["Trolley"].matrix_world.translation)[:, :2]
        gaps.append(length(np.maximum(offsets - 0.3, 0)).min())
    assert 0.03 < min(gaps) < 1
