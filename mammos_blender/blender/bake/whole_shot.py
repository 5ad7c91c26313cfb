"""Baking a shot: the locked stay, hand edits are put by, and the scene gets its frame range, markers and memory."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

import bpy
import numpy as np

from ...core.errors import PopulateError
from ...job.report import PersonReport, Report
from ...job.shot_constraints import PersonTrace, ShotConstraints
from ..data import stored_traces
from ..data.stored_cast import is_character
from ..read.direction import Direction
from ..record import borrowed_keys, borrowed_rigs, markers, result
from ..record.fingerprints import placement_of
from ..space import Space
from .keyframes import KeyedProperty, write_action

if TYPE_CHECKING:
    from ...job.performance import Performance

_EDITS = {"ACTION": "keys", "MATERIAL": "materials", "MESH": "mesh", "OBJECT": "objects"}


def bake_shot(
    scene: bpy.types.Scene,
    direction: Direction,
    performance: "Performance",
    space: Space,
    seed: int,
    bake: Callable[[], Report],
) -> Report:
    """`bake` replaces the people who were solved, from the scene's first frame. The report is of the whole cast."""
    baked = stored_traces.recall(scene)
    if gone := direction.kept - set(baked):
        raise PopulateError(f"The locked {min(gone)} was removed while the scene was being solved. Populate again.")
    entries = {name: baked[name].entry.to_dict() for name in direction.kept}
    people = {name: baked[name].report for name in direction.kept}
    lasts = [baked[name].facts["last"] for name in direction.kept] + [trace.last for trace in performance.traces]
    with _starting_at(scene, direction.start), putting_by(scene, direction.kept) as notes:
        report = bake() if performance.roles else _bake_nobody(scene, direction.kept, seed)
    clock = ShotConstraints(direction.start, report.fps)
    facts = {"origin": space.origin.tolist(), "start": clock.start, "fps": clock.fps}
    for trace, person in zip(performance.traces, report.people, strict=True):
        rig = scene.objects[person.armature]
        notes += _hide_offstage(scene, rig, trace, clock)
        entries[trace.name] = stored_traces.entry_of(trace, person, rig, **facts, placement=placement_of(rig))
        people[trace.name] = person
    stored_traces.store(scene, [entries[name] for name in direction.names])
    fits = direction.frames and max(lasts) <= clock.last_frame(direction.frames)
    scene.frame_end = clock.start + direction.frames - 1 if direction.frames and fits else clock.scene_frame(max(lasts))
    if direction.retaken and is_character(empty := scene.objects.get(direction.retaken[0])):
        empty.mammos.take = direction.retaken[1]
    report = replace(
        report,
        people=tuple(_within(people[name], scene.frame_end) for name in direction.names),
        frame_end=scene.frame_end,
        warnings=(*direction.warnings, *performance.warnings, *report.warnings, *notes),
    )
    markers.mark(scene, report)
    scene[result.WARNINGS] = "\n".join(report.warnings)
    return report


def _bake_nobody(scene: bpy.types.Scene, kept: frozenset[str], seed: int) -> Report:
    """Everybody is locked, which leaves only those to remove who are no longer in the cast."""
    with result.replacing(scene, kept):
        borrowed_rigs.give_back(scene, kept)
        borrowed_keys.take_back(scene, kept)
    return Report((), scene.frame_start, scene.frame_end, scene.render.fps / scene.render.fps_base, seed)


def _within(person: PersonReport, last: int) -> PersonReport:
    """At a high frame rate, one of the solver's frames can reach past the end of an exact shot."""
    steps = (replace(step, start=min(step.start, last), end=min(step.end, last)) for step in person.steps)
    return replace(person, steps=tuple(steps))


@contextmanager
def putting_by(scene: bpy.types.Scene, kept: frozenset[str] = frozenset()) -> Iterator[list[str]]:
    """Data with hand edits outlives its person's removal inside the block. The list then says what was put by."""
    edited = result.edited(scene, lambda name: name not in kept)
    kinds = {name: sorted({_EDITS[block.id_type] for block in blocks}) for name, blocks in edited.items()}
    data = {name: {b: b.name for b in blocks if b.id_type != "OBJECT"} for name, blocks in edited.items()}
    held = [block for blocks in data.values() for block in blocks if not block.use_fake_user]
    notes: list[str] = []
    for block in held:
        block.use_fake_user = True
    try:
        yield notes
    except BaseException:
        for block in held:
            block.use_fake_user = False
        raise
    for name, blocks in data.items():
        for block, old_name in blocks.items():
            block.name = f"{old_name}.edited"
        copies = " They stay in the file as " + ", ".join(f'"{block.name}"' for block in blocks) + "."
        notes.append(
            f"Your edits to the {' and '.join(kinds[name])} of {name} were replaced.{copies if blocks else ''} "
            "Undo, and lock the person, to keep them playing."
        )


@contextmanager
def _starting_at(scene: bpy.types.Scene, start: int) -> Iterator[None]:
    before = scene.frame_start, scene.frame_end
    scene.frame_start = start
    try:
        yield
    except BaseException:
        scene.frame_start, scene.frame_end = before
        raise


def _hide_offstage(
    scene: bpy.types.Scene, rig: bpy.types.Object, trace: PersonTrace, clock: ShotConstraints
) -> list[str]:
    """Key the person's meshes out of sight before they enter and after they leave. Gives warnings."""
    first, last = map(clock.scene_frame, trace.shown)
    keys = [(first - 1, 1), (first, 0)] * (trace.shown[0] > 0) + [(last, 0), (last + 1, 1)] * (
        trace.shown[1] < trace.last
    )
    if not keys:
        return []
    frames, hidden = np.array(keys).T
    tracks = [
        KeyedProperty(path, "Visibility", hidden[:, None].astype(float)) for path in ("hide_viewport", "hide_render")
    ]
    ours, notes = result.made(scene), []
    for mesh in (obj for obj in scene.objects if obj.type == "MESH" and rig in (obj.parent, obj.find_armature())):
        if mesh in ours:
            write_action(mesh, f"{trace.name}.offstage", frames, tracks)
            result.adopt(scene, trace.name, mesh.animation_data.action)
        elif borrowed_keys.is_free(mesh):
            borrowed_keys.lend(mesh, [trace.name], frames, tracks)
        else:
            notes.append(f'"{mesh.name}" is animated or linked, so it stays in sight while {trace.name} is offstage.')
    return notes
