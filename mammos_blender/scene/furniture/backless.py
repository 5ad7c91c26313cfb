"""Finds stools, pouffes and benches. With no backrest to give them away, they are told by shape and company."""

from collections.abc import Sequence

import numpy as np

from ...core.numeric import UP, Floats, arctan2, direction, length, unit
from ..types import CELL, Field, Seat
from .pads import GAP, Pad
from .probes import Probe
from .seats import HIGHEST, LOW

LOWEST = 0.36  # metres from the floor
STOOL_SIZES = (0.24, 0.5)  # metres across, at a table
LONE_STOOL = 0.42  # metres across at most, away from one; anything larger is a side table
BENCH_WIDTHS = (0.22, 0.48)  # metres; a coffee table is wider
BENCH_LENGTH = 0.75  # metres at least, and twice its width
HIGHEST_BENCH = 0.55
POUFFE_SIZES, POUFFE_HEIGHTS = (0.3, 0.95), (0.3, 0.55)  # metres
SOLID_BENCH = (0.33, 0.65), 1.1  # metres wide, and long at least; a sill is narrower
TABLE_AREA = 0.2  # m²
TABLE_ABOVE = (0.1, 0.5)  # metres from a seat up to its table
TABLE_REACH = 0.9  # metres from a seat's middle to its table
COFFEE_REACH = 1.1  # metres ahead of a sofa or an armchair within which a low top is its table
SIDE_REACH = 0.8  # and to either side
KNEE_ROOM = 0.3  # metres
AROUND = np.radians(np.arange(0, 360, 22.5))


def tables_among(pads: Sequence[Pad]) -> list[Pad]:
    return [pad for pad in pads if len(pad.points) * CELL**2 > TABLE_AREA and pad.width > 0.25]


def towards_table(pad: Pad, tables: Sequence[Pad]) -> float | None:
    """The heading square on to the nearest of the tables that is of a height to sit at."""
    near = [
        table.points
        for table in tables
        if TABLE_ABOVE[0] < table.centre[2] - pad.centre[2] < TABLE_ABOVE[1]
        and len(table.points) > 1.5 * len(pad.points)  # not just the next shelf up
        and length(table.centre - pad.centre) < table.length + TABLE_REACH
    ]
    offsets = (np.concatenate([np.zeros((0, 3)), *near]) - pad.centre)[:, :2]
    if (least := length(offsets).min(initial=np.inf)) > TABLE_REACH:
        return None
    x, y = offsets[length(offsets) < least + 0.3].mean(0)
    return float(arctan2(y, x))


def leg_room(field: Field, pad: Pad, headings: Floats) -> Floats:
    """Free metres, up to one, ahead of the rim at the heights of a sitter's shins and chest."""
    out = direction(headings)
    starts = pad.centre + (pad.reach(headings) + 0.06)[:, None] * out + np.reshape([-0.1, 0.3, 0.6], (-1, 1, 1)) * UP
    starts[1:, :, :2] = pad.centre[:2]
    return np.minimum(field.cast(starts, starts + out).min(0), 1.0)


def _is_bare(field: Field, pad: Pad, at_table: bool, even: float = 0.025) -> bool:
    """Level, with nothing on it, and nothing over it but its table. A shelf is covered, and a sink walled in."""
    along, across = np.linspace(-0.36, 0.36, 7) * pad.length, np.linspace(-0.3, 0.3, 3) * pad.width
    probe = Probe(pad.centre[None], np.array([pad.axis]))
    tops, points = probe.heights(field, along, across, 0.06), probe.points(along, across)
    headroom = field.cast(points + 0.04 * UP, points + 0.9 * UP)
    clear = (headroom > 0.12).all() and (at_table or np.isinf(headroom).all())
    rims = pad.centre + 0.06 * UP + (pad.reach(AROUND) + 0.15)[:, None] * direction(AROUND)
    clear &= np.isinf(field.cast(pad.centre + 0.06 * UP, rims)).mean() > 0.4
    solid = tops[np.isfinite(tops)]
    return bool(clear and solid.size > tops.size / 2 and np.subtract(*np.percentile(solid, (90, 10))) < even)


def _has_legs(field: Field, pad: Pad) -> bool:
    """Whether it is open underneath, as boxes, cabinets, bins and sills are not."""
    ways = pad.axis + np.arange(4) * np.pi / 2
    out, left, reach = direction(ways), direction(ways + np.pi / 2), pad.reach(ways)
    aside = np.linspace(-0.8, 0.8, 7)[:, None, None] * np.roll(reach, 1)[:, None] * left
    middles = pad.centre + aside - pad.height * np.reshape([0.45, 0.7], (-1, 1, 1, 1)) * UP
    return bool(np.isinf(field.cast(middles, middles + (reach + 0.03)[:, None] * out)).mean((0, 1))[1::2].min() > 0.4)


def _is_soft(field: Field, pad: Pad) -> bool:
    """Round in plan or at its edges, as no crate and no cabinet is."""
    reach = pad.reach(AROUND)
    outwards = Probe(np.tile(pad.centre, (len(AROUND), 1)), AROUND)
    rims = reach + outwards.moved(ahead=reach).edges(field, [0], GAP)[:, 0]
    dips = outwards.moved(ahead=rims - 0.015).heights(field, [0], [0], GAP)
    return bool(np.ptp(rims) < 0.1 * rims.mean() or np.median(np.maximum(dips, -0.1)) < -0.008)


def _is_pouffe(field: Field, pad: Pad) -> bool:
    sized = (
        POUFFE_SIZES[0] < pad.width
        and pad.length < POUFFE_SIZES[1]
        and POUFFE_HEIGHTS[0] < pad.height < POUFFE_HEIGHTS[1]
    )
    return sized and not _has_legs(field, pad) and _is_soft(field, pad) and _is_bare(field, pad, False, 0.05)


def _is_solid_bench(field: Field, pad: Pad, others: Sequence[Seat]) -> bool:
    """A low cabinet stands against a wall, and faces a sofa."""
    (narrowest, widest), shortest = SOLID_BENCH
    sized = narrowest < pad.width < widest and pad.length > max(shortest, 2.2 * pad.width)
    if not (sized and LOWEST <= pad.height <= HIGHEST_BENCH) or _serves_a_seat(pad, others):
        return False
    free = (leg_room(field, pad, pad.axis + np.array([1, -1]) * np.pi / 2) > KNEE_ROOM + pad.width / 2).sum()
    whole = Probe(pad.centre[None], np.array([pad.axis]))
    top = whole.points(np.linspace(-0.45, 0.45, 9) * pad.length, np.linspace(-0.45, 0.45, 15) * pad.width)
    unladen = np.isinf(field.cast(top + GAP * UP, top + UP)).mean() > 0.97
    return bool(unladen and (free == 2 or (free and not _is_watched(pad, others)))) and _is_bare(field, pad, False)


def _is_watched(pad: Pad, seats: Sequence[Seat]) -> bool:
    ways = np.reshape([pad.centre - seat.edge for seat in seats], (-1, 3))
    facing = (unit(ways) * direction(np.array([seat.heading for seat in seats]))).sum(1)
    return bool(((facing > 0.8) & (length(ways) < 6)).any())


def _stands_on_the_floor(field: Field, pad: Pad) -> bool:
    """A cushion on a sofa, a box on a table and the top of a ball have something broader under them."""
    rims = pad.centre + (pad.reach(AROUND) + np.array([[0.05], [0.13]]))[..., None] * direction(AROUND)
    return bool(np.isinf(field.cast(rims, rims - (pad.height - 0.12) * UP)).any(0).mean() > 0.6)


def _serves_a_seat(pad: Pad, seats: Sequence[Seat]) -> bool:
    """Whether it stands where a coffee table or a side table would."""
    if not seats:
        return False
    edges, ahead = np.array([seat.edge for seat in seats]), direction(np.array([seat.heading for seat in seats]))
    depth = np.array([seat.depth for seat in seats])
    offsets = pad.centre - edges
    before = (offsets * ahead).sum(1)
    beside = length((offsets - before[:, None] * ahead)[:, :2])
    near = (before > -depth - 0.6) & (before < COFFEE_REACH) & (beside < SIDE_REACH) & (np.abs(offsets[:, 2]) < 0.4)
    return bool(near.any())


def _is_a_tread(pad: Pad, pads: Sequence[Pad]) -> bool:
    """Open stairs are a flight of benches."""
    return any(
        0.12 < abs(other.centre[2] - pad.centre[2]) < 0.24
        and length((other.centre - pad.centre)[:2]) < 0.4
        and abs(other.width - pad.width) + abs(other.length - pad.length) < 0.2
        for other in pads
    )


def _stool(field: Field, pad: Pad, table: float | None) -> list[Seat]:
    """Facing its table. A low one too near that to stand between can also be sat on facing the room."""
    room = leg_room(field, pad, AROUND)
    open_side = float(AROUND[(room + (np.roll(room, 1) + np.roll(room, -1)) / 2).argmax()])
    if table is None:
        return pad.seats(field, open_side)
    hemmed_in = pad.height <= LOW and not _clear_ahead(field, pad, table)
    return pad.seats(field, table) + (pad.seats(field, table + np.pi) if hemmed_in else [])


def _clear_ahead(field: Field, pad: Pad, heading: float) -> bool:
    point = pad.centre + (pad.reach(heading) + 0.5) * direction(heading)
    return bool(np.isinf(field.cast(point, point + UP)))


def _bench(field: Field, pad: Pad) -> list[Seat]:
    sides = pad.axis + np.array([1, -1]) * np.pi / 2
    return [
        seat
        for side in sides[leg_room(field, pad, sides) > KNEE_ROOM + pad.width / 2]
        for seat in pad.seats(field, side)
    ]


def _on_legs(field: Field, pad: Pad, table: float | None, others: Sequence[Seat]) -> list[Seat]:
    if not (LOWEST <= pad.height <= HIGHEST and 0.18 < pad.width < 0.56):
        return []
    long, wide = np.reshape(pad.rims(field, pad.axis), (2, 2)).sum(0)
    stool = STOOL_SIZES[0] <= wide and long <= min(STOOL_SIZES[1], 1.6 * wide)
    bench = BENCH_WIDTHS[0] <= wide <= BENCH_WIDTHS[1] and long >= max(BENCH_LENGTH, 2 * wide)
    if not (stool or (bench and pad.height <= HIGHEST_BENCH)):
        return []
    if table is None and (_serves_a_seat(pad, others) or (stool and long > LONE_STOOL)):
        return []
    if not (_is_bare(field, pad, table is not None) and _has_legs(field, pad)):
        return []
    return _stool(field, pad, table) if stool else _bench(field, pad)


def find_backless(pads: Sequence[Pad], tops: Sequence[Pad], field: Field, others: Sequence[Seat]) -> list[Seat]:
    """The seats on `pads`. `tops` are all the storey's, and `others` the places on its chairs, sofas and beds."""
    tables, seats = tables_among(tops), []
    for pad in pads:
        if pad.fullness <= 0.6 or pad.height > HIGHEST or pad.width > POUFFE_SIZES[1] or _is_a_tread(pad, tops):
            continue
        table = towards_table(pad, tables)
        if _is_pouffe(field, pad):
            found = _stool(field, pad, table)
        else:
            found = _bench(field, pad) if _is_solid_bench(field, pad, others) else _on_legs(field, pad, table, others)
        seats += found if found and _stands_on_the_floor(field, pad) else []
    return seats
