"""A small plan of the floor round a chair, in which each cell knows which heights are taken.

Thousands of ways to pull a chair out and step round it can be tried on it by looking numbers up.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ...numeric import Bools, Floats, Ints
from .stands import within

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

    def cells(self, x: Floats, y: Floats) -> Ints:
        """Flat indices, for metres ahead and aside."""
        size = len(self.taken)
        row, column = (np.clip((each * (1 / CELL) + size / 2).astype(np.int32), 0, size - 1) for each in (x, y))
        return row * size + column

    def _under(self, stand: Floats, others: Floats, ahead: Floats, aside: Floats) -> Ints:
        """(..., P) the cells under P points that go with each of the stands `others`, with these layers at `stand`."""
        local, turn = within(stand, others[..., :3]).astype(np.float32), (others - stand)[..., 3:].astype(np.float32)
        cos, sin, ahead, aside = np.cos(turn), np.sin(turn), ahead.astype(np.float32), aside.astype(np.float32)
        return self.cells(local[..., :1] + cos * ahead - sin * aside, local[..., 1:2] + sin * ahead + cos * aside)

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
        band, ahead, aside, radius = _DISCS.T
        cells = self._under(stand, standers, ahead, aside) + band.astype(int) * self.taken.size
        return (self._distances.take(cells) - radius).min(-1)

    def lets_pass(self, stand: Floats, chair: "Layers", way: Floats) -> Bools:
        """(..., K) how far a chair gets along the stands (..., K, 4). It may leave what it touches at the start."""
        taken = chair.taken >> np.uint64(1)
        cells = np.argwhere((taken > 0) & (taken != ndimage.minimum_filter(taken, 3)))  # the rest follows in their wake
        ahead, aside = (cells.T + 0.5 - len(taken) / 2) * CELL
        met = self.taken.take(self._under(stand, way, ahead, aside)) & chair.taken[tuple(cells.T)]
        count = (met > 1).sum(-1)
        return np.logical_and.accumulate(count <= np.minimum.accumulate(count, -1) + GRAZE, -1)


def layers_of(points: Floats, reach: float, floored: bool = False) -> Layers:
    """Of surface points within a stand. If `floored`, the rim and any cell without level ground count as full."""
    size = 2 * round(reach / CELL)
    points = points[(np.abs(points[:, :2]) < reach).all(1) & (points[:, 2] > -LAYER) & (points[:, 2] < 64 * LAYER)]
    layers = Layers(np.zeros((size, size), np.uint64))
    bits = np.uint64(1) << np.maximum(points[:, 2] / LAYER, 0).astype(np.uint64)
    np.bitwise_or.at(layers.taken.ravel(), layers.cells(points[:, 0], points[:, 1]), bits)
    if floored:
        layers.taken[~ndimage.binary_closing(layers.taken & np.uint64(1) > 0, np.ones((3, 3)))] = ~np.uint64(0)
    return layers
