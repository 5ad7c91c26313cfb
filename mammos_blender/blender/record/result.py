"""The record of what a bake made or borrowed, and the one way to take it all back.

The scene points to each block that we made. Names would not survive renaming, and a tag on the blocks would be copied
to a duplicate that the artist made in order to keep it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Set

import bpy

from ..bake.previews import blocks_of_preview
from . import borrowed_keys, borrowed_rigs, markers
from .fingerprints import actions_of, fingerprint, first_print
from .journal import Journal, is_shown

COLLECTION_NAME = "MAMMOS People"
MEMORY = "mammos_memory"  # on the scene: see `stored_traces`
WARNINGS = "mammos_warnings"  # on the scene: those of the last populate, a line each
PERSON = "mammos_person"  # on an armature object that we made: whom it plays
_RECORD = "mammos_result"  # on the scene
_EDITS = {"ACTION": "keys", "MATERIAL": "materials", "MESH": "mesh", "OBJECT": "objects"}

Rigs = dict[str, bpy.types.Object]  # by the person's name
Children = dict[bpy.types.Object | None, list[bpy.types.Object]]


def exists(scene: bpy.types.Scene) -> bool:
    """A scene made by Copy Settings has another's record, but not its people."""
    if _RECORD not in scene:
        return False
    showing = _scenes_showing(scene[_RECORD].get("collection"))
    return scene in showing or not showing


def objects(scene: bpy.types.Scene) -> set[bpy.types.Object]:
    """The people, and whatever the artist has given them to carry."""
    return set(_family(made(scene), _children()))


def made(scene: bpy.types.Scene) -> set[bpy.types.Object]:
    return set(filter(is_shown, _tags(scene)))


def rigs(scene: bpy.types.Scene) -> Rigs:
    """The armatures that the last populate made."""
    return {block[PERSON]: block for block in _tags(scene) if PERSON in block}


def edited(scene: bpy.types.Scene, among: Callable[[str], bool] = bool) -> dict[str, list[bpy.types.ID]]:
    """By person, the blocks that are no longer as they were baked."""
    found: dict[str, list[bpy.types.ID]] = {}
    for block, (person, baked) in _tags(scene).items():
        if person and among(person) and fingerprint(block) != baked:
            found.setdefault(person, []).append(block)
    return found


def take_back(journal: Journal, scene: bpy.types.Scene, kept: Set[str], players: Mapping[str, str | None]) -> list[str]:
    """All that the last bake did, but for the `kept` people. Gives warnings, about hand edits that were put by.

    `players` names the artist's armatures that the next bake will borrow, by person.
    """
    changed, notes = edited(scene, lambda name: name not in kept), []
    put_by = {block for blocks in changed.values() for block in blocks if block.id_type != "OBJECT"}
    for name, blocks in changed.items():
        data, kinds = [block for block in blocks if block in put_by], {_EDITS[block.id_type] for block in blocks}
        for block in data:
            journal.set(block, use_fake_user=True)
            journal.rename(block, f"{block.name}.edited")
        copies = " They stay in the file as " + ", ".join(f'"{block.name}"' for block in data) + "."
        notes.append(
            f"Your edits to the {' and '.join(sorted(kinds))} of {name} were replaced.{copies if data else ''} "
            "Undo, and lock the person, to keep them playing."
        )
    borrowed_rigs.give_back(journal, scene, kept, players)
    borrowed_keys.take_back(journal, scene, kept)
    markers.take_back(journal, scene)
    journal.discard(block for block, (person, _) in _tags(scene).items() if person not in kept and block not in put_by)
    return notes


def clear(scene: bpy.types.Scene) -> list[str]:
    with Journal() as journal:
        notes, collection = take_back(journal, scene, frozenset(), {}), _collection(scene)
        _forget(journal, scene, collection)
        if collection and not collection.children and all(map(journal.is_discarded, collection.objects)):
            journal.discard([collection])
    return notes


def collection_for(journal: Journal, scene: bpy.types.Scene) -> bpy.types.Collection:
    """The one in which the scene shows its people."""
    collection = _collection(scene) or bpy.data.collections.new(COLLECTION_NAME)
    if collection not in scene.collection.children_recursive:
        scene.collection.children.link(collection)
        journal.on_failure(scene.collection.children.unlink, collection)
    return collection


def store(
    journal: Journal, scene: bpy.types.Scene, collection: bpy.types.Collection, kept: Set[str], new: Rigs
) -> None:
    """Record all that the journal has seen made, beside the `kept` people."""
    children = _children()
    owners = {block: name for name, rig in new.items() for block in _blocks_of(_family([rig], children))}
    tags = {block: tag for block, tag in _tags(scene).items() if tag[0] in kept}
    tags |= {block: [owners.get(block, ""), first_print(block)] for block in journal.made() if block != collection}
    record = {
        "collection": collection,
        "blocks": {str(index): block for index, block in enumerate(tags)},
        "tags": {str(index): tag for index, tag in enumerate(tags.values())},
    }
    _forget(journal, scene, collection)
    for each in _scenes_showing(collection):  # a linked copy of the scene shares its people
        if _RECORD not in each:
            journal.put(each, _RECORD, record)


def _tags(scene: bpy.types.Scene) -> dict[bpy.types.ID, list[str]]:
    """For each block that is still there, whose it is and its fingerprint when baked."""
    record = scene[_RECORD] if exists(scene) else {}
    blocks = ((record["blocks"][index], list(tag)) for index, tag in record.get("tags", {}).items())
    return {block: tag for block, tag in blocks if block and not block.library}


def _children() -> Children:
    """Blender's own `children` goes through every object each time that it is asked."""
    children: Children = defaultdict(list)
    for obj in bpy.data.objects:
        children[obj.parent].append(obj)
    return children


def _family(heads: Iterable[bpy.types.Object], children: Children) -> list[bpy.types.Object]:
    return [each for head in heads for each in (head, *_family(children[head], children))]


def _blocks_of(family: list[bpy.types.Object]) -> list[bpy.types.ID]:
    previews = [block for obj in family for block in blocks_of_preview(obj)]
    data = [obj.data for obj in family if obj.data]
    shapes = [block.shape_keys for block in data if getattr(block, "shape_keys", None)]
    materials = [slot.material for obj in family for slot in obj.material_slots if slot.material]
    actions = [action for block in family + shapes for action in actions_of(block)]
    return family + data + materials + actions + previews


def _collection(scene: bpy.types.Scene) -> bpy.types.Collection | None:
    return scene[_RECORD].get("collection") if exists(scene) else None


def _scenes_showing(collection: bpy.types.Collection | None) -> list[bpy.types.Scene]:
    return [scene for scene in bpy.data.scenes if collection in scene.collection.children_recursive]


def _forget(journal: Journal, scene: bpy.types.Scene, collection: bpy.types.Collection | None) -> None:
    """Drop the record and its copies in other scenes, whose pointers would count as users of the old data."""
    for each in bpy.data.scenes:
        if each == scene or (_RECORD in each and collection and each[_RECORD].get("collection") == collection):
            for key in (_RECORD, MEMORY, WARNINGS):
                journal.put(each, key, None)
