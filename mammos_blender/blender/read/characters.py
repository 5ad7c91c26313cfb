"""The cast that the empties make when the story begins, which is when the scenery is read too."""

import bpy

from ...cast.types import Cast
from ..data.placement import is_plainly_placed
from ..data.stored_cast import marking_objects, read_characters
from ..record import borrowed_keys, result
from .direction import start_of
from .movers import scrubbing
from .visibility import showing


def read_cast_at_start(scene: bpy.types.Scene) -> Cast:
    """Pins and pushes that something moves are evaluated, hidden or not. The frame that is showing plays no part."""
    view_layer = bpy.context.view_layer
    with borrowed_keys.at_rest(scene):
        cast = read_characters(bpy.context.evaluated_depsgraph_get())
        moved = {obj for obj in marking_objects(view_layer) if not is_plainly_placed(obj)}
    if not moved:
        return cast
    with scrubbing(scene, result.objects(scene)), borrowed_keys.at_rest(scene), showing(view_layer, moved):
        scene.frame_set(start_of(scene, cast))
        return read_characters(bpy.context.evaluated_depsgraph_get())
