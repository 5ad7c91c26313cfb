"""From sitting on a bed's side to lying on it, and back.

The trunk and each limb follow keys of their own, timed as shares of the whole move. The rough motion that they give
is then settled against the bed.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import BSpline, PchipInterpolator

from ..body.aim import Aim, aim, aim_of
from ..body.ik import ARMS, LEGS, Limb
from ..body.kinematics import Joints, Pose, forward, skin_points
from ..body.rotations import about, between, facing, from_six, heading_of, mix, to_six
from ..body.skeleton import BODY_JOINTS, FINGER_JOINTS, JOINT, SIDES, Body, pair
from ..numeric import UP, Floats, direction, ease, length, unit, wrap
from ..plan.lying import CURL_SHARES, LEFT, SPINE, Berth, berth_of, palm_on, sole_on, underside
from ..plan.settling import SINK, Pin, Support, settle
from ..scene.relief import Relief, relief_of
from ..scene.types import Bed, Scene
from .curves import smooth

ROUNDING = 0.06  # seconds over which the corners of keyed curves are blurred
KNOTS = 15  # of the curves by which settling may change the motion
HAND_ROOM = 0.55  # metres of bed beside the lying spine that a planted hand needs


@dataclass(frozen=True)
class _Lean:
    """A key of the trunk. Shares run from 0 on the perch to 1 lying."""

    time: float
    swivel: float  # share of the turn from facing off the bed to facing its foot
    slide: float  # share of the hips' way
    tilt: float  # share of the trunk's way down
    sideways: float = 0.0  # degrees by which the lean goes off the bed, not straight towards its head
    curl: float = 0.0  # degrees of extra rounding of the back and neck
    roll: float = 0.0  # degrees onto the outer side


_LYING_DOWN = (
    _Lean(0.18, 0.1, 0.0, 0.22, sideways=-22, curl=12, roll=10),
    _Lean(0.34, 0.48, 0.1, 0.41, sideways=-24, curl=22, roll=8),
    _Lean(0.5, 0.93, 0.36, 0.46, sideways=-6, curl=28),
    _Lean(0.63, 1.0, 0.95, 0.48, curl=30),
    _Lean(0.77, 1.0, 1.0, 0.76, curl=34),
    _Lean(0.89, 1.0, 1.0, 0.96, curl=16),
)
_GETTING_UP = (
    _Lean(0.14, 1.0, 1.0, 0.96, curl=14, roll=8),
    _Lean(0.32, 0.96, 0.95, 0.74, sideways=6, curl=30, roll=28),
    _Lean(0.48, 0.82, 0.55, 0.5, sideways=-4, curl=26, roll=24),
    _Lean(0.64, 0.34, 0.15, 0.32, sideways=-12, curl=20, roll=10),
    _Lean(0.82, 0.03, 0.0, 0.09, sideways=60, curl=16),
)

_Keys = list[tuple[float, Aim]]


@dataclass(frozen=True, eq=False)
class _Stage:
    """What stays the same throughout one move."""

    body: Body
    bed: Bed
    relief: Relief
    berth: Berth
    perch: Pose
    lying: Pose
    time: Floats  # (T,) 0 to 1

    def joints(self, pose: Pose) -> Joints:
        return forward(self.body.rest[:BODY_JOINTS], pose)

    def hips(self, pose: Pose) -> Floats:
        return self.joints(pose).positions[..., pair("hip"), :].mean(-2)

    def aim(self, pose: Pose, limb: Limb) -> Aim:
        return aim_of(self.body.rest, self.joints(pose), limb)

    def frame(self, time: float) -> int:
        return round(time * (len(self.time) - 1))

    def on_bed(self, point: Floats, above: float, margin: float = 0.09) -> Floats:
        """`above` the surface at a point's place in plan, drawn in to `margin` from the side."""
        point = (
            point - max((point - self.bed.centre) @ self.berth.out + margin - self.bed.width / 2, 0) * self.berth.out
        )
        return np.append(point[:2], min(float(self.relief.height(point)), self.bed.centre[2] + 0.2) + above)

    def during(self, start: float, end: float, fade: float = 0.05) -> Floats:
        return ease(self.time, start - fade, start) * ease(self.time, end + fade, end)

    def curve(self, times: Sequence[float], values: Sequence[Floats | float]) -> Floats:
        """Through keys without overshooting them, and at rest before the first and after the last."""
        padded = np.array([values[0], *values, values[-1]])
        return smooth(PchipInterpolator([-1, *times, 2], padded)(self.time), ROUNDING)


def _stage(scene: Scene, body: Body, perch: Pose, lying: Pose, count: int) -> _Stage:
    spine = forward(body.rest[:BODY_JOINTS], lying).positions[JOINT["neck"]] - lying.pelvis

    def misfit(bed: Bed) -> float:
        nearest = min((length(side.edge - perch.pelvis) for side in bed.sides), default=np.inf)
        return float(nearest - unit(spine) @ direction(bed.heading))

    bed = min(scene.beds, key=misfit)
    berth = berth_of(direction(bed.heading), perch)
    return _Stage(body, bed, relief_of(scene.field, bed), berth, perch, lying, np.linspace(0, 1, count))


def _trunk(stage: _Stage, keys: Sequence[_Lean], rising: bool) -> Pose:
    """The whole move with the buttocks on the bed, and the limbs merely blended."""
    first, last = (1.0, 0.0) if rising else (0.0, 1.0)
    keys = [_Lean(0.02, first, first, first), *keys, _Lean(0.98, last, last, last)]
    rows = [
        np.array([key.swivel, key.slide, key.tilt, *np.radians([key.sideways, key.curl, key.roll])]) for key in keys
    ]
    swivel, slide, tilt, sideways, curl, roll = stage.curve([key.time for key in keys], rows).T
    berth, perch, lying, outwards = stage.berth, stage.perch, stage.lying, (1, -1)[stage.berth.outer]

    def spine(pose: Pose) -> Floats:
        return unit(stage.joints(pose).positions[..., JOINT["neck"], :] - stage.hips(pose))

    poses = perch.towards(lying, tilt)
    rotations = poses.rotations
    rotations[:, SPINE] = rotations[:, SPINE] @ about(LEFT, curl[:, None] * CURL_SHARES)
    # The chest and the head lead the hips into a roll.
    rotations[:, SPINE] = rotations[:, SPINE] @ about(UP, outwards * roll[:, None] * [0.1, 0.15, 0.2, 0.3, 0.3])
    start, end = heading_of(perch.rotations[0]), heading_of(lying.rotations[0])
    rotations[:, 0] = facing(start + swivel * wrap(end - start))
    angle = tilt * np.arccos(spine(lying)[2])
    level = np.outer(np.cos(sideways), berth.head) + np.outer(np.sin(sideways), berth.out)
    wanted = unit(
        np.sin(angle)[:, None] * level + np.cos(angle)[:, None] * UP + np.outer(ease(tilt, 0.25, 0), spine(perch) - UP)
    )
    rotations[:, 0] = about(wanted, 0.6 * outwards * roll) @ between(spine(poses), wanted) @ rotations[:, 0]

    hips = stage.hips(perch) + slide[:, None] * (stage.hips(lying) - stage.hips(perch))
    poses = Pose(poses.pelvis + hips - stage.hips(poses), rotations)
    skin = skin_points(stage.body.skin, forward(stage.body.rest, poses))[:, underside(stage.body)["buttocks"]]
    surface = np.minimum(stage.relief.height(skin), stage.bed.centre[2] + 0.05)
    lift = smooth((surface - skin[..., 2]).max(1) - SINK, 2 * ROUNDING) * stage.during(0.2, 0.8, 0.2)
    return Pose(poses.pelvis + lift[:, None] * UP, rotations)


def _leg_in_air(stage: _Stage, trunk: Pose, side: int, time: float, swing: float, reach: float, above: float) -> Aim:
    """The ankle `reach` leg lengths out from the hip, `swing` degrees round towards the foot end, over the mattress."""
    berth, hip = stage.berth, stage.joints(trunk[stage.frame(time)]).positions[LEGS[side].root]
    ahead = np.cos(np.radians(swing)) * berth.out - np.sin(np.radians(swing)) * berth.head
    ankle = hip + reach * sum(LEGS[side].lengths(stage.body.rest)) * ahead
    ankle[2] = stage.bed.centre[2] + above
    return Aim(ankle, UP + 0.5 * ahead, sole_on(unit(ahead + (0.25 + above) * UP), UP))


def _leg_drawn_up(stage: _Stage, side: int, reach: float) -> Aim:
    """The sole flat on the mattress, below the lying hip."""
    berth, limb = stage.berth, LEGS[side]
    hip, heel = stage.joints(stage.lying).positions[[limb.root, limb.end]]
    away = min(reach * sum(limb.lengths(stage.body.rest)), (hip - heel) @ berth.head)
    ankle = stage.on_bed(hip - away * berth.head + 0.015 * berth.sideways(side), stage.body.rest[limb.end, 2])
    toes = unit(0.15 * berth.sideways(side) - berth.head + 0.12 * UP)
    return Aim(ankle, UP + 0.12 * berth.sideways(side), sole_on(toes, UP))


def _hand_planted(stage: _Stage, side: int, place: Floats, fingers: Floats, pole: Floats) -> Aim:
    return Aim(stage.on_bed(place, 0.035), pole, palm_on(side, unit(unit(fingers) + 0.05 * UP), UP))


def _hand_carried(stage: _Stage, trunk: Pose, side: int, time: float) -> Aim:
    """Where blending the two held poses leaves a hand, and a little clear of the body."""
    pose = trunk[stage.frame(time)]
    blended = stage.aim(pose, ARMS[side])
    return Aim(blended.target - 0.04 * pose.rotations[0, :, 1], blended.pole, blended.orientation)


def _passing(one: Aim, other: Aim, lift: Floats) -> Aim:
    halfway = mix(one.orientation, other.orientation, 0.5)
    return Aim((one.target + other.target) / 2 + lift, unit(one.pole) + unit(other.pole), halfway)


def _limb(stage: _Stage, poses: Pose, limb: Limb, keys: _Keys) -> Pose:
    times = [time for time, _ in keys]
    rows = stage.curve(times, [np.concatenate([k.target, unit(k.pole), to_six(k.orientation)]) for _, k in keys])
    return aim(stage.body.rest, poses, limb, Aim(rows[:, :3], rows[:, 3:6], from_six(rows[:, 6:])))


def _finish(
    stage: _Stage, poses: Pose, ends: tuple[Pose, Pose], keys: dict[Limb, _Keys], hands: dict[int, Floats]
) -> Pose:
    """Add the limbs, meet both held poses exactly, and settle. `hands` says when each is planted."""
    pins = []
    for limb, own in keys.items():
        poses = _limb(stage, poses, limb, own)
        held = [stage.during(a, b, 0.03) for (a, one), (b, other) in zip(own, own[1:], strict=False) if one is other]
        pins.append(Pin(limb.end, 0.7 * np.max(held, 0)))
    parts = underside(stage.body)
    supports = [Support(parts["buttocks"], np.ones(len(stage.time)))]
    for side, planted in hands.items():
        fingers = np.arange(FINGER_JOINTS.start, FINGER_JOINTS.stop).reshape(2, -1)[side]
        poses.rotations[:, fingers] = mix(poses.rotations[:, fingers], np.eye(3), 0.75 * planted[:, None])
        supports.append(Support(parts[f"{SIDES[side]}_hand"], 0.7 * planted))
    poses = poses.towards(ends[0], ease(stage.time, 0.12, 0.0)).towards(ends[1], ease(stage.time, 0.9, 1.0))

    knots = np.concatenate([[0] * 3, np.linspace(0, 1, min(KNOTS, len(stage.time) // 3 + 2)), [1] * 3])
    basis = BSpline.design_matrix(stage.time, knots, 3).toarray()[:, 2:-2]
    return settle(stage.relief, stage.body, poses, supports, pins, basis)


def recline(scene: Scene, body: Body, perch: Pose, lying: Pose, count: int) -> Pose:
    """`count` frames from exactly `perch` to exactly `lying`.

    One hand takes the weight, the legs swing up in turn, the hips shuffle in, and the head is laid down last.
    """
    stage = _stage(scene, body, perch, lying, count)
    trunk = _trunk(stage, _LYING_DOWN, rising=False)
    head, out, outer = stage.berth.head, stage.berth.out, stage.berth.outer
    keys, hands = {}, {}
    for side, lag in ((1 - outer, 0.0), (outer, 0.08)):
        floor, drawn, laid = (
            stage.aim(perch, LEGS[side]),
            _leg_drawn_up(stage, side, 0.66),
            stage.aim(lying, LEGS[side]),
        )
        low = (floor.target[2] - stage.bed.centre[2]) * 0.35
        keys[LEGS[side]] = [
            (0.0, floor),
            (0.15 + lag, floor),
            (0.27 + lag, _leg_in_air(stage, trunk, side, 0.27 + lag, 22, 0.72, low)),
            (0.37 + lag, _leg_in_air(stage, trunk, side, 0.37 + lag, 58, 0.74, 0.17)),
            (0.49 + lag, drawn),
            (0.7 + lag, drawn),
            (0.9 + lag / 2, laid),
            (1.0, laid),
        ]

    seated, lain = stage.hips(perch), stage.hips(lying)
    lap, rest = stage.aim(perch, ARMS[outer]), stage.aim(lying, ARMS[outer])
    prop = _hand_planted(stage, outer, seated + 0.32 * head + 0.04 * out, out + 0.5 * head, head - 0.4 * out)
    beside = _hand_planted(stage, outer, lain + 0.08 * head + 0.27 * out, 0.3 * out - head, head + 0.3 * out - 0.5 * UP)
    keys[ARMS[outer]] = [(0.0, lap), (0.02, lap), (0.11, _passing(lap, prop, 0.07 * UP)), (0.2, prop), (0.6, prop)]
    keys[ARMS[outer]] += [(0.66, _passing(prop, beside, 0.04 * UP)), (0.72, beside), (0.83, beside)]
    keys[ARMS[outer]] += [(0.9, _passing(beside, rest, 0.07 * UP)), (0.98, rest)]
    hands[outer] = np.maximum(stage.during(0.22, 0.58), stage.during(0.74, 0.81))

    inner = 1 - outer
    lap, rest = stage.aim(perch, ARMS[inner]), stage.aim(lying, ARMS[inner])
    keys[ARMS[inner]] = [(0.0, lap), (0.08, lap), (0.26, _hand_carried(stage, trunk, inner, 0.26))]
    if stage.bed.width / 2 + (lain - stage.bed.centre) @ out > HAND_ROOM:
        prop = _hand_planted(
            stage, inner, lain + 0.1 * head - 0.26 * out, -0.5 * out - head, head - 0.3 * out - 0.3 * UP
        )
        keys[ARMS[inner]] += [(0.38, _passing(keys[ARMS[inner]][-1][1], prop, 0.05 * UP)), (0.5, prop), (0.8, prop)]
        keys[ARMS[inner]] += [(0.88, _passing(prop, rest, 0.05 * UP))]
        hands[inner] = stage.during(0.52, 0.78)
    else:
        keys[ARMS[inner]] += [(time, _hand_carried(stage, trunk, inner, time)) for time in (0.4, 0.52, 0.65, 0.8)]
    keys[ARMS[inner]].append((0.96, rest))
    return _finish(stage, trunk, (perch, lying), keys, hands)


def rise(scene: Scene, body: Body, perch: Pose, lying: Pose, count: int) -> Pose:
    """`count` frames from exactly `lying` to exactly `perch`.

    The knees come up, the body rolls onto the outer elbow, and the legs drop over the side as that arm pushes.
    """
    stage = _stage(scene, body, perch, lying, count)
    trunk = _trunk(stage, _GETTING_UP, rising=True)
    head, out, outer = stage.berth.head, stage.berth.out, stage.berth.outer
    keys = {}
    for side, lag in ((outer, 0.0), (1 - outer, 0.05)):
        floor, drawn, laid = stage.aim(perch, LEGS[side]), _leg_drawn_up(stage, side, 0.7), stage.aim(lying, LEGS[side])
        low = (floor.target[2] - stage.bed.centre[2]) * 0.3
        keys[LEGS[side]] = [
            (0.0, laid),
            (0.03 + lag, laid),
            (0.22 + lag, drawn),
            (0.33 + lag, drawn),
            (0.47 + lag, _leg_in_air(stage, trunk, side, 0.47 + lag, 60, 0.74, 0.15)),
            (0.59 + lag, _leg_in_air(stage, trunk, side, 0.59 + lag, 24, 0.72, low)),
            (0.75 + lag, floor),
            (1.0, floor),
        ]

    seated, lain = stage.hips(perch), stage.hips(lying)
    lap, rest = stage.aim(perch, ARMS[outer]), stage.aim(lying, ARMS[outer])
    beside = _hand_planted(stage, outer, lain + 0.17 * head + 0.33 * out, 0.6 * out - head, head + 0.3 * out - 0.5 * UP)
    prop = _hand_planted(stage, outer, seated + 0.29 * head + 0.08 * out, out - 0.2 * head, head - 0.4 * out)
    keys[ARMS[outer]] = [
        (0.0, rest),
        (0.02, rest),
        (0.11, _passing(rest, beside, 0.07 * UP)),
        (0.2, beside),
        (0.36, beside),
    ]
    keys[ARMS[outer]] += [(0.46, prop), (0.72, prop), (0.84, _passing(prop, lap, 0.07 * UP)), (0.95, lap)]
    hands = {outer: stage.during(0.22, 0.7)}

    inner = 1 - outer
    lap, rest = stage.aim(perch, ARMS[inner]), stage.aim(lying, ARMS[inner])
    carried = [(time, _hand_carried(stage, trunk, inner, time)) for time in (0.22, 0.35, 0.48, 0.62, 0.75)]
    keys[ARMS[inner]] = [(0.0, rest), (0.06, rest), *carried, (0.9, lap), (1.0, lap)]
    return _finish(stage, trunk, (lying, perch), keys, hands)
