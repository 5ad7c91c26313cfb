"""From a curve on the floor to a timed track: how fast one goes along it, and which way one faces."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicHermiteSpline, CubicSpline
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, minimum_filter1d

from ...body.skeleton import JOINT, Body
from ...core.numeric import FPS, Bools, Floats, bearing, ease, frames, length, runs, wrap
from ...scene.types import CELL, STEP
from ..floor.cell_lookup import Ground
from ..floor.traffic import Discs
from ..floor.walkways import NARROW

SPACING = 0.02  # metres between the samples of a curve
SPEEDING_UP = 1.45  # m/s²
SLOWING_DOWN = 1.3  # m/s²
SIDEWAYS = 0.9  # m/s² in a curve
CURVE_RATE = 1.5  # rad/s while walking
TURN_RATE = 2.2  # rad/s at the most
SHUFFLE = 0.35  # m/s, sideways or backwards
SHORT_MOVE = 0.6  # metres, under which one steps across without turning to face the way
FULL_STRIDE = 2.2  # metres, under which a walk is too short to be worth one's whole pace
ROOM_PACES = (3.0, 9.0), (0.96, 1.15)  # metres that a walk takes one away, and the factor on one's pace
SIDLE_TURN = 0.45  # metres over which one turns sideways before a gap
TURN_OVERLAP = 0.8  # seconds for which a turn on the spot runs on into the walk
CREEPING_TURNS = (0.8, 1.7)  # radians left to turn on arrival, between which one comes to creep up to the spot
CREEP = 0.13  # m/s on reaching it
CLOSING = 0.95  # m/s more for each metre still to go
STRIDING = 0.45  # m/s, above which one faces the way one goes
TURN_ONSET = 0.25  # seconds at the start of a turn in which it hardly shows
TREAD_SECONDS = (0.6, 0.54)  # for each tread, going up and going down, at USUAL_PACE
USUAL_PACE = 1.15  # m/s
LONGEST_TREAD = 0.45  # metres; a single step is taken as a tread this long
STAIR_SPEED = 0.45  # of one's pace, roughly
SLOPE_DRAG = 1.0  # more time for each metre, for each metre of rise or fall in it
BRISK, QUICKEST_WALK = 1.55, 2.1  # m/s
RUNNING_VIGOUR = 1.8  # times a walker's accelerations
RUNNING_ROOM, RUNNING_GAP = (0.36, 0.5), (0.1, 0.45)  # metres to scenery and to people, between which a run opens up
SOFTENING = frames(0.4)  # over which a change of acceleration is spread


@dataclass(frozen=True, eq=False)
class Track:
    """One walk, from rest to rest."""

    position: Floats  # (T, 3)
    heading: Floats  # (T,) unwrapped


def cruising_pace(body: Body, rng: np.random.Generator) -> float:
    """Metres a second. Like a pendulum's, a leg's easy speed goes with the root of its length."""
    usual = 1.19 * np.sqrt(body.rest[JOINT["left_hip"], 2])
    easy = np.clip(usual * rng.uniform(0.94, 1.06), min(usual, 1.0), 1.25)
    return float(easy * body.gait.pace)


def pace_along(route: Floats, easy: float) -> float:
    """People amble across a small room, and step out down a corridor."""
    return easy * float(np.interp(length(route - route[0]).max(), *ROOM_PACES))


def speed_in(room: Floats, pace: float, stairs: Bools | bool = False) -> Floats:
    level = np.interp(room, [NARROW - 0.02, NARROW + 0.02, 0.36], [SHUFFLE, 0.65 * pace, pace])
    return np.where(stairs, np.minimum(level, STAIR_SPEED * pace), level)


def _climbing_speed(along: Floats, heights: Floats, pace: float) -> Floats:
    """The limit that the ground's heights set: a tread for each step on stairs, and a little less haste on a slope."""
    rise_a_sample = gaussian_filter1d(heights, 0.5 / SPACING, order=1, mode="nearest")
    limit = pace / (1 + SLOPE_DRAG * np.abs(rise_a_sample) / SPACING)
    rise = np.diff(heights)
    steps = np.flatnonzero(np.abs(rise) > STEP)
    steps = steps[np.diff(along[steps], prepend=-np.inf) > 2 * CELL]  # a curve may graze the cells of one riser twice
    gaps = np.diff(along[steps], prepend=-np.inf, append=np.inf)
    treads = np.stack([gaps[:-1], gaps[1:]]) if len(steps) else np.zeros((2, 0))
    for index, step in enumerate(steps):
        near = treads[:, max(index - 1, 0) : index + 2]  # cells are coarse, so treads are averaged
        going = near[near < LONGEST_TREAD].mean() if treads[:, index].min() < LONGEST_TREAD else LONGEST_TREAD
        seconds = TREAD_SECONDS[int(rise[step] < 0)] * np.sqrt(USUAL_PACE / min(pace, QUICKEST_WALK))
        on = np.abs(along - along[step]) < 0.7 * going
        limit[on] = np.minimum(limit[on], going / seconds)
    return limit


def turn_seconds(angle: float) -> float:
    return 0.6 + 0.5 * abs(angle)


def lead_seconds(angle: float, overlap: float = TURN_OVERLAP) -> float:
    """How long one turns on the spot before setting off at an angle to one's heading. A slight turn needs no time."""
    return max(turn_seconds(angle) - overlap, 0) * float(ease(abs(angle), 0.4, 0.9))


def distances_along(points: Floats) -> Floats:
    return np.concatenate([[0.0], np.cumsum(length(np.diff(points[:, :2], axis=0)))])


def _running_speed(points: Floats, room: Floats, pace: float, people: Discs) -> Floats:
    """A runner drops to a brisk walk for doors, and for those who are passed closely."""
    free = np.minimum(ease(room, *RUNNING_ROOM), ease(people.gap(points), *RUNNING_GAP))
    return BRISK + (pace - BRISK) * free


def pace_curve(
    curve: Floats, ground: Ground, headings: tuple[float, float], pace: float, run_past: Discs | None = None
) -> Track:
    """Time a smooth curve (P, 3), between standing still along the first heading and along the second.

    A runner is given the people whom they `run_past`.
    """
    along = distances_along(curve)
    if along[-1] < SHORT_MOVE:
        return _step_across(curve, headings)
    spline = CubicSpline(along, curve)
    along = np.linspace(0, along[-1], round(along[-1] / SPACING))
    forward, bend = spline(along, 1), length(spline(along, 2)[:, :2])
    tangent = np.unwrap(bearing(forward))
    room = ground.room(spline(along))[0]
    pace *= float(np.interp(along[-1], [SHORT_MOVE, FULL_STRIDE], [0.5, 1.0]))
    sidling = _sidling(along, room, tangent, headings)
    facing = tangent + sidling
    vigour = 1.0 if run_past is None else RUNNING_VIGOUR
    limit = np.minimum.reduce(
        [
            np.where(np.abs(sidling) > 0.1, SHUFFLE, speed_in(np.maximum(room, NARROW + 0.02), pace)),
            _climbing_speed(along, ground.nearest(spline(along))[1], pace),
            np.full(len(along), pace) if run_past is None else _running_speed(spline(along), room, pace, run_past),
            np.sqrt(SIDEWAYS * vigour**1.5 / np.maximum(bend, 1e-6)),
            CURVE_RATE / np.maximum(np.abs(np.gradient(facing, along)), 1e-6),
        ]
    )
    # Nobody speeds up for a single step between two slow places.
    limit = maximum_filter1d(minimum_filter1d(limit, round(0.8 / SPACING) | 1), round(0.7 / SPACING) | 1)
    # A big turn is made on the last steps and not after them, which also keeps the toes out of a seat.
    creeping = float(ease(abs(wrap(headings[1] - facing[-round(0.2 / SPACING)])), *CREEPING_TURNS))
    closing = pace + creeping * (CREEP - pace) + CLOSING * (along[-1] - along)
    travelled = _travel(along, np.minimum(limit, closing), vigour)
    slow = (np.diff(travelled)[::-1] * FPS > STRIDING).argmax() / FPS
    overlaps = TURN_OVERLAP, max(TURN_OVERLAP, slow + TURN_ONSET)
    lead, heading = _turn_at_ends(CubicSpline(along, facing)(travelled), headings, overlaps)
    return Track(spline(np.pad(travelled, (lead, len(heading) - len(travelled) - lead), "edge")), heading)


def _step_across(curve: Floats, headings: tuple[float, float]) -> Track:
    along, turn = distances_along(curve), float(wrap(headings[1] - headings[0]))
    if along[-1] < 1e-3 and abs(turn) < 1e-3:
        return Track(curve[[0, -1]], headings[0] + np.array([0, turn]))
    seconds = max(turn_seconds(turn), 0.9 + along[-1] / 0.4)
    share = _soften(ease(np.linspace(0, 1, frames(seconds))))
    position = CubicSpline(np.linspace(0, 1, len(curve)), curve)(share)
    return Track(position, headings[0] + turn * share)


def _sidling(along: Floats, room: Floats, tangent: Floats, headings: tuple[float, float]) -> Floats:
    """The angle from the way to the heading: a quarter turn through each gap too narrow to walk, else nothing."""
    from_ends = np.minimum(along, along[-1] - along)
    narrow = (gaussian_filter1d(room, 2) < NARROW - 0.01) & (from_ends > 0.25)  # a seat's spot is always close to it
    reach = 2 * round(SIDLE_TURN / SPACING) + 1
    angle = np.zeros_like(along)
    for first, last in runs(maximum_filter1d(narrow, reach)):
        inside = along[first:last][narrow[first:last]]
        begin = -np.inf if inside[0] < SIDLE_TURN + 0.1 else inside[0]
        end = np.inf if inside[-1] > along[-1] - SIDLE_TURN - 0.1 else inside[-1]
        near = 0 if inside[0] < along[-1] - inside[-1] else -1
        side = np.copysign(np.pi / 2, wrap(headings[near] - tangent[near]))
        angle += side * ease(np.maximum(begin - along, along - end), SIDLE_TURN, 0)
    return angle


def _travel(along: Floats, limit: Floats, vigour: float) -> Floats:
    """Metres gone at each frame, as fast as the speed limits and the bounds on acceleration allow."""
    squared = limit**2
    squared[[0, -1]] = 0
    gain, loss = 2 * SPEEDING_UP * vigour * along, 2 * SLOWING_DOWN * vigour * along
    squared = np.minimum.accumulate(squared - gain) + gain
    squared = np.minimum.accumulate((squared + loss)[::-1])[::-1] - loss
    speed = np.sqrt(np.maximum(squared, 0))
    times = np.concatenate([[0], np.cumsum(2 * np.diff(along) / (speed[1:] + speed[:-1]))])
    clock = np.linspace(0, times[-1], int(np.ceil(times[-1] * FPS)) + 1)
    return _soften(CubicHermiteSpline(times, along, speed)(clock))


def _soften(values: Floats) -> Floats:
    """A little longer, with no jump in acceleration, and still exactly at rest at both ends."""
    window = np.hanning(SOFTENING + 2)[1:-1]
    return np.convolve(np.pad(values, SOFTENING, "edge"), window / window.sum(), "valid")


def _turn_at_ends(facing: Floats, headings: tuple[float, float], overlaps: tuple[float, float]) -> tuple[int, Floats]:
    """Blend out of the first heading and into the last. Gives the frames before moving, and every frame's heading."""
    early, late = facing[min(frames(overlaps[0]), len(facing) // 2)], facing[-min(frames(1.0), len(facing) // 2)]
    out, into = float(wrap(early - headings[0])), float(wrap(headings[1] - late))
    laps = headings[0] + out - early
    facing, final = facing + laps, late + laps + into
    for slowness in 1.12 ** np.arange(8):
        lead, tail = (
            frames(lead_seconds(angle, overlap) + (slowness - 1) * turn_seconds(angle) * (abs(angle) > 0.4))
            for angle, overlap in zip((out, into), overlaps, strict=True)
        )
        heading = np.pad(facing, (lead, tail), "edge")
        clock = np.arange(len(heading))
        heading += (headings[0] - heading) * ease(clock, frames(slowness * turn_seconds(out)), 0)
        heading += (final - heading) * ease(clock[::-1], frames(slowness * turn_seconds(into)), 0)
        heading[0] = headings[0]
        heading = _soften(heading)
        if np.abs(np.diff(heading)).max() * FPS <= TURN_RATE:
            break
    return lead + SOFTENING // 2, heading
