"""Behaviours as JSON, on an object or in a file. The types say what is valid, so that the two cannot differ."""

import json
from collections import Counter
from dataclasses import MISSING, fields, is_dataclass
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from ....core.errors import PopulateError
from .types import Behavior, Key, Repertoire

VERSION = 1
LARGEST = 1e9  # of any number
MOST_SECONDS = 600
MOST_SYMMETRY = 72
SHORTEST_LOOP = 0.2  # seconds
_DIGITS = 7  # significant ones: an object's own space may be at any scale
_WORDS = {float: "a number", int: "a whole number", str: "text", bool: "true or false"}


def write_repertoire(repertoire: Repertoire, indent: int | None = None) -> str:
    return json.dumps({"version": VERSION} | _plain(repertoire), indent=indent, ensure_ascii=False)


def read_repertoire(text: str, source: str) -> Repertoire:
    """`source` names the object or the file, for the PopulateError that a fault raises."""
    try:
        data = json.loads(text)
        if not isinstance(data, dict) or type(version := data.pop("version", None)) is not int or version < 1:
            raise ValueError("there is no version")
        if version > VERSION:
            raise PopulateError(f"The behaviours of {source} are of version {version}. Update the add-on.")
        repertoire: Repertoire = _typed(data, Repertoire, "")
        for name, count in Counter(behavior.name for behavior in repertoire.behaviors).items():
            if count > 1:
                raise ValueError(f'{count} behaviours are named "{name}"')
        for behavior in repertoire.behaviors:
            if fault := fault_of(behavior):
                raise ValueError(f'"{behavior.name}" {fault}')
    except (ValueError, RecursionError) as error:
        cure = "Correct that, or give the behaviours again"
        raise PopulateError(f"The behaviours of {source} cannot be read: {error}. {cure}.") from error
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
            key.event == "take" and (key.grip not in ("wrap", "pinch") or key.space != "object") for key in keys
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


def _plain(value: Any) -> Any:
    """Without the fields that have their default."""
    if is_dataclass(value):
        own = {field.name: (getattr(value, field.name), field.default) for field in fields(value)}
        return {name: _plain(part) for name, (part, default) in own.items() if part != default}
    if isinstance(value, tuple):
        return [_plain(part) for part in value]
    return float(f"{value:.{_DIGITS}g}") if isinstance(value, float) else value


def _typed(value: Any, kind: Any, path: str) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return None if value is None else _typed(value, next(a for a in arguments if a is not NoneType), path)
    if origin is Literal:
        if value not in arguments:
            raise ValueError(f"{path} must be one of {', '.join(arguments)}")
        return value
    if origin is tuple:
        any_length = arguments[-1] is Ellipsis
        if not isinstance(value, list) or not (any_length or len(value) == len(arguments)):
            raise ValueError(f"{path} must be a list" + ("" if any_length else f" of {len(arguments)} numbers"))
        return tuple(_typed(part, arguments[0], f"{path}[{index}]") for index, part in enumerate(value))
    if kind in _WORDS:
        if type(value) not in ((int, float) if kind is float else (kind,)):
            raise ValueError(f"{path} must be {_WORDS[kind]}")
        if kind is float and not abs(value) < LARGEST:
            raise ValueError(f"{path} is too large, or not a number")
        return kind(value)
    return _record(value, kind, path)


_HINTS = {kind: get_type_hints(kind) for kind in (Repertoire, Behavior, Key)}


def _record(value: Any, kind: Any, path: str) -> Any:
    if not isinstance(value, dict):
        raise ValueError(f"{path} must be an object")
    hints, prefix = _HINTS[kind], f"{path}." if path else ""
    for name in value:
        if name not in hints:
            raise ValueError(f"{prefix}{name} is unknown (there are {', '.join(hints)})")
    for field in fields(kind):
        if field.default is MISSING and field.name not in value:
            raise ValueError(f"{prefix}{field.name} is missing")
    return kind(**{name: _typed(part, hints[name], prefix + name) for name, part in value.items()})
