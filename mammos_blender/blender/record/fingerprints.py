"""Fingerprints of data-blocks, by which hand edits are told from what was baked."""

import zlib
from collections.abc import Iterable, Iterator
from typing import Any

import bpy
import numpy as np

from ..bake.keyframes import Written, curves_of

_FORETOLD = "mammos_print"  # on an action, for as long as the bake lasts


def fingerprint(block: bpy.types.ID) -> str:
    """Of what an artist would change by hand, and not of names or of what is selected."""
    return _digest(_contents(block))


def foretell(action: bpy.types.Action, written: Iterable[Written]) -> None:
    """Note a new action's fingerprint from its keys' arrays. Reading them back takes as long as writing them."""
    action[_FORETOLD] = _digest(part for keys in written for part in ((False, 0), *keys))


def first_print(block: bpy.types.ID) -> str:
    """Of a block that has just been baked."""
    return block.pop(_FORETOLD, None) or fingerprint(block)


def placement_of(rig: bpy.types.Object) -> str:
    """Of what decides where a person is. Leaving out the turns of their bones makes it many times quicker."""
    curves = (curve for action in actions_of(rig) for curve in curves_of(action))
    placing = (curve for curve in curves if curve.data_path.endswith("location") or "." not in curve.data_path)
    tracks = rig.animation_data.nla_tracks if rig.animation_data else ()
    strips = [(track.mute, strip.frame_start, strip.frame_end) for track in tracks for strip in track.strips]
    return _digest([*_contents(rig), *strips, *(part for curve in placing for part in _keys(curve))])


def _digest(parts: Iterable[Any]) -> str:
    digest = 0
    for part in parts:
        digest = zlib.crc32(np.ascontiguousarray(part, np.float32).data, digest)
    return f"{digest:08x}"


def actions_of(block: bpy.types.ID) -> list[bpy.types.Action]:
    """Its action and those of its NLA strips."""
    if not (animation := block.animation_data):
        return []
    strips = (strip for track in animation.nla_tracks for strip in track.strips)
    return [action for action in (animation.action, *(strip.action for strip in strips)) if action]


def _contents(block: bpy.types.ID) -> Iterator[Any]:
    if isinstance(block, bpy.types.Action):
        for curve in curves_of(block):
            yield from _keys(curve)
    elif isinstance(block, bpy.types.Mesh):
        yield _column(block.vertices, "co", 3)
        for shape in block.shape_keys.key_blocks if block.shape_keys else ():
            yield _column(shape.points, "co", 3)
    elif isinstance(block, bpy.types.Material):
        yield block.diffuse_color
        sockets = (socket for node in block.node_tree.nodes for socket in node.inputs) if block.node_tree else ()
        yield from (socket.default_value for socket in sockets if socket.type in ("VALUE", "RGBA"))
    elif isinstance(block, bpy.types.Object):
        yield block.matrix_basis
        yield len(block.modifiers), len(block.constraints), *(len(b.constraints) for b in _bones(block))


def _keys(curve: bpy.types.FCurve) -> Iterator[Any]:
    yield curve.mute, len(curve.modifiers)
    yield _column(curve.keyframe_points, "co", 2)
    yield _column(curve.keyframe_points, "interpolation", 1, np.uint8)


def _bones(obj: bpy.types.Object) -> Any:
    return obj.pose.bones if obj.pose else ()


def _column(items: Any, name: str, width: int, kind: type = np.float32) -> Any:
    values: Any = np.empty(len(items) * width, kind)
    items.foreach_get(name, values)
    return values
