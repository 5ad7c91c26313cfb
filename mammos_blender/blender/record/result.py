"""Which data-blocks a populate made, and replacing them without touching the artist's.

The scene points to each of them from a custom property. Names would not survive renaming, and a tag on the blocks
would be copied to a duplicate that the artist made in order to keep it.
"""

import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import contextmanager

import bpy

from ..bake.previews import blocks_of_preview, is_source
from . import borrowed_keys, borrowed_rigs, markers
from .fingerprints import actions_of, fingerprint, first_print

COLLECTION_NAME = "MAMMOS People"
MEMORY = "mammos_memory"  # on the scene: see `stored_traces`
WARNINGS = "mammos_warnings"  # on the scene: those of the last populate, a line each
_RECORD = "mammos_result"  # on the scene
_PERSON = "mammos_person"  # on an armature object: whom it plays
_KINDS = ("objects", "meshes", "armatures", "materials", "node_groups", "images", "actions")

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
    return {block for block in _recorded(scene) if _is_shown(block)}


def edited(scene: bpy.types.Scene, among: Callable[[str], bool] = bool) -> dict[str, list[bpy.types.ID]]:
    """By person, the blocks that are no longer as they were baked."""
    found: dict[str, list[bpy.types.ID]] = {}
    for block, (person, baked) in _tags(scene).items():
        if person and among(person) and fingerprint(block) != baked:
            found.setdefault(person, []).append(block)
    return found


def adopt(scene: bpy.types.Scene, person: str, block: bpy.types.ID) -> None:
    """Count one more block as part of a person."""
    for each in _scenes_showing(_collection(scene)):
        index = str(len(each[_RECORD]["blocks"]))
        each[_RECORD]["blocks"][index], each[_RECORD]["tags"][index] = block, [person, fingerprint(block)]


def rigs(scene: bpy.types.Scene) -> Rigs:
    """The armatures that the last populate made."""
    return {block[_PERSON]: block for block in _recorded(scene) if _PERSON in block}


def clear(scene: bpy.types.Scene) -> None:
    borrowed_rigs.give_back(scene)
    borrowed_keys.take_back(scene)
    markers.clear(scene)
    collection, blocks = _collection(scene), _recorded(scene)
    _forget(scene, collection)
    _remove(blocks)
    if collection and not (collection.objects or collection.children):
        bpy.data.collections.remove(collection)


@contextmanager
def replacing(scene: bpy.types.Scene, kept: Set[str] = frozenset()) -> Iterator[Rigs]:
    """What is made in the scene's root collection inside this block becomes the result; after an error it is removed.

    Put each armature into the dictionary given. The earlier result stays whole until the new one is, and the
    `kept` people stay in it.
    """
    tags = {block: tag for block, tag in _tags(scene).items() if tag[0] in kept}
    old_names = {block: block.name for block in _recorded(scene) if block not in tags}
    before = set(_all_blocks())
    rigs: Rigs = {}
    for block in old_names:
        block.name = uuid.uuid4().hex  # frees its name for its successor
    try:
        yield rigs
    except BaseException:
        _remove([block for block in _all_blocks() if block not in before])
        _rename(old_names)
        raise
    new = [block for block in _all_blocks() if block not in before]
    collection = _collection(scene) or bpy.data.collections.new(COLLECTION_NAME)
    _forget(scene, collection)
    _gather(scene, collection, new)
    _hand_over(list(old_names), rigs)
    _rename({block: old_names[block] for block in _remove(list(old_names))})
    for block in new:  # shape keys go with their mesh, so the old ones kept their names until now
        if isinstance(block, bpy.types.Mesh) and block.shape_keys:
            block.shape_keys.name = block.name
    children, playing = _children(), rigs | borrowed_rigs.borrowed(scene)
    owners = {block: name for name, rig in playing.items() for block in _blocks_of(_family([rig], children))}
    tags |= {block: [owners.get(block, ""), first_print(block)] for block in new}
    record = {
        "collection": collection,
        "blocks": {str(index): block for index, block in enumerate(tags)},
        "tags": {str(index): tag for index, tag in enumerate(tags.values())},
    }
    for each in _scenes_showing(collection):  # a linked copy of the scene shares its people
        if _RECORD not in each:
            each[_RECORD] = record


def _all_blocks() -> Iterator[bpy.types.ID]:
    for kind in _KINDS:
        yield from getattr(bpy.data, kind)


def _recorded(scene: bpy.types.Scene) -> list[bpy.types.ID]:
    """A block that has been deleted since reads as None."""
    blocks = scene[_RECORD]["blocks"] if exists(scene) else {}
    return list(dict.fromkeys(block for block in blocks.values() if block and not block.library))


def _tags(scene: bpy.types.Scene) -> dict[bpy.types.ID, list[str]]:
    """For each block that is still there, whose it is and its fingerprint when baked."""
    record = scene[_RECORD] if exists(scene) else {}
    blocks = ((record["blocks"][index], list(tag)) for index, tag in record.get("tags", {}).items())
    return {block: tag for block, tag in blocks if block and not block.library}


def _is_shown(block: bpy.types.ID) -> bool:
    return isinstance(block, bpy.types.Object) and not is_source(block)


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


def _forget(scene: bpy.types.Scene, collection: bpy.types.Collection | None) -> None:
    """Drop the record and its copies in other scenes, whose pointers would count as users of the old data."""
    for each in bpy.data.scenes:
        if each == scene or (_RECORD in each and collection and each[_RECORD].get("collection") == collection):
            for key in (_RECORD, MEMORY, WARNINGS):
                each.pop(key, None)


def _gather(scene: bpy.types.Scene, collection: bpy.types.Collection, made: Iterable[bpy.types.ID]) -> None:
    if collection not in scene.collection.children_recursive:
        scene.collection.children.link(collection)
    for block in made:
        if _is_shown(block):
            collection.objects.link(block)
            scene.collection.objects.unlink(block)


def _hand_over(old: list[bpy.types.ID], rigs: Rigs) -> None:
    """Point whatever followed a person, such as a prop on a bone or a camera's constraint, at their new armature."""
    for name, rig in rigs.items():
        rig[_PERSON] = name
    for block in old:
        if successor := rigs.get(block.get(_PERSON)):
            block.user_remap(successor)


def _remove(blocks: list[bpy.types.ID]) -> list[bpy.types.ID]:
    """Delete the objects, then the data that nothing else uses. Gives the data that the artist still uses."""
    doomed = set(filter(_is_shown, blocks))
    data = [block for block in blocks if block not in doomed]
    for child in [obj for obj in bpy.data.objects if obj.parent in doomed and obj not in doomed]:
        place = child.matrix_world.copy()
        child.parent = None
        child.matrix_world = place
    bpy.data.batch_remove(doomed)
    while unused := {block for block in data if not block.users}:
        data = [block for block in data if block not in unused]
        bpy.data.batch_remove(unused)
    return data


def _rename(names: dict[bpy.types.ID, str]) -> None:
    for block, name in names.items():
        block.name = name
