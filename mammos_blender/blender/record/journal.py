"""Changing a .blend all or nothing.

Blender's undo is not there for scripts, and a deletion cannot be taken back. So every change notes how to undo it, and
whatever is to be deleted only gives up its name until all else has worked.
"""

import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from typing import Any

import bpy

from ..bake.keyframes import PLAYBACK, TIMING, play, set_value, slot_of, value_at
from ..bake.previews import is_source

_KINDS = ("objects", "meshes", "armatures", "lights", "materials", "node_groups", "images", "actions", "collections")
_SPARED = (*_KINDS, "textures", "particles", "curves", "lattices", "texts", "cache_files")


class Changes(ExitStack):
    """Settings that come back when the block ends."""

    def keep(self, holder: Any, *keys: str) -> None:
        for key in reversed(keys):
            if holder.is_property_set(key):
                self.callback(_reset, holder, key, getattr(holder, key))
            else:
                self.callback(holder.property_unset, key)

    def keep_all(self, holder: Any) -> None:
        """Every setting, since one that is changed may reset others. An empty choice could not be set again."""
        props = (
            each for each in holder.bl_rna.properties if not (each.is_readonly or getattr(each, "is_array", False))
        )
        self.keep(
            holder, *(each.identifier for each in props if each.type != "ENUM" or getattr(holder, each.identifier))
        )

    def set(self, holder: Any, **values: Any) -> None:
        self.keep(holder, *values)
        for key, value in values.items():
            setattr(holder, key, value)

    def keep_values(self, block: bpy.types.ID, paths: Iterable[str]) -> dict[str, Any]:
        """Gives them by path, without those that lead nowhere."""
        values = {path: value for path in paths if (value := value_at(block, path)) is not None}
        self.callback(_set_values, block, values)
        return values

    def set_values(self, block: bpy.types.ID, values: Mapping[str, Any]) -> None:
        _set_values(block, {path: values[path] for path in self.keep_values(block, values)})


class Journal(Changes):
    """A `with` block that is undone if it fails. New data-blocks need no note; all else is changed through here."""

    def __init__(self) -> None:
        super().__init__()
        self._names = {block.session_uid: block.name for block in _blocks(*_KINDS, "shape_keys")}
        self._used = [block for block in _blocks(*_SPARED) if block.users and not block.library]
        self.spared: list[bpy.types.ID] = []  # afterwards: what has lost its last user, and has been given a fake one
        self._discarded: set[bpy.types.ID] = set()
        self._nameless: set[int] = set()
        self._finish = ExitStack()
        self.on_failure, self.on_success = self.callback, self._finish.callback

    def __exit__(self, *failure: Any) -> None:  # type: ignore[override]
        if failure[0]:
            super().__exit__(*failure)
            bpy.data.batch_remove(self.made())
        else:
            self._finish.close()
            used = [block for block in self._used if block not in self._discarded]
            self.spared = _remove(self._discarded, used)
        for block in [block for block in _blocks(*_KINDS, "shape_keys") if block.session_uid in self._nameless]:
            block.name = self._names.get(block.session_uid, block.name)

    def made(self) -> list[bpy.types.ID]:
        return [block for block in _blocks(*_KINDS) if block.session_uid not in self._names]

    def put(self, block: bpy.types.ID, key: str, value: Any) -> None:
        """Set a custom property, or with None remove it."""
        before = block.get(key)
        self.on_failure(_put, block, key, before.to_dict() if hasattr(before, "to_dict") else before)
        _put(block, key, value)

    def keep_animation(self, block: bpy.types.ID) -> bpy.types.AnimData:
        """What plays on the block, and how. It has animation data afterwards, and no strip is being edited."""
        if not (animation := block.animation_data):
            self.on_failure(block.animation_data_clear)
            return block.animation_data_create()
        self.set(animation, use_tweak_mode=False)
        self.keep(animation, *PLAYBACK)
        self.on_failure(play, animation, animation.action, slot_of(animation))
        for track in animation.nla_tracks:
            self.keep(track, "mute", "is_solo")
            for strip in (strip for strip in track.strips if strip.action):
                self.keep(strip, *TIMING)
                self.on_failure(play, strip, strip.action, slot_of(strip))
        return animation

    def tidy_animation(self, block: bpy.types.ID) -> None:
        """Its animation data will go, if nothing is left in it."""
        self.on_success(_tidy, block)

    def name_of(self, block: bpy.types.ID) -> str:
        """The name that it had at the start."""
        return self._names[block.session_uid]

    def spare(self, block: bpy.types.ID, suffix: str = "") -> None:
        """It is not discarded after all."""
        self._discarded.remove(block)
        for each in _with_shapes(block):
            each.name = self.name_of(each) + suffix
            self.on_success(self._nameless.discard, each.session_uid)

    def discard(self, blocks: Iterable[bpy.types.ID]) -> None:
        """Objects and collections will go, and other data if nothing uses it then. Their names are free at once."""
        for block in blocks:
            self._discarded.add(block)
            for each in _with_shapes(block):
                self._nameless.add(each.session_uid)
                each.name = uuid.uuid4().hex

    def is_discarded(self, block: bpy.types.ID) -> bool:
        return block in self._discarded


def is_shown(block: bpy.types.ID) -> bool:
    return isinstance(block, bpy.types.Object) and not is_source(block)


def _remove(blocks: set[bpy.types.ID], used: list[bpy.types.ID]) -> list[bpy.types.ID]:
    """Gives those of the `used` that only these were using. Blender would drop them when it saves."""
    doomed = {block for block in blocks if is_shown(block) or block.id_type == "COLLECTION"}
    for child in [obj for obj in bpy.data.objects if obj.parent in doomed and obj not in doomed]:
        child.parent, child.matrix_world = None, child.matrix_world.copy()
    while doomed := doomed or {block for block in blocks if not block.users}:
        blocks = blocks - doomed
        bpy.data.batch_remove(doomed)
        doomed = set()
    spared = [block for block in used if not block.users]
    for block in spared:
        block.use_fake_user = True
    return spared


def _with_shapes(block: bpy.types.ID) -> list[bpy.types.ID]:
    return [each for each in (block, getattr(block, "shape_keys", None)) if each]


def _blocks(*kinds: str) -> Iterator[bpy.types.ID]:
    for kind in kinds:
        yield from getattr(bpy.data, kind)


def _reset(holder: Any, key: str, value: Any) -> None:
    """Some setters do more than set: that of a track's solo turns off every other's."""
    if getattr(holder, key) != value:
        setattr(holder, key, value)


def _tidy(block: bpy.types.ID) -> None:
    if (animation := block.animation_data) and not (animation.action or animation.nla_tracks or animation.drivers):
        block.animation_data_clear()


def _set_values(block: bpy.types.ID, values: Mapping[str, Any]) -> None:
    for path, value in values.items():
        set_value(block, path, value)


def _put(block: bpy.types.ID, key: str, value: Any) -> None:
    block.pop(key, None)
    if value is not None:
        block[key] = value
