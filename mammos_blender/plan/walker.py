"""Timing the walks one at a time, each against all those before it.

Whoever has no further walk planned counts as staying for ever. So the plan is free of collisions after every walk, and
nothing has to be repaired afterwards.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, takewhile

import numpy as np

from ..numeric import FPS, Bools, Floats, ease, frames
from ..settings import Settings
from .atlas import Atlas
from .bookings import Bookings
from .calls import Call, Progress
from .crowd import NODE_MARGIN, SLACKS, nodes_near
from .graph import CROWDING, PERSONAL_SPACE, SHUT
from .obstacles import Obstacles
from .ordering import Order
from .pacing import distances_along, pace_curve
from .refuges import AROUND, REACH, refuges, waiting_place
from .rehearsal import Jam
from .search import LATENESS, NEVER, Course, Errand, find_course, search
from .smoothing import smooth
from .steering import steered
from .traffic import NOBODY, PASSING, UPRIGHT, Discs, clashes, discs, first_free, join
from .walks import Walk, last_frame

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
FAR_OFF = 1e7  # frames; in an errand only those who have to be walked round stay for ever
INTRUSION = 12.0  # added to the cost of a metre through a conversation
GHOSTS = 10.0  # a slack with which nobody is in anybody's way
RECALLED = 100  # of the latest walks, among which those in sight are looked for
ABOUT = 1.5  # metres round a route within which others matter, besides the walker's own stops
IMPATIENCE = frames(5.0)  # a longer wait for others is worth another route, or a place in a queue
RISING = 4  # times the time that it takes to get up, by which somebody at rest is more patient
WALKING_UP = 1.0  # metres nearer to the door, under which one may as well stay where one is


@dataclass(frozen=True, eq=False)
class Venue:
    """What every attempt at the timeline shares."""

    atlas: Atlas
    fit: Bools  # (N,) the nodes at which one may wait
    names: list[str]
    stumbles: dict[int, Discs]  # where an earlier attempt found somebody reacting to a push or a hazard
    obstacles: Obstacles
    lens: Discs  # the floor in front of the camera
    wished_end: int | None
    settings: Settings


class Walker:
    """Plans the walks in their order, and keeps the floor that each has taken. A walk in `hastes` loses no time."""

    def __init__(self, venue: Venue, order: Order, paces: list[float], least: int, hastes: dict[Call, float]) -> None:
        self.venue, self.ways, self.settings = venue, venue.atlas.sites.ways, venue.settings
        self.order, self.paces, self.hastes = order, paces, hastes
        self.obstacles = venue.obstacles.loosened(SLACKS[least] if self.settings.avoidance else GHOSTS)
        self.progress = Progress(order.rounds)
        self.bookings = Bookings(venue.atlas.sites, self.progress, self.settings.avoidance)
        self.walks: list[Walk] = []
        self._counts = [0] * len(order.rounds)  # of each one's walks

    def play(self) -> list[Walk] | Jam:
        for who in self.order.log.movers:
            origin, call = self.progress.current(who), self.progress.upcoming(who)
            self.bookings.crowd.lift(who)
            staying = origin.stop is call.stop
            walks = [Walk(origin, call, self.progress.free_at(who), None)] if staying else self._plan(origin, call)
            if isinstance(walks, Jam):
                return walks
            for walk in () if staying else walks:
                self.bookings.take(walk)
            self.bookings.crowd.put(who, call.stop)
            self.walks += walks
            self._counts[who] += len(walks)
            self.progress.advance(who, walks[-1].start)
            self.bookings.note_arrival(call)
        last = last_frame(self.progress, self.venue.wished_end)
        return next(filter(None, (self._run_into(calls[-1], last) for calls in self.order.rounds)), self.walks)

    def _plan(self, origin: Call, call: Call) -> list[Walk] | Jam:
        who, free = call.who, self.progress.free_at(call.who)
        if jam := self._run_into(origin, free):
            return jam
        rng = self.settings.random("walk", self.venue.names[who], self._counts[who])
        end = free + frames(rng.uniform(*LINGERING))
        end = max(end, self._in_time_for(origin, call) - frames(rng.uniform(*EARLINESS)))
        if origin.cue.brisk or call in self.hastes or origin.times.until:
            end = free
        elif hit := self.obstacles.first_hit(origin.stop.swept.during(free, np.inf)):
            end = max(min(end, hit[0] - origin.stop.leaving - GETTING_CLEAR), free)
        for squeeze in range(self.order.log.squeezes[call], len(SLACKS)):
            if isinstance(walk := self._find(origin, call, end, squeeze, rng), Walk):
                walk = self._sooner(walk, end, squeeze, rng)
                return self._queue(walk, end, squeeze, rng) or [walk]
            if walk.frame is not None and (walks := self._dodge(origin, call, free, squeeze, rng)):
                return walks
        return walk

    def _find(
        self, origin: Call, call: Call, end: int, squeeze: int, rng: np.random.Generator, shut: Discs = NOBODY
    ) -> Walk | Jam:
        jam = errand = None
        for errand in self._errands(origin, call, end, squeeze, rng, shut):
            if (walk := self._walk(origin, call, errand, squeeze)) and not (jam := self._run_into(origin, walk.end)):
                return walk
        return jam or self._blocked(origin, call, errand)

    def _by_way_of(
        self, origin: Call, aside: Call, call: Call, end: int, squeeze: int, rng: np.random.Generator
    ) -> list[Walk] | None:
        """Two walks, with a wait between them."""
        if isinstance(out := self._find(origin, aside, end, squeeze, rng), Jam):
            return None
        with self.bookings.trying(call.who):
            self.bookings.take(out)
            on = self._find(aside, call, out.start, squeeze, rng)
        if isinstance(on, Jam):
            return None
        waiting = aside.stop.held.during(out.start, on.end)
        passing = self._passing(call.who, waiting.centres, out.start, squeeze)
        return [out, on] if first_free(waiting, passing, 0, NEVER) == 0 else None

    def _dodge(self, origin: Call, call: Call, free: int, squeeze: int, rng: np.random.Generator) -> list[Walk] | None:
        """With a wait where nothing passes."""
        obstacles, spot = self.obstacles.discs, origin.stop.spot[None]
        soon = obstacles[(obstacles.last >= free) & (obstacles.first < free + origin.stop.leaving + ASIDE)]
        others = (
            self.bookings.parked(spot, 2 * REACH[1], squeeze),
            self._passing(call.who, spot, free, squeeze, REACH[1]),
        )
        for stop in refuges(self.ways, self.venue.fit, origin.stop, join([soon, *others])):
            aside = Call(call.who, call.step, stop, cue=call.cue, waypoint=True)
            if walks := self._by_way_of(origin, aside, call, free, squeeze, rng):
                return walks
        return None

    def _sooner(self, walk: Walk, end: int, squeeze: int, rng: np.random.Generator) -> Walk:
        """A long wait for people who are at rest may be spared by going round them, or by edging past."""
        if walk.end - end < IMPATIENCE or not walk.track:
            return walk
        route, leave = walk.track.position, end + walk.origin.stop.leaving
        passing = self._passing(walk.call.who, route, leave, squeeze, AROUND)
        resting = passing[(passing.last - passing.first > STANDSTILL) & (passing.first < walk.arrive)]
        resting = resting[resting.last > leave + IMPATIENCE]
        if not len(clashes(join([*walk.taken()]), resting)):
            return walk
        closer = max(squeeze, 1)
        shut = resting.grown(SLACKS[squeeze] - SLACKS[closer])
        shut = shut[shut.first < leave + walk.arrive - walk.leave]
        other = self._find(walk.origin, walk.call, end, closer, rng, shut)
        return other if isinstance(other, Walk) and other.start < walk.start - IMPATIENCE / 2 else walk

    def _queue(self, walk: Walk, end: int, squeeze: int, rng: np.random.Generator) -> list[Walk] | None:
        """Somebody who has long to wait for a narrow place walks up to it, and waits clear of those who pass."""
        origin, call, ways = walk.origin, walk.call, self.ways
        unseen = not len(origin.stop.held.radii)
        if walk.end - end < IMPATIENCE + RISING * origin.stop.leaving or unseen or call.via or origin.cue.brisk:
            return None
        route, leave = walk.taken()[1], end + origin.stop.leaving
        passing = self._passing(call.who, route.centres, leave, squeeze, AROUND)
        nodes = ways.tree.query(route.centres)[1]
        moving = passing[(passing.last - passing.first < STANDSTILL) & (passing.first < walk.arrive)]
        contested = np.unique(moving.pairs(route.centres, UPRIGHT, 0)[0])
        contested = contested[ways.single_file[nodes[contested]]]
        if not len(contested) or distances_along(route.centres)[contested[0]] < 2 * WALKING_UP:
            return None
        mouth, start = contested[0], self.venue.atlas.sites[origin.stop].gate
        near = self.bookings.crowd.about(route.centres[[0, mouth]], AROUND)
        coming = self.progress.next_walks(near)
        wished = [goal.swept for _, goal in coming]
        meanwhile = (passing.last > leave + mouth / 2) & (passing.first < route.first[mouth] + FPS)
        obstacles = self.obstacles.discs
        barred = [passing[meanwhile], self.bookings.parked(route.centres[[0, mouth]], AROUND, 0), *wished]
        barred.append(obstacles[(obstacles.last > leave) & (obstacles.first < walk.arrive)])
        toll = self.bookings.crowd.toll(squeeze, origin.stop)
        found = waiting_place(
            ways,
            self.venue.fit,
            toll,
            start,
            nodes[mouth],
            join(barred),
            join([self.venue.lens, self.venue.atlas.needed(coming)]),
            math.dist(origin.stop.spot, route.centres[mouth]) - WALKING_UP,
        )
        if not found:
            return None
        aside = Call(call.who, call.step, found, cue=call.cue, waypoint=True)
        walks = self._by_way_of(origin, aside, call, end, squeeze, rng)
        if not walks or walks[1].late > walk.late or walks[1].start > walk.start + IMPATIENCE / 3:
            return None
        return walks if walks[1].end - walks[0].start > FPS or walks[1].start < walk.start else None

    def _walk(self, origin: Call, call: Call, errand: Errand, squeeze: int) -> Walk | None:
        if (found := self._attempt(origin, call, errand, squeeze)) is None:
            return None
        walk, slip = found
        if slip > LATENESS:
            # The route may swerve round somebody who, after the longer wait, is no longer there.
            again = self._attempt(origin, call, replace(errand, earliest=walk.leave), squeeze)
            walk = again[0] if again and again[0].arrive <= walk.arrive + FPS else walk
        if walk.late:
            # Set off sooner if the hold allows it, and wait for nobody out of mere courtesy.
            free = max(self.progress.free_at(call.who), self.bookings.settled[call.who]) + origin.stop.leaving
            sooner = max(free, min(errand.earliest, walk.leave - int(walk.start - call.times.due) - LATENESS))
            again = self._attempt(origin, call, replace(errand, earliest=sooner, passing=NOBODY, vacant=0), squeeze)
            walk = again[0] if again and again[0].start < walk.start else walk
        return walk

    def _attempt(self, origin: Call, call: Call, errand: Errand, squeeze: int) -> tuple[Walk, int] | None:
        """A walk whose final track touches nobody, and by how many frames it had to be put off for that."""
        start, goal, route = origin.stop, call.stop, search(self.ways, errand)
        if (curve := smooth(route, errand, self.ways.ground)) is None:
            return None
        walk = Walk(origin, call, 0, pace_curve(curve, self.ways.ground, (start.heading, goal.heading), errand.pace))
        taken, wished = join([*walk.taken()]), route.departure - start.leaving
        move = join([taken, goal.held.during(walk.start, np.inf)])
        visit = join([taken, goal.held.during(walk.start, walk.start + self._needed(call))])
        shunned = np.concatenate([self._unison(walk), clashes(visit, self.obstacles.discs)])
        others = (
            self.bookings.parked(move.centres, UPRIGHT, squeeze),
            self._passing(call.who, move.centres, wished, squeeze),
        )
        free = first_free(move, join([*others]), wished, shunned)
        return None if free is None else (replace(walk, end=free), free - wished)

    def _pace(self, call: Call) -> float:
        easy = self.paces[call.who]
        return max(min(easy * self.hastes.get(call, 1.0), FASTEST), easy)

    def _needed(self, call: Call) -> int:
        """For about how many frames a pose is kept. Obstacles may have the place again afterwards."""
        calls, rough = self.order.rounds[call.who], self.order.starts
        if call not in rough or not len(self.obstacles.owners):  # a refuge, or nothing asks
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
        if origin in self.order.log.awaited or call.interaction is None:
            return 0
        rough, real = self.order.starts, self.progress.starts
        others = [real.get(member, rough[member]) for member in self.progress.party(call) if member is not call]
        return int(min(max(others, default=np.inf), call.times.due)) - self.order.log.durations[call]

    def _passing(self, who: int, points: Floats, frame: int, squeeze: int, metres: float = ABOUT) -> Discs:
        stumbles = [each for other, each in self.venue.stumbles.items() if other != who and self.settings.avoidance]
        return join([self.bookings.passing(who, points, metres, frame, squeeze), *stumbles])

    def _errands(
        self, origin: Call, call: Call, end: int, squeeze: int, rng: np.random.Generator, shut: Discs
    ) -> Iterator[Errand]:
        """First round the obstacles that are at a standstill meanwhile; failing that, before or after them."""
        goal, obstacles = call.stop, self.obstacles.discs
        arrival = end + self.order.log.durations.get(call, GETTING_CLEAR) - goal.settling
        opening = first_free(goal.swept.during(0, self._needed(call)), obstacles, arrival, NEVER) or 0
        coming = obstacles[obstacles.last >= end]
        coming = coming.during(coming.first, np.minimum(coming.last, FAR_OFF))
        hit = self.obstacles.first_hit(origin.stop.swept.during(end, np.inf))
        meanwhile = (obstacles.first < max(arrival, opening) + STANDSTILL) & (obstacles.last > end + STANDSTILL)
        at_ends = self.obstacles.touching(join([origin.stop.swept, goal.swept]).grown(0.02))
        still = meanwhile & ~at_ends & (obstacles.last - obstacles.first > STANDSTILL)
        barred = discs(call.cue.barred, BARRED - UPRIGHT)
        for avoided in [join([barred, obstacles[still]]), barred] if still.any() else [barred]:
            if (course := self._course(origin, call, end, squeeze, join([avoided, shut]))) is None:
                continue
            if self.settings.mapper and not call.via:
                course = steered(self.ways, course, rng)
            near = np.vstack([self.ways.points[np.append(course.flood.reached, course.direct)], goal.swept.centres])
            passing = self._passing(call.who, near, end, squeeze)
            in_the_way = passing.pairs(goal.swept.centres, goal.swept.radii, 0)[1]
            yield Errand(
                start=origin.stop,
                goal=goal,
                course=course,
                earliest=end + origin.stop.leaving,
                pace=self._pace(call),
                parked=join([self.bookings.parked(near, ABOUT, squeeze), avoided]),
                passing=join([passing, coming]),
                vacant=max(passing.last[in_the_way].max(initial=0), opening if opening > arrival else 0),
                via=call.via,
                latest=hit[0] - GETTING_CLEAR if hit else np.inf,
            )

    def _course(self, origin: Call, call: Call, end: int, squeeze: int, avoided: Discs) -> Course | None:
        ways, crowd, sites = self.ways, self.bookings.crowd, self.venue.atlas.sites
        toll = crowd.toll(squeeze)
        toll[np.append(self.bookings.conversations(origin, end), nodes_near(ways, self.venue.lens, 0))] += INTRUSION
        if len(avoided.radii):
            near = nodes_near(ways, avoided, PERSONAL_SPACE)
            gaps = avoided.gap(ways.points[near])
            toll[near] += CROWDING * ease(gaps, PERSONAL_SPACE, 0) + SHUT * (gaps < NODE_MARGIN)
        gates = [sites[origin.stop].gate, *map(ways.gateway, call.via), sites[call.stop].gate]
        return find_course(ways, gates, crowd.opened(toll, origin.stop, call.stop))

    def _run_into(self, call: Call, until: int) -> Jam | None:
        hit = self.obstacles.first_hit(call.stop.held.during(self.bookings.settled[call.who], until))
        return hit and Jam(call, call, (), hit[1], max(hit[0], 0))

    def _blocked(self, origin: Call, call: Call, errand: Errand | None) -> Jam:
        """An obstacle that ends up on the way, or else the nearest person."""
        for_good = np.isinf(self.obstacles.discs.last)
        if for_good.any() and errand:
            gaps = discs(self.ways.points[errand.course.direct], UPRIGHT).gap(
                self.obstacles.discs.centres, self.obstacles.discs.radii
            )
            if gaps[for_good].min() < PASSING:
                return Jam(
                    origin, call, (), self.obstacles.labels[self.obstacles.owners[for_good][gaps[for_good].argmin()]]
                )
        ends = np.array([origin.stop.spot, call.stop.spot, *call.via])
        nearest = sorted(self.progress.others(call.who), key=lambda other: other.stop.held.gap(ends).min())
        return Jam(origin, call, tuple(nearest[:1]))

    def _unison(self, walk: Walk) -> Floats:
        """(S, 2) the spans in which a walk, timed from zero, would rise, set off or sit with somebody in sight."""
        if walk.call in self.hastes or walk.call.times.until or walk.origin.waypoint or walk.call.waypoint:
            return NEVER
        spot, latest = (
            walk.origin.stop.spot.tolist(),
            [other for other in self.walks[: -RECALLED - 1 : -1] if other.track],
        )
        seen = (other for other in latest if math.dist(other.origin.stop.spot.tolist(), spot) < IN_SIGHT)
        moments = [frame for other in islice(seen, NOTICED) for frame in (other.end, other.leave - walk.leave)]
        sitters = (other for other in latest if other.call.stop.settling and walk.call.stop.settling)
        moments += [other.arrive - walk.arrive for other in islice(sitters, NOTICED)]
        return np.array(moments, float)[:, None] + [-UNISON, UNISON]
