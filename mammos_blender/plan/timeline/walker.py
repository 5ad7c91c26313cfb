"""Timing the walks one at a time, each against all those before it.

Whoever has no further walk planned counts as staying for ever. So the plan is free of collisions after every walk, and
nothing has to be repaired afterwards.
"""

import numpy as np

from ...core.numeric import frames
from ..routes.bystanders import SLACKS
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
EARLINESS = (0.2, 1.2)  # seconds by which one aims to arrive before the last of one's party


def play(shared: SharedGround, order: MoveOrder, squeeze: int, haste: Haste) -> list[Walk] | Jam:
    attempt, counts = Attempt(shared, order, squeeze), [0] * len(order.rounds)
    progress, bookings = attempt.progress, attempt.bookings
    for who in order.log.movers:
        origin, call, free = progress.current(who), progress.upcoming(who), progress.free_at(who)
        bookings.wish(who, -1)
        if origin.stop is call.stop:
            walks = [Walk(origin, call, free, None)]
        else:
            bookings.crowd.lift(who)
            rng = shared.options.seeds.random("walk", shared.names[who], counts[who])
            if isinstance(found := _plan(attempt, origin, call, haste(call, free), rng), Jam):
                return found
            for walk in (walks := found):
                bookings.take(walk)
            bookings.crowd.put(who, call.stop)
        attempt.walks += walks
        counts[who] += len(walks)
        progress.advance(who, walks[-1].start)
        bookings.note_arrival(call)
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
    if origin.cue.brisk or haste or origin.times.until:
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


def _in_time_for(attempt: Attempt, origin: Call, call: Call) -> int:
    """When to end the hold so as to arrive with the last of the party. Nobody dawdles where others are waiting."""
    log, rough, real = attempt.order.log, attempt.order.starts, attempt.progress.starts
    if origin in log.awaited or call.interaction is None:
        return 0
    others = [real.get(member, rough[member]) for member in attempt.progress.party(call) if member is not call]
    end = int(min(max(others, default=np.inf), call.times.due)) - log.durations[call]
    return min(end, attempt.progress.free_at(call.who) + DAWDLING) if len(attempt.order.rounds) > FEW else end
