"""Finds sofas and chairs by their front edges: the height maps propose, and rays measure and test."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage
from scipy.spatial import cKDTree

from ...core.numeric import UP, Bools, Floats, Ints, arctan2, direction, length, wrap
from ..floor.storeys import Storey
from ..triangles import groups
from ..types import CELL, Field, Seat
from .backrests import DEEPEST, back_depths, back_skew, backrests, borrows_its_back
from .pads import CHAIR_WIDTH, SPACING
from .probes import Probe, middle_of, middles_of

LOWEST, HIGHEST = 0.27, 0.88  # metres from the floor to a seat
LOW = 0.6  # metres; a higher seat could as well be a desk, and must give more proof
CHAIR_EDGE = 0.35  # metres; a shorter run of edge is tried at its middle alone
BEND = np.radians(20)  # either way, within one run of edge
EVEN = 0.065  # metres by which the surface under a sitter may vary


def _front_edges(storey: Storey, surface: Floats, lowest: float, highest: float) -> tuple[Floats, Floats]:
    """Cells (N, 3) and headings with a drop ahead, a level seat behind, and something higher behind that."""
    grid = storey.grid
    raised = (surface > lowest - 0.04).reshape(grid.shape)
    cells = np.flatnonzero((raised & ~ndimage.binary_erosion(raised)).ravel() & (surface < highest + 0.1))
    slope_x, slope_y = (ndimage.gaussian_filter(raised * 1.0, 1.4, order).flat[cells] for order in ((1, 0), (0, 1)))
    probe = Probe(np.column_stack([grid.centres(cells), storey.ground[cells]]), arctan2(-slope_y, -slope_x))

    def read(heights: Floats, ahead: ArrayLike) -> Floats:
        return heights[grid.cells(probe.points(ahead, (-0.06, 0, 0.06)))]

    seat = read(surface, (-0.1, -0.15, -0.2))
    height = np.median(seat.reshape(-1, 9), axis=1)
    level = height[:, None, None]
    likely = (
        (height > lowest)
        & (height <= highest)
        & ((np.abs(seat - level) < EVEN + 0.02).mean((1, 2)) > 0.75)
        & (read(surface, (0.1, 0.15)) < level - 0.15).all((1, 2))
        & (read(storey.top, -np.arange(0.3, DEEPEST + 0.1, 0.035)) > level + 0.2).any(1).all(1)
    )
    return (probe.origin + height[:, None] * UP)[likely], probe.heading[likely]


def _mean_heading(headings: Floats) -> float:
    return float(np.angle(np.exp(1j * headings).sum()))


def _straight_runs(points: Floats, headings: Floats) -> Ints:
    """A label shared by neighbours that look the same way. A long run that turns a corner is cut into its sides.

    The scraps that are left in the corner get -1.
    """
    first, second = cKDTree(points).query_pairs(0.16, output_type="ndarray").T
    alike = np.abs(wrap(headings[first] - headings[second])) < np.radians(25)
    labels, side = groups(len(points), first[alike], second[alike]), np.zeros(len(points))
    for label in np.flatnonzero(np.bincount(labels) > CHAIR_WIDTH / CELL):
        left = np.flatnonzero(labels == label)
        while len(left):
            near = np.abs(wrap(headings[left, None] - headings[left])) < BEND
            taken = near[near.sum(1).argmax()]
            side[left[taken]] = len(left)
            left = left[~taken]
    alike &= side[first] == side[second]
    labels = groups(len(points), first[alike], second[alike])
    return np.where((side > 0) & (np.bincount(labels)[labels] < CHAIR_EDGE / CELL), -1, labels)


def _propose(storey: Storey) -> tuple[Probe, Ints]:
    """Frames at even spaces along each run of front edge, looking the sitter's way, and the run of each."""
    low, high = (
        _front_edges(storey, storey.surface, LOWEST, LOW + 0.02),
        _front_edges(storey, storey.top, LOW + 0.02, HIGHEST),
    )
    points, headings = map(np.concatenate, zip(low, high, strict=True))
    labels, rows = _straight_runs(points, headings), []
    for label in np.unique(labels[labels >= 0]):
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
    by_edge, by_back = arctan2(right - left, 0.26), back_skew(field, probe)
    return by_edge, np.where(np.isnan(by_back), by_edge, by_back)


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


def _is_upholstered(field: Field, probe: Probe) -> Bools:
    """A thick front and a broad back that leans, which a desk with a screen or a chest with a mirror does not have."""
    starts = probe.moved(ahead=0.08, up=-0.16).points([0], (-0.1, 0.1))[:, 0]
    thick = np.isfinite(field.cast(starts, starts - 0.16 * direction(probe.heading)[:, None])).all(1)
    face = np.minimum(back_depths(field, probe, (-0.14, 0, 0.14), (0.08, 0.2, 0.32)), 9)
    return thick & (face < DEEPEST + 0.2).all((1, 2)) & (np.median(np.diff(face, axis=1), axis=2) > 0.005).all(1)


def _is_promising(storey: Storey, field: Field, probe: Probe) -> Bools:
    """A few rays, to spare the many of a fit: something stands behind, and what is high is upholstered."""
    rise = middle_of(probe.heights(field, (-0.12, -0.2), (-0.05, 0.05), 0.15), limit=0.15)
    probe = probe.moved(up=np.where(np.isfinite(rise), rise, 0))
    likely = probe.origin[:, 2] - storey.ground[storey.grid.cells(probe.origin)] <= LOW + 0.02
    likely[~likely] = _is_upholstered(field, probe[~likely])
    behind = back_depths(field, probe[likely], (-0.09, -0.03, 0.03, 0.09), (0.23, 0.3), (-0.015, 0.015))
    likely[likely] = np.isfinite(behind).any((1, 2))
    return likely


def _contradicts(probe: Probe, run: Ints, chairs: list[Seat]) -> Bools:
    """Short runs on the side or the back of a known chair, or on one that is too high to be measured by its edge."""
    near = length(probe.moved(ahead=-0.2).origin[:, None] - middles_of(chairs)) < 0.3
    askew = np.abs(wrap(probe.heading[:, None] - [chair.heading for chair in chairs])) > 0.6
    high = np.array([chair.edge[2] - chair.floor > LOW for chair in chairs], bool)
    return (near & (askew | high)).any(1) & (np.bincount(run)[run] * SPACING < CHAIR_WIDTH)


def _without_rivals(middles: Floats, run: Ints, merit: Floats) -> Bools:
    """Those with some merit, except where the same cushion was better read from another edge."""
    kept = np.zeros(len(run), bool)
    for seat in np.argsort(-merit, kind="stable")[: np.count_nonzero(merit)]:
        kept[seat] = not (kept & (run != run[seat]) & (length(middles - middles[seat]) < 0.25)).any()
    return kept


def find_seats(storey: Storey, field: Field, first_piece: int, chairs: list[Seat]) -> list[Seat]:
    """The places with a front edge in view and a backrest. Pieces are numbered from `first_piece` up.

    `chairs` are known already. They are measured again, more finely, but never from another side.
    """
    probe, run = _propose(storey)
    likely = ~_contradicts(probe, run, chairs)
    likely[likely] = _is_promising(storey, field, probe[likely])
    probe, run = probe[likely], run[likely]
    if not len(run):
        return []
    probe, single = _fit(field, probe, run)
    depth, solid = backrests(field, probe)
    floor = storey.ground[storey.grid.cells(probe.moved(ahead=0.2).origin)]
    height = probe.origin[:, 2] - floor
    good = (height >= LOWEST) & (height <= HIGHEST) & (solid > 0)
    good &= _holds_a_sitter(field, probe, single, depth) & _is_square(field, probe, single)
    good &= (height <= LOW) | _is_upholstered(field, probe)
    good &= ~np.isin(run, run[borrows_its_back(field, probe)])
    middles = probe.moved(ahead=-0.22).origin
    good = _without_rivals(middles, np.where(single, -1 - np.arange(len(run)), run), np.where(good, solid + ~single, 0))
    piece = first_piece + storey.piece[storey.grid.cells(middles)]
    return [
        Seat(probe.origin[i], float(wrap(probe.heading[i])), float(depth[i]), True, float(floor[i]), int(piece[i]))
        for i in np.flatnonzero(good)
    ]
