"""A .glb: Blender's exporter writes the meshes, and the animation is appended."""

import json
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...body.rigs.humanoid import transform
from ...body.rotations import from_quaternion
from ...core.numeric import Floats
from .recording import Y_UP, Node, Recording, needed

_HEAD, _CHUNK = struct.Struct("<4sII"), struct.Struct("<I4s")
_FLOAT = 5126
_TYPES = {"translation": "VEC3", "rotation": "VEC4", "scale": "VEC3", "weights": "SCALAR"}

Json = dict[str, Any]


def write(path: Path, recording: Recording) -> None:
    _clip_colours()
    options = {"export_animations": False, "export_morph_normal": False, "export_all_influences": True}
    bpy.ops.export_scene.gltf(filepath=str(path), export_format="GLB", use_active_scene=True, **options)
    tree, numbers = _read(path)
    times = recording.frames / recording.fps  # Blender's importer puts frame 0 at 0 s
    samplers: list[Json] = []
    channels: list[Json] = []
    for index, kind, values in _channels(tree, recording):
        kept = needed(values)
        clock = _accessor(tree, numbers, times[kept], "SCALAR")
        tree["accessors"][clock] |= {"min": [float(np.float32(times[0]))], "max": [float(np.float32(times[-1]))]}
        channels.append({"sampler": len(samplers), "target": {"node": index, "path": kind}})
        samplers.append({"input": clock, "output": _accessor(tree, numbers, values[kept], _TYPES[kind])})
    tree["animations"] = [{"name": path.stem, "samplers": samplers, "channels": channels}]
    tree["buffers"] = [{"byteLength": len(numbers)}]
    _write(path, tree, numbers)


def _clip_colours() -> None:
    """glTF allows none above one, and a person's tint brightens here and there."""
    for mesh in (obj.data for obj in bpy.context.scene.objects if obj.type == "MESH"):
        for layer in mesh.color_attributes:
            colours = np.empty(4 * len(layer.data), np.float32)
            layer.data.foreach_get("color", colours)
            layer.data.foreach_set("color", colours.clip(0, 1))


def _channels(tree: Json, recording: Recording) -> Iterator[tuple[int, str, Floats]]:
    rigs = {name for name, bone in recording.moves if bone}
    nodes = dict(each for root in tree["scenes"][0]["nodes"] for each in _nodes(tree, root, None, rigs))
    for node, placings in recording.placings([*nodes], Y_UP):
        yield nodes[node], "translation", placings.shifts
        yield nodes[node], "rotation", np.roll(placings.turns, -1, 1)
        yield nodes[node], "scale", placings.scales
    for index, node in enumerate(tree["nodes"]):
        names = tree["meshes"][node["mesh"]].get("extras", {}).get("targetNames", []) if "mesh" in node else []
        if names and all((node["name"], name) in recording.shapes for name in names):
            yield index, "weights", np.column_stack([recording.shapes[node["name"], name] for name in names])


def _nodes(tree: Json, index: int, parent: Node | None, rigs: set[str]) -> Iterator[tuple[Node, int]]:
    """An armature's children are its bones and its skinned meshes."""
    own = tree["nodes"][index]
    turn = from_quaternion(np.roll(own.get("rotation", (0.0, 0.0, 0.0, 1.0)), 1))
    rest = transform(turn * own.get("scale", 1), np.array(own.get("translation", (0, 0, 0))))
    joint = parent and "mesh" not in own and parent.part[0] in rigs
    node = Node((parent.part[0], own["name"]) if parent and joint else (own["name"], ""), parent, rest)
    yield node, index
    for child in own.get("children", ()):
        yield from _nodes(tree, child, node, rigs)


def _accessor(tree: Json, numbers: bytearray, values: Floats, kind: str) -> int:
    data, views = values.astype("<f4").tobytes(), tree.setdefault("bufferViews", [])
    views.append({"buffer": 0, "byteOffset": len(numbers), "byteLength": len(data)})
    numbers += data
    count = values.size if kind == "SCALAR" else len(values)
    accessor = {"bufferView": len(views) - 1, "componentType": _FLOAT, "count": count, "type": kind}
    tree.setdefault("accessors", []).append(accessor)
    return len(tree["accessors"]) - 1


def _read(path: Path) -> tuple[Json, bytearray]:
    with path.open("rb") as file:
        file.seek(_HEAD.size)
        tree = json.loads(file.read(_CHUNK.unpack(file.read(_CHUNK.size))[0]))
        file.read(_CHUNK.size)
        return tree, bytearray(file.read())


def _write(path: Path, tree: Json, numbers: bytearray) -> None:
    text = json.dumps(tree, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    with path.open("wb") as file:
        file.write(_HEAD.pack(b"glTF", 2, _HEAD.size + 2 * _CHUNK.size + len(text) + len(numbers)))
        file.writelines([_CHUNK.pack(len(text), b"JSON"), text, _CHUNK.pack(len(numbers), b"BIN"), numbers])
