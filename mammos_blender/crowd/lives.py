"""One person's story as it is being written, and the time that everybody has given to each activity."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from ..cast.types import Step
from ..core.numeric import Floats
from .place.floorplan import Plot
from .place.seating import BodyOf, TakenSeat
from .wish import ACTIVITIES

SITTING, TALKING, WALKING, USING = ACTIVITIES
IDLE = "idle"  # standing alone, which nobody asked for
SEATED_TALK = "seated talk"  # a part of TALKING


@dataclass(eq=False)
class Life:
    """Times are seconds, by a rough clock."""

    body: BodyOf
    spent: defaultdict[str, float]  # shared by everybody
    steps: list[Step] = field(default_factory=list)
    plot: Plot | None = None
    sitting: TakenSeat | None = None
    doing: str = IDLE
    since: float = 0.0  # when the last step's hold begins
    until: float = 0.0  # and ends
    party: tuple["Life", ...] = ()  # of the last step
    talked: bool = False  # since they came to their place
    least: float | None = None  # the seconds that the last step came with
    pastime: str | None = None  # on the seat that they have
    twin: str | None = None  # the artist's character that plays them
    family: tuple["Life", ...] = ()  # who keep together; the grown-up is first

    @property
    def spot(self) -> Floats:
        assert self.plot
        return self.plot.stop.spot

    @property
    def leaving(self) -> float:
        return self.sitting.leaving if self.sitting else 0.0

    @property
    def seat_for_talk(self) -> TakenSeat | None:
        """Theirs, if they sit alone and have not been turned to somebody else already."""
        free = self.sitting and not self.party and not (self.talked and self.sitting.swivels)
        return self.sitting if free else None

    def spend(self, activity: str, seconds: float) -> None:
        self.spent[activity] += seconds
        self.until += seconds

    def begin(self, step: Step, activity: str, party: tuple["Life", ...] = ()) -> None:
        self.steps.append(step)
        self.doing = IDLE if activity == WALKING else activity  # a walk's step is the pause after it
        self.talked |= bool(party)
        self.since, self.party, self.least = self.until, party, step.seconds

    def hold(self, until: float) -> None:
        """End the last step then, sooner or later than was meant. A talk is held by each of its members."""
        self.spent[self.doing] += until - self.until
        if self.sitting and self.doing == TALKING:
            self.spent[SEATED_TALK] += until - self.until
        self.until = until
        self.steps[-1] = replace(self.steps[-1], seconds=max(round(float(until - self.since), 1), 0.1))

    def wait(self, until: float) -> None:
        """Stay in the pose, alone. After a talk, that is a step of its own."""
        self.doing = SITTING if self.sitting else IDLE
        if self.party:
            self.begin(
                replace(
                    self.steps[-1], interaction=None, greeting=None, together=None, seconds=0.1, activity=self.pastime
                ),
                self.doing,
            )
        self.hold(until)

    def linger(self, until: float) -> None:
        """The same before going to a talk, for which the planner lets people wait without being told."""
        if self.party:
            self.spend(SITTING if self.sitting else IDLE, until - self.until)
        else:
            self.wait(until)

    def finished(self) -> tuple[Step, ...]:
        """The last step asks for little time, so that being late costs nothing. The shot's length keeps it held."""
        return *self.steps[:-1], replace(self.steps[-1], seconds=self.least)
