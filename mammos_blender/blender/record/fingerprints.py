"""Fingerprints of data-blocks, by which anything of the artist's is told from what we made.

One has three parts: an outline, which is all that release 0.1.0 stored; everything else that Blender keeps in the
block; and which other blocks it points to.
"""

import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import chain
from operator import attrgetter
from typing import Any

import bmesh
import bpy
import numpy as np

from ...core.numeric import Floats, Ints
from ..bake.keyframes import BEZIER, Written, curves_of
from ..bake.previews import is_source
from ..bake.tweak_layer import is_retimed, motion_of
from .ledger import BELONGING

SHARED = "mammos_shared"  # on a material or an image that people share: which it is
_FORETOLD = "mammos_print"  # on an action or a mesh, for as long as the bake lasts
# How those names begin that tell of the interface, of what is evaluated, or of the block's place in the file.
_NO_WORK = (
    *("active", "select", "is_active", "show_expanded", "show_viewport", "bl_", "matrix", "dimensions", "texspace"),
    *("rna_type", "original", "library", "override_", "preview", "user", "use_fake", "use_extra", "is_runtime", "tag"),
    *("paint_", "texture_paint", "uv_layer_", "internal_links", "motion_path", "edit_bones", "children", "points"),
)


def fingerprints(blocks: Iterable[bpy.types.ID], baked: Mapping[bpy.types.ID, str] | None = None) -> dict[Any, str]:
    """`baked` has those that were taken when the blocks were made. Without it they have just been made."""
    foretold = {block: block.pop(_FORETOLD, None) for block in blocks}
    actions = {block: told or of_curves(curves_of(block)) for block, told in foretold.items() if _is_action(block)}
    outlines = {block: outline(block) for block in foretold if block not in actions}
    labels, found = baked or outlines | actions, {}
    light = {block.data for block in outlines if block.id_type == "OBJECT" and is_source(block)}  # out of reach
    for block, first in outlines.items():
        if block in light:
            continue
        contents = _Contents(block, foretold[block])
        links = [(key, other.get(SHARED) or labels.get(other, "theirs")[:8]) for key, other in contents.links]
        found[block] = f"{first}:{_text_digest(contents.values)}:{_text_digest(links)}"
    return outlines | found | actions


def same_contents(one: bpy.types.ID, other: bpy.types.ID) -> bool:
    mine, theirs = _Contents(one), _Contents(other)
    return (mine.values, mine.links) == (theirs.values, theirs.links)


def outline(block: bpy.types.ID) -> str:
    """The first part, which is quick to take."""
    return _digest(_outline(block))


def of_curves(curves: list[bpy.types.FCurve]) -> str:
    keys, rest = [list(_keys(curve)) for curve in curves], []
    for curve, (*_, kinds) in zip(curves, keys, strict=True):
        sides = ("handle_left", "handle_right") if BEZIER in kinds else ()
        rest += [curve.extrapolation != "CONSTANT", *(_column(curve.keyframe_points, side, 2) for side in sides)]
    return f"{_digest(chain.from_iterable(keys))}:{_digest(rest)}"


def foretell(action: bpy.types.Action, written: list[Written]) -> None:
    """Note a new action's fingerprint from its keys' arrays. Reading them back takes as long as writing them."""
    first = _digest(part for keys, kinds, _ in written for part in ((False, 0), keys, kinds))
    action[_FORETOLD] = f"{first}:{_digest(part for *_, handles in written for part in (False, *handles))}"


def foretell_weights(mesh: bpy.types.Mesh, groups: Ints, weights: Floats) -> None:
    """The same for a new mesh's (V, N) weights, of which those that are zero were not written."""
    order = np.argsort(groups, axis=1)
    pairs = np.stack([np.take_along_axis(each, order, 1) for each in (groups, weights)], -1)
    mesh[_FORETOLD] = _digest([pairs[pairs[..., 1] > 0]])


def placement_of(rig: bpy.types.Object) -> str:
    """Of what decides where a person is. Leaving out the turns of their bones makes it many times quicker."""
    curves = (curve for action in actions_of(rig) for curve in curves_of(action))
    placing = (curve for curve in curves if curve.data_path.endswith("location") or "." not in curve.data_path)
    tracks = rig.animation_data.nla_tracks if rig.animation_data else ()
    strips = [(track.mute, strip.frame_start, strip.frame_end) for track in tracks for strip in track.strips]
    return _digest([*_outline(rig), *strips, *(part for curve in placing for part in _keys(curve))])


def actions_of(block: bpy.types.ID) -> list[bpy.types.Action]:
    """Its action and those of its NLA strips."""
    if not (animation := block.animation_data):
        return []
    strips = (strip for track in animation.nla_tracks for strip in track.strips)
    return [action for action in (animation.action, *(strip.action for strip in strips)) if action]


def keyed_paths(block: bpy.types.ID) -> set[str]:
    return {curve.data_path for action in actions_of(block) for curve in curves_of(action)}


class _Contents:
    """Whatever Blender lists in a block, so that no kind of edit has to be known.

    Values that keys play are left out, and so are defaults, which makes a new version's settings no edit.
    """

    def __init__(self, block: bpy.types.ID, weights: str | None = None) -> None:
        self.values: list[Any] = []
        self.links: list[tuple[str, bpy.types.ID]] = []
        self._seen: set[Any] = set()
        self._keyed = cache(keyed_paths)
        self._add(block)
        if isinstance(block, bpy.types.Mesh):
            self.values += [weights or _weights(block), *_attributes(block)]

    def _add(self, struct: Any) -> None:
        if isinstance(struct, bpy.types.AnimData):
            return self._add_animation(struct)
        if (place := (type(struct), struct.as_pointer())) in self._seen:
            return self.values.append(getattr(struct, "name", None))
        self._seen.add(place)
        keys, read, defaults, pointers, collections = _layout(struct.__class__)
        for key, value, default in zip(keys, read(struct), defaults, strict=False):
            if (value := value[:] if isinstance(default, tuple) else value) != default and not self._plays(struct, key):
                self.values.append((key, sorted(value) if isinstance(value, set) else value))
        if isinstance(struct, bpy.types.ID | bpy.types.PoseBone | bpy.types.Bone):
            custom = ((key, _plain(value)) for key, value in struct.items() if not key.startswith("mammos"))
            self.values += sorted(pair for pair in custom if pair[1] != {})
        if isinstance(struct, bpy.types.Bone):
            self.values.append(_digest(np.round(each, 3) + 0.0 for each in (struct.matrix_local, struct.tail_local)))
        for key in pointers:
            self._follow(key, getattr(struct, key))
        for key in collections:
            for item in getattr(struct, key):
                self._follow(key, item)
        return None

    def _follow(self, key: str, value: Any) -> None:
        if isinstance(value, bpy.types.ID) and not (value.is_embedded_data or value.id_type == "KEY"):
            self.links.append((key, value))
        elif isinstance(value, bpy.types.NodeSocket):  # of which there are many, with little to say
            given: Any = getattr(value, "default_value", None)
            self.values.append((value.identifier, given[:] if hasattr(given, "__len__") else _plain(given)))
        elif value is not None:
            self._add(value)

    def _add_animation(self, animation: bpy.types.AnimData) -> None:
        """Actions have fingerprints of their own, or are the artist's and are never deleted."""
        self.values += [(curve.data_path, curve.array_index) for curve in animation.drivers]
        strips = (strip for track in animation.nla_tracks for strip in track.strips)
        self.values += [strip.name for strip in strips if strip.action != motion_of(animation.id_data)]
        self.values += ["retimed"] * is_retimed(animation.id_data)

    def _plays(self, struct: Any, key: str) -> bool:
        owner = struct.id_data
        return bool(getattr(owner, "animation_data", None)) and _path(struct, key) in self._keyed(owner)


@cache
def _layout(kind: type) -> tuple[list[str], Callable[[Any], tuple], list[Any], list[str], list[str]]:
    """A type's settings, how to read them all, their defaults, its pointers and its collections."""
    props = [each for each in kind.bl_rna.properties if not (each.identifier.startswith(_NO_WORK) or each.is_runtime)]  # type: ignore[attr-defined]
    props = [each for each in props if not getattr(each, "is_deprecated", False)]  # reading those warns
    if issubclass(kind, bpy.types.ID):
        props = [each for each in props if each.identifier != "name"]
    if issubclass(kind, bpy.types.Mesh | bpy.types.ShapeKey):  # geometry is read in bulk
        props = [each for each in props if each.type != "COLLECTION" or each.identifier == "materials"]
    if issubclass(kind, bpy.types.BoneColor):  # a custom colour shows in the palette
        props = [each for each in props if each.type != "POINTER"]
    if issubclass(kind, bpy.types.PoseBone):
        props = [each for each in props if each.identifier not in ("bone", "parent", "child")]
    pointers, collections = ([each.identifier for each in props if each.type == a] for a in ("POINTER", "COLLECTION"))
    settings = [each for each in props if not (each.is_readonly or each.type in ("POINTER", "COLLECTION"))]
    settings = [each for each in settings if not getattr(each, "array_dimensions", (0, 0))[1]]
    keys = [each.identifier for each in settings]
    defaults = [each.default_array[:] if getattr(each, "is_array", False) else each.default for each in settings]
    return keys, attrgetter(*keys, "bl_rna", "bl_rna"), defaults, pointers, collections  # two make it give a tuple


def _path(struct: Any, key: str) -> str | None:
    try:
        return struct.path_from_id(key)
    except ValueError:  # what has no path has no keys
        return None


def _plain(value: Any) -> Any:
    if hasattr(value, "to_dict"):
        return {key: _plain(each) for key, each in value.items()}
    return value.to_list() if hasattr(value, "to_list") else getattr(value, "name", value)


def _attributes(mesh: bpy.types.Mesh) -> Iterator[tuple[str, str]]:
    """Of those whose names begin with a dot, only the faces' corners are more than what is selected or hidden."""
    for name, attribute in sorted(mesh.attributes.items()):
        if (name == ".corner_vert" or not name.startswith(".")) and attribute.data:
            prop = next(each for each in attribute.data[0].bl_rna.properties if not each.is_readonly)
            kind = {"FLOAT": np.float32, "INT": np.int32, "BOOLEAN": bool}.get(prop.type)
            values = _column(attribute.data, prop.identifier, prop.array_length or 1, kind) if kind else ()
            yield name, _digest([values])


def _weights(mesh: bpy.types.Mesh) -> str:
    """Through a BMesh, which is three times as quick as the mesh's own vertices."""
    copy = bmesh.new()
    copy.from_mesh(mesh, face_normals=False, vertex_normals=False)
    layer = copy.verts.layers.deform.verify()
    pairs = chain.from_iterable(sorted(vertex[layer].items()) for vertex in copy.verts)
    values = np.fromiter(chain.from_iterable(pairs), np.float32)
    copy.free()
    return _digest([values])


def _is_action(block: bpy.types.ID) -> bool:
    return block.id_type == "ACTION"


def _digest(parts: Iterable[Any]) -> str:
    digest = 0
    for part in parts:
        digest = zlib.crc32(np.ascontiguousarray(part, np.float32).data, digest)
    return f"{digest:08x}"


def _text_digest(values: list[Any]) -> str:
    return f"{zlib.crc32(ascii(values).encode()):08x}"


def _outline(block: bpy.types.ID) -> Iterator[Any]:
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
        yield () if BELONGING in block else block.matrix_basis  # a prop is wherever its keys have it now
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
