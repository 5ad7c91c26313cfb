"""Style transfer and fractal variation on the actions of any humanoid armature. Each writes a new action."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import TypeAlias

import bpy
import numpy as np

from ...body.kinematics import Pose, forward
from ...body.rigs.bvh import bvh_motion
from ...body.rigs.humanoid import size_of
from ...body.rotations import heading_of
from ...body.skeleton import BODY_JOINTS, pair
from ...cast.style_names import PARTS
from ...core.errors import PopulateError
from ...core.numeric import UP, Floats, Ints
from ...core.threads import repeatable
from ...motion.life.ifs import Variation
from ...motion.style import key_pose_script as scripts
from ...motion.style.example import Style, check_length, shipped, style_of
from ...motion.style.restriding import retime
from ...motion.style.restyle import Keep, check_stylings, restyle
from ...motion.style.transfer import Styling
from ...motion.style.variation import Amounts, Theme, vary
from ...motion.style.yielding import Room, distances
from ...scene.field.box_tree import build_tree
from ...scene.field.patches import LONGEST_EDGE
from ...scene.points import meshed
from ...scene.triangles import split
from ..bake import tweak_layer
from ..read.scene_geometry import NothingToRead, read_geometry
from ..rigs.action_clips import LONGEST, Clip, read_clip, read_stance, write_clip

Example: TypeAlias = str | Path | bpy.types.Object | bpy.types.Action
REACH = 2.0  # metres round the pelvis's path within which scenery is read


@repeatable()
def transfer_style(
    rig: bpy.types.Object,
    example: Example,
    *,
    strength: float = 1.0,
    parts: Mapping[str, float | tuple[Example, float]] | None = None,
    timing: float = 1.0,
    keep_story: bool | None = None,
    scenery: bool = True,
    seed: int = 0,
) -> bpy.types.Action:
    """Give the armature its action in the example's style. docs/motion.md explains the options."""
    _check_rig(rig, seed)
    if not 0 <= timing <= 1:
        raise PopulateError(f"The timing is {timing:g}. Give 0 to 1.")
    clip = read_clip(rig)
    check_length(clip.pose, f'"{clip.name}"')
    style = cache(lambda each: _style(each, rig))
    stylings = {}
    for name, choice in {**dict.fromkeys(PARTS, 1.0), **(parts or {})}.items():
        source, share = choice if isinstance(choice, tuple) else (example, choice)
        stylings[name] = Styling(style(source), strength * share)
    check_stylings(stylings)
    if keep_story is None:
        keep_story = in_a_story(rig)

    # New steps replay the whole body in a new rhythm, so they come only where no part is to be left alone.
    legs, pose = stylings["left_leg"], clip.pose
    if all(styling.strength for styling in stylings.values()):
        stride = timing * min(legs.strength, stylings["right_leg"].strength, 1)
        pose = retime(clip.rest, pose, legs.style.timing, stride, pace=not keep_story)
    keep = Keep(_room(clip) if scenery else None, gaze=float(keep_story), busy_hands=keep_story)
    pose = restyle(clip.rest, pose, stylings, keep, np.random.default_rng(seed))
    return write_clip(clip, pose, example if isinstance(example, str) and not _is_file(example) else "styled")


@repeatable()
def vary_motion(
    rig: bpy.types.Object,
    seconds: float,
    *,
    script: str | None = None,
    frames: tuple[int, int] | None = None,
    scale: tuple[float, float] = Variation.scale,
    limits: tuple[float, float] = (Variation.lower, Variation.upper),
    amount: float = 1.0,
    amounts: Mapping[str, float] | None = None,
    timing: float = Amounts.timing,
    seed: int = 0,
) -> bpy.types.Action:
    """Give the armature its action, or a script, over and over and never twice the same. See docs/motion.md."""
    _check_rig(rig, seed)
    if script is None:
        clip = read_clip(rig, span=frames)
        theme = Theme(clip.pose, clip.keys)
    else:
        parsed, clip = scripts.parse(script), read_stance(rig, "Script")
        ankles = forward(clip.rest[:BODY_JOINTS], clip.pose[0]).positions[pair("ankle")]
        place = ankles.mean(0) * (1 - UP) + (ankles[:, 2].min() - clip.rest[pair("ankle")[0], 2]) * UP
        theme = scripts.theme_of(parsed, clip.clock.fps, clip.rest, place, float(heading_of(clip.pose.rotations[0, 0])))
    wishes = Variation(scale, *limits), Amounts(amount, timing, amounts or {})
    return write_clip(clip, vary(clip.rest, theme, seconds, *wishes, np.random.default_rng(seed)), "varied")


def in_a_story(rig: bpy.types.Object) -> bool:
    return tweak_layer.motion_of(rig) is not None


def _check_rig(rig: bpy.types.Object, seed: int) -> None:
    if not isinstance(rig, bpy.types.Object):
        raise PopulateError(f"{rig!r} is not an object. Give the armature that moves the character.")
    if not rig.is_editable:
        raise PopulateError(f'"{rig.name}" is linked from another file. Make a library override of it.')
    if rig.mode == "EDIT" or (rig.animation_data and rig.animation_data.use_tweak_mode):
        raise PopulateError(f'"{rig.name}" or one of its strips is being edited. Press Tab to finish.')
    if seed < 0:
        raise PopulateError(f"The seed is {seed}. Give a whole number from 0 up.")


def _is_file(example: str) -> bool:
    return example.lower().endswith(".bvh")


def _style(example: Example, rig: bpy.types.Object) -> Style:
    if isinstance(example, str) and not _is_file(example):
        return shipped(example)
    if isinstance(example, str | Path):
        rest, pose = bvh_motion(Path(bpy.path.abspath(str(example))), LONGEST)
        return style_of(rest / size_of(rest), Pose(pose.pelvis / size_of(rest), pose.rotations))
    if isinstance(example, bpy.types.Action):  # played by a rig that has it, since it may have other bones than ours
        players = (obj for obj in bpy.data.objects if obj.animation_data and obj.animation_data.action == example)
        clip = read_clip(next((obj for obj in players if obj.type == "ARMATURE"), rig), example)
    elif isinstance(example, bpy.types.Object):
        clip = read_clip(example)
    else:
        raise PopulateError(f"{example!r} is no example. Give a style's name, a BVH file, an action or an armature.")
    return style_of(clip.rest, clip.pose)


def _room(clip: Clip) -> Room | None:
    """The scenery near the path, without anything that an armature moves. None in an empty scene."""
    scene, size = bpy.context.scene, clip.humanoid.size
    rigs = [obj for obj in scene.objects if obj.type == "ARMATURE"]
    moving = {child for rig in rigs for child in rig.children_recursive}
    moving |= {obj for obj in scene.objects if obj.find_armature()}
    try:
        geometry, space = read_geometry(bpy.context.evaluated_depsgraph_get(), moving)
    except NothingToRead:
        return None
    geometry, path = meshed(geometry), clip.pose.pelvis * size - space.origin
    solid = geometry.corners(~geometry.owned_by(geometry.marked("keep_out")))
    near = split(solid, LONGEST_EDGE, path.min(0) - REACH * size, path.max(0) + REACH * size)
    if not len(near):
        return None
    field = build_tree(near)

    def room(points: Floats, _: Ints) -> Floats:
        return distances(field, points * size - space.origin) / size

    return room
