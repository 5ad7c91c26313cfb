"""Registering with Blender."""

import atexit
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import bpy

from .data import behavior_drafts, body_settings, marks, properties, stored_events
from .film import filming
from .ui import floor_overlay, story_overlay, timeline_overlay
from .ui.operators import authoring, behavior_operators, cast_files, character_operators, solving, step_operators
from .ui.panels import (
    behavior_panels,
    body_panels,
    character_panels,
    event_panel,
    export_panel,
    fill_panel,
    main_panels,
    motion_tools_panel,
    smplx_panel,
)


def _classes(module: object) -> list[type]:
    """Those named as Blender asks, in the order of the source."""
    return [cls for name, cls in vars(module).items() if name.startswith("MAMMOS_")]


# Besides classes, each may have STORED, its properties on Blender's own types, and `register` and `unregister`.
_MODULES = (
    properties,
    stored_events,
    solving,
    character_operators,
    step_operators,
    cast_files,
    main_panels,
    character_panels,
    story_overlay,
    timeline_overlay,
    fill_panel,
    body_settings,
    body_panels,
    export_panel,
    smplx_panel,
    motion_tools_panel,
    event_panel,
    marks,
    floor_overlay,
    filming,
    behavior_operators,
    behavior_drafts,
    authoring,
    behavior_panels,
)


def register() -> None:
    tidy_at_exit()
    for module in _MODULES:
        for cls in _classes(module):
            bpy.utils.register_class(cls)
        for (owner, name), declaration in getattr(module, "STORED", {}).items():
            setattr(owner, name, declaration)
        if hasattr(module, "register"):
            module.register()


def unregister() -> None:
    if not properties.MAMMOS_PG_appearance.is_registered:
        return
    for module in reversed(_MODULES):
        if hasattr(module, "unregister"):
            module.unregister()
        for owner, name in getattr(module, "STORED", {}):
            delattr(owner, name)
        for cls in reversed(_classes(module)):
            bpy.utils.unregister_class(cls)


@contextmanager
def registered() -> Iterator[None]:
    """Registered inside the block, and afterwards as before."""
    if hasattr(bpy.types.Scene, "mammos"):
        yield
        return
    register()
    try:
        yield
    finally:
        unregister()


@cache
def tidy_at_exit() -> None:
    """Before 5.0, the bpy module hangs or crashes at exit on a registered class, and on a file's Python driver."""
    if bpy.app.version < (5, 0) and getattr(bpy.app, "module", not bpy.app.binary_path):
        atexit.register(id, _Tidier())


class _Tidier:
    """Python lets go of this after its last exit handler, so a script's own handlers still find the scene."""

    def __del__(self) -> None:
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        unregister()
        # The module shuts down only once nothing refers to it. 4.2 never lets go of our properties' callbacks, and
        # the glTF add-on's code outlives Python once Numba has loaded a loop.
        holders = tuple(f"{package}." for package in (__package__, *bpy.context.preferences.addons.keys()))
        for name, module in list(sys.modules.items()):
            if f"{name}.".startswith(holders):
                vars(module).pop("bpy", None)
