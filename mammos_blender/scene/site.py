"""Keeps the last survey, since an artist populates one room many times."""

import hashlib
from dataclasses import replace

import numpy as np

from .survey import survey
from .types import Geometry, Scene

_last: dict[bytes, Scene] = {}


def surveyed(geometry: Geometry) -> Scene:
    """Objects without faces, such as pins, may come and go without a new survey."""
    digest = _digest(geometry)
    if (scene := _last.get(digest)) is None:
        _last.clear()
        scene = _last[digest] = survey(geometry)
    return replace(scene, geometry=geometry)


def _digest(geometry: Geometry) -> bytes:
    marks = [f"{geometry.things[owner].mark}" for owner in np.unique(geometry.owners)]
    digest = hashlib.blake2b(" ".join(marks).encode())
    ranks = np.unique(geometry.owners, return_inverse=True)[1]
    for array in (geometry.vertices, geometry.triangles, geometry.cloud, ranks):
        digest.update(np.ascontiguousarray(array).data)
    return digest.digest()
