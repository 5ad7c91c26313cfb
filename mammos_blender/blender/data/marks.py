"""The artist's word on what an object or a collection is.

This is a file format: `Object.mammos_mark` and `Collection.mammos_mark` are stored as the numbers below.
"""

from collections.abc import Iterator

import bpy
from bpy.props import EnumProperty

from ..ui.sidebar import Sidebar
from .object_names import scenes_of
from .stored_cast import is_character

AUTOMATIC, IGNORE = "auto", "ignore"
_MARKS = (
    (AUTOMATIC, "Automatic", "As its parent or its collection says, or else as its shape suggests", 0),
    (IGNORE, "Ignore", "People pass through it", 1),
    ("obstacle", "Obstacle", "People go round it, and never sit, lie or walk on it", 2),
    ("seat", "Seat", "People may sit on it, whatever its shape", 3),
    ("bed", "Bed", "People may lie on it, whatever its shape", 4),
    ("keep_out", "Keep Out", "Nobody enters the floor that it covers. It may be hidden, or an empty", 5),
)


def own_mark(block: bpy.types.Object | bpy.types.Collection) -> str:
    return getattr(block, "mammos_mark", AUTOMATIC)


def marks_within(root: bpy.types.Collection) -> dict[bpy.types.Object, str]:
    """For every object: its own mark, or its nearest parent's, or its innermost collection's."""
    inherited: dict[bpy.types.Object, tuple[int, str]] = {}
    for obj, depth, mark in _by_collection(root, 0, AUTOMATIC, 0):
        inherited[obj] = max(inherited.get(obj, (0, AUTOMATIC)), (depth, mark))
    return {obj: _by_parent(obj) or mark for obj, (_, mark) in inherited.items()}


def marks_in_set(scene: bpy.types.Scene) -> dict[bpy.types.Object, str]:
    """The same for a scene and its background scenes."""
    marks: dict[bpy.types.Object, str] = {}
    for each in scenes_of(scene):
        marks |= marks_within(each.collection) | marks
    return marks


def _by_collection(
    collection: bpy.types.Collection, depth: int, mark: str, level: int
) -> Iterator[tuple[bpy.types.Object, int, str]]:
    if own_mark(collection) != AUTOMATIC:
        depth, mark = level + 1, own_mark(collection)
    yield from ((obj, depth, mark) for obj in collection.objects)
    for child in collection.children:
        yield from _by_collection(child, depth, mark, level + 1)


def _by_parent(obj: bpy.types.Object | None) -> str | None:
    if obj is None:
        return None
    return _by_parent(obj.parent) if own_mark(obj) == AUTOMATIC else own_mark(obj)


class MAMMOS_PT_scenery(Sidebar):
    bl_label = "Scenery"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def draw(self, context: bpy.types.Context) -> None:
        for block, icon in ((context.object, "OBJECT_DATA"), (context.collection, "OUTLINER_COLLECTION")):
            if block and block != context.scene.collection and not (block == context.object and is_character(block)):
                row = self.layout.row()
                row.label(text=block.name, icon=icon, translate=False)
                row.prop(block, "mammos_mark", text="")


_MARK = EnumProperty(name="Mark", description="What people take it for", items=_MARKS, default=AUTOMATIC, options=set())
STORED = {(bpy.types.Object, "mammos_mark"): _MARK, (bpy.types.Collection, "mammos_mark"): _MARK}
