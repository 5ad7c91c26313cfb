"""Cast files as people type them, and the casts that nobody could play."""

import json
from pathlib import Path

import pytest

from mammos_blender import Cast, Person, PopulateError, Step, read_cast
from mammos_blender.cast.json_files import cast_text
from mammos_blender.cast.rules import check_cast

TEXT = """{"version": 1, "people": [
  {"name": "Zoë", "steps": [{"action": "stand", "at": [1, 2.5, 0]}, {"action": "sit", "interaction": 1, "seconds": 6}]},
  {"name": "Guest", "steps": [{"action": "lie", "interaction": 0}, {"action": "sit", "interaction": 1}]}]}"""
CAST = Cast(
    (
        Person("Zoë", (Step("stand", at=(1, 2.5, 0)), Step("sit", 1, 6))),
        Person("Guest", (Step("lie"), Step("sit", 1))),
    )
)


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "cast.json").write_bytes(text.encode(encoding))
        return read_cast(tmp_path / "cast.json")

    return read


def meetings(**ids):
    return Cast(tuple(Person(name, tuple(Step("stand", each) for each in own)) for name, own in ids.items()))


def fault(function, *args):
    with pytest.raises(PopulateError) as caught:
        function(*args)
    return str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_cast_is_read_however_it_was_saved(read, encoding):
    assert read(TEXT.replace("\n", "\r\n"), encoding) == CAST


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"action": "sit"', '"Action": " SIT"'),
        ('"seconds": 6', '"seconds": "6.0"'),
        ("[1, 2.5, 0]", '["1", "2.5", 0.0]'),
        ('"interaction": 1', '"interaction": "1"'),
        ('"interaction": 1', '"interaction": 1.0'),
        ('"interaction": 0', '"interaction": null, "at": null, "seconds": null'),
        ('"version": 1', '"version": "1"'),
        ('"version": 1, ', ""),
    ],
)
def test_other_spellings_mean_the_same(read, old, new):
    assert old in TEXT
    assert read(TEXT.replace(old, new)) == CAST


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"seconds"', '"secnds"', 'Zoë, step 2: unknown key "secnds". Did you mean "seconds"?'),
        ('"lie"', '"lay"', 'Guest, step 1: unknown action "lay". Did you mean "lean" or "lie"?'),
        ('"lie"', '"dance"', "Use one of stand, sit, lie, use, climb, lean."),
        ('"lie"', '["lie"]', 'unknown action ["lie"]'),
        ('"lie"', '"climb"', "Guest, step 1 (climb): it names no object"),
        ('"lie"', '"lie", "object": "Bed"', '"object" goes only with use and climb. Remove it, or write face'),
        ('"lie"', '"lie", "via": [1, 2, 0]', "a first step is held from the start, so it cannot have via"),
        ('"lie"', '"lie", "offstage": "True"', '"offstage" goes only with stand. Remove it'),
        ('"lie"', '"lean", "offstage": true', '"offstage" goes only with stand'),
        ('"lie"', '"lie", "clip": "a.bvh"', '(lie): "clip" goes only with stand and sit'),
        ('"lie"', '"stand", "offstage": true, "clip": "Rig"', "an offstage step is a plain stand"),
        ('"lie"', '"climb", "object": "A", "at": [0, 0, 0]', "with stand, sit, lie, use and lean. Remove it, and turn"),
        ('"lie"', '"stand", "offstage": 1', "an offstage step needs a pin"),
        ('"lie"', '"lie", "look_at": "Guest"', "they cannot look at themselves"),
        ('"lie"', '"lie", "lookat": "Zoë"', 'Did you mean "look_at"?'),
        ('"lie"', '"lie", "face": "Zoë"', "face names the person Zoë"),
        ('"Guest"', '"Guest", "pace": 3', 'Guest: "pace" is 3. Give a number from 0.6 to 1.4.'),
        ('"Guest"', '"Guest", "locked": "maybe"', '"locked" is "maybe". Give true or false.'),
        ('"Guest"', '"Guest", "style": "sadd"', 'Did you mean "sad"?'),
        ('"Guest"', '"Guest", "appearance": {"hight": 2}', 'Guest: appearance: unknown key "hight"'),
        (
            '"Guest"',
            '"Guest", "appearance": {"height": 180}',
            'Guest: "height" is 180. Give a number from 0.85 to 2.05, in metres.',
        ),
        ('"version": 1', '"shot": {"frames": 0}', 'The shot: "frames" is 0'),
        ('"version": 1', '"events": {"pushes": [{"frame": 9}]}', 'events, push 1: "direction" is missing'),
        ('"version": 1', '"events": {"pushes": [{"frame": 9, "direction": [1, 0, 0], "person": "Gest"}]}', "Guest"),
        ('"version": 1', '"events": {"hazards": [{"object": "Ball", "protect": ["toe"]}]}', "Use one of head"),
        ('"action": "lie", ', "", 'Guest, step 1: "action" is missing'),
        ('"people"', '"peeple"', 'Did you mean "people"?'),
        ('"name": "Guest"', '"nmae": "Guest"', 'person 2: unknown key "nmae". Did you mean "name"?'),
        ('"name": "Guest", ', "", 'person 2: "name" is missing'),
        ('"Guest"', '" "', "Person 2 has the name ' '"),
        ('"Guest"', '"\\ud800"', "Person 2 has the name '\\ud800'"),
        ('"Guest"', '"Zoë"', '2 people are named "Zoë"'),
        ('"version": 1', '"lights": [], "version": 2', "version 2 is unknown"),
        (": 6", ": -1", 'Zoë, step 2 (sit): "seconds" is -1. Give a number from 0 to 1800.'),
        (": 6", ": NaN", 'Zoë, step 2: "seconds" holds NaN'),
        (": 6", ": 1e999", '"seconds" holds Infinity'),
        (": 6", ": true", '"seconds" holds true'),
        (": 6", ': "6,5"', "with a point for decimals"),
        (": 6", ': 6, "Seconds": 7', '"seconds" is given twice'),
        (": 6", ": 6,", "not valid JSON at line 2"),
        ("2.5", "NaN", 'Zoë, step 1: "at" holds NaN'),
        ("2.5, ", "", "Give three numbers"),
        ('"interaction": 0', '"interaction": -2', '"interaction" is -2'),
        ('"interaction": 0', '"interaction": 1.5', "Give a whole number"),
        ('{"action": "lie", "interaction": 0}', '"lie"', 'Guest, step 1: found "lie" where an object belongs'),
    ],
)
def test_a_fault_is_named_with_its_place(read, old, new, message):
    assert old in TEXT
    assert message in fault(read, TEXT.replace(old, new))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not valid JSON at line 1"),
        ("[]", "where an object belongs"),
        ("[" * 100_000, "nested too deeply"),
        ('{"people": {}}', '"people" is an object'),
        ('{"people": []}', "no people"),
        (json.dumps({"people": [{"name": "A", "steps": []}]}), "A has no steps"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_no_cast_is_refused(read, text, message):
    assert message in fault(read, text)


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (Step("dance"), '(dance): "action" is "dance". Use one of stand'),
        (Step("stand", seconds=float("nan")), '"seconds" is nan'),
        (Step("stand", at=(1, float("inf"), 0)), '"at" is (1, inf, 0). Give x, y and z'),
        (Step("stand", face=(1, 2)), '"face" is (1, 2). Give x, y and z'),
        (Step("stand", via=((0, 0, 0),) * 21), '"via" has 21 items, and the limit is 20'),
        (Step("stand", clip=Path("a.bvh")), '"clip" is a.bvh. Give it as text'),
    ],
)
def test_a_cast_made_in_python_is_held_to_the_same_keys(step, message):
    assert message in fault(check_cast, Cast((Person("A", (Step("stand"), step)),)))


def test_the_text_of_a_cast_stays_what_extras_have_stored_a_digest_of():
    person = Person("É", (Step("sit", 2, 0.1, (1 / 3, 2.0, 0)),), pace=1.0, take=1)
    step = {"action": "sit", "interaction": 2, "seconds": 0.1, "at": [1 / 3, 2.0, 0]}
    wanted = {"version": 1, "people": [{"name": "É", "steps": [step], "take": 1}]}
    assert cast_text(Cast((person,))) == json.dumps(wanted, indent=2, ensure_ascii=False) + "\n"


@pytest.mark.parametrize("written", ["takes/a.BVH", "takes\\\\a.BVH"])
def test_a_clips_path_starts_at_the_cast_file(read, tmp_path, written):
    cast = read(TEXT.replace('"seconds": 6', f'"clip": "{written}"').replace('"lie"', '"stand", "clip": "Rig"'))
    assert (cast.people[0].steps[1].clip, cast.people[1].steps[0].clip) == (str(tmp_path / "takes" / "a.BVH"), "Rig")


def test_a_legacy_encoding_is_not_guessed(read):
    assert "Save it as JSON in UTF-8" in fault(read, TEXT, "cp1252")


def test_an_interaction_needs_two_to_six_different_people():
    assert "B, step 2 (stand): nobody else has interaction 7" in fault(check_cast, meetings(A=[1], B=[1, 7]))
    assert "A, step 3 (stand): interaction 1 is already used" in fault(check_cast, meetings(A=[1, 0, 1], B=[1]))
    check_cast(meetings(**dict.fromkeys("ABCDEF", (1,))))
    assert "G, step 1 (stand): interaction 1 has 7" in fault(check_cast, meetings(**dict.fromkeys("ABCDEFG", (1,))))


def test_a_ring_of_people_waiting_for_each_other_is_spelt_out():
    message = fault(check_cast, meetings(A=[0, 1, 0, 2], B=[2, 3], C=[3, 1], D=[1]))
    assert message.startswith("A, step 2 (stand): people would wait for each other forever")
    for link in ("A has interaction 1 (step 2) before 2", "B has interaction 2", "C has interaction 3"):
        assert link in message
    assert "D has" not in message
    assert "forever" in fault(check_cast, meetings(A=[1, 2], B=[2, 1]))
    check_cast(meetings(A=[1, 2], B=[2, 3], C=[1, 3]))


def test_limits_are_stated():
    def crowd(people, *seconds):
        return Cast(tuple(Person(f"P{n}", tuple(Step("stand", seconds=s) for s in seconds)) for n in range(people)))

    check_cast(crowd(250, 60))
    check_cast(crowd(1, 900, 900))
    assert "251 people, and the limit is 250" in fault(check_cast, crowd(251, 1))
    assert "5200 steps in all, and the limit is 5000" in fault(check_cast, crowd(26, *[0] * 200))
    assert "201 steps, and the limit is 200" in fault(check_cast, crowd(1, *[1] * 201))
    assert "last 1801 seconds, and the limit for a cast of 1 is 1800" in fault(check_cast, crowd(1, 900, 901))
    assert "the limit for a cast of 100 is 300" in fault(check_cast, crowd(100, 301))
