"""Keys that a populate puts on the artist's own objects, lights and materials, and taking them back.

Each such block records which channels are ours and what they were before. So a duplicate is taken back too, and keys
that the artist adds to the same action stay.
"""

import json
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import contextmanager
from typing import Any

import bpy

from ...core.numeric import Ints
from ..bake.keyframes import KeyedProperty, curves_of, remove_curves, slot_of, value_at, write_action
from .journal import Changes, Journal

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


def lend(
    journal: Journal, block: bpy.types.ID, people: Iterable[str], frames: Ints, tracks: Sequence[KeyedProperty]
) -> None:
    """Key a free block on behalf of some people."""
    rest = journal.keep_values(block, (track.path for track in tracks))
    journal.put(block, _RECORD, json.dumps({"people": sorted(people), "rest": rest}))
    journal.keep_animation(block)
    write_action(block, f"{block.name}.use", frames, tracks)


def take_back(journal: Journal, scene: bpy.types.Scene, kept: Set[str]) -> None:
    """Remove our keys from all that none of the `kept` people has touched."""
    for block in _lent(scene, kept):
        journal.tidy_animation(block)
        animation = journal.keep_animation(block)
        rest = _rest(journal, block)
        journal.put(block, _RECORD, None)
        if any(curve.data_path not in rest for curve in _curves(block)):
            journal.on_success(remove_curves, animation.action, slot_of(animation), rest)
        elif animation.action:
            journal.discard([animation.action])
            animation.action = None


@contextmanager
def at_rest(scene: bpy.types.Scene, kept: Set[str] = frozenset()) -> Iterator[None]:
    """Inside the block the scene stands as it would after `take_back`. Get the dependency graph inside it."""
    with Changes() as changes:
        for block in _lent(scene, kept):
            _rest(changes, block)
        yield


def _rest(changes: Changes, block: bpy.types.ID) -> dict[str, Any]:
    """Mute our channels and give them their earlier values, which it returns."""
    rest = _record(block)["rest"]
    for curve in (curve for curve in _curves(block) if curve.data_path in rest):
        changes.set(curve, mute=True)
    changes.set_values(block, rest)
    return rest


def _lent(scene: bpy.types.Scene, kept: Set[str]) -> list[bpy.types.ID]:
    blocks = [*scene.objects, *(obj.data for obj in scene.objects)]
    blocks += [slot.material for obj in scene.objects for slot in obj.material_slots]
    blocks += [getattr(block, "node_tree", None) for block in blocks]
    ours = (block for block in dict.fromkeys(blocks) if block and _RECORD in block and block.is_editable)
    return [block for block in ours if kept.isdisjoint(_record(block)["people"])]


def _record(block: bpy.types.ID) -> dict[str, Any]:
    """Without the channels that are gone, such as those of a deleted node."""
    record = json.loads(block.get(_RECORD, '{"people": [], "rest": {}}'))
    rest = {path: value for path, value in record["rest"].items() if value_at(block, path) is not None}
    return record | {"rest": rest}


def _curves(block: bpy.types.ID) -> list[bpy.types.FCurve]:
    animation = block.animation_data
    return curves_of(animation.action, slot_of(animation)) if animation and animation.action else []
