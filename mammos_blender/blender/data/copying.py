"""Copying a cast's records from and to the properties that are named after their keys.

None is stored as a `use_KEY` that is off where there is one, and otherwise as zero, blank or ANY.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, is_dataclass
from typing import Any, TypeVar

import bpy

from ...cast.schema import Point, Spec, Target, keys_of
from ...core.errors import PopulateError
from .object_names import name_of, object_named

ANY = "any"
POINT = "mammos_point"  # on an empty that was made to stand for a point: a pin, or a place to pass or look at
DIGITS = 4  # Blender stores single precision; rounded, a typed 0.1 equals a cast file's
INSTANT = 0.001  # stored for a duration of 0, since a stored 0 means the default

Record = TypeVar("Record")
Locator = Callable[[bpy.types.Object, str], Point]  # of an object, and of what a message calls it


@dataclass(frozen=True)
class Pointers:
    """The objects that a cast's names and points become."""

    scene: bpy.types.Scene
    people: Mapping[str, bpy.types.Object]  # an empty's name may differ from the cast's
    pin: Callable[[Point, str], bpy.types.Object] | None = None  # makes one, for a key of that name

    def to(self, key: Spec, value: Target | None) -> bpy.types.Object | None:
        if isinstance(value, str):
            return (key.names == "PERSON" and self.people.get(value)) or object_named(self.scene, value)
        return value and self.pin and self.pin(value, key.name)


def declared(record: type, name: str) -> dict[str, Any]:
    """The arguments of a property that are no part of the file format."""
    key = keys_of(record)[name]
    limits = dict(zip(("min", "max"), key.limits, strict=True)) if key.limits and not key.is_list else {}
    return {"description": key.tooltip, "options": set(), **limits}


def read_record(kind: type[Record], stored: Any, locate: Locator | None = None, **known: Any) -> Record:
    keys = (key for name, key in keys_of(kind).items() if name not in known)  # type: ignore[arg-type]
    return kind(**{key.name: _read(key, stored, locate) for key in keys}, **known)


def store_record(record: Any, stored: Any, pointers: Pointers, *apart_from: str) -> None:
    for name, key in keys_of(record.__class__).items():
        if name not in apart_from:
            _store(key, getattr(record, name), stored, pointers)


def _read(key: Spec, stored: Any, locate: Any) -> Any:
    value, switch = getattr(stored, key.name), getattr(stored, f"use_{key.name}", None) if key.optional else None
    if value is None or switch is False or (key.choices and value == ANY):
        return None
    if key.kind == Target and locate:  # an empty that was made to stand for a point reads as that point again
        point = locate(value, "target")
        return point if POINT in value else name_of(value)
    if key.names:
        return name_of(value)
    if key.is_list:
        return _read_list(key, value, stored.id_data.name, locate)
    if key.colour:
        return "#" + bytes(round(255 * part) for part in value).hex()
    if is_dataclass(key.kind):
        return read_record(key.kind, value)  # type: ignore[arg-type]
    value = round(value, DIGITS) if key.kind is float else value
    return value if switch or not key.optional else value or None


def _read_list(key: Spec, value: Any, owner: str, locate: Locator) -> tuple | None:
    if key.choices:
        return tuple(choice for choice in key.choices if choice in value)
    if key.kind == Point:
        return tuple(locate(each.pin, f"{key.name} point") for each in value if each.pin)
    try:
        return tuple(map(float, value.replace(",", " ").split())) or None
    except ValueError as error:
        raise PopulateError(f'{owner}: {key.name.title()} is "{value}". Give numbers separated by spaces.') from error


def _store(key: Spec, value: Any, stored: Any, pointers: Pointers) -> None:
    switched = hasattr(stored, f"use_{key.name}")
    if switched:
        setattr(stored, f"use_{key.name}", value is not None)
    if is_dataclass(value):
        store_record(value, getattr(stored, key.name), pointers)
    elif key.kind == Point and key.is_list:
        for point in value:
            getattr(stored, key.name).add().pin = pointers.to(key, point)
    elif key.names:
        setattr(stored, key.name, pointers.to(key, value))
    elif value is None:
        if not switched:
            stored.property_unset(key.name)
    elif key.is_list:
        setattr(stored, key.name, set(value) if key.choices else " ".join(map(str, value)))
    elif key.colour:
        setattr(stored, key.name, [part / 255 for part in bytes.fromhex(value[1:])])
    else:
        setattr(stored, key.name, max(value, INSTANT) if key.optional and key.kind is float and not switched else value)
