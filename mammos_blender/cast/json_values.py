"""Records as JSON, by their keys. Forgiving about how a value is typed, strict about what it means."""

import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import MISSING, is_dataclass
from difflib import get_close_matches
from typing import Any, TypeVar, get_args

from ..core.errors import PopulateError
from .schema import LARGEST, Point, Spec, Target, given, keys_of

_ALIKE = 0.6  # the least likeness, 0 to 1, for a guess
_SHORT = 4  # letters; in a word no longer, one in common is enough, as in "lay" and "lie"
_SHOWN = 40  # characters of a faulty value that a message quotes

Record = TypeVar("Record")


class _Members(tuple[tuple[str, Any], ...]):
    """A JSON object as its pairs, since a dict would hide a key that was given twice."""


def encode(record: Any, version: int, indent: int | None = None, digits: int = 17) -> str:
    """Without the keys that are at their defaults. Numbers get so many significant digits; 17 are all."""

    def plain(value: Any) -> Any:
        if is_dataclass(value):
            return {key.name: plain(item) for key, item in given(value)}
        if isinstance(value, tuple):
            return [*map(plain, value)]
        return float(f"{value:.{digits}g}") if isinstance(value, float) else value

    return json.dumps({"version": version, **plain(record)}, indent=indent, ensure_ascii=False)


def decode(text: str | bytes, kind: type[Record], version: int) -> Record:
    """With values of the right types, which have yet to be held to their limits. Or PopulateError."""
    try:
        value = json.loads(text, object_pairs_hook=_Members)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        cure = "Check the quotes, commas and brackets there; JSON has no comments and no comma after a last item"
        raise PopulateError(f"not valid JSON at {where} ({error.msg}). {cure}.") from error
    except UnicodeDecodeError as error:
        raise PopulateError("not UTF-8 text. Save it as JSON in UTF-8.") from error
    except (RecursionError, ValueError) as error:
        raise PopulateError(
            "nested too deeply, or holds an endless number. Check that it is the file meant."
        ) from error
    # The version comes first: a newer file's keys are not misspellings.
    if (found := _peek(value, "version")) is not None and _number(found, "version") != version:
        raise PopulateError(f'version {_show(found)} is unknown. Write "version": {version}, or update the add-on.')
    return _record(kind, value, "", "version")


def unknown(kind: str, value: Any, valid: Collection[str]) -> PopulateError:
    word = _fold(value) if isinstance(value, str) else ""
    loose = get_close_matches(word, valid, 2, _ALIKE / 2) if len(word) <= _SHORT else []
    nearest = " or ".join(map(_show, get_close_matches(word, valid, 1, _ALIKE) or loose))
    guess = f" Did you mean {nearest}?" if nearest else ""
    return PopulateError(f"unknown {kind} {_show(value)}.{guess} Use one of {', '.join(valid)}.")


def _record(kind: type[Record], value: Any, place: str, *spare: str) -> Record:
    """`place` goes in front of any fault. An item of a list is told by its name, or else by its number."""
    keys, before = keys_of(kind), f"{place}: " if place else ""  # type: ignore[arg-type]
    try:
        values = {name: _value(keys[name], item) for name, item in _members(value, keys, spare).items()}
    except PopulateError as error:
        raise PopulateError(f"{before}{error}") from error

    def label(key: Spec, number: int, item: Any) -> str:
        name = _peek(item, "name")
        own = name if isinstance(name, str) and name.strip() else f"{key.kind.__name__.lower()} {number}"
        return f"{place}, {own}" if place else own

    for key, inner in [(keys[name], inner) for name, inner in values.items() if is_dataclass(keys[name].kind)]:
        if key.is_list:
            values[key.name] = tuple(_record(key.kind, item, label(key, n, item)) for n, item in enumerate(inner, 1))
        else:
            values[key.name] = _record(key.kind, inner, before + key.name)
    return kind(**values)


def _members(value: Any, keys: dict[str, Spec], spare: tuple[str, ...]) -> dict[str, Any]:
    """A key that is null counts as left out."""
    if not isinstance(value, _Members):
        raise PopulateError(f'found {_show(value)} where an object belongs. Write {{"{next(iter(keys))}": ...}}.')
    members = {}
    for written, item in value:
        if (name := _fold(written)) not in keys and name not in spare:
            raise unknown("key", written, [*spare, *keys])
        if name in members:
            raise PopulateError(f'"{name}" is given twice. Remove one.')
        members[name] = item
    if missing := [name for name, key in keys.items() if key.default is MISSING and members.get(name) is None]:
        raise PopulateError(f'"{missing[0]}" is missing. Add it.')
    return {name: item for name, item in members.items() if item is not None and name in keys}


def _value(key: Spec, value: Any) -> Any:
    if not key.is_list:
        return _item(key, value)
    if not isinstance(value, list):
        raise _wrong(key.name, value, "a list in square brackets")
    alone = key.kind == Point and value and not isinstance(value[0], list)  # one point needs no list round it
    return tuple(_item(key, item) for item in ([value] if alone else value))


def _item(key: Spec, value: Any) -> Any:
    """A record is left as it is."""
    if key.kind is str or (key.kind == Target and isinstance(value, str)):
        return _text(key, value)
    if key.kind is bool:
        if (word := _fold(str(value))) not in ("true", "false", "1", "0"):
            raise _wrong(key.name, value, "true or false")
        return word in ("true", "1")
    if key.kind in (int, float):
        number = _number(value, key.name)
        if key.kind is int and not number.is_integer():
            raise _wrong(key.name, value, "a whole number")
        return None if key.zero_is_none and not number else key.kind(number)
    if parts := get_args(Point if key.kind == Target else key.kind):
        if not isinstance(value, list) or len(value) != len(parts):
            raise _wrong(key.name, value, "three numbers, [x, y, z]" if len(parts) == 3 else f"{len(parts)} numbers")
        return tuple(_number(part, key.name) for part in value)
    return value


def _text(key: Spec, value: Any) -> str | None:
    word = _fold(value) if key.choices or key.colour else value
    if key.optional and word == "":
        return None
    if key.choices and word not in [*key.choices]:
        raise unknown(key.name, value, key.choices)
    if not isinstance(word, str):
        raise _wrong(key.name, value, "text in quotes")
    return word


def _number(value: Any, name: str) -> float:
    if isinstance(value, int | float | str) and not isinstance(value, bool):
        with suppress(ValueError, OverflowError):
            if abs(number := float(value)) < LARGEST:
                return number
    raise PopulateError(f'"{name}" holds {_show(value)}. Give a plain number, with a point for decimals.')


def _peek(value: Any, name: str) -> Any:
    """One member of what may be an object, before its keys are checked."""
    return next((item for each, item in value if _fold(each) == name), None) if isinstance(value, _Members) else None


def _wrong(name: str, value: Any, wanted: str) -> PopulateError:
    return PopulateError(f'"{name}" is {_show(value)}. Give {wanted}.')


def _fold(value: Any) -> Any:
    return value.strip().casefold() if isinstance(value, str) else value


def _show(value: Any) -> str:
    text = "an object" if isinstance(value, _Members) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _SHOWN else f"{text[:_SHOWN]}..."
