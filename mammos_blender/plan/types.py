"""What the planner gives the motion stage. Times are frames at `numeric.FPS`, from zero."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby, pairwise

import numpy as np

from ..body.kinematics import Pose
from ..body.passage import Load
from ..cast.action_table import Posture
from ..cast.types import Step
from ..core.numeric import Bools, Floats, frames
from ..core.seeds import Seeds
from ..job.shot_constraints import ShotConstraints
from ..scene.types import Field

SIT_DOWN = frames(1.7)
STAND_UP = frames(1.5)
SINKING = frames(0.33)  # by which sitting down overlaps the last step of an approach
RECLINE = frames(4.0)  # from sitting on the bed's side to lying
RISE = frames(4.0)  # and back
SETTLING = {Posture.STANDING: 0, Posture.SEATED: SIT_DOWN, Posture.LYING: SIT_DOWN + RECLINE}
LEAVING = {Posture.STANDING: 0, Posture.SEATED: STAND_UP, Posture.LYING: RISE + STAND_UP}


@dataclass(frozen=True)
class PlanOptions:
    seeds: Seeds = field(default_factory=Seeds)
    constraints: ShotConstraints = field(default_factory=ShotConstraints)

    # Parts that the benchmark turns off, one at a time, to show what each is worth.
    avoidance: bool = True  # the path search's collision term
    mapper: bool = True


@dataclass(frozen=True, eq=False)
class Approach:
    """Steps from an anchor's spot to where one sits down, which the gait takes as part of the walk; and back again."""

    track: Floats  # (W + 1, 4) x, y, z and heading in each frame
    early: int  # frames before the walk has come to rest at which it begins
    landing: "Anchor"  # the sitter on first meeting the seat
    ground: Field  # what the shoes may meet on the way

    @property
    def sitting_down(self) -> int:
        """The frame of the track at which that begins."""
        return len(self.track) - 1 - SINKING

    def span(self, halt: "Visit") -> tuple[float, float]:
        """When it begins, and when the way back ends. Infinite for whoever begins the story seated, or ends it so."""
        first = halt.arrive - self.early if halt.start > halt.arrive else -np.inf
        return first, halt.leave + self.early if halt.leave > halt.end else np.inf


@dataclass(frozen=True, eq=False)
class Routine:
    """A way from standing on an anchor's spot into its pose, and back, that is more than sitting down.

    The timeline needs only what is here. Each kind adds its own data in a subclass, which its action plays.
    """

    upright: Pose  # standing on the spot
    settling: int  # frames
    leaving: int
    swept: Floats  # (N, 3) points on the floor under all that moves on the way
    held: Floats | None = field(default=None, kw_only=True)  # and under the pose, where that is not spine to feet
    approach: Approach | None = field(default=None, kw_only=True)
    moves: tuple[Load, ...] = field(default=(), kw_only=True)  # the furniture that is out of its place meanwhile


@dataclass(frozen=True, eq=False)
class Anchor:
    """Where and how one step is held. Poses are in world space, fitted to the person's body and to the scene."""

    posture: Posture
    pose: Pose
    spot: Floats  # (3,) on the floor, between the ankles: where one stands, or stands to sit down and after rising
    heading: float  # of the person standing on that spot
    perch: Pose | None = None  # for lying: seated on the side, with the feet at the spot
    routine: Routine | None = None

    @property
    def sits_down(self) -> bool:
        """Whether one sits straight down from the spot, as the completion network does."""
        return self.posture is not Posture.STANDING and self.routine is None

    @property
    def settling(self) -> int:
        return self.routine.settling if self.routine else SETTLING[self.posture]

    @property
    def leaving(self) -> int:
        return self.routine.leaving if self.routine else LEAVING[self.posture]

    @property
    def grounded(self) -> Pose:
        """The pose whose feet are flat on the floor, either side of the spot."""
        if self.routine:
            return self.routine.upright
        return self.pose if self.perch is None else self.perch


@dataclass(frozen=True)
class Misfit:
    """Why a body cannot hold a step somewhere."""

    problem: str
    cure: str


NO_REASON = Misfit("", "")  # beyond what the action says of all such places


@dataclass(frozen=True, eq=False)
class Cue:
    """What a stay asks of the timeline because of the things that it uses."""

    after: tuple[tuple[int, int, int], ...] = ()  # (who, stay, frames): one sets off so long after that hold began
    barred: Floats = field(default_factory=lambda: np.zeros((0, 3)))  # floor points that the walk to it keeps from
    occupies: Floats = field(default_factory=lambda: np.zeros((0, 3)))  # that others keep off while it is held
    brisk: bool = False  # one moves on as soon as the hold is over


@dataclass(frozen=True, eq=False)
class Stay:
    """A stop that the timeline has to time. A step may take several, such as one at each door on the way."""

    number: int  # of the artist's step that it serves
    step: Step  # what is wished of this stop, and of the walk to it
    anchor: Anchor
    cue: Cue = field(default_factory=Cue)
    shown: bool = True  # false on the way to the step


@dataclass(frozen=True, eq=False)
class Visit:
    """One stay in time. A first visit has arrive = start = 0, and a last one end = leave = the last frame.

    Where two steps in a row share one Anchor object, the person stays in the pose: the first's end and leave and the
    second's arrive and start are all the same frame.
    """

    anchor: Anchor
    arrive: int  # stands still on the spot, along the anchor's heading
    start: int  # has sat or lain down
    end: int  # starts to get up
    leave: int  # stands on the spot again, and may walk on
    step: Step | None = None
    number: int = 0  # these two as in Stay
    shown: bool = True
    look: tuple[int | None, int | None] = (None, None)  # the step's look_from and look_until

    @property
    def looking(self) -> tuple[int, int] | None:
        """The frames between which the step's `look_at` holds."""
        first, last = self.look
        if self.step and self.step.look_at:
            return self.start if first is None else first, self.end if last is None else last
        return None


@dataclass(frozen=True, eq=False)
class Itinerary:
    """One person's whole story. The track is smooth, and rests on the anchor's spot throughout a visit."""

    visits: tuple[Visit, ...]  # one for each stay
    position: Floats  # (T, 3) on the floor
    heading: Floats  # (T,) unwrapped
    name: str = ""  # the person's

    @cached_property
    def halts(self) -> list[Visit]:
        """The visits, with those in a row at one anchor joined."""
        groups = (list(group) for _, group in groupby(self.visits, key=lambda visit: id(visit.anchor)))
        return [replace(group[0], end=group[-1].end, leave=group[-1].leave) for group in groups]

    @property
    def running(self) -> Bools:
        """(T,) on the way to a step that is run to, at whatever speed."""
        running = np.zeros(len(self.heading), bool)
        for left, coming in pairwise(self.visits):
            running[left.leave : coming.arrive] = coming.step is not None and coming.step.gait == "run"
        return running

    @property
    def shown(self) -> tuple[int, int]:
        """The first and the last frame in which they are not offstage."""
        first, last = self.visits[0], self.visits[-1]
        enters, leaves = (visit.step is not None and visit.step.offstage for visit in (first, last))
        return int(first.leave if enters else 0), int(last.arrive if leaves else len(self.heading) - 1)


@dataclass(frozen=True)
class Meeting:
    """The frames in which every member of an interaction holds their pose."""

    members: tuple[int, ...]  # indices of people
    start: int
    end: int
    interaction: int = 0


@dataclass(frozen=True, eq=False)
class Plan:
    itineraries: tuple[Itinerary, ...]  # one for each person, all of the same length
    meetings: tuple[Meeting, ...]
    late: float = 0  # frames by which deadlines are missed, summed
    strolls: tuple[
        Meeting, ...
    ] = ()  # the frames in which all of a party are on their way, each with its `together` id
