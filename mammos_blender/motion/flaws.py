"""What is plainly wrong with finished motion, as a viewer would see it. Only the bodies count, not the plan."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from ..body.kinematics import Joints, Pose, forward
from ..body.ranges import RANGES
from ..body.skeleton import BODY_JOINTS, Body
from ..cast.action_table import Posture
from ..contact import capsules
from ..contact.scenery import Scenery
from ..contact.still_body import carried_by, some_skin
from ..core.lanes import in_lanes
from ..core.numeric import UP, Bools, Floats, Ints, length, runs
from ..plan.types import Itinerary

STRIDE = 2  # frames between the poses that are looked at
BRIEF = 3  # of those in a row, under which a limb that grazes something is not seen to
STRAIN = 5  # degrees beyond a range, which refinement may add and nobody sees
OVERLAP = 0.015  # metres by which two people may be in each other
NEARBY = 1.6  # metres between the pelvises of two who could touch
JOINTS_APART = 0.4  # and between the nearest joints of two whose bones could
HOVER, SUNK = 0.025, 0.08  # metres of air under a sitter, and the deepest that they sink in
SEAT_OF_TROUSERS = 0.2  # metres round the pelvis


@dataclass(frozen=True)
class Flaw:
    who: int
    frames: range
    what: str  # follows the person's name


def flaws_of(bodies: Sequence[Body], motions: Sequence[Pose], ways: Sequence[Itinerary], around: Scenery) -> list[Flaw]:
    """In order of time."""

    def alone(who: int) -> tuple[Floats, list[Flaw]]:
        way, joints = ways[who], forward(bodies[who].rest[:BODY_JOINTS], motions[who][::STRIDE])
        now = STRIDE * np.arange(len(joints.positions))
        seen = (way.shown[0] <= now) & (now <= way.shown[1])
        found = [Flaw(who, span, what) for what, amiss in _amiss(joints, now, around) for span in _spans(amiss & seen)]
        found += [Flaw(who, span, "hovers over the seat") for span in _hovering(bodies[who], motions[who], way, around)]
        return np.where(seen[:, None, None], joints.positions, np.nan).astype(np.float32), found

    places, found = zip(*in_lanes(alone, range(len(ways))), strict=True)
    flaws = [*(flaw for own in found for flaw in own), *_collisions(places, [way.name for way in ways])]
    return sorted(flaws, key=lambda flaw: flaw.frames.start)


def _spans(amiss: Bools, least: int = BRIEF) -> list[range]:
    return [range(STRIDE * first, STRIDE * last - 1) for first, last in runs(amiss) if last - first >= least]


def _amiss(joints: Joints, now: Ints, around: Scenery) -> Iterator[tuple[str, Bools]]:
    at = joints.positions
    for name, cut in zip(
        capsules.NAMES, around.cuts(np.stack([at[:, capsules.STARTS], at[:, capsules.ENDS]]), now).T, strict=True
    ):
        yield f"has the {name} through the scenery", cut
    for (one, other), through in zip(capsules.OWN_PAIRS, capsules.through_self(at).T, strict=True):
        yield f"has the {capsules.NAMES[one]} through the {capsules.NAMES[other]}", through
    for name, limits in RANGES.items():
        yield f"turns the {name} further than anybody can", limits.excess(joints.orientations) > STRAIN


def _hovering(body: Body, motion: Pose, way: Itinerary, around: Scenery) -> Iterator[range]:
    for visit in (visit for visit in way.halts if visit.anchor.posture is Posture.SEATED):
        now = np.linspace(visit.start, visit.end, 5).astype(int)[1:-1]
        joints = forward(body.rest, motion[now])
        skin = some_skin(body, joints, carried_by(body, "pelvis", "hip"))
        cuts = around.cuts(np.stack([skin + SUNK * UP, skin - HOVER * UP]), now)
        if not (cuts & (length((skin - joints.positions[:, :1])[..., :2]) < SEAT_OF_TROUSERS)).any():
            yield range(visit.start, visit.end + 1)


def _collisions(places: Sequence[Floats], names: Sequence[str]) -> Iterator[Flaw]:
    """`places` are each person's joints, and NaN while they are offstage."""
    pelvises, met = np.stack([joints[:, 0] for joints in places], 1), set[tuple[int, int]]()
    for then in pelvises[::BRIEF]:
        seen = np.flatnonzero(np.isfinite(then[:, 0]))
        met.update(map(tuple, seen[cKDTree(then[seen]).query_pairs(NEARBY, output_type="ndarray")].tolist()))
    for one, other in sorted(met):
        close = length(pelvises[:, one] - pelvises[:, other]) < NEARBY
        close[close] = length(places[one][close, :, None] - places[other][close, None]).min((1, 2)) < JOINTS_APART
        close[close] = capsules.overlap(places[one][close], places[other][close]) > OVERLAP
        yield from (Flaw(one, span, f"runs into {names[other]}") for span in _spans(close, 1))
