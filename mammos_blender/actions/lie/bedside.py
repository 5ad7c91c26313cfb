"""Turns keys for the trunk and the limbs into a smooth move on a bed, settled against it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.interpolate import BSpline, PchipInterpolator

from ...body.ik import ARMS, Limb
from ...body.kinematics import Pose, forward, skin_points
from ...body.limbs import Aim, KeyedMove, aim
from ...body.rotations import about, between, facing, from_six, heading_of, to_six
from ...body.skeleton import BODY_JOINTS, FINGERS_OF, JOINT, SIDES, Body
from ...core.numeric import UP, Floats, direction, ease, length, unit, wrap
from ...motion.curves import smooth
from ...plan.poses.lying import CURL_SHARES, SPINE, Berth, berth_of, underside
from ...plan.poses.settling import SINK, Bearing, Pin, settle, sinks_of
from ...plan.poses.standing import LEFT
from ...scene.field.bed_relief import Relief, relief_of
from ...scene.types import Bed, Site

ROUNDING = 0.06  # seconds over which the corners of keyed curves are blurred
BENT_ARMS = (0.88, 0.97)  # of their length, as in `aim`
KNOTS = 15  # of the curves by which settling may change the motion


@dataclass(frozen=True)
class TrunkKey:
    """Shares run from 0 on the perch to 1 lying."""

    time: float
    swivel: float  # share of the turn from facing off the bed to facing its foot
    slide: float  # share of the hips' way
    tilt: float  # share of the trunk's way down
    sideways: float = 0.0  # degrees by which the lean goes off the bed, not straight towards its head
    curl: float = 0.0  # degrees of extra rounding of the back and neck
    roll: float = 0.0  # degrees onto the outer side


Keys = list[tuple[float, Aim]]


@dataclass(frozen=True, eq=False)
class BedMove(KeyedMove):
    """What stays the same throughout one move."""

    bed: Bed
    relief: Relief
    berth: Berth
    perch: Pose
    lying: Pose
    time: Floats  # (T,) 0 to 1

    def frame(self, time: float) -> int:
        return round(time * (len(self.time) - 1))

    def on_bed(self, point: Floats, above: float, margin: float = 0.09) -> Floats:
        """`above` the surface at a point's place in plan, drawn in to `margin` from the side."""
        over = float((point - self.bed.centre) @ self.berth.out) + margin - self.bed.width / 2
        point = point - max(over, 0.0) * self.berth.out
        return np.append(point[:2], min(float(self.relief.height(point)), self.bed.centre[2] + 0.2) + above)

    def during(self, start: float, end: float, fade: float = 0.05) -> Floats:
        return ease(self.time, start - fade, start) * ease(self.time, end + fade, end)

    def curve(self, times: Sequence[float], values: Sequence[Floats | float]) -> Floats:
        """Through keys without overshooting them, and at rest before the first and after the last."""
        padded = np.array([values[0], *values, values[-1]])
        return smooth(PchipInterpolator([-1, *times, 2], padded)(self.time), ROUNDING)


def bed_move(site: Site, body: Body, perch: Pose, lying: Pose, count: int) -> BedMove:
    spine = forward(body.rest[:BODY_JOINTS], lying).positions[JOINT["neck"]] - lying.pelvis

    def misfit(bed: Bed) -> float:
        nearest = min((length(side.edge - perch.pelvis) for side in bed.sides), default=np.inf)
        return float(nearest - unit(spine) @ direction(bed.heading))

    bed = min(site.beds, key=misfit)
    berth = berth_of(direction(bed.heading), perch)
    return BedMove(body, bed, relief_of(site, bed), berth, perch, lying, np.linspace(0, 1, count))


def move_trunk(move: BedMove, keys: Sequence[TrunkKey], rising: bool) -> Pose:
    """The whole move with the buttocks on the bed, and the limbs merely blended."""
    first, last = (1.0, 0.0) if rising else (0.0, 1.0)
    keys = [TrunkKey(0.02, first, first, first), *keys, TrunkKey(0.98, last, last, last)]
    rows = [
        np.array([key.swivel, key.slide, key.tilt, *np.radians([key.sideways, key.curl, key.roll])]) for key in keys
    ]
    swivel, slide, tilt, sideways, curl, roll = move.curve([key.time for key in keys], rows).T
    berth, perch, lying, outwards = move.berth, move.perch, move.lying, (1, -1)[move.berth.outer]

    def spine(pose: Pose) -> Floats:
        return unit(move.joints(pose).positions[..., JOINT["neck"], :] - move.hips(pose))

    poses = perch.towards(lying, tilt)
    rotations = poses.rotations
    rotations[:, SPINE] = rotations[:, SPINE] @ about(LEFT, curl[:, None] * CURL_SHARES)
    # The chest and the head lead the hips into a roll.
    rotations[:, SPINE] = rotations[:, SPINE] @ about(UP, outwards * roll[:, None] * [0.1, 0.15, 0.2, 0.3, 0.3])
    start, end = heading_of(perch.rotations[0]), heading_of(lying.rotations[0])
    rotations[:, 0] = facing(start + swivel * wrap(end - start))
    angle = tilt * np.arccos(spine(lying)[2])
    level = np.outer(np.cos(sideways), berth.head) + np.outer(np.sin(sideways), berth.out)
    leaning = np.sin(angle)[:, None] * level + np.cos(angle)[:, None] * UP
    wanted = unit(leaning + np.outer(ease(tilt, 0.25, 0), spine(perch) - UP))
    rotations[:, 0] = about(wanted, 0.6 * outwards * roll) @ between(spine(poses), wanted) @ rotations[:, 0]

    hips = move.hips(perch) + slide[:, None] * (move.hips(lying) - move.hips(perch))
    poses = Pose(poses.pelvis + hips - move.hips(poses), rotations)
    skin = skin_points(move.body.skin, forward(move.body.rest, poses))[:, underside(move.body)["buttocks"]]
    surface = np.minimum(move.relief.height(skin), move.bed.centre[2] + 0.05)
    lift = smooth((surface - skin[..., 2]).max(1) - SINK, 2 * ROUNDING) * move.during(0.2, 0.8, 0.2)
    return Pose(poses.pelvis + lift[:, None] * UP, rotations)


def with_limbs(move: BedMove, poses: Pose, keys: dict[Limb, Keys]) -> Pose:
    for limb, own in keys.items():
        values = [np.concatenate([key.target, unit(key.pole), to_six(key.orientation)]) for _, key in own]
        rows = move.curve([time for time, _ in own], values)
        wish = Aim(rows[:, :3], rows[:, 3:6], from_six(rows[:, 6:]))
        poses = aim(move.body.rest, poses, limb, wish, slack=float(limb in ARMS), straightening=BENT_ARMS)
    return poses


def finish(
    move: BedMove, poses: Pose, ends: tuple[Pose, Pose], keys: dict[Limb, Keys], hands: dict[int, Floats]
) -> Pose:
    """Meet both held poses exactly, and settle. A key given twice pins its limb; `hands` says when each bears."""
    pins = []
    for limb, own in keys.items():
        held = [move.during(start, end, 0.03) for (start, one), (end, other) in pairwise(own) if one is other]
        pins.append(Pin(limb.end, 0.7 * np.max(held, 0)))
    parts = underside(move.body)
    supports = [Bearing(parts["buttocks"], np.ones(len(move.time)))]
    for side, planted in hands.items():
        poses = poses.blended(FINGERS_OF[side], np.eye(3), 0.75 * planted[:, None])
        supports.append(Bearing(parts[f"{SIDES[side]}_hand"], 0.7 * planted))
    poses = poses.towards(ends[0], ease(move.time, 0.12, 0.0)).towards(ends[1], ease(move.time, 0.9, 1.0))

    knots = np.concatenate([[0] * 3, np.linspace(0, 1, min(KNOTS, len(move.time) // 3 + 2)), [1] * 3])
    basis = BSpline.design_matrix(move.time, knots, 3).toarray()[:, 2:-2]
    return settle(move.relief, move.body, poses, sinks_of(move.body), supports, pins, basis)
