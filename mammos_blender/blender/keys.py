"""Writing keyframes in bulk, with or without slotted actions."""

from collections.abc import Iterable
from dataclasses import dataclass

import bpy
import numpy as np

from ..numeric import Floats, Ints

_LINEAR = 1  # Blender's number for that interpolation
_STILL = 1e-7  # a channel that varies by less gets one key


@dataclass(frozen=True, eq=False)
class Track:
    """The keys of one property."""

    path: str
    group: str
    values: Floats  # (frames, channels)


def write_action(owner: bpy.types.ID, name: str, frames: Ints, tracks: Iterable[Track]) -> None:
    """Give `owner` a new action."""
    animation = owner.animation_data_create()
    holder = animation.action = bpy.data.actions.new(name)
    if bpy.app.version >= (4, 4):
        slot = animation.action_slot = holder.slots.new(owner.id_type, name)
        holder = holder.layers.new("Layer").strips.new(type="KEYFRAME").channelbag(slot, ensure=True)
    for track in tracks:
        group = holder.groups.get(track.group) or holder.groups.new(track.group)
        for index, values in enumerate(track.values.T):
            curve = holder.fcurves.new(track.path, index=index)
            curve.group = group
            _fill(curve, np.column_stack([frames, values])[: 1 if np.ptp(values) < _STILL else None])


def _fill(curve: bpy.types.FCurve, keys: Floats) -> None:
    points = curve.keyframe_points
    points.add(len(keys))
    points.foreach_set("co", keys.astype(np.float32).ravel())
    points.foreach_set("interpolation", np.full(len(keys), _LINEAR, np.int32))
    curve.update()
