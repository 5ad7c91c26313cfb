"""What the operators that edit a cast share."""

from contextlib import suppress
from itertools import count
from typing import Any

import bpy
from mathutils import Vector

from ....core.errors import PopulateError
from ....job.report import StepReport
from ....worker import jobs
from ...data import stored_traces
from ...data.copying import POINT
from ...data.properties import FORMAT
from ...data.selection import character_of
from ...data.stored_cast import characters
from ..buttons import Edit, needs

CHARACTER_SIZE = 1.7  # metres: the empty's arrow is as tall as a person
PIN_SIZE = 0.15  # metres
ELBOW_ROOM = 0.9  # metres between a new character and those already there


class CharacterEdit(Edit):
    poll = needs(
        "Select a character of this file", lambda context: (empty := character_of(context)) and empty.is_editable
    )


def active_step(context: bpy.types.Context) -> Any:
    """The step that is being edited, or None."""
    if (obj := character_of(context)) and obj.mammos.active_step < len(obj.mammos.steps):
        return obj.mammos.steps[obj.mammos.active_step]
    return None


def baked_steps(scene: bpy.types.Scene, empty: bpy.types.Object) -> tuple[StepReport, ...]:
    """None where steps have been added, removed or reordered since."""
    baked = stored_traces.recall(scene).get(empty.name)
    steps = baked.report.steps if baked else ()
    return steps if [step.action for step in steps] == [step.action for step in empty.mammos.steps] else ()


def insert_step(character: bpy.types.PropertyGroup, index: int) -> bpy.types.PropertyGroup:
    """It becomes the active one."""
    character.steps.add()
    character.steps.move(len(character.steps) - 1, index)
    character.active_step = index
    return character.steps[index]


def add_character(context: bpy.types.Context, name: str, place: Vector | None = None) -> bpy.types.Object:
    place = _free_place(context) if place is None else place
    empty = _add_empty(context, name, "SINGLE_ARROW", CHARACTER_SIZE, place)
    tag(empty)
    return empty


def add_pin(context: bpy.types.Context, name: str, place: Vector) -> bpy.types.Object:
    pin = _add_empty(context, name, "SPHERE", PIN_SIZE, place)
    pin[POINT] = True
    return pin


def tag(empty: bpy.types.Object) -> None:
    if not bpy.app.background:  # the solver loads while the artist writes the story
        with suppress(PopulateError):  # which populating will report
            jobs.warm_up()
    empty.mammos.version = FORMAT
    if not empty.mammos.steps:
        empty.mammos.steps.add()


def _add_empty(context: bpy.types.Context, name: str, shape: str, metres: float, place: Vector) -> bpy.types.Object:
    empty = bpy.data.objects.new(name, None)
    empty.empty_display_type = shape
    empty.empty_display_size = metres / context.scene.unit_settings.scale_length
    empty.location = place
    empty.show_name = True  # not In Front as well, which spoils the depth that overlays are drawn against
    (context.collection if context.collection.is_editable else context.scene.collection).objects.link(empty)
    return empty


def _free_place(context: bpy.types.Context) -> Vector:
    """The 3D cursor, or beside it: two people cannot start on one spot."""
    context.view_layer.update()
    gap = ELBOW_ROOM / context.scene.unit_settings.scale_length
    taken = [empty.matrix_world.translation for empty in characters(context.view_layer)]
    row = (context.scene.cursor.location + Vector((gap * index, 0, 0)) for index in count())
    return next(place for place in row if all((place - other).length > gap / 2 for other in taken))


def select(context: bpy.types.Context, obj: bpy.types.Object, activate: bool = True) -> None:
    context.view_layer.update()
    for other in list(context.view_layer.objects.selected):
        other.select_set(False)
    obj.select_set(True)
    if activate:
        context.view_layer.objects.active = obj
