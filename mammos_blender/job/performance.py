"""What the solver hands to the bake."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..body.expressions import Face
from ..body.figure.clothed import Figure
from ..body.kinematics import Pose
from ..cast.types import Person
from ..core.numeric import Bools, Floats, Ints
from .shot_constraints import PersonTrace


@dataclass(frozen=True, eq=False)
class Model:
    points: Floats  # (V, 3) metres
    faces: Ints  # (F, 3)
    colours: Floats  # (F, 3) linear RGB


@dataclass(frozen=True, eq=False)
class Belonging:
    """A prop that an activity has brought."""

    name: str  # among its owner's
    kind: str
    model: Model
    places: Floats  # (T, 4, 4) in the solver's space; it shrinks into a pocket
    shown: Bools  # (T,)


@dataclass(frozen=True, eq=False)
class Role:
    person: Person
    figure: Figure
    motion: Pose  # T frames at numeric.FPS
    face: Face
    holds: tuple[tuple[float, float], ...]  # seconds between which each step's pose is held
    keeps: str | None = None  # the thing that is still in their hand at the end
    belongings: tuple[Belonging, ...] = ()


@dataclass(frozen=True, eq=False)
class LooseParts:
    """A chair within a larger object."""

    faces: Ints  # (F,) among all the scene's
    points: Floats  # (V, 3) their corners


@dataclass(frozen=True, eq=False)
class Movement:
    """One of the artist's objects, moved by somebody. It then rests where it was left, until its next movement."""

    thing: str  # its name
    who: int  # an index in the cast
    start: int  # a frame at numeric.FPS
    offsets: Floats  # (N, 4, 4) rigid, in the solver's space: from where the artist put it to where it is
    only: LooseParts | None = None  # where the rest of it stays

    @property
    def what(self) -> tuple[str, int]:
        """The same for all movements of one load."""
        return self.thing, int(self.only.faces[0]) if self.only else -1


def displacement(movements: Iterable[Movement], count: int) -> Floats:
    """(count, 4, 4) one object's offset in every frame."""
    offsets = np.tile(np.eye(4), (count, 1, 1))
    for movement in sorted(movements, key=lambda movement: movement.start):
        reached = np.minimum(np.arange(count - movement.start), len(movement.offsets) - 1)
        offsets[movement.start :] = movement.offsets[reached]
    return offsets


@dataclass(frozen=True, eq=False)
class Change:
    """One of the artist's objects, switched by somebody."""

    thing: str  # its name
    people: tuple[int, ...]  # indices in the cast
    levels: Floats  # (T,) 0 off, 1 on


@dataclass(frozen=True, eq=False)
class Performance:
    roles: tuple[Role, ...]  # in the cast's order, all of the same length
    movements: tuple[Movement, ...] = ()
    changes: tuple[Change, ...] = ()
    traces: tuple[PersonTrace, ...] = ()  # one for each role
    warnings: tuple[str, ...] = ()  # wishes that are not met
