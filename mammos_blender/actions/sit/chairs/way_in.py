"""How to pull a chair out, where to stand to do it, and how to step round it: a search in plan, for any body."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from ....core.numeric import Bools, Floats, Ints, bearing, ease, length
from ....core.remembering import remembered
from ....plan.places.candidates import OFF_CELL
from ....scene.floor.walkable import nearest_cell
from ....scene.types import Seat, Site
from .handholds import back_grip
from .height_plan import SINKING, Layers, layers_of
from .level_frames import point_of, shifted, within
from .parts import Chair
from .types import EARLY, EDGING, NoRoom, Table

SURROUNDINGS = 1.7  # metres each way from a chair
FELT = 0.26  # metres from a chair beyond which it makes no difference to a stander
ANKLES_AHEAD = 0.17  # metres from the seat's edge to where one stands to sit down
SHOULDER = 0.18  # metres to the side
EASY_REACH = 0.3  # metres, level, from shoulder to grip
SIDEWAYS = (0.7, 1.8), (1.0, 2.2)  # bearings of the grip, and how much further it then feels
ROOMY, TIGHT = 0.08, -0.005  # metres of air round the stander
NUDGE = 0.15  # metres by which a place to take hold from is moved on to walkable floor
OUTS = 48  # the cheapest places for the chair, which are looked at further
BATCH = 16  # ways round the chair that are searched at once
NEIGHBOUR = 1.05  # metres within which another seat makes its side the second choice
ABOVE_BASE = 0.2  # metres; the star under an office chair is wider than its seat

Choices = tuple[Sequence[float], ...]


@dataclass(frozen=True, eq=False)
class Manner:
    """One way of getting at a chair. Metres and radians; sideways is towards the side that one comes from."""

    chair: Choices  # back, sideways, and turned
    taking_hold: Choices  # for the person: behind the grip, beside the seat, and turned inwards
    following: Choices  # and as the chair comes: back, inwards, and turning on
    rounding: Choices  # halfway: how far from the chair's front corner, in which direction, and facing how far outwards
    reach: float  # the longest
    early: int  # as in Approach


DRAWING = Manner(
    (np.arange(0.12, 0.9, 0.055).tolist(), (0.0, -0.1), (0.0, 0.3, 0.6, 0.9)),
    ((0.32, 0.16, 0.0), (0.23, 0.32), (0.5, 1.0)),
    ((0.0, 0.2, 0.4), (0.0, 0.18), (0.0, 0.6)),
    ((0.16, 0.22, 0.3), (0.45, 1.0, 1.5), (-0.7, -0.3, 0.1, 0.6)),
    reach=0.58,
    early=EARLY,
)
# With no room behind it or beside it, the seat is turned towards whoever comes, and they swivel back on it.
TURNING = Manner(
    (np.arange(0.0, 0.7, 0.04).tolist(), (0.12, 0.0, -0.12, -0.24), (0.8, 1.1, 1.35, 1.6, 1.85, 2.1)),
    ((0.5, 0.3, 0.15, 0.0, -0.12), (0.05, 0.22, 0.32, 0.45), (0.2, 0.8)),
    ((-0.12, 0.0, 0.25), (-0.08, 0.0, 0.12), (0.0,)),
    ((0.18, 0.26, 0.34), (-0.3, 0.3, 0.8, 1.3), (-1.4, -0.9, -0.4)),
    reach=0.72,
    early=EDGING,
)


@dataclass(frozen=True, eq=False)
class WayIn:
    side: int  # 1 from the chair's left, -1 from its right
    out: Floats  # the chair's stand when pulled out
    start: Floats  # the person's on taking hold
    curve: Floats  # (3, 4) theirs on letting go, halfway round the chair, and in front of it
    early: int


def through(curve: Floats, share: Floats) -> Floats:
    """(..., K, 4) along the parabola through three stands (..., 3, 4)."""
    return np.stack([(1 - share) * (1 - 2 * share), 4 * share * (1 - share), share * (2 * share - 1)], -1) @ curve


def drawn_out(home: Floats, out: Floats, share: Floats) -> Floats:
    """(..., K, 4) a chair on its way out. It turns late, once it is clear of the table."""
    return home + (out - home)[..., None, :] * share[:, None] ** np.array([1, 1, 1, 2])


def trouble(ways: Floats, room: Floats) -> Floats:
    """(...,) of stepping along the stands (..., K, 4) with so much air at the tightest; infinite with too little."""
    steps = np.diff(ways, axis=-2)
    cost = 3 * ease(room, ROOMY, TIGHT) + (3 * length(steps[..., :2]) + np.abs(steps[..., 3])).sum(-1)
    return np.where(room < TIGHT, np.inf, cost)


class Surroundings:
    """One movable chair, and all else near it."""

    def __init__(self, site: Site, seat: Seat, home: Floats, table: Table | None, chair: Chair, others: Floats) -> None:
        """`others` are the triangles of everything else, within `home`."""
        self.site, self.seat, self.home, self.table, self.chair = site, seat, home, table, chair
        self.fixed: Layers = layers_of(others, SURROUNDINGS, floored=True)
        self.own: Layers = layers_of(within(home, chair.corners), length(chair.points[:, :2]).max() + FELT)
        self.square = np.append(home[:3], table.edge[3] if table and chair.turns else home[3])  # facing the table
        self.half_width = float(np.abs(chair.points[chair.points[:, 2] > ABOVE_BASE, 1]).max())

    def lets_pass(self, way: Floats) -> Bools:
        return self.fixed.lets_pass(self.home, self.own, way)

    def room(self, chair: Floats, standers: Floats) -> Floats:
        return np.minimum(self.fixed.room(self.home, standers), self.own.room(chair, standers))

    def ways_in(self, region: int, sides: tuple[int, ...]) -> Iterator[WayIn]:
        """The least trouble first: a short pull, an easy reach, and air round the legs."""
        for manner in (DRAWING, TURNING) if self.chair.turns else (DRAWING,):
            found = [each for side in sides if (each := self._best(manner, side, region))]
            yield from (way for _, way in sorted(found, key=lambda each: each[0]))

    def no_way(self, region: int) -> NoRoom:
        if not any(len(self._outs(DRAWING, side)[0]) for side in (1, -1)):
            return NoRoom("something stands too close behind it", "Leave 0.8 m of floor behind it")
        if any(self._best(DRAWING, side, region) for side in (1, -1)):
            return NoRoom("the knees find no room under the table", "Clear 0.4 m under the table, or move it away")
        return NoRoom("there is too little room beside it to step in", "Leave 0.6 m of floor on one side of it")

    @remembered
    def _best(self, manner: Manner, side: int, region: int) -> tuple[float, WayIn] | None:
        cost, out, start, end = self._choices(manner, side, region)
        best, least, order = None, np.inf, np.argsort(cost, kind="stable")
        for first in range(0, len(order), BATCH):
            if not len(rows := (rows := order[first : first + BATCH])[cost[rows] < least]):
                break
            more, curves = self._round_chair(manner, side, out[rows], end[rows])
            if (total := cost[rows] + more).min() < least:
                row, least = rows[total.argmin()], total.min()
                best = float(least), WayIn(side, out[row], start[row], curves[total.argmin()], manner.early)
        return best

    def _front(self, out: Floats) -> Floats:
        return shifted(out, self.seat.depth / 2 + ANKLES_AHEAD)

    def _outs(self, manner: Manner, side: int) -> tuple[Floats, Floats]:
        """The stands (N, 4) to which the chair can go that leave room to sit down on it, and their costs."""
        pull, shift, swing = np.array(list(product(*manner.chair))).T
        outs = shifted(self.square, -pull, side * shift, side * swing)
        front, costs = self._front(outs), 4 * pull + 3 * np.abs(shift) + swing + 2 * np.minimum(swing, 1) ** 2
        good = (self.fixed.room(self.home, front) > 0.02) & (self.fixed.room(self.home, front, SINKING) > 0)
        good &= self.chair.turns | (swing == 0)
        good[good] = self.lets_pass(drawn_out(self.home, outs[good], np.linspace(0, 1.03, 12)))[:, -1]
        cheapest: Ints = np.flatnonzero(good)[np.argsort(costs[good], kind="stable")[:OUTS]]
        return outs[cheapest], costs[cheapest]

    def _choices(self, manner: Manner, side: int, region: int) -> tuple[Floats, Floats, Floats, Floats]:
        """For each way out, the best three places to pull from: cost, the chair's end, and the person's two."""
        outs, costs = self._outs(manner, side)
        grip = back_grip(self.chair.points, side)
        choices = np.array(list(product(*manner.taking_hold, *manner.following)))
        behind, beside, facing, retreat, closing, turn = choices.T
        foot, aside = shifted(self.home, grip[0], 0, self.square[3] - self.home[3]), side * (self.half_width + beside)
        starts = shifted(foot, -behind, aside, -side * facing)
        ends = shifted(foot, -behind - retreat, aside - side * closing, -side * (facing + turn))
        cells, off = nearest_cell(self.site.floor, starts[:, :3], self.site.floor.region == region)
        on_floor = np.where(off[:, None] < OFF_CELL, (0, 0, 1), 1) * (self.site.floor.positions[cells] - starts[:, :3])
        starts[:, :3], ends[:, :3] = starts[:, :3] + on_floor, ends[:, :3] + on_floor

        share = np.linspace(0, 1, 4)
        standers = starts[:, None] + share[:, None] * (ends - starts)[:, None]
        hand = within(standers, point_of(drawn_out(self.home, outs, share), grip)[:, None])
        reach = length(hand[..., :2] + (0, side * SHOULDER))
        reach = (reach * np.interp(np.abs(bearing(hand)), *SIDEWAYS)).max(-1)
        tried = np.nonzero((reach < manner.reach) & (off < NUDGE) & (np.abs(starts[:, 2] - self.home[2]) < 0.03))
        room = np.zeros_like(reach)
        share = np.linspace(0, 1, 4 + 3 * self.chair.swivels)  # the arms of its star pass quickly
        standers = starts[:, None] + share[:, None] * (ends - starts)[:, None]
        chairs = drawn_out(self.home, outs, share)
        room[tried] = self.room(chairs[tried[0]], standers[tried[1]]).min(-1, initial=1.0)
        stepping = 0.3 * choices[:, 3:].any(1) + 0.8 * (np.abs(retreat) + closing) + 0.3 * (facing + turn)
        cost = (
            costs[:, None]
            + (1.5 + 3 * self.chair.swivels) * ease(room, ROOMY, 0)
            + 2 * ease(reach, EASY_REACH, manner.reach)
            + stepping
        )
        cost = np.where(room > 0.0, cost + self._side_cost(side), np.inf)
        out, row = np.repeat(np.arange(len(outs)), 3), np.argsort(cost, 1)[:, :3].ravel()
        return cost[out, row], outs[out], starts[row], ends[row]

    def _side_cost(self, side: int) -> float:
        """Along a row everybody comes from their left, so that no two need the same gap."""
        others = np.array([seat.edge for seat in self.site.seats if seat is not self.seat]).reshape(-1, 3)
        ahead, aside, up = (within(self.square, others) - within(self.square, self.seat.edge)).T
        beside = (np.abs(ahead) < 0.35) & (np.abs(up) < 0.3) & (side * aside > 0.3) & (side * aside < NEIGHBOUR)
        return float(beside.any()) * (2.0 if side > 0 else 3.0)

    def _round_chair(self, manner: Manner, side: int, out: Floats, start: Floats) -> tuple[Floats, Floats]:
        """For each of N choices, the cost (N,) of the best way from `start` to before the chair, and its curve."""
        radius, angle, sidling = np.array(list(product(*manner.rounding))).T
        ahead, aside = self.seat.depth / 2 + radius * np.cos(angle), self.half_width + radius * np.sin(angle)
        out, start = out[:, None], start[:, None]
        middles = shifted(out, ahead - 0.03, side * (aside - 0.03), side * sidling)
        middles = np.concatenate([middles, shifted((start + self._front(out)) / 2, 0.04, side * 0.04)], 1)
        curves = np.stack(np.broadcast_arrays(start, middles, self._front(out)), -2)
        ways = through(curves, np.linspace(0, 1, 14))
        cost = trouble(ways, self.room(out[:, None], ways[..., 1:-2, :]).min(-1))
        return np.maximum(cost.min(1) - 1.5, 0.0), curves[np.arange(len(cost)), cost.argmin(1)]  # none is shorter
