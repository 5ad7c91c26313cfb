"""Casts between files and empties, and the buttons that direct them."""

import bpy
import pytest

from mammos_blender import Cast, Person, Step, read_cast
from mammos_blender.blender.data.stored_cast import read_characters
from mammos_blender.blender.ui.operators.cast_files import store_cast
from mammos_blender.blender.ui.panels.main_panels import fault_in
from mammos_blender.cast.appearance import Appearance
from mammos_blender.cast.events import Events, Hazard, Push
from mammos_blender.cast.json_files import cast_text
from mammos_blender.cast.types import Shot
from tests.support.stage import add_object, inventory, tag

pytestmark = pytest.mark.usefixtures("addon")

ODD = 'Zoë "]\\ 漢'
EVERYTHING = Cast(
    (
        Person(
            "Ada",
            (
                Step("stand", at=(1, 2, 0), offstage=True),
                Step("sit", 1, 6.5, face="Lamp", look_at=ODD, via=((0, 1, 0), (0.5, 2, 0)), arrive_by=200),
                Step("use", object="Lamp", behavior="press", look_at=(1, 1, 2)),
                Step("lean", at=(2, 2, 0)),
                Step("sit", clip="Rig"),
            ),
            style="sad",
            style_strength=1.25,
            appearance=Appearance(height=1.6, top_color="#102030", plain=True),
            pace=0.8,
            strength=1.2,
            take=3,
        ),
        Person(ODD, (Step("climb", object="Lamp"), Step("stand", 1, at=(3, 0, 0), face=(0, 0, 0))), locked=True),
    ),
    Shot(start=10, frames=400, camera="Camera"),
    Events((Push(50, (1, 0, 0), 90, person="Ada"),), (Hazard("Lamp", ("head",)),), friction=0.5),
)
PAIR = Cast((Person("A", (Step("stand"),)), Person("B", (Step("sit"), Step("stand", at=(1, 0, 0))))))


def cast():
    return read_characters(bpy.context.evaluated_depsgraph_get())


@pytest.fixture
def path(tmp_path):
    (tmp_path / "in.json").write_text(cast_text(EVERYTHING), encoding="utf-8")
    return tmp_path / "in.json"


def test_every_wish_survives_a_file_the_empties_and_a_file_again(path):
    assert read_cast(path) == EVERYTHING
    add_object("Lamp")
    add_object("Camera", bpy.data.cameras.new("Camera"))
    add_object("Rig", bpy.data.armatures.new("Rig"))
    tag(PAIR)
    bpy.ops.mammos.cast_import(filepath=str(path))
    assert cast() == EVERYTHING
    pins = {name for name in inventory()["objects"] if "Push" not in name}
    bpy.ops.mammos.cast_import(filepath=str(path))
    assert {name for name in inventory()["objects"] if "Push" not in name} == pins
    bpy.ops.mammos.cast_export(filepath=str(path.with_name("out.json")))
    assert read_cast(path.with_name("out.json")) == EVERYTHING


def test_a_clip_survives_renaming_and_is_exported_from_where_the_file_goes(tmp_path):
    tag(PAIR)
    sitting, standing = bpy.context.object.mammos.steps
    sitting.clip, standing.clip_file = add_object("Rig", bpy.data.armatures.new("Rig")), "//takes/a.bvh"
    sitting.clip.name = "Dancer"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "set.blend"))
    (path := tmp_path / "casts" / "out.json").parent.mkdir()
    bpy.ops.mammos.cast_export(filepath=str(path))
    assert '"clip": "../takes/a.bvh"' in path.read_text()
    bpy.ops.mammos.cast_import(filepath=str(path))
    assert [step.clip for step in cast().people[1].steps] == ["Dancer", str(tmp_path / "takes" / "a.bvh")]
    bpy.data.objects["B"].mammos.steps[0].clip_file = "b.bvh"
    assert "B, step 1 (sit): it has both" in str(fault_in(bpy.context))


def test_a_push_finds_its_person_under_the_name_that_their_empty_got():
    add_object("A")
    store_cast(bpy.context, Cast(PAIR.people, events=Events((Push(5, (1, 0, 0), person="A"),))))
    assert cast().events.pushes[0].person == "A.001"


def test_a_cast_for_another_scene_is_not_imported(path):
    tag(PAIR)
    with pytest.raises(RuntimeError, match='"Lamp", and the scene has no such object'):
        bpy.ops.mammos.cast_import(filepath=str(path))
    assert cast() == PAIR


def test_one_click_links_the_selected_before_they_leave():
    tag(PAIR)
    bpy.context.object.mammos.steps[1].offstage = True
    assert not bpy.ops.mammos.converse.poll()
    bpy.ops.mammos.character_select(name="B")
    bpy.ops.mammos.character_select(name="A", extend=True)
    bpy.ops.mammos.converse(action="sit")
    bpy.ops.mammos.converse()
    assert [[step.interaction for step in one.steps] for one in cast().people] == [[None, 1, 2], [None, 1, 2, None]]
    assert fault_in(bpy.context) is None
    bpy.context.object.mammos.steps[2].interaction = 3
    assert "A, step 3 (stand): nobody else has interaction 3" in str(fault_in(bpy.context))


def test_a_duplicate_has_pins_of_its_own(scene):
    tag(PAIR)
    scene.cursor.location = (0, 2, 0)
    bpy.ops.mammos.via_add()
    bpy.context.view_layer.update()
    bpy.ops.mammos.step_duplicate()
    bpy.context.object.mammos.steps[2].pin.location.x = 4
    assert [(step.at, step.via) for step in cast().people[1].steps[1:]] == [((x, 0, 0), ((0, 2, 0),)) for x in (1, 4)]
    bpy.ops.mammos.via_remove(index=0)
    assert [len(step.via) for step in cast().people[1].steps] == [0, 1, 0]
