"""Where a behaviour has its user: on the floor near the object, or on a seat."""

from collections.abc import Sequence

import numpy as np

from ...body.ik import ARMS
from ...body.skeleton import SIDES, Body
from ...cast.schema import Point
from ...core.numeric import Floats, direction, length, unit
from ...scene.floor.walkable import nearest_cell, walkable
from ...scene.types import Site
from .acts.holding import swivels
from .acts.stance import Approach, candidates
from .behaviors.rigid import level, moved, point
from .behaviors.types import Behavior

SEAT_REACH = 0.85  # metres from a seat's edge to what is used from it
STANDING_REACH = 1.5  # arms' lengths; what chairs keep further off than this is used from one of them
ROOMY = 0.3  # metres of clearance in which anybody can be placed
CLEAR_OF_MOTION = 0.26  # metres from the body's middle to an open drawer
FACING = 0.6  # the cosine of the widest angle from a seat's heading


def approach_of(behavior: Behavior, offset: Floats, side: int) -> Approach | None:
    """None for an act that can be done anywhere."""
    keys = [key for key in behavior.keys if key.space == "object" and (key.hand or key.gaze)]
    if behavior.held or not keys:
        return None
    hands = [key for key in keys if key.hand]
    motions = [key.shift or (0, 0, 0) for key in hands]
    target = np.array([key.hand for key in hands]).mean(0) + np.mean(motions, 0) if hands else np.array(keys[0].gaze)
    stands = np.zeros((0, 3)) if behavior.stand is None else moved(offset @ swivels(behavior), behavior.stand)
    area = moved(offset, np.reshape(behavior.area, (-1, 3))) if behavior.moves else np.zeros((0, 3))
    between = (area[:, None] + area) / 2
    one_handed = hands and len({key.side for key in hands}) == 1 and hands[0].side != "both"
    side = SIDES.index(hands[0].side) if hands and hands[0].side in SIDES else side
    further = 0.12 * (behavior.relation == "passive") + 0.1 * (not hands)
    further += 0.06 * any(key.grip == "point" for key in hands)
    hand, keep_off = side if one_handed else None, between.reshape(-1, 3)
    return Approach(moved(offset, target), hand, stands, keep_off, further, CLEAR_OF_MOTION, insistence=2.0)


def place_near(
    site: Site, body: Body, behavior: Behavior, approach: Approach, pins: Sequence[Point]
) -> tuple[bool, tuple[float, float, float]] | None:
    """Whether it is a seat, and a pin on it; in the region of the person's own pins, or else in the largest."""
    spots, costs = candidates(site, body, approach, None, None)
    nearest = length(level(spots - approach.target)).min(initial=np.inf) - approach.further
    hemmed_in = nearest > STANDING_REACH * ARMS[0].length(body.rest) and not (behavior.moves or behavior.passage)
    if (behavior.seated or hemmed_in) and (seat := seat_before(site, approach.target)) is not None:
        return True, point(seat)
    if not len(spots):
        return None
    floor = site.floor
    cells = nearest_cell(floor, spots)[0]
    homes = floor.region[nearest_cell(floor, np.array(pins), walkable(floor))[0]] if pins else np.zeros(0, int)
    sizes = np.bincount(floor.region[walkable(floor)])[floor.region[cells]]
    costs = costs + 30 * np.maximum(ROOMY - floor.clearance[cells], 0) + 10 * (sizes < sizes.max())
    return False, point(spots[(costs - 100 * np.isin(floor.region[cells], homes)).argmin()])


def seat_before(site: Site, target: Floats) -> Floats | None:
    """A pin on the nearest seat from which it can be reached."""

    def gap(index: int) -> float:
        seat = site.seats[index]
        way = target - seat.edge
        faces = unit(level(way) + 0.3 * direction(seat.heading)) @ direction(seat.heading) > FACING
        return float(length(level(way))) if faces and 0 < way[2] < 0.6 else np.inf

    best = min(range(len(site.seats)), key=gap, default=None)
    if best is None or gap(best) > SEAT_REACH:
        return None
    return site.seats[best].edge - 0.2 * direction(site.seats[best].heading)
