"""A performance as armatures with plain keyframes."""

from collections.abc import Iterator

import bpy
import numpy as np

from ..body.rotations import inverse, to_quaternion
from ..body.skeleton import JOINTS, PARENTS
from ..performance import Performance, Role
from ..report import PersonReport, Report, StepReport
from . import result
from .clock import Clock
from .figure import BLINK, build_figure
from .keys import Track, write_action
from .space import Space


def bake(scene: bpy.types.Scene, performance: Performance, space: Space, seed: int) -> Report:
    """Replace the scene's earlier result, all or nothing, and end its frame range with the story."""
    clock = Clock(scene.frame_start, scene.render.fps / scene.render.fps_base)
    with result.replacing(scene) as rigs:
        for role in performance.roles:
            rigs[role.person.name] = _bake_role(role, scene.collection, space, clock)
    scene.frame_end = int(clock.frames(len(performance.roles[0].motion))[-1])
    people = tuple(_report(role, rigs[role.person.name], clock) for role in performance.roles)
    return Report(people, scene.frame_start, scene.frame_end, clock.fps, seed)


def _bake_role(role: Role, collection: bpy.types.Collection, space: Space, clock: Clock) -> bpy.types.Object:
    rig = build_figure(role.figure, role.person.name, collection)
    rig.name = rig.data.name = f"{role.person.name}.rig"  # the plain name is the character empty's
    # Keys are single precision. With the shift and the units on the object, they stay small wherever the scene is.
    rig.location = space.origin / space.metres
    rig.scale = (1 / space.metres,) * 3
    frames = clock.frames(len(role.motion))
    write_action(rig, f"{role.person.name}.motion", frames, _bone_tracks(role, rig.data, clock))
    blink = Track(f'key_blocks["{BLINK}"].value', "face", clock.resample(role.blink[:, None]).clip(0, 1))
    for mesh in rig.children:
        if (shapes := mesh.data.shape_keys) and BLINK in shapes.key_blocks:
            write_action(shapes, f"{role.person.name}.blink", frames, [blink])
    return rig


def _bone_tracks(role: Role, armature: bpy.types.Armature, clock: Clock) -> Iterator[Track]:
    """The solver's rotations start from a T with the world's axes; a bone's start from the bind pose, in its own."""
    rest = np.array([armature.bones[name].matrix_local for name in JOINTS])
    axes, bind = rest[:, :3, :3], role.figure.bind.orientations
    parent_bind = np.concatenate([np.eye(3)[None], bind[list(PARENTS[1:])]])
    rotations = (inverse(axes) @ parent_bind) @ role.motion.rotations @ (inverse(bind) @ axes)
    quaternions = clock.resample_quaternions(to_quaternion(rotations))
    location = clock.resample((role.motion.pelvis - rest[0, :3, 3]) @ axes[0])
    yield Track(f'pose.bones["{JOINTS[0]}"].location', JOINTS[0], location)
    for joint, name in enumerate(JOINTS):
        yield Track(f'pose.bones["{name}"].rotation_quaternion', name, quaternions[:, joint])


def _report(role: Role, rig: bpy.types.Object, clock: Clock) -> PersonReport:
    steps = tuple(
        StepReport(step.action, step.interaction or None, clock.frame(start), clock.frame(end))
        for step, (start, end) in zip(role.person.steps, role.holds, strict=True)
    )
    return PersonReport(role.person.name, rig.name, steps)
