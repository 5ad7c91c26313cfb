"""The sidebar follows the selection, deletes a character whole, and keeps tweaks with their steps."""

import bpy
import pytest

import mammos_blender
from mammos_blender import Cast, Person, Step
from mammos_blender.blender.bake.keyframes import curves_of
from mammos_blender.blender.data import stored_traces
from mammos_blender.blender.ui.panels.main_panels import fault_in
from mammos_blender.blender.ui.timeline_overlay import bars_of
from tests.support import rooms
from tests.support.stage import add_mesh, inventory, keys, tag

pytestmark = pytest.mark.usefixtures("addon")

ADA = Person("Ada", (Step("stand", at=(-2, 0, 0)), Step("stand", 1, 2, at=(0, 0, 0))))
BEN = Person("Ben", (Step("stand", at=(2, 1.5, 0)), Step("stand", 1, 2, at=(1, 0, 0))))


def populated(*people):
    add_mesh(rooms.room())
    tag(Cast(people))
    return mammos_blender.populate()


def activate(name):
    bpy.context.view_layer.objects.active = bpy.data.objects[name]


@pytest.mark.parametrize("clicked", ["Ben.rig", "Ben.body"])
def test_a_body_or_a_rig_stands_for_its_character(scene, clicked):
    report = populated(ADA, BEN)
    activate(clicked)
    assert bpy.types.MAMMOS_PT_character.poll(bpy.context) and bpy.ops.mammos.transfer_style.poll()
    assert not bpy.ops.mammos.event_role.poll()
    bpy.ops.mammos.step_jump(index=1)
    assert scene.frame_current == report.people[1].steps[1].start
    bpy.ops.mammos.step_add()
    assert [len(bpy.data.objects[name].mammos.steps) for name in ("Ada", "Ben")] == [2, 3]


def test_deleting_a_character_leaves_nothing_of_them_and_the_others_as_they_were(scene):
    populated(ADA, BEN)
    before = keys(bpy.data.objects["Ada.rig"])
    activate("Ben.body")
    bpy.ops.mammos.character_delete()
    assert "Ben" not in str(inventory()) + str([marker.name for marker in scene.timeline_markers])
    assert bpy.data.objects["Ada"].mammos.steps[1].interaction == 0 and fault_in(bpy.context) is None
    assert str(keys(bpy.data.objects["Ada.rig"])) == str(before)
    activate("Ada")
    bpy.ops.mammos.character_delete()
    assert list(bpy.data.objects.keys()) == ["Room"] and not bpy.data.actions


def test_a_deleted_empty_leaves_no_error_behind():
    populated(ADA, BEN)
    bpy.data.objects.remove(bpy.data.objects["Ben"])
    for _ in range(2):
        assert [step.interaction for step in mammos_blender.populate().people[0].steps] == [None, None]
    assert "Ben.rig" not in bpy.data.objects


def test_the_style_menu_stores_the_styles_name():
    tag(Cast((ADA,)))
    character = bpy.data.objects["Ada"].mammos
    character.style_menu = "sad"
    assert (character.style, character.style_menu) == ("sad", "sad")
    character.style_menu = "any"
    assert character.style == ""


def test_tweaks_follow_their_step(scene):
    start = populated(ADA, BEN).people[0].steps[1].start
    activate("Ada.rig")
    bpy.ops.mammos.tweaks_add()
    rig = bpy.data.objects["Ada.rig"]
    for frame in (10, start + 12):
        rig.pose.bones["head"].keyframe_insert("location", index=0, frame=frame)
    bpy.data.objects["Ada"].mammos.steps[0].leave_at = 200
    later = mammos_blender.populate().people[0].steps[1].start
    (curve,) = curves_of(bpy.data.objects["Ada.rig"].animation_data.action)
    assert later > start + 48 and [key.co.x for key in curve.keyframe_points] == [10, later + 12]


def test_a_reroll_takes_along_whoever_shakes_hands_and_a_lock_is_refused():
    populated(ADA, BEN)
    bpy.data.objects["Ada"].mammos.steps[1].greeting = "handshake"
    activate("Ben")
    bpy.ops.mammos.reroll()
    assert bpy.context.scene["mammos_warnings"] == ""
    bpy.data.objects["Ada"].mammos.locked = True
    assert "shake hands or walk together with Ada, who is locked" in str(fault_in(bpy.context))


def test_the_timeline_has_a_bar_for_each_hold_and_room_for_whoever_is_selected(scene):
    report = populated(ADA, BEN)
    people, talk = [each.report for each in stored_traces.recall(scene).values()], report.people[1].steps[1]
    bars = [(bar.row, bar.start, bar.end, bar.text) for bar in bars_of(people, 1, "Ben")]
    assert len(bars) == 3 and bars[-1] == (0, talk.start, talk.end, "Ben: stand with Ada")
    assert stored_traces.recall(scene)["Ben"].facts["looks"].split(",")[0] in ("Male", "Female")
