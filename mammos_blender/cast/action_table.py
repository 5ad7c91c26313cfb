"""What a step can ask for. A new action is a row here, and the class in `actions/` that the row names."""

from dataclasses import dataclass
from enum import StrEnum


class Posture(StrEnum):
    """The values are stored in .blend files."""

    STANDING = "stand"
    SEATED = "sit"
    LYING = "lie"


@dataclass(frozen=True)
class ActionRow:
    number: int  # stored in .blend files
    solver: str  # by its path in `actions/`, since the sidebar must not load what that needs
    posture: Posture
    verb: str  # after a name, on the timeline
    tooltip: str
    keys: tuple[str, ...] = ("at", "interaction")  # of those that not every action has. It needs an `object` it has
    turns: bool = False  # the whole body turns to what is looked at


ACTIONS = {
    "stand": ActionRow(
        1,
        "stand.Stand",
        Posture.STANDING,
        "stands",
        "Stand on the floor",
        ("at", "interaction", "offstage", "clip"),
        turns=True,
    ),
    "sit": ActionRow(
        2,
        "sit.sitting.Sit",
        Posture.SEATED,
        "sits",
        "Sit on a chair, a sofa or the side of a bed",
        ("at", "interaction", "clip"),
    ),
    "lie": ActionRow(3, "lie.lying_in_bed.Lie", Posture.LYING, "lies down", "Lie on a bed or a long sofa"),
    "use": ActionRow(
        4,
        "use.use.Use",
        Posture.STANDING,
        "acts",
        "Use an object that carries a behaviour",
        ("at", "interaction", "object", "behavior"),
    ),
    "climb": ActionRow(
        5,
        "climb.Climb",
        Posture.STANDING,
        "climbs",
        "Climb a ladder, or a wall whose holds are the object's children",
        ("object",),
    ),
    "lean": ActionRow(6, "lean.Lean", Posture.STANDING, "leans", "Lean on a wall, a door frame, a counter or a rail"),
}


def actions_with(key: str) -> list[str]:
    """Empty for a key that every step may have."""
    return [name for name, row in ACTIONS.items() if key in row.keys]
