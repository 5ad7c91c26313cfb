"""Laying passages over a take, and what gives way to them."""

from dataclasses import replace

import numpy as np
import pytest

from mammos_blender.body.ik import ARMS, reach
from mammos_blender.body.passage import JOINTS_OF, Part, Passage
from mammos_blender.body.skeleton import JOINT, pair
from mammos_blender.cast.types import Cast, Person
from mammos_blender.contact.scenery import Scenery
from mammos_blender.core.numeric import FPS, frames, length
from mammos_blender.job.settings import Settings
from mammos_blender.motion.compose import compose
from mammos_blender.motion.refine import refine
from mammos_blender.motion.take import take_of
from mammos_blender.pipeline import perform
from mammos_blender.scene.field.patches import field_of
from tests.support.rooms import box, room
from tests.support.strollers import joints, sharpest
from tests.support.talkers import anchor, figure
from tests.support.things import block, scene_of, stand, use

BODY, STANDING = figure(0).body, anchor(0, "stand", 0, 0, -90).pose
TAKE = take_of(BODY, STANDING.repeated(120))


def test_a_passage_changes_only_its_own_parts_and_frames_and_joins_smoothly():
    other = anchor(0, "sit", 1, 1, 0).pose.repeated(80)
    take = compose(TAKE, [Passage(20, other, (Part.LEFT_ARM,), busy=np.arange(5) == Part.LEFT_ARM)])
    arm = JOINTS_OF[Part.LEFT_ARM]
    changed = np.abs(take.motion.rotations - TAKE.motion.rotations).max((2, 3)) > 0.06
    assert set(np.flatnonzero(changed.any(0))) <= set(arm) and not changed[:21].any() and not changed[99:].any()
    assert take.motion.rotations[60, arm] == pytest.approx(other.rotations[0, arm])
    assert sharpest(BODY.rest, take.motion) < 15
    assert take.free[60].tolist() == pytest.approx([1, 1, 1, 0, 1]) and not TAKE.busy.any()


def test_feet_step_over_to_a_passage_one_at_a_time():
    take = compose(TAKE, [Passage(20, STANDING.moved(np.eye(3), np.array([0.05, -0.2, 0])).repeated(80))])
    ankles = joints(BODY.rest, take.motion)[:, pair("ankle")]
    sliding = length(np.diff(ankles[..., :2], axis=0)) * FPS > 0.2
    assert sliding.any(0).all() and not sliding.all(1).any()
    assert (ankles[1:, :, 2] + ankles[:-1, :, 2] - 2 * ankles[0, :, 2])[sliding].min() > 0.004
    assert take.feet.ankles == pytest.approx(ankles) and (take.planted[1:] * take.planted[:-1])[sliding].max() < 0.5


def test_a_style_gives_way_to_an_act():
    geometry = scene_of(Room=room(), Switch=(block((0.08, 0.02, 0.08), (0, 2.49, 1.2)), "switch"))
    cast = Cast((Person("A", (stand(0), use("Switch"), stand(0)), style="zombie"),))
    (role,) = perform(geometry, cast, Settings()).roles
    at = joints(role.figure.body.rest, role.motion)
    raised = at[:, JOINT["left_wrist"], 2] - at[:, 0, 2]
    assert raised[frames(np.mean(role.holds[1]))] < 0.1 and raised[-1] > 0.2


def test_refinement_moves_the_elbow_of_a_gripping_hand_and_not_the_hand():
    at = joints(BODY.rest, STANDING)
    wrist, elbow = at[JOINT["left_wrist"]] + (0, -0.25, 0.2), JOINT["left_elbow"]
    motion = reach(BODY.rest, STANDING, ARMS[0], wrist).repeated(30)
    edge = joints(BODY.rest, motion)[0, elbow, 0] + 0.015
    wall = Scenery(field_of(box((edge, -1, 0), (1, 1, 2)).corners()))
    for gripping, moved in ((1.0, (0, 0.002)), (0.0, (0.005, 0.2))):
        take = replace(take_of(BODY, motion), gripping=np.full((30, 2), gripping))
        after = joints(BODY.rest, take.playing(refine(take, wall, [])).motion)[15]
        assert moved[0] <= length(after[JOINT["left_wrist"]] - wrist) < moved[1]
        assert after[elbow, 0] < edge - 0.022
