"""A behaviour: the knowledge of how one thing is used. The field names are the file format's keys."""

from dataclasses import dataclass
from typing import Literal

from ....cast.schema import Point

Relation = Literal["independent", "active", "passive"]
Grip = Literal["point", "flat", "wrap", "pinch", "type", "wrist", "pen"]
KeySpace = Literal["object", "body", "head", "surface", "partner"]
Event = Literal["switch", "take", "release", "drop", "give"]
Side = Literal["left", "right", "both"]

CARRY = "carry"  # the behaviour whose last key says how a thing is held between acts
SHUT = "shut"  # the state that everything begins in


@dataclass(frozen=True)
class Key:
    """One moment of an act."""

    time: float  # seconds
    hand: Point | None = None  # where the grip goes, or the tip of what is held
    along: Point | None = None  # the way that the fingers point
    palm: Point | None = None  # the way that the palm faces
    grip: Grip = "flat"
    side: Side | None = (
        None  # None for the right hand, mirrored for the left if the right is full; or "both" on a thing
    )
    space: KeySpace = "object"
    gaze: Point | None = None
    lean: float = 0.0  # radians that the trunk bends at least
    shift: Point | None = None  # of the object, from where the artist put it
    turn: Point | None = None  # and its turn about the pivot, as axis times radians
    event: Event | None = None


@dataclass(frozen=True)
class Behavior:
    """Points are in the object's own space."""

    name: str
    keys: tuple[Key, ...] = ()
    relation: Relation = "independent"
    held: bool = False  # done with the thing itself in the hand
    stand: Point | None = None  # where the user would best stand; only its place in plan counts
    area: tuple[Point, ...] = ()  # corners of the floor that others keep off meanwhile
    seated: bool = False  # done from a seat, where there is one
    symmetry: int = 1  # the act may be turned about the pivot's vertical in this many equal steps
    pivot: Point = (0.0, 0.0, 0.0)
    tip: Point | None = None  # the point of a held thing that keys place; None for where it is gripped
    rest: Point | None = None  # where a dropped thing ends
    loop: tuple[float, float] | None = None  # the keys between these times repeat, to fill a step's seconds
    needs: str | None = None  # a state of the object
    leaves: str | None = None
    effect: Literal["light", "spin"] | None = None  # of being switched on
    starts_on: bool = False
    passage: bool = False  # a door, through which routes may lead
    closes: bool = False  # whoever passes shuts it again

    def has(self, event: Event) -> bool:
        return any(key.event == event for key in self.keys)

    @property
    def moves(self) -> bool:
        return any(key.shift or key.turn for key in self.keys)


@dataclass(frozen=True)
class Repertoire:
    """All that one object carries."""

    behaviors: tuple[Behavior, ...]
    wired: tuple[str, ...] = ()  # the names of other objects that go on and off with it

    def named(self, name: str, relation: Relation | None = None) -> Behavior | None:
        return next((b for b in self.behaviors if b.name == name and relation in (None, b.relation)), None)

    def with_event(self, event: Event) -> Behavior | None:
        return next((behavior for behavior in self.behaviors if behavior.has(event)), None)
