"""Cast files. Forgiving about how a value is typed, strict about what it means."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import fields as fields_of
from dataclasses import is_dataclass
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any, get_args

from .body.appearance import CHOICES, COLOURS, RANGES, Appearance
from .cast import Action, Cast, Person, Point, Shot, Step
from .cast_rules import check_cast
from .errors import PopulateError
from .styles import STYLES

VERSION = 1
_ACTIONS: tuple[Action, ...] = get_args(Action)
_RESERVED_ACTIONS = ("climb",)
_ALIKE = 0.33  # the least likeness, 0 to 1, for a guess: that of "lay" to "lie"
_SHOWN = 40  # characters of a faulty value that a message quotes

_Reader = Callable[[Any, str], Any]  # of a value and its key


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


def cast_text(cast: Cast) -> str:
    """What `read_cast` reads, without the keys that are at their defaults."""
    return json.dumps({"version": VERSION, **_plain(cast)}, indent=2, ensure_ascii=False) + "\n"


def _plain(value: Any) -> Any:
    if not is_dataclass(value):
        return [_plain(item) for item in value] if isinstance(value, tuple) else value
    given = (field.name for field in fields_of(value) if getattr(value, field.name) != field.default)
    return {key: _plain(getattr(value, key)) for key in given}


def _keys(kind: type) -> list[str]:
    return [field.name for field in fields_of(kind)]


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
    fields = _fields(value, ["version", *_keys(Cast)], "people")
    people = tuple(_person(person, number) for number, person in enumerate(_list(fields["people"], "people"), 1))
    with _within("shot"):
        shot = _fields(fields.get("shot", _Members()), _keys(Shot))
        return Cast(people, Shot(**_read(shot, start=_whole, frames=_whole, camera=_text)))


def _person(value: Any, number: int) -> Person:
    name = _peek(value, "name")
    label = name if isinstance(name, str) and name.strip() else f"person {number}"
    with _within(label):
        fields = _fields(value, _keys(Person), "steps")
        if not isinstance(name, str):
            raise PopulateError(f'"name" is {_show(name) if "name" in fields else "missing"}. Give a name in quotes.')
        listed = _list(fields["steps"], "steps")
        manner = _read(fields, style=_style, style_strength=_number, pace=_number, take=_whole)
        manner |= _read(fields, rig=_text, appearance=_appearance, locked=_flag)
    steps = []
    for count, step in enumerate(listed, 1):
        with _within(f"{label}, step {count}"):
            steps.append(_step(step))
    return Person(name, tuple(steps), **manner)


def _style(value: Any, key: str) -> str | None:
    if (word := _word(value, key)) and word not in STYLES:
        raise _unknown(key, value, list(STYLES))
    return word


def _appearance(value: Any, key: str) -> Appearance:
    readers: dict[str, _Reader] = dict.fromkeys([*CHOICES, *COLOURS], _word)
    readers |= dict.fromkeys(RANGES, _number)
    with _within(key):
        return Appearance(**_read(_fields(value, _keys(Appearance)), **readers, plain=_flag, betas=_numbers))


def _step(value: Any) -> Step:
    word = _fold(_peek(value, "action"))
    if word in _RESERVED_ACTIONS:
        raise PopulateError(f'"{word}" is not offered in this version. Use one of {", ".join(_ACTIONS)}.')
    fields = _fields(value, _keys(Step), "action")
    if word not in _ACTIONS:
        raise _unknown("action", fields["action"], _ACTIONS)
    return Step(
        word,
        **_read(fields, interaction=lambda *given: _whole(*given) or None, seconds=_number, at=_point),
        **_read(fields, object=_text, behavior=_text, face=_target, look_at=_target),
        **_read(fields, via=_points, arrive_by=_whole, offstage=_flag),
    )


def _read(fields: dict[str, Any], /, **readers: _Reader) -> dict[str, Any]:
    """The members that are given, each through its reader."""
    return {key: reader(fields[key], key) for key, reader in readers.items() if key in fields}


def _peek(value: Any, key: str) -> Any:
    """One member of what may be an object, before its keys are checked."""
    return next((item for name, item in value if _fold(name) == key), None) if isinstance(value, _Members) else None


def _fields(value: Any, valid: list[str], required: str | None = None) -> dict[str, Any]:
    """An optional key that is null counts as left out."""
    if not isinstance(value, _Members):
        raise PopulateError(f'found {_show(value)} where an object belongs. Write {{"{required or valid[0]}": ...}}.')
    fields = {}
    for written, item in value:
        key = _fold(written)
        if key not in valid:
            raise _unknown("key", written, valid)
        if key in fields:
            raise PopulateError(f'"{key}" is given twice. Remove one.')
        fields[key] = item
    if required and required not in fields:
        raise PopulateError(f'"{required}" is missing. Add it.')
    return {key: item for key, item in fields.items() if item is not None or key == required}


def _text(value: Any, key: str) -> str | None:
    if not isinstance(value, str):
        raise PopulateError(f'"{key}" is {_show(value)}. Give a name in quotes.')
    return value or None


def _word(value: Any, key: str) -> str | None:
    return _fold(_text(value, key)) or None


def _flag(value: Any, key: str) -> bool:
    if (word := _fold(str(value))) not in ("true", "false", "1", "0"):
        raise PopulateError(f'"{key}" is {_show(value)}. Give true or false.')
    return word in ("true", "1")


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


def _numbers(value: Any, key: str) -> tuple[float, ...]:
    return tuple(_number(part, key) for part in _list(value, key))


def _point(value: Any, key: str) -> Point:
    if not isinstance(value, list) or len(value) != 3:
        raise PopulateError(f'"{key}" holds {_show(value)}. Give three numbers, [x, y, z].')
    x, y, z = _numbers(value, key)
    return x, y, z


def _points(value: Any, key: str) -> tuple[Point, ...]:
    """One point alone needs no list round it."""
    listed = _list(value, key)
    return tuple(_point(each, key) for each in ([listed] if listed and not isinstance(listed[0], list) else listed))


def _target(value: Any, key: str) -> Point | str | None:
    return _text(value, key) if isinstance(value, str) else _point(value, key)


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
