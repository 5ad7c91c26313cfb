"""The sidebar's panel for pushes, hazards and platforms."""

# Blender declares properties as annotations that hold calls.
# mypy: disable-error-code="valid-type"

import bpy

from ....cast.events import Push
from ...data.copying import Pointers
from ...data.selection import character_of
from ...data.stored_events import add_push, role_of
from ..buttons import IN_OBJECT_MODE, Edit
from ..operators.editing import select
from ..sidebar import ClosedPanel

_FIELDS = {"push": ("frame", "force", "seconds", "person"), "hazard": ("protect", "warning"), "platform": ()}


class MAMMOS_OT_push_add(Edit):
    """Add a push at the 3D cursor and the current frame, for the selected character. Turn its arrow to aim it"""

    bl_idname = "mammos.push_add"
    bl_label = "Add Push"

    poll = IN_OBJECT_MODE

    def act(self, context: bpy.types.Context) -> None:
        person = empty.name if (empty := character_of(context)) else None
        push = Push(context.scene.frame_current, (1, 0, 0), person=person, at=context.scene.cursor.location.to_tuple())
        select(context, add_push(context, push, Pointers(context.scene, {})))


class MAMMOS_OT_event_role(Edit):
    """Say what the active object does to people"""

    bl_idname = "mammos.event_role"
    bl_label = "Set Role"

    role: bpy.props.EnumProperty(
        name="Role",
        description="What it does to people",
        items=[(role, role.capitalize(), "") for role in ("hazard", "platform")],
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Select an animated object of this file")
        return bool(context.object and context.object.is_editable and not character_of(context))

    def act(self, context: bpy.types.Context) -> None:
        context.object.mammos_event.role = self.role


class MAMMOS_PT_events(ClosedPanel):
    bl_label = "Reactions"

    def draw(self, context: bpy.types.Context) -> None:
        layout, obj = self.layout, context.object
        layout.operator("mammos.push_add", icon="FORCE_WIND")
        if obj and role_of(obj) != "none":
            column = layout.box().column()
            column.label(text=obj.name, translate=False)
            for name in ("role", *_FIELDS[role_of(obj)]):
                column.prop(obj.mammos_event, name)
        elif not character_of(context):
            row = layout.row(align=True)
            for role in ("hazard", "platform"):
                row.operator("mammos.event_role", text=f"Make {role.capitalize()}").role = role
        layout.prop(context.scene, "mammos_friction")
