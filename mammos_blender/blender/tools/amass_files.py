"""An armature's animation to and from AMASS-style .npz files."""

import json
from pathlib import Path

import bpy
import numpy as np

from ...body.figure.amass import USUAL_PELVIS, Sequence, read_sequence, sequence_of, write_sequence
from ...body.figure.clothed import figure_of
from ...body.figure.looks import draw_looks
from ...body.figure.smplx_figure import shaped_figure
from ...body.figure.smplx_model import model_file
from ...body.rigs.humanoid import Humanoid
from ...body.skeleton import JOINTS
from ...cast.appearance import Appearance
from ...core.numeric import Floats
from ...core.outputs import check_outputs, written_whole
from ...job.report import Report
from ..bake.figure_objects import SMPLX
from ..bake.keyframes import assign
from ..bake.roles import bake_figure
from ..clock import Clock
from ..data.body_settings import key_tolerance
from ..read.players import smplx_path
from ..rigs.posing import write_pose
from ..rigs.rig_reading import read_pose, recognise, world_space

_T_POSE = np.tile(np.eye(3), (len(JOINTS), 1, 1))  # stands in for SMPL-X's rest pose where no model gives it


def export_motion(rig: bpy.types.Object, path: Path, fps: float) -> None:
    """What the armature does over the scene's frame range, with hand edits and tweaks."""
    check_outputs([path], [])
    sequence = _played(rig, fps)
    with written_whole([path]) as drafts:
        write_sequence(drafts[path], sequence)


def export_people(report: Report, paths: list[Path]) -> None:
    """A file for each person, with a row for each of the scene's frames, so that the report's frames hold for it."""
    for person, path in zip(report.people, paths, strict=True):
        write_sequence(path, _played(bpy.context.scene.objects[person.armature], report.fps))


def _played(rig: bpy.types.Object, fps: float) -> Sequence:
    scene, humanoid = bpy.context.scene, recognise(rig)
    frames = np.arange(scene.frame_start, scene.frame_end + 1e-6, _fps(scene) / fps)
    return sequence_of(read_pose(rig, humanoid, frames), fps, *_body(rig, humanoid))


def import_person(path: Path) -> bpy.types.Object:
    """A new person, who is the artist's own: the file's SMPL-X body if the scene names a model, or else a made one."""
    scene, sequence = bpy.context.scene, read_sequence(path)
    sex = None if sequence.gender == "neutral" else sequence.gender
    looks = draw_looks(np.random.default_rng(scene.mammos.seed), Appearance(sex=sex))
    if model := smplx_path(scene):
        betas = np.trim_zeros(sequence.betas, "b")
        figure = shaped_figure(*model_file(model, sequence.gender), betas, looks)
    else:
        figure = figure_of(looks)
    rest = (figure.bind.orientations, figure.smplx.pelvis) if figure.smplx else (_T_POSE, USUAL_PELVIS)
    motion, clock = sequence.pose(*rest), Clock(scene.frame_start, _fps(scene), sequence.fps)
    return bake_figure(scene, path.stem, figure, motion, np.zeros(len(motion)), world_space(), clock)


def import_action(rig: bpy.types.Object, path: Path) -> None:
    """Play the file on any humanoid armature. The action that it had is kept in the file."""
    scene, sequence, humanoid = bpy.context.scene, read_sequence(path), recognise(rig)
    motion, clock = sequence.pose(*_body(rig, humanoid)[:2]), Clock(scene.frame_start, _fps(scene), sequence.fps)
    pose, frames = clock.resample_pose(motion), clock.frames(len(motion))
    action = write_pose(rig, humanoid, pose, frames, path.stem, tolerance=key_tolerance(scene))
    animation = rig.animation_data_create()
    if animation.action:
        animation.action.use_fake_user = True
    assign(rig, action)
    animation.action_blend_type = "REPLACE"


def _fps(scene: bpy.types.Scene) -> float:
    return scene.render.fps / scene.render.fps_base


def _body(rig: bpy.types.Object, humanoid: Humanoid) -> tuple[Floats, Floats, Floats, str]:
    """The rest orientations, rest pelvis, betas and gender of the SMPL-X body that stands for this armature."""
    if SMPLX not in rig.data:
        return _T_POSE, USUAL_PELVIS, np.zeros(0), "neutral"
    shape = json.loads(rig.data[SMPLX])
    return humanoid.bind.orientations, np.array(shape["pelvis"]), np.array(shape["betas"]), shape["gender"]
