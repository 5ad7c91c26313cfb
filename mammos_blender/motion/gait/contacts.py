"""What touches the ground and the seat, and when: the plan that the completion network fills in."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d

from ...core.numeric import FPS, Bools, Floats, ease, length, runs

ROOT_SMOOTHING = 0.22  # seconds; enough to take the rhythm of the steps out
HIP_SMOOTHING = 0.17  # seconds; on stairs the hips still rise and fall a tread at a time
SLOPE_SAG, RISING_SAG = (
    0.75,
    0.7,
)  # of the way from the middle of the feet to the lower one; all of it, going downstairs
HEEL_RISE, HEEL_FALL = 0.36, 0.22  # seconds before leaving a tread, and after landing on one
SEAT_HORIZON = 1.2  # seconds either side of the halfway point of sitting down or standing up


@dataclass(frozen=True, eq=False)
class StairSwing:
    """A foot's way over one riser or two, at even times from its lift to its plant."""

    position: Floats  # (K, 3) as in Footprints
    pitch: Floats  # (K,) radians, toes down


@dataclass(frozen=True, eq=False)
class GroundProfile:
    """The ground under one foot's prints and between them."""

    tilt: Floats  # (S, 3) a rotation vector, from level to the ground under each
    hump: Floats  # (S,) metres by which it rises over the straight way to the next print: a threshold, a ramp's crest
    swings: Mapping[int, StairSwing]  # over stairs, by the print that each leaves
    bow: Floats  # (S, 3) by which the foot swings aside, halfway to the next print


@dataclass(frozen=True, eq=False)
class Footprints:
    """One foot's places in order. The first is planted before frame zero and the last is never lifted."""

    position: Floats  # (S, 3) on the ground under the ankle of the flat foot
    heading: Floats  # (S,) unwrapped
    plant: Floats  # (S,) frames, fractional
    lift: Floats  # (S,)
    relief: GroundProfile | None = None  # None on level ground


@dataclass(frozen=True, eq=False)
class Strides:
    """Both feet in every frame, left then right, gliding flat from print to print."""

    position: Floats  # (T, 2, 3)
    heading: Floats  # (T, 2)
    swing: Floats  # (T, 2) 0 on the ground, and rising from 0 to 1 through each swing
    since_plant: Floats  # (T, 2) seconds; in a swing, minus the time until the next plant
    until_lift: Floats  # (T, 2) seconds; in a swing, minus the time since the lift
    tilt: Floats  # (T, 2, 3) as in GroundProfile
    climbing: Floats  # (T, 2) 1 in a swing over stairs, and 0 away from them
    detour: Floats  # (T, 2, 3) from the glide to such a swing, over a hump or round a leg
    pitch: Floats  # (T, 2) through such a swing, and in rolling on to the treads and off them

    @property
    def freedom(self) -> Floats:
        """(T, 2) how far each foot may stray from its glide: 0 on the ground, 1 in mid-swing."""
        return ease(self.swing, 0, 0.35) * ease(self.swing, 1, 0.6)

    def root(self) -> tuple[Floats, Floats]:
        """The smooth ground position (T, 3) and heading (T,) that the feet move about."""
        both = np.column_stack([self.position.mean(1), self.heading.mean(1)])
        smooth = gaussian_filter1d(both, ROOT_SMOOTHING * FPS, axis=0, mode="nearest")
        return smooth[:, :3], smooth[:, 3]

    def sag(self) -> Floats:
        """(T,) metres by which the hips are lower than the root would have them, since the lower foot must reach."""
        heights = self.position[..., 2]
        root = self.root()[0][:, 2]
        on_stairs = self.climbing.max(1) * (1 - (1 - RISING_SAG) * ease(np.gradient(root) * FPS, 0, 0.25))
        share = np.maximum(on_stairs, SLOPE_SAG * ease(length(self.tilt).max(1), 0, 0.03))
        carried = heights.mean(1) + share * (heights.min(1) - heights.mean(1))
        return root - gaussian_filter1d(carried, HIP_SMOOTHING * FPS, mode="nearest")


def _over_stairs(prints: Footprints, relief: GroundProfile, glide: Floats) -> tuple[Floats, Floats, Floats]:
    """One foot's `climbing`, `detour` and `pitch`."""
    now, climbing, pitch = np.arange(len(glide)), np.zeros(len(glide)), np.zeros(len(glide))
    detour = np.zeros_like(glide)
    for index, swing in relief.swings.items():
        lift, plant = prints.lift[index], prints.plant[index + 1]
        before, after = (lift - now) / FPS, (now - plant) / FPS
        airborne = (before < 0) & (after < 0)
        way = CubicSpline(np.linspace(lift, plant, len(swing.pitch)), np.column_stack([swing.position, swing.pitch]))
        flight = way(now[airborne])
        detour[airborne] = flight[:, :3] - glide[airborne]
        pitch[airborne] += flight[:, 3]
        pitch += swing.pitch[0] * (before >= 0) * np.maximum(1 - before / HEEL_RISE, 0) ** 2
        pitch += swing.pitch[-1] * (after >= 0) * ease(after, HEEL_FALL, 0)
        climbing += ease(before, 0.45, 0.25) * ease(after, 0.45, 0.25)
    return np.minimum(climbing, 1), detour, pitch


def bow_share(swing: Floats) -> Floats:
    return np.sin(np.pi * swing) ** 3


def _glide(prints: Footprints, count: int, late: float) -> tuple[Floats, ...]:
    now = np.arange(count)
    last = np.searchsorted(prints.plant, now, "right") - 1
    coming = np.minimum(last + 1, len(prints.plant) - 1)
    lift, plant = prints.lift[last] + late, prints.plant[coming]
    airborne = now > lift
    swing = np.zeros(count)
    swing[airborne] = (now - lift)[airborne] / (plant - lift)[airborne]
    nothing = np.zeros_like(prints.position)
    relief = prints.relief or GroundProfile(nothing, nothing[:, 2], {}, nothing)
    places = np.column_stack([prints.position, prints.heading, relief.tilt])
    place = places[last] + ease(swing)[:, None] * (places[coming] - places[last])
    since_plant = now - np.where(airborne, plant, prints.plant[last])
    timing = swing, since_plant / FPS, (lift - now) / FPS
    climbing, detour, pitch = _over_stairs(prints, relief, place[:, :3])
    detour[:, 2] += relief.hump[last] * ease(swing, 0, 0.3) * ease(swing, 1, 0.7)
    detour += relief.bow[last] * bow_share(swing)[:, None]
    return place[:, :3], place[:, 3], *timing, place[:, 4:], climbing, detour, pitch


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
