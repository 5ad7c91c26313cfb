"""Finds mattresses, with their head ends and free sides, and sofas that are long enough to lie on."""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from ...core.numeric import UP, Floats, direction, length, wrap
from ..floor.storeys import Storey
from ..types import CELL, Bed, Field, Seat
from .pads import SPACING, Pad
from .probes import Probe, middle_of, tightest
from .seats import EVEN

LOWEST, HIGHEST = 0.11, 0.78  # metres from the floor to a mattress
LENGTHS = (1.6, 2.6)  # metres, pillows included
WIDTHS = (0.72, 2.6)
CORE = 0.3  # metres; a mattress holds discs of this radius, which a bedside table does not
BEDDING = 0.35  # metres; pillows and covers rise no more above the mattress
THICKNESS = 0.13  # metres; a table's top and apron are thinner
DESK = 0.68  # metres from the floor to the lowest desk
SOFA_LENGTH, SOFA_DEPTH = 1.6, 0.5  # metres, the least that can be lain on
MARCH = 0.02  # metres between the rays that look for an end


def _plateaus(storey: Storey) -> Iterator[Floats]:
    """The cells (N, 3) of each broad, nearly level top at a bed's height."""
    top = storey.top.reshape(storey.grid.shape)
    level = (top > LOWEST) & (top < HIGHEST + 0.05) & (top - ndimage.minimum_filter(top, 3) < 0.12)
    core = ndimage.distance_transform_edt(level) * CELL >= CORE
    labels, _ = ndimage.label(ndimage.binary_dilation(core, iterations=round(CORE / CELL), mask=level))
    for label in np.flatnonzero(np.bincount(labels.ravel())[1:] * CELL**2 > 0.6) + 1:
        cells = np.flatnonzero(labels == label)
        yield np.column_stack([storey.grid.centres(cells), storey.ground[cells] + storey.top[cells]])


def _extents(field: Field, probe: Probe, aside: Floats, rise: float, limit: float, drop: float = 0.14) -> Floats:
    """(N,) how far ahead a surface goes before it drops, or something stands on it that is over `rise` high."""
    heights = probe.heights(field, np.arange(MARCH / 2, limit, MARCH), aside, rise + 0.02)
    until_drop = np.median(((heights > -drop) & (heights < rise)).cumprod(1).sum(1), axis=1) * MARCH
    starts = probe.moved(up=rise).points([0], aside)[:, 0]
    until_rise = np.median(field.cast(starts, starts + limit * direction(probe.heading)[:, None]), axis=1)
    return np.minimum(until_drop, until_rise)


def _outline(field: Field, cells: Floats, drop: float) -> tuple[Probe, Floats]:
    """Four frames in the middle of a plateau that look at its sides, and the distance (4,) to each side."""
    centre = np.append(cells[:, :2].mean(0), np.median(cells[:, 2]))
    compass = Probe(np.tile(centre, (4, 1)), tightest(cells) + np.arange(4) * np.pi / 2)
    for _ in range(2):
        reach = _extents(field, compass, np.linspace(-0.25, 0.25, 3), BEDDING, LENGTHS[1] / 2 + 0.3, drop)
        compass = Probe(compass.origin + reach @ direction(compass.heading) / 2, compass.heading)
    return compass, (reach + np.roll(reach, 2)) / 2


def _headship(field: Field, compass: Probe, reach: Floats) -> Floats:
    """(4,) how much each side looks like a head end: over zero with pillows or a headboard. A wall is neither."""
    scores = np.zeros(4)
    for side in range(4):
        end = Probe(compass.origin[[side]], compass.heading[[side]]).moved(ahead=reach[side])
        aside = np.linspace(-0.7, 0.7, 9) * reach[side - 1]
        pillows = end.heights(field, np.linspace(-0.4, -0.08, 5), aside, BEDDING + 0.2)[0].max(0)
        starts = end.points([-0.05], aside)[0] + np.reshape([0.1, 0.2, 0.3, 0.45, 0.6, 1.25], (-1, 1, 1)) * UP
        gaps = field.cast(starts, starts + 0.25 * direction(end.heading))
        board = (gaps[:-1] < gaps[-1] - 0.02).mean(1) > 0.4
        scores[side] = (np.median(pillows) > 0.04) + board.mean() * (board.sum() >= 2)
    return scores


def _is_thick(field: Field, compass: Probe, reach: Floats, height: float) -> bool:
    """Whether the sides go on down, as those of a mattress do."""
    starts = compass.moved(ahead=reach + 0.1, up=-min(THICKNESS, height - 0.04)).points(
        [0], np.linspace(-0.25, 0.25, 5)
    )[:, 0]
    return bool(np.isfinite(field.cast(starts, starts - 0.22 * direction(compass.heading)[:, None])).mean() > 0.6)


def _is_a_desk(storey: Storey, field: Field, cells: Floats) -> bool:
    """A quick look that spares an office the measuring: a high, thin top with nothing under it."""
    tops = cells[:: max(len(cells) // 24, 1)]
    high = tops[:, 2] - storey.ground[storey.grid.cells(tops)] > DESK
    thin = np.isfinite(field.cast(tops - 0.004 * UP, tops - THICKNESS * UP))
    return bool((high & thin & np.isinf(field.cast(tops - THICKNESS * UP, tops - 0.55 * UP))).mean() > 0.5)


def _sides(
    storey: Storey, field: Field, centre: Floats, heading: float, size: tuple[float, float], piece: int
) -> list[Seat]:
    """Level places on the long sides, with floor in front of them."""
    along = np.arange(-size[0] / 2 + 0.3, size[0] / 2 - 0.3, SPACING)
    if not len(along):
        return []
    origins = np.tile(centre + along[:, None] * direction(heading), (2, 1))
    probe = Probe(origins, heading + np.repeat([np.pi / 2, -np.pi / 2], len(along))).moved(ahead=size[1] / 2)
    probe = probe.settled(field).settled(field)
    level = np.abs(probe.heights(field, (-0.15, -0.25, -0.35), (-0.15, 0, 0.15), BEDDING)) < EVEN + 0.02
    off_pillows = probe.origin[:, 2] < centre[2] + 0.04
    cells = storey.grid.cells(probe.points((0.2, 0.3, 0.4), (-0.12, 0, 0.12)))
    floor = storey.ground[cells[:, 0, 1]]
    return [
        Seat(probe.origin[i], float(wrap(probe.heading[i])), size[1], False, float(floor[i]), piece)
        for i in np.flatnonzero(level.all((1, 2)) & off_pillows & storey.free[cells].all((1, 2)))
    ]


def find_mattresses(storey: Storey, field: Field, first_piece: int) -> list[Bed]:
    """A top of a bed's size is a bed if it is thick and has a head end. Tables and plain boxes have none."""
    beds = []
    for cells in _plateaus(storey):
        if _is_a_desk(storey, field, cells):
            continue
        compass, reach = _outline(field, cells, min(0.14, 0.7 * np.median(storey.top[storey.grid.cells(cells)])))
        scores = _headship(field, compass, reach)
        head = int(np.where((2 * reach >= LENGTHS[0]) & (2 * reach <= LENGTHS[1]), scores, 0).argmax())
        centre, heading = compass.origin[0], float(wrap(compass.heading[head]))
        size = float(2 * reach[head]), float(2 * reach[head - 1])
        cell = storey.grid.cells(centre)
        sized = LENGTHS[0] <= size[0] <= LENGTHS[1] and WIDTHS[0] <= size[1] <= WIDTHS[1]
        low = (height := float(centre[2] - storey.ground[cell])) <= HIGHEST
        # With a back along its length, a narrow one is a sofa.
        backed = size[1] < 1.0 and max(scores[head - 1], scores[head - 3]) > 0
        if sized and low and not backed and scores[head] > 0 and _is_thick(field, compass, reach, height):
            sides = _sides(storey, field, centre, heading, size, first_piece + int(storey.piece[cell]))
            beds.append(Bed(centre, heading, *size, False, tuple(sides)))
    return beds


def mattress_on(storey: Storey, field: Field, pad: Pad) -> Bed:
    """A top that is known to be a bed. With no pillow or headboard, the head is at the end nearer a wall."""
    compass = Probe(np.tile(pad.centre, (4, 1)), pad.axis + np.arange(4) * np.pi / 2)
    reach = np.array([pad.length, pad.width] * 2) / 2
    eye = pad.centre + 0.6 * UP
    wall = np.minimum(field.cast(eye, eye + 4 * direction(compass.heading)) - reach, 2.0)
    long_enough = 2 * reach >= min(LENGTHS[0], pad.length)
    head = int(np.where(long_enough, _headship(field, compass, reach) - 0.05 * wall + 0.1 * reach, -np.inf).argmax())
    heading, size = float(wrap(compass.heading[head])), (float(2 * reach[head]), float(2 * reach[head - 1]))
    return Bed(pad.centre, heading, *size, False, tuple(_sides(storey, field, pad.centre, heading, size, pad.piece)))


def covers(bed: Bed, point: Floats) -> bool:
    offset = point - bed.centre
    along, across = offset @ direction(bed.heading), offset @ direction(bed.heading + np.pi / 2)
    return bool(abs(along) < bed.length / 2 + 0.2 and abs(across) < bed.width / 2 + 0.2 and abs(offset[2]) < 0.6)


def _rows(seats: list[Seat]) -> Iterator[list[Seat]]:
    """Seats of one piece that lie in one straight line."""
    while seats:
        first = seats[0]
        row = [
            seat
            for seat in seats
            if seat.piece == first.piece
            and abs(wrap(seat.heading - first.heading)) < 0.15
            and abs((seat.edge - first.edge) @ direction(first.heading)) < 0.15
        ]
        seats = [seat for seat in seats if seat not in row]
        yield row


def find_long_sofas(seats: list[Seat], field: Field) -> list[Bed]:
    """The head goes at the end with the more to rest it on."""
    beds = []
    for row in _rows(seats):
        depth = float(np.median([seat.depth for seat in row]))
        if depth < SOFA_DEPTH or length(row[0].edge - row[-1].edge) < 0.5:
            continue
        heading = row[len(row) // 2].heading
        centre = np.mean([seat.edge for seat in row], 0) - depth / 2 * direction(heading)
        ends = Probe(np.tile(centre, (2, 1)), heading + np.array([np.pi / 2, -np.pi / 2]))
        reach = _extents(field, ends, np.linspace(-0.12, 0.12, 3), 0.16, 3.0)
        if reach.sum() < SOFA_LENGTH:
            continue
        arms = middle_of(ends.moved(ahead=reach).heights(field, (0.03, 0.08), (-0.1, 0, 0.1), 0.9), limit=0.9)
        head = int(np.abs(arms - 0.15).argmin())
        centre = centre + reach @ direction(ends.heading) / 2
        beds.append(Bed(centre, float(wrap(ends.heading[head])), float(reach.sum()), depth, True, tuple(row)))
    return beds
