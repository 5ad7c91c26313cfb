"""Hitching up on to a high seat, and getting down, which is the same way backwards.

One leans back on to the edge with the hands on the seat, puts a foot on the rung, pushes off the other's toes and
slides back. Then one may swivel to the table.
"""

import numpy as np

from ....body.ik import LEGS
from ....body.kinematics import Pose
from ....body.limbs import Aim, aim, between_aims
from ....body.passage import Passage
from ....body.rotations import about, heading_of
from ....body.skeleton import JOINT, Body, pair
from ....contact.still_body import carried_by, touch
from ....core.numeric import FPS, UP, Floats, ease, frames, length
from ....motion.curves import SPINE, noise, smooth, soft_positive, turned, window
from ....motion.gait.foot_lock import HEEL_LEVER, ankle_over_print
from ....plan.poses.seated import SINK, smallness
from ....plan.poses.standing import swivelled
from ....plan.types import Visit
from ....scene.types import Field
from ...use.behaviors.rigid import rigid
from ..chairs.level_frames import displacement
from .climbing_chairs import DRAWING, SCOOTING, scooting_in, turning_it_out
from .mounting import HITCH, Hitch
from .phases import HEEL, HOP, LAST_FOOT, LEAN_BACK, SLIDE, WayUp
from .stool_hands import with_arms

JOINING = frames(0.3)
ON_EDGE = 0.06  # metres that the hip joints are short of the edge when the buttocks rest on it
LEAST_SINK = 0.01  # metres that the seat bears the body by, once the feet have left the floor
TIPTOE = 0.055  # metres that the hips can rise over the floor
PUSH, STEEPEST = 0.6, 0.75  # radians that the last foot's heel lifts, and the most for short legs
STOOP = np.radians(17)  # of the trunk, which keeps the weight over the feet and then the hands
NEARLY_STRAIGHT = (0.96, 0.985)  # of its length, for a leg
TAUT = 0.98  # of a leg's length, past which its heel lifts
ROUND_LEGS = np.array([0.16, 0.035])  # metres out and up that the feet go in a swivel
DANGLE = 0.05  # radians by which hanging shins sway


def _trunk(move: WayUp) -> Pose:
    time, seated, edge = move.time, move.seated, move.hitch.side.edge
    start, end, slide = move.hips(move.standing), move.hips(seated), ease(time, *SLIDE)[:, None]
    perched = np.append((edge + ON_EDGE * move.ahead)[:2], min(end[0, 2] + 0.01, start[-1, 2] + TIPTOE / 2))
    hips = start + ease(time, *LEAN_BACK)[:, None] * (perched - start)
    hop = ease(end[0, 2] - perched[2], 0.02, 0.08) * (smallness(move.body) < 1)  # up first, and only then back
    hips[:, :2] += (slide + hop * (ease(time, HOP[0] + 0.15, SLIDE[1])[:, None] - slide)) * (end - hips)[:, :2]
    hips[:, 2:] += (slide + hop * (ease(time, *HOP)[:, None] - slide)) * (end - hips)[:, 2:]

    poses = move.standing.towards(seated, ease(time, 0.2, HITCH - 0.3))
    stoop = STOOP * (0.6 * ease(time, 0.0, 0.7) + 0.4 * ease(time, 0.8, 1.3)) * ease(time, HITCH, 1.4)
    poses.rotations[:, 0] = about(np.cross(UP, move.ahead), 0.6 * stoop) @ poses.rotations[:, 0]
    lead = move.hitch.swivel * move.turning * (1 - move.turning)  # the chest turns before the hips
    poses = turned(poses, SPINE, np.column_stack([0.15 * stoop, 0 * stoop, 0.25 * lead])[:, None])
    poses = turned(poses, [JOINT["neck"]], np.column_stack([-0.3 * stoop, 0 * stoop, 0.5 * lead])[:, None])
    return Pose(poses.pelvis + hips - move.hips(poses), poses.rotations)


def _on_toes(body: Body, flat: Aim, pitch: Floats) -> Aim:
    heading = heading_of(flat.orientation)
    rolled, level = (ankle_over_print(body.rest, body.heel, heading, angle) for angle in (pitch, 0 * pitch))
    return Aim(flat.target + rolled - level, flat.pole, flat.orientation @ about((1, 0, 0), pitch))


def _legs(move: WayUp, poses: Pose) -> Pose:
    body, time, hips = move.body, move.time, move.joints(poses).positions[:, pair("hip")]
    passing = ease(time, HITCH - 0.55, HITCH - 0.1) * ease(time, time[-1] - 0.05, time[-1] - 0.5)  # out before turning
    round_legs = passing[:, None] * (move.hitch.swivel != 0) * (ROUND_LEGS @ [move.ahead, UP])
    for side, leg in enumerate(LEGS):
        start, end, (lift, land) = move.aim(move.standing, leg), move.aim(move.seated, leg), move.stepping(side)
        pitch = PUSH * ease(time, *HEEL) if (lift, land) == LAST_FOOT else PUSH / 2 * ease(time, lift - 0.4, lift + 0.1)
        for _ in range(2):  # short legs go on tiptoe sooner
            lack = length(_on_toes(body, start, pitch).target - hips[:, side]) - TAUT * leg.length(body.rest)
            pitch = pitch + smooth(soft_positive(lack, 0.004) * ease(time, 0.2, 0.6), 0.08) / HEEL_LEVER
            pitch = np.minimum(pitch, STEEPEST)
        start = _on_toes(body, start, pitch)
        share = ease(time, lift, land)
        wish = between_aims(start, end, share, 0.04 * UP + 0.04 * move.ahead)
        wish = Aim(wish.target + share[:, None] * round_legs, wish.pole, wish.orientation)
        poses = aim(body.rest, poses, leg, wish, None, ease(time, lift - 0.3, lift), NEARLY_STRAIGHT)
        poses.rotations[:, pair("foot")[side]] = about((-1, 0, 0), pitch * ease(share, 0.3, 0.0))
    return poses


def _way_up(move: WayUp) -> Pose:
    """The hips give way where the keys would press buttocks or thighs into the edge, or leave them in the air."""
    hitch, time, trunk = move.hitch, move.time, _trunk(move)
    underside, free = carried_by(move.body, "pelvis", "hip"), ease(time, 0.0, 0.4) * ease(time, HITCH - 0.1, SLIDE[1])
    for _ in range(3):
        found = touch(move.field, move.body, _legs(move, trunk), underside)
        deepest = np.arange(len(time)), found.depth.argmax(1)
        push = -found.outward[deepest] * np.maximum(found.depth[deepest] - SINK, 0)[:, None]
        gap = np.clip(LEAST_SINK - found.depth[deepest], 0, 0.04) * ease(time, LAST_FOOT[0] - 0.3, LAST_FOOT[0])
        push -= gap[:, None] * UP + (push @ move.out(0))[:, None] * move.out(0)
        trunk = Pose(trunk.pelvis + smooth(push, 0.12) * free[:, None], trunk.rotations)
    poses = swivelled(with_arms(move, _legs(move, trunk)), hitch.pivot, hitch.swivel * move.turning)
    return poses.towards(hitch.settled.pose, ease(time, time[-1] - 0.25, time[-1]))


def _planted(move: WayUp) -> Floats:
    """(T, 2) on the floor, and then on the rung if there is one."""
    hitch, time = move.hitch, move.time
    lift, land = np.transpose([move.stepping(side) for side in (0, 1)])
    on_rung = hitch.mounted.on_rung * ease(time, HITCH - 0.4, HITCH - 0.55)
    on_rung += hitch.settled.on_rung * ease(move.turning, 0.9, 1.0)
    on_rung = on_rung if hitch.swivel else np.full(len(time), float(hitch.settled.on_rung))
    return ease(time[:, None], lift + 0.1, lift) + ease(time[:, None], land - 0.1, land) * on_rung[:, None]


def _dangling(pose: Pose, count: int, angle: float, rng: np.random.Generator) -> Pose:
    sway = angle * np.tanh(noise(count, 2, 0.5, rng)) * window(count + 2, 1, count, 1.0)[1:-1, None]
    return turned(pose.repeated(count), pair("knee"), sway[..., None] * (1, 0, 0))


def hitch_up(routine: Hitch, field: Field, body: Body, visit: Visit, standing: Pose) -> Passage:
    count, held, drawing = len(standing), routine.settled, routine.drawing
    pose, stands = (visit.anchor.pose, np.tile(drawing.end, (count, 1))) if drawing else (held.pose, np.zeros(0))
    motion, planted, resting = pose.repeated(count), np.full((count, 2), float(held.on_rung)), np.ones(count)
    start, end = visit.start - visit.arrive, visit.end - visit.arrive
    if not held.on_rung and end > start:
        swaying = _dangling(pose, end - start, DANGLE / smallness(body) ** 2, np.random.default_rng(visit.start))
        motion.rotations[start:end] = swaying.rotations
    field, first, last = (drawing.field, DRAWING, SCOOTING) if drawing else (field, 0, 0)
    for whole in (way for way in (np.arange(start + 1), np.arange(count - 1, end - 1, -1)) if len(way) > 1):
        before, order, after = np.split(whole, [first, len(whole) - last])
        time = np.linspace(0, (routine.settling - first - last) / FPS, len(order))
        motion.paste(order, _way_up(move := WayUp(body, field, routine, standing[order], time)))
        planted[order], resting[order] = _planted(move), ease(move.time, 0.3, 0.7)
        if drawing:
            turning, stands[before] = turning_it_out(routine, drawing, body, standing[before])
            scooting, stands[after] = scooting_in(routine, drawing, pose, last)
            motion.paste(before, turning)
            motion.paste(after, scooting)
            planted[before], resting[before], stands[order] = 1, 0, drawing.out
    moved = dict.fromkeys(routine.moves, rigid(*displacement(drawing.home, stands))) if drawing else {}
    return Passage(visit.arrive, motion, joins=(JOINING, JOINING), planted=planted, resting=resting, moved=moved)
