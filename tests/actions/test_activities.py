"""A step's activity, through the whole solver: where the props are, and the hands on them."""

from functools import cache

import numpy as np
import pytest

from mammos_blender import PopulateError, Step
from mammos_blender.actions.use.activities import engaging
from mammos_blender.actions.use.acts.grips import LEFT, RIGHT
from mammos_blender.actions.use.behaviors.props import nearest_on
from mammos_blender.actions.use.behaviors.rigid import moved
from mammos_blender.actions.use.handling import Acts
from mammos_blender.body.passage import ARM_PARTS, Part
from mammos_blender.body.skeleton import JOINT, SIDES, pair
from mammos_blender.cast.rules import check_cast
from mammos_blender.core.numeric import frames, length, runs
from mammos_blender.job.settings import Settings
from mammos_blender.pipeline import perform
from tests.actions.test_use import assert_smooth, joints_of, offsets_of, planned
from tests.support.rooms import chair, room, sofa, table
from tests.support.things import block, cast_of, cylinder, leaf, scene_of, stand, two_rooms, use

TOP = 0.75
CUP = np.array([0.3, -0.8, TOP])
SEATS = {"A": (-0.11, -0.6), "B": (-0.11, 0.6), "C": (1.01, -0.6), "D": (1.01, 0.6)}


def dining_room(**more):
    chairs = {name: chair(at, np.pi * (at[0] > 0)) for name, at in SEATS.items()}
    return scene_of(Room=room(6, 5), Table=table((0.45, 0), length=0.9, width=2.4), **chairs, **more)


def sit(seat, activity=None, **more):
    return Step("sit", at=(*SEATS[seat], 0.45), activity=activity, **more)


def played(geometry, side, **people):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(engaging, "hand_of", lambda *_: side)
        performance = perform(geometry, cast_of(**people), Settings())
    assert not performance.warnings
    for role in performance.roles:
        assert_smooth(role)
    return performance


@cache
def meal(side):
    talk = {"interaction": 1, "seconds": 24}
    people = {"Ann": [sit("A", "eat", **talk)], "Cy": [sit("C", "drink", **talk)]}
    return played(dining_room(), side, **people, Bo=[sit("B", "type")], Di=[sit("D", "read")]).roles


def points_of(role, kind):
    """(T, V, 3)"""
    (belonging,) = (each for each in role.belongings if each.kind == kind)
    return moved(belonging.places[:, None], belonging.model.points)


def on_head(role, point):
    """(T, 3) for a point from between the eyes."""
    joints = joints_of(role)
    return joints.positions[:, pair("eye_smplhf")].mean(1) + joints.orientations[:, JOINT["head"]] @ point


def gaps(points, others):
    return length(points - others[:, None]).min(1)


@pytest.mark.parametrize("side", [LEFT, RIGHT])
@pytest.mark.parametrize(("who", "kind"), [(0, "spoon"), (1, "cup")])
def test_diners_bring_it_to_their_lips_now_and_then_and_look_at_each_other_between(side, who, kind):
    role, partner = meal(side)[who], meal(side)[1 - who]
    points, joints = points_of(role, kind), joints_of(role)
    mouthfuls = runs(gaps(points, on_head(role, (0, -0.034, -0.073))) < 0.015)
    assert len(mouthfuls) >= 2 and len({end - start for start, end in mouthfuls}) > 1
    for start, _ in mouthfuls:
        finger = joints.positions[start, JOINT[f"{SIDES[side]}_index3"]]
        assert length(nearest_on(points[start, role.belongings[0].model.faces], finger) - finger) < 0.03
    assert points[..., 2].min() > TOP - 0.003 and points[-1] == pytest.approx(points[0], abs=1e-6)
    line = on_head(partner, np.zeros(3)) - on_head(role, np.zeros(3))
    looking = -(joints.orientations[:, JOINT["head"], :, 1] * line).sum(-1) / length(line) > np.cos(np.radians(20))
    assert looking.mean() > 0.3


def test_a_bowl_and_a_laptop_stand_on_the_table_and_no_resting_hand_is_in_the_bowl():
    eater, _, typist, _ = meal(RIGHT)
    bowl, laptop = points_of(eater, "dish"), points_of(typist, "laptop")
    for points in (bowl, laptop):
        assert not np.ptp(points, axis=0).any() and points[0, :, 2].min() == pytest.approx(TOP, abs=1e-3)
        assert 0 < points[0, :, 0].min() < points[0, :, 0].max() < 0.9
    left = joints_of(eater).positions[0, JOINT["left_index1"] : JOINT["right_index1"]]
    assert length((left - bowl[0].mean(0))[:, :2]).min() > 0.075
    fingers = joints_of(typist).positions[:, pair("middle3")]
    assert max(np.median(gaps(laptop, fingers[:, side])) for side in (LEFT, RIGHT)) < 0.05


def test_a_bowl_is_not_laid_behind_a_cup_that_stands_on_the_table():
    cup = np.array([0.1, SEATS["A"][1] - 0.05, TOP])
    (eater,) = played(dining_room(Cup=cylinder(0.045, 0.09, cup)), RIGHT, Ann=[sit("A", "eat")]).roles
    shoulder, bowl = joints_of(eater).positions[0, JOINT["right_shoulder"]], points_of(eater, "dish")[0].mean(0)
    assert length((np.linspace(shoulder, bowl) - cup)[:, :2]).min() > 0.09


@pytest.mark.parametrize("side", [LEFT, RIGHT])
def test_a_book_is_held_over_the_table_in_both_hands_from_the_first_frame(side):
    reader = meal(side)[3]
    book = np.concatenate([points_of(reader, kind) for kind in ("book", "book flap")], 1)
    fingers = joints_of(reader).positions[:, pair("index3")]
    assert book[..., 2].min() > TOP + 0.03
    assert max(gaps(book, fingers[:, each]).max() for each in (LEFT, RIGHT)) < 0.05


@pytest.mark.parametrize("side", [LEFT, RIGHT])
def test_a_call_comes_out_of_a_pocket_and_goes_on_through_a_door(side):
    steps = [
        stand(-2, -1),
        stand(-2, 1, activity="call", seconds=3),
        stand(2, activity="call", seconds=3),
        stand(2, 1.4),
    ]
    (role,) = played(scene_of(Room=two_rooms(), Door=(leaf(), "hinged")), side, Ann=steps).roles
    (phone,), points = role.belongings, points_of(role, "phone")
    ((drawn, stowed),) = runs(phone.shown)
    hip = joints_of(role).positions[:, JOINT[f"{SIDES[side]}_hip"]]
    assert drawn > 0 and stowed < len(hip) and gaps(points, hip)[[drawn, stowed - 1]].max() < 0.22
    walk = slice(frames(role.holds[1][1]), frames(role.holds[2][0]))
    assert gaps(points, on_head(role, (0.08 * (1 - 2 * side), 0.075, -0.03)))[walk].max() < 0.05


def test_a_book_is_held_clear_of_the_lap_and_goes_back_into_the_pocket():
    steps = [Step("sit", activity="read"), Step("stand", activity="read"), Step("stand")]
    (role,) = played(scene_of(Room=room(), Sofa=sofa((0, 2), -np.pi / 2)), RIGHT, Ann=steps).roles
    (book, _), joints = role.belongings, joints_of(role).positions
    assert len(runs(book.shown)) == 2 and book.shown[0] and not book.shown[-1]
    for hold in role.holds[:2]:
        reading = joints[frames(np.mean(hold))]
        assert reading[pair("wrist"), 2].min() > reading[[0, *pair("knee")], 2].max() + 0.1


def test_a_cup_of_the_scene_is_drunk_from_and_put_back():
    geometry = dining_room(Cup=(cylinder(0.036, 0.11, CUP), "cup"))
    performance = played(geometry, RIGHT, Ann=[sit("A", "drink")])
    (role,), bases = performance.roles, moved(offsets_of(performance, "Cup"), CUP)
    assert not role.belongings and bases[:, 2].max() > TOP + 0.25 and bases[-1] == pytest.approx(CUP, abs=1e-6)


def test_only_the_arm_that_holds_a_phone_is_busy():
    geometry = scene_of(Room=room())
    plan, acts = planned(geometry, cast_of(Ann=[stand(0, activity="call")]))
    busy = Acts(None, None, plan, acts).busy(0)
    assert sorted(busy[:, ARM_PARTS].mean(0)) == [0, 1] and not busy[:, [Part.LEGS, Part.TRUNK]].any()
    assert np.median(busy[:, Part.HEAD]) == 0.6  # the head stays with the phone


@pytest.mark.parametrize(
    ("parts", "steps", "message"),
    [
        ({"Chair": chair((0, 0))}, [Step("sit", activity="eat")], 'no seat has a table before it, to "eat" at'),
        ({}, [Step("sit", activity="type")], "the scene has no seat at a table"),
        ({}, [Step("stand", activity="eat")], '"eat" is done seated at a table'),
        ({}, [Step("lie", activity="read")], '"activity" goes only with stand, sit and lean'),
        ({}, [Step("stand", activity="knit")], "Use one of phone, call, read, type, eat, drink"),
        (
            {"Table": table((0, 1)), "Box": (block((0.05, 0.05, 0.1), (0, 0.8, TOP)), "portable")},
            [use("Box"), Step("stand", activity="call")],
            '"call" needs the hand that holds "Box"',
        ),
    ],
)
def test_what_cannot_be_done_is_refused_with_its_cause(parts, steps, message):
    with pytest.raises(PopulateError, match=message):
        check_cast(cast := cast_of(Ann=steps))
        planned(scene_of(Room=room(), **parts), cast)
