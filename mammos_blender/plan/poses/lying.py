"""The held lying pose: on the back, near the side from which the person lay down."""

from dataclasses import dataclass

import numpy as np

from ...body.ik import ARMS, LEGS
from ...body.kinematics import Pose, forward, skin_points
from ...body.limbs import Aim, aim, palm_on, sole_on
from ...body.relaxed_hands import relaxed_fingers
from ...body.rotations import about, facing, heading_of, mix
from ...body.skeleton import BODY_JOINTS, FINGER_JOINTS, FINGERS, JOINT, JOINTS, SIDES, Body, pair
from ...cast.schema import Point
from ...contact.still_body import carried_by, touch
from ...core.numeric import UP, Bools, Floats, bearing, direction, ease, length, unit
from ...scene.field.bed_relief import Relief, relief_of
from ...scene.types import Bed, Seat, Site
from .settling import SINK, Bearing, Pin, settle, sinks_of
from .standing import LEFT

HEAD_ROOM = 0.13  # metres from the crown to the head end, where the bed is long enough
LEAST_HEAD_ROOM = 0.05
HEEL_ROOM = 0.1  # metres from the ankles to the foot end, at least
FOLDED = 0.72  # of a leg's length: the least room that bent legs can do with
FROM_EDGE = 0.4  # metres from the side to the spine, where the bed is wide enough
FURTHER_IN = np.linspace(-0.04, 0.2, 7)  # metres more, to find a pillow
FURTHEST_IN = 0.75  # metres from the side that a pin can draw the spine
DOUBLE = 1.35  # metres; on a wider bed, everyone leaves room for a second person
OWN_HALF = 0.34  # by lying at least this far from the middle
BEST_SHIFT = 0.11  # metres along the bed between a perch and the lying hips
MOST_SHIFT = 0.35
MOST_SINK = 0.024  # metres
STEEPEST = np.radians(27)  # a trunk propped any higher is sitting
ATTEMPTS = 2
CURLS = np.radians(np.arange(0, 52, 4))  # of the trunk, tried until it clears the pillows
SPINE = [JOINT[name] for name in ("spine1", "spine2", "spine3", "neck", "head")]
CURL_SHARES = np.array([0.3, 0.25, 0.15, 0.4, 0.2])  # the pelvis tips by a further 0.3


@dataclass(frozen=True, eq=False)
class Berth:
    """A bed as seen by one who sits on its side."""

    head: Floats  # (3,) level, towards the head end
    out: Floats  # (3,) level, off the bed
    outer: int  # the side of the body that lies along the edge: 0 left, 1 right

    def sideways(self, side: int) -> Floats:
        """Away from the spine of the lying body."""
        return self.out if side == self.outer else -self.out


def berth_of(head: Floats, perch: Pose) -> Berth:
    left = np.cross(head, UP)
    on_left = direction(heading_of(perch.rotations[0])) @ left > 0
    return Berth(head, left if on_left else -left, 0 if on_left else 1)


def underside(body: Body) -> dict[str, Bools]:
    """The skin points of the parts that bear weight."""
    parts = {"buttocks": ("pelvis",), "back": ("spine3", "collar"), "head": ("head",)}
    parts |= {f"{side}_foot": (f"{side}_ankle", f"{side}_foot") for side in SIDES}
    masks = {name: carried_by(body, *words) for name, words in parts.items()}
    near_hip = length(body.skin.offsets[:, 0]) < 0.15
    masks["buttocks"] |= carried_by(body, "hip") & near_hip
    for side in SIDES:
        masks[f"{side}_hand"] = carried_by(body, *(f"{side}_{part}" for part in ("wrist", *FINGERS)))
    return masks


def _hips_along(bed: Bed, body: Body) -> float | None:
    """Metres from the bed's middle towards its head at which the hips belong; None if the bed is too short."""
    leg = LEGS[0].length(body.rest)
    on_head = body.skin.joints[:, 0] == JOINT["head"]
    trunk = body.rest[JOINT["head"], 2] + body.skin.offsets[on_head, 0, 2].max() - body.rest[LEGS[0].root, 2]
    spare = bed.length - trunk - HEEL_ROOM
    if spare - LEAST_HEAD_ROOM < FOLDED * leg:
        return None
    return float(bed.length / 2 - trunk - np.clip(spare - leg, LEAST_HEAD_ROOM + 0.04 * (not bed.sofa), HEAD_ROOM))


def sides_for(bed: Bed, body: Body) -> list[Seat]:
    """The places to sit from which this body can lie back with little shuffling, best first."""
    along = _hips_along(bed, body)
    if along is None or not bed.sides:
        return []
    shifts = np.array([abs((side.edge - bed.centre) @ direction(bed.heading) - along) for side in bed.sides])
    ahead = direction(np.array([side.heading for side in bed.sides]))
    least = np.where(ahead @ ahead.T > 0, shifts, np.inf).min(1)
    return [bed.sides[i] for i in np.argsort(shifts) if shifts[i] <= min(least[i] + BEST_SHIFT, MOST_SHIFT)]


def _trunk(relief: Relief, body: Body, berth: Berth, hips: Floats, turn: float) -> Pose:
    """Flat on the back with the hips over `hips`, curled up as far as the pillows need."""
    rotations = np.tile(np.eye(3), (len(CURLS), len(JOINTS), 1, 1))
    rotations[:, 0] = facing(bearing(-berth.head)) @ about(LEFT, 0.3 * CURLS - np.pi / 2)
    rotations[:, SPINE] = about(LEFT, CURLS[:, None] * CURL_SHARES)
    rotations[:, JOINT["head"]] = rotations[:, JOINT["head"]] @ about(UP, turn)
    rotations[:, FINGER_JOINTS] = mix(np.eye(3), relaxed_fingers(), 0.6)
    poses = Pose(hips - rotations[:, 0] @ (body.rest[pair("hip")].mean(0) - body.rest[0]), rotations)
    skin, parts = skin_points(body.skin, forward(body.rest, poses)), underside(body)
    depth = relief.height(skin) - skin[..., 2]
    lift = depth[:, parts["buttocks"]].max(1) - SINK
    buried = depth[:, parts["back"] | parts["head"]].max(1) - lift
    best = int((np.maximum(buried, 0.03) + 0.01 * CURLS).argmin())
    return Pose(poses.pelvis[best] + lift[best] * UP, rotations[best])


def _leg(relief: Relief, body: Body, berth: Berth, pose: Pose, side: int, stretch: float, spread: float) -> Pose:
    """A straight leg lets its foot fall outwards, and a bent one stands it on the mattress."""
    limb, sideways = LEGS[side], berth.sideways(side)
    hip, leg = forward(body.rest[:BODY_JOINTS], pose).positions[limb.root], limb.length(body.rest)
    ankle = hip - stretch * leg * berth.head + spread * sideways
    ankle[2] = relief.height(ankle) + 0.07
    bent = float(ease(stretch, 0.97, 0.78))
    toes = unit(UP * (1 - bent) - (0.55 + bent) * berth.head + (0.55 - 0.25 * bent) * sideways)
    shin = unit(berth.head + 2 * bent * UP)
    return aim(body.rest, pose, limb, Aim(ankle, UP + (0.45 - 0.3 * bent) * sideways, sole_on(toes, shin)))


def _arm_on_belly(body: Body, berth: Berth, pose: Pose, side: int, height: float) -> Pose:
    """`height` is the hand's place, as a share of the way from the hips to the neck."""
    joints = forward(body.rest, pose)
    hips, neck = joints.positions[pair("hip")].mean(0), joints.positions[JOINT["neck"]]
    sideways, upwards = berth.sideways(side), unit(neck - hips)
    front = unit(UP - upwards * upwards[2])
    fingers = unit(-sideways - 0.55 * upwards)
    wrist = hips + height * (neck - hips) + 0.135 * sideways
    # The belly's height under the wrist and under the fingers, from the nearest of the skin's sparse points.
    belly = skin_points(body.skin, joints)[carried_by(body, "spine", "pelvis", "hip")] - wrist
    belly = belly[belly @ front > 0.02]
    flat = belly - np.outer(belly @ front, front)
    weights = 1 / (length(flat - np.array([0.03, 0.13])[:, None, None] * fingers) + 0.02) ** 4
    heel, tips = weights @ belly @ front / weights.sum(1)
    fingers = unit(0.1 * fingers + (tips - heel + 0.012) * front)
    wish = Aim(wrist + (heel + 0.028) * front, sideways - 0.8 * front, palm_on(side, fingers, front))
    return aim(body.rest, pose, ARMS[side], wish)


def _arm_on_mattress(relief: Relief, body: Body, berth: Berth, pose: Pose, side: int) -> Pose:
    limb, sideways = ARMS[side], berth.sideways(side)
    shoulder, arm = forward(body.rest[:BODY_JOINTS], pose).positions[limb.root], limb.length(body.rest)
    drop = shoulder[2] - relief.height(shoulder - arm * berth.head) - 0.035
    wrist = shoulder + np.sqrt(max((0.95 * arm) ** 2 - drop**2, 0.01)) * unit(0.27 * sideways - berth.head)
    wrist[2] = relief.height(wrist) + 0.04
    hand = palm_on(side, unit(0.1 * sideways - berth.head), unit(UP + 0.35 * sideways))
    return aim(body.rest, pose, limb, Aim(wrist, sideways - 0.25 * UP, hand))


def _lines(relief: Relief, bed: Bed, berth: Berth, pin: Point | None) -> Floats:
    """Metres out from the bed's middle along which to lie, best first: at the pin, or near the side on a pillow."""
    if bed.sofa:
        return np.array([0.03, 0.06])
    if pin is not None:
        wished = (np.array(pin) - bed.centre) @ berth.out + np.array([0, 0.1, 0.2])
        return np.unique(np.clip(wished, max(bed.width / 2 - FURTHEST_IN, 0), max(bed.width / 2 - FROM_EDGE, 0)))
    lines = np.unique(np.maximum(bed.width / 2 - FROM_EDGE - FURTHER_IN, OWN_HALF * (bed.width > DOUBLE)))
    along, across = bed.length / 2 - np.linspace(0.15, 0.55, 5), lines[:, None] + np.linspace(-0.16, 0.16, 5)
    heights = relief.height(bed.centre + along[:, None, None, None] * berth.head + across[..., None] * berth.out)
    return lines[np.argsort(heights.std(-1).mean(0) - 0.06 * lines)][:ATTEMPTS]


def _lie(relief: Relief, body: Body, bed: Bed, berth: Berth, hips: Floats, sinks: Floats) -> Pose:
    # The way of lying is a habit, so it follows from the body and is the same every time.
    habit = np.random.default_rng(round(1e4 * body.rest[JOINT["head"], 2]))
    stretches = habit.permutation([1.0, habit.choice([0.98, 0.965, 0.79])])
    heights = habit.permutation([0.27, 0.5])
    beside = 1 - berth.outer if (0.9 < bed.width <= DOUBLE or bed.width > 1.8) and habit.random() < 0.65 else None
    parts, full = underside(body), np.ones(1)
    hands = [] if beside is None else [f"{SIDES[beside]}_hand"]
    supports = [Bearing(parts[name], full) for name in ("buttocks", "back", "head", "left_foot", "right_foot", *hands)]

    pose = _trunk(relief, body, berth, hips, habit.uniform(0.1, 0.3) * (1, -1)[berth.outer])
    for step in range(2):  # the limbs are laid again once the trunk has settled
        room = (bed.length / 2 + (pose.pelvis - bed.centre) @ berth.head - HEEL_ROOM) / LEGS[0].length(body.rest)
        for side in (0, 1):
            stretch = max(stretches[side] * min(room - 0.08, 0.99), FOLDED - 0.1)
            pose = _leg(relief, body, berth, pose, side, stretch, 0.0 if bed.sofa else 0.035)
            if side == beside:
                pose = _arm_on_mattress(relief, body, berth, pose, side)
            else:
                pose = _arm_on_belly(body, berth, pose, side, heights[side])
        pins = [Pin(ARMS[side].end, full * step) for side in (0, 1) if side != beside]
        pose = settle(relief, body, pose.repeated(1), sinks, supports, pins, steps=5)[0]
    return pose


def lying_pose(site: Site, body: Body, bed: Bed, perch: Pose, pin: Point | None = None) -> Pose | None:
    """The pose that someone seated on the bed's side lies back into, or None if this body does not fit there."""
    along = _hips_along(bed, body)
    if along is None:
        return None
    relief, berth = relief_of(site, bed), berth_of(direction(bed.heading), perch)
    for line in _lines(relief, bed, berth, pin):
        sinks = sinks_of(body)
        for _ in range(2):  # the relief rounds off sharp edges, so skin that is really too deep is held further off
            pose = _lie(relief, body, bed, berth, bed.centre + along * berth.head + line * berth.out, sinks)
            depth = touch(site.field, body, pose, np.ones(len(sinks), bool)).depth
            trunk = unit(forward(body.rest[:BODY_JOINTS], pose).positions[JOINT["neck"]] - pose.pelvis)
            if depth.max() < MOST_SINK and trunk[2] < np.sin(STEEPEST):
                return pose
            sinks = sinks - np.clip(depth - SINK, 0, 0.02)
    return None
