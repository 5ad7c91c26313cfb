"""Playing an anchor's routine. Each kind registers its own way with `play`."""

from dataclasses import dataclass
from functools import singledispatch

from ..body.kinematics import Pose
from ..body.skeleton import Body
from ..core.numeric import Floats
from ..plan.types import Routine, Visit
from ..scene.types import Site


@dataclass(frozen=True, eq=False)
class Passage:
    """A whole stay, from `arrive` to `leave` inclusive. A first stay is already held, and a last one stays held."""

    motion: Pose  # N frames
    planted: Floats  # (N, 2) 1 for a foot that must not move
    resting: Floats  # (N,) 1 while a seat bears the body
    moved: dict[int, Floats]  # for things of the scene, (N, 4, 4): how far each is displaced from where it stood


@singledispatch
def play(routine: Routine, site: Site, body: Body, visit: Visit, standing: Pose) -> Passage:
    """`standing` (N frames) is the person arriving, standing on the spot and setting off: begin and end in it."""
    raise TypeError(f"{type(routine).__name__} has no motion")
