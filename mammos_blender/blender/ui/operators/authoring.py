"""The buttons that make a new behaviour: from target empties, or from an action."""

# Blender declares properties as annotations that hold calls.
# mypy: disable-error-code="valid-type"

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

from ....actions.use.behaviors.format import fault_of
from ....actions.use.behaviors.types import Behavior
from ....core.errors import PopulateError
from ...data import behavior_drafts, stored_behaviors
from ...tools.demonstrations import read_demonstration
from .behavior_operators import BehaviorEdit


def _keep(obj: bpy.types.Object, behavior: Behavior) -> None:
    if fault := fault_of(behavior):
        raise PopulateError(f'The behaviour "{behavior.name}" {fault}. Correct that, and try again.')
    stored_behaviors.add(obj, [behavior])


class _DraftEdit(BehaviorEdit):
    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if not super().poll(context):
            return False
        cls.poll_message_set("Start a new behaviour first")
        return bool((obj := behavior_drafts.subject_of(context.object)) and behavior_drafts.targets_of(obj))


class MAMMOS_OT_behavior_new(BehaviorEdit):
    """Add Stand, Hand and Gaze empties to the active object. Place and key them, and then store the behaviour"""

    bl_idname = "mammos.behavior_new"
    bl_label = "New from Empties"

    def act(self, context: bpy.types.Context) -> None:
        if (obj := behavior_drafts.subject_of(context.object)) is None or behavior_drafts.targets_of(obj):
            raise PopulateError("This object has target empties already. Store or discard them first.")
        for role in ("stand", "hand", "gaze"):
            behavior_drafts.add_target(obj, role, context.scene.unit_settings.scale_length)


class MAMMOS_OT_behavior_target(_DraftEdit):
    """Add one more target empty"""

    bl_idname = "mammos.behavior_target"
    bl_label = "Add Target"

    role: EnumProperty(name="Role", description="What the empty marks", items=behavior_drafts.ROLES)

    def act(self, context: bpy.types.Context) -> None:
        if self.role in behavior_drafts.targets_of(obj := behavior_drafts.subject_of(context.object)):
            raise PopulateError("This object has that target already. Move it, or key it.")
        behavior_drafts.add_target(obj, self.role, context.scene.unit_settings.scale_length)


class MAMMOS_OT_behavior_store(_DraftEdit):
    """Store the behaviour on the object, in place of any with its name. The empties stay, for more changes"""

    bl_idname = "mammos.behavior_store"
    bl_label = "Store on Object"

    def act(self, context: bpy.types.Context) -> None:
        _keep(obj := behavior_drafts.subject_of(context.object), behavior_drafts.read_draft(context.scene, obj))


class MAMMOS_OT_behavior_discard(_DraftEdit):
    """Delete the target empties. What has been stored stays"""

    bl_idname = "mammos.behavior_discard"
    bl_label = "Delete Empties"

    def act(self, context: bpy.types.Context) -> None:
        obj = context.view_layer.objects.active = behavior_drafts.subject_of(context.object)
        behavior_drafts.remove_targets(obj)


class MAMMOS_OT_behavior_from_action(BehaviorEdit):
    """Give the active object what the selected armature does with its hands and head in a range of frames"""

    bl_idname = "mammos.behavior_from_action"
    bl_label = "New from Action"

    name: StringProperty(name="Name", description="What steps call the behaviour", default="use")
    first: IntProperty(name="First Frame", description="Of the act", default=1)
    last: IntProperty(name="Last Frame", description="Of the act", default=72)
    lights: BoolProperty(name="Switches It", description="The object goes on or off as the hand comes nearest")

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.first, self.last = context.scene.frame_current, context.scene.frame_current + 3 * context.scene.render.fps
        return context.window_manager.invoke_props_dialog(self)

    def act(self, context: bpy.types.Context) -> None:
        rigs = [obj for obj in context.selected_objects if obj.type == "ARMATURE" and obj != context.object]
        if len(rigs) != 1:
            raise PopulateError("Select one armature, and then the object, so that the object is active.")
        arguments = self.name, self.first, self.last, self.lights
        _keep(context.object, read_demonstration(context.scene, context.object, rigs[0], *arguments))
