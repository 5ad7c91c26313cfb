"""What a bake made or borrowed, and the one way to take it all back."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Set

import bpy

from ...core.work import Work, finished
from ..bake.previews import blocks_of_preview
from ..bake.tweak_layer import is_retimed, strip_frames
from . import borrowed_keys, borrowed_rigs, cuts, frame_range, ledger, markers, sharing, succession
from .fingerprints import SHARED, actions_of, fingerprints, outline
from .journal import Journal, is_shown
from .ledger import MEMORY as MEMORY
from .ledger import WARNINGS as WARNINGS
from .ledger import Tag, Tags, tags_of
from .ledger import exists as exists

COLLECTION_NAME = "MAMMOS People"
PERSON = "mammos_person"  # on an armature object that we made: whom it plays

Rigs = dict[str, bpy.types.Object]  # by the person's name
Children = dict[bpy.types.Object | None, list[bpy.types.Object]]


def objects(scene: bpy.types.Scene) -> set[bpy.types.Object]:
    """The people, and whatever the artist has given them to carry."""
    return set(_family(made(scene), _children()))


def made(scene: bpy.types.Scene) -> set[bpy.types.Object]:
    return set(filter(is_shown, tags_of(scene)))


def rigs(scene: bpy.types.Scene) -> Rigs:
    """The armatures that the last populate made."""
    return {block[PERSON]: block for block in tags_of(scene) if PERSON in block}


def edited(scene: bpy.types.Scene, among: Callable[[str], bool] = bool) -> set[str]:
    """The people whose keys have been changed by hand, which a populate would replace."""
    tags = ((block, tag) for block, tag in tags_of(scene).items() if block.id_type == "ACTION" and tag.person)
    return {tag.person for block, tag in tags if among(tag.person) and not tag.baked.startswith(outline(block))}


def take_back(
    journal: Journal, scene: bpy.types.Scene, kept: Set[str], players: Mapping[str, str | None]
) -> Work[tuple[succession.Departing, list[str]]]:
    """All that the last bake did, but for the `kept` people. Gives what had been made, and warnings.

    `players` names the artist's armatures that the next bake will borrow, by person.
    """
    going = {block: tag for block, tag in tags_of(scene).items() if tag.person not in kept}
    prints, baked = dict[bpy.types.ID, str](), {block: tag.baked for block, tag in going.items()}
    for name in dict.fromkeys(tag.person for tag in going.values()):
        prints |= fingerprints((block for block, tag in going.items() if tag.person == name), baked)
        yield len(prints) / len(going)
    notes = borrowed_keys.take_back(journal, scene, kept)
    notes += [
        f'You had moved the motion strip of "{rig.name}" to frames {strip_frames(rig)}. Lock {person} to keep that.'
        for person, rig in borrowed_rigs.borrowed(scene).items()
        if person not in kept and is_retimed(rig)
    ]
    borrowed_rigs.give_back(journal, scene, kept, players)
    markers.take_back(journal, scene)
    journal.discard(going)
    return succession.Departing(going, prints), notes


def clear(scene: bpy.types.Scene) -> list[str]:
    """Gives warnings."""
    with Journal() as journal:
        departing, notes = finished(take_back(journal, scene, frozenset(), {}))
        notes += finished(succession.hand_over(journal, departing, {}))[1]
        sharing.tidy(journal)
        notes += cuts.join_again(journal, scene)
        frame_range.give_back(journal, scene)
        ledger.forget(journal, scene, collection := ledger.collection_of(scene))
        if collection and not collection.children and all(map(journal.is_discarded, collection.objects)):
            journal.discard([collection])
    return notes + succession.spared(journal)


def collection_for(journal: Journal, scene: bpy.types.Scene) -> bpy.types.Collection:
    """The one in which the scene shows its people."""
    collection = ledger.collection_of(scene) or bpy.data.collections.new(COLLECTION_NAME)
    if collection not in scene.collection.children_recursive:
        scene.collection.children.link(collection)
        journal.on_failure(scene.collection.children.unlink, collection)
    return collection


def first_tags(blocks: Iterable[bpy.types.ID], new: Rigs, props: Mapping[str, list[bpy.types.Object]]) -> Tags:
    """Of what has just been made for the people whom those armatures play, and who have those props."""
    children = _children()
    owners = {block: name for name, rig in new.items() for block in _blocks_of(_family([rig, *props[name]], children))}
    prints = fingerprints(block for block in blocks if SHARED not in block)
    return {block: Tag(owners.get(block, ""), baked) for block, baked in prints.items()}


def store(
    journal: Journal, scene: bpy.types.Scene, collection: bpy.types.Collection, kept: Set[str], new: Tags
) -> None:
    staying = {block: tag for block, tag in tags_of(scene).items() if tag.person in kept}
    sharing.tidy(journal)
    ledger.store(journal, scene, collection, staying | new, borrowed_keys.lent_actions(scene))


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
