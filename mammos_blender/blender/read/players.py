"""Reading who plays the cast: the artist's own characters, and the SMPL-X model."""

from pathlib import Path

import bpy

from ...body.figure.casting import Casting
from ...cast.types import Cast
from ...core.errors import PopulateError
from ..data.object_names import object_named
from ..record import borrowed_rigs, result
from ..rigs.armatures import attached
from .clips import clip_rigs


def read_casting(scene: bpy.types.Scene, cast: Cast) -> Casting:
    """Call it in Object Mode."""
    rigs, likenesses = _rigs(scene, cast), {}
    for person, rig in rigs.items():
        from ..rigs.own_rigs import read_likeness  # it loads scipy, which a cast without rigs should not wait for

        try:
            likenesses[rig.name] = read_likeness(rig)
        except PopulateError as error:
            raise PopulateError(f"{person}: {error}") from error
    return Casting(likenesses, smplx_path(scene), cast.people)


def cast_objects(scene: bpy.types.Scene, cast: Cast) -> set[bpy.types.Object]:
    """The artist's characters that play somebody, now or in the last result, or give a clip; and all they wear."""
    rigs = {*_rigs(scene, cast).values(), *borrowed_rigs.borrowed(scene).values(), *clip_rigs(scene, cast)}
    return {*rigs, *(obj for rig in rigs for obj in attached(rig))}


def smplx_path(scene: bpy.types.Scene) -> str | None:
    if not (stored := scene.mammos_bodies.smplx_model):
        return None
    path = Path(bpy.path.abspath(stored)).absolute()
    if not path.exists():
        raise PopulateError(f"There is no SMPL-X model at {path}. Correct the path in the SMPL-X panel, or clear it.")
    return str(path)


def _rigs(scene: bpy.types.Scene, cast: Cast) -> dict[str, bpy.types.Object]:
    rigs: dict[str, bpy.types.Object] = {}
    for person in (person for person in cast.people if person.rig):
        if not (rig := object_named(scene, person.rig or "")) or scene not in rig.users_scene:
            names = ", ".join(f'"{obj.name}"' for obj in scene.objects if obj.type == "ARMATURE") or "none"
            problem = f'the scene has no rig "{person.rig}". Name one of its armatures: {names}'
        elif other := next((name for name, taken in rigs.items() if taken == rig), None):
            problem = f'"{rig.name}" plays {other} already. Duplicate it with its meshes, and choose the copy'
        elif rig not in borrowed_rigs.borrowed(scene).values() and rig in result.rigs(scene).values():
            problem = f'"{rig.name}" was made by the last populate, and the next replaces it. Choose a duplicate of it'
        else:
            rigs[person.name] = rig
            continue
        raise PopulateError(f"{person.name}: {problem}.")
    return rigs
