"""Chairs that are taken out of a larger object so that they can move, and putting them back.

The artist's mesh or collection is never changed. The object shows a copy without the chairs and keeps a pointer to the
original, and each chair is an object beside it. Later populates read those as ordinary objects. Clear joins them again.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import bpy
import numpy as np

from ...core.numeric import Floats
from ..tools.dividing import Divider, contents_of, slot_for_contents
from .borrowed_keys import artists_curves, is_lent, is_movable
from .fingerprints import fingerprints
from .journal import Journal

_RECORD = "mammos_cut"  # on the object: its "whole" contents, its "chairs", all that was "made", and their "prints"


def can_be_cut(obj: bpy.types.Object) -> bool:
    return contents_of(obj) is not None and not obj.override_library and is_movable(obj)


def cut(journal: Journal, obj: bpy.types.Object, chairs: Sequence[Floats], metre: float) -> list[bpy.types.Object]:
    """An object for each chair, which is given by its points (V, 3) in the world. A metre has that many units."""
    divider, record, pieces = Divider(metre), obj.get(_RECORD, {}), []
    whole = record.get("whole") or contents_of(obj)
    rest, seats = divider.divided(obj, contents_of(obj), np.concatenate(chairs), obj.matrix_world)
    for points in chairs:
        seats, own = divider.divided(obj, seats, points, obj.matrix_world)
        pieces.append(_beside(obj, own))
    prints, before = _prints_in(record), contents_of(obj)
    if isinstance(before, bpy.types.Mesh) and before in prints and prints[before] == _print(before):
        del prints[before]
        journal.discard([before])
    journal.set(obj, **{slot_for_contents(obj): rest})
    divider.drop_unused()
    prints |= {block: _print(block) for block in (*divider.made, *pieces)}
    record = {
        "whole": whole,
        "chairs": _numbered([*filter(None, record.get("chairs", {}).values()), *pieces]),
        "made": _numbered(prints),
        "prints": _numbered(prints.values()),
    }
    journal.put(obj, _RECORD, record)
    return pieces


def join_again(journal: Journal, scene: bpy.types.Scene) -> list[str]:
    """Call it once our keys are taken back. Gives warnings."""
    notes = []
    for obj in [obj for obj in scene.objects if _RECORD in obj and obj.is_editable]:
        record = obj[_RECORD]
        whole, chairs, prints = record.get("whole"), list(record["chairs"].values()), _prints_in(record)
        if any(chair and is_lent(chair) for chair in chairs):  # by the people of another scene
            continue
        as_made = whole and contents_of(obj) in prints and len(prints) == len(record["made"])
        as_made = as_made and not any(
            chair.children or artists_curves(chair) or not chair.users_scene for chair in chairs
        )
        journal.put(obj, _RECORD, None)
        as_made = as_made and all(_print(block) == printed for block, printed in prints.items())
        if as_made and all(
            _materials(block) == _materials(whole) for block in (contents_of(obj), *map(contents_of, chairs))
        ):
            journal.set(obj, **{slot_for_contents(obj): whole})
            journal.discard(prints)
        elif whole:
            notes.append(
                f'You have edited "{obj.name}" or its chairs, so they stay apart. As it was, it is in "{whole.name}".'
            )
    return notes


def _beside(obj: bpy.types.Object, contents: bpy.types.ID) -> bpy.types.Object:
    piece = obj.copy()
    piece.name = f"{obj.name} chair"
    piece.pop(_RECORD, None)
    piece.animation_data_clear()
    setattr(piece, slot_for_contents(obj), contents)
    for collection in obj.users_collection:
        collection.objects.link(piece)
    return piece


def _print(block: bpy.types.ID) -> str:
    return fingerprints([block])[block]


def _materials(block: bpy.types.ID | None) -> list[bpy.types.Material]:
    return list(getattr(block, "materials", ()))


def _prints_in(record: Any) -> dict[bpy.types.ID, str]:
    return {block: record["prints"][key] for key, block in record.get("made", {}).items() if block}


def _numbered(values: Iterable[Any]) -> dict[str, Any]:
    return {str(index): value for index, value in enumerate(values)}
