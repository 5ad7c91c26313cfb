"""Where the baked people are over time, and what stands around them."""

from dataclasses import dataclass
from functools import cached_property

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

from ...core.errors import PopulateError
from ...core.numeric import UP, Bools, Floats, Ints, ease, length, unit
from ..data import stored_traces
from ..read.scene_geometry import read_geometry
from ..record import result
from ..rigs.armatures import attached
from ..space import Space

INTERVAL = 0.5  # seconds between samples
MOST_SAMPLES = 120
CROWN = 0.15  # metres from the highest joint to the top of the head
COMPANY = (3.0, 2.0)  # metres over which two people come to be together
LONER = 0.25  # the interest of somebody who stays still and alone
TOP, MIDDLE, BOTTOM = range(3)


@dataclass(frozen=True, eq=False)
class Whereabouts:
    """In the solver's space."""

    frames: Ints  # (T,) of the scene
    points: Floats  # (T, P, 3, 3) each person's TOP, MIDDLE and BOTTOM
    facing: Floats  # (T, P, 3) level; zero where a rig does not tell
    present: Bools  # (T, P) false before somebody enters and after they leave
    space: Space
    scenery: BVHTree

    @cached_property
    def interest(self) -> Floats:
        """(T, P) summing to one at each time: most for those who are on the move or in company."""
        places = self.points[:, :, MIDDLE]
        moving = ease(length(np.diff(places, axis=0, append=places[-1:])), 0.05, 0.2)
        gaps = length(places[:, :, None] - places[:, None]) + COMPANY[0] * np.eye(places.shape[1])
        interest = self.present * (LONER + np.maximum(moving, ease(gaps.min(-1), *COMPANY)))
        return interest / np.maximum(interest.sum(1, keepdims=True), LONER)

    def free(self, start: Floats, direction: Floats, reach: float) -> float:
        """How far one can see from a point along a unit vector, up to `reach`."""
        distance = self.scenery.ray_cast(start.tolist(), direction.tolist(), reach)[3]
        return reach if distance is None else distance

    def haunts(self, spacing: float) -> Floats:
        """(N, 3, 3) people's points, thinned so that every place where anybody comes is within `spacing` of one."""
        left, kept = self.points.reshape(-1, 3, 3), []
        while len(left):
            kept.append(left[0])
            left = left[length(left[:, MIDDLE] - left[0, MIDDLE]) > spacing]
        return np.array(kept)

    def to_world(self, points: Floats) -> Floats:
        return (points + self.space.origin) / self.space.metres


def read_action(scene: bpy.types.Scene) -> Whereabouts:
    rigs = [baked.rig for baked in stored_traces.recall(scene).values()]
    if not rigs:
        raise PopulateError("The scene has no baked people to film. Populate it first.")
    bodies = [[obj for obj in attached(rig) if obj.type == "MESH"] for rig in rigs]
    people = result.objects(scene).union(*map(attached, rigs))
    geometry, space = read_geometry(bpy.context.evaluated_depsgraph_get(), people)
    zones = [index for index, thing in enumerate(geometry.things) if thing.mark == "keep_out"]
    scenery = BVHTree.FromPolygons(geometry.vertices.tolist(), geometry.triangles[~geometry.owned_by(zones)].tolist())

    span = scene.frame_end - scene.frame_start
    count = min(2 + int(span * scene.render.fps_base / scene.render.fps / INTERVAL), MOST_SAMPLES, span + 1)
    frames = np.linspace(scene.frame_start, scene.frame_end, count).round().astype(int)
    current, subframe, samples, present = scene.frame_current, scene.frame_subframe, [], []
    try:
        for frame in frames.tolist():
            scene.frame_set(frame)
            samples.append([_sample(rig, space) for rig in rigs])
            present.append([not meshes or not all(mesh.hide_render for mesh in meshes) for meshes in bodies])
    finally:
        scene.frame_set(current, subframe=subframe)
    rows = np.array(samples)
    return Whereabouts(frames, rows[:, :, :3], rows[:, :, 3], np.array(present), space, scenery)


def _sample(rig: bpy.types.Object, space: Space) -> Floats:
    """(4, 3) the three points and the facing. The points need no bone names, so any rig will do."""
    matrix, bones = space.from_world @ np.array(rig.matrix_world), rig.pose.bones
    heads = [bone.head for bone in bones if bone.bone.use_deform] or [bone.head for bone in bones]
    joints = np.array(heads) @ matrix[:3, :3].T + matrix[:3, 3]
    top, bottom = joints[joints[:, 2].argmax()] + CROWN * UP, joints[joints[:, 2].argmin()]
    facing = np.zeros(3)
    if "left_hip" in bones and "right_hip" in bones:
        facing = unit(np.cross(matrix[:3, :3] @ np.array(bones["left_hip"].head - bones["right_hip"].head), UP))
    return np.array([top, (joints.min(0) + joints.max(0)) / 2, bottom, facing])
