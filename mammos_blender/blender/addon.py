"""Registering with Blender."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy

from .data import behavior_drafts, body_settings, marks, properties, stored_events
from .film import filming
from .ui import floor_overlay, story_overlay
from .ui.operators import authoring, behavior_operators, cast_files, character_operators, solving, step_operators
from .ui.panels import (
    behavior_panels,
    body_panels,
    character_panels,
    event_panel,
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
        for cls in _classes(module):
            bpy.utils.register_class(cls)
        for (owner, name), declaration in getattr(module, "STORED", {}).items():
            setattr(owner, name, declaration)
        if hasattr(module, "register"):
            module.register()


def unregister() -> None:
    for module in reversed(_MODULES):
        if hasattr(module, "unregister"):
            module.unregister()
        for owner, name in getattr(module, "STORED", {}):
            delattr(owner, name)
        for cls in reversed(_classes(module)):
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
