"""The buttons that edit one character's steps."""

# Blender declares properties as annotations that hold calls.
# mypy: disable-error-code="valid-type"

import bpy
import numpy as np
from mathutils import Vector

from ....job.shot_constraints import ShotConstraints
from ...data import stored_traces
from .editing import CharacterEdit, add_pin, select


class _StepEdit(CharacterEdit):
    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if not super().poll(context):
            return False
        cls.poll_message_set("Add a step, and select it")
        return context.object.mammos.active_step < len(context.object.mammos.steps)


class MAMMOS_OT_step_add(CharacterEdit):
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


class MAMMOS_OT_step_duplicate(_StepEdit):
    """Repeat the selected step. The copy has pins of its own, and no interaction or deadline"""

    bl_idname = "mammos.step_duplicate"
    bl_label = "Duplicate Step"

    def execute(self, context: bpy.types.Context) -> set[str]:
        character = context.object.mammos
        copy, step = character.steps.add(), character.steps[character.active_step]
        for key in type(step).__annotations__.keys() - {"interaction", "pin", "via", "arrive_by", "offstage"}:
            setattr(copy, key, getattr(step, key))
        for pinned, original in ((copy, step), *((copy.via.add(), via) for via in step.via)):
            if pin := original.pin:
                pinned.pin = add_pin(context, f"{context.object.name}.pin", pin.matrix_world.translation)
        character.active_step += 1
        character.steps.move(len(character.steps) - 1, character.active_step)
        return {"FINISHED"}


class MAMMOS_OT_pin_add(_StepEdit):
    """Pin the selected step with a new empty at the 3D cursor. Then drag the empty to move the step"""

    bl_idname = "mammos.pin_add"
    bl_label = "Pin at Cursor"

    def execute(self, context: bpy.types.Context) -> set[str]:
        _active(context).pin = _new_pin(context, "pin", context.scene.cursor.location)
        return {"FINISHED"}


class MAMMOS_OT_pin_baked(_StepEdit):
    """Pin the selected step with a new empty where it is held now. Then drag the empty to move the step"""

    bl_idname = "mammos.pin_baked"
    bl_label = "Pin Where It Is"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if not super().poll(context):
            return False
        cls.poll_message_set("Populate the scene with these steps first")
        baked, steps = stored_traces.recall(context.scene).get(context.object.name), context.object.mammos.steps
        return baked is not None and [step.action for step in baked.report.steps] == [step.action for step in steps]

    def execute(self, context: bpy.types.Context) -> set[str]:
        baked = stored_traces.recall(context.scene)[context.object.name]
        held = baked.report.steps[context.object.mammos.active_step]
        frame = ShotConstraints(baked.facts["start"], baked.facts["fps"]).frame(held.start)
        stay = baked.trace(np.zeros(3)).stay_at(frame)
        _active(context).pin = _new_pin(context, "pin", np.array(stay.pin) / context.scene.unit_settings.scale_length)
        return {"FINISHED"}


class MAMMOS_OT_via_add(_StepEdit):
    """Have the walk to this step pass a new empty at the 3D cursor"""

    bl_idname = "mammos.via_add"
    bl_label = "Add Via Point"

    def execute(self, context: bpy.types.Context) -> set[str]:
        _active(context).via.add().pin = _new_pin(context, "via", context.scene.cursor.location)
        return {"FINISHED"}


class MAMMOS_OT_via_remove(_StepEdit):
    """No longer pass this point"""

    bl_idname = "mammos.via_remove"
    bl_label = "Remove Via Point"

    index: bpy.props.IntProperty(name="Index", description="Which point, from 0", min=0)

    def execute(self, context: bpy.types.Context) -> set[str]:
        if self.index >= len(_active(context).via):
            return {"CANCELLED"}
        _active(context).via.remove(self.index)
        return {"FINISHED"}


def _active(context: bpy.types.Context) -> bpy.types.PropertyGroup:
    return context.object.mammos.steps[context.object.mammos.active_step]


def _new_pin(context: bpy.types.Context, kind: str, place: Vector) -> bpy.types.Object:
    """Selected, and so ready to be dragged. The character stays active, and their steps in the panel."""
    pin = add_pin(context, f"{context.object.name}.{kind}", place)
    select(context, pin, activate=False)
    return pin


CLASSES = (
    MAMMOS_OT_step_add,
    MAMMOS_OT_step_remove,
    MAMMOS_OT_step_move,
    MAMMOS_OT_step_duplicate,
    MAMMOS_OT_pin_add,
    MAMMOS_OT_pin_baked,
    MAMMOS_OT_via_add,
    MAMMOS_OT_via_remove,
)
