"""A .blend that claims to come from a later Blender."""

from pathlib import Path

import bpy


def as_if_from_blender_9(name):
    """Saves the open scene. In Blender 4, the header's first twelve bytes end with the version."""
    path = Path(name).absolute()
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True, compress=False)
    data = path.read_bytes()
    path.write_bytes(data[:9] + b"901" + data[12:])
