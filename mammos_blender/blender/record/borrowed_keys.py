"""Keys that a populate puts on the artist's own objects, lights and materials, and taking them back.

Each such block records which channels are ours and what they were before. So a duplicate is taken back too, and keys
that the artist adds to the same action stay.
"""

import json
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np

from ...core.numeric import Ints
from ..bake.keyframes import KeyedProperty, curves_of, remove_curves, set_value, slot_of, write_action

_RECORD = "mammos_borrowed"  # JSON: {"people": [name], "rest": {path: value}}


def is_free(block: bpy.types.ID) -> bool:
    """Whether it can be keyed without disturbing the artist. Ask inside `at_rest`, or after `take_back`."""
    animation = block.animation_data
    busy = animation and (animation.drivers or animation.nla_tracks or artists_curves(block))
    return block.is_editable and not busy


def is_movable(obj: bpy.types.Object) -> bool:
    """Blender has no delta for an axis and an angle."""
    return is_free(obj) and not (obj.constraints or obj.rigid_body or obj.rotation_mode == "AXIS_ANGLE")


def is_lent(block: bpy.types.ID) -> bool:
    return _RECORD in block


def artists_curves(block: bpy.types.ID) -> list[bpy.types.FCurve]:
    """The channels of its action that play, and that a populate will not take back."""
    rest = _record(block)["rest"]
    return [curve for curve in _curves(block) if not (curve.mute and curve.data_path in rest)]


def lend(block: bpy.types.ID, people: Iterable[str], frames: Ints, tracks: Sequence[KeyedProperty]) -> None:
    """Key a free block on behalf of some people."""
    rest = {track.path: np.array(block.path_resolve(track.path)).tolist() for track in tracks}
    block[_RECORD] = json.dumps({"people": sorted(people), "rest": rest})
    write_action(block, f"{block.name}.use", frames, tracks)


def take_back(scene: bpy.types.Scene, kept: Set[str] = frozenset()) -> None:
    """Remove our keys from all that none of the `kept` people has touched."""
    for block in _lent(scene, kept):
        rest, curves = _record(block)["rest"], _curves(block)
        del block[_RECORD]
        animation = block.animation_data
        if any(curve.data_path not in rest for curve in curves):
            remove_curves(animation.action, slot_of(animation), rest)
        elif animation and (action := animation.action):
            animation.action = None
            if not (animation.drivers or animation.nla_tracks):
                block.animation_data_clear()
            if not action.users:
                bpy.data.actions.remove(action)
        for path, value in rest.items():
            set_value(block, path, value)


@contextmanager
def at_rest(scene: bpy.types.Scene, kept: Set[str] = frozenset()) -> Iterator[None]:
    """Inside the block the scene stands as it would after `take_back`. Get the dependency graph inside it."""
    muted, values = [], []
    for block in _lent(scene, kept):
        rest = _record(block)["rest"]
        muted += [curve for curve in _curves(block) if curve.data_path in rest and not curve.mute]
        values += [(block, path, np.array(block.path_resolve(path)).tolist(), value) for path, value in rest.items()]
    try:
        for curve in muted:
            curve.mute = True
        for block, path, _, value in values:
            set_value(block, path, value)
        yield
    finally:
        for curve in muted:
            curve.mute = False
        for block, path, value, _ in values:
            set_value(block, path, value)


def _lent(scene: bpy.types.Scene, kept: Set[str]) -> list[bpy.types.ID]:
    blocks = [*scene.objects, *(obj.data for obj in scene.objects)]
    blocks += [slot.material for obj in scene.objects for slot in obj.material_slots]
    blocks += [getattr(block, "node_tree", None) for block in blocks]
    ours = (block for block in dict.fromkeys(blocks) if block and _RECORD in block and block.is_editable)
    return [block for block in ours if kept.isdisjoint(_record(block)["people"])]


def _record(block: bpy.types.ID) -> dict[str, Any]:
    """Without the channels that are gone, such as those of a deleted node."""
    record = json.loads(block.get(_RECORD, '{"people": [], "rest": {}}'))
    return record | {"rest": {path: value for path, value in record["rest"].items() if _resolves(block, path)}}


def _resolves(block: bpy.types.ID, path: str) -> bool:
    try:
        block.path_resolve(path)
    except ValueError:
        return False
    return True


def _curves(block: bpy.types.ID) -> list[bpy.types.FCurve]:
    animation = block.animation_data
    return curves_of(animation.action, slot_of(animation)) if animation and animation.action else []
