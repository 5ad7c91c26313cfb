"""One way up on to a high seat: when each thing happens, and how a limb is led between two aims."""

from dataclasses import dataclass

import numpy as np

from ....body.kinematics import Pose
from ....body.limbs import KeyedMove
from ....core.numeric import Floats, direction, ease
from ....plan.poses.standing import swivelled
from ....scene.types import Field
from .mounting import HITCH, Hitch

# Seconds, from the start of the way up, between which each thing happens.
LEAN_BACK, SLIDE = (0.05, 0.85), (0.95, 1.9)
HOP = (1.1, 1.55)
HANDS_DOWN, HANDS_UP = (0.0, 0.75), (1.5, 2.2)
RUNG_FOOT, HANGING_FOOT, HEEL, LAST_FOOT = (0.5, 1.1), (0.7, 1.6), (0.7, 1.3), (1.25, 1.85)


@dataclass(frozen=True, eq=False)
class WayUp(KeyedMove):
    """What stays the same throughout one way up."""

    field: Field
    hitch: Hitch
    standing: Pose  # (T,)
    time: Floats  # (T,) seconds

    @property
    def ahead(self) -> Floats:
        return direction(self.hitch.side.heading)

    def out(self, side: int) -> Floats:
        return direction(self.hitch.side.heading + (1, -1)[side] * np.pi / 2)

    @property
    def turning(self) -> Floats:
        """(T,) the share of the swivel that is done."""
        return ease(self.time, HITCH - 0.4, self.time[-1] - 0.05)

    @property
    def seated(self) -> Pose:
        """(T,) the pose that is made for, as it would be before the swivel."""
        hitch = self.hitch
        return hitch.mounted.pose.towards(swivelled(hitch.settled.pose, hitch.pivot, -hitch.swivel), self.turning)

    def stepping(self, side: int) -> tuple[float, float]:
        """The foot on the side of the turn goes up first."""
        first = side == int(self.hitch.swivel <= 0)
        return (RUNG_FOOT if self.hitch.mounted.on_rung else HANGING_FOOT) if first else LAST_FOOT
