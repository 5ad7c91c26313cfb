"""The scene's evaluated geometry as plain arrays."""

from collections.abc import Iterator, Set
from dataclasses import dataclass
from functools import cache
from typing import cast

import bpy
import numpy as np

from ...core.errors import PopulateError
from ...core.numeric import Floats, Ints
from ...scene.types import Geometry, Mark, Thing
from ..data.marks import AUTOMATIC, IGNORE, marks_within
from ..data.stored_behaviors import moves_as_one, stored_text
from ..data.stored_cast import world_matrix
from ..record.borrowed_keys import is_movable
from ..space import Space, middle

MAX_TRIANGLES = 10_000_000
_BOX = np.array([[0, 1, 2, 3], [4, 5, 6, 7], [0, 1, 5, 4], [3, 2, 6, 7], [0, 3, 7, 4], [1, 2, 6, 5]])  # of `bound_box`
_UNIT_BOX = np.array([(x, y, z) for x in (-1, 1) for y, z in ((-1, -1), (-1, 1), (1, 1), (1, -1))], float)

Marks = dict[bpy.types.Object, str]


@dataclass(frozen=True, eq=False)
class MeshPart:
    owner: bpy.types.Object  # the scene's object that put it there
    mark: str
    matrix: Floats  # (4, 4) to the world
    vertices: Floats  # (V, 3)
    triangles: Ints  # (F, 3); none for a point cloud


def read_geometry(graph: bpy.types.Depsgraph, ignored: Set[bpy.types.Object]) -> tuple[Geometry, Space]:
    """All that shows in both the viewport and the render, apart from `ignored` and what those instance."""
    marks = marks_within(graph.scene.collection)
    # What is marked may be a stand-in that is kept out of the render.
    shown = {*_rendered(graph.scene.collection), *(obj for obj in marks if marks[obj] != AUTOMATIC)} - ignored
    _check_size(graph, shown, marks)
    parts = list(parts_of(graph, shown, marks))
    if not any(len(part.vertices) for part in parts):
        raise PopulateError(
            "The scene has no visible geometry. Add a floor, or show it in the viewport and the render."
        )
    parts += _zones(graph, marks, {part.owner for part in parts} | ignored)
    metres = graph.scene.unit_settings.scale_length
    placed = [metres * (part.vertices @ part.matrix[:3, :3].T + part.matrix[:3, 3]) for part in parts]
    for part, points in zip(parts, placed, strict=True):
        if not np.isfinite(points).all():
            raise PopulateError(f'"{part.owner.name}" has coordinates that are not numbers. Repair it, or hide it.')
    starts = np.cumsum([0, *map(len, placed)])
    vertices = np.concatenate(placed)
    triangles = np.concatenate([part.triangles + start for part, start in zip(parts, starts, strict=False)])
    space = Space(metres, middle(vertices, triangles))
    things, numbers = _things(marks, parts, space)
    loose = np.repeat([not len(part.triangles) for part in parts], np.diff(starts))
    owners = np.repeat(numbers, [len(part.triangles) for part in parts])
    return Geometry(vertices - space.origin, triangles, things, owners, np.flatnonzero(loose)), space


def _things(marks: Marks, parts: list[MeshPart], space: Space) -> tuple[tuple[Thing, ...], list[int]]:
    """One for each object, and one more for each other mark within an instanced collection; and each part's."""
    numbers = {key: number for number, key in enumerate(marks.items())}
    owners = [numbers.setdefault((part.owner, part.mark), len(numbers)) for part in parts]
    things = []
    for obj, mark in numbers:
        whole = mark == marks[obj]
        parent = obj.parent if whole else obj
        things.append(
            Thing(
                name=obj.name if whole else f"{obj.name} ({mark})",
                matrix=space.from_world @ np.array(obj.matrix_world),
                parent=numbers[parent, marks[parent]] if parent in marks else -1,
                mark=None if mark in (AUTOMATIC, IGNORE) else cast(Mark, mark),
                movable=whole and is_movable(obj) and moves_as_one(obj),
                behaviors=stored_text(obj) if whole else "",
            )
        )
    return tuple(things), owners


def _rendered(collection: bpy.types.Collection) -> Iterator[bpy.types.Object]:
    if not collection.hide_render:
        yield from (obj for obj in collection.objects if not obj.hide_render)
        for child in collection.children:
            yield from _rendered(child)


def _instances(
    graph: bpy.types.Depsgraph, shown: Set[bpy.types.Object], marks: Marks
) -> Iterator[tuple[bpy.types.DepsgraphObjectInstance, bpy.types.Object, str]]:
    """Each mesh and point cloud, its owner and its mark. Curves, text and metaballs come as mesh instances."""
    inner_marks = cache(marks_within)
    for instance in graph.object_instances:
        source = instance.object
        owner = (instance.parent or source).original
        if source.type not in ("MESH", "POINTCLOUD") or owner not in shown or not instance.show_self:
            continue
        mark = marks[owner]
        if owner.instance_type == "COLLECTION":
            if mark == AUTOMATIC:
                mark = inner_marks(owner.instance_collection).get(source.original, AUTOMATIC)
            # A collection's instance leaves out what is hidden in it; geometry nodes instance hidden objects too.
            if source.original.hide_render and mark == AUTOMATIC:
                continue
        if mark != IGNORE:
            yield instance, owner, mark


def parts_of(graph: bpy.types.Depsgraph, shown: Set[bpy.types.Object], marks: Marks) -> Iterator[MeshPart]:
    """The shapes that some objects put into the scene. `marks` is from `marks_within`."""
    shapes: dict[int, tuple[Floats, Ints]] = {}  # each is read once, however often it is instanced
    for instance, owner, mark in _instances(graph, shown, marks):
        data = instance.object.data
        if data.as_pointer() not in shapes:
            shapes[data.as_pointer()] = _arrays(data)
        if len(shapes[data.as_pointer()][0]):
            yield MeshPart(owner, mark, np.array(instance.matrix_world), *shapes[data.as_pointer()])


def _zones(graph: bpy.types.Depsgraph, marks: Marks, read: Set[bpy.types.Object]) -> Iterator[MeshPart]:
    """The boxes of what is marked Keep Out and gave no mesh: an empty, or something hidden."""
    for obj, mark in marks.items():
        if mark == "keep_out" and obj not in read and obj.name in graph.view_layer.objects:
            if obj.type == "MESH":
                corners = np.array(obj.bound_box)
            elif obj.type == "EMPTY" and not obj.children:
                corners = _UNIT_BOX * obj.empty_display_size
            else:
                continue
            triangles = np.concatenate([_BOX[:, :3], _BOX[:, [0, 2, 3]]])
            yield MeshPart(obj, mark, np.array(world_matrix(obj, graph)), corners, triangles)


def _check_size(graph: bpy.types.Depsgraph, shown: Set[bpy.types.Object], marks: Marks) -> None:
    """Count before copying anything, so that a forest is refused at once. A point counts as a triangle."""
    total = 0
    for instance, owner, _ in _instances(graph, shown, marks):
        data = instance.object.data
        if isinstance(data, bpy.types.Mesh):
            total += len(data.loops) - 2 * len(data.polygons) or len(data.vertices)
        else:
            total += len(data.points)
        if total > MAX_TRIANGLES:
            raise PopulateError(
                f'The scene passes the limit of {MAX_TRIANGLES:,} triangles at "{owner.name}". '
                "Hide detail that nobody comes near, or lower the viewport's subdivision levels."
            )


def _arrays(data: bpy.types.Mesh | bpy.types.PointCloud) -> tuple[Floats, Ints]:
    """A wire, such as a curve without a bevel, gives nothing: it does not render, and it is no scan."""
    triangles = np.empty((len(getattr(data, "loop_triangles", ())), 3), np.int32)
    if len(triangles):
        data.loop_triangles.foreach_get("vertices", triangles.ravel())
    elif len(getattr(data, "edges", ())) or "position" not in data.attributes:
        return np.zeros((0, 3)), triangles
    positions = data.attributes["position"].data
    vertices = np.empty((len(positions), 3), np.float32)
    positions.foreach_get("vector", vertices.ravel())
    return vertices, triangles
