"""Balance, support, dodging and riding, on people in a bare hall."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.reactions import PUSHED, dodged, pushed, throw, walled
from benchmarks.subjects import hall, sheet, subject
from mammos_blender.body.kinematics import forward
from mammos_blender.body.skeleton import JOINT, pair
from mammos_blender.cast.events import Hazard
from mammos_blender.core.numeric import FPS, ease, frames, length
from mammos_blender.physics.anatomy import SEGMENTS, anatomy_of
from mammos_blender.physics.controllers.dodge import gaps, threats
from mammos_blender.physics.controllers.pushes import Shove
from mammos_blender.physics.controllers.riding import Journey
from mammos_blender.physics.dynamics import TICK, Dynamics
from mammos_blender.physics.reacting import react


def positions(setting):
    return forward(setting.body.rest, setting.motion).positions


@pytest.mark.parametrize("seed", range(4))
def test_masses_are_a_persons(seed):
    anatomy = anatomy_of(subject(seed, False).body, 1)
    assert 45 < anatomy.mass < 95
    shares = dict(zip(SEGMENTS, anatomy.masses / anatomy.mass, strict=True))
    assert 0.08 < shares[JOINT["left_hip"]] < 0.16
    assert 0.03 < shares[JOINT["head"]] < 0.09


def test_a_points_acceleration_is_what_its_jacobian_and_drift_say():
    setting, rng = subject(0, False), np.random.default_rng(0)
    state = Dynamics(setting.body, 1)
    state.set_state(state.configurations(setting.motion[:1])[0], rng.normal(size=state.size))
    push, offset = rng.normal(size=state.size), np.array([0.1, 0.02, 0])
    before = state.point(JOINT["left_wrist"], offset)
    state.advance(push)
    change = (state.point(JOINT["left_wrist"], offset).velocity - before.velocity) / TICK
    assert change == pytest.approx(before.jacobian @ push + before.drift, abs=0.15 * length(change))


def test_a_light_push_sways_and_a_harder_one_makes_a_step():
    standing = subject(0, False)
    before, (light, hard) = positions(standing), (pushed(standing, 0, impulse) for impulse in (12, 45))
    swayed, stepped = (length(positions(each.after) - before) for each in (light, hard))
    assert swayed[:, JOINT["head"]].max() > 0.02 > 2 * swayed[:, pair("foot")].max()
    assert stepped[:, pair("ankle")].max() > 0.25
    assert stepped[: hard.frames.start].max() == 0
    assert stepped[hard.frames.stop + 2 * FPS :].max() < 0.03
    assert hard.reaction.effort <= 1 + 1e-3


@pytest.mark.parametrize(("walking", "degrees"), [(False, 90), (False, 180), (True, 45), (True, 225)])
def test_forty_newton_seconds_are_survived_and_the_route_is_regained(walking, degrees):
    setting = subject(0, walking)
    episode = pushed(setting, degrees, 40)
    assert not episode.reaction.fallen
    before, after = positions(setting), positions(episode.after)
    assert length(after - before)[:, 0].max() > 0.12
    assert length(after - before)[-FPS:].max() < 0.03
    onward = after[episode.frames.stop - 2 :]
    assert (length(np.diff(onward[:, JOINT["head"]], 2, axis=0)) * FPS**2).max() < 15
    stillest = length(np.diff(onward[:, pair("ankle") + pair("foot")], axis=0)).min(1) * FPS
    assert stillest.mean() < 0.03


@pytest.mark.parametrize("handicap", [{}, {"friction": 0.05}, {"strength": 0.3}])
def test_ice_or_frailty_turns_a_stumble_into_a_fall(handicap):
    assert pushed(replace(subject(0, False), **handicap), 180, 55).reaction.fallen == bool(handicap)


def test_a_hand_goes_to_a_wall_within_reach_and_spares_the_step():
    standing = subject(0, False)
    episode = pushed(walled(standing, 90), 90, 40)
    ((wrist, first, last),) = episode.touches
    assert (wrist, episode.reaction.steps) == (JOINT["left_wrist"], 0)
    assert positions(episode.after)[frames(first) + 2 : frames(last) - 1, wrist, 1] == pytest.approx(0.715, abs=0.015)
    far = hall(sheet((-2, 1.8, 0), (4, 0, 0), (0, 0, 2.5)))
    assert not pushed(replace(standing, scenery=far), 90, 40).touches


def test_hands_go_to_a_table():
    table = hall(sheet((0.42, -1, 0.85), (1, 0, 0), (0, 2, 0)))
    episode = pushed(replace(subject(0, False), scenery=table), 0, 40)
    wrist, first, _ = episode.touches[0]
    assert positions(episode.after)[frames(first) + 3, wrist, 2] == pytest.approx(0.885, abs=0.015)


@pytest.mark.parametrize("seed", [0, 5, 7, 10])
def test_a_ball_that_would_hit_misses(seed):
    gap, episode = dodged(seed)
    assert gap > 0
    assert episode.frames.start >= episode.events[0].first - frames(0.7) - 1


def test_only_the_parts_to_protect_are_minded():
    setting, flight = throw(1)  # at the head
    assert threats(setting.body, setting.motion, Hazard("Ball", ("head",)), flight)
    assert not threats(setting.body, setting.motion, Hazard("Ball", ("legs", "arms")), flight)


def test_a_dodge_combines_with_a_push():
    (setting, flight), hazard = throw(1), Hazard("Ball")
    (threat,) = threats(setting.body, setting.motion, hazard, flight)
    episode = react(setting, [threat, Shove(threat.first / FPS - 0.5, 0.2, np.array([190.0, 0, 0]))])
    assert episode.reaction.steps
    assert gaps(setting.body, episode.after.motion, hazard, flight).min() > 0


def test_a_rider_leans_into_a_gentle_start_and_steps_in_a_rough_one():
    standing, now = subject(0, False), np.arange(frames(7)) / FPS

    def ridden(push):
        speed = push * np.clip(now - PUSHED, 0, 1) * ease(now, 6.9, 5.2)
        return react(standing, [Journey("Tram", np.outer(np.cumsum(speed) / FPS, [1, 0, 0]))])

    gentle, rough = ridden(0.5), ridden(1.8)
    assert (gentle.reaction.fallen, rough.reaction.fallen, gentle.reaction.steps) == (False, False, 0)
    assert rough.reaction.steps
    lean = (positions(gentle.after) - positions(standing))[frames(PUSHED + 1), 0, 0]
    assert 0.005 < lean < 0.08
