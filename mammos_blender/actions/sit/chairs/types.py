"""What is planned for taking a seat at a table. A stand is a level frame, as in `level_frames`."""

from dataclasses import dataclass, field

from ....body.limbs import Aim
from ....core.numeric import Floats, frames, length
from ....plan.types import Approach, Routine

EARLY = frames(0.87)  # before the walk has come to rest, from when one pulls the chair
EDGING = frames(0.35)  # the same where there is little room, and so no corner to cut
REACH = frames(0.7)  # for the chair's back, before that
QUICK_REACH = frames(0.5)  # where the arm would otherwise come out in a doorway
LANDED = frames(0.95)  # from starting to sit down until the seat bears enough for a foot to lift
HITCH = 0.58, 0.75  # seconds in which the feet walk on and the hips follow, and more for each metre
HIPS, SWIVEL = (0.1, 1.0), (0.0, 0.75)  # the shares of a hitch between which the hips slide, and turn
HANDS_UP = frames(0.97)  # from the seat to the table
FLOWING = frames(0.25)  # by which one hand begins that before the last hitch is over


class NoRoom(Exception):
    """Why one way on to a chair does not work, worded to follow "because", and what would make it work."""

    def __init__(self, cause: str, cure: str) -> None:
        super().__init__(cause)
        self.cure = cure


class IllFitting(NoRoom):
    def __init__(self) -> None:
        super().__init__("this person does not fit on it", "Choose another seat")


@dataclass(frozen=True, eq=False)
class Table:
    edge: Floats  # a stand on the near edge of the top, before the sitter and square to it


@dataclass(frozen=True, eq=False)
class Pull:
    """How a chair is moved. Its stands are on the floor under the middle of its seat."""

    stands: Floats  # (K, 4) in each frame of the approach until it is let go, beginning where the artist put it
    reach: int  # frames before that in which the hand goes to it
    side: int  # the hand that takes it
    back: Aim  # that hand on its back, where the artist put it
    rims: tuple[Aim, Aim]  # each hand on the side of its seat or on an arm, likewise


@dataclass(frozen=True, eq=False)
class Seating(Routine):
    """Step to a chair, sit down and hitch up to the table. Leaving is the same backwards.

    Each part begins before the last is over. Their clock is the frames since the approach began.
    """

    approach: Approach = field(kw_only=True)
    hips: Floats  # (H + 1, 4) a stand that carries the sitter: at the landing, and after each hitch
    feet: Floats  # (H + 1, 4) and one that carries the feet
    table: Table | None  # if the hands rest on it
    pull: Pull | None  # None where the chair stays put

    @property
    def hitch(self) -> int:
        """Frames for each."""
        return frames(HITCH[0] + HITCH[1] * float(length((self.hips[1] - self.hips[0]) * (1, 1, 0, 0.36))))

    @property
    def settled(self) -> int:
        """The frame of the approach at which all is done."""
        return self.approach.sitting_down + LANDED + (len(self.hips) - 1) * self.hitch + HANDS_UP - FLOWING
