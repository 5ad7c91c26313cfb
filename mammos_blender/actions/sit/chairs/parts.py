"""Which of the artist's objects make up a chair, told from where their triangles are."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.spatial import cKDTree

from ....core.numeric import Bools, Floats, Ints, length
from ....scene.triangles import bounds, groups, sample, thinned
from ....scene.types import Geometry, Seat
from .level_frames import point_of, within
from .types import NoRoom

BEHIND, BEFORE, BESIDE, ABOVE, BELOW = 0.4, 0.25, 0.48, 1.6, 0.06  # metres that a chair reaches at most, past its seat
JOINT = 0.035  # metres between two parts that belong together
SPACING = 0.012  # metres between samples
MAT = (0.025, 0.06)  # metres high and m² in plan: something lower and larger is part of the floor
AFLOAT = 0.1  # metres that a chair's feet may be above the floor


@dataclass(frozen=True, eq=False)
class Chair:
    things: tuple[int, ...]  # the fewest objects whose movement moves all of it and nothing else
    triangles: Bools  # (F,) of the geometry
    corners: Floats  # (C, 3, 3) of those
    points: Floats  # (P, 3) on its surface, within the stand under the middle of its seat
    turns: bool  # false under a parent whose scale would shear it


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
    """For a message: the chair, with the name of the object under the sitter."""
    middle = np.array([0, 0, seat.edge[2] - seat.floor])
    owners = geometry.owners
    if len(owners):
        owners = owners[near(geometry, home, middle - 0.07, middle + 0.07)[0]]
    return f'the chair in "{geometry.things[np.bincount(owners).argmax()].name}"' if len(owners) else "the chair"


def find_chair(geometry: Geometry, seat: Seat, home: Floats) -> Chair:
    """The object under the sitter, and all that touch it in turn and are no larger than a chair."""
    half = seat.depth / 2
    low, high = np.array([-half - BEHIND, -BESIDE, -BELOW]), np.array([half + BEFORE, BESIDE, ABOVE])
    meeting, inside = near(geometry, home, low, high)
    fused = NoRoom("it is one object with other furniture")
    if not len(geometry.owners):
        raise fused
    faces = np.bincount(geometry.owners, minlength=len(geometry.things))
    small = meeting & (np.bincount(geometry.owners[inside], minlength=len(faces)) == faces)[geometry.owners]
    corners, owners = within(home, geometry.corners(small)), geometry.owners[small]
    kept = ~np.isin(owners, [owner for owner in np.unique(owners) if _is_mat(corners[owners == owner])])
    points, triangle = sample(corners[kept], SPACING)
    owners, height = owners[kept][triangle], seat.edge[2] - seat.floor
    away = length(points - (0, 0, height))
    if away.min(initial=np.inf) > 0.07:
        raise fused

    # Each object is thinned in a space of its own, so that none vanishes inside another.
    apart = points + np.outer(np.unique(owners, return_inverse=True)[1], (0, 0, 2 * ABOVE))
    few = thinned(apart, SPACING)
    labels: Ints = np.arange(len(geometry.things))
    if np.ptp(owners):
        fewer = few[thinned(apart[few], JOINT / 2)]
        pairs = owners[fewer][cKDTree(points[fewer], balanced_tree=False).query_pairs(JOINT, output_type="ndarray")]
        labels = groups(len(labels), *pairs[pairs[:, 0] != pairs[:, 1]].T)
    mine = few[labels[owners[few]] == labels[owners[away.argmin()]]]
    if points[mine, 2].min() > AFLOAT or (seat.backrest and points[mine, 2].max() < height + 0.15):
        raise NoRoom("its legs or its back are one object with other furniture")
    parts = set(owners[mine].tolist())
    things = _tops(geometry, parts, set(np.flatnonzero(faces).tolist()) - parts)
    turns = all(_keeps_angles(geometry, geometry.things[thing].parent) for thing in things)
    triangles = geometry.owned_by(list(parts))
    return Chair(things, triangles, geometry.corners(triangles), points[mine], turns)


def _is_mat(corners: Floats) -> bool:
    """A carpet tile, and not the pads under four legs."""
    area = np.abs(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2]).sum() / 2
    return bool(corners[..., 2].max() < MAT[0] and area > MAT[1])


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
            raise NoRoom(f'other objects are parented to "{geometry.things[part].name}"')
        if top is None:
            raise NoRoom(f'"{geometry.things[part].name}" is linked, animated or constrained')
        tops.add(top)
    return tuple(sorted(tops))


def _keeps_angles(geometry: Geometry, thing: int) -> bool:
    scales = np.linalg.svd(geometry.things[thing].matrix[:3, :3], compute_uv=False) if thing >= 0 else np.ones(1)
    return bool(scales.min() > 0.99 * scales.max())
