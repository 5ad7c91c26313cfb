"""Feeling for the backrest behind a seat's front edge, and telling it from whatever else may stand there."""

import numpy as np
from numpy.typing import ArrayLike

from ...core.numeric import UP, Bools, Floats, arctan2, direction
from ..types import Field
from .probes import Probe, middle_of

SHALLOWEST, DEEPEST = 0.31, 0.9  # metres from the edge to the backrest
SOLID_BACK = 0.25  # the least share of the rays at a backrest that meet it
BACK_HEIGHTS = np.linspace(0.12, 0.4, 8)  # metres above the seat at which a backrest is felt for
BACK_ASIDE = np.linspace(-0.14, 0.14, 8)
BAND_HEIGHTS = np.arange(0.06, 0.66, 0.035)  # and at which a slight one is
CHAIR_DEPTH = 0.62  # metres
STAGGER = np.tile([-0.015, 0.005, -0.005, 0.015], 2)  # metres aside at each height, or all rays could miss the slats


def back_depths(
    field: Field, probe: Probe, aside: ArrayLike = BACK_ASIDE, up: ArrayLike = BACK_HEIGHTS, stagger: ArrayLike = 0.0
) -> Floats:
    """(N, heights, asides) from the edge back to the first thing behind a sitter's hips, or infinity."""
    start = 0.2
    starts = probe.points([-start], aside) + np.reshape(up, (-1, 1, 1)) * UP
    starts += np.reshape(stagger, (-1, 1, 1)) * direction(probe.heading + np.pi / 2)[:, None, None]
    return start + field.cast(starts, starts - (DEEPEST + 0.2 - start) * direction(probe.heading)[:, None, None])


def back_skew(field: Field, probe: Probe) -> Floats:
    """The turn that would square each frame to its backrest; NaN without one."""
    depths = back_depths(field, probe, BACK_ASIDE[[0, 1, -2, -1]])
    skew = middle_of(np.minimum(depths[..., :2], 9) - np.minimum(depths[..., :1:-1], 18), limit=0.25)
    return np.where(np.isfinite(skew), -arctan2(skew, BACK_ASIDE[-1] - BACK_ASIDE[1]), np.nan)


def _is_backrest(field: Field, probe: Probe, felt: Bools, depth: Floats) -> Bools:
    """Whether what stands behind the seat was made to lean on: no wall, counter, screen or ornament."""
    right, left = felt[..., :3].any(2).sum(1), felt[..., -3:].any(2).sum(1)
    broad = (np.minimum(left, right) > 0.6 * np.maximum(left, right)) & felt[..., 2:-2].any((1, 2))
    tall = (felt.any(2).sum(1) >= 3) & felt[:, BACK_HEIGHTS > 0.22].any((1, 2))
    wall = (back_depths(field, probe, up=(0.95, 1.1, 1.25)) < depth[:, None, None] + 0.02).mean((1, 2)) > 0.3

    back = probe.moved(ahead=-depth)
    behind = back.heights(field, -np.arange(0.03, 0.55, 0.04), (-0.1, 0, 0.1), 0.9)
    usual = np.median(np.maximum(behind, 0), axis=(1, 2), keepdims=True)
    counter = ((usual > 0.1) & (np.abs(behind - usual) < 0.004)).mean((1, 2)) > 0.6
    stands_on_top = (np.abs(behind) < 0.004).all(2).any(1)

    # A screen is wide, tall and dead upright, where a chair's back is narrow and a sofa's leans or is low.
    face = back_depths(field, probe, (-0.1, 0.1), (0.25, 0.38, 0.52))
    upright = (np.abs(face - depth[:, None, None]) < 0.012).all((1, 2))
    wide = (np.abs(back_depths(field, probe, (-0.36, 0.36), [0.38]) - depth[:, None, None]) < 0.03).any((1, 2))
    return broad & tall & ~wall & ~counter & ~stands_on_top & ~(upright & wide)


def borrows_its_back(field: Field, probe: Probe) -> Bools:
    """Whether the back goes on well past the end of the seat, as when a low table stands behind a sofa."""
    aside = np.array([0, -0.45, -0.6, -0.75, 0.45, 0.6, 0.75])
    depths = np.minimum(back_depths(field, probe, aside, (0.15, 0.25)), 9)
    same = (np.abs(depths[..., 1:] - depths[..., :1]) < 0.02) & (depths[..., :1] < DEEPEST)
    bare = same.all(1) & np.isinf(probe.heights(field, [-0.2], aside[1:], 0.4)[:, 0])
    return bare.reshape(-1, 2, 3).all(2).any(1)


def _slight_backs(field: Field, probe: Probe) -> tuple[Floats, Bools]:
    """The depth to a low back, or to a pad on a post, and whether there is one.

    Either is a thin band across a chair's seat, with nothing beside it, behind it or over it.
    """
    depths = back_depths(field, probe, (-0.11, -0.05, 0.05, 0.11), BAND_HEIGHTS)
    across = (depths < CHAIR_DEPTH).all(2) & (np.ptp(np.minimum(depths, 9), axis=2) < 0.08)
    depth = np.where(across, depths.mean(2), np.inf).min(1)
    found = (across.sum(1) >= 2) & across[:, BAND_HEIGHTS > 0.1].any(1) & (depth >= SHALLOWEST) & ~across[:, -1]
    if found.any():
        rows, up = probe[found], BAND_HEIGHTS[across[found].argmax(1)] + 0.02
        back = rows.moved(ahead=-depth[found], up=up)
        sides, behind = back.points([0.12], (-0.42, 0.42))[:, 0], back.points([-0.2], (-0.1, 0.1))[:, 0]
        way = direction(rows.heading)[:, None]
        alone = np.isinf(field.cast(sides, sides - 0.2 * way)).all(1)
        thin = np.isinf(field.cast(behind + 0.3 * UP, behind - (up[:, None, None] + 0.1) * UP)).all(1)
        found[found] = alone & thin
    return depth, found


def backrests(field: Field, probe: Probe) -> tuple[Floats, Floats]:
    """For frames on front edges: the metres back to the backrest, and its solid share, which is zero without one."""
    depths = back_depths(field, probe, stagger=STAGGER)
    depth = np.minimum(middle_of(depths[:, :5, 1:-1], limit=DEEPEST + 0.2), DEEPEST + 0.2)
    felt = np.abs(depths - depth[:, None, None]) < 0.14
    solid = felt.mean((1, 2))
    good = (depth >= SHALLOWEST) & (depth <= DEEPEST) & (solid >= SOLID_BACK)
    if good.any():
        good[good] = _is_backrest(field, probe[good], felt[good], depth[good])
    if not good.all():
        slight, found = _slight_backs(field, probe[~good])
        depth[~good], solid[~good] = np.where(found, slight, depth[~good]), SOLID_BACK / 2 * found
    return depth, solid
