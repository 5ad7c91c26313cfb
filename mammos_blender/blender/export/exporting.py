"""The one way to export, for the button, the command line and scripts.

Blender's exporters take minutes over a crowd, since they visit each bone on each frame in Python. So the scene is
played once, they are given still copies, and the animation is put into the file that they wrote.
"""

import io
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import bpy
import numpy as np

from ...core.errors import PopulateError
from ...core.outputs import check_outputs, written_whole
from . import fbx, gltf, usd
from .playing import animated_objects, play
from .recording import Recording
from .staging import KINDS, Spelling, staged

_WRITERS: dict[str, tuple[Callable[[Path, Recording], None], Spelling]] = {
    ".glb": (gltf.write, str),
    ".fbx": (fbx.write, str),
    ".usdc": (usd.write, usd.spell),
}


def export(path: Path) -> None:
    suffix, scene = path.suffix.lower(), bpy.context.scene
    _check_format(path, suffix)
    check_outputs([path], [])
    objects = animated_objects(bpy.context.view_layer)
    if not any(obj.pose for obj in objects):
        raise PopulateError(f'Nobody in the scene "{scene.name}" would render. Populate it, or enable its people.')
    for obj in (obj for obj in objects if obj.mode == "EDIT"):
        obj.update_from_editmode()
    (write, spell), frames = _WRITERS[suffix], np.arange(scene.frame_start, scene.frame_end + 1)
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, path.stem + suffix)
        with _scratch(), staged(scene, play(objects, frames), frames, spell) as recording:
            try:
                with redirect_stdout(io.StringIO()):  # the exporters log each mesh
                    write(draft, recording)
            except (RuntimeError, OSError) as error:
                cause = str(error).strip().splitlines()[-1].rstrip(".")
                raise PopulateError(f"Cannot export {path}: {cause}. Check the free space in {folder}.") from error
        _deliver(draft, path)


def _check_format(path: Path, suffix: str) -> None:
    if suffix not in _WRITERS:
        raise PopulateError(f"Cannot export {path}: its ending is none of {', '.join(_WRITERS)}. Give it one of those.")
    if suffix == ".usdc" and not bpy.app.build_options.usd:
        raise PopulateError("This Blender was built without USD. Export a .glb or an .fbx, or use an official build.")
    name = {".glb": "gltf", ".fbx": "fbx"}.get(suffix)
    if name and name not in dir(bpy.ops.export_scene):
        raise PopulateError(f"Blender's {name.upper()} exporter is off. Turn it on in Preferences > Add-ons.")


def _deliver(draft: Path, path: Path) -> None:
    """Textures first, so that the file never names one that is not there."""
    sources = {path.parent / each.relative_to(draft.parent): each for each in draft.parent.glob("*/*")} | {path: draft}
    with written_whole([*sources]) as drafts:
        for target, source in sources.items():
            target.parent.mkdir(exist_ok=True)
            shutil.copyfile(source, drafts[target])


@contextmanager
def _scratch() -> Iterator[None]:
    """Whatever is made inside the block is removed."""
    before = {block for kind in KINDS.values() for block in getattr(bpy.data, kind)}
    try:
        yield
    finally:
        bpy.data.batch_remove({block for kind in KINDS.values() for block in getattr(bpy.data, kind)} - before)
