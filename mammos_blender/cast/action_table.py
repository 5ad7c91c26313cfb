"""What a step can ask for. A new action is a row here, and the class in `actions/` that the row names."""

from dataclasses import dataclass
from enum import Enum


class Posture(Enum):
    """The values are stored in .blend files."""

    STANDING = "stand"
    SEATED = "sit"
    LYING = "lie"


@dataclass(frozen=True)
class ActionRow:
    number: int  # stored in .blend files
    solver: str  # by its path in `actions/`, since the sidebar must not load what that needs
    posture: Posture
    tooltip: str


ACTIONS = {
    "stand": ActionRow(1, "stand.Stand", Posture.STANDING, "Stand on the floor"),
    "sit": ActionRow(2, "sit.sit.Sit", Posture.SEATED, "Sit on a chair, a sofa or the side of a bed"),
    "lie": ActionRow(3, "lie.lie.Lie", Posture.LYING, "Lie on a bed or a long sofa"),
    "use": ActionRow(4, "use.use.Use", Posture.STANDING, "Use an object that carries a behaviour"),
    "climb": ActionRow(
        5, "climb.Climb", Posture.STANDING, "Climb a ladder, or a wall whose holds are the object's children"
    ),
}
