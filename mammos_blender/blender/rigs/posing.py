"""Writing a Pose as an action for any humanoid armature."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import bpy
import numpy as np

from ...body.kinematics import Pose
from ...body.rigs import rigify
from ...body.rigs.humanoid import Humanoid, rigid
from ...body.rigs.keyed_channels import Channels, Drive, channels_of
from ...body.rigs.thinning import thin
from ...core.numeric import Floats, Ints
from ..bake.keyframes import KeyedProperty, curves_of, new_action, slot_of
from ..bake.tweak_layer import motion_of
from ..space import Space
from .armatures import rotation_of, world_matrix
from .drives import drives_of
from .rig_reading import world_space

_AT_REST = 1e-6
_OBJECT_GROUP = "Object Transforms"  # as Blender calls it

Keys = list[tuple[Channels, Ints | None]]  # for each bone, its values and the rows that get a key; None for all


@dataclass(frozen=True, eq=False)
class Keying:
    """How one armature is keyed, as plain data, so that keys can be worked out on other threads."""

    humanoid: Humanoid
    drives: list[Drive]
    to_upright: Floats  # (4, 4) from the solver's space
    tolerance: float  # metres; zero for a key on every frame
    fps: float

    def keys(self, pose: Pose) -> Keys:
        channels = channels_of(self.humanoid, self.drives, pose, self.to_upright)
        kept = thin(channels, self.tolerance, self.fps) if self.tolerance else [None] * len(channels)
        return list(zip(channels, kept, strict=True))


def write_pose(
    rig: bpy.types.Object,
    humanoid: Humanoid,
    pose: Pose,
    frames: Ints,
    name: str,
    space: Space | None = None,
    tolerance: float = 0.0,
) -> bpy.types.Action:
    """A new action that nothing plays yet, with a row of `pose` on each frame. The armature is left as it is.

    With a `tolerance`, in metres, only the keys that are needed to stay within it are written.
    """
    keying = keying_of(rig, humanoid, space or world_space(), tolerance)
    return new_action(rig, name, frames, tracks_of(rig, keying, keying.keys(pose)))


def keying_of(rig: bpy.types.Object, humanoid: Humanoid, space: Space, tolerance: float) -> Keying:
    to_upright = rigid(humanoid.upright @ np.linalg.inv(space.from_world @ world_matrix(rig)))
    render = bpy.context.scene.render
    return Keying(humanoid, drives_of(rig, humanoid), to_upright, tolerance, render.fps / render.fps_base)


def tracks_of(rig: bpy.types.Object, keying: Keying, keys: Keys) -> list[KeyedProperty]:
    tracks = {track.path: track for track in _held(rig, keying.humanoid, keying.drives)}
    keyed = [track for each in keys for track in _tracks(rig, keying.humanoid, *each)]
    for track in keyed:
        tracks.pop(track.path, None)
    return [*keyed, *tracks.values()]


def _tracks(
    rig: bpy.types.Object, humanoid: Humanoid, channels: Channels, kept: Ints | None
) -> Iterator[KeyedProperty]:
    bone = rig.pose.bones[channels.drive.bone]
    if channels.drive.moves:
        location = channels.values[:, channels.width :] / humanoid.metres
        if not bone.bone.use_local_location:  # then it is along the parent's axes
            location = location @ np.array(bone.bone.matrix).T
        yield KeyedProperty(bone.path_from_id("location"), bone.name, location, kept)
    rotation = rotation_of(bone)[0]
    yield KeyedProperty(bone.path_from_id(rotation), bone.name, channels.values[:, : channels.width], kept)


def _held(rig: bpy.types.Object, humanoid: Humanoid, drives: list[Drive]) -> Iterator[KeyedProperty]:
    """One key on whatever else would move the body, so that the action plays the same after any other."""
    animated, driven = _animated(rig), {drive.bone for drive in drives}
    for key in ("location", rotation_of(rig)[0], "scale"):
        if key in animated:
            yield KeyedProperty(key, _OBJECT_GROUP, np.array([getattr(rig, key)]))
    body = driven | {above for bone in driven for above in humanoid.bones.above(bone)}
    if is_rigify := rigify.is_rigify(humanoid.bones):
        idle = {bone for bone in humanoid.bones.parents if any(word in bone for word in rigify.IDLE_WORDS)}
        body = {bone for bone in (*driven, *idle, *rigify.IDLE_CONTROLS) if not bone.startswith(("MCH-", "ORG-"))}
        yield from _switches(rig)
    for bone in rig.pose.bones:
        rests = (("location", (0, 0, 0)), rotation_of(bone), ("scale", (1, 1, 1)))
        for key, rest in rests:
            posed = bone.name in body and math.dist(getattr(bone, key), rest) > _AT_REST
            if posed or bone.path_from_id(key) in animated:
                yield KeyedProperty(bone.path_from_id(key), bone.name, np.array([rest], float))
        if bone.name in body and not is_rigify:
            yield from _loosened(bone)


def _switches(rig: bpy.types.Object) -> Iterator[KeyedProperty]:
    for name, switches in rigify.SWITCHES.items():
        for key, value in switches.items():
            if key in rig.pose.bones.get(name, ()):
                yield KeyedProperty(f'pose.bones["{name}"]["{key}"]', name, np.array([[value]]))


def _loosened(bone: bpy.types.PoseBone) -> Iterator[KeyedProperty]:
    """IK and limits would override the keys."""
    for constraint in bone.constraints:
        yield KeyedProperty(constraint.path_from_id("influence"), bone.name, np.zeros((1, 1)))


def _animated(rig: bpy.types.Object) -> set[str]:
    """The paths that the armature's present actions key."""
    if not (animation := rig.animation_data):
        return set()
    if baked := motion_of(rig):  # it holds all that the actions under it key, and tweaks are added to it
        return {curve.data_path for curve in curves_of(baked)}
    players = [animation, *(strip for track in animation.nla_tracks for strip in track.strips)]
    return {curve.data_path for each in players if each.action for curve in curves_of(each.action, slot_of(each))}
