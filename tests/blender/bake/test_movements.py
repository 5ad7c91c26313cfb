"""Keys on the artist's objects, and taking them back."""

from types import SimpleNamespace

import bpy
import numpy as np
import pytest

from mammos_blender.blender.bake.keyframes import assign
from mammos_blender.blender.bake.movements import bake_movements
from mammos_blender.blender.clock import Clock
from mammos_blender.blender.record import borrowed_keys
from mammos_blender.blender.record.borrowed_keys import is_movable
from mammos_blender.blender.record.journal import Journal
from mammos_blender.blender.space import Space
from mammos_blender.body.rotations import about
from mammos_blender.core.work import finished
from mammos_blender.job.performance import Change, Movement, Performance
from tests.support import rooms
from tests.support.stage import add_mesh, add_object, curves, inventory

SPACE = Space(0.01, np.array([32.0, 0, 0]))
ROLE = SimpleNamespace(motion=range(100), person=SimpleNamespace(name="Host"))


def swing(thing, angle=4.0):
    offsets = np.tile(np.eye(4), (21, 1, 1))
    offsets[:, :3, :3], offsets[:, 0, 3] = about((0, 0.6, 0.8), np.linspace(0, angle, 21)), np.linspace(0, 0.5, 21)
    return Movement(thing.name, 0, 30, offsets)


def bake(*movements, kept=frozenset(), changes=()):
    with Journal() as journal:
        borrowed_keys.take_back(journal, bpy.context.scene, kept)
        return finished(
            bake_movements(journal, bpy.context.scene, Performance((ROLE,), movements, changes), SPACE, Clock(1, 30))
        )


def place(obj, frame):
    bpy.context.scene.frame_set(frame)
    return SPACE.from_world @ np.array(obj.matrix_world)


@pytest.fixture
def chair(scene):
    chair = add_mesh(rooms.chair(), "Chair")
    chair.parent = add_object("Set", at=(3000, 20, 0))
    chair.parent.rotation_euler, chair.parent.scale = (0.1, 0, 1), (2, 2, 2)
    chair.location, chair.rotation_euler, chair.scale = (40, 0, 5), (0, 0.2, 0.7), (-30, 50, 50)
    chair.delta_location, chair.delta_rotation_euler = (1, 2, 3), (0.3, 0, 0)
    return chair


@pytest.mark.parametrize("mode", ["XYZ", "ZXY", "QUATERNION"])
def test_an_object_follows_its_movement_and_rests_where_it_is_left(chair, mode):
    chair.rotation_mode = mode
    start, movement = place(chair, 1), swing(chair)
    bake(movement)
    for frame, row in ((1, 0), (31, 0), (38, 7), (51, 20), (90, 20)):
        assert place(chair, frame) == pytest.approx(movement.offsets[row] @ start, abs=1e-4)
    assert max(len(curve.keyframe_points) for curve in curves(chair)) == 22


def test_a_child_is_not_moved_twice(chair):
    start, own = place(chair, 1), swing(chair, 1.0)
    bake(swing(chair.parent), own)
    assert place(chair, 60) == pytest.approx(own.offsets[-1] @ start, abs=1e-4)


def test_taking_back_leaves_the_file_as_it_was(chair):
    before, start = inventory(), place(chair, 1)
    bake(swing(chair))
    place(chair, 60)
    bake(swing(chair, 1.0))
    place(chair, 60)
    bake()
    assert place(chair, 60) == pytest.approx(start)
    assert (inventory(), chair.animation_data, list(chair.keys())) == (before, None, [])


def test_at_rest_shows_the_scene_without_our_keys_and_changes_nothing(chair, scene):
    start = place(chair, 1)
    bake(swing(chair))
    moved = place(chair, 60)
    with borrowed_keys.at_rest(scene):
        assert place(chair, 60) == pytest.approx(start)
        assert is_movable(chair)
    assert place(chair, 60) == pytest.approx(moved)
    assert not is_movable(chair)


def test_keys_that_the_artist_adds_stay(chair):
    bake(swing(chair))
    chair.keyframe_insert("location", frame=5)
    bake()
    assert {curve.data_path for curve in curves(chair)} == {"location"}
    assert not is_movable(chair)


def test_an_action_that_another_object_plays_too_gets_no_keys(chair):
    chair.keyframe_insert("color", frame=5)
    assert is_movable(chair)
    assign(chair.parent, chair.animation_data.action)
    assert not is_movable(chair)


def test_what_a_kept_person_moved_keeps_its_keys(chair):
    bake(swing(chair))
    moved = place(chair, 60)
    bake(kept={"Host"}, changes=[Change("Chair", (0,), np.arange(100) // 50)])
    assert place(chair, 60) == pytest.approx(moved)
    bake()
    assert chair.animation_data is None


def test_a_light_that_is_animated_already_is_named_and_left_alone(scene):
    free, busy = (add_object(name, bpy.data.lights.new(name, "POINT")) for name in ("Free", "Busy"))
    busy.data.keyframe_insert("energy", frame=1)
    changes = tuple(Change(lamp.name, (0,), np.arange(100) // 50) for lamp in (free, busy))
    (warning,) = bake(changes=changes)
    scene.frame_set(1)
    assert warning.startswith('"Busy" is linked, an instance or animated already')
    assert (free.data.energy, busy.data.energy) == (0, 10)
