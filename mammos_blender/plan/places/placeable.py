"""One step of one person, as the choice of places sees it. The planner never asks which action it is."""

from abc import ABC, abstractmethod
from dataclasses import replace

from ...body.skeleton import Body
from ...cast.action_table import Posture
from ...cast.schema import Point
from ...cast.types import Person, Step
from ...core.errors import StepError
from ...core.numeric import Floats
from ...scene.types import Site
from ..types import Anchor, Misfit
from .candidates import Places
from .fitting import Fitter


class Placeable(ABC):
    thing, things = "place to stand", "places to stand"  # for messages
    scarcity = 0  # of its places, beside open floor; the scarcest are chosen first
    faces_partner = False  # whether a pair has to be turned fully to each other
    stays_on = False  # it is held in the place of the step before, wherever that is

    def __init__(self, site: Site, body: Body, person: Person, number: int, step: Step) -> None:
        self.site, self.body, self.person, self.number, self.step = site, body, person, number, step
        self.posture: Posture = step.posture
        self.pin: Point | None = step.at
        self.seconds = step.least_seconds

    @abstractmethod
    def places(self) -> Places:
        """Where it could be done: near the pin, if there is one. Raises StepError where there is nowhere."""

    @abstractmethod
    def fit(self, fitter: Fitter, place: Places, facing: Floats) -> Anchor | Misfit:
        """`place` has one row. `facing` (M, 3) is what to turn to: the partners' heads, or the step's `face`."""

    def finish(self, fitter: Fitter, anchor: Anchor, neighbours: Floats) -> Anchor:
        """What has to wait until the pelvises (M, 3) of all who will be near are known."""
        return anchor

    def from_side_of(self, fitter: Fitter, place: Places, anchor: Anchor, coming: Floats) -> Anchor:
        """The same hold, but taken the nearer way for somebody who comes from that spot, if there is a choice."""
        return anchor

    def can_stay_on_from(self, earlier: "Placeable") -> bool:
        """Whether the anchor of the step before would serve this one too."""
        return self.posture is earlier.posture and (self.posture is not Posture.STANDING or type(self) is type(earlier))

    @property
    @abstractmethod
    def misfit(self) -> Misfit:
        """What to say where no place fits, and none has given a reason of its own."""

    @property
    def timed_step(self) -> Step:
        return replace(self.step, seconds=self.seconds)

    @property
    def where(self) -> str:
        return "within reach" if self.pin is None else "at its pin"

    def error(self, problem: str, cure: str) -> StepError:
        return StepError(self.person.name, self.number, self.person.steps[self.number].action, problem, cure)
