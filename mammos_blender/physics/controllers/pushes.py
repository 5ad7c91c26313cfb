"""A push, as a force on the body."""

from dataclasses import dataclass

import numpy as np

from ...body.skeleton import JOINT
from ...core.numeric import Floats, ease
from ..dynamics import TICK, Dynamics
from ..simulation import Reactor
from ..solver import Load, Wish

FEELING = (0.03, 0.08)  # seconds into a push between which its strength is felt
FORESIGHT = 0.2  # seconds of it that are then allowed for


@dataclass(frozen=True, eq=False)
class Shove:
    """It swells and fades as half a sine."""

    start: float  # seconds
    seconds: float
    force: Floats  # (3,) newtons, on average
    joint: int = JOINT["spine3"]

    def impulse(self, start: float, end: float) -> Floats:
        before, after = np.cos(np.pi * np.clip((np.array([start, end]) - self.start) / self.seconds, 0, 1))
        return self.force * self.seconds * (before - after) / 2


class Pushes:
    def __init__(self, reactor: Reactor, shoves: list[Shove]) -> None:
        self._intent, self._posture, self._shoves = reactor.balance.intent, reactor.posture, shoves

    def wishes(self, state: Dynamics, time: float) -> list[Wish]:
        now = [shove for shove in self._shoves if shove.start - TICK < time < shove.start + shove.seconds]
        felt = [ease(time - each.start, *FEELING) * each.impulse(time, time + FORESIGHT)[:2] for each in now]
        self._intent.pending = sum(felt, np.zeros(2)) / state.anatomy.mass
        self._posture.jolt(sum((each.impulse(time, time + TICK) for each in now), np.zeros(3)) / state.anatomy.mass)
        return [Load(state.point(each.joint, np.zeros(3)), each.impulse(time, time + TICK) / TICK) for each in now]

    def busy(self, time: float) -> bool:
        return any(time < shove.start + shove.seconds + 0.3 for shove in self._shoves)
