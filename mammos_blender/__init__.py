"""MAMMOS for Blender: populate an interior with people who walk, sit, lie down and talk.

Importing this package loads neither bpy nor torch, so each function here imports what it needs.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .cast.appearance import Appearance
from .cast.events import Events, Hazard, Push
from .cast.json_files import read_cast
from .cast.types import Cast, Person, Shot, Step
from .core.errors import PopulateError
from .crowd.wish import Crowd, Mix
from .job.report import Report

if TYPE_CHECKING:
    from .blender.tools.styling import transfer_style, vary_motion

__all__ = [
    "Appearance",
    "Cast",
    "Crowd",
    "Events",
    "Hazard",
    "Mix",
    "Person",
    "PopulateError",
    "Push",
    "Report",
    "Shot",
    "Step",
    "check_render",
    "export",
    "fill",
    "populate",
    "read_cast",
    "register",
    "render",
    "transfer_style",
    "unregister",
    "vary_motion",
]


def __getattr__(name: str) -> Any:
    if name not in ("transfer_style", "vary_motion"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .blender.tools import styling

    return getattr(styling, name)


def register() -> None:
    """Add the properties, the operators and the sidebar tab to Blender."""
    from .blender import addon

    addon.register()


def unregister() -> None:
    from .blender import addon
    from .worker import jobs

    addon.unregister()
    jobs.stop()


def populate(cast: Cast | None = None, *, seed: int | None = None, idle_amount: float | None = None) -> Report:
    """Populate Blender's current scene, or raise PopulateError and leave it as it was.

    Whatever is left out comes from the scene: its character empties, its seed and its idle amount. The add-on need
    not be registered.
    """
    from .blender import addon
    from .blender.populate import populate_scene

    with addon.registered():
        return populate_scene(cast, seed, idle_amount)


def fill(crowd: Crowd, *, seed: int | None = None, idle_amount: float | None = None) -> tuple[Cast, Report]:
    """Write a cast that suits the current scene, add it as character empties and populate it.

    The scene's own characters stay, and are in the cast that is given back. On PopulateError the scene is as it was.
    """
    from .blender import addon
    from .blender.fill_scene import fill_scene

    with addon.registered():
        return fill_scene(crowd, seed, idle_amount)


def export(path: Path | str) -> None:
    """Write everybody, and everything that moves, as one animation in a .glb, .fbx or .usdc."""
    from .blender import addon
    from .blender.export import exporting

    addon.tidy_at_exit()
    exporting.export(Path(path))


def render(
    path: Path | str,
    frames: Sequence[int] | None = None,
    *,
    engine: str | None = None,
    size: tuple[int, int] | None = None,
    new_camera: bool = False,
) -> list[Path]:
    """Render the current scene to a film (.mp4) or to stills (.png, .jpg, .exr), and give the files written.

    `frames` are a film's first and last, or one for each still. `engine` is "workbench", "eevee" or "cycles". A scene
    without a camera or without light gets them, and keeps them. Its render settings stay as they were.
    """
    from .blender import addon
    from .blender.film import filming

    with addon.registered():
        return filming.render(Path(path), frames, engine, size, new_camera)


def check_render(path: Path | str, *, engine: str | None = None, size: tuple[int, int] | None = None) -> None:
    """Raise PopulateError for what `render` would refuse, before time is spent on populating."""
    from .blender.film import output

    output.check_render(Path(path), engine, size)
