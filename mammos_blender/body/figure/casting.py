"""What the scene says about who plays the cast, as plain data for the solver."""

from dataclasses import dataclass, field

from ...cast.types import Person
from ...core.numeric import Floats


@dataclass(frozen=True, eq=False)
class Likeness:
    """One of the artist's characters at rest, in metres: on z = 0, and facing -Y."""

    joints: Floats  # (55, 3)
    points: Floats  # (P, 3) spread over its meshes; none for a bare armature
    weights: Floats  # (P, 55) summing to one


@dataclass(frozen=True, eq=False)
class Casting:
    likenesses: dict[str, Likeness] = field(default_factory=dict)  # by the armature's name
    smplx: str | None = None  # the path of the user's model file, or of a folder of them
    everyone: tuple[Person, ...] = ()  # locked people too, whose colours the others avoid
