"""A key is a dataclass's field, annotated with a `Spec`. Files, range checks and empties all follow from that."""

import math
import re
from collections.abc import Collection, Iterator
from dataclasses import MISSING, dataclass, fields, is_dataclass, replace
from functools import cache
from numbers import Real
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

Point = tuple[float, float, float]
Target = Point | str
LARGEST = 1e12  # of any number


@dataclass(frozen=True)
class Spec:
    """Limits and choices hold for each item of a list."""

    tooltip: str = ""
    limits: tuple[float, float] | None = None
    unit: str = ""
    choices: Collection[str] = ()
    most: float = math.inf  # items
    colour: bool = False  # "#rrggbb", sRGB
    names: Literal["OBJECT", "ARMATURE", "CAMERA", "PERSON", None] = None  # a person, failing which an object
    zero_is_none: bool = False

    # `keys_of` fills these in from the field.
    name: str = ""
    kind: Any = None  # of the value, or of each item
    is_list: bool = False
    optional: bool = False  # it may be None
    default: Any = None  # MISSING where the key is required


@cache
def keys_of(record: type) -> dict[str, Spec]:
    keys, hints = {}, get_type_hints(record, include_extras=True)
    for field in fields(record):
        hint = hints[field.name]
        kind, key = get_args(hint) if get_origin(hint) is Annotated else (hint, Spec())
        if optional := get_origin(kind) in (Union, UnionType) and NoneType in get_args(kind):
            kind = Target if len(get_args(kind)) > 2 else get_args(kind)[0]
        if is_list := get_args(kind)[1:] == (...,):
            kind = get_args(kind)[0]
        if get_origin(kind) is Literal:
            kind, key = str, replace(key, choices=get_args(kind))
        facts = {"kind": kind, "is_list": is_list, "optional": optional, "default": field.default}
        keys[field.name] = replace(key, name=field.name, **facts)
    return keys


def given(record: Any) -> Iterator[tuple[Spec, Any]]:
    """The keys that are not at their defaults, with their values."""
    for key in keys_of(record.__class__).values():
        if (value := getattr(record, key.name)) is not key.default and (key.default is MISSING or value != key.default):
            yield key, value


def named_in(record: Any) -> Iterator[tuple[Spec, str]]:
    """Each name of an object or a person, at any depth."""
    for key, value in given(record):
        for item in value if key.is_list else [value]:
            if is_dataclass(item):
                yield from named_in(item)
            elif key.names and item and isinstance(item, str):
                yield key, item


def value_fault(record: Any) -> tuple[str, str] | None:
    """The problem and the cure of the first value that its key does not allow. Records within it are not checked."""
    for key, value in given(record):
        if key.is_list and not isinstance(value, tuple | list):
            return f'"{key.name}" is {_shown(value)}', "Give a list"
        if key.is_list and len(value) > key.most:
            return f'"{key.name}" has {len(value)} items, and the limit is {key.most}', "Remove some"
        for item in value if key.is_list else [value]:
            if cure := _cure(key, item):
                return f'"{key.name}" {"holds" if key.is_list else "is"} {_shown(item)}', cure
    return None


def _cure(key: Spec, item: Any) -> str | None:
    if key.choices and item not in [*key.choices]:
        return f"Use one of {', '.join(key.choices)}"
    if key.limits and not _within(item, *key.limits):
        return f"Give a number from {key.limits[0]} to {key.limits[1]}{key.unit and f', in {key.unit}'}"
    if key.colour and not re.fullmatch("#[0-9a-fA-F]{6}", str(item)):
        return 'Give a colour such as "#3e5261"'
    if key.kind is str and not isinstance(item, str):
        return "Give it as text"
    if key.kind is bool and item not in (True, False):
        return "Give true or false"
    if key.kind == Point or (key.kind == Target and not isinstance(item, str)):
        is_point = hasattr(item, "__len__") and len(item) == 3 and all(_within(x, -LARGEST, LARGEST) for x in item)
        return None if is_point else "Give x, y and z in the scene's coordinates"
    return None


def _within(value: Any, low: float, high: float) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and not value < low and value <= high


def _shown(value: Any) -> str:
    return f'"{value}"' if isinstance(value, str) else f"{value:.10g}" if isinstance(value, float) else str(value)
