"""Posing a limb from scratch, by where its end goes and where its knee or elbow points."""

from dataclasses import dataclass

import numpy as np

from ..core.numeric import Floats, unit
from .ik import ARMS, Limb, reach
from .kinematics import Joints, Pose, forward
from .rotations import between, from_six, inverse, mix, rotate
from .skeleton import BODY_JOINTS, PARENTS


@dataclass(frozen=True, eq=False)
class Aim:
    """In world space."""

    target: Floats  # (..., 3) of the wrist or ankle
    pole: Floats  # (..., 3) roughly where the knee or elbow points
    orientation: Floats  # (..., 3, 3) of the hand or foot


def frame(along: Floats, towards: Floats) -> Floats:
    """Axes as columns: the first along one vector, and the second as near to another as it can be."""
    return from_six(np.concatenate(np.broadcast_arrays(along, towards), -1))


def _own_axes(rest: Floats, limb: Limb) -> tuple[Floats, Floats]:
    bone = unit(rest[limb.middle] - rest[limb.root])
    return bone, frame(bone, np.array(limb.hinge))[:, 2]


def aim_of(rest: Floats, joints: Joints, limb: Limb) -> Aim:
    """What `aim` needs to put a limb where it is."""
    pole = rotate(joints.orientations[..., limb.root, :, :], _own_axes(rest, limb)[1])
    target = joints.positions[..., limb.end, :]
    line = target - joints.positions[..., limb.root, :]
    return Aim(target, frame(line, pole)[..., 1], joints.orientations[..., limb.end, :, :])


def aim(rest: Floats, pose: Pose, limb: Limb, wish: Aim) -> Pose:
    """A forearm takes half of its hand's twist, so that neither joint wrings the skin."""
    joints = forward(rest[:BODY_JOINTS], pose)
    bone, point = _own_axes(rest, limb)
    straight = frame(wish.target - joints.positions[..., limb.root, :], wish.pole) @ frame(bone, point).T
    rotations = pose.rotations.copy()
    rotations[..., limb.root, :, :] = inverse(joints.orientations[..., PARENTS[limb.root], :, :]) @ straight
    rotations[..., limb.middle, :, :] = np.eye(3)
    pose = reach(rest, Pose(pose.pelvis, rotations), limb, wish.target, wish.orientation)
    if limb in ARMS:
        hand = pose.rotations[..., limb.end, :, :]
        half = mix(np.eye(3), inverse(between(bone, hand @ bone)) @ hand, 0.5)
        pose.rotations[..., limb.middle, :, :] = pose.rotations[..., limb.middle, :, :] @ half
        pose.rotations[..., limb.end, :, :] = inverse(half) @ hand
    return pose
