"""Which of the artist's objects, or which loose parts of them, make up a chair, told from where their triangles are."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from scipy.spatial import cKDTree

from ....body.passage import Load
from ....core.numeric import Bools, Floats, Ints, length
from ....scene.field.patches import around
from ....scene.triangles import bounds, groups, sample, thinned
from ....scene.types import Geometry, Seat
from .level_frames import point_of, within
from .types import NoRoom

BEHIND, BEFORE, BESIDE, ABOVE, BELOW = 0.4, 0.25, 0.48, 1.6, 0.06  # metres that a chair reaches at most, past its seat
JOINT = 0.035  # metres between two parts that belong together
SPACING = 0.012  # metres between samples
MAT = (0.025, 0.06)  # metres high and m² in plan: something lower and larger is part of the floor
AFLOAT = 0.1  # metres that a chair's feet may be above the floor
POST = (0.2, 0.26, 0.15)  # metres: the heights between which a chair on one is no further from its middle than that
WELD = 1e-4  # metres within which two vertices are one, since glTF and CAD files split them along every seam
FASTENED = 0.013  # metres between a loose part and what it belongs to
SEPARATE = "Make it an object of its own, with 0.8 m of floor behind it"


@dataclass(frozen=True, eq=False)
class Chair:
    loads: tuple[Load, ...]  # the fewest whose movement moves all of it and nothing else
    triangles: Bools  # (F,) of the geometry
    corners: Floats  # (C, 3, 3) of those
    points: Floats  # (P, 3) on its surface, within the stand under the middle of its seat
    turns: bool  # false under a parent whose scale would shear it

    @cached_property
    def swivels(self) -> bool:
        """Whether it stands on a post."""
        post = self.points[(self.points[:, 2] > POST[0]) & (self.points[:, 2] < POST[1]), :2]
        return bool(len(post) and length(post).max() < POST[2])


def near(geometry: Geometry, stand: Floats, low: Floats, high: Floats) -> tuple[Bools, Bools]:
    """(F,) the triangles whose bounds meet a box, given within a stand; and those that lie wholly in it."""
    box, (x, y) = point_of(stand, np.array(list(product(*zip(low, high, strict=True))))), geometry.in_plan
    least, most = box.min(0), box.max(0)
    meeting = (x[1] >= least[0]) & (x[0] <= most[0]) & (y[1] >= least[1]) & (y[0] <= most[1])
    inside, rows = np.zeros_like(meeting), np.flatnonzero(meeting)
    first, last = bounds(within(stand, geometry.vertices[geometry.triangles[rows]]))
    meeting[rows], inside[rows] = ((last >= low) & (first <= high)).all(1), ((first >= low) & (last <= high)).all(1)
    return meeting, inside


def describe(geometry: Geometry, seat: Seat, home: Floats) -> str:
    """For a message: the seat, with the name of the object under the sitter."""
    middle = np.array([0, 0, seat.edge[2] - seat.floor])
    owners = geometry.owners
    if len(owners):
        owners = owners[near(geometry, home, middle - 0.07, middle + 0.07)[0]]
    return f'the seat in "{geometry.things[np.bincount(owners).argmax()].name}"' if len(owners) else "the seat"


def find_chair(geometry: Geometry, seat: Seat, home: Floats) -> Chair:
    """What is under the sitter, and all that touches it in turn and is no larger than a chair. Raises NoRoom."""
    half, count = seat.depth / 2, len(geometry.things)
    if not len(geometry.owners):
        raise NoRoom("it is no object of its own", SEPARATE)
    low, high = np.array([-half - BEHIND, -BESIDE, -BELOW]), np.array([half + BEFORE, BESIDE, ABOVE])
    meeting, inside = near(geometry, home, low, high)
    faces = np.bincount(geometry.owners, minlength=count)
    small = (np.bincount(geometry.owners[inside], minlength=count) == faces)[geometry.owners]
    rows = np.flatnonzero(meeting & small)
    units = geometry.owners[rows]
    try:
        chosen, points = _hanging_together(geometry, seat, home, rows, units, JOINT)
    except NoRoom:
        divisible = np.array([thing.divisible for thing in geometry.things])[geometry.owners]
        if not (larger := meeting & ~small & divisible).any():
            raise
        loose, parts = _loose_parts(geometry, seat, home, np.flatnonzero(larger), inside)
        rows, units = np.append(rows, loose), np.append(units, count + parts)
        chosen, points = _hanging_together(geometry, seat, home, rows, units, 2 * FASTENED)
    whole, loose = set(units[chosen & (units < count)].tolist()), rows[chosen & (units >= count)]
    tops = _tops(geometry, whole, set(np.flatnonzero(faces).tolist()) - whole)
    owners = geometry.owners[loose]
    loads = (*map(Load, tops), *(Load(int(owner), loose[owners == owner]) for owner in np.unique(owners)))
    turns = all(_keeps_angles(geometry, geometry.things[load.thing].parent) for load in loads)
    triangles = geometry.carried(loads)
    return Chair(loads, triangles, geometry.corners(triangles), points, turns)


def _loose_parts(geometry: Geometry, seat: Seat, home: Floats, rows: Ints, inside: Bools) -> tuple[Ints, Ints]:
    """Those of some triangles that make parts which lie wholly by the seat, and a number for each one's part.

    A table's leg is such a part too. It is told by being fastened to something larger, and not to the seat's middle.
    """
    used, triangles = np.unique(geometry.triangles[rows], return_inverse=True)
    cubes = np.rint((geometry.vertices[used] - home[:3]) / WELD).astype(np.int64)
    triangles = np.unique(cubes, axis=0, return_inverse=True)[1].ravel()[triangles.reshape(-1, 3)]
    parts = groups(len(used), triangles[:, :2].ravel(), triangles[:, 1:].ravel())[triangles[:, 0]]
    loose = np.bincount(parts, ~inside[rows])[parts] == 0
    corners = geometry.corners(rows)
    if loose.any() and not loose.all():
        points, triangle = sample(corners[loose], 2 * SPACING)
        larger = around(corners[~loose], home[None, :3], np.array([ABOVE]))
        ahead, aside, up = within(home, points).T
        fastened = np.isfinite(larger.nearest(points, FASTENED / 2)[0]) & (up > AFLOAT)
        central = (np.abs(aside) < 0.08) & (ahead < 0.08) & (up < seat.edge[2] - seat.floor + 0.15)
        owners = parts[loose][triangle]
        loose &= ~np.isin(parts, np.setdiff1d(owners[fastened], owners[central]))
    return rows[loose], parts[loose]


def _hanging_together(
    geometry: Geometry, seat: Seat, home: Floats, rows: Ints, units: Ints, joint: float
) -> tuple[Bools, Floats]:
    """Which of some triangles, each of a numbered unit, make the chair; and its points. Raises NoRoom."""
    corners, units = within(home, geometry.corners(rows)), np.unique(units, return_inverse=True)[1]
    low = np.flatnonzero(np.bincount(units, corners[..., 2].max(1, initial=0) >= MAT[0]) == 0)
    kept = ~np.isin(units, [unit for unit in low if _is_mat(corners[units == unit])])
    points, triangle = sample(corners[kept], SPACING)
    owners, height = units[kept][triangle], seat.edge[2] - seat.floor
    away = length(points - (0, 0, height))
    if away.min(initial=np.inf) > 0.07:
        raise NoRoom("it is joined to other furniture, or made by a modifier", SEPARATE)

    # Each unit is thinned in a space of its own, so that none vanishes inside another.
    apart = points + np.outer(owners, (0, 0, 2 * ABOVE))
    few = thinned(apart, SPACING)
    labels: Ints = np.arange(units.max() + 1)
    if np.ptp(owners):
        fewer = few[thinned(apart[few], joint / 2)]
        pairs = owners[fewer][cKDTree(points[fewer], balanced_tree=False).query_pairs(joint, output_type="ndarray")]
        labels = groups(len(labels), *pairs[pairs[:, 0] != pairs[:, 1]].T)
    chosen = labels == labels[owners[away.argmin()]]
    mine = points[few[chosen[owners[few]]]]
    if mine[:, 2].min() > AFLOAT or (seat.backrest and mine[:, 2].max() < height + 0.1):
        raise NoRoom("its legs or its back are joined to other furniture", SEPARATE)
    return chosen[units], mine


def _is_mat(corners: Floats) -> bool:
    """A carpet tile, and not the pads under four legs."""
    area = np.abs(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2]).sum() / 2
    return bool(area > MAT[1])


def _tops(geometry: Geometry, parts: set[int], others: set[int]) -> tuple[int, ...]:
    """For each part, its furthest movable ancestor that carries none of the `others`."""
    carriers, tops = {-1}, set()
    for thing in others:
        while thing not in carriers:
            carriers.add(thing)
            thing = geometry.things[thing].parent
    for part in parts:
        top, thing = None, part
        while thing not in carriers:
            top, thing = thing if geometry.things[thing].movable else top, geometry.things[thing].parent
        if thing == part:
            raise NoRoom(f'other objects are parented to "{geometry.things[part].name}"', "Clear their parent")
        if top is None:
            cure = "Make it local, and remove its keys and constraints"
            raise NoRoom(f'"{geometry.things[part].name}" is linked, animated or constrained', cure)
        tops.add(top)
    return tuple(sorted(tops))


def _keeps_angles(geometry: Geometry, thing: int) -> bool:
    scales = np.linalg.svd(geometry.things[thing].matrix[:3, :3], compute_uv=False) if thing >= 0 else np.ones(1)
    return bool(scales.min() > 0.99 * scales.max())
