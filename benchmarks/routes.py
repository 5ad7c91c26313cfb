"""How much routes between fixed places differ from seed to seed, and how far out of their way they go."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise

import numpy as np

from mammos_blender.body.skeleton import Body
from mammos_blender.cast.types import Cast
from mammos_blender.core.numeric import Floats, length
from mammos_blender.core.seeds import Seeds
from mammos_blender.plan.routes.pacing import distances_along
from mammos_blender.plan.types import Anchor, Plan, PlanOptions
from mammos_blender.scene.types import Site

from .stages import scheduled

SHORTEST = 2.0  # metres; a shorter walk has only one route
POINTS = 60


@dataclass(frozen=True)
class Variety:
    spread: float  # metres between two seeds' routes at equal shares of the way, as a mean over walks and pairs
    detour: float  # a route's length over that of the shortest of its seeds, as a mean
    worst_detour: float


def routes(plan: Plan) -> Floats:
    """(walks, POINTS, 3), evenly spaced, so that neither pace nor waiting counts as a difference."""
    found = []
    for itinerary in plan.itineraries:
        for before, after in pairwise(itinerary.visits):
            track = itinerary.position[before.leave : after.arrive + 1]
            along = distances_along(track)
            found.append([np.interp(np.linspace(0, along[-1], POINTS), along, axis) for axis in track.T])
    return np.reshape(found, (-1, 3, POINTS)).swapaxes(1, 2)


def route_variety(
    scene: Site,
    cast: Cast,
    bodies: Sequence[Body],
    anchors: Sequence[Sequence[Anchor]],
    options: PlanOptions,
    seeds: int = 6,
) -> Variety:
    """Schedule the same anchors with several seeds. The cast must hold a walk of at least SHORTEST metres."""
    plans = [scheduled(scene, cast, bodies, anchors, replace(options, seeds=Seeds(seed))) for seed in range(seeds)]
    walked = np.stack([routes(plan) for plan in plans])
    metres = length(np.diff(walked, axis=2)).sum(-1)
    long = metres.min(0) >= SHORTEST
    detours = metres[:, long] / metres[:, long].min(0)
    spread = np.mean([length(one - other) for one, other in combinations(walked[:, long], 2)])
    return Variety(float(spread), float(detours.mean()), float(detours.max()))
