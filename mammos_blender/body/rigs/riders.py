"""Bones that play no joint but carry skin, and how they go along with the joints."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...core.numeric import Floats, length, onto_segment, unit
from ..kinematics import Pose, forward, from_world
from ..rotations import about, inverse, rotate, to_quaternion
from ..skeleton import BODY_JOINTS, JOINT, JOINTS, PARENTS, SIDES, pair
from .bonemap import is_twist
from .humanoid import Humanoid, transform

_LOWER = pair("elbow") + pair("knee")
_SEGMENTS = {  # from the joint at which each starts to that at which it ends
    JOINT[f"{side}_{start}"]: JOINT[f"{side}_{end}"]
    for side in SIDES
    for start, end in (("elbow", "wrist"), ("knee", "ankle"), ("shoulder", "elbow"), ("hip", "knee"))
}
# In shares of a segment's length:
_NAMED_ASIDE, _UNNAMED_ASIDE = 0.2, 0.05  # how far from its line a twist bone may lie
_ENDS = 0.1  # nearer than this to a joint is at it


@dataclass(frozen=True, eq=False)
class Twist:
    """Spreads a limb's roll along it, so that the skin is not wrung at one joint."""

    joint: int  # at which its segment starts
    pivot: Floats  # (3,) in upright space
    axis: Floats  # (3,)
    share: float  # of the roll, from 0 at the segment's start to 1 at its end


@dataclass(frozen=True, eq=False)
class Escort:
    """Stays amid some joints, since no parent takes it along."""

    shares: Floats  # (55,) summing to one


Rider = Twist | Escort


def twists_among(humanoid: Humanoid, bones: Iterable[str]) -> dict[str, Twist]:
    """Found by where they lie, since a Biped hangs those of its forearm from the upper arm."""
    places = {bone: place for bone in bones if (place := _twist_place(humanoid, bone))}
    at, twists = humanoid.bind.positions, {}
    for bone, (joint, along) in places.items():
        further = (other for same, other in places.values() if same == joint and other > along + _ENDS)
        pivot, end = humanoid.head(bone), at[_SEGMENTS[joint]]
        # An axis through the next joint leaves that in place, should it hang from this bone.
        axis = unit(end - (pivot if along < 1 - _ENDS else at[joint]))
        twists[bone] = Twist(joint, pivot, axis, (along + min(further, default=1.0)) / 2)
    return twists


def _twist_place(humanoid: Humanoid, bone: str) -> tuple[int, float] | None:
    """Its segment, and the share of the way along it."""
    at, head, named = humanoid.bind.positions, humanoid.head(bone), is_twist(bone)
    carrier = next((above for above in humanoid.bones.above(bone) if above in humanoid.shown.values()), None)
    for start, end in _SEGMENTS.items():
        nearest, span = onto_segment(head, at[start], at[end]), length(at[end] - at[start])
        along, aside = length(nearest - at[start]) / span, length(head - nearest) / span
        if named and aside < _NAMED_ASIDE and carrier not in (None, humanoid.shown[JOINTS[end]]):
            return start, float(along)
        if carrier == humanoid.shown[JOINTS[start]] and aside < _UNNAMED_ASIDE and _ENDS < along < 1 - _ENDS:
            return start, float(along)
    return None


def nearest_joint(humanoid: Humanoid, point: Floats) -> int:
    """That whose part of the body is nearest. A hand or a foot wins over the limb that ends at it."""
    at = humanoid.bind.positions
    gaps = 0.9 * length(at[:BODY_JOINTS] - point) - 1e-3
    for joint, parent in enumerate(PARENTS[1:BODY_JOINTS], 1):
        if length(at[joint] - at[parent]) > 0:
            gaps[parent] = min(gaps[parent], length(onto_segment(point, at[parent], at[joint]) - point))
    return int(gaps.argmin())


def rides(humanoid: Humanoid, riders: Sequence[Rider], pose: Pose) -> Iterator[Floats]:
    """For each rider (T, 4, 4), which take it from its rest in upright space to its place in the pose."""
    if not riders:
        return
    bind, posed = humanoid.bind, forward(humanoid.rest, pose)
    turns = posed.orientations @ inverse(bind.orientations)
    for rider in riders:
        if isinstance(rider, Twist):
            turn = turns[:, rider.joint] @ about(rider.axis, _roll(humanoid, rider, pose))
            rest, arm = rider.pivot, rider.pivot - bind.positions[rider.joint]
            place = posed.positions[:, rider.joint] + turns[:, rider.joint] @ arm
        else:
            turn = _mean_turn(turns, rider.shares)
            rest, place = rider.shares @ bind.positions, rider.shares @ posed.positions
        yield transform(turn, place - rotate(turn, rest))


def _roll(humanoid: Humanoid, twist: Twist, pose: Pose) -> Floats:
    """(T,) radians on top of the segment's own. A forearm or a shin ends with the roll of its hand or foot."""
    start, end = twist.joint, _SEGMENTS[twist.joint]
    bound = from_world(humanoid.bind.orientations)[[start, end]]
    quaternions = to_quaternion(inverse(bound) @ pose.rotations[:, [start, end]])
    along = unit(humanoid.rest[end] - humanoid.rest[start])
    own, further = np.unwrap(2 * np.arctan2(quaternions[..., 1:] @ along, quaternions[..., 0]), axis=0).T
    return twist.share * (own + further * (start in _LOWER)) - own


def _mean_turn(turns: Floats, shares: Floats) -> Floats:
    left, _, right = np.linalg.svd(np.einsum("tjab,j->tab", turns, shares))
    left[..., 2] *= np.linalg.det(left @ right)[:, None]
    return left @ right
