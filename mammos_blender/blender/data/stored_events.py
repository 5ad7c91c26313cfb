"""Pushes, hazards and platforms as a scene stores them: `Object.mammos_event`, and `Scene.mammos_friction`.

This is a file format. The names, numbers and defaults must not change.
"""

# Blender declares properties as annotations that hold calls.
# mypy: disable-error-code="valid-type"

import bpy
from bpy.props import EnumProperty, FloatProperty, IntProperty, PointerProperty
from mathutils import Vector

from ...cast.events import FRICTION, PARTS, Events, Hazard, Push
from ...core.errors import PopulateError

ARROW = 0.6  # metres, of a push's empty
_DIGITS = 4
_ROLES = (
    ("none", "None", "Nothing special. If it is animated, people plan their ways round it", 0),
    ("push", "Push", "An empty that pushes somebody along its arrow", 1),
    ("hazard", "Hazard", "An animated object that takes people by surprise. They lean, duck or step away", 2),
    ("platform", "Platform", "An animated object that carries whoever stays on it", 3),
)


class MAMMOS_PG_event(bpy.types.PropertyGroup):
    role: EnumProperty(name="Role", description="What it does to people", items=_ROLES, options=set())
    frame: IntProperty(name="Frame", description="When the push begins", default=1, options=set())
    force: FloatProperty(
        name="Force",
        description="In newtons. 75 sways somebody, and 200 makes them step",
        default=200,
        min=0,
        soft_max=600,
        options=set(),
    )
    seconds: FloatProperty(
        name="Duration", description="Of the push", default=0.2, min=0.05, max=5, subtype="TIME_ABSOLUTE", options=set()
    )
    person: PointerProperty(
        name="Person",
        description="The character who is pushed. Left blank, whoever is then nearest to this empty",
        type=bpy.types.Object,
        poll=lambda _, obj: obj.is_property_set("mammos") and obj.mammos.version > 0,
    )
    protect: EnumProperty(
        name="Protect",
        description="The parts of the body that are kept out of its way",
        items=[(part, part.capitalize(), "", 1 << number) for number, part in enumerate(PARTS)],
        default=set(PARTS),
        options={"ENUM_FLAG"},
    )
    warning: FloatProperty(
        name="Warning",
        description="How long before it would hit somebody they notice it",
        default=0.7,
        min=0,
        max=5,
        subtype="TIME_ABSOLUTE",
        options=set(),
    )


def role_of(obj: bpy.types.Object) -> str:
    # Merely reading the group would store an empty one on the artist's object.
    return obj.mammos_event.role if obj.is_property_set("mammos_event") else "none"


def events_of(view_layer: bpy.types.ViewLayer) -> Events:
    cast: dict[str, list[bpy.types.Object]] = {role: [] for role, *_ in _ROLES}
    for obj in view_layer.objects:
        cast[role_of(obj)].append(obj)
    pushes, hazards, platforms = (
        sorted(cast[role], key=lambda obj: obj.name) for role in ("push", "hazard", "platform")
    )
    friction = round(view_layer.id_data.mammos_friction, _DIGITS)
    return Events(
        tuple(map(_push, pushes)), tuple(map(_hazard, hazards)), tuple(obj.name for obj in platforms), friction
    )


def _push(obj: bpy.types.Object) -> Push:
    own, matrix = obj.mammos_event, obj.matrix_world
    direction = matrix.col[2].xyz.normalized().to_tuple(_DIGITS)
    at = None if own.person else matrix.translation.to_tuple()
    return Push(
        own.frame, direction, round(own.force, _DIGITS), round(own.seconds, _DIGITS), own.person and own.person.name, at
    )


def _hazard(obj: bpy.types.Object) -> Hazard:
    own = obj.mammos_event
    return Hazard(obj.name, tuple(part for part in PARTS if part in own.protect), round(own.warning, _DIGITS))


def check_named(scene: bpy.types.Scene, events: Events) -> None:
    for name in (*(hazard.object for hazard in events.hazards), *events.platforms):
        if name not in scene.objects:
            raise PopulateError(f'The cast\'s events name "{name}", and the scene has no such object. Check its name.')


def write_events(context: bpy.types.Context, events: Events) -> None:
    """Make the scene say what a cast file says, once its characters exist. Earlier pushes become plain empties."""
    objects = context.scene.objects
    for obj in objects:
        if role_of(obj) != "none":
            obj.mammos_event.role = "none"
    context.scene.mammos_friction = events.friction
    for name in events.platforms:
        objects[name].mammos_event.role = "platform"
    for hazard in events.hazards:
        own = objects[hazard.object].mammos_event
        own.role, own.protect, own.warning = "hazard", set(hazard.protect), hazard.warning
    for push in events.pushes:
        add_push(context, push)


def add_push(context: bpy.types.Context, push: Push) -> bpy.types.Object:
    empty, person = bpy.data.objects.new("Push", None), context.scene.objects.get(push.person or "")
    empty.empty_display_type = "SINGLE_ARROW"
    empty.empty_display_size = ARROW / context.scene.unit_settings.scale_length
    empty.location = push.at or (person.location if person else (0, 0, 0))
    empty.rotation_euler = Vector(push.direction).to_track_quat("Z", "Y").to_euler()
    own = empty.mammos_event
    own.role, own.frame, own.force, own.seconds, own.person = "push", push.frame, push.force, push.seconds, person
    (context.collection if context.collection.is_editable else context.scene.collection).objects.link(empty)
    return empty


CLASSES = (MAMMOS_PG_event,)


def register() -> None:
    bpy.types.Object.mammos_event = PointerProperty(type=MAMMOS_PG_event)
    bpy.types.Scene.mammos_friction = FloatProperty(
        name="Friction",
        description="Between soles and the floor, in reactions: 0.8 for a dry floor, 0.1 for ice",
        default=FRICTION,
        min=0.05,
        max=2,
        options=set(),
    )


def unregister() -> None:
    del bpy.types.Scene.mammos_friction
    del bpy.types.Object.mammos_event
