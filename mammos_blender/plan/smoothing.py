"""From a chain of grid nodes to a curve that a person would walk."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import BSpline
from scipy.ndimage import gaussian_filter1d
from scipy.optimize import minimize

from ..numeric import Floats, Ints, direction, ease, frames, length, unit, wrap
from .graph import PERSONAL_SPACE
from .ground import Ground
from .pacing import distances_along
from .search import LATENESS, Errand, Route
from .traffic import HAIR, UPRIGHT, join
from .walkways import COMFORT

SAMPLE = 0.06  # metres between the points at which costs are taken
KNOT = 0.25  # metres between the spline's control points
SAFE_ROOM = 0.27  # metres, under which feet and hands begin to meet scenery
VIA_REACH = 0.2  # metres round a point to be passed, in which the curve is held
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


def smooth(route: Route, errand: Errand, ground: Ground) -> Floats | None:
    """Points (P, 3) from spot to spot, or None if no curve keeps clear of the scenery and of those who stay put."""
    along = distances_along(route.points)
    if along[-1] < 2 * SAMPLE:
        return np.linspace(route.points[0], route.points[-1], 4)
    even = np.linspace(0, along[-1], max(round(along[-1] / SAMPLE), 8))
    guide = np.stack([np.interp(even, along, axis) for axis in route.points.T], -1)
    pairs = _pairs(guide, np.interp(even, along, route.frames), errand)
    least_room = min(ground.room(guide)[0].min(), SAFE_ROOM) - 0.04
    for firmness in (1.0, 8.0, 64.0):
        curve = _relax(guide, even, errand, ground, pairs, firmness)
        if ground.room(curve)[0].min() >= max(least_room, 0) and errand.parked.gap(curve).min() > HAIR:
            return _on_floor(curve, even, ground)
    return None


def _pairs(guide: Floats, clock: Floats, errand: Errand) -> _Pairs:
    others = join([errand.parked, errand.passing])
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


def _relax(guide: Floats, along: Floats, errand: Errand, ground: Ground, pairs: _Pairs, firmness: float) -> Floats:
    """Fit a cubic spline to the guide. `firmness` raises the costs that are really bounds above those of grace."""
    total, step = along[-1], along[1]
    spans = max(round(total / KNOT), 2)
    knots = np.pad(np.linspace(0, total, spans + 1), 3, "edge")
    spline = BSpline(knots, np.eye(spans + 3), 3)
    value, slope, bend = (spline(along, order) for order in range(3))
    flat = guide[:, :2]

    # The quadratic costs, as trace(C' H C) - 2 trace(C' pull) over the control points C.
    near = length(guide[:, None] - np.reshape(errand.via, (-1, 3))).min(1, initial=np.inf)
    tether = (TETHER * firmness * (1 + VIA * ease(near, VIA_REACH, 0.0)))[:, None]
    hessian = step * (BENDING * bend.T @ bend + TAUTNESS * slope.T @ slope + value.T @ (tether * value))
    pull = step * value.T @ (tether * flat)
    for end, stop, way in ((0, errand.start, flat[7] - flat[0]), (-1, errand.goal, flat[-1] - flat[-8])):
        turn = abs(wrap(stop.heading - np.arctan2(way[1], way[0])))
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

    def curve_of(moves: Floats) -> Floats:
        return np.column_stack([base + lever @ moves.reshape(-1, 2), guide[:, 2]])

    def cost(moves: Floats) -> tuple[float, Floats]:
        curve = curve_of(moves)
        room, uphill = ground.room(curve)
        scenery, push = _shortfall(room, wanted_room, (COMFORT, ELBOW_ROOM), (SAFE_ROOM, SCRAPING * firmness))
        gradient = push[:, None] * uphill
        away = curve[pairs.samples, :2] - pairs.centres
        gap = length(away) - pairs.reach
        people, push = _shortfall(gap, wanted_gap, (PERSONAL_SPACE, CROWDING), (SAFE_GAP, BUMPING * firmness))
        np.add.at(gradient, pairs.samples, (pairs.weights * push)[:, None] * unit(away))
        total_cost = moves @ moves + step * (scenery.sum() + pairs.weights @ people)
        return total_cost, 2 * moves + step * (lever.T @ gradient).ravel()

    on_guide = np.linalg.lstsq(lever, flat - base, rcond=None)[0].ravel()
    return curve_of(minimize(cost, on_guide, jac=True, method="L-BFGS-B", options={"maxfun": 80, "ftol": 1e-4}).x)


def _shortfall(have: Floats, most_wanted: Floats, *levels: tuple[float, float]) -> tuple[Floats, Floats]:
    """The weighted squares of what is lacking to each (level, weight), and their derivative."""
    wanted, weights = np.array(levels).T
    lack = np.maximum(np.minimum(wanted, most_wanted[:, None]) - have[:, None], 0)
    return lack**2 @ weights, -2 * lack @ weights


def _on_floor(curve: Floats, along: Floats, ground: Ground) -> Floats:
    height = gaussian_filter1d(ground.nearest(curve)[1], 0.12 / SAMPLE, mode="nearest")
    reach = min(0.3, along[-1])
    height += (curve[0, 2] - height[0]) * ease(along, reach, 0)
    height += (curve[-1, 2] - height[-1]) * ease(along[-1] - along, reach, 0)
    return np.column_stack([curve[:, :2], height])
