"""Keeps the last site, since an artist populates one room many times."""

import hashlib
from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from ..core.remembering import memory_of
from .survey import survey
from .types import Geometry, Site

_last: tuple[bytes, Hashable, Site] | None = None


def surveyed(geometry: Geometry) -> Site:
    """Objects without faces, such as pins, may come and go, and nothing is worked out anew."""
    global _last
    digest, hierarchy = _digest(geometry), _hierarchy(geometry)
    if _last and _last[0] == digest and _needs_the_same(_last[2], geometry):
        site = replace(_last[2], geometry=geometry)
        memory_of(site).update(memory_of(_last[2]) if _last[1] == hierarchy else {})
    else:
        _last = None  # a large scene is not held twice
        site = replace(survey(geometry), geometry=geometry)
    _last = digest, hierarchy, site
    return site


def _needs_the_same(site: Site, geometry: Geometry) -> bool:
    return np.array_equal(site.built_up.beyond(site.geometry.needed), site.built_up.beyond(geometry.needed))


def _digest(geometry: Geometry) -> bytes:
    marks = [f"{geometry.things[owner].mark}" for owner in np.unique(geometry.owners)]
    digest = hashlib.blake2b(" ".join(marks).encode())
    ranks = np.unique(geometry.owners, return_inverse=True)[1]
    for array in (geometry.vertices, geometry.triangles, geometry.cloud, ranks):
        digest.update(np.ascontiguousarray(array).data)
    return digest.digest()


def _hierarchy(geometry: Geometry) -> Hashable:
    """What a survey does not depend on, but a chair does: the objects that have faces, and their ancestors."""
    found: dict[int, Hashable] = {}
    for index in np.flatnonzero(np.bincount(geometry.owners)).tolist():
        while index >= 0 and index not in found:
            thing = geometry.things[index]
            found[index], index = (
                (thing.name, thing.parent, thing.movable, thing.divisible, thing.matrix.tobytes()),
                thing.parent,
            )
    return tuple(found.items())
