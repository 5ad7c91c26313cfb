"""Finding somebody a seat. Whether a seat can be used depends on the body, so each is tried with its sitter's own."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...actions.sit.ways_on import seated_on
from ...actions.sit_at_table import can_lay
from ...actions.use.acts.types import Doer
from ...body.kinematics import forward
from ...body.skeleton import Body, pair
from ...cast.activity_table import ACTIVITIES
from ...core.numeric import FPS, Floats, bearing, length, wrap
from ...plan.floor.traffic import anchor_stop
from ...plan.places.candidates import Access, Places, joined
from ...plan.places.fitting import Fitter
from ...plan.places.occupation import claim_of
from ...plan.poses.seated import highest_seat, smallness
from ...plan.types import SIT_DOWN, Anchor
from .floorplan import Floorplan, Plot
from .purposes import Purpose, seat_purposes
from .venue import Venue, is_climbed

BodyOf = Callable[[], Body]  # makes somebody's body, once it is needed

FITS = 3  # new seats that somebody tries before doing something else
LOOKS = 60  # and how many they look at
OWN = 3.0  # less cost for a seat that they have had before
DOUBT = 1.5  # more for each time that a seat of its make has failed
WRITE_OFF = {"seat": 2, "make": 8}  # failures after which no more is tried; each success allows as many again
PULLING_OUT, CLIMBING_ON = 5.5, 3.6  # seconds that a chair at a table takes, and a stool
BOXED_IN = 3.0  # seconds for which a seat that others are in the way of is left alone
OFF_PIN = 0.3  # metres from the pelvis
HEADS_APART = (0.7, 2.5)  # metres, for a talk
MOST_TURN = np.radians(100)  # from where a sitter faces to a partner


@dataclass(frozen=True, eq=False)
class TakenSeat:
    """One body on one seat."""

    pin: Floats  # (3,)
    place: Places  # two rows: as the planner first sees it, and as fitted
    plot: Plot
    settling: float  # seconds
    leaving: float
    swivels: bool  # whether the planner may turn the sitter to face a partner, for the whole stay
    purpose: Purpose
    barred: frozenset[str]  # the activities for which there is no bare table
    for_good: bool = False  # the neighbours leave no room to get up


def _settling(access: Access | None) -> float:
    return SIT_DOWN / FPS if access is None else CLIMBING_ON if is_climbed(access) else PULLING_OUT


class SeatFinder:
    def __init__(self, venue: Venue, floorplan: Floorplan) -> None:
        self._venue, self._floorplan, self.seats = venue, floorplan, venue.seats
        self.pins = np.column_stack([self.seats.head[:, :2], [seat.edge[2] for seat in self.seats.seat]])
        self.purposes = seat_purposes(venue.site, self.seats)
        self._heights = np.array([seat.edge[2] - seat.floor for seat in self.seats.seat])
        kinds = zip(self._heights, self.seats.cost, self.seats.access, strict=True)
        makes = [f"{round(height / 0.04)} {round(cost)} {type(access)}" for height, cost, access in kinds]
        self._makes = np.unique(makes, return_inverse=True)[1]
        self.settlings = np.array([_settling(access) for access in self.seats.access])  # seconds, at the most
        self._tried: dict[BodyOf, dict[int, TakenSeat | None]] = defaultdict(dict)
        self._typical: dict[int, Plot] = {}  # that the last body took on each seat
        self._outcomes = np.zeros((2, len(self.seats)))  # how often each has failed, and worked
        self._boxed_in = np.full(len(self.seats), -np.inf)  # until when each is not looked at again

    def find(
        self, body: BodyOf, costs: Floats, arrivals: Floats, rng: np.random.Generator
    ) -> tuple[int, TakenSeat] | None:
        """A row of the seats that is free by its arrival. `costs` and `arrivals` are for every row."""
        tried, fits, floorplan = self._tried[body], FITS, self._floorplan
        costs = costs + self.seats.cost / 2 + self._doubts() - rng.gumbel(size=len(costs))
        costs[list(tried)] += [-OWN if sitting else np.inf for sitting in tried.values()]
        rows = np.flatnonzero(np.isfinite(costs) & (arrivals > self._boxed_in))
        rows = rows[floorplan.elbow_room(self.seats.spot[rows], arrivals[rows])[0] > 0.5] if len(rows) else rows
        for row in rows[np.argsort(costs[rows])][:LOOKS].tolist():
            arrival, typical = arrivals[row], self._typical.get(row)
            footprint = self.seats.footprint[row]
            typical = typical.for_good() if typical and not arrival else typical
            free = floorplan.admits([typical], arrival) if typical else floorplan.is_clear(footprint, arrival)
            if free and row not in tried:  # fitting is slow, so it comes last
                if not fits:
                    break
                tried[row], fits = self._fit(body(), row), fits - 1
            if free and not (sitting := tried[row]):
                continue
            if free and sitting and floorplan.admits([sitting.plot], arrival):
                return row, sitting
            if free and sitting and not arrival and floorplan.admits([plot := sitting.plot.for_good()], arrival):
                return row, replace(sitting, plot=plot, for_good=True)
            self._boxed_in[row] = arrival + BOXED_IN * (arrival > 0)
        return None

    def any_left(self) -> bool:
        return bool(np.isfinite(self._doubts()).any())

    def _doubts(self) -> Floats:
        failed, worked = self._outcomes
        make_failed, make_worked = (np.bincount(self._makes, each)[self._makes] for each in self._outcomes)
        hopeless = (failed >= WRITE_OFF["seat"] * (1 + worked)) | (make_failed >= WRITE_OFF["make"] * (1 + make_worked))
        return np.where(hopeless, np.inf, DOUBT * (failed + make_failed) / (1 + make_worked))

    def _fit(self, body: Body, row: int) -> TakenSeat | None:
        if not self.seats.access[row] and self._heights[row] > highest_seat(body, False) and smallness(body) == 1:
            return None
        place = self.seats[[row]]
        anchor = seated_on(Fitter(self._venue.site, body, np.random.default_rng(0)), place, np.zeros((0, 3)))
        if not isinstance(anchor, Anchor) or length((anchor.pose.pelvis - self.pins[row])[:2]) > OFF_PIN:
            self._outcomes[0, row] += smallness(body) == 1  # a seat that fails a child may suit all others
            return None
        self._outcomes[1, row] += 1
        claim = claim_of(anchor, place, body)
        plot = self._floorplan.plot(anchor_stop(anchor, body), claim.place.footprint[0])
        plot = self._typical[row] = replace(plot, knees=forward(body.rest, anchor.pose).positions[pair("knee")])
        both, swivels = joined([place, claim.place]), is_climbed(self.seats.access[row])
        purpose = Purpose(self.purposes[row])
        doer, at_table = Doer(body, anchor, None, self._venue.site.field), purpose is not Purpose.LOUNGE
        barred = frozenset(
            name for name, each in ACTIVITIES.items() if each.at_table and not (at_table and can_lay(doer, name))
        )
        return TakenSeat(
            self.pins[row], both, plot, anchor.settling / FPS, anchor.leaving / FPS, swivels, purpose, barred
        )

    def can_talk(self, one: TakenSeat, other: TakenSeat) -> bool:
        """With room to spare on each of the planner's rules, whichever of the two it fits first."""
        mine, theirs = one.place[[0, 0, 1, 1]], other.place[[0, 1, 0, 1]]
        way = theirs.head - mine.head
        if not ((length(way) > HEADS_APART[0]) & (length(way) < HEADS_APART[1])).all():
            return False
        if np.abs(wrap([bearing(way) - mine.gaze, bearing(way) + np.pi - theirs.gaze])).max() > MOST_TURN:
            return False
        return bool(np.isinf(self._venue.site.field.cast(mine.head, theirs.head)).all())
