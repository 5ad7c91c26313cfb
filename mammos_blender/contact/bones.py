"""The body as bones, which rays run along and start from."""

from itertools import pairwise

import numpy as np

from ..body.ik import ARMS, LEGS
from ..body.skeleton import JOINT, pair
from ..core.numeric import Floats, length, unit
from ..scene.types import Field

LIMB_BONES = np.array([bone for limb in (*LEGS, *ARMS) for bone in pairwise(limb.joints)])
_TRUNK_BONES = [(JOINT["pelvis"], JOINT["neck"]), (JOINT["neck"], JOINT["head"])]
BONES = np.array([*_TRUNK_BONES, *LIMB_BONES, *zip(pair("ankle"), pair("foot"), strict=True)])
_TRACED_BONES = np.array([(0, 1), (1, 2), (0, 3), (0, 4), (3, 5), (4, 6)])  # among the joints of a `PersonTrace`


def crossings_of(field: Field, joints: Floats) -> Floats:
    """(S, 3) where a bone passes through scenery at each sample, or the trunk does on its way to the next; or NaN."""
    onward = np.concatenate([joints[1:], joints[-1:]])
    starts = np.concatenate([joints[:, _TRACED_BONES[:, 0]], joints[:, :3]], 1)
    ends = np.concatenate([joints[:, _TRACED_BONES[:, 1]], onward[:, :3]], 1)
    metres = np.full(starts.shape[:2], np.inf)
    spans = length(ends - starts)
    near = (field.distance((starts + ends) / 2) < spans / 2 + 0.05) & (spans > 1e-3)
    if near.any():
        metres[near] = field.cast(starts[near], ends[near])
    first = np.arange(len(joints)), metres.argmin(1)
    return (
        starts[first] + unit(ends - starts)[first] * np.where(np.isinf(metres[first]), np.nan, metres[first])[:, None]
    )
