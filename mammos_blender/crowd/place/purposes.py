"""What each place is for, from geometry alone, and so what people do there."""

from enum import IntEnum

import numpy as np
from scipy.spatial.distance import cdist

from ...actions.sit.chairs.access import tight_seat
from ...core.numeric import UP, Floats, Ints, direction, length, wrap
from ...plan.places.candidates import Places
from ...scene.types import Field, Site

ACROSS, LONG_TABLE = 1.9, (2.6, 8)  # metres to a seat across a table; and within which so many seats make a boardroom
OVER_TABLE = 0.5  # metres above a seat, at which a screen or a partition hides the seat across
SHELF_HEIGHTS = np.array([0.9, 1.15, 1.4, 1.65])  # metres
BROWSING = (0.5, 0.95)  # metres from a shelf's nearest part
RELIEF = 0.08  # metres by which what is on shelves differs from a wall


class Purpose(IntEnum):
    LOUNGE = 0
    DESK = 1
    DINING = 2
    SHELF = 3
    EDGE = 4
    OPEN = 5


# The odds of each activity, for somebody who is alone there, and for somebody who talks.
ALONE: dict[Purpose, dict[str | None, float]] = {
    Purpose.LOUNGE: {"read": 3, "phone": 3, "call": 1, "drink": 1, None: 1},
    Purpose.DESK: {"type": 12, "call": 1, "phone": 1, "read": 1},
    Purpose.DINING: {"eat": 3, "drink": 3, "type": 1, "read": 1, "phone": 1},
    Purpose.SHELF: {None: 3, "read": 1},
    Purpose.EDGE: {"phone": 3, "call": 2, "drink": 1, None: 1},
    Purpose.OPEN: {"phone": 3, "call": 2},
}
IN_COMPANY: dict[Purpose, dict[str | None, float]] = {
    Purpose.DINING: {"eat": 2, "drink": 2, None: 1},
    Purpose.LOUNGE: {"drink": 1, None: 3},
}


def activity_for(purpose: Purpose, talking: bool, barred: frozenset[str], rng: np.random.Generator) -> str | None:
    odds = (IN_COMPANY if talking else ALONE).get(purpose, {None: 1})
    names = [name for name in odds if name not in barred]
    chances = np.array([odds[name] for name in names])
    return names[rng.choice(len(names), p=chances / chances.sum())]


def seat_purposes(site: Site, seats: Places) -> Ints:
    """A table at which people face each other is for meals, unless it is a very long one."""
    at_table = np.array([tight_seat(site, seat).at_table for seat in seats.seat], bool)
    tabled = list(dict.fromkeys(seats.seat[at_table]))
    eyes = np.reshape([seat.edge + OVER_TABLE * UP for seat in tabled], (-1, 3))
    headings, apart = np.array([seat.heading for seat in tabled]), cdist(eyes, eyes)
    ahead = ((eyes - eyes[:, None]) * direction(headings)[:, None]).sum(-1) > 0.3 * apart
    facing = ahead & ahead.T & (np.abs(wrap(headings - headings[:, None])) > 1) & (apart < LONG_TABLE[0])
    one, other = np.nonzero(facing)
    facing[one, other] = np.isinf(site.field.cast(eyes[one], eyes[other]))
    pieces = np.array([seat.piece for seat in tabled])
    long = np.array(
        [2 * len(set(pieces[row & (near < ACROSS)])) >= LONG_TABLE[1] for row, near in zip(facing, apart, strict=True)],
        bool,
    )
    dining = dict(zip(tabled, (facing & (apart < ACROSS)).any(1) & ~long, strict=True))
    kinds = (
        Purpose.LOUNGE if seat not in dining else Purpose.DINING if dining[seat] else Purpose.DESK
        for seat in seats.seat
    )
    return np.array([*kinds], int)


def spot_purposes(field: Field, spots: Floats, room: Floats) -> tuple[Ints, Floats]:
    """Also gives (S, 3) what is looked at from each spot before a shelf."""
    purposes, shelves = np.where(room < BROWSING[0], Purpose.EDGE, Purpose.OPEN), np.zeros_like(spots)
    near = np.flatnonzero(room < BROWSING[1])
    ways = direction(np.arange(8) * np.pi / 4)
    eyes = spots[near, None, None] + SHELF_HEIGHTS[:, None] * UP
    hits = field.cast(*np.broadcast_arrays(eyes, eyes + 1.5 * ways[:, None]))
    tall, hits = np.isfinite(hits).all(-1), np.minimum(hits, 1.5)
    nearest = np.where(tall, hits.min(-1), np.inf)
    rows, way = np.arange(len(near)), nearest.argmin(1)
    found = (
        (np.ptp(hits[rows, way], axis=-1) > RELIEF)
        & (nearest[rows, way] > BROWSING[0])
        & (nearest[rows, way] < BROWSING[1])
    )
    purposes[near[found]] = Purpose.SHELF
    shelves[near] = spots[near] + np.minimum(nearest[rows, way], 1)[:, None] * ways[way] + 1.35 * UP
    return purposes, shelves


def is_within(area: Floats | None, points: Floats) -> np.ndarray:
    if area is None:
        return np.ones(len(points), bool)
    return length(np.maximum(np.abs(points @ area[:3, :3].T + area[:3, 3]) - 1, 0)) == 0
