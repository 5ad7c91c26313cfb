"""Single people: the pose model, and poses fitted to the floor and to seats."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from benchmarks.stages import anchors_of
from mammos_blender.body.figure.clothed import make_figure
from mammos_blender.body.kinematics import Pose, forward
from mammos_blender.body.rotations import about, heading_of
from mammos_blender.body.skeleton import BODY_JOINTS, JOINT, pair
from mammos_blender.cast.action_table import Posture
from mammos_blender.cast.types import Cast, Person, Step
from mammos_blender.contact.still_body import carried_by, hand_spheres, some_skin, thigh_gap, touch
from mammos_blender.core.numeric import UP, direction, length, unit, wrap
from mammos_blender.core.seeds import Seeds
from mammos_blender.nets.pose_net import LATENT, pose_net
from mammos_blender.plan.poses.seated import seated_pose
from mammos_blender.plan.types import PlanOptions
from mammos_blender.scene.survey import survey
from mammos_blender.scene.types import Seat
from tests.support import rooms


@cache
def body(seed):
    return make_figure(np.random.default_rng(seed)).body


@cache
def furnished(kind, height):
    return survey(rooms.join(rooms.room(4, 4), getattr(rooms, kind)((-1, 0), height=height)))


def alone(scene, step, seed):
    return anchors_of(scene, Cast((Person("Ann", (step,)),)), [body(seed)], PlanOptions(Seeds(seed)))[0][0]


def check_feet(anchor, shape, widths):
    joints = forward(shape.rest, anchor.grounded)
    ankles = joints.positions[pair("ankle")]
    assert ankles.mean(0) == pytest.approx(anchor.spot + shape.rest[JOINT["left_ankle"], 2] * UP, abs=1e-4)
    assert ankles[0, 2] == pytest.approx(ankles[1, 2], abs=1e-4)
    assert widths[0] < length(ankles[0] - ankles[1]) < widths[1]
    assert np.allclose(joints.orientations[pair("ankle") + pair("foot"), :, 2], UP, atol=1e-6)
    assert np.abs(wrap(heading_of(joints.orientations[pair("ankle")]) - anchor.heading)).max() < np.radians(10)


def hand_gaps(shape, joints):
    spheres = [hand_spheres(shape, joints, side) for side in (0, 1)]
    return np.array([(thigh_gap(shape, joints, side, at) - radii).min() for side, (at, radii) in enumerate(spheres)])


def test_the_pose_model_follows_its_action_and_finds_its_own_poses_again():
    codes = 0.7 * np.random.default_rng(0).standard_normal((40, LATENT))
    thighs = {}
    for action in ("stand", "sit"):
        rotations = pose_net().decode(codes, action)
        again = pose_net().decode(pose_net().encode(rotations, action), action)
        assert np.abs(again - rotations).mean() < 0.5 * np.abs(rotations.mean(0) - rotations).mean()
        joints = forward(body(0).rest[:BODY_JOINTS], Pose(np.zeros((40, 3)), rotations)).positions
        thighs[action] = unit(joints[:, pair("hip")] - joints[:, pair("knee")])[..., 2]
    assert thighs["stand"].min() > 0.9
    assert thighs["sit"].max() < 0.6


def test_the_last_bits_of_a_body_do_not_change_how_it_sits():
    cast, options = Cast((Person("Ann", (Step("sit"),)),)), PlanOptions(Seeds(0))
    shapes = body(0), replace(body(0), rest=body(0).rest * (1 + 1e-12))
    here, elsewhere = (anchors_of(furnished("chair", 0.45), cast, [shape], options)[0][0].pose for shape in shapes)
    assert elsewhere.rotations == pytest.approx(here.rotations, abs=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_standing_is_flat_footed_and_straight_with_hands_hanging_clear(seed):
    anchor, shape = alone(furnished("chair", 0.45), Step("stand"), seed), body(seed)
    check_feet(anchor, shape, (0.16, 0.26))
    joints = forward(shape.rest, anchor.pose)
    hips, knees, ankles = (joints.positions[pair(part)] for part in ("hip", "knee", "ankle"))
    assert np.degrees(np.arccos((unit(hips - knees) * unit(knees - ankles)).sum(-1))).max() < 13
    assert (joints.positions[pair("wrist"), 2] < hips[:, 2] + 0.06).all()
    assert hand_gaps(shape, joints).min() > 0.02
    eyes = joints.positions[JOINT["head"]]
    assert furnished("chair", 0.45).field.cast(eyes, eyes + 5 * direction(anchor.heading)) > 1.5


@pytest.mark.parametrize(("kind", "height"), [("chair", 0.4), ("chair", 0.5), ("sofa", 0.42), ("bed", 0.55)])
@pytest.mark.parametrize("seed", range(3))
def test_a_sitter_rests_on_the_seat_and_can_rise(kind, height, seed):
    scene, shape = furnished(kind, height), body(seed)
    anchor = alone(scene, Step("sit"), seed)
    check_feet(anchor, shape, (0.18, 0.3))
    joints = forward(shape.rest, anchor.pose)
    hips = joints.positions[pair("hip")]
    assert 0.28 < (anchor.spot - hips.mean(0)) @ direction(anchor.heading) < 0.5
    thighs = np.degrees(np.arccos(unit(hips - joints.positions[pair("knee")])[:, 2]))
    assert thighs.min() > (55 if height <= 0.5 else 50)
    assert joints.orientations[JOINT["head"], 2, 2] > 0.99
    found = touch(scene.field, shape, anchor.pose, np.ones(len(shape.skin.joints), bool))
    assert found.depth.max() < 0.028
    assert 0.005 < found.depth[found.outward[:, 2] < -0.5].max() < 0.025
    if kind == "chair":
        assert found.depth[carried_by(shape, "spine", "collar")].max() > -0.015
        assert np.abs(hand_gaps(shape, joints)).max() < 0.008
        for side, knee in enumerate(joints.positions[pair("knee")]):  # fingers once stuck out past the knee
            assert ((hand_spheres(shape, joints, side)[0] - knee) @ direction(anchor.heading)).max() < 0.03


def test_short_legs_sit_at_the_front_of_a_high_chair():
    shortest = min(range(4), key=lambda seed: body(seed).rest[JOINT["left_hip"], 2])
    anchor = alone(furnished("chair", 0.56), Step("sit"), shortest)
    check_feet(anchor, body(shortest), (0.18, 0.3))
    assert 0.0 < -0.77 - anchor.pose.pelvis[0] < 0.2


def test_hands_sometimes_rest_on_an_armrest():
    scene = survey(rooms.join(rooms.room(4, 4), rooms.sofa((-1, 0), length=0.6)))
    wrists = np.concatenate(
        [forward(body(seed).rest, alone(scene, Step("sit"), seed).pose).positions[pair("wrist")] for seed in range(4)]
    )
    on_arm = np.abs(wrists[:, 1]) > 0.3
    assert on_arm.any()
    assert wrists[on_arm, 2] == pytest.approx(0.62 + 0.025, abs=0.015)


def test_lying_takes_the_bed_before_the_sofa_and_starts_from_its_side():
    anchor = alone(survey(rooms.lounge()), Step("lie"), 0)
    check_feet(anchor, body(0), (0.18, 0.3))
    joints = forward(body(0).rest, anchor.pose).positions
    assert anchor.posture is Posture.LYING
    assert length(joints[0] - (1.95, 0.8, 0.6)) < 0.5
    assert unit(joints[JOINT["neck"]] - joints[0])[0] > 0.85


@pytest.mark.parametrize("seed", range(4))
def test_a_sloping_backrest_bears_nobody(seed):
    back = rooms.box((-0.04, -0.23, 0), (0, 0.23, 0.4))
    back = rooms.placed(replace(back, vertices=back.vertices @ about((0, 1, 0), 0.5)), (-0.1, 0, 0.46))
    field = survey(rooms.join(rooms.room(4, 4), rooms.table(length=0.46, width=0.46, height=0.4), back)).field
    seat = Seat(np.array([0.23, 0, 0.4]), 0, 0.42, True, 0, 0)
    pose = seated_pose(field, body(seed), seat, np.array([0.36, 0, 0]), 0, np.random.default_rng(0))
    skin = some_skin(body(seed), forward(body(seed).rest, pose), carried_by(body(seed), "pelvis", "hip"))
    assert 0.375 < skin[:, 2].min() < 0.39
