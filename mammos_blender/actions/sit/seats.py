"""Every way to sit that a scene has, whatever the cast."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.numeric import UP, direction, ease, length
from ...core.remembering import remembered
from ...plan.floor.doorways import distance_to
from ...plan.places.candidates import OFF_CELL, ROW_SPACING, Places, footprint_of, joined
from ...scene.floor.walkable import nearest_cell, walkable
from ...scene.types import Bed, Seat, Site
from .chairs.access import SHUT_IN_COST, tight_places
from .stools.mounting import is_high, stool_places

ANKLES_AHEAD = np.arange(0.14, 0.42, 0.02)  # metres from a seat's edge at which the feet are tried
HIPS_BEHIND = 0.45  # metres from a sitter's spot, before fitting
LIES_IN = 0.4  # and from a bed's side to the spine
BEDSIDE_COST = 8.0  # of sitting on a bed, which comes after any free seat
CLOSET = 11.0  # m² between walls; the only seat in a smaller room is most likely a toilet
CLOSET_COST = 25.0  # which comes after a long walk, and after taking turns at another
WALL_HEIGHT = 1.85  # metres; above partitions, and below any ceiling
SIGHT = 3.6  # metres that count of a view, which an open door may make long


@remembered
def seat_places(site: Site) -> Places:
    low, high = ([seat for seat in site.seats if is_high(seat) is kind] for kind in (False, True))
    plain, stools = sitting_places(site, widened(low)), stool_places(site, high)
    bedsides = sitting_places(site, [side for bed in site.beds if not bed.sofa for side in bed.sides])
    bedsides = replace(bedsides, cost=bedsides.cost + BEDSIDE_COST)
    unclimbed = [seat for seat in high if seat not in set(stools.seat)]
    tight = tight_places(site, low + unclimbed, set(plain.seat))
    tight = replace(tight, cost=np.where([is_high(seat) for seat in tight.seat], SHUT_IN_COST, tight.cost))
    return joined([*(_avoiding_closets(site, each) for each in (plain, tight, stools)), bedsides])


def _avoiding_closets(site: Site, places: Places) -> Places:
    eyes = np.column_stack([places.head[:, :2], places.spot[:, 2] + WALL_HEIGHT])[:, None]
    views = site.field.cast(eyes, eyes + SIGHT * direction(np.linspace(0, 2 * np.pi, 24, endpoint=False)))
    small = np.pi * (np.minimum(views, SIGHT) ** 2).mean(1) < CLOSET
    edges = np.reshape([seat.edge for seat in site.seats], (-1, 3))
    for row in np.flatnonzero(small):
        piece, near = places.seat[row].piece, np.flatnonzero(length(edges - places.seat[row].edge) < SIGHT)
        others = [number for number in near if site.seats[number].piece != piece]
        over = np.column_stack([edges[others, :2], np.full(len(others), eyes[row, 0, 2])])
        small[row] = len(near) - len(others) == 1 and np.isfinite(site.field.cast(eyes[row], over)).all()
    return replace(places, cost=places.cost + CLOSET_COST * small)


def widened(seats: Sequence[Seat]) -> list[Seat]:
    """With each row of seats carried a little past its ends, which lets two slim people share a short sofa."""
    edges = np.array([seat.edge for seat in seats]).reshape(-1, 3)
    more = []
    for seat in seats:
        for side in (-1, 1):
            step = side * ROW_SPACING * direction(seat.heading + np.pi / 2)
            before, after = (length(edges - (seat.edge + way * step)).min() < ROW_SPACING / 2 for way in (-1, 1))
            if before and not after:
                more.append(replace(seat, edge=seat.edge + step / 2))
    return [*seats, *more]


def sitting_places(site: Site, seats: Sequence[Seat], bed: Bed | None = None) -> Places:
    """Those of the seats that one can stand in front of and lean forward from. With a bed, they are its sides."""
    edge = np.array([seat.edge for seat in seats]).reshape(-1, 3)
    heading, depth, level = np.reshape([(seat.heading, seat.depth, seat.floor) for seat in seats], (-1, 3)).T.copy()
    ahead, rows = direction(heading), np.arange(len(seats))
    tried = np.column_stack([edge[:, :2], level])[:, None] + ANKLES_AHEAD[:, None] * ahead[:, None]
    cells, distances = nearest_cell(site.floor, tried, walkable(site.floor))
    first = (distances < OFF_CELL).argmax(1)
    spot, cell = tried[rows, first], cells[rows, first]
    spot[:, 2] = site.floor.positions[cell, 2]
    usable = distances[rows, first] < OFF_CELL
    usable &= site.field.distance(spot + 0.3 * ahead + UP) > 0.13

    hips = spot - np.minimum(HIPS_BEHIND, ANKLES_AHEAD[first] + depth - 0.13)[:, None] * ahead
    hips[:, 2] = edge[:, 2] + 0.08
    leg_room = np.minimum(site.field.cast(spot + 0.3 * UP, spot + 0.3 * UP + ahead), 1.0)
    cost = 1.5 * ease(leg_room, 0.6, 0.2) + 8 * np.maximum(ANKLES_AHEAD[first] - 0.22, 0)
    seat, beds = np.array(seats, object), np.full(len(seats), bed)
    if bed is None:
        cost += 2.5 * np.array([not each.backrest for each in seats]) + 2 * ease(edge[:, 2] - level, 0.5, 0.7)
        # People take the ends of a sofa first, which also leaves room for more.
        beside = edge + np.array([-0.25, 0.25])[:, None, None] * direction(heading + np.pi / 2)
        cost += 1.2 * (distance_to(edge[usable], beside, 1.0) < ROW_SPACING).all(0)
        head, gaze, footprint = hips + 0.65 * UP, heading, footprint_of(spot, ahead, hips)
    else:
        cost += 12 * bed.sofa
        along = direction(bed.heading)
        across = ((edge - bed.centre) * ahead).sum(-1) - min(LIES_IN, bed.width / 2)
        head = bed.centre + across[:, None] * ahead + (bed.length / 2 - 0.3) * along + 0.15 * UP
        gaze = np.full(len(seats), bed.heading + np.pi)
        footprint = footprint_of(spot, ahead, hips, (head, head - 1.4 * along))
    region, direct = site.floor.region[cell], np.full(len(seats), None)
    return Places(spot, head, gaze, footprint, cost, cell, region, seat, beds, direct)[usable]
