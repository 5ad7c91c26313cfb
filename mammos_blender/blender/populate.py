"""The one way through, for the operator, the command line and scripts: read, perform, bake."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy

from ..cast import Cast
from ..cast_rules import check_cast, check_options
from ..errors import PopulateError
from ..report import Report
from . import result
from .characters import read_characters, read_settings
from .read import read_geometry


def populate_scene(cast: Cast | None = None, seed: int | None = None, idle_amount: float | None = None) -> Report:
    """Populate the current scene. What is None comes from its character empties and its settings."""
    scene = bpy.context.scene
    if scene.library:
        raise PopulateError(f'The scene "{scene.name}" is linked from another file. Populate it there.')
    check_options(seed, idle_amount)
    settings = read_settings(scene, seed, idle_amount)
    cast = cast or read_characters(bpy.context.evaluated_depsgraph_get())
    check_cast(cast)
    leave_edit_modes()  # a mesh in Edit Mode reads as empty
    geometry, space = read_geometry(bpy.context.evaluated_depsgraph_get(), result.objects(scene))

    # These load torch and scipy, which takes seconds that bad input should not wait for.
    from ..pipeline import perform
    from .bake import bake

    performance = perform(geometry, space.place(cast), settings)
    with object_mode():
        return bake(scene, performance, space, settings.seed)


def leave_edit_modes() -> None:
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")


@contextmanager
def object_mode() -> Iterator[None]:
    """Making and deleting armatures needs Object Mode. The selection comes back afterwards, as far as it survives."""
    leave_edit_modes()
    objects = bpy.context.view_layer.objects
    active_id = objects.active and objects.active.session_uid
    selected_ids = {obj.session_uid for obj in objects.selected}
    try:
        yield
    finally:
        bpy.context.view_layer.update()
        for obj in objects:
            obj.select_set(obj.session_uid in selected_ids)
        objects.active = next((obj for obj in objects if obj.session_uid == active_id), None)
