"""What makes a cast's pushes, hazards and platforms playable in any scene."""

import math
from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches

from ..core.errors import PopulateError
from .events import PARTS, Events, Hazard, Push

MAX_PUSHES = 1000
MAX_OBJECTS = 100  # hazards and platforms together
RANGES = {"force": (0, 20_000), "seconds": (0.05, 5), "warning": (0, 5), "friction": (0.05, 2)}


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
    faults = [("Events", _out_of_range(events, "friction"))]
    faults += [(f"Push {n} (frame {push.frame})", _push_fault(push, people)) for n, push in enumerate(events.pushes, 1)]
    faults += [(f'Hazard "{hazard.object}"', _hazard_fault(hazard)) for hazard in events.hazards]
    for place, fault in faults:
        if fault:
            raise PopulateError(f"{place}: {fault}.")


def _push_fault(push: Push, people: Sequence[str]) -> str | None:
    if push.person is None and push.at is None:
        return 'it is aimed at nobody. Give "person" or "at"'
    if push.person is not None and push.person not in people:
        guess = "".join(f' Did you mean "{name}"?' for name in get_close_matches(push.person, people, 1))
        return f'the cast has nobody named "{push.person}".{guess} Name one of its people'
    if push.at is not None and not math.isfinite(math.hypot(*push.at)):
        return f"{list(push.at)} is not a place. Give x, y and z in the scene's coordinates"
    if not 0 < math.hypot(*push.direction) < math.inf:
        return f"{list(push.direction)} is no direction. Give three numbers, not all zero"
    return _out_of_range(push, "force") or _out_of_range(push, "seconds")


def _hazard_fault(hazard: Hazard) -> str | None:
    if not hazard.protect or not set(hazard.protect) <= set(PARTS):
        return f'"protect" is {list(hazard.protect)}. List some of {", ".join(PARTS)}'
    return _out_of_range(hazard, "warning")


def _out_of_range(holder: object, key: str) -> str | None:
    value, (low, high) = getattr(holder, key), RANGES[key]
    return None if low <= value <= high else f'"{key}" is {value:g}. Give a number from {low} to {high}'
