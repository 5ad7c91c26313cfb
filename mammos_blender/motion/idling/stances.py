"""The legs and the trunk of a posture, fitted to one body in one place."""

from dataclasses import dataclass, field, replace

import numpy as np

from ...body.ik import ARMS, LEGS
from ...body.kinematics import Pose, forward
from ...body.limbs import Aim, aim
from ...body.rotations import about, from_vector, inverse, rotate, to_vector
from ...body.skeleton import BODY_JOINTS, JOINT, SIDES, Body, pair
from ...contact.moving_body import FEET
from ...contact.still_body import carried_by
from ...core.numeric import UP, Floats, length, unit
from ...nets.idle_net import LEG, SHIFT, STANCE, Hand
from ..curves import SPINE, turned
from .carriage import shift_of, turns_of
from .hand_places import FIST, FOREARM, chin_of, on_knee
from .repertoire import Legs, Trunk, Upper
from .room import Room

NARROWER = 0.75  # of the captured shift, since an anchor's feet are closer together
MOST_SHIFT = (0.055, 0.015)  # metres, sideways and ahead
STEP_OUT, STEP_AHEAD = (0.02, 0.07), (0.05, 0.15)  # metres
TOE_OUT = np.radians(14)  # of a foot that bears nothing
HUNCH = np.radians(13)
STRETCHES = (0.22, 0.13, 0.04)  # metres that a sitter's feet go forward, or failing that
SPREAD = 0.065  # metres that each goes out
STRAIGHTEST = 0.97  # of a sitter's leg
SHINS_APART = 0.105  # metres
SLIMMEST = 0.082  # metres of radius; slimmer thighs cross no closer, or the shins would meet
THICKEST = 0.245  # of its length: the radius of a thigh that another can be laid over
LEANS = np.radians(np.arange(4, 46, 2.0))
LOWEST_AT_TABLE = np.radians(32)
RECLINES = np.radians(np.arange(5, 26, 2.5))
SLIDE = 0.07  # metres forward, of hips that sink into a seat
ELBOW_SHORT = 1.1  # of an upper arm, from shoulder to thigh: it is the forearm that bears
PROPPED = (0.6, 0.93)  # the chin's height over a table, as a share of the forearm and fist that it rests on
ONTO_TABLE = 0.05  # metres from its edge to an elbow that stands on it, or to one that overhangs it
TOUCHING = -0.012  # metres
LEG_JOINTS = [joint for leg in LEGS for joint in leg.joints]
_BACK, _SEAT = [JOINT["spine2"], JOINT["spine3"], *pair("collar")], [0, *pair("hip")]
_BELOW_ARMS = [0, *SPINE, JOINT["neck"], JOINT["head"], *LEG_JOINTS, *pair("foot")]
_LEAN = {"pelvis": 0.4, "spine1": 0.35, "spine2": 0.3, "spine3": 0.1, "neck": -0.3, "head": -0.5}
_RECLINE = {"pelvis": -1.15, "spine2": 0.2, "spine3": 0.25, "neck": 0.35, "head": 0.35}


@dataclass(frozen=True, eq=False)
class Stance:
    """As a departure from the held pose, so that it lies over any style. Vectors are in the world, but for `turns`."""

    turns: Floats = field(default_factory=lambda: np.zeros((BODY_JOINTS, 3)))  # rotation vectors
    shift: Floats = field(default_factory=lambda: np.zeros(3))  # of the pelvis
    steps: Floats = field(default_factory=lambda: np.zeros((2, 3)))  # of the ankles
    soles: Floats = field(default_factory=lambda: np.zeros((2, 3)))  # rotation vectors
    free: int | None = None  # the foot that comes into place last, and leaves first
    way_out: Floats = field(default_factory=lambda: np.zeros(3))  # by which that one gets round the other

    def on(self, held: Pose) -> Pose:
        rotations = held.rotations.copy()
        rotations[:BODY_JOINTS] = rotations[:BODY_JOINTS] @ from_vector(self.turns)
        return Pose(held.pelvis + self.shift, rotations)


def _stance(room: Room, pose: Pose) -> Stance:
    now, held, ankles = forward(room.body.rest[:BODY_JOINTS], pose), room.joints, pair("ankle")
    return Stance(
        to_vector(inverse(room.held.rotations[:BODY_JOINTS]) @ pose.rotations[:BODY_JOINTS]),
        pose.pelvis - room.held.pelvis,
        now.positions[ankles] - held.positions[ankles],
        to_vector(now.orientations[ankles] @ inverse(held.orientations[ankles])),
    )


def hunched(stance: Stance) -> Stance:
    """With the shoulders drawn forward, without which no elbows get round the ribs."""
    turns = stance.turns.copy()
    turns[pair("collar"), 2] += -HUNCH, HUNCH
    return replace(stance, turns=turns)


def _feet(room: Room) -> list[Aim]:
    """As they are held."""
    at, soles = room.joints.positions, room.joints.orientations
    return [Aim(at[leg.end], rotate(soles[leg.root], np.array([0, -1.0, 0])), soles[leg.end]) for leg in LEGS]


def _stepped(room: Room, foot: Aim, side: int, step: Floats) -> Aim:
    turn = about(UP, TOE_OUT * (1 - 2 * side))
    return Aim(foot.target + step, foot.pole + 0.12 * room.out(side), turn @ foot.orientation)


def _with_feet(body: Body, pose: Pose, feet: list[Aim]) -> Pose:
    for leg, foot in zip(LEGS, feet, strict=True):
        pose = aim(body.rest, pose, leg, foot)
    return pose


def standing(room: Room, legs: Legs, free: int, carriage: Floats, plain: Floats, trunk_free: bool) -> Stance | None:
    """The network's carriage, on a straight bearing leg. `plain` is what it has for a person who merely stands."""
    body, size, departure, feet = room.body, LEGS[0].length(room.body.rest) / LEG, carriage - plain, _feet(room)
    departure[SHIFT] = np.clip(NARROWER * departure[SHIFT], np.negative(MOST_SHIFT), MOST_SHIFT)
    if legs is Legs.ONE_OUT:
        wide, staggered = size * carriage[STANCE]
        out = np.clip(wide - length(feet[0].target - feet[1].target), *STEP_OUT)
        ahead = np.clip(STEP_AHEAD[0] + 3 * abs(staggered), *STEP_AHEAD)
        feet[free] = _stepped(room, feet[free], free, out * room.out(free) + ahead * room.ahead)
        if not room.on_floor(feet[free].target + np.outer([0, body.toe], room.ahead)):
            return None
    pose = Stance(turns_of(departure, False) * trunk_free, size * shift_of(departure, room.held)).on(room.held)
    thighs = forward(body.rest[:3], pose).positions[pair("hip")] - [foot.target for foot in feet]
    span = length(room.joints.positions[pair("hip")] - room.joints.positions[pair("ankle")]).max()
    drop = (thighs[:, 2] - np.sqrt(span**2 - length(thighs[:, :2]) ** 2)).max()
    return replace(_stance(room, _with_feet(body, Pose(pose.pelvis - drop * UP, pose.rotations), feet)), free=free)


def _bent(room: Room, pose: Pose, shares: dict[str, float], angles: Floats, slide: float = 0.0) -> Pose:
    """Rolled over the hip joints by each of the angles, with the feet where they were."""
    joints, vectors = [JOINT[name] for name in shares], np.outer(angles, list(shares.values()))[..., None] * [1, 0, 0]
    poses, rest = turned(pose.repeated(len(angles)), joints, vectors), room.body.rest
    hips = room.joints.positions[pair("hip")].mean(0) + slide * room.ahead
    poses = Pose(hips - poses.rotations[:, 0] @ (rest[pair("hip")].mean(0) - rest[0]), poses.rotations)
    return _with_feet(room.body, poses, _feet(room))


def _sunk_back(room: Room, pose: Pose) -> Pose | None:
    """Until the backrest is met. Somebody who is at it already slides forward first."""
    poses = _bent(room, pose, _RECLINE, RECLINES, SLIDE * room.size * (room.held_depths[_BACK].max() > TOUCHING))
    depths = room.depths(poses)[0]
    sound = (depths <= room.allowed)[:, _BELOW_ARMS + pair("collar")].all(1) & (depths[:, _BACK].max(1) > TOUCHING)
    sound &= depths[:, _SEAT].max(1) > min(room.held_depths[_SEAT].max(), 0.01) - 0.008
    return poses[int(np.flatnonzero(sound)[-1])] if sound.any() else None


def _leant_forward(room: Room, pose: Pose, chin: bool) -> Pose | None:
    """Until the elbows are on the table or on the knees."""
    poses, (upper, fore) = _bent(room, pose, _LEAN, LEANS), ARMS[0].lengths(room.body.rest)
    joints = forward(room.body.rest, poses)
    shoulders = joints.positions[:, pair("shoulder")].mean(1)
    if room.table is None:
        elbows = (on_knee(room, 0) + on_knee(room, 1)) / 2
        return (
            None
            if chin or not (met := length(shoulders - elbows) < ELBOW_SHORT * upper).any()
            else poses[int(met.argmax())]
        )
    height = room.table + FOREARM
    ahead = np.sqrt(np.maximum(upper**2 - (shoulders[:, 2] - height) ** 2, 0))
    edge = shoulders * [1, 1, 0] + (ahead + (-ONTO_TABLE if chin else ONTO_TABLE))[:, None] * room.ahead + height * UP
    met = (ahead > 0.08) & np.isfinite(room.around.field.cast(edge, edge - 1.3 * FOREARM * UP))
    met &= unit(joints.positions[:, JOINT["neck"]] - joints.positions[:, 0])[:, 2] > np.cos(LOWEST_AT_TABLE)
    if chin:
        steepness = (chin_of(room.body, joints)[:, 2] - height) / (fore + FIST * room.size)
        met &= (PROPPED[0] < steepness) & (steepness < PROPPED[1])
    return poses[int(met.argmax())] if met.any() else None


def _thigh_radius(body: Body) -> float:
    offsets = body.skin.offsets[carried_by(body, f"{SIDES[0]}_hip"), 0]
    return float(length(offsets[offsets[:, 2] < -0.4 * LEGS[0].lengths(body.rest)[0], :2]).mean())


def _knees_crossed(room: Room, pose: Pose, free: int) -> list[Aim] | None:
    (thigh, shin), feet, out = LEGS[0].lengths(room.body.rest), _feet(room), room.out(free)
    if (radius := _thigh_radius(room.body)) > THICKEST * thigh:
        return None
    hips, under = forward(room.body.rest[:3], pose).positions[pair("hip")], feet[1 - free]
    ankle = under.target - ((under.target - hips.mean(0)) @ out - 0.01) * out
    feet[1 - free] = Aim(ankle, UP + room.ahead + 0.12 * out, under.orientation)
    borne = forward(room.body.rest[:BODY_JOINTS], aim(room.body.rest, pose, LEGS[1 - free], feet[1 - free]))
    over = (
        borne.positions[LEGS[1 - free].middle]
        + (0.055 + max(radius, SLIMMEST * room.size)) * UP
        - 0.06 * out
        - 0.03 * room.ahead
    )
    knee = hips[free] + thigh * unit(over - hips[free])
    ankle = knee + shin * unit(0.55 * room.ahead - 0.3 * out - 0.8 * UP)
    sole = about(UP, -0.25 * (1 - 2 * free)) @ about(room.out(0), -0.1) @ feet[free].orientation
    feet[free] = Aim(ankle, knee - (hips[free] + ankle) / 2, sole)
    return feet


def _ankles_crossed(room: Room, free: int, stretch: float) -> list[Aim]:
    feet, out = _feet(room), room.out(free)
    middle = (feet[0].target + feet[1].target) / 2 + stretch * room.ahead
    shin = unit(room.joints.positions[pair("knee")].mean(0) - middle)
    over = middle + SHINS_APART * np.cross(room.out(0), shin) - 0.04 * out + 0.005 * UP
    sole = about(UP, -0.3 * (1 - 2 * free)) @ about(room.out(0), 0.1) @ feet[free].orientation
    feet[1 - free] = Aim(middle + 0.03 * out, UP + room.ahead - 0.55 * out, feet[1 - free].orientation)
    feet[free] = Aim(over, UP + room.ahead + 0.55 * out, sole)
    return feet


def _seated_feet(room: Room, pose: Pose, legs: Legs, free: int) -> list[list[Aim]]:
    """The ways to have them so, best first."""
    feet, stretches = _feet(room), room.size * np.array(STRETCHES)
    if legs is Legs.KNEES_CROSSED:
        return [crossed] if (crossed := _knees_crossed(room, pose, free)) else []
    if legs is Legs.ANKLES_CROSSED:
        return [_ankles_crossed(room, free, stretch) for stretch in stretches]
    if legs is Legs.APART:
        return [[_stepped(room, foot, side, SPREAD * room.size * room.out(side)) for side, foot in enumerate(feet)]]
    steps = (_stepped(room, feet[free], free, far * (room.ahead + 0.2 * room.out(free))) for far in stretches[:-1])
    return [[step, feet[1]] if free == 0 else [feet[0], step] for step in steps]


def seated(room: Room, upper: Upper, legs: Legs, free: int, departure: Floats) -> Stance | None:
    """The network turns chest and shoulders by its `departure`. What there is to lean on decides the rest."""
    pose: Pose | None = (upright := Stance(turns_of(departure * 0.5, True)).on(room.held))
    if upper.trunk is Trunk.BACK:
        pose = _sunk_back(room, room.held)
    elif upper.trunk is Trunk.FORWARD:
        pose = _leant_forward(room, upright, upper.leading is Hand.CHIN)
    if pose is None or legs is Legs.AS_HELD:
        return None if pose is None else _stance(room, pose)
    hips = forward(room.body.rest[:3], pose).positions[pair("hip")]
    over = 0.13 * room.ahead + 0.13 * UP + 0.03 * room.out(free)
    rounding = {Legs.KNEES_CROSSED: over, Legs.ANKLES_CROSSED: 0.7 * over}
    for feet in _seated_feet(room, pose, legs, free):
        ankles, crossed = np.array([foot.target for foot in feet]), legs in rounding
        if length(hips - ankles).max() > STRAIGHTEST * LEGS[0].length(room.body.rest):
            continue
        posed = _with_feet(room.body, pose, feet)
        clear = (room.depths(posed.repeated(1))[0] <= room.allowed)[0, LEG_JOINTS + FEET].all()
        if clear and room.shoes_free(posed) and room.on_floor(ankles[[1 - free] if crossed else [0, 1]]):
            return replace(_stance(room, posed), free=free, way_out=rounding.get(legs, np.zeros(3)) * room.size)
    return None
