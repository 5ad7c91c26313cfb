"""A style: the statistics of an example. They hold no frames, so none of the example can be played back from them."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cache

import numpy as np
from scipy.interpolate import CubicSpline

from ...body.kinematics import Pose
from ...cast.style_names import PARTS, STYLES
from ...core.errors import PopulateError
from ...core.numeric import FPS, Floats, ease, frames
from ...nets.model_folder import FOLDER
from ..curves import smooth
from .cycles import cycle_of
from .network import SAMPLES_PER_STEP, features, gram
from .part_channels import PART, encode, figuring_of
from .reading import USUAL_STEP, Reading, Rhythm, read, timing_of

FILE = FOLDER / "styles.npz"
SHORTEST = 0.8  # seconds: about one stride
ONE_CYCLE, CYCLES = 3.0, 4  # seconds; a shorter example that loops is played so often, for its steps to be counted
LEAST_SPREAD = 0.01  # of a part's channels; a stiller part's noise is not worth magnifying
SLOW_STEPS = 0.9  # change that takes longer than this many steps is a wandering of the posture
SLOW_SHARE = 0.85  # of it is kept: the rest is mostly what the performer did, rather than how
WANDERS = 3  # directions


@dataclass(frozen=True, eq=False)
class PartStyle:
    posture: Floats  # (channels,) the mean
    spread: Floats  # () of the channels about it: the unit of the network's input
    gram: Floats  # (FEATURES, FEATURES)
    at_rest: Floats  # (channels,) a posture of its own for standing and sitting; empty to derive it from the mean
    wander: Floats  # (WANDERS, channels) one standard deviation along each main direction of slow change


@dataclass(frozen=True, eq=False)
class Style:
    parts: Mapping[str, PartStyle]
    timing: Rhythm | None  # None for an example that takes no steps


def check_length(pose: Pose, what: str) -> None:
    if (seconds := len(pose) / FPS) < SHORTEST:
        raise PopulateError(
            f"{what} lasts {seconds:.2f} s, which is too short. Give at least {SHORTEST:g} s of motion."
        )


def sample_times(count: int, timing: Rhythm | None) -> Floats:
    """The frames, in fractions, at which the networks see a motion."""
    step = (timing.step_seconds if timing else USUAL_STEP) * FPS
    return np.linspace(0, count - 1, max(round((count - 1) / step * SAMPLES_PER_STEP), 3) + 1)


def sampled(curve: Floats, times: Floats) -> Floats:
    return CubicSpline(np.arange(len(curve)), smooth(curve, 0.4 * times[1] / FPS))(times)


def _in_character(motion: Reading, timing: Rhythm | None) -> Floats:
    """(T,) how much each frame tells of the style. A walker's is in walking on, not in waiting or turning round."""
    if timing is None or motion.stepping.mean() < 0.2:
        return np.ones(len(motion.pose))
    usual, turning = np.percentile(motion.speed, 80), np.abs(np.gradient(motion.heading)) * FPS
    onwards = ease(motion.speed, 0.3 * usual, 0.7 * usual) if usual > 0.15 else 1.0
    return 1e-3 + motion.stepping * onwards * (0.1 + ease(turning, 1.0, 0.5))


def style_of(rest: Floats, pose: Pose) -> Style:
    """The style of a motion of any length from SHORTEST up, on any build."""
    check_length(pose, "The example")
    if len(pose) < frames(ONE_CYCLE) and (cycle := cycle_of(rest, pose)).closed:
        pose = cycle.played(np.arange(CYCLES * cycle.frames, dtype=float))
    motion = read(rest, pose)
    timing, figuring = timing_of(motion), figuring_of(motion)
    times = sample_times(len(pose), timing)
    shares = np.interp(times, np.arange(len(pose)), _in_character(motion, timing))
    shares /= shares.sum()
    parts = {name: _part_style(sampled(encode(figuring, part), times), shares) for name, part in PART.items()}
    return Style(parts, timing if motion.stepping.mean() >= 0.2 else None)


def _part_style(channels: Floats, shares: Floats) -> PartStyle:
    posture, blur = shares @ channels, SLOW_STEPS * SAMPLES_PER_STEP / FPS
    slow = smooth((channels - posture) * shares[:, None], blur) / smooth(shares, blur)[:, None]
    signal = channels - posture - (1 - SLOW_SHARE) * slow
    spread = np.hypot(np.sqrt(shares @ (signal**2).mean(1)), LEAST_SPREAD)
    _, sizes, directions = np.linalg.svd(SLOW_SHARE * slow * np.sqrt(shares)[:, None], full_matrices=False)
    wander = (sizes[:, None] * directions)[:WANDERS]
    return PartStyle(posture, np.array(spread), gram(features(signal / spread), shares), np.zeros(0), wander)


@cache
def shipped(name: str) -> Style:
    if name not in STYLES:
        raise PopulateError(f'There is no style "{name}". Use one of {", ".join(STYLES)}.')
    with np.load(FILE) as stored:
        parts = {
            part: PartStyle(*(stored[f"{name}.{part}.{field.name}"].astype("f4") for field in fields(PartStyle)))
            for part in PARTS
        }
        timing = stored[f"{name}.timing"].tolist()
    return Style(parts, Rhythm(*timing) if timing else None)
