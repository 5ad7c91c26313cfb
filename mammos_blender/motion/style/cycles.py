"""Making any short motion into a loop, which may travel and turn."""

from dataclasses import dataclass

import numpy as np

from ...body.ik import LEGS
from ...body.kinematics import Pose, forward
from ...body.rotations import about, from_vector, heading_of, inverse, to_vector
from ...body.skeleton import BODY_JOINTS, pair
from ...core.numeric import UP, Floats, ease, frames, length, wrap
from ..curves import at

CLOSED = 0.09  # leg lengths: the mean gap of the limbs' ends between two poses that count as the same
TRAVELS = 0.25  # leg lengths that both feet go, in a cycle that carries the body on
TURNS = np.radians(12)  # a cycle that ends less askew is meant to go straight
ENDS = [*pair("ankle"), *pair("knee"), *pair("wrist")]
LOOK_AHEAD = 3  # frames; the same pose on its way back is not a match
SLACK = 0.3
RETURN = frames(0.6)


@dataclass(frozen=True, eq=False)
class Cycle:
    pose: Pose  # `frames` + 1 of them: the last is the first again, turned and moved on
    turn: float  # radians
    travel: Floats  # (3,)
    closed: bool  # false if a way back to the first pose had to be added

    @property
    def frames(self) -> int:
        return len(self.pose) - 1

    def played(self, times: Floats) -> Pose:
        """At fractional frames from zero up, through as many repeats as they span."""
        laps, start = (times // self.frames).astype(int), self.pose.pelvis[0] * (1 - UP)
        turns = about(UP, self.turn * np.arange(laps.max() + 1))
        shifts = np.cumsum(turns @ self.travel, 0) - turns @ self.travel + start - turns @ start
        return at(self.pose, times % self.frames).moved(turns[laps], shifts[laps])


def _gaps(rest: Floats, pose: Pose) -> tuple[Floats, bool]:
    """How far each frame's pose is from the first, in leg lengths; and whether the motion travels."""
    points, leg = forward(rest[:BODY_JOINTS], pose).positions[:, ENDS], LEGS[0].length(rest)
    travels = bool(length(points[-1, :2, :2] - points[0, :2, :2]).min() > TRAVELS * leg)
    travels &= bool(length(pose.pelvis[-1, :2] - pose.pelvis[0, :2]) > TRAVELS * leg)
    local = (points - pose.pelvis[:, None]) @ pose.rotations[:, 0] / leg
    gaps = length(local - local[0]).mean(1)
    if travels and len(pose) > 2:
        moving = np.gradient(local, axis=0)
        gaps[:-1] += LOOK_AHEAD * length(moving - moving[0]).mean(1)[:-1] / 2
    return gaps, travels


def cycle_of(rest: Floats, pose: Pose, back: int = RETURN, slack: float = SLACK) -> Cycle:
    """A walk is cut where it best matches its first pose. Anything else that ends elsewhere returns in `back` frames.

    An end that misses the start by less than `slack`, as a share of the motion's range, is bent to meet it.
    """
    gaps, travels = _gaps(rest, pose)
    if travels and gaps[-1] > CLOSED:
        best = len(pose) // 3 + int(gaps[len(pose) // 3 :].argmin())
        if gaps[best] < 2 * CLOSED:
            pose, gaps = pose[: best + 1], 0 * gaps
    turn = float(wrap(heading_of(pose.rotations[-1, 0]) - heading_of(pose.rotations[0, 0])))
    turn *= travels and abs(turn) > TURNS
    travel = (pose.pelvis[-1] - pose.pelvis[0]) * travels
    travel[2] *= abs(travel[2]) > TRAVELS * LEGS[0].length(rest)  # stairs
    again = Pose(pose.pelvis[0] + travel, pose[0].moved(about(UP, turn), 0 * UP).rotations)
    missing, short = to_vector(inverse(pose.rotations[-1]) @ again.rotations), again.pelvis - pose.pelvis[-1]
    ranges = length(to_vector(inverse(pose.rotations[0]) @ pose.rotations)).max(0).sum() + np.ptp(pose.pelvis[:, 2])
    closed = bool(gaps[-1] <= CLOSED if travels else length(missing).sum() + length(short) <= slack * ranges)
    if closed:
        share = np.linspace(0, 1, len(pose))
    else:
        share = ease(np.arange(len(pose) + back), len(pose) - 1, len(pose) + back - 1)
        pose = pose[np.minimum(np.arange(len(share)), len(pose) - 1)]
    rotations = pose.rotations @ from_vector(share[:, None, None] * missing)
    return Cycle(Pose(pose.pelvis + share[:, None] * short, rotations), turn, travel, closed)
