"""Importing a cast file as character empties, and exporting those."""

# Blender declares properties as annotations that hold calls.
# mypy: disable-error-code="valid-type"

from pathlib import Path

import bpy
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ....cast.json_files import cast_text, read_cast
from ....cast.rules import check_cast
from ....cast.types import Cast, Person, Point
from ....core.errors import PopulateError
from ....core.outputs import check_outputs, written_whole
from ...data.stored_appearance import store_appearance
from ...data.stored_cast import POINT, characters, read_characters
from ...data.stored_events import check_named, write_events
from .editing import Edit, add_character, add_pin

INSTANT = 0.001  # seconds stored for a duration of 0, since a stored 0 means the default


class MAMMOS_OT_cast_import(Edit, ImportHelper):
    """Make a cast file this scene's cast. Characters who are not in it become plain empties"""

    bl_idname = "mammos.cast_import"
    bl_label = "Import Cast"

    filter_glob: bpy.props.StringProperty(default="*.json", options={"HIDDEN"})

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Switch to Object Mode")
        return context.mode == "OBJECT"

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            notes = store_cast(context, read_cast(bpy.path.abspath(self.filepath)))
        except PopulateError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        for note in notes:
            self.report({"WARNING"}, note)
        return {"FINISHED"}


class MAMMOS_OT_cast_export(bpy.types.Operator, ExportHelper):
    """Save the characters and their steps as a cast file"""

    bl_idname = "mammos.cast_export"
    bl_label = "Export Cast"

    filename_ext = ".json"
    filter_glob: bpy.props.StringProperty(default="*.json", options={"HIDDEN"})

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Add a character first")
        return bool(characters(context.view_layer))

    def execute(self, context: bpy.types.Context) -> set[str]:
        path = Path(bpy.path.abspath(self.filepath))
        try:
            check_cast(cast := read_characters(context.evaluated_depsgraph_get()))
            check_outputs([path], [Path(bpy.data.filepath)])
            with written_whole([path]) as drafts:
                drafts[path].write_text(cast_text(cast), encoding="utf-8")
        except PopulateError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        self.report({"INFO"}, f"Wrote a cast of {len(cast.people)} to {path.name}")
        return {"FINISHED"}


def store_cast(context: bpy.types.Context, cast: Cast) -> list[str]:
    """Make the empties say what a valid cast says, and give warnings. An error comes before any change."""
    scene, before = context.scene, {empty.name: empty for empty in characters(context.view_layer)}
    _check_names(scene, cast, list(before.values()))
    old_pins = {pin for person in cast.people if person.name in before for pin in pins_of(before[person.name])}
    empties = {person.name: before.get(person.name) or add_character(context, person.name) for person in cast.people}
    for empty in empties.values():
        empty.mammos.steps.clear()
    in_use = {pin for empty in before.values() for pin in pins_of(empty)}
    bpy.data.batch_remove([pin for pin in old_pins - in_use if not (pin.children or pin.animation_data)])
    for person in cast.people:
        store_person(context, person, empties)
    write_events(context, cast.events)
    own, shot = scene.mammos, cast.shot
    own.use_start, own.use_frames = shot.start is not None, shot.frames is not None
    own.start, own.frames = own.start if shot.start is None else shot.start, shot.frames or own.frames
    own.camera = scene.objects.get(shot.camera or "")
    notes = [
        f'"{name}" is taken or too long for an object, so the person is called "{empty.name}" and looks different.'
        for name, empty in empties.items()
        if empty.name != name
    ]
    for name in before.keys() - empties.keys():
        before[name].mammos.version = 0
        notes.append(f"{name} is not in the file, and is no longer a character. Make Character brings them back.")
    return notes


def _check_names(scene: bpy.types.Scene, cast: Cast, before: list[bpy.types.Object]) -> None:
    if linked := [empty.name for empty in before if not empty.is_editable]:
        raise PopulateError(f"The character {linked[0]} is linked from another file. Import the cast there.")
    check_named(scene, cast.events)
    people, wanted = {person.name for person in cast.people}, [(cast.shot.camera, "CAMERA")]
    for person in cast.people:
        wanted += [(person.rig, "ARMATURE"), *((step.object, "") for step in person.steps)]
        targets = (target for step in person.steps for target in (step.face, step.look_at))
        wanted += [(target, "") for target in targets if isinstance(target, str) and target not in people]
    for name, kind in wanted:
        if name and (name not in scene.objects or kind not in ("", scene.objects[name].type)):
            raise PopulateError(
                f'The cast names "{name}", and the scene has no such {kind.lower() or "object"}. Add it.'
            )


def pins_of(empty: bpy.types.Object) -> list[bpy.types.Object]:
    """The empties that were made for its steps."""
    steps = empty.mammos.steps
    pins = (pin for step in steps for pin in (step.pin, step.face, step.look_at, *(via.pin for via in step.via)))
    return [pin for pin in pins if pin and POINT in pin]


def store_person(context: bpy.types.Context, person: Person, empties: dict[str, bpy.types.Object]) -> None:
    empty, objects = empties[person.name], context.scene.objects
    own, first = empty.mammos, person.steps[0].at

    def marker(target: Point | str | None, kind: str) -> bpy.types.Object | None:
        if target is None or isinstance(target, str):
            return empties.get(target or "") or objects.get(target or "")
        return add_pin(context, f"{empty.name}.{kind}", target)

    own.style, own.style_strength, own.rig = person.style or "", person.style_strength, objects.get(person.rig or "")
    own.pace, own.take, own.locked, own.active_step = person.pace, person.take, person.locked, 0
    own.strength = person.strength
    store_appearance(own.appearance, person.appearance)
    own.start_here = first is not None and not (empty.parent or empty.constraints or empty.animation_data)
    if own.start_here:
        empty.location = first
    for number, step in enumerate(person.steps):
        stored = own.steps.add()
        stored.action, stored.interaction, stored.offstage = step.action, step.interaction or 0, step.offstage
        stored.seconds = 0 if step.seconds is None else max(step.seconds, INSTANT)
        stored.pin = None if own.start_here and not number else marker(step.at, "pin")
        stored.object, stored.behavior = objects.get(step.object or ""), step.behavior or ""
        stored.face, stored.look_at = marker(step.face, "face"), marker(step.look_at, "look")
        stored.arrive_by = step.arrive_by or 0
        for point in step.via:
            stored.via.add().pin = marker(point, "via")


CLASSES = (MAMMOS_OT_cast_import, MAMMOS_OT_cast_export)
