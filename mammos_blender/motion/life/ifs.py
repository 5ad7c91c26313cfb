"""Lam and Leung's iterated function system: a theme of key frames that recurs, never twice the same."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import PchipInterpolator

from ...core.numeric import FPS, Floats


@dataclass(frozen=True)
class Variation:
    scale: tuple[float, float] = (0.6, 1.4)  # the range of the random scaling
    lower: float = 0.8  # a value shrinks to no less than this share of the one before it
    upper: float = 1.2  # and grows to no more than this


def limit(before: Floats, after: Floats, variation: Variation) -> Floats:
    """Replace each value that has changed too much by the limit that it broke."""
    size = np.abs(before)
    return np.sign(before) * np.clip(np.abs(after), variation.lower * size, variation.upper * size)


def iterate(theme: Floats, before: Floats, variation: Variation, rng: np.random.Generator) -> Floats:
    """The next repeat of (..., values), given the last. The last axis is one key frame.

    For each value, all of its key frame's values take its sign, are normalised, scaled at random, and averaged with
    it. Only their mean matters to that, and they are normalised so that it is the theme's value: that makes the map a
    contraction, so that the repeats stay around the theme for ever.
    """
    values = theme.shape[-1]
    scaled = theme * rng.uniform(*variation.scale, theme.shape)
    return limit(before, (values * scaled + before) / (values + 1), variation)


def repeats(theme: Floats, variation: Variation, rng: np.random.Generator) -> Iterator[Floats]:
    """The theme, and then each repeat of it, without end."""
    last = theme
    while True:
        yield last
        last = iterate(theme, last, variation, rng)


def recur(theme: Floats, variation: Variation, count: int, rng: np.random.Generator) -> Floats:
    """(count, channels): repeats of a theme, joined smoothly and entered at a random point.

    A theme's row is one key frame: the seconds taken to reach it, then its value in each channel.
    """
    times = (1 + rng.uniform()) * theme[:, 0].sum() + np.arange(count) / FPS
    played, elapsed, coming = [], 0.0, repeats(theme, variation, rng)
    while elapsed <= times[-1]:
        played.append(next(coming))
        elapsed += played[-1][:, 0].sum()
    keys = np.concatenate(played)
    return PchipInterpolator(keys[:, 0].cumsum(), keys[:, 1:])(times)
