"""The holds of a ladder or a wall, and an order of moves that takes four limbs to the top one."""

import heapq
from dataclasses import dataclass

import numpy as np

from ..body.skeleton import JOINT, Body
from ..core.numeric import UP, Floats, unit
from ..scene.types import Geometry

OFF = -1  # in place of a hold: a foot on the floor, or a free hand
RUNG = 0.25  # metres; a longer hold has room for two limbs
LARGEST = 0.25  # metres of height; a taller part is a rail or the wall, and no hold
APART = 0.11, 0.17  # metres from the middle of a rung to a foot, and to a hand
# The rest are in shares of the shoulders' height.
STEP, REACH = 0.46, 0.52  # that a foot and a hand rise in one move
EASY_RISE = 0.28, 0.36
STRETCH, CROUCH, EASY = 1.27, 0.58, 1.0  # from a foot up to a hand: the most, the least, and the most comfortable
SPLIT, ASIDE = 0.45, 0.55  # between the feet or the hands in height, and between any two limbs across
MOST_TRIED = 20_000

Stance = tuple[int, int, int, int]  # the holds of the left and right foot, then of the hands


@dataclass(frozen=True, eq=False)
class Wall:
    """Holds from the lowest up."""

    tops: Floats  # (N, 3) the middle of each one's upper side
    widths: Floats  # (N,) metres
    normal: Floats  # (3,) level, towards the climber

    @property
    def left(self) -> Floats:
        return np.cross(self.normal, UP)

    def place(self, limb: int, hold: int) -> Floats:
        aside = min(APART[limb // 2], self.widths[hold] / 2 - 0.05) * (self.widths[hold] > RUNG)
        return self.tops[hold] + (1 - 2 * (limb % 2)) * aside * self.left


def wall_of(geometry: Geometry, root: int) -> Wall | None:
    """From an object's children. The normal may yet point to either side."""
    parts = [geometry.corners(geometry.owned_by([thing])).reshape(-1, 3) for thing in geometry.family(root)]
    holds = [part for part in parts if len(part) and np.ptp(part[:, 2]) < LARGEST]
    if len(holds) < 2:
        return None
    normal = np.append(np.linalg.eigh(np.cov(np.concatenate(holds)[:, :2].T))[1][:, 0], 0)
    axes = np.array([np.cross(normal, UP), normal, UP])
    low, high = (np.array([pick(hold @ axes.T, 0) for hold in holds]) for pick in (np.min, np.max))
    order = high[:, 2].argsort(kind="stable")
    tops = np.column_stack([(low + high)[:, :2] / 2, high[:, 2]]) @ axes
    return Wall(tops[order], (high - low)[order, 0], unit(normal))


def find_route(wall: Wall, body: Body, spot: Floats) -> tuple[list[Stance], bool]:
    """Stances that differ by one limb each, from standing at the spot; and whether they reach the top hold."""
    size, count = body.rest[JOINT["left_shoulder"], 2], len(wall.tops)
    places = np.array([[wall.place(limb, hold) for hold in range(count)] + [spot] for limb in range(4)]) - spot
    across, up = places @ wall.left / size, places[..., 2] / size

    def strain(stance: Stance) -> float:
        feet = up[[0, 1], stance[:2]]
        hands = np.array([up[limb, stance[limb]] for limb in (2, 3) if stance[limb] != OFF])
        sides = across[range(4), stance]
        shared = any(stance.count(hold) > 1 and wall.widths[hold] <= RUNG for hold in stance if hold != OFF)
        crossed = sides[0] < sides[1] - 0.02 or (OFF not in stance[2:] and sides[2] < sides[3] - 0.02)
        if shared or crossed or np.ptp(sides) > ASIDE or max(np.ptp(feet), np.ptp(hands)) > SPLIT:
            return np.inf
        if hands.max() - feet.min() > STRETCH or hands.min() - feet.max() < CROUCH:
            return np.inf
        return 12 * (hands.mean() - feet.mean() - EASY) ** 2 + 4 * (np.ptp(feet) ** 2 + np.ptp(hands) ** 2)

    start: Stance = (OFF, OFF, OFF, OFF)
    queue, parents, best = [(0.0, 0.0, start, start)], dict[Stance, Stance](), start
    while queue and len(parents) < MOST_TRIED and count - 1 not in best[2:]:
        _, cost, stance, parent = heapq.heappop(queue)
        if stance in parents:
            continue
        parents[stance], best = parent, max(best, stance, key=lambda each: max(each[2:]))
        for limb in [stance.index(OFF, 2)] if OFF in stance[2:] else range(4):
            rise = up[limb, :count] - up[limb, stance[limb]]
            most = np.inf if limb > 1 and stance[limb] == OFF else (STEP, REACH)[limb // 2]
            for hold in np.flatnonzero((rise > 0.02) & (rise < most)).tolist():
                moved: Stance = (*stance[:limb], hold, *stance[limb + 1 :])  # type: ignore[assignment]
                stretch = (rise[hold] / EASY_RISE[limb // 2]) ** 4 * (most < np.inf)
                if moved not in parents and (total := cost + 1 + stretch + strain(moved)) < np.inf:
                    left = 4 * up[2, count - 1] - up[range(4), moved].sum()
                    heapq.heappush(queue, (total + 7 * left, total, moved, stance))
    route = [best]
    while route[-1] != start:
        route.append(parents[route[-1]])
    return route[::-1], count - 1 in best[2:]
