"""What is planned for taking a seat at a table. A stand is a level frame, as in `level_frames`."""

from dataclasses import dataclass

from ....body.limbs import Aim
from ....core.numeric import Floats, frames
from ....plan.types import Anchor, Routine
from ....scene.types import Field

REACH = frames(0.8)  # for the chair's back
HITCH = frames(0.95)  # the feet move on, and then the hips
HANDS_UP = frames(1.1)  # from the seat to the table


class NoRoom(Exception):
    """Why one way on to a chair does not work, worded to follow "because"."""


@dataclass(frozen=True, eq=False)
class Table:
    edge: Floats  # a stand on the near edge of the top, before the sitter and square to it


@dataclass(frozen=True, eq=False)
class Pull:
    """How a chair is moved. Its stands are on the floor under the middle of its seat."""

    things: tuple[int, ...]  # moving these moves all of it
    stands: Floats  # (K, 4) in each frame from arriving until it is let go, beginning where the artist put it
    side: int  # the hand that takes it
    back: Aim  # that hand on its back, where the artist put it
    rims: tuple[Aim, Aim]  # each hand on the side of its seat or on an arm, likewise


@dataclass(frozen=True, eq=False)
class Seating(Routine):
    """Step to a chair, sit down and hitch up to the table. Leaving is the same backwards."""

    track: Floats  # (W + 1, 4) the stander in each frame, from the anchor's spot to the landing's
    landing: Anchor  # the sitter on first meeting the seat
    hips: Floats  # (H + 1, 4) a stand that carries the sitter: at the landing, and after each hitch
    feet: Floats  # (H + 1, 4) and one that carries the feet
    ground: Field  # what the shoes may meet on the way
    table: Table | None  # if the hands rest on it
    pull: Pull | None  # None where the chair stays put
