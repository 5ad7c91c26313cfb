"""The support controller: somebody who is toppling puts a hand on a wall or a table that is within reach."""

from dataclasses import dataclass

import numpy as np

from ...body.ik import ARMS, Limb
from ...body.limbs import frame, palm_on
from ...body.skeleton import JOINT
from ...core.numeric import UP, Floats, bearing, direction, length, unit
from ..dynamics import TICK, Dynamics
from ..simulation import Reactor
from ..solver import Contact, Task, Wish, spring

TOPPLING = 0.1  # metres that the capture point has strayed
FALL_SECONDS = 0.3  # metres that it strays for each m/s
LEAN = 0.27, 0.45  # metres beyond an arm's length that a toppling shoulder will come, level and straight down
NEAREST = 0.2  # metres from the shoulder, within which the body meets it first
BEARINGS, DIPS = (0.0, -0.4, 0.4), (0.15, 0.95, 0.82, 0.7)  # radians of the looks for it, aside and down
LOWEST_TABLE = 0.6  # metres
PALM = 0.035  # metres from a wrist to what the hand lies on
REACHING, HOLDING, GIVING_UP = 0.26, 0.55, 0.8  # seconds
ON_WALL, ON_TABLE = 0.38, 0.25  # metres that a fit person's hand adds to the soles
RESTING_LEAN = 0.1  # metres
BACK_ON_FEET = 0.025  # metres inside the soles
STOOP = 0.55  # radians towards a table
TOUCHING = 0.03  # metres
REACH_WEIGHT, HOLD_WEIGHT, TURN_WEIGHT = 6.0, 400.0, 0.1


@dataclass
class _Hand:
    arm: Limb
    place: Floats  # of the wrist
    normal: Floats
    orientation: Floats
    touched: float | None = None  # seconds


class Support:
    def __init__(self, reactor: Reactor) -> None:
        self._reactor, self._field = reactor, reactor.setting.scenery
        self._hands: list[_Hand] = []
        self._began, self._way = -np.inf, np.zeros(3)
        self.touches: list[tuple[int, float, float]] = []  # a wrist, and the seconds between which it bore weight

    def busy(self, time: float) -> bool:
        return bool(self._hands)

    def wishes(self, state: Dynamics, time: float) -> list[Wish]:
        balance, script = self._reactor.balance, self._reactor.script
        rested = time > self._began + 3 * GIVING_UP and not script.walk_ahead(time)
        escape = balance.escape + balance.intent.pending * FALL_SECONDS
        if not self._hands and rested and length(escape) > TOPPLING and not balance.intent.hurried:
            self._way = unit(np.append(escape, 0))
            self._hands = [hand for side in (0, 1) if (hand := self._look(state, side))]
            self._began = time if self._hands else self._began
        if not self._hands:
            return []
        wishes = [wish for hand in self._hands for wish in self._reach(state, hand, time)]
        touched = [hand.touched for hand in self._hands if hand.touched is not None]
        table = self._hands[0].normal[2] > 0.5
        support = min(state.strength, 1) * (ON_TABLE if table else ON_WALL)
        resting = time < min(touched, default=time) + HOLDING
        done = time > self._began + GIVING_UP
        if touched:
            done = not resting and (balance.outside < -BACK_ON_FEET or time > min(touched) + 3 * HOLDING)
        stretched = any(self._beyond_reach(state, hand) for hand in self._hands if hand.touched is not None)
        if done or stretched:
            self.touches += [(hand.arm.end, hand.touched, time) for hand in self._hands if hand.touched is not None]
            self._hands, support, resting = [], 0.0, False
        intent = balance.intent
        self._reactor.posture.bend = STOOP * np.cross(UP, self._way) * (table and resting)
        intent.propped, intent.bearing = support, support * bool(touched)
        intent.lean = self._way[:2] * resting * (RESTING_LEAN if touched else 2 * RESTING_LEAN)
        return wishes

    def _beyond_reach(self, state: Dynamics, hand: _Hand) -> bool:
        span = length(hand.place - state.position(hand.arm.root))
        return bool(span > 1.01 * hand.arm.length(state.body.rest) + TOUCHING)

    def _look(self, state: Dynamics, side: int) -> _Hand | None:
        """Nobody reaches across the chest, or behind the back."""
        arm, chest = ARMS[side], JOINT["spine3"]
        shoulder, ahead = state.position(arm.root), -state.orientation(chest)[:, 1]
        if (shoulder - state.position(chest)) @ self._way < -0.1 or ahead @ self._way < -0.5:
            return None
        heading = bearing(self._way)
        rays = np.array(
            [np.cos(dip) * direction(heading + turn) - np.sin(dip) * UP for dip in DIPS for turn in BEARINGS]
        )
        reaches = arm.length(state.body.rest) + np.interp(-rays[:, 2:], (0, 1), LEAN)
        ranges = self._field.cast(shoulder, shoulder + reaches * rays)
        ground = min(foot.place[2] for foot in self._reactor.balance.feet)
        for ray, metres in zip(rays, ranges, strict=True):
            if not NEAREST < metres < np.inf:
                continue
            short = shoulder + (metres - 0.06) * ray
            surface = self._field.nearest(short, 0.1)[1]
            normal = unit(short - surface)
            table = normal[2] > 0.9 and surface[2] > ground + LOWEST_TABLE
            if (table or normal @ self._way < -0.6) and self._is_broad(surface, normal):
                fingers = frame(normal, self._way if table else UP)[:, 1]
                return _Hand(arm, surface + PALM * normal, normal, palm_on(side, fingers, normal))
        return None

    def _is_broad(self, surface: Floats, normal: Floats) -> bool:
        """Whether there is surface all round, as a lamp's stem or a leaf would not have."""
        axes = frame(normal, np.eye(3)[np.abs(normal).argmin()]).T[1:]
        around = surface + 0.04 * np.concatenate([axes, -axes])
        return bool(np.isfinite(self._field.cast(around + 0.02 * normal, around - 0.02 * normal)).all())

    def _reach(self, state: Dynamics, hand: _Hand, time: float) -> list[Wish]:
        wrist, turn = state.point(hand.arm.end, np.zeros(3)), state.turn(hand.arm.end)
        off = wrist.value - hand.place
        if hand.touched is None and abs(off @ hand.normal) < TOUCHING / 2 and length(off) < 3 * TOUCHING:
            hand.touched = time
            hand.place = wrist.value - hand.normal * (off @ hand.normal)
        wishes: list[Wish] = [Task(turn, spring(turn, hand.orientation, 14), TURN_WEIGHT)]
        if hand.touched is not None:
            contact = Contact(wrist, hand.normal, self._reactor.setting.friction)
            return [*wishes, Task(wrist, spring(wrist, hand.place, 25), HOLD_WEIGHT), contact]
        shoulder = state.position(hand.arm.root)
        span = 0.95 * ARMS[0].length(state.body.rest)
        aim = shoulder + (hand.place - shoulder) * min(1, span / float(length(hand.place - shoulder)))
        left = max(self._began + REACHING - time, 6 * TICK)
        return [*wishes, Task(wrist, 6 * (aim - wrist.value) / left**2 - 4 * wrist.velocity / left, REACH_WEIGHT)]
