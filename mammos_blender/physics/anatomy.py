"""A person as rigid segments: their masses, how far each joint turns, and how strong it is."""

from dataclasses import dataclass

import numpy as np

from ..body.kinematics import Pose, forward, skin_points
from ..body.skeleton import BODY_JOINTS, JOINT, JOINTS, PARENTS, Body
from ..contact.still_body import carried_by
from ..core.numeric import Floats, Ints

DENSITY = 880.0  # kg/m³; less than flesh, since the skin points lie on clothes and hair
SEGMENTS = tuple(joint for joint in range(BODY_JOINTS) if not JOINTS[joint].endswith("foot"))  # toes have no mass
HAND_LENGTH, HEAD_LENGTH, SEAT_DEPTH = 0.15, 0.17, 0.14  # metres beyond the wrist, above the head, below the pelvis

# For the left side: the least and the most of the rotation vector in radians, and N m for each kg of the body.
_JOINTS = {
    "hip": ((-2.3, -1.0, -0.8), (0.55, 0.45, 0.9), (2.9, 2.2, 1.0)),
    "knee": ((0.1, -0.15, -0.3), (2.5, 0.15, 0.3), (2.9, 2.5, 1.0)),
    "ankle": ((-0.65, -0.55, -0.5), (0.9, 0.55, 0.5), (2.0, 0.8, 0.7)),
    "spine": ((-0.25, -0.3, -0.35), (0.5, 0.3, 0.35), (3.0, 2.5, 1.3)),
    "neck": ((-0.5, -0.4, -0.7), (0.6, 0.4, 0.7), (0.45, 0.4, 0.2)),
    "head": ((-0.5, -0.35, -0.7), (0.5, 0.35, 0.7), (0.35, 0.3, 0.2)),
    "collar": ((-0.2, -0.45, -0.35), (0.2, 0.25, 0.3), (1.5, 2.0, 2.0)),
    "shoulder": ((-2.0, -1.5, -2.0), (1.5, 1.6, 0.9), (0.8, 1.1, 1.1)),
    "elbow": ((-1.7, -1.5, -2.6), (1.7, 1.5, -0.08), (0.4, 0.8, 0.8)),
    "wrist": ((-1.5, -1.3, -0.6), (1.5, 1.2, 0.6), (0.2, 0.3, 0.3)),
}
_CHILD = {"pelvis": "spine1", "spine3": "neck"}  # where there are several


@dataclass(frozen=True, eq=False)
class Anatomy:
    """One row for each of SEGMENTS, in the zero pose's axes and from the segment's joint."""

    masses: Floats  # (S,) kg
    centres: Floats  # (S, 3) metres
    inertias: Floats  # (S, 3) kg m², about the centre
    sizes: Floats  # (S, 3) half of each segment's extent
    lower: Floats  # (S - 1, 3) radians; the pelvis has no limit
    upper: Floats
    torques: Floats  # (S - 1, 3) N m

    @property
    def mass(self) -> float:
        return float(self.masses.sum())


def anatomy_of(body: Body, strength: float) -> Anatomy:
    """Each segment is an elliptic cylinder, as thick as the skin round it."""
    zero = Pose(body.rest[0], np.tile(np.eye(3), (len(JOINTS), 1, 1)))
    skin = skin_points(body.skin, forward(body.rest, zero))
    carriers = np.array([_carrier(joint) for joint in body.skin.joints[:, 0]])
    masses, centres, inertias, sizes = zip(*(_segment(body, joint, skin, carriers) for joint in SEGMENTS), strict=True)
    lower, upper, torques = np.array([_limits(JOINTS[joint]) for joint in SEGMENTS[1:]]).swapaxes(0, 1)
    shapes = map(np.array, (masses, centres, inertias, sizes))
    return Anatomy(*shapes, lower, upper, torques * sum(masses) * strength)  # type: ignore[call-arg]


def _carrier(joint: int) -> int:
    return joint if joint in SEGMENTS else _carrier(PARENTS[joint])


def _segment(body: Body, joint: int, skin: Floats, carriers: Ints) -> tuple[float, Floats, Floats, Floats]:
    name, origin = JOINTS[joint], body.rest[joint]
    part, own = name.split("_")[-1], skin[carriers == joint] - origin
    if part == "ankle":
        axis, ends = 1, (-body.toe, body.heel)
    elif part == "wrist":
        axis, ends = 0, (0.0, np.sign(origin[0]) * HAND_LENGTH)
    elif part == "head":
        axis, ends = 2, (-0.02, HEAD_LENGTH)
    else:
        bone = body.rest[JOINT[_CHILD[name]] if name in _CHILD else PARENTS.index(joint)] - origin
        axis = 0 if part in ("collar", "shoulder", "elbow") else 2
        ends = (-SEAT_DEPTH / 2 if part == "pelvis" else 0.0, bone[axis])
    if part == "pelvis" or part.startswith("spine"):  # few points belong to one vertebra, so take a slice of the trunk
        trunk = carried_by(body, "pelvis", "spine", "collar", "hip")
        own = skin[trunk & (np.abs(skin[:, 2] - origin[2] - np.mean(ends)) < 0.09)] - origin
    centre, size = np.zeros(3), np.full(3, 0.04)
    if len(own) >= 4 and part != "collar":
        centre, size = (own.min(0) + own.max(0)) / 2, np.sqrt(2) * own.std(0)
    centre[axis], size[axis] = np.mean(ends), np.ptp(ends) / 2
    mass = DENSITY * 2 * np.pi * size.prod()
    spread = size**2 / np.where(np.arange(3) == axis, 3, 4)
    return mass, centre, mass * (spread.sum() - spread), size


def _limits(name: str) -> Floats:
    lower, upper, torque = np.array(_JOINTS[name.split("_")[-1].rstrip("123")])
    if name.startswith("right"):
        lower[1:], upper[1:] = -upper[1:], -lower[1:].copy()
    return np.array([lower, upper, torque])
