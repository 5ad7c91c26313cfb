"""The objects that a cast names to be faced, looked at or filmed by, as plain points and matrices."""

from collections.abc import Set
from dataclasses import replace

import bpy
import numpy as np

from ...cast.action_table import ACTIONS
from ...cast.types import Person, Point, Step
from ...core.errors import PopulateError, StepError
from ...core.numeric import Floats
from ...job.shot_constraints import Lens, ShotConstraints
from ..data.marks import marks_in_set
from ..data.object_names import object_named
from ..data.placement import is_plainly_placed, world_matrix
from ..space import Space
from .scene_geometry import parts_of

LOOKS, MOST_LOOKS = 4, 480  # at a moving camera: in each second, and in all


def aimed_at(graph: bpy.types.Depsgraph, person: Person, followed: Set[str]) -> Person:
    """With each target that is an object's name turned into a point, unless the look has to follow it."""

    def point(number: int, step: Step, target: Point | str | None) -> Point | None:
        if not isinstance(target, str):
            return target
        if (obj := object_named(graph.scene, target)) is None:
            problem = f'the scene has no object "{target}" to turn to'
            raise StepError(person.name, number, step.action, problem, "Check the name, in the Outliner's spelling")
        x, y, z = _middle(graph, obj).tolist()
        return x, y, z

    steps = []
    for number, step in enumerate(person.steps):
        look_at = step.look_at if step.look_at in followed else point(number, step, step.look_at)
        face = point(number, step, step.face)
        turns = ACTIONS[step.action].turns and not step.interaction and not step.look_is_timed
        if face is None and turns and not isinstance(look_at, str):
            face = look_at
        steps.append(replace(step, face=face, look_at=look_at))
    return replace(person, steps=tuple(steps))


def _middle(graph: bpy.types.Depsgraph, obj: bpy.types.Object) -> Floats:
    """Of its box, with its children; the origin of something without a surface."""
    parts = parts_of(graph, {obj, *obj.children_recursive}, marks_in_set(graph.scene))
    points = [part.vertices @ part.matrix[:3, :3].T + part.matrix[:3, 3] for part in parts]
    placed = np.concatenate(points or [[world_matrix(obj, graph.view_layer).translation]])
    return (placed.min(0) + placed.max(0)) / 2


def lens_of(graph: bpy.types.Depsgraph, name: str, space: Space) -> Lens:
    camera = object_named(graph.scene, name)
    if camera is None or camera.type != "CAMERA":
        raise PopulateError(f'The scene has no camera "{name}" to keep people in view of. Name one of its cameras.')
    if camera.data.type == "PANO":
        raise PopulateError(f'The camera "{name}" is panoramic. Choose another to keep people in view of, or none.')
    return _lens(graph, camera, space)


def filming_of(scene: bpy.types.Scene, clock: ShotConstraints, space: Space) -> tuple[Lens, ...]:
    """The active camera, whenever it has moved or cut. Call it while `scrubbing`."""
    cuts = {marker.frame: marker.camera for marker in scene.timeline_markers if marker.camera}
    cameras = {camera for camera in (scene.camera, *cuts.values()) if camera and camera.type == "CAMERA"}
    frames = {clock.start, *(frame for frame in cuts if frame > clock.start)}
    if any(not is_plainly_placed(camera) or camera.data.animation_data for camera in cameras):
        last = min(clock.scene_frame(clock.horizon), max(scene.frame_end, clock.scene_frame(clock.least)))
        frames |= {
            *range(clock.start, last + 1, max(round(clock.fps / LOOKS), (last - clock.start) // MOST_LOOKS, 1)),
            last,
        }
    active, lenses = scene.camera, list[Lens]()
    for frame in sorted(frames) if cameras else ():
        if len(frames) > 1:
            scene.frame_set(frame)
        if scene.camera in cameras:
            lens = _lens(bpy.context.evaluated_depsgraph_get(), scene.camera, space)
            if not (lenses and np.allclose(lens.projection, lenses[-1].projection)):
                lenses.append(replace(lens, first=clock.frame(frame)))
    if len(frames) > 1:
        scene.frame_set(clock.start)
        scene.camera = active
    return tuple(lenses)


def _lens(graph: bpy.types.Depsgraph, camera: bpy.types.Object, space: Space) -> Lens:
    render = graph.scene.render
    projection = camera.calc_matrix_camera(
        graph,
        x=render.resolution_x,
        y=render.resolution_y,
        scale_x=render.pixel_aspect_x,
        scale_y=render.pixel_aspect_y,
    )
    pose = world_matrix(camera, graph.view_layer).normalized()
    to_clip = np.array(projection) @ np.linalg.inv(space.from_world @ np.array(pose))
    return Lens(camera.name, to_clip, np.array(space.point(pose.translation)), -np.array(pose.col[2][:3]))
