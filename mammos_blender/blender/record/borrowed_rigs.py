"""The artist's own armatures while they play our people, and giving them back as they were.

The scene holds the record, since an overridden armature cannot keep one. It points to the artist's action, which
therefore has a user and is saved with the file.
"""

import json
from collections.abc import Mapping, Set
from typing import Any

import bpy

from ..bake import tweak_layer
from ..bake.keyframes import PLAYBACK, curves_of, play, slot_of
from ..rigs.armatures import rotation_of
from .journal import Journal

_RECORD = "mammos_loans"


def borrowed(scene: bpy.types.Scene) -> dict[str, bpy.types.Object]:
    """By the name of the person played."""
    return {entry["person"]: entry["rig"] for entry in _entries(scene) if scene in entry["rig"].users_scene}


def lend(
    journal: Journal, scene: bpy.types.Scene, person: str, rig: bpy.types.Object, motion: bpy.types.Action
) -> None:
    """Play `motion` instead of the armature's own action and NLA tracks, or of the motion that it has from us."""
    entries, had_animation = {entry["person"]: entry for entry in _entries(scene)}, rig.animation_data is not None
    animation = journal.keep_animation(rig)
    if person not in entries:
        before = {
            "animated": had_animation,
            "slot": slot_of(animation),
            "settings": {key: getattr(animation, key) for key in PLAYBACK},
            "tracks": [(track.name, track.mute, track.is_solo) for track in animation.nla_tracks],
        }
        entries[person] = {"person": person, "rig": rig, "action": animation.action, "before": json.dumps(before)}
        for track in animation.nla_tracks:
            track.mute, track.is_solo = True, False
    paths = {curve.data_path for curve in curves_of(motion)}
    for bone in rig.pose.bones:  # tweaks may move any of them
        paths |= {bone.path_from_id(key) for key in ("location", rotation_of(bone)[0], "scale")}
    values = journal.keep_values(rig, sorted(paths))
    entries[person]["before"] = json.dumps(json.loads(entries[person]["before"]) | {"values": values})
    _store(journal, scene, [*entries.values()])
    tweak_layer.put_on(rig, motion)


def give_back(journal: Journal, scene: bpy.types.Scene, kept: Set[str], players: Mapping[str, str | None]) -> None:
    """All but those that play the `kept` people. One of the `players` who plays on only gets their own pose back."""
    staying = []
    for entry in _entries(scene):
        person, rig, before = entry["person"], entry["rig"], json.loads(entry["before"])
        if person in kept or (players.get(person) == rig.name and tweak_layer.motion_of(rig)):
            staying.append(entry)
        # A scene made by Copy Settings has the record of another, whose armature is not its to give back.
        if person not in kept and (scene in rig.users_scene or not rig.users_scene):
            journal.set_values(rig, before["values"])
            if entry not in staying:
                _restore(journal, rig, entry.get("action"), before)
    _store(journal, scene, staying)


def _entries(scene: bpy.types.Scene) -> list[dict[str, Any]]:
    return [entry.to_dict() for entry in scene.get(_RECORD, {}).values() if entry.get("rig")]


def _store(journal: Journal, scene: bpy.types.Scene, entries: list[dict[str, Any]]) -> None:
    journal.put(scene, _RECORD, {str(number): entry for number, entry in enumerate(entries)} or None)


def _restore(journal: Journal, rig: bpy.types.Object, action: bpy.types.Action | None, before: dict[str, Any]) -> None:
    if not before["animated"]:
        journal.tidy_animation(rig)
    animation = tweak_layer.take_off(journal, rig)
    if animation.action is None:
        play(animation, action, before["slot"])
        journal.set(animation, **before["settings"])
    elif action and action != animation.action:  # the artist has moved on to another, and keeps both
        journal.set(action, use_fake_user=True)
    for name, mute, solo in before["tracks"]:
        if track := animation.nla_tracks.get(name):
            track.mute = mute
            if solo:
                track.is_solo = True
    rig.update_tag()
