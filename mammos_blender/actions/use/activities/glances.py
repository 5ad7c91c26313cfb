"""When somebody who reads, types or scrolls has their eyes on it."""

from dataclasses import replace

import numpy as np

from ....core.numeric import Bools, frames, runs
from ....plan.types import Itinerary
from ..acts.cueing import Timed
from ..acts.types import Act

# Seconds spent looking down, and then up.
ALONE = ((8.0, 20.0), (1.2, 2.5))
IN_COMPANY = ((3.0, 7.0), (1.5, 4.0))
WALKING = ((2.0, 4.0), (1.2, 2.5))
TURNING_TO, TURNING_FROM = frames(0.9), frames(0.5)  # between a spell's edges and its looks


def glances(start: int, act: Act, way: Itinerary, speaking: Bools, rng: np.random.Generator) -> list[Timed]:
    """An act's looks as acts of their own, with time between them for partners, the room and the way ahead."""
    if not act.looks:
        return []
    times = start + np.array([look.frame for look in act.looks])
    down = _looking_down(way, int(times[0]), int(times[-1]), rng) & ~speaking
    spells = []
    for first, last in runs(down):
        first = times[0] if first <= max(times[0], 0) else first + TURNING_TO
        last = times[-1] if last > min(times[-1], len(down) - 1) else last - TURNING_FROM
        if first < last:
            moments = [first, *times[(first < times) & (times < last)], last]
            looks = [replace(act.looks[np.searchsorted(times, now)], frame=int(now - first)) for now in moments]
            spells.append((int(first), Act(int(last - first), ([], []), looks=looks, hold=act.hold)))
    return spells


def _looking_down(way: Itinerary, first: int, last: int, rng: np.random.Generator) -> Bools:
    down, habits = np.zeros(len(way.heading), bool), np.full(len(way.heading), 2)
    for visit in way.visits:
        habits[visit.start : visit.end + 1] = bool(visit.step and visit.step.interaction)
    now = max(first, 0)
    while now < min(last, len(down)):
        looking, away = (frames(rng.uniform(*span)) for span in (ALONE, IN_COMPANY, WALKING)[habits[now]])
        down[now : min(now + looking, last + 1)] = True
        now += looking + away
    for visit in way.visits:
        down[visit.arrive : visit.start] = down[visit.end + 1 : visit.leave] = False
    return down
