"""The seats and beds of all storeys."""

from dataclasses import replace

import numpy as np

from ...core.numeric import length
from ..floor.storeys import Storey
from ..types import Bed, Field, Geometry, Seat
from .backless import find_backless, tables_among
from .beds import covers, find_long_sofas, find_mattresses
from .hidden_fronts import find_backed
from .marked import as_marked
from .pads import Pad, find_pads
from .probes import Probe, middle_of, middles_of
from .seats import find_seats

SAME = 0.3  # metres between the middles of two readings of one seat
OFF_FLOOR = 0.02  # metres


def _vacant(pads: list[Pad], seats: list[Seat], beds: list[Bed]) -> list[Pad]:
    """Those that are no part of a seat or a bed found already."""
    middles = middles_of(seats)
    return [
        pad
        for pad in pads
        if not (length(middles - pad.centre) < SAME).any() and not any(covers(bed, pad.centre) for bed in beds)
    ]


def _on_storey(storey: Storey, field: Field, pads: list[Pad], first_piece: int) -> tuple[list[Seat], list[Bed]]:
    """The surest signs go first: a mattress, then a backrest, and last a top alone."""
    mattresses = find_mattresses(storey, field, first_piece)
    chairs = find_backed(_vacant(pads, [], mattresses), field)
    seats = find_seats(storey, field, first_piece, chairs)
    seats = [seat for seat in seats if not any(covers(bed, seat.edge) for bed in mattresses)]
    beds, measured = mattresses + find_long_sofas(seats, field), middles_of(seats)
    seats += [chair for chair in chairs if not (length(measured - middles_of([chair])) < SAME).any()]
    sides = [side for bed in mattresses for side in bed.sides]
    return seats + find_backless(_vacant(pads, seats, mattresses), pads, field, seats + sides), beds


def _on_true_floor(seats: list[Seat], field: Field) -> list[Seat]:
    """The floor's cells also climb the star under an office chair."""
    edges = np.reshape([(*seat.edge[:2], seat.floor, seat.heading) for seat in seats], (-1, 4))
    felt = Probe(edges[:, :3], edges[:, 3]).heights(field, (0.15, 0.25), np.linspace(-0.15, 0.15, 5), 0.1)
    rises = middle_of(felt, limit=0.2)
    return [
        replace(seat, floor=seat.floor + float(rise)) if OFF_FLOOR < abs(rise) < np.inf else seat
        for seat, rise in zip(seats, rises, strict=True)
    ]


def find_furniture(storeys: list[Storey], field: Field, geometry: Geometry) -> tuple[tuple[Seat, ...], tuple[Bed, ...]]:
    seats: list[Seat] = []
    beds: list[Bed] = []
    tables: list[Pad] = []
    first_piece = 0
    for storey in storeys:
        first_pad = first_piece + int(storey.piece.max()) + 1
        pads = find_pads(storey, first_pad)
        own_seats, own_beds = _on_storey(storey, field, pads, first_piece)
        seats += [seat for seat in own_seats if storey.holds(seat.edge)]
        beds += [bed for bed in own_beds if storey.holds(bed.centre)]
        tables += tables_among(pads)
        first_piece = first_pad + len(pads)
    seats, beds = as_marked(geometry, storeys, field, (_on_true_floor(seats, field), beds), tables, first_piece)
    return tuple(seats), tuple(beds)
