"""Figures as Blender sees them."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from mathutils.bvhtree import BVHTree
from scipy.spatial import KDTree

from mammos_blender.blender.bake.figure_objects import add_body
from mammos_blender.blender.bake.materials import Materials
from mammos_blender.blender.bake.skeletons import build_armatures
from mammos_blender.body.figure.clothed import figure_of, make_figure
from mammos_blender.body.figure.looks import draw_looks
from mammos_blender.body.kinematics import Pose, forward, skin_points
from mammos_blender.body.rotations import about, inverse, rotate
from mammos_blender.body.skeleton import JOINT, JOINTS, PARENTS
from mammos_blender.body.wardrobe.clothes.tops import TOPS
from mammos_blender.body.wardrobe.piece import Stuff
from mammos_blender.core.numeric import direction, length, unit

X, Y, Z = np.eye(3)
MAN, WOMAN = 0, 2  # seeds
ARMS_DOWN = {"shoulder": (Y, 80)}
SEATED = {"hip": (X, -90), "knee": (X, 90), "shoulder": (Y, 60), "elbow": (Z, -70)}
ARMS_UP = {"shoulder": (Y, -30), "elbow": (Z, -110), "hip": (X, 20)}


def build_figure(figure, name, collection):
    [rig] = build_armatures([name], [figure.bind])
    add_body(rig, figure, name, collection, Materials())
    return rig


def dressed(seed, **outfit):
    looks = draw_looks(np.random.default_rng(seed))
    assert looks.female == (seed == WOMAN)
    return figure_of(replace(looks, outfit=replace(looks.outfit, **outfit)))


def joints_of(figure, turns):
    """`turns` maps a joint, or a pair of them, to an axis and degrees."""
    rotations = np.tile(np.eye(3), (55, 1, 1))
    for name, (axis, degrees) in turns.items():
        if name in JOINT:
            rotations[JOINT[name]] = about(axis, np.radians(degrees))
        else:
            rotations[JOINT[f"left_{name}"]] = about(axis, np.radians(degrees))
            rotations[JOINT[f"right_{name}"]] = about(axis * (1, -1, -1), np.radians(degrees))
    return forward(figure.body.rest, Pose(figure.body.rest[0], rotations))


def posed(figure, joints):
    mesh, bind = figure.mesh, figure.bind
    turns = (joints.orientations @ inverse(bind.orientations))[mesh.joints]
    moved = rotate(turns, mesh.points[:, None] - bind.positions[mesh.joints]) + joints.positions[mesh.joints]
    return (mesh.weights[..., None] * moved).sum(1)


def seen(figure, points, origins, directions):
    """What each ray meets first."""
    tree = BVHTree.FromPolygons(points.tolist(), figure.mesh.faces.tolist())
    rays = zip(*(rows.tolist() for rows in np.broadcast_arrays(origins, directions)), strict=True)
    return [figure.mesh.stuff[face] for ray in rays if (face := tree.ray_cast(*ray)[2]) is not None]


def seen_from_the_front(figure, points, centre, half_width, half_height):
    x, z = np.meshgrid(np.linspace(-half_width, half_width, 21), np.linspace(-half_height, half_height, 41))
    return seen(figure, points, centre + np.c_[x.ravel(), -np.ones(x.size), z.ravel()], Y)


def test_the_rig_has_smplx_bones_and_one_valid_mesh(scene):
    figure = make_figure(np.random.default_rng(0))
    rig = build_figure(figure, "Ada", scene.collection)
    bones = [rig.data.bones[name] for name in JOINTS]
    assert len(rig.data.bones) == 55
    assert [JOINT[bone.parent.name] if bone.parent else -1 for bone in bones] == list(PARENTS)
    assert np.array([bone.head_local for bone in bones]) == pytest.approx(figure.bind.positions, abs=1e-6)
    assert {bone.rotation_mode for bone in rig.pose.bones} == {"QUATERNION"}
    (body,) = rig.children
    assert not body.data.validate()
    assert body.data.materials["Ada.body.top"].diffuse_color[:3] == pytest.approx(figure.colours[Stuff.TOP])


def test_blender_moves_the_mesh_as_the_solver_moves_the_skin_points(scene):
    figure = make_figure(np.random.default_rng(3))
    rig = build_figure(figure, "Ada", scene.collection)
    joints = joints_of(figure, SEATED)
    for joint, name in enumerate(JOINTS):
        turn = Matrix(joints.orientations[joint] @ inverse(figure.bind.orientations[joint]))
        axes = turn @ rig.data.bones[name].matrix_local.to_3x3()
        rig.pose.bones[name].matrix = Matrix.LocRotScale(joints.positions[joint], axes, None)
        bpy.context.view_layer.update()
    mesh = rig.children[0].evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    points = np.empty(3 * len(mesh.vertices), np.float32)
    mesh.vertices.foreach_get("co", points)
    assert KDTree(points.reshape(-1, 3)).query(skin_points(figure.body.skin, joints))[0].max() < 2e-4


@pytest.mark.parametrize(("kind", "mode"), [("mesh", "OBJECT"), ("mesh", "EDIT"), ("rig", "POSE"), ("rig", "EDIT")])
def test_building_leaves_the_artist_where_they_were(scene, kind, mode):
    (bpy.ops.mesh.primitive_cube_add if kind == "mesh" else bpy.ops.object.armature_add)()
    theirs = bpy.context.active_object
    bpy.ops.object.mode_set(mode=mode)
    rig = build_figure(make_figure(np.random.default_rng(0)), "Ada", scene.collection)
    assert (bpy.context.active_object, theirs.mode, bpy.context.selected_objects) == (theirs, mode, [theirs])
    assert (rig.mode, len(rig.data.bones), list(bpy.data.scenes)) == ("OBJECT", 55, [scene])


@pytest.mark.parametrize("seed", [MAN, WOMAN])
def test_a_blink_hides_the_eye_and_the_eye_bone_turns_it(seed):
    figure = dressed(seed, glasses=False)
    mesh, eye = figure.mesh, JOINT["left_eye_smplhf"]
    centre = figure.bind.positions[eye]
    assert {Stuff.PUPIL, Stuff.IRIS, Stuff.IVORY} <= {*seen_from_the_front(figure, mesh.points, centre, 0.01, 0.008)}
    lids = mesh.expression("eyeBlinkLeft")
    shut = seen_from_the_front(
        figure, mesh.points + np.pad(lids, ((0, len(mesh.points) - len(lids)), (0, 0))), centre, 0.01, 0.008
    )
    assert not {Stuff.PUPIL, Stuff.IRIS, Stuff.IVORY} & {*shut}
    aside = joints_of(figure, {"left_eye_smplhf": (Z, 35)})
    ahead = figure.body.rest[eye] - Y
    assert seen(figure, posed(figure, joints_of(figure, {})), [ahead], Y) == [Stuff.PUPIL]
    assert seen(figure, posed(figure, aside), [ahead], Y) == [Stuff.IVORY]


@pytest.mark.parametrize("seed", [MAN, WOMAN])
def test_an_open_jaw_shows_teeth_and_a_dark_mouth(seed):
    figure = dressed(seed, beard=False)

    def lips(degrees):
        points = posed(figure, joints_of(figure, {"jaw": (X, degrees)}))
        teeth = (figure.mesh.stuff == Stuff.IVORY) & (abs(points[figure.mesh.faces, 0]).max(1) < 0.012)
        centre = points[
            figure.mesh.faces[teeth & (points[figure.mesh.faces, 2].min(1) > figure.body.rest[JOINT["neck"], 2])]
        ].mean((0, 1))
        return np.bincount(seen_from_the_front(figure, points, centre, 0.01, 0.01), minlength=len(Stuff)) / (21 * 41)

    shut, parted = lips(0), lips(8)
    assert shut[Stuff.MOUTH] + shut[Stuff.IVORY] < 0.1
    assert parted[Stuff.MOUTH] > 0.2 and parted[Stuff.IVORY] > 0.05
    assert parted[[Stuff.SKIN, Stuff.MOUTH, Stuff.IVORY]].sum() == pytest.approx(1)


@pytest.mark.parametrize("top", [name for name, top in TOPS.items() if (top.hem or 0) >= 0])  # no tails to fold
@pytest.mark.parametrize("seed", [MAN, WOMAN])
def test_nothing_comes_through_the_top(seed, top):
    figure = dressed(seed, top=top)
    mesh = figure.mesh
    cloth = mesh.faces[np.isin(mesh.stuff, (Stuff.TOP, Stuff.UNDERSHIRT))]
    under = (mesh.stuff == Stuff.SKIN) & (KDTree(mesh.points[cloth[:, 0]]).query(mesh.points)[0] < 0.04)[
        mesh.faces[:, 0]
    ]
    if TOPS[top].hem is not None:
        under |= (mesh.stuff == Stuff.TROUSERS) & (mesh.points[mesh.faces, 2].min(1) > mesh.points[cloth, 2].min())

    def showing(points):
        """Square centimetres of skin and trousers that have the outside of the top just beneath them."""
        tree = BVHTree.FromPolygons(points.tolist(), cloth.tolist())
        a, b, c = points[mesh.faces[under].T]
        areas = np.cross(b - a, c - a) / 2
        hits = [tree.ray_cast(*ray, 0.01)[1] for ray in zip(((a + b + c) / 3).tolist(), (-areas).tolist(), strict=True)]
        return 1e4 * sum(length(area) for area, hit in zip(areas, hits, strict=True) if hit and unit(area) @ hit > 0.8)

    shrunk = mesh.points.copy()
    shrunk[np.unique(cloth), :2] *= 0.85
    assert showing(shrunk) > 20
    assert [
        showing(posed(figure, joints_of(figure, turns))) for turns in (ARMS_DOWN, SEATED, ARMS_UP)
    ] == pytest.approx([0, 0, 0], abs=1)


@pytest.mark.parametrize("seed", [MAN, WOMAN])
@pytest.mark.parametrize("cut", ["slim", "straight"])
def test_socks_stay_inside_the_trousers(seed, cut):
    figure = dressed(seed, trousers=cut, shoes="trainers")
    around = direction(np.linspace(0, 2 * np.pi, 60))
    for height in (0.02, 0.035, 0.05):
        origins = figure.bind.positions[JOINT["left_ankle"]] + 0.12 * around + height * Z
        assert {*seen(figure, figure.mesh.points, origins, -around)} <= {Stuff.TROUSERS, Stuff.SHOES}
