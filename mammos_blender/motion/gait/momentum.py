"""What each landing does to a walker's momentum.

The network is an average of many steps whose landings differ by a frame or two, and so has lost it. In capture the
push-off throws the hips forwards and the new leg checks them, by 2 to 3 m/s² each way. The heel stops their fall, and
the back takes up half of the surge. Sizes and times are read from the mean step of ACCAD's and O3DE's walks.
"""

import numpy as np

from ...body.kinematics import Pose
from ...body.rotations import inverse, rotate
from ...body.skeleton import JOINT
from ...core.numeric import FPS, UP, Floats, length
from ..curves import smooth, turned
from .contacts import Strides

# Metres for each m/s of walking, the seconds after a landing at which that peaks, and over which it is spread.
SURGE = 0.019, 0.14, 0.085
HEEL_STRIKE, LOADING = (0.0025, -0.01, 0.04), (0.002, 0.17, 0.045)  # downwards
TRUNK_SWAY = 1.0  # radians that the back stays behind, for each metre of surge
LEAN = 0.027  # radians for each m/s² of starting, stopping or turning; the network has two thirds of the real lean
STEADY = 0.25  # seconds; what changes more slowly is the network's business


def _pulses(strides: Strides, size: float, delay: float, width: float) -> Floats:
    """(T,) one for each landing, about a mean of zero."""
    pulses = np.exp(-(((strides.since_plant - delay) / width) ** 2) / 2).sum(1)
    return size * (pulses - smooth(pulses, STEADY))


def with_momentum(pose: Pose, strides: Strides, running: Floats) -> Pose:
    """A runner's landings are the network's own."""
    velocity = np.gradient(strides.root()[0], axis=0) * FPS * (1 - UP)
    walking = (1 - running)[:, None] * velocity
    surge = _pulses(strides, *SURGE)[:, None] * walking
    dip = (_pulses(strides, *HEEL_STRIKE) + _pulses(strides, *LOADING)) * length(walking)
    lean = LEAN * smooth(np.gradient(velocity, axis=0) * FPS, STEADY) - TRUNK_SWAY * surge
    sway = rotate(inverse(pose.rotations[:, 0]), np.cross(UP, lean))
    pose = turned(pose, [JOINT["spine1"], JOINT["neck"]], np.stack([sway, -sway], 1))
    return Pose(pose.pelvis + surge - dip[:, None] * UP, pose.rotations)
