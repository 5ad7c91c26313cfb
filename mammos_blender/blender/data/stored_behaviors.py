"""Behaviours on objects: plain custom properties, which go wherever the object is copied, appended or linked."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...actions.use.behaviors.format import read_repertoire, write_repertoire
from ...actions.use.behaviors.types import Behavior, Repertoire
from .object_names import name_of

SOLID = ("MESH", "CURVE", "SURFACE", "META", "FONT", "POINTCLOUD")  # the types of object that have a shape
_TEXT = "mammos_behaviors"  # JSON
_WIRED = "mammos_wired"  # pointers, since names would survive neither renaming nor duplication
_OVERRIDES = "mammos_overrides"  # on a scene: the same for each library override, which cannot keep them itself


def carries_any(obj: bpy.types.Object | None) -> bool:
    return obj is not None and any(_TEXT in _holder(each) for each in (obj, *_instanced(obj)))


def repertoire_of(obj: bpy.types.Object) -> Repertoire:
    """Its own, or else that of the objects in the collection that it instances. Raises PopulateError if spoilt."""
    if _TEXT in (own := _holder(obj)):
        wired = tuple(name_of(other) for other in own.get(_WIRED, {}).values() if isinstance(other, bpy.types.Object))
        return replace(read_repertoire(str(own[_TEXT]), f'"{obj.name}"'), wired=wired)
    found: dict[str, Behavior] = {}
    for inner in _carriers(obj):
        found = {each.name: each for each in _as_instanced(obj, inner)} | found
    # A door that is only a part of an instance is a passage by itself: see `leaves_of`.
    whole = moves_as_one(obj)
    return Repertoire(tuple(replace(each, passage=each.passage and whole) for each in found.values()))


def stored_text(obj: bpy.types.Object) -> str:
    return write_repertoire(repertoire_of(obj)) if carries_any(obj) else ""


def moves_as_one(obj: bpy.types.Object) -> bool:
    """False for a collection's instance of which only a part has the behaviours, as a leaf in its frame."""
    carriers = _carriers(obj)
    family = {part for inner in carriers[:1] for part in (inner, *inner.children_recursive)}
    solids = (inner for inner in _instanced(obj) if inner.type in SOLID or inner.is_instancer)
    return not carriers or family.issuperset(solids)


def leaves_of(obj: bpy.types.Object) -> dict[bpy.types.Object, tuple[str, str]]:
    """For each object of a door that is only a part of an instance: its name, and its behaviours in the instance."""
    leaves: dict[bpy.types.Object, tuple[str, str]] = {}
    for inner in () if moves_as_one(obj) else _carriers(obj):
        if passages := tuple(each for each in _as_instanced(obj, inner) if each.passage):
            leaf = inner.name, write_repertoire(Repertoire(passages))
            leaves |= dict.fromkeys((inner, *inner.children_recursive), leaf)
    return leaves


def store(
    obj: bpy.types.Object, behaviors: Iterable[Behavior], wired: Iterable[bpy.types.Object] | None = None
) -> None:
    """Replace all that an object carries; and what is wired to it, if that is given."""
    if obj.override_library and _holder(obj) == obj:
        entries = [entry.to_dict() for entry in bpy.context.scene.get(_OVERRIDES, {}).values() if entry.get("object")]
        entries.append({"object": obj} | {key: obj[key] for key in (_TEXT, _WIRED) if key in obj})
        bpy.context.scene[_OVERRIDES] = {str(number): entry for number, entry in enumerate(entries)}
    obj = _holder(obj)
    if own := tuple(behaviors):
        obj[_TEXT] = write_repertoire(Repertoire(own))
    else:
        obj.pop(_TEXT, None)
    if wired is not None or not own:
        obj.pop(_WIRED, None)
        if own and (pointers := {str(index): other for index, other in enumerate(wired or ())}):
            obj[_WIRED] = pointers


def add(obj: bpy.types.Object, behaviors: Iterable[Behavior], wired: Iterable[bpy.types.Object] | None = None) -> None:
    """Each takes the place of one with its name."""
    known = {each.name: each for each in (*repertoire_of(obj).behaviors, *behaviors)}
    store(obj, known.values(), wired)


def _carriers(obj: bpy.types.Object) -> list[bpy.types.Object]:
    return [] if _TEXT in _holder(obj) else [inner for inner in _instanced(obj) if _TEXT in _holder(inner)]


def _as_instanced(obj: bpy.types.Object, inner: bpy.types.Object) -> list[Behavior]:
    from ...actions.use.behaviors.rigid import transformed  # loads scipy

    matrix = np.array(Matrix.Translation(-obj.instance_collection.instance_offset) @ _placed(inner))
    return [transformed(each, matrix) for each in repertoire_of(inner).behaviors]


def _holder(obj: bpy.types.Object) -> Any:
    entries = (entry for scene in bpy.data.scenes for entry in scene.get(_OVERRIDES, {}).values())
    return next((entry for entry in entries if entry.get("object") == obj), obj) if obj.override_library else obj


def _instanced(obj: bpy.types.Object) -> list[bpy.types.Object]:
    collection = obj.instance_collection if obj.instance_type == "COLLECTION" else None
    return list(collection.all_objects) if collection else []


def _placed(obj: bpy.types.Object) -> Matrix:
    """`matrix_world` is stale for an object that is in no scene."""
    return _placed(obj.parent) @ obj.matrix_parent_inverse @ obj.matrix_basis if obj.parent else obj.matrix_basis
