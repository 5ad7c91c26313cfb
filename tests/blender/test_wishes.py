"""What happens to carried things, and to wishes that concern somebody locked."""

from dataclasses import replace

import bpy
import pytest

import mammos_blender
from mammos_blender import Cast, Events, Hazard, Person, Push
from tests.support.rooms import box, room, table
from tests.support.stage import add_mesh
from tests.support.things import cylinder, stand, use

BO = Person("Bo", (stand(-2, -1.5, seconds=4),))


@pytest.fixture
def cup(scene, addon):
    add_mesh(room())
    add_mesh(table((0, 1.5)), "Table")
    cup = bpy.context.view_layer.objects.active = add_mesh(cylinder(0.035, 0.11, (0, 1.25, 0.75)), "Cup")
    add_mesh(cylinder(0.03, 0.005, (0, 1.25, 0.86)), "Lid").parent = cup
    bpy.ops.mammos.behavior_add(kind="cup")
    return cup


def test_a_carried_thing_leaves_with_its_carrier_until_clear(scene, cup):
    ann = Person("Ann", (stand(0), use("Cup"), stand(2, offstage=True, seconds=2)))
    (report,) = mammos_blender.populate(Cast((ann,))).people
    left, parts = report.steps[-1].start, (cup, *cup.children, scene.objects[report.armature].children[0])
    for frame, hidden in ((1, False), (left, False), (left + 1, True)):
        scene.frame_set(frame)
        assert [(part.hide_render, part.hide_viewport) for part in parts] == [(hidden, hidden)] * 3
    assert not mammos_blender.populate(Cast((replace(ann, locked=True), BO))).warnings
    bpy.ops.mammos.clear()
    assert not any(part.hide_render or part.hide_viewport or part.animation_data for part in parts[:2])


def test_a_locked_carrier_is_named_while_their_thing_is_elsewhere(cup):
    ann = Person("Ann", (stand(0), use("Cup")))
    mammos_blender.populate(Cast((ann, BO)))
    cup.location.x, locked = 0.5, Cast((replace(ann, locked=True), BO))
    (warning,) = mammos_blender.populate(locked).warnings
    assert warning.startswith('Ann is locked, and handles "Cup" where it no longer is')
    cup.location.x = 0
    assert not mammos_blender.populate(locked).warnings


@pytest.mark.parametrize("aim", [{"person": "Bo"}, {"at": (-2, -1.5, 1.3)}])
def test_a_locked_person_is_named_for_a_push_that_their_keys_lack(scene, addon, aim):
    add_mesh(room())
    push, ann, bo = Push(20, (1, 0, 0), 60, **aim), Person("Ann", (stand(2),)), replace(BO, locked=True)
    mammos_blender.populate(Cast((ann, BO), events=Events((push,))))
    assert not mammos_blender.populate(Cast((ann, bo), events=Events((push,)))).warnings
    for people in ((ann, bo), (bo,)):
        (warning,) = mammos_blender.populate(Cast(people, events=Events((replace(push, frame=40),)))).warnings
        assert warning.startswith("Bo is locked, and keeps their keys in spite of the push at frame 40")


def test_a_locked_person_is_named_when_a_new_hazard_hits_them(scene, addon):
    add_mesh(room())
    mammos_blender.populate(Cast((BO,)))
    ball = add_mesh(box((-0.2, -0.2, -0.2), (0.2, 0.2, 0.2)), "Ball")
    for frame, ball.location in ((20, (2, -1.5, 1.3)), (60, (-2, -1.5, 1.3))):
        ball.keyframe_insert("location", frame=frame)
    cast = Cast((replace(BO, locked=True),), events=Events(hazards=(Hazard("Ball"),)))
    (warning,) = mammos_blender.populate(cast).warnings
    assert warning.startswith('Bo is locked, and is hit by "Ball" at frame 5')
