"""The skeleton, the skin points and the variety of figures."""

import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial import KDTree

from mammos_blender.body.figure.clothed import make_figure
from mammos_blender.body.figure.looks import draw_looks
from mammos_blender.body.kinematics import Pose, forward, skin_points
from mammos_blender.body.rotations import inverse, to_vector
from mammos_blender.body.skeleton import FINGERS, JOINT, OTHER_SIDE, PARENTS, THUMB_DIRECTION
from mammos_blender.body.wardrobe import makehuman
from mammos_blender.body.wardrobe.clothes.tops import TOPS
from mammos_blender.body.wardrobe.head.hair import HAIR
from mammos_blender.body.wardrobe.piece import Stuff
from mammos_blender.core.errors import PopulateError
from mammos_blender.core.numeric import length, unit
from tests.support.fitting_room import anybody

SEEDS = range(6)


@pytest.fixture(scope="module", params=SEEDS)
def figure(request):
    return make_figure(np.random.default_rng(request.param))


def bind_pose(figure):
    world = figure.bind.orientations
    return Pose(figure.bind.positions[0], np.concatenate([world[:1], inverse(world[list(PARENTS[1:])]) @ world[1:]]))


def test_the_seeds_cover_both_sexes():
    assert {draw_looks(np.random.default_rng(seed)).female for seed in SEEDS} == {True, False}


def test_rest_is_the_canonical_t(figure):
    rest = figure.body.rest

    def bone(start, end):
        return unit(rest[JOINT[f"left_{end}"]] - rest[JOINT[f"left_{start}"]])

    assert rest[list(OTHER_SIDE)] * (-1, 1, 1) == pytest.approx(rest, abs=1e-9)
    assert np.array([bone("hip", "knee"), bone("knee", "ankle")]) == pytest.approx(np.tile([0, 0, -1], (2, 1)))
    assert rest[JOINT["left_ankle"], 1] == pytest.approx(0)
    assert bone("ankle", "foot")[0] == pytest.approx(0)
    links = [(f"{finger}{link}", f"{finger}{link + 1}") for finger in FINGERS[:4] for link in (1, 2)]
    for start, end in [("shoulder", "elbow"), ("elbow", "wrist"), *links]:
        assert bone(start, end) == pytest.approx([1, 0, 0], abs=1e-6)
    assert bone("thumb2", "thumb3") == pytest.approx(unit(np.array(THUMB_DIRECTION)))
    assert bone("index1", "pinky1")[1] > 0.9  # the palm is down


def test_the_bind_pose_is_a_pose_of_the_rest_skeleton(figure):
    assert forward(figure.body.rest, bind_pose(figure)).positions == pytest.approx(figure.bind.positions, abs=1e-9)


def test_knees_and_elbows_are_bound_on_their_hinges(figure):
    turns = np.degrees(to_vector(bind_pose(figure).rotations))
    assert turns[JOINT["left_elbow"]] == pytest.approx([0, 0, -42], abs=9)
    assert turns[JOINT["left_knee"], 1:] == pytest.approx([0, 0], abs=4)
    assert abs(turns[JOINT["left_wrist"], 0]) < 8


def test_in_the_t_the_soles_are_flat_on_the_floor_from_heel_to_toe(figure):
    body = figure.body
    points = skin_points(body.skin, forward(body.rest, Pose(body.rest[0], np.tile(np.eye(3), (55, 1, 1)))))
    assert points[:, 2].min() == pytest.approx(0, abs=5e-4)
    for side in (1, -1):
        tread = points[(points[:, 2] < 0.002) & (side * points[:, 0] > 0)]
        assert tread[:, 1].max() == pytest.approx(body.heel, abs=0.003)
        assert tread[:, 1].min() < body.rest[JOINT["left_foot"], 1]
    assert 0.22 < body.heel + body.toe < 0.33
    assert 0.05 < body.heel < 0.085


def test_skin_points_lie_on_the_mesh_and_cover_it_evenly(figure):
    points = skin_points(figure.body.skin, figure.bind)
    outside = figure.mesh.points[np.unique(figure.mesh.faces[figure.mesh.stuff != Stuff.MOUTH])]
    assert len(points) == 500
    assert KDTree(figure.mesh.points).query(points)[0].max() < 1e-6
    assert KDTree(points).query(outside)[0].max() < 0.065
    assert np.quantile(KDTree(points).query(points, 2)[0][:, 1], 0.05) > 0.035
    assert (np.diff(figure.body.skin.weights) <= 0).all()


def test_the_mesh_is_small_and_nothing_sticks_out(figure):
    mesh = figure.mesh
    assert len(mesh.points) < 23_000
    assert mesh.weights.sum(1) == pytest.approx(1, abs=1e-5)
    assert length(mesh.points[mesh.faces] - mesh.points[np.roll(mesh.faces, 1, 1)]).max() < 0.09
    assert abs(mesh.points[mesh.faces[mesh.stuff == Stuff.TROUSERS], 1]).max() < 0.2


@pytest.mark.parametrize("seed", SEEDS)
def test_a_person_is_as_tall_as_drawn(seed):
    mesh = make_figure(np.random.default_rng(seed)).mesh
    hair = mesh.points[:, 2].max() - draw_looks(np.random.default_rng(seed)).stature
    assert 0 < hair < 0.04


def test_people_vary():
    crowd = [draw_looks(np.random.default_rng(seed)) for seed in range(200)]
    statures = [looks.stature for looks in crowd]
    assert 1.55 <= min(statures) < 1.59 and 1.84 < max(statures) <= 1.88
    assert 80 < sum(looks.female for looks in crowd) < 120
    coded = [anybody(seed).outfit for seed in range(200)]
    assert ({outfit.top for outfit in coded}, {outfit.hair for outfit in coded}) == ({*TOPS}, {*HAIR})
    assert len({looks.outfit for looks in crowd}) > 100


def test_a_seed_gives_the_same_person_in_another_process_without_heavy_imports():
    script = (
        "import sys, numpy; from mammos_blender.body.figure.clothed import make_figure;"
        "print(make_figure(numpy.random.default_rng(1)).mesh.points.sum(), *{'anny', 'bpy', 'torch'} & {*sys.modules})"
    )
    here = make_figure(np.random.default_rng(1)).mesh.points.sum()
    there = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert there.split() == [str(here)]


def test_missing_data_says_what_to_install(monkeypatch):
    monkeypatch.setattr(makehuman, "find_spec", lambda name: None)
    with pytest.raises(PopulateError, match=r"pip install .*anny"):
        makehuman.data_folder()
