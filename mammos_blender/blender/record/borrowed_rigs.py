"""The artist's own armatures while they play our people, and giving them back as they were.

The scene holds the record, since an overridden armature cannot keep one. It points to the artist's action, which
therefore has a user and is saved with the file.
"""

import json
from collections.abc import Set
from typing import Any

import bpy
import numpy as np

from ..bake import tweak_layer
from ..bake.keyframes import assign, curves_of, set_value, slot_of
from ..rigs.armatures import rotation_of

_RECORD = "mammos_loans"
_SETTINGS = ("action_blend_type", "action_extrapolation", "action_influence", "use_nla")


def borrowed(scene: bpy.types.Scene) -> dict[str, bpy.types.Object]:
    """By the name of the person played."""
    return {entry["person"]: entry["rig"] for entry in _entries(scene) if scene in entry["rig"].users_scene}


def lend(
    scene: bpy.types.Scene,
    person: str,
    rig: bpy.types.Object,
    motion: bpy.types.Action,
    tweaks: tweak_layer.Tweaks | None = None,
) -> None:
    """Play `motion` instead of the armature's own action and NLA tracks."""
    had_animation, animation = rig.animation_data is not None, rig.animation_data_create()
    animation.use_tweak_mode = False
    paths = dict.fromkeys(curve.data_path for curve in curves_of(motion))
    for bone in rig.pose.bones:  # tweaks may move any of them
        paths |= dict.fromkeys(bone.path_from_id(key) for key in ("location", rotation_of(bone)[0], "scale"))
    before = {
        "animated": had_animation,
        "slot": slot_of(animation),
        "settings": {key: getattr(animation, key) for key in _SETTINGS},
        "tracks": [(track.name, track.mute, track.is_solo) for track in animation.nla_tracks],
        "values": {path: np.array(rig.path_resolve(path)).tolist() for path in paths},
    }
    entry = {"person": person, "rig": rig, "action": animation.action, "before": json.dumps(before)}
    _store(scene, [*_entries(scene), entry])
    for track in animation.nla_tracks:
        track.mute, track.is_solo = True, False
    tweak_layer.put_on(rig, motion, tweaks)


def give_back(scene: bpy.types.Scene, kept: Set[str] = frozenset()) -> None:
    """All but those that play the `kept` people. Our actions are left for `result` to remove."""
    entries = _entries(scene)
    for entry in entries:
        # A scene made by Copy Settings has the record of another, whose armature is not its to give back.
        if entry["person"] not in kept and (scene in entry["rig"].users_scene or not entry["rig"].users_scene):
            _restore(entry["rig"], entry.get("action"), json.loads(entry["before"]))
    _store(scene, [entry for entry in entries if entry["person"] in kept])


def _entries(scene: bpy.types.Scene) -> list[dict[str, Any]]:
    return [entry.to_dict() for entry in scene.get(_RECORD, {}).values() if entry.get("rig")]


def _store(scene: bpy.types.Scene, entries: list[dict[str, Any]]) -> None:
    scene.pop(_RECORD, None)
    if entries:
        scene[_RECORD] = {str(number): entry for number, entry in enumerate(entries)}


def _restore(rig: bpy.types.Object, action: bpy.types.Action | None, before: dict[str, Any]) -> None:
    animation = rig.animation_data_create()
    tweak_layer.take_off(rig)
    if animation.action is None:
        assign(rig, action, before["slot"])
        for key, value in before["settings"].items():
            setattr(animation, key, value)
    elif action and action != animation.action:  # the artist has moved on to another, and keeps both
        action.use_fake_user = True
    for name, mute, solo in before["tracks"]:
        if track := animation.nla_tracks.get(name):
            track.mute = mute
            if solo:
                track.is_solo = True
    for path, value in before["values"].items():
        set_value(rig, path, value)
    if not (before["animated"] or animation.action or animation.nla_tracks or animation.drivers):
        rig.animation_data_clear()
    rig.update_tag()
