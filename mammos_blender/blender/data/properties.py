"""What a .blend stores: `Object.mammos` on each character's empty, and `Scene.mammos`.

This is a file format. Blender saves an enum's number and omits a property that was never set, so the names, numbers
and defaults here must not change. A change of meaning raises FORMAT and converts older empties on reading.
"""

# Blender declares properties as annotations that hold calls.
# mypy: disable-error-code="valid-type"

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ...cast.action_table import ACTIONS
from ...cast.activity_table import ACTIVITIES
from ...cast.rules import MAX_IDLE_AMOUNT
from ...cast.style_names import STYLES
from ...cast.types import GAITS, GREETINGS, Person, Shot, Step
from .copying import ANY, declared
from .stored_appearance import MAMMOS_PG_appearance

FORMAT = 1
RELATIVE = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()
_ACTIONS = [(name, name.capitalize(), row.tooltip, row.number) for name, row in ACTIONS.items()]
_ACTIVITIES = [(ANY, "None", "Only hold the pose", 0)]
_ACTIVITIES += [(name, name.capitalize(), row.tooltip, row.number) for name, row in ACTIVITIES.items()]
_GREETINGS = [(ANY, "Nod", "A look and a nod", 0)]
_GREETINGS += [(name, name.capitalize(), "", number) for name, number in GREETINGS.items()]
_STYLES = [(ANY, "Their Own", "No style", 0)]
_STYLES += [(name, name.capitalize(), hint, number) for number, (name, hint) in enumerate(STYLES.items(), 1)]
_GAITS = [(name, name.capitalize(), "", number) for name, number in GAITS.items()]


def _object(label: str, record: type, name: str, kind: str | None = None) -> Any:
    def suits(_: bpy.types.PropertyGroup, obj: bpy.types.Object) -> bool:
        return kind in (None, obj.type)

    return PointerProperty(name=label, type=bpy.types.Object, poll=suits, **declared(record, name))


def _id_typed(step: bpy.types.PropertyGroup, _: bpy.types.Context) -> None:
    step.property_unset("had_partners")


def _style_number(character: bpy.types.PropertyGroup) -> int:
    return next((number for name, *_, number in _STYLES if name == character.style), 0)


def _choose_style(character: bpy.types.PropertyGroup, number: int) -> None:
    character.style = _STYLES[number][0] if number else ""


class MAMMOS_PG_via(bpy.types.PropertyGroup):
    pin: PointerProperty(
        name="Via", description="An object whose origin is passed on the way to this step", type=bpy.types.Object
    )


class MAMMOS_PG_step(bpy.types.PropertyGroup):
    action: EnumProperty(name="Action", items=_ACTIONS, default="stand", **declared(Step, "action"))
    interaction: IntProperty(name="Interaction", update=_id_typed, **declared(Step, "interaction"))
    seconds: FloatProperty(
        name="Duration",
        soft_max=60,
        step=50,
        precision=1,
        subtype="TIME_ABSOLUTE",
        unit="TIME_ABSOLUTE",
        **declared(Step, "seconds"),
    )
    pin: _object("Pin", Step, "at")
    object: _object("Object", Step, "object")
    behavior: StringProperty(name="Behaviour", **declared(Step, "behavior"))
    face: _object("Face", Step, "face")
    look_at: _object("Look At", Step, "look_at")
    via: CollectionProperty(name="Via", type=MAMMOS_PG_via, **declared(Step, "via"))
    arrive_by: IntProperty(name="Arrive By", **declared(Step, "arrive_by"))
    offstage: BoolProperty(name="Offstage", **declared(Step, "offstage"))
    clip: _object("Clip", Step, "clip", "ARMATURE")
    activity: EnumProperty(name="Activity", items=_ACTIVITIES, **declared(Step, "activity"))
    greeting: EnumProperty(name="Greeting", items=_GREETINGS, **declared(Step, "greeting"))
    together: IntProperty(name="Together", update=_id_typed, **declared(Step, "together"))
    gait: EnumProperty(name="Gait", items=_GAITS, **declared(Step, "gait"))
    leave_at: IntProperty(name="Leave At", **declared(Step, "leave_at"))
    look_from: IntProperty(name="From", **declared(Step, "look_from"))
    look_until: IntProperty(name="Until", **declared(Step, "look_until"))
    had_partners: BoolProperty(
        name="Had Partners", description="Others have shared this step's ids since they were typed", options={"HIDDEN"}
    )
    clip_file: StringProperty(
        name="Clip File", description="Your own motion, played here: a BVH file", subtype="FILE_PATH", options=RELATIVE
    )


class MAMMOS_PG_character(bpy.types.PropertyGroup):
    version: IntProperty(
        name="Format",
        description="The version of this character's stored data. 0 means that the object is no character",
        min=0,
        options={"HIDDEN"},
    )
    start_here: BoolProperty(
        name="Start Here",
        description="Hold the first step where this empty is, unless that step has a pin of its own",
        default=True,
        options=set(),
    )
    style: StringProperty(name="Style", **declared(Person, "style"))
    style_menu: EnumProperty(  # stores nothing
        name="Style",
        description="A manner of moving",
        items=_STYLES,
        get=_style_number,
        set=_choose_style,
        options=set(),
    )
    style_strength: FloatProperty(name="Strength", default=1, subtype="FACTOR", **declared(Person, "style_strength"))
    rig: _object("Rig", Person, "rig", "ARMATURE")
    appearance: PointerProperty(name="Appearance", type=MAMMOS_PG_appearance, **declared(Person, "appearance"))
    pace: FloatProperty(name="Pace", default=1, subtype="FACTOR", **declared(Person, "pace"))
    strength: FloatProperty(name="Muscle", default=1, subtype="FACTOR", **declared(Person, "strength"))
    take: IntProperty(name="Take", **declared(Person, "take"))
    locked: BoolProperty(name="Lock", **declared(Person, "locked"))
    steps: CollectionProperty(name="Steps", description="What the character does, in order", type=MAMMOS_PG_step)
    active_step: IntProperty(name="Active Step", description="The step being edited", min=0, options=set())


class MAMMOS_PG_scene(bpy.types.PropertyGroup):
    seed: IntProperty(
        name="Seed",
        description="Picks the bodies, places, routes and gestures. The same seed gives the same result",
        min=0,
        options=set(),
    )
    idle_amount: FloatProperty(
        name="Idle Amount",
        description="How much people shift and fidget: 0 only breathes, 2 is restless",
        default=1.0,
        min=0.0,
        max=MAX_IDLE_AMOUNT,
        subtype="FACTOR",
        options=set(),
    )
    use_start: BoolProperty(
        name="Set Start", description="Begin at a given frame, and not at the scene's first", options=set()
    )
    start: IntProperty(name="Start", default=1, **declared(Shot, "start"))
    use_frames: BoolProperty(
        name="Set Length", description="Fit the story to an exact length, and not as long as it takes", options=set()
    )
    frames: IntProperty(name="Length", default=480, **declared(Shot, "frames"))
    camera: _object("Keep in View", Shot, "camera", "CAMERA")
    lead_in: IntProperty(name="Lead In", **declared(Shot, "lead_in"))
    open_end: BoolProperty(name="Open End", **declared(Shot, "open_end"))
    use_markers: BoolProperty(
        name="Timeline Markers", description="Mark steps and conversations when baking", default=True, options=set()
    )
    show_story: BoolProperty(
        name="Places and Paths",
        description="Draw each person's places and path in the viewport, and their steps in the timeline",
        default=True,
        options=set(),
    )


STORED = {
    (bpy.types.Object, "mammos"): PointerProperty(type=MAMMOS_PG_character),
    (bpy.types.Scene, "mammos"): PointerProperty(type=MAMMOS_PG_scene),
}
