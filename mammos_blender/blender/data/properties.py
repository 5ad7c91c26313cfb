"""What a .blend stores: `Object.mammos` on each character's empty, and `Scene.mammos`.

This is a file format. Blender saves an enum's number and omits a property that was never set, so the names, numbers
and defaults here must not change. A change of meaning raises FORMAT and converts older empties on reading.
"""

# Blender declares properties as annotations that hold calls.
# mypy: disable-error-code="valid-type"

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

from ...cast.rules import MAX_FRAME, MAX_IDLE_AMOUNT, MAX_SECONDS, MAX_TAKE, PACES, STRENGTHS
from ...cast.style_names import MAX_STRENGTH, STYLES
from .stored_appearance import MAMMOS_PG_appearance

FORMAT = 1
ACTIONS = (
    ("stand", "Stand", "Stand on the floor", 1),
    ("sit", "Sit", "Sit on a chair, a sofa or the side of a bed", 2),
    ("lie", "Lie", "Lie on a bed or a long sofa", 3),
    ("use", "Use", "Use an object that carries a behaviour", 4),
    ("climb", "Climb", "Climb a ladder, or a wall whose holds are the object's children", 5),
)


class MAMMOS_PG_via(bpy.types.PropertyGroup):
    pin: PointerProperty(
        name="Via", description="An object whose origin is passed on the way to this step", type=bpy.types.Object
    )


class MAMMOS_PG_step(bpy.types.PropertyGroup):
    action: EnumProperty(
        name="Action", description="The pose to walk to and hold", items=ACTIONS, default="stand", options=set()
    )
    interaction: IntProperty(
        name="Interaction",
        description="Two to six people whose steps share this id meet and talk. 0 is none",
        min=0,
        options=set(),
    )
    seconds: FloatProperty(
        name="Duration",
        description="The least time that the pose is held. 0 means 2 seconds, or 5 in an interaction",
        min=0,
        max=MAX_SECONDS,
        soft_max=60,
        step=50,
        precision=1,
        subtype="TIME_ABSOLUTE",
        unit="TIME_ABSOLUTE",
        options=set(),
    )
    pin: PointerProperty(
        name="Pin",
        description="An empty, or any object, whose origin marks the place on the floor, seat or mattress. "
        "Without one, a place is chosen",
        type=bpy.types.Object,
    )
    object: PointerProperty(name="Object", description="What is used or climbed", type=bpy.types.Object)
    behavior: StringProperty(
        name="Behaviour", description="What is done with it. Left blank, the first that is valid", options=set()
    )
    face: PointerProperty(
        name="Face", description="An object to turn to, or to choose a seat that faces it", type=bpy.types.Object
    )
    look_at: PointerProperty(
        name="Look At",
        description="An object or another character to follow with the head and eyes",
        type=bpy.types.Object,
    )
    via: CollectionProperty(name="Via", description="Points to pass on the way here, in order", type=MAMMOS_PG_via)
    arrive_by: IntProperty(
        name="Arrive By",
        description="The frame by which the pose is held. 0 is whenever",
        min=0,
        max=MAX_FRAME,
        options=set(),
    )
    offstage: BoolProperty(
        name="Offstage",
        description="Hide the person at this step's pin: they enter from a first step, and leave by a last one",
        options=set(),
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
    style: StringProperty(
        name="Style",
        description="A manner of moving. Left blank, their own",
        search=lambda _self, _context, _text: list(STYLES.items()),
        search_options=set(),
        options=set(),
    )
    style_strength: FloatProperty(
        name="Strength",
        description="How much of the style shows",
        default=1,
        min=0,
        max=MAX_STRENGTH,
        subtype="FACTOR",
        options=set(),
    )
    rig: PointerProperty(
        name="Rig",
        description="Your own humanoid armature, to play this person instead of a made body",
        type=bpy.types.Object,
        poll=lambda _, obj: obj.type == "ARMATURE",
    )
    appearance: PointerProperty(name="Appearance", description="How they look", type=MAMMOS_PG_appearance)
    pace: FloatProperty(
        name="Pace",
        description="Their walking speed, times what is natural for their body",
        default=1,
        min=PACES[0],
        max=PACES[1],
        subtype="FACTOR",
        options=set(),
    )
    strength: FloatProperty(
        name="Muscle",
        description="Their strength in reactions and climbs, times what is natural for their body",
        default=1,
        min=STRENGTHS[0],
        max=STRENGTHS[1],
        subtype="FACTOR",
        options=set(),
    )
    take: IntProperty(
        name="Take",
        description="Another number gives other places, routes and gestures, in the same body. Re-roll counts it up",
        min=0,
        max=MAX_TAKE,
        options=set(),
    )
    locked: BoolProperty(
        name="Lock", description="Keep this person's keys when populating again. Others avoid them", options=set()
    )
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
    start: IntProperty(
        name="Start", description="The frame at which the story begins", default=1, min=0, max=MAX_FRAME, options=set()
    )
    use_frames: BoolProperty(
        name="Set Length", description="Fit the story to an exact length, and not as long as it takes", options=set()
    )
    frames: IntProperty(
        name="Length", description="How many frames the shot has", default=480, min=2, max=MAX_FRAME, options=set()
    )
    camera: PointerProperty(
        name="Keep in View",
        description="Hold unpinned steps where this camera sees them, and away from its lens",
        type=bpy.types.Object,
        poll=lambda _, obj: obj.type == "CAMERA",
    )
    use_markers: BoolProperty(
        name="Timeline Markers", description="Mark steps and conversations when baking", default=True, options=set()
    )
    show_story: BoolProperty(
        name="Places and Paths",
        description="Draw each person's places and path, and who meets whom, in the viewport",
        default=True,
        options=set(),
    )


CLASSES = (MAMMOS_PG_appearance, MAMMOS_PG_via, MAMMOS_PG_step, MAMMOS_PG_character, MAMMOS_PG_scene)


def register() -> None:
    bpy.types.Object.mammos = PointerProperty(type=MAMMOS_PG_character)
    bpy.types.Scene.mammos = PointerProperty(type=MAMMOS_PG_scene)


def unregister() -> None:
    del bpy.types.Scene.mammos
    del bpy.types.Object.mammos
