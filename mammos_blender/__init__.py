"""MAMMOS for Blender: populate an interior with people who walk, sit, lie down and talk.

Importing this package loads neither bpy nor torch, so each function here imports what it needs.
"""

from .cast import Cast, Person, Step
from .cast_json import read_cast
from .errors import PopulateError
from .report import Report

__all__ = ["Cast", "Person", "PopulateError", "Report", "Step", "populate", "read_cast", "register", "unregister"]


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
