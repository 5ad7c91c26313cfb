"""The completion network's examples: each clip's contacts, beside the motion that they should give."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mammos_blender.body.ik import LEGS, reach
from mammos_blender.body.kinematics import Pose, forward
from mammos_blender.body.rotations import heading_of
from mammos_blender.body.skeleton import BODY_JOINTS
from mammos_blender.core.numeric import FPS, UP, Bools, Floats, direction, ease, length
from mammos_blender.motion.gait.features import SOURCES, RootFrame, contact_features

from . import capture
from .capture import Clip
from .footfall import find_footprints, find_sitting, hips_of
from .reference import REST

# How often a frame of each category is drawn. Rare movements count for more.
WALKING_EMPHASIS = {
    "walk": 1,
    "walk_turn": 1,
    "walk_side_back": 0.5,
    "walk_start_stop": 3,
    "turn_in_place": 4,
    "sit": 2,
}
WALKING_EMPHASIS |= {"idle": 0.2, "sit_idle": 0.2}
RUNNING_EMPHASIS = {"run": 1, "walk_start_stop": 0.15, "walk_turn": 0.04}  # a run begins and ends as a walk
SOURCE_EMPHASIS = {"cmu": 1, "accad": 7, "rocketbox": 9, "o3de": 1}
CALM = ("Stand", "breathe", "neutral")  # the idle clips with no fidget in them
ODD_RUNS = ("funny", "injured", "Back", "back", "Side", "Strafe")
SEAT_VARIANTS = 5
EDGE = 10  # frames at each end of a moving clip, where the smoothed root seems to stop


@dataclass(frozen=True, eq=False)
class Example:
    clip: Clip
    root: RootFrame
    contacts: Floats  # (T, CONTACT_SIZE)
    depth: Floats  # (T,) of sitting
    encoded: Floats  # (T, POSE_SIZE)
    valid: Bools  # (T,)
    weight: float  # of each frame, when drawing

    @property
    def manner(self) -> Floats:
        source = self.clip.source if self.clip.source in SOURCES else "cmu"  # whose manner is never asked for
        return np.append(np.eye(len(SOURCES))[SOURCES.index(source)], self.clip.femininity)


def _looped(pose: Pose, times: int) -> Pose:
    """A single walk cycle, whose last frame repeats its first, walked several times over."""
    stride, cycle = (pose.pelvis[-1] - pose.pelvis[0]) * (1 - UP), pose[:-1]
    pelvis = np.concatenate([cycle.pelvis + lap * stride for lap in range(times)])
    return Pose(pelvis, np.concatenate([cycle.rotations] * times))


def _reseated(pose: Pose, rng: np.random.Generator) -> Pose:
    """The same sitting, on a seat of another height and depth, with the feet where they were."""
    height = hips_of(pose)[:, 2]
    back = -direction(heading_of(pose.rotations[height.argmin(), 0]))
    change = (rng.uniform(0.43, 0.64) - height.min()) * UP + rng.uniform(-0.04, 0.14) * back
    share = np.clip((0.9 - height) / (0.9 - height.min()), 0, 1) * ease(height, 0.9, 0.84)
    feet = forward(REST[:BODY_JOINTS], pose)
    pose = Pose(pose.pelvis + share[:, None] * change, pose.rotations)
    for leg in LEGS:
        pose = reach(REST, pose, leg, feet.positions[:, leg.end], feet.orientations[:, leg.end])
    return pose


def _example(clip: Clip, pose: Pose, weight: float) -> Iterator[Example]:
    if not (found := find_footprints(pose)):
        return
    pose, strides = found
    root, sitting = RootFrame(REST, *strides.root()), find_sitting(pose)
    valid = length(root.hips(hips_of(pose))[:, :2]) < 0.65
    if clip.category != "run":
        valid &= (strides.swing > 0).sum(1) < 2  # both feet off the ground: a stool, a jump or a misread contact
    valid &= np.where(strides.swing > 0, -strides.until_lift - strides.since_plant, 0).max(1) < 1.0
    if clip.source == "cmu":
        valid &= sitting.depth < 1  # once seated, these performers act
    for end in (slice(EDGE), slice(-EDGE, None)):
        valid[end] &= length(np.diff(pose.pelvis[end], axis=0)).mean() * FPS < 0.4
    if valid.any():
        contacts, encoded = contact_features(root, strides, sitting).astype("f4"), root.encode(pose).astype("f4")
        yield Example(replace(clip, pose=pose[:0]), root, contacts, sitting.depth, encoded, valid, weight)


def _wanted(clip: Clip) -> bool:
    if "idle" in clip.category:
        return any(word in clip.name for word in CALM) and "table" not in clip.name
    if clip.category == "run":
        return not any(word in clip.name for word in ODD_RUNS)
    return "table" not in clip.name and clip.source != "o3de"  # those at a table pull a chair in by hand


def _one_cycle(clip: Clip) -> bool:
    if clip.source != "rocketbox":
        return False
    return clip.category == "walk" or any(f"run_{kind}" in clip.name for kind in ("neutral", "slow", "fast"))


def examples(folder: Path, emphasis: dict[str, float]) -> list[Example]:
    """Training clips come mirrored too, and the clean sitting clips on several seats."""
    rng, found = np.random.default_rng(0), list[Example]()
    for clip in filter(_wanted, capture.load(folder, emphasis, SOURCE_EMPHASIS)):
        poses, weight = [clip.pose], emphasis[clip.category] * SOURCE_EMPHASIS[clip.source]
        if _one_cycle(clip):
            poses, weight = [_looped(clip.pose, 6)], weight / 2
        if clip.source == "rocketbox" and clip.category == "sit":
            poses += [_reseated(clip.pose, rng) for _ in range(SEAT_VARIANTS)]
            weight *= 1 if "chair_01" in clip.name else 0.25  # straight down, as the planner seats people
        if not clip.held_out:
            poses += [pose.mirrored() for pose in poses]
        found += [example for pose in poses for example in _example(clip, pose, weight)]
    return found
