"""How deep a posed body is in the scenery: the test by which every pose is accepted. And the same for its hands."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ..body.ik import ARMS, LEGS
from ..body.kinematics import Joints, Pose, forward, skin_points
from ..body.rotations import rotate
from ..body.skeleton import BODY_JOINTS, FINGER_JOINTS, FINGERS_OF, JOINTS, SIDES, Body, Skin, pair
from ..core.compiled import Floats1, Floats2, Floats3, Ints2, inline, kernel
from ..core.numeric import UP, Bools, Floats
from ..core.tuple_math import Vector, dot, minus, norm, normed, plus, put, times, vector
from ..scene.types import Field
from .bones import BONES

FEEL = 0.08  # metres beyond the skin within which a gap is measured
SOLE, SOLE_GIVE = 0.025, 0.012  # metres: its thickness, and how far it may sink into a rug
TUBE = 0.08  # metres; the radius at which directions round a thigh are compared
FINGER_RADIUS = 0.007
PALM_RADII = (0.022, 0.016)  # at its heel and behind the knuckles


@dataclass(frozen=True, eq=False)
class Touch:
    """Skin points against the scenery, along the line from the bone beneath each."""

    points: Floats  # (..., P, 3)
    outward: Floats  # (..., P, 3) unit
    depth: Floats  # (..., P) metres past the first surface; negative for a gap, and -FEEL with nothing near


@cache
def _named(parts: tuple[str, ...]) -> Bools:
    return np.array([any(part in name for part in parts) for name in JOINTS])


def carried_by(body: Body, *parts: str) -> Bools:
    """Which skin points mostly follow a joint that has one of these words in its name."""
    return _named(parts)[body.skin.joints[:, 0]]


def arm_points(body: Body) -> Bools:
    return carried_by(body, "shoulder", "elbow", "wrist") | (body.skin.joints[:, 0] >= FINGER_JOINTS.start)


def some_skin(body: Body, joints: Joints, which: Bools) -> Floats:
    """(..., P, 3) only those of the skin's points."""
    skin = body.skin
    return skin_points(Skin(skin.joints[which], skin.weights[which], skin.offsets[which]), joints)


@inline
def _onto(point: Vector, start: Vector, end: Vector) -> Vector:
    along = minus(end, start)
    return plus(start, times(along, min(max(dot(minus(point, start), along) / dot(along, along), 0.0), 1.0)))


@kernel
def _under_skin(points: Floats3, joints: Floats3, bones: Ints2) -> tuple[Floats, Floats]:
    """For the points (T, P, 3) of T poses: the way from the nearest point of any bone, and the metres."""
    outward, metres = np.empty(points.shape), np.empty(points.shape[:2])
    for pose in range(len(points)):
        for row in range(points.shape[1]):
            point = vector(points[pose, row])
            ray, least = point, np.inf
            for bone in range(len(bones)):
                start, end = vector(joints[pose, bones[bone, 0]]), vector(joints[pose, bones[bone, 1]])
                off = minus(point, _onto(point, start, end))
                if dot(off, off) < least:
                    ray, least = off, dot(off, off)
            put(outward[pose, row], normed(ray))
            metres[pose, row] = np.sqrt(least)
    return outward, metres


def skin_rays(body: Body, pose: Pose, which: Bools) -> tuple[Floats, Floats, Floats]:
    """Some of the skin's points (..., P, 3), the way out to each from the bone beneath, and its metres from that."""
    joints = forward(body.rest, pose)
    points, positions = some_skin(body, joints, which), joints.positions.reshape(-1, len(JOINTS), 3)
    outward, metres = _under_skin(points.reshape(len(positions), int(which.sum()), 3), positions, BONES)
    return points, outward.reshape(points.shape), metres.reshape(points.shape[:-1])


def touch_along(field: Field, points: Floats, outward: Floats, metres: Floats) -> Touch:
    """Rays from the bones tell inside from outside, which distances to open shells cannot."""
    depth = metres - field.cast(points - metres[..., None] * outward, points + FEEL * outward)
    return Touch(points, outward, np.maximum(depth, -FEEL))


def touch(field: Field, body: Body, pose: Pose, which: Bools) -> Touch:
    return touch_along(field, *skin_rays(body, pose, which))


def depth_in(field: Field, body: Body, poses: Pose, which: Bools | None = None, give: Floats | float = 0.0) -> Floats:
    """(...,) metres by which the skin is further in the scenery than each point (P,) may give. Negative is clear."""
    which = np.ones(len(body.skin.joints), bool) if which is None else which
    return (touch(field, body, poses, which).depth - np.broadcast_to(give, which.shape)[which]).max(-1)


def stands_clear(field: Field, body: Body, pose: Pose, arm_room: float = 0.0) -> bool:
    """Out of the scenery, and with both soles on the floor."""
    give = np.where(arm_points(body), -arm_room, SOLE_GIVE * carried_by(body, "ankle", "foot"))
    feet = forward(body.rest[:BODY_JOINTS], pose).positions[pair("ankle") + pair("foot")]
    drop = field.cast(feet, feet - 0.3 * UP) - body.rest[pair("ankle") + pair("foot"), 2]
    return bool(depth_in(field, body, pose, give=give) <= 0 and (np.abs(drop) < SOLE_GIVE).all())


def above_soles(body: Body) -> Bools:
    """The skin's points but those that are walked on."""
    return (body.rest[body.skin.joints[:, 0]] + body.skin.offsets[:, 0])[:, 2] > SOLE


def hand_spheres(body: Body, joints: Joints, side: int) -> tuple[Floats, Floats]:
    """One hand as centres (..., 12, 3) and radii (12,): two for the palm, then each finger's last joint and tip."""
    fingers = np.reshape(FINGERS_OF[side], (5, 3))
    wrist, knuckle = joints.positions[..., ARMS[side].end, :], joints.positions[..., fingers[1, 0], :]
    palm = np.stack([0.8 * wrist + 0.2 * knuckle, 0.2 * wrist + 0.8 * knuckle], -2)
    last = joints.positions[..., fingers[:, 2], :]
    link = body.rest[fingers[:, 2]] - body.rest[fingers[:, 1]]
    tips = last + 0.8 * rotate(joints.orientations[..., fingers[:, 2], :, :], link)
    return np.concatenate([palm, last, tips], -2), np.array([*PALM_RADII, *[FINGER_RADIUS] * 10])


def thigh_gap(body: Body, joints: Joints, side: int, points: Floats) -> Floats:
    """(...,) metres from points (..., 3) to the thigh and hip of one side, in one pose; negative inside them.

    The skin's points are too sparse to collide with, so they give the thigh's radius in each direction instead.
    """
    hip, knee = joints.positions[[LEGS[side].root, LEGS[side].middle]]
    skin = some_skin(body, joints, carried_by(body, f"{SIDES[side]}_hip", f"{SIDES[side]}_knee", "pelvis"))
    return _off_limb(hip, knee, skin, points.reshape(-1, 3)).reshape(points.shape[:-1])


@inline
def _round_bone(point: Vector, start: Vector, end: Vector) -> tuple[Vector, float]:
    """Where a point falls on a tube round a bone, and its metres from the bone."""
    core = _onto(point, start, end)
    return plus(core, times(normed(minus(point, core)), TUBE)), norm(minus(point, core))


@kernel
def _off_limb(start: Floats1, end: Floats1, skin: Floats2, points: Floats2) -> Floats:
    keys, radii, gaps = np.empty(skin.shape), np.empty(len(skin)), np.empty(len(points))
    for row in range(len(skin)):
        key, radii[row] = _round_bone(vector(skin[row]), vector(start), vector(end))
        put(keys[row], key)
    for number in range(len(points)):
        key, metres = _round_bone(vector(points[number]), vector(start), vector(end))
        total = weights = 0.0
        for row in range(len(skin)):
            weight = 1 / (norm(minus(key, vector(keys[row]))) + 0.01) ** 6
            total, weights = total + weight * radii[row], weights + weight
        gaps[number] = metres - total / weights
    return gaps
