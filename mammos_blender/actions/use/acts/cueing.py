"""When an act begins, which is known only once the walks have been timed."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ....core.numeric import frames
from ....plan.types import Plan
from .holding import Hold
from .types import Act, Mark

Wait = tuple[int, int, int]  # a person, one of their stays, and frames after it has begun
Timed = tuple[int, Act]  # with the frame at which it begins
Player = Callable[[Plan], Timed]

EARLY = frames(0.35)  # by which a hand sets out before the last step has landed
OVERRUN = frames(0.35)  # and is still coming back when the first one lifts
NO_TIME_TO_REST = frames(0.45)  # between two acts
IDLE = ("rest", "carry")


def on_arrival(who: int, index: int, act: Act, early: int, delay: int = 0, partner: Wait | None = None) -> Player:
    """An act that begins with a stay, or once the partner's has begun too."""

    def play(plan: Plan) -> tuple[int, Act]:
        starts = [plan.itineraries[each[0]].visits[each[1]].start for each in ((who, index), partner) if each]
        return max(max(starts) - early + delay, 0), act

    return play


def last_hold(acts: Sequence[Timed]) -> Hold | None:
    """What is in the hand once all are over."""
    return max(reversed(acts), key=lambda timed: timed[0] + timed[1].length)[1].hold if acts else None


def hand_marks(acts: Sequence[Timed], side: int, count: int) -> list[tuple[Mark, Timed]]:
    """In rising order, from the first frame to the last. Where two acts overlap, the hand goes straight on."""
    marks = [(Mark(min(acts[0][0], 0)), acts[0])]
    for start, act in acts:
        for mark in act.hands[side]:
            mark, last = replace(mark, frame=min(start + mark.frame, count - 1)), marks[-1][0]
            resting = mark.space not in IDLE and len(marks) > 1 and last.space in IDLE
            if resting and (mark.frame - last.frame < NO_TIME_TO_REST or start <= marks[-2][0].frame):
                marks.pop()
            if mark.frame > marks[-1][0].frame:
                marks.append((mark, (start, act)))
    if acts[0][0] < 0:  # the hand is already where it was going
        marks = [(mark, timed) for mark, timed in marks if mark.frame > 0] or marks[-1:]
        marks = [(replace(marks[0][0], frame=0), marks[0][1]), *(each for each in marks if each[0].frame > 0)]
    if marks[-1][0].frame < count - 1:
        marks.append((replace(marks[-1][0], frame=count - 1), marks[-1][1]))
    return marks
