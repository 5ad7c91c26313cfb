"""One person's acts, layered on their motion from the trunk outwards: posture, gaze, then the arms."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import maximum_filter1d

from ....body.ik import ARMS, LEGS
from ....body.kinematics import Joints, Pose, forward
from ....body.limbs import AS_IT_IS, Aim, aim
from ....body.passage import ARM_PARTS, JOINTS_OF, Passage
from ....body.ranges import within_range
from ....body.rotations import facing, heading_of, rotate
from ....body.skeleton import BODY_JOINTS, FINGERS_OF, JOINT, Body, pair
from ....cast.action_table import Posture
from ....core.numeric import UP, Floats, ease, frames, length, runs, unit
from ....motion.curves import smooth, turned
from ....motion.life.attention import told_to_look
from ....motion.take import Take
from ....plan.types import Itinerary
from ....scene.types import Field
from ..behaviors.rigid import level, moved, rigid
from .arm_paths import HAND_LENGTH, follow, trace
from .cueing import Timed, hand_marks, last_hold
from .grips import LEFT, RIGHT, other_side, pointing, wrist_at
from .stooping import UPRIGHT, stoop
from .types import Act, Mark, MarkSpace
from .watching import watch

TRUNK = 0.45  # metres from the hips to the shoulders
MOST_HELP = 0.2  # metres that the trunk adds for a hand that falls short
CARRY_SWING = 0.1  # of the swing that the arm would have had
CARRY_CLEARANCE = 0.1  # metres from a carrying wrist down to a table
WRIST_CLEARANCE, MOST_LIFT = 0.055, 0.26  # and from one that reads or scrolls
OVER_LAP, BEFORE_HIPS = 0.15, 0.2  # metres from the hips or the knees to such a wrist: up, and ahead
ELBOW = np.array([0.21, -0.08, -0.29])  # the left one of somebody who reads, in the body's space
# From the spine to a little beyond a carrying hand and forearm, and the most that those give way; in the body's space.
FEELERS = np.array([(-0.1, -0.48, 0.0), (-0.27, -0.42, 0.0), (-0.34, -0.26, 0.0), (-0.36, -0.08, 0.0)])
MOST_GIVEN = (0.12, 0.14, 0.34)
GUARD = np.array([-0.05, 0.15, -0.02])  # metres that a carried thing is drawn in, in the body's space
TURNING_AWAY = frames(1.2)  # for which it stays so, after a door
BRACING = (0.1, 0.26)  # metres of squat over which the free hand comes to its thigh


def enact(take: Take, way: Itinerary, acts: Sequence[Timed], field: Field) -> Passage:
    """From the first act to the last, or to the end if a thing is still held. They may have begun before the story."""
    first, count = max(acts[0][0], 0), len(take.motion)
    last = count if last_hold(acts) else min(count, max(start + act.length for start, act in acts) + 1)
    standing = np.ones(count)
    for visit in way.visits:
        standing[visit.arrive : visit.leave + 1] = visit.anchor.posture is Posture.STANDING
    base, standing, acts = take.motion[first:last], standing[first:last], [(start - first, act) for start, act in acts]
    postures = _postures(acts, len(base))
    told = told_to_look(way.visits, count)[first:last]
    layered = partial(_layered, take.body, base, standing, take.resting[first:last], told, acts, field)
    acted, shorts, gripping = layered(postures)
    if (length(shorts) > 0.003).any():  # the plan knew the anchor's pose, but not how the person would sway in it
        acted = layered(postures + _help(shorts))[0]
    return Passage(
        first,
        _mouthing(within_range(acted), acts),
        joins=(0, 0),
        gripping=np.maximum(gripping, take.gripping[first:last]),
    )


def _mouthing(motion: Pose, acts: Sequence[Timed]) -> Pose:
    opening = np.zeros(len(motion))
    for start, act in acts:
        if act.jaw is not None:
            opening += np.interp(np.arange(len(motion)) - start, np.arange(len(act.jaw)), act.jaw, 0, 0)
    return turned(motion, [JOINT["jaw"]], opening[:, None, None] * [1, 0, 0]) if opening.any() else motion


def _postures(acts: Sequence[Timed], count: int) -> Floats:
    postures = np.zeros((count, 6))
    for start, act in (timed for timed in acts if timed[1].postures):
        keyed = {**act.postures, -1: UPRIGHT, 0: UPRIGHT, act.length - 4: UPRIGHT, act.length: UPRIGHT}
        times = sorted(keyed)
        span = np.arange(max(-start, 0), min(act.length, count - start))
        postures[start + span] += PchipInterpolator(times, [keyed[time] for time in times])(span)
    return smooth(postures, 0.07) * ease(np.arange(count) - min(acts[0][0], 0), 0, 6)[:, None]


def _help(shorts: Floats) -> Floats:
    """The postures (T, 6) that make up for wrists which fall short by (T, 3)."""
    need = smooth(maximum_filter1d(np.minimum(1.25 * length(shorts), MOST_HELP), frames(0.7)), 0.17)
    shift = unit(smooth(shorts, 0.4) * 1e6) * (need * ease(np.arange(len(need)), 0, 10))[:, None]
    down = np.minimum(shift[:, 2:], 0)  # is mostly left to the back, since a little of it bends the knees a long way
    lean = level(shift) - 1.2 * down * level(shift) / (length(level(shift))[:, None] + 0.2 * np.abs(down) + 1e-6)
    return np.column_stack([np.cross(UP, lean) / TRUNK, shift * [0.3, 0.3, 1] - 0.7 * down * UP])


def _layered(
    body: Body,
    base: Pose,
    standing: Floats,
    resting: Floats,
    told: Floats,
    acts: Sequence[Timed],
    field: Field,
    postures: Floats,
) -> tuple[Pose, Floats, Floats]:
    """Also gives (T, 3) by how much a wrist falls short, and (T, 2) when each hand grips."""
    motion, gripping = base.opened(), np.zeros((len(base), 2))
    amount = ease(length(postures), 0, 0.02)
    for start, end in runs(amount > 1e-6):
        span = slice(start, end)
        motion.paste(span, base[span].towards(stoop(body, base[span], postures[span], standing[span]), amount[span]))

    spaces = _Spaces(body, motion, acts, field)
    looks = [
        [(start + look.frame, spaces.of(look.space, RIGHT, start, act), look.point) for look in act.looks]
        for start, act in acts
    ]
    motion = watch(body, motion, [each for each in looks if each], told)
    spaces.follow_head(motion)
    shorts, armless, motion = np.zeros((len(motion), 3)), motion, motion.opened()
    hands = [hand_marks(acts, side, len(motion)) for side in (LEFT, RIGHT)]
    seconding = [any(mark.space == "hand" for mark, _ in marks) for marks in hands]
    # A hand that goes with the other comes after that one.
    for side in (RIGHT, LEFT, RIGHT) if all(seconding) else (LEFT, RIGHT) if seconding[RIGHT] else (RIGHT, LEFT):
        if seconding[side]:
            spaces.follow_hand(motion, side)
        marks = [(mark, spaces.of(mark.space, side, *timed)) for mark, timed in hands[side]]
        marks = [(_lifted(mark, spaces, side, seconding[1 - side], field), space) for mark, space in marks]
        marks = list(_joining_in(marks, spaces.frames["body"]))
        shoulder = spaces.joints.positions[:, ARMS[side].root]
        path = trace(marks, side, armless.rotations[:, FINGERS_OF[side]], shoulder, field)
        for (mark, _), (following, _) in zip(marks, [*marks[1:], marks[-1]], strict=True):
            gripping[mark.frame : (mark if following.space == "rest" else following).frame + 1, side] = (
                mark.space != "rest"
            )
        if path.weight.any():
            posed, short = follow(body, armless, side, path, field, resting)
            motion.rotations[:, JOINTS_OF[ARM_PARTS[side]]] = posed.rotations[:, JOINTS_OF[ARM_PARTS[side]]]
            short *= path.firm[:, None]
            shorts = np.where((length(short) > length(shorts))[:, None], short, shorts)
        idle = 1 - smooth(maximum_filter1d(path.weight, frames(0.8)), 0.15)
        _brace(body, motion, side, idle * standing * ease(-postures[:, 5], *BRACING))
    return motion, shorts, gripping


def _joining_in(marks: Sequence[tuple[Mark, Floats]], body: Floats) -> Iterator[tuple[Mark, Floats]]:
    """A second hand goes to where the first is going to be, and not after it on its way there. It leaves likewise."""
    for index, (mark, space) in enumerate(marks):
        before, after = (marks[other][0] for other in (max(index - 1, 0), min(index + 1, len(marks) - 1)))
        if mark.space != "hand":
            yield mark, space
            continue
        apart = replace(mark, space="body", wrist=np.linalg.inv(body[mark.frame]) @ space[mark.frame] @ mark.wrist)
        if before.space == "rest" and mark.frame - before.frame > 1:
            yield replace(apart, frame=mark.frame - 1), body
        yield mark, space
        if after.space == "rest" and after.frame - mark.frame > 1:
            yield replace(apart, frame=mark.frame + 1), body


def _lifted(mark: Mark, spaces: "_Spaces", side: int, both: bool, field: Field) -> Mark:
    """What is held before the body, perhaps in `both` hands, is held higher where a table or the lap is in the way."""
    if mark.space != "body":
        return mark
    wrist, elbow = mark.wrist[:3, 3], ELBOW * (1 - 2 * side, 1, 1)
    hand = np.outer(np.linspace(0, HAND_LENGTH, 5), pointing(side, mark.wrist))
    arm = wrist + np.vstack([hand, np.outer(np.linspace(0.15, 0.6, 4), elbow - wrist)])
    arm = np.vstack([arm + np.array([aside, 0, 0]) for aside in (-0.035, 0, 0.035)])
    space, joints = spaces.frames["body"][mark.frame], spaces.joints.positions[mark.frame]
    arm = moved(space, np.vstack([arm, other_side(arm)]) if both else arm)
    lift = (MOST_LIFT + WRIST_CLEARANCE - field.cast(arm + MOST_LIFT * UP, arm - WRIST_CLEARANCE * UP)).max()
    lift = max(lift, joints[[0, *pair("knee")], 2].max() + OVER_LAP - moved(space, wrist)[2])
    reclined = BEFORE_HIPS - (moved(space, wrist) - joints[0]) @ -space[:3, 1]
    return replace(mark, wrist=rigid(np.eye(3), np.array([0, -max(reclined, 0), max(lift, 0)])) @ mark.wrist)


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
        self.sided: dict[tuple[MarkSpace, int], Floats] = {}
        for side in (LEFT, RIGHT):
            self.sided["rest", side] = _frames_of(self.joints, ARMS[side].end)
            self.sided["thigh", side] = _frames_of(self.joints, LEGS[side].root)
        for side in {mark_side for _, act in acts for mark_side in _carriers(act)}:
            self.sided["carry", side] = _carrying(self.frames["body"], self.joints, side, acts, field)

    def follow_head(self, motion: Pose) -> None:
        joints, head = forward(self.body.rest[:BODY_JOINTS], motion), JOINT["head"]
        eyes = self.body.rest[pair("eye_smplhf")].mean(0) - self.body.rest[head]
        orientation = joints.orientations[:, head]
        self.frames["head"] = rigid(orientation, joints.positions[:, head] + orientation @ eyes)

    def follow_hand(self, motion: Pose, side: int) -> None:
        self.sided["hand", side] = _frames_of(forward(self.body.rest[:BODY_JOINTS], motion), ARMS[1 - side].end)

    def of(self, space: MarkSpace, side: int, start: int, act: Act) -> Floats:
        if space == "thing" and (track := act.motion if act.followed is None else act.followed) is not None:
            return track[np.clip(np.arange(len(self.frames["world"])) - start, 0, len(track) - 1)]
        return self.frames[space] if space in self.frames else self.sided[space, side]


def _frames_of(joints: Joints, joint: int) -> Floats:
    return rigid(joints.orientations[:, joint], joints.positions[:, joint])


def _carriers(act: Act) -> list[int]:
    return [side for side, marks in enumerate(act.hands) if any(mark.space == "carry" for mark in marks)]


def _carrying(frames_: Floats, joints: Joints, side: int, acts: Sequence[Timed], field: Field) -> Floats:
    """The body's space, with a trace of the arm's swing, and moved to keep the hand off tables, walls and the lap."""
    axes, origin = frames_[:, :3, :3], frames_[:, :3, 3]
    axes = other_side(axes) if side == LEFT else axes  # so that all below is as for the right hand
    swing = rotate(axes.swapaxes(1, 2), joints.positions[:, ARMS[side].end] - origin)
    swing = CARRY_SWING * smooth(swing - smooth(swing, 0.6), 0.08) * [0, 1, 0]
    guarded = np.zeros(len(origin))
    for start, act in (timed for timed in acts if timed[1].guarded):
        guarded[start : start + act.length + TURNING_AWAY] = 1
    guard = smooth(guarded, 0.25)[:, None]  # the thing also stays behind as the shoulders lean out
    origin = origin + rotate(axes, swing + guard * GUARD) + 0.7 * guard * level(joints.positions[:, 0] - origin)

    elbow, hand = (origin + axes @ np.array([-0.17, ahead, -0.35]) for ahead in (0.0, -0.36))
    ahead, above, spine = -axes[..., 1], 0.3, origin - 0.12 * UP
    feelers = np.einsum("tij,fj->fti", axes, FEELERS)
    blocked = 1 - field.cast(spine, spine + feelers) / length(FEELERS)[:, None]
    back, inward = (blocked.clip(0)[..., None] * -FEELERS[:, None, [1, 0]]).max(0).T
    under = np.stack([hand, (hand + elbow) / 2 + 0.05 * ahead])
    lift = (above + CARRY_CLEARANCE - field.cast(under + above * UP, under - CARRY_CLEARANCE * UP)).max(0)
    lift = np.maximum(lift, joints.positions[:, LEGS[side].middle, 2] + 0.19 - hand[:, 2])
    moves = np.column_stack([inward, back, lift]).clip(0, MOST_GIVEN)
    return rigid(frames_[:, :3, :3], origin + rotate(axes, smooth(maximum_filter1d(moves, frames(0.9), axis=0), 0.22)))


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
