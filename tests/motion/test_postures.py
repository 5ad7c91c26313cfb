"""Postures, each fitted alone, and then as people choose them over a long wait."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from mammos_blender.body.figure.clothed import figure_of
from mammos_blender.body.figure.looks import draw_looks
from mammos_blender.body.ik import ARMS
from mammos_blender.body.kinematics import forward
from mammos_blender.body.limbs import Aim, aim, palm_on
from mammos_blender.body.passage import Part
from mammos_blender.body.skeleton import JOINT, pair
from mammos_blender.cast.appearance import Appearance
from mammos_blender.contact import capsules
from mammos_blender.contact.moving_body import against_self, surface_of
from mammos_blender.contact.scenery import Scenery
from mammos_blender.core.numeric import FPS, UP, direction, frames, length, runs, unit
from mammos_blender.motion.idling.changes import HELD
from mammos_blender.motion.idling.fitting import Fitting, Whim
from mammos_blender.motion.idling.hand_places import chin_of
from mammos_blender.motion.idling.idler import idler_of
from mammos_blender.motion.idling.repertoire import Legs, Trunk, Upper
from mammos_blender.motion.idling.room import Room, deepest
from mammos_blender.motion.take import take_of
from mammos_blender.nets.idle_net import ELBOWS, POSTURE_LATENT, SHIFT, WRISTS, Hand, idle_net, label
from mammos_blender.plan.poses.resting_arms import rest_arms
from mammos_blender.plan.poses.seated import seated_pose
from mammos_blender.plan.poses.standing import standing_anchor, standing_pose
from mammos_blender.plan.types import Visit
from mammos_blender.scene.field.patches import field_of
from mammos_blender.scene.types import Seat
from tests.support import rooms
from tests.support.rooms import room
from tests.support.talkers import STANDING_PAIR, Staged, anchor, gliding, staying, together

WHIM = Whim(np.zeros(POSTURE_LATENT), leading=1, free=0)
BUILDS = [("male", -0.6), ("female", 0.1), ("male", 1.0)]


@cache
def body(sex="female", build=0.1):
    return figure_of(draw_looks(np.random.default_rng(3), Appearance(sex=sex, build=build))).body


def scenery(*furniture):
    return Scenery(field_of(rooms.join(rooms.room(), *furniture).corners()))


def stander(who, *furniture, others=()):
    """At the origin, facing -Y."""
    room = Room(who, standing_pose(who, np.random.default_rng(0)), 0, False, scenery(*furniture), others)
    return Fitting(room, False, frozenset(Part), 1.0)


def sitter(who):
    around, rng, seat = (
        scenery(rooms.chair()),
        np.random.default_rng(0),
        Seat(np.array([0.23, 0, 0.45]), 0, 0.42, True, 0, 0),
    )
    pose = rest_arms(around.field, who, seated_pose(around.field, who, seat, np.array([0.36, 0, 0]), 0, rng), 0, rng)
    return Fitting(Room(who, pose, 0, True, around, ()), True, frozenset(Part), 1.0)


def taken_up(fitting, upper, legs=Legs.AS_HELD):
    """Its joints and its pose, or None where it does not fit or cannot be got into."""
    attitude = (stance := fitting.stance(upper, legs, WHIM)) and fitting.with_hands(stance, HELD)
    if not attitude or not fitting.passes(fitting.change(HELD, attitude, slice(0, 72), np.random.default_rng(0))):
        return None
    pose = attitude.on(fitting.room.held)
    return forward(fitting.room.body.rest, pose), pose


def own_depths(who, poses):
    return deepest(against_self(surface_of(who, poses)), len(poses))


def waiting(who, seconds, seed=0, amount=1.0, busy=None):
    way, motion = staying(
        standing_anchor(
            field_of(room().corners()), who, standing_pose(who, np.random.default_rng(0)), np.zeros(3), 0.0
        ),
        frames(seconds),
    )
    take = take_of(who, motion)
    take = take if busy is None else replace(take, busy=busy)
    return idler_of(take, way, scenery(), (), (), np.zeros(len(motion), bool), amount, np.random.default_rng(seed))


def test_the_network_tells_postures_apart_and_varies_each():
    def drawn(hand, side=0):
        codes = np.random.default_rng(0).standard_normal((200, POSTURE_LATENT))
        return idle_net().carriage(np.tile(label(False, hand, hand, side, 0), (200, 1)), codes)

    assert (
        np.median(drawn(Hand.FOLDED)[:, WRISTS[0]][:, 0]) < -0.18 < 0 < np.median(drawn(Hand.DOWN)[:, WRISTS[0]][:, 0])
    )
    assert np.median(drawn(Hand.HIP)[:, ELBOWS[0]][:, 0]) > 0.12
    assert 0.04 < np.median(drawn(Hand.DOWN, 1)[:, SHIFT][:, 0]) < 0.09
    assert length(drawn(Hand.CLASPED)[:, WRISTS[0]].std(0)) > 0.04


@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize("place", [Hand.HIP, Hand.CLASPED, Hand.FOLDED, Hand.BEHIND])
def test_resting_hands_touch_the_body_on_every_build(place, build):
    _, pose = taken_up(stander(body(*build)), Upper(place, place), Legs.ON_ONE)
    depths = own_depths(body(*build), pose.repeated(1))[0]
    assert -0.012 < depths[[JOINT["left_elbow"], JOINT["left_wrist"]]].max() < 0.012
    assert depths[[JOINT["right_elbow"], JOINT["right_wrist"]]].max() < 0.012


@pytest.mark.parametrize("build", BUILDS)
def test_fingers_in_a_pocket_are_under_the_cloth(build):
    _, pose = taken_up(stander(body(*build)), Upper(Hand.POCKET, Hand.POCKET))
    assert own_depths(body(*build), pose.repeated(1))[0, pair("wrist")].min() > 0.025


def test_weight_goes_over_a_straight_leg_and_the_other_foot_steps_out():
    fitting = stander(body())
    at, held = taken_up(fitting, Upper(), Legs.ONE_OUT)[0].positions, fitting.room.joints.positions
    assert at[JOINT["right_ankle"]] == pytest.approx(held[JOINT["right_ankle"]], abs=1e-4)
    assert 0.05 < length(at[JOINT["left_ankle"]] - held[JOINT["left_ankle"]]) < 0.18
    assert -0.07 < at[0, 0] - held[0, 0] < -0.03
    assert length(np.subtract(*at[[2, 8]])) == pytest.approx(length(np.subtract(*held[[2, 8]])), abs=0.004)


def test_a_wall_leaves_only_the_postures_that_fit():
    fitting = stander(body(), rooms.box((0.3, -1, 0), (0.4, 1, 2)))
    assert taken_up(fitting, Upper(Hand.HIP, Hand.HIP)) is None
    assert taken_up(fitting, Upper(Hand.FOLDED, Hand.FOLDED))


@pytest.mark.parametrize(("apart", "crowded"), [(0.62, True), (1.3, False)])
def test_elbows_keep_to_their_half_of_the_space(apart, crowded):
    alone = stander(body())
    room = replace(alone.room, others=[alone.room.joints.positions[None, :22] + [apart, 0, 0]])
    assert room.crowds(taken_up(alone, Upper(Hand.HIP, Hand.HIP))[1], slice(0, 1)) is crowded


def test_a_sitter_crosses_their_legs_and_leans_on_their_knees():
    fitting = sitter(body())
    at = taken_up(fitting, Upper(Hand.CLASPED, Hand.CLASPED), Legs.KNEES_CROSSED)[0].positions
    left, right = at[pair("knee")]
    assert 0.09 < left[2] - right[2] < 0.17
    assert at[JOINT["left_ankle"], 1] < at[JOINT["right_ankle"], 1] - 0.1
    joints, pose = taken_up(fitting, Upper(Hand.CLASPED, Hand.CLASPED, Trunk.FORWARD))
    assert joints.positions[JOINT["neck"], 0] > fitting.room.joints.positions[JOINT["neck"], 0] + 0.2
    assert -0.02 < own_depths(body(), pose.repeated(1))[0, pair("elbow")].max() < 0.012


def at_a_table(height):
    room = sitter(body()).room
    pose, edge = room.held, room.held.pelvis[0] + 0.24
    for side, arm in enumerate(ARMS):
        wrist = np.array([edge + 0.06, 0.15 - 0.3 * side, height + 0.03])
        pose = aim(body().rest, pose, arm, Aim(wrist, room.out(side) - UP, palm_on(side, room.ahead, UP)))
    around = scenery(rooms.chair(), rooms.table((edge + 0.7, 0), height=height))
    return Fitting(replace(room, held=pose, around=around), True, frozenset(Part), 1.0)


def test_no_chin_is_propped_on_a_table_that_is_too_high_for_the_forearm():
    assert at_a_table(0.9).stance(Upper(Hand.CHIN, Hand.DOWN, Trunk.FORWARD), Legs.AS_HELD, WHIM) is None


def test_a_chin_rests_on_a_fist_over_an_elbow_on_the_table():
    fitting = at_a_table(0.75)
    joints, _ = taken_up(fitting, Upper(Hand.CHIN, Hand.DOWN, Trunk.FORWARD))
    assert 0.03 < joints.positions[JOINT["right_elbow"], 2] - 0.75 < 0.07
    assert length(joints.positions[JOINT["right_middle1"]] - chin_of(fitting.room.body, joints)) < 0.04


def test_postures_are_kept_for_uneven_times_of_5_to_20_seconds():
    kept = []
    for seed in range(3):
        changes = waiting(body(), 120, seed).changes
        kept += np.diff([change.start for change in changes if change.after.upper != change.before.upper]).tolist()
    assert 5 < np.median(kept) / FPS < 20
    assert min(kept) > frames(4) and np.std(kept) > frames(3)


def test_the_amount_and_the_style_decide_what_is_done():
    still, calm, restless = (len(waiting(body(), 60, amount=amount).changes) for amount in (0, 0.5, 2))
    assert still == 0 < calm < 0.7 * restless
    assert not any(any(each.after.hands) for each in waiting(replace(body(), style="zombie"), 60).changes)


def test_a_busy_arm_is_back_in_time_and_the_rest_goes_on():
    busy = np.zeros((frames(70), len(Part)))
    busy[frames(20) :, Part.RIGHT_ARM] = 1
    changes = [change for seed in range(3) for change in waiting(body(), 70, seed, busy=busy).changes]
    assert any(change.after.hands[1] for change in changes)
    assert not any(change.after.hands[1] or change.before.hands[1] for change in changes if change.end >= frames(20))
    assert any(change.after.legs is not Legs.AS_HELD for change in changes if change.start >= frames(20))


@pytest.mark.parametrize("seed", range(2))
def test_talkers_change_posture_cleanly_and_a_foot_moves_only_when_lifted(seed):
    staged = together(STANDING_PAIR, 40, seed=seed)
    for who, joints in zip(staged.bodies, staged.joints, strict=True):
        ankles = joints.positions[:, pair("ankle")]
        moving = length(np.diff(ankles[..., :2], axis=0)) * FPS > 0.1
        assert not moving.all(1).any()
        assert (ankles[1:, :, 2][moving] > who.rest[JOINT["left_ankle"], 2] + 0.001).all()
        assert not capsules.through_self(joints.positions).any()
        assert length(np.diff(joints.positions[:, :22], 2, axis=0)).max() * FPS**2 < 20


@pytest.mark.parametrize(("amount", "looks"), [(1, True), (0, False)])
def test_people_look_at_a_passer_by(amount, looks):
    count, followed = frames(8), []
    track = np.array([2.0, -4, 0]) + np.outer(np.arange(count) / FPS, direction(np.pi / 2))
    passer = gliding(1, [Visit(anchor(1, "stand", 2, -4, 90), 0, 0, 0, 0)], track, np.full(count, np.pi / 2))
    for seed in range(3):
        staged = Staged([staying(anchor(0, "stand", 0, 0, 0), count), passer], seed=seed, idle_amount=amount)
        line = unit(staged.at(1, "head") - staged.at(0, "head"))
        on = (staged.ahead(0, "left_eye_smplhf") * line).sum(1) > np.cos(np.radians(6))
        followed.append(max((end - start for start, end in runs(on)), default=0))
    assert (max(followed) > frames(1.2)) is looks
