"""Going up and down generated stairs, from the plan to the skin."""

from functools import cache

import numpy as np
import pytest

from benchmarks.stages import plan_of
from mammos_blender.body.kinematics import forward, skin_points
from mammos_blender.body.skeleton import JOINT, pair
from mammos_blender.cast.types import Cast, Person, Step
from mammos_blender.core.numeric import FPS, UP, length
from mammos_blender.motion.animate import animate
from mammos_blender.motion.gait.footsteps import lay_footsteps
from mammos_blender.motion.gait.stepping import step_through
from mammos_blender.motion.options import MotionOptions
from mammos_blender.plan.types import PlanOptions
from mammos_blender.scene.survey import survey
from tests.support import houses
from tests.support.talkers import figure

# Each house with its count of risers, their height, and a heading to turn it by.
FLIGHTS = {
    "open_risers": (13, 0.2, 0.7),
    "dog_leg": (16, 0.18, 2.1),
    "spiral": (14, 0.19, 2.8),
    "low_ceiling": (14, 0.18, 0.0),
    "gapped": (13, 0.18, 1.2),
    "platform": (1, 0.16, 3.5),
    "sill": (2, 0.14, 5.0),
}
HEADINGS = {name: heading for name, (*_, heading) in FLIGHTS.items()} | {"ramp": 4.9, "tilted": 1.0}


@cache
def there_and_back(name):
    geometry, below, above = houses.turned(getattr(houses, name)(), HEADINGS[name])
    scene, body = survey(geometry), figure(list(HEADINGS).index(name) % 4).body
    steps = tuple(Step("stand", seconds=0.5, at=tuple(at)) for at in (below, above, below))
    (way,) = plan_of(scene, Cast((Person("A", steps),)), [body], PlanOptions()).itineraries
    return scene.field, body, way, forward(body.rest, step_through(way, body, scene.field).motion)


@pytest.mark.parametrize("name", FLIGHTS)
def test_each_tread_takes_one_foot_at_a_stair_pace(name):
    field, body, way, _ = there_and_back(name)
    feet, (risers, rise, _) = lay_footsteps(way, body, field), FLIGHTS[name]
    plants = np.concatenate([foot.plant[1:] for foot in feet])
    climbs = np.diff(np.concatenate([foot.position[1:, 2] for foot in feet])[plants.argsort()])
    taken = np.abs(climbs) > 0.01
    assert np.abs(climbs[taken]) == pytest.approx([rise] * 2 * risers, abs=0.005)
    assert 0.48 < np.median(np.diff(np.sort(plants))[taken]) / FPS < 0.78
    if name in ("open_risers", "spiral", "low_ceiling", "gapped"):
        assert np.ptp(np.flatnonzero(climbs > 0.01)) == np.ptp(np.flatnonzero(climbs < -0.01)) == risers - 1


@pytest.mark.parametrize("name", HEADINGS)
def test_nothing_meets_a_nosing_or_a_ceiling_and_a_foot_is_always_down(name):
    field, body, _, joints = there_and_back(name)
    skin, carriers = skin_points(body.skin, joints), body.skin.joints[:, 0].copy()
    for ball, ankle in zip(pair("foot"), pair("ankle"), strict=True):
        carriers[carriers == ball] = ankle
    watched = np.isin(carriers, [*pair("ankle"), *pair("knee"), JOINT["head"]])
    cores, skin, soles = (
        joints.positions[:, carriers[watched]],
        skin[:, watched],
        skin[:, np.isin(carriers, pair("ankle"))],
    )
    assert (length(skin - cores) - field.cast(cores, skin)).max() < 0.012
    gaps = field.cast(soles + 0.02 * UP, soles - 0.03 * UP).min(1) - 0.02  # points are sparse, and toes overhang
    assert gaps.max() < 0.025 and (gaps < 0.02).mean() >= 0.998


@pytest.mark.parametrize("name", HEADINGS)
def test_feet_do_not_slide_and_knees_do_not_snap(name):
    positions = there_and_back(name)[-1].positions
    speeds = length(np.diff(positions[:, pair("ankle") + pair("foot"), :2], axis=0)) * FPS
    assert speeds.min(1).mean() < 0.01 and speeds.min(1).max() < 0.2
    assert length(np.diff(positions[:, pair("knee")], 2, axis=0)).max() * FPS**2 < 60


@pytest.mark.parametrize("walled", [False, True])
def test_a_hand_runs_along_the_rail_both_ways_unless_a_wall_hides_it(walled):
    geometry, *ends = houses.railed(walled)
    scene, body = survey(geometry), figure(1).body
    cast = Cast((Person("A", tuple(Step("stand", seconds=0.5, at=at) for at in (*ends, ends[0]))),))
    plan = plan_of(scene, cast, [body], PlanOptions())
    animation = animate(scene, plan, [body], MotionOptions())
    joints = forward(body.rest, animation.motions[0]).positions
    x, y, z = joints[:, pair("middle1")].transpose(2, 0, 1)
    on_rail = (np.abs(y - 0.575) < 0.045) & (np.abs(z - 1.11 - (x + 2.5) * 2.33 / 3.5) < 0.04)
    midway = np.abs(joints[:, 0, 0] + 0.75) < 0.8
    rising = np.gradient(joints[:, 0, 0]) > 0
    assert on_rail[midway & rising, 1].mean() == on_rail[midway & ~rising, 0].mean() == (not walled)
    assert not animation.flaws
    wrists, tips = joints[:, pair("wrist")], joints[:, pair("middle3")]
    assert np.isinf(scene.field.cast(wrists, tips)).all()
    assert length(np.diff(joints[:, pair("wrist")], 2, axis=0)).max() * FPS**2 < 30


def test_people_lean_into_a_climb_and_stay_upright_going_down():
    *_, way, joints = there_and_back("open_risers")
    trunk = joints.positions[:, JOINT["neck"]] - joints.positions[:, JOINT["pelvis"]]
    lean = np.degrees(np.arctan2(trunk[:, 0] * np.cos(way.heading) + trunk[:, 1] * np.sin(way.heading), trunk[:, 2]))
    rate = np.gradient(way.position[:, 2]) * FPS
    assert 8 < lean[rate > 0.25].mean() - lean[rate < -0.25].mean() < 16
