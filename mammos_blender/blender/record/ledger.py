"""What a scene stores of its result: pointers to the blocks that we made, and to the actions that we lent keys in.

Names would not survive renaming, and a tag on the blocks would be copied to a duplicate that the artist made in order
to keep it.
"""

from collections.abc import Iterable
from typing import NamedTuple

import bpy

from .journal import Journal

MEMORY = "mammos_memory"  # on the scene: see `stored_traces`
WARNINGS = "mammos_warnings"  # on the scene: those of the last populate, a line each
BELONGING = "mammos_belonging"  # on a prop that we made: its kind
_RECORD = "mammos_result"  # on the scene


class Tag(NamedTuple):
    person: str  # blank for what is nobody's
    baked: str  # the block's fingerprint, as we made it


Tags = dict[bpy.types.ID, Tag]


def exists(scene: bpy.types.Scene) -> bool:
    """A scene made by Copy Settings has another's record, but not its people."""
    if _RECORD not in scene:
        return False
    showing = _scenes_showing(scene[_RECORD].get("collection"))
    return scene in showing or not showing


def collection_of(scene: bpy.types.Scene) -> bpy.types.Collection | None:
    return scene[_RECORD].get("collection") if exists(scene) else None


def tags_of(scene: bpy.types.Scene) -> Tags:
    """Of the blocks that are still there."""
    record = scene[_RECORD] if exists(scene) else {}
    blocks = ((record["blocks"][index], Tag(*tag)) for index, tag in record.get("tags", {}).items())
    return {block: tag for block, tag in blocks if block and not block.library}


def rivals(scene: bpy.types.Scene) -> list[bpy.types.Scene]:
    """The scenes that have people of their own. A linked copy of the scene shares its people."""
    others = (each for each in bpy.data.scenes if each != scene and exists(each))
    return [each for each in others if collection_of(each) != collection_of(scene)]


def has_lent(scene: bpy.types.Scene, action: bpy.types.Action | None, people: Iterable[str]) -> bool:
    """Whether the keys for those people in that action are this scene's. Release 0.1.0 stored only the names."""
    if "lent" in scene[_RECORD]:
        return action is not None and action in scene[_RECORD]["lent"].values()
    return {*people} <= {tag.person for tag in tags_of(scene).values()}


def pointers_to(action: bpy.types.Action) -> int:
    """How many of its users are only our records."""
    return sum(action in scene.get(_RECORD, {}).get("lent", {}).values() for scene in bpy.data.scenes)


def store(
    journal: Journal, scene: bpy.types.Scene, collection: bpy.types.Collection, tags: Tags, lent: set[bpy.types.Action]
) -> None:
    record = {
        "collection": collection,
        "blocks": {str(index): block for index, block in enumerate(tags)},
        "tags": {str(index): [*tag] for index, tag in enumerate(tags.values())},
        "lent": {str(index): action for index, action in enumerate(lent)},
    }
    forget(journal, scene, collection)
    for each in _scenes_showing(collection):
        if _RECORD not in each:
            journal.put(each, _RECORD, record)


def forget(journal: Journal, scene: bpy.types.Scene, collection: bpy.types.Collection | None) -> None:
    """Drop the record and its copies in other scenes, whose pointers would count as users of the old data."""
    for each in bpy.data.scenes:
        if each == scene or (_RECORD in each and collection and each[_RECORD].get("collection") == collection):
            for key in (_RECORD, MEMORY, WARNINGS):
                journal.put(each, key, None)


def _scenes_showing(collection: bpy.types.Collection | None) -> list[bpy.types.Scene]:
    return [scene for scene in bpy.data.scenes if collection in scene.collection.children_recursive]
