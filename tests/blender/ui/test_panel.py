"""The operators behind the sidebar, and the cast that the empties make."""

import subprocess
import sys
from unittest.mock import MagicMock

import bpy
import pytest

import mammos_blender
from mammos_blender import Cast, Person, Step
from mammos_blender.blender.data.stored_cast import read_characters
from tests.support import rooms
from tests.support.stage import add_collection, add_mesh, add_object, inventory, tag

pytestmark = pytest.mark.usefixtures("addon")

CAST = Cast(
    (
        Person("Guest 2", (Step("lie", seconds=0.1), Step("sit", 4))),
        Person("Guest 10", (Step("stand", at=(1, 2.5, 0)), Step("stand", 4, 6))),
    )
)


def cast():
    return read_characters(bpy.context.evaluated_depsgraph_get())


def reopen(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))


def test_what_is_entered_is_the_cast_even_after_a_save_without_the_addon(tmp_path):
    tag(CAST)
    assert cast() == CAST
    assert "mammos" not in bpy.data.objects["Guest 10.pin"]
    mammos_blender.unregister()
    reopen(tmp_path / "plain.blend")
    mammos_blender.register()
    assert cast() == CAST


def test_the_stored_format_stays_as_published():
    tag(CAST)
    stored = bpy.data.objects["Guest 2"]["mammos"]
    assert stored["version"] == 1
    assert [step["action"] for step in stored["steps"]] == [3, 2]
    assert bpy.data.objects["Guest 10"]["mammos"]["steps"][0]["action"] == 1
    stored["version"] = 2
    with pytest.raises(RuntimeError, match="Guest 2 was made by a newer version"):
        bpy.ops.mammos.populate()


def test_new_characters_start_where_they_stand_and_not_on_each_other(scene):
    scene.cursor.location = (1, 2, 0)
    bpy.ops.mammos.character_add()
    bpy.ops.mammos.character_add()
    bpy.ops.mammos.step_add()
    first, second = cast().people
    assert first == Person("Person 1", (Step("stand", at=(1, 2, 0)),))
    assert [step.at for step in second.steps] == [pytest.approx((1.9, 2, 0)), None]


def test_steps_are_added_moved_and_removed():
    bpy.context.view_layer.objects.active = add_object("Ada")
    assert not bpy.ops.mammos.step_add.poll()
    bpy.ops.mammos.character_tag()
    character = bpy.context.object.mammos

    def actions():
        return [step.action for step in character.steps]

    for action in ("sit", "lie"):
        bpy.ops.mammos.step_add()
        character.steps[character.active_step].action = action
    assert bpy.ops.mammos.step_move(direction="DOWN") == {"CANCELLED"}
    bpy.ops.mammos.step_move(direction="UP")
    assert actions() == ["stand", "lie", "sit"]
    bpy.ops.mammos.step_add()
    assert actions() == ["stand", "lie", "stand", "sit"]
    bpy.ops.mammos.step_remove()
    bpy.ops.mammos.step_remove()
    assert (actions(), character.active_step) == (["stand", "lie"], 1)
    bpy.ops.mammos.step_remove()
    bpy.ops.mammos.step_remove()
    assert not bpy.ops.mammos.step_remove.poll()


def test_a_step_shows_the_fields_that_its_action_has():
    bpy.ops.mammos.character_add()
    step = bpy.context.object.mammos.steps[0]

    def shown(**values):
        for name, value in values.items():
            setattr(step, name, value)
        panel = MagicMock()
        bpy.types.MAMMOS_PT_character.draw(panel, bpy.context)
        bpy.types.MAMMOS_PT_wishes.draw(panel, bpy.context)
        return {call.args[-1] for call in panel.mock_calls if call[0].endswith((".prop", ".prop_enum"))}

    special = {"object", "clip", "clip_file"}
    assert shown() >= {"stand", "lean", "clip", "clip_file"}
    assert shown(clip_file="a.bvh") & special == {"clip_file"}
    assert shown(action="use") & special == {"object"}
    assert not shown(action="lean") & special and cast().people[0].steps[0].clip is None


def test_selecting_a_character_works_from_edit_mode():
    tag(CAST)
    bpy.ops.mesh.primitive_cube_add(enter_editmode=True)
    bpy.ops.mammos.character_select(name="Guest 2")
    assert bpy.context.selected_objects == [bpy.context.object] == [bpy.data.objects["Guest 2"]]


def test_a_hidden_character_keeps_its_place_and_an_excluded_one_is_out(scene, tmp_path):
    scene.cursor.location = (1, 2, 0)
    bpy.ops.mammos.character_add(name="Hidden")
    bpy.context.object.parent = add_object("Storey", at=(0, 0, 3))
    bpy.context.object.parent.hide_viewport = bpy.context.object.hide_viewport = True
    add_object("Understudy", collection=add_collection("Spare")).mammos.version = 1
    bpy.context.view_layer.layer_collection.children["Spare"].exclude = True
    reopen(tmp_path / "hidden.blend")
    assert cast() == Cast((Person("Hidden", (Step("stand", at=(1, 2, 3)),)),))


def test_a_deleted_pin_is_not_obeyed_unseen():
    tag(CAST)
    pin = bpy.data.objects["Guest 10.pin"]
    with bpy.context.temp_override(selected_objects=[pin]):
        bpy.ops.object.delete()
    with pytest.raises(RuntimeError, match=r"Guest 10, step 1 \(stand\): its pin .* is no longer in the scene"):
        bpy.ops.mammos.populate()


def test_a_faulty_cast_is_an_error_that_changes_nothing():
    add_mesh(rooms.room())
    with pytest.raises(RuntimeError, match="no characters"):
        bpy.ops.mammos.populate()
    tag(Cast(CAST.people[:1]))
    before = inventory()
    with pytest.raises(RuntimeError, match=r"Guest 2, step 2 \(sit\): nobody else has interaction 4"):
        bpy.ops.mammos.populate()
    assert inventory() == before
    assert not bpy.ops.mammos.clear.poll()


def test_nothing_heavy_loads_before_a_cast_is_known_to_be_valid():
    script = """if True:
        import sys, mammos_blender as mammos
        assert not {"bpy", "scipy", "torch"} & set(sys.modules)
        try:
            mammos.populate(mammos.Cast(()))
        except mammos.PopulateError:
            print("loaded:", sorted({"bpy", "scipy", "torch"} & set(sys.modules)))
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120, check=True)
    assert "loaded: ['bpy']" in done.stdout
