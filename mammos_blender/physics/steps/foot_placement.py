"""Where to put the next foot, so that the body can still be stopped or kept walking.

The body is taken for a mass on a massless leg. Its capture point, `centre + velocity / rate`, runs away from the
centre of pressure exponentially. It stays in bounds only if it equals the mean of all centres of pressure to come,
each weighted by `exp(-rate * time)`. That is one linear equation in the places of the next steps.
"""

from dataclasses import dataclass

import daqp
import numpy as np

from ...core.numeric import Floats, direction, length

SIDE = (1.0, -1.0)  # left, right
ARCH = 0.05  # metres from the ankle forward to the middle of the sole
SOLE = (0.07, 0.025)  # metres along and across, that the pressure may leave the middle by
ROLL, FULL_STRIDE = 0.11, 1.2  # metres each way from the middle, when the other foot swings that far
EARLY = 0.3  # of that, towards the heel: the weighted mean of a whole stance
STRIDE = (-0.62, 0.88)  # metres from one foot to the other, ahead
WIDEST, NARROWEST, CROSSED = 0.76, 0.12, -0.12  # and aside; feet cross only when one is well ahead
WELL_AHEAD = 0.3  # metres
CROSS_AHEAD, CROSS_OVER = (0.22, 0.45), -0.32  # metres, of a step across the front of the other foot
BEYOND = 0.05  # metres outside the sole that trunk and arms make up for; any more and the trunk topples
# For straying with the next step, straying with later ones, and changing a stride. To get somewhere fast, the next
# step has to be free to push off from the wrong side.
CALM_COSTS, URGENT_COSTS = (0.25, 0.25, 1.0), (0.02, 1.5, 0.1)
SOLE_COST, SHIFT_COST, FALL_COST = 30.0, 0.01, 200.0
_NONE = 1e20


@dataclass(frozen=True, eq=False)
class Outlook:
    """One guess at the timing of the steps to come. Times are seconds from now."""

    side: int  # of the foot that moves next
    places: Floats  # (N + 2, 4) that foot, the other one, and where the N steps would land if nothing were amiss
    across: bool  # whether the first step goes across the front of the other foot
    urgent: bool  # whether the places have to be reached soon
    size: float  # of the legs, against those for which STRIDE and WIDEST hold
    lift: float  # zero once the foot is in the air
    stood: float  # for which the other foot has been down
    switches: Floats  # (N,) when the weight passes to each step
    reach: tuple[Floats, Floats]  # the middle (2,) and the half sides (2,) of a box in which the first step can land
    fences: Floats  # (F, 3) rows (x, y, c), for steps that keep x * X + y * Y <= c


@dataclass(frozen=True, eq=False)
class Footing:
    cost: float
    place: Floats  # (4,) of the next step
    pressure: Floats  # (2,) where the centre of pressure should be now; outside the sole if the steps will not do


def _axes(heading: float) -> Floats:
    return np.array([[np.cos(heading), np.sin(heading)], [-np.sin(heading), np.cos(heading)]])


def find_footing(capture: Floats, rate: float, outlook: Outlook) -> Footing | None:
    """The unknowns: the share of weight on the foot about to lift, the pressure's place in the sole, a slack, and
    each step's offset."""
    places, count = outlook.places, len(outlook.switches)
    middles = places[:, :2] + ARCH * direction(places[:, 3])[:, :2]
    decay = np.exp(-rate * np.concatenate([[0, outlook.lift], outlook.switches]))
    weights = np.append(-np.diff(decay), decay[-1] / 2)  # both feet, the standing foot, then each step
    weights[-2] += decay[-1] / 2
    own, now = _axes(places[:2, 3].mean()), 1 - decay[2]
    equation = np.column_stack(
        [weights[0] * (middles[0] - middles[1]), now * own.T, np.eye(2), np.kron(weights[2:], np.eye(2))]
    )
    # A walker's pressure rolls from heel to toe, and the early part of each stance counts for more.
    roll = ROLL * np.clip(own[0] @ (places[2, :2] - places[0, :2]) / FULL_STRIDE, 0, 1) * own[0]
    whole, left = outlook.stood + outlook.switches[0], outlook.switches[0]
    phase = outlook.stood / whole
    coming = phase + (1 / rate - left * decay[2] / now) / whole
    remainder = capture - now * (middles[1] + (2 * coming - 1) * roll) - weights[2:] @ (middles[2:] - EARLY * roll)

    offsets = np.eye(2 * count, 5 + 2 * count, 5)
    strides = offsets - np.vstack([np.zeros((2, offsets.shape[1])), offsets[:-2]])
    rows, lower, upper = [equation], [remainder], [remainder]
    for step in range(count):
        sign = SIDE[(outlook.side + step) % 2]
        axes = _axes(places[step + 1 : step + 3, 3].mean()) * [[1], [sign]]
        usual = axes @ (places[step + 2, :2] - places[step + 1, :2])
        least = CROSSED if abs(usual[0]) > WELL_AHEAD else min(NARROWEST, usual[1])
        ahead = (STRIDE[0], -WELL_AHEAD) if usual[0] < -WELL_AHEAD else STRIDE
        if outlook.across and not step:
            ahead, least = CROSS_AHEAD, CROSS_OVER
        rows.append(axes @ strides[2 * step : 2 * step + 2])
        lower.append(np.array([ahead[0] * outlook.size, least]) - usual)
        upper.append(np.array([ahead[1], WIDEST]) * outlook.size - usual)
    centre, radius = outlook.reach
    rows += [offsets[:2], outlook.fences[:, :2] @ offsets[:2]]
    lower += [centre - radius - places[2, :2], np.full(len(outlook.fences), -_NONE)]
    to_fences = np.maximum(outlook.fences[:, 2] - outlook.fences[:, :2] @ places[2, :2], 0)
    upper += [centre + radius - places[2, :2], to_fences]

    stray, later, swerve = URGENT_COSTS if outlook.urgent else CALM_COSTS
    cost = np.diag([SHIFT_COST, SOLE_COST, SOLE_COST, FALL_COST, FALL_COST] + [stray] * 2 + [later] * (2 * count - 2))
    cost += swerve * strides.T @ strides
    linear = np.zeros(len(cost))
    linear[0] = -SHIFT_COST * 0.4
    bounds = np.array([1, *SOLE])
    senses = np.zeros(3 + sum(map(len, rows)), np.intc)
    senses[3:5] = 5
    highest, lowest = np.concatenate([bounds, *upper]), np.concatenate([bounds * [0, -1, -1], *lower])
    answer, value, flag, _ = daqp.solve(cost, linear, np.vstack(rows), highest, lowest, senses)
    if flag < 1:
        return None
    shift = answer[0] * (middles[0] - middles[1]) if outlook.lift > 0 else 0
    lack = answer[3:5] / max(now, 0.3)
    beyond = lack * BEYOND / max(float(length(lack)), BEYOND)
    pressure = middles[1] + (2 * phase - 1) * roll + shift + answer[1:3] @ own + beyond
    return Footing(float(value), places[2] + np.pad(answer[5:7], (0, 2)), pressure)
