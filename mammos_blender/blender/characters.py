"""The cast and the settings that a scene holds."""

import re
from dataclasses import replace

import bpy
from mathutils import Matrix

from ..cast import Cast, Person, Step
from ..errors import PopulateError, StepError
from ..settings import Settings
from .properties import FORMAT

_DIGITS = 4  # Blender stores single precision; rounded, a typed 0.1 equals a cast file's


def is_character(obj: bpy.types.Object | None) -> bool:
    # Merely reading `obj.mammos` would store an empty group on the artist's object.
    return obj is not None and obj.type == "EMPTY" and obj.is_property_set("mammos") and obj.mammos.version > 0


def characters(view_layer: bpy.types.ViewLayer) -> list[bpy.types.Object]:
    """In the outliner's order, with 2 before 10. Hidden ones count; those in an excluded collection do not."""
    return sorted(filter(is_character, view_layer.objects), key=lambda obj: _natural(obj.name))


def read_characters(graph: bpy.types.Depsgraph) -> Cast:
    """The empties as a cast that has yet to be checked, with pins in the world's coordinates."""
    empties = characters(graph.view_layer)
    if not empties:
        raise PopulateError("The scene has no characters. Add one in the MAMMOS sidebar tab, or give a cast file.")
    return Cast(tuple(_person(empty, graph) for empty in empties))


def read_step(stored: bpy.types.PropertyGroup, at: tuple[float, float, float] | None = None) -> Step:
    step = Step(stored.action, stored.interaction or None, round(stored.seconds, _DIGITS) or None, at)
    if stored.action == "use":
        step = replace(step, object=stored.object and stored.object.name, behavior=stored.behavior or None)
    return step


def read_settings(scene: bpy.types.Scene, seed: int | None, idle_amount: float | None) -> Settings:
    """The scene's own, where no other is given."""
    return Settings(
        seed=scene.mammos.seed if seed is None else seed,
        idle_amount=round(scene.mammos.idle_amount, _DIGITS) if idle_amount is None else idle_amount,
    )


def pin_of(empty: bpy.types.Object, index: int) -> bpy.types.Object | None:
    """The object that marks a step's place."""
    return empty.mammos.steps[index].pin or (empty if index == 0 and empty.mammos.start_here else None)


def _person(empty: bpy.types.Object, graph: bpy.types.Depsgraph) -> Person:
    if empty.mammos.version > FORMAT:
        raise PopulateError(f"{empty.name} was made by a newer version of MAMMOS for Blender. Update the add-on.")
    steps = []
    for index, stored in enumerate(empty.mammos.steps):
        pin = pin_of(empty, index)
        if pin and graph.scene not in pin.users_scene:
            problem = f'its pin "{pin.name}" is no longer in the scene'
            raise StepError(empty.name, index, stored.action, problem, "Choose another pin, or clear it")
        steps.append(read_step(stored, _world_matrix(pin, graph).translation.to_tuple() if pin else None))
    own = empty.mammos
    strength = round(own.style_strength, _DIGITS)
    return Person(empty.name, tuple(steps), own.style or None, strength, own.rig and own.rig.name)


def _world_matrix(obj: bpy.types.Object, graph: bpy.types.Depsgraph) -> Matrix:
    """Blender does not evaluate an object that is disabled in the viewport, and leaves its `matrix_world` stale."""
    if obj.visible_get(view_layer=graph.view_layer):
        return obj.matrix_world
    if obj.parent:
        return _world_matrix(obj.parent, graph) @ obj.matrix_parent_inverse @ obj.matrix_basis
    return obj.matrix_basis


def _natural(name: str) -> list[int | str]:
    return [int(part) if index % 2 else part.casefold() for index, part in enumerate(re.split(r"(\d+)", name))]
