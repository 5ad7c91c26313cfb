"""What happens to people that they did not plan: pushes, things that fly at them, and ground that moves."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from .schema import Point, Spec

if TYPE_CHECKING:  # importing the package does not load numpy
    from ..core.numeric import Floats

PARTS = ("head", "trunk", "arms", "legs")
FRICTION = 0.8


@dataclass(frozen=True)
class Push:
    """On the chest. It swells and fades, and `force` is its mean."""

    frame: Annotated[int, Spec("When the push begins")]
    direction: Point
    force: Annotated[float, Spec("In newtons. 75 sways somebody, and 200 makes them step", (0, 20_000))] = 200.0
    seconds: Annotated[float, Spec("Of the push", (0.05, 5))] = 0.2
    person: Annotated[str | None, Spec("Who is pushed. Left blank, whoever is then nearest", names="PERSON")] = None
    at: Point | None = None

    @property
    def signature(self) -> str:
        """The same for two pushes that a body cannot tell apart, whether they come from a file or from an empty."""
        size = math.hypot(*self.direction)
        return str(
            [
                round(each, 2) + 0.0
                for each in (self.frame, self.force, self.seconds, *(d / size for d in self.direction))
            ]
        )

    def nearest(self, pelvises: Mapping[str, "Floats"]) -> tuple[float, str]:
        """Metres to whom it is meant for, and their name. Its height says little."""
        if self.person is not None:
            return 0.0, self.person
        assert self.at
        return min((math.hypot(*(pelvis - self.at) * [1, 1, 0.5]), name) for name, pelvis in pelvises.items())


@dataclass(frozen=True)
class Hazard:
    """An animated object that people get out of the way of."""

    object: Annotated[str, Spec(names="OBJECT")]
    protect: Annotated[tuple[str, ...], Spec("The parts of the body that are kept out of its way", choices=PARTS)] = (
        PARTS
    )
    warning: Annotated[float, Spec("How long before it would hit somebody they notice it", (0, 5))] = 0.7


@dataclass(frozen=True)
class Events:
    pushes: tuple[Push, ...] = ()
    hazards: tuple[Hazard, ...] = ()
    platforms: Annotated[tuple[str, ...], Spec(names="OBJECT")] = ()  # they are animated, and carry whoever is on them
    friction: Annotated[float, Spec("In reactions: 0.8 for soles on a dry floor, 0.1 on ice", (0.05, 2))] = FRICTION


@dataclass(frozen=True, eq=False)
class HazardPath:
    """Where a hazard or a platform is in the solver's space and frames. It rests after the last."""

    centres: "Floats"  # (T, K, 3) of balls that hold it
    radii: "Floats"  # (K,) metres
