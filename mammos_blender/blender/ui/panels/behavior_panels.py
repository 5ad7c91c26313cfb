"""The sidebar's panels for behaviours: those of the active object, and the choice of one for a step."""

# Blender declares properties as annotations that hold calls.
# mypy: disable-error-code="valid-type"

from typing import ClassVar

import bpy

from ....actions.use.behaviors.relations import Objection, Situation, unfold
from ....actions.use.behaviors.types import Behavior
from ....cast.action_table import ACTIONS
from ....core.errors import PopulateError
from ...data import behavior_drafts, stored_behaviors
from ...data.selection import character_of
from ...data.stored_cast import cast_of, is_character
from ..buttons import Button, needs
from ..operators.editing import active_step
from ..sidebar import Sidebar, paragraph

_ICONS = {"independent": "DOT", "active": "EXPORT", "passive": "IMPORT"}


def offered(context: bpy.types.Context) -> tuple[list[Behavior], Behavior | Objection]:
    """What the active step's object offers at that point of the story, and what comes of the step as it stands."""
    cast = cast_of(context.view_layer)
    who = [person.name for person in cast.people].index(character_of(context).name)
    key = who, character_of(context).mammos.active_step
    things = {
        obj.name: stored_behaviors.repertoire_of(obj)
        for obj in context.scene.objects
        if stored_behaviors.carries_any(obj)
    }
    situation = Situation(cast, things)
    choice = next(choice for reached, choice in unfold(situation) if reached == key)
    assert choice is not None
    return situation.offers(who, cast.people[who].steps[key[1]].object or ""), choice


def _using(context: bpy.types.Context) -> bpy.types.PropertyGroup | None:
    step = active_step(context)
    return step if step and "behavior" in ACTIONS[step.action].keys and step.object else None


class MAMMOS_OT_behavior_choose(Button):
    """Do this with the step's object"""

    bl_idname = "mammos.behavior_choose"
    bl_label = "Choose Behaviour"
    bl_options: ClassVar = {"UNDO", "INTERNAL"}

    name: bpy.props.StringProperty(name="Name", description="Left blank, the first that is valid")

    poll = needs(
        "Select a use step of a character of this file",
        lambda context: _using(context) and character_of(context).is_editable,
    )

    def act(self, context: bpy.types.Context) -> None:
        active_step(context).behavior = self.name


class MAMMOS_PT_use(Sidebar):
    bl_label = "What to Do with It"
    bl_parent_id = "MAMMOS_PT_character"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return _using(context) is not None

    def draw(self, context: bpy.types.Context) -> None:
        asked = active_step(context).behavior
        try:
            offers, choice = offered(context)
        except PopulateError as error:
            paragraph(self.layout, context, str(error), "ERROR")
            return
        column = self.layout.column(align=True)
        first = f"First Valid ({offers[0].name})" if offers else "First Valid"
        for name, text in [("", first), *((behavior.name, behavior.name) for behavior in offers)]:
            column.operator("mammos.behavior_choose", text=text, translate=False, depress=name == asked).name = name
        if isinstance(choice, tuple):
            paragraph(self.layout, context, f"{choice[0]}. {choice[1]}.", "ERROR")


class MAMMOS_PT_behaviors(Sidebar):
    bl_label = "Behaviours"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return (obj := behavior_drafts.subject_of(context.object)) is not None and not (
            is_character(obj) or character_of(context)
        )

    def draw(self, context: bpy.types.Context) -> None:
        layout, obj = self.layout, behavior_drafts.subject_of(context.object)
        if obj == context.object:
            self._draw_list(context)
            layout.operator_menu_enum("mammos.behavior_add", "kind", icon="ADD")
            row = layout.row(align=True)
            row.operator("mammos.behavior_new", text="From Empties", icon="EMPTY_ARROWS")
            row.operator("mammos.behavior_from_action", text="From Action", icon="ACTION")
            row = layout.row(align=True)
            row.operator("mammos.behavior_import", text="Load", icon="FILEBROWSER")
            row.operator("mammos.behavior_export", text="Save", icon="FILE_TICK")
        if targets := behavior_drafts.targets_of(obj):
            _draw_draft(layout.box(), targets)

    def _draw_list(self, context: bpy.types.Context) -> None:
        try:
            repertoire = stored_behaviors.repertoire_of(context.object)
        except PopulateError as error:
            paragraph(self.layout, context, str(error), "ERROR")
            self.layout.operator("mammos.behavior_remove", text="Remove All", icon="X")
            return
        column = self.layout.column(align=True)
        for behavior in repertoire.behaviors:
            row = column.row(align=True)
            row.label(text=behavior.name, translate=False, icon=_ICONS[behavior.relation])
            row.operator("mammos.behavior_first", text="", icon="TRIA_UP_BAR", emboss=False).name = behavior.name
            row.operator("mammos.behavior_remove", text="", icon="X", emboss=False).name = behavior.name
        for name in repertoire.wired:
            column.label(text=name, translate=False, icon="LINKED")


def _draw_draft(layout: bpy.types.UILayout, targets: dict[str, bpy.types.Object]) -> None:
    hand = ("grip", "event", "space")
    for role, names in (("stand", ("title", "relation", "held", "lights")), ("hand", hand), ("left", hand)):
        if role in targets:
            column = layout.column(heading=targets[role].name)
            for name in names:
                column.prop(targets[role].mammos_target, name)
    layout.operator_menu_enum("mammos.behavior_target", "role", icon="ADD")
    row = layout.row(align=True)
    row.operator("mammos.behavior_store", icon="CHECKMARK")
    row.operator("mammos.behavior_discard", text="", icon="TRASH")
