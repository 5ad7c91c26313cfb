"""Getting on and off high seats, and sitting on backless ones."""

from functools import cache
from itertools import product

import numpy as np
import pytest

from benchmarks.stages import animated, plan_of
from mammos_blender.body.kinematics import forward, skin_points
from mammos_blender.body.ranges import RANGES
from mammos_blender.body.rotations import heading_of
from mammos_blender.body.skeleton import SIDES, pair
from mammos_blender.cast.types import Cast, Person, Step
from mammos_blender.contact.still_body import touch
from mammos_blender.core.errors import PopulateError
from mammos_blender.core.numeric import FPS, UP, length, wrap
from mammos_blender.motion.options import MotionOptions
from mammos_blender.plan.types import PlanOptions
from mammos_blender.scene.survey import survey
from tests.support.perches import bench, marked, stool
from tests.support.rooms import box, chair, join, placed, room, table
from tests.support.talkers import figure

TURN = 0.6
STAND, SIT = Step("stand", seconds=0.5), Step("sit", seconds=1)
BAR = table((0.65, 0), length=0.6, width=1.6, height=1.05)
# Each faces +X before it is turned.
FURNITURE = {
    "stool at a bar": (join(stool(rung=0.33), BAR), None),
    "stool without a rung": (join(stool(), BAR), None),
    "high chair": (chair(height=0.72), None),
    "high chair at a bar": (join(chair(height=0.74), placed(BAR, (0.05, 0))), None),
    "marked ledge": (join(box((-0.3, -0.8, 0), (0.3, 0.8, 0.74)), box((-0.5, -0.8, 0), (-0.3, 0.8, 1.2))), "seat"),
    "bench": (bench(heading=np.pi / 2), None),
}
HIGH = pytest.mark.parametrize(("name", "who"), list(zip(list(FURNITURE)[:5], (0, 1, 2, 3, 1), strict=True)))


@cache
def story(name, who, steps=(STAND, SIT, STAND)):
    thing, mark = FURNITURE[name]
    scene, body = survey(marked(room(4.5, 4.5), (placed(thing, heading=TURN), mark))), figure(who).body
    cast = Cast((Person("Host", steps),))
    plan = plan_of(scene, cast, [body], PlanOptions())
    visit = plan.itineraries[0].visits[steps.index(SIT)]
    motion = animated(scene, cast, plan, [body], MotionOptions()).motions[0]
    return scene, body, visit, motion[max(visit.arrive - 5, 0) : visit.leave + 6]


@HIGH
def test_the_way_up_and_down_is_borne_smooth_and_clear(name, who):
    scene, body, _, motion = story(name, who)
    joints = forward(body.rest, motion)
    skin = skin_points(body.skin, joints)[::2]
    assert np.isfinite(scene.field.cast(skin + 0.06 * UP, skin - 0.015 * UP)).any(1).all()
    assert touch(scene.field, body, motion[::2], np.ones(skin.shape[1], bool)).depth.max() < 0.045
    assert length(np.diff(joints.positions[:, :22], 2, axis=0)).max() * FPS**2 < 25
    for side, joint in product(SIDES, ("wrist", "ankle")):
        assert RANGES[f"{side} {joint}"].excess(joints.orientations).max() < -8


@HIGH
def test_the_sitter_faces_the_seats_way_with_the_feet_off_the_floor(name, who):
    scene, body, visit, _ = story(name, who)
    joints = forward(body.rest, visit.anchor.pose).positions
    assert abs(wrap(heading_of(visit.anchor.pose.rotations[0]) - TURN)) < 0.15
    assert 0.05 < joints[pair("hip"), 2].mean() - scene.seats[0].edge[2] < 0.14
    assert joints[pair("foot"), 2].min() > 0.1


def test_feet_rest_on_a_rung_and_stay_there():
    _, body, visit, motion = story("stool at a bar", 0)
    assert visit.anchor.routine.settled.on_rung and abs(visit.anchor.routine.swivel) > 0.7
    held = motion[visit.start - visit.arrive + 5 : visit.end - visit.arrive + 5]
    ankles = forward(body.rest, held).positions[:, pair("ankle")]
    assert np.ptp(ankles, axis=0).max() < 0.003
    assert ankles[..., 2] - body.rest[pair("ankle"), 2] == pytest.approx(0.33, abs=0.035)


def test_a_story_may_begin_and_end_on_a_stool():
    _, _, visit, motion = story("stool without a rung", 1, (SIT,))
    assert length(motion.pelvis - visit.anchor.pose.pelvis).max() < 0.02


def test_a_bench_is_sat_on_with_the_feet_on_the_floor():
    scene, body, visit, motion = story("bench", 0)
    joints = forward(body.rest, visit.anchor.pose).positions
    assert visit.anchor.routine is None and 0.5 < joints[pair("hip"), 2].mean() < 0.59
    assert touch(scene.field, body, motion[::3], np.ones(len(body.skin.joints), bool)).depth.max() < 0.04


def test_a_seat_above_the_hips_is_refused():
    scene = survey(marked(room(4, 4), (box((0, 0, 0), (0.5, 0.5, 1.15)), "seat")))
    with pytest.raises(PopulateError, match=r"1\.15 m high, and this person's hips only"):
        plan_of(scene, Cast((Person("Host", (Step("stand"), SIT)),)), [figure(0).body], PlanOptions())
