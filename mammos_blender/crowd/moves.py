"""What somebody can do next on their own. Each move says whether it could be made, and changes nothing if not."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from ..cast.action_table import Posture
from ..cast.schema import Point
from ..cast.types import Step
from ..core.numeric import Bools, Floats, Ints, ease, length
from ..plan.floor.traffic import standing_stop
from ..plan.types import Anchor
from .lives import SITTING, USING, WALKING, Life
from .place.errands import Errand
from .place.floorplan import Floorplan, Plot
from .place.free_ways import SETTING_OFF, SIDES, Reach, Routes
from .place.purposes import Purpose, activity_for
from .place.seating import SeatFinder, TakenSeat
from .place.venue import Venue, standing_room
from .timing import LAST_HOLD, Timing, last_hold

TRIPS = {False: (3.0, 7.0), True: (7.0, 16.0)}  # seconds at a steady pace, by whether more walking is wanted
THRONG = 0.45  # by which they are shorter at the greatest bustle
SHUFFLE = 1.4  # metres; nobody moves less far
LONGEST_TRIP = (30.0, 10.0)  # seconds, with the floor to oneself and at the greatest bustle
ASTRAY = 0.6  # the cost of each second by which a trip is longer or shorter than wished
COMPANY = 1.5  # less cost for a seat with somebody near
AT_WORK = 2.0  # and for a desk or a shelf
LEAVING_SIGHT = 2.5  # and for a walk that ends where the camera does not look
ON_CAMERA = 4.0  # and that passes where it does
AIMLESS = 3.0  # the cost of stopping in open floor
TWIN = 8.0
STRAYING = 8.0  # for each metre from a child to their grown-up; and for a family at desks
LEANING, LEANS_TRIED = 0.45, 12  # the chance of it, and how many places are looked at
NEAR = 2.0  # metres
AT_SEAT = 0.3  # metres from the seat of a thing, within which a seat is that one
CLEARING = 3.0  # seconds from setting off until somebody's place is free
HANDING_ON = (8.0, 0.3)  # seconds, and a share of the time gone, between two people's turns at a thing


class Moves:
    def __init__(
        self,
        venue: Venue,
        floorplan: Floorplan,
        lives: Sequence[Life],
        errands: Sequence[Errand],
        timing: Timing,
        pinned: Callable[[Floats], Point],
        rng: np.random.Generator,
    ) -> None:
        self.venue, self.floorplan, self.timing, self.rng = venue, floorplan, timing, rng
        self.seating = SeatFinder(venue, floorplan)
        self.routes, self.far = Routes(venue.ways, floorplan), False  # whether more walking is wanted
        self.spot_sides = self.routes.sides_of(venue.spots, 1)
        self._seat_sides = self.routes.sides_of(venue.seats.spot)
        self._errand_sides = self.routes.sides_of(np.reshape([each.stop.spot for each in errands], (-1, 3)), 4 * SIDES)
        self._lean_sides = self.routes.sides_of(venue.leans.spot)
        self.lives, self._errands, self._pinned = lives, errands, pinned
        self._users: dict[Errand, tuple[Life, float]] = {}  # who used each last, and until when

    def stroll(self, life: Life) -> bool:
        """To a place that is a reason for going there: out of the camera's sight, or at the edge of things."""
        venue = self.venue
        costs = np.where(venue.hidden, -LEAVING_SIGHT, AIMLESS * (venue.purposes == Purpose.OPEN))
        return self._stand(life, WALKING, costs * bool(life.steps))

    def beside(self, child: Life, parent: Life) -> bool:
        """A first step: on the nearest seat, or standing by."""
        to_seats, to_spots = (length(each - parent.spot) for each in (self.seating.seats.spot, self.venue.spots))
        seated = self.sit(child, np.where(to_seats < NEAR, STRAYING * to_seats, np.inf))
        return seated or self._stand(child, WALKING, STRAYING * to_spots)

    def sit(self, life: Life, wishes: Floats | float = 0.0) -> bool:
        if not self.seating.any_left():
            return False
        with self.away(life):
            reach, costs, arrivals = self._trips(life, self._seat_sides, self.trip(self.far), np.inf)
        spots = self.seating.seats.spot
        costs[self.too_near([life], spots, 0.0)] = np.inf
        costs += wishes + self._twins(life, spots)
        costs += (STRAYING if life.family else -AT_WORK) * (self.seating.purposes == Purpose.DESK)
        costs -= COMPANY * (self.floorplan.nearest(spots) < NEAR) * (self.seating.purposes != Purpose.DESK)
        if sitting := self._seat(life, reach, costs, arrivals, LAST_HOLD[SITTING]):
            barred = sitting.barred | {step.activity for step in life.steps[-1:] if step.activity in ("phone", "call")}
            life.pastime = activity_for(sitting.purpose, bool(life.family), barred, self.rng)
            self._hold(life, replace(self.step("sit", sitting.pin), activity=life.pastime), SITTING)
        return bool(sitting)

    def busy(self, life: Life) -> bool:
        """With one of the scene's things; or else browsing, or leaning somewhere."""
        kinds = self.venue.purposes
        costs = np.where(kinds == Purpose.SHELF, -AT_WORK, np.where(kinds == Purpose.EDGE, 0.0, 2 * AIMLESS))
        leans = self.rng.random() < LEANING
        return self._use(life) or (leans and self._lean(life)) or self._stand(life, USING, costs)

    def _stand(self, life: Life, activity: str, wishes: Floats) -> bool:
        venue = self.venue
        with self.away(life):
            reach, costs, arrivals = self._trips(life, self.spot_sides, self.trip(activity == WALKING), 1.5)
            costs[self.too_near([life], venue.spots, 0.0)] = np.inf
            costs -= self.on_camera(reach) if reach else 0.0
            found = standing_room(
                venue, self.floorplan, 1, costs + wishes + self._twins(life, venue.spots), arrivals, self.rng
            )
        if not found:
            return False
        row, (plot,) = found
        purpose, passing = Purpose(venue.purposes[row]), activity == WALKING and (venue.hidden[row] or not life.steps)
        self.go(life, plot, arrivals[row], reach)
        step = self.step("stand", plot.stop.spot)
        if not passing:
            face = self._pinned(venue.shelves[row]) if purpose is Purpose.SHELF else None
            step = replace(step, face=face, activity=activity_for(purpose, False, frozenset(), self.rng))
        self._hold(life, step, activity, passing)
        return True

    def _lean(self, life: Life) -> bool:
        leans = self.venue.leans
        with self.away(life):
            reach, costs, arrivals = self._trips(life, self._lean_sides, self.trip(self.far), np.inf)
            costs += leans.cost + self._twins(life, leans.spot) - self.rng.gumbel(size=len(costs))
            costs[self.too_near([life], leans.spot, 0.0)] = np.inf
            rows = np.argsort(costs)[: min(np.isfinite(costs).sum(), LEANS_TRIED)]
            plots = ((row, self.floorplan.plot(standing_stop(leans.spot[row], 0.0))) for row in rows)
            free = ((row, plot) for row, plot in plots if self.floorplan.admits([plot], arrivals[row]))
            fits = (
                each
                for each in free
                if isinstance(leans.access[each[0]].fit(self.venue.site, life.body(), self.rng), Anchor)
            )
            found = next(fits, None)
        if found:
            row, plot = found
            self.go(life, plot, arrivals[row], reach)
            activity = activity_for(Purpose.EDGE, False, frozenset(), self.rng)
            self._hold(life, replace(self.step("lean", plot.stop.spot), activity=activity), USING)
        return bool(found)

    def _twins(self, life: Life, points: Floats) -> Floats:
        """The cost of being near somebody whom the same character plays."""
        spots = [
            other.spot
            for other in self.lives
            if life.twin and other.twin == life.twin and other is not life and other.plot
        ]
        return TWIN * ease(cdist(points, np.reshape(spots, (-1, 3))).min(1, initial=np.inf), 2 * NEAR, NEAR)

    def _use(self, life: Life) -> bool:
        if not self._errands:
            return False
        with self.away(life):
            reach, costs, arrivals = self._trips(life, self._errand_sides, self.trip(self.far), np.inf)
        for row in np.argsort(costs - self.rng.gumbel(size=len(costs)))[: np.isfinite(costs).sum()]:
            errand, arrival = self._errands[row], arrivals[row]
            user, done = self._users.get(errand, (life, 0.0))
            if user is not life and arrival < done + HANDING_ON[0] + HANDING_ON[1] * done:
                continue
            steps, seconds = errand.steps(self.rng, self.timing.deadline - arrival)
            if steps and self._get_at(life, reach, errand, arrival, sum(seconds)):
                for step, each in zip(steps, seconds, strict=True):
                    life.begin(step, USING)
                    life.spend(USING, each)
                self._users[errand] = life, life.until
                return True
        return False

    def step(self, action: str, point: Floats, interaction: int | None = None) -> Step:
        step = Step(action, interaction, at=self._pinned(point))
        return replace(step, seconds=last_hold(step))

    def trip(self, far: bool) -> float:
        """Seconds that a walk should take at a steady pace. In a throng, people keep to their own corner."""
        return self.rng.uniform(*TRIPS[far]) * (1 - THRONG * self.venue.bustle**2)

    def reach(self, life: Life, leaving: float, seconds: float) -> Reach:
        """Call it while they are away."""
        assert life.plot
        longest = float(np.interp(self.venue.bustle**2, (0, 1), LONGEST_TRIP))
        return self.routes.reach(life.plot, leaving, min(seconds, longest))

    def on_camera(self, reach: Reach) -> Floats:
        """For each spot, what it is worth that the way there passes where the camera looks."""
        return ON_CAMERA * ease(reach.share_over(self.venue.filmed)[self.spot_sides[:, 0]], 0, 0.4)

    def too_near(self, lives: Sequence[Life], points: Floats, radius: float) -> Bools:
        """Which of the points (N, 3), with that radius round them, are a mere shuffle from where one of them is."""
        origins = np.reshape([life.spot for life in lives if life.plot], (-1, 3))
        return cdist(points, origins).min(1, initial=np.inf) < SHUFFLE + radius

    @contextmanager
    def away(self, *lives: Life) -> Iterator[None]:
        """Inside the block they are in nobody's way, their own included."""
        plots = [life.plot for life in lives if life.plot]
        for plot in plots:
            self.floorplan.release(plot, -1.0)
        yield
        for plot in plots:
            self.floorplan.retake(plot)

    def go(self, life: Life, plot: Plot, arrival: float, reach: Reach | None, sitting: TakenSeat | None = None) -> None:
        """Get up, walk and settle; or without a reach, begin there."""
        if life.plot and reach:
            life.spend(SITTING, life.leaving)
            self.floorplan.release(life.plot, life.until + CLEARING + self.timing.spare(life.until))
            self.routes.take(reach, self.routes.sides_of(plot.stop.spot, 4 * SIDES), arrival)
            life.spend(WALKING, arrival - life.until)
            life.spend(SITTING, sitting.settling if sitting else 0.0)
        self.floorplan.take(plot)
        life.plot, life.sitting, life.talked, life.pastime = plot, sitting, False, None

    def _trips(self, life: Life, sides: Ints, wished: float, leeway: float) -> tuple[Reach | None, Floats, Floats]:
        """The cost of going to each place, and the time of arrival. Somebody without steps can begin anywhere."""
        if not life.steps:
            return None, np.zeros(len(sides)), np.zeros(len(sides))
        reach = self.reach(life, leaving := life.until + life.leaving, leeway * wished)
        arrivals = leaving + reach.to(sides)
        fine = (arrivals < self.timing.deadline) & (arrivals > self.routes.passed_by(sides))
        return reach, np.where(fine, ASTRAY * np.abs(arrivals - leaving - SETTING_OFF - wished), np.inf), arrivals

    def _hold(self, life: Life, step: Step, activity: str, hidden: bool = False) -> None:
        seconds = self.timing.hold(activity, not life.steps, hidden)
        if life.steps and step.activity == life.steps[-1].activity and step.posture is Posture.STANDING:
            step = replace(step, activity=None)  # or it would be in hand all the way, through every narrow gap
        life.begin(step, USING if activity == WALKING and not hidden else activity)
        life.hold(self.timing.ending(life, life.until, seconds))

    def _seat(
        self, life: Life, reach: Reach | None, costs: Floats, arrivals: Floats, seconds: float
    ) -> TakenSeat | None:
        """Go to a seat, if there is time to stay for so long."""
        if life.steps:
            costs = np.where(arrivals + self.seating.settlings + seconds < self.timing.deadline, costs, np.inf)
        if not np.isfinite(costs).any():
            return None
        with self.away(life):
            found = self.seating.find(life.body, costs, arrivals, self.rng)
        if found:
            self.go(life, found[1].plot, arrivals[found[0]], reach, found[1])
        return found[1] if found else None

    def _get_at(self, life: Life, reach: Reach | None, errand: Errand, arrival: float, seconds: float) -> bool:
        if errand.seat is not None:
            apart = length((self.seating.pins - errand.seat)[:, :2])
            costs = np.where((apart < AT_SEAT) & (np.abs(self.seating.pins[:, 2] - errand.seat[2]) < 1), 0.0, np.inf)
            return bool(self._seat(life, reach, costs, np.full(len(costs), arrival), seconds))
        plot = self.floorplan.plot(errand.stop)
        with self.away(life):
            admitted = self.floorplan.admits([plot], arrival)
        if admitted:
            self.go(life, plot, arrival, reach)
        return admitted
