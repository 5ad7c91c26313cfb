"""Gestures from the network, laid over a held pose."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...body.ik import ARMS
from ...body.kinematics import Pose, forward
from ...body.limbs import AS_IT_IS, Aim, aim
from ...body.rotations import about, from_vector
from ...body.skeleton import BODY_JOINTS, FINGERS_OF, JOINT, Body
from ...body.splines import spline_at
from ...cast.action_table import Posture
from ...core.numeric import FPS, Bools, Floats, ease
from ...nets.gesture_net import STRIDE, TRUNK, wrists_of
from ..curves import smooth, turned
from .elbow_room import hover, keep_clear
from .gesture_batches import RAISED, Spell
from .speaking_turns import Conversation, Turn

RISE_SECONDS, FALL_SECONDS = 0.6, 0.8
HAND_LAG = 0.1  # seconds by which the wrist and the fingers trail the arm
FOLLOWER_LAG = (0.05, 0.3)  # and the second hand the first
BOTH_HANDS = 0.8  # the chance that the second hand joins in, if the take raises it
WIDE = 0.3  # of its way out
PALM_TURN = np.radians(14)  # upwards, at elbow and wrist each: most of the capture mimes with its palms down
BEAT_SECONDS = 0.1
BEAT = {  # rotation vectors in degrees
    "left_elbow": (0, 0, 9),
    "right_elbow": (0, 0, -9),
    "left_wrist": (0, 0, 7),
    "right_wrist": (0, 0, -7),
    "neck": (2, 0, 0),
    "head": (4, 0, 0),
}

# How much of the network's movement each of spine1, 2, 3, neck, head and the collars takes, and its limit.
TRUNK_SHARES = np.array([0.4, 0.4, 0.4, 0.6, 0.7, 0.6, 0.6])[:, None]
TRUNK_LIMITS = np.radians([2.0, 2.0, 2.0, 3.5, 5.0, 5.0, 5.0])[:, None]
POSTURE_SECONDS = 0.9  # slower change than this is posture, which the anchor and the gaze decide

_HANDS = [[arm.end, *fingers] for arm, fingers in zip(ARMS, FINGERS_OF, strict=True)]


@dataclass(frozen=True, eq=False)
class RestingHands:
    """Where gestures start from, frame by frame."""

    borne: Bools  # (T,) while the person sits or leans
    ways_out: Floats  # (T, 2, 3) metres, by which each hand gets clear of the body
    tied: Bools  # (T, 2) a hand that is too well settled to join in

    def __getitem__(self, span: slice) -> "RestingHands":
        return RestingHands(self.borne[span], self.ways_out[span], self.tied[span])


def gesture(
    motion: Pose,
    who: int,
    talk: Conversation,
    takes: Mapping[Spell, Floats],
    chests: Sequence[Floats],
    hands: RestingHands,
    rng: np.random.Generator,
) -> None:
    """Put one person's takes for one conversation into `motion`, in place. `chests` are everybody's."""
    lying = talk.visits[who].anchor.posture is Posture.LYING
    beats = _beats(len(motion), [turn for turn in talk.turns if turn.speaker == who], rng)
    for spell, take in takes.items():
        span, take = spell.span, _at_full_rate(take, spell.span)
        if spell.role == "listen":
            motion.paste(span, _sway(motion[span], take))
            continue
        for joint, vector in BEAT.items():
            take[:, JOINT[joint]] += np.outer(beats[span], np.radians(vector))
        others = [chests[other][span] for other in talk.visits if other != who]
        played = _play(spell.body, motion[span], take, lying, hands[span], spell.leading, others, rng)
        motion.paste(span, played)


def _beats(count: int, turns: Sequence[Turn], rng: np.random.Generator) -> Floats:
    """(count,) a small lift and a quick stroke on each stressed word. The capture has no sound to learn them from."""
    beats = np.zeros(count)
    for stress in (stress for turn in turns for stress in turn.stresses):
        near = np.arange(max(stress - FPS, 0), min(stress + FPS, count))
        stroke, lift = (np.exp(-0.5 * ((near - stress) / FPS + lead) ** 2 / BEAT_SECONDS**2) for lead in (0, 0.2))
        beats[near] += rng.uniform(0.2, 1.0) * (stroke - 0.6 * lift)
    return beats


def _at_full_rate(take: Floats, span: slice) -> Floats:
    moving, full = take.any((0, 2)), np.zeros((span.stop - span.start, *take.shape[1:]))
    curves = spline_at(take[:, moving].reshape(len(take), -1), np.arange(len(full)) / STRIDE)
    full[:, moving] = smooth(curves, 1 / FPS).reshape(len(full), -1, 3)
    return full


def _envelope(count: int, delay: float, early: float) -> Floats:
    """Up after `delay` seconds and down `early` seconds before the end. A short run gets a smaller gesture."""
    seconds = np.arange(count) / FPS
    rise, fall = ease(seconds - delay, 0, RISE_SECONDS), ease(seconds[::-1] - early, 0, FALL_SECONDS)
    return rise * fall


def _sway(held: Pose, take: Floats) -> Pose:
    """Add the take's quick movements of the trunk, head and shoulders, which carry the emphasis."""
    quick = TRUNK_SHARES * (take[:, TRUNK] - smooth(take[:, TRUNK], POSTURE_SECONDS))
    bounded = TRUNK_LIMITS * np.tanh(quick / TRUNK_LIMITS)
    return turned(held, TRUNK, bounded * _envelope(len(held), 0, 0)[:, None, None])


def _play(
    body: Body,
    held: Pose,
    take: Floats,
    lying: bool,
    hands: RestingHands,
    leading: int,
    others: Sequence[Floats],
    rng: np.random.Generator,
) -> Pose:
    """Lift one hand or both from where they rest, into the take and back."""
    raised = ease(wrists_of(body.rest, take)[..., 2], *RAISED).mean(0)
    follows = raised[1 - leading] > 0.7 and rng.uniform() < BOTH_HANDS and not hands.tied[:, 1 - leading].any()
    sides = [leading, 1 - leading] if follows else [leading]
    swayed = held if lying else _sway(held, take)
    wished = swayed.rotations.copy()
    for side in sides:
        arm = ARMS[side]
        joints = [arm.root, arm.middle, *_HANDS[side]]
        wished[:, joints] = from_vector(take[:, joints])
        wished[:, [arm.middle, arm.end]] = wished[:, [arm.middle, arm.end]] @ about((-1, 0, 0), PALM_TURN)
    played = Pose(held.pelvis, wished)
    for side in sides:
        arm, way_out = ARMS[side], hands.ways_out[:, side]
        laid = bool(hands.borne.any() or way_out.any())
        played = hover(body, held, played, side) if lying else keep_clear(body, held, played, side, laid, others)
        delay, early = (0.0, 0.0) if side == leading else rng.uniform(*FOLLOWER_LAG, 2)
        for joints, lag in (([arm.root, arm.middle], 0.0), (_HANDS[side], HAND_LAG)):
            share = _envelope(len(held), delay + lag, early + lag)
            swayed = swayed.blended(joints, played.rotations[:, joints], share[:, None])
        if way_out.any():
            swayed = _round_the_body(body, swayed, side, _envelope(len(held), delay, early), way_out)
    return swayed


def _round_the_body(body: Body, motion: Pose, side: int, risen: Floats, way_out: Floats) -> Pose:
    """Halfway between its rest and a gesture, a hand goes wide of what it lay on."""
    joints, arm, passing = forward(body.rest[:BODY_JOINTS], motion), ARMS[side], 4 * risen * (1 - risen)
    wrist = joints.positions[:, arm.end] + WIDE * passing[:, None] * way_out
    return aim(body.rest, motion, arm, Aim(wrist, AS_IT_IS, joints.orientations[:, arm.end]), passing, slack=1.0)
