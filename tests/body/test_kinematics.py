"""Rotations, forward kinematics and IK, against SciPy and against each other."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mammos_blender.body import rotations as rot
from mammos_blender.body.ik import ARMS, LEGS, reach
from mammos_blender.body.kinematics import Pose, forward, from_world
from mammos_blender.body.nudges import FREEDOMS, MOVED_BY, nudged, point_slopes, turn_slopes
from mammos_blender.body.skeleton import JOINTS, OTHER_SIDE, PARENTS
from mammos_blender.core.numeric import direction, length, runs, unit
from training.reference import REST


def random_poses(count, seed=0):
    rng = np.random.default_rng(seed)
    return Pose(rng.normal(size=(count, 3)), rot.from_vector(rng.normal(0, 0.4, (count, 55, 3))))


def test_the_skeleton_is_smplx():
    assert len(JOINTS) == 55
    assert PARENTS[:25] == (-1, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 9, 12, 13, 14, 16, 17, 18, 19, 15, 15, 15)
    assert (JOINTS[25], JOINTS[31], JOINTS[37], JOINTS[54]) == (
        "left_index1",
        "left_pinky1",
        "left_thumb1",
        "right_thumb3",
    )
    assert PARENTS[37:43] == (20, 37, 38, 21, 40, 41)


def test_conversions_agree_with_scipy_up_to_half_turns():
    rng = np.random.default_rng(1)
    vectors = unit(rng.normal(size=(300, 3))) * np.linspace(0, np.pi - 1e-6, 300)[:, None]
    matrices = Rotation.from_rotvec(vectors).as_matrix()
    assert rot.to_vector(matrices) == pytest.approx(vectors, abs=1e-6)
    assert rot.to_quaternion(matrices) == pytest.approx(Rotation.from_rotvec(vectors).as_quat()[:, [3, 0, 1, 2]])
    assert rot.from_six(rot.to_six(matrices)) == pytest.approx(matrices)


def test_a_heading_survives_leaning():
    headings = np.linspace(-3, 3, 7)
    assert rot.facing(headings) @ [0, -1, 0] == pytest.approx(direction(headings))
    assert rot.heading_of(rot.facing(headings) @ rot.about((1, 0, 0), 1.2)) == pytest.approx(headings)


def test_world_orientations_give_back_the_pose():
    pose = random_poses(5)
    assert from_world(forward(REST, pose).orientations) == pytest.approx(pose.rotations)


def test_a_mirrored_pose_puts_each_joint_opposite_its_twin():
    pose = random_poses(5)
    opposite = forward(REST, pose).positions[:, OTHER_SIDE] * [-1, 1, 1]
    assert forward(REST, pose.mirrored()).positions == pytest.approx(opposite)


@pytest.mark.parametrize("limb", [*LEGS, *ARMS])
def test_a_limb_meets_what_it_can_reach_and_points_at_the_rest(limb):
    pose, rng = random_poses(50), np.random.default_rng(2)
    before, full = forward(REST, pose), sum(limb.lengths(REST))
    root, toward = before.positions[:, limb.root], unit(rng.normal(size=(50, 3)))

    target = root + toward * full * rng.uniform(0.4, 0.99, (50, 1))
    after = forward(REST, reach(REST, pose, limb, target))
    assert after.positions[:, limb.end] == pytest.approx(target)
    assert after.orientations[:, limb.end] == pytest.approx(before.orientations[:, limb.end])

    stretched = forward(REST, reach(REST, pose, limb, root + 3 * toward)).positions[:, limb.end] - root
    assert unit(stretched) == pytest.approx(toward)
    assert (length(stretched) < full).all()


def test_runs_include_both_ends():
    assert runs(np.array([1, 1, 0, 1, 0, 0, 1], bool)) == [(0, 2), (3, 4), (6, 7)]


@pytest.mark.parametrize("joint", [7, 15, 20, 54])
def test_slopes_match_finite_differences(joint):
    pose, rng = random_poses(4), np.random.default_rng(3)
    along, change = unit(rng.normal(size=(4, 3))), rng.normal(0, 1e-6, (4, FREEDOMS))
    before, after = forward(REST, pose), forward(REST, nudged(pose, change))
    slopes = point_slopes(before, np.arange(4), before.positions[:, joint], along, MOVED_BY[[joint] * 4])
    moved = after.positions[:, joint] - before.positions[:, joint]
    assert (slopes * change).sum(1) == pytest.approx((moved * along).sum(1), rel=1e-3)
    turned = rot.to_vector(after.orientations[:, joint] @ rot.inverse(before.orientations[:, joint]))
    assert (turn_slopes(before, joint) * change[:, None]).sum(2) == pytest.approx(turned, abs=1e-9)
