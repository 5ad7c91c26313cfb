"""An armature's animation to and from AMASS-style .npz files."""

import json
import math
from pathlib import Path

import bpy
import numpy as np

from ...body.figure.amass import Sequence, read_sequence, sequence_of, write_sequence
from ...body.figure.clothed import figure_of
from ...body.figure.looks import draw_looks
from ...body.figure.smplx_builds import Build, build_of, fitted_build, guessed_build, modelled_build
from ...body.figure.smplx_figure import shaped_figure
from ...body.figure.smplx_model import Shape, model_file
from ...body.rigs.humanoid import Humanoid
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

_RATE = 30  # the SMPL-X add-on plays multiples of it
_HEIGHTS = (1.45, 2.05)  # metres, between which people are made
_HIPS_TO_CROWN = 1.9  # a made person's height, over that of their hips


def export_motion(rig: bpy.types.Object, path: Path, fps: float) -> None:
    """What the armature does over the scene's frame range, with hand edits and tweaks."""
    check_outputs([path], [])
    sequence = _played(rig, fps)
    with written_whole([path]) as drafts:
        write_sequence(drafts[path], sequence)


def export_people(report: Report, paths: list[Path]) -> None:
    """A file for each person, at the scene's rate if the SMPL-X add-on can play that, or else the next that it can."""
    for person, path in zip(report.people, paths, strict=True):
        rig = bpy.context.scene.objects[person.armature]
        write_sequence(path, _played(rig, _RATE * math.ceil(report.fps / _RATE)))


def _played(rig: bpy.types.Object, fps: float) -> Sequence:
    scene, humanoid = bpy.context.scene, recognise(rig)
    frames = np.arange(scene.frame_start, scene.frame_end + 1e-6, _fps(scene) / fps)
    build = _own_build(rig, humanoid) or fitted_build(humanoid.rest, _model(scene, "neutral"))
    return sequence_of(read_pose(rig, humanoid, frames), humanoid.rest, fps, build)


def import_person(path: Path) -> bpy.types.Object:
    """A new person, who is the artist's own: the file's SMPL-X body if the scene names a model, or else a made one."""
    scene, sequence = bpy.context.scene, read_sequence(path)
    build, sex = _file_build(scene, sequence), None if sequence.gender == "neutral" else sequence.gender
    height = build.hip_height and float(np.clip(_HIPS_TO_CROWN * build.hip_height, *_HEIGHTS))
    looks = draw_looks(np.random.default_rng(scene.mammos.seed), Appearance(sex=sex, height=height))
    if model := _model(scene, sequence.gender):
        figure = shaped_figure(*model, _betas(sequence), looks)
    else:
        figure = figure_of(looks)
    motion, clock = sequence.pose(build, figure.body.rest), Clock(scene.frame_start, _fps(scene), sequence.fps)
    return bake_figure(scene, path.stem, figure, motion, world_space(), clock)


def import_action(rig: bpy.types.Object, path: Path) -> None:
    """Play the file on any humanoid armature. The action that it had is kept in the file."""
    scene, sequence, humanoid = bpy.context.scene, read_sequence(path), recognise(rig)
    own = _own_build(rig, humanoid)
    same = own and own.gender == sequence.gender and np.array_equal(np.trim_zeros(own.betas, "b"), _betas(sequence))
    motion = sequence.pose(own if own and same else _file_build(scene, sequence), humanoid.rest)
    clock = Clock(scene.frame_start, _fps(scene), sequence.fps)
    pose, frames = clock.resample_pose(motion), clock.frames(len(motion))
    action = write_pose(rig, humanoid, pose, frames, path.stem, tolerance=key_tolerance(scene))
    animation = rig.animation_data_create()
    if animation.action:
        animation.action.use_fake_user = True
    assign(rig, action)
    animation.action_blend_type = "REPLACE"


def _fps(scene: bpy.types.Scene) -> float:
    return scene.render.fps / scene.render.fps_base


def _betas(sequence: Sequence) -> Floats:
    """Those of SMPL and SMPL+H mean nothing to SMPL-X."""
    return np.trim_zeros(sequence.betas, "b") if sequence.is_smplx else np.zeros(0)


def _model(scene: bpy.types.Scene, gender: str) -> tuple[Path, str] | None:
    return model_file(path, gender) if (path := smplx_path(scene)) else None


def _file_build(scene: bpy.types.Scene, sequence: Sequence) -> Build:
    if sequence.is_smplx and (model := _model(scene, sequence.gender)):
        return modelled_build(*model, _betas(sequence))
    return guessed_build(sequence.betas, sequence.gender, sequence.is_smplx)


def _own_build(rig: bpy.types.Object, humanoid: Humanoid) -> Build | None:
    """That of an armature that was made from an SMPL-X model."""
    if SMPLX not in rig.data:
        return None
    stored = json.loads(rig.data[SMPLX])
    shape = Shape("", stored["gender"], np.array(stored["betas"]), np.array(stored["pelvis"]))
    return build_of(shape, humanoid.rest, humanoid.bind.orientations)
