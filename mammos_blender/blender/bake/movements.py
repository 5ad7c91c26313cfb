"""What people do to the artist's objects, as keys on their delta transforms.

An object's own location and rotation stay the artist's, so it can be dragged to a new place and populated again.
"""

from collections import defaultdict

import bpy
import numpy as np
from mathutils import Matrix

from ...core.numeric import FPS, Floats
from ...core.work import Work
from ...job.performance import Movement, Performance, displacement
from ..clock import Clock
from ..data.object_names import objects_by_name
from ..data.placement import world_matrix
from ..record import borrowed_keys, cuts
from ..record.journal import Journal
from ..space import Space
from .keyframes import KeyedProperty, changing
from .offstage import leaving_with
from .switching import stays_unswitched, switched_tracks


def bake_movements(
    journal: Journal, scene: bpy.types.Scene, performance: Performance, space: Space, clock: Clock
) -> Work[list[str]]:
    """Call it once the earlier keys are taken back. Gives warnings."""
    if not (performance.movements or performance.changes):
        return []
    bpy.context.view_layer.update()
    count, named = len(performance.roles[0].motion), objects_by_name(scene)
    by_object: dict[bpy.types.Object, list[Movement]] = defaultdict(list)
    chairs = _cut_out(journal, named, performance, space)
    for movement in performance.movements:
        by_object[chairs[movement.what] if movement.only else named[movement.thing]].append(movement)
    offsets = {
        obj: np.linalg.inv(space.from_world) @ displacement(movements, count) @ space.from_world
        for obj, movements in by_object.items()
    }
    frames, places = clock.frames(count), {obj: obj.matrix_world.copy() for obj in by_object}
    tracks: dict[bpy.types.ID, dict[str, KeyedProperty]] = defaultdict(dict)
    users: dict[bpy.types.ID, set[int]] = defaultdict(set)
    for obj, movements in by_object.items():
        yield len(tracks) / len(by_object)
        own = _tracks(obj, np.linalg.inv(_carried(obj.parent, offsets)) @ offsets[obj], clock)
        tracks[obj], users[obj] = {track.path: track for track in own}, {movement.who for movement in movements}
    changes = {named[change.thing]: change for change in performance.changes if change.thing in named}
    cure = "is linked, an instance or animated already, so it is not switched. Make it real, local and free of keys"
    warnings = [f'"{obj.name}" {cure}.' for obj in changes if stays_unswitched(obj)]
    for obj, change in changes.items():
        together = {other for other in changes if np.array_equal(changes[other].levels, change.levels)}
        levels = np.interp((frames - clock.start) / clock.fps, np.arange(count) / FPS, change.levels).round()
        for block, track in switched_tracks(journal, obj, levels, together):
            tracks[block][track.path] = track
            users[block] |= set(change.people)
    for who, (role, trace) in enumerate(zip(performance.roles, performance.traces, strict=False)):
        hidden, notes = leaving_with(named[role.keeps], trace, clock, frames) if role.keeps else ([], [])
        warnings += notes
        for part, track in hidden:
            tracks[part][track.path] = track
            users[part].add(who)
    for block, keyed in tracks.items():
        people = {performance.roles[who].person.name for who in users[block]}
        borrowed_keys.lend(journal, block, people, *changing(frames, list(keyed.values())), places.get(block))
    return warnings


def _cut_out(
    journal: Journal, named: dict[str, bpy.types.Object], performance: Performance, space: Space
) -> dict[tuple[str, int], bpy.types.Object]:
    """An object for each chair that is part of a larger one."""
    points: dict[str, dict[tuple[str, int], Floats]] = defaultdict(dict)
    for movement in performance.movements:
        if movement.only:
            points[movement.thing][movement.what] = (movement.only.points + space.origin) / space.metres
    chairs: dict[tuple[str, int], bpy.types.Object] = {}
    for name, own in points.items():
        chairs |= dict(zip(own, cuts.cut(journal, named[name], list(own.values()), 1 / space.metres), strict=True))
    if chairs:
        bpy.context.view_layer.update()
    return chairs


def _carried(obj: bpy.types.Object | None, offsets: dict[bpy.types.Object, Floats]) -> Floats:
    """The offset of the nearest moved object, from this one up through its parents."""
    if obj is None:
        return np.eye(4)
    return offsets[obj] if obj in offsets else _carried(obj.parent, offsets)


def _tracks(obj: bpy.types.Object, offsets: Floats, clock: Clock) -> list[KeyedProperty]:
    """The deltas that displace an object by (T, 4, 4) in the world. Blender applies them in the parent's space."""
    basis = np.array(obj.matrix_basis)
    parent = np.array(world_matrix(obj, bpy.context.view_layer)) @ np.linalg.inv(basis)
    local = clock.resample(np.linalg.inv(parent) @ offsets @ parent)
    shift = (local @ basis)[:, :3, 3] - np.array(obj.location)
    left, _, right = np.linalg.svd(local[:, :3, :3])
    turns, rotations = (Matrix(turn) for turn in left @ right), []
    if obj.rotation_mode == "QUATERNION":
        path, last = "delta_rotation_quaternion", obj.delta_rotation_quaternion
        for turn in turns:
            rotations.append(rotation := turn.to_quaternion() @ obj.delta_rotation_quaternion)
            rotation.make_compatible(last)
            last = rotation
    else:
        path, last = "delta_rotation_euler", obj.delta_rotation_euler
        for turn in turns:
            rotations.append(last := (turn @ obj.delta_rotation_euler.to_matrix()).to_euler(obj.rotation_mode, last))
    return [
        KeyedProperty("delta_location", "Delta Transform", shift),
        KeyedProperty(path, "Delta Transform", np.array(rotations)),
    ]
