"""Chairs at tables: which objects move, how one gets in and out, and what is said when one cannot."""

from functools import cache
from itertools import product

import numpy as np
import pytest

from benchmarks.stages import plan_of
from mammos_blender.actions.sit.chairs.parts import find_chair
from mammos_blender.actions.sit.chairs.types import NoRoom
from mammos_blender.body.kinematics import forward
from mammos_blender.body.ranges import RANGES
from mammos_blender.body.rotations import rotate
from mammos_blender.body.skeleton import BODY_JOINTS, JOINT, SIDES, pair
from mammos_blender.cast.types import Cast, Person, Step
from mammos_blender.contact.still_body import hand_spheres
from mammos_blender.core.errors import StepError
from mammos_blender.core.numeric import FPS, direction, length
from mammos_blender.core.seeds import Seeds
from mammos_blender.plan.types import PlanOptions
from mammos_blender.scene.field.patches import field_of
from mammos_blender.scene.survey import survey
from mammos_blender.scene.types import Seat
from tests.support import rooms
from tests.support.diners import STAND, dining, meal, objects, sit_at, tucked, with_arms
from tests.support.talkers import figure

ROW = {f"Chair {number}": tucked(0.72 * number) for number in (-1, 0, 1)}
# The furniture, the room's turn, where the sitter's pin is, and whose body it is.
MEALS = {
    "between two others": (ROW, 0.7, (-0.12, 0), 0),
    "askew": ({"Chair 0": tucked(under=0.05, turn=0.4)}, -2.0, (-0.2, 0), 3),
    "with arms": ({"Chair 0": with_arms((-0.1, 0))}, 4.0, (-0.12, 0), 2),
    "fused": ({"Chairs": rooms.join(tucked(-0.5, -0.1), tucked(0.5, -0.1))}, 1.0, (-0.33, 0.5), 3),
}
EVERY, PULLED = (pytest.mark.parametrize("name", names) for names in (list(MEALS), list(MEALS)[:3]))


@cache
def eaten(name):
    chairs, heading, pin, who = MEALS[name]
    return meal(dining(chairs, heading), [STAND, sit_at(*pin, heading), STAND], first=who)


@EVERY
def test_the_knees_go_under_the_table_and_the_hands_lie_on_it(name):
    visit, ahead = eaten(name).stay(), direction(MEALS[name][1])
    joints = eaten(name).joints()[np.isin(eaten(name).frames(), range(visit.start, visit.end))]
    assert (joints[:, pair("knee")] @ ahead).min() > (-0.05 if name == "fused" else 0)  # that chair stands out
    assert (joints[:, pair("middle2")] @ ahead).min() > 0
    assert np.abs(joints[:, pair("wrist"), 2] - 0.785).max() < 0.025


@EVERY
def test_nothing_skates_snaps_or_passes_through_the_furniture(name):
    joints = eaten(name).joints()[:, :BODY_JOINTS]
    feet = length(np.diff(joints[:, pair("ankle") + pair("foot"), :2], axis=0)) * FPS
    assert feet.min(1).max() < 0.2
    assert (length(np.diff(joints, 2, axis=0)) * FPS**2).max() < 50
    assert eaten(name).touches().depth.max() < 0.04


@PULLED
def test_taking_a_chair_is_one_movement_without_a_dead_stop(name):
    visit, now, joints = eaten(name).stay(), eaten(name).frames(), eaten(name).joints()[:, :BODY_JOINTS]
    fastest = length(np.diff(joints, axis=0)).max(1) * FPS
    moving = (now[1:] < visit.start - 6) | (now[1:] > visit.end + 6)
    assert fastest[moving].min() > 0.15
    assert (visit.start - visit.arrive) / FPS < (6.1 if name == "between two others" else 4.8)  # that takes two hitches


@EVERY
def test_elbows_and_wrists_stay_well_inside_their_range(name):
    joints = forward(eaten(name).bodies[0].rest, eaten(name).motion()).orientations
    for side, joint in product(SIDES, ("elbow", "wrist")):
        assert RANGES[f"{side} {joint}"].excess(joints).max() < -15


def way_and_grip(done, movement):
    """Where a chair's middle is in each frame, and the furthest that the nearer palm is from it while it moves."""
    geometry, body = done.scene.geometry, done.bodies[movement.who]
    own = geometry.corners(geometry.owned_by([[thing.name for thing in geometry.things].index(movement.thing)]))
    turn, shift = movement.offsets[:, :3, :3], movement.offsets[:, :3, 3]
    middle = rotate(turn, own.mean((0, 1))) + shift
    moving = length(np.gradient(middle, axis=0)) * FPS > 0.02
    joints = forward(body.rest, done.motion(movement.who)[moving])
    palms = np.stack([hand_spheres(body, joints, side)[0][:, 1] for side in (0, 1)], 1)
    return middle, field_of(own).nearest((palms - shift[moving, None]) @ turn[moving], 0.2)[0].min(1).max()


@PULLED
def test_a_chair_moves_only_in_somebodys_hands_and_is_put_back(name):
    (movement,) = eaten(name).animation.movements
    assert (movement.thing, movement.start) == ("Chair 0", eaten(name).frames()[0])
    assert np.allclose(movement.offsets[[0, -1]], np.eye(4))
    middle, grip = way_and_grip(eaten(name), movement)
    assert length(middle - middle[0]).max() > 0.3
    assert np.ptp(middle[:, 2]) < 1e-9
    assert grip < 0.045


def test_a_partner_behind_ones_shoulder_does_not_draw_the_hand_off_the_chair():
    partner = Step("stand", 1, 1, at=(-0.5, 1.6, 0))
    done = meal(dining({"Chair": tucked()}), [STAND, sit_at(-0.12, 0, interaction=1)], [partner])
    assert way_and_grip(done, done.animation.movements[0])[1] < 0.045


def test_hands_do_not_jump_as_one_begins_to_sit_on_a_free_chair_or_has_risen():
    done = meal(dining({"Chair": rooms.chair((-1.6, 0), np.pi)}), [STAND, sit_at(-1.6, 0), STAND])
    jolts = length(np.diff(done.joints()[:, pair("wrist")], 2, axis=0)).max(1) * FPS**2
    ends = np.isin(done.frames()[1:-1], np.add.outer((done.stay().arrive, done.stay().leave), (-1, 0, 1)))
    assert jolts[ends].max() < 10


def test_a_fused_chair_stays_where_it_is():
    assert eaten("fused").animation.movements == ()


def test_people_may_begin_and_end_at_table_and_face_each_other_across_it():
    opposite = rooms.chair((1.03, 0), np.pi)
    first, last = sit_at(-0.12, 0, interaction=1, seconds=4), sit_at(1.02, 0, interaction=1, seconds=4)
    done = meal(dining({"Near": tucked(), "Far": opposite}), [first, STAND], [STAND, last])
    near, far = sorted(done.animation.movements, key=lambda movement: movement.who)
    assert near.start == 0 and near.offsets[0, 0, 3] < -0.02 and np.allclose(near.offsets[-1], np.eye(4))
    assert np.allclose(far.offsets[0], np.eye(4)) and far.offsets[-1, 0, 3] > 0.02
    assert max(way_and_grip(done, movement)[1] for movement in (near, far)) < 0.045  # though they look at each other

    meeting = done.plan.meetings[0]
    talking = [done.joints(who)[meeting.start - done.frames(who)[0] :][: meeting.end - meeting.start] for who in (0, 1)]
    hands = np.array(talking)[:, :, [*pair("wrist"), *range(JOINT["left_index1"], 55)], 2]
    assert hands.max() > 0.88  # somebody gestures
    assert hands.min() > 0.745


@pytest.mark.parametrize(
    ("chairs", "fixed", "because"),
    [
        ({"All": rooms.join(*ROW.values())}, (), '"All" .* joined to other furniture.*slide in.*object of its own'),
        (ROW, ("Chair 0",), '"Chair 0" is linked, animated or constrained'),
        ({"Chair": tucked(1.0), "Shelf": rooms.box((-0.6, 0.7, 0), (-0.4, 1.3, 2))}, (), "too close behind it"),
    ],
)
def test_a_chair_that_cannot_be_used_says_why(chairs, fixed, because):
    with pytest.raises(StepError, match=because):
        meal(dining(chairs, fixed=fixed), [STAND, sit_at(-0.12, 1.0 if "Shelf" in chairs else 0)])


def parts_moved(meshes, **more):
    geometry = objects(meshes, 2.0, **more)
    seat = Seat(0.21 * direction(2.0) + (0, 0, 0.45), 2.0, 0.42, True, 0.0, 0)
    return {geometry.things[load.thing].name for load in find_chair(geometry, seat, np.array([0, 0, 0, 2.0])).loads}


PIECES = {
    "seat": rooms.box((-0.23, -0.23, 0.41), (0.23, 0.23, 0.45)),
    "back": rooms.box((-0.23, -0.23, 0.46), (-0.19, 0.23, 0.9)),
    "post": rooms.box((-0.03, -0.03, 0.02), (0.03, 0.03, 0.41)),
    "pad": rooms.box((-0.04, -0.04, 0), (0.04, 0.04, 0.01)),
}
BYSTANDERS = {
    "table": rooms.table((0.5, 0), length=0.9, width=1.4),
    "cup": rooms.box((0.1, 0, 0.75), (0.18, 0.08, 0.85)),
    "tile": rooms.box((-0.25, -0.25, -0.01), (0.25, 0.25, 0.001)),
}


def test_a_chair_is_all_the_objects_that_hang_together_and_not_the_cup_or_the_carpet():
    assert parts_moved(PIECES | BYSTANDERS) == set(PIECES)


def test_a_parent_is_moved_in_place_of_its_children_unless_it_carries_more():
    meshes = PIECES | BYSTANDERS | {"chair": None, "set": None}
    assert parts_moved(meshes, parents=dict.fromkeys(PIECES, "chair") | {"chair": "set", "table": "set"}) == {"chair"}
    with pytest.raises(NoRoom, match='parented to "seat"'):
        parts_moved(meshes, parents={"cup": "seat"})


def test_a_seat_whose_legs_are_part_of_something_else_is_not_lifted_off_them():
    frame = rooms.join(PIECES["post"], PIECES["pad"], BYSTANDERS["table"])
    with pytest.raises(NoRoom, match="its legs or its back"):
        parts_moved({"seat": PIECES["seat"], "back": PIECES["back"], "frame": frame})


@pytest.mark.parametrize("who", [0, 10])
def test_a_diner_at_a_small_high_table_keeps_knees_in_and_forearms_over_its_edge(who):
    top = rooms.box((0, -0.38, 0.74), (0.76, 0.38, 0.79))
    scene = survey(objects({"Room": rooms.room(), "Table": top, "Chair": tucked(under=0.05)}))
    body = figure(who).body
    plan = plan_of(scene, Cast((Person("Ann", (sit_at(-0.18, 0),)),)), [body], PlanOptions(Seeds(who)))
    joints = forward(body.rest, plan.itineraries[0].visits[0].anchor.pose).positions
    assert np.ptp(joints[pair("knee"), 1]) < 0.29
    assert joints[pair("wrist"), 2].min() > 0.79
    assert np.isinf(scene.field.cast(joints[pair("elbow")] - [0, 0, 0.02], joints[pair("wrist")])).all()
