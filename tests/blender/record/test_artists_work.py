"""Whatever the artist puts on a person or on a keyed thing is carried over, or else stays in the file and is named."""

import random
from dataclasses import replace

import bpy
import numpy as np
import pytest

import mammos_blender
from mammos_blender import Cast, Person, PopulateError, Step
from mammos_blender.blender.bake import tweak_layer
from mammos_blender.blender.bake.keyframes import KeyedProperty, curves_of, new_action
from mammos_blender.blender.data import stored_behaviors
from mammos_blender.blender.record import result
from mammos_blender.body.figure.clothed import make_figure
from mammos_blender.body.wardrobe.piece import Stuff
from tests.support import rooms
from tests.support.sketches import body, reopen, sketch
from tests.support.stage import add_collection, add_mesh, add_object, curves, inventory, keys

pytestmark = pytest.mark.usefixtures("addon")

ALWAYS, SAME_BODY, NEVER = "always", "on the same body", "never"
EDITS = {}


def edit(carried):
    """Each gets a person's rig, their body and a moved cup, and gives a test of whether a block has the edit."""
    return lambda function: EDITS.setdefault(function.__name__, (function, carried))


def has_key(block, path, value):
    found = (curve for curve in curves_of(block) if path in curve.data_path) if block.id_type == "ACTION" else ()
    return any(abs(key.co.y - value) < 1e-6 for curve in found for key in curve.keyframe_points)


def key(struct, name, value):
    before = np.array(getattr(struct, name)).tolist()
    setattr(struct, name, np.full_like(before, value).tolist())
    struct.keyframe_insert(name, frame=7)
    setattr(struct, name, before)
    return lambda block: has_key(block, name, value)


def setting(struct, name, value):
    setattr(struct, name, value)
    return lambda block: getattr(block, name, None) == value


@edit(SAME_BODY)
def own_material(rig, skin, cup):
    skin.data.materials[0] = bpy.data.materials.new("Silk")
    return lambda block: block.id_type == "MESH" and "Silk" in block.materials


@edit(SAME_BODY)
def material_setting(rig, skin, cup):
    return setting(skin.data.materials[1], "pass_index", 5)


@edit(SAME_BODY)
def material_node(rig, skin, cup):
    skin.data.materials[2].node_tree.nodes.new("ShaderNodeTexImage").image = bpy.data.images.new("Logo", 2, 2)
    return lambda block: getattr(block, "node_tree", 0) and any(getattr(n, "image", 0) for n in block.node_tree.nodes)


@edit(SAME_BODY)
def shared_material(rig, skin, cup):
    skin.data.materials[-1] = skin.data.materials[-2]
    return lambda block: block.id_type == "MESH" and len({*block.materials}) < len(block.materials)


@edit(SAME_BODY)
def uv_map(rig, skin, cup):
    skin.data.uv_layers.new(name="Mine")
    return lambda block: "Mine" in getattr(block, "uv_layers", ())


@edit(SAME_BODY)
def vertex_paint(rig, skin, cup):
    skin.data.color_attributes[0].data[3].color = 0, 1, 0, 1
    return lambda block: any(each.data[3].color[:] == (0, 1, 0, 1) for each in getattr(block, "color_attributes", ()))


@edit(SAME_BODY)
def weight_paint(rig, skin, cup):
    skin.vertex_groups["jaw"].add([0], 0.625, "REPLACE")
    return lambda block: block.id_type == "MESH" and 0.625 in [each.weight for each in block.vertices[0].groups]


@edit(SAME_BODY)
def keyed_shape(rig, skin, cup):
    return key(skin.shape_key_add(name="Smile"), "value", 0.375)


@edit(SAME_BODY)
def new_bone(rig, skin, cup):
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.new("tail").tail = 0, 1, 0
    bpy.ops.object.mode_set(mode="OBJECT")
    return lambda block: "tail" in getattr(block, "bones", ())


@edit(ALWAYS)
def modifier(rig, skin, cup):
    skin.modifiers.new("Bumps", "DISPLACE").texture = bpy.data.textures.new("Bumps", "CLOUDS")
    return lambda block: "Bumps" in getattr(block, "modifiers", ()) and block.modifiers["Bumps"].texture


@edit(ALWAYS)
def modifier_setting(rig, skin, cup):
    skin.modifiers["Armature"].use_deform_preserve_volume = True
    return lambda block: any(getattr(m, "use_deform_preserve_volume", 0) for m in getattr(block, "modifiers", ()))


@edit(ALWAYS)
def object_setting(rig, skin, cup):
    return setting(skin, "is_holdout", True)


@edit(ALWAYS)
def custom_property(rig, skin, cup):
    rig["shot"] = "12a"
    return lambda block: block.get("shot") == "12a"


@edit(ALWAYS)
def bone_constraint(rig, skin, cup):
    rig.pose.bones["head"].constraints.new("DAMPED_TRACK").target = cup
    return lambda block: getattr(block, "pose", 0) and [c for c in block.pose.bones["head"].constraints if c.target]


@edit(ALWAYS)
def driver(rig, skin, cup):
    rig.pose.bones["neck"].driver_add("scale", 0).driver.expression = "1.125"
    return lambda block: any(each.driver.expression == "1.125" for each in drivers_of(block))


@edit(ALWAYS)
def nla_strip(rig, skin, cup):
    tracks = [KeyedProperty('pose.bones["jaw"].scale', "jaw", np.full((1, 3), 1.375))]
    rig.animation_data.nla_tracks.new().strips.new("Chew", 1, new_action(rig, "Chew", np.array([1]), tracks))
    return lambda block: has_key(block, "scale", 1.375)


@edit(ALWAYS)
def added_channel(rig, skin, cup):
    return key(rig.pose.bones["spine1"], "scale", 1.625)


@edit(ALWAYS)
def keys_on_the_body(rig, skin, cup):
    return key(skin, "color", 0.625)


@edit(ALWAYS)
def tweak(rig, skin, cup):
    if not tweak_layer.has_tweaks(rig):
        tweak_layer.add_tweaks(rig)
    return key(rig.pose.bones["spine2"], "scale", 1.875)


@edit(NEVER)
def moved_key(rig, skin, cup):
    curves_of(tweak_layer.motion_of(rig))[0].keyframe_points[0].co.y = 7.5
    return lambda block: has_key(block, "pelvis", 7.5)


@edit(NEVER)
def transferred_style(rig, skin, cup):
    styled = tweak_layer.motion_of(rig).copy()
    styled.name, curves_of(styled)[1].keyframe_points[0].co.y = "Styled", 8.5
    tweak_layer.put_on(rig, styled)
    return lambda block: has_key(block, "pelvis", 8.5)


@edit(NEVER)
def moved_person(rig, skin, cup):
    rig.location.y = 2.5
    return lambda block: block.id_type == "OBJECT" and block.location.y == 2.5


@edit(NEVER)
def slid_strip(rig, skin, cup):
    if not tweak_layer.has_tweaks(rig):
        tweak_layer.add_tweaks(rig)
    rig.animation_data.nla_tracks["MAMMOS motion"].strips[0].frame_start_ui = 9
    return lambda block: block.id_type == "OBJECT" and tweak_layer.is_retimed(block)


@edit(NEVER)
def moved_key_of_a_thing(rig, skin, cup):
    next(each for each in curves(cup) if each.data_path == "delta_location").keyframe_points[-1].co.y = 9.5
    return lambda block: has_key(block, "delta_location", 9.5)


@edit(ALWAYS)
def keys_on_a_thing(rig, skin, cup):
    return key(cup, "color", 0.125)


@edit(ALWAYS)
def driver_on_a_thing(rig, skin, cup):
    cup.driver_add("pass_index").driver.expression = "3"
    return lambda block: any(each.driver.expression == "3" for each in drivers_of(block))


def drivers_of(block):
    return block.animation_data.drivers if getattr(block, "animation_data", None) else ()


def used_by(blocks):
    """With all that they use, at any remove."""
    users, found = bpy.data.user_map(), set(blocks)
    while more := {block for block, its in users.items() if its & found} - found:
        found |= more
    return found


def populated():
    add_mesh(rooms.box((0, 0, 0), (0.1, 0.1, 0.1)), "Cup")
    sketch("Ada", "Bo", moved=["Cup"])
    return [bpy.data.objects[name] for name in ("Ada.rig", "Ada.body", "Cup")]


def check(names, then, path):
    people = populated()
    tests = {name: EDITS[name][0](*people) for name in names}
    if then == "clear":
        said = result.clear(bpy.context.scene)
    else:
        cast, figure = ("Bo",) if then == "leave" else ("Ada", "Bo"), body(int(then == "another body"))
        said = [*sketch(*cast, figure=figure, metres=2, moved=["Cup"]).warnings]
        reopen(path)
        again = sketch(*cast, figure=figure, metres=3, moved=["Cup"]).warnings
        assert {*again} <= {"Your edits to Ada were carried over."}
    scene, blocks = reopen(path), bpy.data.user_map().keys()
    playing = used_by(scene.objects)
    named = used_by(block for block in blocks if any(f'"{block.name}"' in each for each in said))
    for name, test in tests.items():
        carried = EDITS[name][1] in {"again": (ALWAYS, SAME_BODY), "another body": (ALWAYS,)}.get(then, ())
        if carried or (name.endswith("on_a_thing") and then in ("clear", "leave")):
            assert any(map(test, playing)), name
        else:  # the tweak layer stays without a word
            assert any(map(test, named | {bpy.data.actions.get("Ada.tweaks") or scene})), (name, said)
    if then != "clear":
        scene.frame_set(scene.frame_end)
        assert scene.objects["Cup"].matrix_world.translation.x == pytest.approx(3)
        for rig in result.rigs(scene).values():
            assert (rig.matrix_world @ rig.pose.bones["pelvis"].head)[:] == pytest.approx((3, 0, 1), abs=1e-4)


@pytest.mark.parametrize("seed", range(16))
def test_random_edits_are_all_found_after_populating_and_reopening(seed, tmp_path):
    rng = random.Random(seed)
    names = rng.sample(sorted(EDITS), rng.choice([2, 5, len(EDITS)]))
    names.sort(key="slid_strip".__eq__)  # last, since a transferred style fits the strip anew
    check(names, ("again", "another body", "leave", "clear")[seed % 4], tmp_path / "shot.blend")


@pytest.mark.parametrize("name", EDITS)
def test_no_edit_goes_unnoticed_by_itself(name, tmp_path):
    check([name], "clear", tmp_path / "shot.blend")


def test_looking_is_no_edit(scene, tmp_path):
    scene.mammos_bodies.reduce_keys, scene.mammos_bodies.light_bodies = True, "ALWAYS"
    before, figure = inventory(), make_figure(np.random.default_rng(0))
    for _ in range(2):
        assert not sketch("Ada", figure=figure).warnings
        scene = reopen(tmp_path / "shot.blend")
        scene.frame_set(20)
        for name, mode, select in (
            ("Ada.body", "EDIT", bpy.ops.mesh.select_all),
            ("Ada.rig", "EDIT", bpy.ops.armature.select_all),
            ("Ada.rig", "POSE", bpy.ops.pose.select_all),
        ):
            bpy.context.view_layer.objects.active = scene.objects[name]
            bpy.ops.object.mode_set(mode=mode)
            select(action="INVERT")
            bpy.ops.object.mode_set(mode="OBJECT")
    assert (result.clear(scene), inventory()) == ([], before)


def test_what_follows_a_person_and_where_they_are_filed_stays(scene):
    rig, skin, _ = populated()
    hat, heroes = add_object("Hat"), add_collection("Heroes")
    hat.parent = hat.constraints.new("TRACK_TO").target = skin
    rig.users_collection[0].objects.unlink(rig)
    heroes.objects.link(rig)
    rig.hide_set(True)
    sketch("Ada", figure=body(1))
    rig, skin = scene.objects["Ada.rig"], scene.objects["Ada.body"]
    assert (hat.parent, hat.constraints[0].target, skin.parent, skin.find_armature()) == (skin, skin, rig, rig)
    assert (rig.users_collection, rig.hide_get()) == ((heroes,), True)


def test_a_kept_mesh_takes_new_colours_and_new_blinks(scene):
    _, skin, _ = populated()
    skin.data.uv_layers.new(name="Mine")
    own = np.isin(np.arange(len(Stuff)), [Stuff.SKIN, Stuff.HAIR, Stuff.TOP, Stuff.TROUSERS, Stuff.SHOES])
    dyed = replace(body(0), colours=np.where(own[:, None], 0.25, body(0).colours))
    names = inventory()
    sketch("Ada", "Bo", figure=dyed, metres=4.5, moved=["Cup"])
    mesh = scene.objects["Ada.body"].data
    assert ("Mine" in mesh.uv_layers, {each.diffuse_color[0] for each in mesh.materials if "Ada" in each.name}) == (
        True,
        {0.25},
    )
    assert curves(mesh.shape_keys)[0].keyframe_points[-1].co.y == 0.5
    assert inventory() == names


def test_clear_gives_back_a_shared_light_and_material(scene):
    light, glow = bpy.data.lights.new("Bulb", "POINT"), bpy.data.materials.new("Glow")
    glow.use_nodes = True
    glow.node_tree.nodes["Principled BSDF"].inputs["Emission Strength"].default_value = 2
    lamp, screen = add_object("Lamp", light), add_mesh(rooms.box((0, 0, 0), (1, 1, 1)), "Screen")
    screen.data.materials.append(glow)
    add_object("Other lamp", light), add_object("Other screen", screen.data)
    for _ in range(2):
        sketch("Ada", switched=["Lamp", "Screen"])
        assert (lamp.data != light, screen.material_slots[0].material != glow) == (True, True)
    result.clear(scene)
    assert (lamp.data, screen.material_slots[0].link, screen.material_slots[0].material) == (light, "DATA", glow)
    assert (bpy.data.lights.keys(), bpy.data.materials.keys()) == (["Bulb"], ["Glow"])


def test_a_scene_leaves_the_keys_of_another_that_shares_its_set(scene):
    *_, cup = populated()
    before, bpy.context.window.scene = keys(cup), bpy.data.scenes.new("Shot 2")
    bpy.context.scene.collection.objects.link(cup)
    sketch("Ada")
    with pytest.raises(PopulateError, match='"Cup" is animated for the people of the scene "Scene"'):
        mammos_blender.populate(Cast((Person("Ada", (Step("use", object="Cup"),)),)))
    result.clear(bpy.context.scene)
    np.testing.assert_equal(keys(cup), before)
    result.clear(scene)
    assert cup.animation_data is None


def test_an_override_keeps_its_behaviours_and_gives_its_keys_back_after_reopening(scene, tmp_path):
    add_mesh(rooms.box((0, 0, 0.8), (0.07, 0.07, 0.9)), "Cup")
    bpy.ops.wm.save_as_mainfile(filepath=(library := str(tmp_path / "set.blend")))
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(library, link=True) as (_, wanted):
        wanted.objects = ["Cup"]
    bpy.context.scene.collection.objects.link(cup := wanted.objects[0].override_create())
    cup.override_library.is_system_override, bpy.context.view_layer.objects.active = False, cup
    cup.select_set(True)
    bpy.ops.mammos.behavior_add(kind="cup")
    text = stored_behaviors.stored_text(cup)
    for metres in (1, 2):
        sketch("Ada", metres=metres, moved=["Cup"])
        bpy.context.scene.frame_set(99)
        cup = reopen(tmp_path / "shot.blend").objects["Cup"]
        assert (cup.delta_location.x, stored_behaviors.stored_text(cup)) == (metres, text)
    result.clear(bpy.context.scene)
    cup = reopen(tmp_path / "shot.blend").objects["Cup"]
    assert (cup.delta_location.x, len(bpy.data.actions), "pick up" in text) == (0, 0, True)
