"""From each source's skeleton to the reference one.

Sources disagree about what a straight back or a flat foot is. So each performer's usual upright posture is measured
over all their clips and taken as neutral, and only the movement about it is carried over.
"""

import numpy as np

from mammos_blender.body.ik import ARMS, LEGS, Limb, reach
from mammos_blender.body.kinematics import Pose, from_world
from mammos_blender.body.limbs import frame
from mammos_blender.body.relaxed_hands import relaxed_fingers
from mammos_blender.body.rotations import about, between, facing, from_vector, heading_of, inverse, to_vector
from mammos_blender.body.skeleton import FINGER_JOINTS, JOINT, JOINTS, PARENTS, SIDES, pair
from mammos_blender.core.numeric import FPS, UP, Bools, Floats, length, unit

from .bvh import Take
from .reference import REST

_MIDDLE = ("pelvis", "spine1", "spine2", "spine3", "neck", "head")
_PAIRED = ("hip", "knee", "ankle", "foot", "collar", "shoulder", "elbow", "wrist")
_SOURCES = {  # a name's prefix, its word for each side, then the joints above
    "cmu": (
        "",
        ("l", "r"),
        "hip abdomen abdomen chest neck head",
        "Thigh Shin Foot Foot.end Collar Shldr ForeArm Hand",
    ),
    "accad": (
        "",
        ("Left", "Right"),
        "Hips ToSpine Spine Spine1 Neck Head",
        "UpLeg Leg Foot ToeBase Shoulder Arm ForeArm Hand",
    ),
    "rocketbox": (
        "Bip01_",
        ("L_", "R_"),
        "Pelvis Spine Spine1 Spine2 Neck Head",
        "Thigh Calf Foot Toe0 Clavicle UpperArm Forearm Hand",
    ),
}
_SOURCES |= dict.fromkeys(("reactidle", "o3de"), _SOURCES["accad"])  # they use its joints' names
_FINGERS = ("thumb", "index", "middle", "ring", "pinky")  # in Rocketbox's order
_TRUNK = [JOINT[name] for name in _MIDDLE] + pair("collar")
SHOULDER_DROP = np.radians(6)  # of a collar bone under a hanging arm
STRAIGHT_LEG = 0.997  # of its full length


def _names(source: str) -> dict[int, str]:
    prefix, sides, middle, paired = _SOURCES[source]
    names = dict(zip(_MIDDLE, middle.split(), strict=True))
    for side, word in zip(SIDES, sides, strict=True):
        names |= {f"{side}_{ours}": word + theirs for ours, theirs in zip(_PAIRED, paired.split(), strict=True)}
        if source == "rocketbox":
            for number, finger in enumerate(_FINGERS):
                for link, ending in enumerate(("", "1", "2"), 1):
                    names[f"{side}_{finger}{link}"] = f"{word}Finger{number}{ending}"
    return {JOINT[ours]: prefix + theirs for ours, theirs in names.items()}


def _hinge_limb(limb: Limb, positions: Floats, world: Floats) -> None:
    """Orient both bones from joint positions, so that the middle joint is a pure hinge."""
    upper, lower = (
        unit(positions[:, b] - positions[:, a]) for a, b in ((limb.root, limb.middle), (limb.middle, limb.end))
    )
    hinge = np.cross(upper, lower) + 0.5 * world[:, limb.root] @ limb.hinge  # a straight limb shows no plane
    at_rest = frame(REST[limb.middle] - REST[limb.root], np.array(limb.hinge, float))
    world[:, limb.root] = frame(upper, hinge) @ at_rest.T
    world[:, limb.middle] = between(upper, lower) @ world[:, limb.root]


def _usual(rotations: Floats, frames: Bools) -> Floats:
    """The median of the chosen frames' rotations, or no rotation where there are too few to tell."""
    if frames.sum() < FPS:
        return np.eye(3)
    return from_vector(np.median(to_vector(rotations[frames]), axis=0))


def _level_feet(positions: Floats, world: Floats, upright: Bools) -> None:
    for ankle, ball in zip(pair("ankle"), pair("foot"), strict=True):
        speed = length(np.gradient(positions[:, [ankle, ball]], axis=0)).max(1) * FPS
        flat = upright & (speed <= np.percentile(speed, 30))
        if flat.any():
            world[:, ankle] = world[:, ankle] @ between(UP, unit(np.median(world[flat, ankle, 2], axis=0)))
        world[:, ball] = world[:, ankle]


def _neutralise_trunk(world: Floats, upright: Bools) -> None:
    turned_back = inverse(facing(heading_of(world[:, 0])))
    for joint in _TRUNK:
        world[:, joint] = world[:, joint] @ inverse(_usual(turned_back @ world[:, joint], upright))
    for collar, sign in zip(pair("collar"), (1, -1), strict=True):
        world[:, collar] = world[:, collar] @ about((0, sign, 0), SHOULDER_DROP)


def _share_wrist_twist(world: Floats, arm: Limb) -> None:
    """Give the forearm half of the hand's twist, since either joint alone would wring the skin."""
    twist = to_vector(inverse(world[:, arm.middle]) @ world[:, arm.end])[:, 0]
    world[:, arm.middle] = world[:, arm.middle] @ about((1, 0, 0), 0.5 * np.sin(twist) * (1 + np.cos(twist / 2)) / 2)


def retarget(source: str, takes: list[Take]) -> list[Pose]:
    """All of one performer's clips, on the reference skeleton and on the floor."""
    names, counts = _names(source), [len(next(iter(take.positions.values()))) for take in takes]
    cuts = np.cumsum(counts)[:-1]
    positions = np.zeros((sum(counts), len(JOINTS), 3))
    world = np.tile(np.eye(3), (sum(counts), len(JOINTS), 1, 1))
    for joint, name in names.items():
        positions[:, joint] = np.concatenate([take.positions[name] for take in takes])
        world[:, joint] = np.concatenate([take.orientations[name] for take in takes])

    hips, ankles = positions[:, pair("hip")], positions[:, pair("ankle")]
    straight = np.percentile(length(hips - ankles), 97)
    upright = ((hips - ankles)[..., 2].max(1) > 0.92 * straight) & (
        unit(positions[:, JOINT["neck"]] - hips.mean(1))[:, 2] > 0.94
    )
    for limb in (*LEGS, *ARMS):
        _hinge_limb(limb, positions, world)
    _level_feet(positions, world, upright)
    _neutralise_trunk(world, upright)
    for arm in ARMS:
        if source != "rocketbox":  # their hand markers sit at an angle that differs by performer
            hanging = upright & (positions[:, arm.end, 2] < hips[:, 0, 2] + 0.1)
            world[:, arm.end] = world[:, arm.end] @ inverse(
                _usual(inverse(world[:, arm.middle]) @ world[:, arm.end], hanging)
            )
        _share_wrist_twist(world, arm)
    for joint in set(range(len(JOINTS))) - set(names):
        world[:, joint] = world[:, PARENTS[joint]]
    rotations = from_world(world)
    if source != "rocketbox":
        rotations[:, FINGER_JOINTS] = relaxed_fingers()

    scale = STRAIGHT_LEG * sum(LEGS[0].lengths(REST)) / straight
    floors = [np.percentile(clip[..., 2].min(1), 20) for clip in np.split(ankles * scale, cuts)]
    lift = (REST[LEGS[0].end, 2] - np.repeat(floors, counts))[:, None] * UP
    pose = Pose(hips.mean(1) * scale + lift + world[:, 0] @ (REST[0] - REST[pair("hip")].mean(0)), rotations)
    for side, leg in enumerate(LEGS):
        pose = reach(REST, pose, leg, ankles[:, side] * scale + lift)
    return list(map(Pose, np.split(pose.pelvis, cuts), np.split(pose.rotations, cuts)))
