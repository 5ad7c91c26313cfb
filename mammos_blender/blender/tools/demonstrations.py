"""A behaviour taken from an action: where an armature's hands and gaze go, in an object's space."""

from dataclasses import replace

import bpy
from mathutils import Vector

from ...actions.use.behaviors.types import Behavior, Key, Side
from ...core.errors import PopulateError
from ..data.behavior_drafts import REACHING, with_motion
from ..record import borrowed_keys

SAMPLING = 0.2  # seconds; near enough that the hand does not stop at each key
HANGS_BELOW, HANGS_NEAR = 0.88, 0.85  # arms' lengths from a wrist at rest: up to its shoulder, and to the pelvis
_SIDES: tuple[Side, ...] = ("left", "right")
_BONES = ("pelvis", "head", *(f"{s}_{b}" for s in _SIDES for b in ("shoulder", "elbow", "wrist", "index1", "pinky1")))


def read_demonstration(
    scene: bpy.types.Scene, obj: bpy.types.Object, rig: bpy.types.Object, name: str, first: int, last: int, lights: bool
) -> Behavior:
    """Keys of the object's own, in those frames, become its motion."""
    if missing := [bone for bone in _BONES if bone not in rig.pose.bones]:
        raise PopulateError(f'"{rig.name}" has no bone "{missing[0]}". Choose an armature that Populate Scene made.')
    fps, now = scene.render.fps / scene.render.fps_base, scene.frame_current
    keys: list[Key] = []
    try:
        scene.frame_set(first)
        start = obj.matrix_world.copy()
        for frame in range(first, last + 1, max(1, int(SAMPLING * fps))):
            scene.frame_set(frame)
            key = Key((frame - first) / fps, gaze=_gaze(obj, rig))
            if borrowed_keys.artists_curves(obj) and not borrowed_keys.is_lent(obj):
                key = with_motion(key, start, obj.matrix_world, start)
            hands = [_with_hand(key, obj, rig, side) for side in _SIDES if not _hangs(rig, side)]
            if hands and not keys:
                stand = start.inverted() @ (rig.matrix_world @ rig.pose.bones["pelvis"].head)
            keys += hands
    finally:
        scene.frame_set(now)
    if not keys:
        raise PopulateError(
            f'"{rig.name}" raises no hand from frame {first} to {last}. Choose frames in which it does.'
        )
    alone = {key.side for key in keys} == {"right"}
    delay = REACHING / 2 - keys[0].time
    keys = [replace(key, time=key.time + delay, side=None if alone else key.side) for key in keys]
    if lights:
        middle = sum(map(Vector, obj.bound_box), Vector()) / 8
        nearest = min(keys, key=lambda key: (start.to_3x3() @ (Vector(key.hand) - middle)).length)
        keys = [replace(key, event="switch") if key is nearest else key for key in keys]
    return Behavior(name.strip(), tuple(keys), stand=stand.to_tuple(), effect="light" if lights else None)


def _at(rig: bpy.types.Object, bone: str) -> Vector:
    return rig.matrix_world @ rig.pose.bones[bone].head


def _hangs(rig: bpy.types.Object, side: str) -> bool:
    shoulder, elbow, wrist = (_at(rig, f"{side}_{bone}") for bone in ("shoulder", "elbow", "wrist"))
    arm, line = (elbow - shoulder).length + (wrist - elbow).length, wrist - shoulder
    return (wrist - _at(rig, "pelvis")).length < HANGS_NEAR * arm and -line.z > HANGS_BELOW * arm


def _with_hand(key: Key, obj: bpy.types.Object, rig: bpy.types.Object, side: Side) -> Key:
    wrist, index, pinky = (_at(rig, f"{side}_{bone}") for bone in ("wrist", "index1", "pinky1"))
    along, into = (2 * index + pinky) / 3 - wrist, obj.matrix_world.inverted()
    palm = along.cross(index - pinky) * (1 if side == "left" else -1)
    along, palm = ((into.to_3x3() @ way).normalized().to_tuple() for way in (along, palm))
    return replace(key, hand=(into @ wrist).to_tuple(), along=along, palm=palm, grip="wrist", side=side)


def _gaze(obj: bpy.types.Object, rig: bpy.types.Object) -> tuple[float, float, float]:
    """As far along the head's forward axis as the object is away."""
    head = rig.pose.bones["head"]
    ahead = (rig.matrix_world @ head.matrix @ head.bone.matrix_local.inverted()).to_3x3() @ Vector((0, -1, 0))
    away = (obj.matrix_world.translation - _at(rig, "head")).length
    return (obj.matrix_world.inverted() @ (_at(rig, "head") + away * ahead.normalized())).to_tuple()
