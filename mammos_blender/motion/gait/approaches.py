"""Joining a walk to the steps by which a routine takes its seat, so that the feet never stop in between."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.numeric import Bools, Floats
from ...plan.types import SIT_DOWN, STAND_UP, Itinerary
from ...scene.types import Field


@dataclass(frozen=True, eq=False)
class Tight:
    """Frames in which one steps among furniture that may have been moved."""

    first: float
    last: float
    ground: Field

    def holds(self, moments: Floats) -> Bools:
        return (self.first <= moments) & (moments <= self.last)


def carried_on(way: Itinerary) -> tuple[Itinerary, list[Tight]]:
    """With each approach added to the track, and its landing in the place of the anchor."""
    track, now = np.column_stack([way.position, way.heading]), np.arange(len(way.heading))
    visits, tight = [], []
    for halt in way.halts:
        approach = halt.anchor.routine.approach if halt.anchor.routine else None
        if approach is None:
            visits.append(halt)
            continue
        steps, (first, last) = len(approach.track) - 1, approach.span(halt)
        clock = np.clip(np.minimum(now - first, last - now), 0, steps).astype(int)
        track += approach.track[clock] - approach.track[0]
        seated = first + approach.sitting_down + SIT_DOWN, last - approach.sitting_down - STAND_UP
        moments = first + steps, *seated, last - steps
        arrive, start, end, leave = np.clip(moments, 0, now[-1]).astype(int).tolist()
        landing = replace(approach.landing)  # a copy, since coming back to a seat is not staying on it
        visits.append(replace(halt, anchor=landing, arrive=arrive, start=start, end=end, leave=leave))
        tight.append(Tight(first, last, approach.ground))
    return replace(way, visits=tuple(visits), position=track[:, :3], heading=track[:, 3]), tight
