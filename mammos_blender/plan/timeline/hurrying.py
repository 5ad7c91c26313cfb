"""Who has to hurry for a deadline."""

from collections.abc import Callable
from itertools import pairwise

from ...core.numeric import frames
from ..routes.walks import Walk
from .ordering import MoveOrder
from .rehearsal import Jam
from .stop_lists import Call, Progress, Rounds

HASTES = (1.0, 1.12, 1.25)  # times their pace, tried in turn by those who are late
SPARE = (frames(6.0), frames(3.0), 0)  # time in hand under which somebody in a long story takes up each of those
WORTH_HASTE = 3  # frames; a haste that gains less shows that something else holds people up
LONG_STORY = 60  # moves, from which a story is too dear to play again and again

Haste = Callable[[Call, int], float | None]  # for the walk to a call that may begin at a frame; None at leisure
Play = Callable[[Haste], list[Walk] | Jam]


def lateness(walks: list[Walk]) -> float:
    return sum(walk.late for walk in walks)


def in_time(play: Play, order: MoveOrder, wished_end: int | None) -> list[Walk] | Jam:
    """At leisure if that is in time. Otherwise the walks that lead to a late one are hurried, as little as will do.

    In a long story people watch the clock as they go, and it is played again only for a step's own deadline.
    """
    long, hastes, latest = len(order.log.movers) > LONG_STORY, dict[Call, float](), _latest_departures(order)

    def chosen(call: Call, frame: int) -> float | None:
        needed = (haste for haste, spare in zip(HASTES, SPARE, strict=True) if long and latest[call] - frame < spare)
        return hastes.get(call) or max(needed, default=None)

    def matters(walk: Walk) -> bool:
        return bool(walk.late) and not (long and walk.call.times.due + walk.call.times.hold == wished_end)

    best = play(chosen)
    for haste in HASTES[-1:] if long else HASTES:
        if isinstance(best, Jam) or not (late := [walk.call for walk in best if matters(walk)]):
            break
        hastes |= dict.fromkeys(_leading_to(late, order.rounds), haste)
        walks = play(chosen)
        gain = 0 if isinstance(walks, Jam) else lateness(best) - lateness(walks)
        best = walks if gain > 0 else best
        if haste > 1 and gain < WORTH_HASTE:
            break
    return best


def _latest_departures(order: MoveOrder) -> dict[Call, float]:
    """About when each walk has to begin for every deadline that waits on it to be met, if nothing holds it up."""
    progress, latest = Progress(order.rounds), dict[Call, float]()
    onward = {call: after for calls in order.rounds for call, after in pairwise(calls)}
    for call in reversed(order.starts):
        partings = [latest[onward[member]] for member in progress.party(call) if onward.get(member) in latest]
        due = min([call.times.due, *(parting - call.times.hold for parting in partings)])
        latest[call] = due - order.log.durations.get(call, 0)
    return latest


def _leading_to(late: list[Call], rounds: Rounds) -> set[Call]:
    """Those calls and all that they wait for, as far back as an appointment, which would swallow any time gained."""
    progress, before = Progress(rounds), {call: origin for calls in rounds for origin, call in pairwise(calls)}
    found: set[Call] = set()
    while late:
        if (call := late.pop()) not in found and call in before:
            found.add(call)
            late += [] if before[call].times.until else progress.party(before[call])
    return found
