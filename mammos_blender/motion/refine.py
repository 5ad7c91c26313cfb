"""Refinement: the paper's terms as named, weighted costs, minimised only on the frames that touch something."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import binary_closing, maximum_filter1d, uniform_filter1d
from scipy.spatial import cKDTree

from ..body.kinematics import Joints, Pose, forward
from ..body.nudges import MOVED_BY, point_slopes, turn_slopes
from ..body.rotations import inverse, to_vector
from ..body.skeleton import BODY_JOINTS, JOINT, pair
from ..contact.moving_body import FEET, FOREARMS, Surface, Touches, against_person, against_self, joined, surface_of
from ..contact.scenery import Scenery
from ..core.numeric import Floats, Ints, ease, length, runs
from ..core.threads import side_by_side
from .corrections import FREE, STIFFNESS, Rows, corrected, solve
from .take import Take

WEIGHTS = {
    "penetration": 40.0,  # per metre that a skin point is too deep in the scenery or in someone else
    "self_penetration": 20.0,  # and in the person's own body
    "contact": 4.0,  # per metre that a point lifts off the seat or the backrest that it rests on
    "foot": 60.0,  # per metre that a planted foot moves
    "grip": 60.0,  # and a gripping hand
    "eye_contact": 6.0,  # per radian that the head turns from where it looks, in conversation
    "pose_prior": 1.0,  # times each joint's stiffness, per radian from the pose that the networks gave
    "smoothness": 7.0,  # the same, for the correction's second difference
}
STRIDE, LONGEST_STRIDE = 2, 10  # frames between the poses that are examined, in motion and at rest
TRAVEL = 0.015  # metres that a joint may move between them, at the longer strides
LEAD = 14  # frames before and after a touch, in which the body makes way
BATCH = 256  # poses that are examined at once
ROUNDS = 2  # of finding touches and solving
TOLERANCE = 0.005  # metres; less than this too deep is left alone
SLIGHT = 0.15  # radians; a smaller correction is as good as linear, and needs no second round if it frees the body
AT_HEAD = (0.4, 0.25)  # metres from a wrist: no longer, and fully
NEARBY = 1.3  # metres between two pelvises within which arms could meet
JOINTS_APART = 0.46  # metres between an arm's joint and any of another person's, beyond which no skin can meet
GLANCE, CLOSING = 5, 0.5  # frames between looks for such people, and metres that two may close meanwhile
# Metres that skin may sink. Negative is a gap to keep.
SEAT_GIVE, ARM_GIVE, UPRIGHT_GIVE = 0.02, 0.005, -0.008
LAP_GIVE, SIDE_GIVE, PERSON_GIVE = 0.008, 0.0, -0.025


def neighbours(takes: Sequence[Take]) -> list[list[Take]]:
    """For each, the others who may ever come within reach."""
    met = np.zeros((len(takes), len(takes)), bool)
    for pelvises in np.stack([take.motion.pelvis[::GLANCE] for take in takes], 1):
        met[tuple(cKDTree(pelvises).query_pairs(NEARBY + CLOSING, output_type="ndarray").T)] = True
    return [[takes[other] for other in np.flatnonzero(row)] for row in met | met.T]


def _examined(take: Take, frames: Ints, poses: Pose, around: Scenery, others: Sequence[Take]) -> Touches:
    """A few seconds at a time, side by side, so that a person who is solved alone still uses more than one core."""

    def part(first: int) -> Touches:
        span = slice(first, first + BATCH)
        found = _excess(take, frames[span], surface_of(take.body, poses[span]), around, others)
        return replace(found, frame=found.frame + first)

    return joined(side_by_side(part, range(0, len(frames), BATCH)))


def _excess(take: Take, frames: Ints, surface: Surface, around: Scenery, others: Sequence[Take]) -> Touches:
    """All touches in those frames, with depths counted from as deep as each may go."""
    resting = take.resting[frames]
    scenery, own = around.touches(surface, frames), against_self(surface)
    unpillowed = (scenery.joint == JOINT["head"]) & (surface.joints.orientations[scenery.frame, 0, 2, 2] > 0.7)
    give = np.where(np.isin(scenery.joint, FOREARMS + FEET) | unpillowed, ARM_GIVE, SEAT_GIVE)
    parts = [
        replace(scenery, depth=scenery.depth - UPRIGHT_GIVE - resting[scenery.frame] * (give - UPRIGHT_GIVE)),
        replace(own, depth=own.depth - SIDE_GIVE - resting[own.frame] * (LAP_GIVE - SIDE_GIVE)),
    ]
    for other in others:
        if len(near := _within_reach(surface, frames, other)):
            touches = against_person(surface, near, surface_of(other.body, other.motion[frames[near]]))
            parts.append(replace(touches, depth=touches.depth - PERSON_GIVE))
    found = joined(parts)
    gripping = (found.joint[:, None] == pair("wrist")) & (take.grip[frames[found.frame]] > 0.5)
    return found[~gripping.any(1)]


def _within_reach(surface: Surface, frames: Ints, other: Take) -> Ints:
    """In which of the surface's frames an arm could touch somebody."""
    mine = surface.joints.positions
    if not len(near := np.flatnonzero(length(other.motion.pelvis[frames] - mine[:, 0]) < NEARBY)):
        return near
    theirs = forward(other.body.rest[:BODY_JOINTS], other.motion[frames[near]]).positions
    arms = mine[near[:, None], FOREARMS + pair("shoulder")]
    return near[length(arms[:, :, None] - theirs[:, None]).min((1, 2)) < JOINTS_APART]


def _push_out(touches: Touches, now: Joints) -> Rows:
    """A hand in its owner's thigh is moved by the arm and the spine, not by the pelvis, which carries both."""
    mine, theirs = MOVED_BY[touches.joint], MOVED_BY[touches.against] & (touches.against >= 0)[:, None]
    slope = point_slopes(now, touches.frame, touches.point, touches.normal, mine & ~theirs)
    return Rows(touches.frame, slope[:, FREE], touches.depth, at_least=True)


def _stay_on(touches: Touches, now: Joints) -> Rows:
    """Points that rest on something lift no further than clears them."""
    slope = point_slopes(now, touches.frame, touches.point, -touches.normal, MOVED_BY[touches.joint])
    return Rows(touches.frame, slope[:, FREE], -np.maximum(touches.depth, 0) - SEAT_GIVE / 2, at_least=True)


def _held(now: Joints, before: Joints, frame: Ints, joint: Ints, axis: Ints) -> Rows:
    slope = point_slopes(now, frame, now.positions[frame, joint], np.eye(3)[axis], MOVED_BY[joint])
    return Rows(frame, slope[:, FREE], before.positions[frame, joint, axis] - now.positions[frame, joint, axis])


def _keep_feet(now: Joints, before: Joints, planted: Floats) -> Rows:
    """A swinging foot may go round an obstacle, but not down."""
    frame, foot, axis = np.indices((len(planted), len(FEET), 3)).reshape(3, -1)
    rows = _held(now, before, frame, np.array(FEET)[foot], axis)
    return rows.weighted(np.maximum(planted[frame, foot % 2], np.where(axis == 2, 0.3, 0.03)))


def _keep_hands(now: Joints, before: Joints, grip: Floats) -> Rows:
    """And the head, while one of them holds a cup or a phone to it."""
    joints = np.array([*pair("wrist"), JOINT["head"]])
    at_head = grip * ease(length(before.positions[:, joints[:2]] - before.positions[:, joints[2:]]), *AT_HEAD)
    firmness = np.column_stack([grip, at_head.max(1)])
    frame, which, axis = np.nonzero(np.repeat(firmness[..., None], 3, -1) > 1e-3)
    return _held(now, before, frame, joints[which], axis).weighted(firmness[frame, which])


def _keep_gaze(now: Joints, before: Joints, talking: Floats) -> Rows:
    frame, head = np.repeat(np.arange(len(talking)), 3), JOINT["head"]
    turn = to_vector(before.orientations[:, head] @ inverse(now.orientations[:, head]))
    return Rows(frame, np.concatenate(turn_slopes(now, head))[:, FREE], turn.ravel()).weighted(talking[frame])


def _costs(take: Take, frames: Ints, now: Joints, before: Joints, touches: Touches) -> dict[str, Rows]:
    own = touches.against >= 0
    borne = touches[~own & (touches.depth > -SEAT_GIVE) & ~np.isin(touches.joint, FOREARMS + FEET + pair("knee"))]
    return {
        "penetration": _push_out(touches[~own], now),
        "self_penetration": _push_out(touches[own], now),
        "contact": _stay_on(borne, now).weighted(take.resting[frames][borne.frame]),
        "foot": _keep_feet(now, before, take.planted[frames]),
        "grip": _keep_hands(now, before, take.grip[frames]),
        "eye_contact": _keep_gaze(now, before, take.talking[frames]),
    }


def _moments(take: Take) -> Ints:
    """The frames to examine: few while the body is at rest, and more from some time before it moves."""
    positions = forward(take.body.rest[:BODY_JOINTS], take.motion[::STRIDE]).positions
    travel = length(np.diff(positions, axis=0, append=positions[-1:])).max(1)
    rate = np.clip(travel / TRAVEL, STRIDE / LONGEST_STRIDE, 1)
    rate = np.maximum(rate, uniform_filter1d(maximum_filter1d(rate, 5), 5))
    chosen = STRIDE * np.flatnonzero(np.diff(np.floor(np.cumsum(rate) + 1e-6), prepend=-1))
    return np.append(chosen[chosen < len(take.motion) - STRIDE], len(take.motion) - 1)


def _correction(take: Take, moments: Floats, touches: Touches, around: Scenery, others: Sequence[Take]) -> Floats:
    """For one run of frames: `moments`, but for the two at each end, as `solve` takes them."""
    frames = moments[2:-2].astype(int)
    start = take.motion[frames].opened()
    now = before = forward(take.body.rest[:BODY_JOINTS], start)
    correction, wishes = np.zeros((len(frames), len(STIFFNESS))), list[Rows]()
    for attempt in range(ROUNDS):
        if attempt:
            poses = corrected(start, correction)
            touches = _examined(take, frames, poses, around, others)
            if touches.depth.max(initial=0) < TOLERANCE and np.abs(correction).max() < SLIGHT:
                break
            now = forward(take.body.rest[:BODY_JOINTS], poses)
        # Limits found earlier stay, or a hand that one round freed would spring back in the next.
        wishes = [rows for rows in wishes if rows.at_least]
        for name, rows in _costs(take, frames, now, before, touches).items():
            wishes.append(rows.weighted(WEIGHTS[name]).measured_at(correction))
        correction = solve(wishes, moments / STRIDE, correction, WEIGHTS["pose_prior"], WEIGHTS["smoothness"])
    return correction


def refine(take: Take, around: Scenery, others: Sequence[Take]) -> Pose:
    """The motion, moved as little and as smoothly as takes it out of the scenery, itself and the others."""
    grid = _moments(take)
    touches = _examined(take, grid, take.motion[grid], around, others)
    deep = np.isin(np.arange(len(take.motion)), grid[touches.frame[touches.depth > TOLERANCE]])
    if not deep.any():
        return take.motion
    needy = maximum_filter1d(deep, 2 * LEAD + 1)[grid]
    needy |= binary_closing(needy)  # runs then lie two moments apart, and can each be solved alone
    padded = np.pad(grid.astype(float), 2, constant_values=np.nan)

    def mended(first: int, last: int) -> tuple[slice, Pose]:
        own = touches[(first <= touches.frame) & (touches.frame < last)]
        correction = _correction(take, padded[first : last + 4], replace(own, frame=own.frame - first), around, others)
        fades = int(first > 0), int(last < len(grid))
        knots = grid[first - fades[0] : last + fades[1]]
        ends = ["clamped" if fade else "natural" for fade in fades]
        spline = CubicSpline(knots, np.pad(correction, (fades, (0, 0))), bc_type=ends)
        span = slice(knots[0], knots[-1] + 1)
        return span, corrected(take.motion[span], spline(np.arange(span.start, span.stop)))

    motion = take.motion.opened()
    for span, part in side_by_side(mended, *zip(*runs(needy), strict=True)):
        motion.paste(span, part)
    return motion
