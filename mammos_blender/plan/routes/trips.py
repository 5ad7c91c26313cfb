"""Finding one walk that touches nobody and nothing, among those planned before it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from ...core.numeric import FPS, Floats, ease, frames
from ..floor.graph_search import CROWDING, PERSONAL_SPACE, SHUT
from ..floor.traffic import NOBODY, PASSING, UPRIGHT, Discs, clashes, discs, first_free, join
from ..timeline.attempts import GETTING_CLEAR, Attempt
from ..timeline.rehearsal import Jam
from ..timeline.stop_lists import Call
from .bystanders import NODE_MARGIN, nodes_near
from .pacing import pace_along, pace_curve
from .search import LATENESS, NEVER, Course, Route, WalkRequest, find_course, passed_on, search
from .smoothing import smooth
from .steering import steered
from .walks import Walk

UNISON = frames(0.35)  # within which two people who set off look drilled
NOTICED = 4  # of the latest walks; a crowd cannot all take turns
RECALLED = 100  # of the latest walks, among which those are looked for
IN_SIGHT = 8.0  # metres within which that would be seen
FASTEST = 1.6  # m/s to which anybody hurries
ABOUT = 1.5  # metres round a route within which others matter
BARRED = 0.2  # metres from a walker's centre line to a cue's barred points
INTRUSION = 12.0  # added to the cost of a metre through a conversation
STANDSTILL = frames(3.0)  # what rests for longer is walked round, and not waited for
HOPELESS = frames(6.0)  # of lateness, which courtesy does not explain
FAR_OFF = 1e7  # frames; in a request only those who have to be walked round stay for ever
TRAFFIC = 12  # people; more keep to their side


@dataclass(frozen=True, eq=False)
class Trip:
    """From one call to the next, for somebody who has been lifted from the crowd."""

    attempt: Attempt
    origin: Call
    call: Call
    squeeze: int
    haste: float | None  # times their pace; with any, no time is lost on courtesy
    rng: np.random.Generator

    def find(self, end: int, shut: Discs = NOBODY) -> Walk | Jam:
        """With the hold ending no sooner than a frame, and by a route that keeps off the `shut` discs."""
        jam = request = None
        for request in self.requests(end, shut):
            if (walk := self._walk(request)) and not (jam := self.attempt.run_into(self.origin, walk.end)):
                return walk
        return jam or self._blocked(request)

    def passing(self, points: Floats, frame: int, metres: float = ABOUT) -> Discs:
        """The rest of the cast who pass near the points from the frame on."""
        attempt, who = self.attempt, self.call.who
        return join([attempt.bookings.passing(who, points, metres, frame, self.squeeze), attempt.stumbles(who)])

    def requests(self, end: int, shut: Discs = NOBODY) -> Iterator[WalkRequest]:
        """First round the obstacles that are at a standstill meanwhile; failing that, before or after them."""
        attempt, start, goal, obstacles = self.attempt, self.origin.stop, self.call.stop, self.attempt.obstacles.discs
        arrival = end + attempt.order.log.durations.get(self.call, GETTING_CLEAR) - goal.settling
        opening = first_free(goal.swept.during(0, attempt.needed(self.call)), obstacles, arrival, NEVER) or 0
        coming = obstacles[obstacles.last >= end]
        hit = attempt.obstacles.first_hit(start.swept.during(end, np.inf))
        meanwhile = (obstacles.first < max(arrival, opening) + STANDSTILL) & (obstacles.last > end + STANDSTILL)
        at_ends = attempt.obstacles.touching(join([start.swept, goal.swept]).grown(0.02))
        still = meanwhile & ~at_ends & (obstacles.last - obstacles.first > STANDSTILL)
        barred = discs(self.call.cue.barred, BARRED - UPRIGHT)
        for avoided in [join([barred, obstacles[still]]), barred] if still.any() else [barred]:
            if (course := self._course(end, join([avoided, shut]))) is None:
                continue
            near = np.vstack([attempt.ways.points[np.append(course.flood.reached, course.direct)], goal.swept.centres])
            passing = self.passing(near, end)
            easy = pace_along(attempt.ways.points[course.direct], attempt.shared.paces[self.call.who] * self.call.speed)
            latest = end + start.leaving if self.origin.times.leave is not None else np.inf
            yield WalkRequest(
                start=start,
                goal=goal,
                course=course,
                earliest=end + start.leaving,
                pace=min(easy * (self.haste or 1), max(FASTEST, easy)),
                parked=join([attempt.bookings.parked(near, ABOUT, self.squeeze), avoided]),
                passing=join([passing, coming.during(coming.first, np.minimum(coming.last, FAR_OFF))]),
                wished=attempt.bookings.next_places(self.call.who, near),
                vacant=max(attempt.bookings.vacancy(self.call, 0, self.squeeze), opening if opening > arrival else 0),
                via=self.call.via,
                latest=min(latest, hit[0] - GETTING_CLEAR if hit else np.inf),
                keeps_right=len(attempt.shared.paces) > TRAFFIC and not (self.call.via or self.call.together),
            )

    def _course(self, end: int, avoided: Discs) -> Course | None:
        shared, ways, bookings = self.attempt.shared, self.attempt.ways, self.attempt.bookings
        start, goal, toll = self.origin.stop, self.call.stop, bookings.crowd.toll(self.squeeze) + bookings.wished
        toll[np.append(bookings.conversations(self.origin, end), nodes_near(ways, shared.lens, 0))] += INTRUSION
        if len(avoided.radii):
            near = nodes_near(ways, avoided, PERSONAL_SPACE)
            gaps = avoided.gap(ways.points[near])
            toll[near] += CROWDING * ease(gaps, PERSONAL_SPACE, 0) + SHUT * (gaps < NODE_MARGIN)
        standpoints = shared.open_ways.standpoints
        gates = [standpoints[start].gate, *map(ways.gateway, self.call.via), standpoints[goal].gate]
        course = find_course(ways, gates, bookings.crowd.opened(toll, start, goal))
        return steered(ways, course, self.rng) if course and shared.options.mapper and not self.call.via else course

    def _walk(self, request: WalkRequest) -> Walk | None:
        if (found := self._timed(request)) is None:
            return None
        (walk, slip), who = found, self.call.who
        if slip > 2 * LATENESS:
            # The route may swerve round somebody who, after the longer wait, is no longer there.
            again = self._timed(replace(request, earliest=walk.leave))
            walk = again[0] if again and again[0].arrive <= walk.arrive + FPS else walk
        if 0 < walk.late < HOPELESS:
            # Set off sooner if the hold allows it, and wait for nobody out of mere courtesy.
            free = max(self.attempt.progress.free_at(who), self.attempt.bookings.settled[who]) + request.start.leaving
            sooner = max(free, min(request.earliest, walk.leave - int(walk.start - self.call.times.due) - LATENESS))
            again = self._timed(replace(request, earliest=sooner, passing=NOBODY, vacant=0))
            walk = again[0] if again and again[0].start < walk.start else walk
        return walk

    def _timed(self, request: WalkRequest) -> tuple[Walk, int] | None:
        """A walk whose final track touches nobody, and by how many frames it had to be put off for that."""
        route = search(self.attempt.ways, request)
        if (walk := self.along(route, request)) is None:
            return None
        free = self.free_from(walk, wished := route.departure - request.start.leaving)
        return None if free is None else (replace(walk, end=free), free - wished)

    def along(self, route: Route, request: WalkRequest) -> Walk | None:
        """Timed from zero."""
        ground, headings = self.attempt.ways.ground, (request.start.heading, request.goal.heading)
        if (curve := smooth(route, request, ground)) is None:
            return None
        passed = join([request.parked, passed_on(route, request.passing)]) if self.call.runs else None
        return Walk(self.origin, self.call, 0, pace_curve(curve, ground, headings, request.pace, passed))

    def free_from(self, walk: Walk, wished: int) -> int | None:
        """The first frame at which a walk, timed from zero, can begin."""
        attempt, taken, held = self.attempt, join([*walk.taken()]), self.call.stop.held
        visit = join([taken, held.during(walk.start, walk.start + attempt.needed(self.call))])
        shunned = np.concatenate([self._unison(walk), clashes(visit, attempt.obstacles.discs)])
        parked = attempt.bookings.parked(taken.centres, UPRIGHT, self.squeeze)
        staying = clashes(held.during(walk.start, np.inf), join([parked, attempt.stumbles(self.call.who)]))
        vacant = attempt.bookings.vacancy(self.call, wished, self.squeeze) + 1 - walk.start
        others = join([parked, self.passing(taken.centres, wished)])
        return first_free(taken, others, max(wished, int(vacant)), np.concatenate([shunned, staying]))

    def _unison(self, walk: Walk) -> Floats:
        """(S, 2) the spans in which a walk, timed from zero, would rise, set off or sit with somebody in sight."""
        if self.haste or walk.call.times.until or walk.origin.waypoint or walk.call.waypoint:
            return NEVER
        if walk.origin.times.leave is not None:
            return NEVER
        latest = [other for other in self.attempt.walks[: -RECALLED - 1 : -1] if other.track]
        seen = (other for other in latest if math.dist(other.origin.stop.spot, walk.origin.stop.spot) < IN_SIGHT)
        moments = [frame for other in islice(seen, NOTICED) for frame in (other.end, other.leave - walk.leave)]
        sitters = (other for other in latest if other.call.stop.settling and walk.call.stop.settling)
        moments += [other.arrive - walk.arrive for other in islice(sitters, NOTICED)]
        return np.array(moments, float)[:, None] + [-UNISON, UNISON]

    def _blocked(self, request: WalkRequest | None) -> Jam:
        """An obstacle that ends up on the way, or else the nearest person."""
        origin, call, obstacles, progress = self.origin, self.call, self.attempt.obstacles, self.attempt.progress
        if request and (for_good := np.isinf(obstacles.discs.last)).any():
            route = discs(self.attempt.ways.points[request.course.direct], UPRIGHT)
            gaps = route.gap(obstacles.discs.centres, obstacles.discs.radii)[for_good]
            if gaps.min() < PASSING:
                return Jam(origin, call, (), obstacles.labels[obstacles.owners[for_good][gaps.argmin()]])
        ends = np.array([origin.stop.spot, call.stop.spot, *call.via])
        others = [progress.current(who) for who in range(len(progress.rounds)) if who != call.who]
        nearest = sorted(others, key=lambda other: other.stop.held.gap(ends).min())
        return Jam(origin, call, tuple(nearest[:1]))
