"""A body carried along an itinerary: its footsteps, the completion between them, and planted feet."""

from dataclasses import dataclass

import numpy as np

from ...body.kinematics import Pose
from ...body.skeleton import Body
from ...core.numeric import Floats
from ...plan.types import Itinerary
from ...scene.types import Field
from .approaches import carried_on
from .completion import complete, sitting_of
from .contacts import Footprints, strides_of
from .foot_lock import Feet, plant, roll_feet, stand_tall
from .footsteps import lay_footsteps, running_share
from .momentum import with_momentum
from .stair_gait import duck, lean_on_stairs

LATE_LIFT = 1.8  # frames; capture is labelled by speed, so the network knows a lift only once the foot is well away


@dataclass(frozen=True, eq=False)
class Stepping:
    motion: Pose
    feet: Feet
    prints: tuple[Footprints, Footprints]
    planted: Floats  # (T, 2) 1 for a foot on the ground
    depth: Floats  # (T,) of sitting, as in `Sitting`


def step_through(
    itinerary: Itinerary, body: Body, field: Field, share: float = 0.5, local_field: bool = False
) -> Stepping:
    """`share` blends the two clean sources of capture. With `local_field`, the network sees the scenery too."""
    itinerary, tight = carried_on(itinerary)
    count, manner = len(itinerary.heading), np.array([0, share, 1 - share, body.femininity])
    prints, sitting = lay_footsteps(itinerary, body, field, tight), sitting_of(itinerary, body)
    strides, as_captured = strides_of(prints, count), strides_of(prints, count, LATE_LIFT)
    motion = complete(itinerary, body, as_captured, sitting, manner, field if local_field else None)
    motion = duck(body.rest, lean_on_stairs(motion, strides), strides, field)
    motion = with_momentum(stand_tall(body.rest, motion, strides), strides, running_share(itinerary))
    feet = roll_feet(body.rest, body.heel, body.toe, motion, strides)
    return Stepping(plant(body.rest, motion, feet), feet, prints, 1 - strides.freedom, sitting.depth)
