"""Who does what."""

from dataclasses import dataclass
from typing import Literal

Action = Literal["stand", "sit", "lie", "use"]
Point = tuple[float, float, float]


@dataclass(frozen=True)
class Step:
    action: Action
    interaction: int | None = None
    seconds: float | None = None  # the least time that the pose is held; None for the default
    at: Point | None = None  # on the floor, seat or mattress meant
    object: str | None = None  # the name of what a `use` step uses
    behavior: str | None = None  # which of that object's; None for the first that is valid
    face: Point | str | None = None  # a point, or an object's name, to turn to

    @property
    def least_seconds(self) -> float:
        if self.seconds is not None:
            return self.seconds
        return 5.0 if self.interaction else 2.0


@dataclass(frozen=True)
class Person:
    name: str
    steps: tuple[Step, ...]
    style: str | None = None
    style_strength: float = 1.0
    rig: str | None = None  # the name of the artist's own armature, to play them instead of a made body


@dataclass(frozen=True)
class Cast:
    people: tuple[Person, ...]

    def interactions(self) -> dict[int, list[tuple[int, int]]]:
        """For each interaction id, in rising order, its members as (person index, step index)."""
        members: dict[int, list[tuple[int, int]]] = {}
        for who, person in enumerate(self.people):
            for number, step in enumerate(person.steps):
                if step.interaction:
                    members.setdefault(step.interaction, []).append((who, number))
        return dict(sorted(members.items()))
