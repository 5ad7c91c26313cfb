"""Registering with Blender."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy

from . import (
    authoring,
    behavior_buttons,
    behavior_panels,
    bodies,
    body_panels,
    drafts,
    event_panel,
    events,
    fill_panel,
    marks,
    operators,
    overlay,
    panels,
    properties,
    smplx_panel,
    solving,
    style_tools,
)
from .studio import filming

# Each has CLASSES, and may have `register` and `unregister` for what it adds to Blender besides.
_MODULES = (
    properties,
    events,
    solving,
    operators,
    panels,
    fill_panel,
    bodies,
    body_panels,
    smplx_panel,
    style_tools,
    event_panel,
    marks,
    overlay,
    filming,
    behavior_buttons,
    drafts,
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
