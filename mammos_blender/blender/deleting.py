"""Taking one character out of a scene. Everybody else keeps their keys."""

import bpy

from ..core.work import finished
from ..job.report import PersonReport
from .data import stored_traces
from .data.copying import POINT
from .data.doubles import double_of
from .data.partners import SHARED, partners_of
from .data.stored_cast import characters, pointed_at
from .record import markers, result, succession
from .record.journal import Journal


def delete_character(context: bpy.types.Context, empty: bpy.types.Object) -> list[str]:
    """Gives warnings."""
    scene, everybody = context.scene, characters(context.view_layer)
    others = [each for each in everybody if each != empty]
    baked = stored_traces.recall(scene)
    notes = result.clear(scene) if set(baked) == {empty.name} else []
    with Journal() as journal:
        if empty.name in baked and len(baked) > 1:
            notes += _unbake(journal, scene, {name: each for name, each in baked.items() if name != empty.name})
        for step in (step for other in others for step in other.mammos.steps if other.is_editable):
            for key in (key for key in SHARED if partners_of(everybody, step, key) == [empty.name]):
                journal.set(step, **{key: 0})
        shared = {pin for other in others for step in other.mammos.steps for pin in pointed_at(step)}
        pins = {pin for step in empty.mammos.steps for pin in pointed_at(step) if POINT in pin and not pin.children}
        for child in empty.children:
            place = child.matrix_world.copy()
            journal.set(child, parent=None, matrix_world=place)
    notes += succession.spared(journal)
    bpy.data.batch_remove([empty, *double_of(empty), *(pins - shared)])
    return notes


def _unbake(journal: Journal, scene: bpy.types.Scene, staying: dict[str, stored_traces.Baked]) -> list[str]:
    entries = [each.entry.to_dict() for each in staying.values()]
    people: list[PersonReport] = [each.report for each in staying.values()]
    departing, notes = finished(result.take_back(journal, scene, frozenset(staying), {}))
    notes += finished(succession.hand_over(journal, departing, {}))[1]
    result.store(journal, scene, result.collection_for(journal, scene), frozenset(staying), {})
    stored_traces.store(journal, scene, entries)
    markers.mark(journal, scene, people)
    return notes
