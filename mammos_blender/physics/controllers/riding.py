"""Ground that moves. The rider is simulated as seen from it, where its acceleration feels like a tilt of gravity."""

from dataclasses import dataclass

import numpy as np

from ...core.numeric import FPS, Floats, length
from ..dynamics import TICK, Dynamics
from ..simulation import Reactor
from ..solver import Wish

NOTICING = 0.25  # seconds that it takes to lean into an acceleration
STILL = 1e-4  # metres a frame


@dataclass(frozen=True, eq=False)
class Journey:
    name: str
    shifts: Floats  # (T, 3) metres from where the platform starts

    @property
    def frames(self) -> range:
        """Those in which it moves."""
        moving = np.flatnonzero(length(np.diff(self.shifts, axis=0)) > STILL)
        return range(max(moving[0] - 1, 0), moving[-1] + 2) if len(moving) else range(0)


class Ride:
    def __init__(self, reactor: Reactor, journey: Journey) -> None:
        self._reactor, self._end = reactor, journey.frames.stop / FPS
        self._accelerations = np.diff(np.pad(journey.shifts, ((1, 1), (0, 0)), "edge"), 2, axis=0) * FPS**2

    def busy(self, time: float) -> bool:
        return time < self._end + NOTICING

    def wishes(self, state: Dynamics, time: float) -> list[Wish]:
        now = np.array([np.interp(time * FPS, np.arange(len(axis)), axis, right=0) for axis in self._accelerations.T])
        state.ride(now)
        intent = self._reactor.balance.intent
        intent.carried = intent.carried + (now[:2] - intent.carried) * TICK / NOTICING
        return []
