"""The stored format, the built-in fits and the relations. Nothing here is animated."""

import json
from dataclasses import replace

import numpy as np
import pytest

from mammos_blender import PopulateError, Step
from mammos_blender.actions.use.behaviors.format import read_repertoire, write_repertoire
from mammos_blender.actions.use.behaviors.kinds import KINDS, Fitting
from mammos_blender.actions.use.behaviors.props import find_props
from mammos_blender.actions.use.behaviors.rigid import moved, transformed
from mammos_blender.actions.use.doors.door import door_of
from mammos_blender.actions.use.story import prepare
from tests.support.rooms import join, room, table
from tests.support.things import block, cast_of, cylinder, leaf, scene_of, stand, two_rooms, use

KEY = {"time": 1, "hand": [0, 0, 1], "along": [0, 1, 0], "palm": [0, 0, -1]}


@pytest.fixture(scope="module")
def office():
    return scene_of(
        Room=room(),
        Card=(block((0.1, 0.15, 0.002), (0, 0, 0.75)), "card"),
        Hammer=(join(block((0.3, 0.03, 0.03), (1, 0, 0.75)), block((0.03, 0.11, 0.03), (1.14, 0, 0.75))), "hammer"),
        Mailbox=(block((0.4, 0.3, 1.3), (0, 2.3, 0)), "mailbox"),
        Bin=(cylinder(0.15, 0.5, (2, 2, 0)), "bin"),
        Wood=(block((0.4, 0.1, 0.1), (-2, 0, 0.75)), "workpiece"),
        Drawer=(block((0.5, 0.4, 0.15), (-2, 2.3, 0.7)), "drawer"),
    )


def chosen(geometry, **people):
    return [behavior.name for behavior in prepare(geometry, cast_of(**people)).order.values() if behavior]


@pytest.mark.parametrize("kind", [kind for kind, *_ in KINDS])
def test_every_built_in_fits_a_plain_box_and_survives_writing(kind):
    size = (0.8, 0.04, 2.0) if kind in ("hinged", "sliding") else (0.2, 0.08, 0.05)
    text = scene_of(Room=room(), Thing=(block(size, heading=0.4), kind)).things[1].behaviors
    assert json.loads(write_repertoire(repertoire := read_repertoire(text, "it"))) == json.loads(text)
    assert repertoire.behaviors and json.loads(text)["version"] == 1


@pytest.mark.parametrize(
    ("behavior", "words"),
    [
        ({"keys": [KEY]}, 'behavior 1: "name" is missing'),
        ({"name": "a", "keys": [KEY | {"grip": "claw"}]}, 'a, key 1: unknown grip "claw".* Use one of point'),
        ({"name": "a", "keys": [KEY | {"hand": [0, 1]}]}, "Give three numbers"),
        ({"name": "a", "keys": [KEY | {"time": float("nan")}]}, '"time" holds NaN'),
        ({"name": "a", "keys": [KEY, KEY | {"time": 0.5}]}, "times that rise"),
        ({"name": "a", "keys": [KEY | {"palm": [0, 2, 0]}]}, "two different directions"),
        ({"name": "a", "keys": [KEY | {"event": "drop"}]}, "not held"),
        ({"name": "a", "keys": [KEY], "colour": 1}, 'unknown key "colour"'),
        ({"name": "a"}, "no key"),
    ],
)
def test_a_fault_in_a_file_is_named(behavior, words):
    with pytest.raises(PopulateError, match=f"of lamp.json cannot be read.*{words}"):
        read_repertoire(json.dumps({"version": 1, "behaviors": [behavior]}), "lamp.json")


def test_a_newer_format_asks_for_an_update():
    with pytest.raises(PopulateError, match=r"version 2 is unknown.* update the add-on"):
        read_repertoire('{"version": 2, "manners": []}', "it")


@pytest.mark.parametrize("scale", [(1, 1, 1), (1.2, 1.2, 0.9), (-1, 1, 1)])
def test_an_open_handle_follows_a_door_that_is_moved_scaled_or_mirrored(scale):
    prop = find_props(scene_of(Room=two_rooms(), Door=(leaf(), "hinged")))["Door"]
    matrix = np.array([[0, -1, 0, 5], [1, 0, 0, 2], [0, 0, 1, 1], [0, 0, 0, 1.0]]) @ np.diag([*scale, 1])
    behaviors = tuple(transformed(each, matrix) for each in prop.repertoire.behaviors)
    geometry = replace(prop.geometry, vertices=moved(matrix, prop.geometry.vertices))
    before = door_of(prop)
    after = door_of(replace(prop, repertoire=replace(prop.repertoire, behaviors=behaviors), geometry=geometry))
    assert moved(after.offsets(1), after.handle) == pytest.approx(moved(matrix @ before.offsets(1), before.handle))


def test_a_door_is_hinged_opposite_its_handle_and_swings_where_there_is_room():
    for side in (-1, 1):
        parts = join(two_rooms(), block((0.4, 0.8, 1.0), (0.5 * side, 0, 0)))
        door = door_of(find_props(scene_of(Room=parts, Door=(leaf(), "hinged")))["Door"])
        assert door.opening.pivot[1] == pytest.approx(-0.44)
        assert door.normal == pytest.approx((-side, 0, 0))
        assert np.degrees(np.linalg.norm(door.turn)) == pytest.approx(92)
    door = door_of(find_props(scene_of(Room=two_rooms(), Door=(leaf(), "hinged", Fitting(other_edge=True))))["Door"])
    assert door.opening.pivot[1] == pytest.approx(0.44)


def test_a_switch_faces_the_room_and_a_keyboard_the_edge_of_its_desk():
    props = find_props(
        scene_of(
            Room=join(room(), table()),
            Switch=(block((0.08, 0.02, 0.08), (1, -2.49, 1.2)), "switch"),
            Keys=(block((0.36, 0.13, 0.02), (0, 0.25, 0.75)), "keyboard"),
        )
    )
    assert props["Switch"].repertoire.behaviors[0].keys[1].hand == pytest.approx((1, -2.48, 1.24))
    assert props["Keys"].repertoire.behaviors[0].stand[1] > 0.6


def test_a_shape_that_will_not_do_is_refused():
    with pytest.raises(PopulateError, match=r'"Sofa" does not fit\. It is 2\.00 m long'):
        scene_of(Room=room(), Sofa=(block((2, 1, 1)), "portable"))
    with pytest.raises(PopulateError, match="no upright leaf"):
        scene_of(Room=room(), Crate=(block((1, 1, 1)), "hinged"))


def test_what_is_held_decides_what_an_object_offers(office):
    assert chosen(office, A=[use("Mailbox"), use("Bin")]) == ["check the collection time", "look in"]
    assert chosen(office, A=[use("Card"), use("Card"), use("Mailbox")]) == ["pick up", "read", "post"]
    assert chosen(office, A=[use("Card"), use("Bin"), use("Bin")]) == ["pick up", "throw away", "look in"]
    assert chosen(office, A=[use("Hammer"), use("Wood"), use("Mailbox")])[1:] == ["strike", "check the collection time"]
    assert chosen(office, A=[use("Drawer")] * 3) == ["open", "close", "open"]


def test_a_step_waits_for_the_one_that_makes_it_valid(office):
    first = [stand(0), stand(1), use("Card", "pick up")]
    second = [use("Card"), stand(0, seconds=60), use("Card", "put down")]
    assert chosen(office, A=first, B=second) == ["pick up", "put down", "pick up"]
    giving = [use("Card"), use("Card", "hand over", interaction=1)]
    assert chosen(office, A=giving, B=[Step("sit", 1), use("Mailbox")]) == ["pick up", "hand over", "post"]


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ([use("Mailbox", "post")], r'step 1 \(use\): "post" at "Mailbox" needs "Card" in the hand'),
        ([use("Card"), use("Wood")], 'step 2.*needs "Hammer" in the hand'),
        ([use("Card", "read")], 'needs "Card" in the hand'),
        ([use("Card"), use("Card", "post")], 'Point this step at "Mailbox"'),
        ([use("Card"), use("Hammer")], 'the hand that holds "Card"'),
        ([use("Card"), use("Bin"), use("Card")], '"Card" is already in "Bin"'),
        ([use("Card"), use("Card", "hand over")], "needs a partner"),
        ([use("Drawer", "close")], "it is shut"),
        ([use("Bin", "kick")], 'Ask for "throw away" or "look in"'),
        ([use("Room")], '"Room" has no behaviour'),
        ([use("Ghost")], 'no object "Ghost"'),
    ],
)
def test_an_invalid_cast_says_what_is_missing(office, steps, words):
    with pytest.raises(PopulateError, match=words):
        prepare(office, cast_of(A=steps))


def test_nobody_takes_what_another_keeps_or_what_cannot_be_keyed(office):
    with pytest.raises(PopulateError, match=r'B, step 1.*A holds "Card"'):
        prepare(office, cast_of(A=[use("Card")], B=[use("Card")]))
    fixed = replace(office, things=tuple(replace(thing, movable=False) for thing in office.things))
    with pytest.raises(PopulateError, match='"Card" cannot be given keyframes'):
        prepare(fixed, cast_of(A=[use("Card")]))
