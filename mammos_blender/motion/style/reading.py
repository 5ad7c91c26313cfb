"""What any motion does with its legs, read from its joints alone: it may come from a rig that we did not animate."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import minimum_filter1d
from scipy.signal import find_peaks

from ...body.ik import LEGS
from ...body.kinematics import Joints, Pose, forward
from ...body.rotations import facing, heading_of
from ...body.skeleton import BODY_JOINTS, JOINT, pair
from ...core.numeric import FPS, UP, Floats, Ints, ease, frames, length
from ..curves import smooth

TRACK_SECONDS = 0.4  # blurs the steps out of the path and the heading
USUAL_STEP = 0.55  # seconds; taken for a motion that has no steps
LEAST_STEP = 0.12  # leg lengths by which the feet must change places
LONGEST_STEP = frames(1.6)  # a longer wait between landings ends a walk
STEPPING = (0.07, 0.22)  # leg lengths a second at which the feet pass each other
LOW_HIPS = (0.68, 0.9)  # leg lengths above the ankles: seated, and standing
RECLINED = np.cos(np.radians([62, 42]))  # the trunk from upright: lying, and not
SWINGING = (0.25, 1.0)  # m/s of a foot: planted, and free


@dataclass(frozen=True, eq=False)
class Reading:
    """A motion about its own track. The shares run from 0 to 1."""

    rest: Floats  # (55, 3)
    pose: Pose
    joints: Joints
    origin: Floats  # (T, 3) under the body, at the height of a planted ankle
    heading: Floats  # (T,) unwrapped
    feet: Floats  # (T, 2, 3) the ankles in the track's frame, in leg lengths
    stepping: Floats  # (T,) walking, running or dancing
    standing: Floats  # (T,) on the feet, stepping or not
    seated: Floats  # (T,) upright, but low
    swinging: Floats  # (T, 2) each foot

    @property
    def leg(self) -> float:
        return LEGS[0].length(self.rest)

    @property
    def turn(self) -> Floats:
        return facing(self.heading)

    @property
    def speed(self) -> Floats:
        """(T,) m/s over the ground."""
        return length(np.gradient(self.origin[:, :2], axis=0)) * FPS

    @property
    def level(self) -> Floats:
        """(T,) 0 on stairs and slopes."""
        return ease(smooth(np.abs(np.gradient(self.origin[:, 2])) * FPS, TRACK_SECONDS), 0.09, 0.04)


def read(rest: Floats, pose: Pose) -> Reading:
    joints, leg = forward(rest[:BODY_JOINTS], pose), LEGS[0].length(rest)
    ankles, hips = joints.positions[:, pair("ankle")], joints.positions[:, pair("hip")].mean(1)
    ground = minimum_filter1d(ankles[..., 2].min(1), frames(0.6), mode="nearest")
    origin = _trend(ankles.mean(1) * (1 - UP) + ground[:, None] * UP)
    heading = _trend(np.unwrap(heading_of(joints.orientations[:, 0])))
    feet = (ankles - origin[:, None]) @ facing(heading) / leg

    passing = length(np.gradient(feet[:, 0] - feet[:, 1], axis=0)) * FPS / 2
    trunk = joints.positions[:, JOINT["neck"]] - hips
    leaning_forward = (trunk * facing(heading)[..., 1]).sum(-1) < 0
    tall = ease((hips[:, 2] - origin[:, 2]) / leg, *LOW_HIPS)
    upright = np.maximum(ease(trunk[:, 2] / length(trunk), *RECLINED), leaning_forward * ease(trunk[:, 2], 0.1, 0.2))
    upright, on_feet = smooth(upright, 0.2), ease((hips[:, 2] - origin[:, 2]) / leg, 0.55, 0.7)
    stepping = smooth(ease(smooth(passing, 0.25), *STEPPING) * on_feet, 0.15) * upright
    standing = smooth(np.maximum(tall * upright, stepping), 0.15)

    soles = joints.positions[:, [pair("ankle"), pair("foot")]]
    swinging = ease(length(np.gradient(soles, axis=0)).min(1) * FPS, *SWINGING)
    seated = np.maximum(upright - standing, 0)
    return Reading(rest, pose, joints, origin, heading, feet, stepping, standing, seated, swinging)


def _trend(curve: Floats) -> Floats:
    """Blurred, but running on at both ends: a clip often starts in mid-stride."""
    margin = frames(4 * TRACK_SECONDS)
    padded = np.pad(curve, [(margin, margin)] + [(0, 0)] * (curve.ndim - 1), "reflect", reflect_type="odd")
    return smooth(padded, TRACK_SECONDS)[margin:-margin]


@dataclass(frozen=True, eq=False)
class Bout:
    """One unbroken walk."""

    landings: Ints  # (N,) the frames in which a foot is furthest ahead
    sides: Ints  # (N,) 0 left, 1 right, alternating


def bouts(motion: Reading) -> list[Bout]:
    """The walks of at least two steps."""
    lead = smooth(motion.feet[:, 1, 1] - motion.feet[:, 0, 1], 0.04)  # of the left foot
    peaks = (find_peaks(sign * lead, prominence=LEAST_STEP)[0] for sign in (1, -1))
    events = sorted((frame, side) for side, found in enumerate(peaks) for frame in found)
    times, sides = np.array([event for event in events if motion.stepping[event[0]] > 0.5], int).reshape(-1, 2).T
    breaks = np.flatnonzero((np.diff(times) > LONGEST_STEP) | (np.diff(sides) == 0)) + 1
    walks = zip(np.split(times, breaks), np.split(sides, breaks), strict=True)
    return [Bout(landings, feet) for landings, feet in walks if len(landings) > 2]


@dataclass(frozen=True)
class Rhythm:
    """A walk's rhythm. Lengths are in leg lengths."""

    step_seconds: float
    step_length: float
    width: float  # between the feet
    limp: float  # as `Gait.limp`


def timing_of(motion: Reading) -> Rhythm | None:
    """From the longer half of the steps, since the others start, stop and turn. None without a few steps."""
    found = bouts(motion)
    if not found:
        return None
    starts, ends = (np.concatenate([bout.landings[span] for bout in found]) for span in (slice(-1), slice(1, None)))
    sides = np.concatenate([bout.sides[1:] for bout in found])
    seconds, travel = (ends - starts) / FPS, length(motion.origin[ends, :2] - motion.origin[starts, :2]) / motion.leg
    speed = travel / seconds
    brisk = speed >= min(np.median(speed), 0.8 * speed.max())
    left, right = (
        float(np.median(seconds[(sides == side) & (brisk | ~brisk[sides == side].any())])) for side in (0, 1)
    )
    width = np.median((motion.feet[:, 0, 0] - motion.feet[:, 1, 0])[ends[brisk]])
    step = (left + right) / 2
    return Rhythm(step, step * float(np.median(speed[brisk])), float(width), (left - right) / (left + right))
