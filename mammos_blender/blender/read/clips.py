"""The artist's own motions that a cast's steps play: BVH files, and animated armatures."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import bpy
import numpy as np

from ...cast.clip_paths import is_file
from ...cast.types import Cast, Step
from ...core.errors import PopulateError, StepError
from ...core.numeric import FPS, UP
from ..data.object_names import object_named
from ..data.stored_cast import cast_so_far
from ..record import borrowed_rigs, result

if TYPE_CHECKING:  # these load Numba and scipy, which a cast without clips should not wait for
    from ...job.clips import ArtistClip

LONGEST = 300  # seconds
STILL = 1e-4  # metres and radians by which a clip has to move


def read_clips(scene: bpy.types.Scene, cast: Cast) -> dict[str, "ArtistClip"]:
    """By what the steps call them. Nothing in the file changes."""
    clips = {}
    for person in cast.people:
        for number, step in enumerate(person.steps):
            if step.clip and step.clip not in clips:
                try:
                    clips[step.clip] = _read(scene, cast, step.clip)
                except PopulateError as error:
                    problem, _, cure = str(error).removesuffix(".").rpartition(". ")
                    problem = problem[:1].lower() + problem[1:]
                    raise StepError(person.name, number, step.action, problem, cure) from error
    return clips


def clip_files(cast: Cast | None) -> list[Path]:
    """Those of the current scene's characters, without a cast."""
    return [_path(clip) for clip in _named(cast or cast_so_far(bpy.context.view_layer)) if is_file(clip)]


def clip_rigs(scene: bpy.types.Scene, cast: Cast) -> set[bpy.types.Object]:
    return {rig for clip in _named(cast) if (rig := object_named(scene, clip))}


def with_lengths(cast: Cast, clips: Mapping[str, "ArtistClip"]) -> Cast:
    """With no step shorter than its clip, for telling how long the story gets."""

    def timed(step: Step) -> Step:
        clip = clips.get(step.clip or "")
        return replace(step, seconds=max(step.least_seconds, len(clip.motion) / FPS)) if clip else step

    return replace(cast, people=tuple(replace(each, steps=tuple(map(timed, each.steps))) for each in cast.people))


def _named(cast: Cast) -> list[str]:
    return sorted({step.clip for person in cast.people for step in person.steps if step.clip})


def _path(clip: str) -> Path:
    return Path(bpy.path.abspath(clip)).absolute()


def _read(scene: bpy.types.Scene, cast: Cast, name: str) -> "ArtistClip":
    from ...body.rigs.bvh import bvh_motion
    from ...job.clips import ArtistClip

    if rig := object_named(scene, name):
        _check_artists(scene, cast, rig)
        clip = _armature_clip(scene, rig)
    elif is_file(name):
        clip = ArtistClip(_path(name).name, *bvh_motion(_path(name), LONGEST))
    else:
        names = ", ".join(f'"{obj.name}"' for obj in scene.objects if obj.type == "ARMATURE") or "none"
        cure = f"Give a path that ends in .bvh, or import the motion and name its armature (the scene has {names})"
        raise PopulateError(f'The clip "{name}" is neither a BVH file nor an armature of the scene. {cure}.')
    if max(np.ptp(clip.motion.pelvis, axis=0).max(), np.ptp(clip.motion.rotations, axis=0).max()) < STILL:
        raise PopulateError(f'The clip "{clip.label}" is not animated. Give it two different poses, or choose another.')
    return clip


def _check_artists(scene: bpy.types.Scene, cast: Cast, rig: bpy.types.Object) -> None:
    """A populate replaces the animation of whoever plays a person."""
    playing = {name for name, each in (result.rigs(scene) | borrowed_rigs.borrowed(scene)).items() if each == rig}
    if playing := playing or {person.name for person in cast.people if person.rig == rig.name}:
        problem = f'The clip "{rig.name}" is the armature that plays {min(playing)}, whose motion a populate replaces'
        raise PopulateError(f"{problem}. Duplicate it while it has the motion that you want, and choose the copy.")


def _armature_clip(scene: bpy.types.Scene, rig: bpy.types.Object) -> "ArtistClip":
    """What it does in the world, for as long as it or anything that moves it has keys."""
    from ...body.rigs.capture import Capture, performed
    from ...job.clips import ArtistClip
    from ..rigs.rig_reading import read_bones, recognise

    humanoid, fps = recognise(rig), scene.render.fps / scene.render.fps_base
    keyed = [frame for each in _movers(rig, set()) for frame in _key_range(each)]
    first, last = min(keyed, default=scene.frame_start), max(keyed, default=scene.frame_end)
    if last - first > LONGEST * fps:
        problem = f'The clip "{rig.name}" lasts {(last - first) / fps:.0f} s, and the limit is {LONGEST}'
        raise PopulateError(f"{problem}. Give its action a Manual Frame Range, or shorten its strips.")
    step = max(int(fps // FPS), 1)
    frames = first + np.arange(0, math.floor(last - first + 1e-3) + 1, step)
    posed = read_bones(rig, [*humanoid.shown.values()], frames)
    return ArtistClip(rig.name, *performed(Capture(humanoid.bones, posed, fps / step), humanoid.shown, UP))


def _movers(obj: bpy.types.Object | None, found: set[bpy.types.Object]) -> set[bpy.types.Object]:
    """The object, and those that it follows as a child, by constraints or by drivers."""
    if isinstance(obj, bpy.types.Object) and obj not in found:
        found.add(obj)
        constraints = [each for owner in (obj, *(obj.pose.bones if obj.pose else ())) for each in owner.constraints]
        drivers = obj.animation_data.drivers if obj.animation_data else ()
        driving = [target.id for curve in drivers for each in curve.driver.variables for target in each.targets]
        for other in (obj.parent, *(getattr(each, "target", None) for each in constraints if each.enabled), *driving):
            _movers(other, found)
    return found


def _key_range(obj: bpy.types.Object) -> Iterator[float]:
    """The ends of its action and of its strips that play."""
    if not (animation := obj.animation_data):
        return
    solo = [track for track in animation.nla_tracks if track.is_solo]
    if animation.action and not solo and not animation.use_tweak_mode:
        yield from animation.action.frame_range
    for track in solo or (track for track in animation.nla_tracks if animation.use_nla and not track.mute):
        yield from (end for strip in track.strips if not strip.mute for end in (strip.frame_start, strip.frame_end))
