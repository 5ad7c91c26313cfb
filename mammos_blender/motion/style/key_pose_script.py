"""Motion scripts: key poses as text, after the linear lists of Lam and Leung. docs/motion.md has the grammar."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import PchipInterpolator

from ...body.kinematics import Pose, forward
from ...body.relaxed_hands import relaxed_fingers
from ...body.rotations import about, facing, inverse
from ...body.skeleton import FINGER_JOINTS, JOINT, JOINTS, PARENTS, SIDES, pair
from ...cast.style_names import MAX_VARIED_SECONDS
from ...core.errors import PopulateError
from ...core.numeric import FPS, UP, Floats
from .variation import Theme

_MIDDLE = {"Hips": "pelvis", "Waist": "spine1", "Back": "spine2", "Chest": "spine3", "Neck": "neck", "Head": "head"}
_PAIRED = {"Shoulder": "collar", "Upperarm": "shoulder", "Forearm": "elbow", "Hand": "wrist"}
_PAIRED |= {"Thigh": "hip", "Shin": "knee", "Foot": "ankle", "Toes": "foot"}
COMPONENTS = _MIDDLE | {side[0].upper() + name: f"{side}_{joint}" for side in SIDES for name, joint in _PAIRED.items()}
ACTIONS = [f"{verb}{axis}" for verb in ("Rotate", "Move") for axis in "XYZ"]
AXES = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])  # the script's, as in a BVH file: to the left, up and forward
ARMS_DOWN = np.radians(80)
LARGEST = (3600, 1000)  # degrees and metres

_JOINT = JOINT | {name.lower(): JOINT[joint] for name, joint in COMPONENTS.items()}
_ACTION = {name.lower(): number for number, name in enumerate(ACTIONS)}


@dataclass(frozen=True, eq=False)
class KeyPoseScript:
    frames: list[int]  # rising
    values: Floats  # (keys, 55, 6) for each joint, what each of ACTIONS has been set to


def parse(text: str) -> KeyPoseScript:
    """Or raise PopulateError, with the line."""
    frames: list[int] = []
    keys = [np.zeros((len(JOINTS), len(ACTIONS)))]
    for number, line in enumerate(text.removeprefix("\ufeff").split("\n"), 1):
        words = line.partition("#")[0].split()
        try:
            if words and not words[0][0].isalpha():
                frames.append(_frame(words.pop(0), frames))
                keys.append(keys[-1].copy())
            if words and not frames:
                raise ValueError(f'no frame is given yet. Begin with one, as in "1 {" ".join(words)}"')
            if words:
                joint, action, value = _statement(words)
                keys[-1][joint, action] = value
        except ValueError as error:
            raise PopulateError(f"Line {number} of the script: {error}.") from None
    if len(frames) < 2:
        raise PopulateError('The script has fewer than two key frames. Add a line such as "20 LUpperarm RotateZ 30".')
    return KeyPoseScript(frames, np.array(keys[1:]))


def _frame(word: str, earlier: list[int]) -> int:
    if not (word.isascii() and word.isdigit() and len(word) < 8):
        raise ValueError(f'"{word}" is not a frame. Give a whole number from 0 up')
    if earlier and int(word) <= earlier[-1]:
        raise ValueError(f"frame {int(word)} follows frame {earlier[-1]}. Number each key frame once, in rising order")
    return int(word)


def _statement(words: list[str]) -> tuple[int, int, float]:
    if len(words) != 3:
        raise ValueError(f'"{" ".join(words)}" is not a statement. Give a component, an action and a value')
    component, action, word = words
    if component.lower() not in _JOINT:
        raise ValueError(f'there is no component "{component}". Use one of {", ".join(COMPONENTS)}')
    if action.lower() not in _ACTION:
        raise ValueError(f'there is no action "{action}". Use one of {", ".join(ACTIONS)}')
    joint, number = _JOINT[component.lower()], _ACTION[action.lower()]
    if number >= 3 and joint != 0:
        raise ValueError(f"{component} cannot move, only rotate. Move the Hips")
    try:
        value = float(word)
    except ValueError:
        value = math.nan
    if not abs(value) <= LARGEST[number // 3]:
        raise ValueError(f'"{word}" is not a value. Give a number within {LARGEST[number // 3]} of zero')
    return joint, number, value


def _standing(rest: Floats) -> Pose:
    rotations = np.tile(np.eye(3), (len(JOINTS), 1, 1))
    rotations[pair("shoulder")] = about((0, 1, 0), [ARMS_DOWN, -ARMS_DOWN])
    rotations[FINGER_JOINTS] = relaxed_fingers()
    return Pose(rest[0], rotations)


def theme_of(script: KeyPoseScript, fps: float, rest: Floats, place: Floats, heading: float) -> Theme:
    """The script played by someone who stands at `place`, with its frames counted at `fps`."""
    keys = (np.array(script.frames) - script.frames[0]) * FPS / fps
    if keys[-1] > MAX_VARIED_SECONDS * FPS:
        raise PopulateError(f"The script lasts {keys[-1] / FPS:.0f} s. Keep it within {MAX_VARIED_SECONDS} s.")
    count = max(round(keys[-1]), 1)
    keys *= count / keys[-1]
    values, standing = PchipInterpolator(keys, script.values)(np.arange(count + 1)), _standing(rest)
    x, y, z = (about(axis, np.radians(values[..., number])) for number, axis in enumerate(AXES))
    world = forward(rest, standing).orientations
    rotations = inverse(world[np.maximum(PARENTS, 0)]) @ z @ y @ x @ world
    pose = Pose(standing.pelvis * UP + values[:, 0, 3:] @ AXES, rotations).moved(facing(heading), place)
    return Theme(pose, keys, standing.moved(facing(heading), place).rotations)
