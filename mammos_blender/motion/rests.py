"""When a person stays in one place, and how their hands stay there too."""

from dataclasses import dataclass

import numpy as np

from ..cast.action_table import Posture
from ..core.numeric import FPS, Floats, frames, length, runs
from ..plan.types import LEAVING, SETTLING, Itinerary
from .curves import window

STILL_SPEED = 0.02  # m/s, and radians a second
SHORTEST_REST = frames(0.5)
SETTLE_SECONDS = 0.8
UPRIGHT = frames(0.6)  # at each end of a visit, when the arms are too straight for IK to move them smoothly
LANDING = frames(0.5)


@dataclass(frozen=True)
class Rest:
    """A held step, several in a row in one pose, or a wait on the way. `end` is exclusive."""

    posture: Posture
    start: int
    end: int


def find_rests(way: Itinerary) -> list[Rest]:
    track = np.column_stack([way.position, way.heading])
    held = {posture: np.zeros(len(track), bool) for posture in Posture}
    held[Posture.STANDING] = length(np.diff(track, axis=0, append=track[-1:])) * FPS < STILL_SPEED
    for visit in way.visits:
        held[Posture.STANDING][visit.arrive : visit.leave + 1] = False
    for visit in way.visits:
        held[visit.anchor.posture][visit.start : visit.end + 1] = True
    return [Rest(posture, a, b) for posture in Posture for a, b in runs(held[posture]) if b - a >= SHORTEST_REST]


def resting(rests: list[Rest], count: int, posture: Posture) -> Floats:
    """(count,) 1 once settled into a rest in that posture, and 0 outside them."""
    chosen = [window(count, rest.start, rest.end - 1, SETTLE_SECONDS) for rest in rests if rest.posture is posture]
    return sum(chosen, np.zeros(count))


def laid_hands(rests: list[Rest], borne: Floats) -> Floats:
    """(T, 2) 1 for hands that lie on something, as they do from sitting down to standing again."""
    shares = np.zeros(len(borne))
    for rest in rests:
        if rest.posture is not Posture.STANDING or borne[(rest.start + rest.end) // 2] > 0.5:
            first, last = rest.start - SETTLING[rest.posture] + UPRIGHT, rest.end + LEAVING[rest.posture] - UPRIGHT
            first, last = min(first, rest.start - LANDING), max(last, rest.end + LANDING)
            shares = np.maximum(shares, window(len(borne), max(first, 0), last, LANDING / FPS))
    return np.outer(shares, (1, 1))
