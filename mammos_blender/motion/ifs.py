"""Lam and Leung's iterated function system: a theme of key frames that recurs, never twice the same."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import PchipInterpolator

from ..numeric import FPS, Floats


@dataclass(frozen=True)
class Variation:
    scale: tuple[float, float] = (0.4, 1.6)  # the range of the random scaling
    lower: float = 0.65  # a value shrinks to no less than this share of the one before it
    upper: float = 1.5  # and grows to no more than this


def limit(before: Floats, after: Floats, variation: Variation) -> Floats:
    """Replace each value that has changed too much by the limit that it broke."""
    size = np.abs(before)
    return np.sign(before) * np.clip(np.abs(after), variation.lower * size, variation.upper * size)


def iterate(theme: Floats, before: Floats, variation: Variation, rng: np.random.Generator) -> Floats:
    """The next repeat of (keys, values), given the last.

    For each value, all of its key frame's values take its sign, are normalised, scaled at random, and averaged with
    it. They are normalised to the theme's value, not the last repeat's: that makes the map a contraction, so that the
    repeats stay around the theme for ever.
    """
    sizes = np.abs(before)
    shares = sizes / sizes.mean(-1, keepdims=True)
    keys, values = theme.shape
    copies = theme[:, :, None] * shares[:, None, :] * rng.uniform(*variation.scale, (keys, values, values))
    return limit(before, (copies.sum(-1) + before) / (values + 1), variation)


def recur(theme: Floats, variation: Variation, count: int, rng: np.random.Generator) -> Floats:
    """(count, channels): repeats of a theme, joined smoothly and entered at a random point.

    A theme's row is one key frame: the seconds taken to reach it, then its value in each channel.
    """
    times = (1 + rng.uniform()) * theme[:, 0].sum() + np.arange(count) / FPS
    repeats, elapsed = [theme], theme[:, 0].sum()
    while elapsed <= times[-1]:
        repeats.append(iterate(theme, repeats[-1], variation, rng))
        elapsed += repeats[-1][:, 0].sum()
    keys = np.concatenate(repeats)
    return PchipInterpolator(keys[:, 0].cumsum(), keys[:, 1:])(times)
