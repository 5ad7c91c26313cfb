"""How long things take. The story goes on after the shot, so that it is under way on the last frame."""

import math

import numpy as np

from ..cast.action_table import Posture
from ..cast.types import Step
from .lives import IDLE, SITTING, TALKING, USING, WALKING, Life

# Seconds. A walk's is the stop after it.
HOLDS = {SITTING: (14.0, 34.0), TALKING: (10.0, 24.0), USING: (10.0, 22.0), WALKING: (4.0, 8.0)}
PASSING_BY = (0.2, 2.0)  # before the shot or out of sight, where a stop needs no reason
RUN_OUT = 12.0  # seconds after the shot
WALK_PER_HOLD = 0.35  # the time that getting to a seat or a talk takes, beside that of holding it
LONG_STORY = 900.0  # seconds at which holds last twice as long
SPARE = (3.0, 0.035)  # seconds, and a share of the time gone, by which somebody may be later than reckoned
QUEUES = 3.0  # seconds more at the greatest bustle
LAST_HOLD = {SITTING: 1.0, TALKING: 2.0, IDLE: 0.2}  # seconds that a last step asks for
LAST_WALK = 5.0  # seconds, in less than which nobody gets anywhere
SHORTEST_TURN = 7.0  # seconds from one step to the next that a person has anyway


def last_hold(step: Step) -> float:
    return LAST_HOLD[TALKING if step.interaction else IDLE if step.posture is Posture.STANDING else SITTING]


class Timing:
    def __init__(
        self, lead_in: float, seconds: float, walking: float, bustle: float, most_steps: int, rng: np.random.Generator
    ) -> None:
        """`walking` is that activity's share, `bustle` is as in `Venue`, and `most_steps` are for each person."""
        self.seconds, self._lead_in, self._most_steps, self._rng = lead_in + seconds, lead_in, most_steps, rng
        self._spare, self._pausing = SPARE[0] + QUEUES * bustle**2, min(1.3 * (1 - walking) + 0.15, 1)
        self.last_call, self.deadline = self.seconds - 2, self.seconds + RUN_OUT  # to set off, and to arrive
        staying = WALK_PER_HOLD * (1 - walking) / walking if walking else math.inf
        self._stretch = max(1 + seconds / LONG_STORY, staying)

    def spare(self, now: float) -> float:
        return self._spare + SPARE[1] * now

    def hold(self, activity: str, first: bool = False, hidden: bool = False) -> float:
        """A first step is already partly over."""
        seconds = self._rng.uniform(*HOLDS[activity]) * (self._rng.uniform(0.2, 1) if first else 1)
        if activity == WALKING:
            return self._rng.uniform(*PASSING_BY) if first or hidden else seconds * self._pausing
        return seconds * self._stretch + first * self._lead_in

    def steps_left(self, life: Life) -> int:
        return max(self._most_steps - len(life.steps) - 4, 0)  # an errand's three, and a wait

    def ending(self, life: Life, start: float, seconds: float) -> float:
        """When a hold ends: not so soon that the person's steps run out, and never if no other could follow."""
        turn = (self.seconds - start) / max(self.steps_left(life), 1)
        until = start + max(seconds, turn - SHORTEST_TURN if turn > SHORTEST_TURN else 0)
        stays = until >= self.last_call or (life.sitting and life.sitting.for_good)
        return max(self.seconds, start) if stays else until
