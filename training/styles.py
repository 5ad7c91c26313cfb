"""Derive the shipped styles: python -m training.styles MOCAP

Nothing is fitted. Each style is the statistics of the middle of one captured walk (see `style_clips`), with its
posture touched up as an animator would, so that it reads from across a room.
"""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path

import numpy as np

from mammos_blender.body.ik import ARMS
from mammos_blender.body.kinematics import Pose
from mammos_blender.body.limbs import Aim, aim, frame
from mammos_blender.body.rotations import from_vector, to_quaternion
from mammos_blender.body.skeleton import BODY_JOINTS, JOINT, pair
from mammos_blender.core.numeric import Floats
from mammos_blender.motion.style.example import FILE, Style, style_of
from mammos_blender.motion.style.part_channels import HIPS_GAIN, PART, decode
from mammos_blender.motion.style.people import gait_of

from . import style_clips
from .reference import REST

Accents = Mapping[str, tuple[float, float, float]]  # degrees on the parent's side; a paired joint's are the left one's


@dataclass(frozen=True)
class Hands:
    """Where the left one rests, on the reference skeleton. The right one mirrors it."""

    wrist: tuple[float, float, float]
    elbow: tuple[float, float, float]  # the way that it points
    fingers: tuple[float, float, float]
    thumb: tuple[float, float, float]


ON_HIPS = Hands((0.225, -0.015, 1.06), (1, 0.5, 0), (-0.45, -0.6, -0.65), (0, -0.7, 0.7))
OPEN = Hands((0.36, -0.1, 0.95), (0.1, 1, -0.2), (0.75, -0.4, -0.45), (0.3, -0.5, 0.8))


@dataclass(frozen=True)
class Recipe:
    clip: str  # one performer, since the mean of two old men's walks is nobody's
    accents: Accents = field(default_factory=dict)
    rise: float = 0.0  # leg lengths by which the hips are lifted
    wander: float = 1.0  # times the example's
    hands: Hands | None = None  # while standing


HIPS_BACK = 0.04  # leg lengths; CMU's hips lead its feet in every walk, plain ones too

RECIPES = {
    "confident": Recipe(
        "137_42",
        {"spine3": (-3, 0, 0), "collar": (0, 0, 5), "shoulder": (0, -11, -16), "head": (-7, 0, 0)},
        rise=0.012,
        hands=ON_HIPS,
    ),
    "drunk": Recipe("91_09", {"spine2": (0, 3, 0), "head": (-2, 12, 0), "shoulder": (0, -4, 0)}, wander=1.4),
    "elderly": Recipe("142_07", {"spine2": (5, 0, 0), "spine3": (5, 0, 0), "head": (-12, 0, 0), "elbow": (0, 0, 6)}),
    "happy": Recipe(
        "142_06", {"spine1": (-4, 0, 0), "head": (-13, 5, 0), "shoulder": (-4, -4, 0)}, rise=0.02, hands=OPEN
    ),
    "limping": Recipe("91_24", {"spine1": (-4, 0, 0)}),
    "sad": Recipe(
        "142_05",
        {
            "spine3": (6, 0, 0),
            "neck": (12, 0, 0),
            "collar": (0, 5, -12),
            "shoulder": (-15, -5, 10),
            "elbow": (0, 0, 28),
        },
    ),
    "scared": Recipe(
        "142_17",
        {
            "spine1": (-14, 0, 0),
            "spine3": (4, 0, 0),
            "collar": (0, -12, -5),
            "shoulder": (-18, 16, 0),
            "elbow": (0, 0, -22),
        },
        rise=0.04,
    ),
    "sneaking": Recipe("142_22", {"spine1": (5, 0, 0), "head": (-8, 0, 0)}),
    "zombie": Recipe("104_43", {"neck": (0, 8, 0), "head": (0, 14, 0), "wrist": (0, 25, 0), "elbow": (0, 0, 34)}),
}


def _resting_arms(hands: Hands) -> Floats:
    """(22, 3, 3)"""
    pose = Pose(REST[0], np.tile(np.eye(3), (len(REST), 1, 1)))
    hand = frame(np.array(hands.fingers), -np.array(hands.thumb))
    left = aim(REST, pose, ARMS[0], Aim(np.array(hands.wrist), np.array(hands.elbow), hand))
    return (left.rotations @ left.mirrored().rotations)[:BODY_JOINTS]


def touched_up(style: Style, recipe: Recipe) -> Style:
    turns = np.zeros((BODY_JOINTS, 3))
    for name, degrees in recipe.accents.items():
        if name in JOINT:
            turns[JOINT[name]] += np.radians(degrees)
        else:
            turns[pair(name)] += np.radians(degrees) * [[1, 1, 1], [1, -1, -1]]
    parts, shift = {}, np.array([0, HIPS_BACK, recipe.rise])
    for name, part in PART.items():
        stats = style.parts[name]
        rotations, hips = decode(stats.posture, part)
        quaternions = to_quaternion(from_vector(turns[list(part.joints)]) @ rotations)
        posture = np.append(quaternions, HIPS_GAIN * (hips + shift[list(part.hips)]))
        parts[name] = replace(stats, posture=posture, wander=recipe.wander * stats.wander)
        if recipe.hands and name.endswith("arm"):
            at_rest = to_quaternion(_resting_arms(recipe.hands)[list(part.joints)]).ravel()
            parts[name] = replace(parts[name], at_rest=at_rest)
    return replace(style, parts=parts)


def derive(clips: Sequence[style_clips.StyledClip]) -> dict[str, Style]:
    examples = {clip.number: clip.example for clip in clips}
    return {name: touched_up(style_of(REST, examples[recipe.clip]), recipe) for name, recipe in RECIPES.items()}


def save(styles: Mapping[str, Style], path: Path) -> None:
    """As `example.shipped` reads them."""
    arrays = {}
    for name, style in styles.items():
        arrays[f"{name}.timing"] = np.array(astuple(style.timing) if style.timing else ())
        for part, stats in style.parts.items():
            for kind, values in vars(stats).items():
                arrays[f"{name}.{part}.{kind}"] = values.astype("f2" if kind == "gram" else "f4")
    np.savez_compressed(path, **arrays)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mocap", type=Path)
    styles = derive(style_clips.load(parser.parse_args().mocap))
    save(styles, FILE)
    for name, style in styles.items():
        print(name, style.timing and gait_of(style.timing))


if __name__ == "__main__":
    main()
