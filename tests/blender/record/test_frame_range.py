"""A frame range that the artist set stays theirs."""

import bpy
import pytest

import mammos_blender
from mammos_blender import Cast, Person, Step
from mammos_blender.blender.record import result
from mammos_blender.core.numeric import length
from tests.support import rooms
from tests.support.sketches import sketch
from tests.support.stage import add_mesh, joint_positions, keys

pytestmark = pytest.mark.usefixtures("addon")


def frames():
    return bpy.context.scene.frame_start, bpy.context.scene.frame_end


def after(**story):
    report = sketch("Ada", **story)
    assert (report.frame_start, report.frame_end) == frames()
    return frames()


def test_blenders_range_and_ours_are_fitted_to_the_story_and_given_back(scene):
    assert [after(frames=61), after(frames=31), after(start=11)] == [(1, 49), (1, 25), (11, 35)]
    result.clear(scene)
    assert frames() == (1, 250)


def test_their_range_is_only_lengthened_unless_the_shot_has_a_length(scene):
    scene.frame_end = 40
    assert [after(frames=61), after(), after(length=30), after(), after(start=11)] == [
        *((1, 49), (1, 40), (1, 30), (1, 40), (1, 40))
    ]
    after(frames=61)
    result.clear(scene)
    assert frames() == (1, 40)


def test_a_range_that_they_set_after_a_populate_is_theirs_even_if_it_is_blenders(scene):
    after()
    scene.frame_end = 250
    assert after() == after() == (1, 250)
    scene.frame_end = 90
    result.clear(scene)
    assert frames() == (1, 90)


def test_people_go_on_living_to_its_end_and_a_lock_that_prevents_it_is_named(scene):
    add_mesh(rooms.room())
    scene.frame_end, ada = 200, Person("Ada", (Step("stand", seconds=1),), locked=True)
    report = mammos_blender.populate(Cast((ada,)))
    assert (report.frame_end, report.people[0].steps[0].end, report.warnings) == (200, 200, ())
    rig = scene.objects["Ada.rig"]
    assert max(rows[-1, 0] for rows in keys(rig).values()) == 200
    early, late = joint_positions(rig, [170, 200])
    assert length(late - early).max() > 1e-3
    scene.frame_end = 300
    report = mammos_blender.populate(Cast((ada,)))
    assert (report.frame_end, report.warnings) == (300, ("The keys of Ada end before the frame range. Unlock them.",))
