"""A sleeper turns on to their side, towards the edge that they came from, and back again."""

from collections.abc import Iterator

import numpy as np
from scipy.interpolate import BSpline

from ...body.ik import ARMS, LEGS
from ...body.kinematics import Pose, forward, skin_points
from ...body.limbs import Aim, aim, palm_on
from ...body.passage import Passage
from ...body.rotations import about, chained, facing, from_vector, inverse
from ...body.skeleton import BODY_JOINTS, JOINT, SIDES
from ...contact import capsules
from ...contact.still_body import carried_by, depth_in
from ...core.numeric import UP, bearing, ease, frames, unit
from ...motion.curves import at
from ...motion.take import Take
from ...plan.poses.lying import CURL_SHARES, SPINE, underside
from ...plan.poses.settling import SINK, Bearing, settle, sinks_of
from ...plan.poses.standing import LEFT
from ...plan.types import Visit
from ...scene.types import Field
from .bedside import BedMove

TURN = frames(3.4)
SAMPLES, KNOTS = 22, 9  # the poses of a turn that are settled, and the curves by which they are
ON_BACK, ON_SIDE = (3.0, 14.0), (12.0, 40.0)  # seconds
LEAST_KEPT = frames(3.0)
ROLL, CURL = np.radians([82, 16])
PROPS = np.radians(np.arange(0, 40, 4))  # sideways bends of the trunk, tried until it clears the pillows
LOWER_LEG, UPPER_LEG = np.radians([32, 50]), np.radians([52, 72])  # bends of hip and knee
MOST_SINK = 0.035  # metres, which refinement lessens


def _rolled(move: BedMove) -> Pose:
    """Over the same spot, with the knees drawn up and the arms as they were."""
    body, berth, sign = move.body, move.berth, (1, -1)[move.berth.outer]
    rotations = move.lying.repeated(len(PROPS)).rotations
    rotations[:, 0] = about(berth.head, sign * ROLL) @ facing(bearing(-berth.head)) @ about(LEFT, -np.pi / 2)
    rotations[:, SPINE] = about(LEFT, CURL * CURL_SHARES) @ about((0, -sign, 0), PROPS[:, None] * CURL_SHARES)
    for side, leg in enumerate(LEGS):
        hip, knee = LOWER_LEG if side == berth.outer else UPPER_LEG
        rotations[:, leg.joints] = from_vector(np.array([[-hip, -0.12 * sign, 0], [knee, 0, 0], [0.35, 0, 0]]))
    poses = Pose(np.zeros((len(PROPS), 3)), rotations)
    poses = Pose(move.hips(move.lying) - move.hips(poses), rotations)
    skin = skin_points(body.skin, forward(body.rest, poses))
    depth = move.relief.height(skin) - skin[..., 2]
    lift = depth[:, underside(body)["buttocks"]].max(1) - SINK
    buried = depth[:, carried_by(body, "spine3", "collar", "head")].max(1) - lift
    best = int((np.maximum(buried, 0.02) + 0.01 * PROPS).argmin())
    return Pose(poses.pelvis[best] + lift[best] * UP, rotations[best])


def _on_side(move: BedMove) -> Pose:
    """The lower hand lies open before the face, and the upper one on the mattress before the chest."""
    pose, berth, body = _rolled(move), move.berth, move.body
    neck, arm = move.joints(pose).positions[JOINT["neck"]], ARMS[0].length(body.rest)
    lower = Aim(
        move.on_bed(neck + arm * (0.5 * berth.out + 0.05 * berth.head), 0.045),
        unit(berth.out - berth.head + 0.1 * UP),
        palm_on(berth.outer, unit(berth.head + 0.1 * berth.out + 0.15 * UP), unit(0.5 * berth.out - UP)),
    )
    upper = Aim(
        move.on_bed(neck + arm * (0.42 * berth.out - 0.55 * berth.head), 0.06, 0.14),
        0.3 * UP - berth.head,
        palm_on(1 - berth.outer, unit(berth.out + 0.6 * berth.head - 0.3 * UP), UP),
    )
    pose = aim(body.rest, aim(body.rest, pose, ARMS[berth.outer], lower), ARMS[1 - berth.outer], upper)
    parts, low = underside(body), SIDES[berth.outer]
    bearing_parts = [parts[name] for name in ("buttocks", "head", f"{low}_foot", "left_hand", "right_hand")]
    bearing_parts += [carried_by(body, f"{low}_shoulder", "spine3"), carried_by(body, f"{low}_knee")]
    supports = [Bearing(part, np.ones(1)) for part in bearing_parts]
    return settle(move.relief, body, pose.repeated(1), sinks_of(body), supports, steps=8)[0]


def turn_over(field: Field, move: BedMove) -> Pose | None:
    """TURN + 1 frames from the back to the side, or None where there is no room. Knees and arms lead the trunk."""
    body, side, time = move.body, _on_side(move), np.linspace(0, 1, SAMPLES)
    poses = move.lying.towards(side, ease(time, 0.15, 1))
    limbs = [joint for limb in (*LEGS, *ARMS) for joint in limb.joints]
    poses = poses.with_rotations(limbs, move.lying.towards(side, ease(time, 0, 0.85)).rotations[:, limbs])
    knots = np.concatenate([[0] * 3, np.linspace(0, 1, KNOTS), [1] * 3])
    basis = BSpline.design_matrix(time, knots, 3).toarray()[:, 2:-2]
    supports = [Bearing(underside(body)["buttocks"], np.ones(SAMPLES))]
    poses = settle(move.relief, body, poses, sinks_of(body), supports, basis=basis, steps=5)
    through = capsules.through_self(forward(body.rest[:BODY_JOINTS], poses).positions).any()
    if through or depth_in(field, body, poses[::3]).max() > MOST_SINK:
        return None
    return at(poses, np.linspace(0, SAMPLES - 1, TURN + 1))


def naps(visit: Visit, count: int, amount: float, rng: np.random.Generator) -> Iterator[tuple[int, int]]:
    """The first and last frames of each time on the side. They lie outside a story that begins or ends with one."""
    last = visit.end if visit.end < count - 1 else visit.end + TURN
    first = (
        -TURN
        if visit.start == 0 and rng.uniform() < 0.5 * amount
        else visit.start + frames(rng.uniform(*ON_BACK) / amount)
    )
    while first + 2 * TURN + LEAST_KEPT <= last:
        end = min(first + 2 * TURN + frames(rng.uniform(*ON_SIDE) / amount), last)
        yield first, end
        first = end + frames(rng.uniform(*ON_BACK) / amount)


def napping(take: Take, turn: Pose, first: int, last: int) -> Passage:
    """Breathing and stirring go on as they did."""
    now = np.arange(max(first, 0), min(last + 1, len(take.motion)))
    turned = turn[np.minimum(np.minimum(now - first, last - now), TURN)]
    life = chained(inverse(turn.rotations[0]), take.motion.rotations[now].astype(float))
    return Passage(now[0], Pose(turned.pelvis, chained(turned.rotations, life)), joins=(0, 0))
