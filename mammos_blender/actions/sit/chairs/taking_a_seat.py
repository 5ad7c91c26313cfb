"""Taking a seat at a table, and leaving it.

The steps and the sitting down are the gait's. The chair, the hitches and the hands are laid over them by one clock,
which runs backwards on the way out.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ....body.kinematics import Pose, forward
from ....body.passage import Passage
from ....body.rotations import rotate
from ....body.skeleton import BODY_JOINTS, JOINT, Body
from ....core.numeric import FPS, UP, Floats, arctan2, ease, length
from ....motion.curves import SPINE, soft_positive, turned
from ....motion.gait.completion import HALFWAY_DOWN
from ....motion.gait.contacts import SEAT_HORIZON
from ....motion.gait.foot_lock import Feet, plant
from ....motion.take import Take
from ....plan.types import Visit
from ...action import busy_in_and_out
from ...use.behaviors.rigid import rigid
from ..bracing import BRACING, brace
from .chair_hands import hold_back, hold_seat, on_rail
from .level_frames import displacement, point_of, within
from .types import FLOWING, HANDS_UP, HIPS, LANDED, REACH, SWIVEL, Seating

STEPS = (-0.05, 0.98)  # shares of a hitch between which the feet move
LEAD, SLIDE_A_STEP = 0.1, 0.135  # metres that a foot lands ahead of the hips, and that those go in one step
TURN_A_STEP = 0.3  # radians
FOOT_LIFT = 0.028  # metres
HIP_LIFT = 0.014  # metres; the weight comes off the seat
HITCH_LEAN = np.radians([3, 7, 5])  # of the pelvis and the two lower joints of the spine
FREE_BOW = np.radians(18)
LESS_BOW = (0.2, 0.25, 0.15)  # of any more, the shares that pelvis, spine and neck take back
_TRUNK = [*SPINE, JOINT["neck"], JOINT["head"]]


def _chair_at(stands: Floats, clock: Floats) -> Floats:
    return stands[np.clip(clock, 0, len(stands) - 1).astype(int)]


def _bow_less(body: Body, motion: Pose) -> Pose:
    """The capture sits down with nothing in front, and would dip its face among the cups."""
    trunk = forward(body.rest[:BODY_JOINTS], motion).positions[:, JOINT["neck"]] - motion.pelvis
    bow = soft_positive(arctan2(length(trunk[:, :2]), trunk[:, 2]) - FREE_BOW, 0.15)
    return turned(motion, [0, JOINT["spine1"], JOINT["neck"]], np.outer(bow, LESS_BOW)[..., None] * [-1.0, 0, 0])


def _steps_of(move: Floats, slide: float) -> tuple[Floats, Floats]:
    """How the feet make a move (4,) while the hips slide so far: the moments that part N steps, and each (N, 4).

    They stay about as far ahead as they were, since a knee would come straight or the chair run over a heel.
    """
    moments = np.linspace(*STEPS, max(int(np.ceil(max(slide / SLIDE_A_STEP, abs(move[3]) / TURN_A_STEP))), 3) + 1)
    shares = np.minimum((slide * ease(moments[1:], *HIPS) + LEAD) / max(length(move[:2]), LEAD), 1)
    turns = np.minimum(ease(moments[1:], *SWIVEL) + TURN_A_STEP / 2 / max(abs(move[3]), TURN_A_STEP), 1)
    shares[-2:] = turns[-2:] = 1
    reached = np.pad(np.column_stack([np.outer(shares, move[:3]), turns * move[3]]), ((2, 0), (0, 0)))
    return moments, reached[2:] - reached[:-2]


def _walked_in(seating: Seating, feet: Feet, progress: Floats) -> tuple[Feet, Floats]:
    """The feet after so many hitches (T,), and (T, 2) how far each is lifted."""
    stands, lift = np.tile(seating.feet[0], (len(progress), 2, 1)), np.zeros((len(progress), 2))
    between = within(seating.feet[0], seating.approach.landing.spot)
    for number, (before, after) in enumerate(pairwise(seating.feet)):
        first = int(within(before, point_of(after, between))[1] < between[1])  # so that the shins do not cross
        moments, parts = _steps_of(after - before, float(length((seating.hips[number + 1] - seating.hips[number])[:2])))
        for step, part in enumerate(parts):
            side, (start, end) = (first + step) % 2, moments[step : step + 2]
            swing = np.clip((progress - number - start) / (end - start), 0, 1)
            stands[:, side] += np.outer(ease(swing), part)
            lift[:, side] += ease(length(part), 0, LEAD / 2) * np.sin(np.pi * swing) ** 2
    turn, shift = displacement(seating.feet[0], stands)
    ankles = rotate(turn, feet.ankles) + shift + FOOT_LIFT * lift[..., None] * UP
    return replace(feet, ankles=ankles, orientations=turn @ feet.orientations), lift


def _hitched(seating: Seating, motion: Pose, progress: Floats) -> tuple[Pose, Floats]:
    """The sitter after so many hitches (T,), and the stand (T, 4) that carries the hips."""
    hips, effort, lean = np.tile(seating.hips[0], (len(progress), 1)), np.zeros(len(progress)), np.zeros(len(progress))
    for number, move in enumerate(np.diff(seating.hips, axis=0)):
        now, size = progress - number, min(float(length(move)) / 0.2, 1.0)
        hips += np.column_stack([ease(now, *HIPS)] * 3 + [ease(now, *SWIVEL)]) * move
        effort += size * ease(now, HIPS[0] - 0.15, HIPS[0] + 0.2) * ease(now, HIPS[1], HIPS[1] - 0.3)
        lean += size * ease(now, HIPS[0] - 0.15, HIPS[0] + 0.4) * ease(now, HIPS[1] + 0.4, HIPS[1] - 0.25)
    motion = motion.moved(*displacement(seating.hips[0], hips))
    motion = Pose(motion.pelvis + HIP_LIFT * effort[:, None] * UP, motion.rotations)
    bends = np.outer(lean, [*HITCH_LEAN, -HITCH_LEAN.sum() / 2])[..., None] * [1.0, 0, 0]
    return turned(motion, [0, JOINT["spine1"], JOINT["spine2"], JOINT["neck"]], bends), hips


def _on_the_way(seating: Seating, take: Take, span: slice, clock: Floats, held: Pose) -> tuple[Pose, Floats, Floats]:
    """In or out. Gives the poses, each foot's lift in the hitches, and the stand that carries the hips."""
    body, pull, sitting = take.body, seating.pull, clock - seating.approach.sitting_down
    motion = plant(body.rest, _bow_less(body, take.motion[span]), take.feet[span])
    if pull:
        motion = hold_back(body, motion, take.feet[span], pull, _chair_at(pull.stands, clock), clock)
    else:
        share = ease((sitting - HALFWAY_DOWN) / (SEAT_HORIZON * FPS), *BRACING)
        motion = brace(body.rest, motion, seating.approach.landing.pose.repeated(len(clock)), share)
    progress = (sitting - LANDED) / seating.hitch
    (motion, bearer), (feet, lift) = _hitched(seating, motion, progress), _walked_in(seating, take.feet[span], progress)
    settled = ease(clock, seating.settled - HANDS_UP + FLOWING, seating.settled)[:, None]
    motion = plant(body.rest, motion, feet).blended(_TRUNK, held.rotations[_TRUNK], settled)
    motion = hold_seat(body, motion, seating, held, bearer, clock)
    return motion.towards(held, ease(clock, seating.settled - HANDS_UP / 5, seating.settled)), lift, bearer


def take_seat(seating: Seating, halt: Visit, take: Take) -> Passage:
    first, last = seating.approach.span(halt)
    start, stop = int(max(first - REACH, 0)), int(min(last + REACH + 1, len(take.motion)))
    now, held = np.arange(start, stop), halt.anchor.pose
    clock = np.minimum(np.minimum(now - first, last - now), seating.settled)
    motion, planted, bearer = held.repeated(len(now)), take.planted[now], np.tile(seating.hips[-1], (len(now), 1))
    for span in (slice(start, halt.start), slice(halt.end + 1, stop)):
        if len(own := np.arange(span.start, span.stop) - start):
            poses, lift, bearer[own] = _on_the_way(seating, take, span, clock[own], held)
            motion.paste(own, poses)
            planted[own] *= 1 - ease(lift, 0, 0.5)
    moved, gripping = {}, np.zeros((len(now), 2))
    if pull := seating.pull:
        gripping[:, pull.side] = on_rail(pull, clock) > 0.99
        gripping[np.abs(seating.settled - HANDS_UP - FLOWING - clock) < FLOWING] = 1  # till the chair has stopped
        stands = _chair_at(pull.stands, clock) + bearer - seating.hips[0]
        moved = dict.fromkeys(seating.moves, rigid(*displacement(pull.stands[0], stands)))
    return Passage(start, motion, busy=busy_in_and_out(halt, now), planted=planted, gripping=gripping, moved=moved)
