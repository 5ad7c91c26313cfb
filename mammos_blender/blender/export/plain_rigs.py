"""Posing an armature that plays nothing but keys straight from its curves, five times as fast as Blender does."""

import bpy
import numpy as np

from ...body.rigs.humanoid import transform
from ...body.rotations import from_quaternion
from ...core.numeric import Floats, Ints
from ..bake.keyframes import curves_of, slot_of

_CHANNELS = ("location", "rotation_quaternion")


def is_plain(rig: bpy.types.Object) -> bool:
    """As a baked person is until the artist adds something."""
    animation = rig.animation_data
    if not (rig.pose and animation and animation.action) or rig.parent or rig.constraints:
        return False
    paths = {bone.path_from_id(channel) for bone in rig.pose.bones for channel in _CHANNELS}
    return (
        not (animation.nla_tracks or animation.drivers)
        and (animation.action_blend_type, animation.action_influence, rig.data.pose_position) == ("REPLACE", 1, "POSE")
        and all(map(_is_plain_bone, rig.pose.bones))
        and all(
            each.data_path in paths and not (each.mute or (each.group and each.group.mute)) for each in _curves(rig)
        )
    )


def posed_bones(rig: bpy.types.Object, frames: Ints) -> Floats:
    """(T, B, 4, 4) in its own space, in the order of its pose."""
    curves, times = {(curve.data_path, curve.array_index): curve for curve in _curves(rig)}, frames.tolist()

    def values(bone: bpy.types.PoseBone, channel: str) -> Floats:
        rows = np.tile(getattr(bone, channel), (len(times), 1))
        for index in range(rows.shape[1]):
            if (curve := curves.get((bone.path_from_id(channel), index))) and not curve.is_empty:
                rows[:, index] = list(map(curve.evaluate, times))
        return rows

    posed: dict[str, Floats] = {}
    for bone in sorted(rig.pose.bones, key=lambda bone: len(bone.parent_recursive)):
        shifts, turns = (values(bone, channel) for channel in _CHANNELS)
        carrier = np.array(bone.bone.matrix_local)
        if bone.parent:
            carrier = posed[bone.parent.name] @ (np.linalg.inv(bone.parent.bone.matrix_local) @ carrier)
        posed[bone.name] = carrier @ transform(from_quaternion(turns) * bone.scale, shifts)
    return np.stack([posed[bone.name] for bone in rig.pose.bones], 1, dtype=np.float32)


def _is_plain_bone(posed: bpy.types.PoseBone) -> bool:
    bone = posed.bone
    inherits = bone.use_inherit_rotation and bone.inherit_scale == "FULL" and bone.use_local_location
    return inherits and posed.rotation_mode == "QUATERNION" and not (posed.constraints or bone.use_connect)


def _curves(rig: bpy.types.Object) -> list[bpy.types.FCurve]:
    return curves_of(rig.animation_data.action, slot_of(rig.animation_data))
