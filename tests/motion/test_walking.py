"""Footsteps, completion and the foot lock, along tracks laid by hand."""

from functools import cache

import numpy as np
import pytest

from mammos_blender.body.kinematics import forward, skin_points
from mammos_blender.body.skeleton import JOINT, pair
from mammos_blender.core.numeric import FPS, direction, ease, frames, length
from mammos_blender.motion.animate import animate
from mammos_blender.motion.gait.contacts import strides_of
from mammos_blender.motion.gait.features import leg_scale
from mammos_blender.motion.gait.footsteps import _off_scenery, lay_footsteps
from mammos_blender.motion.options import MotionOptions
from mammos_blender.plan.types import Itinerary, Plan, Visit
from mammos_blender.scene.survey import survey
from tests.support import rooms
from tests.support.talkers import anchor, figure

REST = frames(1.5)
# Metres along X and Y, degrees turned, seconds.
MOVES = {
    "walk": (7, 0, 0, 7.2),
    "turn left": (0, 0, 180, 2.2),
    "turn right": (0, 0, -90, 1.4),
    "sidle": (0, 0.7, 0, 2.8),
    "step back": (-0.3, 0, 0, 1.3),
    "barely move": (0.03, 0, 5, 0.4),
}


@cache
def hall():
    return survey(rooms.room(18, 6))


def itinerary(who, x, y, degrees, seconds):
    now = np.arange(2 * REST + frames(seconds)) - REST
    ramp = min(FPS, frames(seconds) / 2)
    speed = ease(now, 0, ramp) * ease(now, frames(seconds), frames(seconds) - ramp)
    share, last = np.cumsum(speed) / speed.sum(), len(now) - 1
    first = Visit(anchor(who, "stand", 0, 0, 0), 0, 0, REST, REST)
    second = Visit(anchor(who, "stand", x, y, degrees), last + 1 - REST, last + 1 - REST, last, last)
    return Itinerary((first, second), share[:, None] * [x, y, 0], share * np.radians(degrees))


@cache
def played(move, who=0):
    body = figure(who).body
    motions = animate(hall(), Plan((itinerary(who, *MOVES[move]),), ()), [body], MotionOptions()).motions
    return forward(body.rest, motions[0])


def knee_degrees(positions):
    thigh, shin = np.diff(positions[:, [JOINT[f"left_{part}"] for part in ("hip", "knee", "ankle")]], axis=1).swapaxes(
        0, 1
    )
    return np.degrees(np.arccos((thigh * shin).sum(-1) / length(thigh) / length(shin)))


@pytest.mark.parametrize("move", MOVES)
def test_one_foot_is_always_down_and_the_feet_never_cross(move):
    way = itinerary(0, *MOVES[move])
    strides = strides_of(lay_footsteps(way, figure(0).body, hall().field), len(way.heading))
    assert (strides.swing > 0).sum(1).max() == 1
    down = (strides.swing == 0).all(1)
    left = direction(strides.heading.mean(1) + np.pi / 2)
    assert ((strides.position[:, 0] - strides.position[:, 1]) * left).sum(-1)[down].min() > 0.1
    assert strides.position[-1].mean(0)[:2] == pytest.approx(MOVES[move][:2], abs=0.005)


@pytest.mark.parametrize("move", MOVES)
def test_feet_do_not_slide_or_sink_and_nothing_pops(move):
    joints = played(move)
    feet = joints.positions[:, pair("ankle") + pair("foot"), :2]
    stillest = length(np.diff(feet, axis=0)).min(1) * FPS
    assert stillest.mean() < 0.015
    assert stillest.max() < 0.2
    lowest = skin_points(figure(0).body.skin, joints)[..., 2].min(1)
    assert np.abs(lowest).max() < 0.02
    acceleration = length(np.diff(joints.positions, 2, axis=0)) * FPS**2
    assert acceleration[:, pair("knee")].max() < 55
    assert acceleration[:, JOINT["head"]].max() < 10


@pytest.mark.parametrize("who", range(4))
def test_a_walk_is_upright_with_arms_swinging_against_the_legs(who):
    positions = played("walk", who).positions[REST + 2 * FPS : -REST - 2 * FPS]
    knee = knee_degrees(positions)
    assert knee.min() < 15
    assert 55 < knee.max() < 80
    legs, arms = (np.diff(positions[:, pair(part), 0])[:, 0] for part in ("ankle", "wrist"))
    assert np.corrcoef(legs, arms)[0, 1] < -0.8
    assert np.ptp(arms) / 2 > 0.15
    assert 90 < 60 * FPS / np.diff(np.flatnonzero(np.diff(legs > 0))).mean() < 122


@pytest.mark.parametrize("move", ["amble", "walk"])
@pytest.mark.parametrize("who", range(4))
def test_step_length_keeps_to_cadence_at_any_speed_and_size(move, who):
    body, way = figure(who).body, itinerary(who, *(MOVES | {"amble": (7, 0, 0, 9.0)})[move])
    feet, scale = lay_footsteps(way, body, hall().field), leg_scale(body.rest)
    places, plants = np.sort(np.concatenate([[foot.position[:, 0], foot.plant] for foot in feet], 1))[:, 4:-3]
    metres, per_minute = np.diff(places).mean(), 60 * FPS / np.diff(plants).mean()
    assert 6.0 < 1000 * (metres / scale) / (per_minute * np.sqrt(scale)) < 7.2  # people have 6.3 to 6.6


def test_each_landing_checks_the_hips():
    way, pelvis = itinerary(0, *MOVES["walk"]), played("walk").positions[:, 0, 0]
    plants = lay_footsteps(way, figure(0).body, hall().field)[0].plant[2:-2].round().astype(int)
    surge = np.gradient(np.gradient(pelvis)) * FPS**2
    assert surge[plants - 1].mean() > 0.7  # m/s²; capture has 1.5 to 2.5
    assert -3.5 < surge[plants + 4].mean() < -1.5  # and -3


def test_the_network_draws_an_arm_in_beside_a_wall():
    scene = survey(rooms.join(rooms.room(18, 6), rooms.box((1, 0.25, 0), (6, 0.6, 2))))
    body, plan = figure(0).body, Plan((itinerary(0, *MOVES["walk"]),), ())

    def furthest_out(local_field):
        motion = animate(scene, plan, [body], MotionOptions(local_field=local_field, refinement=False)).motions[0]
        wrist = forward(body.rest, motion).positions[:, JOINT["left_wrist"]]
        return wrist[(wrist[:, 0] > 2) & (wrist[:, 0] < 5), 1].max()

    assert furthest_out(True) < furthest_out(False) - 0.03


def test_no_print_lands_in_furniture_beside_the_track():
    body, way = figure(0).body, itinerary(0, *MOVES["walk"])
    kerb = survey(rooms.join(rooms.room(18, 6), rooms.box((1, 0.11, 0), (6, 0.6, 0.3)))).field

    def outermost(field):
        prints = lay_footsteps(way, body, field)[0].position
        return prints[(prints[:, 0] > 1) & (prints[:, 0] < 5.8), 1].max()

    assert outermost(kerb) < 0.11 - 0.05 < outermost(hall().field)


def test_a_shoe_goes_round_a_low_table_and_not_back_under_a_sofa():
    leg, sofa = rooms.box((0.02, -0.5, 0), (0.5, 0.02, 0.4)), rooms.box((-1, -1, 0.12), (-0.12, 1, 0.45))
    field = survey(rooms.join(rooms.room(), leg, sofa)).field
    ((x, y, *_),) = _off_scenery(np.zeros((1, 4)), figure(0).body, field)
    assert x > -0.07 and 0.07 < abs(y) < 0.14
