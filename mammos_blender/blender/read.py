"""The scene's evaluated geometry as plain arrays."""

from collections.abc import Iterator, Set

import bpy
import numpy as np

from ..errors import PopulateError
from ..numeric import Floats, Ints
from ..scene.types import Geometry, Thing
from .space import Space, middle

MAX_TRIANGLES = 10_000_000


def read_geometry(graph: bpy.types.Depsgraph, ignored: Set[bpy.types.Object]) -> tuple[Geometry, Space]:
    """Every mesh that shows in both the viewport and the render, apart from `ignored` and what those instance."""
    shown = set(_rendered(graph.scene.collection)) - ignored
    _check_size(graph, shown)
    metres = graph.scene.unit_settings.scale_length
    numbers = {obj: number for number, obj in enumerate(graph.scene.objects)}
    meshes: dict[int, tuple[Floats, Ints]] = {}  # each is read once, however often it is instanced
    all_vertices, all_triangles, all_owners, count = [], [], [], 0
    for instance, owner in _instances(graph, shown):
        mesh = instance.object.data
        if mesh.as_pointer() not in meshes:
            meshes[mesh.as_pointer()] = _arrays(mesh)
        vertices, triangles = meshes[mesh.as_pointer()]
        matrix = np.array(instance.matrix_world, np.float64) * metres
        if not (np.isfinite(matrix).all() and np.isfinite(vertices).all()):
            raise PopulateError(f'"{owner.name}" has coordinates that are not numbers. Repair it, or hide it.')
        all_vertices.append(vertices @ matrix[:3, :3].T + matrix[:3, 3])
        all_triangles.append(triangles + count)
        all_owners.append(np.full(len(triangles), numbers[owner], np.int32))
        count += len(vertices)
    if not count:
        raise PopulateError(
            "The scene has no visible geometry. Add a floor, or show it in the viewport and the render."
        )
    vertices, triangles = np.concatenate(all_vertices), np.concatenate(all_triangles)
    space = Space(metres, middle(vertices, triangles))
    things = tuple(
        Thing(obj.name, space.from_world @ np.array(obj.matrix_world), numbers.get(obj.parent, -1), None, _movable(obj))
        for obj in numbers
    )
    return Geometry(vertices - space.origin, triangles, things, np.concatenate(all_owners)), space


def _movable(obj: bpy.types.Object) -> bool:
    return obj.is_editable and not (obj.animation_data or obj.constraints or obj.rigid_body)


def _rendered(collection: bpy.types.Collection) -> Iterator[bpy.types.Object]:
    if not collection.hide_render:
        yield from (obj for obj in collection.objects if not obj.hide_render)
        for child in collection.children:
            yield from _rendered(child)


def _instances(
    graph: bpy.types.Depsgraph, shown: Set[bpy.types.Object]
) -> Iterator[tuple[bpy.types.DepsgraphObjectInstance, bpy.types.Object]]:
    """Each mesh with the scene's object that put it there. Curves, text and metaballs come as mesh instances."""
    for instance in graph.object_instances:
        source = instance.object
        owner = (instance.parent or source).original
        if source.type != "MESH" or owner not in shown or not instance.show_self:
            continue
        # A collection's instance leaves out what is hidden in it; geometry nodes instance hidden objects too.
        if not (owner.instance_type == "COLLECTION" and source.original.hide_render):
            yield instance, owner


def _check_size(graph: bpy.types.Depsgraph, shown: Set[bpy.types.Object]) -> None:
    """Count before copying anything, so that a forest is refused at once. A mesh without faces counts its points."""
    total = 0
    for instance, owner in _instances(graph, shown):
        mesh = instance.object.data
        total += len(mesh.loops) - 2 * len(mesh.polygons) or len(mesh.vertices)
        if total > MAX_TRIANGLES:
            raise PopulateError(
                f'The scene passes the limit of {MAX_TRIANGLES:,} triangles at "{owner.name}". '
                "Hide detail that nobody comes near, or lower the viewport's subdivision levels."
            )


def _arrays(mesh: bpy.types.Mesh) -> tuple[Floats, Ints]:
    vertices = np.empty((len(mesh.vertices), 3), np.float32)
    triangles = np.empty((len(mesh.loop_triangles), 3), np.int32)
    mesh.vertices.foreach_get("co", vertices.ravel())
    mesh.loop_triangles.foreach_get("vertices", triangles.ravel())
    return vertices, triangles
