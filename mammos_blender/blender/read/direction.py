"""Reading a scene for a shot: who is locked, what moves, what is looked at, and what the camera sees."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise, product

import bpy
import numpy as np

from ...cast.rules import longest_story
from ...cast.types import Cast, Shot
from ...core.errors import PopulateError, StepError
from ...core.numeric import FPS, Floats
from ...job.changes import Written, as_written, in_their_places, with_unchanged_locked
from ...job.locks import rerolled, without_locked
from ...job.shot_constraints import STRIDE, TRACED, Mover, PersonTrace, ShotConstraints
from ...scene.types import Geometry
from ..data import stored_traces
from ..data.object_names import name_of
from ..data.stored_behaviors import carries_any
from ..data.stored_cast import EXTRA, characters, read_settings
from ..data.stored_traces import Baked
from ..record import borrowed_keys, frame_range, result
from ..record.fingerprints import placement_of
from ..space import Space
from .drivers import stopped_drivers
from .hazard_paths import read_flights, unplanned
from .movers import Moving, find_moving, scrubbing
from .players import cast_objects
from .scene_geometry import NothingToRead, read_geometry
from .targets import aimed_at, filming_of, lens_of
from .visibility import as_rendered

WALK_SECONDS = 15.0  # allowed for each step, in guessing how long a story may get
SPARE_SECONDS = 20.0
SIGHT = 25.0  # metres before the camera
LEAST_FLOOR = 4.0  # square metres


@dataclass(frozen=True)
class Direction:
    """What the bake needs besides the performance."""

    names: tuple[str, ...]  # of the whole cast, in its order
    kept: frozenset[str]  # those whose keys stay
    start: int  # of the story
    shot: Shot
    warnings: tuple[str, ...]
    retaken: tuple[str, int] | None = None  # who is re-rolled, and their new take
    written: Mapping[str, Written] = field(default_factory=dict)
    only_changes: bool = False


def kept_of(scene: bpy.types.Scene, cast: Cast) -> frozenset[str]:
    """Those who are locked and have keys to keep."""
    return frozenset(person.name for person in cast.people if person.locked) & frozenset(stored_traces.recall(scene))


def start_of(scene: bpy.types.Scene, cast: Cast) -> int:
    """The scene frame at which the story begins."""
    if cast.shot.start is not None:
        return cast.shot.start - cast.shot.lead_in
    kept = kept_of(scene, cast)
    return stored_traces.recall(scene)[min(kept)].facts["start"] if kept else scene.frame_start - cast.shot.lead_in


def clock_of(scene: bpy.types.Scene, cast: Cast) -> ShotConstraints:
    """Constraints of the story's clock alone, or PopulateError where the shot's frames cannot be."""
    baked, fps = stored_traces.recall(scene), scene.render.fps / scene.render.fps_base
    kept = [baked[name] for name in sorted(kept_of(scene, cast))]
    constraints = ShotConstraints(_start(scene, cast, kept, fps), fps)
    if not cast.shot.frames and (theirs := frame_range.artists(scene, stored_traces.range_of(scene))):
        least = constraints.last_frame(theirs[1] - constraints.start + 1)
        constraints = replace(constraints, least=min(max(least, 0), longest_story(cast) * FPS))
    elif cast.shot.story_frames and cast.shot.open_end:
        constraints = replace(constraints, least=constraints.last_frame(cast.shot.story_frames))
    lasts = [constraints.least, *(each.facts["last"] for each in kept)]
    return replace(constraints, horizon=_horizon(cast, constraints, lasts))


def check_locks(scene: bpy.types.Scene, cast: Cast) -> None:
    """Raise StepError for a conversation with somebody locked that is no longer as it was baked."""
    if kept := kept_of(scene, cast):
        world = Space(scene.unit_settings.scale_length, np.zeros(3))
        without_locked(
            world.place(cast),
            {name: each.trace(world.origin) for name, each in stored_traces.recall(scene).items()},
            kept,
        )


def read_shot(
    scene: bpy.types.Scene, cast: Cast, reroll: str | None = None, timed: Cast | None = None, only_changes: bool = False
) -> tuple[Geometry, Space, Cast, ShotConstraints, Direction]:
    """The still scenery, and the cast that has to be solved in it. The scene is at its own frame again afterwards.

    `timed` is the cast with its steps as long as their clips.
    """
    if reroll is not None:
        cast = rerolled(cast, reroll)
    written = as_written(cast, read_settings(scene, None, None))
    before = {
        name: each.facts.get("written") or () for name, each in stored_traces.recall(scene).items() if only_changes
    }
    if only_changes:
        cast = with_unchanged_locked(cast, written, before)
    kept, baked, constraints = kept_of(scene, cast), stored_traces.recall(scene), clock_of(scene, timed or cast)
    ours = result.objects(scene)
    hazards, platforms = unplanned(scene, cast)
    people = ours | cast_objects(scene, cast)
    ignored = people | hazards
    lent = _moved_by(scene, kept) if kept else set()
    shared = lent & _moved_by(scene, frozenset(baked) - kept) if lent else set()
    # A chair that a locked person draws out is in their trace. It stays scenery, and the room need not be read anew.
    acting = _with_children({obj for obj in lent if carries_any(obj) or obj in shared})
    with scrubbing(scene, ours), as_rendered(bpy.context.view_layer, people):
        with borrowed_keys.at_rest(scene, kept):
            resting = {obj for obj in scene.objects if borrowed_keys.is_lent(obj) and borrowed_keys.is_free(obj)} | (
                lent - acting
            )
            moving = find_moving(
                scene, constraints.start, constraints.scene_frame(constraints.horizon), ignored | platforms, resting
            )
        with borrowed_keys.at_rest(scene):
            graph = bpy.context.evaluated_depsgraph_get()
            geometry, space = _still_scenery(graph, ignored, [each for each in moving if not each.mostly_still])
            stopped = stopped_drivers(graph)
            displaced = sorted((obj.name, name) for obj in lent for name in kept & {*borrowed_keys.let_down(obj)})
            followed = {name_of(each.obj) for each in moving} | {person.name for person in cast.people}
            aimed = replace(cast, people=tuple(aimed_at(graph, person, followed) for person in cast.people))
            lens = lens_of(graph, cast.shot.camera, space) if cast.shot.camera else None
            filming = filming_of(scene, constraints, space)
            gathered = [space.point(empty.matrix_world.translation) for empty in _own_characters(graph)]
            flights = read_flights(scene, cast, constraints, space)
        traces = {name: each.trace(space.origin) for name, each in baked.items()}
        traces |= {name: _as_keyed(scene, baked[name], traces[name], constraints, space) for name in kept}
    held = {obj.name for obj in _with_children(lent)}
    things = (replace(thing, movable=False) if thing.name in held else thing for thing in geometry.things)
    geometry = replace(geometry, things=tuple(things))
    movers = tuple(_mover(each, constraints, space, each.obj in acting) for each in moving)
    solved, appointments, notes = without_locked(space.place(aimed), traces, kept)
    solved = in_their_places(solved, written, before, traces)
    notes += tuple(
        f'"{name}" still moves as it did before, since somebody locked moves it too. Unlock them to replan it.'
        for name in sorted(obj.name for obj in shared)
    )
    notes += tuple(
        f'{name} is locked, and handles "{thing}" where it no longer is. Unlock them to replan, or put it back.'
        for thing, name in displaced
    )
    locked = tuple(traces[person.name] for person in cast.people if person.name in kept)
    constraints = replace(
        constraints, movers=movers, kept=locked, appointments=appointments, lens=lens, flights=flights
    )
    constraints = replace(constraints, filming=filming, gathered=np.reshape(gathered, (-1, 3)))
    geometry = replace(geometry, needed=_needed(solved, constraints))
    names = tuple(person.name for person in cast.people)
    retaken = next(((person.name, person.take) for person in cast.people if person.name == reroll), None)
    return (
        geometry,
        space,
        solved,
        constraints,
        Direction(names, kept, constraints.start, cast.shot, stopped + notes, retaken, written, only_changes),
    )


def _own_characters(graph: bpy.types.Depsgraph) -> list[bpy.types.Object]:
    return [empty for empty in characters(graph.view_layer) if EXTRA not in empty]


def _needed(cast: Cast, constraints: ShotConstraints) -> Floats:
    """(N, 2, 3) the lines along which ground has to be read: from pin to pin, and ahead of the camera."""
    lines = [(point, point) for point in constraints.gathered]
    for person in cast.people:
        pins = [point for step in person.steps for point in (*step.via, step.at) if point]
        lines += pairwise(np.array(pins[:1] + pins))
    lines += [(lens.position, lens.position + SIGHT * lens.ahead) for lens in constraints.filming]
    return np.reshape(lines, (-1, 2, 3))


def _still_scenery(
    graph: bpy.types.Depsgraph, ignored: set[bpy.types.Object], moving: list[Moving]
) -> tuple[Geometry, Space]:
    """Where it is the floor that moves, the error names the animation, since the artist can see that there is one."""
    try:
        geometry, space = read_geometry(graph, ignored | {each.obj for each in moving})
        if not moving or len(geometry.cloud) or _level_area(geometry) >= LEAST_FLOOR:
            return geometry, space
    except NothingToRead:
        if not moving:
            raise
    obj = mover = max(moving, key=lambda each: max(map(len, each.stills))).obj
    while mover.parent and not (mover.animation_data or mover.constraints):
        mover = mover.parent
    raise PopulateError(
        f'The scene has no floor that stays still: "{obj.name}" moves during the story, through the animation of '
        f'"{mover.name}". Mute that while you populate, and parent the people to it afterwards.'
    )


def _level_area(geometry: Geometry) -> float:
    a, b, c = geometry.corners().swapaxes(0, 1)
    return float(np.abs(np.cross(b - a, c - a)[:, 2]).sum() / 2)


def _start(scene: bpy.types.Scene, cast: Cast, kept: list[Baked], fps: float) -> int:
    """Locked people's keys fix the story's clock."""
    start = start_of(scene, cast)
    for facts in (each.facts for each in kept):
        if facts["start"] != start or abs(facts["fps"] - fps) > 1e-4:
            raise PopulateError(
                f"{facts['name']} is locked, and was baked from frame {facts['start']} at {facts['fps']:g} frames a "
                f"second, not from {start} at {fps:g}. Set those back, or populate with nobody locked."
            )
    return start


def _horizon(cast: Cast, constraints: ShotConstraints, lasts: list[int]) -> int:
    """The solver's frame by which the story is almost sure to be over."""
    limit = longest_story(cast)
    if cast.shot.frames and cast.shot.frames / constraints.fps > limit:
        raise PopulateError(
            f"The shot lasts {cast.shot.frames / constraints.fps:.0f} seconds, and the limit for a cast of "
            f"{len(cast.people)} is {limit}. Shorten it."
        )
    for person in cast.people:
        for number, step in enumerate(person.steps):
            if step.arrive_by is not None and step.arrive_by <= constraints.start:
                problem = f"it is to be reached by frame {step.arrive_by}, and the story begins at {constraints.start}"
                raise StepError(person.name, number, step.action, problem, "Give a later frame")
    noted = _latest_note(cast, constraints, limit)
    talks = sum(
        max(cast.people[who].steps[number].least_seconds for who, number in members)
        for members in cast.interactions().values()
    )
    alone = max(
        sum(
            WALK_SECONDS * (1 + len(step.via) / 2) + step.least_seconds * (not step.interaction)
            for step in person.steps
        )
        for person in cast.people
    )
    seconds = max(
        min(noted + talks + alone, limit), (cast.shot.story_frames or 0) / constraints.fps, max(lasts, default=0) / FPS
    )
    return round((seconds + SPARE_SECONDS) * FPS)


def _latest_note(cast: Cast, constraints: ShotConstraints, limit: int) -> float:
    """Seconds into the story."""
    latest = 0.0
    for person in cast.people:
        for (number, step), key in product(enumerate(person.steps), ("leave_at", "look_from", "look_until")):
            if (frame := getattr(step, key)) is None:
                continue
            if not 0 <= (seconds := constraints.frame(frame) / FPS) <= limit:
                problem = f"{key} is {frame}, and the story begins at {constraints.start} and may last {limit} seconds"
                raise StepError(person.name, number, step.action, problem, "Give a frame within that")
            latest = max(latest, seconds)
    return latest


def _moved_by(scene: bpy.types.Scene, people: frozenset[str]) -> set[bpy.types.Object]:
    """The artist's objects on which a populate has put keys for any of those people."""
    return {block for block in borrowed_keys.lent_to(scene, people) if isinstance(block, bpy.types.Object)}


def _with_children(objects: set[bpy.types.Object]) -> set[bpy.types.Object]:
    return objects | {child for obj in objects for child in obj.children_recursive}


def _mover(moving: Moving, constraints: ShotConstraints, space: Space, lent: bool) -> Mover:
    stills = tuple((still * space.metres - space.origin).astype(np.float32) for still in moving.stills)
    firsts = (moving.frames - constraints.start) * FPS / constraints.fps
    return Mover(name_of(moving.obj), firsts, stills, lent)


def _as_keyed(
    scene: bpy.types.Scene, baked: Baked, trace: PersonTrace, constraints: ShotConstraints, space: Space
) -> PersonTrace:
    """The trace, with the joints read off the armature if the artist has changed how it moves."""
    if placement_of(baked.rig) == baked.facts["placement"]:
        return trace
    bones, joints = _traced_bones(baked.rig), []
    for frame in constraints.start + STRIDE * np.arange(len(trace.joints)) * constraints.fps / FPS:
        scene.frame_set(int(frame), subframe=frame % 1)
        joints.append([space.point(baked.rig.matrix_world @ bone.head) for bone in bones])
    return replace(trace, joints=np.array(joints))


def _traced_bones(rig: bpy.types.Object) -> list[bpy.types.PoseBone]:
    if all(name in rig.pose.bones for name in TRACED):
        return [rig.pose.bones[name] for name in TRACED]
    from ..rigs.rig_reading import recognise  # loads scipy

    shown = recognise(rig).shown
    return [rig.pose.bones[shown.get(name, shown["pelvis"])] for name in TRACED]  # a sparse rig may lack the chest
