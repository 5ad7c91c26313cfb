"""The check of finished motion finds what a viewer would, and the solver mends it or names it."""

from dataclasses import replace

import numpy as np
import pytest

from mammos_blender import Cast, Person, Step, pipeline
from mammos_blender.body.ik import ARMS, reach
from mammos_blender.body.kinematics import forward
from mammos_blender.body.ranges import RANGES, within_range
from mammos_blender.body.rotations import about
from mammos_blender.body.skeleton import JOINT, pair
from mammos_blender.contact.capsules import through_self
from mammos_blender.contact.scenery import scenery_of
from mammos_blender.contact.still_body import carried_by, some_skin
from mammos_blender.core.numeric import UP
from mammos_blender.job.performance import Movement
from mammos_blender.job.settings import Settings
from mammos_blender.motion import animate
from mammos_blender.motion.flaws import Flaw, flaws_of
from mammos_blender.scene.survey import survey
from tests.support import rooms
from tests.support.diners import objects
from tests.support.talkers import anchor, figure, staying

BODY, COUNT, SPOILT = figure(0).body, 60, slice(20, 41)


def person(action="stand", x=0.0, name="Ann"):
    way, motion = staying(anchor(0, action, x, 0, -90), COUNT)
    return replace(way, name=name), motion


def found(*people, geometry=None, movements=()):
    ways, motions = zip(*people, strict=True)
    around = scenery_of(survey(geometry or rooms.room()), movements, COUNT)
    return [(flaw.who, flaw.frames, flaw.what) for flaw in flaws_of([BODY] * len(ways), motions, ways, around)]


def test_people_who_stand_side_by_side_have_none():
    assert found(person(), person(x=0.7)) == []


@pytest.mark.parametrize(("size", "through"), [(1.0, True), (0.6, False)])
def test_five_centimetres_between_the_shins_is_room_enough_for_a_child(size, through):
    joints = size * BODY.rest
    joints[pair("knee") + pair("ankle"), 0] = (0.06, -0.06, 0.025, -0.025)
    assert through_self(joints[None]).any() == through


def test_an_arm_through_the_trunk():
    way, motion = person()
    chest = forward(BODY.rest, motion[0]).positions[JOINT["spine2"]]
    motion.paste(SPOILT, reach(BODY.rest, motion[SPOILT], ARMS[0], chest))
    assert (0, range(20, 41), "has the left forearm through the trunk") in found((way, motion))


@pytest.mark.parametrize(
    ("joint", "axis", "degrees", "name"),
    [
        ("head", UP, 120, "neck"),
        ("right_knee", (1, 0, 0), -30, "right knee"),
        ("left_shoulder", UP, 110, "left shoulder"),
    ],
)
def test_a_joint_beyond_its_range(joint, axis, degrees, name):
    way, motion = person()
    motion.rotations[SPOILT, JOINT[joint]] = about(axis, np.radians(degrees))
    assert found((way, motion)) == [(0, range(20, 41), f"turns the {name} further than anybody can")]


def test_a_wrist_is_drawn_back_smoothly_and_only_near_its_limit():
    motion, wished = person()[1], np.linspace(0, 140, COUNT)
    motion.rotations[:, JOINT["right_wrist"]] = about((0, 1, 0), np.radians(wished))
    bends = 100 + RANGES["right wrist"].excess(forward(BODY.rest, within_range(motion)).orientations)
    assert bends[wished < 85] == pytest.approx(wished[wished < 85], abs=1e-4)
    assert 95 < bends.max() < 96 and np.abs(np.diff(bends, 2)).max() < 0.5


def test_furniture_counts_where_it_is_in_each_frame():
    geometry, offsets = objects({"Room": rooms.room(), "Table": rooms.table((2, 0))}), np.tile(np.eye(4), (22, 1, 1))
    offsets[:21, 0, 3] = -2
    flaws = found(person(), geometry=geometry, movements=[Movement("Table", 0, 20, offsets)])
    assert (0, range(20, 41), "has the left thigh through the scenery") in flaws
    assert {frames for _, frames, _ in flaws} == {range(20, 41)}


def test_two_people_in_each_other_unless_one_is_offstage():
    way, motion = person(x=0.7, name="Bo")
    motion.pelvis[SPOILT, 0] = 0.3
    assert found(person(), (way, motion)) == [(0, range(20, 41), "runs into Bo")]
    (visit,) = way.visits
    hidden = replace(visit, end=50, leave=50, step=Step("stand", offstage=True))
    assert found(person(), (replace(way, visits=(hidden, visit)), motion)) == []


@pytest.mark.parametrize(("gap", "flaws"), [(0.005, []), (0.036, [(0, range(COUNT), "hovers over the seat")])])
def test_a_sitter_who_hovers(gap, flaws):
    way, motion = person("sit")
    lowest = some_skin(BODY, forward(BODY.rest, motion[0]), carried_by(BODY, "pelvis", "hip"))[:, 2].min()
    seat = rooms.box((-0.3, -0.25, 0), (0.3, 0.3, lowest - gap))
    assert found((way, motion), geometry=rooms.join(rooms.room(), seat)) == flaws


@pytest.mark.parametrize("lengths", [(20, 0), (20, 10, 30)])
def test_whoever_is_flawed_is_solved_again_and_the_best_is_kept(monkeypatch, lengths):
    tries = []

    def flawed(_, motions, *__):
        tries.append(motions)
        return [Flaw(1, range(30, 30 + count), "hovers over the seat") for count in [lengths[len(tries) - 1]] if count]

    monkeypatch.setattr(animate, "flaws_of", flawed)
    people = (Person(name, (Step("stand", at=(x, 0, 0), face=(x, 2, 0)),)) for name, x in (("Ann", -2), ("Bo", 2)))
    performance = pipeline.perform(rooms.room(), Cast(tuple(people)), Settings())
    assert len(tries) == len(lengths) and performance.roles[1].motion is tries[1][1]
    assert np.array_equal(tries[0][0].rotations, tries[1][0].rotations)
    assert not np.allclose(tries[0][1].rotations, tries[1][1].rotations, atol=0.01)
    warning = "Bo hovers over the seat from frame 31 to 40. Re-roll them, or give them more room there."
    assert performance.warnings == (warning,) * bool(lengths[1])
