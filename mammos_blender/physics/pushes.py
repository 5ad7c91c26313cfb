"""A push, as a force on the body."""

from dataclasses import dataclass

import numpy as np

from ..body.skeleton import JOINT
from ..numeric import Floats
from .dynamics import TICK, Dynamics
from .solver import Load, Wish


@dataclass(frozen=True, eq=False)
class Shove:
    """It swells and fades as half a sine."""

    start: float  # seconds
    seconds: float
    force: Floats  # (3,) newtons, on average
    joint: int = JOINT["spine3"]

    def wishes(self, state: Dynamics, time: float) -> list[Wish]:
        before, after = np.cos(np.pi * np.clip((time + np.array([0, TICK]) - self.start) / self.seconds, 0, 1))
        force = self.force * self.seconds * (before - after) / 2 / TICK
        return [Load(state.point(self.joint, np.zeros(3)), force)] if before > after else []

    def busy(self, time: float) -> bool:
        return time < self.start + self.seconds + 0.3
