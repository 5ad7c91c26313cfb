"""Finds seats: the height maps propose front edges, and rays measure and test each one."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage
from scipy.spatial import cKDTree

from ..numeric import UP, Bools, Floats, Ints, direction, length, wrap
from .probes import Probe, middle_of
from .storeys import Storey
from .triangles import groups
from .types import Field, Seat

LOWEST, HIGHEST = 0.27, 0.6  # metres from the floor to a seat
SHALLOWEST, DEEPEST = 0.31, 0.9  # metres from the edge to the backrest
SPACING = 0.1  # metres between the seats of a row
CHAIR_EDGE = 0.35  # metres; a shorter run of edge is tried at its middle alone
CHAIR_WIDTH = 0.78  # metres; a narrower seat has one place, in its middle
EVEN = 0.065  # metres by which the surface under a sitter may vary
SOLID_BACK = 0.25  # the least share of the rays at a backrest that meet it
BACK_HEIGHTS = np.linspace(0.12, 0.4, 8)  # metres above the seat at which a backrest is felt for
BACK_ASIDE = np.linspace(-0.14, 0.14, 8)


def _front_edges(storey: Storey) -> tuple[Floats, Floats]:
    """Cells (N, 3) and headings with a drop ahead, a level seat behind, and something higher behind that."""
    grid = storey.grid
    raised = (storey.surface > LOWEST - 0.04).reshape(grid.shape)
    cells = np.flatnonzero((raised & ~ndimage.binary_erosion(raised)).ravel() & (storey.surface < HIGHEST + 0.1))
    slope_x, slope_y = (ndimage.gaussian_filter(raised * 1.0, 1.4, order).flat[cells] for order in ((1, 0), (0, 1)))
    probe = Probe(np.column_stack([grid.centres(cells), storey.ground[cells]]), np.arctan2(-slope_y, -slope_x))

    def read(heights: Floats, ahead: ArrayLike) -> Floats:
        return heights[grid.cells(probe.points(ahead, (-0.06, 0, 0.06)))]

    seat = read(storey.surface, (-0.1, -0.15, -0.2))
    height = np.median(seat.reshape(-1, 9), axis=1)
    level = height[:, None, None]
    likely = (
        (height > LOWEST)
        & (height < HIGHEST + 0.02)
        & ((np.abs(seat - level) < EVEN + 0.02).mean((1, 2)) > 0.75)
        & (read(storey.surface, (0.1, 0.15)) < level - 0.15).all((1, 2))
        & (read(storey.top, -np.arange(0.3, DEEPEST + 0.1, 0.035)) > level + 0.2).any(1).all(1)
    )
    return (probe.origin + height[:, None] * UP)[likely], probe.heading[likely]


def _mean_heading(headings: Floats) -> float:
    return float(np.angle(np.exp(1j * headings).sum()))


def _propose(storey: Storey) -> tuple[Probe, Ints]:
    """Frames at even spaces along each run of front edge, looking the sitter's way, and the run of each."""
    points, headings = _front_edges(storey)
    first, second = cKDTree(points).query_pairs(0.16, output_type="ndarray").T
    alike = np.abs(wrap(headings[first] - headings[second])) < np.radians(25)
    labels = groups(len(points), first[alike], second[alike])
    rows = []
    for label in np.unique(labels):
        run, looks = points[labels == label], headings[labels == label]
        left = direction(_mean_heading(looks) + np.pi / 2)
        along = run @ left
        count = int(np.ptp(along) / SPACING) + 1 if np.ptp(along) > CHAIR_EDGE else 1
        for place in (along.min() + along.max()) / 2 + SPACING * (np.arange(count) - (count - 1) / 2):
            near = np.abs(along - place) < 0.3
            origin = run[near].mean(0) + (place - along[near].mean()) * left
            rows.append((*origin, _mean_heading(looks[near]), label))
    table = np.reshape(rows, (-1, 5))
    return Probe(table[:, :3], table[:, 3]), table[:, 4].astype(int)


def _back_depths(field: Field, probe: Probe, aside: ArrayLike = BACK_ASIDE, up: ArrayLike = BACK_HEIGHTS) -> Floats:
    """(N, heights, asides) from the edge back to the first thing behind a sitter's hips, or infinity."""
    start = 0.2
    starts = probe.points([-start], aside) + np.reshape(up, (-1, 1, 1)) * UP
    return start + field.cast(starts, starts - (DEEPEST + 0.2 - start) * direction(probe.heading)[:, None, None])


def _centred(field: Field, probe: Probe) -> tuple[Probe, Bools]:
    """Chairs moved to midway between their sides or arms, and which are chairs rather than places on a sofa."""
    aside, room = np.arange(0.1, 0.62, 0.02), []
    for side in (1, -1):
        level = np.abs(probe.heights(field, [-0.17], side * aside, 0.12)[:, 0]) < EVEN
        starts = probe.points([-0.2], [0])[:, 0] + np.reshape([0.1, 0.14, 0.18, 0.22], (-1, 1)) * UP
        arm = field.cast(starts, starts + side * 0.6 * direction(probe.heading + np.pi / 2)[:, None]).min(1)
        room.append(np.minimum(0.09 + 0.02 * level.cumprod(1).sum(1), arm))
    left, right = room
    single = (left + right < CHAIR_WIDTH) & (np.maximum(left, right) < 0.59)
    return probe.moved(aside=np.where(single, (left - right) / 2, 0)), single


def _skews(field: Field, probe: Probe) -> tuple[Floats, Floats]:
    """The turn that would square each frame to its front edge, and that to its backrest."""
    right, left = probe.edges(field, (-0.13, 0.13)).T
    depths = _back_depths(field, probe, BACK_ASIDE[[0, 1, -2, -1]])
    skew = middle_of(np.minimum(depths[..., :2], 9) - np.minimum(depths[..., :1:-1], 18), limit=0.25)
    by_edge = np.arctan2(right - left, 0.26)
    return by_edge, np.where(np.isfinite(skew), -np.arctan2(skew, BACK_ASIDE[-1] - BACK_ASIDE[1]), by_edge)


def _straightened(probe: Probe, run: Ints) -> Floats:
    """The median heading of each seat's neighbours in its row, which ignores the dips between cushions."""
    headings = probe.heading.copy()
    for seat, (origin, heading) in enumerate(zip(probe.origin, probe.heading, strict=True)):
        near = (run == run[seat]) & (length(probe.origin - origin) < 0.65)
        headings[seat] += np.median(wrap(probe.heading[near] - heading))
    return headings


def _fit(field: Field, probe: Probe, run: Ints) -> tuple[Probe, Bools]:
    """A chair is turned to suit both edge and back. A sofa follows its edge alone, as its cushions lie askew."""
    probe, single = _centred(field, probe.settled(field))
    for _ in range(2):
        by_edge, by_back = _skews(field, probe)
        row = _straightened(Probe(probe.origin, probe.heading + by_edge), run)
        heading = np.where(single, probe.heading + (by_edge + by_back) / 2, row)
        probe, single = _centred(field, Probe(probe.moved(ahead=-0.2).origin, heading).moved(ahead=0.2))
        probe = probe.settled(field)
    return probe, single


def _is_square(field: Field, probe: Probe, single: Bools) -> Bools:
    """False for a chair that was read across one of its corners."""
    by_edge, by_back = _skews(field, probe)
    blunt = probe.edges(field, (-0.13, 0.13)).mean(1) > -0.07
    return ~single | (blunt & (np.abs(by_edge) < 0.25) & (np.abs(by_back) < 0.25))


def _holds_a_sitter(field: Field, probe: Probe, single: Bools, depth: Floats) -> Bools:
    """Even support under the thighs, room for the hips between arms and cushions, and no shelf overhead."""
    support = probe.heights(field, (-0.08, -0.14, -0.2, -0.26), np.linspace(-0.12, 0.12, 5), 0.18)
    supported = (np.abs(support) < EVEN).mean((1, 2)) >= 0.8
    hips = probe.moved(ahead=-np.clip(depth - 0.2, 0.15, 0.4), up=0.13).origin
    sideways = np.where(single, 0.16, 0.25)[:, None] * direction(probe.heading + np.pi / 2)
    roomy = np.isinf(field.cast(hips, np.stack([hips + sideways, hips - sideways]))).all(0)
    trunk = probe.moved(ahead=0.12 - depth, up=0.13).origin
    uncovered = np.isinf(field.cast(trunk, trunk + 0.8 * UP))
    return supported & (support.max((1, 2)) < EVEN) & roomy & uncovered


def _is_backrest(field: Field, probe: Probe, felt: Bools, depth: Floats) -> Bools:
    """Whether what stands behind the seat was made to lean on: no wall, counter, screen or ornament."""
    right, left = felt[..., :3].any(2).sum(1), felt[..., -3:].any(2).sum(1)
    broad = (np.minimum(left, right) > 0.6 * np.maximum(left, right)) & felt[..., 2:-2].any((1, 2))
    tall = (felt.any(2).sum(1) >= 3) & felt[:, BACK_HEIGHTS > 0.22].any((1, 2))
    wall = (_back_depths(field, probe, up=(0.95, 1.1, 1.25)) < depth[:, None, None] + 0.02).mean((1, 2)) > 0.3

    back = probe.moved(ahead=-depth)
    behind = back.heights(field, -np.arange(0.03, 0.55, 0.04), (-0.1, 0, 0.1), 0.9)
    usual = np.median(np.maximum(behind, 0), axis=(1, 2), keepdims=True)
    counter = ((usual > 0.1) & (np.abs(behind - usual) < 0.004)).mean((1, 2)) > 0.6
    stands_on_top = (np.abs(behind) < 0.004).all(2).any(1)

    # A screen is wide, tall and dead upright, where a chair's back is narrow and a sofa's leans or is low.
    face = _back_depths(field, probe, (-0.1, 0.1), (0.25, 0.38, 0.52))
    upright = (np.abs(face - depth[:, None, None]) < 0.012).all((1, 2))
    wide = (np.abs(_back_depths(field, probe, (-0.36, 0.36), [0.38]) - depth[:, None, None]) < 0.03).any((1, 2))
    return broad & tall & ~wall & ~counter & ~stands_on_top & ~(upright & wide)


def _borrows_its_back(field: Field, probe: Probe, run: Ints) -> Bools:
    """Whether the back goes on well past the end of the seat, as when a low table stands behind a sofa."""
    aside = np.array([0, -0.45, -0.6, -0.75, 0.45, 0.6, 0.75])
    depths = np.minimum(_back_depths(field, probe, aside, (0.15, 0.25)), 9)
    same = (np.abs(depths[..., 1:] - depths[..., :1]) < 0.02) & (depths[..., :1] < DEEPEST)
    bare = same.all(1) & np.isinf(probe.heights(field, [-0.2], aside[1:], 0.4)[:, 0])
    return np.isin(run, run[bare.reshape(-1, 2, 3).all(2).any(1)])


def _without_rivals(middles: Floats, run: Ints, merit: Floats) -> Bools:
    """Those with some merit, except where the same cushion was better read from another edge."""
    kept = np.zeros(len(run), bool)
    for seat in np.argsort(-merit, kind="stable")[: np.count_nonzero(merit)]:
        kept[seat] = not (kept & (run != run[seat]) & (length(middles - middles[seat]) < 0.25)).any()
    return kept


def find_seats(storey: Storey, field: Field, first_piece: int) -> list[Seat]:
    """Every place on a storey where one can sit against a backrest. Pieces are numbered from `first_piece` up."""
    probe, run = _propose(storey)
    if not len(run):
        return []
    probe, single = _fit(field, probe, run)
    depths = _back_depths(field, probe)
    depth = np.minimum(middle_of(depths[:, :5, 1:-1], limit=DEEPEST + 0.2), DEEPEST + 0.2)
    felt = np.abs(depths - depth[:, None, None]) < 0.14
    floor = storey.ground[storey.grid.cells(probe.moved(ahead=0.2).origin)]
    height = probe.origin[:, 2] - floor
    good = (height >= LOWEST) & (height <= HIGHEST) & (depth >= SHALLOWEST) & (depth <= DEEPEST)
    good &= _holds_a_sitter(field, probe, single, depth) & _is_backrest(field, probe, felt, depth)
    good &= (felt.mean((1, 2)) >= SOLID_BACK) & _is_square(field, probe, single)
    good &= ~_borrows_its_back(field, probe, run)
    middles = probe.moved(ahead=-0.22).origin
    good = _without_rivals(
        middles, np.where(single, -1 - np.arange(len(run)), run), np.where(good, felt.mean((1, 2)) + ~single, 0)
    )
    piece = first_piece + storey.piece[storey.grid.cells(middles)]
    return [
        Seat(probe.origin[i], float(wrap(probe.heading[i])), float(depth[i]), True, float(floor[i]), int(piece[i]))
        for i in np.flatnonzero(good)
    ]
