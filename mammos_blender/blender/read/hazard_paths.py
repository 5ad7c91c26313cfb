"""Where hazards and platforms are in every frame. They move too fast for the occasional looks of `movers`."""

import bpy
import numpy as np

from ...cast.events import HazardPath
from ...cast.types import Cast
from ...core.errors import PopulateError
from ...core.numeric import FPS, Floats, length
from ...job.shot_constraints import ShotConstraints
from ..data.marks import marks_in_set
from ..data.object_names import objects_by_name
from ..data.stored_events import check_named
from ..space import Space
from .scene_geometry import parts_of

MOST_BALLS = 8  # along a long object
TURNED = 0.01  # between a platform's rotation matrices


def unplanned(scene: bpy.types.Scene, cast: Cast) -> tuple[set[bpy.types.Object], set[bpy.types.Object]]:
    """The hazards and the platforms, with their children."""
    check_named(scene, cast.events)
    named = objects_by_name(scene)
    hazards, platforms = (
        {obj for name in names for obj in (named[name], *named[name].children_recursive)}
        for names in ([hazard.object for hazard in cast.events.hazards], cast.events.platforms)
    )
    return hazards, platforms


def read_flights(
    scene: bpy.types.Scene, cast: Cast, constraints: ShotConstraints, space: Space
) -> dict[str, HazardPath]:
    """Call it while `scrubbing`."""
    names, named = [*(each.object for each in cast.events.hazards), *cast.events.platforms], objects_by_name(scene)
    objects = [named[name] for name in names]
    if not objects:
        return {}
    balls, matrices = [_balls(obj, space) for obj in objects], []
    for frame in constraints.start + np.arange(int(constraints.horizon) + 1) * constraints.fps / FPS:
        scene.frame_set(int(frame // 1), subframe=frame % 1)
        matrices.append([np.array(obj.matrix_world) for obj in objects])
    flights = {}
    for name, (centres, radii), track in zip(names, balls, np.array(matrices).swapaxes(0, 1), strict=True):
        if np.ptp(track, axis=0).max() < 1e-6:
            raise PopulateError(f'"{name}" is a hazard or a platform, and does not move. Animate it, or unmark it.')
        if (
            name in cast.events.platforms
            and np.ptp(track[:, :3, :3], axis=0).max() > TURNED * np.abs(track[0, :3, :3]).max()
        ):
            raise PopulateError(f'The platform "{name}" turns or changes size. Key its location only.')
        flights[name] = HazardPath((centres @ (space.from_world @ track).swapaxes(1, 2))[..., :3], radii)
    return flights


def _balls(obj: bpy.types.Object, space: Space) -> tuple[Floats, Floats]:
    """Centres (K, 4) in its own space and radii (K,) in metres: one ball, or a row along something long."""
    graph = bpy.context.evaluated_depsgraph_get()
    parts = parts_of(graph, {obj, *obj.children_recursive}, marks_in_set(graph.scene))
    points = [part.vertices @ part.matrix[:3, :3].T + part.matrix[:3, 3] for part in parts]
    if not points or not obj.matrix_world.determinant():
        raise PopulateError(f'"{obj.name}" is a hazard or a platform, and has no visible shape. Show it, or unmark it.')
    placed = np.concatenate(points)
    axes = np.array(obj.matrix_world.to_quaternion().to_matrix())
    low, high = (placed @ axes).min(0), (placed @ axes).max(0)
    long, sizes = (high - low).argmax(), np.sort(high - low)
    count = int(np.clip(round(1.3 * sizes[2] / max(sizes[1], 1e-6) - 0.4), 1, MOST_BALLS))
    centres = np.tile((low + high) / 2, (count, 1))
    centres[:, long] = np.linspace(low[long], high[long], 2 * count + 1)[1::2]
    radius = length(placed[:, None] - centres @ axes.T).min(1).max() * space.metres
    own = np.column_stack([centres @ axes.T, np.ones(count)]) @ np.array(obj.matrix_world.inverted()).T
    return own, np.full(count, radius)
