"""The artist's clips, from files and armatures to the solver."""

import bpy
import numpy as np
import pytest

from mammos_blender import Cast, Person, PopulateError, Step
from mammos_blender.blender.populate import read_scene
from mammos_blender.blender.read.clips import clip_files
from tests.support.captures import assert_is_the_dance, bvh_text
from tests.support.puppets import puppet
from tests.support.rooms import room, table
from tests.support.stage import add_mesh, add_object, inventory

pytestmark = pytest.mark.usefixtures("addon")


@pytest.fixture
def path(scene, tmp_path):
    add_mesh(room())
    (tmp_path / "dance.bvh").write_text(bvh_text())
    return tmp_path / "dance.bvh"


def reading(clip, **person):
    return read_scene(Cast((Person("Ada", (Step("stand"), Step("stand", clip=clip)), **person),)))


def imported(path, fps=30, **way):
    """In centimetres, as Blender's importer leaves it."""
    path.write_text(bvh_text(fps=fps, **way))
    bpy.context.scene.render.fps = fps
    bpy.ops.import_anim.bvh(filepath=str(path))
    return bpy.context.object


def test_a_file_is_found_from_the_working_directory_and_from_the_blend(path, monkeypatch):
    monkeypatch.chdir(path.parent.parent)
    bpy.ops.wm.save_as_mainfile(filepath=str(path.with_name("set.blend")))
    for name in (f"{path.parent.name}/dance.bvh", "//dance.bvh"):
        clip = reading(name).settings.clips[name]
        assert clip.label == "dance.bvh"
        assert_is_the_dance(clip.rest, clip.motion)


def test_a_batch_learns_of_the_files_of_a_cast_and_of_the_empties(path):
    assert clip_files(Cast((Person("Ada", (Step("sit", clip="Rig"), Step("sit", clip=str(path)))),))) == [path]
    bpy.ops.mammos.character_add()
    bpy.context.object.mammos.steps[0].clip_file = str(path)
    assert clip_files(None) == [path]


def test_the_scene_is_watched_for_as_long_as_a_clip_lasts(path):
    path.write_text(bvh_text(seconds=100, fps=5))
    assert reading(str(path)).settings.constraints.horizon > 100 * 30


@pytest.mark.parametrize("way", [{}, {"fps": 24, "t_pose": True}], ids=str)
def test_an_armature_and_its_meshes_are_no_scenery_and_stay_as_they_were(scene, path, way):
    rig, bare = imported(path, **way), len(room().triangles)
    add_mesh(table(), "Skin").parent = rig
    rig.hide_viewport = True
    scene.frame_set(7)
    before = inventory()
    read = reading(rig.name)
    assert_is_the_dance(read.settings.clips[rig.name].rest, read.settings.clips[rig.name].motion)
    assert len(read.geometry.triangles) == bare and not read.settings.constraints.movers
    assert inventory() == before and scene.frame_current == 7 and rig.hide_viewport


def test_an_armature_plays_as_its_strips_its_scale_and_its_parent_have_it(path):
    rig = imported(path)
    animation = rig.animation_data
    animation.nla_tracks.new().strips.new("Dance", 101, animation.action)
    animation.action, rig.scale, rig.parent = None, (0.01,) * 3, add_object("Dolly")
    for frame in range(101, 162):
        rig.parent.location = (frame - 101) / 60, 0, 3
        rig.parent.keyframe_insert("location", frame=frame)
    clip = reading(rig.name).settings.clips[rig.name]
    assert_is_the_dance(clip.rest, clip.motion, placed=lambda points: points + np.linspace((0, 0, 0), (1, 0, 0), 61))


def test_a_clip_that_cannot_be_had_is_refused_with_its_step(path):
    add_object("Snake", bpy.data.armatures.new("Snake"))
    puppet(name="Statue")
    action = imported(path).animation_data.action
    action.use_frame_range, action.frame_start, action.frame_end = True, 1, 30_001
    before = inventory()
    for clip, message in [
        ("gone.bvh", 'there is no file ".*gone.bvh". Correct the path.$'),
        ("dance.fbx", 'the clip "dance.fbx" is neither a BVH file nor an armature.*"Snake"'),
        ("Room", '"Room" is not an armature'),
        ("Snake", 'the armature "Snake" has no bone .* Bone Map'),
        ("Statue", 'the clip "Statue" is not animated'),
        ("dance", 'the clip "dance" lasts 1000 s, and the limit is 300'),
    ]:
        with pytest.raises(PopulateError, match=rf"^Ada, step 2 \(stand\): {message}"):
            reading(clip)
    with pytest.raises(PopulateError, match=r"plays Ada.* Duplicate it"):
        reading("Statue", rig="Statue")
    assert inventory() == before
