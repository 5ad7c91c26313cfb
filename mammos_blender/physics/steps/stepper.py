"""Deciding whether to step, with which foot and when: to catch a fall, to walk on, or to go back to one's place."""

from dataclasses import dataclass, field, replace

import numpy as np

from ...body.ik import LEGS
from ...core.numeric import Floats, direction, length
from ..dynamics import TICK, Dynamics
from ..planned_motion import PlannedMotion
from .feet import Foot, Swing
from .foot_placement import Footing, Outlook, find_footing

STEPS_AHEAD = 4
CALM_STEP, CALM_SWING = 0.58, 0.42  # seconds
CALM_SHIFT = 0.3  # seconds of moving the weight before a step
QUICK_STANCE = 0.03  # seconds on both feet between hurried steps
HURRY_COST = 0.1  # for each second gained, against the square metres of `foot_placement`
UNTROUBLED = 0.025  # a cost under which no other timing is tried
COMMITTED = 0.09  # seconds before landing after which a step is not moved
CALM_STRIDE = 0.84  # of the longest
USUAL_LEG = 0.84  # metres
EDGE = 0.012  # metres inside the soles at which the capture point calls for a step
STEADY = 0.06  # metres from the capture point to its resting place
PAUSE = 0.35  # seconds on both feet before stepping back
AT_HOME, HASTY = 0.025, 0.15  # metres from its place within which a foot is left alone; and in a hurry
IN_STRIDE = 0.13  # metres from its usual place within which a step is no stumble
CROSSING = 0.08  # metres of sideways escape beyond which a step across is considered
SNAP = 0.07  # metres from its planned print within which a calm step lands exactly on it
REGAINED = 0.12, 0.07  # metres and seconds of the plan that each step of a walk can make good
AROUND = direction(np.linspace(0, 2 * np.pi, 24, endpoint=False))[:, :2]


@dataclass(frozen=True)
class Reflexes:
    """How a fit person hurries a step."""

    swing: float  # seconds at least
    push: float  # m/s² of the foot at most
    crosses: bool  # whether one foot may step across the other


# The gentlest first. Near the limit, a stumble that ends in a fall with one often ends well with another.
REFLEXES = (Reflexes(0.25, 62, False), Reflexes(0.22, 80, True), Reflexes(0.2, 100, False), Reflexes(0.27, 70, True))


@dataclass
class Intent:
    """What other controllers ask of the balance. They may change it at any time."""

    shift: Floats = field(default_factory=lambda: np.zeros(2))  # metres from the planned footprints
    lean: Floats = field(default_factory=lambda: np.zeros(2))  # metres from the usual place over the feet
    crouch: float = 0.0  # metres
    hurried: bool = False
    propped: float = 0.0  # metres that a hand's support is expected to add to the soles
    bearing: float = 0.0  # and that it does add
    carried: Floats = field(default_factory=lambda: np.zeros(2))  # m/s² of the ground, as it is felt
    pending: Floats = field(default_factory=lambda: np.zeros(2))  # m/s that a push under way has still to add
    fences: Floats = field(default_factory=lambda: np.zeros((0, 3)))  # as in Outlook


class Stepper:
    def __init__(self, script: PlannedMotion, state: Dynamics, reflexes: Reflexes) -> None:
        self.script, self.intent = script, Intent()
        self.feet = Foot(0, script), Foot(1, script)
        self.steps = 0  # that the plan did not have
        self.escape = np.zeros(2)  # of the capture point from where it should be
        self.outside = 0.0  # metres by which it is beyond the soles
        self._quick, self._crosses = reflexes.swing / min(state.strength, 1.2) ** 0.3, reflexes.crosses
        self._briskness, self._size = (
            reflexes.push * min(state.strength, 1.2),
            LEGS[0].length(state.body.rest) / USUAL_LEG,
        )
        self._landed, self._last, self._returning = -np.inf, 0, False
        self.astray, self._in_stride = np.zeros(2), False  # metres by which a walk now runs beside the planned one
        self._beside = self.astray  # the same by the last step, which counts once a dodge is over
        self._swing: Swing | None = None
        self._pressure: Floats | None = None
        side, lift, plant = script.next_step(script.start)
        if lift < script.start + CALM_SHIFT:
            self._swing = Swing(side, lift, plant, script.foothold(side, plant).place)

    def on_plan(self, time: float) -> bool:
        """Whether both feet are down, and either on their prints or in the planned stride."""
        if self.intent.shift.any() or not all(foot.planted for foot in self.feet):
            return False
        if self.script.walk_ahead(time):
            return self._in_stride
        return max(self._stray(0, time), self._stray(1, time)) < AT_HOME

    def strayed(self, time: float) -> Floats:
        """(2, 4) from each foot's planned print to its last one."""
        return np.array([foot.place - self.script.home(foot.side, time) for foot in self.feet])

    def _resting_place(self, time: float) -> Floats:
        return self.script.centre_of_mass(time)[:2] + self.strayed(time).mean(0)[:2] + self.intent.lean

    def _land(self, time: float) -> None:
        assert self._swing
        foot = self.feet[self._swing.side]
        foot.place = np.array([*foot.flat[:2], *self._swing.place[2:]])
        planned = self.script.foothold(foot.side, time)
        astray = (foot.place - planned.place)[:2]
        late = np.inf if planned.plant is None else planned.plant - time
        self._in_stride = bool(length(astray - self.astray - self.intent.shift) < IN_STRIDE) and abs(late) < 0.12
        self.steps += not self._in_stride
        # With enough of the walk left to come back in, it is better to walk on from here than to lunge for the plan.
        spare = len(self.script.walk_ahead(time + 0.3)) - 1
        if length(astray) < spare * REGAINED[0] and abs(self.script.lead + late) < spare * REGAINED[1]:
            self._beside, self.script.lead = astray, self.script.lead + late
        else:
            self._beside, self._in_stride = np.zeros(2), self._in_stride and bool(length(astray) < AT_HOME)
        self._returning = self._goes_home(self._swing)
        self._landed, self._last, self._swing = time, foot.side, None

    def _decide(self, capture: Floats, rate: float, time: float) -> None:
        """Keep the step under way or hurry it; or begin one, if the body is falling or has somewhere to be."""
        swing = self._swing
        calm = swing and self._weigh(swing, False, capture, rate, time)
        if swing and calm and calm.cost < UNTROUBLED * (1 + 3 * self._goes_home(swing)) and not self.intent.hurried:
            options = [swing]
        elif swing and time >= swing.lift - TICK / 2:
            options = [swing, *self._quicker(swing, time)]
        elif swing:
            options = [swing, *self._catches(time)]
        else:
            options = self._calm_steps(capture, time)
            if (options and not self._goes_home(options[0])) or self.outside > self.intent.propped - EDGE:
                options += self._catches(time)
        alarmed = self.intent.hurried or len(options) > 1
        patience = -HURRY_COST if self.intent.hurried else HURRY_COST
        found = [
            (footing.cost + patience * (time - option.plant + 0.3 * quick), option, quick, footing)
            for option in options
            for quick in (False, True)[: 2 if alarmed else 1]
            if (footing := self._weigh(option, quick, capture, rate, time))
        ]
        if not found:
            return
        _, option, quick, footing = min(found, key=lambda each: each[0])
        usual = self._usual(option.side, option.plant)
        self.escape = (footing.place - usual)[:2] / 2
        if swing is None or option.plant - time > COMMITTED:
            near = length((footing.place - usual)[:2]) < SNAP * (2 if self._goes_home(option) else 1)
            option = replace(option, place=usual if near else footing.place)
        self._swing, self._pressure = option, footing.pressure
        if option.place is not footing.place and (landed := self._weigh(option, quick, capture, rate, time, True)):
            self._pressure = landed.pressure

    def _goes_home(self, swing: Swing) -> bool:
        """Whether it is a calm step of somebody who is meant to stand."""
        calm = swing.plant - swing.lift > CALM_SWING - 0.01 and not self.intent.hurried
        return calm and self.script.foothold(swing.side, swing.plant).plant is None

    def _excess(self, capture: Floats) -> float:
        """Metres by which a point lies outside the soles and the floor between them."""
        outline = np.concatenate([foot.outline() for foot in self.feet])[:, :2]
        return float((AROUND @ capture - (AROUND @ outline.T).max(1)).max())

    def _usual(self, side: int, landing: float) -> Floats:
        return self.script.foothold(side, landing).place + np.pad(self.intent.shift + self.astray, (0, 2))

    def _timed(self, side: int, after: float, pause: float) -> Swing:
        """A calm step after a landing, which comes nearer to the plan's timing if the plan has one."""
        planned = self.script.foothold(side, after + CALM_STEP)
        if planned.plant is None or planned.lift is None:
            return Swing(side, after + pause, after + pause + CALM_SWING, self._usual(side, after + CALM_STEP))
        swing = planned.plant - planned.lift
        plant = float(np.clip(planned.plant, after + 0.85 * swing + 0.06, after + 1.15 * swing + pause))
        lift = max(plant - max(swing, 0.8 * (plant - after) - pause + 0.1), after + 0.06)
        return Swing(side, lift, plant, self._usual(side, after + CALM_STEP))

    def _calm_steps(self, capture: Floats, time: float) -> list[Swing]:
        side, lift, plant = self.script.next_step(time + 0.15)
        if lift < time + CALM_SHIFT:
            if time - self._landed < CALM_SHIFT:
                return [self._timed(1 - self._last, time, 0.16)]
            return [Swing(side, max(lift, time + 0.1), max(plant, time + 0.45), self._usual(side, plant))]
        strays = [side for side in (0, 1) if self._stray(side, time) > (HASTY if self.intent.hurried else AT_HOME)]
        steady = bool(time - self._landed > PAUSE and length(capture - self._resting_place(time)) < STEADY)
        steady |= self._returning and self.outside < -EDGE
        if not (self.intent.hurried or (steady and not self.intent.propped)):
            return []
        if not self.intent.hurried:
            strays = sorted(strays, key=lambda side: -self._stray(side, time))[:1]
        return [self._timed(side, time, CALM_SHIFT) for side in strays]

    def _stray(self, side: int, time: float) -> float:
        return float(length((self.feet[side].place - self._usual(side, time))[:2]))

    def _catches(self, time: float) -> list[Swing]:
        lift = max(time, self._landed + QUICK_STANCE)
        times = np.linspace(self._quick, CALM_SWING - 0.03, 3)
        places = [self._usual(side, lift + CALM_SWING) for side in (0, 1)]
        steps = [Swing(side, lift, lift + each, places[side]) for side in (0, 1) for each in times]
        sideways = self.escape @ direction(self.feet[0].place[3] + np.pi / 2)[:2]
        far_side = [step for step in steps if step.side == (sideways > 0) and step.plant > lift + times[0]]
        return steps + [replace(step, across=True) for step in far_side if self._crosses and abs(sideways) > CROSSING]

    def _quicker(self, swing: Swing, time: float) -> list[Swing]:
        soonest = max(swing.lift + self._quick, time + 0.16)
        plants = soonest, (soonest + swing.plant) / 2
        return [replace(swing, plant=plant) for plant in plants if plant < swing.plant - 0.03]

    def _weigh(
        self, swing: Swing, quick: bool, capture: Floats, rate: float, time: float, fixed: bool = False
    ) -> Footing | None:
        """`quick` hurries the step after this one too. A `fixed` step lands where it says."""
        foot = self.feet[swing.side]
        places = [foot.place, self.feet[1 - swing.side].place, self._usual(swing.side, swing.plant)]
        plants = [swing.plant]
        for step in range(1, STEPS_AHEAD):
            later = self._timed((swing.side + step) % 2, plants[-1], 0.16)
            places.append(later.place)
            far = np.sqrt(6 * length((places[-1] - places[1])[:2]) / self._briskness)
            hurried = plants[-1] + QUICK_STANCE + max(self._quick, far)
            plants.append(hurried if quick and step == 1 else later.plant)
        stances = np.full(STEPS_AHEAD, 0.06)
        stances[0] = QUICK_STANCE / 2 if quick else stances[0]
        if self._goes_home(swing) and not quick:  # one then pauses on both feet
            plants = [plant + CALM_SHIFT * bool(step) for step, plant in enumerate(plants)]
            stances[0] = CALM_SHIFT / 2
        if fixed or swing.plant - time <= COMMITTED:
            reach, fences = (swing.place[:2], np.full(2, 1e-4)), self.intent.fences[:0]
        else:
            reach, fences = foot.reach(swing.plant - max(time, swing.lift), self._briskness), self.intent.fences
            if swing is self._swing:  # what it is already aiming for stays within reach
                reach = reach[0], np.maximum(reach[1], np.abs(swing.place[:2] - reach[0]) + 1e-4)
        lift, switches = max(swing.lift - time, 0), np.array(plants) + stances - time
        stood = float(np.clip(time - self._landed, 0, CALM_STEP - (swing.plant - time) + 0.1).clip(0))
        size = self._size * (1 if quick or swing.plant - swing.lift < CALM_SWING - 0.05 else CALM_STRIDE)
        urgent = self.intent.hurried and bool(self.script.walk_ahead(time))
        outlook = Outlook(
            swing.side, np.array(places), swing.across, urgent, size, lift, stood, switches, reach, fences
        )
        return find_footing(capture, rate, outlook) if (reach[1] > 0).all() else None
