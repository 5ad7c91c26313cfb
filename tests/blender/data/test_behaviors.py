"""Behaviours in a .blend: stored, authored, offered in the panel, and baked."""

from functools import partial
from types import SimpleNamespace
from unittest.mock import Mock

import bpy
import numpy as np
import pytest

import mammos_blender
from benchmarks import reach
from mammos_blender import Step
from mammos_blender.actions.use.behaviors.props import find_props
from mammos_blender.blender.data import behavior_drafts, stored_behaviors
from mammos_blender.blender.read.scene_geometry import read_geometry
from mammos_blender.blender.ui.panels.behavior_panels import MAMMOS_PT_behaviors, MAMMOS_PT_use, offered
from tests.support import rooms
from tests.support.stage import add_mesh, add_object, inventory, tag
from tests.support.things import block, cast_of, cylinder, leaf, stand, two_rooms, use

pytestmark = pytest.mark.usefixtures("addon")


def activate(obj, *others):
    bpy.context.view_layer.update()
    bpy.context.view_layer.objects.active = obj
    for each in bpy.context.view_layer.objects:
        each.select_set(each in (obj, *others))
    return obj


def give(geometry, name, kind, *wired):
    obj = activate(add_mesh(geometry, name), *wired)
    bpy.ops.mammos.behavior_add(kind=kind)
    return obj


def button_of(name):
    geometry, _ = read_geometry(bpy.context.evaluated_depsgraph_get(), set())
    return find_props(geometry)[name].repertoire.behaviors[0].keys[1].hand


def at(frame, read):
    bpy.context.scene.frame_set(frame)
    return read()


@pytest.mark.parametrize(("seed", "stature"), list(enumerate(reach.STATURES * 2)))
def test_hands_meet_their_targets_and_nothing_drifts_in_them(seed, stature):
    rng = np.random.default_rng(seed)
    heights = (reach.HEIGHTS, reach.HEIGHTS[::-1], *rng.uniform(*reach.HEIGHTS, (2, 2)))[seed]
    errors = reach.measure(rng, stature, *heights)
    assert max(errors.press, errors.grasp) < 0.02
    assert max(errors.drift, errors.jump, errors.landing) < 0.005


def test_behaviours_go_with_a_copy_an_append_a_link_and_an_instance(tmp_path):
    lamp = add_object("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    switch = give(block((0.08, 0.02, 0.08), (0, 0, 1)), "Switch", "switch", lamp)
    assert button_of("Switch") == pytest.approx((0, -0.01, 1.04))
    bpy.ops.object.duplicate()
    copy = bpy.data.objects["Switch.001"]
    copy.location, copy.rotation_euler.z, copy.scale = (2, 0, 0), np.pi / 2, (2, 2, 1.5)
    assert button_of(copy.name) == pytest.approx((2.02, 0, 1.56), abs=1e-6)
    assert stored_behaviors.repertoire_of(copy).wired == ("Lamp.001",)

    bpy.data.collections.new("Asset").objects.link(switch)
    bpy.data.collections["Asset"].asset_mark()
    bpy.ops.wm.save_as_mainfile(filepath=(library := str(tmp_path / "library.blend")))
    for link in (False, True):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        with bpy.data.libraries.load(library, link=link) as (_, wanted):
            wanted.objects, wanted.collections = ["Switch"], ["Asset"]
        bpy.context.scene.collection.objects.link(wanted.objects[0])
        instance = add_object("Instance", at=(0, 3, 0))
        instance.instance_type, instance.instance_collection = "COLLECTION", wanted.collections[0]
        assert button_of("Switch") == pytest.approx((0, -0.01, 1.04))
        assert button_of("Instance") == pytest.approx((0, 2.99, 1.04))


def test_a_press_lights_only_its_own_lamp_spins_a_fan_and_is_taken_back(scene):
    add_mesh(rooms.room(3, 3))
    light = bpy.data.lights.new("Bulb", "POINT")
    lamp, other = add_object("Lamp", light), add_object("Other", light)
    switch = give(block((0.08, 0.02, 0.08), (0, 1.49, 1.2)), "Switch", "switch", lamp)
    switch.data.materials.append(glowing := bpy.data.materials.new("Pilot light"))
    glowing.use_nodes = True
    glow = glowing.node_tree.nodes["Principled BSDF"].inputs["Emission Strength"]
    glow.default_value = 3
    blades = add_mesh(block((0.4, 0.01, 0.1), (0.2, 1.4, 2.0)), "Blades")
    give(block((0.08, 0.02, 0.08), (0.15, 1.49, 1.2)), "Fan", "fan", blades)

    def state():
        return lamp.data.energy, other.data.energy, glow.default_value

    first, second = mammos_blender.populate(cast_of(A=[use("Switch"), use("Fan")])).people[0].steps
    assert at(first.start, state) == (0, 10, 0) and at(first.end, state) == (10, 10, 3)
    turns = [at(frame, lambda: blades.delta_rotation_euler.y) for frame in (1, first.end, second.end)]
    assert turns[:2] == pytest.approx([0, 0], abs=1e-3) and abs(turns[2]) > 0.3
    scene.frame_set(1)
    bpy.ops.mammos.clear()
    assert state() == (10, 10, 3) and not (blades.animation_data or lamp.data.animation_data)


def test_a_frame_in_the_mesh_of_its_door_is_left_standing():
    add_mesh(two_rooms())
    casing = [block((0.16, 0.08, 2.1), (0, y, 0)) for y in (-0.48, 0.48)] + [block((0.16, 1.04, 0.08), (0, 0, 2.03))]
    door = give(rooms.join(leaf(), *casing), "Door", "hinged")
    assert (len(door.data.polygons), len(bpy.data.objects["Door frame"].data.polygons)) == (24, 36)
    give(leaf((2, 0, 0)), "Bare", "hinged")
    assert "Bare frame" not in bpy.data.objects


def test_the_panel_offers_what_is_valid_at_that_point_of_the_list():
    card, box = (
        give(block((0.1, 0.15, 0.002)), "Card", "card"),
        give(block((0.4, 0.3, 1.3), (2, 0, 0)), "Box", "mailbox"),
    )
    tag(cast_of(A=[Step("use")] * 4))
    character, names = bpy.context.object.mammos, []
    for step, obj in zip(character.steps, (box, card, box, card), strict=True):
        step.object = obj
    for character.active_step in range(4):
        names.append([behavior.name for behavior in offered(bpy.context)[0]])
    assert names == [["check the collection time"], ["pick up"], ["post", "check the collection time"], []]
    assert offered(bpy.context)[1][0] == '"Card" is already in "Box"'


def test_a_behaviour_is_authored_with_empties_then_copied_from_the_result_and_through_a_file(scene, tmp_path):
    add_mesh(rooms.join(rooms.room(3, 3), rooms.table((0, 1.1), height=0.9)))
    lid, before = activate(add_mesh(cylinder(0.05, 0.1, (0, 0.85, 0.9)), "Knob")), inventory()
    bpy.ops.mammos.behavior_new()
    bpy.ops.mammos.behavior_target(role="motion")
    targets = behavior_drafts.targets_of(lid)
    targets["stand"].mammos_target.title, targets["hand"].mammos_target.grip = "nudge", "point"
    for frame, x in ((1, 0), (20, 0.15)):
        targets["motion"].location.x = x
        targets["motion"].keyframe_insert("location", frame=frame)
    bpy.ops.mammos.behavior_store()
    bpy.ops.mammos.behavior_discard()
    assert inventory() == before

    (person,) = mammos_blender.populate(cast_of(A=[stand(0), use("Knob", "nudge")])).people
    rig, step = bpy.data.objects[person.armature], person.steps[1]

    def gap(obj):
        return (obj.matrix_world.inverted() @ rig.pose.bones["right_index3"].tail).to_tuple()

    assert at((step.start + step.end) // 2, lambda: gap(lid)) == pytest.approx((0, 0.8, 0.95), abs=0.02)
    assert at(step.end, lambda: lid.matrix_world.translation.x) == pytest.approx(0.15, abs=1e-3)

    twin = activate(add_mesh(cylinder(0.05, 0.1, (0, 0.85, 0.9)), "Twin"), rig)
    bpy.ops.mammos.behavior_from_action(name="poke", first=step.start, last=step.end)
    (poke,) = stored_behaviors.repertoire_of(twin).behaviors
    bpy.ops.mammos.behavior_export(filepath=(path := str(tmp_path / "poke.json")))
    activate(lid)
    bpy.ops.mammos.behavior_import(filepath=path)
    assert stored_behaviors.repertoire_of(lid).named("poke") == poke
    (person,) = mammos_blender.populate(cast_of(A=[use("Twin")])).people
    rig, step = bpy.data.objects[person.armature], person.steps[0]
    tips = np.array([at(frame, lambda: gap(twin)) for frame in range(step.start, step.end, 3)])
    assert np.linalg.norm(tips - (0.15, 0.8, 0.95), axis=1).min() < 0.08


def test_a_bad_file_or_draft_leaves_the_object_as_it_was(tmp_path):
    cup = give(cylinder(0.04, 0.1), "Cup", "cup")
    before = stored_behaviors.repertoire_of(cup)
    (path := tmp_path / "bad.json").write_text("[1, 2")
    with pytest.raises(RuntimeError, match=r"bad\.json cannot be read"):
        bpy.ops.mammos.behavior_import(filepath=str(path))
    bpy.ops.mammos.behavior_new()
    behavior_drafts.targets_of(cup)["hand"].mammos_target.event = "drop"
    with pytest.raises(RuntimeError, match="lets go of a thing that is not held"):
        bpy.ops.mammos.behavior_store()
    assert stored_behaviors.repertoire_of(cup) == before


def test_the_panels_draw_with_buttons_that_exist():
    card = give(block((0.1, 0.15, 0.002)), "Card", "card")
    bpy.ops.mammos.behavior_new()
    layout = Mock()
    layout.row.return_value = layout.column.return_value = layout.box.return_value = layout
    panel = SimpleNamespace(layout=layout)
    panel._draw_list = partial(MAMMOS_PT_behaviors._draw_list, panel)
    MAMMOS_PT_behaviors.draw(panel, bpy.context)
    tag(cast_of(A=[Step("use")]))
    bpy.context.object.mammos.steps[0].object = card
    MAMMOS_PT_use.draw(panel, bpy.context)
    assert layout.operator.call_args.kwargs["text"] == "pick up"
    names = {call.args[0].removeprefix("mammos.") for call in layout.operator.call_args_list}
    assert len(names) > 6 and names <= set(dir(bpy.ops.mammos))
    icons = bpy.types.UILayout.bl_rna.functions["label"].parameters["icon"].enum_items
    assert all(call.kwargs.get("icon", "NONE") in icons for call in layout.method_calls)
