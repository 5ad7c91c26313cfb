"""The artist's own motion, as the solver gets it."""

from dataclasses import dataclass

from ..body.kinematics import Pose
from ..core.numeric import Floats


@dataclass(frozen=True, eq=False)
class ArtistClip:
    """In metres with Z up, at the size of whoever performed it. Its floor is z = 0."""

    label: str  # for messages: the file's or the armature's name
    rest: Floats  # (55, 3) the performer's joints in our T pose
    motion: Pose  # at numeric.FPS
