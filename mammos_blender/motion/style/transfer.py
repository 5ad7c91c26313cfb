"""From a motion and a style for each body part to the styled motion, before anything is kept in place."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline

from ...body.rotations import from_vector, inverse, to_vector
from ...body.skeleton import BODY_JOINTS, JOINT, pair
from ...core.numeric import FPS, Floats, ease
from ..curves import noise, soft_positive
from .example import SHORTEST, PartStyle, Style, sample_times, sampled
from .network import synthesise
from .part_channels import PART, BodyPart, Figuring, decode, encode, figuring_of
from .reading import Reading, timing_of

WANDER_SECONDS = 0.5
MOST_WANDER = 1.8  # standard deviations
STANDING_SHARE = {"trunk": 0.8, "left_leg": 0.55, "right_leg": 0.55}  # of a walker's posture: one unbends to stand
CARRIED = (0.62, 0.45)  # how far a wrist is below its shoulder, in arm's lengths: hanging, and held up
HANGING_SHARE = 0.6  # of a swinging arm's mean posture that it keeps at rest
COUNTERWEIGHT = 0.13  # leg lengths that the hips go back for each radian of stoop
WALKING_DIP = 0.045  # leg lengths by which any walker's hips are lower than when standing
MOST_KNEE_TURN = np.radians(8)  # in or out, since the foot under it keeps its own heading
STEADIED = 0.15  # of its wandering is left to a limb that has a place to rest
MOST_SEATED_LEAN = np.radians(30)
BOWED = np.sin(np.radians([45, 10]))  # a chest that is bent this far, to sit or rise, takes none of it, and all


@dataclass(frozen=True, eq=False)
class Styling:
    """What one body part takes."""

    style: Style
    strength: float = 1.0


@dataclass(frozen=True, eq=False)
class StyleOffset:
    """What a style adds to a `Figuring`."""

    turns: Floats  # (T, 22, 3) rotation vectors, applied on the parent's side
    hips: Floats  # (T, 3)

    def applied(self, figuring: Figuring) -> Figuring:
        return Figuring(from_vector(self.turns) @ figuring.rotations, figuring.hips + self.hips)


def transfer(motion: Reading, stylings: Mapping[str, Styling], rng: np.random.Generator) -> StyleOffset:
    """Frames that move as the example does go through the networks. The others take its posture, and wander as it does.

    The Gram matrix of a walk would set the arms of someone who stands still swinging.
    """
    count, figuring = len(motion.pose), figuring_of(motion)
    times = sample_times(count, timing_of(motion))
    turns, hips = np.zeros((count, BODY_JOINTS, 3)), np.zeros((count, 3))
    streams = map(np.random.default_rng, rng.integers(2**63, size=len(PART)))
    for (name, part), stream in zip(PART.items(), streams, strict=True):
        if name not in stylings:
            continue
        style, strength = stylings[name].style, stylings[name].strength
        stats, channels = style.parts[name], encode(figuring, part)
        wander = MOST_WANDER * np.tanh(noise(count, len(stats.wander), WANDER_SECONDS, stream) / MOST_WANDER)
        wander = wander @ stats.wander
        active = motion.stepping if style.timing else motion.standing
        still = np.maximum(motion.standing - active, 0)
        at_rest = stats.at_rest if stats.at_rest.size else stats.posture + wander
        layers = [
            (STANDING_SHARE.get(name, 1.0) * still, _standing(name, channels, still, stats, wander, style)),
            (motion.seated, _seated(name, channels, motion, at_rest)),
        ]
        if active.sum() > 1:
            layers.append((active, _between(channels, _moved(channels, wander, active, times, stats), part)))
        for share, (turn, shift) in layers:
            turns[:, part.joints] += strength * share[:, None, None] * turn
            hips[:, part.hips] += strength * share[:, None] * shift
    turns[:, pair("hip"), 2] = MOST_KNEE_TURN * np.tanh(turns[:, pair("hip"), 2] / MOST_KNEE_TURN)
    hips[:, 2] /= 2  # each leg has a say
    return StyleOffset(turns, hips)


def carried(style: Style, arm: str) -> float:
    """1 for a style that holds that hand up, and 0 for one that lets it hang or swing."""
    collar, shoulder, elbow, _ = decode(style.parts[arm].posture, PART[arm])[0]
    upper = collar @ shoulder
    return float(ease((upper[2, 0] + (upper @ elbow)[2, 0]) / (-2 if arm == "left_arm" else 2), *CARRIED))


def _between(before: Floats, after: Floats, part: BodyPart) -> tuple[Floats, Floats]:
    (start, start_hips), (end, end_hips) = decode(before, part), decode(after, part)
    return to_vector(end @ inverse(start)), end_hips - start_hips


def _moved(channels: Floats, wander: Floats, active: Floats, times: Floats, stats: PartStyle) -> Floats:
    """The channels after the paper's transfer, which starts from the content in the example's mean posture."""
    start = channels - np.average(channels, 0, active) + wander
    weights = np.interp(times, np.arange(len(active)), active)
    used = np.convolve(weights > 0.02, np.ones(5))[2:-2] > 0
    content, change = sampled(start, times)[used] / stats.spread, np.zeros((len(times), channels.shape[1]))
    change[used] = (synthesise(content, stats.gram, weights[used]) - content) * stats.spread
    return stats.posture + start + CubicSpline(times, change)(np.arange(len(active)))


def _usual(channels: Floats, share: Floats) -> Floats:
    """The median, so that a gesture now and then does not count as posture."""
    return np.median(channels[share >= 0.8 * share.max()], axis=0)


def _standing(
    name: str, channels: Floats, share: Floats, stats: PartStyle, wander: Floats, style: Style
) -> tuple[Floats, Floats]:
    """A walker's hips are low and ahead of the feet in any style. Someone who stands is balanced over theirs."""
    part = PART[name]
    if stats.at_rest.size:
        return _between(_usual(channels, share), stats.at_rest + STEADIED * wander, part)
    turns, hips = _between(_usual(channels, share), stats.posture + wander, part)
    if style.timing and name == "trunk":
        hips = decode(stats.posture + wander, part)[1] - decode(stats.posture, part)[1]
        hips[:, 1] += COUNTERWEIGHT * turns[:, 1:, 0].sum(1)
    elif style.timing and name.endswith("leg"):
        hips = np.minimum(hips + WALKING_DIP, 0)
    elif style.timing and name.endswith("arm"):
        turns[:, 1:] *= HANGING_SHARE + (1 - HANGING_SHARE) * carried(style, name)
    return turns, hips


def _seated(name: str, channels: Floats, motion: Reading, wanted: Floats) -> tuple[Floats, Floats]:
    """The seat holds the hips and the legs, and a backrest may be behind: the spine only bends forward or sideways."""
    part = PART[name]
    if name.endswith("arm"):
        return _between(channels, wanted, part)
    straight = np.append(np.tile([1.0, 0, 0, 0], len(part.joints)), np.zeros(len(part.hips)))
    stands = motion.standing.sum() > SHORTEST * FPS
    turns, hips = _between(_usual(channels, motion.standing) if stands else straight, wanted, part)
    if name == "trunk":
        turns[:, 1, 0] = soft_positive(turns[:, 1:, 0].sum(1), 0.05) - turns[:, 2:, 0].sum(1)
        turns[:, 0] = 0
        bowed = motion.joints.orientations[:, JOINT["spine3"], 2, 1]
        lean = np.maximum(turns[..., 0].sum(1), 1e-6)
        turns *= (np.tanh(lean / MOST_SEATED_LEAN) * MOST_SEATED_LEAN / lean * ease(bowed, *BOWED))[:, None, None]
    return turns * (not name.endswith("leg")), 0 * hips
