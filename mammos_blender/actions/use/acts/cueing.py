"""When an act begins, which is known only once the walks have been timed."""

from collections.abc import Callable

from ....core.numeric import frames
from ....plan.types import Plan
from .types import Act

Wait = tuple[int, int, int]  # a person, one of their stays, and frames after it has begun
Timed = tuple[int, Act]  # with the frame at which it begins
Player = Callable[[Plan], Timed]

EARLY = frames(0.35)  # by which a hand sets out before the last step has landed
OVERRUN = frames(0.35)  # and is still coming back when the first one lifts


def on_arrival(who: int, index: int, act: Act, early: int, delay: int = 0, partner: Wait | None = None) -> Player:
    """An act that begins with a stay, or once the partner's has begun too."""

    def play(plan: Plan) -> tuple[int, Act]:
        starts = [plan.itineraries[each[0]].visits[each[1]].start for each in ((who, index), partner) if each]
        return max(max(starts) - early + delay, 0), act

    return play
