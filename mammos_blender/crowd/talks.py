"""Bringing two to four people together: in a ring, or on the seats that they have."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from ..cast.activity_table import ACTIVITIES
from ..core.numeric import UP, Bools, Floats, length
from ..plan.places.groups import ring_chord
from .lives import IDLE, SITTING, TALKING, USING, WALKING, Life
from .moves import ASTRAY, Moves
from .place.floorplan import Plot
from .place.free_ways import PACE, SETTING_OFF, Reach
from .place.purposes import Purpose, activity_for
from .place.venue import ring_radius, standing_room
from .timing import LAST_HOLD

PARTY_SIZES = (2, 2, 2, 3, 3, 4)
LARGEST_PARTY = 3  # that walks together
GREETINGS = (None, None, None, "wave", "handshake")
TWO_ABREAST, MOST_IN_FILE = 0.7, 0.25  # metres from the middle of a way to its side; and a share of the way
SHORTEST_STROLL = 7.5  # seconds
GATHERING = 18.0  # seconds that somebody may need to be free and to come over
FARTHEST = 12.0  # and to walk, at a steady pace
STOREYS = 4.0  # times as far as they are, those above and below count
OFF_CHORD = 0.15  # metres by which a pair may stand nearer or further than usual
BETWEEN = np.array([0.4, 1.15, 1.55])  # metres over the floor at which nothing may be between them
LONGEST_WAIT = 4.0  # seconds for which somebody stands about before going to a talk
STRAGGLING = 0.7  # seconds for each member by which a party is complete later than all were due
LEAST_SIT = 8.0  # seconds before a sitter can be called away
RISING = 6.0  # the cost, in seconds, of calling them away


class Talks:
    def __init__(self, moves: Moves, first_interaction: int) -> None:
        self._moves, self._interactions = moves, count(first_interaction)

    def open(self, lives: Sequence[Life], setting_off: bool = False) -> Sequence[Life]:
        """The first few of those who have no steps yet, in a ring. They may be about to walk off together."""
        sizes = [size for size in PARTY_SIZES if len(lives) - size not in (1, -1, -2)]  # so that nobody is left over
        sizes = [size for size in sizes if size <= LARGEST_PARTY] or sizes if setting_off else sizes
        tried = range(self._moves.rng.choice(sizes) if len(lives) > 1 else 0, 1, -1)
        return next((lives[:size] for size in tried if self.ring(lives[:size], setting_off)), ())

    def ring(self, party: Sequence[Life], setting_off: bool) -> bool:
        moves, nothing = self._moves, np.zeros(len(self._moves.venue.spots))
        if found := standing_room(moves.venue, moves.floorplan, len(party), nothing, nothing, moves.rng):
            for life, plot in zip(party, found[1], strict=True):
                moves.go(life, plot, 0.0, None)
            self._hold(party, [plot.stop.spot for plot in found[1]], passing=setting_off)
        return bool(found)

    def gather(self, life: Life, lives: Sequence[Life]) -> bool:
        """With those nearby who are free about then. Each sets off so as to arrive with the others."""
        moves, now = self._moves, life.until
        party = [life, *self._partners(life, lives)[: moves.rng.choice(PARTY_SIZES) - 1]]
        if len(party) == 1:
            return False
        ready = np.array([[_free_from(each, now) + each.leaving] for each in party])
        reaches = []
        for each, (leaving,) in zip(party, ready, strict=True):
            with moves.away(each):
                reaches.append(moves.reach(each, leaving, FARTHEST))
        if any(self._meet(party[:size], reaches[:size], ready[:size]) for size in range(len(party), 1, -1)):
            return True
        visits = [(0, other) for other in range(1, len(party))] + [(other, 0) for other in range(1, len(party))]
        return any(self._visit(party[one], party[other], reaches[one], ready[one, 0]) for one, other in visits)

    def move_on(self, life: Life) -> bool:
        """A small party walks on together."""
        moves, party = self._moves, life.party
        if len(party) > LARGEST_PARTY or any(each.sitting or not moves.timing.steps_left(each) for each in party):
            return False
        with moves.away(*party):
            reach = moves.reach(life, life.until, FARTHEST)
        moves.far = True
        return self._meet(party, [reach] * len(party), np.full((len(party), 1), life.until), together=True)

    def _visit(self, guest: Life, host: Life, reach: Reach, ready: float) -> bool:
        """One walks up to somebody who is standing about, which takes less floor than a new ring."""
        moves, spots = self._moves, self._moves.venue.spots
        if host.doing != IDLE or host.talked or host.steps[-1].object:  # a stay faces one way throughout
            return False
        walks, off = reach.to(moves.spot_sides), np.abs(length(spots - host.spot) - ring_chord(2, 1))
        arrivals = np.maximum(ready + walks, host.since).clip(max=moves.timing.deadline)
        fine = (off < OFF_CHORD) & ~moves.too_near([guest], spots, 0.0) & self._in_time(arrivals, 1)
        heights = BETWEEN[:, None, None] * UP
        fine[fine] = np.isinf(moves.venue.site.field.cast(spots[fine] + heights, host.spot + heights)).all(0)
        with moves.away(guest):
            costs = np.where(fine, ASTRAY * walks, np.inf)
            found = fine.any() and standing_room(moves.venue, moves.floorplan, 1, costs, arrivals, moves.rng)
        if not found:
            return False
        row, (plot,) = found
        guest.linger(arrivals[row] - walks[row] - guest.leaving)
        moves.go(guest, plot, arrivals[row], reach)
        guest.spend(IDLE, STRAGGLING)
        host.hold(guest.until)
        self._hold([guest, host], [guest.spot, host.spot])
        return True

    def _in_time(self, meetings: Floats, comers: int) -> Bools:
        """For each spot: late enough to be in no walker's way, and soon enough for a talk."""
        moves = self._moves
        done = meetings + STRAGGLING * comers + LAST_HOLD[TALKING]
        return (meetings > moves.routes.passed_by(moves.spot_sides)) & (done < moves.timing.deadline)

    def _meet(self, party: Sequence[Life], reaches: Sequence[Reach], ready: Floats, together: bool = False) -> bool:
        moves, straggling = self._moves, STRAGGLING * len(party)
        walks = np.array([reach.to(moves.spot_sides) for reach in reaches]).clip(max=moves.timing.deadline)
        meetings = (ready + walks).max(0)
        waits = (meetings - ready - walks)[[not each.sitting for each in party]].max(0, initial=0)
        fine = ~moves.too_near(party, moves.venue.spots, ring_radius(len(party)) / 2) & (waits < LONGEST_WAIT)
        fine &= self._in_time(meetings, len(party))
        costs = np.where(fine, ASTRAY * np.abs(walks.mean(0) - SETTING_OFF - moves.trip(moves.far)) + waits, np.inf)
        costs -= moves.on_camera(reaches[0])
        if together:
            narrow = reaches[0].share_over(moves.venue.ways.room < TWO_ABREAST)[moves.spot_sides[:, 0]]
            costs[(narrow > MOST_IN_FILE) | (walks[0] < SHORTEST_STROLL)] = np.inf
        with moves.away(*party):
            found = fine.any() and standing_room(moves.venue, moves.floorplan, len(party), costs, meetings, moves.rng)
        if not found:
            return False
        row, plots = found[0], _nearest_to(party, found[1])
        for each, reach, walk, plot in zip(party, reaches, walks[:, row], plots, strict=True):
            each.linger(meetings[row] - walk - each.leaving)
            moves.go(each, plot, meetings[row], reach)
            each.spend(IDLE, straggling)
        self._hold(party, [plot.stop.spot for plot in plots], passing=together and bool(moves.venue.hidden[row]))
        greeting = None if together else GREETINGS[moves.rng.integers(len(GREETINGS))]
        for each in party:
            step = each.steps[-1]
            each.steps[-1] = replace(step, greeting=greeting, together=step.interaction if together else None)
        return True

    def seated(self, life: Life, lives: Sequence[Life], now: float) -> bool:
        """With the lone sitters around, where they all are."""
        moves = self._moves
        if not life.seat_for_talk:
            return False
        party, sittings = [life], [life.seat_for_talk]
        for other in lives:
            at_leisure = other.doing == SITTING and other.since <= now and moves.timing.steps_left(other)
            if other is life or not (at_leisure and (theirs := other.seat_for_talk) and len(party) < max(PARTY_SIZES)):
                continue
            if theirs.purpose is Purpose.DESK or _twins(other, party) or other.family != life.family:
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
        apart = length((np.array([other.spot for other in lives]) - life.spot) * (1, 1, STOREYS)) / PACE
        costs: dict[Life, float] = {}
        for index in np.flatnonzero(apart < GATHERING):
            if (other := lives[index]) is not life and other not in life.party and moves.timing.steps_left(other):
                if other.family or _twins(other, [life]) or (other.sitting and other.sitting.for_good):
                    continue
                delay = _free_from(other, now) + other.leaving - now + RISING * bool(other.sitting)
                costs[other] = 1.5 * delay + apart[index]
        return sorted((other for other in costs if costs[other] < GATHERING), key=costs.__getitem__)

    def _hold(self, party: Sequence[Life], pins: Sequence[Floats], passing: bool = False) -> None:
        timing, interaction, members = self._moves.timing, next(self._interactions), tuple(party)
        start, seconds = (
            max(life.until for life in party),
            timing.hold(WALKING if passing else TALKING, not party[0].steps, passing),
        )
        seconds = max(seconds, LAST_HOLD[TALKING])
        until = max(timing.ending(life, start, seconds) for life in party)
        for life, pin in zip(party, pins, strict=True):
            life.until = start
            step = self._moves.step("sit" if life.sitting else "stand", pin, interaction)
            life.begin(replace(step, activity=self._meanwhile(life)), TALKING, members)
            life.hold(until)

    def _meanwhile(self, life: Life) -> str | None:
        """Diners go on with their meal."""
        if life.sitting and not life.steps:
            life.pastime = activity_for(life.sitting.purpose, True, life.sitting.barred, self._moves.rng)
        return life.pastime if life.pastime and ACTIVITIES[life.pastime].pauses else None


def _free_from(life: Life, now: float) -> float:
    """A talk or an errand has to be finished, and anything else can be cut short."""
    if life.doing in (TALKING, USING):
        return life.until
    return max(now, min(life.since + (LEAST_SIT if life.sitting else 0.5), life.until))


def _twins(life: Life, party: Sequence[Life]) -> bool:
    return life.twin is not None and any(each.twin == life.twin for each in party)


def _nearest_to(party: Sequence[Life], plots: Sequence[Plot]) -> list[Plot]:
    """A place in the ring for each, on the side from which they come."""
    origins = [life.spot for life in party]
    return [plots[index] for index in linear_sum_assignment(cdist(origins, [plot.stop.spot for plot in plots]))[1]]
