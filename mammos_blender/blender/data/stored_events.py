"""Pushes, hazards and platforms as a scene stores them: `Object.mammos_event`, and `Scene.mammos_friction`.

This is a file format. The names, numbers and defaults must not change.
"""

# Blender declares properties as annotations that hold calls.
# mypy: disable-error-code="valid-type"

import bpy
from bpy.props import EnumProperty, FloatProperty, IntProperty, PointerProperty
from mathutils import Vector

from ...cast.events import PARTS, Events, Hazard, Push
from ...core.errors import PopulateError
from .copying import DIGITS, Pointers, declared, read_record, store_record
from .object_names import name_of, object_named, objects_by_name
from .placement import world_matrix

ARROW = 0.6  # metres, of a push's empty
_ROLES = (
    ("none", "None", "Nothing special. If it is animated, people plan their ways round it", 0),
    ("push", "Push", "An empty that pushes somebody along its arrow", 1),
    ("hazard", "Hazard", "An animated object that takes people by surprise. They lean, duck or step away", 2),
    ("platform", "Platform", "An animated object that carries whoever stays on it", 3),
)


class MAMMOS_PG_event(bpy.types.PropertyGroup):
    role: EnumProperty(name="Role", description="What it does to people", items=_ROLES, options=set())
    frame: IntProperty(name="Frame", default=1, **declared(Push, "frame"))
    force: FloatProperty(name="Force", default=200, soft_max=600, **declared(Push, "force"))
    seconds: FloatProperty(name="Duration", default=0.2, subtype="TIME_ABSOLUTE", **declared(Push, "seconds"))
    person: PointerProperty(
        name="Person",
        type=bpy.types.Object,
        poll=lambda _, obj: obj.is_property_set("mammos") and obj.mammos.version > 0,
        **declared(Push, "person"),
    )
    protect: EnumProperty(
        name="Protect",
        items=[(part, part.capitalize(), "", 1 << number) for number, part in enumerate(PARTS)],
        default=set(PARTS),
        **declared(Hazard, "protect") | {"options": {"ENUM_FLAG"}},
    )
    warning: FloatProperty(name="Warning", default=0.7, subtype="TIME_ABSOLUTE", **declared(Hazard, "warning"))


def role_of(obj: bpy.types.Object) -> str:
    # Merely reading the group would store an empty one on the artist's object.
    return obj.mammos_event.role if obj.is_property_set("mammos_event") else "none"


def events_of(view_layer: bpy.types.ViewLayer) -> Events:
    cast: dict[str, list[bpy.types.Object]] = {role: [] for role, *_ in _ROLES}
    for obj in view_layer.objects:
        cast[role_of(obj)].append(obj)
    pushes, hazards, platforms = (sorted(cast[role], key=lambda obj: obj.name) for role, *_ in _ROLES[1:])
    return Events(
        tuple(_push(obj, view_layer) for obj in pushes),
        tuple(read_record(Hazard, obj.mammos_event, object=name_of(obj)) for obj in hazards),
        tuple(map(name_of, platforms)),
        round(view_layer.id_data.mammos_friction, DIGITS),
    )


def _push(obj: bpy.types.Object, view_layer: bpy.types.ViewLayer) -> Push:
    own, matrix = obj.mammos_event, world_matrix(obj, view_layer)
    at = None if own.person else matrix.translation.to_tuple()
    return read_record(Push, own, direction=matrix.col[2].xyz.normalized().to_tuple(DIGITS), at=at)


def check_named(scene: bpy.types.Scene, events: Events) -> None:
    for name in (*(hazard.object for hazard in events.hazards), *events.platforms):
        if not object_named(scene, name):
            raise PopulateError(f'The cast\'s events name "{name}", and the scene has no such object. Check its name.')


def write_events(context: bpy.types.Context, events: Events, pointers: Pointers) -> None:
    """Make the scene say what a cast file says, once its characters exist. Earlier pushes become plain empties."""
    objects = objects_by_name(context.scene)
    for obj in context.scene.objects:
        if role_of(obj) != "none":
            obj.mammos_event.role = "none"
    context.scene.mammos_friction = events.friction
    for name in events.platforms:
        objects[name].mammos_event.role = "platform"
    for hazard in events.hazards:
        objects[hazard.object].mammos_event.role = "hazard"
        store_record(hazard, objects[hazard.object].mammos_event, pointers, "object")
    for push in events.pushes:
        add_push(context, push, pointers)


def add_push(context: bpy.types.Context, push: Push, pointers: Pointers) -> bpy.types.Object:
    empty = bpy.data.objects.new("Push", None)
    own = empty.mammos_event
    own.role = "push"
    store_record(push, own, pointers, "direction", "at")
    empty.empty_display_type = "SINGLE_ARROW"
    empty.empty_display_size = ARROW / context.scene.unit_settings.scale_length
    empty.location = push.at or (own.person.location if own.person else (0, 0, 0))
    empty.rotation_euler = Vector(push.direction).to_track_quat("Z", "Y").to_euler()
    (context.collection if context.collection.is_editable else context.scene.collection).objects.link(empty)
    return empty


STORED = {
    (bpy.types.Object, "mammos_event"): PointerProperty(type=MAMMOS_PG_event),
    (bpy.types.Scene, "mammos_friction"): FloatProperty(name="Friction", default=0.8, **declared(Events, "friction")),
}
