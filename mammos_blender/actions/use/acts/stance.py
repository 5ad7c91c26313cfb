"""Where one body stands to use a thing."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.distance import cdist

from ....body.ik import ARMS
from ....body.kinematics import Pose
from ....body.skeleton import JOINT, Body
from ....cast.action_table import Posture
from ....contact.still_body import SOLE_GIVE, carried_by, depth_in
from ....core.numeric import UP, Floats, arctan2, bearing, length, unit
from ....plan.poses.standing import standing_anchor
from ....plan.types import Anchor
from ....scene.floor.walkable import walkable
from ....scene.types import Site
from ..behaviors.rigid import level
from .types import Act

Attempt = Callable[[Anchor], Act | None]

STAYING_PUT = {Posture.STANDING: 0.5, Posture.SEATED: 1.1}  # the effort up to which nobody moves to use a thing
FARTHEST = 1.15  # metres in plan from the feet to the target
HEIGHTS = (-0.25, 2.4)  # metres of a target above the floor that is stood on
# In arms' lengths: a target's height above the shoulders, and how far from it one then likes to stand.
BEST_DISTANCE = ((-2.2, -1.3, -0.4, 0.3, 0.7, 1.1), (0.9, 0.9, 1.1, 1.08, 0.8, 0.45))
KEEP_OFF = 0.3  # metres from the body's middle to anything that will move
TRIED = 30  # spots at the most
COMPARED = 2  # of those that work
APART = 0.09  # metres between the spots tried
UNDER = (0.07, 0.14)  # metres beyond the floor that anybody can walk on
ARM_SIDE = 0.1  # metres to the side of the nose that a target is kept


@dataclass(frozen=True, eq=False)
class Approach:
    """What an act asks of the place where it is done."""

    target: Floats  # (3,)
    side: int | None  # the hand that goes there; None for both, or for the eyes
    stands: Floats  # (S, 3) where the behaviour would have its user, if anywhere
    keep_off: Floats = field(default_factory=lambda: np.zeros((0, 3)))  # (K, 3)
    further: float = 0.0  # metres that a tool adds to the arm
    clearance: float = KEEP_OFF
    insistence: float = 1.0  # the cost of a metre from the nearest of `stands`


def find_stance(
    site: Site,
    body: Body,
    upright: Pose,
    approach: Approach,
    attempt: Attempt,
    coming: Floats | None,
    region: int | None,
) -> tuple[Anchor, Act] | None:
    """The spot of least effort. `upright` stands at the origin, and `attempt` gives None where it cannot be done."""
    spots, costs = candidates(site, body, approach, coming, region)
    give = np.where(carried_by(body, "ankle", "foot"), SOLE_GIVE, -0.01)
    tried: list[Floats] = []
    found: list[tuple[float, Anchor, Act]] = []
    for index in np.argsort(costs):
        if len(tried) == TRIED or len(found) == COMPARED:
            break
        if tried and length(np.array(tried) - spots[index]).min() < APART * (1 + len(tried) / 20):
            continue
        tried.append(spot := spots[index])
        way = level(approach.target - spot)
        aside = 0 if approach.side is None else (2 * approach.side - 1) * arctan2(ARM_SIDE, length(way))
        anchor = standing_anchor(site.field, body, upright, spot, float(bearing(way) + aside))
        if depth_in(site.field, body, anchor.pose, give=give) <= 0 and (act := attempt(anchor)):
            found.append((costs[index] + 0.5 * act.effort, anchor, act))
    return min(found, key=lambda each: each[0])[1:] if found else None


def candidates(
    site: Site, body: Body, approach: Approach, coming: Floats | None, region: int | None
) -> tuple[Floats, Floats]:
    """Spots (N, 3) that see the target, and a guess at what each costs."""
    floor, target = site.floor, approach.target
    offsets = target - floor.positions
    near = (length(offsets[:, :2]) < FARTHEST + approach.further) & (floor.clearance > 0.2)
    near &= (offsets[:, 2] > HEIGHTS[0]) & (offsets[:, 2] < HEIGHTS[1])
    near &= walkable(floor) if region is None else floor.region == region
    spots, room = floor.positions[near].astype(float), floor.clearance[near]
    shoulder = body.rest[JOINT["left_shoulder"], 2]
    overhead = target[2] - spots[:, 2] > body.rest[JOINT["head"], 2] + 0.15  # a short person may step under a shelf
    nearer = [spots[overhead] + step * unit(level(target - spots[overhead])) for step in UNDER]
    spots, room = np.concatenate([spots, *nearer]), np.concatenate([room, *[0 * room[overhead]] * len(UNDER)])
    eyes = spots + np.clip(target[2] - spots[:, 2:] + 0.35, 0.7, shoulder) * UP
    seen = np.isinf(site.field.cast(eyes, target + 0.16 * unit(eyes - target)))
    seen &= cdist(spots[:, :2], approach.keep_off[:, :2]).min(1, initial=np.inf) >= approach.clearance
    spots, room = spots[seen], room[seen]

    arm = ARMS[0].length(body.rest)
    best = arm * np.interp((target[2] - spots[:, 2] - shoulder) / arm, *BEST_DISTANCE)
    costs = 3 * np.abs(length(level(target - spots)) - best - approach.further) + 2 * np.maximum(0.3 - room, 0)
    if len(approach.stands):
        ways, wanted = unit(level(spots - target)), unit(level(approach.stands - target))
        costs += 1.2 * cdist(ways, wanted).min(1)
        costs += approach.insistence * np.minimum(cdist(spots[:, :2], approach.stands[:, :2]).min(1), 0.5)
    if coming is not None:
        costs += 0.35 * length(spots - coming)
    return spots, costs
