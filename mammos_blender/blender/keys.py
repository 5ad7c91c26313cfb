"""Writing keyframes in bulk, with or without slotted actions."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ..numeric import Floats, Ints

SLOTTED = bpy.app.version >= (4, 4)
_LINEAR, _BEZIER, _ALIGNED = 1, 2, 3  # Blender's numbers for two interpolations and a type of handle
_STILL = 1e-6  # a channel that varies by less gets one key


@dataclass(frozen=True, eq=False)
class Track:
    """The keys of one property."""

    path: str
    group: str
    values: Floats  # (frames, channels), or one row for a value that is held
    kept: Ints | None = None  # the rows that get a key, which has the slope of `values` there; None for all


def write_action(owner: bpy.types.ID, name: str, frames: Ints, tracks: Iterable[Track]) -> None:
    """Give `owner` a new action."""
    assign(owner, new_action(owner, name, frames, tracks))


def new_action(owner: bpy.types.ID, name: str, frames: Ints, tracks: Iterable[Track]) -> bpy.types.Action:
    """An action that fits `owner`, but that nothing plays yet."""
    holder = action = bpy.data.actions.new(name)
    if SLOTTED:
        slot = action.slots.new(owner.id_type, name)
        holder = action.layers.new("Layer").strips.new(type="KEYFRAME").channelbag(slot, ensure=True)
    for track in tracks:
        group = holder.groups.get(track.group) or holder.groups.new(track.group)
        for index, values in enumerate(track.values.T):
            curve = holder.fcurves.new(track.path, index=index)
            curve.group = group
            if np.ptp(values) < _STILL:
                _fill(curve, frames[:1], values[:1])
            elif track.kept is None:
                _fill(curve, frames, values)
            else:
                _fill(curve, frames[track.kept], values[track.kept], np.gradient(values, frames)[track.kept])
    return action


def assign(owner: bpy.types.ID, action: bpy.types.Action | None, slot: int | None = None) -> None:
    play(owner.animation_data_create(), action, slot)


def play(player: Any, action: bpy.types.Action | None, slot: int | None = None) -> None:
    """Give animation data or an NLA strip an action, with the slot of that handle, or else its first."""
    player.action = action
    if SLOTTED and action and action.slots:
        suitable = [*player.action_suitable_slots]
        player.action_slot = next((each for each in suitable if each.handle == slot), next(iter(suitable), None))


def slot_of(player: Any) -> int:
    """The handle of the slot that animation data or an NLA strip plays; 0 for none."""
    return player.action_slot_handle if SLOTTED else 0


def curves_of(action: bpy.types.Action, slot: int | None = None) -> list[bpy.types.FCurve]:
    """Those of one slot, by its handle, or of all."""
    if not SLOTTED:
        return list(action.fcurves)
    bags = [bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags]
    return [curve for bag in bags if slot in (None, bag.slot_handle) for curve in bag.fcurves]


def set_value(block: bpy.types.ID, path: str, value: Any) -> None:
    """Set what a channel's path names, unless its holder, such as a bone, has been removed or renamed."""
    custom = path.endswith('"]')
    holder, _, name = path.rpartition('["' if custom else ".")
    try:
        owner = block.path_resolve(holder) if holder else block
    except ValueError:
        return
    if custom:
        owner[bpy.utils.unescape_identifier(name[:-2])] = value
    else:
        setattr(owner, name, value)


def _fill(curve: bpy.types.FCurve, frames: Ints, values: Floats, slopes: Floats | None = None) -> None:
    """With handles a third of the way to the next key, a Bezier curve is the cubic that has those slopes."""
    points, keys = curve.keyframe_points, np.column_stack([frames, values])
    points.add(len(keys))
    points.foreach_set("co", keys.astype(np.float32).ravel())
    points.foreach_set("interpolation", np.full(len(keys), _LINEAR if slopes is None else _BEZIER, np.int32))
    if slopes is not None:
        thirds, along = np.pad(np.diff(frames), 1, "edge")[:, None] / 3, np.column_stack([np.ones(len(keys)), slopes])
        for side, handles in (("left", keys - thirds[:-1] * along), ("right", keys + thirds[1:] * along)):
            points.foreach_set(f"handle_{side}_type", np.full(len(keys), _ALIGNED, np.int32))
            points.foreach_set(f"handle_{side}", handles.astype(np.float32).ravel())
    curve.update()
