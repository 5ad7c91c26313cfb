"""The compiled loops that measure a skin: against its bones, and against another skin."""

import numpy as np

from ..core import tuple_math as t
from ..core.compiled import Floats3, Ints1, inline, kernel
from ..core.numeric import Floats, Ints
from ..core.tuple_math import Vector

NEIGHBOURS = 4  # skin points that together give the surface near a point
NEAR, HEEDED = 0.09, 0.14  # metres to the nearest of them, and to the furthest


@kernel
def thickness(points: Floats3, cores: Floats3, core: Ints1) -> tuple[Floats, Floats]:
    """(F, P) from each point to its core, and (F, C) the most of that at each core."""
    radii, most = np.empty(points.shape[:2]), np.zeros(cores.shape[:2])
    for frame in range(len(points)):
        for point in range(len(core)):
            radii[frame, point] = t.norm(t.minus(t.vector(points[frame, point]), t.vector(cores[frame, core[point]])))
            most[frame, core[point]] = max(most[frame, core[point]], radii[frame, point])
    return radii, most


@inline
def _neighbours(point: Vector, others: Floats, among: Ints, gaps: Floats, nearest: Ints) -> None:
    """Fill `gaps` with the least squared distances, in order, and `nearest` with whose they are, or -1."""
    for rank in range(NEIGHBOURS):
        gaps[rank], nearest[rank] = HEEDED**2, -1
    for other in among:
        offset = t.minus(t.vector(others[other]), point)
        gap, rank = t.dot(offset, offset), NEIGHBOURS - 1
        if gap < gaps[rank]:
            while rank and gap < gaps[rank - 1]:
                gaps[rank], nearest[rank] = gaps[rank - 1], nearest[rank - 1]
                rank -= 1
            gaps[rank], nearest[rank] = gap, other


@kernel
def sunk_into(points: Floats3, skin: Floats3, cores: Floats3, core: Ints1, firm: Ints1) -> tuple[Floats, Floats, Ints]:
    """How deep points (F, N, 3) that lie close together are in the `firm` points of a skin that has those cores.

    Gives depths (F, N), which are minus infinity far from it, normals, and the nearest of the skin's points.
    """
    depths, normals = np.empty(points.shape[:2]), np.empty(points.shape)
    touched, among = np.zeros(points.shape[:2], np.int64), np.empty(len(firm), np.int64)
    gaps, nearest = np.empty(NEIGHBOURS), np.empty(NEIGHBOURS, np.int64)
    for frame in range(len(points)):
        middle, reach, count = (0.0, 0.0, 0.0), 0.0, 0
        for i in range(points.shape[1]):
            middle = t.plus(middle, t.times(t.vector(points[frame, i]), 1 / points.shape[1]))
        for i in range(points.shape[1]):
            reach = max(reach, t.norm(t.minus(t.vector(points[frame, i]), middle)) + HEEDED)
        for other in firm:
            offset = t.minus(t.vector(skin[frame, other]), middle)
            if t.dot(offset, offset) < reach**2:
                among[count] = other
                count += 1
        for i in range(points.shape[1]):
            point, depths[frame, i] = t.vector(points[frame, i]), -np.inf
            _neighbours(point, skin[frame], among[:count], gaps, nearest)
            if gaps[0] >= NEAR**2:
                continue
            outside, inside, total = (0.0, 0.0, 0.0), (0.0, 0.0, 0.0), 0.0
            for rank in range(NEIGHBOURS):
                if nearest[rank] >= 0:
                    weight = 1 / (np.sqrt(gaps[rank]) + 0.01) ** 3
                    outside = t.plus(outside, t.times(t.vector(skin[frame, nearest[rank]]), weight))
                    inside = t.plus(inside, t.times(t.vector(cores[frame, core[nearest[rank]]]), weight))
                    total += weight
            normal = t.normed(t.minus(point, t.times(inside, 1 / total)))
            depths[frame, i], touched[frame, i] = t.dot(t.minus(t.times(outside, 1 / total), point), normal), nearest[0]
            t.put(normals[frame, i], normal)
    return depths, normals, touched
