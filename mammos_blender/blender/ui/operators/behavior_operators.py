"""The buttons that give an object behaviours, take them away, and move them to and from files."""

# Blender declares properties as annotations that hold calls.
# mypy: disable-error-code="valid-type"

from pathlib import Path
from typing import ClassVar

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

from ....actions.use.behaviors.format import read_repertoire, write_repertoire
from ....actions.use.behaviors.kinds import KINDS, Fitting
from ....actions.use.behaviors.types import Repertoire
from ....core.errors import PopulateError
from ....core.outputs import written_whole
from ...data import stored_behaviors
from ...read.scene_geometry import read_geometry
from ...record import borrowed_keys, result
from ...tools.door_splitting import separate_casing
from ..buttons import Edit, needs

_FRONTS = {"AUTO": None, "-Y": (0.0, -1.0, 0.0), "+Y": (0.0, 1.0, 0.0), "-X": (-1.0, 0.0, 0.0), "+X": (1.0, 0.0, 0.0)}
_SWITCHES, _DOORS = ("switch", "fan"), ("hinged", "sliding")


class BehaviorEdit(Edit):
    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("In Object Mode, select an object of this file")
        return context.mode == "OBJECT" and context.object is not None and context.object.is_editable


class MAMMOS_OT_behavior_add(BehaviorEdit):
    """Fit built-in behaviours to each selected object. A switch or a fan is the active one, and works the others"""

    bl_idname = "mammos.behavior_add"
    bl_label = "Add Built-in"

    kind: EnumProperty(name="Kind", description="What the object is", items=KINDS)
    front: EnumProperty(
        name="Front",
        description="The side of the object from which it is used",
        items=[(name, name.title(), "Its own axis" if way else "That with most room") for name, way in _FRONTS.items()],
        options={"SKIP_SAVE"},
    )
    other_edge: BoolProperty(name="Other Edge", description="Swap hinge and handle", options={"SKIP_SAVE"})
    other_way: BoolProperty(name="Other Way", description="Swing to the other side", options={"SKIP_SAVE"})
    closes: BoolProperty(name="Close Behind", description="Whoever passes shuts it again", options={"SKIP_SAVE"})
    starts_on: BoolProperty(name="Starts On", description="The first press turns it off", options={"SKIP_SAVE"})

    def draw(self, context: bpy.types.Context) -> None:
        own = {"hinged": ("other_edge", "other_way", "closes"), "sliding": ("other_edge", "closes")}
        for name in ("kind", "front", *own.get(self.kind, ()), *["starts_on"] * (self.kind in _SWITCHES)):
            self.layout.prop(self, name)

    def act(self, context: bpy.types.Context) -> None:
        others = [obj for obj in context.selected_objects if obj != context.object]
        wired = others if self.kind in _SWITCHES else None
        chosen = [context.object, *(obj for obj in others if not wired and obj.is_editable)]
        chosen = [obj for obj in chosen if not any(obj in parent.children_recursive for parent in chosen)]
        for obj in chosen:
            stored_behaviors.repertoire_of(obj)
        fitted = self._fit(context, chosen)
        if self.kind in _DOORS and (casings := [casing for obj in chosen if (casing := separate_casing(obj))]):
            self.report({"INFO"}, f"The frame is now an object of its own: {', '.join(obj.name for obj in casings)}")
            fitted = self._fit(context, chosen)
        for obj, own in zip(chosen, fitted, strict=True):
            stored_behaviors.add(obj, own, wired)

    def _fit(self, context: bpy.types.Context, chosen: list[bpy.types.Object]) -> list[tuple]:
        from ....actions.use.behaviors.builtin import fit  # loads scipy, which enabling the add-on should not wait for

        with borrowed_keys.at_rest(context.scene):
            geometry, _ = read_geometry(context.evaluated_depsgraph_get(), result.objects(context.scene))
        numbers = {thing.name: number for number, thing in enumerate(geometry.things)}
        fitting = Fitting(_FRONTS[self.front], self.other_edge, self.other_way, self.closes, self.starts_on)
        return [fit(self.kind, geometry, numbers[obj.name], fitting) for obj in chosen]


class MAMMOS_OT_behavior_remove(BehaviorEdit):
    """Take a behaviour away from the active object"""

    bl_idname = "mammos.behavior_remove"
    bl_label = "Remove Behaviour"

    name: StringProperty(name="Name", description="Which one. Left blank, all of them", options={"SKIP_SAVE"})

    def act(self, context: bpy.types.Context) -> None:
        known = stored_behaviors.repertoire_of(context.object).behaviors if self.name else ()
        stored_behaviors.store(context.object, [behavior for behavior in known if behavior.name != self.name])


class MAMMOS_OT_behavior_first(BehaviorEdit):
    """Put this behaviour first. A step that names none gets the first that is valid"""

    bl_idname = "mammos.behavior_first"
    bl_label = "Move Behaviour to Top"

    name: StringProperty(name="Name", description="Which one")

    def act(self, context: bpy.types.Context) -> None:
        known = stored_behaviors.repertoire_of(context.object).behaviors
        stored_behaviors.store(context.object, sorted(known, key=lambda behavior: behavior.name != self.name))


class _FileEdit(BehaviorEdit):
    filepath: StringProperty(name="File", subtype="FILE_PATH")
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.filepath = self.filepath or f"{bpy.path.clean_name(context.object.name)}.json"
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}


class MAMMOS_OT_behavior_export(_FileEdit):
    """Write the active object's behaviours to a file"""

    bl_idname = "mammos.behavior_export"
    bl_label = "Save Behaviours"
    bl_options: ClassVar = {"REGISTER"}

    check_existing: BoolProperty(default=True, options={"HIDDEN"})

    poll = needs("Select an object that has behaviours", lambda context: stored_behaviors.carries_any(context.object))

    def act(self, context: bpy.types.Context) -> None:
        text = write_repertoire(Repertoire(stored_behaviors.repertoire_of(context.object).behaviors), indent=1)
        with written_whole([path := Path(bpy.path.abspath(self.filepath))]) as drafts:
            drafts[path].write_text(text + "\n", "utf-8")


class MAMMOS_OT_behavior_import(_FileEdit):
    """Add the behaviours in a file to the active object"""

    bl_idname = "mammos.behavior_import"
    bl_label = "Load Behaviours"

    def act(self, context: bpy.types.Context) -> None:
        path = Path(bpy.path.abspath(self.filepath))
        try:
            text = path.read_bytes()
        except OSError as error:
            raise PopulateError(f"Cannot read {path}: {error}. Choose a file of behaviours.") from error
        stored_behaviors.add(context.object, read_repertoire(text, str(path)).behaviors)
