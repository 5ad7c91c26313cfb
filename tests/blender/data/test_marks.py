"""The artist's marks, from the objects and collections that carry them to the geometry."""

import bpy
import numpy as np
import pytest

from mammos_blender.blender.read.scene_geometry import read_geometry
from mammos_blender.blender.ui import floor_overlay
from tests.support import rooms
from tests.support.stage import add_collection, add_mesh, add_object, inventory

CUBE = rooms.box((0, 0, 0), (1, 1, 1))

pytestmark = pytest.mark.usefixtures("addon")


def geometry():
    return read_geometry(bpy.context.evaluated_depsgraph_get(), set())[0]


def marks():
    """Of each thing that has triangles."""
    found = geometry()
    return {found.things[owner].name: found.things[owner].mark for owner in found.owners}


def test_an_own_mark_beats_a_parents_which_beats_the_innermost_collections():
    outer, inner = add_collection("Outer"), bpy.data.collections.new("Inner")
    outer.children.link(inner)
    outer.mammos_mark, inner.mammos_mark = "ignore", "obstacle"
    add_mesh(CUBE, "Gone", outer)
    add_mesh(CUBE, "Plain")
    add_mesh(CUBE, "Crate", inner)
    parent, child, own = (add_mesh(CUBE, name, inner) for name in ("Parent", "Child", "Own"))
    child.parent = own.parent = parent
    parent.mammos_mark, own.mammos_mark = "seat", "bed"
    assert marks() == {"Plain": None, "Crate": "obstacle", "Parent": "seat", "Child": "seat", "Own": "bed"}


def test_marks_inside_an_instanced_collection_hold_unless_the_instance_has_one():
    kit = bpy.data.collections.new("Kit")
    add_mesh(CUBE, "Table", kit)
    add_mesh(CUBE, "Pouffe", kit).mammos_mark = "seat"
    add_mesh(CUBE, "Cloth", kit).mammos_mark = "ignore"
    for name in ("Set", "Display"):
        instancer = add_object(name)
        instancer.instance_type, instancer.instance_collection = "COLLECTION", kit
    instancer.mammos_mark = "obstacle"
    assert marks() == {"Set": None, "Set (seat)": "seat", "Display": "obstacle"}
    assert len(geometry().triangles) == 5 * 12


def test_a_marked_stand_in_counts_though_it_does_not_render():
    proxy = add_mesh(CUBE, "Proxy")
    proxy.hide_render, proxy.mammos_mark = True, "obstacle"
    assert marks() == {"Proxy": "obstacle"}


def test_keep_out_may_be_an_empty_or_hidden():
    add_mesh(CUBE)
    hidden, empty = add_mesh(CUBE), add_object("Zone", at=(9, 0, 0))
    hidden.location.x, hidden.hide_viewport, empty.empty_display_size = 3, True, 0.5
    hidden.mammos_mark = empty.mammos_mark = "keep_out"
    found = geometry()
    spans = [found.corners(found.owned_by([thing]))[..., 0] for thing in found.marked("keep_out")]
    assert np.array([(span.min(), span.max()) for span in spans]) == pytest.approx(np.array([(3, 4), (8.5, 9.5)]))


def test_reading_stores_nothing_on_unmarked_objects():
    cube = add_mesh(CUBE)
    geometry()
    assert not cube.is_property_set("mammos_mark")


def test_the_overlay_shows_floor_seats_and_beds_in_the_scenes_own_units(scene):
    scene.unit_settings.scale_length = 0.01
    room = add_mesh(rooms.join(rooms.room(), rooms.chair((-2, 1)), rooms.bed((1.95, 0))))
    room.scale, room.location = (100,) * 3, (10_000, 0, 0)
    before = inventory()
    bpy.ops.mammos.overlay_show()
    floor, seats, beds = ((floor_overlay.shapes()[name] - room.location) / 100 for name in ("floor", "seats", "beds"))
    assert np.abs(floor).max((0, 1)) == pytest.approx((2.7, 2.2, 0.015), abs=0.12)
    assert seats[0] == pytest.approx(np.array([(-2.05, 1, 0.465), (-1.7, 1, 0.465)]), abs=0.04)
    assert np.ptp(beds[:4], axis=(0, 1)) == pytest.approx((2, 1.4, 0), abs=0.15)
    bpy.ops.mammos.overlay_hide()
    assert (floor_overlay.shapes(), inventory()) == ({}, before)
