"""The paper's untrained convolutional network, and the search for a motion whose features suit content and style.

It has one layer, so its gradient is written out here. That keeps torch out of Blender's own process.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.optimize import minimize

from ...core.numeric import Floats

FEATURES = 96  # for each body part
SAMPLES_PER_STEP = 8  # motions are retimed to this, so that a slow example can style a quick walk
TAPS = 11
STYLE_WEIGHT = 100.0  # against a content weight of one, with both losses relative to the example's size
SMOOTHNESS = 3.0  # for the second difference of the change
ITERATIONS = 30


@cache
def _layer(channels: int) -> tuple[Floats, Floats]:
    """Uniform random weights and biases. Stored styles depend on them, and only RandomState's stream is frozen."""
    rng, inputs = np.random.RandomState(channels), channels * TAPS
    weights = rng.uniform(-1, 1, (inputs, FEATURES)) * np.sqrt(3 / inputs)
    return weights.astype("f4"), rng.uniform(-0.5, 1, FEATURES).astype("f4")


def features(signal: Floats) -> Floats:
    """(T, FEATURES) of a (T, channels) signal whose spread is about one."""
    padded = np.pad(signal.astype("f4"), ((TAPS // 2, TAPS // 2), (0, 0)), "edge")
    weights, biases = _layer(signal.shape[1])
    windows = sliding_window_view(padded, TAPS, axis=0).reshape(len(signal), -1)
    return np.maximum(windows @ weights + biases, 0)


def _back(slopes: Floats, channels: int) -> Floats:
    """From slopes at the features, before their rectifier, to slopes at the signal."""
    count, half = len(slopes), TAPS // 2
    windows = (slopes @ _layer(channels)[0].T).reshape(count, channels, TAPS)
    padded = np.zeros((count + 2 * half, channels))
    for tap in range(TAPS):
        padded[tap : tap + count] += windows[..., tap]
    padded[half] += padded[:half].sum(0)
    padded[-half - 1] += padded[-half:].sum(0)
    return padded[half:-half]


def gram(found: Floats, shares: Floats) -> Floats:
    """The mean product of each two features, over frames weighted by `shares`, which sum to one."""
    return (found * shares[:, None].astype("f4")).T @ found


@dataclass(frozen=True, eq=False)
class Losses:
    content: Floats  # (T, channels)
    content_features: Floats  # (T, FEATURES)
    wanted: Floats  # (FEATURES, FEATURES) the example's Gram matrix
    shares: Floats  # (T,) summing to one

    def __call__(self, flat: Floats) -> tuple[float, Floats]:
        """The weighted sum of the losses, and its gradient. Both are times the length, to suit any motion's."""
        signal, shares = flat.reshape(self.content.shape), self.shares[:, None].astype("f4")
        found, count = features(signal), len(self.shares)
        off_content, off_style = found - self.content_features, gram(found, self.shares) - self.wanted
        rough = np.diff(signal - self.content, 2, axis=0)
        content_weight, style_weight = count / FEATURES, count * STYLE_WEIGHT / FEATURES**2
        smooth_weight = SMOOTHNESS / signal.shape[1]
        total = (
            content_weight * (shares * off_content**2).sum(dtype=float)
            + style_weight * (off_style**2).sum(dtype=float)
            + smooth_weight * (rough**2).sum()
        )
        slopes = shares * (2 * content_weight * off_content + 4 * style_weight * found @ off_style) * (found > 0)
        smoothing = 2 * smooth_weight * np.diff(np.pad(rough, ((2, 2), (0, 0))), 2, axis=0)
        return float(total), (_back(slopes, signal.shape[1]) + smoothing).ravel()


def synthesise(content: Floats, wanted: Floats, weights: Floats) -> Floats:
    """The signal that keeps `content`'s features as far as it can while its Gram matrix nears `wanted`.

    The whole length is solved at once, so there are no seams.
    """
    # The ends are the cheapest place to hide whatever the Gram matrix still lacks, so they are spare.
    content, weights = np.pad(content, ((TAPS, TAPS), (0, 0)), "reflect"), np.pad(weights, TAPS, "reflect")
    losses = Losses(content, features(content), wanted, weights / weights.sum())
    options = {"maxiter": ITERATIONS, "maxcor": 5}
    found = minimize(losses, content.ravel(), jac=True, method="L-BFGS-B", options=options).x
    return found.reshape(content.shape)[TAPS:-TAPS]
