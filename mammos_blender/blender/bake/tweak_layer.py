"""A baked action, with the artist's tweaks added on top of it.

Without tweaks it is simply the armature's action. With them it lies in an NLA track, and everything above that track
is the artist's.
"""

from dataclasses import dataclass
from typing import Any

import bpy

from .keyframes import assign, new_action, play, slot_of

_MOTION = "mammos_motion"  # tags on actions
_TWEAKS = "mammos_tweaks"
_TRACK = "MAMMOS motion"
_ACTIVE = ("action_blend_type", "action_extrapolation", "action_influence")
_STRIP = (  # in an order in which none undoes another
    *("action_frame_start", "action_frame_end", "scale", "repeat", "frame_start_ui", "blend_type", "extrapolation"),
    *("blend_in", "blend_out", "use_reverse", "use_animated_influence", "influence", "mute"),
)


@dataclass(frozen=True, eq=False)
class _Player:
    action: bpy.types.Action | None
    slot: int
    settings: dict[str, Any]

    def apply(self, player: Any) -> None:
        play(player, self.action, self.slot)
        for key, value in self.settings.items():
            setattr(player, key, value)


@dataclass(frozen=True, eq=False)
class Tweaks:
    active: _Player
    tracks: tuple[tuple[str, bool, tuple[_Player, ...]], ...]  # a name, whether it is muted, and strips


def motion_of(rig: bpy.types.Object) -> bpy.types.Action | None:
    """The action that was baked, wherever it lies."""
    if track := _track(rig):
        return track.strips[0].action
    action = rig.animation_data and rig.animation_data.action
    return action if action and _MOTION in action else None


def has_tweaks(rig: bpy.types.Object) -> bool:
    return _track(rig) is not None


def tweaks_of(rig: bpy.types.Object) -> Tweaks | None:
    if not has_tweaks(rig):
        return None
    rig.animation_data.use_tweak_mode = False  # in which a strip's action stands in for the active one
    tracks = tuple(
        (track.name, track.mute, tuple(_player(strip, _STRIP) for strip in track.strips if strip.action))
        for track in _upper_tracks(rig)[1:]
    )
    return Tweaks(_player(rig.animation_data, _ACTIVE), tracks)


def put_on(rig: bpy.types.Object, motion: bpy.types.Action, tweaks: Tweaks | None = None) -> None:
    motion[_MOTION] = True
    animation = rig.animation_data_create()
    _Player(None if tweaks else motion, 0, dict(zip(_ACTIVE, ("REPLACE", "HOLD", 1), strict=True))).apply(animation)
    if tweaks:
        animation.use_nla = True
        for name, mute, strips in ((_TRACK, False, (_Player(motion, 0, {}),)), *tweaks.tracks):
            track = animation.nla_tracks.new()
            track.name, track.mute = name, mute
            for strip in strips:
                start = strip.settings.get("frame_start_ui", motion.frame_range[0])
                strip.apply(track.strips.new(strip.action.name, -int(-start // 1), strip.action))  # type: ignore[union-attr]
        tweaks.active.apply(animation)


def take_off(rig: bpy.types.Object) -> None:
    """Remove the baked action and the tweaks, whose actions stay in the file."""
    if tweaks := tweaks_of(rig):
        for player in (tweaks.active, *(strip for *_, strips in tweaks.tracks for strip in strips)):
            if player.action:
                player.action.use_fake_user = True
        for track in _upper_tracks(rig):
            rig.animation_data.nla_tracks.remove(track)
    if tweaks or motion_of(rig):
        assign(rig, None)
        rig.animation_data.action_blend_type = "REPLACE"


def add_tweaks(rig: bpy.types.Object) -> None:
    """An action that was this person's layer before comes back."""
    motion = motion_of(rig)
    assert motion
    name = f"{motion.name.rpartition('.motion')[0] or rig.name}.tweaks"
    action = bpy.data.actions.get((name, None))
    if not (action and _TWEAKS in action):
        action = new_action(rig, name, [], [])  # type: ignore[arg-type]
        action[_TWEAKS] = action.use_fake_user = True
    put_on(rig, motion, Tweaks(_Player(action, 0, {"action_blend_type": "COMBINE"}), ()))


def remove_tweaks(rig: bpy.types.Object) -> None:
    motion = motion_of(rig)
    take_off(rig)
    put_on(rig, motion)


def _player(player: Any, keys: tuple[str, ...]) -> _Player:
    return _Player(player.action, slot_of(player), {key: getattr(player, key) for key in keys})


def _track(rig: bpy.types.Object) -> bpy.types.NlaTrack | None:
    tracks = rig.animation_data.nla_tracks if rig.animation_data else ()
    playing = (track for track in tracks if track.strips and track.strips[0].action and not track.mute)
    return next((track for track in playing if _MOTION in track.strips[0].action), None)


def _upper_tracks(rig: bpy.types.Object) -> list[bpy.types.NlaTrack]:
    """The baked action's, and those above it."""
    tracks = list(rig.animation_data.nla_tracks)
    return tracks[tracks.index(_track(rig)) :]
