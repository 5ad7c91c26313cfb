"""The sidebar's panels for one character."""

import time
from functools import lru_cache
from typing import Any

import bpy

from ....cast.action_table import ACTIONS
from ....cast.types import Step
from ...data.partners import partners_of
from ...data.selection import character_of
from ...data.stored_cast import characters, is_character, pin_of, pointed_at
from ...record import result
from ..operators.editing import active_step, baked_steps
from ..sidebar import ClosedPanel, Sidebar, paragraph

_CLIP = ("clip", "clip_file")  # the one that is set hides the other


class MAMMOS_PT_character(Sidebar):
    bl_label = "Character"
    bl_order = 2

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return character_of(context) is not None

    def draw(self, context: bpy.types.Context) -> None:
        layout, empty = self.layout, character_of(context)
        character = empty.mammos
        row = layout.row(align=True)
        row.prop(empty, "name", text="", icon="USER")
        row.prop(character, "locked", text="", icon="LOCKED" if character.locked else "UNLOCKED")
        row.operator("mammos.reroll", icon="FILE_REFRESH")
        row.operator("mammos.character_delete", text="", icon="TRASH")
        if not character.locked and _is_edited(context.scene.session_uid, empty.name, int(time.monotonic())):
            paragraph(layout.box(), context, "Keys edited by hand. Lock them, or populating replaces those.", "ERROR")
        row = layout.row()
        row.template_list("MAMMOS_UL_steps", "", character, "steps", character, "active_step", rows=3)
        buttons = row.column(align=True)
        buttons.operator("mammos.step_add", text="", icon="ADD")
        buttons.operator("mammos.step_remove", text="", icon="REMOVE")
        buttons.operator("mammos.step_duplicate", text="", icon="DUPLICATE")
        buttons.operator("mammos.step_move", text="", icon="TRIA_UP").direction = "UP"
        buttons.operator("mammos.step_move", text="", icon="TRIA_DOWN").direction = "DOWN"
        if character.active_step < len(character.steps):
            _draw_step(layout, character, characters(context.view_layer))


@lru_cache(1)
def _is_edited(scene_id: int, name: str, second: int) -> bool:
    """Looked into once a second at most, since a panel is drawn with every move of the mouse."""
    return bool(result.edited(bpy.context.scene, lambda other: other == name))


def _draw_step(
    layout: bpy.types.UILayout, character: bpy.types.PropertyGroup, everybody: list[bpy.types.Object]
) -> None:
    step = character.steps[character.active_step]
    grid = layout.grid_flow(row_major=True, columns=3, even_columns=True, align=True)
    for action in ACTIONS:
        grid.prop_enum(step, "action", action)
    for key in ("object", "activity"):
        if key in ACTIONS[step.action].keys:
            layout.prop(step, key)
    _draw_shared(layout, step, "interaction", "Talks with", everybody)
    if step.interaction:
        layout.row().prop(step, "greeting", expand=True)
    layout.prop(step, "seconds", text="Duration" if step.seconds else "Duration (default)")
    row = layout.row(align=True)
    row.prop(step, "pin")
    row.operator("mammos.pin_add", text="", icon="CURSOR")
    row.operator("mammos.pin_baked", text="", icon="PINNED")
    if not character.active_step and not step.pin:
        layout.prop(character, "start_here")


def _draw_shared(
    layout: bpy.types.UILayout, step: bpy.types.PropertyGroup, key: str, verb: str, everybody: list[bpy.types.Object]
) -> None:
    column = layout.column(align=True)
    column.prop(step, key)
    if getattr(step, key):
        names = ", ".join(partners_of(everybody, step, key))
        column.label(text=f"{verb} {names or 'nobody'}", icon="COMMUNITY", translate=False)


class MAMMOS_PT_wishes(ClosedPanel):
    bl_label = "Direct This Step"
    bl_parent_id = "MAMMOS_PT_character"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return active_step(context) is not None

    def draw(self, context: bpy.types.Context) -> None:
        """A wish that no longer suits the step's place in the list stays in sight, so that it can be taken back."""
        layout, character = self.layout, character_of(context).mammos
        number, step = character.active_step, character.steps[character.active_step]
        layout.prop(step, "face")
        layout.prop(step, "look_at")
        if step.look_at:
            row = layout.row(align=True)
            row.prop(step, "look_from")
            row.prop(step, "look_until")
        if number or step.gait != "walk":
            layout.row().prop(step, "gait", expand=True)
        if number or step.together:
            _draw_shared(layout, step, "together", "Goes with", characters(context.view_layer))
        if number or step.arrive_by:
            layout.prop(step, "arrive_by", text="Arrive By Frame" if step.arrive_by else "Arrive By (any time)")
        if number < len(character.steps) - 1 or step.leave_at:
            layout.prop(step, "leave_at", text="Leave At Frame" if step.leave_at else "Leave At (any time)")
        for index, via in enumerate(step.via):
            row = layout.row(align=True)
            row.prop(via, "pin")
            row.operator("mammos.via_remove", text="", icon="X").index = index
        if number:
            layout.operator("mammos.via_add", icon="CURSOR")
        if "clip" in ACTIONS[step.action].keys:
            for key in [key for key in _CLIP if getattr(step, key)] or _CLIP:
                layout.prop(step, key)
        if number in (0, len(character.steps) - 1) or step.offstage:
            layout.prop(step, "offstage", text="Leave Here" if number else "Enter Here")


class MAMMOS_PT_manner(ClosedPanel):
    bl_label = "Manner"
    bl_parent_id = "MAMMOS_PT_character"

    def draw(self, context: bpy.types.Context) -> None:
        layout, character = self.layout, character_of(context).mammos
        layout.prop(character, "pace")
        layout.prop(character, "strength")
        layout.prop(character, "style_menu")
        if character.style:
            layout.prop(character, "style_strength")
        layout.prop(character, "take")


class MAMMOS_PT_pin(Sidebar):
    """Clicking a pin to drag it takes the character's panel away, so this leads back."""

    bl_label = "Pin"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(_pinned_to(context))

    def draw(self, context: bpy.types.Context) -> None:
        for name, number in _pinned_to(context):
            text = f"{name}, step {number + 1}"
            self.layout.operator("mammos.character_select", text=text, icon="USER", translate=False).name = name


def _pinned_to(context: bpy.types.Context) -> list[tuple[str, int]]:
    if context.object is None or context.object.type != "EMPTY" or is_character(context.object):
        return []
    return [
        (empty.name, number)
        for empty in characters(context.view_layer)
        for number, step in enumerate(empty.mammos.steps)
        if context.object in pointed_at(step)
    ]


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
        step = Step(stored.action, stored.interaction, stored.seconds or None, offstage=stored.offstage)
        action = ("Leave" if index else "Enter") if step.offstage else step.action.capitalize()
        layout.label(text=f"{index + 1}. {action}")
        playing = "clip" in ACTIONS[step.action].keys and (stored.clip or stored.clip_file)
        if baked := baked_steps(context.scene, character.id_data):
            frames = f"{baked[index].start}-{baked[index].end}"
            layout.operator("mammos.step_jump", text=frames, translate=False, emboss=False).index = index
        else:
            layout.label(text="Clip" if playing and not stored.seconds else f"{step.least_seconds:g} s")
        layout.label(text="", icon="COMMUNITY" if step.interaction else "BLANK1")
        layout.label(text="", icon="PINNED" if pin_of(character.id_data, index) else "BLANK1")
