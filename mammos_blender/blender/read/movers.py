"""What really moves during the story, whatever moves it: keys, parents, constraints, drivers, armatures or caches.

Blender's dependency graph says which objects depend on time. Those are then watched through the story's frames, and
the ones that stay put after all remain scenery.
"""

from collections import defaultdict
from collections.abc import Iterator, Set
from contextlib import contextmanager
from dataclasses import dataclass, field

import bpy
import numpy as np

from ...core.errors import PopulateError
from ...core.numeric import Bools, Floats, Ints, length
from ..data.marks import AUTOMATIC, IGNORE, marks_in_set
from ..data.object_names import objects_by_name
from ..data.stored_behaviors import SOLID
from .scene_geometry import MeshPart, parts_of
from .visibility import renderable

RATE = 8.0  # looks a second while anything moves
CALM_RATE = 1.0  # and once nothing has for a second
MOST_LOOKS = 1500  # a longer story is looked at less often
MOST_PARTS = 500  # that move, in one object
STIR = 0.02  # metres by which something has to shift to have moved
DENSITY = 150  # points on a square metre of surface
POINTS = (40, 2000)  # the fewest and the most on one part


@dataclass(eq=False)
class _Trace:
    """One mesh, or one instance of it, each time that it has changed. Points are in the world's units."""

    frames: list[float] = field(default_factory=list)
    stills: list[Floats] = field(default_factory=list)
    corners: Ints = field(default_factory=lambda: np.zeros((0, 3), int))  # (N, 3) the vertices round each point
    weights: Floats = field(default_factory=lambda: np.zeros((0, 3)))
    vertex_count: int = -1

    def points(self, part: MeshPart, metres: float) -> Floats:
        if len(part.vertices) != self.vertex_count:
            self.vertex_count = len(part.vertices)
            self.corners, self.weights = _scatter(part, metres)
        local = np.einsum("nk,nkd->nd", self.weights, part.vertices[self.corners])
        return local @ part.matrix[:3, :3].T + part.matrix[:3, 3]

    def differs(self, points: Floats, stir: float) -> bool:
        return len(points) != len(self.stills[-1]) or length(points - self.stills[-1]).max(initial=0) > stir


@dataclass(frozen=True, eq=False)
class Moving:
    """In the scene's frames and the world's units."""

    obj: bpy.types.Object
    frames: Floats  # (S,) from which each still holds
    stills: tuple[Floats, ...]
    mostly_still: bool  # like a room with a fan in it, and so scenery as well


@contextmanager
def scrubbing(scene: bpy.types.Scene, ours: Set[bpy.types.Object]) -> Iterator[None]:
    """Change frames freely inside the block. Meanwhile our people's skins, which nobody asks about, do not follow."""
    frame, subframe = scene.frame_current, scene.frame_subframe
    skins = [each for obj in ours for each in obj.modifiers if each.type == "ARMATURE" and each.show_viewport]
    try:
        for modifier in skins:
            modifier.show_viewport = False
        yield
    finally:
        for modifier in skins:
            modifier.show_viewport = True
        scene.frame_set(frame, subframe=subframe)


def find_moving(
    scene: bpy.types.Scene,
    first: int,
    last: int,
    ignored: Set[bpy.types.Object],
    resting: Set[bpy.types.Object] = frozenset(),
) -> list[Moving]:
    """Call it while `scrubbing`, `as_rendered`. It leaves the scene at the first frame.

    The keys of the `resting` do not count.
    """
    timed = _timed(scene, first)
    solid = (obj for obj in objects_by_name(scene).values() if obj in timed and (obj.type in SOLID or obj.is_instancer))
    if not (watched := {obj: timed[obj] for obj in solid if obj not in ignored and _may_move(obj, timed, resting)}):
        return []
    fps = scene.render.fps / scene.render.fps_base
    stride = max(round(fps / RATE), -((first - last) // MOST_LOOKS), 1)
    watcher, frame, calm_from, looked = _Watcher(scene, watched), first, first, first
    while looked < last:
        scene.frame_set(frame)
        changes = watcher.changes(bpy.context.evaluated_depsgraph_get(), first)
        if changes and frame - looked > stride:  # it began somewhere in the long stride
            calm_from, frame = frame, looked + stride
            continue
        for trace, points in changes:
            trace.frames.append(frame - stride / 2 if frame > first else first)
            trace.stills.append(points)
        looked, calm_from = frame, max(frame, calm_from) if changes else calm_from
        frame += max(stride, round(fps / CALM_RATE)) if frame - calm_from > fps else stride
    scene.frame_set(first)
    return [_merged(obj, traces) for obj, traces in watcher.traces.items() if any(len(t.frames) > 1 for t in traces)]


def _timed(scene: bpy.types.Scene, frame: int) -> dict[bpy.types.Object, bool]:
    """Go to the frame. Gives the objects that depend on time, and for each whether its shape may."""
    found: dict[bpy.types.Object, bool] = {}

    def note(_: bpy.types.Scene, graph: bpy.types.Depsgraph) -> None:
        for update in graph.updates:
            if isinstance(obj := update.id.original, bpy.types.Object):
                found[obj] = found.get(obj, False) or update.is_updated_geometry

    bpy.context.evaluated_depsgraph_get()  # so that pending edits are not taken for animation
    bpy.app.handlers.frame_change_post.append(note)
    try:
        scene.frame_set(frame)
    finally:
        bpy.app.handlers.frame_change_post.remove(note)
    for obj in objects_by_name(scene).values():
        if obj.instance_type == "COLLECTION" and _instances_any(obj, found.keys()):
            found[obj] = True
    return found


def _may_move(obj: bpy.types.Object, timed: dict[bpy.types.Object, bool], resting: Set[bpy.types.Object]) -> bool:
    """False where it depends on time only through keys that do not count, its own or a parent's."""
    if timed[obj] or obj.constraints or obj.rigid_body or (obj.animation_data and obj not in resting):
        return True
    return _may_move(obj.parent, timed, resting) if obj.parent in timed else obj not in resting


def _instances_any(obj: bpy.types.Object, among: Set[bpy.types.Object]) -> bool:
    members = obj.instance_collection.all_objects if obj.instance_collection else ()
    return any(member in among or _instances_any(member, among) for member in members)


class _Watcher:
    def __init__(self, scene: bpy.types.Scene, watched: dict[bpy.types.Object, bool]) -> None:
        self.watched, self.metres, self.marks = watched, scene.unit_settings.scale_length, marks_in_set(scene)
        self._rendered = renderable(scene)
        self.traces: dict[bpy.types.Object, list[_Trace]] = defaultdict(list)
        self._plain: dict[
            bpy.types.Object, MeshPart
        ] = {}  # those that can be read without going through the whole scene

    def changes(self, graph: bpy.types.Depsgraph, first: int) -> list[tuple[_Trace, Floats]]:
        changes, parts = [], self._parts(graph)
        for obj in self.watched:
            traces = self.traces[obj]
            for _ in parts[obj][len(traces) :]:  # one that appears later was nowhere until then
                late = graph.scene.frame_current > first
                traces.append(_Trace([first], [np.zeros((0, 3))]) if late else _Trace())
            for number, trace in enumerate(traces):
                points = trace.points(parts[obj][number], self.metres) if number < len(parts[obj]) else np.zeros((0, 3))
                if not trace.stills or trace.differs(points, STIR / self.metres):
                    changes.append((trace, points))
            if sum(len(trace.frames) > 1 for trace in traces) > MOST_PARTS:
                raise PopulateError(f'"{obj.name}" has more than {MOST_PARTS} moving parts, the limit. Mark it Ignore.')
        return changes

    def _parts(self, graph: bpy.types.Depsgraph) -> dict[bpy.types.Object, list[MeshPart]]:
        parts: dict[bpy.types.Object, list[MeshPart]] = defaultdict(list)
        shown = [obj for obj in self.watched if self._shows(obj)]
        for obj in shown:
            if obj in self._plain and (now := _reread(obj, self._plain[obj], graph, self.watched[obj])):
                parts[obj] = [now]
        if rest := {obj for obj in shown if obj not in parts}:
            for part in parts_of(graph, rest, self.marks):
                parts[part.owner].append(part)
            for obj in rest:
                instancing = obj.is_instancer or any(
                    each.type in ("NODES", "PARTICLE_SYSTEM") for each in obj.modifiers
                )
                if obj.type == "MESH" and len(parts[obj]) == 1 and not instancing:
                    self._plain[obj] = parts[obj][0]
        return parts

    def _shows(self, obj: bpy.types.Object) -> bool:
        """As for still scenery, but now: visibility can be animated too."""
        rendered = obj in self._rendered and not obj.hide_render
        return self.marks[obj] != IGNORE and (rendered or (self.marks[obj] != AUTOMATIC and obj.visible_get()))


def _reread(obj: bpy.types.Object, part: MeshPart, graph: bpy.types.Depsgraph, deforms: bool) -> MeshPart | None:
    """None if it is no longer the same mesh."""
    now, vertices = obj.evaluated_get(graph), part.vertices
    if deforms:
        if len(now.data.vertices) != len(vertices):
            return None
        vertices = np.empty_like(vertices)
        now.data.attributes["position"].data.foreach_get("vector", vertices.ravel())
    return MeshPart(obj, part.source, part.mark, np.array(now.matrix_world), vertices, part.triangles)


def _scatter(part: MeshPart, metres: float) -> tuple[Ints, Floats]:
    """Points spread by area, each as three vertices and their weights. A point cloud gives some of its own."""
    rng = np.random.default_rng(0)
    if not len(part.triangles):
        corners = rng.permutation(len(part.vertices))[: POINTS[1], None].repeat(3, 1)
        return corners, np.full(corners.shape, 1 / 3)
    a, b, c = (metres * part.vertices @ part.matrix[:3, :3].T)[part.triangles].swapaxes(0, 1)
    areas = np.cumsum(np.nan_to_num(length(np.cross(b - a, c - a))) / 2 + 1e-12)
    count = int(np.clip(DENSITY * areas[-1], *POINTS))
    chosen = np.searchsorted(areas, (np.arange(count) + 0.5) / count * areas[-1])
    return part.triangles[chosen], rng.dirichlet(np.ones(3), count)


def _merged(obj: bpy.types.Object, traces: list[_Trace]) -> Moving:
    """All of it, or only the points that move where most do not."""
    moving = [_moving_points(trace) for trace in traces]
    mostly_still = bool(np.concatenate(moving).mean() < 0.25)
    if mostly_still:
        traces = [
            _Trace(trace.frames, [still[mask] if len(still) == len(mask) else still for still in trace.stills])
            for trace, mask in zip(traces, moving, strict=True)
        ]
    frames = np.unique(np.concatenate([trace.frames for trace in traces]))
    at = [np.searchsorted(trace.frames, frames, "right") - 1 for trace in traces]
    stills = (np.concatenate([t.stills[n] for t, n in zip(traces, now, strict=True)]) for now in zip(*at, strict=True))
    return Moving(obj, frames, tuple(stills), mostly_still)


def _moving_points(trace: _Trace) -> Bools:
    if len({len(still) for still in trace.stills}) > 1:
        return np.ones(max(map(len, trace.stills)), bool)
    return np.ptp(trace.stills, axis=0).max(-1) > 1e-4
