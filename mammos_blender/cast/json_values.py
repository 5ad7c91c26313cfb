"""Reading JSON values as people type them. Each reader takes a value and its key, and says what is wrong with it."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from typing import Any

from ..core.errors import PopulateError
from .types import Point

_ALIKE = 0.6  # the least likeness, 0 to 1, for a guess
_SHORT = 4  # letters; in a word no longer, one in common is enough, as in "lay" and "lie"
_SHOWN = 40  # characters of a faulty value that a message quotes

Reader = Callable[[Any, str], Any]  # of a value and its key


class Members(tuple[tuple[str, Any], ...]):
    """A JSON object as its pairs, since a dict would hide a key that was given twice."""


def decode(text: bytes) -> Any:
    try:
        return json.loads(text, object_pairs_hook=Members)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        cure = "Check the quotes, commas and brackets there; JSON has no comments and no comma after a last item"
        raise PopulateError(f"not valid JSON at {where} ({error.msg}). {cure}.") from error
    except UnicodeDecodeError as error:
        raise PopulateError("not UTF-8 text. Save it as JSON in UTF-8.") from error
    except (RecursionError, ValueError) as error:
        raise PopulateError("nested too deeply, or holds an endless number. Check that it is a cast file.") from error


def read_members(fields: dict[str, Any], /, **readers: Reader) -> dict[str, Any]:
    """The members that are given, each through its reader."""
    return {key: reader(fields[key], key) for key, reader in readers.items() if key in fields}


def peek(value: Any, key: str) -> Any:
    """One member of what may be an object, before its keys are checked."""
    return next((item for name, item in value if fold(name) == key), None) if isinstance(value, Members) else None


def members_of(value: Any, valid: list[str], *required: str) -> dict[str, Any]:
    """An optional key that is null counts as left out."""
    if not isinstance(value, Members):
        raise PopulateError(f'found {show(value)} where an object belongs. Write {{"{(required or valid)[0]}": ...}}.')
    fields = {}
    for written, item in value:
        key = fold(written)
        if key not in valid:
            raise unknown("key", written, valid)
        if key in fields:
            raise PopulateError(f'"{key}" is given twice. Remove one.')
        fields[key] = item
    for key in required:
        if key not in fields:
            raise PopulateError(f'"{key}" is missing. Add it.')
    return {key: item for key, item in fields.items() if item is not None or key in required}


def as_text(value: Any, key: str) -> str | None:
    if not isinstance(value, str):
        raise PopulateError(f'"{key}" is {show(value)}. Give a name in quotes.')
    return value or None


def as_name(value: Any, key: str) -> str:
    if not (text := as_text(value, key)):
        raise PopulateError(f'"{key}" is blank. Give a name in quotes.')
    return text


def list_of(reader: Reader) -> Reader:
    """One that reads a list of what `reader` does."""

    def read_all(value: Any, key: str) -> tuple[Any, ...]:
        items = []
        for number, item in enumerate(as_list(value, key), 1):
            with within(f"{key}, item {number}"):
                items.append(reader(item, key))
        return tuple(items)

    return read_all


def as_word(value: Any, key: str) -> str | None:
    return fold(as_text(value, key)) or None


def as_flag(value: Any, key: str) -> bool:
    if (word := fold(str(value))) not in ("true", "false", "1", "0"):
        raise PopulateError(f'"{key}" is {show(value)}. Give true or false.')
    return word in ("true", "1")


def as_list(value: Any, key: str) -> list[Any]:
    if not isinstance(value, list):
        raise PopulateError(f'"{key}" is {show(value)}. Give a list in square brackets.')
    return value


def as_number(value: Any, key: str) -> float:
    if isinstance(value, int | float | str) and not isinstance(value, bool):
        with suppress(ValueError, OverflowError):
            return float(value)
    raise PopulateError(f'"{key}" holds {show(value)}. Give a plain number, with a point for decimals.')


def as_whole(value: Any, key: str) -> int:
    number = as_number(value, key)
    if not number.is_integer():
        raise PopulateError(f'"{key}" is {show(value)}. Give a whole number.')
    return int(number)


def as_numbers(value: Any, key: str) -> tuple[float, ...]:
    return tuple(as_number(part, key) for part in as_list(value, key))


def as_point(value: Any, key: str) -> Point:
    if not isinstance(value, list) or len(value) != 3:
        raise PopulateError(f'"{key}" holds {show(value)}. Give three numbers, [x, y, z].')
    x, y, z = as_numbers(value, key)
    return x, y, z


def as_points(value: Any, key: str) -> tuple[Point, ...]:
    """One point alone needs no list round it."""
    listed = as_list(value, key)
    return tuple(as_point(each, key) for each in ([listed] if listed and not isinstance(listed[0], list) else listed))


def as_target(value: Any, key: str) -> Point | str | None:
    return as_text(value, key) if isinstance(value, str) else as_point(value, key)


def fold(value: Any) -> Any:
    return value.strip().casefold() if isinstance(value, str) else value


def unknown(kind: str, value: Any, valid: Sequence[str]) -> PopulateError:
    word = fold(value) if isinstance(value, str) else ""
    nearest = get_close_matches(word, valid, 1, _ALIKE / 2 if len(word) <= _SHORT else _ALIKE)
    guess = f' Did you mean "{nearest[0]}"?' if nearest else ""
    return PopulateError(f"unknown {kind} {show(value)}.{guess} Use one of {', '.join(valid)}.")


def show(value: Any) -> str:
    text = "an object" if isinstance(value, Members) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _SHOWN else f"{text[:_SHOWN]}..."


@contextmanager
def within(place: str) -> Iterator[None]:
    """Put the place in front of any fault found there."""
    try:
        yield
    except PopulateError as error:
        raise PopulateError(f"{place}: {error}") from error
