"""Cast files. Forgiving about how a value is typed, strict about what it means."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any, get_args

from .cast import Action, Cast, Person, Step
from .cast_rules import check_cast
from .errors import PopulateError

VERSION = 1
_ACTIONS: tuple[Action, ...] = get_args(Action)
_RESERVED_ACTIONS = ("climb",)
_ALIKE = 0.33  # the least likeness, 0 to 1, for a guess: that of "lay" to "lie"
_SHOWN = 40  # characters of a faulty value that a message quotes


class _Members(tuple[tuple[str, Any], ...]):
    """A JSON object as its pairs, since a dict would hide a key that was given twice."""


def read_cast(path: str | PathLike[str]) -> Cast:
    """The valid cast in a JSON file, or PopulateError."""
    try:
        text = Path(path).read_bytes()
    except OSError as error:
        raise PopulateError(f"Cannot read the cast {path}: {error.strerror}. Check the path.") from error
    with _within(str(path)):
        cast = _cast(_decode(text))
    check_cast(cast)
    return cast


def _decode(text: bytes) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_Members)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        cure = "Check the quotes, commas and brackets there; JSON has no comments and no comma after a last item"
        raise PopulateError(f"not valid JSON at {where} ({error.msg}). {cure}.") from error
    except UnicodeDecodeError as error:
        raise PopulateError("not UTF-8 text. Save it as JSON in UTF-8.") from error
    except (RecursionError, ValueError) as error:
        raise PopulateError("nested too deeply, or holds an endless number. Check that it is a cast file.") from error


def _cast(value: Any) -> Cast:
    # The version comes first: a newer file's keys are not misspellings.
    version = _peek(value, "version")
    if version is not None and _number(version, "version") != VERSION:
        raise PopulateError(f'version {_show(version)} is unknown. Write "version": {VERSION}, or update the add-on.')
    people = _list(_fields(value, "people", "version")["people"], "people")
    return Cast(tuple(_person(person, number) for number, person in enumerate(people, 1)))


def _person(value: Any, number: int) -> Person:
    name = _peek(value, "name")
    label = name if isinstance(name, str) and name.strip() else f"person {number}"
    with _within(label):
        fields = _fields(value, "steps", "name", "style", "style_strength", "rig")
        if not isinstance(name, str):
            raise PopulateError(f'"name" is {_show(name) if "name" in fields else "missing"}. Give a name in quotes.')
        listed = _list(fields["steps"], "steps")
        style, rig = _fold(_text(fields, "style")), _text(fields, "rig")
        strength = _number(fields.get("style_strength", 1), "style_strength")
    steps = []
    for count, step in enumerate(listed, 1):
        with _within(f"{label}, step {count}"):
            steps.append(_step(step))
    return Person(name, tuple(steps), style, strength, rig)


def _step(value: Any) -> Step:
    word = _fold(_peek(value, "action"))
    if word in _RESERVED_ACTIONS:
        raise PopulateError(f'"{word}" is not offered in this version. Use one of {", ".join(_ACTIONS)}.')
    fields = _fields(value, "action", "interaction", "seconds", "at", "object", "behavior")
    if word not in _ACTIONS:
        raise _unknown("action", fields["action"], _ACTIONS)
    interaction, seconds, at = fields.get("interaction"), fields.get("seconds"), fields.get("at")
    return Step(
        word,
        None if interaction is None else _whole(interaction, "interaction") or None,
        None if seconds is None else _number(seconds, "seconds"),
        None if at is None else _point(at),
        _text(fields, "object"),
        _text(fields, "behavior"),
    )


def _peek(value: Any, key: str) -> Any:
    """One member of what may be an object, before its keys are checked."""
    return next((item for name, item in value if _fold(name) == key), None) if isinstance(value, _Members) else None


def _fields(value: Any, required: str, *optional: str) -> dict[str, Any]:
    if not isinstance(value, _Members):
        raise PopulateError(f'found {_show(value)} where an object belongs. Write {{"{required}": ...}}.')
    fields = {}
    for written, item in value:
        key = _fold(written)
        if key != required and key not in optional:
            raise _unknown("key", written, (required, *optional))
        if key in fields:
            raise PopulateError(f'"{key}" is given twice. Remove one.')
        fields[key] = item
    if required not in fields:
        raise PopulateError(f'"{required}" is missing. Add it.')
    return fields


def _text(fields: dict[str, Any], key: str) -> str | None:
    value = fields.get(key)
    if not isinstance(value, str | None):
        raise PopulateError(f'"{key}" is {_show(value)}. Give a name in quotes.')
    return value or None


def _list(value: Any, key: str) -> list[Any]:
    if not isinstance(value, list):
        raise PopulateError(f'"{key}" is {_show(value)}. Give a list in square brackets.')
    return value


def _number(value: Any, key: str) -> float:
    if isinstance(value, int | float | str) and not isinstance(value, bool):
        with suppress(ValueError, OverflowError):
            return float(value)
    raise PopulateError(f'"{key}" holds {_show(value)}. Give a plain number, with a point for decimals.')


def _whole(value: Any, key: str) -> int:
    number = _number(value, key)
    if not number.is_integer():
        raise PopulateError(f'"{key}" is {_show(value)}. Give a whole number.')
    return int(number)


def _point(value: Any) -> tuple[float, float, float]:
    if not isinstance(value, list) or len(value) != 3:
        raise PopulateError(f'"at" is {_show(value)}. Give three numbers, [x, y, z].')
    x, y, z = (_number(part, "at") for part in value)
    return x, y, z


def _fold(value: Any) -> Any:
    return value.strip().casefold() if isinstance(value, str) else value


def _unknown(kind: str, value: Any, valid: Sequence[str]) -> PopulateError:
    nearest = get_close_matches(_fold(value), valid, 1, _ALIKE) if isinstance(value, str) else []
    guess = f' Did you mean "{nearest[0]}"?' if nearest else ""
    return PopulateError(f"unknown {kind} {_show(value)}.{guess} Use one of {', '.join(valid)}.")


def _show(value: Any) -> str:
    text = "an object" if isinstance(value, _Members) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _SHOWN else f"{text[:_SHOWN]}..."


@contextmanager
def _within(place: str) -> Iterator[None]:
    """Put the place in front of any fault found there."""
    try:
        yield
    except PopulateError as error:
        raise PopulateError(f"{place}: {error}") from error
