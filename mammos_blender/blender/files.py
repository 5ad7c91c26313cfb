"""Opening and saving .blend files, with errors that a user can act on."""

from pathlib import Path

import bpy

from ..errors import PopulateError


def open_scene(path: Path) -> None:
    """Scripts inside the file are not run."""
    if not path.is_file():
        raise PopulateError(f"Cannot read the scene {path}: there is no such file. Check the path.")
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path.absolute()), use_scripts=False)
    except RuntimeError as error:
        cure = f"Give a whole .blend file that Blender {bpy.app.version_string} can open"
        raise PopulateError(f"Cannot read the scene {path}: {_reason(error)}. {cure}.") from error


def save_copy(path: Path) -> None:
    """Save the open file elsewhere, with its relative paths to textures and libraries still valid."""
    try:
        bpy.ops.wm.save_as_mainfile(filepath=str(path.absolute()), copy=True, relative_remap=True, compress=True)
    except RuntimeError as error:
        raise OSError(_reason(error)) from error


def _reason(error: RuntimeError) -> str:
    return " ".join(str(error).removeprefix("Error: ").split()).rstrip(".")
