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
from ..data.marks import AUTOMATIC, IGNORE, marks_in_set, marks_within
from ..data.object_names import objects_by_name
from ..data.placement import world_matrix
from ..data.stored_behaviors import leaves_of, moves_as_one, stored_text
from ..record.borrowed_keys import is_movable
from ..record.cuts import can_be_cut
from ..space import Space, middle
from .visibility import as_rendered, renderable

MAX_TRIANGLES = 10_000_000
CHAIR = 1.5  # metres; an instanced object that is smaller is moved whole or not at all
_BOX = np.array([[0, 1, 2, 3], [4, 5, 6, 7], [0, 1, 5, 4], [3, 2, 6, 7], [0, 3, 7, 4], [1, 2, 6, 5]])  # of `bound_box`
_UNIT_BOX = np.array([(x, y, z) for x in (-1, 1) for y, z in ((-1, -1), (-1, 1), (1, 1), (1, -1))], float)

Marks = dict[bpy.types.Object, str]


@dataclass(frozen=True, eq=False)
class MeshPart:
    owner: bpy.types.Object  # the scene's object that put it there
    source: bpy.types.Object  # that whose shape it is
    mark: str
    matrix: Floats  # (4, 4) to the world
    vertices: Floats  # (V, 3)
    triangles: Ints  # (F, 3); none for a point cloud


def read_geometry(graph: bpy.types.Depsgraph, ignored: Set[bpy.types.Object]) -> tuple[Geometry, Space]:
    """All that will render, apart from `ignored` and what those instance."""
    with as_rendered(graph.view_layer, ignored):
        graph.update()
        return _read(graph, ignored)


class NothingToRead(PopulateError):
    def __init__(self) -> None:
        super().__init__("The scene has no visible geometry. Add a floor, or enable it in renders.")


def _read(graph: bpy.types.Depsgraph, ignored: Set[bpy.types.Object]) -> tuple[Geometry, Space]:
    marks, rendered = marks_in_set(graph.scene), renderable(graph.scene)
    # What is marked may be a stand-in that is kept out of the render.
    shown = {obj for obj in marks if marks[obj] != AUTOMATIC or (obj in rendered and not obj.hide_render)} - ignored
    _check_size(graph, shown, marks)
    parts = list(parts_of(graph, shown, marks))
    if not any(len(part.vertices) for part in parts):
        raise NothingToRead
    parts += _zones(graph, marks, {part.owner for part in parts} | ignored)
    metres = graph.scene.unit_settings.scale_length
    placed = [metres * (part.vertices @ part.matrix[:3, :3].T + part.matrix[:3, 3]) for part in parts]
    for part, points in zip(parts, placed, strict=True):
        if not np.isfinite(points).all():
            raise PopulateError(
                f'"{part.owner.name}" has coordinates that are not numbers. Repair it, or mark it Ignore.'
            )
    starts = np.cumsum([0, *map(len, placed)])
    vertices = np.concatenate(placed)
    triangles = np.concatenate([part.triangles + start for part, start in zip(parts, starts, strict=False)])
    space = Space(metres, middle(vertices, triangles))
    things, numbers = _things(graph.scene, marks, parts, space)
    loose = np.repeat([not len(part.triangles) for part in parts], np.diff(starts))
    owners = np.repeat(numbers, [len(part.triangles) for part in parts])
    return Geometry(vertices - space.origin, triangles, things, owners, np.flatnonzero(loose)), space


def _things(
    scene: bpy.types.Scene, marks: Marks, parts: list[MeshPart], space: Space
) -> tuple[tuple[Thing, ...], list[int]]:
    """One for each object, and one more for each door and each other mark within an instance; and each part's."""
    names, own = {obj: name for name, obj in objects_by_name(scene).items()}, set(scene.objects)
    numbers: dict[tuple, int] = {(obj, mark, None): number for number, (obj, mark) in enumerate(marks.items())}
    leaves = cache(leaves_of)
    keys = ((part.owner, part.mark, leaves(part.owner).get(part.source)) for part in parts)
    owners = [numbers.setdefault(key, len(numbers)) for key in keys]
    things, multiplied = [], {part.owner for part in parts if _is_multiplied(part, space.metres)}
    for obj, mark, leaf in numbers:
        whole = mark == marks[obj] and not leaf
        parent = obj.parent if whole else obj
        inner, behaviors = leaf or (mark, stored_text(obj) if whole else "")
        things.append(
            Thing(
                name=names[obj] if whole else f"{names[obj]} ({inner})",
                matrix=space.from_world @ np.array(obj.matrix_world),
                parent=numbers[parent, marks[parent], None] if parent in marks else -1,
                mark=None if mark in (AUTOMATIC, IGNORE) else cast(Mark, mark),
                movable=whole and obj in own and is_movable(obj) and moves_as_one(obj),
                behaviors=behaviors,
                divisible=whole and obj in own and obj not in multiplied and not behaviors and can_be_cut(obj),
            )
        )
    return tuple(things), owners


def _is_multiplied(part: MeshPart, metres: float) -> bool:
    """Whether what shows is not the object's own faces, each in one place."""
    source, kinds = part.source, {each.type for each in part.source.modifiers if each.show_viewport}
    generated = source.type != "MESH" or ("NODES" in kinds and len(source.data.vertices) != len(part.vertices))
    if not (generated or kinds & {"ARRAY", "MIRROR", "SCREW"}):
        return source != part.owner and part.owner.instance_type != "COLLECTION"
    return source == part.owner or bool(metres * np.ptp(part.vertices @ part.matrix[:3, :3].T, axis=0).max() > CHAIR)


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
        if not instance.is_instance and owner.parent and owner.parent.instance_type in ("VERTS", "FACES"):
            continue  # only its copies render
        mark = marks[owner]
        if owner.instance_type == "COLLECTION":
            if mark == AUTOMATIC:
                mark = inner_marks(owner.instance_collection).get(source.original, AUTOMATIC)
            # `as_rendered` has hidden the rest of what does not render, but this may come and go.
            if source.original.hide_render and source.original.animation_data and mark == AUTOMATIC:
                continue
        if mark != IGNORE:
            yield instance, owner, mark


def parts_of(graph: bpy.types.Depsgraph, shown: Set[bpy.types.Object], marks: Marks) -> Iterator[MeshPart]:
    """The shapes that some objects put into the scene. `marks` is from `marks_in_set`."""
    shapes: dict[int, tuple[Floats, Ints]] = {}  # each is read once, however often it is instanced
    for instance, owner, mark in _instances(graph, shown, marks):
        data = instance.object.data
        if data.as_pointer() not in shapes:
            shapes[data.as_pointer()] = _arrays(data)
        if len(shapes[data.as_pointer()][0]):
            yield MeshPart(
                owner, instance.object.original, mark, np.array(instance.matrix_world), *shapes[data.as_pointer()]
            )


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
            yield MeshPart(obj, obj, mark, np.array(world_matrix(obj, graph.view_layer)), corners, triangles)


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
                "Mark detail that nobody comes near Ignore, or lower the viewport's subdivision levels."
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
