"""Rendering to a film or to stills, with the scene's settings left as they were."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import bpy

from ...core.errors import PopulateError
from ...core.outputs import check_outputs, written_whole
from ..record.journal import Changes

FILM = ".mp4"
STILLS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".exr": "OPEN_EXR"}
H264 = {"format": "MPEG4", "codec": "H264", "constant_rate_factor": "HIGH"}
ENGINES = ("workbench", "eevee", "cycles")
LEAST_PIXELS, MOST_PIXELS = 4, 65536  # Blender's limits for a side


def check_render(path: Path, engine: str | None, size: tuple[int, int] | None) -> None:
    """All that can be refused before any time is spent."""
    if path.suffix.lower() not in (FILM, *STILLS):
        raise PopulateError(f"Cannot tell what {path} should be. End it in {FILM} or {', '.join(STILLS)}.")
    if engine not in (None, *ENGINES):
        raise PopulateError(f'There is no engine "{engine}". Use one of {", ".join(ENGINES)}.')
    if size and not all(LEAST_PIXELS <= side <= MOST_PIXELS for side in size):
        raise PopulateError(f"The size is {size[0]} by {size[1]}. Give {LEAST_PIXELS} to {MOST_PIXELS} pixels a side.")
    if path.suffix.lower() == FILM and not bpy.app.ffmpeg.supported:
        raise PopulateError("This Blender was built without FFmpeg and cannot write a film. Render stills instead.")
    check_outputs([path], [])


def check_frames(scene: bpy.types.Scene, path: Path, frames: Sequence[int] | None) -> list[int]:
    """A film's first and last frame, or the frames of the stills."""
    first, last, is_film = scene.frame_start, scene.frame_end, path.suffix.lower() == FILM
    frames = list(frames or ((first, last) if is_film else [(first + last) // 2]))
    if outside := [frame for frame in frames if not first <= frame <= last]:
        raise PopulateError(f"Frame {outside[0]} is outside the scene's range. Choose from {first} to {last}.")
    if is_film and (len(frames) != 2 or frames[0] > frames[1]):
        raise PopulateError("A film takes two frames. Give its first and then its last.")
    return frames if is_film else list(dict.fromkeys(frames))


@contextmanager
def rendering_with(scene: bpy.types.Scene, engine: str | None, size: tuple[int, int] | None) -> Iterator[None]:
    with Changes() as changes:
        if size:
            changes.set(scene.render, resolution_x=size[0], resolution_y=size[1], resolution_percentage=100)
        if engine:
            eevee = "BLENDER_EEVEE_NEXT" if bpy.app.version < (5, 0) else "BLENDER_EEVEE"
            name = {"workbench": "BLENDER_WORKBENCH", "eevee": eevee, "cycles": "CYCLES"}[engine]
            changes.set(scene.render, engine=name)
        if engine == "workbench":  # a draft: several times quicker without its many samples
            changes.set(scene.display, render_aa="FXAA")
            changes.set(scene.display.shading, show_object_outline=True)
            changes.keep_all(scene.view_settings)
            changes.set(scene.view_settings, view_transform="Standard", exposure=0.5)
        yield


def write_film(scene: bpy.types.Scene, path: Path, first: int, last: int) -> None:
    render = scene.render
    # H.264 takes even sizes only.
    sides = (side * render.resolution_percentage // 100 for side in (render.resolution_x, render.resolution_y))
    width, height = (side + side % 2 for side in sides)
    with written_whole([path]) as drafts, Changes() as changes:
        changes.keep_all(render.ffmpeg)  # the first choice of FFmpeg in a scene loads a preset
        _choose_format(changes, render.image_settings, "FFMPEG")
        changes.set(render.ffmpeg, **H264)
        changes.set(render, resolution_x=width, resolution_y=height, resolution_percentage=100)
        changes.set(scene, frame_start=first, frame_end=last)
        _render(scene, drafts[path], animation=True)


def write_stills(scene: bpy.types.Scene, path: Path, frames: Sequence[int]) -> list[Path]:
    """Several stills get their frame numbers added to the name."""
    paths = [path.with_stem(f"{path.stem}_{frame:04d}") for frame in frames] if len(frames) > 1 else [path]
    check_outputs(paths, [])
    with written_whole(paths) as drafts, Changes() as changes:
        changes.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)
        _choose_format(changes, scene.render.image_settings, STILLS[path.suffix.lower()])
        for frame, each in zip(frames, paths, strict=True):
            scene.frame_set(frame)
            _render(scene, drafts[each], write_still=True)
    return paths


def _render(scene: bpy.types.Scene, path: Path, **kind: bool) -> None:
    name = str(path)
    if bpy.app.version >= (4, 5):  # braces would be read as a template
        name = name.replace("{", "{{").replace("}", "}}")
    with Changes() as changes:
        changes.set(scene.render, filepath=name, use_file_extension=True)
        try:
            bpy.ops.render.render(**kind)
        except RuntimeError as error:
            raise PopulateError(f"Blender could not render: {str(error).strip()}. Try another engine.") from error
    if not path.is_file() or not path.stat().st_size:
        raise OSError("Blender wrote no picture")


def _choose_format(changes: Changes, settings: bpy.types.ImageFormatSettings, name: str) -> None:
    """A change of format resets the colour settings that the new one lacks, so those are put back last."""
    medium = {"media_type": "VIDEO" if name == "FFMPEG" else "IMAGE"} if hasattr(settings, "media_type") else {}
    changes.keep_all(settings)
    changes.set(settings, **medium, file_format=name)
