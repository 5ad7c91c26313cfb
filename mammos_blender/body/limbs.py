"""Posing a limb by where its end goes, and where its knee or elbow points. Every arm is led by `aim`."""

from dataclasses import dataclass, replace
from itertools import starmap

import numpy as np

from ..core.numeric import Floats, length, runs, unit
from .ik import ARMS, Limb, reach
from .kinematics import Joints, Pose, forward
from .rotations import between, from_six, inverse, mix, rotate
from .skeleton import BODY_JOINTS, PARENTS, Body, pair

AS_IT_IS = np.zeros(3)
STRAIGHTENING = (0.94, 0.98)  # of a limb's length: where it begins to fall short, and its limit


@dataclass(frozen=True, eq=False)
class Aim:
    """In world space."""

    target: Floats  # (..., 3) of the wrist or ankle
    pole: Floats  # (..., 3) roughly where the knee or elbow points; AS_IT_IS turns the limb as little as possible
    orientation: Floats  # (..., 3, 3) of the hand or foot


@dataclass(frozen=True, eq=False)
class KeyedMove:
    """A move that is built from poses of one body, by reading where they have its hips and its limbs."""

    body: Body

    def joints(self, pose: Pose) -> Joints:
        return forward(self.body.rest[:BODY_JOINTS], pose)

    def hips(self, pose: Pose) -> Floats:
        return self.joints(pose).positions[..., pair("hip"), :].mean(-2)

    def aim(self, pose: Pose, limb: Limb) -> Aim:
        return aim_of(self.body.rest, self.joints(pose), limb)


def frame(along: Floats, towards: Floats) -> Floats:
    """Axes as columns: the first along one vector, and the second as near to another as it can be."""
    return from_six(np.concatenate(np.broadcast_arrays(along, towards), -1))


def palm_on(side: int, fingers: Floats, normal: Floats) -> Floats:
    """A hand's world orientation, with its palm on a surface."""
    return frame(fingers * (1, -1)[side], np.cross(normal, fingers) * (1, -1)[side])


def sole_on(toes: Floats, normal: Floats) -> Floats:
    """A foot's world orientation, with its sole on a surface."""
    return frame(np.cross(normal, toes), -toes)


def _own_axes(rest: Floats, limb: Limb) -> tuple[Floats, Floats]:
    bone = unit(rest[limb.middle] - rest[limb.root])
    return bone, frame(bone, np.array(limb.hinge))[:, 2]


def aim_of(rest: Floats, joints: Joints, limb: Limb) -> Aim:
    """What `aim` needs to put a limb where it is."""
    pole = rotate(joints.orientations[..., limb.root, :, :], _own_axes(rest, limb)[1])
    target = joints.positions[..., limb.end, :]
    line = target - joints.positions[..., limb.root, :]
    return Aim(target, frame(line, pole)[..., 1], joints.orientations[..., limb.end, :, :])


def between_aims(start: Aim, end: Aim, share: Floats, bulge: Floats | float = 0.0) -> Aim:
    """`bulge` is how far the way is bowed at its middle."""
    part = share[:, None]
    target = start.target + part * (end.target - start.target) + 4 * part * (1 - part) * bulge
    pole = unit(start.pole) + part * (unit(end.pole) - unit(start.pole))
    return Aim(target, pole, mix(start.orientation, end.orientation, share))


def short_of_straight(span: Floats, full: float, straightening: tuple[float, float]) -> Floats:
    """A knee or an elbow that came fully straight would snap, so a far target is approached and never reached."""
    easy, most = full * np.array(straightening)
    return np.minimum(span, easy) + (most - easy) * np.tanh(np.maximum(span - easy, 0) / (most - easy))


def aim(
    rest: Floats,
    pose: Pose,
    limb: Limb,
    wish: Aim,
    share: Floats | None = None,
    slack: Floats | float = 0.0,
    straightening: tuple[float, float] = STRAIGHTENING,
) -> Pose:
    """With the limb `share` of the way from its own pose to the wish. With `slack` at 1, it stays short of straight."""
    if np.any(slack):
        line = wish.target - forward(rest[: limb.root + 1], pose).positions[..., limb.root, :]
        short = length(line) - short_of_straight(length(line), limb.length(rest), straightening)
        wish = replace(wish, target=wish.target - unit(line) * (slack * short)[..., None])
    posed = (
        reach(rest, pose, limb, wish.target, wish.orientation)
        if wish.pole is AS_IT_IS
        else _afresh(rest, pose, limb, wish)
    )
    if share is not None:
        own, wished = pose.rotations[..., limb.joints, :, :], posed.rotations[..., limb.joints, :, :]
        posed.rotations[..., limb.joints, :, :] = mix(own, wished, share[..., None])
    return posed


def hands_kept(rest: Floats, before: Pose, after: Pose, shares: Floats) -> Pose:
    """A motion with each hand put back where it was before, by (T, 2) shares."""
    after = after.opened() if shares.any() else after
    for arm, share in zip(ARMS, shares.T, strict=True):
        for span in starmap(slice, runs(share > 1e-4)):
            was = forward(rest[:BODY_JOINTS], before[span])
            wish = Aim(was.positions[:, arm.end], AS_IT_IS, was.orientations[:, arm.end])
            after.paste(span, aim(rest, after[span], arm, wish, share[span]))
    return after


def _afresh(rest: Floats, pose: Pose, limb: Limb, wish: Aim) -> Pose:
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
