"""A small plan of the floor round a chair, in which each cell knows which heights are taken.

Thousands of ways to pull a chair out and step round it can be tried on it by looking numbers up.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from ....core.compiled import Floats1, Floats2, Floats3, Ints1, Ints2, inline, kernel
from ....core.numeric import Bools, Floats, Ints
from ....core.tuple_math import minus, norm, plus, times, vector

CELL = 0.02  # metres
LAYER = 0.03  # metres; the lowest is the floor and its rugs, and LAYERS of them clear a head
LAYERS = 63
SPACING = 0.018  # metres between the points at which a triangle is drawn
BANDS = ((1, 4), (4, 18), (18, 35), (35, 60))  # the layers of shoes, shins, hips and trunk
# A stander, as discs: band, metres ahead, metres to each side, radius.
_HALF = np.array(
    [
        (0, 0.0, 0.1, 0.06),
        (0, 0.13, 0.11, 0.055),
        (1, 0.01, 0.09, 0.075),
        (2, 0.02, 0.085, 0.115),
        (3, 0.02, 0.13, 0.12),
    ]
)
STANDING = np.concatenate([_HALF, _HALF * (1, 1, -1, 1)])
# And all that they pass through as they begin to sit down: the knees and the head go forward.
SINKING = np.concatenate([STANDING, [(band, 0.12, aside, 0.075) for band in (1, 2) for aside in (-0.09, 0.09)]])
SINKING = np.concatenate([SINKING, [(3, 0.2, 0.0, 0.1)]])
GRAZE = 2  # cells in which a chair may newly meet something, since turning it rounds differently


@inline
def _cell(metres: float, size: int) -> int:
    return min(max(int(metres / CELL + size / 2), 0), size - 1)


@inline
def _within(stand: Floats, other: Floats) -> tuple[float, float, float, float]:
    """Where `other` is within `stand`: ahead, aside, and the cosine and sine of its turn."""
    x, y, cos, sin = other[0] - stand[0], other[1] - stand[1], np.cos(stand[3]), np.sin(stand[3])
    return cos * x + sin * y, cos * y - sin * x, np.cos(other[3] - stand[3]), np.sin(other[3] - stand[3])


@kernel
def _room(distances: Floats3, discs: Floats2, stands: Floats2, standers: Floats2) -> Floats:
    room, size = np.empty(len(standers)), distances.shape[1]
    for row in range(len(standers)):
        x, y, cos, sin = _within(stands[row], standers[row])
        least = np.inf
        for disc in range(len(discs)):
            ahead, aside = discs[disc, 1], discs[disc, 2]
            i, j = _cell(x + cos * ahead - sin * aside, size), _cell(y + sin * ahead + cos * aside, size)
            least = min(least, distances[int(discs[disc, 0]), i, j] - discs[disc, 3])
        room[row] = least
    return room


@kernel
def _met(taken: Ints2, outline: Floats2, bits: Ints1, home: Floats1, stands: Floats2) -> Ints:
    """For each stand, how many points of an outline share a layer above the floor with what is taken."""
    counts, size = np.empty(len(stands), np.int64), len(taken)
    for row in range(len(stands)):
        x, y, cos, sin = _within(home, stands[row])
        count = 0
        for point in range(len(outline)):
            ahead, aside = outline[point, 0], outline[point, 1]
            i, j = _cell(x + cos * ahead - sin * aside, size), _cell(y + sin * ahead + cos * aside, size)
            count += taken[i, j] & bits[point] > 1
        counts[row] = count
    return counts


@kernel
def _drawn(corners: Floats3, size: int) -> Ints:
    """Each triangle is taken as rows of points, which run alongside its second edge."""
    taken, reach = np.zeros((size, size), np.int64), size * CELL / 2
    for triangle in range(len(corners)):
        a, b, c = vector(corners[triangle, 0]), vector(corners[triangle, 1]), vector(corners[triangle, 2])
        rows = int(max(norm(minus(b, a)), norm(minus(c, a))) / SPACING) + 1
        for row in range(rows):
            share = (row + 2 / 3) / rows
            start, across = plus(a, times(minus(b, a), share)), times(minus(c, b), share)
            steps = int(norm(across) / SPACING) + 1
            for step in range(steps):
                x, y, z = plus(start, times(across, (step + 0.5) / steps))
                if abs(x) < reach and abs(y) < reach and -LAYER < z < LAYERS * LAYER:
                    taken[_cell(x, size), _cell(y, size)] |= 1 << int(z / LAYER)
    return taken


@dataclass(frozen=True, eq=False)
class Layers:
    """Square, and centred on the stand within which it was drawn."""

    taken: Ints  # (N, N) one bit for each layer

    @cached_property
    def _distances(self) -> Floats:
        """(bands, N, N) metres to what is taken in each band."""
        free = [self.taken & 2**high - 2**low == 0 for low, high in BANDS]
        return np.stack(
            [
                np.ones(band.shape) if band.all() else CELL * (ndimage.distance_transform_edt(band) - 0.4)
                for band in free
            ]
        )

    @cached_property
    def _outline(self) -> tuple[Floats, Ints]:
        """The cells that lead when all is moved, in metres, and their layers. The rest follows in their wake."""
        above = self.taken >> 1
        cells = np.argwhere((above > 0) & (above != ndimage.minimum_filter(above, 3)))
        return (cells + 0.5 - len(above) / 2) * CELL, self.taken[tuple(cells.T)]

    def room(self, stand: Floats, standers: Floats, discs: Floats = STANDING) -> Floats:
        """(...,) metres of air round people at the stands (..., 4), with these layers at `stand`."""
        stand, standers = np.broadcast_arrays(stand, standers)
        return _room(self._distances, discs, stand.reshape(-1, 4), standers.reshape(-1, 4)).reshape(stand.shape[:-1])

    def lets_pass(self, stand: Floats, chair: "Layers", way: Floats) -> Bools:
        """(..., K) how far a chair gets along the stands (..., K, 4). It may leave what it touches at the start."""
        count = _met(self.taken, *chair._outline, stand, way.reshape(-1, 4)).reshape(way.shape[:-1])
        return np.logical_and.accumulate(count <= np.minimum.accumulate(count, -1) + GRAZE, -1)


def layers_of(corners: Floats, reach: float, floored: bool = False) -> Layers:
    """Of triangles within a stand. If `floored`, the rim and any cell without level ground count as full."""
    taken = _drawn(corners, 2 * round(reach / CELL))
    if floored:
        taken[~ndimage.binary_closing(taken & 1 > 0, np.ones((3, 3)))] = 2**LAYERS - 1
    return Layers(taken)
