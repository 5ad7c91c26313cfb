"""The buttons."""

# Blender declares properties as annotations that hold calls.
# mypy: disable-error-code="valid-type"

from itertools import count
from typing import ClassVar

import bpy
from mathutils import Vector

from . import result
from .characters import characters, is_character
from .populate import leave_edit_modes, object_mode
from .properties import FORMAT

CHARACTER_SIZE = 1.7  # metres: the empty's arrow is as tall as a person
PIN_SIZE = 0.15  # metres
ELBOW_ROOM = 0.9  # metres between a new character and those already there


class _Edit(bpy.types.Operator):
    bl_options: ClassVar = {"REGISTER", "UNDO"}


class _CharacterEdit(_Edit):
    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Select a character of this file")
        return is_character(context.object) and context.object.is_editable


class _StepEdit(_CharacterEdit):
    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if not super().poll(context):
            return False
        cls.poll_message_set("Add a step, and select it")
        return context.object.mammos.active_step < len(context.object.mammos.steps)


class MAMMOS_OT_character_add(_Edit):
    """Add a character as an empty at the 3D cursor. The empty's name is the person's"""

    bl_idname = "mammos.character_add"
    bl_label = "Add Character"

    name: bpy.props.StringProperty(
        name="Name", description="What to call the person. Left blank, they are numbered", options={"SKIP_SAVE"}
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Switch to Object Mode")
        return context.mode == "OBJECT"

    def execute(self, context: bpy.types.Context) -> set[str]:
        numbered = (f"Person {number}" for number in count(1))
        name = self.name or next(name for name in numbered if name not in bpy.data.objects)
        empty = _add_empty(context, name, "SINGLE_ARROW", CHARACTER_SIZE, _free_place(context))
        _tag(empty)
        _select(context, empty)
        return {"FINISHED"}


class MAMMOS_OT_character_tag(_Edit):
    """Make the active empty a character"""

    bl_idname = "mammos.character_tag"
    bl_label = "Make Character"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Select an empty that is not yet a character")
        obj = context.object
        return obj is not None and obj.type == "EMPTY" and obj.is_editable and not is_character(obj)

    def execute(self, context: bpy.types.Context) -> set[str]:
        _tag(context.object)
        return {"FINISHED"}


class MAMMOS_OT_character_select(_Edit):
    """Select this character, to edit their steps"""

    bl_idname = "mammos.character_select"
    bl_label = "Select Character"

    name: bpy.props.StringProperty(name="Name", description="The character's empty")

    def execute(self, context: bpy.types.Context) -> set[str]:
        empty = context.view_layer.objects.get(self.name)
        if not is_character(empty):
            self.report({"ERROR"}, f'There is no character named "{self.name}"')
            return {"CANCELLED"}
        leave_edit_modes()
        _select(context, empty)
        return {"FINISHED"}


class MAMMOS_OT_step_add(_CharacterEdit):
    """Add a step after the selected one"""

    bl_idname = "mammos.step_add"
    bl_label = "Add Step"

    def execute(self, context: bpy.types.Context) -> set[str]:
        character = context.object.mammos
        last = len(character.steps)
        character.steps.add()
        character.active_step = min(character.active_step + 1, last)
        character.steps.move(last, character.active_step)
        return {"FINISHED"}


class MAMMOS_OT_step_remove(_StepEdit):
    """Remove the selected step"""

    bl_idname = "mammos.step_remove"
    bl_label = "Remove Step"

    def execute(self, context: bpy.types.Context) -> set[str]:
        character = context.object.mammos
        character.steps.remove(character.active_step)
        character.active_step = min(character.active_step, len(character.steps) - 1)
        return {"FINISHED"}


class MAMMOS_OT_step_move(_StepEdit):
    """Do the selected step earlier or later"""

    bl_idname = "mammos.step_move"
    bl_label = "Move Step"

    direction: bpy.props.EnumProperty(
        name="Direction",
        description="Which way to move the step",
        items=(("UP", "Up", "One step earlier"), ("DOWN", "Down", "One step later")),
    )

    def execute(self, context: bpy.types.Context) -> set[str]:
        character = context.object.mammos
        target = character.active_step + (-1 if self.direction == "UP" else 1)
        if not 0 <= target < len(character.steps):
            return {"CANCELLED"}
        character.steps.move(character.active_step, target)
        character.active_step = target
        return {"FINISHED"}


class MAMMOS_OT_pin_add(_StepEdit):
    """Pin the selected step with a new empty at the 3D cursor"""

    bl_idname = "mammos.pin_add"
    bl_label = "Pin at Cursor"

    def execute(self, context: bpy.types.Context) -> set[str]:
        character, name = context.object.mammos, f"{context.object.name}.pin"
        pin = _add_empty(context, name, "SPHERE", PIN_SIZE, context.scene.cursor.location)
        character.steps[character.active_step].pin = pin
        return {"FINISHED"}


class MAMMOS_OT_clear(_Edit):
    """Remove the baked people and their keyframes. The characters and their steps stay"""

    bl_idname = "mammos.clear"
    bl_label = "Clear"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Populate the scene first")
        return result.exists(context.scene)

    def execute(self, context: bpy.types.Context) -> set[str]:
        with object_mode():
            result.clear(context.scene)
        return {"FINISHED"}


def _tag(empty: bpy.types.Object) -> None:
    empty.mammos.version = FORMAT
    if not empty.mammos.steps:
        empty.mammos.steps.add()


def _add_empty(context: bpy.types.Context, name: str, shape: str, metres: float, place: Vector) -> bpy.types.Object:
    empty = bpy.data.objects.new(name, None)
    empty.empty_display_type = shape
    empty.empty_display_size = metres / context.scene.unit_settings.scale_length
    empty.location = place
    empty.show_name = empty.show_in_front = True
    (context.collection if context.collection.is_editable else context.scene.collection).objects.link(empty)
    return empty


def _free_place(context: bpy.types.Context) -> Vector:
    """The 3D cursor, or beside it: two people cannot start on one spot."""
    context.view_layer.update()
    gap = ELBOW_ROOM / context.scene.unit_settings.scale_length
    taken = [empty.matrix_world.translation for empty in characters(context.view_layer)]
    row = (context.scene.cursor.location + Vector((gap * index, 0, 0)) for index in count())
    return next(place for place in row if all((place - other).length > gap / 2 for other in taken))


def _select(context: bpy.types.Context, obj: bpy.types.Object) -> None:
    context.view_layer.update()
    for other in list(context.view_layer.objects.selected):
        other.select_set(False)
    obj.select_set(True)
    context.view_layer.objects.active = obj


CLASSES = (
    MAMMOS_OT_character_add,
    MAMMOS_OT_character_tag,
    MAMMOS_OT_character_select,
    MAMMOS_OT_step_add,
    MAMMOS_OT_step_remove,
    MAMMOS_OT_step_move,
    MAMMOS_OT_pin_add,
    MAMMOS_OT_clear,
)
