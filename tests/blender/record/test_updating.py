"""Playing again only who has changed, and a bake that is given up half way."""

import bpy
import numpy as np
import pytest

import mammos_blender
from mammos_blender import Cast, Crowd, Person, Step
from mammos_blender.blender.data import stored_traces
from mammos_blender.blender.populate import bake_scene, read_scene
from mammos_blender.blender.ui.operators.cast_files import store_cast
from mammos_blender.job.changes import as_written, with_unchanged_locked
from mammos_blender.job.settings import Settings
from mammos_blender.worker import jobs
from tests.support import rooms
from tests.support.file_state import differences, file_state
from tests.support.stage import add_mesh

pytestmark = pytest.mark.usefixtures("addon")


def stand(interaction=None, seconds=1):
    return Step("stand", interaction, seconds)


def cast_with(*steps):
    others = {"Bo": (stand(1), stand()), "Cy": (stand(), stand(2), stand(3)), "Di": (stand(), stand(3))}
    return Cast((Person("Ada", steps), *map(Person, others, others.values())))


@pytest.mark.parametrize(
    ("steps", "played"),
    [
        ((stand(1), stand(), stand(2), stand(seconds=3)), ["Ada"]),
        ((stand(1), stand(seconds=3), stand(2), stand()), ["Ada", "Cy", "Di"]),
        ((stand(1, 3), stand(), stand(2), stand()), ["Ada", "Bo", "Cy", "Di"]),
    ],
)
def test_a_change_reaches_those_who_are_met_from_there_on(steps, played):
    before, cast = as_written(cast_with(stand(1), stand(), stand(2), stand()), Settings()), cast_with(*steps)
    people = with_unchanged_locked(cast, as_written(cast, Settings()), before).people
    assert [person.name for person in people if not person.locked] == played


def test_a_note_moves_one_persons_time_and_nothing_else(scene):
    def places():
        return [stay.pin for stay in stored_traces.recall(scene)["Ada"].trace(np.zeros(3)).stays]

    add_mesh(rooms.lounge())
    store_cast(
        bpy.context, Cast((Person("Ada", (stand(), Step("sit", seconds=1))), Person("Bo", (stand(seconds=16),))))
    )
    mammos_blender.populate()
    before, keys = places(), scene.objects["Bo.rig"].animation_data.action
    with pytest.raises(RuntimeError, match="No unlocked character has changed"):
        bpy.ops.mammos.update()
    step = scene.objects["Ada"].mammos.steps[0]
    step.use_leave_at, step.leave_at = True, 70
    bpy.ops.mammos.update()
    assert stored_traces.recall(scene)["Ada"].report.steps[0].end == 70
    assert np.array(places()) == pytest.approx(np.array(before), abs=0.05)
    assert scene.objects["Bo.rig"].animation_data.action == keys


def test_a_new_fill_has_nothing_to_update_and_a_bake_that_is_dropped_leaves_it(scene):
    add_mesh(rooms.lounge())
    mammos_blender.fill(Crowd(3, 5))
    with pytest.raises(RuntimeError, match="No unlocked character has changed"):
        bpy.ops.mammos.update()
    reading = read_scene()
    solved, before = jobs.call(*reading.problem), file_state()
    for share in (0.1, 0.5, 0.84):
        baking = bake_scene(reading, solved)
        assert next(each for each in baking if each > share) < 0.9
        baking.close()
        assert not differences(before, file_state())
