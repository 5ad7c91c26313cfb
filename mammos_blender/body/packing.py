"""A motion as quaternions in single precision: under a quarter of the memory, and the form that keys are made from."""

import numpy as np

from ..core.compiled import Floats4, Singles3, kernel
from ..core.numeric import Floats
from ..core.tuple_math import matrix, quaternion
from .kinematics import Pose
from .rotations import from_quaternion


class PackedPose(Pose):
    """A motion that can only be read. Its matrices are worked out anew each time that they are asked for."""

    turns: Floats  # (T, 55, 4) each on the same side as the one before it, and of about unit length

    def __init__(self, pelvis: Floats, turns: Floats) -> None:
        vars(self).update(pelvis=pelvis, turns=turns)

    @property
    def rotations(self) -> Floats:  # type: ignore[override]
        rotations = from_quaternion(self.turns.astype(float))
        rotations.flags.writeable = False
        return rotations


def packed(motion: Pose) -> PackedPose:
    return motion if isinstance(motion, PackedPose) else PackedPose(motion.pelvis, _turns(motion.rotations))


@kernel
def _turns(rotations: Floats4) -> Singles3:
    turns = np.empty((len(rotations), rotations.shape[1], 4), np.float32)
    for frame in range(len(turns)):
        for joint in range(turns.shape[1]):
            w, (x, y, z) = quaternion(matrix(rotations[frame, joint]))
            turn, last = turns[frame, joint], turns[frame - 1, joint]
            side = -1 if frame and w * last[0] + x * last[1] + y * last[2] + z * last[3] < 0 else 1
            turn[0], turn[1], turn[2], turn[3] = side * w, side * x, side * y, side * z
    return turns
