"""What both ways on to a chair at a table share: the sitter, the tests of room, and the timing."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ....body.ik import LEGS, reach
from ....body.kinematics import Pose, forward
from ....body.rotations import about, rotate
from ....body.skeleton import BODY_JOINTS, JOINT, Body, pair
from ....cast.action_table import Posture
from ....contact.still_body import above_soles, arm_points, depth_in
from ....core.numeric import UP, Bools, Floats, ease, frames, length
from ....plan.poses.seated import seated_pose
from ....plan.poses.standing import turned_in_world
from ....plan.types import Anchor
from ....scene.types import Field, Seat
from .handholds import on_table
from .level_frames import axes, shifted, within
from .types import HIPS, SWIVEL, IllFitting, Seating, Table
from .way_in import ANKLES_AHEAD, through

LONGEST_HITCH = 0.6  # metres
WIDEST_HITCH = np.radians(53)
STEP_PACE = 0.92  # m/s round a chair
EFFORTS = (0.8, 1.5, 0.38)  # of a metre ahead, a metre aside and a radian
GATHERING = 0.34  # seconds to reach that pace, or to stop
SHOE_TOP, SHOE_ASIDE = 0.04, (-0.055, -0.02, 0.02, 0.055)  # metres, of the points that sweep a shoe's way
LOW_FOOT = 0.05  # metres
AT_EASE = 0.29  # metres from the pelvis to the table, beyond which the trunk leans to make up
FEET_FURTHER = (0.0, 0.0, 0.06, 0.0, 0.06, 0.12)  # metres; each try draws a posture, and some are too wide for armrests
KNEES_IN = np.radians(1)  # of turn outwards
LEANS = (0.05, 0.3)  # radians: the least and the most


def upright_sitter(field: Field, body: Body, seat: Seat, home: Floats, rng: np.random.Generator) -> tuple[Pose, Floats]:
    """Nobody reclines at a table, or takes a neighbour's room for their knees. Gives the stand between the feet too."""
    for further in FEET_FURTHER:
        front = shifted(home, seat.depth / 2 + ANKLES_AHEAD + further)
        pose = seated_pose(field, body, replace(seat, backrest=False), front[:3], front[3], rng, toe_out=KNEES_IN)
        if pose is not None:
            return pose, front
    raise IllFitting


def sitter_depth(field: Field, body: Body, poses: Pose) -> Floats:
    return depth_in(field, body, poses, ~arm_points(body) & above_soles(body))


def shoes_pass(field: Field, body: Body, poses: Pose) -> Bools:
    """(K - 1,) whether both shoes get from each pose to the next. A table's leg could slip between skin points."""
    joints, along = forward(body.rest[:BODY_JOINTS], poses), np.linspace(-body.heel, body.toe + 0.01, 9)
    height = SHOE_TOP - body.rest[LEGS[0].end, 2]
    outline = np.array([(aside, -ahead, height) for ahead in along for aside in SHOE_ASIDE])
    points = joints.positions[:, pair("ankle"), None] + rotate(joints.orientations[:, pair("ankle"), None], outline)
    return np.isinf(field.cast(points[:-1], points[1:])).all((1, 2))


def at_table(field: Field, body: Body, pose: Pose, table: Table | None, rng: np.random.Generator) -> Pose | None:
    """Leaning forward the more, the further off the table is, with the head level and the hands on the top."""
    if table is None:
        return None
    lean = np.clip((-within(table.edge, pose.pelvis)[0] - AT_EASE) / 0.5, *LEANS)
    for joint, share in (("spine1", 0.7), ("spine2", 0.3), ("neck", -0.4), ("head", -0.5)):
        pose = turned_in_world(body, pose, JOINT[joint], about(axes(table.edge)[1], share * lean))
    return on_table(field, body, _on_its_foot(field, body, pose), table, rng)


def _on_its_foot(field: Field, body: Body, pose: Pose) -> Pose:
    """With each shoe on top of a table's low foot, and not in it."""
    joints, along = forward(body.rest[:BODY_JOINTS], pose), np.linspace(-body.heel, body.toe, 5)
    outline = np.array([(aside, -ahead, -body.rest[LEGS[0].end, 2]) for ahead in along for aside in SHOE_ASIDE])
    for leg in LEGS:
        ankle, turn = joints.positions[leg.end], joints.orientations[leg.end]
        soles = ankle + rotate(turn, outline)
        if (rise := (LOW_FOOT - field.cast(soles + LOW_FOOT * UP, soles)).max()) > 0.005:
            pose = reach(body.rest, pose, leg, ankle + rise * UP, turn)
    return pose


def paced(curve: Floats) -> Floats:
    """The stander in each frame. Going sideways and turning take longer, or the steps would straddle."""
    shares = np.linspace(0, 1, 40)
    way = through(curve, shares)
    steps = np.column_stack([within(way[:-1], way[1:, :3])[:, :2], np.diff(way[:, 3])])
    effort = np.append(0, np.cumsum(length(steps * EFFORTS)))
    seconds = GATHERING + effort[-1] / STEP_PACE
    moments = np.linspace(0, seconds, frames(seconds))
    gone = np.cumsum(ease(moments, 0, GATHERING) * ease(moments, seconds, seconds - GATHERING))
    return through(curve, np.interp(gone / gone[-1], effort / effort[-1], shares))


def hitches_between(start: Floats, end: Floats, longest: float = LONGEST_HITCH, widest: float = WIDEST_HITCH) -> Floats:
    count = max(length(end[:2] - start[:2]) / longest, abs(end[3] - start[3]) / widest, 1)
    return np.linspace(start, end, 1 + int(np.ceil(count)))


def hitched_along(stands: Floats, count: int) -> Floats:
    """(K, 4) so many moments of each hitch between those. The hips turn sooner than they slide."""
    now = np.linspace(0, 1, count + 1)[1:]
    shares = np.column_stack([ease(now, *HIPS)] * 3 + [ease(now, *SWIVEL)])
    return np.vstack([stands[0], *(before + shares * (after - before) for before, after in pairwise(stands))])


def under_hips(pose: Pose, stand: Floats) -> Floats:
    return np.append(pose.pelvis[:2], stand[2:])


def anchor_of(seating: Seating, pose: Pose, hips: Floats) -> Anchor:
    """The anchor, with the routine's times and all its floor filled in. `hips` is a stand under those of `pose`."""
    track, settling = seating.approach.track, seating.settled - seating.approach.early
    landed = np.append(seating.approach.landing.pose.pelvis[:2], hips[2])
    swept = np.vstack([track[:: frames(0.2), :3], landed, seating.swept])
    held = shifted(hips, np.array([-0.08, 0.15]))[:, :3]
    seating = replace(seating, settling=settling, leaving=settling, swept=swept, held=held)
    return Anchor(Posture.SEATED, pose, track[0, :3], float(track[0, 3]), routine=seating)
