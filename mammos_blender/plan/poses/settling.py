"""Contact optimisation: bends rough poses as little as it can, until they rest on a bed and stay out of it.

Each term is a list of pushes, and a push asks one point of the body to move some way along one direction. Damped
Gauss-Newton steps weigh the pushes against the stiffness of the joints.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...body.ik import ARMS, LEAST_BEND, LEGS
from ...body.kinematics import Joints, Pose, forward, skin_points
from ...body.nudges import MOVED_BY, nudged, point_slopes
from ...body.rotations import to_vector
from ...body.skeleton import BODY_JOINTS, FINGER_JOINTS, JOINT, JOINTS, Body
from ...contact.still_body import carried_by
from ...core.numeric import UP, Bools, Floats, Ints, length, onto_segment, unit
from ...scene.field.bed_relief import Relief

SINK = 0.013  # metres that a mattress yields under the trunk
LIGHT_SINK = 0.002  # and under the head or a limb
HAND_GAP = 0.004  # metres; fingers are thin, and few of the skin's points lie on them
SOLID = 2.0  # weights, beside that of a support or a pin of full strength
SELF = 1.0
LONGEST_PULL = 0.05  # metres that one step tries to close, which keeps it near enough to linear
DAMPING = 0.06
# Metres of error that weigh as much as one radian of turn; for the pelvis's travel, as much as one metre.
STIFFNESS = {"pelvis": 0.25, "spine": 0.16, "neck": 0.07, "head": 0.08, "collar": 0.2, "shoulder": 0.06}
STIFFNESS |= {"elbow": 0.05, "wrist": 0.06, "hip": 0.08, "knee": 0.05, "ankle": 0.07, "foot": 1.0}
TRAVEL = (0.8, 0.8, 0.15)
RIGID = 2.0  # a knee or an elbow, off its hinge

_TURNS = np.array([[next(k for part, k in STIFFNESS.items() if part in name)] * 3 for name in JOINTS[:BODY_JOINTS]])
for _limb in (*LEGS, *ARMS):
    _TURNS[_limb.middle, np.array(_limb.hinge) == 0] = RIGID
_STIFFNESS = np.append(TRAVEL, _TURNS)

_TRUNK = (JOINT["pelvis"], JOINT["neck"])
# A joint, the two ends of a bone that it keeps away from, and by how many metres.
_APART = [(joint, *_TRUNK, 0.15) for arm in ARMS for joint in (arm.middle, arm.end)]
_APART += [(arm.end, leg.root, leg.middle, 0.1) for arm in ARMS for leg in LEGS]
_APART += [(joint, b.middle, b.end, 0.115) for a, b in (LEGS, LEGS[::-1]) for joint in (a.middle, a.end)]


@dataclass(frozen=True, eq=False)
class Bearing:
    """A part of the body that bears on the bed."""

    points: Bools  # (P,) of the skin; the lowest of them touches
    strength: Floats  # (T,) 0 to 1


@dataclass(frozen=True, eq=False)
class Pin:
    """A joint that stays where the rough poses have it."""

    joint: int
    strength: Floats  # (T,) 0 to 1


@dataclass(frozen=True, eq=False)
class _Pushes:
    frame: Ints  # (N,)
    point: Floats  # (N, 3)
    movers: Bools  # (N, BODY_JOINTS) the joints whose turning counts; with the pelvis, its travel does too
    direction: Floats  # (N, 3) scaled by the weight
    distance: Floats  # (N,) likewise


def sinks_of(body: Body) -> Floats:
    """(P,) metres that each skin point may sink."""
    heavy = carried_by(body, "pelvis", "spine", "hip")
    hands = carried_by(body, "wrist") | (body.skin.joints[:, 0] >= FINGER_JOINTS.start)
    return np.select([heavy, hands], [SINK, -HAND_GAP], LIGHT_SINK)


def _contacts(relief: Relief, body: Body, joints: Joints, supports: Sequence[Bearing], sinks: Floats) -> _Pushes:
    """Skin that is too deep goes out, and the lowest point of each support that floats comes down."""
    skin = skin_points(body.skin, joints)
    depth = -relief.distance(skin) - sinks
    weights = SOLID * (depth > 0)
    frames = np.arange(len(skin))
    for support in supports:
        lowest = np.where(support.points, depth, -np.inf).argmax(1)
        weights[frames, lowest] = np.maximum(weights[frames, lowest], support.strength)
    frame, point = np.nonzero(weights)
    weight, spot, depth = weights[frame, point], skin[frame, point], depth[frame, point]
    outwards = unit(relief.outwards(spot) + 0.01 * UP)
    distance = np.clip(depth, -LONGEST_PULL, 2 * LONGEST_PULL)
    return _Pushes(frame, spot, MOVED_BY[body.skin.joints[point, 0]], weight[:, None] * outwards, weight * distance)


def _pinned(joints: Joints, rough: Joints, pins: Sequence[Pin]) -> Iterator[_Pushes]:
    for pin in pins:
        frame = np.repeat(np.flatnonzero(pin.strength), 3)
        direction = np.tile(np.eye(3), (len(frame) // 3, 1)) * pin.strength[frame, None]
        point = joints.positions[frame, pin.joint]
        distance = ((rough.positions[frame, pin.joint] - point) * direction).sum(-1)
        yield _Pushes(frame, point, MOVED_BY[np.full(len(frame), pin.joint)], direction, distance)


def _apart(joints: Joints) -> _Pushes:
    joint, start, end, room = map(np.array, zip(*_APART, strict=True))
    points = joints.positions[:, joint]
    away = points - onto_segment(points, joints.positions[:, start], joints.positions[:, end])
    frame, row = np.nonzero(length(away) < room)
    movers = MOVED_BY[joint[row]] & ~MOVED_BY[end[row]]
    away = away[frame, row]
    return _Pushes(frame, points[frame, row], movers, SELF * unit(away), SELF * (room[row] - length(away)))


def _normal_equations(joints: Joints, terms: list[_Pushes]) -> tuple[Floats, Floats]:
    """(T, D, D) and (T, D), for the pelvis's travel and for each joint's turn about its parent's axes."""
    columns = zip(*(vars(term).values() for term in terms), strict=True)
    frame, point, movers, direction, distance = map(np.concatenate, columns)
    rows = np.column_stack([point_slopes(joints, frame, point, direction, movers), distance])
    products = np.stack([(own := rows[frame == number]).T @ own for number in range(len(joints.positions))])
    return products[:, :-1, :-1], products[:, :-1, -1]


def _resistance(poses: Pose, change: Floats) -> tuple[Floats, Floats]:
    """The stiffness (T, D) of each freedom, and the change that it would rather have. Limbs never bend backwards."""
    stiffness, wanted = np.tile(_STIFFNESS, (len(change), 1)), np.zeros_like(change)
    for limb in (*LEGS, *ARMS):
        axis = int(np.abs(limb.hinge).argmax())
        freedom, sign = 3 + 3 * limb.middle + axis, limb.hinge[axis]
        slack = sign * to_vector(poses.rotations[:, limb.middle])[:, axis] - LEAST_BEND
        locked = slack + sign * change[:, freedom] < -0.02
        stiffness[locked, freedom], wanted[locked, freedom] = 0.5, -sign * (slack[locked] + 0.04)
    return stiffness, wanted


def settle(
    relief: Relief,
    body: Body,
    rough: Pose,
    sinks: Floats,
    supports: Sequence[Bearing],
    pins: Sequence[Pin] = (),
    basis: Floats | None = None,
    steps: int = 10,
) -> Pose:
    """Settle T poses each on its own, or with a `basis` (T, K) by a change that is a blend of those smooth curves."""
    planned = forward(body.rest[:BODY_JOINTS], rough)
    freedoms = np.arange(len(_STIFFNESS))
    change, poses = np.zeros((len(rough), len(freedoms))), rough
    for _ in range(steps):
        joints = forward(body.rest, poses)
        terms = [_contacts(relief, body, joints, supports, sinks), _apart(joints), *_pinned(joints, planned, pins)]
        hessians, gradients = _normal_equations(joints, terms)
        stiffness, wanted = _resistance(rough, change)
        hessians[:, freedoms, freedoms] += stiffness**2 + DAMPING**2
        gradients = gradients + stiffness**2 * (wanted - change)
        if basis is None:
            change = change + np.linalg.solve(hessians, gradients[..., None])[..., 0]
        else:
            blocks = np.tensordot(basis[:, :, None] * basis[:, None], hessians, (0, 0)).swapaxes(1, 2)
            pull = basis.T @ gradients
            change = change + basis @ np.linalg.solve(blocks.reshape(pull.size, -1), pull.ravel()).reshape(pull.shape)
        poses = nudged(rough, change)
    return poses
