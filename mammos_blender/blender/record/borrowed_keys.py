"""Keys that a populate puts on the artist's own objects, lights and materials, and taking them back.

Each such block records which channels are ours and what they were before. So a duplicate is taken back too, and keys
that the artist adds to the same action stay. An override cannot keep a record, so its action does.
"""

import json
from collections.abc import Container, Iterable, Iterator, Sequence, Set
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core.numeric import Ints
from ..bake.keyframes import KeyedProperty, add_curves, curves_of, remove_curves, slot_of, write_action
from . import ledger
from .fingerprints import of_curves, same_contents
from .journal import Changes, Journal
from .succession import PLACE

_RECORD = "mammos_borrowed"  # JSON: {"people": [name], "rest": {path: value}, "print": of our curves, "place": matrix}
_ORIGINAL = "mammos_original"  # on a copy of a light or a material that had other users
_GONE = "mammos_gone."  # before the path of a curve that will be removed


def is_free(block: bpy.types.ID, paths: Iterable[str] = PLACE) -> bool:
    """Whether those channels can be keyed without disturbing the artist. Ask inside `at_rest`, or after `take_back`."""
    if not (animation := block.animation_data):
        return block.is_editable
    strips = (strip for track in animation.nla_tracks for strip in track.strips)
    stacked = (curve for strip in strips if strip.action for curve in curves_of(strip.action, slot_of(strip)))
    taken = {curve.data_path for curve in (*artists_curves(block), *animation.drivers, *stacked)}
    return block.is_editable and taken.isdisjoint([*paths, *_record(block)["rest"]]) and _has_room(block)


def is_movable(obj: bpy.types.Object) -> bool:
    """Blender has no delta for an axis and an angle."""
    return is_free(obj) and not (obj.constraints or obj.rigid_body or obj.rotation_mode == "AXIS_ANGLE")


def is_lent(block: bpy.types.ID) -> bool:
    return _RECORD in _holder(block)


def lent_to(scene: bpy.types.Scene, people: Set[str]) -> set[bpy.types.ID]:
    """What has keys for any of those people."""
    return {*_lent(scene, frozenset())} - {*_lent(scene, people)}


def lent_actions(scene: bpy.types.Scene) -> set[bpy.types.Action]:
    return {action for block in _lent(scene, frozenset()) if (action := _action(block))}


def lent_elsewhere(scene: bpy.types.Scene) -> dict[bpy.types.ID, bpy.types.Scene]:
    """What has keys for the people of another scene, and that scene."""
    return {
        block: rival
        for rival in ledger.rivals(scene)
        for block in _blocks(rival)
        if is_lent(block) and ledger.has_lent(rival, _action(block), _record(block)["people"])
    }


def artists_curves(block: bpy.types.ID) -> list[bpy.types.FCurve]:
    """The channels of its action that play, and that a populate will not take back."""
    rest = _record(block)["rest"]
    return [each for each in _curves(block) if not (each.mute and (each.data_path in rest or _GONE in each.data_path))]


def lend(
    journal: Journal,
    block: bpy.types.ID,
    people: Iterable[str],
    frames: Ints,
    tracks: Sequence[KeyedProperty],
    place: Matrix | None = None,
) -> None:
    """Key a free block on behalf of some people, beside any keys that it has. `place` is where they expect it."""
    rest, animation = journal.keep_values(block, (track.path for track in tracks)), journal.keep_animation(block)
    if _curves(block) and not is_lent(block):
        journal.on_failure(remove_curves, animation.action, slot_of(animation), rest)
        add_curves(animation.action, slot_of(animation), frames, tracks)
    else:
        write_action(block, f"{block.name}.use", frames, tracks)
    record = {"people": sorted(people), "rest": rest, "print": of_curves(_among(block, rest))}
    journal.put(_holder(block), _RECORD, json.dumps(record | {"place": place and np.array(place).tolist()}))


def let_down(obj: bpy.types.Object) -> list[str]:
    """The people who move an object, if it is no longer where they expect it. Ask inside `at_rest`."""
    place = (record := _record(obj)).get("place")
    return record["people"] if place and not np.allclose(place, obj.matrix_world, atol=1e-3) else []


def copy_of(original: bpy.types.ID) -> bpy.types.ID:
    """A light or a material to key in place of one that others use too, until it is taken back."""
    copy = original.copy()
    copy[_ORIGINAL] = original
    return copy


def take_back(journal: Journal, scene: bpy.types.Scene, kept: Set[str]) -> list[str]:
    """Remove our keys from all that none of the `kept` people has touched. Gives warnings."""
    records, notes = {block: _record(block) for block in _lent(scene, kept)}, []
    for action, (block, record) in {_action(block): (block, record) for block, record in records.items()}.items():
        if (ours := _among(block, record["rest"])) and record.get("print") not in (None, of_curves(ours)):
            copy = action.copy()
            copy.name, copy.use_fake_user = f"{action.name}.edited", True
            copy.pop(_RECORD, None)
            notes.append(
                f'Your edits to our keys on "{block.name}" were replaced. They stay in the file as "{copy.name}".'
            )
    for block, record in records.items():
        journal.tidy_animation(block)
        animation, rest = journal.keep_animation(block), record["rest"]
        journal.put(_holder(block), _RECORD, None)
        journal.set_values(block, rest)
        if len(ours := _among(block, rest)) < len(_curves(block)):
            for curve in ours:
                journal.set(curve, mute=True, data_path=_GONE + curve.data_path)
            journal.on_success(remove_curves, animation.action, slot_of(animation), {_GONE + path for path in rest})
        elif animation.action:
            journal.discard([animation.action])
            animation.action = None
    for obj in scene.objects:
        _give_originals_back(journal, obj, records.keys())
    return notes


@contextmanager
def at_rest(scene: bpy.types.Scene, kept: Set[str] = frozenset()) -> Iterator[None]:
    """Inside the block the scene stands as it would after `take_back`. Get the dependency graph inside it."""
    with Changes() as changes:
        for block in _lent(scene, kept):
            for curve in _among(block, rest := _record(block)["rest"]):
                changes.set(curve, mute=True)
            changes.set_values(block, rest)
        yield


def _give_originals_back(journal: Journal, obj: bpy.types.Object, freed: Set[bpy.types.ID]) -> None:
    """A copy that no longer matches its original has become the artist's."""

    def original_of(copy: Any) -> Any:
        if not (copy and (original := copy.get(_ORIGINAL))) or freed.isdisjoint({copy, copy.node_tree}):
            return None
        if not same_contents(copy, original) or any(map(artists_curves, filter(None, (copy, copy.node_tree)))):
            return None
        journal.discard([copy])
        return original

    if obj.type == "LIGHT" and (light := original_of(obj.data)):
        journal.set(obj, data=light)
    for slot in obj.material_slots:
        if slot.link == "OBJECT" and (material := original_of(slot.material)):
            shared = material == obj.data.materials[slot.slot_index]
            journal.set(slot, material=None if shared else material)
            journal.set(slot, link="DATA" if shared else "OBJECT")


def _has_room(block: bpy.types.ID) -> bool:
    """Whether keys that are added to its action would play as they are, and on it alone."""
    animation, action = block.animation_data, _action(block)
    plain = (
        animation.action_blend_type == "REPLACE" and animation.action_influence == 1 and not animation.use_tweak_mode
    )
    if not plain or any(track.is_solo for track in animation.nla_tracks):
        return False
    if not (action and artists_curves(block)):
        return True
    return action.is_editable and action.users - action.use_fake_user - ledger.pointers_to(action) == 1


def _blocks(scene: bpy.types.Scene) -> list[bpy.types.ID]:
    blocks = [*scene.objects, *(obj.data for obj in scene.objects)]
    blocks += [slot.material for obj in scene.objects for slot in obj.material_slots]
    blocks += [getattr(block, part, None) for block in blocks for part in ("node_tree", "shape_keys")]
    return [block for block in dict.fromkeys(blocks) if block and block.is_editable]


def _lent(scene: bpy.types.Scene, kept: Set[str]) -> list[bpy.types.ID]:
    others = lent_elsewhere(scene)
    ours = (block for block in _blocks(scene) if is_lent(block) and block not in others)
    return [block for block in ours if kept.isdisjoint(_record(block)["people"])]


def _holder(block: bpy.types.ID) -> bpy.types.ID:
    return (block.override_library and _action(block)) or block


def _record(block: bpy.types.ID) -> dict[str, Any]:
    return json.loads(_holder(block).get(_RECORD, '{"people": [], "rest": {}}'))


def _action(block: bpy.types.ID) -> Any:
    return block.animation_data and block.animation_data.action


def _curves(block: bpy.types.ID) -> list[bpy.types.FCurve]:
    return curves_of(action, slot_of(block.animation_data)) if (action := _action(block)) else []


def _among(block: bpy.types.ID, paths: Container[str]) -> list[bpy.types.FCurve]:
    return [curve for curve in _curves(block) if curve.data_path in paths]
