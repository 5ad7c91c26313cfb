"""What steers one run, apart from the scene and the cast."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..body.figure.casting import Casting
from ..cast.types import Cast
from ..core.seeds import Seeds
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

    @property
    def seeds(self) -> Seeds:
        return Seeds(self.seed)

    def retaken(self, cast: Cast) -> Seeds:
        """Others where somebody is not on their first take."""
        takes = [part for person in cast.people if person.take for part in (person.name, person.take)]
        return Seeds(int(self.seeds.random("takes", *takes).integers(2**31))) if takes else self.seeds
