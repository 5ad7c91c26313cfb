"""What somebody does who cannot simply go: get clear of an obstacle, go round people, or walk up and queue."""

import math
from dataclasses import replace

import numpy as np

from ...core.numeric import FPS, frames
from ..floor.traffic import UPRIGHT, Stop, clashes, join
from ..timeline.stop_lists import Call
from .bystanders import SLACKS
from .pacing import distances_along
from .refuges import AROUND, REACH, refuges, waiting_place
from .trips import STANDSTILL, Trip
from .walks import Walk

ASIDE = frames(8.0)  # for which a refuge has to be out of everything's way
IMPATIENCE = frames(5.0)  # a longer wait for others is worth another route, or a place in a queue
RISING = 4  # times the time that it takes to get up, by which somebody at rest is more patient
WALKING_UP = 1.0  # metres nearer to the narrow place, under which one may as well stay where one is
MOVING_UP = frames(4.0)  # between looks for a nearer place in a queue
HELD_UP = frames(2.5)  # somebody who left the way so shortly before one passed was being waited for


def dodge(trip: Trip, free: int, punctually: bool = False) -> list[Walk] | None:
    """With a wait where nothing passes."""
    attempt, stop, obstacles = trip.attempt, trip.origin.stop, trip.attempt.obstacles.discs
    soon = obstacles[(obstacles.last >= free) & (obstacles.first < free + stop.leaving + ASIDE)]
    spot, reach = stop.spot[None], REACH[1] + UPRIGHT
    traffic = join([soon, attempt.bookings.parked(spot, reach, trip.squeeze), trip.passing(spot, free, reach)])
    tries = (_by_way_of(trip, refuge, free) for refuge in refuges(attempt.ways, attempt.shared.fit, stop, traffic))
    return next((walks for walks in tries if walks and not (punctually and walks[0].end > free)), None)


def sooner(trip: Trip, walk: Walk, end: int) -> Walk:
    """A long wait for people who are at rest may be spared by going round them, or by edging past."""
    if walk.end - end < IMPATIENCE:
        return walk
    taken, leave = join([*walk.taken()]), end + trip.origin.stop.leaving
    passing = trip.passing(taken.centres, leave + IMPATIENCE, AROUND)
    resting = passing[(passing.last - passing.first > STANDSTILL) & (passing.first < leave + walk.arrive - walk.leave)]
    if not (clashes(taken, resting)[:, 1] > -HELD_UP).any():
        return walk
    closer = replace(trip, squeeze=max(trip.squeeze, 1))
    other = closer.find(end, resting.grown(SLACKS[trip.squeeze] - SLACKS[closer.squeeze]))
    return other if isinstance(other, Walk) and other.start < walk.start - IMPATIENCE / 2 else walk


def queue(trip: Trip, walk: Walk, end: int) -> list[Walk] | None:
    """Somebody who has long to wait for a narrow place walks up to it, and waits clear of those who pass."""
    origin, unseen = trip.origin, not len(trip.origin.stop.held.radii)
    if walk.end - end < IMPATIENCE + RISING * origin.stop.leaving or unseen or trip.call.via or origin.cue.brisk:
        return None
    walks = (place := _place_in_queue(trip, walk, end + origin.stop.leaving)) and _by_way_of(trip, place, end)
    if not walks or walks[1].late > walk.late or walks[1].start > walk.start + IMPATIENCE / 3:
        return None
    return _moving_up(trip, *walks) if walks[1].end - walks[0].start > FPS or walks[1].start < walk.start else None


def _moving_up(trip: Trip, joining: Walk, onward: Walk) -> list[Walk]:
    """Whoever stands in a queue takes a nearer place when one comes free."""
    queueing, bookings = replace(trip, origin=joining.call), trip.attempt.bookings
    with bookings.trying(trip.call.who):
        bookings.take(joining)
        for frame in range(joining.start + MOVING_UP, onward.end - MOVING_UP, MOVING_UP):
            walks = (place := _place_in_queue(queueing, onward, frame)) and _by_way_of(queueing, place, frame)
            if walks and walks[1].start <= onward.start + FPS and walks[1].end - walks[0].start > FPS:
                return [joining, *_moving_up(queueing, *walks)]
    return [joining, onward]


def _place_in_queue(trip: Trip, walk: Walk, leave: int) -> Stop | None:
    """Before the first place on the walk that others pass meanwhile in single file."""
    attempt, shared, ways, start = trip.attempt, trip.attempt.shared, trip.attempt.ways, trip.origin.stop
    route = walk.taken()[1].centres
    passing, nodes = trip.passing(route, leave, AROUND), ways.tree.query(route)[1]
    moving = passing[(passing.last - passing.first < STANDSTILL) & (passing.first < walk.arrive)]
    contested = np.unique(moving.pairs(route, UPRIGHT, 0)[0])
    contested = contested[ways.single_file[nodes[contested]]]
    if not len(contested) or distances_along(route)[mouth := contested[0]] < 2 * WALKING_UP:
        return None
    bookings, ends, obstacles = attempt.bookings, route[[0, mouth]], attempt.obstacles.discs
    coming = attempt.progress.next_walks(bookings.crowd.about(ends, AROUND))
    barred = [passing[passing.last > leave + mouth / 2], bookings.parked(ends, AROUND, 0)]
    barred += [obstacles[(obstacles.last > leave) & (obstacles.first < walk.arrive)], *(to.swept for _, to in coming)]
    shunned, toll = join([shared.lens, shared.open_ways.needed(coming)]), bookings.crowd.toll(trip.squeeze, start)
    within = math.dist(*ends) - WALKING_UP
    gate = shared.open_ways.standpoints[start].gate
    return waiting_place(ways, shared.fit, toll, gate, nodes[mouth], join(barred), shunned, within)


def _by_way_of(trip: Trip, stop: Stop, end: int) -> list[Walk] | None:
    """Two walks, with a wait between them."""
    call, bookings = trip.call, trip.attempt.bookings
    aside = Call(call.who, call.step, stop, cue=call.cue, waypoint=True, runs=call.runs)
    if not isinstance(out := replace(trip, call=aside).find(end), Walk):
        return None
    with bookings.trying(call.who):
        bookings.take(out)
        on = replace(trip, origin=aside).find(out.start)
    return [out, on] if isinstance(on, Walk) else None
