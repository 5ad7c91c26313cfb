"""What the solver hands to the bake."""

from dataclasses import dataclass

from .body.figure import Figure
from .body.kinematics import Pose
from .cast import Person
from .numeric import Floats


@dataclass(frozen=True, eq=False)
class Role:
    person: Person
    figure: Figure
    motion: Pose  # T frames at numeric.FPS
    blink: Floats  # (T,) 0 open, 1 shut
    holds: tuple[tuple[float, float], ...]  # seconds between which each step's pose is held


@dataclass(frozen=True, eq=False)
class Performance:
    roles: tuple[Role, ...]  # in the cast's order, all of the same length
