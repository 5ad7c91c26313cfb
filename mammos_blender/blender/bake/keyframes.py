"""Writing keyframes in bulk, with or without slotted actions."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...core.numeric import Floats, Ints

SLOTTED = bpy.app.version >= (4, 4)
PLAYBACK = ("action_blend_type", "action_extrapolation", "action_influence", "use_nla")  # of animation data
# Of an NLA strip, in an order that works: each end of the action stops at the other.
TIMING = ("action_frame_end", "action_frame_start", "action_frame_end", "scale", "repeat", "frame_start_ui")
_LINEAR, BEZIER, _ALIGNED = 1, 2, 3  # Blender's numbers for two interpolations and a type of handle
_STILL = 1e-6  # a channel that varies by less gets one key

Written = tuple[Floats, Ints, tuple[Floats, ...]]  # one curve's (N, 2) keys, (N,) interpolations and handles, if any


@dataclass(frozen=True, eq=False)
class KeyedProperty:
    """The keys of one property."""

    path: str
    group: str
    values: Floats  # (frames, channels), or one row for a value that is held
    kept: Ints | None = None  # the rows that get a key, which has the slope of `values` there; None for all
    eased: bool = False  # those keys are level instead


def changing(frames: Ints, tracks: list[KeyedProperty]) -> tuple[Ints, list[KeyedProperty]]:
    """Without the frames inside a stretch in which nothing changes."""
    values = np.column_stack([track.values for track in tracks])
    moving = np.abs(np.diff(values, axis=0)).max(1) > _STILL * max(1, np.abs(values).max())
    needed = np.append(moving, False) | np.append(True, moving)
    return frames[needed], [KeyedProperty(track.path, track.group, track.values[needed]) for track in tracks]


def write_action(owner: bpy.types.ID, name: str, frames: Ints, tracks: Iterable[KeyedProperty]) -> None:
    """Give `owner` a new action."""
    assign(owner, new_action(owner, name, frames, tracks))


def new_action(
    owner: bpy.types.ID, name: str, frames: Ints, tracks: Iterable[KeyedProperty], written: list[Written] | None = None
) -> bpy.types.Action:
    """An action that fits `owner`, but that nothing plays yet. Its curves' keys are added to `written`."""
    action = bpy.data.actions.new(name)
    add_curves(action, action.slots.new(owner.id_type, name).handle if SLOTTED else 0, frames, tracks, written)
    return action


def add_curves(
    action: bpy.types.Action,
    slot: int,
    frames: Ints,
    tracks: Iterable[KeyedProperty],
    written: list[Written] | None = None,
) -> None:
    holder = action
    if SLOTTED:
        strips = (action.layers[0] if action.layers else action.layers.new("Layer")).strips
        strip = strips[0] if strips else strips.new(type="KEYFRAME")
        holder = strip.channelbag(next(each for each in action.slots if each.handle == slot), ensure=True)
    groups = [(track, holder.groups.get(track.group) or holder.groups.new(track.group)) for track in tracks]
    order = {name: number for number, name in enumerate(holder.groups.keys())}
    for track, group in sorted(groups, key=lambda pair: order[pair[1].name]):  # as Blender will list them
        for index, columns in enumerate(_columns(frames, track)):
            curve = holder.fcurves.new(track.path, index=index)
            curve.group = group
            keys = _fill(curve, *columns)
            if written is not None:
                written.append(keys)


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
    return [curve for curves in _curve_lists(action, slot) for curve in curves]


def remove_curves(action: bpy.types.Action, slot: int | None, paths: Container[str]) -> None:
    for curves in _curve_lists(action, slot):
        for curve in [curve for curve in curves if curve.data_path in paths]:
            curves.remove(curve)


def value_at(block: bpy.types.ID, path: str) -> Any:
    """What a channel's path names, as plain data. None if its holder, such as a bone, has been removed or renamed."""
    try:
        return np.array(block.path_resolve(path)).tolist()
    except ValueError:
        return None


def set_value(block: bpy.types.ID, path: str, value: Any) -> None:
    custom = path.endswith('"]')
    holder, _, name = path.rpartition('["' if custom else ".")
    owner = block.path_resolve(holder) if holder else block
    if custom:
        owner[bpy.utils.unescape_identifier(name[:-2])] = value
    else:
        setattr(owner, name, value)


def _curve_lists(action: bpy.types.Action, slot: int | None) -> list[Any]:
    if not SLOTTED:
        return [action.fcurves]
    bags = [bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags]
    return [bag.fcurves for bag in bags if slot in (None, bag.slot_handle)]


def _columns(frames: Ints, track: KeyedProperty) -> Iterator[Floats]:
    """For each channel (1, N, 2) keys, or (3, N, 2) keys and their left and right handles.

    With handles a third of the way to the next key, a Bezier curve is the cubic that has those slopes.
    """
    curves = np.ascontiguousarray(track.values.T)
    kept = np.arange(curves.shape[1]) if track.kept is None else track.kept
    keys = np.empty((len(curves), 1 if track.kept is None else 3, len(kept), 2), np.float32)
    keys[:, 0, :, 0], keys[:, 0, :, 1] = frames[kept], curves[:, kept]
    if track.kept is not None and len(kept) > 1:
        before, after = np.maximum(kept - 1, 0), np.minimum(kept + 1, curves.shape[1] - 1)
        slopes = (curves[:, after] - curves[:, before]) / (frames[after] - frames[before]) * (not track.eased)
        thirds = np.diff(frames[kept]) / 3
        thirds = np.concatenate([thirds[:1], thirds, thirds[-1:]])
        for side, reach in ((1, -thirds[:-1]), (2, thirds[1:])):
            keys[:, side, :, 0], keys[:, side, :, 1] = frames[kept] + reach, curves[:, kept] + reach * slopes
    for each, still in zip(keys, np.ptp(curves, axis=1) < _STILL, strict=True):
        yield each[:1, :1] if still else each


def _fill(curve: bpy.types.FCurve, keys: Floats, *handles: Floats) -> Written:
    """Given bytes, which is how it stores them, Blender copies enumerations ten times as fast."""
    points, kinds = curve.keyframe_points, np.full(len(keys), BEZIER if handles else _LINEAR, np.uint8)
    points.add(len(keys))
    points.foreach_set("co", keys.ravel())
    points.foreach_set("interpolation", kinds)
    for side, handle in zip(("left", "right"), handles, strict=False):
        points.foreach_set(f"handle_{side}_type", np.full(len(keys), _ALIGNED, np.uint8))
        points.foreach_set(f"handle_{side}", handle.ravel())
    if not handles:
        curve.update()  # which gives them theirs
    return keys, kinds, handles
