"""Who takes up which floor, and when: every body is a few discs, each there for a span of frames."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from ..body.kinematics import Pose, forward
from ..body.skeleton import BODY_JOINTS, JOINT, Body, pair
from ..numeric import Bools, Floats, Ints
from .types import Anchor

UPRIGHT = 0.33  # metres from the centre line to a swinging hand
RESTING = 0.25  # metres round the middle of a seated or lying body
HAIR = 0.005  # metres kept in hand between a curve's samples and the frames that fall between them
PASSING = 0.07  # metres more that are left round somebody on the move, whose arms and path are less sure


@dataclass(frozen=True, eq=False)
class Discs:
    centres: Floats  # (D, 3) at the floor's height, which keeps storeys apart
    radii: Floats  # (D,) metres
    first: Floats  # (D,) frames
    last: Floats  # (D,) frames, inclusive; infinite for somebody with no move planned yet

    def __getitem__(self, keep: Bools) -> "Discs":
        return Discs(self.centres[keep], self.radii[keep], self.first[keep], self.last[keep])

    def during(self, first: ArrayLike, last: ArrayLike) -> "Discs":
        return discs(self.centres, self.radii, first, last)

    def grown(self, metres: float) -> "Discs":
        return Discs(self.centres, self.radii + metres, self.first, self.last)

    def gap(self, points: Floats, radii: ArrayLike = UPRIGHT) -> Floats:
        """(P,) metres of air between bodies at the points and the nearest disc, whatever the time."""
        return (cdist(points, self.centres) - self.radii).min(-1, initial=np.inf) - np.asarray(radii)

    def pairs(self, points: Floats, radii: ArrayLike, gap: float) -> tuple[Ints, Ints]:
        """Indices of each point and disc with less than `gap` of air between them, without comparing them all."""
        radii = np.broadcast_to(radii, len(points))
        reach = radii.max(initial=0) + self.radii.max(initial=0) + gap
        tree = cKDTree(self.centres, balanced_tree=False)
        near = cKDTree(points).sparse_distance_matrix(tree, reach, output_type="ndarray")
        near = near[near["v"] - radii[near["i"]] - self.radii[near["j"]] < gap]
        return near["i"], near["j"]

    def thinned(self) -> "Discs":
        """With a walker's disc at every fourth frame only, which is enough to steer by."""
        return self[(self.first != self.last) | (self.first % 4 == 0)]

    def touches(self, other: "Discs") -> bool:
        return bool((self.gap(other.centres, other.radii) < 0).any())


def discs(centres: Floats, radii: ArrayLike, first: ArrayLike = 0, last: ArrayLike = np.inf) -> Discs:
    return Discs(centres, *(np.full(len(centres), value, float) for value in (radii, first, last)))


def join(parts: list[Discs]) -> Discs:
    parts = [discs(np.zeros((0, 3)), 0), *parts]
    return Discs(*(np.concatenate([getattr(part, name) for part in parts]) for name in Discs.__annotations__))


@dataclass(frozen=True, eq=False)
class Stop:
    """A place where a walk ends: a step's anchor, or somewhere to stand aside."""

    spot: Floats  # (3,)
    heading: float
    held: Discs  # the body in its pose
    swept: Discs  # all that it passes through between the pose and standing on the spot
    settling: int = 0  # frames
    leaving: int = 0  # frames


def standing_stop(spot: Floats, heading: float) -> Stop:
    body = discs(spot[None], UPRIGHT)
    return Stop(spot, heading, body, body)


def anchor_stop(anchor: Anchor, body: Body) -> Stop:
    upright = standing_stop(anchor.spot, anchor.heading)
    if anchor.action == "stand" and not anchor.routine:
        return upright
    held = anchor.routine.held if anchor.routine else None
    if held is None:
        held = _spine_to_feet(anchor.pose, body, anchor.spot[2])
    swept = [upright.held, discs(held, RESTING)]
    if anchor.perch is not None:
        perched = _spine_to_feet(anchor.perch, body, anchor.spot[2])
        swept += [discs(perched, RESTING), discs((perched + held) / 2, RESTING)]
    if anchor.routine:
        swept.append(discs(anchor.routine.swept, RESTING))
    return Stop(anchor.spot, anchor.heading, discs(held, RESTING), join(swept), anchor.settling, anchor.leaving)


def _spine_to_feet(pose: Pose, body: Body, floor: float) -> Floats:
    joints = forward(body.rest[:BODY_JOINTS], pose).positions
    trunk = [joints[JOINT[name]] for name in ("head", "spine3", "pelvis")]
    points = np.array(trunk + [joints[pair(part)].mean(0) for part in ("knee", "ankle")])
    points[:, 2] = floor
    return points


def clashes(move: Discs, others: Discs) -> Floats:
    """(S, 2) the spans of frames in which a move, timed from zero, cannot begin: one for two discs that overlap."""
    mine, theirs = others.pairs(move.centres, move.radii, 0)
    return np.stack([others.first[theirs] - move.last[mine], others.last[theirs] - move.first[mine]], -1)


def first_free(move: Discs, others: Discs, earliest: int, shunned: Floats) -> int | None:
    """The first frame at which a move, timed from zero, can begin and touch nobody; None if it never can.

    The answer is exact. `shunned` (S, 2) holds more spans in which it cannot begin.
    """
    firsts, lasts = np.concatenate([clashes(move, others), shunned]).T
    frame = float(earliest)
    while (ruled_out := (firsts <= frame) & (frame <= lasts)).any():
        frame = lasts[ruled_out].max() + 1
        if np.isinf(frame):
            return None
    return int(frame)
