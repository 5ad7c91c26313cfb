"""Reading a scene for a shot: who is locked, what moves, what is looked at, and what the camera sees."""

from collections.abc import Set
from dataclasses import dataclass, replace

import bpy
import numpy as np

from ..brief import STRIDE, TRACED, Brief, Lens, Memo, Mover
from ..cast import Cast, Person, Point, Step
from ..cast_rules import longest_story
from ..errors import PopulateError, StepError
from ..locks import rerolled, without_locked
from ..numeric import FPS, Floats
from ..scene.types import Geometry
from . import borrowed, memory, result
from .casting import cast_objects
from .characters import world_matrix
from .marks import marks_within
from .memory import Baked
from .movers import Moving, find_moving, scrubbing
from .prints import actions_of, fingerprint
from .read import parts_of, read_geometry
from .space import Space

WALK_SECONDS = 15.0  # allowed for each step, in guessing how long a story may get
SPARE_SECONDS = 20.0


@dataclass(frozen=True)
class Direction:
    """What the bake needs besides the performance."""

    names: tuple[str, ...]  # of the whole cast, in its order
    kept: frozenset[str]  # those whose keys stay
    start: int
    frames: int | None
    warnings: tuple[str, ...]
    retaken: tuple[str, int] | None = None  # who is re-rolled, and their new take


def kept_of(scene: bpy.types.Scene, cast: Cast) -> frozenset[str]:
    """Those who are locked and have keys to keep."""
    return frozenset(person.name for person in cast.people if person.locked) & frozenset(memory.recall(scene))


def placement_of(rig: bpy.types.Object) -> str:
    """A fingerprint of all that decides where a person is."""
    return fingerprint(rig, *actions_of(rig))


def clock_of(scene: bpy.types.Scene, cast: Cast) -> Brief:
    """A brief with the story's clock alone, or PopulateError where the shot's frames cannot be."""
    baked, fps = memory.recall(scene), scene.render.fps / scene.render.fps_base
    kept = [baked[name] for name in sorted(kept_of(scene, cast))]
    brief = Brief(_start(scene, cast, kept, fps), fps)
    return replace(brief, horizon=_horizon(cast, brief, [each.facts["last"] for each in kept]))


def check_locks(scene: bpy.types.Scene, cast: Cast) -> None:
    """Raise StepError for a conversation with somebody locked that is no longer as it was baked."""
    if kept := kept_of(scene, cast):
        world = Space(scene.unit_settings.scale_length, np.zeros(3))
        without_locked(
            world.place(cast), {name: each.memo(world.origin) for name, each in memory.recall(scene).items()}, kept
        )


def read_shot(
    scene: bpy.types.Scene, cast: Cast, reroll: str | None = None
) -> tuple[Geometry, Space, Cast, Brief, Direction]:
    """The still scenery, and the cast that has to be solved in it. The scene is at its own frame again afterwards."""
    if reroll is not None:
        cast = rerolled(cast, reroll)
    kept, baked, brief = kept_of(scene, cast), memory.recall(scene), clock_of(scene, cast)
    ours = result.objects(scene)
    ignored = ours | cast_objects(scene, cast)
    with borrowed.at_rest(scene, kept), scrubbing(scene, ours):
        moving = find_moving(scene, brief.start, brief.scene_frame(brief.horizon), ignored)
        graph = bpy.context.evaluated_depsgraph_get()
        geometry, space = read_geometry(graph, ignored | {each.obj for each in moving if not each.mostly_still})
        followed = {each.obj.name for each in moving} | {person.name for person in cast.people}
        aimed = replace(cast, people=tuple(_aimed(graph, person, followed) for person in cast.people))
        lens = _lens(graph, cast.shot.camera, space) if cast.shot.camera else None
        memos = {name: each.memo(space.origin) for name, each in baked.items()}
        memos |= {name: _as_keyed(scene, baked[name], memos[name], brief, space) for name in kept}
    movers = tuple(_mover(each, brief, space) for each in moving)
    solved, appointments, notes = without_locked(space.place(aimed), memos, kept)
    locked = tuple(memos[person.name] for person in cast.people if person.name in kept)
    brief = replace(brief, movers=movers, kept=locked, appointments=appointments, lens=lens)
    names = tuple(person.name for person in cast.people)
    retaken = next(((person.name, person.take) for person in cast.people if person.name == reroll), None)
    return geometry, space, solved, brief, Direction(names, kept, brief.start, cast.shot.frames, notes, retaken)


def _start(scene: bpy.types.Scene, cast: Cast, kept: list[Baked], fps: float) -> int:
    """Locked people's keys fix the story's clock."""
    start = cast.shot.start
    if start is None:
        start = kept[0].facts["start"] if kept else scene.frame_start
    for facts in (each.facts for each in kept):
        if facts["start"] != start or abs(facts["fps"] - fps) > 1e-4:
            raise PopulateError(
                f"{facts['name']} is locked, and was baked from frame {facts['start']} at {facts['fps']:g} frames a "
                f"second, not from {start} at {fps:g}. Set those back, or populate with nobody locked."
            )
    return start


def _horizon(cast: Cast, brief: Brief, lasts: list[int]) -> int:
    """The solver's frame by which the story is almost sure to be over."""
    limit = longest_story(cast)
    if cast.shot.frames and cast.shot.frames / brief.fps > limit:
        raise PopulateError(
            f"The shot lasts {cast.shot.frames / brief.fps:.0f} seconds, and the limit for a cast of "
            f"{len(cast.people)} is {limit}. Shorten it."
        )
    for person in cast.people:
        for number, step in enumerate(person.steps):
            if step.arrive_by is not None and step.arrive_by <= brief.start:
                problem = f"it is to be reached by frame {step.arrive_by}, and the story begins at {brief.start}"
                raise StepError(person.name, number, step.action, problem, "Give a later frame")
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
    seconds = max(min(talks + alone, limit), (cast.shot.frames or 0) / brief.fps, max(lasts, default=0) / FPS)
    return round((seconds + SPARE_SECONDS) * FPS)


def _aimed(graph: bpy.types.Depsgraph, person: Person, followed: Set[str]) -> Person:
    """With each target that is an object's name turned into a point, unless the look has to follow it."""

    def point(number: int, step: Step, target: Point | str | None) -> Point | None:
        if not isinstance(target, str):
            return target
        if (obj := graph.scene.objects.get(target)) is None:
            problem = f'the scene has no object "{target}" to turn to'
            raise StepError(person.name, number, step.action, problem, "Check the name, in the Outliner's spelling")
        x, y, z = _middle(graph, obj).tolist()
        return x, y, z

    steps = []
    for number, step in enumerate(person.steps):
        look_at = step.look_at if step.look_at in followed else point(number, step, step.look_at)
        face = point(number, step, step.face)
        if face is None and step.action == "stand" and not step.interaction and not isinstance(look_at, str):
            face = look_at
        steps.append(replace(step, face=face, look_at=look_at))
    return replace(person, steps=tuple(steps))


def _middle(graph: bpy.types.Depsgraph, obj: bpy.types.Object) -> Floats:
    """Of its box, with its children; the origin of something without a surface."""
    parts = parts_of(graph, {obj, *obj.children_recursive}, marks_within(graph.scene.collection))
    points = [part.vertices @ part.matrix[:3, :3].T + part.matrix[:3, 3] for part in parts]
    placed = np.concatenate(points or [[world_matrix(obj, graph).translation]])
    return (placed.min(0) + placed.max(0)) / 2


def _lens(graph: bpy.types.Depsgraph, name: str, space: Space) -> Lens:
    camera, render = graph.scene.objects.get(name), graph.scene.render
    if camera is None or camera.type != "CAMERA":
        raise PopulateError(f'The scene has no camera "{name}" to keep people in view of. Name one of its cameras.')
    if camera.data.type == "PANO":
        raise PopulateError(f'The camera "{name}" is panoramic. Choose another to keep people in view of, or none.')
    projection = camera.calc_matrix_camera(
        graph,
        x=render.resolution_x,
        y=render.resolution_y,
        scale_x=render.pixel_aspect_x,
        scale_y=render.pixel_aspect_y,
    )
    pose = world_matrix(camera, graph).normalized()
    to_clip = np.array(projection) @ np.linalg.inv(space.from_world @ np.array(pose))
    return Lens(name, to_clip, np.array(space.point(pose.translation)))


def _mover(moving: Moving, brief: Brief, space: Space) -> Mover:
    stills = tuple((still * space.metres - space.origin).astype(np.float32) for still in moving.stills)
    firsts = (moving.frames - brief.start) * FPS / brief.fps
    return Mover(moving.obj.name, firsts, stills, borrowed.is_lent(moving.obj))


def _as_keyed(scene: bpy.types.Scene, baked: Baked, memo: Memo, brief: Brief, space: Space) -> Memo:
    """The memo, with the joints read off the armature if the artist has changed how it moves."""
    if placement_of(baked.rig) == baked.facts["placement"]:
        return memo
    bones, joints = _traced_bones(baked.rig), []
    for frame in brief.start + STRIDE * np.arange(len(memo.joints)) * brief.fps / FPS:
        scene.frame_set(int(frame), subframe=frame % 1)
        joints.append([space.point(baked.rig.matrix_world @ bone.head) for bone in bones])
    return replace(memo, joints=np.array(joints))


def _traced_bones(rig: bpy.types.Object) -> list[bpy.types.PoseBone]:
    if all(name in rig.pose.bones for name in TRACED):
        return [rig.pose.bones[name] for name in TRACED]
    from .humanoid import recognise  # loads scipy

    shown = recognise(rig).shown
    return [rig.pose.bones[shown.get(name, shown["pelvis"])] for name in TRACED]  # a sparse rig may lack the chest
