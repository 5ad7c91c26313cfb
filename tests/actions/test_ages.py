"""Children and the old."""

from functools import cache

import numpy as np
import pytest

from mammos_blender import Appearance, Cast, Person, PopulateError, Step
from mammos_blender.body.figure.dressing import cast_figures
from mammos_blender.body.kinematics import forward
from mammos_blender.body.skeleton import JOINT, pair
from mammos_blender.body.wardrobe.piece import Stuff
from mammos_blender.cast.rules import check_cast
from mammos_blender.core.numeric import frames, length
from mammos_blender.job.settings import Settings
from mammos_blender.pipeline import perform
from tests.support import rooms
from tests.support.diners import STAND, objects, with_arms
from tests.support.perches import stool
from tests.support.strollers import sharpest

SCENES = {
    "sit": rooms.join(rooms.room(), rooms.sofa()),
    "lie": rooms.lounge(),
    "eat": objects(
        {"Room": rooms.room(), "Table": rooms.table((0.45, 0), length=0.9, width=2.4), "Chair": with_arms((-0.1, 0))}
    ),
}


def person(age, *steps, name="Kim", **more):
    return Person(name, steps or (STAND,), appearance=Appearance(age=age, sex="female"), **more)


def held(role, step):
    return forward(role.figure.body.rest, role.motion[slice(*map(frames, role.holds[step]))])


@pytest.mark.parametrize("doing", SCENES)
def test_a_small_child_gets_up_on_to_furniture_and_its_feet_leave_the_floor(doing):
    step = Step("sit", activity="eat", seconds=3) if doing == "eat" else Step(doing, seconds=1)
    performance = perform(SCENES[doing], Cast((person(6, STAND, step, STAND),)), Settings())
    [role] = performance.roles
    at = held(role, 1).positions
    assert not performance.warnings and sharpest(role.figure.body.rest, role.motion) < 50
    assert at[:, 0, 2].min() > 0.45 and at[:, pair("ankle"), 2].min() > 0.15
    if doing == "eat":
        assert -0.35 < at[:, 0, 0].mean() < -0.1
        assert performance.movements[0].offsets[-1] == pytest.approx(np.eye(4), abs=1e-3)


def test_a_seat_out_of_a_childs_reach_is_refused_for_that():
    scene = rooms.join(rooms.room(), stool())
    with pytest.raises(PopulateError, match=r"m high, and this person's hips only 0\.5"):
        perform(scene, Cast((person(4, STAND, Step("sit")),)), Settings())


def test_a_child_looks_up_at_an_adult_and_keeps_near_them():
    steps = Step("stand", seconds=1), Step("stand", 1, seconds=4)
    cast = Cast((person(35, *steps, name="Pat"), person(5, *steps)))
    roles = perform(rooms.room(14, 10), cast, Settings()).roles
    down, up = (np.median(-held(role, 1).orientations[:, JOINT["left_eye_smplhf"], 2, 1]) for role in roles)
    assert down < -0.3 < 0.3 < up
    assert length(roles[0].motion.pelvis[0] - roles[1].motion.pelvis[0]) < 3.2


@cache
def walker(age):
    steps = Step("stand", seconds=0.5, at=(-4, 0, 0)), Step("stand", seconds=0.5, at=(4, 0, 0))
    role = perform(rooms.room(12, 6), Cast((person(age, *steps),)), Settings()).roles[0]
    at = forward(
        role.figure.body.rest, role.motion[frames(role.holds[0][1] + 2) : frames(role.holds[1][0] - 2)]
    ).positions
    stride = np.subtract(*at[:, pair("ankle"), 0].T)
    speed, steps = np.ptp(at[:, 0, 0]) / len(at), (np.diff(np.sign(stride)) != 0).sum() / len(at)
    return {"speed": speed, "cadence": steps, "stoop": (at[:, JOINT["neck"], 0] - at[:, 0, 0]).mean()}


def test_a_child_takes_quick_steps_and_the_old_go_slowly_with_a_stoop():
    child, adult, old = map(walker, (5, 30, 88))
    assert child["cadence"] > 1.1 * adult["cadence"] and child["speed"] < adult["speed"]
    assert old["speed"] < 0.8 * adult["speed"] and old["stoop"] > adult["stoop"] + 0.02


def test_age_shapes_the_body_and_the_elderly_style_greys_the_hair():
    people = [person(4), person(30, name="A"), person(None, name="B", style="elderly")]
    child, adult, old = cast_figures(people, Settings().casting, Settings().seeds)
    heads = [1 - each.body.rest[JOINT["neck"], 2] / each.mesh.points[:, 2].max() for each in (child, adult)]
    assert 0.93 < child.mesh.points[:, 2].max() < 1.12 and heads[0] > 1.1 * heads[1]
    assert old.colours[Stuff.HAIR].min() > 0.3 > adult.colours[Stuff.HAIR].max()


@pytest.mark.parametrize(
    ("looks", "message"),
    [
        ({"age": 3}, "from 4 to 90"),
        ({"height": 1.2}, "1.45 to 2.05, in metres, or a child's age"),
        ({"age": 6, "height": 1.8}, "at the age of 6. Give 0.92 to 1.38"),
        ({"top": "dress", "trousers": "slim"}, "a dress does not go with"),
    ],
)
def test_looks_that_cannot_be_are_refused(looks, message):
    with pytest.raises(PopulateError, match=message):
        check_cast(Cast((Person("Kim", (STAND,), appearance=Appearance(**looks)),)))
