"""The MAMMOS tab of the 3D Viewport's sidebar."""

from typing import Any

import bpy

from . import result
from .characters import characters, is_character, pin_of, read_step


class _Sidebar(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "MAMMOS"


class MAMMOS_PT_populate(_Sidebar):
    bl_label = "Populate"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.mammos
        column = layout.column(align=True)
        column.prop(settings, "seed")
        column.prop(settings, "idle_amount")
        row = layout.row()
        row.scale_y = 1.5
        row.operator("mammos.populate", icon="FILE_REFRESH" if result.exists(context.scene) else "PLAY")
        layout.operator("mammos.clear", icon="TRASH")


class MAMMOS_PT_cast(_Sidebar):
    bl_label = "Cast"

    def draw(self, context: bpy.types.Context) -> None:
        grid = self.layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for empty in characters(context.view_layer):
            button = grid.operator(
                "mammos.character_select", text=empty.name, translate=False, depress=empty == context.object
            )
            button.name = empty.name
        self.layout.operator("mammos.character_add", icon="ADD")
        if bpy.ops.mammos.character_tag.poll():
            self.layout.operator("mammos.character_tag", icon="EMPTY_DATA")


class MAMMOS_PT_character(_Sidebar):
    bl_label = "Character"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return is_character(context.object)

    def draw(self, context: bpy.types.Context) -> None:
        layout, character = self.layout, context.object.mammos
        layout.prop(context.object, "name", text="", icon="USER")
        layout.prop(character, "start_here")
        row = layout.row()
        row.template_list("MAMMOS_UL_steps", "", character, "steps", character, "active_step", rows=4)
        buttons = row.column(align=True)
        buttons.operator("mammos.step_add", text="", icon="ADD")
        buttons.operator("mammos.step_remove", text="", icon="REMOVE")
        buttons.separator()
        buttons.operator("mammos.step_move", text="", icon="TRIA_UP").direction = "UP"
        buttons.operator("mammos.step_move", text="", icon="TRIA_DOWN").direction = "DOWN"
        if character.active_step < len(character.steps):
            _draw_step(layout, character.steps[character.active_step])


def _draw_step(layout: bpy.types.UILayout, step: bpy.types.PropertyGroup) -> None:
    layout.row().prop(step, "action", expand=True)
    column = layout.column(align=True)
    column.prop(step, "interaction")
    column.prop(step, "seconds", text="Duration" if step.seconds else "Duration (default)")
    row = layout.row(align=True)
    row.prop(step, "pin")
    row.operator("mammos.pin_add", text="", icon="CURSOR")


class MAMMOS_UL_steps(bpy.types.UIList):
    def draw_item(
        self,
        context: bpy.types.Context,
        layout: bpy.types.UILayout,
        character: bpy.types.PropertyGroup,
        stored: bpy.types.PropertyGroup,
        icon: int,
        active_data: Any,
        active_property: str,
        index: int,
    ) -> None:
        step = read_step(stored)
        layout.label(text=f"{index + 1}. {step.action.capitalize()}")
        layout.label(text=f"{step.least_seconds:g} s")
        layout.label(text=str(step.interaction or ""), icon="COMMUNITY" if step.interaction else "BLANK1")
        layout.label(text="", icon="PINNED" if pin_of(character.id_data, index) else "BLANK1")


CLASSES = (MAMMOS_UL_steps, MAMMOS_PT_populate, MAMMOS_PT_cast, MAMMOS_PT_character)
