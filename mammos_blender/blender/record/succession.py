"""Handing the artist's work on a person over to the next result, and putting by what cannot go with them.

An object is succeeded by a copy of itself that has the new data and keys, so whatever else is on it stays. Edited data
stays in use if we have just made the same again. Nothing else that was edited is deleted.
"""

from collections import defaultdict
from dataclasses import dataclass
from operator import setitem
from typing import Any

import bpy

from ...core.work import Work
from ..bake import tweak_layer
from ..bake.keyframes import curves_of, play, remove_curves, set_value, value_at
from .fingerprints import keyed_paths
from .journal import Journal, is_shown
from .ledger import BELONGING, Tags

_WORDS = {"ACTION": "keys", "ARMATURE": "bones", "MATERIAL": "materials", "MESH": "mesh", "OBJECT": "objects"}
_TURNS = ("rotation_euler", "rotation_quaternion", "rotation_axis_angle")
PLACE = (
    "location",
    *_TURNS,
    "scale",
    "delta_location",
    "delta_rotation_euler",
    "delta_rotation_quaternion",
    "delta_scale",
)
_OWN_PARTS = 17  # characters of a fingerprint, up to its part for other blocks


@dataclass(frozen=True, eq=False)
class Departing:
    """What the last bake made, which this one replaces."""

    tags: Tags
    prints: dict[bpy.types.ID, str]  # as it is now


def hand_over(journal: Journal, old: Departing, new: Tags) -> Work[tuple[Tags, list[str]]]:
    """Gives the tags of what then stands for the `new` blocks, and warnings."""
    tags, notes, carriers, made = dict(new), [], [], _by_person(new)
    for done, (person, blocks) in enumerate((theirs := _by_person(old.tags)).items()):
        yield done / len(theirs)
        successors = _successors(journal, old.tags, blocks, new, made[person])
        edited = [block for block in blocks if _is_edited(block, old, new.get(successors.get(block)))]
        objects = [block for block in successors if is_shown(block)]
        twins = [block for block in edited if block in successors and _is_twin(block, old.tags, new[successors[block]])]
        stays = twins + [obj for obj in edited if obj in objects and not _is_moved(obj, successors[obj])]
        if lost := [block for block in edited if block not in stays]:
            notes.append(_put_by(journal, person, lost))
        carriers += [person] * bool(stays)
        for block in sorted(twins, key=lambda each: each.id_type != "MESH"):  # which points to the materials
            tags[block] = tags.pop(successors[block])
            _keep_data(journal, block, successors)
        for obj in objects:
            tag = tags.pop(successors[obj])
            tags[_succeed(journal, obj, successors[obj], old.tags)] = tag
    return tags, notes + [f"Your edits to {', '.join(carriers)} were carried over."] * bool(carriers)


def spared(journal: Journal) -> list[str]:
    """Once it is closed, a warning of the artist's data that it has left without a use."""
    names = ", ".join(f'"{block.name}"' for block in journal.spared)
    return [f"These are no longer in use, and stay in the file: {names}."] * bool(names)


def _by_person(tags: Tags) -> dict[str, list[bpy.types.ID]]:
    found: dict[str, list[bpy.types.ID]] = defaultdict(list)
    for block, tag in tags.items():
        if tag.person and block.id_type in _WORDS:
            found[tag.person].append(block)
    return found


def _successors(journal: Journal, old: Tags, blocks: list[Any], new: Tags, made: list[Any]) -> dict[Any, Any]:
    """For each old block the new one of its name or, if it was renamed, one that is like it."""

    def kind(block: Any) -> tuple:
        return block.id_type, getattr(block, "type", None), is_shown(block), block.get(BELONGING)

    named = {(kind(block), block.name): block for block in made}
    found = {block: heir for block in blocks if (heir := named.get((kind(block), journal.name_of(block))))}
    for block in (block for block in blocks if block not in found):
        free = (each for each in made if kind(each) == kind(block) and each not in found.values())
        if heir := next((each for each in free if is_shown(each) or _is_twin(block, old, new[each])), None):
            found[block] = heir
    return found


def _is_twin(block: bpy.types.ID, old: Tags, made: Any) -> bool:
    """Whether it is data that we have just made again as we did then. Keys are what a populate is asked to replace."""
    return block.id_type not in ("OBJECT", "ACTION") and made.baked.startswith(old[block].baked[:_OWN_PARTS])


def _is_edited(block: bpy.types.ID, old: Departing, made: Any) -> bool:
    """Release 0.1.0 stored only an outline. The rest of such a mesh is compared with its twin."""
    baked = old.tags[block].baked
    if ":" not in baked and block.id_type == "MESH" and made and made.baked.startswith(baked):
        baked = made.baked[:_OWN_PARTS]
    return not old.prints[block].startswith(baked)


def _is_moved(old: bpy.types.Object, new: bpy.types.Object) -> bool:
    """By hand. The new story was solved for the place and the time that we gave it."""
    moved = (value_at(old, key) != value_at(new, key) for key in {*PLACE} - keyed_paths(old))
    return any(moved) or tweak_layer.is_retimed(old)


def _put_by(journal: Journal, person: str, blocks: list[bpy.types.ID]) -> str:
    """An object is copied, so that it leaves the scene and what follows it is let go of or handed on."""
    names = []
    for block in blocks:
        if is_shown(block):
            name, block = journal.name_of(block), block.copy()
            block.name = f"{name}.edited"
        else:
            journal.spare(block, ".edited")
        journal.set(block, use_fake_user=True)
        names.append(f'"{block.name}"')
    kinds = " and ".join(sorted({_WORDS[block.id_type] for block in blocks}))
    return (
        f"Your edits to the {kinds} of {person} were replaced. They stay in the file as {', '.join(names)}. "
        "Undo, and lock the person, to keep them playing."
    )


def _keep_data(journal: Journal, old: bpy.types.ID, successors: dict[Any, Any]) -> None:
    """It takes the place of its twin. A mesh takes that one's materials in place of ours, and its face's keys."""
    new = successors[old]
    if isinstance(old, bpy.types.Mesh):
        for number, material in enumerate(old.materials):
            if material in successors:
                journal.on_failure(setitem, old.materials, number, material)
                old.materials[number] = successors[material]
        if old.shape_keys and new.shape_keys and new.shape_keys.animation_data:
            animation, action = journal.keep_animation(old.shape_keys), new.shape_keys.animation_data.action
            _carry_channels(journal, old.shape_keys, animation.action, action)
            play(animation, action)
    new.user_remap(old)
    journal.discard([new])
    journal.spare(old)


def _succeed(journal: Journal, old: bpy.types.Object, new: bpy.types.Object, ours: Tags) -> bpy.types.Object:
    """The heir takes the place of both, so a prop on a bone or a camera's constraint still follows the person."""
    heir, in_scene = old.copy(), {*old.users_scene} >= {*new.users_scene}
    heir.data = new.data
    _renew_modifiers(heir, new, ours)
    motion, active = tweak_layer.motion_of(new), heir.animation_data and heir.animation_data.action
    replaced = (tweak_layer.motion_of(heir) or active) if motion else active if active in ours else None
    for path in {*PLACE, *(curve.data_path for curve in (curves_of(replaced) if replaced else ()))}:
        if (value := value_at(new, path)) is not None and value_at(heir, path) is not None:
            set_value(heir, path, value)
    if motion:
        tweak_layer.put_on(heir, motion)
        _carry_channels(journal, heir, replaced, motion)
    elif replaced:
        heir.animation_data.action = None
    for collection in new.users_collection:
        collection.objects.unlink(new)
        if not in_scene:
            collection.objects.link(heir)
    journal.on_failure(heir.user_remap, old)
    old.user_remap(heir)
    if motion:  # only its body points to anything new
        new.user_remap(heir)
    journal.discard([new])
    heir.name = journal.name_of(old)
    return heir


def _renew_modifiers(heir: bpy.types.Object, new: bpy.types.Object, ours: Tags) -> None:
    """Those whose nodes we made belong to the old body."""
    for modifier in [each for each in heir.modifiers if getattr(each, "node_group", None) in ours]:
        heir.modifiers.remove(modifier)
    for number, modifier in enumerate(new.modifiers):
        if modifier.type == "NODES" or all(each.type != modifier.type for each in heir.modifiers):
            copy = heir.modifiers.new(modifier.name, modifier.type)
            for key in (each.identifier for each in modifier.bl_rna.properties if not each.is_readonly):
                setattr(copy, key, getattr(modifier, key))
            heir.modifiers.move(len(heir.modifiers) - 1, min(number, len(heir.modifiers) - 1))


def _carry_channels(journal: Journal, owner: bpy.types.ID, old: bpy.types.Action | None, new: bpy.types.Action) -> None:
    """Channels that the artist added to the action which is replaced play on, from an NLA track of their own."""
    paths, ours = {curve.data_path for curve in curves_of(old)} if old else set(), {*PLACE}
    ours |= {curve.data_path for curve in curves_of(new)}
    ours |= {
        path.removesuffix(one) + other for path in ours for one in _TURNS if path.endswith(one) for other in _TURNS
    }
    if old and paths - ours:
        action = old.copy()
        action.name, action.use_fake_user = f"{new.name}.added", False
        action.id_properties_clear()
        remove_curves(action, None, ours)
        track = owner.animation_data.nla_tracks.new()
        journal.on_failure(owner.animation_data.nla_tracks.remove, track)
        track.name = action.name
        play(track.strips.new(action.name, int(action.frame_range[0]), action), action)
