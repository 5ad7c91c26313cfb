"""The bake, on a made-up performance whose joints are known at every instant."""

from functools import cache

import bpy
import numpy as np
import pytest
from scipy.interpolate import CubicSpline
from scipy.spatial import KDTree

from mammos_blender.blender.bake import baking, faces
from mammos_blender.blender.clock import Clock
from mammos_blender.blender.data import body_settings
from mammos_blender.blender.read.scene_geometry import read_geometry
from mammos_blender.blender.record import result
from mammos_blender.blender.space import Space
from mammos_blender.body.figure.clothed import make_figure
from mammos_blender.body.kinematics import Pose, forward
from mammos_blender.body.rotations import about, from_vector, inverse
from mammos_blender.body.skeleton import JOINTS
from mammos_blender.body.splines import spline_at
from mammos_blender.cast.types import Person, Step
from mammos_blender.core.numeric import FPS, length
from mammos_blender.core.work import finished
from mammos_blender.job.performance import Performance, Role
from tests.support import rooms
from tests.support.stage import (
    add_collection,
    add_mesh,
    add_object,
    curves,
    inventory,
    joint_matrices,
    joint_positions,
    keys,
)

HOME = Space(1.0, np.zeros(3))
SECONDS = 2


@cache
def figure():
    return make_figure(np.random.default_rng(0))


def dance(times):
    """Every joint sways, while the whole body spins by more than a turn."""
    axes = np.random.default_rng(1).normal(0, 0.2, (len(JOINTS), 3))
    rotations = from_vector(axes * np.sin(5 * times)[:, None, None])
    rotations[:, 0] = about((0, 0, 1), 4 * times) @ rotations[:, 0]
    return Pose(np.stack([times, np.sin(3 * times), 1 + 0 * times], -1), rotations)


def bake(*names, space=HOME, scene=None):
    times = np.arange(SECONDS * FPS + 1) / FPS
    steps, holds = (Step("stand"), Step("sit", 3)), ((0, 0.5), (1.25, SECONDS))
    blink = (np.abs(times - 1) < 0.1).astype(float)
    cast = tuple(Role(Person(name, steps), figure(), dance(times), {"eyeBlinkLeft": blink}, holds) for name in names)
    report = finished(baking.bake(scene or bpy.context.scene, Performance(cast), space, 0))
    return report, [bpy.data.objects[person.armature] for person in report.people]


@pytest.mark.parametrize(("fps", "base"), [(24, 1), (30, 1), (60, 1), (30, 1.001)])
def test_blender_plays_the_solvers_joints_at_any_frame_rate(scene, fps, base):
    scene.render.fps, scene.render.fps_base, scene.frame_start, scene.frame_end = fps, base, 101, 102
    _, [rig] = bake("Ada")
    assert scene.frame_end == 101 + SECONDS * fps
    frames = np.arange(101, scene.frame_end + 1)
    wanted, played = forward(figure().body.rest, dance((frames - 101) * base / fps)), joint_matrices(rig, frames)
    assert length(played[..., :3, 3] - wanted.positions).max() < 3e-4
    axes = np.array([rig.data.bones[name].matrix_local for name in JOINTS])[:, :3, :3]
    turned = wanted.orientations @ inverse(figure().bind.orientations) @ axes
    assert np.abs(played[..., :3, :3] - turned).max() < 1e-3


@pytest.mark.parametrize("fps", [24, 25, 60])
def test_resampling_adds_no_acceleration(fps):
    values = Clock(1, fps).resample(np.sin(6 * np.arange(91) / FPS))
    assert np.abs(np.diff(values, 2)).max() * fps**2 == pytest.approx(36, rel=0.02)


@pytest.mark.parametrize("count", [2, 3, 4, 5, 30])
def test_resampling_follows_scipys_spline(count):
    values, rows = np.random.default_rng(0).random((count, 2)), np.linspace(0, count - 0.6, 17)
    assert spline_at(values, rows) == pytest.approx(CubicSpline(np.arange(count), values)(rows))


@pytest.mark.parametrize("fps", [12, 23.976, 24, 25, 60])
def test_rounding_to_frames_keeps_a_steps_least_length(fps):
    clock = Clock(1, fps)
    for start in np.arange(90) / FPS:
        for seconds in (0.1, 0.5, 2):
            assert clock.frame(start + seconds) - clock.frame(start) + 1 >= seconds * fps - 1e-9


def test_the_report_is_in_scene_frames(scene):
    scene.render.fps = 24
    report, _ = bake("Ada")
    [person] = report.people
    assert (person.name, person.armature) == ("Ada", "Ada.rig")
    assert [(s.action, s.interaction, s.start, s.end) for s in person.steps] == [
        ("stand", None, 1, 13),
        ("sit", 3, 31, 49),
    ]


def test_keys_are_grouped_by_bone_and_never_flip(scene):
    _, [rig] = bake("Ada")
    assert all(f'["{curve.group.name}"]' in curve.data_path for curve in curves(rig))
    spin = np.stack([keys(rig)['pose.bones["pelvis"].rotation_quaternion', index][:, 1] for index in range(4)], -1)
    assert spin[:, 0].min() < -0.9
    assert (spin[1:] * spin[:-1]).sum(-1).min() > 0.99


def test_the_eyes_blink_without_overshoot(scene):
    scene.render.fps = 60
    _, [rig] = bake("Ada")
    shapes = rig.children[0].data.shape_keys
    [rows] = keys(shapes).values()
    assert (rows[:, 1].min(), rows[:, 1].max()) == (0, 1)
    assert not rows[np.abs(rows[:, 0] - 61) > 20, 1].any()
    scene.frame_set(61)
    assert shapes.key_blocks["eyeBlinkLeft"].value == pytest.approx(1)


def test_precision_holds_in_centimetres_a_kilometre_away(scene):
    scene.render.fps, scene.unit_settings.scale_length = FPS, 0.01
    origin = np.array([992.0, -704.0, 32.0])
    _, [rig] = bake("Ada", space=Space(scene.unit_settings.scale_length, origin))
    frames = np.arange(1, 20)
    wanted = forward(figure().body.rest, dance((frames - 1) / FPS)).positions + origin
    assert length(joint_positions(rig, frames) - wanted).max() < 1e-4


def test_baking_again_leaves_the_same_data_even_after_renaming(scene):
    add_object("Ada")
    _, [rig, _] = bake("Ada", "Bo")
    first = inventory()
    rig.name, rig.animation_data.action.name = "Hero", "Take 1"
    _, [rig, _] = bake("Ada", "Bo")
    assert rig.name == "Hero"
    rig.name = "Ada.rig"
    assert inventory() == first
    assert first["objects"] == ["Ada", "Ada.body", "Ada.rig", "Bo.body", "Bo.rig"]


def test_clearing_leaves_only_what_was_there(scene):
    add_mesh(rooms.room())
    before = inventory()
    bake("Ada")
    result.clear(scene)
    assert inventory() == before
    assert not result.exists(scene)


def test_a_result_that_was_deleted_by_hand_is_made_again(scene):
    _, [rig] = bake("Ada")
    first = inventory()
    bpy.data.objects.remove(rig)
    bpy.data.collections.remove(bpy.data.collections[result.COLLECTION_NAME])
    bake("Ada")
    assert inventory() == first
    assert sorted(scene.objects.keys()) == ["Ada.body", "Ada.rig"]


def test_the_artists_props_and_constraints_follow_the_person(scene):
    _, [rig] = bake("Ada")
    cup, camera = add_object("Cup"), add_object("Camera")
    cup.parent, cup.parent_type, cup.parent_bone = rig, "BONE", "right_wrist"
    camera.constraints.new("TRACK_TO").target = rig
    add_collection("Heroes").objects.link(rig)
    _, [rig] = bake("Ada")
    assert (cup.parent, cup.parent_bone) == (rig, "right_wrist")
    assert camera.constraints[0].target == rig
    assert sorted(collection.name for collection in rig.users_collection) == ["Heroes", result.COLLECTION_NAME]


def test_clearing_keeps_the_artists_objects_where_they_are(scene):
    _, [rig] = bake("Ada", space=Space(1.0, np.array([32.0, 0, 0])))
    cup = add_object("Cup", at=(1, 2, 3))
    cup.parent = rig
    add_object("Lamp", collection=rig.users_collection[0])
    bpy.context.view_layer.update()
    result.clear(scene)
    bpy.context.view_layer.update()
    assert sorted(scene.objects.keys()) == ["Cup", "Lamp"]
    assert tuple(cup.matrix_world.translation) == (33, 2, 3)


def test_a_duplicate_of_a_person_is_the_artists_own(scene):
    _, [rig] = bake("Ada")
    kept, action = rig.copy(), rig.animation_data.action
    kept.name = "Kept"
    scene.collection.objects.link(kept)
    bake("Ada")
    result.clear(scene)
    assert scene.objects.keys() == ["Kept"]
    assert kept.animation_data.action == action
    assert action.name.startswith("Ada.motion")


def copy_of(scene, kind):
    with bpy.context.temp_override(window=bpy.data.window_managers[0].windows[0]):
        bpy.ops.scene.new(type=kind)
    return next(other for other in bpy.data.scenes if other != scene)


@pytest.mark.parametrize("kind", ["EMPTY", "FULL_COPY"])
def test_baking_in_a_copy_of_the_scene_leaves_the_original_alone(scene, kind):
    _, [rig] = bake("Ada")
    other = copy_of(scene, kind)
    bake("Bo", scene=other)
    assert sorted(scene.objects.keys()) == ["Ada.body", "Ada.rig"]
    assert sorted(other.objects.keys()) == ["Bo.body", "Bo.rig"]
    assert rig.animation_data.action.name == "Ada.motion"


def test_a_linked_copy_of_the_scene_shares_one_result(scene):
    bake("Ada", scene=scene)
    other = copy_of(scene, "LINK_COPY")
    first = inventory()
    bake("Ada", scene=other)
    bake("Ada", scene=scene)
    assert inventory() == first


def test_a_failure_half_way_leaves_the_earlier_result(scene, monkeypatch):
    _, [rig] = bake("Ada")
    before, scene.frame_end, write_action = inventory(), 500, faces.write_action

    def fail_for_bo(owner, name, *rest):
        if name.startswith("Bo"):
            raise MemoryError
        write_action(owner, name, *rest)

    monkeypatch.setattr(faces, "write_action", fail_for_bo)
    with pytest.raises(MemoryError):
        bake("Ada", "Bo")
    assert (inventory(), scene.frame_end) == (before, 500)
    assert rig in result.objects(scene)


def test_people_and_what_they_carry_are_not_scenery(scene):
    add_mesh(rooms.room())
    _, [rig] = bake("Ada")
    add_mesh(rooms.box((0, 0, 0), (1, 1, 1)), "Bag").parent = rig
    geometry, _ = read_geometry(bpy.context.evaluated_depsgraph_get(), result.objects(scene))
    assert len(geometry.triangles) == len(rooms.room().triangles)


def vertices(obj):
    mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    points = np.empty((len(mesh.vertices), 3), np.float32)
    mesh.vertices.foreach_get("co", points.ravel())
    return points


def test_a_crowd_gets_light_bodies_whose_vertices_are_the_full_bodys(scene, addon, monkeypatch):
    monkeypatch.setattr(body_settings, "CROWD", 1)
    _, [rig] = bake("Ada")
    assert len(vertices(rig.children[0])) == len(figure().mesh.points)
    _, [_, rig] = bake("Ada", "Bo")
    scene.frame_set(9)
    [body] = rig.children
    light = vertices(body)
    assert [*body.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.materials.keys()] == [
        *body.data.materials.keys()
    ]
    scene.mammos_bodies.light_bodies = "NEVER"
    full = vertices(body)
    assert 4 * len(light) < len(full) == len(figure().mesh.points)
    assert KDTree(full).query(light)[0].max() < 1e-5
    assert np.abs(np.ptp(full, axis=0) - np.ptp(light, axis=0)).max() < 0.015
    assert not result.clear(scene)


def test_a_render_shows_the_full_body(scene, addon):
    counts = []

    class Counter(bpy.types.RenderEngine):
        bl_idname = bl_label = "COUNTER"

        def render(self, graph):
            shown = (instance.object for instance in graph.object_instances)
            counts.extend(len(obj.data.vertices) for obj in shown if obj.type == "MESH")

    scene.mammos_bodies.light_bodies = "ALWAYS"
    bake("Ada")
    bpy.ops.object.camera_add()
    bpy.utils.register_class(Counter)
    try:
        scene.camera, scene.render.engine, scene.render.resolution_percentage = bpy.context.object, "COUNTER", 1
        bpy.ops.render.render()
    finally:
        bpy.utils.unregister_class(Counter)
    assert counts == [len(figure().mesh.points)]


def test_a_light_body_goes_with_its_person_and_stays_with_a_duplicate(scene, addon):
    scene.mammos_bodies.light_bodies, empty = "ALWAYS", inventory()
    bake("Ada")
    first = inventory()
    bake("Ada")
    assert inventory() == first
    assert sorted(scene.objects.keys()) == ["Ada.body", "Ada.rig"]
    result.clear(scene)
    assert (inventory(), len(bpy.data.node_groups)) == (empty, 0)
    _, [rig] = bake("Ada")
    count, kept = len(vertices(rig.children[0])), rig.children[0].copy()
    scene.collection.objects.link(kept)
    result.clear(scene)
    assert len(vertices(kept)) == count


def test_people_share_all_materials_but_skin_hair_and_clothes(scene):
    _, rigs = bake("Ada", "Bo")
    ada, bo = (rig.children[0].data.materials for rig in rigs)
    own = {f"Ada.body.{name}" for name in ("skin", "hair", "top", "trousers", "shoes")}
    assert ({each.name for each in {*ada} - {*bo}}, len({*ada} & {*bo})) == (own, len(ada) - len(own))
    product = next(node for node in bo["Bo.body.top"].node_tree.nodes if node.type == "MIX")
    product.inputs["A"].default_value = 1, 0, 0, 1
    assert bake("Ada", "Bo")[0].warnings == ("Your edits to Bo were carried over.",)


def test_a_viewport_that_hides_armatures_does_not_stop_the_bake(scene):
    window = bpy.data.window_managers[0].windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    area.spaces.active.show_object_viewport_armature = False
    with bpy.context.temp_override(window=window, area=area, region=area.regions[-1]):
        _, rigs = bake("Ada", "Bo")
        assert bpy.context.area == area
    assert [(len(rig.data.bones), rig.mode, rig.select_get()) for rig in rigs] == [(55, "OBJECT", False)] * 2


def test_any_name_gets_an_armature_of_its_own(scene):
    names = ['Zoë "Z" \\ [1]', "长" * 80 + "1", "长" * 80 + "2"]
    bake(*names)
    report, rigs = bake(*names)
    assert [person.name for person in report.people] == names
    assert len(set(rigs)) == len(bpy.data.armatures) == 3
