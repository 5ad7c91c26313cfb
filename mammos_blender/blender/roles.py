"""Baking one person: on an armature made for them, or on the artist's own."""

from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager
from dataclasses import replace

import bpy
import numpy as np

from ..body.figure import Figure
from ..body.kinematics import Pose
from ..body.smplx_figure import correctives
from ..errors import PopulateError
from ..numeric import Floats
from ..performance import Role
from . import layers, loans, result
from .clock import Clock
from .figure import BLINK, add_shape, build_figure
from .humanoid import recognise
from .keys import Track, assign, write_action
from .posing import write_pose
from .space import Space

_SAME_BONES = 1e-3  # metres

BakeRole = Callable[[Role, Space, Clock], bpy.types.Object]


@contextmanager
def recasting(scene: bpy.types.Scene, kept: Set[str] = frozenset()) -> Iterator[BakeRole]:
    """Gives the function that bakes a role, and returns its armature. Use it inside `result.replacing`.

    The artist's armatures are given back first, apart from those of the `kept` people, and are borrowed again as they
    were if the block fails. Each person keeps their tweaks, unless a different kind of armature now plays them.
    """
    lent = {name: rig for name, rig in loans.borrowed(scene).items() if name not in kept}
    earlier = result.rigs(scene) | lent
    tweaks = {name: layers.tweaks_of(rig) for name, rig in earlier.items() if name not in kept}
    motions = {name: layers.motion_of(rig) for name, rig in lent.items()}

    def bake_role(role: Role, space: Space, clock: Clock) -> bpy.types.Object:
        name = role.person.name
        own = scene.objects[role.person.rig] if role.person.rig else None
        carried = tweaks.get(name) if own == lent.get(name) else None
        if own:
            loans.lend(scene, name, own, _motion(scene, own, name, role.figure, role.motion, space, clock), carried)
            return own
        rig = bake_figure(scene, name, role.figure, role.motion, role.blink, space, clock)
        layers.put_on(rig, rig.animation_data.action, carried)
        return rig

    loans.give_back(scene, kept)
    try:
        yield bake_role
    except BaseException:
        loans.give_back(scene, kept)
        for name, rig in lent.items():
            if motion := motions[name]:
                loans.lend(scene, name, rig, motion, tweaks[name])
        raise


def bake_figure(
    scene: bpy.types.Scene, name: str, figure: Figure, motion: Pose, blink: Floats, space: Space, clock: Clock
) -> bpy.types.Object:
    """A new armature and mesh in the scene's root collection, playing the motion."""
    rig = build_figure(figure, name, scene.collection)
    rig.name = rig.data.name = f"{name}.rig"  # the plain name is the character empty's
    # Keys are single precision. With the shift and the units on the object, they stay small wherever the scene is.
    rig.location = space.origin / space.metres
    rig.scale = (1 / space.metres,) * 3
    assign(rig, _motion(scene, rig, name, figure, motion, space, clock))
    [body], frames = rig.children, clock.frames(len(motion))
    if figure.smplx:
        offsets, amounts = correctives(figure.smplx, figure.bind.orientations, clock.resample_pose(motion))
        shapes = [add_shape(body, f"Pose{number:03}", offset, -1) for number, offset in enumerate(offsets)]
        paths = (shape.path_from_id("value") for shape in shapes)
        tracks = [Track(path, "correctives", amount[:, None]) for path, amount in zip(paths, amounts.T, strict=True)]
        write_action(body.data.shape_keys, f"{name}.correctives", frames, tracks)
    else:
        lids = clock.resample(blink[:, None]).clip(0, 1)
        track = Track(f'key_blocks["{BLINK}"].value', "face", lids)
        write_action(body.data.shape_keys, f"{name}.blink", frames, [track])
    return rig


def key_tolerance(scene: bpy.types.Scene) -> float:
    """Metres; zero for a key on every frame."""
    stored = getattr(scene, "mammos_bodies", None)
    return stored.key_tolerance / 1000 if stored and stored.reduce_keys else 0.0


def _motion(
    scene: bpy.types.Scene, rig: bpy.types.Object, name: str, figure: Figure, motion: Pose, space: Space, clock: Clock
) -> bpy.types.Action:
    humanoid = recognise(rig, space)
    if figure.mesh:
        humanoid = replace(humanoid, upright=np.eye(4), rest=figure.body.rest, bind=figure.bind)
    elif np.ptp(humanoid.rest - figure.body.rest, axis=0).max() > _SAME_BONES:
        raise PopulateError(f'"{rig.name}" was changed while the scene was being solved. Populate again.')
    pose, frames = clock.resample_pose(motion), clock.frames(len(motion))
    return write_pose(rig, humanoid, pose, frames, f"{name}.motion", space, key_tolerance(scene))
