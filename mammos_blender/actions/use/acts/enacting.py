"""One person's acts, layered on their motion from the trunk outwards: posture, gaze, then the arms."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import maximum_filter1d

from ....body.ik import ARMS, LEGS
from ....body.kinematics import Joints, Pose, forward
from ....body.limbs import AS_IT_IS, Aim, aim
from ....body.passage import Passage
from ....body.rotations import facing, heading_of, rotate
from ....body.skeleton import BODY_JOINTS, FINGERS_OF, JOINT, Body, pair
from ....cast.action_table import Posture
from ....core.numeric import UP, Floats, ease, frames, length, runs, unit
from ....motion.curves import smooth
from ....motion.take import Take
from ....plan.types import Itinerary
from ....scene.types import Field
from ..behaviors.rigid import level, moved, rigid
from .arm_paths import follow, trace
from .cueing import Timed
from .grips import RIGHT, wrist_at
from .stooping import UPRIGHT, stoop
from .types import Act, Mark, MarkSpace
from .watching import watch

TRUNK = 0.45  # metres from the hips to the shoulders
MOST_HELP = 0.2  # metres that the trunk adds for a hand that falls short
CARRY_SWING = 0.1  # of the swing that the arm would have had
CARRY_CLEARANCE = 0.1  # metres from a carrying wrist down to a table
# From the spine to a little beyond a carrying hand and forearm, and the most that those give way; in the body's space.
FEELERS = np.array([(-0.1, -0.48, 0.0), (-0.27, -0.42, 0.0), (-0.34, -0.26, 0.0), (-0.36, -0.08, 0.0)])
MOST_GIVEN = (0.12, 0.14, 0.34)
GUARD = np.array([-0.05, 0.15, -0.02])  # metres that a carried thing is drawn in, in the body's space
TURNING_AWAY = frames(1.2)  # for which it stays so, after a door
BRACING = (0.1, 0.26)  # metres of squat over which the free hand comes to its thigh


def enact(take: Take, way: Itinerary, acts: Sequence[Timed], field: Field) -> Passage:
    """From the first act to the last, or to the end if a thing is still held."""
    first, count = acts[0][0], len(take.motion)
    last = count if acts[-1][1].hold else min(count, max(start + act.length for start, act in acts) + 1)
    standing = np.ones(count)
    for visit in way.visits:
        standing[visit.arrive : visit.leave + 1] = visit.anchor.posture is Posture.STANDING
    base, standing, acts = take.motion[first:last], standing[first:last], [(start - first, act) for start, act in acts]
    postures = _postures(acts, len(base))
    acted, shorts, gripping = _layered(take.body, base, postures, standing, acts, field)
    if (length(shorts) > 0.003).any():  # the plan knew the anchor's pose, but not how the person would sway in it
        acted = _layered(take.body, base, postures + _help(shorts), standing, acts, field)[0]
    return Passage(first, acted, joins=(0, 0), gripping=np.maximum(gripping, take.gripping[first:last]))


def _postures(acts: Sequence[Timed], count: int) -> Floats:
    postures = np.zeros((count, 6))
    for start, act in acts:
        keyed = {**act.postures, -1: UPRIGHT, 0: UPRIGHT, act.length - 4: UPRIGHT, act.length: UPRIGHT}
        times = sorted(keyed)
        span = np.arange(min(act.length, count - start))
        postures[start + span] += PchipInterpolator(times, [keyed[time] for time in times])(span)
    return smooth(postures, 0.07) * ease(np.arange(count), 0, 6)[:, None]


def _help(shorts: Floats) -> Floats:
    """The postures (T, 6) that make up for wrists which fall short by (T, 3)."""
    need = smooth(maximum_filter1d(np.minimum(1.25 * length(shorts), MOST_HELP), frames(0.7)), 0.17)
    shift = unit(smooth(shorts, 0.4) * 1e6) * (need * ease(np.arange(len(need)), 0, 10))[:, None]
    down = np.minimum(shift[:, 2:], 0)  # is mostly left to the back, since a little of it bends the knees a long way
    lean = level(shift) - 1.2 * down * level(shift) / (length(level(shift))[:, None] + 0.2 * np.abs(down) + 1e-6)
    return np.column_stack([np.cross(UP, lean) / TRUNK, shift * [0.3, 0.3, 1] - 0.7 * down * UP])


def _layered(
    body: Body, base: Pose, postures: Floats, standing: Floats, acts: Sequence[Timed], field: Field
) -> tuple[Pose, Floats, Floats]:
    """Also gives (T, 3) by how much a wrist falls short, and (T, 2) when each hand grips."""
    motion, gripping = base.opened(), np.zeros((len(base), 2))
    amount = ease(length(postures), 0, 0.02)
    for start, end in runs(amount > 1e-6):
        span = slice(start, end)
        motion.paste(span, base[span].towards(stoop(body, base[span], postures[span], standing[span]), amount[span]))

    spaces = _Spaces(body, motion, acts, field)
    looks = [
        [(start + look.frame, moved(spaces.of(look.space, start, act), look.point)) for look in act.looks]
        for start, act in acts
    ]
    motion = watch(body, motion, [each for each in looks if each])
    spaces.follow_head(motion)
    shorts = np.zeros((len(motion), 3))
    for side in range(2):
        marks = _marks(acts, side, spaces, len(motion))
        path = trace(
            marks, side, motion.rotations[:, FINGERS_OF[side]], spaces.joints.positions[:, ARMS[side].root], field
        )
        for (mark, _), (following, _) in zip(marks, [*marks[1:], marks[-1]], strict=True):
            gripping[mark.frame : (mark if following.space == "rest" else following).frame + 1, side] = (
                mark.space != "rest"
            )
        if path.weight.any():
            motion, short = follow(body, motion, side, path)
            short *= path.firm[:, None]
            shorts = np.where((length(short) > length(shorts))[:, None], short, shorts)
        idle = 1 - smooth(maximum_filter1d(path.weight, frames(0.8)), 0.15)
        _brace(body, motion, side, idle * standing * ease(-postures[:, 5], *BRACING))
    return motion, shorts, gripping


def _marks(acts: Sequence[Timed], side: int, spaces: "_Spaces", count: int) -> list[tuple[Mark, Floats]]:
    """In rising order, from the first frame to the last. Where two acts overlap, the hand goes straight on."""
    marks = [(Mark(0), spaces.rest(side))]
    for start, act in acts:
        for mark in act.hands[side]:
            mark = replace(mark, frame=min(start + mark.frame, count - 1))
            idle = mark.space in ("rest", "carry")
            if not idle and len(marks) > 1 and marks[-1][0].space in ("rest", "carry"):
                marks = marks[: -1 if mark.frame - marks[-1][0].frame < frames(0.45) else None]
            if mark.frame > marks[-1][0].frame:
                marks.append((mark, spaces.rest(side) if mark.space == "rest" else spaces.of(mark.space, start, act)))
    if marks[-1][0].frame < count - 1:
        marks.append((replace(marks[-1][0], frame=count - 1), marks[-1][1]))
    return marks


class _Spaces:
    """The (T, 4, 4) frames of each space that marks and looks are in."""

    def __init__(self, body: Body, motion: Pose, acts: Sequence[Timed], field: Field) -> None:
        self.body, self.joints = body, forward(body.rest[:BODY_JOINTS], motion)
        at, chest = self.joints.positions, self.joints.orientations[:, JOINT["spine3"]]
        axes = facing(smooth(np.unwrap(heading_of(chest)), 0.15))
        self.frames: dict[MarkSpace, Floats] = {
            "world": np.broadcast_to(np.eye(4), (len(motion), 4, 4)),
            "body": rigid(axes, at[:, pair("shoulder")].mean(1)),
        }
        if any(act.hold for _, act in acts):
            self.frames["carry"] = _carrying(self.frames["body"], self.joints, acts, field)

    def follow_head(self, motion: Pose) -> None:
        joints, head = forward(self.body.rest[:BODY_JOINTS], motion), JOINT["head"]
        eyes = self.body.rest[pair("eye_smplhf")].mean(0) - self.body.rest[head]
        orientation = joints.orientations[:, head]
        self.frames["head"] = rigid(orientation, joints.positions[:, head] + orientation @ eyes)

    def rest(self, side: int) -> Floats:
        return rigid(self.joints.orientations[:, ARMS[side].end], self.joints.positions[:, ARMS[side].end])

    def of(self, space: MarkSpace, start: int, act: Act) -> Floats:
        if space == "thing" and (track := act.motion if act.followed is None else act.followed) is not None:
            return track[np.clip(np.arange(len(self.frames["world"])) - start, 0, len(track) - 1)]
        return self.frames[space]


def _carrying(frames_: Floats, joints: Joints, acts: Sequence[Timed], field: Field) -> Floats:
    """The body's space, with a trace of the arm's swing, and moved to keep the hand off tables, walls and the lap."""
    axes, origin = frames_[:, :3, :3], frames_[:, :3, 3]
    swing = rotate(axes.swapaxes(1, 2), joints.positions[:, ARMS[RIGHT].end] - origin)
    swing = CARRY_SWING * smooth(swing - smooth(swing, 0.6), 0.08) * [0, 1, 0]
    guarded = np.zeros(len(origin))
    for start, act in acts:
        guarded[start : start + act.length + TURNING_AWAY] += act.guarded
    guard = smooth(np.minimum(guarded, 1), 0.25)[:, None]  # the thing also stays behind as the shoulders lean out
    origin = origin + rotate(axes, swing + guard * GUARD) + 0.7 * guard * level(joints.positions[:, 0] - origin)

    elbow, hand = (origin + axes @ np.array([-0.17, ahead, -0.35]) for ahead in (0.0, -0.36))
    ahead, above, spine = -axes[..., 1], 0.3, origin - 0.12 * UP
    feelers = np.einsum("tij,fj->fti", axes, FEELERS)
    blocked = 1 - field.cast(spine, spine + feelers) / length(FEELERS)[:, None]
    back, inward = (blocked.clip(0)[..., None] * -FEELERS[:, None, [1, 0]]).max(0).T
    under = np.stack([hand, (hand + elbow) / 2 + 0.05 * ahead])
    lift = (above + CARRY_CLEARANCE - field.cast(under + above * UP, under - CARRY_CLEARANCE * UP)).max(0)
    lift = np.maximum(lift, joints.positions[:, LEGS[RIGHT].middle, 2] + 0.19 - hand[:, 2])
    moves = np.column_stack([inward, back, lift]).clip(0, MOST_GIVEN)
    return rigid(axes, origin + rotate(axes, smooth(maximum_filter1d(moves, frames(0.9), axis=0), 0.22)))


def _brace(body: Body, motion: Pose, side: int, share: Floats) -> None:
    """A squatting person rests the free hand above its knee."""
    for start, end in runs(share > 1e-4):
        span = slice(start, end)
        joints = forward(body.rest[:BODY_JOINTS], motion[span])
        thigh, knee = joints.orientations[:, LEGS[side].root], joints.positions[:, LEGS[side].middle]
        inward = 2 * side - 1
        hand = wrist_at(side, np.array([0.45 * inward, 0, -1]), np.array([0, 1.0, 0]), np.zeros(3), np.zeros(3))
        wrist = knee + thigh @ np.array([-0.045 * inward, -0.105, 0.17])
        motion.paste(
            span, aim(body.rest, motion[span], ARMS[side], Aim(wrist, AS_IT_IS, thigh @ hand[:3, :3]), share[span])
        )
