"""Where each kind of hair lies on the one map of strands. Tips are at v = 0, and roots at v = 1."""

import numpy as np

from ....core.numeric import Floats, length
from ..piece import Piece

MAT, LOCK, SPARSE = (0.01, 0.49), (0.5, 0.75), (0.75, 1.0)  # in u
FRINGED = 0.25  # in v, beyond which the mat has no gaps
_MAT_COLUMNS = 6  # of a grid, to the mat's width


def as_mat(piece: Piece, grid: Floats, fringe: float) -> Piece:
    """For a sheet from that (rows, columns, 3) grid. It thins out over `fringe` metres towards its first row."""
    along = np.cumsum(length(np.diff(grid, axis=0, prepend=grid[:1])), 0)
    across = abs(np.arange(grid.shape[1]) / _MAT_COLUMNS % 2 - 1)
    return piece.mapped(np.interp(across, (0, 1), MAT), np.interp(along, (0, fringe, 0.35), (0.005, FRINGED, 0.99)))


def as_ribbons(piece: Piece, rows: int, kind: tuple[float, float]) -> Piece:
    """For sheets of so many rows and two columns, each of which begins at its tip."""
    return piece.mapped(
        np.tile(kind, (len(piece.points) // 2 // rows, rows, 1)), np.linspace(0.005, 0.995, rows)[:, None]
    )
