"""What steers one run, apart from the scene and the cast."""

import zlib
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from ..body.figure.casting import Casting
from ..cast.types import Cast
from .shot_constraints import ShotConstraints

if TYPE_CHECKING:  # it loads Numba
    from .clips import ArtistClip


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    idle_amount: float = 1.0  # 0 only breathes, 2 is restless
    constraints: ShotConstraints = field(default_factory=ShotConstraints)
    casting: Casting = field(default_factory=Casting)
    clips: dict[str, "ArtistClip"] = field(default_factory=dict)  # by what steps call them

    # Parts that the benchmark turns off, one at a time, to show what each is worth.
    gestures: bool = True
    eye_contact: bool = True
    avoidance: bool = True  # the path search's collision term
    local_field: bool = True
    mapper: bool = True
    refinement: bool = True

    def retaken(self, cast: Cast) -> "Settings":
        """With another seed where somebody is not on their first take."""
        takes = [part for person in cast.people if person.take for part in (person.name, person.take)]
        return replace(self, seed=int(self.random("takes", *takes).integers(2**31))) if takes else self

    def random(self, *purpose: str | int) -> np.random.Generator:
        """A stream of its own for each purpose and person, so that one draw never shifts another."""
        return np.random.default_rng([self.seed, *(zlib.crc32(ascii(part).encode()) for part in purpose)])
