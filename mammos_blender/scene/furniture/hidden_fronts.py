"""Finds the chairs whose front edge is hidden, under a desk or against a table, by their seat and their back."""

import numpy as np

from ...core.numeric import UP, Bools, Floats, direction, wrap
from ..types import Field, Seat
from .backrests import backrests, borrows_its_back
from .pads import CHAIR_WIDTH, GAP, Pad
from .probes import Probe
from .seats import HIGHEST

NARROWEST = 0.26  # metres, of a chair's seat
AROUND = np.radians(np.arange(0, 360, 7.5))  # the headings along which a back is looked for
BACK_HEIGHTS = np.array([0.2, 0.28, 0.36, 0.44, 0.52])  # metres above the seat; arms are mostly lower
LOW_BACK = np.array([0.08, 0.11, 0.14, 0.17])  # and where there is nothing so high
BACK_BEYOND = 0.2  # metres past the seat's rim that a back may lean


def _away_from_backs(field: Field, pads: list[Pad], heights: Floats) -> tuple[Floats, Bools]:
    """The heading away from the broadest thing that rises at each rim, and whether there is one.

    What stands on a table over the rim does not count.
    """
    centres, reach = np.array([pad.centre for pad in pads])[:, None], np.array([pad.reach(AROUND) for pad in pads])
    starts, out = centres[:, None] + heights[:, None, None] * UP, direction(AROUND)
    met = np.isfinite(field.cast(starts, starts + ((reach + BACK_BEYOND)[..., None] * out)[:, None])).mean(1)
    rims = centres + (reach + np.reshape([-0.08, 0.1, 0.22], (-1, 1, 1)))[..., None] * out
    met *= ~np.isfinite(field.cast(rims + GAP * UP, rims + 0.36 * UP)).all(0)
    near = np.maximum(np.cos(AROUND[:, None] - AROUND) - 0.5, 0)
    heading = AROUND[(met @ near).argmax(1)]
    for _ in range(2):
        heading = np.angle((met * (np.abs(wrap(AROUND - heading[:, None])) < 1.2)) @ np.exp(1j * AROUND))
    return heading + np.pi, met.sum(1) > 1


def _on_edges(field: Field, pads: list[Pad], headings: Floats) -> Probe:
    rims = [pad.reach(way + np.array([0, 1, -1]) * np.pi / 2) for pad, way in zip(pads, headings, strict=True)]
    front, left, right = np.transpose(rims)
    probe = Probe(np.array([pad.centre for pad in pads]), headings).moved(front, (left - right) / 2)
    return probe.moved(ahead=np.median(probe.edges(field, (-0.07, 0, 0.07), GAP), axis=1))


def _is_open_above(field: Field, probe: Probe, depth: Floats) -> Bools:
    """Nothing is over the sitter but a table, which goes on past the knees as the top of a cabinet does not."""
    trunk, knees = probe.moved(ahead=0.12 - depth, up=GAP).origin, probe.moved(ahead=0.15, up=GAP).origin
    over_trunk, over_knees = (field.cast(points, points + 0.8 * UP) for points in (trunk, knees))
    return np.isinf(over_trunk) | (over_knees < 0.42)


def find_backed(pads: list[Pad], field: Field) -> list[Seat]:
    """One seat for each of the pads that has a chair's size and a backrest of its own."""
    pads = [pad for pad in pads if pad.width >= NARROWEST and pad.length < CHAIR_WIDTH and pad.height <= HIGHEST]
    if not pads:
        return []
    (high, found), (low, lower) = (_away_from_backs(field, pads, heights) for heights in (BACK_HEIGHTS, LOW_BACK))
    headings, found = np.where(found, high, low), found | lower
    probe = _on_edges(field, pads, headings)
    depth, solid = backrests(field, probe)
    good = found & (solid > 0) & _is_open_above(field, probe, depth) & ~borrows_its_back(field, probe)
    good &= np.isinf(probe.heights(field, (0.07, 0.13), (-0.1, 0, 0.1), GAP)).mean((1, 2)) > 0.4  # a drop for the legs
    good &= depth < np.array([pad.length for pad in pads]) + BACK_BEYOND
    return [
        Seat(probe.origin[i], float(wrap(probe.heading[i])), float(depth[i]), True, pads[i].floor, pads[i].piece)
        for i in np.flatnonzero(good)
    ]
