"""Somebody whose hands are busy with a seat looks at that, and not at their partners."""

from dataclasses import replace

import numpy as np

from ...core.numeric import ease, frames
from ...plan.types import Itinerary
from ..gait.completion import stays
from .attention import Attention, View

NEARLY_SETTLED = frames(0.8)  # before a hold and after it, in which one can already, or still, look round
LOOKING_AWAY = frames(0.4)


def look_at_seat(attention: Attention, way: Itinerary, view: View) -> Attention:
    """While a routine takes a seat or leaves it. A look over the shoulder would pull the hand off the chair."""
    now, busy = np.arange(len(way.heading)), np.zeros(len(way.heading))
    for visit in stays(way):
        if visit.anchor.routine and visit.anchor.action == "sit":
            for first, last in (
                (visit.arrive, visit.start - NEARLY_SETTLED),
                (visit.end + NEARLY_SETTLED, visit.leave),
            ):
                if first < last:
                    busy += ease(now, first - LOOKING_AWAY, first) * ease(now, last + LOOKING_AWAY, last)
    return replace(attention, look=attention.look + np.minimum(busy, 1)[:, None] * (view.head - attention.look))
