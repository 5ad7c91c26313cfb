"""Small changes to a written cast, where the planner shows that a touch cannot be had."""

from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np

from ..cast.activity_table import ACTIVITIES
from ..cast.types import Cast, Person, Step
from ..core.errors import StepError
from ..core.numeric import FPS, direction, frames, length, unit
from ..plan.types import Itinerary, Plan
from .timing import last_hold

SIDE_BY_SIDE = (1.3, 0.55, 0.62)  # metres apart, the cosine from ahead, and the share of a walk that has to be so
SHORTEST = frames(3.0)
UNSEEN = frames(0.5)  # after the shot


def with_steps(cast: Cast, names: Collection[str], change: Callable[[Step], Step]) -> Cast:
    def changed(person: Person) -> Person:
        return replace(person, steps=tuple(map(change, person.steps))) if person.name in names else person

    return replace(cast, people=tuple(map(changed, cast.people)))


def without_table(cast: Cast, error: StepError) -> Cast | None:
    """Somebody who finds no room on a table after all looks at their phone."""
    activity = next(person for person in cast.people if person.name == error.person).steps[error.step].activity

    def otherwise(step: Step) -> Step:
        return replace(step, activity=None if step.interaction else "phone") if step.activity == activity else step

    return with_steps(cast, [error.person], otherwise) if activity and ACTIVITIES[activity].at_table else None


def without_stragglers(cast: Cast, plan: Plan, names: Collection[str]) -> Cast:
    """A party that would mostly walk in file, or one by one, is no party."""
    strolls = {stroll.interaction: stroll for stroll in plan.strolls}

    def holds(party: int) -> bool:
        if (stroll := strolls.get(party)) is None:
            return False
        one, *others = (plan.itineraries[who] for who in stroll.members)
        return any(_abreast(one, other, slice(stroll.start, stroll.end)) for other in others)

    broken = {party for party in cast.parties() if not holds(party)}
    return with_steps(cast, names, lambda step: replace(step, together=None) if step.together in broken else step)


def without_aftermath(cast: Cast, plan: Plan, names: Collection[str], end: int) -> Cast:
    """Without the steps that somebody is so late for that they would set off after the shot's `end`, a frame."""

    def cut(person: Person, way: Itinerary) -> Person:
        holds = {visit.number: visit for visit in way.visits if visit.shown}
        over = (
            number for number, step in enumerate(person.steps) if holds[number].end > end + UNSEEN and not step.object
        )
        last = next(over, len(person.steps) - 1)
        step, left = person.steps[last], round(max((end - holds[last].start) / FPS, last_hold(person.steps[last])), 1)
        shorter = step if step.object else replace(step, seconds=min(step.least_seconds, left))
        return replace(person, steps=(*person.steps[:last], shorter))

    people = (
        cut(*each) if each[0].name in names else each[0] for each in zip(cast.people, plan.itineraries, strict=True)
    )
    cast = replace(cast, people=tuple(people))
    talks, parties = (
        {key for key, members in each.items() if len(members) == 1} for each in (cast.interactions(), cast.parties())
    )

    def alone(step: Step) -> Step:
        step = replace(step, together=None) if step.together in parties else step
        return replace(step, interaction=None, greeting=None) if step.interaction in talks else step

    return with_steps(cast, names, alone)


def _abreast(one: Itinerary, other: Itinerary, span: slice) -> bool:
    speeds = [length(np.gradient(way.position, axis=0))[span] * FPS for way in (one, other)]
    walking, apart = np.minimum(*speeds) > 0.4, (other.position - one.position)[span]
    beside = np.abs((unit(apart) * direction(one.heading[span])).sum(-1)) < SIDE_BY_SIDE[1]
    near = length(apart) < SIDE_BY_SIDE[0]
    return bool(walking.sum() > SHORTEST and beside[walking].mean() > SIDE_BY_SIDE[2] and near[walking].mean() > 0.8)
