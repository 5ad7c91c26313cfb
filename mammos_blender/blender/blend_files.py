"""Opening and saving .blend files, with errors that a user can act on."""

import os
from pathlib import Path

import bpy

from ..core.errors import PopulateError
from .addon import tidy_at_exit


def open_scene(path: Path) -> tuple[str, ...]:
    """Gives warnings. Scripts inside the file are not run."""
    tidy_at_exit()
    if not path.is_file():
        raise PopulateError(f"Cannot read the scene {path}: there is no such file. Check the path.")
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path.absolute()), use_scripts=False)
    except RuntimeError as error:
        cure = f"Give a whole .blend file that Blender {bpy.app.version_string} can open"
        raise PopulateError(f"Cannot read the scene {path}: {_reason(error)}. {cure}.") from error
    if bpy.data.version[:2] <= bpy.app.version[:2]:
        return ()
    theirs, ours = ("Blender {}.{}".format(*version) for version in (bpy.data.version, bpy.app.version))
    loss = f"This command runs {ours}, so whatever that does not know is missing from the result"
    return (f"{path} was saved by {theirs}. {loss}. To keep it all, use the extension in {theirs}.",)


def save_copy(path: Path) -> None:
    """Save the open file elsewhere, with its relative paths to textures and libraries still valid."""
    try:
        bpy.ops.wm.save_as_mainfile(filepath=str(path.absolute()), copy=True, relative_remap=True, compress=True)
    except RuntimeError as error:
        raise OSError(_reason(error)) from error


def linked_files() -> list[Path]:
    """The other files that shape a populate of the open one: libraries, mesh caches and the SMPL-X model."""
    stored = [library.filepath for library in bpy.data.libraries]
    stored += [bpy.path.abspath(cache.filepath, library=cache.library) for cache in bpy.data.cache_files]
    stored.append(bpy.context.scene.mammos_bodies.smplx_model)
    return [Path(os.path.realpath(bpy.path.abspath(path))) for path in stored if path]


def _reason(error: RuntimeError) -> str:
    return " ".join(str(error).removeprefix("Error: ").split()).rstrip(".")
