"""In what order people move, so that nobody is shut in or out by somebody who has settled.

One can always wait for a passer-by, so whether a story can be played depends only on who is at which stop when each
walk is planned. That is settled here, in rehearsals, where trying again is cheap.
"""

from dataclasses import dataclass
from itertools import pairwise

from ...core.numeric import FPS, frames
from .rehearsal import Company, Jam, Log, Rehearsal, Rule
from .stop_lists import Call, Rounds
from .unjamming import Lessons, Unjammer, can_rule, going_first

REHEARSALS = 30  # before giving up; each learns from all its jams
POLISHES = (5, 24)  # orders that are tried to shorten detours and waits, for the longest stories and for the shortest
POLISHED_MOVES = 600  # that decide between those
FEW = 12  # people; among more, rough times are too rough to tell a better order
HURRY = 0.3  # metres of walking that are as bad as a second on the whole story
IDLENESS = 0.1  # and as a second that one person waits
START_AND_STOP = frames(2.2)  # lost in a walk to turning, gathering speed and slowing
PAUSE = frames(2.0)  # of rough time between looks at the jams


@dataclass(frozen=True, eq=False)
class MoveOrder:
    rounds: Rounds  # with any stops for standing aside put in
    starts: dict[Call, int]  # about when each pose is reached
    log: Log


def find_order(company: Company) -> MoveOrder | Jam:
    """First come, first served; and where that jams, an order that does not."""
    for calls in company.rounds:
        for origin, call in pairwise(calls):
            if origin.stop is not call.stop and not company.open_ways.shortest(origin.stop, call.stop):
                return Jam(origin, call, ())
    lessons = Lessons()
    if isinstance(played := _rehearse(company, lessons, REHEARSALS), Jam):
        return played
    if len(company.rounds) <= FEW:
        played = _polish(company, played, lessons)
    return MoveOrder(tuple(played.progress.rounds), played.progress.starts, played.log)


def _rehearse(company: Company, lessons: Lessons, times: int) -> Rehearsal | Jam:
    """Until the story goes through without a new lesson. Where it cannot, the jam that began the trouble is given."""
    first: dict[int, Jam] = {}
    for _ in range(times):
        rehearsal = Rehearsal(company, lessons.rules)
        unjammer = Unjammer(rehearsal, lessons)
        for _ in rehearsal.play(PAUSE):
            if hopeless := unjammer.clear():
                return first.get(hopeless.call.who, hopeless)
        if not (spoilt := unjammer.spoilt):
            return rehearsal
        jam = first.setdefault(spoilt.call.who, spoilt)
    return jam


def _cost(rehearsal: Rehearsal) -> float:
    log = rehearsal.log
    return log.effort + (HURRY * max(rehearsal.progress.starts.values()) + IDLENESS * log.waited) / FPS


def _polish(company: Company, best: Rehearsal, lessons: Lessons) -> Rehearsal:
    """Spare people long waits and long ways round, wherever going sooner or later is better for all.

    Many rules are tried together, and half as many after each disappointment.
    """
    together = len(best.log.hindrances)
    for _ in range(min(max(POLISHED_MOVES // (len(best.log.movers) or 1), POLISHES[0]), POLISHES[1])):
        if not (rules := _ideas(best, lessons.tried, together)):
            break
        changed = lessons.extended(rules)
        outcome = _rehearse(company, changed, 2)
        if isinstance(outcome, Rehearsal) and _cost(outcome) < _cost(best):
            best, lessons = outcome, changed
        elif len(rules) > 1:
            together = len(rules) // 2
        else:
            lessons.tried.update(rules)
    return best


def _ideas(rehearsal: Rehearsal, tried: set[Rule], most: int) -> list[Rule]:
    """A new rule for each of the worst hindrances."""
    rules: dict[Rule, None] = {}
    for _, jam in sorted(rehearsal.log.hindrances, key=lambda each: -each[0]):
        if len(rules) == most:
            break
        ideas = [rule for rule in going_first(jam, rehearsal) + _going_after(jam, rehearsal) if rule not in tried]
        rules |= dict.fromkeys(ideas[:1])
    return list(rules)


def _going_after(jam: Jam, rehearsal: Rehearsal) -> list[Rule]:
    """For each blocker who was still there and leaves later, the rule that the walk be made once they have gone."""
    progress = rehearsal.progress
    onward = (after for each in jam.blockers for call, after in pairwise(progress.rounds[each.who]) if call is each)
    rules = [(call, jam.call) for call in onward if progress.turns[call] > progress.turns[jam.call]]
    return [rule for rule in rules if can_rule(rule, rehearsal)]
