"""Timing a companion's walk, which could be quicker, so that they keep level with somebody and bump into nobody."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...core.numeric import Bools, Floats, Ints, direction, frames, length
from ..floor.traffic import UPRIGHT, Discs, clashes, join
from .lanes import metres_along
from .pacing import Track
from .walks import Walk

GEARS = 5  # speeds above standing still, of which the highest is the walk's own
ROOM = np.array([0.95, 0.7])  # metres between companions: one behind the other, and side by side
BRUSHING = 0.12  # metres by which companions come nearer to each other's seats than strangers do
STRAGGLING = frames(12.0)  # by which one may arrive after the others, at the most
OUT_OF_STEP = 3.0  # metres, beyond which it is no worse
CREEPING, ON_THE_WAY = 0.25, 0.02  # the cost of a frame below half speed, and of any, against a square metre
EVENING = frames(0.3)  # over which changes of speed are spread


def _at(walk: Walk, clock: Ints) -> tuple[Floats, Floats]:
    assert walk.track
    now = np.clip(clock - walk.leave, 0, len(walk.track.heading) - 1)
    return walk.track.position[now], walk.track.heading[now]


def _too_near(points: Floats, other: Walk, clock: Ints) -> Bools:
    """(T, P) while the other is on their feet."""
    position, heading = _at(other, clock)
    lines, ahead = points - position[:, None], direction(heading)[:, None]
    along, across = (lines * ahead).sum(-1), lines[..., 0] * ahead[..., 1] - lines[..., 1] * ahead[..., 0]
    striding = np.minimum(length(_at(other, clock + 4)[0] - _at(other, clock - 4)[0]) / 0.15, 1)[:, None]
    near = np.hypot(along / (ROOM[1] + striding * (ROOM[0] - ROOM[1])), across / ROOM[1]) < 1
    near &= (np.abs(lines[..., 2]) < 1.5) & ((clock >= other.leave) & (clock <= other.arrive))[:, None]
    settled = other.call.stop.held.during(other.start, np.inf)
    for around in (other.origin.stop.held.during(-np.inf, other.end), *other.taken()[::2], settled):
        if len(around.radii):
            meanwhile = (clock >= around.first[0]) & (clock <= around.last[0])
            near |= meanwhile[:, None] & (around.gap(points, UPRIGHT - BRUSHING) < 0)
    return near


def _barred(move: Discs, others: Sequence[Walk], clock: Ints) -> Bools:
    """(T,) when a move, timed from zero, cannot begin."""
    spans = clashes(move, join([each for other in others for each in other.taken()]).grown(-BRUSHING))
    return ((clock[:, None] >= spans[:, 0]) & (clock[:, None] <= spans[:, 1])).any(1)


def _first_trodden(place: Discs, others: Sequence[Walk]) -> float:
    """The frame in which one of the others comes through."""
    walking = join([other.taken()[1] for other in others])
    return float(walking.first[place.gap(walking.centres, UPRIGHT - BRUSHING) < 0].min(initial=np.inf))


def in_step(walk: Walk, others: Sequence[Walk], spine: Floats, behind: float) -> Walk | None:
    """No sooner than `walk`, and so many metres behind the first of the others. None if they are in its way."""
    assert walk.track
    own = np.column_stack([walk.track.position, walk.track.heading])
    marks = np.arange(GEARS * (len(own) - 1) + 1)
    clock = np.arange(walk.leave, max(walk.arrive, *(other.arrive for other in others)) + STRAGGLING)
    aim = metres_along(spine, _at(others[0], clock)[0]) - behind
    gone = np.interp(marks / GEARS, np.arange(len(own)), metres_along(spine, own[:, :3]))
    costs = np.minimum(np.abs(gone - aim[:, None]), OUT_OF_STEP) ** 2 * (clock <= others[0].arrive)[:, None]
    near = np.any([_too_near(own[:, :3], other, clock) for other in others], 0)[:, np.rint(marks / GEARS).astype(int)]
    costs[:, 1:-1] += np.where(near[:, 1:-1], np.inf, ON_THE_WAY)
    start, goal = walk.origin.stop, walk.call.stop
    if (trodden := _first_trodden(start.held, others)) <= walk.leave:
        return None
    costs[clock >= trodden, 0] = np.inf
    unrisen = _barred(start.swept.during(-start.leaving, 0), others, clock) & bool(start.leaving)
    unsettled = _barred(join([goal.swept.during(0, goal.settling), goal.held]), others, clock)
    if (path := _cheapest(costs, unrisen, unsettled)) is None:
        return None
    smoothed = gaussian_filter1d(np.pad(path / GEARS, 3 * EVENING, "edge"), EVENING)[3 * EVENING : -3 * EVENING]
    first, last = int(np.flatnonzero(path == 0)[-1]), int((path == marks[-1]).argmax())
    smoothed = smoothed[first : last + 1]  # the walk's own ends are soft, so they are left as the search has them
    smoothed -= np.interp(np.arange(len(smoothed)), [0, len(smoothed) - 1], smoothed[[0, -1]] - [0, len(own) - 1])
    track = np.column_stack([np.interp(smoothed, np.arange(len(own)), column) for column in own.T])
    return replace(walk, end=walk.end + first, track=Track(track[:, :3], track[:, 3]))


def _cheapest(costs: Floats, unrisen: Bools, unsettled: Bools) -> Ints | None:
    """For costs (T, M), the mark in each frame: from the first to the last, never back, and by GEARS at the most."""
    total, gears = np.full(costs.shape[1], np.inf), np.zeros(costs.shape, np.int8)
    total[0] = 0.0
    for now in range(1, len(costs)):
        options = np.full((GEARS + 1, len(total)), np.inf)
        for gear in range(GEARS + 1):
            options[gear, gear:] = total[: len(total) - gear] + CREEPING * (gear < GEARS / 2)
            if gear and unrisen[now - 1]:
                options[gear, gear] = np.inf
        options[0, [0, -1]] = total[[0, -1]]
        if unsettled[now]:
            options[1:, -1] = np.inf
        gears[now], total = options.argmin(0), options.min(0) + costs[now]
    if np.isinf(total[-1]):
        return None
    path = [len(total) - 1]
    for gear in gears[:0:-1]:
        path.append(path[-1] - int(gear[path[-1]]))
    return np.array(path[::-1])
