"""Whole stories through the solver, in generated rooms."""

from functools import cache
from itertools import combinations

import numpy as np
import pytest

from benchmarks.routes import routes
from benchmarks.scores import score
from benchmarks.stages import anchors_of, animated, scheduled
from mammos_blender.body.kinematics import forward
from mammos_blender.body.skeleton import JOINT, pair
from mammos_blender.cast.types import Cast, Person, Step
from mammos_blender.contact.still_body import touch
from mammos_blender.core.numeric import FPS, length, onto_segment
from mammos_blender.core.seeds import Seeds
from mammos_blender.motion.options import MotionOptions
from mammos_blender.plan.types import PlanOptions
from mammos_blender.scene.survey import survey
from tests.support import rooms
from tests.support.talkers import figure

STAND = Step("stand", seconds=0.5)
MEETING = Cast(tuple(Person(name, (STAND, Step("stand", 1, 4), STAND)) for name in ("Host", "Guest")))


def planned(scene, cast, bodies, settings):
    return scheduled(scene, cast, bodies, anchors_of(scene, cast, bodies, settings), settings)


@cache
def sitting(height, who):
    scene, body = survey(rooms.join(rooms.room(), rooms.sofa((-2.5, 0), height=height))), figure(who).body
    cast = Cast((Person("Host", (STAND, Step("sit", seconds=1), STAND)),))
    plan = planned(scene, cast, [body], PlanOptions())
    visit = plan.itineraries[0].visits[1]
    motion = animated(scene, cast, plan, [body], MotionOptions()).motions[0]
    return scene, body, visit, motion[visit.arrive : visit.leave + 1]


SEATS = pytest.mark.parametrize(("height", "who"), [(0.36, 0), (0.42, 1), (0.5, 2)])


@SEATS
def test_a_seat_is_met_at_its_height_and_never_dipped_into(height, who):
    scene, body, visit, motion = sitting(height, who)
    hips = forward(body.rest, motion).positions[:, pair("hip"), 2].mean(1)
    held = hips[visit.start - visit.arrive]
    assert 0.05 < held - height < 0.14
    assert hips.min() > held - 0.012
    assert touch(scene.field, body, motion[::3], np.ones(len(body.skin.joints), bool)).depth.max() < 0.04


@SEATS
def test_hands_go_round_the_thighs_while_the_feet_stay_planted(height, who):
    _, body, visit, motion = sitting(height, who)
    joints = forward(body.rest, motion).positions
    hips, knees, wrists = (joints[:, pair(part)] for part in ("hip", "knee", "wrist"))
    assert length(wrists - onto_segment(wrists, hips, knees)).min() > 0.07
    assert np.ptp(joints[FPS // 3 : -FPS // 3, pair("ankle")], axis=0).max() < 0.002
    assert (length(np.diff(joints[:, pair("elbow")], 2, axis=0)) * FPS**2).max() < 30
    rising = joints[visit.end - visit.arrive :]
    assert (rising[:, JOINT["head"], 0] - rising[:, 0, 0]).max() > 0.3  # the weight comes forward over the feet


def test_ten_seeds_of_one_cast_give_different_places_and_routes():
    bodies = [figure(0).body, figure(1).body]
    scene = survey(rooms.join(rooms.room(10, 8), rooms.sofa((-4.5, 0)), rooms.table((1, 1))))
    plans = [planned(scene, MEETING, bodies, PlanOptions(Seeds(seed))) for seed in range(10)]
    places = np.array([[visit.anchor.spot for way in plan.itineraries for visit in way.visits] for plan in plans])
    for each in (places, [routes(plan) for plan in plans]):
        apart = [length(one - other).mean() for one, other in combinations(each, 2)]
        assert min(apart) > 0.75
        assert np.median(apart) > 2


def test_the_scores_see_what_gestures_and_eye_contact_add():
    bodies = [figure(0).body, figure(1).body]
    cast = Cast(tuple(Person(name, (Step("sit", 1, 5),)) for name in ("Host", "Guest")))
    scene = survey(rooms.join(rooms.room(), rooms.sofa((-2.5, 0))))
    plan = planned(scene, cast, bodies, PlanOptions())

    def scored(**parts):
        samples = score(scene.field, plan, bodies, animated(scene, cast, plan, bodies, MotionOptions(**parts)).motions)
        return {name: values.mean() for name, values in samples}

    alive, plain = scored(), scored(gestures=False, eye_contact=False)
    assert alive["gaze error, degrees"] < 20 < 50 < plain["gaze error, degrees"]
    assert alive["gesture reach, cm"] > 15 > plain["gesture reach, cm"]
    assert alive["non-collision %"] > 99.5
    assert alive["contact %"] == 100
