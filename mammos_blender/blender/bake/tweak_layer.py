"""A baked action, with the artist's tweaks added on top of it.

Without tweaks it is simply the armature's action. With them it lies in an NLA track, and everything above that track
is the artist's.
"""

import bpy

from ..record.journal import Journal
from .keyframes import TIMING, new_action, play

_MOTION = "mammos_motion"  # tags on actions
_TWEAKS = "mammos_tweaks"
_TRACK = "MAMMOS motion"


def motion_of(rig: bpy.types.Object) -> bpy.types.Action | None:
    """The action that was baked, wherever it lies."""
    if track := _track(rig):
        return track.strips[0].action
    action = rig.animation_data and rig.animation_data.action
    return action if action and _MOTION in action else None


def has_tweaks(rig: bpy.types.Object) -> bool:
    return _track(rig) is not None


def tweaks_of(rig: bpy.types.Object) -> bpy.types.Action | None:
    action = rig.animation_data.action if has_tweaks(rig) else None
    return action if action and _TWEAKS in action else None


def is_retimed(rig: bpy.types.ID) -> bool:
    """Whether the artist has slid, stretched or cut the baked action's strip."""
    strip = (track := _track(rig)) and track.strips[0]
    return bool(strip) and (strip.frame_start, strip.frame_end) != strip.action.frame_range[:]  # type: ignore[union-attr]


def strip_frames(rig: bpy.types.Object) -> str:
    strip = (track := _track(rig)) and track.strips[0]
    return f"{strip.frame_start:g} to {strip.frame_end:g}" if strip else ""


def put_on(rig: bpy.types.Object, motion: bpy.types.Action) -> None:
    """It takes the place of the action that was baked before, under any tweaks."""
    motion[_MOTION] = True
    animation = rig.animation_data_create()
    animation.use_tweak_mode = False  # in which a strip's action stands in for the active one
    if track := _track(rig):
        first, last = motion.frame_range
        play(track.strips[0], motion)
        for key, value in zip(TIMING, (last, first, last, 1, 1, first), strict=True):
            setattr(track.strips[0], key, value)
    else:
        play(animation, motion)
        animation.action_blend_type, animation.action_extrapolation, animation.action_influence = "REPLACE", "HOLD", 1


def take_off(journal: Journal, rig: bpy.types.Object) -> bpy.types.AnimData:
    """Remove the baked action. The tweaks' own stays in the file, and the tracks above it stay, muted."""
    animation = journal.keep_animation(rig)
    if motion_of(rig):
        if track := _track(rig):
            for each in animation.nla_tracks[[*animation.nla_tracks].index(track) :]:
                each.mute = True
            journal.on_success(animation.nla_tracks.remove, track)
            if animation.action:
                journal.set(animation.action, use_fake_user=True)
        animation.action, animation.action_blend_type = None, "REPLACE"
    return animation


def add_tweaks(rig: bpy.types.Object) -> None:
    """An action that was this person's layer before comes back."""
    motion, animation = motion_of(rig), rig.animation_data
    assert motion
    name = f"{motion.name.rpartition('.motion')[0] or rig.name}.tweaks"
    action = bpy.data.actions.get((name, None))
    if not (action and _TWEAKS in action):
        action = new_action(rig, name, [], [])  # type: ignore[arg-type]
        action[_TWEAKS] = action.use_fake_user = True
    track = animation.nla_tracks.new()
    track.name, animation.use_nla, animation.action_blend_type = _TRACK, True, "COMBINE"
    track.strips.new(motion.name, int(motion.frame_range[0]), motion)
    put_on(rig, motion)
    play(animation, action)


def remove_tweaks(rig: bpy.types.Object) -> None:
    with Journal() as journal:
        motion = motion_of(rig)
        take_off(journal, rig)
        put_on(rig, motion)


def _track(rig: bpy.types.Object) -> bpy.types.NlaTrack | None:
    tracks = rig.animation_data.nla_tracks if rig.animation_data else ()
    playing = (track for track in tracks if track.strips and track.strips[0].action and not track.mute)
    return next((track for track in playing if _MOTION in track.strips[0].action), None)
