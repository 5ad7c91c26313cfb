"""Who takes up which floor, and when: every body is a few discs, each there for a span of frames."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from ...body.kinematics import Pose, forward
from ...body.skeleton import BODY_JOINTS, JOINT, Body, pair
from ...cast.action_table import Posture
from ...core.compiled import Floats1, Floats2, kernel
from ...core.numeric import Bools, Floats, Ints, frames, length
from ..types import Anchor

UPRIGHT = 0.33  # metres from the centre line to a swinging hand
RESTING = 0.25  # metres round the middle of a seated or lying body
HAIR = 0.005  # metres kept in hand between a curve's samples and the frames that fall between them
PASSING = 0.07  # metres more that are left round somebody on the move, whose arms and path are less sure
HEADWAY = frames(0.2)  # for which a walker has a place before and after passing it, since legs reach ahead and behind
PRINTS = 3  # frames between a walker's discs
RUN = 16  # points in a row that share a bounding box


@dataclass(frozen=True, eq=False)
class Discs:
    centres: Floats  # (D, 3) at the floor's height, which keeps storeys apart
    radii: Floats  # (D,) metres
    first: Floats  # (D,) frames
    last: Floats  # (D,) frames, inclusive; infinite for somebody with no move planned yet

    def __getitem__(self, keep: Bools | Ints) -> "Discs":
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
        found = _pairs(points, np.full(len(points), gap) + radii, self.centres, self.radii)
        return found[:, 0], found[:, 1]

    def touches(self, other: "Discs") -> bool:
        return bool((self.gap(other.centres, other.radii) < 0).any())


def discs(centres: Floats, radii: ArrayLike, first: ArrayLike = 0, last: ArrayLike = np.inf) -> Discs:
    return Discs(centres, *(np.full(len(centres), value, float) for value in (radii, first, last)))


NOBODY = discs(np.zeros((0, 3)), 0)


def join(parts: list[Discs]) -> Discs:
    columns = zip(*((part.centres, part.radii, part.first, part.last) for part in (NOBODY, *parts)), strict=True)
    return Discs(*map(np.concatenate, columns))


@kernel
def _pairs(points: Floats2, reach: Floats1, centres: Floats2, radii: Floats1) -> Ints:
    """(K, 2) counted in a first pass and written in a second. Points that follow a track make small boxes."""
    found, box = np.empty((0, 2), np.int64), np.empty((2, 2))
    for writing in range(2):
        count = 0
        for first in range(0, len(points), RUN):
            last = min(first + RUN, len(points))
            for axis in range(2):
                box[0, axis], box[1, axis] = np.inf, -np.inf
                for n in range(first, last):
                    box[0, axis] = min(box[0, axis], points[n, axis] - reach[n])
                    box[1, axis] = max(box[1, axis], points[n, axis] + reach[n])
            for disc in range(len(centres)):
                x, y, z, radius = centres[disc, 0], centres[disc, 1], centres[disc, 2], radii[disc]
                if max(box[0, 0] - x, x - box[1, 0], box[0, 1] - y, y - box[1, 1]) > radius:
                    continue
                for n in range(first, last):
                    dx, dy, dz = points[n, 0] - x, points[n, 1] - y, points[n, 2] - z
                    if np.sqrt(dx * dx + dy * dy + dz * dz) < reach[n] + radius:
                        if writing:
                            found[count, 0], found[count, 1] = n, disc
                        count += 1
        if not writing:
            found = np.empty((count, 2), np.int64)
    return found


def trail(places: Floats, clock: Floats) -> Discs:
    """What others keep clear of, round somebody who is at a place in each frame of the clock."""
    kept = np.append(np.arange(0, len(clock) - 1, PRINTS), len(clock) - 1)
    return discs(places[kept], UPRIGHT + PASSING + HAIR, clock[kept] - HEADWAY, clock[kept] + HEADWAY)


class Ledger:
    """Batches of discs by where they lie and when they end, so that a walk meets only those about it."""

    def __init__(self) -> None:
        self._batches: list[Discs] = []
        self._bounds = np.empty((16, 8))  # the negated low corner, the high one, the last frame and the owner

    def __len__(self) -> int:
        return len(self._batches)

    def add(self, batch: Discs, owner: int = 0) -> None:
        if not len(batch.radii):
            return
        if len(self) == len(self._bounds):
            self._bounds = np.tile(self._bounds, (2, 1))
        corners = np.concatenate([-batch.centres.min(0), batch.centres.max(0)]) + batch.radii.max()
        self._bounds[len(self)] = *corners, batch.last.max(), owner
        self._batches.append(batch)

    def keep(self, count: int) -> None:
        """Take back all but the first so many."""
        del self._batches[count:]

    def about(self, points: Floats, metres: float, frame: float, but: int = -1) -> Discs:
        """At least the discs within so many metres of the points' bounding box, that are there from the frame on."""
        least = np.concatenate([-points.max(0) - metres, points.min(0) - metres, [frame]])
        bounds = self._bounds[: len(self)]
        rows = np.flatnonzero((bounds[:, :7] >= least).all(1) & (bounds[:, 7] != but))
        found = join([self._batches[row] for row in rows])
        return found[found.last >= frame]


@dataclass(frozen=True, eq=False)
class Stop:
    """A place where a walk ends: a step's anchor, or somewhere to stand aside."""

    spot: Floats  # (3,)
    heading: float
    held: Discs  # the body in its pose
    swept: Discs  # all that it passes through between the pose and standing on the spot
    settling: int = 0  # frames
    leaving: int = 0  # frames

    @cached_property
    def reach(self) -> float:
        """Metres from the spot to the furthest floor that it takes."""
        return float((length(self.swept.centres - self.spot) + self.swept.radii).max())


def standing_stop(spot: Floats, heading: float) -> Stop:
    body = discs(spot[None], UPRIGHT)
    return Stop(spot, heading, body, body)


def anchor_stop(anchor: Anchor, body: Body) -> Stop:
    upright = standing_stop(anchor.spot, anchor.heading)
    if anchor.posture is Posture.STANDING and not anchor.routine:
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
    spans = np.concatenate([clashes(move, others), shunned])
    firsts, lasts = spans[spans[:, 1] >= earliest].T
    order = np.argsort(firsts)
    freed = np.maximum.accumulate(np.append(earliest, np.floor(lasts[order]) + 1))
    frame = freed[np.append(freed[:-1] < firsts[order], True).argmax()]
    return None if np.isinf(frame) else int(frame)
