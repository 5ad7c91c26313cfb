"""What makes a cast's pushes, hazards and platforms playable in any scene."""

from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches

from ..core.errors import PopulateError
from .events import PARTS, Events, Hazard, Push
from .schema import value_fault

MAX_PUSHES = 1000
MAX_OBJECTS = 100  # hazards and platforms together


def check_events(events: Events, people: Sequence[str]) -> None:
    """Raise PopulateError for the first fault."""
    objects = [*(hazard.object for hazard in events.hazards), *events.platforms]
    for kind, count, limit in (
        ("pushes", len(events.pushes), MAX_PUSHES),
        ("hazards and platforms", len(objects), MAX_OBJECTS),
    ):
        if count > limit:
            raise PopulateError(f"The cast has {count} {kind}, and the limit is {limit}. Remove some.")
    if twice := [name for name, count in Counter(objects).items() if count > 1]:
        raise PopulateError(f'"{twice[0]}" is named twice among the hazards and platforms. Remove one.')
    faults = [("Events", value_fault(events))]
    faults += [(f"Push {n} (frame {push.frame})", _push_fault(push, people)) for n, push in enumerate(events.pushes, 1)]
    faults += [(f'Hazard "{hazard.object}"', _hazard_fault(hazard)) for hazard in events.hazards]
    for place, fault in faults:
        if fault:
            raise PopulateError(f"{place}: {'. '.join(fault)}.")


def _push_fault(push: Push, people: Sequence[str]) -> tuple[str, str] | None:
    if push.person is None and push.at is None:
        return "it is aimed at nobody", 'Give "person" or "at"'
    if push.person is not None and push.person not in people:
        guess = "".join(f'Did you mean "{name}"? ' for name in get_close_matches(push.person, people, 1))
        return f'the cast has nobody named "{push.person}"', f"{guess}Name one of its people"
    aimless = f"{push.direction} is no direction", "Give three numbers, not all zero"
    return value_fault(push) or (None if any(push.direction) else aimless)


def _hazard_fault(hazard: Hazard) -> tuple[str, str] | None:
    return value_fault(hazard) if hazard.protect else ('"protect" is empty', f"List some of {', '.join(PARTS)}")
