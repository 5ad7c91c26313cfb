"""Keys that put people out of sight before they enter and after they leave, with what they carry."""

import bpy
import numpy as np

from ...core.numeric import Ints
from ...job.shot_constraints import PersonTrace, ShotConstraints
from ..clock import Clock
from ..record import borrowed_keys
from ..record.journal import Journal
from .keyframes import KeyedProperty

_VISIBILITY = ("hide_viewport", "hide_render")


def hide_offstage(
    journal: Journal, scene: bpy.types.Scene, rig: bpy.types.Object, trace: PersonTrace, clock: Clock
) -> list[str]:
    """Gives warnings."""
    first, last = _seen(trace, clock)
    frames = np.array([first - 1, first] * (trace.shown[0] > 0) + [last, last + 1] * (trace.shown[1] < trace.last))
    if not len(frames):
        return []
    meshes = (obj for obj in scene.objects if obj.type == "MESH" and not journal.is_discarded(obj))
    free, notes = _hideable([obj for obj in meshes if rig in (obj.parent, obj.find_armature())], trace)
    for mesh in free:
        borrowed_keys.lend(journal, mesh, [trace.name], frames, visibility_tracks((frames < first) | (frames > last)))
    return notes


def leaving_with(
    thing: bpy.types.Object, trace: PersonTrace, clock: Clock, frames: Ints
) -> tuple[list[tuple[bpy.types.Object, KeyedProperty]], list[str]]:
    """Tracks for each part of a thing that somebody is left holding, and warnings."""
    if trace.shown[1] == trace.last:
        return [], []
    free, notes = _hideable([part for part in (thing, *thing.children_recursive) if not part.hide_render], trace)
    return [(part, track) for part in free for track in visibility_tracks(frames > _seen(trace, clock)[1])], notes


def _seen(trace: PersonTrace, clock: Clock) -> list[int]:
    return [ShotConstraints(clock.start, clock.fps).scene_frame(frame) for frame in trace.shown]


def visibility_tracks(hidden: np.ndarray) -> list[KeyedProperty]:
    return [KeyedProperty(path, "Visibility", 1.0 * hidden[:, None]) for path in _VISIBILITY]


def _hideable(objects: list[bpy.types.Object], trace: PersonTrace) -> tuple[list[bpy.types.Object], list[str]]:
    free = [obj for obj in objects if borrowed_keys.is_free(obj, _VISIBILITY)]
    note = f"is animated or linked, so it stays in sight while {trace.name} is offstage"
    return free, [f'"{obj.name}" {note}.' for obj in objects if obj not in free]
