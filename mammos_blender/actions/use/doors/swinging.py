"""Opening and shutting a door: standing clear of the leaf, or moving with it.

The hand stays on the handle for as long as that is easy, and the leaf then runs on by itself.
"""

from dataclasses import replace

import numpy as np

from ....body.ik import ARMS
from ....core.numeric import UP, Floats, bearing, direction, ease, frames, length, unit
from ....motion.curves import later, smooth
from ....plan.types import Plan
from ..acts.grips import LEFT, RIGHT, shape_of, wrist_at
from ..acts.stance import Approach
from ..acts.types import CLOSING, REACHING, RETURNING, Act, Doer, Look, Mark, idle_mark
from ..behaviors.rigid import level, moved, rigid, turning
from .door import Door

SWINGING = frames(1.9)
SAMPLES = 10  # moments of a swing at which the reach is tried
EASY = 0.6  # the effort up to which one holds on
STANDS_ROUND = np.radians(30)  # from the leaf, along its swing
LEAF_ROOM = 0.33  # metres from the body's middle to the moving leaf
PUSH_FROM = 0.48  # metres before the leaf
PUSHED_BY = 0.4  # metres beyond the threshold at which the leaf is fully open
DRAW_FROM, DRAW_TO = 0.2, -0.35  # metres: near enough to be one step back, without turning round
GRASPING = frames(0.75)  # of the stand before a door that is moved while walking
SHOULDER_ROOM = 0.31  # metres from the body's middle to the jamb, as one keeps away from the hinge
TO_HANDLE = 0.9  # how much the way to the handle counts in a heading, where the way through counts 1
TO_LATCH = 0.1  # metres from the middle of the doorway at which one stands to push
ROUND_EDGE = 0.18  # metres
COASTING = frames(0.17)  # for which the hand goes on with a leaf that it has let go
HAND_PITCH = 0.45  # radians below level


def standing_approach(door: Door, opening: bool, face: int) -> Approach:
    """`face` is the side of the doorway on which one is."""
    start = door.offsets(float(not opening))
    target = moved(start, door.handle_on(_face_held(door, opening, face)))
    stand = target + face * door.normal
    if door.hinged and face > 0:
        round_ = turning(door.opening.pivot, unit(door.turn) * STANDS_ROUND * (1 if opening else -1))
        stand = moved(round_ @ start, door.middle + (door.width / 2 + LEAF_ROOM) * door.across)
    wall = door.middle - face * 0.35 * door.normal + np.outer(np.linspace(-1.5, 1.5, 13), door.across)
    behind = [wall - face * step * door.normal for step in (0, 0.3, 0.6, 0.9)]
    return Approach(target, None, stand[None], np.concatenate([door.sweep, *behind]), clearance=LEAF_ROOM)


def facing_handle(door: Door, spot: Floats, share: float) -> float:
    """A heading through the doorway, turned part of the way to where the handle is."""
    handle = moved(door.offsets(share), door.handle_on(-1))
    return float(bearing(door.normal + TO_HANDLE * unit(level(handle - spot))))


def _face_held(door: Door, opening: bool, face: int) -> int:
    return face if opening or not door.hinged else -1  # an open leaf turns its far face to the doorway


def _grip(doer: Doer, door: Door, face: int, side: int) -> tuple[Mark, Floats]:
    """On a handle, in the space of the shut door; and the fingers when open."""
    shape, inwards = shape_of(doer.body, side, "wrap"), -face * door.normal
    cos, sin = np.cos(HAND_PITCH), np.sin(HAND_PITCH)
    wrist = wrist_at(side, cos * inwards - sin * UP, -sin * inwards - cos * UP, shape.point, door.handle_on(face))
    return Mark(0, "thing", wrist, shape.fingers, shape.point, 0.9, 0.1 * (UP - inwards)), shape.opened


def _side_towards(doer: Doer, way: Floats) -> int:
    """The hand on the side to which the handle goes keeps hold longest."""
    return doer.free_side if doer.hold else LEFT if way @ direction(doer.anchor.heading + np.pi / 2) > 0 else RIGHT


def _handling(
    doer: Doer, door: Door, side: int, face: int, grasp: int, release: int, shares: Floats, postures: dict[int, Floats]
) -> Act:
    mark, opened = _grip(doer, door, face, side)
    time = np.arange(len(shares))
    slowed = np.minimum(time, release) + COASTING * np.tanh(np.maximum(time - release, 0) / COASTING)
    followed = door.offsets(np.interp(slowed, time, shares))
    marks = [
        idle_mark(doer.body, doer.hold, side, 0),
        replace(mark, frame=grasp - CLOSING // 2, fingers=opened),
        replace(mark, frame=grasp + CLOSING // 3),
        replace(mark, frame=release - CLOSING // 2),
        replace(mark, frame=release, fingers=opened),
    ]
    if door.hinged and face * (shares[-1] - shares[release]) > 0.3:  # the leaf comes on, so the hand leaves by its edge
        aside = rigid(np.eye(3), ROUND_EDGE * door.across + 0.04 * face * door.normal) @ mark.wrist
        release += frames(0.37)
        marks.append(replace(mark, frame=release, wrist=aside, fingers=opened, lead=None))
    marks.append(idle_mark(doer.body, doer.hold, side, release + RETURNING))
    looks = [Look(frame, "thing", door.handle_on(face) + 0.15 * UP) for frame in (grasp - CLOSING, grasp)]
    hands = (marks, []) if side == LEFT else ([], marks)
    moving = int(np.flatnonzero(np.abs(shares - shares[-1]) > 0.02).max(initial=0))
    count = max(release + RETURNING, moving)
    act = Act(count, hands, postures, looks, [], door.prop.name, door.offsets(shares))
    return replace(act, hold=doer.hold, followed=followed, guarded=True)


def swing_standing(doer: Doer, door: Door, opening: bool, face: int) -> Act | None:
    face, grasp = _face_held(door, opening, face), REACHING
    shares = smooth(ease(np.arange(grasp + SWINGING + CLOSING), grasp + CLOSING // 2, grasp + SWINGING), 0.05)
    shares = shares if opening else 1 - shares
    offsets = door.offsets(shares)
    handles = moved(offsets, door.handle_on(face))
    side = _side_towards(doer, handles[grasp + SWINGING // 2] - handles[0])
    mark, shoulder = _grip(doer, door, face, side)[0], doer.shoulder(side)
    postures, efforts = {}, list[float]()
    for frame in np.linspace(grasp, grasp + SWINGING, SAMPLES).round().astype(int).tolist():
        behind = face * door.depth(moved(np.linalg.inv(offsets[frame]), shoulder)) < 0.05
        found = None if behind else doer.posture(side, mark, offsets[frame])
        if found is None or (len(efforts) > 3 and found[1] > max(EASY, efforts[0])):
            break
        postures[frame] = found[0]
        efforts.append(found[1])
    if len(efforts) < 3:
        return None
    act = _handling(doer, door, side, face, grasp, max(postures), shares, postures)
    return replace(act, effort=max(efforts[:3]) + 0.1 * (SAMPLES - len(efforts)))


def swing_walking(doer: Doer, door: Door, opening: bool, who: int, number: int, plan: Plan) -> tuple[int, Act]:
    """Pushing a door open ahead, or drawing it shut while stepping back: the walk from that visit moves the leaf."""
    way = plan.itineraries[who]
    visit, following = way.visits[number : number + 2]
    first = max(visit.leave - REACHING, 0)
    grasp = max(visit.leave - first - CLOSING // 3, CLOSING)
    clock = np.minimum(np.arange(first, following.arrive + SWINGING), following.arrive)
    places, headings = way.position[clock], way.heading[clock]
    depths, time = door.depth(places), np.arange(len(clock))
    if opening:
        through = (depths > 0).argmax()
        ahead = later(np.maximum.accumulate(ease(depths, depths[0], PUSHED_BY)), -0.33)
        shares = 0.1 * ease(time, grasp, grasp + frames(0.6)) + 0.9 * ahead
        shares += (1 - shares) * ease(time, through, through + frames(1.2))
    else:
        shares = np.interp(depths, (depths[-1], depths[0]), (0, 1))
    shares = smooth(shares, 0.12)
    shares = (shares - shares.min()) / np.ptp(shares)

    side = doer.free_side if doer.hold else LEFT if (door.across @ np.cross(UP, door.normal) > 0) == opening else RIGHT
    shoulders = places + (1 - 2 * side) * 0.18 * direction(headings + np.pi / 2)
    arms = level(moved(door.offsets(shares), door.handle_on(-1)) - shoulders)
    done = (np.abs(shares - shares[-1]) < (0.2 if opening else 0.004)) | (time == time[-1])
    if opening:
        aside = np.cos(bearing(arms) - headings) < 0.6
        done |= (time > grasp + frames(0.6)) & (aside | (length(arms) > 1.15 * ARMS[0].length(doer.body.rest)))
    release = max(int(done.argmax()), grasp + 2 * CLOSING)
    return first, _handling(doer, door, side, -1, grasp, release, shares, {})
