"""Laying a hand on its place: of the guesses, the one that touches, fits, and is most like the network's arm."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...body.ik import ARMS
from ...body.kinematics import Pose, forward
from ...body.limbs import Aim, aim
from ...body.relaxed_hands import relaxed_fingers
from ...body.rotations import between, from_vector, inverse, rotate, to_vector
from ...body.skeleton import BODY_JOINTS, FINGERS_OF, THUMB_DIRECTION, pair
from ...contact.moving_body import FEET, FOREARMS, surface_of
from ...contact.skin_loops import sunk_into
from ...contact.still_body import hand_spheres
from ...core.numeric import Floats, length, onto_segment, unit
from ...nets.idle_net import ELBOWS, WRISTS, Hand
from ...plan.poses.resting_arms import lay_hand
from .hand_places import CHEST, FOREARM, Reach
from .repertoire import Trunk

OPEN = 0.4  # of a relaxed hand's curl, while it is laid
CURLS = np.linspace(OPEN, 2.2, 7)  # that each finger then tries, until it touches
FLAT_THUMB = (0.9, -0.42, -0.08)  # the left one, beside the palm
FINGER_PRESS = 0.005  # metres into cloth or flesh
FAR = 0.05  # metres
ARM_RADII = np.array([0.046, 0.032, 0.016])  # metres: upper arm, forearm and hand, on a body of size one
MOST_PRESS = 0.012  # metres of a sleeve in the body
LONGEST = 0.96  # of an arm's length
EASY_WRIST, MOST_WRIST = np.radians([35, 72])
# What a metre costs, against a metre from the network's elbow and wrist; and a radian of the wrist.
PRESS_COST, STANDOFF_COST, HOVER_COST, WRIST_COST = 12.0, 2.0, 6.0, 0.15


@dataclass(frozen=True, eq=False)
class HandRest:
    place: Hand
    rotations: Floats  # (18, 3, 3) of the arm's three joints and the fingers
    carrier: int | None  # these two as in Guesses
    way_out: Floats
    wrist: Floats  # (3,) in the carrier's axes
    hand: Floats  # (3, 3) likewise

    def on(self, pose: Pose, side: int) -> Pose:
        return pose.with_rotations(ARMS[side].joints + FINGERS_OF[side], self.rotations)


def _fingers(side: int, curls: Floats | float, flat_thumb: bool) -> Floats:
    """(..., 15, 3, 3). The thumb never curls further than in a relaxed hand."""
    shares = np.multiply.outer(curls, np.ones(15))
    shares[..., 12:] = OPEN if flat_thumb else np.minimum(shares[..., 12:], 1)
    fingers = from_vector(shares[..., None] * to_vector(relaxed_fingers()[15 * side :][:15]))
    if flat_thumb:
        fingers[..., 12, :, :] = between(*unit(np.array([THUMB_DIRECTION, FLAT_THUMB]) * [1 - 2 * side, 1, 1]))
    return fingers


def gap_to(reach: Reach) -> Callable[[Floats], Floats]:
    """Metres from points to all that a hand could lie on: the body, the table, and an arm that is laid already."""
    room, other, at = reach.room, 1 - reach.side, reach.joints.positions
    surface = surface_of(room.body, reach.pose.repeated(1))
    firm = np.flatnonzero(~np.isin(surface.carrier, FOREARMS + pair("shoulder") + FEET))
    bones = at[[*ARMS[other].joints, FINGERS_OF[other][4]]]

    def gap(points: Floats) -> Floats:
        depths = sunk_into(points.reshape(1, -1, 3), surface.points, surface.cores, surface.core, firm)[0]
        gaps = np.minimum(-depths.reshape(points.shape[:-1]), FAR)
        if room.table is not None and reach.trunk is not Trunk.BACK:
            gaps = np.minimum(gaps, np.where(points[..., 2] > room.table - FAR, points[..., 2] - room.table, FAR))
        if reach.second:
            off = length(points[..., None, :] - onto_segment(points[..., None, :], bones[:-1], bones[1:]))
            gaps = np.minimum(gaps, (off - room.size * ARM_RADII).min(-1))
        return gaps

    return gap


def _closed(reach: Reach, pose: Pose, gap: Callable[[Floats], Floats]) -> Floats:
    """(15, 3, 3) fingers that are each curled as far as they go."""
    body, side, fingers = reach.room.body, reach.side, _fingers(reach.side, CURLS, True)
    trials = pose.repeated(len(CURLS)).with_rotations(FINGERS_OF[side], fingers)
    centres, radii = hand_spheres(body, forward(body.rest, trials), side)
    clear = (gap(centres) - radii)[:, 2:].reshape(len(CURLS), 2, 5).min(1) > -FINGER_PRESS
    return fingers[np.repeat(np.maximum(clear.cumprod(0).sum(0) - 1, 0), 3), np.arange(15)]  # type: ignore[no-any-return]


def _costs(reach: Reach, place: Hand, poses: Pose, carriage: Floats) -> Floats:
    """(N,) infinite for an arm that does not fit."""
    room, arm = reach.room, ARMS[reach.side]
    at, (scenery, own) = forward(room.body.rest[:BODY_JOINTS], poses).positions, room.depths(poses)
    wished = room.size * np.array([carriage[ELBOWS[reach.side]], carriage[WRISTS[reach.side]]])
    costs = length(at[:, arm.joints[1:]] - at[:, [arm.root]] - rotate(reach.joints.orientations[CHEST], wished)).sum(1)
    press = own[:, arm.middle] - MOST_PRESS if place is Hand.POCKET else own[:, arm.joints[1:]].max(1)
    bent = np.arccos(poses.rotations[:, arm.end, 0, 0].clip(-1, 1))
    costs += PRESS_COST * np.maximum(press, 0) + WRIST_COST * np.maximum(bent - EASY_WRIST, 0)
    if reach.trunk is Trunk.FORWARD:
        hover = own[:, arm.middle] if room.table is None else at[:, arm.middle, 2] - room.table - FOREARM
        costs += HOVER_COST * (np.abs(hover) if room.table is None else np.maximum(hover, -3 * hover))
    fits = (press < MOST_PRESS) & (bent < MOST_WRIST) & (scenery <= room.allowed)[:, arm.joints].all(1)
    fits &= length(at[:, arm.end] - at[:, arm.root]) < LONGEST * arm.length(room.body.rest)
    return np.where(fits, costs, np.inf)


def hand_rest(reach: Reach, place: Hand, carriage: Floats) -> HandRest | None:
    """None if this arm cannot rest there."""
    body, side, arm, guesses = reach.room.body, reach.side, ARMS[reach.side], reach.guesses(place)
    pose = reach.pose.with_rotations(FINGERS_OF[side], _fingers(side, guesses.curl or OPEN, place is not Hand.CHIN))
    gap, standoffs = gap_to(reach), guesses.standoffs
    if guesses.curl is None:
        poses = lay_hand(body, pose, side, guesses.wrists, guesses.hands, guesses.poles, lambda at: gap(at) - standoffs)
    else:
        poses = aim(
            body.rest, pose.repeated(len(guesses.wrists)), arm, Aim(guesses.wrists, guesses.poles, guesses.hands)
        )
    costs = _costs(reach, place, poses, carriage) + STANDOFF_COST * np.ravel(standoffs)
    if np.isinf(costs.min()):
        return None
    pose = poses[int(costs.argmin())]
    fingers = _closed(reach, pose, gap) if guesses.curl is None else pose.rotations[FINGERS_OF[side]]
    joints = forward(body.rest[:BODY_JOINTS], pose)
    wrist, hand = joints.positions[arm.end], joints.orientations[arm.end]
    if guesses.carrier is not None:
        back = inverse(joints.orientations[guesses.carrier])
        wrist, hand = back @ (wrist - joints.positions[guesses.carrier]), back @ hand
    rotations = np.concatenate([pose.rotations[arm.joints], fingers])
    return HandRest(place, rotations, guesses.carrier, reach.room.size * guesses.way_out, wrist, hand)
