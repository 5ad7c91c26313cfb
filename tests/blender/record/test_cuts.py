"""A chair that is part of a larger mesh or of an instance moves, and the artist's own is given back."""

import bpy
import numpy as np
import pytest

import mammos_blender
from mammos_blender import Cast, Person, Step
from mammos_blender.blender.read.scene_geometry import read_geometry
from mammos_blender.blender.record import result
from tests.support import rooms
from tests.support.diners import tucked
from tests.support.file_state import differences, file_state
from tests.support.sketches import reopen
from tests.support.stage import add_mesh, add_object

pytestmark = pytest.mark.usefixtures("addon")

ROW = {f"Chair {number}": tucked(0.72 * number) for number in (-1, 0, 1)}
PARTS = {"Walls": rooms.room(), "Table": rooms.table((0.45, 0), length=0.9, width=2.4), **ROW}


def one_mesh():
    room = add_mesh(rooms.join(*PARTS.values()))
    room.data.uv_layers.new()
    room.data.materials.append(bpy.data.materials.new("Oak"))


def instanced(meshes):
    inner, outer = bpy.data.collections.new("Furniture"), bpy.data.collections.new("Set")
    for name, mesh in meshes.items():
        add_mesh(rooms.placed(mesh, (-1, 0)), name, inner).location.x = 1
    nested, room = add_object("Nested", collection=outer, at=(3, 0, 0)), add_object("Room")
    outer.instance_offset = (3, 0, 0)
    for empty, collection in ((nested, inner), (room, outer)):
        empty.instance_type, empty.instance_collection = "COLLECTION", collection


KINDS = {
    "one mesh": one_mesh,
    "objects in an instance": lambda: instanced(PARTS),
    "one mesh in an instance": lambda: instanced({"All": rooms.join(*PARTS.values())}),
}


def dine(aside=0.0):
    steps = Step("stand", seconds=0.5), Step("sit", seconds=0.5, at=(-0.12, aside, 0.45))
    return mammos_blender.populate(Cast((Person("Ada", steps),)))


def corners_at(frame):
    """Of the scenery, in an order that does not depend on the objects."""
    bpy.context.scene.frame_set(frame)
    geometry, _ = read_geometry(bpy.context.evaluated_depsgraph_get(), result.objects(bpy.context.scene))
    return {tuple(row) for row in np.round(geometry.corners().mean(1), 3).tolist()}, len(geometry.triangles)


@pytest.mark.parametrize("kind", KINDS)
def test_only_the_chair_moves_and_clear_gives_back_the_original(kind, tmp_path):
    KINDS[kind]()
    reopen(tmp_path / "before.blend")
    (before, count), state = corners_at(1), file_state()
    for aside in (0.0, 0.72):
        report = dine(aside)
        assert corners_at(report.frame_start) == (before, count)
        left = before - corners_at(report.people[0].steps[1].start - 40)[0]
        assert len(left) == len(ROW["Chair 0"].triangles) and np.abs(np.array([*left])[:, 1] - aside).max() < 0.24
        reopen(tmp_path / "shot.blend")
    assert not result.clear(bpy.context.scene)
    bpy.context.scene.frame_set(1)
    assert [
        path for path in differences(state, file_state()) if path[0][0] != "scenes" and path[1:] != ("session_uid",)
    ] == []


def test_a_room_that_is_edited_meanwhile_keeps_the_edit_and_its_original(scene):
    one_mesh()
    original = scene.objects["Room"].data
    dine()
    assert scene.objects["Room chair"].data.uv_layers and len(original.polygons) == corners_at(1)[1]
    scene.objects["Room"].data.vertices[0].co.z = -0.5
    notes = result.clear(scene)
    assert scene.objects["Room"].data.vertices[0].co.z == -0.5 and "Room chair" in scene.objects
    assert original.use_fake_user and "they stay apart" in notes[0]
