"""What a step can ask for. A new action is a row here, and the class in `actions/` that the row names."""

from dataclasses import dataclass
from enum import StrEnum

_PLACED = ("at", "interaction")
_HELD = (*_PLACED, "activity")


class Posture(StrEnum):
    """The values are stored in .blend files."""

    STANDING = "stand"
    SEATED = "sit"
    LYING = "lie"


@dataclass(frozen=True)
class ActionRow:
    number: int  # stored in .blend files
    solver: str  # by its path in `actions/`, since the sidebar must not load what that needs
    verb: str  # after a name, on the timeline
    tooltip: str
    keys: tuple[str, ...] = _PLACED  # of those that not every action has. It needs an `object` it has
    posture: Posture = Posture.STANDING
    turns: bool = False  # the whole body turns to what is looked at
    two_handed: bool = False


ACTIONS = {
    "stand": ActionRow(1, "stand.Stand", "stands", "Stand on the floor", (*_HELD, "offstage", "clip"), turns=True),
    "sit": ActionRow(2, "sit.sitting.Sit", "sits", "Sit on a seat or a bed's side", (*_HELD, "clip"), Posture.SEATED),
    "lie": ActionRow(3, "lie.lying_in_bed.Lie", "lies down", "Lie on a bed or a long sofa", posture=Posture.LYING),
    "use": ActionRow(4, "use.use.Use", "acts", "Use an object that has a behaviour", (*_PLACED, "object", "behavior")),
    "climb": ActionRow(
        5, "climb.Climb", "climbs", "Climb a ladder or a wall, by the object's children", ("object",), two_handed=True
    ),
    "lean": ActionRow(6, "lean.Lean", "leans", "Lean on a wall, a door frame, a counter or a rail", _HELD),
}


def actions_with(key: str) -> list[str]:
    """Empty for a key that every step may have."""
    return [name for name, row in ACTIONS.items() if key in row.keys]
