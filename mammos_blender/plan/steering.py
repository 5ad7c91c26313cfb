"""The Neural Mapper's part in the search: a cost on every edge for straying from the way a person would head."""

import numpy as np

from ..nets.mapper import LATENT, SIGHT, conditions, mapper, probes
from ..numeric import Floats, Ints, ease, length
from .search import Errand
from .walkways import Walkways

WEIGHT = 0.8  # added to the cost of a metre in a direction that the network rules out
SHARPNESS = 5.0  # how fast a direction's score falls away from the network's own
DETOUR = 1.15  # times the cheapest route's cost; the network is not asked about places that need more
BOLDEST = 1.8  # standard deviations of the code, beyond which routes look aimless


def steering_costs(ways: Walkways, errand: Errand, costs: Floats, rng: np.random.Generator) -> Floats:
    """(E,) to add to `costs`: the paper's 1 - m(p, q) for each metre, with one code drawn for the whole walk."""
    start, goal = ways.gateway(errand.start.spot), ways.gateway(errand.goal.spot)
    remaining, onward = ways.towards(goal, costs)
    asked = np.flatnonzero(np.isfinite(remaining))
    asked = asked[(remaining + ways.towards(start, costs)[0])[asked] <= DETOUR * remaining[start] + 0.5]
    places, aims = ways.points[asked], ways.points[_ahead(ways, onward, asked)]
    around = probes(places[:, :2], aims[:, :2])
    heights = np.broadcast_to(places[:, None, 2:], (*around.shape[:2], 1))
    seen = conditions(ways.ground.nearest(np.concatenate([around, heights], -1))[0], places[:, :2], aims[:, :2])
    veers = mapper().veers(seen, np.clip(rng.standard_normal(LATENT), -BOLDEST, BOLDEST))

    wished = np.full(len(ways.points), np.nan)
    wished[asked] = _bearing(aims - places) + veers * ease(length(aims - places), 0.3, 1.0)
    edges = np.flatnonzero(~np.isnan(wished[ways.tails]))
    tails, heads = ways.tails[edges], ways.heads[edges]
    score = np.zeros(len(costs))
    score[edges] = np.exp(SHARPNESS * (np.cos(_bearing(ways.points[heads] - ways.points[tails]) - wished[tails]) - 1))
    return WEIGHT * ways.lengths * (1 - score)


def _bearing(vectors: Floats) -> Floats:
    return np.arctan2(vectors[:, 1], vectors[:, 0])


def _ahead(ways: Walkways, onward: Ints, nodes: Ints) -> Ints:
    """The node that each makes for: as far along its cheapest route as the network was trained to look."""
    onward = np.where(onward < 0, np.arange(len(onward)), onward)
    hops = length(ways.points[onward] - ways.points)
    gone = np.zeros(len(nodes))
    while (going := (gone < SIGHT) & (hops[nodes] > 0)).any():
        gone, nodes = gone + hops[nodes], np.where(going, onward[nodes], nodes)
    return nodes
