"""A bake or a Clear that fails at any point leaves the file as it was."""

import random
import sys
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
import pytest

from mammos_blender import Crowd, Step
from mammos_blender.blender import blend_files, fill_scene
from mammos_blender.blender.bake import baking
from mammos_blender.blender.data import stored_traces
from mammos_blender.blender.record import journal, result
from mammos_blender.body.figure.dressing import cast_figures
from mammos_blender.body.kinematics import Pose
from mammos_blender.core.work import finished
from mammos_blender.crowd.terms import Filled
from mammos_blender.job.performance import Change, Movement, Performance, Role
from tests.blender import released
from tests.support.file_state import differences, file_state
from tests.support.sketches import sparse
from tests.support.stage import add_object, curves

pytestmark = pytest.mark.usefixtures("addon")

PACKAGE = str(Path(baking.__file__).parents[1])
FRAMES = 6


class BreakdownError(Exception):
    pass


def calls_of(work, fail_at=None):
    """Who called whom in `blender/` before the journal closed. The call of that number raises.

    `_reset` is left out, as the journal's closing is: it is the undoing itself.
    """
    calls = []

    def trace(frame, *_):
        if frame.f_code is journal.Journal.__exit__.__code__:
            sys.settrace(None)
        elif frame.f_code.co_filename.startswith(PACKAGE) and frame.f_code.co_name not in ("<genexpr>", "_reset"):
            calls.append((frame.f_back.f_code, frame.f_back.f_lineno, frame.f_code.co_name))
            if len(calls) - 1 == fail_at:
                raise BreakdownError

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(before)
    return calls


def open_shot():
    """A result with everything in it, and hand edits. Nobody is locked, and the lamp's light is shared."""
    blend_files.open_scene(Path(released.__file__).with_name("0.1.0.blend"))
    objects = bpy.context.scene.objects
    objects["Ada"].mammos.locked, objects["Bo"].mammos.appearance.betas = False, ""
    objects["Ada.body"].data.vertices[0].co.x += 0.1
    objects["Ada.rig"].pose.bones["head"].keyframe_insert("scale", frame=1)
    objects["Switch"].keyframe_insert("color", frame=1)
    add_object("Twin", objects["Lamp"].data)
    add_object("Hat").parent = objects["Ada.rig"]
    for name in ("Ball", "Raft"):
        objects[name].mammos_event.role = "none"


def made_up_fill(swapped):
    """Reads the scene, and gives the bake of a story in which everybody enters, and things are moved and switched."""
    if swapped:  # the artist's rig is given back, and borrowed for somebody else
        objects = bpy.context.scene.objects
        objects["Ada"].mammos.rig, objects["Bo"].mammos.rig = objects["Hero"], None
    bpy.context.scene.mammos.start = 101
    filling = fill_scene.read_filling(Crowd(1, 5))
    cast, settings = filling.reading.cast, filling.reading.settings
    motion = Pose(np.linspace((0, 0, 1), (1, 0, 1), FRAMES), np.tile(np.eye(3), (FRAMES, 55, 1, 1)))
    roles = []
    for person, figure in zip(cast.people, cast_figures(cast.people, settings.casting, settings.seeds), strict=True):
        if figure.mesh:
            figure = sparse(figure)
        roles.append(Role(person, figure, motion, {"eyeBlinkLeft": np.ones(FRAMES)}, ((0, 0.1),) * len(person.steps)))
    trace = replace(stored_traces.recall(bpy.context.scene)["Bo"].trace(np.zeros(3)), shown=(2, 4), last=FRAMES - 1)
    offsets = np.tile(np.eye(4), (3, 1, 1))
    offsets[:, 0, 3] = 0, 0.1, 0.2
    performance = Performance(
        tuple(roles),
        tuple(Movement(thing, 0, 1, offsets) for thing in ("Cup", "Crate")),
        (Change("Lamp", (0,), np.arange(FRAMES) // 3),),
        tuple(replace(trace, name=person.name) for person in cast.people),
    )
    filled = Filled(
        performance=performance, stories={"Extra 1": (Step("stand", at=(0, 0, 0)), Step("stand", at=(1, 0, 0)))}
    )
    return lambda: finished(fill_scene.bake_filling(filling, filled))


@pytest.mark.parametrize("kind", ["fill", "again", "recast", "clear"])
def test_a_failure_at_any_point_leaves_the_file_as_it_was(kind, tmp_path):
    open_shot()
    if kind == "again":  # so that edited data meets its twin
        made_up_fill(False)()
        objects = bpy.context.scene.objects
        objects["Ada.body"].data.uv_layers.new()
        objects["Ada.body"].data.materials[0].metallic, objects["Ada.rig"].location.x = 1, 1
        objects["Ada.body"].data.shape_keys.key_blocks[0].keyframe_insert("mute")
        curves(objects["Cup"])[0].keyframe_points[0].co.y += 1
    work = (lambda: result.clear(bpy.context.scene)) if kind == "clear" else made_up_fill(kind == "recast")
    blend_files.save_copy(path := tmp_path / "shot.blend")
    work()  # a first run fills caches, and so makes more calls
    blend_files.open_scene(path)
    calls = calls_of(work)
    blend_files.open_scene(path)
    before, rng = file_state(), random.Random(kind)
    places = {call: number for number, call in rng.sample(list(enumerate(calls)), len(calls))}
    for number in (len(calls) - 1, *rng.sample(sorted(places.values()), 8)):
        with pytest.raises(BreakdownError):
            calls_of(work, number)
        assert not differences(before, file_state()), calls[number]
    work()
    assert differences(before, file_state())
