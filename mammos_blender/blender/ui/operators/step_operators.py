"""The buttons that edit one character's steps."""

# Blender declares properties as annotations that hold calls.
# mypy: disable-error-code="valid-type"

import bpy
import numpy as np
from mathutils import Vector

from ....job.shot_constraints import ShotConstraints
from ...data import stored_traces
from ...data.selection import character_of
from ..buttons import needs
from .editing import CharacterEdit, active_step, add_pin, baked_steps, insert_step, select

_OF_ONE_MOMENT = (
    "interaction",
    "greeting",
    "together",
    "had_partners",
    "arrive_by",
    "leave_at",
    "look_from",
    "look_until",
)


class _StepEdit(CharacterEdit):
    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if not super().poll(context):
            return False
        cls.poll_message_set("Add a step, and select it")
        return active_step(context) is not None


class MAMMOS_OT_step_add(CharacterEdit):
    """Add a step after the selected one"""

    bl_idname = "mammos.step_add"
    bl_label = "Add Step"

    def act(self, context: bpy.types.Context) -> None:
        character = character_of(context).mammos
        insert_step(character, min(character.active_step + 1, len(character.steps)))


class MAMMOS_OT_step_remove(_StepEdit):
    """Remove the selected step"""

    bl_idname = "mammos.step_remove"
    bl_label = "Remove Step"

    def act(self, context: bpy.types.Context) -> None:
        character = character_of(context).mammos
        character.steps.remove(character.active_step)
        character.active_step = min(character.active_step, len(character.steps) - 1)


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
        character = character_of(context).mammos
        target = character.active_step + (-1 if self.direction == "UP" else 1)
        if not 0 <= target < len(character.steps):
            return {"CANCELLED"}
        character.steps.move(character.active_step, target)
        character.active_step = target
        return {"FINISHED"}


class MAMMOS_OT_step_duplicate(_StepEdit):
    """Repeat the selected step. The copy has pins of its own, and no interaction or deadline"""

    bl_idname = "mammos.step_duplicate"
    bl_label = "Duplicate Step"

    def act(self, context: bpy.types.Context) -> None:
        character = character_of(context).mammos
        copy = insert_step(character, character.active_step + 1)
        step = character.steps[character.active_step - 1]
        for key in type(step).__annotations__.keys() - {"pin", "via", "offstage", *_OF_ONE_MOMENT}:
            setattr(copy, key, getattr(step, key))
        for pinned, original in ((copy, step), *((copy.via.add(), via) for via in step.via)):
            if pin := original.pin:
                pinned.pin = add_pin(context, f"{character_of(context).name}.pin", pin.matrix_world.translation)


class MAMMOS_OT_step_jump(bpy.types.Operator):
    """Select this step, and go to the frame at which it begins"""

    bl_idname = "mammos.step_jump"
    bl_label = "Jump to Step"

    index: bpy.props.IntProperty(name="Index", description="Which step, from 0", min=0)

    poll = needs("Select a character", character_of)

    def execute(self, context: bpy.types.Context) -> set[str]:
        empty = character_of(context)
        if self.index >= len(steps := baked_steps(context.scene, empty)):
            return {"CANCELLED"}
        if empty.is_editable:
            empty.mammos.active_step = self.index
        context.scene.frame_set(steps[self.index].start)
        return {"FINISHED"}


class MAMMOS_OT_pin_add(_StepEdit):
    """Pin the selected step with a new empty at the 3D cursor. Then drag the empty to move the step"""

    bl_idname = "mammos.pin_add"
    bl_label = "Pin at Cursor"

    def act(self, context: bpy.types.Context) -> None:
        active_step(context).pin = _new_pin(context, "pin", context.scene.cursor.location)


class MAMMOS_OT_pin_baked(_StepEdit):
    """Pin the selected step with a new empty where it is held now. Then drag the empty to move the step"""

    bl_idname = "mammos.pin_baked"
    bl_label = "Pin Where It Is"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if not super().poll(context):
            return False
        cls.poll_message_set("Populate the scene with these steps first")
        return bool(baked_steps(context.scene, character_of(context)))

    def act(self, context: bpy.types.Context) -> None:
        baked = stored_traces.recall(context.scene)[character_of(context).name]
        held = baked.report.steps[character_of(context).mammos.active_step]
        frame = ShotConstraints(baked.facts["start"], baked.facts["fps"]).frame(held.start)
        place = np.array(baked.trace(np.zeros(3)).stay_at(frame).pin) / context.scene.unit_settings.scale_length
        active_step(context).pin = _new_pin(context, "pin", place)


class MAMMOS_OT_via_add(_StepEdit):
    """Have the walk to this step pass a new empty at the 3D cursor"""

    bl_idname = "mammos.via_add"
    bl_label = "Add Via Point"

    def act(self, context: bpy.types.Context) -> None:
        active_step(context).via.add().pin = _new_pin(context, "via", context.scene.cursor.location)


class MAMMOS_OT_via_remove(_StepEdit):
    """No longer pass this point"""

    bl_idname = "mammos.via_remove"
    bl_label = "Remove Via Point"

    index: bpy.props.IntProperty(name="Index", description="Which point, from 0", min=0)

    def execute(self, context: bpy.types.Context) -> set[str]:
        if self.index >= len(active_step(context).via):
            return {"CANCELLED"}
        active_step(context).via.remove(self.index)
        return {"FINISHED"}


def _new_pin(context: bpy.types.Context, kind: str, place: Vector) -> bpy.types.Object:
    """Selected, and so ready to be dragged. The character stays active, and their steps in the panel."""
    pin = add_pin(context, f"{character_of(context).name}.{kind}", place)
    select(context, pin, activate=False)
    return pin
