"""Two-bone inverse kinematics for arms and legs."""

from dataclasses import dataclass
from math import acos, cos

import numpy as np

from ..core import tuple_math as t
from ..core.compiled import Floats1, Floats2, Floats3, Floats4, Ints1, kernel
from ..core.numeric import Floats, length
from .kinematics import Pose
from .skeleton import JOINT, PARENTS

LEAST_BEND = np.radians(5)  # a limb never locks straight
MOST_BEND = np.radians(150)


@dataclass(frozen=True)
class Limb:
    root: int
    middle: int
    end: int
    hinge: tuple[float, float, float]  # the middle joint bends by positive turns about this axis

    @property
    def joints(self) -> list[int]:
        return [self.root, self.middle, self.end]

    def lengths(self, rest: Floats) -> tuple[float, float]:
        upper, lower = length(np.diff(rest[self.joints], axis=0))
        return float(upper), float(lower)

    def length(self, rest: Floats) -> float:
        return sum(self.lengths(rest))

    def span(self, rest: Floats, bend: Floats | float) -> Floats:
        """From its root to its end, with the middle joint bent by that much."""
        upper, lower = self.lengths(rest)
        return np.sqrt(upper**2 + lower**2 + 2 * upper * lower * np.cos(bend))


LEGS = (
    Limb(JOINT["left_hip"], JOINT["left_knee"], JOINT["left_ankle"], (1, 0, 0)),
    Limb(JOINT["right_hip"], JOINT["right_knee"], JOINT["right_ankle"], (1, 0, 0)),
)
ARMS = (
    Limb(JOINT["left_shoulder"], JOINT["left_elbow"], JOINT["left_wrist"], (0, 0, -1)),
    Limb(JOINT["right_shoulder"], JOINT["right_elbow"], JOINT["right_wrist"], (0, 0, 1)),
)


def reach(rest: Floats, pose: Pose, limb: Limb, target: Floats, orientation: Floats | None = None) -> Pose:
    """Bring the wrist or ankle to `target`, or as near as the limb allows, turning the limb as little as possible.

    The hand or foot takes the world `orientation`, or keeps the one that it has. The middle joint keeps its twist.
    """
    return pose.with_rotations(limb.joints, reaching(rest, pose, limb, target, orientation))


def reaching(rest: Floats, pose: Pose, limb: Limb, target: Floats, orientation: Floats | None = None) -> Floats:
    """(..., 3, 3, 3) what `reach` makes of the limb's three joints, for a caller who need not copy the rest."""
    shape, chain = pose.pelvis.shape[:-1], limb.joints
    while chain[0]:
        chain.insert(0, PARENTS[chain[0]])
    targets = np.broadcast_to(target, (*shape, 3)).reshape(-1, 3)
    hands = np.zeros((0, 3, 3)) if orientation is None else np.broadcast_to(orientation, (*shape, 3, 3))
    poses = pose.pelvis.reshape(-1, 3), pose.rotations.reshape(len(targets), *pose.rotations.shape[-3:])
    turns = _reach(rest, np.array(chain), np.array(limb.hinge), *poses, targets, hands.reshape(-1, 3, 3))
    return turns.reshape(*shape, 3, 3, 3)


@kernel
def _reach(
    rest: Floats2, chain: Ints1, hinge: Floats1, pelvis: Floats2, rotations: Floats4, targets: Floats2, hands: Floats3
) -> Floats:
    """`chain` runs from the pelvis to the limb's end. `hands` may be empty."""
    first, second, last = chain[-3], chain[-2], chain[-1]
    upper = t.minus(t.vector(rest[second]), t.vector(rest[first]))
    lower = t.minus(t.vector(rest[last]), t.vector(rest[second]))
    turns = np.empty((len(pelvis), 3, 3, 3))
    for i in range(len(pelvis)):
        start, root = t.vector(pelvis[i]), t.matrix(rotations[i, 0])
        above = root
        for link in range(1, len(chain) - 2):
            bone = t.minus(t.vector(rest[chain[link]]), t.vector(rest[chain[link - 1]]))
            start, above = t.plus(start, t.applied(root, bone)), root
            root = t.product(root, t.matrix(rotations[i, chain[link]]))
        middle = t.matrix(rotations[i, second])
        hand = t.matrix(hands[i]) if len(hands) else t.product(t.product(root, middle), t.matrix(rotations[i, last]))

        offset = t.minus(t.vector(targets[i]), start)
        cosine = (t.dot(offset, offset) - t.dot(upper, upper) - t.dot(lower, lower)) / t.norm(upper) / t.norm(lower) / 2
        bend = t.turn_by(t.times(t.vector(hinge), acos(min(max(cosine, cos(MOST_BEND)), cos(LEAST_BEND)))))
        middle = t.product(bend, t.product(t.shortest_turn(t.applied(middle, lower), lower), middle))
        span = t.applied(root, t.plus(upper, t.applied(middle, lower)))
        root = t.product(t.shortest_turn(t.normed(span), t.normed(offset)), root)

        t.put_matrix(turns[i, 0], t.product(t.transposed(above), root))
        t.put_matrix(turns[i, 1], middle)
        t.put_matrix(turns[i, 2], t.product(t.transposed(t.product(root, middle)), hand))
    return turns
