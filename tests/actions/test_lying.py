from dataclasses import dataclass

import numpy as np
import pytest

from mammos_blender.actions.lie.bedside import bed_move
from mammos_blender.actions.lie.lying_down import recline, rise
from mammos_blender.actions.lie.turning_over import TURN, naps, turn_over
from mammos_blender.body.figure.clothed import make_figure
from mammos_blender.body.ik import ARMS, LEGS
from mammos_blender.body.kinematics import Pose, forward, skin_points
from mammos_blender.body.limbs import Aim, aim, aim_of, palm_on
from mammos_blender.body.rotations import facing
from mammos_blender.body.skeleton import BODY_JOINTS, JOINT, JOINTS, Body, pair
from mammos_blender.contact.still_body import touch
from mammos_blender.core.numeric import FPS, UP, direction, length, onto_segment, unit
from mammos_blender.plan.poses.lying import lying_pose, sides_for, underside
from mammos_blender.plan.types import RECLINE, Visit
from mammos_blender.scene.survey import survey
from mammos_blender.scene.types import Bed, Site
from tests.support.rooms import bed, box, join, placed, room, sofa

CUSHION = box((0.6, -0.35, 0.58), (0.95, 0.35, 0.66))
CASES = {
    "left of a bed": (bed(heading=0.6), 0, 1),
    "right of a bed with two pillows": (placed(join(bed(width=0.9), CUSHION), heading=-2.0), 1, -1),
    "sofa": (sofa(heading=0.3), 2, 0),
}


@dataclass
class Case:
    scene: Site
    body: Body
    bed: Bed
    perch: Pose
    lying: Pose

    def joints(self, pose):
        return forward(self.body.rest[:BODY_JOINTS], pose).positions

    def depth(self, pose):
        return touch(self.scene.field, self.body, pose, np.ones(len(self.body.skin.joints), bool)).depth


def perched(body, seat):
    """Upright on an edge, with the feet towards the floor and the hands over the thighs."""
    ahead, turn = direction(seat.heading), facing(seat.heading)
    rotations = np.tile(np.eye(3), (len(JOINTS), 1, 1))
    rotations[0] = turn
    pose = Pose(seat.edge - 0.16 * ahead + 0.11 * UP, rotations)
    for side, hip in enumerate(forward(body.rest, pose).positions[pair("hip")]):
        ankle = np.append((hip + 0.4 * ahead)[:2], seat.floor + body.rest[LEGS[side].end, 2])
        pose = aim(body.rest, pose, LEGS[side], Aim(ankle, ahead + UP, turn))
        wrist = hip + 0.2 * ahead + 0.12 * UP + 0.04 * turn[:, 0] * (1, -1)[side]
        pose = aim(body.rest, pose, ARMS[side], Aim(wrist, -ahead, palm_on(side, ahead, UP)))
    skin = skin_points(body.skin, forward(body.rest, pose))[underside(body)["buttocks"]]
    return Pose(pose.pelvis + (seat.edge[2] - 0.01 - skin[:, 2].min()) * UP, pose.rotations)


@pytest.fixture(scope="module", params=CASES)
def case(request):
    furniture, seed, way = CASES[request.param]
    scene, body = survey(join(room(), furniture)), make_figure(np.random.default_rng(seed)).body
    (found,) = scene.beds
    seat = next(side for side in sides_for(found, body) if way * np.sin(side.heading - found.heading) >= 0)
    perch = perched(body, seat)
    return Case(scene, body, found, perch, lying_pose(scene, body, found, perch))


@pytest.fixture(scope="module")
def moves(case):
    """Both from the perch to lying."""
    given = case.scene, case.body, case.perch, case.lying, RECLINE
    return recline(*given), rise(*given)[::-1]


def test_one_lies_on_the_back_with_the_head_at_the_head_end(case):
    joints, along = case.joints(case.lying), direction(case.bed.heading)
    assert -case.lying.rotations[0, 2, 1] > 0.9
    assert 0.15 < case.bed.length / 2 - (joints[JOINT["head"]] - case.bed.centre) @ along < 0.42
    assert ((joints[pair("ankle")] - case.bed.centre) @ along).min() > -case.bed.length / 2
    assert abs((case.lying.pelvis - case.perch.pelvis) @ along) < 0.15
    assert length(case.lying.pelvis - case.perch.pelvis) < 0.45


def test_a_double_bed_keeps_room_for_another_and_a_single_one_is_used_whole(case):
    aside = abs((case.lying.pelvis - case.bed.centre) @ direction(case.bed.heading + np.pi / 2))
    assert aside > 0.3 if case.bed.width > 1.35 else aside < 0.12


def test_the_lying_body_rests_on_the_bed(case):
    depth, parts = case.depth(case.lying), underside(case.body)
    assert 0.005 < depth[parts["buttocks"]].max() <= depth.max() < 0.025
    for name in ("back", "head", "left_foot", "right_foot"):
        assert depth[parts[name]].max() > -0.015, name


def test_moves_join_the_held_poses_exactly_and_at_rest(case, moves):
    for move in moves:
        assert len(move) == RECLINE
        for frame, held in ((0, case.perch), (-1, case.lying)):
            assert np.allclose(move.pelvis[frame], held.pelvis) and np.allclose(move.rotations[frame], held.rotations)
        joints = case.joints(move)
        assert length(np.diff(joints, axis=0))[[0, -1]].max() * FPS < 0.06
        assert length(np.diff(joints, 2, axis=0)).max() * FPS**2 < 18


def test_moves_stay_on_the_bed_and_out_of_it(case, moves):
    for move in moves:
        depth = case.depth(move[::3])
        assert depth.max() < 0.05 and (depth > 0.03).mean() < 0.001
        assert depth[:, underside(case.body)["buttocks"]].max(1).min() > -0.015


def test_limbs_keep_out_of_the_body(case, moves):
    for joints in (case.joints(move) for move in moves):
        arms, shin = joints[:, pair("elbow") + pair("wrist")], joints[:, [LEGS[0].middle, LEGS[0].end]]
        assert length(arms - onto_segment(arms, joints[:, [0]], joints[:, [JOINT["neck"]]])).min() > 0.12
        assert length(shin - onto_segment(shin, joints[:, [LEGS[1].middle]], joints[:, [LEGS[1].end]])).min() > 0.09


def test_getting_up_rolls_outwards_where_lying_down_does_not(case, moves):
    shoulders = [case.joints(move)[RECLINE * 2 // 3, pair("shoulder"), 2] for move in moves]
    down, up = (abs(left - right) for left, right in shoulders)
    assert down < 0.04 and up > 0.08


def test_a_short_bed_is_refused(case):
    short = Bed(case.bed.centre, case.bed.heading, 1.3, case.bed.width, case.bed.sofa, case.bed.sides)
    assert sides_for(short, case.body) == []
    assert lying_pose(case.scene, case.body, short, case.perch) is None


@pytest.mark.parametrize("limb", [*LEGS, *ARMS])
def test_aiming_reaches_the_target_with_the_joint_towards_the_pole(limb):
    rest = make_figure(np.random.default_rng(0)).body.rest
    pose, pole = Pose(rest[0], np.tile(np.eye(3), (len(JOINTS), 1, 1))), unit(np.array([1.0, 0, 1]))
    wish = Aim(rest[limb.root] + (0, -0.4, 0), pole, facing(-1.2))
    joints = forward(rest, aim(rest, pose, limb, wish))
    found = aim_of(rest, joints, limb)
    assert all(np.allclose(a, b, atol=1e-3) for a, b in zip(vars(found).values(), vars(wish).values(), strict=True))
    assert (joints.positions[limb.middle] - rest[limb.root]) @ pole > 0.08


@pytest.mark.parametrize("case", list(CASES)[:2], indirect=True)
def test_a_sleeper_turns_on_to_their_side_and_stays_on_the_mattress(case):
    turn = turn_over(case.scene.field, bed_move(case.scene, case.body, case.perch, case.lying, 2))
    joints = case.joints(turn)
    assert joints[0] == pytest.approx(case.joints(case.lying), abs=1e-4)
    assert abs(unit(np.subtract(*joints[-1, pair("hip")]))[2]) > 0.9
    assert 0 < case.depth(turn[::6]).max(1).min() < case.depth(turn[::6]).max() < 0.035
    assert length(np.diff(joints, 2, axis=0)).max() * FPS**2 < 10


def test_a_sleeper_is_on_their_back_again_before_getting_up():
    spans = list(naps(Visit(None, 0, 200, 3000, 3200), 4000, 1.0, np.random.default_rng(0)))
    assert len(spans) > 1 and spans[0][0] > 200 and spans[-1][1] <= 3000
    assert all(last - first > 2 * TURN for first, last in spans)
    assert not list(naps(Visit(None, 0, 200, 400, 600), 4000, 1.0, np.random.default_rng(0)))
