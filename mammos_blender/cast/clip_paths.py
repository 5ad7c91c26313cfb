"""A step's `clip` is an armature's name or a file's path. In a cast file, the path starts at that file's folder."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from .types import Cast, Step

BLEND = "//"  # begins a path that starts at the .blend's folder


def is_file(clip: str) -> bool:
    return clip.lower().endswith((".bvh", ".bvh.gz"))


def read_from(cast: Cast, folder: Path) -> Cast:
    """With paths that work from anywhere. A cast written on Windows works elsewhere too."""
    return _with_paths(cast, lambda clip: str(folder.absolute() / clip.replace("\\", "/")))


def written_to(cast: Cast, folder: Path) -> Cast:
    """With paths that start at the folder, so that it can be moved together with its clips."""

    def relative(clip: str) -> str:
        clip = os.path.realpath(clip)
        with suppress(ValueError):  # it is on another drive
            clip = os.path.relpath(clip, os.path.realpath(folder))
        return Path(clip).as_posix()

    return _with_paths(cast, relative)


def _with_paths(cast: Cast, change: Callable[[str], str]) -> Cast:
    def changed(step: Step) -> Step:
        clip = step.clip or ""
        return replace(step, clip=change(clip)) if is_file(clip) and not clip.startswith(BLEND) else step

    return replace(cast, people=tuple(replace(each, steps=tuple(map(changed, each.steps))) for each in cast.people))
