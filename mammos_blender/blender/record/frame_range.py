"""The scene's frame range: the artist's own is never shortened, and Clear gives back what a bake changed."""

from typing import Any

import bpy

from .journal import Journal

_RECORD = "mammos_range"  # on the scene: the range that we set, the one before it, and whether that was the artist's
_UNTOUCHED = (1, 250)  # Blender's own

Range = tuple[int, int]


def artists(scene: bpy.types.Scene, story: Range | None) -> Range | None:
    """The range that they set, even if a bake has set another since. None for Blender's, or for one of ours.

    Release 0.1.0 kept no record, and set the range to that of the last `story`.
    """
    now, record = (scene.frame_start, scene.frame_end), _in_force(scene)
    if record:
        return tuple(record["before"]) if record["theirs"] else None  # type: ignore[return-value]
    return now if _RECORD in scene or now not in (_UNTOUCHED, story) else None


def fit(journal: Journal, scene: bpy.types.Scene, wanted: Range, theirs: Range | None) -> None:
    before = record["before"][:] if (record := _in_force(scene)) else (scene.frame_start, scene.frame_end)
    journal.set(scene, frame_start=wanted[0], frame_end=wanted[1])
    ours = [scene.frame_start, scene.frame_end]
    journal.put(scene, _RECORD, {"ours": ours, "before": [*before], "theirs": theirs is not None})


def give_back(journal: Journal, scene: bpy.types.Scene) -> None:
    if record := _in_force(scene):
        journal.set(scene, frame_start=record["before"][0], frame_end=record["before"][1])
    journal.put(scene, _RECORD, None)


def _in_force(scene: bpy.types.Scene) -> Any:
    """The record, unless the artist has changed the range since."""
    record = scene.get(_RECORD)
    return record if record and [*record["ours"]] == [scene.frame_start, scene.frame_end] else None
