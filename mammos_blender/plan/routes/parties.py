"""One walk for two to four. A leader's way gives the lanes, the others keep step, and all set off when it is free."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from ...core.numeric import Floats, length
from ..floor.traffic import NOBODY, UPRIGHT, Stop, join
from ..timeline.attempts import Attempt
from ..timeline.stop_lists import Call
from .keeping_step import ROOM, in_step
from .lanes import SAMPLE, evenly, lanes_along, leftwards, metres_along
from .search import Route, WalkRequest, search
from .trips import ABOUT, Trip
from .walks import Walk

FORMING = round(1.5 / SAMPLE)  # samples at each end of one's own way, in which one makes for the lane or leaves it
JOINING = 2.5  # metres within which two ways count as the same
IN_HAND = 1.25  # times the party's pace, at which a follower can catch up
LEVEL = 0.5  # metres within which two are abreast


def walk_together(attempt: Attempt, call: Call, rng: np.random.Generator) -> list[Walk] | None:
    """The walks of a call's whole party, booked. None, and nothing booked, where they have to go one by one."""
    progress, bookings = attempt.progress, attempt.bookings
    calls = progress.companions(call)
    if any(progress.finished(each.who) or progress.upcoming(each.who) is not each for each in calls):
        return None
    squeeze = max(attempt.order.log.squeezes[each] for each in calls)
    trips = [Trip(attempt, progress.current(each.who), each, squeeze, 1.0, rng) for each in calls]
    guided = [trip for trip in trips if trip.call.via or trip.origin.times.leave is not None]
    orders = ([leader, *(trip for trip in trips if trip is not leader)] for leader in guided or trips)
    found = [scored for order in orders if (scored := _led_by(order))]
    if not found:
        return None
    walks = max(found, key=lambda scored: scored[0])[1]
    for walk in walks:
        bookings.wish(walk.call.who, -1)
        bookings.crowd.lift(walk.call.who)
        bookings.take(walk)
        bookings.crowd.put(walk.call.who, walk.call.stop)
    return walks


@contextmanager
def _away(trips: list[Trip]) -> Iterator[None]:
    crowd = trips[0].attempt.bookings.crowd
    for trip in trips:
        crowd.lift(trip.call.who)
    yield
    for trip in trips:
        crowd.put(trip.call.who, trip.origin.stop)


def _led_by(trips: list[Trip]) -> tuple[float, list[Walk]] | None:
    """With the frames that are spent abreast, less a share of those that it all takes."""
    attempt = trips[0].attempt
    ends = [attempt.progress.free_at(trip.call.who) for trip in trips]
    with _away(trips):
        requests = [
            request for trip, end in zip(trips, ends, strict=True) if (request := next(trip.requests(end), None))
        ]
        if len(requests) < len(trips) or not (alone := _by_way_of(trips[0], requests[0], None)):
            return None
        assert alone.track
        if len(spine := evenly(alone.track.position)) < 2 * FORMING + 3:
            return None
        walks = _in_lanes(trips, requests, spine)
        if not walks or not (walks := _timed(walks, ends, spine)) or (delay := _delay(trips, walks)) is None:
            return None
    abreast, lasting = _frames_abreast(walks, spine), max(walk.arrive for walk in walks) + delay
    return abreast - 0.3 * lasting, [replace(walk, end=walk.end + delay) for walk in walks]


def _in_lanes(trips: list[Trip], requests: list[WalkRequest], spine: Floats) -> list[Walk] | None:
    """Each walk alone and from zero. It keeps clear of where those before it end, and of where those after it begin."""
    attempt, pace = trips[0].attempt, min(request.pace for request in requests)
    lanes = lanes_along(spine, attempt.ways.ground, attempt.bookings.parked(spine, ABOUT + UPRIGHT, trips[0].squeeze))
    spans = [_shared(spine, attempt.ways.points[request.course.direct]) for request in requests]
    aside = [(trip.origin.stop.spot - spine[spans[1].start]) @ leftwards(spine)[spans[1].start] for trip in trips]
    walks = []
    for number, (trip, request, span) in enumerate(zip(trips, requests, spans, strict=True)):
        beside = aside[number ^ 1] if number ^ 1 < len(trips) else 0.0  # whoever is in the same row
        lane = lanes[int((aside[number], number) < (beside, number ^ 1))][span]
        stops = [*(each.call.stop for each in trips[:number]), *(each.origin.stop for each in trips[number + 1 :])]
        request = replace(request, pace=pace * (IN_HAND if number else 1))
        if not (walk := _by_way_of(trip, request, lane, stops) or _by_way_of(trip, request, lane)):
            return None
        walks.append(walk)
    return walks


def _shared(spine: Floats, own: Floats) -> slice:
    """The part of a leader's way that a companion takes too. One who comes from elsewhere fetches the leader."""
    near = np.flatnonzero(length(spine[:, None] - own).min(1) < JOINING)
    first, last = (near[0], near[-1]) if len(near) and np.ptp(near) > len(spine) / 2 else (0, len(spine) - 1)
    level = metres_along(spine, own[[0, -1]]) / SAMPLE
    if level[1] - level[0] > len(spine) / 2:
        first, last = max(first, round(level[0])), min(last, round(level[1]))
    margin = min(FORMING, (last - first - 2) // 2)
    return slice(first + margin, last - margin + 1)


def _by_way_of(
    trip: Trip, request: WalkRequest, lane: Floats | None, companions: list[Stop] | None = None
) -> Walk | None:
    ways = trip.attempt.ways
    if lane is None:
        request = replace(request, passing=NOBODY)
        return trip.along(search(ways, request), request)
    held = join([stop.held for stop in companions or ()])
    guided = replace(trip, call=replace(trip.call, via=(lane[0], lane[-1])))
    if (found := next(guided.requests(request.earliest - request.start.leaving, held), None)) is None:
        return None
    found = replace(found, passing=NOBODY, pace=request.pace)
    points = search(ways, found).points
    joins, parts = (int(length(points - end).argmin()) for end in (lane[0], lane[-1]))
    points = np.vstack([points[: max(joins - 1, 1)], lane, points[min(parts + 2, len(points) - 1) :]])
    return trip.along(Route(points, np.zeros(len(points)), 0), replace(found, via=tuple(lane[3:-3])))


def _timed(walks: list[Walk], ends: list[int], spine: Floats) -> list[Walk] | None:
    """The leader sets off so as to come to the middle of the way with the last, unless told when to."""
    walks = [replace(walk, end=end) for walk, end in zip(walks, ends, strict=True)]
    along = [metres_along(spine, walk.track.position) for walk in walks if walk.track]
    joined = max(FORMING * SAMPLE, *(each[0] + FORMING * SAMPLE for each in along))
    there = [walk.leave + int((each >= joined).argmax()) for walk, each in zip(walks, along, strict=True)]
    timed = [replace(walks[0], end=ends[0] + (max(there) - there[0]) * (walks[0].origin.times.leave is None))]
    for number, walk in enumerate(walks[1:], 1):
        if (following := in_step(walk, timed, spine, 1.15 * ROOM[0] * (number // 2))) is None:
            return None
        timed.append(following)
    return timed


def _delay(trips: list[Trip], walks: list[Walk]) -> int | None:
    """The least for all, with which none of them meets anybody else."""
    delay = 0
    while True:
        frees = [
            trip.free_from(replace(walk, end=0), walk.end + delay) for trip, walk in zip(trips, walks, strict=True)
        ]
        delays = [free - walk.end for free, walk in zip(frees, walks, strict=True) if free is not None]
        if len(delays) < len(walks) or any(trip.attempt.run_into(trip.origin, walks[0].end + delay) for trip in trips):
            return None
        if max(delays) == delay:
            return delay
        delay = max(delays)


def _frames_abreast(walks: list[Walk], spine: Floats) -> int:
    first, last = max(walk.leave for walk in walks[:2]), min(walk.arrive for walk in walks[:2])
    if last <= first:
        return 0
    one, other = (
        metres_along(spine, walk.track.position[first - walk.leave : last - walk.leave])
        for walk in walks[:2]
        if walk.track
    )
    return int((np.abs(one - other) < LEVEL).sum())
