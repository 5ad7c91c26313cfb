"""The seats and beds of all storeys."""

from .beds import covers, find_long_sofas, find_mattresses
from .seats import find_seats
from .storeys import Storey
from .types import Bed, Field, Geometry, Seat


def find_furniture(
    storeys: list[Storey], field: Field, geometry: Geometry | None = None
) -> tuple[tuple[Seat, ...], tuple[Bed, ...]]:
    seats: list[Seat] = []
    beds: list[Bed] = []
    first_piece = 0
    for storey in storeys:
        mattresses = find_mattresses(storey, field, first_piece)
        found = find_seats(storey, field, first_piece)
        found = [seat for seat in found if not any(covers(bed, seat.edge) for bed in mattresses)]
        seats += found
        beds += mattresses + find_long_sofas(found, field)
        first_piece += int(storey.piece.max()) + 1
    return tuple(seats), tuple(beds)
