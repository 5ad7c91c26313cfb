"""A file that release 0.1.0 stored opens whole, populates and clears."""

import json
from dataclasses import astuple, replace
from pathlib import Path

import bpy
import numpy as np
import pytest

import mammos_blender
from mammos_blender.blender import blend_files
from mammos_blender.blender.bake import tweak_layer
from mammos_blender.blender.data import extras, stored_behaviors, stored_traces
from mammos_blender.blender.data.stored_cast import read_characters
from mammos_blender.blender.record import borrowed_keys, borrowed_rigs, result
from tests.blender.released.make_blend import CAST, EVENTS
from tests.support.stage import inventory, keys

TWEAKED = {"Extra 1": "head", "Bo": "mixamorig1:Head"}


@pytest.fixture
def scene():
    blend_files.open_scene(Path(__file__).with_name("0.1.0.blend"))
    return bpy.context.scene


pytestmark = pytest.mark.usefixtures("addon")


def rounded(value):
    """Pins are stored in single precision."""
    return json.loads(json.dumps(astuple(value)), parse_float=lambda text: round(float(text), 4))


def test_the_cast_and_the_settings_are_as_they_were_stored(scene):
    cast = read_characters(bpy.context.evaluated_depsgraph_get())
    ada, bo = CAST.people
    assert rounded(replace(cast, people=cast.people[:2])) == rounded(
        replace(CAST, people=(replace(ada, locked=True), bo), events=EVENTS)
    )
    assert [step.at for step in cast.people[2].steps][:2] == [(-0.8515625, -1.44921875, 0), (-1.75, 0.05078125, 0)]
    assert extras.turnover_for(bpy.context, 1).leavers == {"Extra 1"}
    assert (scene.mammos.seed, scene.mammos.idle_amount, scene.objects["Crate"].mammos_mark) == (3, 0.5, "obstacle")
    assert (scene.mammos_bodies.reduce_keys, scene.mammos_bodies.key_tolerance) == (True, 50)
    assert (scene.mammos_fill.people, scene.mammos_fill.seconds) == (1, 20)
    switch, cup = (stored_behaviors.repertoire_of(scene.objects[name]) for name in ("Switch", "Cup"))
    assert switch.wired == ("Lamp",)
    assert switch.behaviors[0].keys[1].hand == pytest.approx((-2, 2.98, 1.24), abs=1e-3)
    assert {"pick up", "drink"} <= {behavior.name for behavior in cup.behaviors}


def test_the_result_is_known_as_ours_and_unedited(scene):
    baked = stored_traces.recall(scene)
    assert {name: each.rig.name for name, each in baked.items()} == {
        "Ada": "Ada.rig",
        "Bo": "Hero",
        "Extra 1": "Extra 1.rig",
    }
    assert [astuple(step) for step in baked["Bo"].report.steps] == [
        ("stand", None, 11, 17),
        ("sit", None, 108, 131),
        ("stand", 7, 229, 250),
    ]
    trace = baked["Bo"].trace(np.zeros(3))
    posture, interaction, pin, heading, *frames = astuple(trace.stays[1])
    assert (getattr(posture, "value", posture), interaction, frames) == ("sit", None, [186, 243, 300])
    assert (*pin, heading) == pytest.approx((2.532, -0.007, 0.577, -3.139), abs=1e-3)
    assert (trace.shown, trace.last, list(trace.talks), trace.joints.shape) == ((15, 598), 598, [7], (200, 7, 3))
    assert trace.ground[0] == pytest.approx((2.5, -2, 0))
    assert borrowed_rigs.borrowed(scene) == {"Bo": scene.objects["Hero"]}
    assert {obj.name for obj in scene.objects if borrowed_keys.is_lent(obj)} == {"Cup", "Lamp", "Switch"}
    assert not result.edited(scene)


def test_populating_keeps_the_locked_person_and_the_tweaks(scene):
    def locked():
        return [keys(block) for block in (scene.objects["Ada.rig"], scene.objects["Cup"], bpy.data.lights["Lamp"])]

    before, names = locked(), inventory()
    report = mammos_blender.populate()
    np.testing.assert_equal(locked(), before)
    names["actions"] = sorted(name if "Ada" in name else name.replace(".blink", ".face") for name in names["actions"])
    assert all(inventory()[kind] == names[kind] for kind in ("objects", "armatures", "actions"))
    assert (report.frame_start, report.frame_end) == (11, 250)
    scene.frame_set(20)
    for name, bone in TWEAKED.items():
        rig = stored_traces.recall(scene)[name].rig
        assert rig.pose.bones[bone].scale[0] == pytest.approx(1.25)
        assert tweak_layer.motion_of(rig).name == f"{name}.motion"


def test_clearing_gives_everything_back(scene):
    assert scene.objects["Cup"].delta_location.length > 0.1
    bpy.ops.mammos.clear()
    assert inventory()["actions"] == ["BallAction", "Bo.tweaks", "Extra 1.tweaks", "RaftAction", "Wave"]
    assert not [name for names in inventory().values() for name in names if ".body" in name or ".rig" in name]
    hero, cup, lamp = scene.objects["Hero"], scene.objects["Cup"], bpy.data.lights["Lamp"]
    assert (hero.animation_data.action.name, len(hero.animation_data.nla_tracks)) == ("Wave", 0)
    assert (cup.animation_data, cup.delta_location.length, lamp.animation_data, lamp.energy) == (None, 0, None, 10)
    assert (scene.timeline_markers.keys(), result.exists(scene)) == (["Mine"], False)
