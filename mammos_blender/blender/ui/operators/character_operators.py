"""The buttons that act on whole characters, and on their result."""

# Blender declares properties as annotations that hold calls.
# mypy: disable-error-code="valid-type"

from itertools import count

import bpy

from ....cast.rules import MAX_GROUP
from ....core.errors import PopulateError
from ...data import stored_traces
from ...data.selection import character_of
from ...data.stored_cast import characters, is_character
from ...deleting import delete_character
from ...populate import Snapshot, leave_edit_modes, object_mode, read_scene
from ...record import result
from ..buttons import IN_OBJECT_MODE, Edit, needs
from .editing import CharacterEdit, add_character, insert_step, select, tag
from .solving import Solving


class MAMMOS_OT_character_add(Edit):
    """Add a character as an empty at the 3D cursor. The empty's name is the person's"""

    bl_idname = "mammos.character_add"
    bl_label = "Add Character"

    name: bpy.props.StringProperty(
        name="Name", description="What to call the person. Left blank, they are numbered", options={"SKIP_SAVE"}
    )

    poll = IN_OBJECT_MODE

    def act(self, context: bpy.types.Context) -> None:
        numbered = (f"Person {number}" for number in count(1))
        name = self.name or next(name for name in numbered if name not in bpy.data.objects)
        select(context, add_character(context, name))


class MAMMOS_OT_character_tag(Edit):
    """Make the active empty a character"""

    bl_idname = "mammos.character_tag"
    bl_label = "Make Character"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Select an empty that is not yet a character")
        obj = context.object
        return obj is not None and obj.type == "EMPTY" and obj.is_editable and not is_character(obj)

    def act(self, context: bpy.types.Context) -> None:
        tag(context.object)


class MAMMOS_OT_character_delete(CharacterEdit):
    """Remove this character, with their body, their pins and their part in conversations"""

    bl_idname = "mammos.character_delete"
    bl_label = "Delete Character"

    def act(self, context: bpy.types.Context) -> None:
        empty = character_of(context)
        leave_edit_modes()
        for note in delete_character(context, empty):
            self.report({"WARNING"}, note)


class MAMMOS_OT_character_select(Edit):
    """Select this character, to edit their steps. Shift-click to select several"""

    bl_idname = "mammos.character_select"
    bl_label = "Select Character"

    name: bpy.props.StringProperty(name="Name", description="The character's empty")
    extend: bpy.props.BoolProperty(name="Extend", description="Keep the others selected", options={"SKIP_SAVE"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.extend = event.shift
        return self.execute(context)

    def act(self, context: bpy.types.Context) -> None:
        empty = context.view_layer.objects.get(self.name)
        if not is_character(empty):
            raise PopulateError(f'There is no character named "{self.name}"')
        leave_edit_modes()
        others = list(context.selected_objects) if self.extend else []
        select(context, empty)
        for other in others:
            other.select_set(True)


_found: list[tuple[str, str, str]] = []  # Blender keeps no copy of the strings that an enum's callback gives


def _everybody(_operator: bpy.types.Operator, context: bpy.types.Context) -> list[tuple[str, str, str]]:
    _found[:] = [(empty.name, empty.name, "") for empty in characters((context or bpy.context).view_layer)]
    return _found


class MAMMOS_OT_character_find(Edit):
    """Search for a character by name, and select them"""

    bl_idname = "mammos.character_find"
    bl_label = "Find Character"
    bl_property = "name"

    name: bpy.props.EnumProperty(name="Name", description="The character's empty", items=_everybody)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        context.window_manager.invoke_search_popup(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        return bpy.ops.mammos.character_select(name=self.name)


class MAMMOS_OT_converse(Edit):
    """Give each selected character a new step, in which they meet and talk"""

    bl_idname = "mammos.converse"
    bl_label = "Link in Conversation"

    action: bpy.props.EnumProperty(
        name="Pose",
        description="How they are while they talk",
        items=(("stand", "Standing", "They stand together"), ("sit", "Seated", "They sit near each other")),
    )

    poll = needs(
        f"Select 2 to {MAX_GROUP} characters, with Shift", lambda context: 2 <= len(_selected(context)) <= MAX_GROUP
    )

    def act(self, context: bpy.types.Context) -> None:
        used = {step.interaction for empty in characters(context.view_layer) for step in empty.mammos.steps}
        interaction = next(number for number in count(1) if number not in used)
        for character in (empty.mammos for empty in _selected(context)):
            leaves = len(character.steps) > 1 and character.steps[-1].offstage
            step = insert_step(character, len(character.steps) - leaves)  # before they leave
            step.action, step.interaction, step.had_partners = self.action, interaction, True


class MAMMOS_OT_reroll(Solving, bpy.types.Operator):
    """Play this person again in another way. Others keep their keys, unless they shake hands or walk along"""

    bl_idname = "mammos.reroll"
    bl_label = "Re-roll"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if not super().poll(context):
            return False
        cls.poll_message_set("Populate the scene, and select a character who is not locked")
        empty = character_of(context)
        return bool(empty and not empty.mammos.locked and stored_traces.recall(context.scene))

    def read(self, context: bpy.types.Context) -> Snapshot:
        return read_scene(reroll=character_of(context).name)


class MAMMOS_OT_clear(Edit):
    """Remove the baked people and their keyframes. The characters and their steps stay"""

    bl_idname = "mammos.clear"
    bl_label = "Clear"

    poll = needs("Populate the scene first", lambda context: result.exists(context.scene))

    def act(self, context: bpy.types.Context) -> None:
        with object_mode():
            notes = result.clear(context.scene)
        for note in notes:
            self.report({"WARNING"}, note)


def _selected(context: bpy.types.Context) -> list[bpy.types.Object]:
    return [obj for obj in context.view_layer.objects.selected if is_character(obj) and obj.is_editable]
