"""The hand at rest."""

from functools import cache

import numpy as np

from ..core.numeric import Floats
from .rotations import about, from_vector
from .skeleton import FINGERS

# Degrees of bend at each finger's three joints. A slack hand curls more towards the little finger.
_CURL = {"index": (14, 22, 10), "middle": (19, 28, 13), "ring": (23, 32, 15), "pinky": (26, 33, 16)}
_THUMB = ((22, 0, 6), (5, -2, 20), (4, -2, 14))  # rotation vectors, in degrees


@cache
def relaxed_fingers() -> Floats:
    """(30, 3, 3) rotations for `skeleton.FINGER_JOINTS`. They are shared, so copy them before changing them."""
    left = np.concatenate(
        [
            from_vector(np.radians(_THUMB)) if finger == "thumb" else about((0, 1, 0), np.radians(_CURL[finger]))
            for finger in FINGERS
        ]
    )
    mirror = np.diag([-1.0, 1.0, 1.0])
    return np.concatenate([left, mirror @ left @ mirror])
