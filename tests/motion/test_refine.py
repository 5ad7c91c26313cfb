"""Refinement takes a body out of what it touches, and leaves everything else alone."""

from dataclasses import replace

import numpy as np
import pytest

from mammos_blender.body.ik import ARMS, reach
from mammos_blender.body.kinematics import forward, skin_points
from mammos_blender.body.skeleton import JOINT, pair
from mammos_blender.contact.scenery import Scenery
from mammos_blender.core.numeric import FPS, ease, length
from mammos_blender.motion.refine import refine
from mammos_blender.motion.take import take_of
from mammos_blender.scene.survey import survey
from tests.support import rooms
from tests.support.talkers import anchor, figure, staying

COUNT = 150
BODY = figure(0).body
WRIST = JOINT["left_wrist"]


def reaching(target):
    """Someone who faces +X at the origin, and moves their left wrist to `target` and back in mid-motion."""
    motion, now = staying(anchor(0, "stand", 0, 0, 0), COUNT)[1], np.arange(COUNT)
    hanging = forward(BODY.rest, motion).positions[0, WRIST] + [0, 0.06, 0.01]
    out = (ease(now, 45, 65) * ease(now, 105, 85))[:, None]
    motion = reach(BODY.rest, motion, ARMS[0], hanging + out * (np.array(target) - hanging))
    right = forward(BODY.rest, motion).positions[:, ARMS[1].end] + [0, -0.06, 0.01]
    return replace(take_of(BODY, reach(BODY.rest, motion, ARMS[1], right)), talking=np.ones(COUNT))


def room_with(*things):
    return Scenery(survey(rooms.join(rooms.room(), *things)).field)


def test_a_motion_that_touches_nothing_is_returned_as_it_was():
    actor = reaching((0.3, 0.3, 1.1))
    assert refine(actor, room_with(), []) is actor.motion


def test_a_hand_leaves_a_wall_smoothly_while_feet_gaze_and_other_frames_stay():
    actor = reaching((0.1, 0.48, 1.0))
    before = forward(BODY.rest, actor.motion)
    after = forward(BODY.rest, refine(actor, room_with(rooms.box((-1, 0.42, 0), (1, 0.7, 2))), []))
    assert skin_points(BODY.skin, before)[..., 1].max() > 0.49
    assert skin_points(BODY.skin, after)[..., 1].max() < 0.425
    assert after.positions[:20] == pytest.approx(before.positions[:20], abs=1e-5)
    assert after.positions[:, pair("ankle")] == pytest.approx(before.positions[:, pair("ankle")], abs=0.002)
    assert after.orientations[:, JOINT["head"]] == pytest.approx(before.orientations[:, JOINT["head"]], abs=0.02)
    assert (length(np.diff(after.positions[:, WRIST], 2, axis=0)) * FPS**2).max() < 8


def test_a_hand_leaves_its_owners_hip():
    hip = BODY.rest[JOINT["left_hip"]]
    actor = reaching((0, hip[0] + 0.04, hip[2]))
    joints = forward(BODY.rest, refine(actor, room_with(), [])).positions[75]
    assert length(joints[WRIST] - joints[JOINT["left_hip"]]) > 0.065


def test_a_hand_leaves_a_partners_chest():
    actor = reaching((0.4, 0.05, 1.25))
    partner = replace(actor, motion=staying(anchor(0, "stand", 0.55, 0, 180), COUNT)[1])

    def gap(motion):
        return length(forward(BODY.rest, motion).positions[75, WRIST, :2] - [0.55, 0])

    assert gap(refine(actor, room_with(), [partner])) > gap(actor.motion) + 0.02


def test_an_elbow_pushed_through_a_backrest_comes_out_on_the_near_side():
    actor = reaching((0.05, 0.25, 1.12))
    elbow = forward(BODY.rest, actor.motion).positions[75, JOINT["left_elbow"]]
    wall = elbow[0] + 0.03
    room = room_with(rooms.box((-1, 0.2, 1.0), (wall, 1, 2)))
    after = forward(BODY.rest, refine(actor, room, [])).positions
    assert after[75, JOINT["left_elbow"], 0] > wall or after[75, JOINT["left_elbow"], 1] < 0.2
    assert length(after[75, WRIST] - [0.05, 0.25, 1.12]) < 0.15


def test_an_arm_that_clips_a_blind_comes_in_and_is_not_lifted_over_its_slats():
    actor = reaching((0.1, 0.4, 0.9))
    before = forward(BODY.rest, actor.motion).positions[:, WRIST]
    edge = forward(BODY.rest, actor.motion).positions[75, JOINT["left_elbow"], 1]
    slats = [rooms.box((-1, edge, height), (1, edge + 0.2, height + 0.002)) for height in np.arange(0.9, 1.3, 0.05)]
    after = forward(BODY.rest, refine(actor, room_with(*slats), [])).positions[:, WRIST]
    assert after[75, 1] < before[75, 1] - 0.03
    assert (after - before)[:, 2].max() < 0.15
