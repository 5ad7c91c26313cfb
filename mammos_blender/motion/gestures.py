"""Gestures from the network, laid over a held pose."""

from collections.abc import Sequence

import numpy as np
from scipy.interpolate import CubicSpline

from ..body.ik import ARMS
from ..body.kinematics import Pose
from ..body.rotations import about, from_vector, mix
from ..body.skeleton import JOINT, JOINTS, SIDES, Body, pair
from ..cast import Action
from ..nets.gesture import STRIDE, TRUNK, Role, gesture_net, wrists_of
from ..numeric import FPS, Floats, ease, frames, length
from .curves import smooth, turned
from .elbow_room import hover, keep_clear
from .turns import Conversation, Turn

TAKES = 16  # generated for each run of gestures; the one nearest to the wanted size is played
SIZE = (0.24, 0.38)  # metres that the busier wrist is wanted to range over
WANTED_SPEED = 0.33  # m/s
RAISED = (-0.34, -0.22)  # metres above the chest joint: a wrist that hangs, and one that is up
TOO_HIGH = (-0.08, 0.1)
RISE_SECONDS, FALL_SECONDS = 0.6, 0.8
HAND_LAG = 0.1  # seconds by which the wrist and the fingers trail the arm
FOLLOWER_LAG = (0.05, 0.3)  # and the second hand the first
BOTH_HANDS = 0.8  # the chance that the second hand joins in, if the take raises it
LULL_CHANCE = 0.5  # that the hands go down after a phrase, in a long turn
LULL_SECONDS = (0.3, 1.2)
SHORTEST_RUN = frames(2.4)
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

_HANDS = [
    [JOINT[f"{side}_wrist"], *(joint for joint in range(JOINT["left_index1"], len(JOINTS)) if side in JOINTS[joint])]
    for side in SIDES
]


def gesture(
    body: Body, motion: Pose, who: int, talk: Conversation, chests: Sequence[Floats], rng: np.random.Generator
) -> Pose:
    """Put one person's part in one conversation into `motion`, in place. `chests` are everybody's, (T, 3)."""
    action = talk.visits[who].anchor.action
    seated = action != "stand"
    heard = [turn for turn in talk.turns if who in turn.listeners]
    rotations = motion.rotations
    for turn in heard if action != "lie" else ():
        span = slice(turn.start, turn.end)
        take = _at_full_rate(_takes("listen", seated, 1, span, rng)[0], span)
        rotations[span] = _sway(motion[span], take).rotations
    leading = int(rng.uniform() < 0.75)  # most people lead with the right hand
    spoken = [turn for turn in talk.turns if turn.speaker == who]
    beats = _beats(len(motion), spoken, rng)
    for span in (span for turn in spoken for span in _runs(turn, rng)):
        take = _best_take(body, _takes("speak", seated, TAKES, span, rng), leading, rng)
        take = _at_full_rate(gesture_net().move_hands(take, rng), span)
        for joint, vector in BEAT.items():
            take[:, JOINT[joint]] += np.outer(beats[span], np.radians(vector))
        others = [chests[other][span] for other in talk.visits if other != who]
        held = Pose(motion.pelvis[span], rotations[span])
        rotations[span] = _play(body, held, take, action, leading, others, rng).rotations
    return motion


def _runs(turn: Turn, rng: np.random.Generator) -> list[slice]:
    """The stretches of a turn in which the hands are up. Every turn opens with one."""
    runs, start = [], turn.start
    for _, end in turn.phrases:
        again = end + frames(rng.uniform(*LULL_SECONDS))
        if min(end - start, turn.end - again) >= SHORTEST_RUN and rng.uniform() < LULL_CHANCE:
            runs.append(slice(start, end))
            start = again
    return [*runs, slice(start, turn.end)]


def _beats(count: int, turns: Sequence[Turn], rng: np.random.Generator) -> Floats:
    """(count,) a small lift and a quick stroke on each stressed word. The capture has no sound to learn them from."""
    beats = np.zeros(count)
    for stress in (stress for turn in turns for stress in turn.stresses):
        near = np.arange(max(stress - FPS, 0), min(stress + FPS, count))
        stroke, lift = (np.exp(-0.5 * ((near - stress) / FPS + lead) ** 2 / BEAT_SECONDS**2) for lead in (0, 0.2))
        beats[near] += rng.uniform(0.2, 1.0) * (stroke - 0.6 * lift)
    return beats


def _takes(role: Role, seated: bool, takes: int, span: slice, rng: np.random.Generator) -> Floats:
    return gesture_net().move_body(role, seated, takes, (span.stop - span.start) // STRIDE + 2, rng)


def _at_full_rate(take: Floats, span: slice) -> Floats:
    moving, full = take.any((0, 2)), np.zeros((span.stop - span.start, *take.shape[1:]))
    full[:, moving] = smooth(CubicSpline(STRIDE * np.arange(len(take)), take[:, moving])(np.arange(len(full))), 1 / FPS)
    return full


def _best_take(body: Body, takes: Floats, leading: int, rng: np.random.Generator) -> Floats:
    """The take whose leading hand stays up and moves as far and as fast as is wanted: elbows down, palms open."""
    wrists = wrists_of(body.rest, takes)
    wrist = wrists[:, :, leading]
    high = ease(wrists[..., 2], *TOO_HIGH).mean((1, 2))
    upper_arms = from_vector(takes[:, :, pair("shoulder")])
    flapping = np.arccos(np.clip(upper_arms[..., 2, 0] * [-1, 1], -1, 1)).mean((1, 2))  # radians from hanging
    pawing = np.maximum((upper_arms @ from_vector(takes[:, :, pair("elbow")]))[..., 2, 2], -0.3).mean((1, 2))
    size = length(np.ptp(wrist, axis=1)) / rng.uniform(*SIZE)
    speed = length(np.diff(wrist, axis=1)).mean(1) * FPS / STRIDE / WANTED_SPEED
    hanging = 1 - ease(wrist[..., 2], *RAISED).mean(1)
    return takes[np.argmin(np.abs(np.log(size)) + np.abs(np.log(speed)) + 3 * (hanging + high) + 2 * flapping + pawing)]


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
    action: Action,
    leading: int,
    others: Sequence[Floats],
    rng: np.random.Generator,
) -> Pose:
    """Lift one hand or both from where they rest, into the take and back."""
    raised = ease(wrists_of(body.rest, take)[..., 2], *RAISED).mean(0)
    sides = [leading, 1 - leading] if raised[1 - leading] > 0.7 and rng.uniform() < BOTH_HANDS else [leading]
    swayed = held if action == "lie" else _sway(held, take)
    wished = swayed.rotations.copy()
    for side in sides:
        arm = ARMS[side]
        joints = [arm.root, arm.middle, *_HANDS[side]]
        wished[:, joints] = from_vector(take[:, joints])
        wished[:, [arm.middle, arm.end]] = wished[:, [arm.middle, arm.end]] @ about((-1, 0, 0), PALM_TURN)
    played = Pose(held.pelvis, wished)
    rotations = swayed.rotations.copy()
    for side in sides:
        arm = ARMS[side]
        if action == "lie":
            played = hover(body, held, played, side)
        else:
            played = keep_clear(body, held, played, side, action == "sit", others)
        delay, early = (0.0, 0.0) if side == leading else rng.uniform(*FOLLOWER_LAG, 2)
        for joints, lag in (([arm.root, arm.middle], 0.0), (_HANDS[side], HAND_LAG)):
            share = _envelope(len(held), delay + lag, early + lag)
            rotations[:, joints] = mix(rotations[:, joints], played.rotations[:, joints], share[:, None])
    return Pose(held.pelvis, rotations)
