"""An action as a motion for the style tools, whatever its rig's size and frame rate, and such a motion as an action."""

from dataclasses import dataclass

import bpy
import numpy as np

from ...body.kinematics import Pose
from ...body.rigs.humanoid import Humanoid
from ...core.errors import PopulateError
from ...core.numeric import FPS, Floats
from ..bake import tweak_layer
from ..bake.keyframes import assign, curves_of, slot_of
from ..clock import Clock
from .posing import write_pose
from .rig_reading import read_pose, recognise

LONGEST = 3600  # seconds that are read
SPARSE = 3.0  # frames between keys, at the solver's rate, from which they are poses that someone chose


@dataclass(frozen=True, eq=False)
class Clip:
    """At the solver's frame rate, and scaled to an adult's size, which is what its measures of contact assume."""

    rig: bpy.types.Object
    humanoid: Humanoid
    name: str
    clock: Clock
    pose: Pose
    keys: Floats | None = None  # the key poses' frames in `pose`; None if nearly every frame has a key

    @property
    def rest(self) -> Floats:
        return self.humanoid.rest / self.humanoid.size


def scene_fps() -> float:
    return bpy.context.scene.render.fps / bpy.context.scene.render.fps_base


def action_of(rig: bpy.types.Object) -> bpy.types.Action:
    """The baked one, under any tweaks; or its active action; or else that of its only strip."""
    if baked := tweak_layer.motion_of(rig):
        return baked
    if animation := rig.animation_data:
        strips = [strip for track in animation.nla_tracks if not track.mute for strip in track.strips if strip.action]
        if action := animation.action or (strips[0].action if len(strips) == 1 else None):
            return action
    raise PopulateError(f'"{rig.name}" has no action. Choose one for it in the Action Editor.')


def _key_frames(rig: bpy.types.Object, action: bpy.types.Action) -> Floats:
    playing = rig.animation_data and rig.animation_data.action == action
    curves, found = curves_of(action, slot_of(rig.animation_data) if playing else None), []
    paths = tuple(f"{bone.path_from_id()}." for bone in rig.pose.bones)
    if not any(curve.data_path.startswith(paths) for curve in curves):
        raise PopulateError(f'The action "{action.name}" moves no bone of "{rig.name}". Choose the rig that it is for.')
    for curve in curves:
        points = np.empty(2 * len(curve.keyframe_points), np.float32)
        curve.keyframe_points.foreach_get("co", points)
        found.append(points[::2])
    return np.unique(np.concatenate(found).astype(float).round(2))


def read_clip(
    rig: bpy.types.Object, action: bpy.types.Action | None = None, span: tuple[int, int] | None = None
) -> Clip:
    """The action's frame range, or the scene frames of `span`."""
    humanoid, fps = recognise(rig), scene_fps()
    action = action or action_of(rig)
    keys = _key_frames(rig, action)
    first, last = span or action.frame_range
    first = round(first)
    if not 0 < last - first <= LONGEST * fps:
        fault = "is too short" if last <= first else f"lasts over {LONGEST} s"
        raise PopulateError(f'"{action.name}" from frame {first} to {last:g} {fault}. Give it another frame range.')
    count = max(round((last - first) / fps * FPS), 1)
    pose = read_pose(rig, humanoid, first + np.arange(count + 1) * fps / FPS, action)
    keys = np.unique([0, *np.round((keys[(keys > first) & (keys < last)] - first) / fps * FPS), count]).astype(float)
    sparse = count / (len(keys) - 1) >= SPARSE
    pose = Pose(pose.pelvis / humanoid.size, pose.rotations)
    return Clip(rig, humanoid, action.name, Clock(first, fps), pose, keys if sparse else None)


def read_stance(rig: bpy.types.Object, name: str) -> Clip:
    """The one frame that the rig is in now."""
    humanoid, scene = recognise(rig), bpy.context.scene
    pose = read_pose(rig, humanoid, [scene.frame_current])
    return Clip(
        rig, humanoid, name, Clock(scene.frame_start, scene_fps()), Pose(pose.pelvis / humanoid.size, pose.rotations)
    )


def write_clip(clip: Clip, pose: Pose, suffix: str) -> bpy.types.Action:
    """Give the rig a new action. The one that it had stays in the file."""
    pose, rig = Pose(pose.pelvis * clip.humanoid.size, pose.rotations), clip.rig
    frames = clip.clock.frames(len(pose))
    action = write_pose(rig, clip.humanoid, clip.clock.resample_pose(pose), frames, f"{clip.name}.{suffix}")
    baked = tweak_layer.motion_of(rig)
    if (source := baked or (rig.animation_data and rig.animation_data.action)) and source.is_editable:
        source.use_fake_user = True
    if baked:  # it takes the baked one's place, under the artist's tweaks
        tweak_layer.put_on(rig, action)
    else:
        assign(rig, action)
    return action
