"""An artist's clip on one body: at its size, with its soles on the floor and still, and for as long as is wanted."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.ndimage import binary_opening

from ..body.ik import LEGS
from ..body.kinematics import Pose, concatenated, forward
from ..body.rotations import about, between, facing, heading_of, inverse, mix, rotate
from ..body.skeleton import BODY_JOINTS, Body, pair
from ..core.numeric import FPS, UP, Bools, Floats, frames, length, unit, wrap
from ..job.clips import ArtistClip
from .compose import inertialise
from .curves import at, smooth, soft_positive
from .gait.foot_lock import Feet, feet_of
from .style.footing import replant, unslid

PLANTED_SPEED = 0.25  # m/s
PLANTED_HEIGHT = 0.07  # metres over the floor
GATHERING = 4  # frames each way, over which a clip gets under way or comes to rest
JOINING = frames(0.9)
SEAMLESS = 0.12  # metres that a joint may be from where the next lap has it, for that to follow at once
ONE_STEP, SMALL_TURN = 0.4, np.radians(50)  # within which feet get back to their place without a walk


def retargeted(body: Body, clip: ArtistClip) -> Pose:
    """Beginning at the origin, and facing -Y."""
    rest, source = body.rest, forward(clip.rest[:BODY_JOINTS], clip.motion).positions
    scale = sum(LEGS[0].lengths(rest)) / sum(LEGS[0].lengths(clip.rest))
    hips = scale * (source[:, pair("hip")].mean(1) - clip.rest[LEGS[0].end, 2] * UP) + rest[LEGS[0].end, 2] * UP
    rotations = clip.motion.rotations.astype(float)
    motion = Pose(hips - rotate(rotations[:, 0], rest[pair("hip")].mean(0) - rest[0]), rotations)
    soles = source[:, [pair("ankle"), pair("foot")]]
    low = (soles[..., 2] - clip.rest[[pair("ankle"), pair("foot")], 2]).min(1) * scale < PLANTED_HEIGHT
    planted = low & (length(np.gradient(smooth(soles, 0.03), axis=0)).min(1) * FPS * scale < PLANTED_SPEED)
    motion = _on_the_floor(body, motion, binary_opening(planted, np.ones((3, 1)), border_value=1))
    return to_origin(motion, stand_of(rest, motion[0]))


def _lowest(body: Body, feet: Feet) -> Floats:
    """(T, 2) the height of each sole's lowest point. Toes bend at the ball, and are the last to leave the floor."""
    ankle, ball = body.rest[LEGS[0].end], body.rest[pair("foot")[0]]
    under_toes = np.array([[0, 0, -ball[2]], [0, ankle[1] - ball[1] - body.toe, -ball[2]]])
    toes = ball - ankle + rotate(about((-1, 0, 0), feet.toes)[:, :, None], under_toes)
    heel = rotate(feet.orientations, np.array([0, body.heel, -ankle[2]]))
    return feet.ankles[..., 2] + np.minimum(heel[..., 2], rotate(feet.orientations[:, :, None], toes)[..., 2].min(-1))


def _on_the_floor(body: Body, motion: Pose, planted: Bools) -> Pose:
    """Capture rarely has a planted foot level, or exactly on the ground."""
    rest, feet, now = body.rest, feet_of(body.rest, motion), np.arange(len(motion))
    soles, lowering = feet.orientations, np.zeros(planted.shape)
    for side in np.flatnonzero(planted.any(0)):
        down = planted[:, side]
        lowest = feet.ankles[:, side, 2] <= np.median(feet.ankles[down, side, 2])
        ups = soles[down & lowest, side, 2]
        soles[:, side] = soles[:, side] @ between(UP, unit(np.median(ups, 0)))
    heights = _lowest(body, replace(feet, orientations=soles))
    for side in np.flatnonzero(planted.any(0)):
        lowering[:, side] = np.interp(now, now[planted[:, side]], heights[planted[:, side], side])
    lowering = smooth(np.minimum(smooth(lowering, 0.04), heights), 0.02)
    ankles = (
        feet.ankles
        + smooth(unslid(rest, feet.ankles, soles, planted, np.ones(len(now), bool)), 0.02)
        - lowering[..., None] * UP
    )
    sunk = Pose(motion.pelvis - smooth(lowering.mean(1), 0.2)[:, None] * UP, motion.rotations)
    return replant(rest, sunk, ankles, soles, motion)


def stand_of(rest: Floats, pose: Pose) -> Floats:
    """(4,) x, y, 0 and heading: between the ankles, and the way that the hips face."""
    ankles = forward(rest[:BODY_JOINTS], pose).positions[pair("ankle")]
    return np.array([*ankles.mean(0)[:2], 0, heading_of(pose.rotations[0])])


def to_origin(motion: Pose, stand: Floats) -> Pose:
    turn = inverse(facing(stand[3]))
    return motion.moved(turn, -turn @ stand[:3])


def is_near_origin(stand: Floats) -> bool:
    return bool(length(stand[:2]) < ONE_STEP and abs(wrap(stand[3] + np.pi / 2)) < SMALL_TURN)


def held_round(motion: Pose, before: int, after: int) -> Pose:
    """With so many frames more at each end, in which it is at rest. But for its ends, it keeps its timing."""
    last, times = len(motion) - 1, np.arange(-before, len(motion) + after, dtype=float)
    times = soft_positive(times, GATHERING) if before else times
    return at(motion, np.clip(last - soft_positive(last - times, GATHERING) if after else times, 0, last))


def looped(rest: Floats, clip: Pose, count: int, in_place: bool = False) -> Pose:
    """All of a clip, and as much again as makes `count` frames. A lap that ends far off is gone on with from there."""
    if count <= len(clip):
        return clip
    end = stand_of(rest, clip[-1])
    end = np.array([0, 0, 0, -np.pi / 2]) if in_place or is_near_origin(end) else end
    turn, joints = facing(end[3]), partial(forward, rest[:BODY_JOINTS])
    lap = clip.moved(turn, end[:3])
    if length(joints(lap[0]).positions - joints(clip[-1]).positions).max() > SEAMLESS:
        clip, lap = held_round(clip, 0, GATHERING + 1), held_round(lap, JOINING, GATHERING + 1)
    onward = Pose(2 * clip.pelvis[-1] - clip.pelvis[-2], mix(clip.rotations[-2], clip.rotations[-1], 2.0))
    inertialise(rest, lap, concatenated([clip[-1:], onward.repeated(1)]), min(JOINING, len(lap) // 2))
    laps = [clip, lap[1:]]
    while len(clip) + (len(laps) - 1) * (len(lap) - 1) < count:
        laps.append(laps[-1].moved(turn, end[:3]))
    return concatenated(laps)[:count]
