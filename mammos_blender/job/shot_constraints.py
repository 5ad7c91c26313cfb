"""What a run has to work round: what moves already, the locked people, the camera and the scene's clock.

Places are in the solver's space and times are its frames, unless they say otherwise.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from ..cast.action_table import Posture
from ..cast.events import HazardPath
from ..cast.schema import Point
from ..core.numeric import FPS, Bools, Floats

STRIDE = 3  # frames between the samples of a trace
TRACED = ("pelvis", "spine3", "head", "left_knee", "right_knee", "left_ankle", "right_ankle")  # the joints in a trace

Said = tuple[str, list[str], list[tuple[int, int]], list[int]]  # a `speaking_turns.Turn`, with people by name


@dataclass(frozen=True, eq=False)
class Mover:
    """An object or a character that the artist has animated, as a run of stills."""

    name: str
    firsts: Floats  # (S,) the frame from which each still holds, until the next; the last holds for ever
    stills: tuple[Floats, ...]  # each (N, 3) points all over its surface; none while it is hidden
    lent: bool = False  # moved by a locked person, and not by the artist

    def middle(self, count: int) -> Floats:
        """(count, 3) the centre of its box at every frame."""
        seen = [number for number, points in enumerate(self.stills) if len(points)]
        centres = np.array([(self.stills[number].min(0) + self.stills[number].max(0)) / 2 for number in seen])
        return centres[np.maximum(np.searchsorted(self.firsts[seen], np.arange(count), "right") - 1, 0)]


@dataclass(frozen=True, eq=False)
class Lens:
    name: str
    projection: Floats  # (4, 4) to clip space, in which the picture spans -1 to 1
    position: Floats  # (3,)
    ahead: Floats  # (3,) where it looks
    first: float = 0.0  # the frame from which it is so


@dataclass(frozen=True)
class PlayedStep:
    """One step as it was played."""

    posture: Posture
    interaction: int | None
    pin: Point  # that would bring a step here again
    heading: float
    arrive: int
    start: int
    end: int


@dataclass(frozen=True, eq=False)
class PersonTrace:
    """What is remembered of a baked person, so that a later run can keep clear of them and talk with them."""

    name: str
    stays: tuple[PlayedStep, ...]
    talks: dict[int, list[Said]]  # by interaction
    shown: tuple[int, int]  # the frames between which they are seen
    last: int  # the story's last frame
    ground: Floats  # (S, 3) on the floor under them, every STRIDE frames
    joints: Floats  # (S, len(TRACED), 3)
    amiss: Bools  # (S,) where they already seemed to cross scenery or to sit on nothing, as on a chair they had moved
    furniture: Floats  # (D, 6) x, y, z, radius, first and last frame of discs under the chairs that they move
    pushes: tuple[str, ...] = ()  # those that they react to, each by its `signature`

    def joint(self, name: str, count: int) -> Floats:
        """(count, 3) at every frame."""
        samples = STRIDE * np.arange(len(self.joints))
        return np.stack(
            [np.interp(np.arange(count), samples, axis) for axis in self.joints[:, TRACED.index(name)].T], -1
        )

    def stay_at(self, frame: float) -> PlayedStep:
        """The one that begins nearest to a frame. There can be more stays than steps, such as one at each door."""
        return min(self.stays, key=lambda stay: abs(stay.start - frame))

    def stay_in(self, interaction: int) -> PlayedStep | None:
        return next((stay for stay in self.stays if stay.interaction == interaction), None)


@dataclass(frozen=True, eq=False)
class ShotConstraints:
    start: int = 1  # the scene frame at which the story begins
    fps: float = FPS  # the scene's
    movers: tuple[Mover, ...] = ()
    horizon: float = math.inf  # the last frame at which they were looked at
    least: int = 0  # the frame until which people go on living, though their story is over
    kept: tuple[PersonTrace, ...] = ()  # the locked people, who are not in the cast
    appointments: dict[tuple[str, int], PlayedStep] = field(
        default_factory=dict
    )  # with them, by person and interaction
    lens: Lens | None = None  # that people are kept in view of
    filming: tuple[Lens, ...] = ()  # the scene's active camera, as it moves and cuts
    gathered: Floats = field(default_factory=lambda: np.zeros((0, 3)))  # where the artist's characters' empties are
    flights: dict[str, HazardPath] = field(default_factory=dict)  # of hazards and platforms, by name
    stumbles: dict[str, Floats] = field(default_factory=dict)  # by person, (N, 4) x, y, z and frame of their reactions

    def scene_frame(self, frame: float) -> int:
        return self.start + math.floor(frame * self.fps / FPS + 0.5)

    def frame(self, scene_frame: int) -> float:
        return (scene_frame - self.start) * FPS / self.fps

    def last_frame(self, scene_frames: int) -> int:
        """That of a story which covers so many of the scene's frames."""
        return math.ceil(self.frame(self.start + scene_frames - 1) - 1e-6)
