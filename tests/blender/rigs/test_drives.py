"""Bones that play no joint: none with skin on it stays behind, and twist bones spread a limb's roll."""

import bpy
import numpy as np
import pytest

from mammos_blender.blender.bake.keyframes import assign
from mammos_blender.blender.rigs.drives import drives_of
from mammos_blender.blender.rigs.posing import write_pose
from mammos_blender.blender.rigs.rig_reading import recognise
from mammos_blender.body.kinematics import Pose
from mammos_blender.body.rotations import about, to_vector
from mammos_blender.body.skeleton import JOINT
from mammos_blender.core.numeric import length
from tests.blender.rigs.test_humanoid import FRAMES, dance, play
from tests.blender.rigs.test_own_rigs import STRAIGHT, skin
from tests.support.puppets import flesh, heads, puppet, rebuild, rigify_human
from tests.support.stage import add_object


def hold(rig, **turns):
    """Six metres from where it was modelled, with some joints turned."""
    rotations = STRAIGHT.copy()
    for joint, turn in turns.items():
        rotations[JOINT[joint]] = turn
    pose = Pose(np.array([[6.0, 0, 0.6]]), rotations[None])
    assign(rig, write_pose(rig, recognise(rig), pose, np.ones(1, int), "Held"))
    bpy.context.scene.frame_set(1)


def sit(rig):
    hold(rig, **{f"{side}_hip": about((1, 0, 0), -1.5) for side in ("left", "right")})


def dressed(rig):
    return rig, flesh(rig, recognise(rig).shown)


def members(body, *groups):
    return [v.index for v in body.data.vertices if body.vertex_groups[v.groups[0].group].name in groups]


def test_a_bipeds_pelvis_travels_with_its_skin(scene):
    rig, body = dressed(puppet("biped"))
    assert "Bip01 Pelvis" in body.vertex_groups
    hold(rig)
    assert np.ptp(skin(body, 1)[:, 0]) < 1.7


def test_feet_that_are_partly_weighted_to_the_root_keep_their_shape(scene):
    rig, body = dressed(puppet("unreal"))
    sit(rig)
    wanted = skin(body, 1)
    body.vertex_groups.new(name="root").add(members(body, "foot_l", "foot_r")[::2], 0.3, "ADD")
    sit(rig)
    assert length(skin(body, 1) - wanted).max() < 0.01  # one root cannot turn out both ways, as the feet do
    assert play(rig) < 1e-4


def test_a_root_without_skin_is_not_keyed(scene):
    rig, body = dressed(puppet("unreal"))
    body.vertex_groups.new(name="root")  # glTF's importer makes one for every bone
    sit(rig)
    assert heads(rig, ["root"], [1])[0, 0] == pytest.approx((0, 0, 0))


@pytest.mark.parametrize("parent", ["root", None])
def test_what_hangs_from_a_bone_outside_the_body_goes_with_the_nearest_part(scene, parent):
    rig, body = dressed(rebuild(puppet("unreal"), hat=(parent, (0, 0, 1.7)), prop=(parent, (0.76, 0, 1.4))))
    body.vertex_groups["head"].name = "hat"
    torch = add_object("Torch")
    torch.parent, torch.parent_type, torch.parent_bone = rig, "BONE", "prop"

    def gaps(frames):
        return length(heads(rig, ["hat", "prop"], frames) - heads(rig, ["head", "hand_l"], frames))

    at_rest = gaps([1])
    play(rig)
    assert np.abs(gaps(FRAMES) - at_rest).max() < 1e-4


def test_a_control_that_pulls_a_bone_of_the_body_comes_along(scene):
    rig = rebuild(puppet("unreal"), braid=("head", (0, 0.1, 1.6)), braid_goal=("root", (0, 0.15, 1.5)))
    stretch = rig.pose.bones["braid"].constraints.new("STRETCH_TO")
    stretch.target, stretch.subtarget = rig, "braid_goal"
    scene.frame_set(1)
    at_rest = rig.pose.bones["braid"].vector.length
    sit(rig)
    assert rig.pose.bones["braid"].vector.length == pytest.approx(at_rest, rel=0.01)


def test_rigify_moves_its_own_deform_bones(scene):
    rig, body = dressed(rigify_human())
    for bone in rig.data.bones:
        if bone.use_deform:
            (body.vertex_groups.get(bone.name) or body.vertex_groups.new(name=bone.name)).add([0], 0.1, "ADD")
    assert not any(drive.rider for drive in drives_of(rig, recognise(rig)))


def roll_of(rig, bone):
    """Radians about the world's X, from its rest."""
    world = np.array(rig.matrix_world.to_quaternion().to_matrix())
    turn = np.array((rig.pose.bones[bone].matrix @ rig.data.bones[bone].matrix_local.inverted()).to_3x3())
    return to_vector(world @ turn @ world.T)[0]


@pytest.mark.parametrize(
    "bones",
    [
        {"lowerarm_twist_l": ("lowerarm_l", (0.58, 0.015, 1.43))},
        {"lowerarm_twist_l": ("upperarm_l", (0.58, 0.015, 1.43))},
        {"lowerarm_02_l": ("lowerarm_l", (0.58, 0.015, 1.43)), "hand_l": ("lowerarm_02_l",)},
    ],
    ids=["beside the hand", "as in a Biped", "carrying the hand"],
)
def test_a_forearms_twist_bone_takes_its_share_of_the_roll(scene, bones):
    rig, twist = rebuild(puppet("unreal"), **bones), next(iter(bones))
    hold(rig, left_wrist=about((1, 0, 0), 1.2))
    assert roll_of(rig, twist) - roll_of(rig, "lowerarm_l") == pytest.approx(0.9, abs=0.03)
    assert play(rig) < 1e-4
    elbow, middle, wrist = heads(rig, ["lowerarm_l", twist, "hand_l"], FRAMES).swapaxes(0, 1)
    assert length((elbow + wrist) / 2 - middle).max() < 1e-4


def test_an_upper_arms_twist_bone_holds_back_unless_the_artist_rigged_it(scene):
    rig = puppet("unreal")
    rig.pose.bones["upperarm_twist_01_r"].constraints.new("COPY_ROTATION")
    hold(rig, left_shoulder=about((1, 0, 0), 1), right_shoulder=about((1, 0, 0), 1))
    assert [roll_of(rig, f"upperarm_twist_01_{side}") for side in "lr"] == pytest.approx([0.72, 1], abs=0.03)


def test_reduced_keys_keep_the_feet_in_place_under_a_root_that_travels(scene):
    rig, body = dressed(puppet("unreal"))
    body.vertex_groups.new(name="root").add(members(body, "foot_l", "foot_r"), 0.1, "ADD")
    humanoid, played = recognise(rig), []
    for tolerance in (0, 0.005):
        assign(rig, write_pose(rig, humanoid, dance(), FRAMES, "Dance", tolerance=tolerance))
        played.append(heads(rig, ["foot_l", "foot_r", "hand_l"], FRAMES))
    assert length(played[0] - played[1]).max() < 0.005
