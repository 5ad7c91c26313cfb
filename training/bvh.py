"""The capture's BVH files, which are in centimetres with Y up."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mammos_blender.body.rigs.bvh import read_bvh
from mammos_blender.core.numeric import Floats

_Z_UP = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])


@dataclass(frozen=True, eq=False)
class Take:
    """A clip on its own skeleton, in metres with Z up. The tip beyond a joint is named `JOINT.end`."""

    rest: dict[str, Floats]  # (3,) in the T-pose
    positions: dict[str, Floats]  # (T, 3)
    orientations: dict[str, Floats]  # (T, 3, 3) in the world


def read(path: Path) -> Take:
    capture = read_bvh(path, longest=np.inf)
    return Take(
        {name: _Z_UP @ capture.bones.head(name) / 100 for name in capture.posed},
        {name: matrices[:, :3, 3] @ _Z_UP.T / 100 for name, matrices in capture.posed.items()},
        {name: _Z_UP @ matrices[:, :3, :3] @ _Z_UP.T for name, matrices in capture.posed.items()},
    )
