"""From the solver's frames to the scene's."""

import math
from dataclasses import dataclass

import numpy as np

from ..body.kinematics import Pose
from ..body.packing import PackedPose, packed
from ..body.splines import spline_at
from ..core.numeric import FPS, Floats, Ints


@dataclass(frozen=True)
class Clock:
    start: int  # the scene frame at which the story begins
    fps: float
    source: float = FPS  # the rate of what is resampled

    def frame(self, seconds: float) -> int:
        """The nearest scene frame. Halves always go up, so that a span never loses a whole frame."""
        return self.start + math.floor(seconds * self.fps + 0.5)

    def frames(self, count: int) -> Ints:
        """The scene frames that cover `count` of the solver's."""
        return np.arange(self.start, self.frame((count - 1) / self.source) + 1)

    def resample(self, values: Floats) -> Floats:
        """(T, ...) at the solver's rate to one row for each scene frame.

        Straight lines between samples would put all of the acceleration into the frames that straddle a sample.
        """
        if self.fps == self.source or len(values) == 1:
            return values
        rows = (self.frames(len(values)) - self.start) * self.source / self.fps
        return spline_at(values.reshape(len(values), -1), rows).reshape(-1, *values.shape[1:])

    def resample_pose(self, pose: Pose) -> PackedPose:
        return PackedPose(self.resample(pose.pelvis), self.resample(packed(pose).turns))
