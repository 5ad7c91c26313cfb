"""Laying a thing on the table before somebody, and their resting hands beside it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import cdist

from ....body.ik import ARMS
from ....body.kinematics import Pose, forward
from ....body.limbs import Aim, aim, aim_of
from ....body.rotations import about, facing, heading_of, rotate
from ....body.skeleton import FINGER_JOINTS, FINGERS_OF, Body
from ....cast.action_table import Posture
from ....core.numeric import UP, Floats, bearing, direction, length
from ....plan.types import Anchor
from ....scene.types import Field
from ..acts.arm_paths import forearm_sunk
from ..acts.types import Doer
from ..behaviors.rigid import moved, rigid

TOPS = {Posture.SEATED: (0.05, 0.45), Posture.STANDING: (-0.25, 0.35)}  # metres above the pelvis
LEEWAY, GRID = 0.3, 0.03  # metres from a thing's best place, and between the places tried
SQUARELY = 2.5  # how much more it counts to be off to one side, for what belongs straight ahead
NEAREST = 0.35  # metres ahead of the pelvis
UNEVEN = 0.02  # metres: a mat or a keyboard may lie under a thing, where nothing is bare
MARGIN = 0.02  # metres round a thing
ON_A_HAND = 0.15  # metres that a thing is rather laid further off, than that a resting hand has to move
ARM_ROOM = 0.06  # metres round the way of an arm that comes to a thing
AS_CLEAR = 0.3  # of hindrance, where something under the taking hand counts 1
OFFERED = 6
FINGERTIP = 0.025  # metres beyond a finger's last joint
FLARES = np.array([0, 0.3, 0.7, 1.3])  # of the elbow of a hand that has moved
# Metres to the left of a thing and before it, where a left hand that takes it had better meet nothing.
_HAND_ROOM = np.stack(np.meshgrid(np.arange(0, 0.13, 0.04), np.arange(-0.04, 0.13, 0.04), 0), -1).reshape(-1, 3)
# How a resting hand may move: metres outwards, metres back, and radians outwards.
_MOVES = np.stack(np.meshgrid(np.arange(0, 0.2, 0.025), (0, 0.04), np.arange(0, 1.0, 0.2)), -1).reshape(-1, 3)
_MOVE_COSTS = _MOVES @ (1.0, 1.5, 0.06)


@dataclass(frozen=True, eq=False)
class Laid:
    """A thing on a surface, which the scene's field does not have."""

    bounds: Floats  # (2, 3) in its own space
    offset: Floats  # (4, 4)

    def gaps(self, points: Floats) -> Floats:
        """(...,) metres from its box."""
        local = moved(np.linalg.inv(self.offset), points)
        return length(local - local.clip(*self.bounds))


def spots_for(
    doer: Doer, bounds: Floats, place: tuple[float, float], held: bool, others: Sequence[Laid]
) -> list[list[Floats]]:
    """The offsets (4, 4) at which a thing stands free, best first: those that an arm gets at best, then the others.

    `place` is as in Item. What is to be `held` is turned to the arm that takes it.
    """
    pelvis, ahead = doer.anchor.pose.pelvis, direction(doer.heading)
    aside, squarely = (1 - 2 * doer.side) * np.cross(UP, ahead), not place[1]
    steps = np.arange(-LEEWAY, LEEWAY + GRID / 2, GRID)
    strays = np.stack(np.meshgrid(steps, steps), -1).reshape(-1, 2)
    costs = length(strays * (1, SQUARELY if squarely else 1))
    near = (costs <= LEEWAY) & (strays[:, 0] + place[0] >= NEAREST)
    spots, costs = pelvis + (strays[near] + place) @ np.array([ahead, aside]), costs[near]

    best = pelvis + place[0] * ahead + place[1] * aside
    turn = facing(bearing(best - doer.shoulder(doer.side)) if held else doer.heading)
    base, size = np.append(bounds.mean(0)[:2], bounds[0, 2]), np.ptp(bounds, axis=0)
    shares = np.stack(np.meshgrid(*[np.linspace(-0.5, 0.5, 3 + int(side / 0.08)) for side in size[:2]], [0]), -1)
    feet = spots[:, None] + rotate(turn, shares.reshape(-1, 3) * (size + MARGIN))
    low, high = TOPS[doer.anchor.posture]
    above = high + size[2]
    heights = above - np.minimum(doer.field.cast(feet + above * UP, feet + low * UP), 9.0)
    top, uneven = heights.max(1), np.ptp(heights, axis=1)
    spots = spots + top[:, None] * UP
    free = (low < top) & (top < high) & (uneven < UNEVEN)
    free &= np.isinf(doer.field.cast(np.broadcast_to(doer.shoulder(doer.side), spots.shape), spots + 0.1 * UP))
    for other in others:
        free &= other.gaps(feet + (top[:, None, None] + MARGIN) * UP).min(1) > MARGIN
    fingers = forward(doer.body.rest, doer.anchor.pose).positions[FINGER_JOINTS]
    costs = costs + ON_A_HAND * (not squarely) * (
        cdist(spots, fingers).min(1) < size[:2].max() / 2 + FINGERTIP + 2 * MARGIN
    )
    taker = spots[:, None] + rotate(turn, _HAND_ROOM * (1 - 2 * doer.side, 1, 1) + size * (0, 0.5, 0))
    hindrance = held * np.isfinite(doer.field.cast(taker + 0.2 * UP, taker + 1.5 * MARGIN * UP)).any(1) * 1.0
    hindrance[free] += 2 * _screened(doer, spots[free])
    ranked = np.flatnonzero(free)[np.argsort((costs + LEEWAY * (hindrance + uneven / UNEVEN))[free], kind="stable")]
    clearest = hindrance[ranked] < hindrance[ranked].min(initial=np.inf) + AS_CLEAR
    rounds = (ranked[which][: 3 * OFFERED : 3] for which in (clearest, ~clearest))
    return [[rigid(turn, spot - turn @ base) for spot in spots[offered]] for offered in rounds]


def _screened(doer: Doer, spots: Floats) -> Floats:
    """(N,) from 0 to 1: how far what stands on the table is in the way of the arm."""
    ends = spots + (ARM_ROOM + UNEVEN) * UP
    way = np.linspace(doer.shoulder(doer.side) * (1, 1, 0) + ends * UP, ends, 12)[3:]
    return 1 - np.minimum(doer.field.distance(way, ARM_ROOM).min(0), ARM_ROOM) / ARM_ROOM  # type: ignore[no-any-return]


def with_room_for(field: Field, body: Body, anchor: Anchor, things: Sequence[Laid]) -> Anchor:
    """The anchor, with hands that would lie in one of the things moved as little as takes them out."""
    pose = anchor.pose
    if things := [thing for thing in things if thing.gaps(pose.pelvis) < 1.0]:
        for side in range(2):
            pose = _hand_beside(field, body, pose, side, things)
    return anchor if pose is anchor.pose else replace(anchor, pose=pose)


def _hand_beside(field: Field, body: Body, pose: Pose, side: int, things: Sequence[Laid]) -> Pose:
    joints, arm, sign = forward(body.rest, pose), ARMS[side], 1 - 2 * side
    wrist, ahead = joints.positions[arm.end], direction(heading_of(pose.rotations[0]))
    hand = joints.positions[[arm.end, *FINGERS_OF[side]]] - wrist
    wrists = wrist + _MOVES[:, :2] @ np.array([sign * np.cross(UP, ahead), -ahead])
    turns = about(UP, sign * _MOVES[:, 2])
    points = wrists[:, None] + rotate(turns[:, None], hand)
    crowding = np.maximum(FINGERTIP + MARGIN - np.min([thing.gaps(points).min(1) for thing in things], 0), 0)
    if not crowding[0]:
        return pose
    cluttered = np.isfinite(field.cast(points + 0.1 * UP, points)).mean(1)
    best = (_MOVE_COSTS + 20 * crowding + cluttered).argmin()
    poles = aim_of(body.rest, joints, arm).pole + np.outer(FLARES, sign * np.cross(UP, ahead) + 0.3 * UP)
    wish = Aim(
        np.tile(wrists[best], (len(poles), 1)),
        poles,
        np.tile(turns[best] @ joints.orientations[arm.end], (len(poles), 1, 1)),
    )
    poses = aim(body.rest, pose.repeated(len(poles)), arm, wish)
    sunk = forearm_sunk(field, forward(body.rest, poses), side) - forearm_sunk(
        field, forward(body.rest, pose.repeated(1)), side
    )
    return poses[int((np.maximum(sunk, 0) + 0.02 * FLARES).argmin())]
