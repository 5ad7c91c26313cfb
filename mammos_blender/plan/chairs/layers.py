"""A small plan of the floor round a chair, in which each cell knows which heights are taken.

Thousands of ways to pull a chair out and step round it can be tried on it by looking numbers up.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ...numeric import Floats
from .stands import point_of, within

CELL = 0.02  # metres
LAYER = 0.03  # metres; the lowest is the floor and its rugs, and 64 of them clear a head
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
_DISCS = np.concatenate([_HALF, _HALF * (1, 1, -1, 1)])
GRAZE = 2  # cells in which a chair may newly meet something, since turning it rounds differently


@dataclass(frozen=True, eq=False)
class Layers:
    """Square, and centred on the stand within which it was drawn."""

    taken: NDArray[np.uint64]  # (N, N) one bit for each layer

    def _cells(self, local: Floats) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        size = len(self.taken)
        cells = np.clip((local[..., :2] / CELL + size / 2).astype(int), 0, size - 1)
        return cells[..., 0], cells[..., 1]

    @cached_property
    def _distances(self) -> Floats:
        """(bands, N, N) metres to what is taken in each band."""
        free = [self.taken & np.uint64(2**high - 2**low) == 0 for low, high in BANDS]
        return np.stack(
            [
                np.ones(band.shape) if band.all() else CELL * (ndimage.distance_transform_edt(band) - 0.4)
                for band in free
            ]
        )

    def room(self, stand: Floats, standers: Floats) -> Floats:
        """(...,) metres of air round people at the stands (..., 4), with these layers at `stand`."""
        centres = within(stand[..., None, :], point_of(standers[..., None, :], _DISCS[:, [1, 2, 0]] * (1, 1, 0)))
        return (self._distances[(_DISCS[:, 0].astype(int), *self._cells(centres))] - _DISCS[:, 3]).min(-1)

    def lets_pass(self, stand: Floats, chair: "Layers", way: Floats) -> NDArray[np.bool_]:
        """(..., K) how far a chair gets along the stands (..., K, 4). It may leave what it touches at the start."""
        taken = chair.taken >> np.uint64(1)
        cells = np.argwhere((taken > 0) & (taken != ndimage.minimum_filter(taken, 3)))  # the rest follows in their wake
        local = np.pad((cells + 0.5 - len(chair.taken) / 2) * CELL, ((0, 0), (0, 1)))
        met = self.taken[self._cells(within(stand, point_of(way[..., None, :], local)))] & chair.taken[tuple(cells.T)]
        count = (met > 1).sum(-1)
        return np.logical_and.accumulate(count <= np.minimum.accumulate(count, -1) + GRAZE, -1)


def layers_of(points: Floats, reach: float, floored: bool = False) -> Layers:
    """Of surface points within a stand. If `floored`, the rim and any cell without level ground count as full."""
    size = 2 * round(reach / CELL)
    points = points[(np.abs(points[:, :2]) < reach).all(1) & (points[:, 2] > -LAYER) & (points[:, 2] < 64 * LAYER)]
    layers = Layers(np.zeros((size, size), np.uint64))
    bits = np.uint64(1) << np.maximum(points[:, 2] / LAYER, 0).astype(np.uint64)
    np.bitwise_or.at(layers.taken, layers._cells(points), bits)
    if floored:
        layers.taken[~ndimage.binary_closing(layers.taken & np.uint64(1) > 0, np.ones((3, 3)))] = ~np.uint64(0)
    return layers
