"""Somebody else's motion on our skeleton, whatever its unit, axes, floor, frame rate and zero pose."""

import math
from dataclasses import dataclass

import numpy as np

from ...core.errors import PopulateError
from ...core.numeric import FPS, UP, Floats, length, unit
from ..kinematics import Pose, forward
from ..packing import packed
from ..relaxed_hands import relaxed_fingers
from ..rotations import between, from_quaternion
from ..skeleton import BODY_JOINTS, FINGER_JOINTS, FINGERS, JOINT, JOINTS, SIDES, pair
from ..splines import spline_at
from .bonemap import REQUIRED, BoneMap, Bones
from .humanoid import USUAL_LEG, humanoid_of

_UNITS = (1.0, 0.01, 0.0254, 0.001)  # metres, centimetres, inches and millimetres
_LEGS = (0.45, 1.1)  # metres from hip to ankle, of a small child and of a very tall adult
_LEAD_IN = 0.1  # seconds over which an import may have spread the jump from a T pose
_JUMP = (0.15, 5.0)  # that jump is at least this many legs, and this many times the moves after it
_UPRIGHT = 0.7  # the cosine of the most that a body tilts to count as upright
_BALL = 0.01  # metres above the sole at least, for the ball of the foot
_ON_FLOOR = 25  # the feet are down in at least this percentage of frames, even in a run


@dataclass(frozen=True, eq=False)
class Capture:
    """A skeleton, and what it does."""

    bones: Bones
    posed: dict[str, Floats]  # (T, 4, 4) by bone, in the world
    fps: float


def performed(capture: Capture, shown: BoneMap, up: Floats | None = None) -> tuple[Floats, Pose]:
    """The performer's T skeleton (55, 3) and motion: in metres, at the solver's rate, Z up and on the floor z = 0.

    `shown` has passed `check_map`. `up` is the axis that should be up, and by default the skeleton's own. The messages
    follow the capture's name.
    """
    has_fingers = all(f"{side}_{finger}1" in shown for side in SIDES for finger in FINGERS)
    shown = {joint: bone for joint, bone in shown.items() if has_fingers or joint not in JOINTS[FINGER_JOINTS]}
    points = {joint: capture.posed[shown[joint]][:, :3, 3] for joint in REQUIRED}
    leg = float(_leg(points).mean())
    first = _lead_in(np.stack([*points.values()], 1) / leg, capture.fps)
    bones = _standing(capture, shown, points, first)
    metres = next((each for each in _UNITS if _LEGS[0] <= each * leg <= _LEGS[1]), USUAL_LEG / leg)
    humanoid = humanoid_of(bones, shown, metres * leg / float(_leg(_heads(bones, shown))))
    scale = np.diag([metres, metres, metres, 1])
    pose = humanoid.pose_of({bone: scale @ capture.posed[bone][first:] for bone in shown.values()})
    if not has_fingers:
        pose.rotations[:, FINGER_JOINTS] = relaxed_fingers()
    pose = _resampled(pose, capture.fps)
    rest = humanoid.rest + max(_BALL - humanoid.rest[pair("foot"), 2].min(), 0) * UP
    return rest, _grounded(rest, pose, _nearest_axis(humanoid.upright[2, :3]) if up is None else up)


def _heads(bones: Bones, shown: BoneMap) -> dict[str, Floats]:
    return {joint: bones.head(shown[joint]) for joint in REQUIRED}


def _leg(at: dict[str, Floats]) -> Floats:
    return length(at["left_hip"] - at["left_knee"]) + length(at["left_knee"] - at["left_ankle"])


def _lead_in(points: Floats, fps: float) -> int:
    """How many frames come before the motion. Many files open with a T pose, from which they jump into it."""
    moves, span = length(np.diff(points, axis=0)).max(1), math.ceil(_LEAD_IN * fps)
    if len(moves) < 2 * span:
        return 0
    jumps = np.flatnonzero(moves[:span] > max(_JUMP[0], _JUMP[1] * moves[span : 2 * span].max()))
    return int(jumps[-1]) + 1 if len(jumps) else 0


def _standing(capture: Capture, shown: BoneMap, points: dict[str, Floats], first: int) -> Bones:
    """The skeleton in a pose that tells how its bones lie in a person.

    An opening T pose is there for that. Many a zero pose is not: its bones may all point along one axis.
    """
    straightness = _straightness(points)
    if first and straightness[0] > 0.9:
        frame = 0
    elif _straightness(_heads(capture.bones, shown)) > _UPRIGHT:
        return capture.bones
    elif straightness[frame := int(straightness.argmax())] < _UPRIGHT:
        raise PopulateError("never stands like a person, not even in its rest position")
    return Bones(capture.bones.parents, {bone: matrices[frame] for bone, matrices in capture.posed.items()})


def _straightness(at: dict[str, Floats]) -> Floats:
    """1 where thighs and shins run on from the trunk, and the shoulders lie across it as the hips do."""
    trunk = unit(at["head"] - (at["left_hip"] + at["right_hip"]) / 2)
    limbs = [at[f"{side}_{a}"] - at[f"{side}_{b}"] for side in SIDES for a, b in (("hip", "knee"), ("knee", "ankle"))]
    across = unit(at["left_hip"] - at["right_hip"]) * unit(at["left_shoulder"] - at["right_shoulder"])
    return np.min([across.sum(-1), *((unit(limb) * trunk).sum(-1) for limb in limbs)], axis=0)


def _resampled(pose: Pose, fps: float) -> Pose:
    if fps == FPS or len(pose) < 2:
        return pose
    rows = np.arange(math.floor((len(pose) - 1) * FPS / fps + 1e-6) + 1) * fps / FPS
    turns = spline_at(packed(pose).turns.reshape(len(pose), -1).astype(float), rows)
    return Pose(spline_at(pose.pelvis, rows), from_quaternion(turns.reshape(len(rows), -1, 4)))


def _nearest_axis(vector: Floats) -> Floats:
    return np.sign(vector) * (np.arange(3) == np.abs(vector).argmax())


def _grounded(rest: Floats, pose: Pose, up: Floats) -> Pose:
    """Another axis is up if the body is never upright along `up`, and stands on that one's zero instead."""
    points = forward(rest[:BODY_JOINTS], pose).positions
    ankles = points[:, pair("ankle")].mean(1)
    stance = unit(points[:, JOINT["head"]] - ankles)
    other = _nearest_axis(stance.mean(0))
    if (stance @ up).max() < _UPRIGHT and other.sum() > 0 and abs(np.median(ankles @ other)) < rest[0, 2] / 3:
        up = other
    feet = pair("ankle") + pair("foot")
    floor = np.percentile((points[:, feet] @ up - rest[feet, 2]).min(1), _ON_FLOOR)
    return pose.moved(between(up, UP) if up @ UP > -0.5 else np.diag([1.0, -1, -1]), -floor * UP)
