"""What touches the ground and the seat, and when: the plan that the completion network fills in."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..numeric import FPS, Bools, Floats, ease, runs

ROOT_SMOOTHING = 0.22  # seconds; enough to take the rhythm of the steps out
SEAT_HORIZON = 1.2  # seconds either side of the halfway point of sitting down or standing up


@dataclass(frozen=True, eq=False)
class Footprints:
    """One foot's places in order. The first is planted before frame zero and the last is never lifted."""

    position: Floats  # (S, 3) on the ground under the ankle of the flat foot
    heading: Floats  # (S,) unwrapped
    plant: Floats  # (S,) frames, fractional
    lift: Floats  # (S,)


@dataclass(frozen=True, eq=False)
class Strides:
    """Both feet in every frame, left then right, gliding flat from print to print."""

    position: Floats  # (T, 2, 3)
    heading: Floats  # (T, 2)
    swing: Floats  # (T, 2) 0 on the ground, and rising from 0 to 1 through each swing
    since_plant: Floats  # (T, 2) seconds; in a swing, minus the time until the next plant
    until_lift: Floats  # (T, 2) seconds; in a swing, minus the time since the lift

    @property
    def freedom(self) -> Floats:
        """(T, 2) how far each foot may stray from its glide: 0 on the ground, 1 in mid-swing."""
        return ease(self.swing, 0, 0.35) * ease(self.swing, 1, 0.6)

    def root(self) -> tuple[Floats, Floats]:
        """The smooth ground position (T, 3) and heading (T,) that the feet move about."""
        both = np.column_stack([self.position.mean(1), self.heading.mean(1)])
        smooth = gaussian_filter1d(both, ROOT_SMOOTHING * FPS, axis=0, mode="nearest")
        return smooth[:, :3], smooth[:, 3]


def _glide(prints: Footprints, count: int, late: float) -> tuple[Floats, ...]:
    now = np.arange(count)
    last = np.searchsorted(prints.plant, now, "right") - 1
    coming = np.minimum(last + 1, len(prints.plant) - 1)
    lift, plant = prints.lift[last] + late, prints.plant[coming]
    airborne = now > lift
    swing = np.zeros(count)
    swing[airborne] = (now - lift)[airborne] / (plant - lift)[airborne]
    places = np.column_stack([prints.position, prints.heading])
    place = places[last] + ease(swing)[:, None] * (places[coming] - places[last])
    since_plant = now - np.where(airborne, plant, prints.plant[last])
    return place[:, :3], place[:, 3], swing, since_plant / FPS, (lift - now) / FPS


def strides_of(feet: tuple[Footprints, Footprints], count: int, late: float = 0.0) -> Strides:
    """The first `count` frames, with every foot lifted `late` frames after its time."""
    left, right = (_glide(prints, count, late) for prints in feet)
    return Strides(*(np.stack(both, 1) for both in zip(left, right, strict=True)))


@dataclass(frozen=True, eq=False)
class Sitting:
    depth: Floats  # (T,) -1 standing, 0 halfway down or up, 1 seated; linear in time
    hips: Floats  # (T, 3) where the hips rest on the nearest seat in time


def sitting_depth(low: Bools) -> Floats:
    """`Sitting.depth` from the frames in which the hips are nearer their seated height than their standing one."""
    now, depth = np.arange(len(low)), np.full(len(low), -1.0)
    for start, end in runs(low):
        inside = np.minimum(now - start if start else np.inf, end - now if end < len(low) else np.inf)
        depth = np.maximum(depth, np.clip(inside / (SEAT_HORIZON * FPS), -1, 1))
    return depth
