"""Bringing two to four people together: in a ring, or on the seats that they have."""

from collections.abc import Sequence
from itertools import count

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from ..numeric import Floats
from .floorplan import Plot
from .lives import IDLE, Life
from .moves import ASTRAY, Moves
from .timing import LAST_HOLD, SETTING_OFF
from .venue import ring_radius, standing_room

PARTY_SIZES = (2, 2, 2, 3, 3, 4)
GATHERING = 18.0  # seconds that somebody may need to be free and to come over
LONGEST_WAIT = 4.0  # seconds for which somebody stands about before going to a talk
STRAGGLING = 0.7  # seconds for each member by which a party is complete later than all were due
LEAST_SIT = 8.0  # seconds before a sitter can be called away
RISING = 6.0  # the cost, in seconds, of calling them away


class Talks:
    def __init__(self, moves: Moves, first_interaction: int) -> None:
        self._moves, self._interactions = moves, count(first_interaction)

    def open(self, lives: Sequence[Life]) -> Sequence[Life]:
        """The first few of those who have no steps yet, in a ring."""
        moves, nothing = self._moves, np.zeros(len(self._moves.venue.spots))
        sizes = [size for size in PARTY_SIZES if len(lives) - size not in (1, -1, -2)]  # so that nobody is left over
        for size in range(moves.rng.choice(sizes) if len(lives) > 1 else 0, 1, -1):
            if found := standing_room(moves.venue, moves.floorplan, size, nothing, nothing, moves.rng):
                for life, plot in zip(lives, found[1], strict=False):
                    moves.go(life, plot, 0.0)
                self._hold(lives[:size], [plot.stop.spot for plot in found[1]])
                return lives[:size]
        return ()

    def gather(self, life: Life, lives: Sequence[Life]) -> bool:
        """With those nearby who are free about then. Each sets off so as to arrive with the others."""
        moves, now = self._moves, life.until
        party = [life, *self._partners(life, lives)[: moves.rng.choice(PARTY_SIZES) - 1]]
        while len(party) > 1:
            walks = np.array([moves.walks(each, moves.venue.zones) for each in party]).clip(max=moves.timing.seconds)
            arrivals = walks + [[_free_from(each, now) + each.leaving] for each in party]
            meetings = arrivals.max(0)
            waits = (meetings - arrivals)[[not each.sitting for each in party]].max(0, initial=0)
            fine = ~moves.too_near(party, moves.venue.spots, ring_radius(len(party)) / 2) & (waits < LONGEST_WAIT)
            fine &= meetings + (straggling := STRAGGLING * len(party)) + LAST_HOLD["talk"] < moves.timing.deadline
            fine &= walks.max(0) < SETTING_OFF + moves.longest
            astray = np.abs(walks.mean(0) - SETTING_OFF - moves.trip(moves.far))
            costs = np.where(fine, ASTRAY * astray + waits, np.inf)
            with moves.away(*party):
                found = standing_room(moves.venue, moves.floorplan, len(party), costs, meetings, moves.rng)
            if found:
                row, plots = found[0], _nearest_to(party, found[1])
                for each, walk, plot in zip(party, walks[:, row], plots, strict=True):
                    each.linger(meetings[row] - walk - each.leaving)
                    moves.go(each, plot, meetings[row])
                    each.spend(IDLE, straggling)
                self._hold(party, [plot.stop.spot for plot in plots])
                return True
            party.pop()
        return False

    def seated(self, life: Life, lives: Sequence[Life], now: float) -> bool:
        """With the lone sitters around, where they all are."""
        moves = self._moves
        if not life.seat_for_talk:
            return False
        party, sittings = [life], [life.seat_for_talk]
        for other in lives:
            free = other is not life and other.doing == "sit" and other.since <= now and moves.timing.steps_left(other)
            if not (free and (theirs := other.seat_for_talk) and len(party) < max(PARTY_SIZES)):
                continue
            if all(moves.seating.can_talk(each, theirs) for each in sittings):
                party.append(other)
                sittings.append(theirs)
        if len(party) == 1:
            return False
        for each in party:
            each.hold(now)
            if not now:
                each.steps.clear()
        self._hold(party, [sitting.pin for sitting in sittings])
        return True

    def _partners(self, life: Life, lives: Sequence[Life]) -> list[Life]:
        """The readiest first. Those who have just talked do not walk off only to talk again."""
        moves, now = self._moves, life.until
        apart = moves.walks(life, np.array([other.zone for other in lives]))
        costs: dict[Life, float] = {}
        for other in (lives[index] for index in np.flatnonzero(apart < GATHERING)):
            cost = (_free_from(other, now) + other.leaving - now) + RISING * bool(other.sitting)
            if other is not life and other not in life.party and moves.timing.steps_left(other):
                costs[other] = 1.5 * cost + moves.walks(life, np.array(other.zone)) / 2
        return sorted((other for other in costs if costs[other] < GATHERING), key=costs.__getitem__)

    def _hold(self, party: Sequence[Life], pins: Sequence[Floats]) -> None:
        timing, interaction, members = self._moves.timing, next(self._interactions), tuple(party)
        start, seconds = max(life.until for life in party), timing.hold("talk", first=not party[0].steps)
        until = max(timing.ending(life, start, seconds, parting=True) for life in party)
        for life, pin in zip(party, pins, strict=True):
            life.until = start
            life.begin(self._moves.step("sit" if life.sitting else "stand", pin, interaction), "talk", members)
            life.hold(until)


def _free_from(life: Life, now: float) -> float:
    """A talk or an errand has to be finished, and anything else can be cut short."""
    if life.doing in ("talk", "use"):
        return life.until
    return max(now, min(life.since + (LEAST_SIT if life.sitting else 0.5), life.until))


def _nearest_to(party: Sequence[Life], plots: Sequence[Plot]) -> list[Plot]:
    """A place in the ring for each, on the side from which they come."""
    origins = [life.plot.stop.spot for life in party if life.plot]
    return [plots[index] for index in linear_sum_assignment(cdist(origins, [plot.stop.spot for plot in plots]))[1]]
