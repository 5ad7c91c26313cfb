"""The MAMMOS tab of the 3D Viewport's sidebar: populating, the shot and the cast."""

import time

import bpy

from ....cast.rules import check_cast
from ....core.errors import PopulateError
from ...data.copying import POINT
from ...data.selection import character_of
from ...data.stored_cast import EXTRA, cast_of, characters
from ...read.direction import check_locks, clock_of
from ...record import result
from ..operators import solving
from ..sidebar import ClosedPanel, Sidebar, paragraph

MOST_WARNINGS = 4  # that are shown; the report and the Info editor have all
MOST_BUTTONS = 12  # in the Cast panel; a larger cast is searched
QUICK = 0.004  # seconds that checking the cast may take at every redraw
REST = 20  # times as long as a slower check took, for which its answer is shown again

_checked: tuple[int, float, PopulateError | None] = (0, 0.0, None)  # a scene's id, until when, and its fault


def fault_in(context: bpy.types.Context) -> PopulateError | None:
    """The first fault that can be found without reading the room."""
    try:
        check_cast(cast := cast_of(context.view_layer))
        clock_of(context.scene, cast)
        check_locks(context.scene, cast)
    except PopulateError as error:
        return error
    return None


def _recent_fault(context: bpy.types.Context) -> PopulateError | None:
    """The sidebar is redrawn as the mouse moves, which checking a crowd each time would slow down."""
    global _checked
    scene_id, until, fault = _checked
    if scene_id != context.scene.session_uid or time.monotonic() >= until:
        started, fault = time.monotonic(), fault_in(context)
        taken = time.monotonic() - started
        _checked = context.scene.session_uid, started + REST * taken * (taken > QUICK), fault
    return fault


class MAMMOS_PT_populate(Sidebar):
    bl_label = "Populate"
    bl_order = 0

    def draw(self, context: bpy.types.Context) -> None:
        layout, scene = self.layout, context.scene
        column = layout.column(align=True)
        column.prop(scene.mammos, "seed")
        column.prop(scene.mammos, "idle_amount")
        if not characters(context.view_layer):
            paragraph(layout, context, "Fill this place, add a character below, or import a cast.", "INFO")
        elif fault := _recent_fault(context):
            box = layout.box()
            box.alert = True
            paragraph(box, context, str(fault), "ERROR")
        row = layout.row()
        row.scale_y = 1.5
        if not solving.draw_progress(row):
            row.operator("mammos.populate", icon="FILE_REFRESH" if result.exists(scene) else "PLAY")
        row = layout.row(align=True)
        row.operator("mammos.update", icon="FILE_TICK")
        row.operator("mammos.clear", icon="TRASH")
        if count := len(_warnings(scene)):
            layout.label(text=f"{count} warning{'s' * (count > 1)}, below", icon="ERROR")


def _warnings(scene: bpy.types.Scene) -> list[str]:
    return scene.get(result.WARNINGS, "").splitlines() if result.exists(scene) else []


class MAMMOS_PT_warnings(Sidebar):
    bl_label = "Warnings"
    bl_order = 3  # under the step editor, which they would push out of sight

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(_warnings(context.scene))

    def draw(self, context: bpy.types.Context) -> None:
        layout, warnings = self.layout, _warnings(context.scene)
        for warning in warnings[:MOST_WARNINGS]:
            paragraph(layout.box(), context, warning, "ERROR")
        if len(warnings) > MOST_WARNINGS:
            layout.label(text=f"And {len(warnings) - MOST_WARNINGS} more, in the Info editor")


class MAMMOS_PT_shot(ClosedPanel):
    bl_label = "Shot"
    bl_parent_id = "MAMMOS_PT_populate"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.mammos
        for key in ("start", "frames"):
            row = layout.row()
            row.prop(settings, f"use_{key}", text="")
            value = row.row()
            value.active = getattr(settings, f"use_{key}")
            value.prop(settings, key)
        row = layout.row()
        row.prop(settings, "lead_in")
        row.prop(settings, "open_end")
        column = layout.column(align=True)
        column.label(text="Keep in view of:")
        column.prop(settings, "camera", text="", icon="CAMERA_DATA")
        column = layout.column(align=True)
        column.prop(settings, "show_story")
        column.prop(settings, "use_markers")


def _listed(everybody: list[bpy.types.Object], context: bpy.types.Context) -> list[bpy.types.Object]:
    """Of a large cast: the artist's own characters, and those extras who are selected or locked."""
    if len(everybody) <= MOST_BUTTONS:
        return everybody
    active = character_of(context)
    chosen = [empty for empty in everybody if empty == active or empty.select_get()]
    notable = [empty for empty in everybody if EXTRA not in empty or empty.mammos.locked]
    shown = set(list(dict.fromkeys([*chosen, *notable]))[:MOST_BUTTONS])
    return [empty for empty in everybody if empty in shown]


class MAMMOS_PT_cast(Sidebar):
    bl_label = "Cast"
    bl_order = 1

    def draw(self, context: bpy.types.Context) -> None:
        layout, everybody = self.layout, characters(context.view_layer)
        active = character_of(context)
        grid = layout.grid_flow(row_major=True, columns=2 + (len(everybody) > 4), even_columns=True, align=True)
        for empty in _listed(everybody, context):
            button = grid.operator(
                "mammos.character_select",
                text=empty.name,
                translate=False,
                icon="LOCKED" if empty.mammos.locked else "NONE",
                depress=empty == active or empty.select_get(),
            )
            button.name = empty.name
        if len(everybody) > MOST_BUTTONS:
            layout.operator("mammos.character_find", text=f"Find Among All {len(everybody)}", icon="VIEWZOOM")
        row = layout.row(align=True)
        row.operator("mammos.character_add", icon="ADD")
        row.operator("mammos.cast_import", text="", icon="IMPORT")
        row.operator("mammos.cast_export", text="", icon="EXPORT")
        if bpy.ops.mammos.character_tag.poll() and POINT not in context.object:
            layout.operator("mammos.character_tag", icon="EMPTY_DATA")
        row = layout.row(align=True)
        row.operator("mammos.converse", text="Talk Standing", icon="COMMUNITY").action = "stand"
        row.operator("mammos.converse", text="Seated").action = "sit"
