"""The scene is what will render. Python gets only the viewport's evaluation, so that is made to match for a time."""

from collections.abc import Iterator, Set
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy

from ..bake.keyframes import curves_of
from ..data.marks import AUTOMATIC, IGNORE, marks_in_set, marks_within
from ..data.object_names import scenes_of

COARSE = 1000  # faces; subdividing a finer mesh does not change its shape enough to be worth the time
SMOOTH_LEVELS = 2


def renderable(scene: bpy.types.Scene) -> set[bpy.types.Object]:
    """Those whose collections render. Each may yet be hidden itself, and that may change with time."""
    return {obj for each in scenes_of(scene) for obj in _renderable(each.collection)}


@contextmanager
def as_rendered(view_layer: bpy.types.ViewLayer, ignored: Set[bpy.types.Object]) -> Iterator[None]:
    """Inside the block the viewport has what the render has, and the marked stand-ins. Update the graph inside it."""
    scene = view_layer.id_data
    marks = marks_in_set(scene)
    spared = {*ignored, *(obj for obj in marks if marks[obj] == IGNORE)}
    wanted = set(filter(_may_render, renderable(scene))) - spared
    with _restored(view_layer) as undo:
        for other in _composited(scene):
            _include(undo, view_layer.layer_collection, other.layer_collection)
        for each in scenes_of(scene):
            layer = view_layer if each == scene else max(each.view_layers, key=lambda layer: layer.use)
            _show(undo, layer, wanted)
        members = _match_instanced(undo, wanted, spared)
        stand_ins = {obj for obj in marks if marks[obj] != AUTOMATIC} - wanted
        for obj in {*marks, *members} - spared - stand_ins:
            _match_shape(undo, obj)
        yield


@contextmanager
def showing(view_layer: bpy.types.ViewLayer, objects: Set[bpy.types.Object]) -> Iterator[None]:
    with _restored(view_layer) as undo:
        _show(undo, view_layer, objects)
        yield


@contextmanager
def _restored(view_layer: bpy.types.ViewLayer) -> Iterator[ExitStack]:
    """Blender deselects what it hides."""
    selected = list(view_layer.objects.selected)
    try:
        with ExitStack() as undo:
            yield undo
    finally:
        for obj in selected:
            if not obj.select_get(view_layer=view_layer):
                obj.select_set(True, view_layer=view_layer)


def _set(undo: ExitStack, holder: Any, name: str, value: Any) -> None:
    if (before := getattr(holder, name)) != value:
        undo.callback(setattr, holder, name, before)
        setattr(holder, name, value)


def _renderable(collection: bpy.types.Collection) -> Iterator[bpy.types.Object]:
    if not collection.hide_render:
        yield from collection.objects
        for child in collection.children:
            yield from _renderable(child)


def _may_render(obj: bpy.types.Object) -> bool:
    return not obj.hide_render or obj.animation_data is not None


def _composited(scene: bpy.types.Scene) -> list[bpy.types.ViewLayer]:
    """The view layers that the compositor lays together. Without it they are alternatives, of which one is active."""
    tree = scene.compositing_node_group if bpy.app.version >= (5, 0) else scene.use_nodes and scene.node_tree
    nodes = tree.nodes if tree and scene.render.use_compositing and not scene.render.use_single_layer else ()
    used = (node for node in nodes if node.type == "R_LAYERS" and any(socket.is_linked for socket in node.outputs))
    names = {node.layer for node in used if node.scene == scene and not node.mute}
    return [layer for layer in scene.view_layers if layer.use and layer.name in names] if len(names) > 1 else []


def _include(undo: ExitStack, own: bpy.types.LayerCollection, other: bpy.types.LayerCollection) -> None:
    for own_child, other_child in zip(own.children, other.children, strict=True):
        if not other_child.exclude:
            _set(undo, own_child, "exclude", False)
        _include(undo, own_child, other_child)


def _show(undo: ExitStack, layer: bpy.types.ViewLayer, objects: Set[bpy.types.Object]) -> None:
    present = [obj for obj in layer.objects if obj in objects]
    hidden = {obj for obj in present if not obj.visible_get(view_layer=layer)}
    for obj in present:
        _enable(undo, obj)
    collections = list(layer.layer_collection.children) if hidden else []
    for each in collections:
        if not hidden.isdisjoint(each.collection.all_objects):
            _set(undo, each, "hide_viewport", False)
            _set(undo, each.collection, "hide_viewport", False)
            collections += each.children
    for obj in hidden:
        if obj.hide_get(view_layer=layer):
            undo.callback(obj.hide_set, True, view_layer=layer)
            obj.hide_set(False, view_layer=layer)


def _enable(undo: ExitStack, obj: bpy.types.Object) -> None:
    if animation := obj.animation_data:
        actions = [animation.action, *(strip.action for track in animation.nla_tracks for strip in track.strips)]
        for curve in (*animation.drivers, *(curve for action in actions if action for curve in curves_of(action))):
            if curve.data_path == "hide_viewport":
                _set(undo, curve, "mute", True)
    _set(undo, obj, "hide_viewport", False)


def _match_instanced(
    undo: ExitStack, wanted: Set[bpy.types.Object], spared: Set[bpy.types.Object]
) -> set[bpy.types.Object]:
    """Collections that objects, nodes or particles instance go by their own switches alone. Gives their objects."""
    users = bpy.data.user_map(subset=bpy.data.collections, value_types={"OBJECT", "NODETREE", "PARTICLE"})
    roots = [collection for collection in users if users[collection]]
    members = {obj for root in roots for obj in root.all_objects}
    marked = {obj for root in roots for obj, mark in marks_within(root).items() if mark != AUTOMATIC}
    rendered = {*wanted, *(obj for root in roots for obj in _renderable(root) if _may_render(obj))}
    for collection in {each for root in roots for each in (root, *root.children_recursive)}:
        if not collection.hide_render or marked.isdisjoint(collection.all_objects):
            _set(undo, collection, "hide_viewport", collection.hide_render)
    for obj in members - spared:
        if obj in rendered:
            _enable(undo, obj)
        elif obj not in marked:
            _set(undo, obj, "hide_viewport", True)
    return members - (marked - rendered)


def _match_shape(undo: ExitStack, obj: bpy.types.Object) -> None:
    _set(undo, obj, "show_instancer_for_viewport", obj.show_instancer_for_render)
    for modifier in obj.modifiers:
        if modifier.type in ("SUBSURF", "MULTIRES"):
            if len(getattr(obj.data, "polygons", ())) > COARSE:
                continue
            if not (modifier.show_viewport and modifier.levels):
                _set(undo, modifier, "levels", min(modifier.render_levels, SMOOTH_LEVELS))
        elif modifier.type == "SCREW":
            _set(undo, modifier, "steps", modifier.render_steps)
        elif modifier.type == "NODES":
            _match_nodes(undo, modifier.node_group)
        _set(undo, modifier, "show_viewport", modifier.show_render)


def _match_nodes(undo: ExitStack, tree: bpy.types.NodeTree | None) -> None:
    """Muted, Is Viewport says no."""
    for node in tree.nodes if tree else ():
        if node.type == "IS_VIEWPORT":
            _set(undo, node, "mute", True)
        elif node.type == "GROUP":
            _match_nodes(undo, node.node_tree)
