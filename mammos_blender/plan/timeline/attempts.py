"""What the walks are planned in: the things that all attempts share, and the state of one attempt."""

from dataclasses import dataclass
from itertools import takewhile

from ...core.numeric import Bools, frames
from ..floor.obstacles import Obstacles
from ..floor.traffic import Discs, join
from ..routes.bookings import Bookings
from ..routes.bystanders import SLACKS
from ..routes.open_ways import OpenWays
from ..routes.walks import Walk
from ..types import PlanOptions
from .ordering import MoveOrder
from .rehearsal import Jam
from .stop_lists import Call, Progress

GETTING_CLEAR = frames(2.5)  # between standing ready and being out of the way of something that comes
GHOSTS = 10.0  # a slack with which nobody is in anybody's way


@dataclass(frozen=True, eq=False)
class SharedGround:
    open_ways: OpenWays
    fit: Bools  # (N,) the nodes at which one may wait
    names: list[str]
    paces: list[float]  # m/s
    stumbles: dict[int, Discs]  # where an earlier attempt found somebody reacting to a push or a hazard
    obstacles: Obstacles
    lens: Discs  # the floor in front of the camera
    wished_end: int | None
    options: PlanOptions


class Attempt:
    """The walks planned so far in one order, and the floor that they have taken."""

    def __init__(self, shared: SharedGround, order: MoveOrder, squeeze: int) -> None:
        solid = shared.options.avoidance
        self.shared, self.order, self.ways = shared, order, shared.open_ways.ways
        self.obstacles = shared.obstacles.loosened(SLACKS[squeeze] if solid else GHOSTS)
        self.progress = Progress(order.rounds)
        self.bookings = Bookings(shared.open_ways.standpoints, self.progress, solid)
        self.walks: list[Walk] = []

    def stumbles(self, who: int) -> Discs:
        others = [each for other, each in self.shared.stumbles.items() if other != who]
        return join(others if self.bookings.crowd.solid else [])

    def run_into(self, call: Call, until: int) -> Jam | None:
        """Whether an obstacle meets somebody in their present pose before a frame."""
        hit = self.obstacles.first_hit(call.stop.held.during(self.bookings.settled[call.who], until))
        return hit and Jam(call, call, (), hit[1], max(hit[0], 0))

    def needed(self, call: Call) -> int:
        """For about how many frames a pose is kept. Obstacles may have the place again afterwards."""
        calls, rough = self.order.rounds[call.who], self.order.starts
        if call not in rough or not len(self.obstacles.owners):  # a refuge, or nothing to have it again
            return GETTING_CLEAR
        stay = list(takewhile(lambda each: each.stop is call.stop, calls[calls.index(call) :]))
        if stay[-1].times.until and stay[-1] is not calls[-1]:
            return int(max(stay[-1].times.until - max(call.times.due, rough[call]), 0))
        ends = [each[-1] for each in self.order.rounds] if stay[-1] is calls[-1] else self.progress.party(stay[-1])
        end = max(max(rough[each] + each.times.hold, each.times.until) for each in ends)
        if stay[-1] is calls[-1]:
            end = max(end, self.shared.wished_end or 0)
        return end - rough[call] + call.stop.leaving + GETTING_CLEAR
