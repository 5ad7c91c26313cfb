"""The paper's scores, and one for each part that they cannot see, measured on a solved story."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from mammos_blender.body.kinematics import Pose, forward, skin_points
from mammos_blender.body.skeleton import BODY_JOINTS, JOINT, Body, pair
from mammos_blender.cast.action_table import Posture
from mammos_blender.contact.still_body import arm_points, touch
from mammos_blender.core.numeric import UP, Bools, Floats, length, unit
from mammos_blender.plan.types import Itinerary, Plan
from mammos_blender.scene.types import Field

EVERY = 5  # frames between samples of the skin
GIVE, RESTING_GIVE = 0.005, 0.03  # metres that skin may sink: upright, and on a seat or bed
TOUCH = 0.02  # metres above a surface that count as contact
SOLE_POINTS = 30  # the lowest of the skin, which are tried for contact before the rest
CROWDED = 0.5  # metres between two pelvises
HEAD = JOINT["head"]

Samples = Iterator[tuple[str, Floats]]


def _borne(field: Field, points: Floats) -> Bools:
    return np.isfinite(field.cast(points + 0.06 * UP, points - TOUCH * UP)).any(1)


def _against_scenery(field: Field, way: Itinerary, body: Body, motion: Pose) -> Samples:
    now = np.arange(0, len(motion), EVERY)
    resting = np.zeros(len(now), bool)
    for visit in way.visits:
        resting |= (now >= visit.arrive) & (now <= visit.leave) & (visit.anchor.posture is not Posture.STANDING)
    skin = touch(field, body, motion[now], np.ones(len(body.skin.joints), bool))
    inside = skin.depth > np.where(resting, RESTING_GIVE, GIVE)[:, None]
    yield "non-collision %", 100.0 * ~inside.ravel()
    yield "arms in scenery, frames %", 100.0 * inside[:, arm_points(body)].any(1)
    lowest = np.take_along_axis(skin.points, skin.points[..., 2:].argsort(1)[:, :SOLE_POINTS], 1)
    borne = _borne(field, lowest)
    borne[~borne] = _borne(field, skin.points[~borne])
    yield "contact %", 100.0 * borne
    steps = length(np.diff(skin_points(body.skin, forward(body.rest, motion)), axis=0))
    yield "smoothness %", 100 * (1 - steps.mean(1))


def _together(plan: Plan, bodies: Sequence[Body], motions: Sequence[Pose]) -> Samples:
    for meeting in plan.meetings:
        span = slice(meeting.start, meeting.end + 1)
        members = [forward(bodies[who].rest[:BODY_JOINTS], motions[who][span]) for who in meeting.members]
        for one in members:
            lines = [unit(other.positions[:, HEAD] - one.positions[:, HEAD]) for other in members if other is not one]
            cosines = np.max([(line * -one.orientations[:, HEAD, :, 1]).sum(-1) for line in lines], 0)
            yield "gaze error, degrees", np.degrees(np.arccos([np.median(cosines)]))
        hands = np.concatenate([one.positions[:, pair("wrist")] - one.positions[:, :1] for one in members], 1)
        yield "gesture reach, cm", 100 * length(np.ptp(hands, axis=0)).max(keepdims=True)
    gaps = [length(one.pelvis - other.pelvis) for one, other in combinations(motions, 2)]
    if gaps:
        yield "people too near, frames %", 100.0 * (np.min(gaps, 0) < CROWDED)


def score(field: Field, plan: Plan, bodies: Sequence[Body], motions: Sequence[Pose]) -> Samples:
    """Named samples. A score is the mean of all samples of its name."""
    for way, body, motion in zip(plan.itineraries, bodies, motions, strict=True):
        yield from _against_scenery(field, way, body, motion)
    yield from _together(plan, bodies, motions)
