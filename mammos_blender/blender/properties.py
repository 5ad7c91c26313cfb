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

from ..cast_rules import MAX_IDLE_AMOUNT, MAX_SECONDS

FORMAT = 1
ACTIONS = (
    ("stand", "Stand", "Stand on the floor", 1),
    ("sit", "Sit", "Sit on a chair, a sofa or the side of a bed", 2),
    ("lie", "Lie", "Lie on a bed or a long sofa", 3),
    ("use", "Use", "Use an object that carries a behaviour", 4),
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
    object: PointerProperty(name="Object", description="What is used", type=bpy.types.Object)
    behavior: StringProperty(
        name="Behaviour", description="What is done with it. Left blank, the first that is valid", options=set()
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
    style: StringProperty(name="Style", description="A manner of moving. Left blank, their own", options=set())
    style_strength: FloatProperty(
        name="Strength",
        description="How much of the style shows",
        default=1,
        min=0,
        max=1,
        subtype="FACTOR",
        options=set(),
    )
    rig: PointerProperty(
        name="Rig",
        description="Your own humanoid armature, to play this person instead of a made body",
        type=bpy.types.Object,
        poll=lambda _, obj: obj.type == "ARMATURE",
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


CLASSES = (MAMMOS_PG_step, MAMMOS_PG_character, MAMMOS_PG_scene)


def register() -> None:
    bpy.types.Object.mammos = PointerProperty(type=MAMMOS_PG_character)
    bpy.types.Scene.mammos = PointerProperty(type=MAMMOS_PG_scene)


def unregister() -> None:
    del bpy.types.Scene.mammos
    del bpy.types.Object.mammos
