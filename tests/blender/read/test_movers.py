"""Finding what the artist has animated, whatever moves it."""

import bpy
import numpy as np
import pytest

from mammos_blender import Cast, Person, PopulateError, Step
from mammos_blender.blender.read.direction import read_shot
from mammos_blender.cast.types import Shot
from mammos_blender.core.numeric import FPS
from tests.support import rooms
from tests.support.stage import add_mesh, add_object

pytestmark = pytest.mark.usefixtures("addon")

CAST = Cast((Person("Ada", (Step("stand"),)),))


@pytest.fixture(autouse=True)
def room(scene):
    return add_mesh(rooms.room(8, 6))


def crate(name="Crate", collection=None):
    return add_mesh(rooms.box((-0.25, -0.25, 0), (0.25, 0.25, 1)), name, collection)


def slide(holder, frames=(25, 73), index=0):
    """Two metres, over two seconds."""
    for frame, metres in zip(frames, (0, 2), strict=True):
        holder.location[index] = metres
        holder.keyframe_insert("location", frame=frame)
    return holder


def keyed():
    slide(crate())


def parented():
    crate().parent = slide(add_object("Dolly"))


def constrained():
    crate().constraints.new("COPY_LOCATION").target = slide(add_object("Dolly"))


def driven():
    crate().driver_add("location", 0).driver.expression = "min(max((frame - 25) / 24, 0), 2)"


def skinned():
    bpy.ops.object.armature_add()
    rig, skin = bpy.context.object, crate()
    skin.vertex_groups.new(name="Bone").add(range(len(skin.data.vertices)), 1, "REPLACE")
    skin.modifiers.new("Skin", "ARMATURE").object = rig
    slide(rig.pose.bones["Bone"])


def instanced():
    kit = bpy.data.collections.new("Kit")
    slide(crate("Original", kit))
    instance = add_object("Crate")
    instance.instance_type, instance.instance_collection = "COLLECTION", kit


def hidden_in_the_viewport():
    slide(crate()).hide_viewport = True


def in_a_background_scene():
    bpy.context.scene.background_set = bpy.data.scenes.new("Set")
    slide(crate(collection=bpy.context.scene.background_set.collection))


def read(cast=CAST):
    geometry, _, cast, constraints, _ = read_shot(bpy.context.scene, cast)
    still = {geometry.things[owner].name for owner in np.unique(geometry.owners)}
    return still, constraints, cast


@pytest.mark.parametrize(
    "animate", [keyed, parented, constrained, driven, skinned, instanced, hidden_in_the_viewport, in_a_background_scene]
)
def test_what_moves_is_followed_and_is_no_scenery(scene, animate):
    animate()
    scene.frame_set(40, subframe=0.5)
    still, constraints, _ = read()
    assert still == {"Room"}
    (mover,) = constraints.movers
    assert mover.name == "Crate"
    assert mover.middle(5 * FPS)[[0, FPS - 5, 2 * FPS, 4 * FPS], 0] == pytest.approx([0, 0, 1, 2], abs=0.12)
    assert (scene.frame_current, scene.frame_subframe) == (40, 0.5)


def test_what_rests_throughout_the_story_is_scenery_where_the_story_finds_it(scene):
    slide(crate(), (1, 20))
    geometry, _, _, constraints, _ = read_shot(scene, Cast(CAST.people, Shot(start=100)))
    assert not constraints.movers
    crates = geometry.owned_by([number for number, thing in enumerate(geometry.things) if thing.name == "Crate"])
    assert geometry.corners(crates)[..., 0].min() == pytest.approx(1.75)


def test_a_late_start_is_not_missed_and_hidden_things_are():
    slide(crate(), (301, 349))
    slide(crate("Hidden")).hide_render = True
    (mover,) = read()[1].movers
    assert mover.firsts[1] / FPS == pytest.approx(12.6, abs=0.2)


def test_something_that_appears_is_there_from_then_on():
    box = crate()
    for frame, hidden in ((1, True), (49, False)):
        box.hide_render = hidden
        box.keyframe_insert("hide_render", frame=frame)
    (mover,) = read()[1].movers
    assert [len(points) > 0 for points in mover.stills] == [False, True]
    assert mover.firsts[1] / FPS == pytest.approx(2, abs=0.15)


def test_a_room_with_one_moving_corner_stays_a_room(room):
    joined = rooms.join(rooms.room(8, 6), rooms.box((0, 0, 0), (0.5, 0.5, 1)))
    room.data = add_mesh(joined, "Spare", bpy.data.collections.new("Unused")).data
    room.shape_key_add()
    shape = room.shape_key_add()
    for point in shape.data:
        point.co.x += 2 * (0 <= point.co.x <= 0.5 and 0 <= point.co.y <= 0.5)
    for frame, value in ((1, 0), (25, 1)):
        shape.value = value
        shape.keyframe_insert("value", frame=frame)
    still, constraints, _ = read()
    assert still == {"Room"}
    assert constraints.movers[0].middle(2 * FPS)[-1, :2] == pytest.approx([2.25, 0.25], abs=0.1)


@pytest.mark.parametrize("lamp", [False, True])
def test_a_set_on_a_turntable_is_refused_by_its_animation(room, lamp):
    room.parent = slide(add_object("Pivot"))
    if lamp:
        crate()
    with pytest.raises(PopulateError, match='"Room" moves during the story, through the animation of "Pivot"'):
        read()


def test_targets_become_points_unless_they_move():
    keyed()
    crate("Statue").location = (1, 2, 0)
    steps = (Step("stand", look_at="Statue"), Step("sit", face="Crate", look_at="Crate"))
    first, second = read(Cast((Person("Ada", steps),)))[2].people[0].steps
    assert first.look_at == first.face == pytest.approx((1, 2, 0.5))
    assert (second.face, second.look_at) == (pytest.approx((0, 0, 0.5)), "Crate")
    with pytest.raises(PopulateError, match=r'Ada, step 1 \(stand\): the scene has no object "Statu"'):
        read(Cast((Person("Ada", (Step("stand", face="Statu"),)),)))
