"""What Show Floor and Seats is told."""

from dataclasses import dataclass

from ..core.numeric import Floats


@dataclass(frozen=True, eq=False)
class Sketch:
    shapes: dict[str, Floats]  # the floor's triangles (N, 3, 3), and lines (N, 2, 3) for seats, refused seats and beds
    seats: Floats  # (S, 3) their middles
    reasons: tuple[str, ...]  # for each, why nobody can sit there; blank where they can
