"""Recognising other tools' rigs, and moving a Pose to and from them."""

import bpy
import numpy as np
import pytest

from mammos_blender.blender.bake.keyframes import assign, curves_of
from mammos_blender.blender.rigs.posing import write_pose
from mammos_blender.blender.rigs.rig_reading import read_pose, recognise
from mammos_blender.body.kinematics import Pose, forward
from mammos_blender.body.rotations import about, from_vector
from mammos_blender.body.skeleton import JOINT, JOINTS, pair
from mammos_blender.core.errors import PopulateError
from mammos_blender.core.numeric import length
from tests.support.puppets import heads, puppet, rebuild, rigify_human
from tests.support.stage import add_object, inventory

FRAMES = np.arange(1, 25)


def dance():
    """Every joint sways, while the whole body spins by more than a turn."""
    times = FRAMES / 12
    rotations = from_vector(np.random.default_rng(1).normal(0, 0.25, (55, 3)) * np.sin(3 * times)[:, None, None])
    rotations[:, 0] = about((0, 0, 1), 4 * times) @ rotations[:, 0]
    return Pose(np.stack([times, np.sin(3 * times), 1 + 0 * times], -1), rotations)


def play(rig):
    """The greatest distance between a bone, as Blender plays it, and its joint."""
    humanoid = recognise(rig)
    assign(rig, write_pose(rig, humanoid, dance(), FRAMES, "Dance"))
    joints = [joint for joint in humanoid.shown if joint != "pelvis"]
    wanted = forward(humanoid.rest, dance()).positions[:, [JOINT[joint] for joint in joints]]
    return length(heads(rig, [humanoid.shown[joint] for joint in joints], FRAMES) - wanted).max()


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("mixamo", "Hips Spine Spine2 Neck LeftUpLeg LeftToeBase RightShoulder RightArm RightHandMiddle1"),
        ("unreal", "pelvis spine_01 spine_04 neck_01 thigh_l ball_l clavicle_r upperarm_r middle_01_r"),
        ("creator", "Hip Waist Spine02 NeckTwist01 L_Thigh L_ToeBase R_Clavicle R_Upperarm R_Mid1"),
        ("biped", "Pelvis Spine Spine2 Neck L_Thigh L_Toe0 R_Clavicle R_UpperArm R_Finger2"),
    ],
)
def test_the_usual_rigs_are_recognised(scene, kind, expected):
    shown = recognise(puppet(kind)).shown
    joints = "pelvis spine1 spine3 neck left_hip left_foot right_collar right_shoulder right_middle1"
    found = [shown[joint].split(":")[-1].removeprefix("CC_Base_").removeprefix("Bip01 ") for joint in joints.split()]
    assert found == expected.split()
    assert len(shown) == len(JOINTS) - 3  # they have no jaw or eyes


@pytest.mark.parametrize(("kind", "droop"), [("mixamo", 0), ("unreal", 50), ("creator", 30), ("biped", 40)])
def test_bones_land_on_their_joints_from_any_rest_pose(scene, kind, droop):
    rig = puppet(kind, droop)
    rig.location, rig.rotation_euler.z = (3, -2, 0.5), 2
    rest = recognise(rig).rest
    assert rest[JOINT["left_wrist"]] == pytest.approx((0.71, 0.01, 1.43), abs=0.005)
    assert play(rig) < 1e-4


@pytest.mark.parametrize("spelling", ["{}Bone", "{}_jnt", "bind_{}_01", "{}.skin"])
def test_words_round_the_names_change_nothing(scene, spelling):
    rig = puppet("unreal")
    wanted = {joint: spelling.format(bone) for joint, bone in recognise(rig).shown.items()}
    for bone in rig.data.bones:
        bone.name = spelling.format(bone.name)
    assert recognise(rig).shown == wanted


@pytest.mark.parametrize(
    "accessories",
    [
        {"bracelet_wrist_l": ("lowerarm_l", (0.69, 0.01, 1.43))},
        {"weapon_hand_r": ("hand_r", (-0.8, 0, 1.4)), "axe_head": ("weapon_hand_r", (-0.8, -0.5, 1.4))},
        {"cuff_l": ("lowerarm_l", (0.68, 0.01, 1.43)), "hand_l": ("cuff_l",)},
        {"muscle_l": ("lowerarm_l", (0.58, 0.015, 1.43)), "hand_l": ("muscle_l",)},
        {"chain_l": ("calf_l", (0.15, 0, 0.15)), "charm_ankle_l": ("chain_l", (0.16, 0, 0.1))},
        {
            "wing_l": ("spine_05", (0.1, 0.15, 1.4)),
            "wing_mid_l": ("wing_l", (0.5, 0.2, 1.6)),
            "wing_wrist_l": ("wing_mid_l", (0.9, 0.2, 1.7)),
        },
        {"foot_l": ("root",), "foot_r": ("root",)},
    ],
    ids=lambda accessories: next(iter(accessories)),
)
def test_limbs_are_told_from_accessories_by_their_shape(scene, accessories):
    rig = puppet("unreal")
    wanted = recognise(rig).shown
    assert recognise(rebuild(rig, **accessories)).shown == wanted
    assert play(rig) < 1e-4


def test_a_rig_without_fingers_toes_collars_or_a_neck_still_lands_hands_and_feet(scene):
    lacking = ("Thumb", "Index", "Middle", "Ring", "Pinky", "Toe", "Shoulder", "Neck", "Spine1")
    assert play(puppet(without=lacking)) < 0.006


@pytest.mark.parametrize("mode", ["XYZ", "ZXY", "AXIS_ANGLE"])
def test_bones_are_keyed_in_their_own_rotation_mode(scene, mode):
    rig = puppet()
    for bone in rig.pose.bones:
        bone.rotation_mode, bone.bone.use_local_location = mode, False
    assert play(rig) < 1e-4
    assert {bone.rotation_mode for bone in rig.pose.bones} == {mode}
    for curve in curves_of(rig.animation_data.action):
        if "rotation" in curve.data_path:
            assert np.abs(np.diff([curve.evaluate(frame) for frame in FRAMES])).max() < 2.5


def test_a_leftover_pose_and_ik_do_not_move_the_body(scene):
    rig = puppet("unreal")
    rig.pose.bones["root"].location, rig.pose.bones["spine_05"].scale = (30, 0, 0), (2, 2, 2)
    ik = rig.pose.bones["calf_l"].constraints.new("IK")
    ik.target, ik.subtarget, ik.chain_count = rig, "ik_foot_l", 2
    assert play(rig) < 1e-4


def test_rigify_is_keyed_on_its_controls_and_read_from_its_limbs(scene):
    rig = rigify_human()
    assert play(rig) < 1e-3
    groups = {curve.group.name for curve in curves_of(rig.animation_data.action)}
    assert not any(name.startswith(("ORG-", "DEF-", "MCH-")) for name in groups)
    humanoid = recognise(rig)
    ends = pair("wrist") + pair("foot")
    read, wanted = (
        forward(humanoid.rest, pose).positions[:, ends] for pose in (read_pose(rig, humanoid, FRAMES), dance())
    )
    assert length(read - wanted).max() < 0.02
    assert recognise(bpy.data.objects["metarig"]).shown["spine3"] in ("spine.002", "spine.003")


def test_an_action_reads_back_as_the_pose_and_leaves_the_file_alone(scene):
    rig = puppet("unreal", 45)
    humanoid = recognise(rig)
    action = write_pose(rig, humanoid, dance(), FRAMES, "Dance")
    before = inventory()
    read = read_pose(rig, humanoid, FRAMES, action)
    shown = [JOINT[joint] for joint in humanoid.shown]
    assert np.abs(read.rotations - dance().rotations)[:, shown].max() < 1e-4
    assert np.abs(read.pelvis - dance().pelvis).max() < 1e-4
    assert (inventory(), rig.animation_data, scene.frame_current) == (before, None, 1)


def test_what_is_no_humanoid_is_refused_with_the_reason(scene):
    with pytest.raises(PopulateError, match="not an armature"):
        recognise(add_object("Lamp"))
    with pytest.raises(PopulateError, match=r"left ankle.*Bone Map"):
        recognise(puppet(without=["LeftFoot", "LeftToe"]))
    squashed = puppet()
    squashed.scale.x *= 1.2
    with pytest.raises(PopulateError, match="unevenly scaled"):
        recognise(squashed)
