"""Cast files. Forgiving about how a value is typed, strict about what it means."""

import json
from dataclasses import fields as fields_of
from dataclasses import is_dataclass
from os import PathLike
from pathlib import Path
from typing import Any, get_args

from ..core.errors import PopulateError
from .appearance import CHOICES, COLOURS, RANGES, Appearance
from .events import Events, Hazard, Push
from .json_values import (
    Members,
    Reader,
    as_flag,
    as_list,
    as_name,
    as_number,
    as_numbers,
    as_point,
    as_points,
    as_target,
    as_text,
    as_whole,
    as_word,
    decode,
    fold,
    list_of,
    members_of,
    peek,
    read_members,
    show,
    unknown,
    within,
)
from .rules import check_cast
from .style_names import STYLES
from .types import Action, Cast, Person, Shot, Step

VERSION = 1
_ACTIONS: tuple[Action, ...] = get_args(Action)


def read_cast(path: str | PathLike[str]) -> Cast:
    """The valid cast in a JSON file, or PopulateError."""
    try:
        text = Path(path).read_bytes()
    except OSError as error:
        raise PopulateError(f"Cannot read the cast {path}: {error.strerror}. Check the path.") from error
    with within(str(path)):
        cast = _cast(decode(text))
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


def _cast(value: Any) -> Cast:
    # The version comes first: a newer file's keys are not misspellings.
    version = peek(value, "version")
    if version is not None and as_number(version, "version") != VERSION:
        raise PopulateError(f'version {show(version)} is unknown. Write "version": {VERSION}, or update the add-on.')
    fields = members_of(value, ["version", *_keys(Cast)], "people")
    people = tuple(_person(person, number) for number, person in enumerate(as_list(fields["people"], "people"), 1))
    with within("shot"):
        shot = read_members(
            members_of(fields.get("shot", Members()), _keys(Shot)), start=as_whole, frames=as_whole, camera=as_text
        )
    with within("events"):
        listed = members_of(fields.get("events", Members()), _keys(Events))
        events = read_members(
            listed, pushes=list_of(_push), hazards=list_of(_hazard), platforms=list_of(as_name), friction=as_number
        )
    return Cast(people, Shot(**shot), Events(**events))


def _push(value: Any, key: str) -> Push:
    fields = members_of(value, _keys(Push), "frame", "direction")
    return Push(
        **read_members(
            fields, frame=as_whole, direction=as_point, force=as_number, seconds=as_number, person=as_text, at=as_point
        )
    )


def _hazard(value: Any, key: str) -> Hazard:
    fields = members_of(value, _keys(Hazard), "object")
    return Hazard(**read_members(fields, object=as_name, protect=list_of(as_word), warning=as_number))


def _person(value: Any, number: int) -> Person:
    name = peek(value, "name")
    label = name if isinstance(name, str) and name.strip() else f"person {number}"
    with within(label):
        fields = members_of(value, _keys(Person), "steps")
        if not isinstance(name, str):
            raise PopulateError(f'"name" is {show(name) if "name" in fields else "missing"}. Give a name in quotes.')
        listed = as_list(fields["steps"], "steps")
        manner = read_members(
            fields, style=_style, style_strength=as_number, pace=as_number, strength=as_number, take=as_whole
        )
        manner |= read_members(fields, rig=as_text, appearance=_appearance, locked=as_flag)
    steps = []
    for count, step in enumerate(listed, 1):
        with within(f"{label}, step {count}"):
            steps.append(_step(step))
    return Person(name, tuple(steps), **manner)


def _style(value: Any, key: str) -> str | None:
    if (word := as_word(value, key)) and word not in STYLES:
        raise unknown(key, value, list(STYLES))
    return word


def _appearance(value: Any, key: str) -> Appearance:
    readers: dict[str, Reader] = dict.fromkeys([*CHOICES, *COLOURS], as_word)
    readers |= dict.fromkeys(RANGES, as_number)
    with within(key):
        return Appearance(
            **read_members(members_of(value, _keys(Appearance)), **readers, plain=as_flag, betas=as_numbers)
        )


def _step(value: Any) -> Step:
    word = fold(peek(value, "action"))
    fields = members_of(value, _keys(Step), "action")
    if word not in _ACTIONS:
        raise unknown("action", fields["action"], _ACTIONS)
    return Step(
        word,
        **read_members(fields, interaction=lambda *given: as_whole(*given) or None, seconds=as_number, at=as_point),
        **read_members(fields, object=as_text, behavior=as_text, face=as_target, look_at=as_target),
        **read_members(fields, via=as_points, arrive_by=as_whole, offstage=as_flag),
    )
