"""A fill's shot, its camera, its area and the artist's own characters."""

import bpy
import numpy as np
import pytest

import mammos_blender
from mammos_blender import Cast, Crowd, Mix, Person, PopulateError, Step
from mammos_blender.blender.rigs.armatures import attached
from mammos_blender.blender.rigs.rig_reading import recognise
from tests.support import rooms
from tests.support.puppets import flesh, puppet
from tests.support.stage import add_collection, add_mesh, add_object, inventory

pytestmark = pytest.mark.usefixtures("addon")


def heads(scene, report, frame):
    scene.frame_set(frame)
    rigs = (bpy.data.objects[person.armature] for person in report.people)
    return np.array([rig.matrix_world @ rig.pose.bones["head"].head for rig in rigs])


def dolly(scene, *keys):
    camera = scene.camera = add_object("Camera", bpy.data.cameras.new("Camera"))
    for frame, camera.location in keys:
        camera.keyframe_insert("location", frame=frame)
    return camera


def nearest_to(camera, scene, report):
    frames = range(report.frame_start, report.frame_end, 3)
    return min(np.linalg.norm(heads(scene, report, frame) - camera.location, axis=1).min() for frame in frames)


def test_a_fill_is_under_way_at_both_ends_and_keeps_off_a_moving_camera(scene):
    add_mesh(rooms.room(20, 9))
    camera = dolly(scene, (1, (-8, 0, 1.6)), (240, (8, 0, 1.6)))
    report = mammos_blender.fill(Crowd(8, 10, Mix(talk=1, walk=2)))[1]
    assert (scene.frame_start, scene.frame_end) == (1, 240)
    assert report.people[0].steps[0].start < 1 < 240 < report.people[0].steps[-1].end
    for frame in (1, 239):
        assert (np.linalg.norm(heads(scene, report, frame + 1) - heads(scene, report, frame), axis=1) > 0.02).sum() > 1
    assert nearest_to(camera, scene, report) > 0.6


@pytest.mark.parametrize("keys", [[(1, (0, 0, 1.6))], [(1, (0, -4, 1.6)), (260, (0, 4, 1.6))]])
def test_a_written_walk_keeps_off_the_active_camera(scene, keys):
    add_mesh(rooms.room(12, 9))
    camera, steps = dolly(scene, *keys), (Step("stand", seconds=1, at=(-4, 0, 0)), Step("stand", at=(4, 0, 0)))
    assert nearest_to(camera, scene, mammos_blender.populate(Cast((Person("Ada", steps),)))) > 0.6


def test_an_area_holds_every_step():
    add_mesh(rooms.room(20, 9))
    area = add_object("Corner", at=(6, 1, 1))
    area.scale, area.rotation_euler.z = (2.5, 3, 1), np.pi / 2
    cast = mammos_blender.fill(Crowd(4, 8, area="Corner"))[0]
    pins = np.array([step.at for person in cast.people for step in person.steps])
    assert (np.abs(pins[:, :2] - (6, 1)) < (3.05, 2.55)).all()


def test_own_characters_are_copied_with_shared_meshes_and_replaced_by_the_next_fill():
    add_mesh(rooms.room(12, 9))
    players, originals = add_collection("Players"), [puppet(name=name) for name in ("Hero", "Heroine")]
    for obj in (obj for rig in originals for obj in (rig, flesh(rig, recognise(rig).shown))):
        players.objects.link(obj)
        obj.hide_render = True
    meshes = len(bpy.data.meshes)
    for seed in range(2):
        cast, report = mammos_blender.fill(Crowd(4, 5, Mix(talk=1), characters="Players"), seed=seed)
        rigs = [bpy.data.objects[person.armature] for person in report.people]
        assert sorted(rig.data.name for rig in rigs) == sorted(2 * [rig.data.name for rig in originals])
        assert all(rig.animation_data.action and not attached(rig)[0].hide_render for rig in rigs)
        assert len(bpy.data.meshes) == meshes and sum(obj.type == "ARMATURE" for obj in bpy.data.objects) == 6
    assert not any(rig.animation_data for rig in originals)
    assert mammos_blender.populate().people == report.people and all(person.rig for person in cast.people)


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"area": "Cafe"}, 'no object "Cafe"'),
        ({"area": "Far"}, "The area has no open floor"),
        ({"characters": "Cast"}, 'no collection "Cast"'),
        ({"characters": "Empty"}, "has no armature with a mesh"),
    ],
)
def test_a_wrong_choice_is_named_and_changes_nothing(choice, message):
    add_mesh(rooms.room())
    add_object("Far", at=(50, 0, 0))
    add_collection("Empty")
    before = inventory()
    with pytest.raises(PopulateError, match=message):
        mammos_blender.fill(Crowd(2, 5, **choice))
    assert inventory() == before


def test_children_come_with_a_grown_up_and_all_keep_to_the_dress_code(scene):
    add_mesh(rooms.join(rooms.room(14, 9), rooms.sofa((0, -3), np.pi / 2)))
    cast, report = mammos_blender.fill(Crowd(8, 12, Mix(sit=1, talk=1, walk=2), children=0.4, dress_code="winter"))
    small = np.array([person.appearance.is_child for person in cast.people])
    assert small.sum() == 3 and {person.appearance.dress_code for person in cast.people} == {"winter"}
    assert scene.objects["Extra 2"].mammos.appearance.age == cast.people[1].appearance.age < 13
    for frame in range(1, scene.frame_end, 40):
        at = heads(scene, report, frame)
        assert at[small, 2].max() < 1.5
        assert np.linalg.norm(at[small, None] - at[~small], axis=-1).min(1).max() < 2.6


@pytest.mark.parametrize(
    ("wishes", "message"),
    [
        ({"children": 20}, "from 0 to 0.6"),
        ({"dress_code": "formal"}, "business"),
        ({"children": 0.2, "characters": "Own"}, "keep their ages"),
    ],
)
def test_looks_that_a_fill_cannot_have_are_refused(scene, wishes, message):
    with pytest.raises(PopulateError, match=message):
        mammos_blender.fill(Crowd(4, **wishes))
