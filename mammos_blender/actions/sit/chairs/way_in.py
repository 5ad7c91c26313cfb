"""How far to pull a chair out, where to stand to do it, and how to step round it: a search in plan, for any body."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from ....core.numeric import Bools, Floats, Ints, bearing, ease, length
from ....plan.places.candidates import OFF_CELL
from ....scene.floor.walkable import nearest_cell
from ....scene.types import Seat, Site
from .handholds import back_grip
from .height_plan import Layers, layers_of
from .level_frames import point_of, shifted, within
from .parts import Chair
from .types import NoRoom, Table

SURROUNDINGS = 1.7  # metres each way from a chair
FELT = 0.26  # metres from a chair beyond which it makes no difference to a stander
ANKLES_AHEAD = 0.17  # metres from the seat's edge to where one stands to sit down
# Choices for the chair. Lengths are in metres and angles in radians; sideways is towards the side one comes from.
PULLS, SHIFTS, SWINGS = np.arange(0.12, 0.9, 0.055), (0.0, -0.1), (0.0, 0.3, 0.6, 0.9)
TAKING_HOLD = (0.32, 0.16, 0.0), (0.23, 0.32), (0.5, 1.0)  # for the person: behind the grip, aside, turned inwards
FOLLOWING = (0.0, 0.2, 0.4), (0.0, 0.18), (0.0, 0.6)  # and as the chair comes: back, inwards, turning on
# For the middle of the way: how far from the chair's front corner, in which direction, and facing how far outwards.
ROUND_BY, ROUND_AT, SIDLING = (0.16, 0.22, 0.3), (0.45, 1.0, 1.5), (-0.7, -0.3, 0.1, 0.6)
SHOULDER = 0.18  # metres to the side
REACHES = (0.3, 0.58)  # metres, level, from shoulder to grip: easy, and the most
SIDEWAYS = (0.7, 1.8), (1.0, 2.2)  # bearings of the grip, and how much further it then feels
ROOMY, TIGHT = 0.08, -0.005  # metres of air round the stander
TABLE_ROOM = 0.21  # metres from the ankles to the table, for the knees to bend in
BATCH = 16  # ways round the chair that are searched at once
NEIGHBOUR = 1.05  # metres within which another seat makes its side the second choice


@dataclass(frozen=True, eq=False)
class WayIn:
    side: int  # 1 from the chair's left, -1 from its right
    out: Floats  # the chair's stand when pulled out
    start: Floats  # the person's on taking hold
    curve: Floats  # (3, 4) theirs on letting go, halfway round the chair, and in front of it


def through(curve: Floats, share: Floats) -> Floats:
    """(..., K, 4) along the parabola through three stands (..., 3, 4)."""
    return np.stack([(1 - share) * (1 - 2 * share), 4 * share * (1 - share), share * (2 * share - 1)], -1) @ curve


def drawn_out(home: Floats, out: Floats, share: Floats) -> Floats:
    """(..., K, 4) a chair on its way out. It turns late, once it is clear of the table."""
    return home + (out - home)[..., None, :] * share[:, None] ** np.array([1, 1, 1, 2])


class Surroundings:
    """One movable chair, and all else near it."""

    def __init__(self, site: Site, seat: Seat, home: Floats, table: Table, chair: Chair, others: Floats) -> None:
        """`others` are the triangles of everything else, within `home`."""
        self.site, self.seat, self.home, self.table, self.chair = site, seat, home, table, chair
        self.fixed: Layers = layers_of(others, SURROUNDINGS, floored=True)
        self.own: Layers = layers_of(within(home, chair.corners), np.abs(chair.points[:, :2]).max() + FELT)
        self.square = np.append(home[:3], table.edge[3] if chair.turns else home[3])  # at home, facing the table
        self.half_width = float(np.abs(chair.points[:, 1]).max())

    def lets_pass(self, way: Floats) -> Bools:
        return self.fixed.lets_pass(self.home, self.own, way)

    def room(self, chair: Floats, standers: Floats) -> Floats:
        return np.minimum(self.fixed.room(self.home, standers), self.own.room(chair, standers))

    def way_in(self, region: int) -> WayIn:
        """The least trouble: a short pull, an easy reach, and air round the legs. Raises NoRoom."""
        choices = [self._choices(side, region) for side in (1, -1)]
        cost, side, out, start, end = map(np.concatenate, zip(*choices, strict=True))
        best, least, order = None, np.inf, np.argsort(cost, kind="stable")
        for first in range(0, len(order), BATCH):
            if not len(rows := (rows := order[first : first + BATCH])[cost[rows] < least]):
                break
            more, curves = self._round_chair(side[rows], out[rows], end[rows])
            if (total := cost[rows] + more).min() < least:
                row = rows[total.argmin()]
                best, least = WayIn(int(side[row]), out[row], start[row], curves[total.argmin()]), total.min()
        if best is None:
            if not any(len(self._outs(side)[0]) for side in (1, -1)):
                raise NoRoom("something stands too close behind it")
            raise NoRoom("there is too little room beside it to step in")
        return best

    def _front(self, out: Floats) -> Floats:
        return shifted(out, self.seat.depth / 2 + ANKLES_AHEAD)

    def _outs(self, side: int) -> tuple[Floats, Floats]:
        """The stands (N, 4) to which the chair can go that leave room to stand in front of it, and their costs."""
        pull, shift, swing = np.array(list(product(PULLS, SHIFTS, SWINGS if self.chair.turns else [0.0]))).T
        outs = shifted(self.square, -pull, side * shift, side * swing)
        front = self._front(outs)
        gap = -within(self.table.edge, front[:, :3])[:, 0]
        modest = (gap < TABLE_ROOM + 0.3) | (pull == PULLS[0])
        good = (self.fixed.room(self.home, front) > 0.02) & (gap > TABLE_ROOM) & modest
        good[good] = self.lets_pass(drawn_out(self.home, outs[good], np.linspace(0, 1.03, 12)))[:, -1]
        return outs[good], (4 * pull - 3 * shift + swing + 2 * swing**2)[good]

    def _choices(self, side: int, region: int) -> tuple[Floats, Ints, Floats, Floats, Floats]:
        """For each way out, the best three places to pull from: cost, side, the chair's end, the person's two."""
        outs, costs = self._outs(side)
        grip = back_grip(self.chair.points, side)
        behind, beside, facing, retreat, closing, turn = np.array(list(product(*TAKING_HOLD, *FOLLOWING))).T
        foot, aside = shifted(self.home, grip[0], 0, self.square[3] - self.home[3]), side * (self.half_width + beside)
        starts = shifted(foot, -behind, aside, -side * facing)
        ends = shifted(foot, -behind - retreat, aside - side * closing, -side * (facing + turn))
        cells, off = nearest_cell(self.site.floor, starts[:, :3], self.site.floor.region == region)
        starts[:, 2] = ends[:, 2] = self.site.floor.positions[cells, 2]

        share = np.linspace(0, 1, 4)
        chairs = drawn_out(self.home, outs, share)  # (outs, moments, 4)
        standers = starts[:, None] + share[:, None] * (ends - starts)[:, None]
        hand = within(standers, point_of(chairs, grip)[:, None])
        reach = length(hand[..., :2] + (0, side * SHOULDER))
        reach = (reach * np.interp(np.abs(bearing(hand)), *SIDEWAYS)).max(-1)
        tried = np.nonzero((reach < REACHES[1]) & (off < OFF_CELL) & (np.abs(starts[:, 2] - self.home[2]) < 0.03))
        room = np.zeros_like(reach)
        room[tried] = self.room(chairs[tried[0]], standers[tried[1]]).min(-1, initial=1.0)
        stepping = 0.3 * (retreat + closing + turn > 0) + 0.8 * (retreat + closing) + 0.3 * (facing + turn)
        cost = costs[:, None] + 1.5 * ease(room, ROOMY, 0) + 2 * ease(reach, *REACHES) + stepping
        cost = np.where(room > 0.01, cost + self._side_cost(side), np.inf)
        out, row = np.repeat(np.arange(len(outs)), 3), np.argsort(cost, 1)[:, :3].ravel()
        return cost[out, row], np.full(len(out), side), outs[out], starts[row], ends[row]

    def _side_cost(self, side: int) -> float:
        """Along a row everybody comes from their left, so that no two need the same gap."""
        others = np.array([seat.edge for seat in self.site.seats if seat is not self.seat]).reshape(-1, 3)
        ahead, aside, up = (within(self.square, others) - within(self.square, self.seat.edge)).T
        beside = (np.abs(ahead) < 0.35) & (np.abs(up) < 0.3) & (side * aside > 0.3) & (side * aside < NEIGHBOUR)
        return float(beside.any()) * (2.0 if side > 0 else 3.0)

    def _round_chair(self, side: Ints, out: Floats, start: Floats) -> tuple[Floats, Floats]:
        """For each of N choices, the cost (N,) of the best way from `start` to before the chair, and its curve."""
        radius, angle, sidling = np.array(list(product(ROUND_BY, ROUND_AT, SIDLING))).T
        ahead, aside = self.seat.depth / 2 + radius * np.cos(angle), self.half_width + radius * np.sin(angle)
        side, out, start = side[:, None], out[:, None], start[:, None]
        middles = shifted(out, ahead - 0.03, side * (aside - 0.03), side * sidling)
        curves = np.stack(np.broadcast_arrays(start, middles, self._front(out)), -2)
        ways = through(curves, np.linspace(0, 1, 14))
        room, steps = self.room(out[:, None], ways[..., 1:-2, :]).min(-1), np.diff(ways, axis=-2)
        cost = 3 * ease(room, ROOMY, TIGHT) + (3 * length(steps[..., :2]) + 1.0 * np.abs(steps[..., 3])).sum(-1)
        cost = np.where(room < TIGHT, np.inf, cost - 1.5)  # no way is shorter than that
        return np.maximum(cost.min(1), 0.0), curves[np.arange(len(cost)), cost.argmin(1)]
