"""What a camera sees."""

import numpy as np

from ...core.numeric import Bools, Floats
from ...job.shot_constraints import Lens
from ...scene.types import Field


def in_view(field: Field, lens: Lens, points: Floats, frame: float = 1.0) -> Bools:
    """(N,) within the picture, with nothing between them and the near clipping plane."""
    clip = np.column_stack([points, np.ones(len(points))]) @ lens.projection.T
    seen = (np.abs(clip[:, :3]) < clip[:, 3:] * [frame, frame, 1]).all(1)
    if seen.any():
        on_plane = np.column_stack([clip[seen, :2] / clip[seen, 3:], np.tile([-1, 1], (seen.sum(), 1))])
        starts = on_plane @ np.linalg.inv(lens.projection).T
        seen[seen] = np.isinf(field.cast(points[seen], starts[:, :3] / starts[:, 3:]))
    return seen
