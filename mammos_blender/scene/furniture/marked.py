"""The artist's word: what is marked as a seat or a bed is one, and what is marked as an obstacle is neither."""

from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np
from scipy.spatial import cKDTree

from ...core.numeric import UP, Bools, Floats, Ints, direction, length
from ..field.box_tree import build_tree
from ..floor.storeys import Storey
from ..triangles import groups, sample, split, thinned
from ..types import CELL, Bed, Field, Geometry, Mark, Seat
from .backless import KNEE_ROOM, leg_room, towards_table
from .beds import covers, mattress_on
from .pads import CHAIR_WIDTH, SMOOTH, Pad, pad_of
from .probes import middles_of

JOINED = 0.12  # metres; marked parts this near each other are one piece of furniture
USUAL_HEIGHTS = (0.2, 1.0)  # metres from the floor; a top outside these is taken only if there is no other
NARROWEST = 0.24  # metres, of a piece's further tops; a narrower one is an arm or a back
ALIKE = 0.2  # metres by which the tops of one piece may differ in height
BACK = 0.15  # metres that a back rises above its seat, at least
LATTICE = np.array([(x, y, 0) for x in (-0.06, 0, 0.06) for y in (-0.06, 0, 0.06)])


def _lie_on(geometry: Geometry, mark: Mark, points: Floats) -> Bools:
    """(N,) whether things with that mark bear the surface at each point."""
    corners = geometry.corners(geometry.owned_by(geometry.marked(mark)))
    if not len(corners) or not len(points):
        return np.zeros(len(points), bool)
    around = points[:, None] + LATTICE
    return np.isfinite(build_tree(corners).cast(around + 0.04 * UP, around - 0.12 * UP)).any(1)


def _clusters(points: Floats, reach: float) -> list[Ints]:
    labels = groups(len(points), *cKDTree(points).query_pairs(reach, output_type="ndarray").T)
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])


def _pieces(geometry: Geometry, mark: Mark, storeys: Sequence[Storey]) -> Iterator[tuple[Floats, Storey, float]]:
    """For each marked piece: its highest point (P, 3) in each cell, its storey, and the height of the floor by it.

    Pieces are told by touch and not by object, since a chair may be ten objects and an object ten chairs.
    """
    corners = geometry.corners(geometry.owned_by(geometry.marked(mark)))
    if not len(corners):
        return
    floors = [np.column_stack([s.grid.centres(np.flatnonzero(s.free)), s.ground[s.free]]) for s in storeys]
    floor, level = np.concatenate(floors), np.repeat(np.arange(len(floors)), list(map(len, floors)))
    corners = split(corners, 1.0, floor.min(0) - 3, floor.max(0) + 3)
    if not len(corners):
        return
    points = sample(corners, 0.6 * CELL)[0]
    points = points[np.argsort(-points[:, 2], kind="stable")]
    cells = np.rint(points / CELL)
    points[:, :2] = cells[:, :2] * CELL
    points = points[np.sort(thinned(cells, 1.0))]
    for members in _clusters(points, JOINED):
        piece = points[members]
        tops = piece[np.unique(np.rint(piece[:, :2] / CELL), axis=0, return_index=True)[1]]
        offsets = np.append(tops[:, :2].mean(0), piece[:, 2].min()) - floor
        on_top = floor[:, 2] > np.median(tops[:, 2]) - CELL  # a wide seat may have been taken for floor
        cell = int((length(offsets * (1, 1, 3)) + 100 * on_top).argmin())
        yield tops, storeys[level[cell]], float(floor[cell, 2])


def _pads(tops: Floats, floor: float, numbers: Iterator[int]) -> list[Pad]:
    """The level parts of a piece, the likeliest to bear a person first."""
    stretched = tops * (1, 1, CELL / SMOOTH)
    parts = sorted(_clusters(stretched, 1.4 * CELL), key=len, reverse=True)
    pads = [pad_of(tops[part], floor, next(numbers)) for rank, part in enumerate(parts) if rank < 3 or len(part) > 15]

    def promise(pad: Pad) -> tuple[bool, float]:
        return USUAL_HEIGHTS[0] < pad.height < USUAL_HEIGHTS[1], len(pad.points) * min(pad.width, 0.4) ** 2

    return sorted(pads, key=promise, reverse=True)


def _guess(pad: Pad, tops: Floats, field: Field, tables: Sequence[Pad]) -> list[Seat]:
    """Facing away from the piece's back, else towards its table, else its open sides; and some way in any case."""
    sides = pad.axis + np.array([1, 3, 0, 2]) * np.pi / 2
    reach, offsets = np.maximum(pad.reach(sides), CELL), tops - pad.centre
    out = offsets @ direction(sides).T
    beside = (out > reach - 0.15) & (out < reach + 0.3).all(1, keepdims=True) & (offsets[:, 2:] > BACK)
    backs = (beside * offsets[:, 2:] ** 2).sum(0) / reach[[2, 2, 0, 0]]
    if beside[:, back := int(backs.argmax())].sum() >= 4:
        return pad.seats(field, float(sides[back]) + np.pi, float(reach[back] + reach[back ^ 1]))
    if pad.length < CHAIR_WIDTH and (table := towards_table(pad, tables)) is not None:
        return pad.seats(field, table)
    room = leg_room(field, pad, sides)
    chosen = room > KNEE_ROOM + np.minimum(reach, 0.5)
    chosen[2:] &= pad.length < 2 * pad.width  # nobody sits astride the end of a bench
    chosen[room.argmax()] |= not chosen.any()
    return [seat for side in sides[chosen] for seat in pad.seats(field, side)]


def _bears(points: Floats, middles: Floats) -> Bools:
    """Which of the middles of some seats lie on these points."""
    return cKDTree(points).query(middles, distance_upper_bound=0.12)[0] < np.inf


def as_marked(
    geometry: Geometry,
    storeys: Sequence[Storey],
    field: Field,
    found: tuple[list[Seat], list[Bed]],
    tables: Sequence[Pad],
    first_piece: int,
) -> tuple[list[Seat], list[Bed]]:
    """What was found, less what the marks rule out, and with a best guess for each marked piece that was missed."""
    seats, beds = found
    centres, numbers = np.reshape([bed.centre for bed in beds], (-1, 3)), count(first_piece)
    denied = _lie_on(geometry, "obstacle", centres)
    denied |= _lie_on(geometry, "seat", centres) & np.array([not bed.sofa for bed in beds], bool)
    beds = [bed for bed, out in zip(beds, denied, strict=True) if not out]
    seats = [seat for seat, out in zip(seats, _lie_on(geometry, "obstacle", middles_of(seats)), strict=True) if not out]

    for tops, _, floor in _pieces(geometry, "seat", storeys):
        pads, middles = _pads(tops, floor, numbers), middles_of(seats)
        known = middles[_bears(tops, middles)]
        level = known[0, 2] if len(known) else pads[0].centre[2]
        for pad in pads:
            wanted = (pad is pads[0] and not len(known)) or (
                pad.width >= NARROWEST and abs(pad.centre[2] - level) < ALIKE
            )
            if wanted and not _bears(pad.points, known).any():
                seats += _guess(pad, tops, field, tables)
    for tops, storey, floor in _pieces(geometry, "bed", storeys):
        pad = _pads(tops, floor, numbers)[0]
        if not any(covers(bed, pad.centre) for bed in beds):
            rise = tops[:, 2] - pad.centre[2]
            beds.append(mattress_on(storey, field, pad_of(tops[(rise > -0.1) & (rise < ALIKE)], floor, pad.piece)))
    return seats, beds
