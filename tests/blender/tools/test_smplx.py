"""SMPL-X bodies and AMASS files, on a synthetic model of tubes. The `smplx` package is the oracle."""

import bpy
import numpy as np
import pytest

from mammos_blender.blender.bake.roles import bake_figure
from mammos_blender.blender.clock import Clock
from mammos_blender.blender.rigs.rig_reading import recognise, world_space
from mammos_blender.body.figure.casting import Casting
from mammos_blender.body.figure.dressing import cast_figures
from mammos_blender.body.figure.smplx_builds import fitted_build
from mammos_blender.body.figure.smplx_model import Z_UP, model_file, read_model
from mammos_blender.body.kinematics import Pose, forward
from mammos_blender.body.limbs import frame
from mammos_blender.body.rotations import from_vector
from mammos_blender.body.skeleton import JOINT, JOINTS, PARENTS, pair
from mammos_blender.cast.appearance import Appearance
from mammos_blender.cast.types import Cast, Person, Step
from mammos_blender.core.errors import PopulateError
from mammos_blender.core.numeric import length
from mammos_blender.core.seeds import Seeds
from tests.support.puppets import heads, puppet
from tests.support.stage import inventory, joint_positions
from training.reference import REST

RINGS, AROUND = 12, 16  # the package indexes vertices up to 10,000
COUNT = 12
BETAS = (0.8, -0.5, 0.3, 1.0)


def tubes(rng):
    joints = REST + rng.normal(0, 0.002, REST.shape)
    joints[:, 0] *= 1 + 0.3 * np.clip(0.9 - joints[:, 2], 0, 1)  # the legs stand apart
    joints[:, 2] -= 0.1 * np.maximum(np.abs(joints[:, 0]) - 0.2, 0)  # and the arms droop
    along, angles = np.linspace(0, 1, RINGS)[:, None, None], np.arange(AROUND) * 2 * np.pi / AROUND
    circle, size = np.stack([0 * angles, np.cos(angles), np.sin(angles)], -1), RINGS * AROUND
    vertices, regressor, weights = [], np.zeros((55, 55 * size)), np.zeros((55, RINGS, AROUND, 55))
    for joint, at in enumerate(joints):
        span = joints[PARENTS.index(joint)] - at if joint in PARENTS else (at - joints[PARENTS[joint]]) / 2
        span = np.array([0, 0, 0.14]) if joint == JOINT["head"] else span
        radius = 0.04 if joint < 22 else 0.006
        vertices.append(at + along * span + radius * circle @ frame(span, np.array([1, 2, 3.0])).T)
        regressor[joint, joint * size : joint * size + AROUND] = 1 / AROUND
        weights[joint, ..., joint] = 0.6 + 0.4 * along[..., 0]
        weights[joint, ..., max(PARENTS[joint], 0)] += 0.4 - 0.4 * along[..., 0]
    grid = np.arange(55 * size).reshape(55, RINGS, AROUND)
    a, b, c, d = grid[:, :-1], np.roll(grid, 1, 2)[:, :-1], np.roll(grid, 1, 2)[:, 1:], grid[:, 1:]
    faces = np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)
    return (np.reshape(vertices, (-1, 3)) - (0, 0, 1.3)) @ Z_UP, faces, regressor, weights.reshape(-1, 55)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    rng = np.random.default_rng(0)
    template, faces, regressor, weights = tubes(rng)
    stretches = rng.normal(0, 0.004, (3, 3, 20)) + np.eye(3)[..., None] * rng.normal(0, 0.02, (3, 1, 20))
    path = tmp_path_factory.mktemp("models") / "SMPLX_NEUTRAL.npz"
    np.savez(
        path,
        v_template=template,
        f=faces.astype(np.uint32),
        shapedirs=np.einsum("vi,ijb->vjb", template, stretches),
        posedirs=0.001 * rng.standard_normal((len(template), 3, 486), np.float32),
        J_regressor=regressor,
        weights=weights,
        kintree_table=np.array([PARENTS, range(55)]).astype(np.uint32),
        lmk_faces_idx=np.zeros(51, int),
        lmk_bary_coords=np.full((51, 3), 1 / 3),
        joint2num=np.array({"Pelvis": 0}),  # the real file holds such pickles too
        **{f"hands_mean{side}": np.zeros(45) for side in "lr"},
        **{f"hands_components{side}": np.eye(45) for side in "lr"},
    )
    return path


def figure(model, **wishes):
    cast = Cast((Person("Ada", (Step("stand"),), appearance=Appearance(**wishes)),))
    return cast_figures(cast.people, Casting(smplx=model and str(model)), Seeds())[0]


def dance():
    times = np.arange(COUNT) / 10
    rotations = from_vector(np.random.default_rng(1).normal(0, 0.3, (55, 3)) * np.sin(1 + 3 * times)[:, None, None])
    return Pose(np.stack([times, np.sin(times), 1 + 0 * times], -1), rotations)


def bake(scene, figure):
    scene.render.fps, scene.frame_end = 30, COUNT
    rig = bake_figure(scene, "Ada", figure, dance(), world_space(), Clock(1, 30))
    bpy.context.view_layer.objects.active = rig
    return rig


def skin(rig, frame):
    bpy.context.scene.frame_set(frame)
    mesh = rig.children[0].evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    points = np.empty((len(mesh.vertices), 3), np.float32)
    mesh.vertices.foreach_get("co", points.ravel())
    return points


def test_the_smplx_package_plays_our_export_as_blender_does(scene, addon, model, tmp_path):
    smplx, torch = pytest.importorskip("smplx"), pytest.importorskip("torch")
    rig = bake(scene, figure(model.parent, betas=BETAS))
    bpy.ops.mammos.amass_export(filepath=str(tmp_path / "ada.npz"))
    file = np.load(tmp_path / "ada.npz")
    assert (file["poses"].shape, file["betas"].shape) == ((COUNT, 165), (16,))
    assert (file["gender"], file["mocap_frame_rate"], file["surface_model_type"]) == ("neutral", 30, "smplx")
    inputs = {
        "betas": np.tile(file["betas"][:10], (COUNT, 1)),
        "transl": file["trans"],
        "global_orient": file["root_orient"],
        "body_pose": file["pose_body"],
        "jaw_pose": file["pose_jaw"],
        **dict(zip(("leye_pose", "reye_pose"), np.split(file["pose_eye"], 2, 1), strict=True)),
        **dict(zip(("left_hand_pose", "right_hand_pose"), np.split(file["pose_hand"], 2, 1), strict=True)),
    }
    oracle = smplx.SMPLX(str(model), use_pca=False, flat_hand_mean=True, batch_size=COUNT)
    with torch.no_grad():
        wanted = oracle(**{key: torch.tensor(value, dtype=torch.float32) for key, value in inputs.items()})
    assert length(joint_positions(rig, np.arange(1, COUNT + 1)) - wanted.joints[:, :55].numpy()).max() < 1e-4
    for index in (0, 5, COUNT - 1):
        assert length(skin(rig, index + 1) - wanted.vertices[index].numpy()).max() < 5e-4


@pytest.mark.parametrize("licensed", [True, False])
def test_an_exported_person_comes_back(scene, addon, model, tmp_path, licensed):
    rig = bake(scene, figure(model, betas=BETAS) if licensed else figure(None))
    scene.mammos_bodies.smplx_model = str(model) if licensed else ""
    bpy.ops.mammos.amass_export(filepath=str(tmp_path / "take.npz"), fps=120)
    wanted, frames = joint_positions(rig, np.arange(1, COUNT + 1)), np.arange(1, COUNT + 1)
    baked = rig.animation_data.action
    bpy.ops.mammos.amass_import(filepath=str(tmp_path / "take.npz"), onto_active=not licensed)
    again = bpy.data.objects["take.rig"] if licensed else rig
    assert again.animation_data.action != baked and baked.users
    assert length(joint_positions(again, frames) - wanted).max() < 1e-4


def stroll(path, columns, y_up=False, pelvis=(0, -0.22, 0.03), **more):
    """Somebody whose pelvis is 0.94 m high glides a metre along X, with a forearm ahead."""
    poses, places = np.zeros((61, columns)), np.linspace((0, 0, 0.94), (1, 0, 0.94), 61)
    poses[:, 0], poses[:, 3 * JOINT["left_elbow"] + 1] = 0 if y_up else np.pi / 2, -np.pi / 2
    trans = (places @ Z_UP if y_up else places) - pelvis
    np.savez(path, **{"poses": poses, "trans": trans, "mocap_framerate": 60, "gender": b"male"} | more)
    return str(path)


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        (156, {"betas": np.ones(16)}),
        (72, {"gender": "b'female'"}),
        (156, {"y_up": True}),
        (165, {"y_up": True, "pelvis": (0, -0.35, 0.01)}),
    ],
)
def test_other_models_files_play_upright_on_the_floor_on_a_mixamo_rig(scene, addon, tmp_path, columns, options):
    rig = puppet()
    bpy.ops.mammos.amass_import(filepath=stroll(tmp_path / "old.npz", columns, **options), onto_active=True)
    bones = recognise(rig).shown
    names = [bones[joint] for joint in ("left_hip", "left_ankle", "left_elbow", "left_wrist")]
    [[hip, ankle, elbow, wrist]] = heads(rig, names, [25])
    assert ankle[2] == pytest.approx(0.09, abs=0.002)
    assert hip == pytest.approx((0.095 + 0.93 / 0.85, 0, 0.93), abs=0.025)  # longer legs go further
    assert wrist - elbow == pytest.approx((0, -0.26, 0), abs=0.005)


def test_a_y_up_body_round_the_origin_is_stood_on_the_floor(scene, addon, tmp_path):
    bpy.ops.mammos.amass_import(filepath=stroll(tmp_path / "a.npz", 72, True, trans=np.zeros((61, 3))))
    assert skin(bpy.data.objects["a.rig"], 1)[:, 2].min() == pytest.approx(0, abs=0.01)


def test_somebody_who_lies_on_a_bed_throughout_is_not_stood_up(scene, addon, tmp_path):
    bpy.ops.mammos.amass_import(filepath=stroll(tmp_path / "a.npz", 156, True, trans=np.tile((0, 3, 0.6), (61, 1))))
    assert joint_positions(bpy.data.objects["a.rig"], [1])[0, JOINT["head"], 2] == pytest.approx(0.65, abs=0.1)


@pytest.mark.parametrize("height", [1.55, 1.88])
def test_a_made_person_is_exported_on_a_body_whose_feet_are_where_theirs_are(scene, addon, model, tmp_path, height):
    made = figure(None, height=height)
    standing = Pose(made.body.rest[0], np.tile(np.eye(3), (55, 1, 1))).repeated(2)
    scene.frame_end, scene.mammos_bodies.smplx_model = 2, str(model)
    rig = bake_figure(scene, "Ada", made, standing, world_space(), Clock(1, 30))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.mammos.amass_export(filepath=str(tmp_path / "take.npz"))
    bpy.ops.mammos.amass_import(filepath=str(tmp_path / "take.npz"))
    again, hips = bpy.data.objects["take.rig"], pair("hip")
    assert skin(again, 1)[:, 2].min() == pytest.approx(0, abs=0.005)
    assert joint_positions(again, [1])[0, hips].mean(0) == pytest.approx(made.body.rest[hips].mean(0), abs=0.001)


def test_without_a_model_the_first_beta_gives_the_legs_length():
    short, tall = (fitted_build(figure(None, height=height).body.rest, None) for height in (1.55, 1.88))
    assert -2 < short.betas[0] < 0 < tall.betas[0] < 4
    assert tall.hip_height == pytest.approx(figure(None, height=1.88).body.rest[JOINT["left_hip"], 2])


def test_drawn_betas_give_the_height_asked_for_on_the_floor(model):
    for height in (1.6, 1.85):
        made = figure(model, height=height)
        assert (made.mesh.points[:, 2].min(), made.mesh.points[:, 2].max()) == pytest.approx((0, height), abs=0.01)
        straight = forward(made.body.rest, Pose(made.body.rest[0], np.tile(np.eye(3), (len(JOINTS), 1, 1)))).positions
        assert straight[JOINT["left_ankle"], :2] == pytest.approx(straight[JOINT["left_hip"], :2], abs=1e-6)


def test_betas_need_a_model_that_has_as_many(model):
    with pytest.raises(PopulateError, match="need SMPL-X"):
        figure(None, betas=BETAS)
    with pytest.raises(PopulateError, match="model has 10"):
        figure(model, betas=(0.1,) * 11)
    with pytest.raises(PopulateError, match="one or the other"):
        figure(model, betas=BETAS, height=1.7)


def test_what_is_no_model_is_refused(tmp_path):
    with pytest.raises(PopulateError, match=r"SMPLX_MALE\.npz or SMPLX_NEUTRAL\.npz"):
        model_file(str(tmp_path), "male")
    (tmp_path / "model.pkl").write_bytes(b"\x80\x04N.")
    np.savez(tmp_path / "other.npz", x=1)
    for name, problem in (("model.pkl", r"\.npz format"), ("other.npz", '"v_template"'), ("gone.npz", "the path")):
        with pytest.raises(PopulateError, match=problem):
            read_model(tmp_path / name)


@pytest.mark.parametrize(
    ("fault", "problem"),
    [
        ({"poses": np.zeros((5, 75))}, "165"),
        ({"trans": np.full((5, 3), np.nan)}, "not plain numbers"),
        ({"mocap_frame_rate": 0}, "0 frames a second"),
        ({"gender": np.array({})}, "Cannot read"),
    ],
)
def test_a_faulty_motion_is_refused_and_adds_nothing(scene, addon, tmp_path, fault, problem):
    good = {"poses": np.zeros((5, 165)), "trans": np.zeros((5, 3)), "mocap_frame_rate": 30}
    np.savez(tmp_path / "bad.npz", **good | fault)
    before = inventory()
    with pytest.raises(RuntimeError, match=problem):
        bpy.ops.mammos.amass_import(filepath=str(tmp_path / "bad.npz"))
    assert inventory() == before
