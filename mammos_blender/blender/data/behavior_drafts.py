"""A behaviour in the making: empties on an object, which the artist places and keys."""

# Blender declares properties as annotations that hold calls.
# mypy: disable-error-code="valid-type"

import math
from dataclasses import replace
from itertools import product

import bpy
from bpy.props import BoolProperty, EnumProperty, PointerProperty, StringProperty
from mathutils import Matrix, Vector

from ...actions.use.behaviors.types import Behavior, Key
from ...core.errors import PopulateError
from ..record import borrowed_keys

REACHING = 1.0  # seconds before the first key
DWELL = 0.4  # seconds for which a single target is held
# Metres from the Stand empty, which faces its own -Y, to the origins of the spaces that go with the user.
ORIGINS = {"body": (0, 0, 1.4), "head": (0, -0.11, 1.63)}

ROLES = (
    ("stand", "Stand", "Where the user stands, facing this empty's -Y", 1),
    ("hand", "Hand", "The right hand, or the left when that is full. Fingers along Y, palm towards -Z", 2),
    ("left", "Left Hand", "The left hand. Fingers along Y, palm towards -Z", 3),
    ("gaze", "Gaze", "What is looked at", 4),
    ("motion", "Motion", "Its keys move the object, turning it about this empty", 5),
    ("area", "Area", "The floor that others keep off", 6),
    ("tip", "Tip", "The point of this object that is placed while it is held", 7),
    ("rest", "Rest", "Where a dropped thing ends", 8),
)
_LOOKS = {"stand": ("CIRCLE", 0.25), "hand": ("ARROWS", 0.1), "left": ("ARROWS", 0.1), "area": ("CUBE", 0.4)}


def _enum(name: str, description: str, *items: tuple[str, str], keyed: bool = False) -> object:
    rows = [(item, item.capitalize(), text, number) for number, (item, text) in enumerate(items, 1)]
    return EnumProperty(name=name, description=description, items=rows, options={"ANIMATABLE"} if keyed else set())


class MAMMOS_PG_target(bpy.types.PropertyGroup):
    """The Stand empty also has what holds for the whole behaviour."""

    role: EnumProperty(name="Role", description="What the empty marks", items=ROLES, options=set())
    grip: _enum(
        "Grip",
        "The shape of the hand, and which part of it goes to the empty",
        ("flat", "The fingertips of an open hand"),
        ("point", "The tip of the index finger"),
        ("wrap", "The middle of a closed hand"),
        ("pinch", "Fingers on top of something flat, and the thumb beneath"),
        ("type", "Tapping fingertips"),
        ("wrist", "The wrist of a slack hand"),
        ("pen", "Where thumb and fingertips meet on a pen or a spoon"),
        keyed=True,
    )
    event: _enum(
        "Event",
        "Happens on the key at which it is first set",
        ("none", "Nothing"),
        ("switch", "The object goes on or off"),
        ("take", "The object is picked up"),
        ("drop", "What is held falls to the Rest empty"),
        keyed=True,
    )
    space: _enum(
        "Follows",
        "What the target goes with",
        ("object", "This object"),
        ("body", "The user's shoulders, taken to be 1.4 m above the Stand empty"),
        ("head", "The user's eyes, taken to be 1.63 m above the Stand empty"),
        keyed=True,
    )
    title: StringProperty(name="Name", description="What steps call the behaviour", default="use", options=set())
    relation: _enum(
        "Relation",
        "An active and a passive behaviour of one name belong together",
        ("independent", "Needs no other object"),
        ("active", "Lets this object, when held, be used at others"),
        ("passive", "Is done here with a held object"),
    )
    held: BoolProperty(name="While Held", description="Is done with this object in the hand", options=set())
    lights: BoolProperty(name="Lights", description="A switch event lights the object and its children", options=set())


def _role(obj: bpy.types.Object) -> str | None:
    return obj.mammos_target.role if obj.type == "EMPTY" and obj.is_property_set("mammos_target") else None


def subject_of(obj: bpy.types.Object | None) -> bpy.types.Object | None:
    """The object itself, or the one that a target empty is on."""
    while obj and _role(obj):
        obj = obj.parent
    return obj


def targets_of(obj: bpy.types.Object) -> dict[str, bpy.types.Object]:
    return {role: each for each in obj.children_recursive if (role := _role(each)) and subject_of(each) == obj}


def add_target(obj: bpy.types.Object, role: str, metres: float) -> bpy.types.Object:
    """In front of the object. Hands and gaze ride on the Motion empty, if there is one."""
    box = [obj.matrix_world @ Vector(corner) for corner in obj.bound_box]
    middle, yaw = sum(box, Vector()) / 8, Matrix.Rotation(obj.matrix_world.to_euler().z, 4, "Z")
    front = yaw @ Vector((0, -1, 0))
    face = middle + front * max((corner - middle).dot(front) for corner in box)
    place = Matrix.Translation(obj.matrix_world.translation if role == "motion" else face) @ yaw
    if role in ("stand", "area"):
        place = place @ Matrix.Translation((0, -0.55 / metres, 0)) @ Matrix.Rotation(math.pi, 4, "Z")
    empty = bpy.data.objects.new(f"{obj.name} {role}", None)
    empty.mammos_target.role = role
    empty.empty_display_type, size = _LOOKS.get(role, ("SPHERE", 0.03))
    empty.empty_display_size, empty.show_name = size / metres, True
    for collection in obj.users_collection:
        collection.objects.link(empty)
    _attach(empty, obj)
    empty.matrix_basis = place
    targets = targets_of(obj)
    if motion := targets.get("motion"):
        for rider in (
            each for name, each in targets.items() if name in ("hand", "left", "gaze") and each.parent == obj
        ):
            inverse = motion.matrix_basis.inverted() @ motion.matrix_parent_inverse.inverted()
            rider.parent, rider.matrix_parent_inverse = motion, inverse @ rider.matrix_parent_inverse
    return empty


def _attach(empty: bpy.types.Object, obj: bpy.types.Object) -> None:
    """So that its own transform is in the world's axes and units, whatever the object's scale."""
    empty.parent, empty.matrix_parent_inverse = obj, obj.matrix_world.inverted_safe()


def remove_targets(obj: bpy.types.Object) -> None:
    empties = list(targets_of(obj).values())
    actions = {each.animation_data.action for each in empties if each.animation_data} - {None}
    bpy.data.batch_remove(empties)
    bpy.data.batch_remove([action for action in actions if not action.users])


def read_draft(scene: bpy.types.Scene, obj: bpy.types.Object) -> Behavior:
    """With a key for every frame in which one of the empties has one."""
    targets, now = targets_of(obj), scene.frame_current
    if "stand" not in targets:
        raise PopulateError(f'"{obj.name}" has no Stand empty. Add one under Add Target.')
    curves = [curve for empty in targets.values() for curve in borrowed_keys.artists_curves(empty)]
    frames = sorted({round(point.co.x) for curve in curves for point in curve.keyframe_points}) or [now]
    keys: list[Key] = []
    events: dict[str, str] = {}
    try:
        scene.frame_set(frames[0])
        own = {role: obj.matrix_world.inverted() @ empty.matrix_world for role, empty in targets.items()}
        for frame in frames:
            scene.frame_set(frame)
            time = REACHING + (frame - frames[0]) * scene.render.fps_base / scene.render.fps
            keys += _keys_now(scene, obj, targets, own, time, events)
    finally:
        scene.frame_set(now)
    if len(frames) == 1 and not any(key.event in ("take", "drop") for key in keys):
        keys += [replace(key, time=key.time + DWELL, event=None) for key in keys]

    places = {role: matrix.translation.to_tuple() for role, matrix in own.items()}
    size = targets["area"].empty_display_size if "area" in targets else 0
    corners = [own["area"] @ Vector((x, y, 0)) for x, y in product((-size, size), repeat=2) if size]
    settings = targets["stand"].mammos_target
    return Behavior(
        settings.title.strip(),
        () if settings.relation == "active" else tuple(keys),
        settings.relation,
        settings.held,
        places["stand"],
        tuple(corner.to_tuple() for corner in corners),
        pivot=places.get("motion", (0.0, 0.0, 0.0)),
        tip=places.get("tip"),
        rest=places.get("rest"),
        effect="light" if settings.lights else None,
    )


def _keys_now(
    scene: bpy.types.Scene,
    obj: bpy.types.Object,
    targets: dict[str, bpy.types.Object],
    first: dict[str, Matrix],
    time: float,
    events: dict[str, str],
) -> list[Key]:
    """`first` has the empties in the object's space at the first key, and `events` each hand's at the last one."""
    key, to_own = Key(time), obj.matrix_world.inverted()
    if motion := targets.get("motion"):
        key = with_motion(key, obj.matrix_world @ first["motion"], motion.matrix_world, obj.matrix_world)
        to_own = first["motion"] @ motion.matrix_world.inverted()
    keys = []
    hands: list[str] = [role for role in ("hand", "left") if role in targets]
    for role in hands or [""]:
        settings, into = targets[role or "stand"].mammos_target, to_own
        if settings.space != "object":
            stand = targets["stand"].matrix_world
            user = Matrix.Translation(stand.translation) @ Matrix.Rotation(stand.to_euler().z, 4, "Z")
            metres = Matrix.Scale(scene.unit_settings.scale_length, 4)
            into = Matrix.Translation(-Vector(ORIGINS[settings.space])) @ metres @ user.inverted()
        own = replace(key, space=settings.space)
        if "gaze" in targets:
            gaze = into @ targets["gaze"].matrix_world.translation
            rise = Vector(ORIGINS["head"]) - Vector(ORIGINS["body"]) if settings.space == "head" else Vector()
            own = replace(own, gaze=(gaze + rise).to_tuple())
        if role:
            hand, fresh = into @ targets[role].matrix_world, settings.event not in ("none", events.get(role))
            side = "left" if role == "left" else "right" if "left" in targets else None
            along, palm = hand.col[1].xyz.normalized().to_tuple(), (-hand.col[2].xyz).normalized().to_tuple()
            own = replace(own, hand=hand.translation.to_tuple(), along=along, palm=palm, grip=settings.grip)
            own = replace(own, side=side, event=settings.event if fresh else None)  # type: ignore[arg-type]
            events[role] = settings.event
        keys.append(own)
    return keys


def with_motion(key: Key, before: Matrix, now: Matrix, space: Matrix) -> Key:
    """With the move from one place in the world to another, in the axes of `space`, about the first one's origin."""
    into = space.to_3x3().inverted()
    axis, angle = (now.to_quaternion() @ before.to_quaternion().inverted()).to_axis_angle()
    angle = math.remainder(angle, math.tau)
    turn = (into @ axis).normalized() * angle * (-1 if space.is_negative else 1)
    return replace(key, shift=(into @ (now.translation - before.translation)).to_tuple(), turn=turn.to_tuple())


STORED = {(bpy.types.Object, "mammos_target"): PointerProperty(type=MAMMOS_PG_target)}
