"""Behaviours as JSON, on an object or in a file. The types say what is valid, so that the two cannot differ."""

from collections import Counter

import numpy as np

from ....cast.json_values import decode, encode
from ....core.errors import PopulateError
from .types import Behavior, Key, Repertoire

VERSION = 1
MOST_SECONDS = 600
MOST_SYMMETRY = 72
SHORTEST_LOOP = 0.2  # seconds
_DIGITS = 7  # significant ones: an object's own space may be at any scale


def write_repertoire(repertoire: Repertoire, indent: int | None = None) -> str:
    return encode(repertoire, VERSION, indent, _DIGITS)


def read_repertoire(text: str | bytes, source: str) -> Repertoire:
    """`source` names the object or the file, for the PopulateError that a fault raises."""
    try:
        repertoire = decode(text, Repertoire, VERSION)
        names = Counter(behavior.name for behavior in repertoire.behaviors)
        for behavior in repertoire.behaviors:
            if fault := "is there twice" if names[behavior.name] > 1 else fault_of(behavior):
                raise PopulateError(f'"{behavior.name}" {fault}. Correct that, or give the behaviours again.')
    except PopulateError as error:
        raise PopulateError(f"The behaviours of {source} cannot be read: {error}") from error
    return repertoire


def fault_of(behavior: Behavior) -> str | None:
    """Why a behaviour of the right types still cannot be played."""
    keys, times = behavior.keys, [key.time for key in behavior.keys]
    holding = behavior.held or behavior.relation == "passive"
    endings = [key for key in keys if key.event not in (None, "switch")]
    start, end = behavior.loop or (0, 0)
    faults = {
        "has no name": not behavior.name.strip(),
        "has no key with a hand or a gaze": behavior.relation != "active" and not any(k.hand or k.gaze for k in keys),
        f"needs times that rise, from 0 to {MOST_SECONDS}": sorted([0, *times, MOST_SECONDS])[1:-1] != times
        or not all(0 <= time <= MOST_SECONDS for time in times),
        f"needs a symmetry from 1 to {MOST_SYMMETRY}": not 1 <= behavior.symmetry <= MOST_SYMMETRY,
        f"needs a loop of at least {SHORTEST_LOOP} s that ends on a key": bool(behavior.loop)
        and (end - start < SHORTEST_LOOP or end not in times),
        "takes or lets go more than once": len(endings) > 1,
        "takes or lets go in a key without a hand, or in its loop": any(
            key.hand is None or start < key.time <= end for key in endings
        ),
        "takes a thing with a full hand": holding and behavior.has("take"),
        "takes a thing without a wrap or a pinch in the object's space": any(
            key.event == "take" and (key.grip not in ("wrap", "pinch", "pen") or key.space != "object") for key in keys
        ),
        "has both hands in a key that neither takes a thing nor holds it in the body's space": any(
            key.side == "both" and key.event != "take" and not (behavior.held and key.space == "body") for key in keys
        ),
        "lets go of a thing that is not held": not holding and any(key.event != "take" for key in endings),
        "drops a thing without a rest": behavior.has("drop") and behavior.rest is None,
        "must release in the surface's space and give in the partner's, and use those for nothing else": any(
            any(key.event == event for key in keys) != any(key.space == space for key in keys)
            or any(key.event == event and (key.space != space or not behavior.held) for key in keys)
            for event, space in (("release", "surface"), ("give", "partner"))
        ),
        "places a held thing in its own space": behavior.held and any(k.hand and k.space == "object" for k in keys),
        "moves a thing that is held or taken": behavior.moves and (behavior.held or behavior.has("take")),
        "has a hand without two different directions, along and palm": any(_aimless(key, holding) for key in keys),
        "is a passage without a handle and a motion": behavior.passage
        and not (behavior.moves and any(key.hand for key in keys)),
    }
    return next((fault for fault, found in faults.items() if found), None)


def _aimless(key: Key, holding: bool) -> bool:
    if key.along is None or key.palm is None:
        return key.hand is not None and not (holding and key.along is key.palm)
    sine = np.linalg.norm(np.cross(key.along, key.palm))
    return bool(sine <= 1e-3 * np.linalg.norm(key.along) * np.linalg.norm(key.palm))
