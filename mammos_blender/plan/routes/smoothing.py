"""From a chain of grid nodes to a curve that a person would walk."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import BSpline
from scipy.ndimage import gaussian_filter1d, minimum_filter1d
from scipy.optimize import minimize

from ...core.compiled import Floats1, Floats2, Ints1, inline, kernel
from ...core.numeric import UP, Floats, Ints, bearing, direction, ease, frames, length, unit, wrap
from ..floor.cell_lookup import Ground
from ..floor.graph_search import PERSONAL_SPACE
from ..floor.traffic import HAIR, UPRIGHT, join
from ..floor.walkways import COMFORT
from .pacing import distances_along
from .search import LATENESS, Route, WalkRequest

SAMPLE = 0.06  # metres between the points at which costs are taken
KNOT = 0.25  # metres between the spline's control points
SAFE_ROOM = 0.27  # metres, under which feet and hands begin to meet scenery
VIA_REACH = 0.2  # metres round a point to be passed, in which the curve is held
ASIDE = 0.1 * np.arange(1, 6)  # metres by which a walker in a crowd may keep to the right
STAYING = frames(2.0)  # somebody who is in one place for longer is not just passing
SAFE_GAP = 0.04  # metres kept beyond the least gap between people, since the costs are not hard bounds

# Weights, for each metre of the curve.
BENDING = 0.25
TETHER = 1.0  # to the searched route, whose broad shape is kept
VIA = 80.0  # times that, at a point that the artist wants passed
TAUTNESS = 0.3
ELBOW_ROOM = 12.0
SCRAPING = 500.0
CROWDING = 3.0
BUMPING = 500.0
ALIGNMENT = 0.35  # once for each end: setting off ahead, and arriving from behind


@dataclass(frozen=True, eq=False)
class _Pairs:
    """Each sample of the curve with each person's disc that it could come near."""

    samples: Ints  # (K,)
    centres: Floats  # (K, 2)
    reach: Floats  # (K,) metres between centres at which they touch
    weights: Floats  # (K,) so that a crowd of discs near one sample counts as one


def smooth(route: Route, request: WalkRequest, ground: Ground) -> Floats | None:
    """Points (P, 3) from spot to spot, or None if no curve keeps clear of the scenery and of those who stay put."""
    along = distances_along(route.points)
    if along[-1] < 2 * SAMPLE:
        return np.linspace(route.points[0], route.points[-1], 4)
    even = np.linspace(0, along[-1], max(round(along[-1] / SAMPLE), 8))
    guide = np.stack([np.interp(even, along, axis) for axis in route.points.T], -1)
    pairs = _pairs(guide, np.interp(even, along, route.frames), request)
    least_room = min(ground.room(guide)[0].min(), SAFE_ROOM) - 0.04
    for firmness in (1.0, 8.0, 64.0):
        aside = _to_the_right(guide, even, request, ground) if request.keeps_right and firmness == 1 else 0
        curve = _relax(guide + aside, even, request, ground, pairs, firmness)
        if ground.room(curve)[0].min() >= max(least_room, 0) and request.parked.gap(curve).min() > HAIR:
            return _on_floor(curve, even, ground)
    return None


def _to_the_right(guide: Floats, along: Floats, request: WalkRequest, ground: Ground) -> Floats:
    """(P, 3) as far as leaves elbow room, away from both ends."""
    right = np.cross(unit(np.gradient(gaussian_filter1d(guide, 0.6 / SAMPLE, 0, mode="nearest"), axis=0)), UP)
    tried = (guide + ASIDE[:, None, None] * right).reshape(-1, 3)
    free = (ground.room(tried)[0] >= COMFORT) & (request.parked.gap(tried) > PERSONAL_SPACE)
    metres = ASIDE[0] * free.reshape(len(ASIDE), -1).cumprod(0).sum(0)
    metres = gaussian_filter1d(minimum_filter1d(metres, round(1.2 / SAMPLE)), 0.5 / SAMPLE, mode="nearest")
    return right * (metres * ease(np.minimum(along, along[-1] - along), 0.5, 2.5))[:, None]


def _pairs(guide: Floats, clock: Floats, request: WalkRequest) -> _Pairs:
    kept_off = np.ones(len(request.wished.radii), bool)
    kept_off[request.wished.pairs(guide, UPRIGHT, -SAFE_GAP)[1]] = False
    others = join([request.parked, request.wished[kept_off], request.passing])
    samples, near = others.pairs(guide, UPRIGHT, PERSONAL_SPACE + 0.3)
    present = (others.first[near] <= clock[samples] + LATENESS) & (others.last[near] >= clock[samples] - LATENESS)
    present |= np.isinf(others.last[near])
    samples, near = samples[present], near[present]
    # Waiting is a cure for those who pass by, so they only nudge the curve.
    staying = others.last[near] - others.first[near] > STAYING
    if (length(guide[samples] - others.centres[near]) < others.radii[near] + UPRIGHT - SAFE_GAP)[staying].any():
        staying &= np.isinf(others.last[near])  # the route counts on their having gone
    alike = 2 * samples + staying
    weights = np.where(np.isinf(others.last[near]), 1.0, np.where(staying, 1.0, 0.1) / np.bincount(alike)[alike])
    return _Pairs(samples, others.centres[near, :2], others.radii[near] + UPRIGHT, weights)


def _relax(
    guide: Floats, along: Floats, request: WalkRequest, ground: Ground, pairs: _Pairs, firmness: float
) -> Floats:
    """Fit a cubic spline to the guide. `firmness` raises the costs that are really bounds above those of grace."""
    total, step = along[-1], along[1]
    spans = max(round(total / KNOT), 2)
    knots = np.pad(np.linspace(0, total, spans + 1), 3, "edge")
    spline = BSpline(knots, np.eye(spans + 3), 3)
    value, slope, bend = (spline(along, order) for order in range(3))
    flat = guide[:, :2]

    # The quadratic costs, as trace(C' H C) - 2 trace(C' pull) over the control points C.
    near = length(guide[:, None] - np.reshape(request.via, (-1, 3))).min(1, initial=np.inf)
    tether = (TETHER * firmness * (1 + VIA * ease(near, VIA_REACH, 0.0)))[:, None]
    hessian = step * (BENDING * bend.T @ bend + TAUTNESS * slope.T @ slope + value.T @ (tether * value))
    pull = step * value.T @ (tether * flat)
    for end, stop, way in ((0, request.start, flat[7] - flat[0]), (-1, request.goal, flat[-1] - flat[-8])):
        turn = abs(wrap(stop.heading - bearing(way)))
        weight = ALIGNMENT * ease(turn, 2.2, 1.5) * ease(total, 0.8, 2.0) * (end == 0 or not stop.settling)
        hessian += weight * np.outer(slope[end], slope[end])
        pull += weight * np.outer(slope[end], direction(stop.heading)[:2])

    # Moves are measured from the least of those costs and whitened by them, so that few iterations are needed.
    rest = np.zeros((spans + 3, 2))
    rest[[0, -1]] = flat[[0, -1]]
    inner = hessian[1:-1, 1:-1]
    rest[1:-1] = np.linalg.solve(inner, (pull - hessian @ rest)[1:-1])
    lever = value[:, 1:-1] @ np.linalg.inv(np.linalg.cholesky(inner)).T
    base = value @ rest

    # A spot may be close to furniture or to a neighbour, and there is no use in fleeing what one is walking up to.
    from_ends = np.stack([along, total - along])
    ends = guide[[0, -1]]
    wanted_room = (ground.room(ends)[0][:, None] + 0.3 * from_ends).min(0)
    end_gaps = length(pairs.centres - ends[:, None, :2]) - pairs.reach
    wanted_gap = (np.maximum(end_gaps, 0) + 0.3 * from_ends[:, pairs.samples]).min(0)

    wishes = np.array(
        [[[COMFORT, ELBOW_ROOM], [SAFE_ROOM, SCRAPING]], [[PERSONAL_SPACE, CROWDING], [SAFE_GAP, BUMPING]]]
    )
    wishes[:, 1, 1] *= firmness
    people = np.column_stack([pairs.centres, pairs.reach, pairs.weights, wanted_gap])

    def curve_of(moves: Floats) -> Floats:
        curve = guide.copy()
        curve[:, :2] = base + lever @ moves.reshape(-1, 2)
        return curve

    def cost(moves: Floats) -> tuple[float, Floats]:
        curve = curve_of(moves)
        lacking, gradient = _discomfort(curve, *ground.room(curve), wanted_room, pairs.samples, people, *wishes)
        return moves @ moves + step * lacking, 2 * moves + step * (lever.T @ gradient).ravel()

    on_guide = np.linalg.solve(lever.T @ lever, lever.T @ (flat - base)).ravel()
    return curve_of(minimize(cost, on_guide, jac=True, method="L-BFGS-B", options={"maxfun": 80, "ftol": 1e-4}).x)


@inline
def _shortfall(have: float, most_wanted: float, wishes: Floats) -> tuple[float, float]:
    """The weighted squares of what is lacking to each (level, weight), and their derivative."""
    cost, slope = 0.0, 0.0
    for row in range(len(wishes)):
        lack = max(min(wishes[row, 0], most_wanted) - have, 0.0)
        cost, slope = cost + wishes[row, 1] * lack * lack, slope - 2 * wishes[row, 1] * lack
    return cost, slope


@kernel
def _discomfort(
    curve: Floats2,
    room: Floats1,
    uphill: Floats2,
    wanted_room: Floats1,
    samples: Ints1,
    people: Floats2,
    from_scenery: Floats2,
    from_people: Floats2,
) -> tuple[float, Floats]:
    """The cost of what is too near, and its gradient (P, 2). `people` has the x, y, reach, weight and wanted gap."""
    total, gradient = 0.0, np.empty((len(curve), 2))
    for n in range(len(curve)):
        cost, push = _shortfall(room[n], wanted_room[n], from_scenery)
        total += cost
        gradient[n, 0], gradient[n, 1] = push * uphill[n, 0], push * uphill[n, 1]
    for pair in range(len(samples)):
        n = samples[pair]
        x, y = curve[n, 0] - people[pair, 0], curve[n, 1] - people[pair, 1]
        apart = max(np.sqrt(x * x + y * y), 1e-9)
        cost, push = _shortfall(apart - people[pair, 2], people[pair, 4], from_people)
        total += people[pair, 3] * cost
        gradient[n, 0] += people[pair, 3] * push * x / apart
        gradient[n, 1] += people[pair, 3] * push * y / apart
    return total, gradient


def _on_floor(curve: Floats, along: Floats, ground: Ground) -> Floats:
    height = gaussian_filter1d(ground.nearest(curve)[1], 0.12 / SAMPLE, mode="nearest")
    reach = min(0.3, along[-1])
    height += (curve[0, 2] - height[0]) * ease(along, reach, 0)
    height += (curve[-1, 2] - height[-1]) * ease(along[-1] - along, reach, 0)
    return np.column_stack([curve[:, :2], height])
