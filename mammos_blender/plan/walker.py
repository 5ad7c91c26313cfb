"""Timing the walks one at a time, each against all those before it.

Whoever has no further walk planned counts as staying for ever. So the plan is free of collisions after every walk, and
nothing has to be repaired afterwards.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, takewhile

import numpy as np

from ..numeric import FPS, Floats, frames, length
from ..settings import Settings
from .calls import Call, Progress
from .obstacles import Obstacles
from .ordering import Jam, Order
from .pacing import pace_curve
from .refuges import refuges
from .search import LATENESS, Errand, search, standing_costs
from .smoothing import smooth
from .steering import steering_costs
from .traffic import PASSING, UPRIGHT, Discs, clashes, discs, first_free, join
from .walks import Walk, last_frame
from .walkways import Walkways

LINGERING = (0.1, 0.9)  # seconds added to a hold
EARLINESS = (0.2, 1.2)  # seconds by which one aims to arrive before the last of one's party
UNISON = frames(0.35)  # within which two people who set off look drilled
NOTICED = 4  # of the latest walks; a crowd cannot all take turns
IN_SIGHT = 8.0  # metres within which that would be seen
FASTEST = 1.6  # m/s to which anybody hurries
BARRED = 0.2  # metres from a walker's centre line to a cue's barred points
GETTING_CLEAR = frames(2.5)  # between standing ready and being out of the way of something that comes
ASIDE = frames(8.0)  # for which a refuge has to be out of everything's way
STANDSTILL = frames(3.0)  # an obstacle that rests for longer is walked round, and not waited for
STUMBLE = 3  # frames either side of each place in a reaction
FAR_OFF = 1e7  # frames; in an errand only those who have to be walked round stay for ever
_NEVER = np.zeros((0, 2))


@dataclass(frozen=True, eq=False)
class Venue:
    """What every attempt at the timeline shares."""

    ways: Walkways
    names: list[str]
    obstacles: Obstacles
    lens: Discs  # the floor in front of the camera
    wished_end: int | None
    settings: Settings


class Walker:
    """Plans the walks in their order, and keeps the floor that each has taken. A walk in `hastes` loses no time."""

    def __init__(self, venue: Venue, order: Order, paces: list[float], slack: float, hastes: dict[Call, float]) -> None:
        self.venue, self.ways, self.settings = venue, venue.ways, venue.settings
        self.order, self.paces, self.slack, self.hastes = order, paces, slack, hastes
        self.obstacles = venue.obstacles.loosened(slack)
        self.progress = Progress(order.rounds)
        self.walks: list[Walk] = []
        self.taken = [join([]) for _ in order.rounds]
        self.settled = [0] * len(order.rounds)  # when each took their present pose

    def play(self) -> list[Walk] | Jam:
        for who in self.order.movers:
            origin, call = self.progress.current(who), self.progress.upcoming(who)
            staying = origin.stop is call.stop
            walks = [Walk(origin, call, self.progress.free_at(who), None)] if staying else self._plan(origin, call)
            if isinstance(walks, Jam):
                return walks
            self.walks += walks
            self.progress.advance(who, walks[-1].start)
        last = last_frame(self.progress, self.venue.wished_end)
        return next(filter(None, (self._run_into(calls[-1], last) for calls in self.order.rounds)), self.walks)

    def _plan(self, origin: Call, call: Call) -> list[Walk] | Jam:
        who, free = call.who, self.progress.free_at(call.who)
        if jam := self._run_into(origin, free):
            return jam
        rng = self.settings.random("walk", self.venue.names[who], len([w for w in self.walks if w.call.who == who]))
        end = free + frames(rng.uniform(*LINGERING))
        end = max(end, self._in_time_for(origin, call) - frames(rng.uniform(*EARLINESS)))
        if origin.cue.brisk or call in self.hastes or origin.times.until:
            end = free
        elif hit := self.obstacles.first_hit(origin.stop.swept.during(free, np.inf)):
            end = max(min(end, hit[0] - origin.stop.leaving - GETTING_CLEAR), free)
        walk = self._find(origin, call, end, rng)
        if isinstance(walk, Jam):
            return (walk.frame is not None and self._dodge(origin, call, free, rng)) or walk
        self._take(walk)
        return [walk]

    def _find(self, origin: Call, call: Call, end: int, rng: np.random.Generator) -> Walk | Jam:
        jam = None
        for errand in self._errands(origin, call, end):
            if (walk := self._walk(origin, call, errand, rng)) and not (jam := self._run_into(origin, walk.end)):
                return walk
        return jam or self._blocked(origin, call, errand)

    def _dodge(self, origin: Call, call: Call, free: int, rng: np.random.Generator) -> list[Walk] | None:
        """Two walks, with a wait between them where nothing passes."""
        who, obstacles = call.who, self.obstacles.discs
        soon = obstacles[(obstacles.last >= free) & (obstacles.first < free + origin.stop.leaving + ASIDE)]
        before = self.taken[who], self.settled[who]
        for stop in refuges(self.ways, origin.stop, join([soon, *self._others(call, free)])):
            aside = Call(who, call.step, stop, cue=call.cue, waypoint=True)
            if isinstance(out := self._find(origin, aside, free, rng), Walk):
                self._take(out)
                if isinstance(on := self._find(aside, call, out.start, rng), Walk):
                    self._take(on)
                    return [out, on]
                self.taken[who], self.settled[who] = before
        return None

    def _walk(self, origin: Call, call: Call, errand: Errand, rng: np.random.Generator) -> Walk | None:
        costs = standing_costs(self.ways, errand)
        if self.settings.mapper and not errand.via:
            costs = costs + steering_costs(self.ways, errand, costs, rng)
        if (found := self._attempt(origin, call, errand, costs)) is None:
            return None
        walk, slip = found
        if slip > LATENESS:
            # The route may swerve round somebody who, after the longer wait, is no longer there.
            again = self._attempt(origin, call, replace(errand, earliest=walk.leave), costs)
            walk = again[0] if again and again[0].arrive <= walk.arrive + FPS else walk
        if walk.late:
            # Set off sooner if the hold allows it, and wait for nobody out of mere courtesy.
            free = max(self.progress.free_at(call.who), self.settled[call.who]) + origin.stop.leaving
            sooner = max(free, min(errand.earliest, walk.leave - int(walk.start - call.times.due) - LATENESS))
            again = self._attempt(origin, call, replace(errand, earliest=sooner, passing=join([]), vacant=0), costs)
            walk = again[0] if again and again[0].start < walk.start else walk
        return walk

    def _take(self, walk: Walk) -> None:
        who, (rising, walking, sitting) = walk.call.who, walk.taken()
        at_rest = join([walk.origin.stop.held.during(self.settled[who], walk.end), rising, sitting])
        self.taken[who] = join([self.taken[who], at_rest.grown(-self.slack), walking.grown(PASSING)])
        self.settled[who] = walk.start

    def _attempt(self, origin: Call, call: Call, errand: Errand, costs: Floats) -> tuple[Walk, int] | None:
        """A walk whose final track touches nobody, and by how many frames it had to be put off for that."""
        start, goal = origin.stop, call.stop
        route = search(self.ways, errand, costs)
        curve = None if route is None else smooth(route, errand, self.ways.ground)
        if route is None or curve is None:
            return None
        walk = Walk(origin, call, 0, pace_curve(curve, self.ways.ground, (start.heading, goal.heading), errand.pace))
        move = join([*walk.taken(), goal.held.during(walk.start, np.inf)])
        visit = join([*walk.taken(), goal.held.during(walk.start, walk.start + self._needed(call))])
        shunned = np.concatenate([self._unison(walk), clashes(visit, self.obstacles.discs)])
        wished = route.departure - start.leaving
        free = first_free(move, join(list(self._others(call, 0))), wished, shunned)
        return None if free is None else (replace(walk, end=free), free - wished)

    def _pace(self, call: Call) -> float:
        easy = self.paces[call.who]
        return max(min(easy * self.hastes.get(call, 1.0), FASTEST), easy)

    def _needed(self, call: Call) -> int:
        """For about how many frames a pose is kept. Obstacles may have the place again afterwards."""
        calls, rough = self.order.rounds[call.who], self.order.starts
        if call not in rough:  # a refuge
            return GETTING_CLEAR
        stay = list(takewhile(lambda each: each.stop is call.stop, calls[calls.index(call) :]))
        if stay[-1].times.until and stay[-1] is not calls[-1]:
            return int(max(stay[-1].times.until - max(call.times.due, rough[call]), 0))
        ends = [each[-1] for each in self.order.rounds] if stay[-1] is calls[-1] else self.progress.party(stay[-1])
        end = max(max(rough[each] + each.times.hold, each.times.until) for each in ends)
        if stay[-1] is calls[-1]:
            end = max(end, self.venue.wished_end or 0)
        return end - rough[call] + call.stop.leaving + GETTING_CLEAR

    def _in_time_for(self, origin: Call, call: Call) -> int:
        """When to end the hold so as to arrive with the last of the party. Nobody dawdles where others are waiting."""
        if origin.stop in self.order.awaited or call.interaction is None:
            return 0
        rough, real = self.order.starts, self.progress.starts
        others = [real.get(member, rough[member]) for member in self.progress.party(call) if member is not call]
        return int(min(max(others, default=np.inf), call.times.due)) - self.order.durations[call]

    def _others(self, call: Call, frame: int) -> tuple[Discs, Discs]:
        """The rest of the cast: those who stay put, and those who pass from the frame on."""
        others = self.progress.others(call.who) if self.settings.avoidance else []
        parked = join([other.stop.held.during(self.settled[other.who], np.inf) for other in others])
        passing = join([each for other in others for each in (self.taken[other.who], self._stumbling(other.who))])
        return parked.grown(-self.slack), passing[passing.last >= frame]

    def _stumbling(self, who: int) -> Discs:
        """Where an earlier attempt found somebody reacting to a push or a hazard."""
        rows = self.settings.brief.stumbles.get(self.venue.names[who], np.zeros((0, 4)))
        return discs(rows[:, :3], UPRIGHT + PASSING, rows[:, 3] - STUMBLE, rows[:, 3] + STUMBLE)

    def _errands(self, origin: Call, call: Call, end: int) -> Iterator[Errand]:
        """First round the obstacles that are at a standstill meanwhile; failing that, before or after them."""
        (parked, passing), goal, obstacles = self._others(call, end), call.stop, self.obstacles.discs
        arrival = end + self.order.durations.get(call, GETTING_CLEAR) - goal.settling
        opening = first_free(goal.swept.during(0, self._needed(call)), obstacles, arrival, _NEVER) or 0
        in_the_way = passing[goal.swept.gap(passing.centres, passing.radii) < 0]
        coming = obstacles[obstacles.last >= end]
        hit = self.obstacles.first_hit(origin.stop.swept.during(end, np.inf))
        errand = Errand(
            start=origin.stop,
            goal=goal,
            earliest=end + origin.stop.leaving,
            pace=self._pace(call),
            parked=join([parked, discs(call.cue.barred, BARRED - UPRIGHT)]),
            passing=join([passing, coming.during(coming.first, np.minimum(coming.last, FAR_OFF))]),
            conversations=join([self.venue.lens, *self._conversations(origin, end)]),
            vacant=max(in_the_way.last.max(initial=0), opening if opening > arrival else 0),
            via=call.via,
            latest=hit[0] - GETTING_CLEAR if hit else np.inf,
        )
        meanwhile = (obstacles.first < max(arrival, opening) + STANDSTILL) & (obstacles.last > end + STANDSTILL)
        at_ends = self.obstacles.touching(join([origin.stop.swept, goal.swept]).grown(0.02))
        if (still := meanwhile & ~at_ends & (obstacles.last - obstacles.first > STANDSTILL)).any():
            yield replace(errand, parked=join([errand.parked, obstacles[still]]))
        yield errand

    def _run_into(self, call: Call, until: int) -> Jam | None:
        hit = self.obstacles.first_hit(call.stop.held.during(self.settled[call.who], until))
        return hit and Jam(call, call, (), hit[1], max(hit[0], 0))

    def _blocked(self, origin: Call, call: Call, errand: Errand) -> Jam:
        """An obstacle that ends up on the way, or else the nearest person."""
        for_good = np.isinf(self.obstacles.discs.last)
        if for_good.any() and (route := search(self.ways, errand, standing_costs(self.ways, errand))):
            gaps = discs(route.points, UPRIGHT).gap(self.obstacles.discs.centres, self.obstacles.discs.radii)
            if gaps[for_good].min() < PASSING:
                return Jam(
                    origin, call, (), self.obstacles.labels[self.obstacles.owners[for_good][gaps[for_good].argmin()]]
                )
        ends = np.array([origin.stop.spot, call.stop.spot, *call.via])
        nearest = sorted(self.progress.others(call.who), key=lambda other: other.stop.held.gap(ends).min())
        return Jam(origin, call, tuple(nearest[:1]))

    def _conversations(self, origin: Call, frame: int) -> list[Discs]:
        """The floor between the members of each party that has begun to gather, and has not broken up by the frame."""
        found = []
        for party in self.progress.parties.values() if self.settings.avoidance else ():
            reached = [member in self.progress.starts for member in party]
            if any(reached) and origin not in party and not (all(reached) and self.progress.done_at(party[0]) < frame):
                pairs = combinations([member.stop.spot for member in party], 2)
                found += [discs(np.linspace(one, other, 9)[2:-2], 0.05) for one, other in pairs]
        return found

    def _unison(self, walk: Walk) -> Floats:
        """(S, 2) the spans in which a walk, timed from zero, would rise, set off or sit with somebody in sight."""
        if walk.call in self.hastes or walk.call.times.until or walk.origin.waypoint or walk.call.waypoint:
            return _NEVER
        spot = walk.origin.stop.spot
        seen = [other for other in self.walks if other.track and length(other.origin.stop.spot - spot) < IN_SIGHT]
        moments = [frame for other in seen[-NOTICED:] for frame in (other.end, other.leave - walk.leave)]
        sitters = [
            other for other in self.walks if other.track and other.call.stop.settling and walk.call.stop.settling
        ]
        moments += [other.arrive - walk.arrive for other in sitters[-NOTICED:]]
        return np.array(moments, float)[:, None] + [-UNISON, UNISON]
