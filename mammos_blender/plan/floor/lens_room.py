"""The floor that the active camera takes, as it rests, moves and cuts."""

from itertools import pairwise

import numpy as np

from ...core.numeric import frames, length
from ...job.shot_constraints import ShotConstraints
from ...scene.types import Floor
from .obstacles import floor_under
from .traffic import NOBODY, Discs, discs, join

LENS_ROOM = 0.5  # metres round the lens that bodies keep out of
HEADROOM = 0.5  # metres over a head within which a lens counts too
SPACING, CUT = 0.25, 2.0  # metres between discs, and between two places of a camera that has jumped
LEEWAY = frames(0.5)
RESTING = frames(8.0)  # a camera that stays for longer is walked round, and not waited for


def lens_room(floor: Floor, constraints: ShotConstraints) -> tuple[Discs, Discs]:
    """Where it rests, and where it passes and when. The camera that people are kept in view of rests."""
    lenses = constraints.filming
    parts = [discs(lens.position[None], LENS_ROOM) for lens in (*lenses[-1:], constraints.lens) if lens]
    for lens, following in pairwise(lenses):
        metres = float(length(following.position - lens.position))
        way = (
            np.linspace(lens.position, following.position, 2 + int(metres / SPACING))
            if metres < CUT
            else lens.position[None]
        )
        parts.append(
            discs(way, LENS_ROOM, lens.first - LEEWAY if lens is not lenses[0] else 0, following.first + LEEWAY)
        )
    if not parts:
        return NOBODY, NOBODY
    taken = join(parts)
    ground = np.fmax(*(floor_under(floor, taken.centres - [0, 0, lower]) for lower in (0, HEADROOM)))
    taken = Discs(np.column_stack([taken.centres[:, :2], ground]), taken.radii, taken.first, taken.last)[
        np.isfinite(ground)
    ]
    rests = taken.last - taken.first > RESTING
    return taken[rests], taken[~rests]
