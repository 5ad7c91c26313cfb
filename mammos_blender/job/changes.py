"""Who has to be played again after the cast has been edited, and keeping them in their places."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from operator import attrgetter

from ..cast.action_table import ACTIONS
from ..cast.types import Cast, Person, Step
from ..core.errors import PopulateError
from .locks import as_before, bound_steps
from .settings import Settings
from .shot_constraints import PersonTrace

Written = Sequence[tuple[int, int]]  # digests: of what all steps depend on, then of each step and of where it is
_PLACE = attrgetter("action", "at", "face", "object", "interaction", "activity", "greeting")


def as_written(cast: Cast, settings: Settings) -> dict[str, Written]:
    def digests(person: Person) -> Written:
        shared = cast.shot, cast.events, settings.seed, settings.idle_amount
        whole = _digest([replace(person, steps=(), locked=False), shared])
        return [(whole, whole), *((_digest(step), _digest(_PLACE(step))) for step in person.steps)]

    return {person.name: digests(person) for person in cast.people}


def _digest(value: object) -> int:
    return zlib.crc32(ascii(value).encode())


def with_unchanged_locked(cast: Cast, now: Mapping[str, Written], before: Mapping[str, Written]) -> Cast:
    """A change is passed on to whoever is met from that step on. Those who are locked already stay so."""
    since = {
        who: _first_change(now[person.name], before.get(person.name, ()))
        for who, person in enumerate(cast.people)
        if not (person.locked and person.name in before)
    }
    if not (since := {who: step for who, step in since.items() if step is not None}):
        raise PopulateError("No unlocked character has changed. After a change to the set, press Populate Scene.")
    bound, spreading = bound_steps(cast), True
    while spreading:
        reached = [
            members
            for members in (*cast.interactions().values(), *bound)
            if any(who in since and (step >= since[who] or members in bound) for who, step in members)
        ]
        more = [(who, step) for members in reached for who, step in members if not cast.people[who].locked]
        spreading = bool(more := [(who, step) for who, step in more if step < since.get(who, step + 1)])
        since |= dict(sorted(more, reverse=True))
    return replace(cast, people=tuple(replace(each, locked=who not in since) for who, each in enumerate(cast.people)))


def _first_change(now: Written, before: Written) -> int | None:
    differing = (number for number, (new, old) in enumerate(zip(now, before, strict=False)) if new[0] != old[0])
    first = next(differing, None if len(now) == len(before) else min(len(now), len(before)) - 1)
    return None if first is None else max(first - 1, 0)


def in_their_places(
    cast: Cast, now: Mapping[str, Written], before: Mapping[str, Written], traces: Mapping[str, PersonTrace]
) -> Cast:
    """With a pin on each plain stand and sit that would otherwise be placed anew for no reason."""

    def placed(person: Person) -> Person:
        old, new = ([place for _, place in each.get(person.name, ())] for each in (before, now))
        stays = traces[person.name].stays if person.name in traces else ()
        if old != new or len(stays) != len(person.steps):
            return person
        steps = (
            as_before(step, stay) if _is_free(step) else step for step, stay in zip(person.steps, stays, strict=True)
        )
        return replace(person, steps=tuple(steps))

    return replace(cast, people=tuple(map(placed, cast.people)))


def _is_free(step: Step) -> bool:
    return step.at is None and "clip" in ACTIONS[step.action].keys  # which only plain holds take
