"""Registering with Blender."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy

from .data import behavior_drafts, body_settings, marks, properties, stored_events
from .film import filming
from .ui import floor_overlay
from .ui.operators import authoring, behavior_operators, character_operators, solving
from .ui.panels import (
    behavior_panels,
    body_panels,
    event_panel,
    fill_panel,
    main_panels,
    motion_tools_panel,
    smplx_panel,
)

# Each has CLASSES, and may have `register` and `unregister` for what it adds to Blender besides.
_MODULES = (
    properties,
    stored_events,
    solving,
    character_operators,
    main_panels,
    fill_panel,
    body_settings,
    body_panels,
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
    for module in _MODULES:
        for cls in module.CLASSES:
            bpy.utils.register_class(cls)
        if hasattr(module, "register"):
            module.register()


def unregister() -> None:
    for module in reversed(_MODULES):
        if hasattr(module, "unregister"):
            module.unregister()
        for cls in reversed(module.CLASSES):
            bpy.utils.unregister_class(cls)


@contextmanager
def registered() -> Iterator[None]:
    """Registered inside the block, and afterwards as before: the bpy module hangs at exit on a class left behind."""
    if hasattr(bpy.types.Scene, "mammos"):
        yield
        return
    register()
    try:
        yield
    finally:
        unregister()
