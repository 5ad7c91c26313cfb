"""Doors, and things that several people use, through the whole solver."""

from dataclasses import replace

import numpy as np
import pytest

from mammos_blender import PopulateError, Step
from mammos_blender.actions.action import Production
from mammos_blender.actions.directing import direct
from mammos_blender.actions.use.behaviors.kinds import Fitting
from mammos_blender.actions.use.behaviors.rigid import moved
from mammos_blender.actions.use.story import prepare
from mammos_blender.body.figure.clothed import make_figure
from mammos_blender.body.kinematics import forward, skin_points
from mammos_blender.body.skeleton import FINGER_JOINTS, JOINT, pair
from mammos_blender.core.numeric import FPS, frames, length
from mammos_blender.job.settings import Settings
from mammos_blender.pipeline import perform
from mammos_blender.plan.types import PlanOptions
from mammos_blender.scene.survey import survey
from tests.support.rooms import chair, join, room, table
from tests.support.things import block, cast_of, cylinder, leaf, scene_of, stand, two_rooms, use

CUP = np.array([1.0, 1.85, 0.75])


def offsets_of(performance, name):
    offsets = np.tile(np.eye(4), (len(performance.roles[0].motion), 1, 1))
    for movement in sorted((each for each in performance.movements if each.thing == name), key=lambda each: each.start):
        reached = np.arange(len(offsets) - movement.start).clip(max=len(movement.offsets) - 1)
        offsets[movement.start :] = movement.offsets[reached]
    return offsets


def joints_of(role):
    return forward(role.figure.body.rest, role.motion)


def planned(geometry, cast):
    story = prepare(geometry, cast)
    bodies = [make_figure(np.random.default_rng(who)).body for who in range(len(cast.people))]
    directed = direct(Production(survey(story.geometry), story, bodies), PlanOptions())
    return directed.plan, directed.acts


def assert_smooth(role):
    wrists = joints_of(role).positions[:, pair("wrist") + pair("elbow")]
    assert length(np.diff(wrists, 2, axis=0)).max() * FPS**2 < 40


@pytest.mark.parametrize(("kind", "x", "swings"), [("hinged", 0, 4), ("sliding", 0.13, 2)])
def test_a_door_is_opened_from_either_side_and_passed_clear_of_its_leaf(kind, x, swings):
    geometry = scene_of(Room=two_rooms(), Door=(leaf((x, 0, 0)), kind, Fitting(closes=True)))
    steps = [stand(-1.8), stand(1.8), stand(-1.8)][: 1 + swings // 2]
    performance = perform(geometry, cast_of(A=steps), Settings())
    (role,), offsets = performance.roles, offsets_of(performance, "Door")
    assert len(role.holds) == len(steps) and len(performance.movements) == swings
    assert offsets[-1] == pytest.approx(np.eye(4), abs=1e-6)
    assert_smooth(role)

    joints, skin, back = joints_of(role), role.figure.body.skin, np.linalg.inv(offsets)[:, None]
    arm = (skin.joints[:, 0] >= FINGER_JOINTS.start) | np.isin(skin.joints[:, 0], pair("wrist"))
    local = moved(back, skin_points(skin, joints)[:, ~arm]) - (x, 0, 0)
    assert not ((np.abs(local[..., 0]) < 0.02) & (np.abs(local[..., 1]) < 0.44)).any()
    knuckles = np.abs(moved(back, joints.positions[:, pair("middle1")]) - (x, 0.35, 1.0))
    for movement in performance.movements:
        stirs = movement.start + (np.abs(movement.offsets - movement.offsets[0]).max((1, 2)) > 0.02).argmax()
        assert length(knuckles[stirs] - (0.06, 0, 0)).min() < 0.06


def test_a_shut_door_without_a_behaviour_is_named():
    geometry = scene_of(Room=two_rooms(), Wardrobe=block((0.9, 0.4, 2), (-2, 1.8, 0)), Slab=leaf())
    with pytest.raises(PopulateError, match=r'A, step 2 \(stand\): the way there is shut by "Slab"\. Give'):
        planned(geometry, cast_of(A=[stand(-2), stand(2)]))


def test_errors_count_steps_as_the_artist_does():
    geometry = scene_of(Room=join(room(), table((1, 2))), Cup=(cylinder(0.036, 0.11, CUP), "cup"))
    with pytest.raises(PopulateError, match=r"A, step 4 \(lie\): the scene has no bed"):
        planned(geometry, cast_of(A=[stand(0), use("Cup"), use("Cup", "drink"), Step("lie")]))


def test_a_follower_passes_only_once_the_door_is_open_and_before_it_is_shut():
    geometry = scene_of(Room=two_rooms(), Door=(leaf(), "hinged"))
    cast = cast_of(A=[stand(-2), stand(2, 1, seconds=6), use("Door", "close")], B=[stand(-1.5, 1.3), stand(2.5, -1.2)])
    plan, acts = planned(geometry, cast)
    (opened, _), (shut, _) = sorted(((start, act) for own in acts for start, act in own), key=lambda each: each[0])
    for way in plan.itineraries:
        assert opened + FPS < (way.position[:, 0] > 0).argmax() < shut


def test_two_people_never_use_one_thing_at_once():
    geometry = scene_of(Room=room(), Switch=(block((0.08, 0.02, 0.08), (0, 2.49, 1.2)), "switch"))
    _, (((first, act),), ((second, _),)) = planned(geometry, cast_of(A=[use("Switch")], B=[use("Switch")]))
    assert first + act.length <= second


def test_a_cup_is_handed_over_carried_to_a_seat_drunk_from_and_put_down():
    furniture = join(room(5, 4.6), table((1, 2), width=0.55), table((-0.9, 0), np.pi / 2, 1, 0.6))
    geometry = scene_of(Room=furniture, Chair=chair((-1.6, 0)), Cup=(cylinder(0.036, 0.11, CUP), "cup"))
    giver = [use("Cup"), use("Cup", "hand over", interaction=1)]
    taker = [stand(1, -0.3, interaction=1), Step("sit", seconds=0), use("Cup"), use("Cup", "put down")]
    performance = perform(geometry, cast_of(A=giver, B=taker), Settings())
    role, offsets = performance.roles[1], offsets_of(performance, "Cup")
    bases, joints = moved(offsets, CUP), joints_of(role).positions
    assert length(np.diff(bases, 2, axis=0)).max() * FPS**2 < 20
    drinking = slice(*map(frames, role.holds[2]))
    assert offsets[: drinking.start, 2, 2].min() > np.cos(np.radians(8))
    lips = joints[drinking, pair("eye_smplhf")].mean(1) - (0, 0, 0.07)
    assert length(moved(offsets[drinking], CUP + (0, 0, 0.11)) - lips).min() < 0.08  # noqa: RUF005
    assert bases[(np.abs(bases[:, 0] + 0.9) < 0.33) & (np.abs(bases[:, 1]) < 0.5), 2].min() > 0.745
    assert joints[drinking.start :, JOINT["pelvis"], 2].max() < 0.7
    assert bases[-1, 2] == pytest.approx(0.75, abs=0.003) and abs(bases[-1, 0] + 0.9) < 0.3
    for each in performance.roles:
        assert_smooth(each)


def test_a_first_step_may_be_a_door():
    geometry = scene_of(Room=two_rooms(), Door=(leaf(), "hinged"))
    plan, _ = planned(geometry, cast_of(A=[use("Door")]))
    start, end = plan.itineraries[0].position[[0, -1], 0]
    assert start * end < 0 and abs(end) > 0.7


def test_diners_take_drink_and_pass_a_cup_without_getting_up():
    cup, seats = (0.3, -0.75, 0.75), ((-0.11, -0.6), (-0.11, 0.25))
    furniture = {"Table": table((0.45, 0), length=0.9, width=2.4), "A": chair(seats[0]), "B": chair(seats[1])}
    geometry = scene_of(Room=room(6, 5), **furniture, Cup=(cylinder(0.036, 0.11, cup), "cup"))
    sit, beside = Step("sit", seconds=0.5), Step("sit", seconds=1, at=(*seats[1], 0.45))
    giver = [sit, use("Cup"), sit, use("Cup", "drink", interaction=1), use("Cup", "hand over", interaction=2), sit]
    taker = [replace(beside, interaction=1), replace(beside, interaction=2), use("Cup", "put down")]
    performance = perform(geometry, cast_of(A=giver, B=taker), Settings())
    assert not performance.warnings
    for role in performance.roles:
        assert np.ptp(role.motion.pelvis, axis=0).max() < 0.1
    bases = moved(offsets_of(performance, "Cup"), cup)
    assert bases[:, 2].min() > 0.745 and bases[-1, 2] == pytest.approx(0.75, abs=1e-5) and bases[-1, 1] > -0.2


@pytest.mark.parametrize("size", [(0.42, 0.3, 0.25), (0.45, 0.3, 0.03)])
def test_a_large_thing_is_carried_between_both_hands(size):
    base = np.array([0, 1.6, 0.75])
    geometry = scene_of(Room=join(room(), table((0, 1.8))), Box=(block(size, base), "portable"))
    performance = perform(geometry, cast_of(A=[use("Box"), stand(0, -0.5), use("Box", "put down")]), Settings())
    (role,), offsets = performance.roles, offsets_of(performance, "Box")
    carried = length(moved(offsets, base) - moved(offsets[[0, -1], None], base)).min(0) > 0.01
    hands = moved(np.linalg.inv(offsets)[:, None], joints_of(role).positions[:, pair("middle1")])[carried] - base
    assert carried.sum() > 3 * FPS and np.ptp(hands, axis=0).max() < 0.03
    assert np.sort(hands[0, :, 0]) == pytest.approx([-size[0] / 2, size[0] / 2], abs=0.05)
    assert moved(offsets[-1], base)[2] == pytest.approx(0.75, abs=1e-4) and not performance.warnings
    assert_smooth(role)
