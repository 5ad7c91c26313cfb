"""Editing what was baked: fewer keys, the tweak layer, and other file formats."""

from dataclasses import replace
from functools import cache

import bpy
import numpy as np
import pytest

from mammos_blender.blender.bake.baking import bake
from mammos_blender.blender.bake.keyframes import assign, curves_of
from mammos_blender.blender.bake.tweak_layer import motion_of
from mammos_blender.blender.clock import Clock
from mammos_blender.blender.data import body_settings
from mammos_blender.blender.record import result
from mammos_blender.blender.rigs.posing import write_pose
from mammos_blender.blender.rigs.rig_reading import read_bones, recognise, world_space
from mammos_blender.body.skeleton import JOINT, JOINTS, pair
from mammos_blender.cast.types import Cast, Person, Step
from mammos_blender.core.numeric import length
from mammos_blender.core.work import finished
from mammos_blender.job.performance import Performance
from mammos_blender.job.settings import Settings
from mammos_blender.pipeline import perform
from tests.support import rooms
from tests.support.puppets import run_apart
from tests.support.stage import inventory


@cache
def story():
    cast = Cast((Person("Ada", (Step("stand", at=(-1.5, -1, 0)), Step("sit", seconds=4))),))
    return perform(rooms.join(rooms.room(), rooms.chair((1.5, 1), np.pi)), cast, Settings()).roles[0]


def baked(scene, span=slice(None)):
    role = replace(
        story(), motion=story().motion[span], face={name: curve[span] for name, curve in story().face.items()}
    )
    rig = bpy.data.objects[finished(bake(scene, Performance((role,)), world_space(), 0)).people[0].armature]
    bpy.context.view_layer.objects.active = rig
    return rig


def played(rig):
    bones = read_bones(rig, list(JOINTS), range(1, bpy.context.scene.frame_end + 1))
    return np.stack([*bones.values()], 1)[..., :3, 3]


def key_count(rig):
    return sum(len(curve.keyframe_points) for curve in curves_of(motion_of(rig)))


def nod(rig, angle):
    """As with the I key: Blender itself works out what the layer has to add."""
    bpy.context.scene.frame_set(1)
    bone = rig.pose.bones["spine1"]
    bone.rotation_quaternion = bone.rotation_quaternion @ type(bone.rotation_quaternion)((1, 0, 0), angle)
    bone.keyframe_insert("rotation_quaternion")


def test_five_times_fewer_keys_stay_within_five_millimetres_with_feet_planted(scene, addon):
    rig = baked(scene)
    dense, count = played(rig), key_count(rig)
    scene.mammos_bodies.reduce_keys = True
    rig = baked(scene)
    thin, feet = played(rig), pair("ankle") + pair("foot")
    assert count >= 5 * key_count(rig)
    assert 0.001 < length(thin - dense).max() <= 0.005
    before, after = (length(np.diff(joints[:, feet], axis=0)) * scene.render.fps for joints in (dense, thin))
    assert after[before < 0.01].max() < 0.03
    assert after[before < 0.01].mean() < 0.005


def test_a_large_bake_is_reduced_to_two_millimetres_unless_that_is_turned_off(scene, addon, monkeypatch):
    monkeypatch.setattr(body_settings, "MOST_POSES", 100)
    assert {len(curve.keyframe_points) for curve in curves_of(motion_of(baked(scene, slice(100))))} == {1, 80}
    rig = baked(scene)
    thin, count = played(rig), key_count(rig)
    assert not result.clear(scene)
    scene.mammos_bodies.reduce_crowds = False
    rig = baked(scene)
    assert key_count(rig) > 3 * count
    assert 0.0005 < length(thin - played(rig)).max() <= 0.002


@pytest.mark.parametrize("mode", ["XYZ", "ZXY", "AXIS_ANGLE"])
def test_the_tolerance_holds_in_every_rotation_mode(scene, mode):
    rig, motion = baked(scene, slice(100)), Clock(1, 24).resample_pose(story().motion[:100])
    for bone in rig.pose.bones:
        bone.rotation_mode = mode
    humanoid, takes = recognise(rig), []
    for tolerance in (0, 0.005):
        assign(rig, action := write_pose(rig, humanoid, motion, np.arange(1, 81), "Take", tolerance=tolerance))
        takes.append((played(rig), sum(len(curve.keyframe_points) for curve in curves_of(action))))
    assert 0.001 < length(takes[1][0] - takes[0][0]).max() <= 0.005
    assert takes[0][1] > 2 * takes[1][1]


def test_a_bones_channels_share_their_keys_and_never_flip(scene, addon):
    scene.mammos_bodies.reduce_keys = True
    curves = curves_of(motion_of(baked(scene)))
    for joint in ("pelvis", "left_knee", "right_wrist"):
        moving = [c for c in curves if c.group.name == joint and "quat" in c.data_path and len(c.keyframe_points) > 1]
        keys = np.array([[point.co for point in curve.keyframe_points] for curve in moving])
        assert (keys[..., 0] == keys[0, :, 0]).all()
        assert (keys[:, 1:, 1] * keys[:, :-1, 1]).sum(0).min() > 0.5


def test_tweaks_add_to_the_motion_and_survive_a_new_bake(scene, addon):
    rig = baked(scene, slice(20))
    plain = played(rig)
    bpy.ops.mammos.tweaks_add()
    assert length(played(rig) - plain).max() < 1e-5
    nod(rig, 0.3)
    tweaked = played(rig)
    assert length(tweaked - plain)[:, JOINT["head"]].min() > 0.1
    assert length(tweaked - plain)[:, pair("ankle")].max() < 1e-5
    names = inventory()
    rig = baked(scene, slice(20))
    assert length(played(rig) - tweaked).max() < 1e-5
    assert inventory() == names
    bpy.ops.mammos.tweaks_remove()
    assert length(played(rig) - plain).max() < 1e-5


def test_tweaks_that_were_pushed_down_survive_too(scene, addon):
    rig = baked(scene, slice(20))
    bpy.ops.mammos.tweaks_add()
    nod(rig, 0.3)
    animation = rig.animation_data
    strip = animation.nla_tracks.new().strips.new("Nod", 10, animation.action)
    strip.blend_type, strip.extrapolation, animation.action = "COMBINE", "HOLD_FORWARD", None
    tweaked = played(rig)
    assert length(played(baked(scene, slice(20))) - tweaked).max() < 1e-5


def test_tweaks_outlast_clearing_and_return_with_the_layer(scene, addon):
    rig = baked(scene, slice(20))
    bpy.ops.mammos.tweaks_add()
    nod(rig, 0.3)
    tweaked = played(rig)
    result.clear(scene)
    assert inventory()["actions"] == ["Ada.tweaks"]
    rig = baked(scene, slice(20))
    bpy.ops.mammos.tweaks_add()
    assert length(played(rig) - tweaked).max() < 1e-5


def test_fbx_gltf_and_bvh_bring_the_joints_back_within_a_millimetre(scene, tmp_path):
    wanted, blend = played(baked(scene, slice(90, 120))), tmp_path / "ada.blend"
    assert length(wanted[-1] - wanted[0]).max() > 0.1
    bpy.ops.wm.save_as_mainfile(filepath=str(blend), copy=True)
    run_apart("round_trip.py", blend)
    for suffix in ("fbx", "glb", "bvh"):
        paths = np.load(f"{blend}.{suffix}.npz")
        assert length(np.stack([paths[joint] for joint in JOINTS], 1) - wanted).max() < 1e-3, suffix
