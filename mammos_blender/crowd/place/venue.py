"""The part of a scene that a crowd is put in, and where in it people can stand."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from ...actions.lean import leaning_places
from ...actions.sit.chairs.access import TightSeat
from ...actions.sit.seats import seat_places
from ...core.errors import PopulateError
from ...core.numeric import UP, Bools, Floats, Ints, direction, ease
from ...job.shot_constraints import ShotConstraints
from ...plan.floor.belonging import shunned_outdoors, worth_of_regions
from ...plan.floor.doorways import distance_to, no_waiting
from ...plan.floor.sight import in_view
from ...plan.floor.traffic import UPRIGHT, Discs, discs, standing_stop
from ...plan.floor.walkways import Walkways, lay_walkways
from ...plan.places.candidates import OUTDOORS_COST, Access, Places, standing_places
from ...plan.places.groups import ring_chord
from ...scene.floor.walkable import walkable
from ...scene.types import CELL, Site
from .floorplan import APART, Floorplan, Plot
from .purposes import is_within, spot_purposes

DEAREST_SPOT = 3.5  # the cost of a standing place, below that of any in a passage or out of doors
DEAREST_SEAT = 9.0  # and of a seat, below that of a bed's side
LESSER = 0.65  # of the best region's worth, which another needs in order to be filled too
FLOOR_EACH = 1.8  # square metres of walkable floor for each person, below which nobody could get about
FLOOR_A_WALKER = 25.0  # and for each who is on the move, below which they mostly wait for each other
FEWEST_WALKERS = 1.5
IN_THE_WAY = 5.0  # the cost of a spot in or beside a way that is single file
SEEN = 1.5  # less cost for a place that the camera will look at
GLANCES = 24  # of a moving camera, by which that is judged
SEAT_EACH = 0.8  # metres
GRAIN = 0.3  # metres between the spots that are considered
ONE_PLACE = 0.02  # metres
ON_SPOT = 0.08  # metres from a standing place, within which a member of a ring counts as on it
SHORTLIST = 120  # spots that are compared
TRIES = 3  # of those that are looked at closely
SEARCHED = 360  # spots in all
UNEVEN = 0.06  # radians by which people stand off an even ring
HEMMED_IN = 2.0  # the cost of a spot that leaves no way past on either side
CROWDED = 1.5  # the cost of each person right beside a spot


@dataclass(frozen=True, eq=False)
class Venue:
    site: Site
    ways: Walkways
    regions: Ints
    most: int  # people that the floor has room for
    walkers: float  # and for how many on the move at once
    bustle: float  # how near the crowd comes to that, from 0 to 1
    seats: Places
    stands: KDTree  # all fair standing places
    spots: Floats  # (S, 3) an even choice of them
    costs: Floats  # (S,)
    room: Floats  # (S,) metres to the scenery
    purposes: Ints  # (S,)
    shelves: Floats  # (S, 3) what is browsed from each
    hidden: Bools  # (S,) out of the sight of a camera that the scene has
    filmed: Bools  # (N,) the nodes that it sees
    leans: Places


def venue_of(site: Site, constraints: ShotConstraints, barred: Discs, walking: float, area: Floats | None) -> Venue:
    """Nobody stands or sits where they would touch `barred`. So many people would like to be `walking` at once."""
    floor, ways = site.floor, lay_walkways(site.floor)
    stands, seats, leans = standing_places(site), seat_places(site), leaning_places(site)
    leans = leans[(leans.cost < DEAREST_SPOT) & ~no_waiting(site)[leans.cell]]
    stands, seats = (
        stands[stands.cost < DEAREST_SPOT + OUTDOORS_COST * (area is not None)],
        seats[seats.cost < DEAREST_SEAT],
    )
    stands, seats, leans = (
        each[is_within(area, each.head * [1, 1, 0] + each.spot * UP)] for each in (stands, seats, leans)
    )
    regions = _regions(stands, worth_of_regions(site, constraints))
    stands, seats, leans = (
        each[np.isin(each.region, regions) & _clear_of(barred, each)] for each in (stands, seats, leans)
    )
    mounting = discs(seats.spot[np.array([is_climbed(access) for access in seats.access], bool)], UPRIGHT)
    stands, leans, seats = (
        stands[_clear_of(mounting, stands)],
        leans[_clear_of(mounting, leans)],
        seats[_best_ways(seats)],
    )
    if not len(stands):
        place, cure = ("scene", "Clear a few square metres") if area is None else ("area", "Move or enlarge it")
        raise PopulateError(f"The {place} has no open floor on which to put a crowd. {cure}.")
    usable = np.isin(floor.region, regions) & walkable(floor) & ~floor.stairs
    metres = CELL**2 * (usable & (~shunned_outdoors(site) if area is None else is_within(area, floor.positions))).sum()
    most = max(int(metres / FLOOR_EACH), 1) + len(_one_in_each(seats.head, SEAT_EACH, seats.cost))
    walkers = max(metres / FLOOR_A_WALKER, FEWEST_WALKERS)
    bustle = round(min(walking / walkers, 1) * (walking > 1), 1)
    picks = _one_in_each(stands.spot, GRAIN, stands.cost)
    spots, leans = stands.spot[picks].astype(float), leans[_one_in_each(leans.spot, 2 * GRAIN, leans.cost)]
    room, seen = ways.ground.nearest(spots)[0], _seen(site, constraints, spots + 1.5 * UP)
    costs = stands.cost[picks] + _in_the_way(ways, spots) - SEEN * seen
    seats = replace(seats, cost=seats.cost - 2 * SEEN * _seen(site, constraints, seats.head))
    leans = replace(
        leans, cost=leans.cost + _in_the_way(ways, leans.spot) - SEEN * _seen(site, constraints, leans.head)
    )
    filmed = _seen(site, constraints, ways.points + 1.5 * UP)
    uses, hidden = spot_purposes(site.field, spots, room), ~seen & bool(constraints.filming)
    return Venue(
        site,
        ways,
        regions,
        most,
        walkers,
        bustle,
        seats,
        KDTree(stands.spot),
        spots,
        costs,
        room,
        *uses,
        hidden,
        filmed,
        leans,
    )


def _in_the_way(ways: Walkways, spots: Floats) -> Floats:
    return IN_THE_WAY * ease(distance_to(ways.points[ways.single_file], spots, 1.2), 1.2, 0.3)


def _seen(site: Site, constraints: ShotConstraints, heads: Floats) -> Bools:
    """At some time, by the active camera."""
    seen, lenses = np.zeros(len(heads), bool), constraints.filming
    for lens in lenses[:: len(lenses) // GLANCES + 1]:
        seen[~seen] = in_view(site.field, lens, heads[~seen], 1.1)
    return seen


def _one_in_each(points: Floats, size: float, cost: Floats) -> Ints:
    """The index of the cheapest point in each cube of a grid."""
    order, cubes = np.argsort(cost, kind="stable"), np.floor(points / size).astype(np.int64)
    return order[np.unique(cubes[order] @ [1 << 40, 1 << 20, 1], return_index=True)[1]]


def _regions(stands: Places, worth: Floats) -> Ints:
    """The best, and any like it, such as the flat next door. Shut side rooms stay empty."""
    regions = np.unique(stands.region)
    return regions[worth[regions] >= LESSER * worth[regions].max(initial=0)]


def is_climbed(access: Access | None) -> bool:
    """A stool can be got on from several sides, and it is the planner that chooses."""
    return access is not None and not isinstance(access, TightSeat)


def _best_ways(seats: Places) -> Ints:
    """The rows that a pin would lead to: of those with one place for the head, the cheapest."""
    return np.sort(_one_in_each(seats.head, ONE_PLACE, seats.cost))


def _clear_of(barred: Discs, places: Places) -> Bools:
    clear = np.ones(len(places), bool)
    if len(barred.radii) and len(places):
        clear[barred.pairs(places.footprint.reshape(-1, 3), UPRIGHT, 0.1)[0] // places.footprint.shape[1]] = False
    return clear


def ring_radius(count: int) -> float:
    return float(ring_chord(count, 1) / (2 * np.sin(np.pi / count))) if count > 1 else 0.0


def standing_room(
    venue: Venue, floorplan: Floorplan, count: int, costs: Floats, arrivals: Floats, rng: np.random.Generator
) -> tuple[int, list[Plot]] | None:
    """A spot, and plots for one person on it or for a ring round it. `costs` and `arrivals` are for every spot."""
    radius = ring_radius(count)
    costs = costs + venue.costs + HEMMED_IN * ease(venue.room, 2 * radius + UPRIGHT, 0) - rng.gumbel(size=len(costs))
    costs[venue.room < 0.7 * radius] = np.inf
    opening = not arrivals.any()
    if opening:  # the whole floor is searched, before it is said to be full
        costs[floorplan.nearest(venue.spots) < APART[False] - radius / 3] = np.inf
    order = np.argsort(costs)[: np.isfinite(costs).sum()]
    for first in range(0, len(order) if opening and count <= 2 else min(len(order), SEARCHED), SHORTLIST):
        rows, rings = _rings(venue, order[first : first + SHORTLIST], count, radius, rng)
        if not len(rows):
            continue
        gaps, crowding = floorplan.elbow_room(rings.reshape(-1, 3), np.repeat(arrivals[rows], count))
        free = np.flatnonzero(gaps.reshape(-1, count).min(1) >= APART[False])
        for index in free[np.argsort((costs[rows] + CROWDED * crowding.reshape(-1, count).mean(1))[free])][:TRIES]:
            plots = [floorplan.plot(standing_stop(spot, 0.0)) for spot in rings[index]]
            if floorplan.admits(plots, arrivals[rows[index]]):
                return int(rows[index]), plots
    return None


def _rings(venue: Venue, rows: Ints, count: int, radius: float, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """Those of the spots round which a ring, turned by chance, is all on fair floor; and the rings (N, count, 3)."""
    turns = rng.uniform(0, 2 * np.pi, (len(rows), 1)) + rng.normal(np.arange(count) * 2 * np.pi / count, UNEVEN)
    rings = venue.spots[rows, None] + radius * direction(turns)
    off, nearest = venue.stands.query(rings, distance_upper_bound=ON_SPOT)
    fair = np.isfinite(off).all(1)
    rings[fair, :, 2] = venue.stands.data[nearest[fair], 2]
    return rows[fair], rings[fair]
