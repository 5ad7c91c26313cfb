"""Importing a cast file as character empties, and exporting those."""

# Blender declares properties as annotations that hold calls.
# mypy: disable-error-code="valid-type"

from pathlib import Path

import bpy
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ....cast.clip_paths import is_file, written_to
from ....cast.json_files import cast_text, read_cast
from ....cast.rules import check_cast
from ....cast.schema import named_in
from ....cast.types import Cast, Person, Point
from ....core.errors import PopulateError
from ....core.outputs import check_outputs, written_whole
from ...data.copying import POINT, Pointers, store_record
from ...data.object_names import objects_by_name
from ...data.stored_cast import characters, pointed_at
from ...data.stored_events import write_events
from ...read.characters import read_cast_at_start
from ..buttons import IN_OBJECT_MODE, Button, Edit, needs
from .editing import add_character, add_pin


class MAMMOS_OT_cast_import(Edit, ImportHelper):
    """Make a cast file this scene's cast. Characters who are not in it become plain empties"""

    bl_idname = "mammos.cast_import"
    bl_label = "Import Cast"

    filter_glob: bpy.props.StringProperty(default="*.json", options={"HIDDEN"})
    poll = IN_OBJECT_MODE

    def act(self, context: bpy.types.Context) -> None:
        for note in store_cast(context, read_cast(bpy.path.abspath(self.filepath))):
            self.report({"WARNING"}, note)


class MAMMOS_OT_cast_export(Button, ExportHelper):
    """Save the characters and their steps as a cast file"""

    bl_idname = "mammos.cast_export"
    bl_label = "Export Cast"

    filename_ext = ".json"
    filter_glob: bpy.props.StringProperty(default="*.json", options={"HIDDEN"})
    poll = needs("Add a character first", lambda context: characters(context.view_layer))

    def act(self, context: bpy.types.Context) -> None:
        path = Path(bpy.path.abspath(self.filepath))
        check_cast(cast := read_cast_at_start(context.scene))
        check_outputs([path], [Path(bpy.data.filepath)])
        with written_whole([path]) as drafts:
            drafts[path].write_text(cast_text(written_to(cast, path.parent)), encoding="utf-8")
        self.report({"INFO"}, f"Wrote a cast of {len(cast.people)} to {path.name}")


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
    write_events(context, cast.events, Pointers(scene, empties))
    store_record(cast.shot, scene.mammos, Pointers(scene, empties))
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
    people, objects = {person.name for person in cast.people}, objects_by_name(scene)
    for key, name in named_in(cast):
        kind = key.names if key.names in ("ARMATURE", "CAMERA") else "OBJECT"
        found = name in objects and kind in ("OBJECT", objects[name].type)
        if not (found or (key.names == "PERSON" and name in people) or (key.name == "clip" and is_file(name))):
            raise PopulateError(f'The cast names "{name}", and the scene has no such {kind.lower()}. Add it.')


def pins_of(empty: bpy.types.Object) -> list[bpy.types.Object]:
    """The empties that were made for its steps."""
    return [pin for step in empty.mammos.steps for pin in pointed_at(step) if POINT in pin]


def store_person(context: bpy.types.Context, person: Person, empties: dict[str, bpy.types.Object]) -> None:
    empty, first = empties[person.name], person.steps[0].at

    def pin(point: Point, kind: str) -> bpy.types.Object:
        return add_pin(context, f"{empty.name}.{kind.removesuffix('_at')}", point)

    own, pointers = empty.mammos, Pointers(context.scene, empties, pin)
    store_record(person, own, pointers, "name", "steps")
    own.active_step = 0
    own.start_here = first is not None and not (empty.parent or empty.constraints or empty.animation_data)
    if own.start_here:
        empty.location = first
    for number, step in enumerate(person.steps):
        stored = own.steps.add()
        if step.at and (number or not own.start_here):
            stored.pin = pin(step.at, "pin")
        store_record(step, stored, pointers, "at")
        if step.interaction or step.together:
            stored.had_partners = True
        if step.clip and not stored.clip:
            stored.clip_file = step.clip
