"""Two-bone inverse kinematics for arms and legs."""

from dataclasses import dataclass

import numpy as np

from ..numeric import Floats, length, unit
from .kinematics import Pose, forward
from .rotations import about, between, inverse, rotate
from .skeleton import BODY_JOINTS, JOINT, PARENTS

LEAST_BEND = np.radians(5)  # a limb never locks straight
MOST_BEND = np.radians(150)


@dataclass(frozen=True)
class Limb:
    root: int
    middle: int
    end: int
    hinge: tuple[float, float, float]  # the middle joint bends by positive turns about this axis

    def lengths(self, rest: Floats) -> tuple[float, float]:
        upper, lower = length(np.diff(rest[[self.root, self.middle, self.end]], axis=0))
        return float(upper), float(lower)


LEGS = (
    Limb(JOINT["left_hip"], JOINT["left_knee"], JOINT["left_ankle"], (1, 0, 0)),
    Limb(JOINT["right_hip"], JOINT["right_knee"], JOINT["right_ankle"], (1, 0, 0)),
)
ARMS = (
    Limb(JOINT["left_shoulder"], JOINT["left_elbow"], JOINT["left_wrist"], (0, 0, -1)),
    Limb(JOINT["right_shoulder"], JOINT["right_elbow"], JOINT["right_wrist"], (0, 0, 1)),
)


def reach(rest: Floats, pose: Pose, limb: Limb, target: Floats, orientation: Floats | None = None) -> Pose:
    """Bring the wrist or ankle to `target`, or as near as the limb allows, turning the limb as little as possible.

    The hand or foot takes the world `orientation`, or keeps the one that it has. The middle joint keeps its twist.
    """
    joints = forward(rest[:BODY_JOINTS], pose)
    upper, lower = limb.lengths(rest)
    offset = target - joints.positions[..., limb.root, :]
    cosine = (length(offset) ** 2 - upper**2 - lower**2) / (2 * upper * lower)
    bend = np.arccos(np.clip(cosine, np.cos(MOST_BEND), np.cos(LEAST_BEND)))

    bone = rest[limb.end] - rest[limb.middle]
    middle = pose.rotations[..., limb.middle, :, :]
    middle = about(limb.hinge, bend) @ between(middle @ bone, bone) @ middle
    root = joints.orientations[..., limb.root, :, :]
    span = rotate(root, rest[limb.middle] - rest[limb.root] + middle @ bone)
    root = between(unit(span), unit(offset)) @ root

    if orientation is None:
        orientation = joints.orientations[..., limb.end, :, :]
    rotations = pose.rotations.copy()
    rotations[..., limb.root, :, :] = inverse(joints.orientations[..., PARENTS[limb.root], :, :]) @ root
    rotations[..., limb.middle, :, :] = middle
    rotations[..., limb.end, :, :] = inverse(root @ middle) @ orientation
    return Pose(pose.pelvis, rotations)
