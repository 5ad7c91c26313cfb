"""Taking a seat at a table, and leaving it.

The steps and the sitting down come from the completion network. The chair, the hitches and the hands follow one clock,
which runs backwards on the way out.
"""

from dataclasses import replace

import numpy as np

from ....body.kinematics import Pose, forward
from ....body.passage import Passage
from ....body.rotations import rotate
from ....body.skeleton import BODY_JOINTS, JOINT, Body, pair
from ....cast.action_table import Posture
from ....core.numeric import UP, Floats, arctan2, ease, frames, length
from ....motion.curves import SPINE, soft_positive, turned
from ....motion.gait.foot_lock import Feet, plant
from ....motion.gait.stepping import Stepping, step_through
from ....plan.types import SIT_DOWN, STAND_UP, Anchor, Itinerary, Visit
from ...use.behaviors.rigid import rigid
from ..bracing import BRACING, brace
from .chair_hands import hold_back, hold_seat
from .level_frames import carried, displacement, within
from .types import HANDS_UP, HITCH, Seating

# Shares of a hitch between which each foot and the hips move.
FIRST_FOOT, SECOND_FOOT, HIPS = (-0.1, 0.24), (0.2, 0.54), (0.46, 1.0)
FOOT_LIFT = 0.028  # metres
HIP_LIFT = 0.014  # metres; the weight comes off the seat
HITCH_LEAN = np.radians([3, 7, 5])  # of the pelvis and the two lower joints of the spine
SHORT_STEPS = 0.8  # of the usual time and length, between chairs
FREE_BOW = np.radians(18)
LESS_BOW = (0.2, 0.25, 0.15)  # of any more, the shares that pelvis, spine and neck take back
_TRUNK = [*SPINE, JOINT["neck"], JOINT["head"]]


def _clock(seating: Seating) -> Floats:
    """For each frame of going in and straight out again, the frame of going in that it matches."""
    there, settled, total = len(seating.track) - 1, seating.settling, seating.settling + seating.leaving
    moments = (0, settled, total - there - STAND_UP, total - there, total)
    return np.interp(np.arange(total + 1), moments, (0, settled, there + SIT_DOWN, there, 0))


def _at(track: Floats, clock: Floats) -> Floats:
    return np.column_stack([np.interp(clock, np.arange(len(track)), column) for column in track.T])


def _on_foot(seating: Seating, body: Body, clock: Floats) -> Stepping:
    """To the chair, down, up and back, with nothing done in between."""
    there, total, track = len(seating.track) - 1, len(clock) - 1, _at(seating.track, clock)
    stand = Anchor(Posture.STANDING, seating.upright, track[0, :3], float(track[0, 3]))
    still = int((length(seating.track - seating.track[0]) > 1e-6).argmax()) - 1
    visits = (
        Visit(stand, 0, 0, still, still),
        Visit(seating.landing, there, there + SIT_DOWN, total - there - STAND_UP, total - there),
        Visit(stand, total - still, total - still, total, total),
    )
    careful = replace(body, gait=replace(body.gait, step_time=SHORT_STEPS))
    return step_through(Itinerary(visits, track[:, :3], track[:, 3]), careful, seating.ground)


def _bow_less(body: Body, stepping: Stepping) -> Pose:
    """The capture sits down with nothing in front, and would dip its face among the cups."""
    motion = stepping.motion
    trunk = forward(body.rest[:BODY_JOINTS], motion).positions[:, JOINT["neck"]] - motion.pelvis
    bow = soft_positive(arctan2(length(trunk[:, :2]), trunk[:, 2]) - FREE_BOW, 0.15)
    motion = turned(motion, [0, JOINT["spine1"], JOINT["neck"]], np.outer(bow, LESS_BOW)[..., None] * [-1.0, 0, 0])
    return plant(body.rest, motion, stepping.feet)


def _hitch(seating: Seating, body: Body, progress: Floats) -> tuple[Pose, Floats, Floats]:
    """The sitter after so many hitches (T,), the stand (T, 4) that carries the hips, and each foot's (T, 2) lift."""
    joints = forward(body.rest[:BODY_JOINTS], seating.landing.pose)
    hips, feet = np.tile(seating.hips[0], (len(progress), 1)), np.tile(seating.feet[0], (len(progress), 2, 1))
    effort, lean, lift = np.zeros(len(progress)), np.zeros(len(progress)), np.zeros((len(progress), 2))
    leftwards = within(seating.hips[0], seating.hips[-1, :3])[1] + seating.hips[-1, 3] - seating.hips[0, 3] > 0
    starts, ends = np.array([FIRST_FOOT, SECOND_FOOT] if leftwards else [SECOND_FOOT, FIRST_FOOT]).T
    moves = zip(np.diff(seating.hips, axis=0), np.diff(seating.feet, axis=0), strict=True)
    for number, (of_hips, of_feet) in enumerate(moves):
        now = progress - number
        hips += np.outer(ease(now, *HIPS), of_hips)
        swing = np.clip((now[:, None] - starts) / (ends - starts), 0, 1)
        feet += ease(swing)[..., None] * of_feet
        lift += np.sin(np.pi * swing) ** 2
        size = min(float(length(of_hips)) / 0.2, 1.0)
        effort += size * ease(now, HIPS[0] - 0.15, HIPS[0] + 0.15) * ease(now, HIPS[1], HIPS[1] - 0.3)
        lean += size * ease(now, HIPS[0] - 0.4, HIPS[0] + 0.1) * ease(now, HIPS[1] + 0.15, HIPS[0] + 0.1)
    pose = carried(seating.landing.pose, seating.hips[0], hips)
    pose = Pose(pose.pelvis + HIP_LIFT * effort[:, None] * UP, pose.rotations)
    bends = np.outer(lean, [*HITCH_LEAN, -HITCH_LEAN.sum() / 2])[..., None] * [1.0, 0, 0]
    pose = turned(pose, [0, JOINT["spine1"], JOINT["spine2"], JOINT["neck"]], bends)
    turn, shift = displacement(seating.feet[0], feet)
    ankles = rotate(turn, joints.positions[pair("ankle")]) + shift + FOOT_LIFT * lift[..., None] * UP
    level = np.zeros_like(lift)
    soles = turn @ joints.orientations[pair("ankle")]
    return plant(body.rest, pose, Feet(ankles, soles, level, level + 0.2)), hips, lift


def take_seat(routine: Seating, body: Body, visit: Visit) -> Passage:
    clock, landed, pull = _clock(routine), len(routine.track) - 1 + SIT_DOWN, routine.pull
    stepping = _on_foot(routine, body, clock)
    motion, planted = _bow_less(body, stepping), stepping.planted
    if pull is None:
        motion = brace(body.rest, motion, routine.landing.pose.repeated(len(clock)), ease(stepping.depth, *BRACING))
    else:
        chair = _at(pull.stands, clock)
        motion = hold_back(body, motion, stepping.feet, pull, chair, clock)

    seated = np.flatnonzero(clock >= landed - frames(0.2))
    sitter, hips, lift = _hitch(routine, body, (clock[seated] - landed) / HITCH)
    motion.paste(seated, motion[seated].towards(sitter, ease(clock[seated], landed - frames(0.2), landed)))
    planted[seated] = 1 - ease(lift, 0, 0.5)
    bearer = np.tile(routine.hips[0], (len(clock), 1))
    bearer[seated] = hips
    settled = ease(clock, routine.settling - HANDS_UP, routine.settling)[:, None]
    motion = motion.blended(_TRUNK, visit.anchor.pose.rotations[_TRUNK], settled)
    motion = hold_seat(body, motion, routine, visit.anchor.pose, bearer, clock)
    motion = motion.towards(visit.anchor.pose, ease(clock, routine.settling - HANDS_UP / 5, routine.settling))

    now = np.arange(visit.arrive, visit.leave + 1)
    frame = routine.settling + np.minimum(now - visit.start, 0) + np.maximum(now - visit.end, 0)
    moved = {}
    if pull is not None:
        offsets = rigid(*displacement(pull.stands[0], (chair + bearer - routine.hips[0])[frame]))
        moved = dict.fromkeys(pull.things, offsets)
    resting = ease(stepping.depth, -0.5, 0.2)[frame]
    return Passage(visit.arrive, motion[frame], planted=planted[frame], resting=resting, moved=moved)
