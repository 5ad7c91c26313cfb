"""A performance as plain keyframes: the people, what they move, the frame range, the markers and the traces."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import bpy

from ...cast.types import Shot
from ...core.errors import PopulateError
from ...core.numeric import FPS
from ...core.work import Work, as_share
from ...job.performance import Performance, Role
from ...job.report import PersonReport, Report, StepReport
from ...job.shot_constraints import ShotConstraints
from ..clock import Clock
from ..data import stored_traces
from ..data.body_settings import CROWD
from ..data.partners import note_partners
from ..data.stored_cast import is_character
from ..read.direction import Direction
from ..record import frame_range, markers, result, succession
from ..record.fingerprints import placement_of
from ..record.journal import Changes, Journal
from ..record.ledger import Tags
from ..space import Space
from .belongings import bake_belongings
from .materials import Materials
from .movements import bake_movements
from .offstage import hide_offstage
from .roles import bake_roles
from .tweak_timing import retime_tweaks

AT_ONCE = 2  # people who are baked between two pauses
Also = Callable[[Journal], Work[None]]


def bake(
    scene: bpy.types.Scene,
    performance: Performance,
    space: Space,
    seed: int,
    direction: Direction | None = None,
    also: Also | None = None,
) -> Work[Report]:
    """Replace the scene's earlier result and do what `also` does, all or nothing. The report is of the whole cast."""
    players = {role.person.name: role.person.rig for role in performance.roles}
    direction = direction or Direction(tuple(players), frozenset(), scene.frame_start, Shot(), ())
    baked, kept = stored_traces.recall(scene), direction.kept
    if gone := kept - set(baked):
        raise PopulateError(f"The locked {min(gone)} was removed while the scene was being solved. Populate again.")
    clock = Clock(direction.start, scene.render.fps / scene.render.fps_base)
    lasts = {name: baked[name].facts["last"] for name in kept}
    lasts |= {role.person.name: len(role.motion) - 1 for role in performance.roles}
    theirs = frame_range.artists(scene, stored_traces.range_of(scene))
    (start, end), shortfalls = _range(direction, clock, lasts, theirs)
    entries = {name: baked[name].entry.to_dict() for name in kept}
    before = {name: each.report for name, each in baked.items()}
    people = {name: before[name] for name in kept}
    with Journal() as journal:
        earlier, collection = result.rigs(scene), result.collection_for(journal, scene)
        taking_back, taken = result.take_back(journal, scene, kept, players), 0.2 * bool(earlier)
        departing, notes = yield from as_share(taking_back, 0, taken)
        notes += yield from as_share(bake_movements(journal, scene, performance, space, clock), taken, taken + 0.05)
        making = _people(journal, scene, collection, performance.roles, earlier, space, clock, len(direction.names))
        rigs, tags = yield from as_share(making, taken + 0.05, 0.8)
        tags, edits = yield from as_share(succession.hand_over(journal, departing, tags), 0.8, 0.85)
        rigs |= {block[result.PERSON]: block for block in tags if result.PERSON in block}
        people |= {role.person.name: _report(role, rigs[role.person.name], clock) for role in performance.roles}
        facts = {"origin": space.origin.tolist(), "start": clock.start, "fps": clock.fps}
        looks = {role.person.name: role.figure.described for role in performance.roles}
        for trace in performance.traces:
            yield 0.85
            rig, person = rigs[trace.name], people[trace.name]
            if trace.name in before:
                retime_tweaks(journal, rig, before[trace.name].steps, person.steps)
            notes += hide_offstage(journal, scene, rig, trace, clock)
            entries[trace.name] = stored_traces.entry_of(
                trace,
                person,
                rig,
                **facts,
                placement=placement_of(rig),
                looks=looks[trace.name],
                written=direction.written.get(trace.name),
            )
        warnings = (*direction.warnings, *performance.warnings, *shortfalls, *edits, *notes)
        everybody = tuple(
            people[name] if direction.shot.open_end else _within(people[name], end) for name in direction.names
        )
        report = Report(everybody, start, end, clock.fps, seed, warnings)
        result.store(journal, scene, collection, kept, tags)
        stored_traces.store(journal, scene, [entries[name] for name in direction.names if name in entries])
        frame_range.fit(journal, scene, (start, end), theirs)
        markers.mark(journal, scene, everybody)
        if direction.retaken and is_character(empty := scene.objects.get(direction.retaken[0])):
            journal.set(empty.mammos, take=direction.retaken[1])
        note_partners(journal, scene)
        if also:
            yield from as_share(also(journal), 0.85, 1)
    report = replace(report, warnings=(*warnings, *succession.spared(journal)))
    scene[result.WARNINGS] = "\n".join(report.warnings)
    return report


def _people(
    journal: Journal,
    scene: bpy.types.Scene,
    collection: bpy.types.Collection,
    roles: Sequence[Role],
    earlier: result.Rigs,
    space: Space,
    clock: Clock,
    people: int,
) -> Work[tuple[result.Rigs, Tags]]:
    """Their collection is hidden meanwhile, or Blender would work out all who are in it at each pause."""
    rigs, tags, materials, known = result.Rigs(), Tags(), Materials(), {*journal.made()}
    with Changes() as changes:
        changes.set(collection, hide_viewport=collection.hide_viewport or len(roles) > CROWD)
        for first in range(0, len(roles), AT_ONCE):
            yield first / len(roles)
            few = roles[first : first + AT_ONCE]
            theirs = bake_roles(journal, scene, collection, few, earlier, space, clock, people, materials)
            props = {role.person.name: bake_belongings(collection, role, space, clock, materials) for role in few}
            tags |= result.first_tags(made := [block for block in journal.made() if block not in known], theirs, props)
            rigs, known = rigs | theirs, known.union(made)
    return rigs, tags


def _range(
    direction: Direction, clock: Clock, lasts: dict[str, int], theirs: frame_range.Range | None
) -> tuple[frame_range.Range, list[str]]:
    """For a story in which each person ends at one of the solver's frames. Gives warnings too."""
    shot, last = direction.shot, max(lasts.values())
    own, start = None if shot.frames else theirs, clock.start + shot.lead_in
    frames = own[1] - clock.start + 1 if own else shot.story_frames
    needed = ShotConstraints(clock.start, clock.fps).last_frame(frames) if frames else -1
    end = clock.start + frames - 1 if frames and (shot.open_end or last <= needed) else clock.frame(last / FPS)
    early = [name for name in direction.names if own and lasts[name] < needed]
    cure = "Unlock them" if direction.kept >= {*early} else "That is the limit for a cast of this size"
    if direction.only_changes:
        early = [name for name in direction.names if lasts[name] < max(needed, last - FPS)]
        cure = "Populate Scene plays them on"
    note = f"The keys of {', '.join(early[:3])}{' and others' * (len(early) > 3)} end before the frame range. {cure}."
    return (min(own[0], start) if own else start, max(start, end)), [note] * bool(early)


def _report(role: Role, rig: bpy.types.Object, clock: Clock) -> PersonReport:
    steps = tuple(
        StepReport(step.action, step.interaction or None, clock.frame(start), clock.frame(end))
        for step, (start, end) in zip(role.person.steps, role.holds, strict=True)
    )
    return PersonReport(role.person.name, rig.name, steps)


def _within(person: PersonReport, last: int) -> PersonReport:
    """At a high frame rate, one of the solver's frames can reach past the end of an exact shot."""
    steps = (replace(step, start=min(step.start, last), end=min(step.end, last)) for step in person.steps)
    return replace(person, steps=tuple(steps))
