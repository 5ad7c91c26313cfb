"""Reading the capture's BVH files: gzipped, centimetres, Y up, channels Z X Y, positions on the root only."""

import gzip
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from mammos_blender.core.numeric import Floats

_Z_UP = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])


@dataclass(frozen=True, eq=False)
class Take:
    """A clip on its own skeleton, in metres with Z up. The tip beyond a joint is named `JOINT.end`."""

    rest: dict[str, Floats]  # (3,) in the T-pose
    positions: dict[str, Floats]  # (T, 3)
    orientations: dict[str, Floats]  # (T, 3, 3) in the world


def read(path: Path) -> Take:
    with gzip.open(path, "rt") as file:
        hierarchy, motion = file.read().split("MOTION")
    values = np.loadtxt(motion.strip().splitlines()[2:], ndmin=2)
    angles = iter(values[:, 3:].reshape(len(values), -1, 3).swapaxes(0, 1))
    take, chain = Take({}, {}, {}), list[str]()
    for match in re.finditer(r"(ROOT|JOINT|End)\s+(\S+)\s*\{\s*OFFSET([-+.\de\s]+)|\}", hierarchy):
        kind, name, numbers = match.groups()
        if not kind:
            chain.pop()
            continue
        offset = _Z_UP @ np.array(numbers.split(), float) / 100
        if kind == "End":
            name, turn = f"{chain[-1]}.end", np.eye(3)
        else:
            turn = _Z_UP @ Rotation.from_euler("ZXY", next(angles), degrees=True).as_matrix() @ _Z_UP.T
        if chain:
            above = take.orientations[chain[-1]]
            take.rest[name] = take.rest[chain[-1]] + offset
            take.positions[name] = take.positions[chain[-1]] + above @ offset
            take.orientations[name] = above @ turn
        else:
            take.rest[name], take.positions[name], take.orientations[name] = offset, values[:, :3] @ _Z_UP.T / 100, turn
        chain.append(name)
    return take
