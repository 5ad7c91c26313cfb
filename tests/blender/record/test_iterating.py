"""Locking, re-rolling and hand edits, through the operators."""

import bpy
import numpy as np
import pytest

import mammos_blender
from mammos_blender import Cast, Person, Step
from mammos_blender.blender import addon, blend_files
from mammos_blender.blender.data import stored_traces
from mammos_blender.blender.record import result
from mammos_blender.blender.ui import story_overlay
from mammos_blender.blender.ui.panels.main_panels import fault_in
from mammos_blender.body.skeleton import JOINT
from mammos_blender.core.numeric import length
from tests.support import rooms
from tests.support.stage import add_mesh, curves, inventory, joint_positions, keys, tag

pytestmark = pytest.mark.usefixtures("addon")

CAST = Cast(
    (
        Person('Ada "]\\', (Step("sit", seconds=1, at=(-1.2, -2, 0.42)), Step("stand", 1, 3))),
        Person("Bö.rig", (Step("stand", seconds=1), Step("stand", 1, 3))),
    )
)
ADA, BO = (person.name for person in CAST.people)


@pytest.fixture(scope="module")
def populated(tmp_path_factory):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    add_mesh(rooms.room())
    add_mesh(rooms.sofa((-1.2, -2.05), np.pi / 2), "Sofa")
    bpy.context.scene.timeline_markers.new("Mine", frame=3)
    with addon.registered():
        tag(CAST)
        report = mammos_blender.populate()
    blend_files.save_copy(path := tmp_path_factory.mktemp("iterating") / "room.blend")
    return path, report


@pytest.fixture
def first(populated, addon):
    blend_files.open_scene(populated[0])
    return populated[1]


def rig(name):
    return stored_traces.recall(bpy.context.scene)[name].rig


def same(one, other):
    return one.keys() == other.keys() and all(np.array_equal(one[key], other[key]) for key in one)


def lock(*names):
    for name in names:
        bpy.data.objects[name].mammos.locked = True


def test_a_reroll_changes_one_person_who_still_keeps_the_appointment(first):
    before, names = {name: keys(rig(name)) for name in (ADA, BO)}, inventory()
    talk = first.people[1].steps[1]
    met = joint_positions(rig(BO), [talk.start + 12])[0, 0]
    bpy.ops.mammos.character_select(name=BO)
    assert bpy.ops.mammos.reroll() == {"FINISHED"}
    assert (same(keys(rig(ADA)), before[ADA]), same(keys(rig(BO)), before[BO])) == (True, False)
    assert (inventory(), bpy.context.object.mammos.take, bpy.context.scene[result.WARNINGS]) == (names, 1, "")
    assert bpy.context.scene.frame_end == first.frame_end
    assert length(joint_positions(rig(BO), [talk.start + 12])[0, 0] - met) < 0.1
    ada, bo = (joint_positions(rig(name), range(1, first.frame_end, 4))[:, JOINT["pelvis"]] for name in (ADA, BO))
    assert length(ada - bo).min() > 0.55


def test_the_locked_stay_and_are_named_when_the_room_changes(first):
    lock(ADA, BO)
    before = keys(rig(ADA))
    assert mammos_blender.populate() == first
    bpy.data.objects["Sofa"].location.x += 2.4
    path = joint_positions(rig(BO), [first.people[1].steps[1].start])[0, 0]
    add_mesh(rooms.table(path[:2]), "Table")
    warnings = "\n".join(mammos_blender.populate().warnings)
    assert f"{ADA} is locked, and now has nothing to sit or lie on" in warnings
    assert f'{BO} is locked, and now collides with "Table"' in warnings
    assert same(keys(rig(ADA)), before)


def test_a_locked_person_is_taken_as_edited(first):
    lock(ADA, BO)
    rig(BO).location.x += 3 - joint_positions(rig(BO), [1])[0, 0, 0]
    assert f'{BO} is locked, and now collides with "Room"' in "\n".join(mammos_blender.populate().warnings)


def test_hand_edits_are_put_by_and_named(first):
    assert not result.edited(bpy.context.scene)
    curves(rig(BO))[0].keyframe_points[5].co.y += 0.01
    edited = keys(rig(BO))
    lock(ADA)
    (warning,) = mammos_blender.populate().warnings
    assert f"Your edits to the keys of {BO} were replaced" in warning
    kept = bpy.data.actions[f"{BO}.motion.edited"]
    assert kept.use_fake_user
    rig(BO).animation_data.action = kept
    rig(BO).animation_data.action_slot = kept.slots[0]
    assert same(keys(rig(BO)), edited)


def test_a_change_that_a_lock_forbids_shows_before_the_click(first):
    lock(ADA)
    assert fault_in(bpy.context) is None
    bpy.data.objects[BO].mammos.steps[1].action = "sit"
    assert f"interaction 1 has changed since it was baked, and {ADA}" in str(fault_in(bpy.context))
    bpy.context.scene.render.fps = 30
    assert "was baked from frame 1 at 24 frames a second" in str(fault_in(bpy.context))


def test_the_story_is_drawn_marked_pinned_and_cleared(first):
    scene, talk = bpy.context.scene, max(person.steps[1].start for person in first.people)
    assert {marker.name: marker.frame for marker in scene.timeline_markers} == {"Mine": 3, f"{ADA} + {BO}": talk}
    drawing, pelvis = story_overlay.drawing_of(scene), joint_positions(rig(BO), [talk])[0, 0]
    assert [text for _, text, _ in drawing.labels] == ["1. Sit", "2. Stand", "1. Stand", "2. Stand"]
    places = np.array([place[:2] for place, _, _ in drawing.labels])
    assert length(places[3] - pelvis[:2]) < 0.1
    assert drawing.lines[-1][0][[0, -1], [0, 1], :2] == pytest.approx(places[[1, 3]])
    bpy.ops.mammos.character_select(name=BO)
    bpy.ops.mammos.pin_baked()
    assert length((np.array(bpy.context.selected_objects[0].location) - pelvis)[:2]) < 0.1
    assert bpy.context.object.name == BO
    bpy.ops.mammos.clear()
    assert ([marker.name for marker in scene.timeline_markers], story_overlay.drawing_of(scene).lines) == (["Mine"], [])
