"""What passes between Blender and the solver in a fill. It loads nothing heavy."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..cast.schema import Point
from ..cast.types import Cast, Step
from ..core.numeric import Floats

if TYPE_CHECKING:
    from ..job.performance import Performance

FINEST = 0.004  # metres between the places that a pin can have, at the most


@dataclass(frozen=True)
class PinGrid:
    """Pins lie on round binary numbers, which empties store exactly. So the cast that is stored is the one played."""

    metres: float = 1.0  # in one scene unit
    origin: Point = (0.0, 0.0, 0.0)  # metres from the world's origin to the solver's

    def in_world(self, point: Floats | Point) -> Point:
        spacing = 2.0 ** math.floor(math.log2(FINEST / self.metres))
        world = np.round(np.add(point, self.origin) / self.metres / spacing) * spacing
        x, y, z = (world.astype(np.float32) + 0).tolist()  # adding turns -0 into 0
        return x, y, z

    def snapped(self, point: Floats) -> Point:
        """In the solver's space again."""
        x, y, z = (np.array(self.in_world(point)) * self.metres - self.origin).tolist()
        return x, y, z


@dataclass(frozen=True, eq=False)
class Terms:
    """What a crowd has to fit in with."""

    cast: Cast  # everybody who is solved, in order, with any one step for those whose story is to be written
    newcomers: frozenset[str]  # their names
    first_interaction: int = 1  # from which on no id is taken
    grid: PinGrid = PinGrid()
    reserved: frozenset[str] = frozenset()  # things that others use, the locked included
    area: Floats | None = None  # (4, 4) into the space in which the area spans -1 to 1
    failed: tuple[Step, ...] = ()  # steps of earlier tries that could not be played


@dataclass(frozen=True, eq=False)
class Filled:
    stories: dict[str, tuple[Step, ...]]  # of the newcomers, with pins in the world's coordinates
    performance: "Performance"
