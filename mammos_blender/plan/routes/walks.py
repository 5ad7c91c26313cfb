"""A planned walk, and how all of them add up to the plan."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...cast.types import Cast
from ...core.numeric import frames
from ..floor.traffic import UPRIGHT, Discs, discs
from ..timeline.stop_lists import Call, Progress, Rounds
from ..types import Anchor, Itinerary, Meeting, Plan, Stay, Visit
from .pacing import Track

NOTICING = frames(3.5)  # before a partner has arrived
CLOSING = frames(0.5)  # after the last hold


@dataclass(frozen=True, eq=False)
class Walk:
    origin: Call
    call: Call
    end: int  # of the hold at the origin
    track: Track | None  # None for staying in the pose

    @property
    def leave(self) -> int:
        return self.end + (self.origin.stop.leaving if self.track else 0)

    @property
    def arrive(self) -> int:
        return self.leave + (len(self.track.heading) - 1 if self.track else 0)

    @property
    def start(self) -> int:
        return self.arrive + (self.call.stop.settling if self.track else 0)

    @property
    def late(self) -> float:
        """Frames by which it misses its deadline."""
        return max(self.start - self.call.times.due - self.call.times.grace, 0)

    def taken(self) -> tuple[Discs, Discs, Discs]:
        """The floor that is needed to rise, to walk and to settle."""
        places = self.track.position if self.track else self.origin.stop.spot[None]
        clock = np.arange(self.leave, self.arrive + 1)
        return (
            self.origin.stop.swept.during(self.end, self.leave),
            discs(places, UPRIGHT, clock, clock),
            self.call.stop.swept.during(self.arrive, self.start),
        )


def last_frame(progress: Progress, wished: int | None) -> int:
    """Of a finished story. One that is too short is filled by holding the last poses."""
    done = max(progress.done_at(calls[-1]) for calls in progress.rounds)
    return wished if wished is not None and done <= wished else done + CLOSING


def assemble(
    cast: Cast, rounds: Rounds, walks: list[Walk], stays: Sequence[Sequence[Stay]], wished: int | None
) -> Plan:
    progress = Progress(rounds)
    progress.starts |= {walk.call: walk.start for walk in walks}
    last = last_frame(progress, wished)
    walks = [_kept_busy(walk, progress, stays[walk.call.who]) for walk in walks]
    into, out_of = {walk.call: walk for walk in walks}, {walk.origin: walk for walk in walks}
    visits, itineraries, own = {}, [], defaultdict(list)
    for walk in walks:
        own[walk.call.who].append(walk)
    for who, person in enumerate(cast.people):
        calls = [call for call in rounds[who] if not call.waypoint]
        anchors: dict[Anchor, Anchor] = {}  # a copy for whoever has stood aside, and comes back to where they were
        for call, stay in zip(calls, stays[who], strict=True):
            if call in into and into[call].track:
                anchors[stay.anchor] = replace(stay.anchor) if stay.anchor in anchors else stay.anchor
            anchor = anchors.setdefault(stay.anchor, stay.anchor)
            coming = (into[call].arrive, into[call].start) if call in into else (0, 0)
            going = (out_of[call].end, out_of[call].leave) if call in out_of else (last, last)
            visits[call] = Visit(anchor, *coming, *going, stay.step, stay.number, stay.shown, call.times.look)
        position, heading = np.tile(calls[0].stop.spot, (last + 1, 1)), np.full(last + 1, calls[0].stop.heading, float)
        for walk in own[who]:
            if walk.track:
                turned = heading[walk.leave] + walk.track.heading - walk.track.heading[0]
                position[walk.leave + 1 : walk.arrive] = walk.track.position[1:-1]
                heading[walk.leave : walk.arrive] = turned[:-1]
                position[walk.arrive :], heading[walk.arrive :] = walk.call.stop.spot, turned[-1]
        itineraries.append(Itinerary(tuple(visits[call] for call in calls), position, heading, name=person.name))
    meetings = [
        Meeting(
            tuple(call.who for call in party),
            max(visits[call].start for call in party),
            min(visits[call].end for call in party),
            interaction=interaction,
        )
        for interaction, party in sorted(progress.parties.items())
    ]
    # From one appointment straight to the next, no other choice of places would help.
    late = sum(walk.late for walk in walks if not (walk.origin.times.until and walk.call.times.until))
    return Plan(tuple(itineraries), tuple(meetings), late, _strolls(walks))


def _kept_busy(walk: Walk, progress: Progress, stays: Sequence[Stay]) -> Walk:
    """Whoever is to be met where they are goes on with what they do, until their partners have nearly come."""
    if walk.track or walk.origin.step is None or walk.origin.interaction or walk.origin.times.leave is not None:
        return walk
    others = [progress.starts[call] for call in progress.party(walk.call) if call is not walk.call]
    if not (others and stays[walk.origin.step].step.activity):
        return walk
    return replace(walk, end=max(walk.end, min(min(others) - NOTICING, int(min(walk.call.times.due, min(others))))))


def _strolls(walks: list[Walk]) -> tuple[Meeting, ...]:
    parties = defaultdict(list)
    for walk in walks:
        if walk.call.together:
            parties[walk.call.together].append(walk)
    strolls = (
        Meeting(
            tuple(each.call.who for each in own),
            max(each.leave for each in own),
            min(each.arrive for each in own),
            party,
        )
        for party, own in parties.items()
    )
    return tuple(stroll for stroll in strolls if stroll.start < stroll.end)
