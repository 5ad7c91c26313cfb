"""Far fewer faces for a piece, on some of its own vertices: what a crowd wears in the viewport.

Vertices slide onto a neighbour, the cheapest first, by Garland and Heckbert's quadric error. None takes a new place,
so the shape modes and the skinning of those that are left still hold.
"""

import numpy as np

from ...core.numeric import Floats, Ints, length, unit
from .piece import Piece, Stuff

ERROR = 0.011  # metres, as a root mean square, from a vertex to the faces that it has come to stand for
FACE_ERROR = 0.003  # the same for the pieces that a face is known by
BENDING = 0.1  # the error that a bent joint adds, in metres for each metre of edge and unit of weight that is skipped
OUTLINE = 2.0  # how much more a hem or a change of stuff counts than a face
FOLDED = 0.3  # the cosine of the furthest that one slide may tip a face
ROUNDS = 32


def light_faces(piece: Piece, error: float) -> Ints:
    """(L, 4) three vertices, then the stuff."""
    faces = np.c_[piece.faces, piece.stuff][~np.isin(piece.stuff, (Stuff.MOUTH, Stuff.WISPS))].astype(np.int64)
    points, weights = piece.points, piece.weights[:, piece.weights.max(0) > 0.1].astype(np.float32)
    (quadrics, areas), outers = _quadrics(points, faces), _outer(points, np.ones(len(points)))
    rng = np.random.default_rng(0)
    for _ in range(ROUNDS):
        start, end = _edges(faces)
        squares = np.einsum("ek,ek->e", quadrics[start], outers[end]) / areas[start]
        bends = BENDING * length(weights[start] - weights[end]) * length(points[start] - points[end])
        errors = squares + bends**2
        # Chance lets a vertex whose cheapest slide would fold a face try another.
        costs = np.where(errors < error**2, (errors + 1e-9) * rng.uniform(0.3, 1, len(errors)), np.inf)
        cheapest, onto = np.full(len(points), np.inf), np.arange(len(points))
        np.minimum.at(cheapest, start, costs)
        best = np.isfinite(costs) & (costs == cheapest[start])
        onto[start[best]] = end[best]
        cheapest[_folding(points, faces, onto)] = np.inf
        slides = np.isfinite(cheapest)
        slides[np.where(cheapest[start] < cheapest[end], end, start)] = False  # no two neighbours at once
        np.add.at(quadrics, onto[slides], quadrics[slides])
        np.add.at(areas, onto[slides], areas[slides])
        faces[:, :3] = np.where(slides, onto, np.arange(len(points)))[faces[:, :3]]
        faces = faces[(faces[:, :3] != faces[:, [1, 2, 0]]).all(1)]
    return faces[np.sort(np.unique(np.sort(faces[:, :3]), axis=0, return_index=True)[1])]


def _edges(faces: Ints) -> tuple[Ints, Ints]:
    return faces[:, :3].ravel(), faces[:, [1, 2, 0]].ravel()


def _normals(corners: Floats) -> Floats:
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def _outer(vectors: Floats, fourth: Floats) -> Floats:
    rows = np.c_[vectors, fourth]
    return (rows[:, :, None] * rows[:, None]).reshape(-1, 16)


def _quadrics(points: Floats, faces: Ints) -> tuple[Floats, Floats]:
    """For each vertex, its (16,) sum of squared distances to planes, by area, and that area."""
    (start, end), normals = _edges(faces), _normals(points[faces[:, :3]]).repeat(3, 0)
    stuff, along = faces[:, 3].repeat(3), points[end] - points[start]
    outline = ~np.isin(stuff << 40 | start << 20 | end, stuff << 40 | end << 20 | start)
    across, sizes = np.cross(along, normals)[outline], OUTLINE * length(along[outline]) ** 2
    quadrics, areas = np.zeros((len(points), 16)), np.full(len(points), 1e-12)
    planes = (start, normals, length(normals)), (start[outline], across, sizes), (end[outline], across, sizes)
    for vertices, directions, shares in planes:
        offsets = -(unit(directions) * points[vertices]).sum(1)
        np.add.at(quadrics, vertices, shares[:, None] * _outer(unit(directions), offsets))
    np.add.at(areas, start, length(normals))
    return quadrics, areas


def _folding(points: Floats, faces: Ints, onto: Ints) -> Ints:
    """The vertices whose slide would turn over a face that outlasts it."""
    corners = faces[:, :3]
    start, ahead, behind = (np.roll(corners, -turn, 1).ravel() for turn in range(3))
    lasting = (onto[start] != start) & (onto[start] != ahead) & (onto[start] != behind)
    start, ahead, behind = start[lasting], ahead[lasting], behind[lasting]
    before, after = (unit(_normals(points[np.c_[tip, ahead, behind]])) for tip in (start, onto[start]))
    return start[(before * after).sum(1) < FOLDED]
