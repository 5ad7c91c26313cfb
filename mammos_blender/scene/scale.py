"""Tells a scene in the wrong unit from one that is merely large, before any time is spent on it."""

import numpy as np

from ..core.errors import PopulateError
from .triangles import groups
from .types import Geometry

NARROWEST = 1.4  # metres across a whole scene
TALLEST = 60.0  # metres; no room is higher
TYPICAL_REACH = 12.0  # metres; most things in a building are lower, whatever stands outside the window
MANY_THINGS = 8  # with fewer, the scene may be one joined mesh, and is judged by its loose parts
CURE = (
    "Set Unit Scale, in Scene Properties under Units, to the metres in one unit (0.01 for centimetres, "
    "0.0254 for inches), or scale the scene so that a door is about 2 m tall"
)


def check_scale(geometry: Geometry) -> None:
    """Raise PopulateError for a size that cannot be meant."""
    if not len(geometry.vertices) or not np.isfinite(geometry.vertices).all():
        return
    if (across := np.ptp(geometry.vertices[:, :2], axis=0).max()) < NARROWEST:
        raise PopulateError(f"The whole scene is {across:.2g} m across, so its scale cannot be meant. {CURE}.")
    if np.ptp(geometry.vertices[:, 2]) <= TALLEST:
        return
    typical, tallest = _heights(geometry)
    if tallest > TALLEST and typical > TYPICAL_REACH:
        raise PopulateError(
            f"The scene is {tallest:.0f} m tall, and half of its parts reach above {typical:.0f} m, so its scale "
            f"cannot be meant. {CURE}. If the tall things are a backdrop, mark them Ignore."
        )


def _heights(geometry: Geometry) -> tuple[float, float]:
    """How far a typical part reaches above the lower ones, and the height of the tallest."""
    heights, triangles = geometry.vertices[:, 2], geometry.triangles
    if len(geometry.cloud) > len(triangles):
        low, middle, high = np.percentile(heights[geometry.cloud], [5, 50, 95])
        return middle - low, high - low
    labels = geometry.owners
    if len(np.unique(labels)) < MANY_THINGS:
        labels = groups(len(heights), triangles[:, :2].ravel(), triangles[:, 1:].ravel())[triangles[:, 0]]
    used, labels = np.unique(labels, return_inverse=True)
    bottoms, tops = np.full(len(used), np.inf), np.full(len(used), -np.inf)
    np.minimum.at(bottoms, labels, heights[triangles].min(1))
    np.maximum.at(tops, labels, heights[triangles].max(1))
    return float(np.median(tops) - np.percentile(bottoms, 25, method="higher")), float((tops - bottoms).max())
