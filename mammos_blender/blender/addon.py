"""Registering with Blender."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy

from . import operators, panels, properties

_CLASSES = (*properties.CLASSES, *operators.CLASSES, *panels.CLASSES)


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    bpy.types.Object.mammos = bpy.props.PointerProperty(type=properties.MAMMOS_PG_character)
    bpy.types.Scene.mammos = bpy.props.PointerProperty(type=properties.MAMMOS_PG_scene)


def unregister() -> None:
    del bpy.types.Scene.mammos
    del bpy.types.Object.mammos
    for cls in reversed(_CLASSES):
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
