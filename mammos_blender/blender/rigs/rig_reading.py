"""Recognising a humanoid armature, and reading its animation as a Pose. `posing` goes the other way."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count

import bpy
import numpy as np

from ...body.kinematics import Pose
from ...body.rigs.bonemap import BoneMap, Bones, check_map, guess_map
from ...body.rigs.humanoid import Humanoid, humanoid_of
from ...body.rigs.rigify import is_rigify, rigify_maps
from ...core.errors import PopulateError
from ...core.numeric import Floats
from ..bake.keyframes import assign, slot_of
from ..space import Space
from .armatures import bones_of, stored_map, world_matrix

_EVEN = 1e-3  # the share by which the scale may differ between axes


def recognise(rig: bpy.types.Object, space: Space | None = None) -> Humanoid:
    """Or raise PopulateError, saying why not."""
    if rig.type != "ARMATURE":
        raise PopulateError(f'"{rig.name}" is not an armature. Choose the armature that moves the character.')
    matrix = (space or world_space()).from_world[:3, :3] @ world_matrix(rig)[:3, :3]
    scales = np.linalg.svd(matrix, compute_uv=False)
    if not np.linalg.det(matrix) > 0 or np.ptp(scales) > _EVEN * scales[0]:
        raise PopulateError(f'"{rig.name}" is mirrored or unevenly scaled. Apply its scale (Object > Apply > Scale).')
    bones = bones_of(rig)
    try:
        shown = _shown(rig, bones)
        check_map(bones, shown)
        return humanoid_of(bones, shown, float(scales.mean()))
    except PopulateError as error:
        cure = "Select it and fill in the Bone Map in the MAMMOS sidebar tab"
        raise PopulateError(f'The armature "{rig.name}" {error}. {cure}.') from error


def world_space() -> Space:
    """The current scene's world, in metres."""
    return Space(bpy.context.scene.unit_settings.scale_length, np.zeros(3))


def read_pose(
    rig: bpy.types.Object,
    humanoid: Humanoid,
    frames: Iterable[float],
    action: bpy.types.Action | None = None,
    space: Space | None = None,
) -> Pose:
    """What the armature does on these frames, constraints and all: by itself, or playing only `action`."""
    return humanoid.pose_of(read_bones(rig, [*humanoid.shown.values()], frames, action, space))


def read_bones(
    rig: bpy.types.Object,
    names: list[str],
    frames: Iterable[float],
    action: bpy.types.Action | None = None,
    space: Space | None = None,
) -> dict[str, Floats]:
    """(T, 4, 4) for each bone named."""
    from_world, matrices = (space or world_space()).from_world, []
    with _double(rig) as (scene, double):
        if action:
            playing = rig.animation_data and rig.animation_data.action == action
            assign(double, action, slot_of(rig.animation_data) if playing else None)
            animation = double.animation_data
            animation.use_nla, animation.action_blend_type, animation.action_influence = False, "REPLACE", 1
        for frame in frames:
            scene.frame_set(int(frame // 1), subframe=float(frame % 1))
            posed = double.evaluated_get(scene.view_layers[0].depsgraph)
            bones = posed.pose.bones
            columns, rows = np.empty((len(bones), 4, 4), np.float32), dict(zip(bones.keys(), count(), strict=False))
            bones.foreach_get("matrix", columns.ravel())
            named = columns[[rows[name] for name in names]].swapaxes(1, 2)
            matrices.append(from_world @ np.array(posed.matrix_world) @ named)
    return dict(zip(names, np.array(matrices).swapaxes(0, 1), strict=True))


def _shown(rig: bpy.types.Object, bones: Bones) -> BoneMap:
    return rigify_maps(bones)[0] if is_rigify(bones) else stored_map(rig) or guess_map(bones)


@contextmanager
def _double(rig: bpy.types.Object) -> Iterator[tuple[bpy.types.Scene, bpy.types.Object]]:
    """A copy in a scene of its own plays without its meshes or the scenery, and leaves the artist's frame and pose."""
    scene, double = bpy.data.scenes.new("Reading"), rig.copy()
    armature = double.data = rig.data.copy()
    try:
        armature.pose_position, double.hide_viewport = "POSE", False
        if double.animation_data:
            double.animation_data.use_tweak_mode = False
        scene.collection.objects.link(double)
        yield scene, double
    finally:
        bpy.data.batch_remove([scene, double, armature])
