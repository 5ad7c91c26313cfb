"""What happens to people that they did not plan: pushes, things that fly at them, and ground that moves."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # importing the package does not load numpy
    from ..core.numeric import Floats

PARTS = ("head", "trunk", "arms", "legs")
FRICTION = 0.8

Vector = tuple[float, float, float]


@dataclass(frozen=True)
class Push:
    """On the chest. It swells and fades, and `force` is its mean."""

    frame: int  # of the scene
    direction: Vector
    force: float = 200.0  # newtons
    seconds: float = 0.2
    person: str | None = None  # None for whoever is then nearest to `at`
    at: Vector | None = None


@dataclass(frozen=True)
class Hazard:
    """An animated object that people get out of the way of."""

    object: str
    protect: tuple[str, ...] = PARTS
    warning: float = 0.7  # seconds before it would hit at which it is noticed


@dataclass(frozen=True)
class Events:
    pushes: tuple[Push, ...] = ()
    hazards: tuple[Hazard, ...] = ()
    platforms: tuple[str, ...] = ()  # the names of animated objects that carry whoever stays on them
    friction: float = FRICTION  # between soles or palms and the scenery


@dataclass(frozen=True, eq=False)
class HazardPath:
    """Where a hazard or a platform is in the solver's space and frames. It rests after the last."""

    centres: "Floats"  # (T, K, 3) of balls that hold it
    radii: "Floats"  # (K,) metres
