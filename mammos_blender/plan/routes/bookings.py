"""The floor that the walks planned so far have taken, and the floor that people at rest are holding."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import combinations

import numpy as np

from ...core.numeric import Floats, Ints
from ..floor.traffic import HAIR, NOBODY, PASSING, Discs, Ledger, discs, join, trail
from ..timeline.ordering import FEW
from ..timeline.stop_lists import Call, Progress
from .bystanders import SLACKS, Bystanders, Standpoints, nodes_near
from .walks import Walk

NEXT_DOOR = 12.0  # metres from a route within which people's next places are looked for
WISHED = 5.0  # added to the cost of a metre over somebody's next place, which they cannot take until one has passed


class Bookings:
    """Everything is asked for round some points, so that a walk's cost does not grow with the cast or the story."""

    def __init__(self, standpoints: Standpoints, progress: Progress, solid: bool) -> None:
        self.crowd = Bystanders(standpoints, [calls[0].stop for calls in progress.rounds], solid, wary=True)
        self.settled = [0] * len(progress.rounds)  # when each took their present pose
        self._progress = progress
        self._crowded = solid and len(progress.rounds) > FEW  # among few, a walk is over before its floor is wanted
        self._resting, self._walking = Ledger(), Ledger()
        self.wished = np.zeros(len(standpoints.ways.points))  # (N,) to add to the toll
        self._talks: dict[int, Ints] = {}  # the nodes between the members of each party that has begun to gather
        self._partings: dict[int, float] = {}
        for calls in progress.rounds:
            self.note_arrival(calls[0])

    def take(self, walk: Walk) -> None:
        who, (rising, walking, sitting) = walk.call.who, walk.taken()
        self._resting.add(join([walk.origin.stop.held.during(self.settled[who], walk.end), rising]), who)
        self._resting.add(sitting, who)
        self._walking.add(trail(walking.centres, walking.first), who)
        self.settled[who] = walk.start

    @contextmanager
    def trying(self, who: int) -> Iterator[None]:
        """What one person takes meanwhile is given back afterwards."""
        before = len(self._resting), len(self._walking), self.settled[who]
        yield
        self._resting.keep(before[0])
        self._walking.keep(before[1])
        self.settled[who] = before[2]

    def parked(self, points: Floats, metres: float, squeeze: int) -> Discs:
        """Those who stay put, but for whoever is lifted from the crowd."""
        near = self.crowd.about(points, metres)
        held = [self.crowd.stops[who].held for who in near]
        settled = np.repeat([self.settled[who] for who in near], [len(each.radii) for each in held])
        return join(held).during(settled, np.inf).grown(-SLACKS[squeeze])

    def passing(self, who: int, points: Floats, metres: float, frame: float, squeeze: int) -> Discs:
        """The others who are there from the frame on, and will be gone again."""
        if not self.crowd.solid:
            return NOBODY
        resting, walking = (each.about(points, metres, frame, who) for each in (self._resting, self._walking))
        return join([resting.grown(-SLACKS[squeeze]), walking])

    def vacancy(self, call: Call, frame: float, squeeze: int) -> float:
        """From when those who pass leave a pose's place free. They may come as near as to anybody at rest."""
        held, found = call.stop.held, [frame]
        for ledger, nearer in (self._resting, 0), (self._walking, PASSING + HAIR):
            if self.crowd.solid and len(held.radii):
                others = ledger.about(held.centres, held.radii.max(), frame, call.who)
                touching = others.pairs(held.centres, held.radii, -nearer - SLACKS[squeeze])[1]
                found.append(others.last[touching].max(initial=0))
        return max(found)

    def next_places(self, who: int, points: Floats) -> Discs:
        """Those of the others who are near."""
        others = [other for other in self.crowd.about(points, NEXT_DOOR) if other != who and self._crowded]
        return join([goal.held for start, goal in self._progress.next_walks(others) if goal is not start])

    def wish(self, who: int, sign: int) -> None:
        """Mark somebody's next place, or take the mark off again."""
        for _, goal in self._progress.next_walks([who] if self._crowded else []):
            standpoint = self.crowd.standpoints[goal]
            self.wished[standpoint.nodes] += sign * WISHED * standpoint.shut[0]

    def note_arrival(self, call: Call) -> None:
        self.wish(call.who, 1)
        if call.interaction is None or not self.crowd.solid:
            return
        party = self._progress.party(call)
        if call.interaction not in self._talks:
            pairs = combinations([member.stop.spot for member in party], 2)
            between = join([discs(np.linspace(one, other, 9)[2:-2], 0.05) for one, other in pairs])
            self._talks[call.interaction] = nodes_near(self.crowd.standpoints.ways, between, 0)
        gathered = all(member in self._progress.starts for member in party)
        self._partings[call.interaction] = self._progress.done_at(party[0]) if gathered else np.inf

    def conversations(self, origin: Call, frame: int) -> Ints:
        """The nodes within each party but one's own that has begun to gather, and has not broken up by the frame."""
        going_on = (each for each, parting in self._partings.items() if parting >= frame and each != origin.interaction)
        return np.concatenate([np.zeros(0, int), *(self._talks[each] for each in going_on)])
