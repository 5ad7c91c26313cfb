"""What is settled about an activity before the walks have been timed."""

from dataclasses import dataclass, field

from ....cast.activity_table import ACTIVITIES, ActivityRow
from ....cast.types import Step
from ....core.numeric import Floats
from ..acts.types import Act, Doer
from ..behaviors.props import Prop
from .items import Item
from .tables import Laid


@dataclass(frozen=True, eq=False)
class Brought:
    """An item in the story."""

    owner: int
    item: Item
    prop: Prop
    offset: Floats | None  # (4, 4) at which it lies from the first frame; None in a pocket


@dataclass(frozen=True, eq=False)
class Pastime:
    """Steps in a row through which one person keeps at one thing."""

    steps: dict[int, Step]  # by number
    doers: dict[int, Doer]  # likewise, with the thing in hand
    prop: Prop
    offset: Floats  # (4, 4) of the thing, where it lies at first
    taking: Act | None = None  # None for what is in the hand already, or is not held
    leaving: Act | None = None  # and for what stays there
    ours: bool = True  # and not the scene's
    rests: bool = False  # it may be put back and taken again meanwhile
    left: Laid | None = None  # where it is put down at another table
    stays: dict[int, int] = field(default_factory=dict)  # by number, as each is written


def row_of(step: Step) -> ActivityRow:
    return ACTIVITIES[step.activity or ""]
