"""The cast and the settings that a scene holds."""

import os
import re
from typing import Any

import bpy

from ...cast.action_table import ACTIONS
from ...cast.types import Cast, Person, Point, Shot, Step
from ...core.errors import PopulateError, StepError
from ...job.settings import Settings
from .copying import DIGITS, read_record
from .object_names import scenes_of
from .partners import without_widowed
from .placement import world_matrix
from .properties import FORMAT
from .stored_events import events_of, role_of

SHOWN_IF_TAKEN = ("object", "behavior", "clip", "activity")  # out of sight with another action, so they do not count
EXTRA = "mammos_extra"  # on a fill's empties, a digest of what was written; on its pins and collections, a mere mark


def is_character(obj: bpy.types.Object | None) -> bool:
    # Merely reading `obj.mammos` would store an empty group on the artist's object.
    return obj is not None and obj.type == "EMPTY" and obj.is_property_set("mammos") and obj.mammos.version > 0


def characters(view_layer: bpy.types.ViewLayer) -> list[bpy.types.Object]:
    """In the outliner's order, with 2 before 10. Hidden ones count; those in an excluded collection do not."""
    return sorted(filter(is_character, view_layer.objects), key=lambda obj: natural(obj.name))


def read_characters(graph: bpy.types.Depsgraph) -> Cast:
    """The empties as a cast that has yet to be checked, with pins in the world's coordinates."""
    return cast_of(graph.view_layer)


def cast_of(view_layer: bpy.types.ViewLayer) -> Cast:
    """The same without evaluating anything, which a panel must not do."""
    if not (cast := cast_so_far(view_layer)).people:
        raise PopulateError("The scene has no characters. Add one in the MAMMOS sidebar tab, or give a cast file.")
    return cast


def cast_so_far(view_layer: bpy.types.ViewLayer) -> Cast:
    """Which may have nobody in it."""
    people = without_widowed(people_as_stored(view_layer), characters(view_layer))
    return Cast(people, read_record(Shot, view_layer.id_data.mammos), events_of(view_layer))


def people_as_stored(view_layer: bpy.types.ViewLayer) -> tuple[Person, ...]:
    present = {obj for scene in scenes_of(view_layer.id_data) for obj in scene.objects}
    return tuple(_person(empty, view_layer, present) for empty in characters(view_layer))


def read_settings(scene: bpy.types.Scene, seed: int | None, idle_amount: float | None) -> Settings:
    """The scene's own, where no other is given."""
    return Settings(
        seed=scene.mammos.seed if seed is None else seed,
        idle_amount=round(scene.mammos.idle_amount, DIGITS) if idle_amount is None else idle_amount,
    )


def pin_of(empty: bpy.types.Object, index: int) -> bpy.types.Object | None:
    """The object that marks a step's place."""
    return empty.mammos.steps[index].pin or (empty if index == 0 and empty.mammos.start_here else None)


def pointed_at(step: bpy.types.PropertyGroup) -> list[bpy.types.Object]:
    """The objects that may stand for a step's points."""
    return [obj for obj in (step.pin, step.face, step.look_at, *(via.pin for via in step.via)) if obj]


def marking_objects(view_layer: bpy.types.ViewLayer) -> set[bpy.types.Object]:
    """All whose places may be in the cast."""
    empties = characters(view_layer)
    pins = (obj for empty in empties for step in empty.mammos.steps for obj in pointed_at(step))
    return {*empties, *pins, *(obj for obj in view_layer.objects if role_of(obj) == "push")}


def _person(empty: bpy.types.Object, view_layer: bpy.types.ViewLayer, present: set[bpy.types.Object]) -> Person:
    own = empty.mammos
    if own.version > FORMAT:
        raise PopulateError(f"{empty.name} was made by a newer version of MAMMOS for Blender. Update the add-on.")
    steps = tuple(_step(empty, index, view_layer, present) for index in range(len(own.steps)))
    return read_record(Person, own, name=empty.name, steps=steps)


def _step(empty: bpy.types.Object, index: int, view_layer: bpy.types.ViewLayer, present: set[bpy.types.Object]) -> Step:
    stored = empty.mammos.steps[index]

    def place(pin: bpy.types.Object, kind: str) -> Point:
        if pin not in present:
            problem = f'its {kind} "{pin.name}" is no longer in the scene'
            raise StepError(empty.name, index, stored.action, problem, f"Choose another {kind}, or clear it")
        return world_matrix(pin, view_layer).translation.to_tuple()

    pin = pin_of(empty, index)
    known: dict[str, Any] = {key: None for key in SHOWN_IF_TAKEN if key not in ACTIONS[stored.action].keys}
    known |= {} if stored.interaction else {"greeting": None}
    known |= {} if stored.look_at else {"look_from": None, "look_until": None}
    if stored.clip_file and "clip" not in known:
        if stored.clip:
            raise StepError(empty.name, index, stored.action, "it has both a clip and a clip file", "Clear one of them")
        known["clip"] = os.path.normpath(bpy.path.abspath(stored.clip_file, library=empty.library))
    return read_record(Step, stored, place, at=pin and place(pin, "pin"), **known)


def natural(name: str) -> list[int | str]:
    """The key by which people are ordered."""
    return [int(part) if index % 2 else part.casefold() for index, part in enumerate(re.split(r"(\d+)", name))]
