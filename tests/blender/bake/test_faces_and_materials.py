"""Shape keys and shared materials in the file."""

import bpy
import numpy as np
import pytest

from mammos_blender.blender.bake.keyframes import curves_of
from mammos_blender.blender.record import result
from mammos_blender.blender.rigs.rig_reading import recognise
from mammos_blender.body.expressions import EXPRESSIONS
from tests.blender.bake.test_bake import bake
from tests.blender.rigs.test_own_rigs import glide
from tests.support.puppets import flesh, puppet
from tests.support.sketches import reopen, sketch
from tests.support.stage import inventory


def test_a_face_has_arkits_shapes_few_keys_and_packed_images(scene, tmp_path):
    bake("Ada")
    mesh = reopen(tmp_path / "shot.blend").objects["Ada.body"].data
    assert {*mesh.shape_keys.key_blocks.keys()} == {"Basis", "blink", *EXPRESSIONS}
    [lids] = curves_of(mesh.shape_keys.animation_data.action)
    assert len(lids.keyframe_points) <= 10
    assert mesh.uv_layers.keys() == ["UVMap"]
    assert len(bpy.data.images) >= 5 and all(image.packed_file and image.size[0] >= 256 for image in bpy.data.images)


def test_a_crowd_has_fewer_shapes_each(scene):
    sketch(*(f"P{number}" for number in range(48)))
    keys = scene.objects["P0.body"].data.shape_keys.key_blocks.keys()
    assert len(keys) == 9 and {"eyeBlinkLeft", "mouthSmileRight", "mouthPucker"} <= {*keys}


def test_shared_things_are_used_again_and_go_with_the_last_person_unless_edited(scene):
    before = inventory()
    bake("Ada")
    once, bpy.data.materials["MAMMOS soles"].metallic = inventory(), 1
    bake("Ada")
    assert inventory() == once and scene.objects["Ada.body"].data.materials["MAMMOS soles"].metallic == 1
    assert "MAMMOS soles" in result.clear(scene)[0]
    assert inventory() == before | {"materials": ["MAMMOS soles"]} and not bpy.data.images


def test_a_swapped_texture_is_an_edit(scene):
    def image_node():
        return bpy.data.materials["Ada.body.top"].node_tree.nodes["Image Texture"]

    bake("Ada")
    image_node().image = bpy.data.images.new("Tartan", 4, 4)
    bake("Ada")
    assert image_node().image.name == "Tartan"


def test_the_artists_character_blinks_beside_their_own_keys_and_is_given_back(scene, addon):
    rig = puppet()
    body = flesh(rig, recognise(rig).shown)
    _, left, right, fat = (body.shape_key_add(name=name) for name in ("Basis", "eyeBlink_L", "eyeBlink_R", "Fat"))
    left.value, right.value = 0.25, 0.5
    for theirs in (right, fat):
        theirs.keyframe_insert("value", frame=1)
    for _ in range(2):
        glide(scene, dict.fromkeys(("eyeBlinkLeft", "eyeBlinkRight"), np.ones(6)), Ada=rig)
    scene.frame_set(3)
    assert (left.value, right.value) == (1, 0.5)
    result.clear(scene)
    scene.frame_set(2)
    assert (left.value, len(curves_of(body.data.shape_keys.animation_data.action))) == (pytest.approx(0.25), 2)
