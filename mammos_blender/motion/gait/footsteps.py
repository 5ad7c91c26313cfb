"""Laying footprints along a planned track: the paper's key frames with alternating stable feet.

One rule serves walking, starting, stopping, sidling and turning on the spot. Feet land in turn at a cadence that suits
the speed, each where the track will be when the body passes over it. The prints are then nudged until no two cross.
On stairs the cadence is stretched or squeezed so that the body passes over each tread on a whole step.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np
from scipy.ndimage import maximum_filter1d

from ...body.kinematics import forward
from ...body.rotations import between, heading_of, rotate, to_vector
from ...body.skeleton import BODY_JOINTS, Body, pair
from ...core.compiled import Floats2, Ints1, kernel
from ...core.numeric import FPS, UP, Bools, Floats, Ints, direction, ease, frames, length, runs, unit, wrap
from ...plan.types import Anchor, Itinerary
from ...scene.floor.underfoot import plane_under
from ...scene.types import Field
from ..curves import smooth
from .approaches import Tight
from .bowing import bows_round_legs
from .contacts import Footprints, GroundProfile
from .features import leg_scale
from .stair_gait import over_ground
from .treads import SHOE_HALF_WIDTH, TreadPlaces, find_holds, on_treads

WALK_RATIO = (0.65, 1.25), (0.432, 0.392)  # m/s, and metres of step for each step a second: nearly constant
_STRIDING = np.linspace(0.65, 1.95, 14)  # m/s; any slower, one is shuffling or turning, in quick short steps
_STRIDING_SECONDS = np.sqrt(np.interp(_STRIDING, *WALK_RATIO) / _STRIDING)
# m/s, and seconds a step, for legs of scale 1.
STEP_SECONDS = np.append((0.0, 0.35), _STRIDING), np.append((0.53, 0.67), _STRIDING_SECONDS)
TIGHT_STEP = 0.46  # seconds, between chairs
STAIR_STEP, STAIR_RISE = 0.61, 0.12  # seconds at the most, within a second of going up or down by so many m/s
GIVE = (0.4, 0.7), (1.0, 0.1)  # m/s, and how readily a step at that speed is hurried or drawn out
SWING = 0.82  # of a step's time
LONGEST_SWING = 0.56 * FPS
OVERHEAD = 0.6  # steps after a foot lands until the middle of the two feet passes it
BREAKING_INTO_A_RUN = 1.5, 2.2  # m/s
RUNNING_STEP = (2.0, 3.5), (0.385, 0.35)  # m/s, and seconds
RUNNING_SWING, RUNNING_OVERHEAD = 1.38, 0.33  # a swing that outlasts a step leaves both feet in the air
LAST_LANDING = 0.08 * FPS  # before the track comes to rest
SLOWEST_TREAD = 1.6  # natural steps; a walker who lingers longer on a tread puts both feet on it
PAUSE = frames(0.5)  # a shorter halt is stepped through
TOE_OUT = np.radians(6)
STANDING_WIDTH, WALKING_WIDTH = 0.2, 0.125  # metres between the ankles
SPLAY = np.radians((-8, 75))  # the least and most angle between two feet on the ground
SHOE_HEIGHT, SHOE_ROOM = 0.06, 0.015  # metres
SHIN_HEIGHT, SHIN_ROOM = 0.25, 0.05  # metres
SHOE_SHIFTS = np.multiply.outer((0, 0.01, 0.02, 0.04, 0.07, 0.1, 0.14), direction(np.arange(12) * np.pi / 6)).reshape(
    -1, 3
)
GROUND_NEAR = 0.08  # metres over and under a print within which its ground is looked for
LEAST_SLOPE = 0.01  # metres in each metre
SIDE = np.array([1.0, -1.0])  # left, right


@dataclass(frozen=True, eq=False)
class _Going:
    track: Floats  # (T, 4) x, y, z, heading
    period: Floats  # (T,) frames that a step takes
    running: Floats  # (T,)


@dataclass(frozen=True, eq=False)
class _Steps:
    """One unbroken run of steps. The first two places are where the feet stood before it."""

    sides: Ints  # (N + 2,) 0 left, 1 right, alternating
    places: Floats  # (N + 2, 4) x, y, z, heading
    plant: Floats  # (N,) frames
    lift: Floats  # (N,) when that foot left its previous place
    held: Ints  # (H,) the place that serves each of the walk's holds


def _stance_at(anchor: Anchor, body: Body, heading: float) -> Floats:
    """(2, 4): the places of the feet in an anchor's pose, with headings unwrapped to lie near `heading`."""
    joints = forward(body.rest[:BODY_JOINTS], anchor.grounded)
    soles = joints.orientations[pair("ankle")]
    ground = joints.positions[pair("ankle")] - rotate(soles, body.rest[pair("ankle"), 2:] * UP)
    return np.column_stack([ground, heading + wrap(heading_of(soles) - heading)])


def _beside(track: Floats, sides: Ints, width: Floats | float) -> Floats:
    """Places to the left or right of track samples (N, 4)."""
    aside = direction(track[:, 3] + np.pi / 2) * (SIDE[sides] * width / 2)[:, None]
    return track + np.column_stack([aside, SIDE[sides] * TOE_OUT])


@kernel
def _uncross(wished: Floats2, sides: Ints1, heel: float) -> Floats:
    """Nudge all but the first two and last two places until each pair of feet could really stand so."""
    places = wished.copy()
    for _ in range(16):
        before = places.copy()
        for i in range(1, len(places)):
            sign, turn = SIDE[sides[i]], before[i, 3] - before[i - 1, 3]
            x, y, middle = before[i, 0] - before[i - 1, 0], before[i, 1] - before[i - 1, 1], before[i, 3] - turn / 2
            along, left = x * np.cos(middle) + y * np.sin(middle), y * np.cos(middle) - x * np.sin(middle)
            abreast = min(max((0.4 - abs(along)) / 0.2, 0.0), 1.0)
            need = WALKING_WIDTH + (0.03 + heel * abs(np.sin(turn / 2))) * abreast**2 * (3 - 2 * abreast)
            lack, twist = max(need - sign * left, 0.0), min(max(sign * turn, SPLAY[0]), SPLAY[1]) - sign * turn
            for foot, share in ((i, 0.4 * sign), (i - 1, -0.4 * sign)):
                if 2 <= foot < len(places) - 2:
                    places[foot, 0] -= share * lack * np.sin(middle)
                    places[foot, 1] += share * lack * np.cos(middle)
                    places[foot, 3] += share * twist
    return places


def _schedules(holds: Floats, next_tread: Bools, total: float) -> Iterator[tuple[Floats, Floats]]:
    """Ways to fit whole steps to a walk of `total` natural ones, so that the body is over a print at each hold.

    Each is the natural phase at some step numbers. The last but one of those is the count of steps.
    """
    numbers, phases = [0.0], [0.0]
    for hold, single in zip(holds, next_tread, strict=True):
        ahead = hold - phases[-1] - (OVERHEAD if len(numbers) == 1 else 0)
        steps = 1 if single and ahead < SLOWEST_TREAD else max(round(ahead + 0.1), 1)
        numbers.append(np.floor(numbers[-1]) + OVERHEAD + steps)
        phases.append(hold)
    done, left = int(numbers[-1]), int(total - phases[-1] + numbers[-1] % 1)
    for count in sorted({done + max(2, left + more) for more in (0, 1)}):
        step = (total - phases[-1]) / (count - numbers[-1])
        yield np.array([*numbers, count, count + 1]), np.array([*phases, total, total + step])


def running_share(itinerary: Itinerary) -> Floats:
    """(T,) 0 at a walk, and 1 at a run."""
    speed = length(np.gradient(itinerary.position[:, :2], axis=0)) * FPS
    return smooth(ease(speed, *BREAKING_INTO_A_RUN) * itinerary.running, 0.1)


def _step_frames(track: Floats, body: Body, tight: Sequence[Tight], running: Floats) -> Floats:
    """(T,) how long a step takes. Only going forwards or backwards lengthens it."""
    ahead = np.abs((np.gradient(track[:, :3], axis=0) * direction(track[:, 3])).sum(-1)) * FPS
    pendulum = np.sqrt(leg_scale(body.rest))
    seconds = np.interp(ahead / pendulum, *STEP_SECONDS)
    seconds += running * (np.interp(ahead / pendulum, *RUNNING_STEP) - seconds)
    by_stairs = maximum_filter1d(np.abs(np.gradient(track[:, 2])) * FPS > STAIR_RISE, frames(2.0))
    seconds = np.where(by_stairs, np.minimum(seconds, STAIR_STEP), seconds) * body.gait.step_time
    for each in tight:
        seconds[each.holds(np.arange(len(track), dtype=float))] = TIGHT_STEP
    return seconds * pendulum * FPS


def _steps(
    going: _Going, start: int, end: int, stances: tuple[Floats, Floats], body: Body, holds: TreadPlaces
) -> _Steps:
    """Steps that carry the feet from one stance to another while the track moves, between those frames."""
    track, period = going.track, going.period
    (before, after), now, span = stances, np.arange(len(track)), np.arange(start, end + 1)
    speed, rate = length(np.gradient(track[:, :2], axis=0)) * FPS, 1 / np.interp(span, now, period)
    phase = np.cumsum(rate) - rate[0]
    total = float(np.interp(end - LAST_LANDING, span, phase))
    # Steps are fitted to the distance in setting off, turning and stopping, and hardly at all in full stride.
    give = np.cumsum(rate * np.interp(np.interp(span, now, speed), *GIVE))
    give = (give - give[0]) / np.interp(total, phase, give - give[0])

    def attempt(schedule: tuple[Floats, Floats], first: int) -> tuple[float, _Steps]:
        count = int(schedule[0][-2])
        numbers, sides = np.arange(count + 1.0), (first + np.arange(count + 2)) % 2
        numbers[1:-1] += body.gait.limp * SIDE[sides[2:-1]] / 2
        fitted = phase if len(holds.frame) else (phase + (count - total) * give) * total / count
        landings = np.interp(np.interp(numbers, *schedule), fitted, span)
        running = np.interp(landings[1:], now, going.running)
        lags = OVERHEAD + running * (RUNNING_OVERHEAD - OVERHEAD)
        overhead = np.interp(np.interp(numbers[1:] + lags, *schedule), fitted, span)
        held = schedule[0][1:-2].astype(int) + 1
        overhead[held - 2] = holds.frame
        samples = np.column_stack([np.interp(overhead, now, column) for column in track.T])
        widths = STANDING_WIDTH, WALKING_WIDTH * body.gait.width
        width = np.interp(np.interp(overhead, now, speed), (0.1, 0.9), widths)
        ideal = np.concatenate([before[sides[:2]], _beside(samples, sides[2:], width)])
        wished = ideal.copy()
        wished[-2:] = after[sides[-2:]]
        places = _uncross(wished, sides, body.heel)
        splay = SIDE[sides[1:]] * np.diff(places[:, 3])
        awkward = (((places - ideal) * [1, 1, 0, 0.15]) ** 2).sum()
        awkward += 0.2 * ((np.clip(splay, *SPLAY) - splay) ** 2).sum()
        swing = np.minimum((SWING + running * (RUNNING_SWING - SWING)) * np.diff(landings), LONGEST_SWING)
        haste = np.log(schedule[1][-1] - total) ** 2
        return awkward + 2.5 * haste, _Steps(sides, places, landings[1:], landings[1:] - swing, held)

    schedules = _schedules(np.interp(holds.frame, span, phase), holds.next_tread, total)
    return min((attempt(*choice) for choice in product(schedules, (0, 1))), key=lambda each: each[0])[1]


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


def _overhang(places: Floats, body: Body, field: Field) -> Floats:
    """(...,) metres by which the outline of a shoe at each place (..., 4) is in a wall or in furniture."""
    ahead, left = direction(places[..., 3:]), direction(places[..., 3:] + np.pi / 2)
    along = np.array([body.toe, 0.8 * body.toe, 0.8 * body.toe, 0, 0, -body.heel])
    across = np.array([0, 1, -1, 1, -1, 0])
    outline = along[:, None] * ahead + SHOE_HALF_WIDTH * across[:, None] * left
    outline += SHOE_ROOM * unit(outline)
    ankle = places[..., None, :3] + SHOE_HEIGHT * UP
    return np.maximum(length(outline) - field.cast(ankle, ankle + outline), 0).max(-1)


def _off_scenery(places: Floats, body: Body, field: Field) -> Floats:
    """Each shoe moved as little as frees it, and never so that the shin meets what overhangs the floor."""
    places, caught = places.copy(), np.flatnonzero(_overhang(places, body, field) > 0)
    if len(caught):
        trials = places[caught, None] + np.pad(SHOE_SHIFTS, ((0, 0), (0, 1)))
        shins = places[caught, None, :3] + np.array([SHOE_HEIGHT, SHIN_HEIGHT])[:, None, None, None] * UP
        barred = np.isfinite(field.cast(shins, shins + SHOE_SHIFTS + SHIN_ROOM * unit(SHOE_SHIFTS))).any(0)
        costs = length(SHOE_SHIFTS) + 3 * _overhang(trials, body, field) + barred
        places[caught] = trials[np.arange(len(caught)), costs.argmin(1)]
    return places


def _on_ground(places: Floats, body: Body, field: Field) -> Floats:
    """(N, 4) each ankle's ground and each shoe's tilt: on a slope, or level on a rug's edge or a threshold."""
    ahead = direction(places[:, 3])
    rise, normals = plane_under(field, places[:, :3], ahead, body.heel, body.toe)
    sloping = length(normals[:, :2]) > LEAST_SLOPE
    sole = places[:, None, :3] + np.linspace(-body.heel, 0.6 * body.toe, 3)[:, None] * ahead[:, None]
    highest = (GROUND_NEAR - field.cast(sole + GROUND_NEAR * UP, sole - GROUND_NEAR * UP)).max(1)
    height = places[:, 2] + np.where(sloping, rise, np.where(np.isfinite(highest), highest, 0))
    return np.column_stack([height, to_vector(between(UP, normals)) * sloping[:, None]])


@dataclass(frozen=True, eq=False)
class _Underfoot:
    """The scenery as it is when each foot lands."""

    body: Body
    field: Field
    tight: Sequence[Tight]

    def __call__(self, fit: Callable[[Floats, Body, Field], Floats], places: Floats, plants: Floats) -> Floats:
        fitted = fit(places, self.body, self.field)
        for each in self.tight:
            if (within := each.holds(plants)).any():
                fitted[within] = fit(places[within], self.body, each.ground)
        return fitted


def _in_scene(steps: _Steps, holds: TreadPlaces, underfoot: _Underfoot) -> Floats:
    """The places fitted to the scenery, but for the stances at each end, which are given."""
    places, free = steps.places.copy(), np.arange(2, len(steps.places) - 2)
    stairs = np.union1d(free[holds.near(places[free])], steps.held)
    level, body = np.setdiff1d(free, stairs), underfoot.body
    plants = steps.plant[level - 2]
    places[stairs, 2] = holds.height_at(places[stairs])
    places[steps.held, 2] = holds.height
    places[level] = underfoot(_off_scenery, places[level], plants)
    places = _uncross(places, steps.sides, body.heel)
    places[level] = underfoot(_off_scenery, places[level], plants)
    places[level, 2] = underfoot(_on_ground, places[level], plants)[:, 0]
    places[stairs] = on_treads(places[stairs], SIDE[steps.sides[stairs]], body, underfoot.field)
    return places


def lay_footsteps(
    itinerary: Itinerary, body: Body, field: Field, tight: Sequence[Tight] = ()
) -> tuple[Footprints, Footprints]:
    track = np.column_stack([itinerary.position, itinerary.heading])
    running, underfoot = running_share(itinerary), _Underfoot(body, field, tight)
    going = _Going(track, _step_frames(track, body, tight, running), running)
    stance = _stance_at(itinerary.visits[0].anchor, body, track[0, 3])
    places, plants, lifts = [[foot] for foot in stance], [[-np.inf], [-np.inf]], (list[float](), list[float]())
    risers = [np.zeros((0, 3))]
    for left, coming in pairwise(itinerary.visits):
        if left.anchor is coming.anchor:
            continue
        moves = _moves(track, left.leave, coming.arrive)
        for start, end in moves:
            if end == moves[-1][1]:
                after = _stance_at(coming.anchor, body, track[coming.arrive, 3])
            else:
                after = _beside(track[[end, end]], np.arange(2), STANDING_WIDTH)
            holds = find_holds(track, start, end, body, field)
            risers.append(holds.risers)
            steps = _steps(going, start, end, (stance, after), body, holds)
            grounded = _in_scene(steps, holds, underfoot)[2:]
            for side, place, plant, lift in zip(steps.sides[2:], grounded, steps.plant, steps.lift, strict=True):
                places[side].append(place)
                plants[side].append(plant)
                lifts[side].append(lift)
            stance = after

    def prints(side: int) -> Footprints:
        both = np.array(places[side])
        ground = underfoot(_on_ground, both, np.array(plants[side]))
        tilt = ground[:, 1:]
        both[:, 2] = np.where(tilt.any(1), ground[:, 0], both[:, 2])
        times = np.array(plants[side]), np.array([*lifts[side], np.inf])
        humps, swings = over_ground(both, tilt, np.concatenate(risers), body, field)
        bows = bows_round_legs(both[:, :3], *times, track[:, :3], tight)
        return Footprints(both[:, :3], both[:, 3], *times, GroundProfile(tilt, humps, swings, bows))

    return prints(0), prints(1)
