"""The props of activities are part of the result."""

from dataclasses import replace

import bpy
import pytest

import mammos_blender
from mammos_blender import Cast, Person, Step
from tests.support.rooms import chair, room, table
from tests.support.stage import add_mesh
from tests.support.things import stand

ANN = Person("Ann", (stand(-2, -1.5, offstage=True, activity="call"), stand(-2, 0, activity="call", seconds=2)))
BO = Person("Bo", (Step("sit", activity="type", seconds=2),))


def blocks():
    return {kind: len(getattr(bpy.data, kind)) for kind in ("objects", "meshes", "materials", "actions")}


def props(scene):
    return {obj.name: obj for obj in scene.objects if "mammos_belonging" in obj}


def test_props_are_baked_hidden_offstage_exported_replaced_kept_and_cleared(scene, addon, tmp_path):
    for mesh, name in ((room(), "Room"), (table((0.45, 0), length=0.9), "Table"), (chair((-0.11, 0)), "Chair")):
        add_mesh(mesh, name)
    before = blocks()
    report = mammos_blender.populate(Cast((ANN, BO)))
    assert props(scene).keys() == {"Ann.phone", "Bo.laptop"} and not report.warnings
    phone, laptop, made = props(scene)["Ann.phone"], props(scene)["Bo.laptop"], blocks()
    scene.frame_set(1)
    assert phone.hide_render and not laptop.hide_render
    scene.frame_set(report.people[0].steps[1].start)
    head = scene.objects[report.people[0].armature].pose.bones["head"].head.copy()
    assert not phone.hide_render and (phone.location - head).length < 0.15
    assert laptop.location.z == pytest.approx(0.75, abs=1e-3)
    mammos_blender.export(tmp_path / "people.glb")
    assert all(name in (tmp_path / "people.glb").read_bytes() for name in (b'"Ann.phone"', b'"Bo.laptop"'))

    assert not mammos_blender.populate(Cast((ANN, BO))).warnings and blocks() == made
    scene.frame_set(report.people[0].steps[1].start)
    phone = props(scene)["Ann.phone"]
    assert not phone.hide_render and (phone.location - head).length < 0.15
    reader = replace(BO, steps=(Step("sit", activity="read", seconds=2),))
    assert not mammos_blender.populate(Cast((replace(ANN, locked=True), reader))).warnings
    assert props(scene).keys() == {"Ann.phone", "Bo.book", "Bo.book flap"} and props(scene)["Ann.phone"] == phone
    bpy.ops.mammos.clear()
    assert blocks() == before
