"""The balance controller: sway on the ankles while that is enough, and follow the steps when it is not."""

import numpy as np

from ...body.ik import LEGS
from ...core.numeric import Floats, ease, length, unit
from ..dynamics import GRAVITY, TICK, Dynamics
from ..solver import Task, Wish, spring
from ..steps.stepper import Stepper

STIFFNESS = 1.3  # how far beyond the capture point the pressure goes, for each metre that it has strayed
OVERREACH = 0.03  # metres beyond the soles that trunk and arms are asked to make up for
SPAN = 0.982  # of a leg's length that it is stretched to at most
CENTRE_WEIGHT, HEIGHT_WEIGHT, HEIGHT_RATE = 80.0, 8.0, 13.0


class Balance(Stepper):
    def wishes(self, state: Dynamics, time: float) -> list[Wish]:
        centre = state.centre_of_mass()
        rate = np.sqrt(GRAVITY / max(centre.value[2] - min(foot.place[2] for foot in self.feet), 0.5))
        capture = centre.value[:2] + centre.velocity[:2] / rate - self.intent.carried / rate**2
        if self._swing and time >= self._swing.plant - TICK / 2:
            self._land(time)
        foreseen = capture + self.intent.pending / rate
        self.outside = self._excess(foreseen)
        if not self.intent.shift.any():
            self.astray = self._beside
        if round(time / TICK) % 2 == 0 or self._landed == time:
            self._decide(foreseen, rate, time)
        if self._swing is None or self._pressure is None:
            self.escape = capture - self._resting_place(time)
            pressure = capture + STIFFNESS * self.escape
            if self.intent.pending.any():  # a light push is over before the ankles answer it
                pressure -= (1 + STIFFNESS) * self.escape * ease(self.outside, -0.01, -0.04)
            pressure -= unit(self.escape) * max(self._excess(pressure) - OVERREACH - self.intent.bearing, 0)
        else:
            pressure = self._pressure
        level = centre.along(np.eye(3)[:2])
        wanted = rate**2 * (level.value - pressure) - self.intent.carried
        wishes: list[Wish] = [Task(level, wanted, CENTRE_WEIGHT, gives=1.0)]
        for foot in self.feet:
            wishes += foot.wishes(state, time, self._swing, self.feet[1 - foot.side])
        pelvis = state.point(0, np.zeros(3))
        height = pelvis.along(np.eye(3)[2:])
        rise = spring(height, self._height(state, pelvis.velocity, time), HEIGHT_RATE)
        return [*wishes, Task(height, rise, HEIGHT_WEIGHT)]

    def _height(self, state: Dynamics, velocity: Floats, time: float) -> float:
        """The planned height of the pelvis, or as high as lets each leg reach."""
        alarm = ease(length(self.escape), 0.03, 0.25)
        height = self.script.joints(time).positions[0, 2] - self.intent.crouch - 0.04 * alarm
        span = SPAN * LEGS[0].length(state.body.rest)
        for foot in self.feet:
            hip, ankle, ahead = state.position(foot.hip), foot.ankle, 0.05
            if foot.planted:
                ankle = foot.highest_ankle(hip + ahead * velocity)
            elif self._swing:
                ahead = self._swing.plant - time
                if ahead > 0.3:
                    continue
                ankle = np.append(self._swing.place[:2], self._swing.place[2] + state.body.rest[foot.joint, 2] + 0.01)
            away = min(float(length((hip + ahead * velocity - ankle)[:2])), 0.6 * span)
            height = min(height, ankle[2] + np.sqrt(span**2 - away**2) + state.position(0)[2] - hip[2])
        return float(height)
