"""An .fbx: Blender's exporter writes the meshes and a still take, whose curves are then filled in."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from scipy.spatial.transform import Rotation

from ...body.rigs.humanoid import transform
from ...body.rigs.keyed_channels import encode
from ...core.numeric import Floats
from .recording import Y_UP, Node, Part, Recording, needed

_TICKS = 46_186_158_000  # in a second
_NUMBERS = {"I": "int32", "L": "int64", "F": "float32", "D": "float64", "B": "bool"}
_ADDERS = (  # by a property's type
    _NUMBERS
    | {code.lower(): f"{name}_array" for code, name in _NUMBERS.items()}
    | {"C": "char", "Z": "int8", "Y": "int16", "R": "bytes", "S": "string", "c": "byte_array"}
)

Element = Any  # as `parse_fbx` gives them: an id, props, their types, and elems


class _Links:
    """The file's objects by number, and how they are connected."""

    def __init__(self, root: Element) -> None:
        self.objects = {each.props[0]: each for each in _child(root, b"Objects").elems}
        self._below: dict[int, list[tuple[int, bytes]]] = defaultdict(list)
        for _, child, parent, *slot in (each.props for each in _child(root, b"Connections").elems):
            self._below[parent].append((child, slot[0] if slot else b""))

    def below(self, number: int, kind: bytes, slot: bytes = b"") -> list[int]:
        return [child for child, at in self._below[number] if at == slot and self.objects[child].id == kind]

    def name(self, number: int) -> str:
        return self.objects[number].props[1].partition(b"\x00")[0].decode()


def write(path: Path, recording: Recording) -> None:
    from io_scene_fbx import encode_bin, parse_fbx

    stage = bpy.context.scene  # Blender's importer puts frame 1 at 0 s
    stage.frame_start, stage.frame_end = max(stage.frame_start - 1, 0), stage.frame_end - 1
    take = {"use_nla_strips": False, "use_all_actions": False, "simplify_factor": 0, "step": 100}
    bpy.ops.export_scene.fbx(
        filepath=str(path),
        apply_scale_options="FBX_SCALE_UNITS",
        axis_forward="-Z",
        axis_up="Y",
        add_leaf_bones=False,
        path_mode="COPY",
        embed_textures=True,
        **{f"bake_anim_{key}": value for key, value in take.items()},
    )
    root, version = parse_fbx.parse(str(path))
    links, times = _Links(root), np.rint((recording.frames - 1) / recording.fps * _TICKS).astype(np.int64)
    for curve, values in _curves(links, recording):
        kept, own = needed(values), links.objects[curve]
        _child(own, b"KeyTime").props[0] = times[kept]
        _child(own, b"KeyValueFloat").props[0] = values[kept].astype(np.float32)
        _child(own, b"KeyAttrRefCount").props[0] = np.array([len(kept)], np.int32)
    # Blender's importer moves each skinned mesh out of the list that it is going through, and may skip an armature.
    meshes = {model for model in links.below(0, b"Model") if links.objects[model].props[2] == b"Mesh"}
    _child(root, b"Connections").elems.sort(key=lambda link: link.props[2] == 0 and link.props[1] in meshes)
    encode_bin.write(str(path), _encoded(root, encode_bin.FBXElem), version)


def _curves(links: _Links, recording: Recording) -> Iterator[tuple[int, Floats]]:
    nodes = dict(each for model in links.below(0, b"Model") for each in _nodes(links, model, None))
    for node, placings in recording.placings([*nodes], Y_UP):
        angles = np.degrees(encode("XYZ", placings.turns))
        for slot, values in ((b"Translation", placings.shifts), (b"Rotation", angles), (b"Scaling", placings.scales)):
            [holder] = links.below(nodes[node], b"AnimationCurveNode", b"Lcl " + slot)
            for axis, column in zip((b"d|X", b"d|Y", b"d|Z"), values.T, strict=True):
                yield links.below(holder, b"AnimationCurve", axis)[0], column
    for node, model in nodes.items():
        for part, curve in _shape_curves(links, node.part[0], model):
            if part in recording.shapes:
                yield curve, 100 * recording.shapes[part]


def _nodes(links: _Links, model: int, parent: Node | None) -> Iterator[tuple[Node, int]]:
    own = links.objects[model]
    given = {each.props[0]: each.props[4:] for each in _child(own, b"Properties70").elems}
    turn = Rotation.from_euler("xyz", given.get(b"Lcl Rotation", (0, 0, 0)), degrees=True).as_matrix()
    rest = transform(turn * given.get(b"Lcl Scaling", 1), np.array(given.get(b"Lcl Translation", (0, 0, 0))))
    is_bone = own.props[2] == b"LimbNode"
    node = Node((parent.part[0], links.name(model)) if parent and is_bone else (links.name(model), ""), parent, rest)
    yield node, model
    for child in links.below(model, b"Model"):
        yield from _nodes(links, child, node)


def _shape_curves(links: _Links, name: str, model: int) -> Iterator[tuple[Part, int]]:
    deformers = (each for mesh in links.below(model, b"Geometry") for each in links.below(mesh, b"Deformer"))
    for channel in (each for deformer in deformers for each in links.below(deformer, b"Deformer")):
        for holder in links.below(channel, b"AnimationCurveNode", b"DeformPercent"):
            yield (name, links.name(channel)), links.below(holder, b"AnimationCurve", b"d|DeformPercent")[0]


def _child(element: Element, name: bytes) -> Element:
    return next(each for each in element.elems if each.id == name)


def _encoded(element: Element, kind: Any) -> Any:
    made = kind(element.id)
    for code, value in zip(element.props_type, element.props, strict=True):
        getattr(made, f"add_{_ADDERS[chr(code)]}")(value)
    made.elems.extend(_encoded(each, kind) for each in element.elems)
    return made
