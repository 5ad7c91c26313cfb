"""Cutting the end off a story that the planner has found too long, as where people had to queue."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

from ..actions.directing import Holds
from ..cast.types import Cast, Step
from .floorplan import APART
from .timing import last_hold


def trimmed(cast: Cast, holds: Sequence[Holds], names: Collection[str], end: float) -> Cast:
    """Those named stay where they last arrive in time for that end. So do those who were to have their places."""
    stories = {who: person.steps for who, person in enumerate(cast.people) if person.name in names}
    kept = {who: _in_time(steps, holds[who], end) for who, steps in stories.items()}
    stopped = [who for who, steps in stories.items() if kept[who] < len(steps)]
    while stopped:
        who = stopped.pop()
        last, vacated = stories[who][kept[who] - 1], holds[who][kept[who] - 1][1]
        for other, steps in stories.items():
            later = (n for n in range(1, kept[other]) if holds[other][n][0] > vacated and _clash(last, steps[n]))
            if (number := next(later, None)) and (count := _whole(steps, number)) < kept[other]:
                kept[other] = count
                stopped.append(other)
    members = Counter(step.interaction for who, steps in stories.items() for step in steps[: kept[who]])
    people = list(cast.people)
    for who, steps in stories.items():
        own = [
            step if members[step.interaction] > 1 else replace(step, interaction=None) for step in steps[: kept[who]]
        ]
        if not own[-1].object:
            own[-1] = replace(own[-1], seconds=last_hold(own[-1]))
        people[who] = replace(people[who], steps=tuple(own))
    return replace(cast, people=tuple(people))


def _in_time(steps: Sequence[Step], holds: Holds, end: float) -> int:
    """How many of the steps can be done by then."""
    done = [
        until if step.object else since + last_hold(step) for step, (since, until) in zip(steps, holds, strict=True)
    ]
    return _whole(steps, max(sum(time <= end for time in done), 1))


def _whole(steps: Sequence[Step], count: int) -> int:
    """So many steps or fewer, with no errand left half done. A first errand is kept whole."""
    things = [step.object for step in steps] + [None]
    cuts = [number for number, (one, following) in enumerate(pairwise(things), 1) if one is None or one != following]
    return max((number for number in cuts if number <= count), default=cuts[0])


def _clash(one: Step, other: Step) -> bool:
    return math.dist(one.at, other.at) < APART[False] if one.at and other.at else one.object == other.object
