"""Timing the walks one at a time, each against all those before it.

Whoever has no further walk planned counts as staying for ever. So the plan is free of collisions after every walk, and
nothing has to be repaired afterwards.
"""

from collections import Counter

import numpy as np

from ...core.numeric import frames
from ..routes.bystanders import SLACKS
from ..routes.parties import walk_together
from ..routes.trips import Trip
from ..routes.waiting import IMPATIENCE, dodge, queue, sooner
from ..routes.walks import Walk, last_frame
from .attempts import GETTING_CLEAR, Attempt, SharedGround
from .hurrying import Haste
from .ordering import FEW, MoveOrder
from .rehearsal import Jam
from .stop_lists import Call

LINGERING = (0.1, 0.9)  # seconds added to a hold
DAWDLING = frames(3.0)  # in a crowd, at the most: a route that is booked for later holds others up
DAWDLES = (0.8, 0.6)  # times their pace, for somebody who may not wait
EARLINESS = (0.2, 1.2)  # seconds by which one aims to arrive before the last of one's party


def play(shared: SharedGround, order: MoveOrder, squeeze: int, haste: Haste) -> list[Walk] | Jam:
    attempt, counts, ahead = Attempt(shared, order, squeeze), [0] * len(order.rounds), Counter[int]()
    progress, bookings = attempt.progress, attempt.bookings
    for who in order.log.movers:
        if ahead[who]:  # they have made this walk with a companion
            ahead[who] -= 1
            continue
        origin, call, free = progress.current(who), progress.upcoming(who), progress.free_at(who)
        rng = shared.options.seeds.random("walk", shared.names[who], counts[who])
        if origin.stop is call.stop:
            bookings.wish(who, -1)
            walks = [Walk(origin, call, free, None)]
        elif call.together and (joint := walk_together(attempt, call, rng)):
            walks = joint
            ahead.update(walk.call.who for walk in walks if walk.call is not call)
        else:
            bookings.wish(who, -1)
            bookings.crowd.lift(who)
            if isinstance(found := _plan(attempt, origin, call, haste(call, free), rng), Jam):
                return found
            for walk in (walks := found):
                bookings.take(walk)
            bookings.crowd.put(who, call.stop)
        attempt.walks += walks
        for mover, walk in {walk.call.who: walk for walk in walks}.items():
            counts[mover] += sum(each.call.who == mover for each in walks)
            progress.advance(mover, walk.start)
            bookings.note_arrival(walk.call)
    last = last_frame(progress, shared.wished_end)
    return next(filter(None, (attempt.run_into(calls[-1], last) for calls in order.rounds)), attempt.walks)


def _plan(
    attempt: Attempt, origin: Call, call: Call, haste: float | None, rng: np.random.Generator
) -> list[Walk] | Jam:
    """Where the curve does not fit the gap that the rehearsal found, one passes closer."""
    free = attempt.progress.free_at(call.who)
    if struck := attempt.run_into(origin, free):
        return struck
    end = free + frames(rng.uniform(*LINGERING))
    end = max(end, _in_time_for(attempt, origin, call) - frames(rng.uniform(*EARLINESS)))
    if origin.times.leave is not None and (punctual := _punctually(attempt, origin, call, haste, rng)):
        return punctual
    if origin.cue.brisk or haste or origin.times.until or origin.times.leave is not None:
        end = free
    elif hit := attempt.obstacles.first_hit(origin.stop.swept.during(free, np.inf)):
        end = max(min(end, hit[0] - origin.stop.leaving - GETTING_CLEAR), free)
    arrival = end + attempt.order.log.durations[call]
    loose, tight = (attempt.bookings.vacancy(call, arrival, squeeze) for squeeze in (0, 1))
    for squeeze in range(max(attempt.order.log.squeezes[call], loose > tight + IMPATIENCE), len(SLACKS)):
        trip = Trip(attempt, origin, call, squeeze, haste, rng)
        if isinstance(walk := trip.find(end), Walk):
            walk = sooner(trip, walk, end)
            return queue(trip, walk, end) or [walk]
        if (jam := walk).frame is not None and (walks := dodge(trip, free)):
            return walks
    return jam


def _punctually(
    attempt: Attempt, origin: Call, call: Call, haste: float | None, rng: np.random.Generator
) -> list[Walk] | None:
    """Setting off as soon as one may: round whoever is in the way, past them, slowly, or to wait somewhere else."""
    free = attempt.progress.free_at(call.who)
    for haste_or_leisure in (haste, *DAWDLES):
        for squeeze in range(attempt.order.log.squeezes[call], len(SLACKS)):
            walk = Trip(attempt, origin, call, squeeze, haste_or_leisure, rng).find(free)
            if isinstance(walk, Walk) and walk.end == free:
                return [walk]
    trips = (Trip(attempt, origin, call, squeeze, 1.0, rng) for squeeze in range(len(SLACKS)))
    return next(filter(None, (dodge(trip, free, punctually=True) for trip in trips)), None)


def _in_time_for(attempt: Attempt, origin: Call, call: Call) -> int:
    """When to end the hold so as to arrive with the last of the party. Nobody dawdles where others are waiting."""
    log, rough, real = attempt.order.log, attempt.order.starts, attempt.progress.starts
    if origin in log.awaited or call.interaction is None:
        return 0
    others = [real.get(member, rough[member]) for member in attempt.progress.party(call) if member is not call]
    end = int(min(max(others, default=np.inf), call.times.due)) - log.durations[call]
    return min(end, attempt.progress.free_at(call.who) + DAWDLING) if len(attempt.order.rounds) > FEW else end
