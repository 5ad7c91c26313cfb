"""Laying footprints along a planned track: the paper's key frames with alternating stable feet.

One rule serves walking, starting, stopping, sidling and turning on the spot. Feet land in turn at a cadence that suits
the speed, each where the track will be when the body passes over it. The prints are then nudged until no two cross.
"""

from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from ..body.kinematics import forward
from ..body.rotations import heading_of
from ..body.skeleton import BODY_JOINTS, Body, pair
from ..numeric import FPS, UP, Floats, Ints, direction, ease, frames, length, runs, unit, wrap
from ..plan.types import Anchor, Itinerary
from ..scene.types import Field
from .contacts import Footprints
from .features import leg_scale

STEP_SECONDS = ((0.0, 0.5, 0.9, 1.3), (0.53, 0.62, 0.605, 0.535))  # m/s, and seconds a step, for legs of scale 1
SWING = 0.82  # of a step's time
LONGEST_SWING = 0.49 * FPS
OVERHEAD = 0.6  # steps after a foot lands until the middle of the two feet passes it
LAST_LANDING = 0.08 * FPS  # before the track comes to rest
PAUSE = frames(0.5)  # a shorter halt is stepped through
TOE_OUT = np.radians(6)
STANDING_WIDTH, WALKING_WIDTH = 0.2, 0.125  # metres between the ankles
SPLAY = np.radians((-8, 75))  # the least and most angle between two feet on the ground
SHOE_HALF_WIDTH, SHOE_HEIGHT, SHOE_ROOM = 0.05, 0.06, 0.015  # metres
SIDE = np.array([1.0, -1.0])  # left, right


@dataclass(frozen=True, eq=False)
class _Steps:
    """One unbroken run of steps. The first two places are where the feet stood before it."""

    sides: Ints  # (N + 2,) 0 left, 1 right, alternating
    places: Floats  # (N + 2, 4) x, y, z, heading
    plant: Floats  # (N,) frames
    lift: Floats  # (N,) when that foot left its previous place


def _stance_at(anchor: Anchor, body: Body, heading: float) -> Floats:
    """(2, 4): the places of the feet in an anchor's pose, with headings unwrapped to lie near `heading`."""
    joints = forward(body.rest[:BODY_JOINTS], anchor.grounded)
    ground = joints.positions[pair("ankle")] - body.rest[pair("ankle"), 2:] * UP
    return np.column_stack([ground, heading + wrap(heading_of(joints.orientations[pair("ankle")]) - heading)])


def _beside(track: Floats, sides: Ints, width: Floats | float) -> Floats:
    """Places to the left or right of track samples (N, 4)."""
    aside = direction(track[:, 3] + np.pi / 2) * (SIDE[sides] * width / 2)[:, None]
    return track + np.column_stack([aside, SIDE[sides] * TOE_OUT])


def _uncross(places: Floats, sides: Ints, heel: float) -> Floats:
    """Nudge all but the first two and last two places until each pair of feet could really stand so."""
    places, sign = places.copy(), SIDE[sides[1:]]
    free = np.ones((len(places), 1))
    free[:2] = free[-2:] = 0
    for _ in range(16):
        change = np.diff(places, axis=0)
        splay, middle = sign * change[:, 3], places[1:, 3] - change[:, 3] / 2
        left, along = direction(middle + np.pi / 2), (change[:, :3] * direction(middle)).sum(-1)
        need = WALKING_WIDTH + (0.03 + heel * np.abs(np.sin(splay / 2))) * ease(np.abs(along), 0.4, 0.2)
        lack = np.maximum(need - sign * (change[:, :3] * left).sum(-1), 0)
        fix = 0.4 * sign[:, None] * np.column_stack([lack[:, None] * left, np.clip(splay, *SPLAY) - splay])
        places[1:] += free[1:] * fix
        places[:-1] -= free[:-1] * fix
    return places


def _steps(track: Floats, start: int, end: int, before: Floats, after: Floats, body: Body) -> _Steps:
    """Steps that carry the feet from one stance to another while the track moves, between those frames."""
    scale, now = leg_scale(body.rest), np.arange(len(track))
    speed = length(np.gradient(track[:, :2], axis=0)) * FPS
    span = np.arange(start, end + 1)
    period = np.interp(np.interp(span, now, speed) / np.sqrt(scale), *STEP_SECONDS) * np.sqrt(scale) * FPS
    period *= body.gait.step_time
    phase = np.cumsum(1 / period) - 1 / period[0]
    total = float(np.interp(end - LAST_LANDING, span, phase))

    def attempt(count: int, first: int) -> tuple[float, _Steps]:
        marks, sides = total * np.arange(count + 1) / count, (first + np.arange(count + 2)) % 2
        marks[1:-1] += body.gait.limp * SIDE[sides[2:-1]] * total / count / 2
        landings = np.interp(marks, phase, span)
        overhead = np.interp(marks[1:] + OVERHEAD * total / count, phase, span)
        samples = np.column_stack([np.interp(overhead, now, column) for column in track.T])
        width = np.interp(
            np.interp(overhead, now, speed), (0.1, 0.9), (STANDING_WIDTH, WALKING_WIDTH * body.gait.width)
        )
        ideal = np.concatenate([before[sides[:2]], _beside(samples, sides[2:], width)])
        wished = ideal.copy()
        wished[-2:] = after[sides[-2:]]
        places = _uncross(wished, sides, body.heel)
        splay = SIDE[sides[1:]] * np.diff(places[:, 3])
        awkward = (((places - ideal) * [1, 1, 0, 0.15]) ** 2).sum() + 0.2 * (
            (np.clip(splay, *SPLAY) - splay) ** 2
        ).sum()
        swing = np.minimum(SWING * np.diff(landings), LONGEST_SWING)
        return awkward + 0.6 * np.log(total / count) ** 2, _Steps(sides, places, landings[1:], landings[1:] - swing)

    counts = {max(2, int(total) + more) for more in (0, 1)}
    return min((attempt(*choice) for choice in product(sorted(counts), (0, 1))), key=lambda each: each[0])[1]


def _moves(track: Floats, leave: int, arrive: int) -> list[tuple[int, int]]:
    """The spans between two visits in which the track moves. Each is long enough for two steps."""
    moving = length(np.diff(track[leave : arrive + 1] * [1, 1, 0, 0.15], axis=0)) * FPS > 0.01
    spans: list[tuple[int, int]] = []
    for first, last in runs(moving) or [(0, arrive - leave)]:
        spare = max(0, frames(0.95) - (last - first) + 1) // 2
        start, end = max(0, leave + first - spare), leave + last + spare
        if spans and start - spans[-1][1] < PAUSE:
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _off_scenery(places: Floats, body: Body, field: Field) -> Floats:
    """Each shoe drawn back from any wall or furniture that its outline meets."""
    ahead, left = direction(places[:, 3:]), direction(places[:, 3:] + np.pi / 2)
    along, across = np.array(
        [(body.toe, 0), (0.8 * body.toe, 1), (0.8 * body.toe, -1), (0, 1), (0, -1), (-body.heel, 0)]
    ).T
    outline = along[:, None] * ahead + SHOE_HALF_WIDTH * across[:, None] * left
    outline += SHOE_ROOM * unit(outline)
    ankle = places[:, None, :3] + SHOE_HEIGHT * UP
    over = np.maximum(length(outline) - field.cast(ankle, ankle + outline), 0)
    worst = np.arange(len(places)), over.argmax(1)
    return places - np.pad(unit(outline[worst]) * over[worst][:, None], ((0, 0), (0, 1)))


def _on_ground(places: Floats, body: Body, field: Field) -> Floats:
    """Each shoe on the highest ground under it: a rug's edge, a threshold."""
    sole = places[:, None, :3] + np.array([-body.heel, 0.6 * body.toe])[:, None] * direction(places[:, 3:])
    rise = (0.08 - field.cast(sole + 0.08 * UP, sole - 0.08 * UP)).max(1)
    return places + np.where(np.isfinite(rise), rise, 0)[:, None] * [0, 0, 1, 0]


def _in_scene(steps: _Steps, body: Body, field: Field) -> Floats:
    """The places fitted to the scenery, but for the stances at each end, which are given."""
    places, free = steps.places.copy(), slice(2, -2)
    places[free] = _off_scenery(places[free], body, field)
    places = _uncross(places, steps.sides, body.heel)
    places[free] = _on_ground(_off_scenery(places[free], body, field), body, field)
    return places


def lay_footsteps(itinerary: Itinerary, body: Body, field: Field) -> tuple[Footprints, Footprints]:
    track = np.column_stack([itinerary.position, itinerary.heading])
    stance = _stance_at(itinerary.visits[0].anchor, body, track[0, 3])
    places, plants, lifts = [[foot] for foot in stance], [[-np.inf], [-np.inf]], (list[float](), list[float]())
    for left, coming in pairwise(itinerary.visits):
        if left.anchor is coming.anchor:
            continue
        moves = _moves(track, left.leave, coming.arrive)
        for start, end in moves:
            if end == moves[-1][1]:
                after = _stance_at(coming.anchor, body, track[coming.arrive, 3])
            else:
                after = _beside(track[[end, end]], np.arange(2), STANDING_WIDTH)
            steps = _steps(track, start, end, stance, after, body)
            grounded = _in_scene(steps, body, field)[2:]
            for side, place, plant, lift in zip(steps.sides[2:], grounded, steps.plant, steps.lift, strict=True):
                places[side].append(place)
                plants[side].append(plant)
                lifts[side].append(lift)
            stance = after

    def prints(side: int) -> Footprints:
        both = np.array(places[side])
        return Footprints(both[:, :3], both[:, 3], np.array(plants[side]), np.array([*lifts[side], np.inf]))

    return prints(0), prints(1)
