"""The two operators, on other people's rigs."""

import bpy
import numpy as np
import pytest

from mammos_blender import Cast, Person, Step, populate
from mammos_blender.blender.bake import tweak_layer
from mammos_blender.blender.bake.keyframes import assign
from mammos_blender.blender.clock import Clock
from mammos_blender.blender.rigs.action_clips import read_clip
from mammos_blender.blender.rigs.posing import write_pose
from mammos_blender.blender.rigs.rig_reading import recognise
from mammos_blender.blender.tools.styling import transfer_style, vary_motion
from mammos_blender.body.ik import LEGS
from mammos_blender.body.kinematics import Pose, forward
from mammos_blender.body.rotations import about
from mammos_blender.body.skeleton import JOINT, pair
from mammos_blender.core.errors import PopulateError
from mammos_blender.core.numeric import FPS, length
from tests.support import rooms
from tests.support.puppets import puppet
from tests.support.stage import add_mesh, add_object, inventory, keys
from tests.support.strollers import joints, slide, story, walk


def actor(pose=None, kind="mixamo", name="Hero", size=1.0):
    """The active object, playing our walk at the scene's frame rate."""
    rig, (rest, walking) = puppet(kind, name=name, size=size), walk()
    pose, humanoid = pose or walking, recognise(rig)
    pose = Pose(pose.pelvis * sum(LEGS[0].lengths(humanoid.rest)) / sum(LEGS[0].lengths(rest)), pose.rotations)
    clock = Clock(1, bpy.context.scene.render.fps)
    assign(rig, write_pose(rig, humanoid, clock.resample_pose(pose), clock.frames(len(pose)), f"{name} walk"))
    return rig


def sleepwalk():
    pose = walk()[1]
    pose = Pose(pose.pelvis, pose.rotations.copy())
    pose.rotations[:, pair("shoulder")] = about((0, 0, 1), [-np.pi / 2, np.pi / 2])
    return pose


def hands_up(rig):
    """(2,) the mean height of each wrist above its shoulder, for an adult."""
    clip = read_clip(rig)
    points = joints(clip.rest, clip.pose)
    return (points[:, pair("wrist"), 2] - points[:, pair("shoulder"), 2]).mean(0)


@pytest.mark.parametrize("size", [1, 10])
def test_transfer_writes_a_new_action_and_keeps_the_source(addon, size):
    rig = actor(size=size)
    source, before, plain = rig.animation_data.action, keys(rig), read_clip(rig)
    assert bpy.ops.mammos.transfer_style(style="zombie", right_arm_style="sad") == {"FINISHED"}
    assert rig.animation_data.action.name == "Hero walk.zombie" and source.use_fake_user
    left, right = hands_up(rig)
    assert left > -0.2 and right < -0.4
    result = read_clip(rig)
    assert len(result.pose) > 1.15 * len(plain.pose)
    assert length(result.pose.pelvis[-1] - plain.pose.pelvis[-1]) < 0.2
    assert slide(result.rest, result.pose) < slide(plain.rest, plain.pose) + 1
    assign(rig, source)
    assert all(np.array_equal(rows, before[channel]) for channel, rows in keys(rig).items())


def test_both_operators_can_be_undone(addon):
    actor()
    bpy.ops.ed.undo_push()
    for operator in (bpy.ops.mammos.transfer_style, bpy.ops.mammos.vary_motion):
        operator("EXEC_DEFAULT", True)
        assert len(bpy.data.actions) == 2
        bpy.ops.ed.undo()
        assert [action.name for action in bpy.data.actions] == ["Hero walk"]


def test_strength_zero_plays_as_the_source(scene):
    scene.render.fps = 30
    rig = actor()
    before = read_clip(rig)
    transfer_style(rig, "elderly", strength=0)
    assert joints(before.rest, read_clip(rig).pose) == pytest.approx(joints(before.rest, before.pose), abs=1e-4)


def test_the_example_can_be_an_action_on_another_skeleton(addon):
    actor(sleepwalk(), "unreal", "Other")
    rig = actor()
    bpy.ops.mammos.transfer_style(style="ACTION", action="Other walk", timing=0)
    assert hands_up(rig).min() > -0.15


def test_the_example_can_be_a_bvh_file_at_another_rate(scene, tmp_path):
    scene.render.fps = 60
    other = actor(sleepwalk(), name="Other")
    last = int(other.animation_data.action.frame_range[1])
    bpy.ops.export_anim.bvh(filepath=str(tmp_path / "a.bvh"), frame_start=1, frame_end=last, root_transform_only=True)
    scene.render.fps = 24
    rig = actor()
    before, count = inventory(), len(read_clip(rig).pose)
    action = transfer_style(rig, tmp_path / "a.bvh")
    assert hands_up(rig).min() > -0.15
    assert len(read_clip(rig).pose) == pytest.approx(count, rel=0.08)  # the same pace
    assert inventory() == before | {"actions": sorted([*before["actions"], action.name])}
    assert bpy.context.object == rig and scene.render.fps == 24


def test_scenery_holds_a_style_back(scene):
    pose = story()[1][: 2 * FPS]
    rig = actor(pose)
    start, ahead = read_clip(rig).pose.pelvis[0], -pose.rotations[0, 0, :, 1]
    add_mesh(rooms.wall((start + 0.45 * ahead)[:2], np.arctan2(ahead[1], ahead[0]), door=0))
    source = rig.animation_data.action
    transfer_style(rig, "zombie")
    assert hands_up(rig).max() < -0.3
    assign(rig, source)
    transfer_style(rig, "zombie", scenery=False)
    assert hands_up(rig).min() > -0.25


def test_a_populated_person_keeps_their_frames_their_gaze_and_their_tweaks(addon):
    add_mesh(rooms.room(6, 3))
    steps = Step("stand", seconds=1, at=(-2, 0, 0)), Step("stand", seconds=1, at=(2, 0, 0))
    rig = bpy.data.objects[populate(Cast((Person("Ann", steps),))).people[0].armature]
    bpy.context.view_layer.objects.active = rig
    tweak_layer.add_tweaks(rig)
    before, tweaks = read_clip(rig), rig.animation_data.action
    bpy.ops.mammos.transfer_style(style="sad")
    after = read_clip(rig)
    assert after.name == f"{before.name}.sad" and rig.animation_data.action == tweaks
    assert len(after.pose) == pytest.approx(len(before.pose), abs=1)
    was, now = (forward(clip.rest, clip.pose[:100]) for clip in (before, after))
    assert length(now.positions - was.positions)[:, JOINT["head"]].mean() > 0.05
    assert np.median(length((now.orientations - was.orientations)[:, JOINT["head"], :, 1])) < np.radians(4)


def test_key_poses_become_a_long_action(addon):
    rig = puppet()
    bone = rig.pose.bones["mixamorig1:Head"]
    for frame, turn in ((1, 0), (13, 0.3), (25, 0)):
        bone.rotation_quaternion = (1, turn, 0, 0)
        bone.keyframe_insert("rotation_quaternion", frame=frame)
    assert read_clip(rig).keys.tolist() == [0, 15, 30]
    bpy.ops.mammos.vary_motion(seconds=12, timing=0, joints="neck=0, head=1.5")
    assert rig.animation_data.action.frame_range[:] == (1, 289)
    cosines = (np.trace(read_clip(rig).pose.rotations[15::30, JOINT["head"]], axis1=1, axis2=2) - 1) / 2
    angles = np.degrees(np.arccos(cosines))
    assert angles[0] == pytest.approx(33.4, abs=0.5) and angles.std() > 1.5


def test_a_script_plays_where_the_rig_stands(addon):
    rig = puppet()
    rig.location = (3, 2, 1)
    bpy.data.texts.new("Wave").from_string("1\n13 LUpperarm RotateZ 100")
    bpy.ops.mammos.vary_motion(source="SCRIPT", script="Wave", seconds=3)
    clip = read_clip(rig)
    points = joints(clip.rest, clip.pose) * clip.humanoid.size
    assert points[:, pair("ankle")].mean((0, 1)) == pytest.approx((3, 2, 1.09), abs=0.03)
    assert np.ptp(points[:, pair("wrist"), 2], axis=0) == pytest.approx((0.75, 0), abs=0.15)


def test_bad_input_gets_a_message_and_changes_nothing(addon, tmp_path):
    (tmp_path / "broken.bvh").write_text("HIERARCHY\nROOT")
    (tmp_path / "prose.bvh").write_text("Dear diary")
    snake = add_object("Snake", bpy.data.armatures.new("Snake"))
    idle, constraints, rig = puppet(name="Idle"), actor(walk()[1][:10], name="Brief"), actor()
    bpy.data.texts.new("Bad").from_string("1\n5 Tail RotateZ 3")
    before = inventory()
    for call, message in [
        (lambda: transfer_style(snake, "sad"), 'armature "Snake"'),
        (lambda: vary_motion(snake, 5), 'armature "Snake"'),
        (lambda: transfer_style(idle, "sad"), '"Idle" has no action'),
        (lambda: transfer_style(constraints, "sad"), '"Brief walk" lasts .* too short'),
        (lambda: transfer_style(rig, constraints), "example lasts .* too short"),
        (lambda: transfer_style(rig, tmp_path / "none.bvh"), "There is no file"),
        (lambda: transfer_style(rig, tmp_path / "broken.bvh"), '"broken.bvh" cannot be read as BVH: its hierarchy'),
        (lambda: transfer_style(rig, tmp_path / "prose.bvh"), "cannot be read as BVH"),
    ]:
        with pytest.raises(PopulateError, match=message):
            call()
    with pytest.raises(RuntimeError, match="Line 2 of the script"):
        bpy.ops.mammos.vary_motion(source="SCRIPT", script="Bad")
    assert inventory() == before and rig.animation_data.action.name == "Hero walk"
