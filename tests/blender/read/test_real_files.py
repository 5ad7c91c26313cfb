"""Files as artists leave them: reopened, with hidden helpers, libraries, instanced sets and scripts that are off."""

import bpy
import numpy as np
import pytest

from mammos_blender import Cast, Person, PopulateError, Step, populate
from mammos_blender.actions.use.behaviors.props import find_props
from mammos_blender.blender.data.stored_cast import cast_of
from mammos_blender.blender.populate import read_scene
from mammos_blender.blender.read.characters import read_cast_at_start
from tests.support import rooms
from tests.support.stage import add_mesh, add_object, joint_positions, tag
from tests.support.things import block, leaf, two_rooms

pytestmark = pytest.mark.usefixtures("addon")

CAST = Cast((Person("Ada", (Step("stand", at=(1, 0, 0)),)),))


def reopen(folder):
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "set.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(folder / "set.blend"), use_scripts=False)


def given(geometry, name, kind):
    obj = bpy.context.view_layer.objects.active = add_mesh(geometry, name)
    bpy.ops.mammos.behavior_add(kind=kind)
    return obj


def test_a_hidden_push_keeps_its_place_and_its_aim(scene, tmp_path):
    tag(CAST)
    scene.cursor.location, bpy.context.view_layer.objects.active = (2, 1, 1), None
    bpy.ops.mammos.push_add()
    bpy.context.object.hide_viewport = True
    reopen(tmp_path)
    (push,) = cast_of(bpy.context.view_layer).events.pushes
    assert (push.at, push.direction) == ((2, 1, 1), (1, 0, 0))


def test_a_hidden_pin_that_follows_something_is_where_the_story_finds_it(scene, tmp_path):
    tag(CAST)
    pin, lift = bpy.data.objects["Ada.pin"], add_object("Lift")
    for frame in (1, 50):
        lift.location.z = frame
        lift.keyframe_insert("location", frame=frame)
    pin.constraints.new("COPY_LOCATION").target, pin.hide_viewport = lift, True
    scene.frame_set(30)
    reopen(tmp_path)
    assert read_cast_at_start(bpy.context.scene).people[0].steps[0].at == (0, 0, 1)
    assert bpy.context.scene.frame_current == 30 and bpy.data.objects["Ada.pin"].hide_viewport


def test_a_driver_that_did_not_run_is_named(tmp_path):
    add_mesh(rooms.room())
    for name, expression in (("Partition", "len(bpy.data.scenes)"), ("Shelf", "sin(1)"), ("Stool", "[1, 2][0]")):
        add_mesh(block((1, 1, 1)), name).driver_add("location", 0).driver.expression = expression
    reopen(tmp_path)
    (warning,) = read_scene(CAST).direction.warnings
    assert 'the Python drivers of "Partition" did not run' in warning


def test_a_linked_object_of_the_same_name_is_another_thing(scene, tmp_path):
    bpy.data.libraries.write(str(tmp_path / "props.blend"), {add_mesh(block((1, 1, 1), (-2, 0, 0)), "Cup")})
    bpy.data.objects.remove(bpy.data.objects["Cup"])
    with bpy.data.libraries.load(str(tmp_path / "props.blend"), link=True) as (_, wanted):
        wanted.objects = ["Cup"]
    scene.collection.objects.link(linked := wanted.objects[0])
    add_mesh(rooms.join(rooms.room(), rooms.table()))
    local = given(block((0.07, 0.07, 0.1), (0.3, 0.25, 0.75)), "Cup", "portable")
    tag(Cast((Person("Ada", (Step("use", seconds=0.1),)),)))
    step = bpy.data.objects["Ada"].mammos.steps[0]
    step.object, step.look_at = local, linked
    assert cast_of(bpy.context.view_layer).people[0].steps[0].look_at == "Cup [props.blend]"
    assert read_scene().cast.people[0].steps[0].look_at == pytest.approx((-2, 0, 0.5))
    step.look_at = None
    populate()
    assert local.animation_data and not linked.animation_data


def test_the_door_of_an_instanced_set_is_a_thing_of_its_own(scene):
    kit = bpy.data.collections.new("Kit")
    for obj in (add_mesh(two_rooms()), given(leaf(), "Door", "hinged")):
        kit.objects.link(obj)
        scene.collection.objects.unlink(obj)
    instance = add_object("Set", at=(0, 1, 0))
    instance.instance_type, instance.instance_collection = "COLLECTION", kit
    door = find_props(read_scene(CAST).geometry)["Set (Door)"]
    assert door.bounds == pytest.approx(np.array([leaf().vertices.min(0), leaf().vertices.max(0)]) + instance.location)
    report = populate(Cast((Person("Ada", (Step("stand", at=(1.5, 1, 0), seconds=0.1),)),)))
    assert joint_positions(bpy.data.objects[report.people[0].armature], [1])[0, 0, :2] == pytest.approx(
        (1.5, 1), abs=0.2
    )
    with pytest.raises(PopulateError, match=r'"Set \(Door\)".* in an instance, make it local and real'):
        populate(Cast((Person("Ada", (Step("stand", at=(1.5, 1, 0)), Step("stand", at=(-1.5, 1, 0)))),)))
