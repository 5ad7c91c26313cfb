"""Who does what."""

from dataclasses import dataclass
from typing import Literal

from .action_table import ACTIONS, Posture
from .appearance import Appearance
from .events import Events

Action = Literal["stand", "sit", "lie", "use", "climb"]
Point = tuple[float, float, float]


@dataclass(frozen=True)
class Step:
    action: Action
    interaction: int | None = None
    seconds: float | None = None  # the least time that the pose is held; None for the default
    at: Point | None = None  # on the floor, seat or mattress meant
    object: str | None = None  # the name of what is used or climbed
    behavior: str | None = None  # which of that object's; None for the first that is valid
    face: Point | str | None = None  # a point, or an object's name, to turn to
    look_at: Point | str | None = None  # the same, or a person's name, to follow with the head and eyes
    via: tuple[Point, ...] = ()  # passed on the way here, in order
    arrive_by: int | None = None  # the scene frame by which the pose is held
    offstage: bool = False  # unseen here: a first step is where they enter, and a last one where they leave
    clip: str | None = None  # a BVH file's path, or the name of an animated armature

    @property
    def posture(self) -> Posture:
        return ACTIONS[self.action].posture

    @property
    def least_seconds(self) -> float:
        if self.seconds is not None:
            return self.seconds
        return 5.0 if self.interaction else 0.0 if self.offstage else 2.0


@dataclass(frozen=True)
class Person:
    name: str
    steps: tuple[Step, ...]
    style: str | None = None
    style_strength: float = 1.0
    rig: str | None = None  # the name of the artist's own armature, to play them instead of a made body
    appearance: Appearance = Appearance()  # noqa: RUF009  # it is frozen
    pace: float = 1.0  # times their natural walking speed
    strength: float = 1.0  # times their natural strength, in reactions and climbs
    take: int = 0  # another number gives other places, routes and gestures, in the same body
    locked: bool = False  # keep their baked keys, if they have any


@dataclass(frozen=True)
class Shot:
    start: int | None = None  # the scene frame at which the story begins; None for the scene's first
    frames: int | None = None  # its exact length; None for as long as it takes
    camera: str | None = None  # the name of the one in whose view unpinned steps are held


@dataclass(frozen=True)
class Cast:
    people: tuple[Person, ...]
    shot: Shot = Shot()
    events: Events = Events()  # noqa: RUF009  # it is frozen

    def interactions(self) -> dict[int, list[tuple[int, int]]]:
        """For each interaction id, in rising order, its members as (person index, step index)."""
        members: dict[int, list[tuple[int, int]]] = {}
        for who, person in enumerate(self.people):
            for number, step in enumerate(person.steps):
                if step.interaction:
                    members.setdefault(step.interaction, []).append((who, number))
        return dict(sorted(members.items()))
