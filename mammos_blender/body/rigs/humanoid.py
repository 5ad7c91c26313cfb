"""Any humanoid armature as our skeleton, whatever its axes, scale, rest pose and bone roll."""

from dataclasses import dataclass

import numpy as np

from ...core.errors import PopulateError
from ...core.numeric import UP, Floats, length, unit
from ..kinematics import Joints, Pose, from_world
from ..limbs import frame
from ..rotations import inverse, rotate
from ..skeleton import FINGERS, JOINT, JOINTS, PARENTS, SIDES, THUMB_DIRECTION, pair
from .binding import bind_each_side
from .bonemap import SPINE, BoneMap, Bones

USUAL_LEG = 0.83  # metres from hip to ankle. The lengths below are for such a person, and scale with the leg.
_PELVIS = (0.06, 0.09)  # above the hips, and how far from there a rig's own may lie
_HAIRLINE = 0.004  # between a joint that the rig lacks and the next
_ANKLE = (0.04, 0.085, 0.16)  # its least, usual and greatest height
_BALL = np.array([0.0, -0.12, -0.05])  # from the ankle
_FACE = {"jaw": (0, -0.015, 0), "left_eye_smplhf": (0.03, -0.08, 0.04), "right_eye_smplhf": (-0.03, -0.08, 0.04)}
_KNUCKLES = ((0.09, -0.025, 0), (0.09, 0, 0), (0.08, 0.04, 0), (0.088, 0.02, 0), (0.03, -0.025, -0.01))  # left hand
_LINK = 0.028  # of a finger
_SQUARE = np.cos(np.radians(10))  # a body that stands this near to an axis was meant to stand along it


@dataclass(frozen=True, eq=False)
class Humanoid:
    """Upright space is the armature's, turned to stand on z = 0 and face -Y, in metres."""

    bones: Bones
    shown: BoneMap  # the bone that shows where each joint is
    upright: Floats  # (4, 4) from the armature's space
    rest: Floats  # (55, 3) the T skeleton, as `Body.rest`
    bind: Joints  # the armature's rest position in upright space, as a pose of that skeleton

    @property
    def metres(self) -> float:
        """In one of the armature's units."""
        return float(length(self.upright[:3, 0]))

    @property
    def size(self) -> float:
        """1 for the usual adult."""
        return size_of(self.rest)

    def bone_at_rest(self, bone: str) -> Floats:
        """(4, 4) rigid, in upright space."""
        return rigid(self.upright @ self.bones.matrices[bone])

    def head(self, bone: str) -> Floats:
        """At rest, in upright space."""
        return (self.upright @ self.bones.matrices[bone])[:3, 3]

    def pose_of(self, posed: dict[str, Floats]) -> Pose:
        """From (T, 4, 4) matrices of the shown bones. A joint without a bone stays straight."""
        carriers = {joint: rigid(posed[bone]) @ undo(self.bone_at_rest(bone)) for joint, bone in self.shown.items()}
        world: list[Floats] = []
        for joint, name in enumerate(JOINTS):
            known = name in carriers
            world.append(carriers[name][:, :3, :3] @ self.bind.orientations[joint] if known else world[PARENTS[joint]])
        hips = sum(posed[self.shown[f"{side}_hip"]][:, :3, 3] for side in SIDES) / 2
        pelvis = hips + world[0] @ (self.rest[0] - self.rest[pair("hip")].mean(0))
        return Pose(pelvis, from_world(np.stack(world, 1)))


def humanoid_of(bones: Bones, shown: BoneMap, metres: float) -> Humanoid:
    """`shown` has passed `check_map`, and one of the armature's units is `metres` long."""
    heads = np.full((len(JOINTS), 3), np.nan)
    heads[[JOINT[joint] for joint in shown]] = [bones.head(bone) for bone in shown.values()]
    axes = metres * _axes(heads)
    positions = heads @ axes.T
    shift = -np.append(positions[pair("hip"), :2].mean(0), _ground(positions))
    rest, bind = bind_each_side(_completed(positions + shift))
    return Humanoid(bones, shown, transform(axes, shift), rest, bind)


def transform(turns: Floats, shifts: Floats) -> Floats:
    matrices = np.zeros((*shifts.shape[:-1], 4, 4))
    matrices[..., :3, :3], matrices[..., :3, 3], matrices[..., 3, 3] = turns, shifts, 1
    return matrices


def undo(matrices: Floats) -> Floats:
    """The inverses of rigid transforms."""
    back = inverse(matrices[..., :3, :3])
    return transform(back, -rotate(back, matrices[..., :3, 3]))


def rigid(matrices: Floats) -> Floats:
    """Without scale or shear. A bone keeps its direction, which is Y."""
    return transform(frame(matrices[..., :3, 1], matrices[..., :3, 2])[..., [2, 0, 1]], matrices[..., :3, 3])


def _axes(heads: Floats) -> Floats:
    """Rows: left, back and up."""
    up = _squared(heads[JOINT["head"]] - heads[pair("ankle")].mean(0))
    left = _squared(np.subtract(*heads[pair("hip")]) + np.subtract(*heads[pair("shoulder")]))
    if length(np.cross(up, left)) < 0.5:
        raise PopulateError("does not stand like a person in its rest position")
    axes = frame(up, left)[:, [1, 2, 0]].T
    if np.nansum((heads[pair("foot")] - heads[pair("ankle")]) @ axes[1]) > 0:
        raise PopulateError("has toes that point backwards, so its left and right may be swapped")
    return axes


def _squared(vector: Floats) -> Floats:
    vector = unit(vector)
    return np.round(vector) if np.abs(vector).max() > _SQUARE else vector


def size_of(positions: Floats) -> float:
    """Of (55, 3) joints, by their legs: 1 for the usual adult."""
    leg = positions[[JOINT["left_hip"], JOINT["left_knee"], JOINT["left_ankle"]]]
    return float(length(np.diff(leg, axis=0)).sum()) / USUAL_LEG


def _ground(positions: Floats) -> float:
    """Most armatures stand on their origin. A cartoon's ankles are too high to tell by, but its toes are not."""
    ankle, (least, usual, most) = positions[pair("ankle"), 2].mean(), np.multiply(_ANKLE, size_of(positions))
    on_toes = 0 <= positions[pair("foot"), 2].mean() <= usual < ankle
    return 0.0 if least <= ankle <= most or on_toes else float(ankle - usual)


def _completed(positions: Floats) -> Floats:
    """Stand-ins for the joints that are NaN. One in the trunk lies against the next, so that it moves no limb."""
    at, size = dict(zip(JOINTS, positions, strict=True)), size_of(positions)
    at = {joint: position for joint, position in at.items() if not np.isnan(position).any()}
    usual_pelvis = (at["left_hip"] + at["right_hip"]) / 2 + size * _PELVIS[0] * UP
    if length(at["pelvis"] - usual_pelvis) > size * _PELVIS[1]:
        at["pelvis"] = usual_pelvis
    at.setdefault("neck", at["head"] - size * _HAIRLINE * UP)
    at.setdefault("spine3", next((at[joint] for joint in SPINE[::-1] if joint in at), at["pelvis"]) + _HAIRLINE * UP)
    at.setdefault("spine2", at["spine3"] - size * _HAIRLINE * UP)
    at.setdefault("spine1", at["spine2"] - size * _HAIRLINE * UP)
    for joint, offset in _FACE.items():
        at.setdefault(joint, at["head"] + size * np.array(offset))
    for side, mirror in zip(SIDES, np.array([(1, 1, 1), (-1, 1, 1)]), strict=True):
        own = {joint.removeprefix(f"{side}_"): p * mirror for joint, p in at.items() if joint.startswith(side)}
        own.setdefault("foot", own["ankle"] + size * _BALL)
        own.setdefault("collar", own["shoulder"] - (size * _HAIRLINE, 0, 0))
        at |= {f"{side}_{part}": position * mirror for part, position in _with_fingers(own, size).items()}
    return np.array([at[joint] for joint in JOINTS])


def _with_fingers(left: dict[str, Floats], size: float) -> dict[str, Floats]:
    """A hand that lacks fingers runs on from its forearm, with the thumb in front."""
    at = dict(left)
    hand = frame(at["middle1"] - at["wrist"] if "middle1" in at else at["wrist"] - at["elbow"], np.array([0, 1.0, 0]))
    usual = {finger: size * hand @ knuckle for finger, knuckle in zip(FINGERS, _KNUCKLES, strict=True)}
    # Missing knuckles lie in a row with one that is there, since the row tells how the hand is turned.
    start = next((at[f"{finger}1"] - usual[finger] for finger in FINGERS[:-1] if f"{finger}1" in at), at["wrist"])
    for finger in FINGERS:
        first = at.setdefault(f"{finger}1", start + usual[finger])
        along = hand @ (THUMB_DIRECTION if finger == "thumb" else (1, 0, 0))
        second = at.setdefault(f"{finger}2", first + size * _LINK * along)
        at.setdefault(f"{finger}3", 2 * second - first)
    return at
