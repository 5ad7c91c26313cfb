"""Greeting, walking together and running, through the whole solver."""

from functools import cache
from itertools import combinations

import numpy as np
import pytest

from benchmarks.stages import plan_of
from mammos_blender.body.kinematics import forward
from mammos_blender.body.skeleton import JOINT, pair
from mammos_blender.cast.appearance import Appearance
from mammos_blender.cast.types import Cast, Person, Step
from mammos_blender.core.numeric import FPS, frames, length, runs
from mammos_blender.core.seeds import Seeds
from mammos_blender.job.settings import Settings
from mammos_blender.pipeline import perform
from mammos_blender.plan.types import PlanOptions
from mammos_blender.scene.survey import survey
from tests.support.rooms import chair, join, room, wall
from tests.support.strollers import sharpest
from tests.support.talkers import figure

HALL = room(22, 6)
DOORWAY = join(HALL, wall(length=6))


def played(geometry, *people, seed=0):
    done = perform(geometry, Cast(people), Settings(seed))
    return done, [forward(role.figure.body.rest, role.motion).positions for role in done.roles]


def speed(track):
    return length(np.gradient(track, axis=0)) * FPS


def clasped(one, other):
    """Frames in which the middles of two right palms touch."""
    palms = [joints[:, [JOINT["right_wrist"], JOINT["right_middle1"]]].mean(1) for joints in (one, other)]
    return int((length(palms[0] - palms[1]) < 0.075).sum())


@pytest.mark.parametrize(("heights", "action"), [((1.45, 2.05), "stand"), ((1.7, 1.7), "stand"), ((1.6, 1.9), "sit")])
def test_hands_meet_for_any_two_heights_and_for_a_sitter(heights, action):
    host = Person("Ann", (Step(action, 1, 4, greeting="handshake"),), appearance=Appearance(height=heights[0]))
    guest = Person("Bo", (Step("stand", at=(2.3, 1.8, 0)), Step("stand", 1)), appearance=Appearance(height=heights[1]))
    done, joints = played(join(room(), chair((-1.5, 0))), host, guest)
    assert done.warnings == () and clasped(*joints) > frames(1.0)
    assert max(sharpest(role.figure.body.rest, role.motion) for role in done.roles) < 80


@pytest.mark.parametrize("count", [3, 4])
def test_in_a_group_each_shakes_somebodys_hand(count):
    people = (Person(f"P{who}", (Step("stand", 1, 1, greeting=None if who else "handshake"),)) for who in range(count))
    done, joints = played(room(), *people)
    assert done.warnings == ()
    assert all(max(clasped(own, other) for other in joints if other is not own) > frames(1.0) for own in joints)


def test_a_handshake_out_of_reach_is_named():
    people = (
        Person(name, (Step("stand", 1, at=(x, 0, 0), greeting="handshake"),)) for name, x in (("A", -1.2), ("B", 1.2))
    )
    assert [text[:36] for text in played(room(), *people)[0].warnings] == [
        f"{name}, step 1 (stand): shakes no hand, s" for name in "AB"
    ]


def test_a_wave_comes_from_a_distance_and_with_the_hand_that_is_free():
    caller = Person("Ann", (Step("stand", 1, at=(3, 0, 0), activity="drink", greeting="wave"),))
    done, (ann, bo) = played(HALL, caller, Person("Bo", (Step("stand", at=(-5, 0, 0)), Step("stand", 1))))
    raised = bo[:, JOINT["right_wrist"], 2] > bo[:, JOINT["right_shoulder"], 2]
    assert done.warnings == () and raised.sum() > FPS
    assert length(ann[:, 0] - bo[:, 0])[raised].max() > 2.5


@cache
def party(count, narrow=False):
    def steps(who):
        return Step("stand", seconds=1 + 2 * who, at=(-9, who - 1.5, 0)), Step(
            "stand", 1, 1, (9, 0, 0) if not who else None, together=1
        )

    return played(
        DOORWAY if narrow else HALL, *(Person(f"P{who}", steps(who), pace=1 + who / 10) for who in range(count))
    )


@pytest.mark.parametrize("count", [2, 3, 4])
def test_a_party_waits_for_its_last_and_walks_two_abreast(count):
    done, joints = party(count)
    assert done.warnings == ()
    assert min(role.holds[0][1] for role in done.roles) > 2 * count - 1.1
    hips = np.array([each[:, 0] for each in joints])[:, np.abs(joints[0][:, 0, 0]) < 4]
    assert np.ptp(hips[..., 0], axis=0).max() < (0.4 if count == 2 else 1.6)
    assert 0.7 < np.ptp(hips[..., 1], axis=0).min() < np.ptp(hips[..., 1], axis=0).max() < (1.0 if count == 2 else 1.2)


def test_a_pair_drops_into_file_for_a_door_and_closes_up_again():
    done, joints = party(2, narrow=True)
    behind, x = np.abs(joints[0][:, 0, 0] - joints[1][:, 0, 0]), joints[0][:, 0, 0]
    assert done.warnings == ()
    assert behind[np.abs(x) < 0.3].min() > 0.7 and behind[(x > 5) & (x < 6.5)].max() < 0.45


def test_a_pair_talks_on_the_way():
    done, joints = party(2)
    on_the_way = np.abs(joints[0][:, 0, 0]) < 7
    assert all(np.ptp(role.motion.opened().rotations[on_the_way, JOINT["jaw"], 1, 2]) > 0.05 for role in done.roles)


@cache
def runner(geometry=HALL):
    return played(geometry, Person("Ann", (Step("stand", at=(-9, 0, 0)), Step("stand", at=(9, 0, 0), gait="run"))))


def test_a_runner_leaves_the_ground_and_lands_without_sliding():
    done, (joints,) = runner()
    running = np.abs(joints[:, 0, 0]) < 4
    feet = joints[:, [*pair("ankle"), *pair("foot")]]
    stillest = speed(feet).min(1)[running]
    assert done.warnings == () and 2.6 < speed(joints[:, 0])[running].mean() < 3.6
    assert 0.15 < (stillest > 0.8).mean() < 0.55 and np.median(stillest[stillest < 0.8]) < 0.1
    assert 150 < 60 * len(runs(stillest < 0.8)) / (running.sum() / FPS) < 200
    hands = joints[running][:, pair("wrist"), 2] - joints[running][:, :1, 2]
    assert hands.mean() > 0.05  # the elbows are bent


def test_a_runner_slows_for_a_door():
    hips = runner(DOORWAY)[1][0][:, 0]
    assert speed(hips)[np.abs(hips[:, 0]) < 0.2].max() < 2.3 < 2.7 < speed(hips).max()


def test_a_run_with_no_room_is_named():
    steps = Step("stand", at=(0, 0, 0)), Step("stand", at=(1.2, 0, 0), gait="run")
    assert "too short or too narrow a way" in played(room(), Person("Ann", steps))[0].warnings[0]


@pytest.mark.parametrize("turn", [2.8, 4.55])
def test_nobody_sets_off_through_a_companion(turn):
    ring = [(0.62 * np.cos(angle) - 5, 0.62 * np.sin(angle), 0) for angle in turn + np.radians([0, 120, 240])]
    people = (
        Person(f"P{who}", (Step("stand", 1, 1, at), Step("stand", 2, 1, (at[0] + 10, -at[1], 0), together=2)))
        for who, at in enumerate(ring)
    )
    plan = plan_of(survey(room(16, 8)), Cast(tuple(people)), [figure(0).body] * 3, PlanOptions(Seeds(0)))
    assert min(length(one.position - other.position).min() for one, other in combinations(plan.itineraries, 2)) > 0.5
