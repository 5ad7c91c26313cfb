"""UVs. Skin has MakeHuman's, hair brings its own, and the rest is cut at its seams and laid flat."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import spsolve
from scipy.spatial import KDTree

from ...core.numeric import Floats, Ints, length, unit
from .makehuman import base_mesh
from .piece import Piece, Stuff, edge_keys, edges_of, triangles
from .template import Template

MARGIN = 0.008  # of the map's width, between two islands
SCRAP = 12  # faces; so few are only projected
_SKIN = (Stuff.SKIN, Stuff.MOUTH)


def unwrapped(piece: Piece, template: Template) -> Floats:
    """(F, 3, 2). Each stuff has the whole map to itself."""
    uv = piece.uv[piece.faces]
    if (bare := np.isin(piece.stuff, _SKIN)).any():
        uv[bare] = skin_uv(template, piece.points, piece.faces[bare])
    for stuff in {*piece.stuff.tolist()} - {*_SKIN, Stuff.HAIR, Stuff.WISPS}:
        rows = np.flatnonzero(piece.stuff == stuff)
        islands = [rows[each] for each in _islands(piece.points, piece.faces[rows], piece.seam > 0.99)]
        flat = _packed([_flattened(piece.points, piece.faces[island]) for island in islands])
        uv[np.concatenate(islands)] = np.concatenate(flat)
    return uv


def skin_uv(template: Template, points: Floats, faces: Ints) -> Floats:
    """Each face takes them from the body's nearest, and those that meet within an island then agree."""
    own, body = points[faces], template.whole.points[triangles(base_mesh().quads["body"])]
    nearest = KDTree(body.mean(1)).query(own.mean(1))[1]
    theirs, uv = body[nearest], triangles(base_mesh().uv)[nearest]
    shares = (own - theirs[:, :1]) @ np.linalg.pinv(theirs[:, 1:] - theirs[:, :1])
    found = (uv[:, :1] + shares @ (uv[:, 1:] - uv[:, :1])).reshape(-1, 2)
    pairs = KDTree(np.c_[found, faces.ravel()]).query_pairs(MARGIN, output_type="ndarray")
    group = _joined(len(found), *pairs.T)
    means = np.column_stack([np.bincount(group, column) for column in found.T]) / np.bincount(group)[:, None]
    return means[group].reshape(-1, 3, 2)


def box_uv(points: Floats, faces: Ints) -> Floats:
    """(F, 3, 2) a view from each of six sides."""
    corners = (points[faces] - points.min(0)) / np.ptp(points, axis=0).max()
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    axis, back = abs(normals).argmax(1), normals.max(1) < -normals.min(1)
    seen = np.take_along_axis(corners, np.array([[1, 2], [0, 2], [0, 1]])[axis, None], 2)
    return (seen * (1 - MARGIN) + np.c_[axis, back][:, None]) / 3


def _joined(count: int, one: Ints, other: Ints) -> Ints:
    return connected_components(sparse.coo_array((np.ones(len(one)), (one, other)), (count, count)), directed=False)[1]


def _islands(points: Floats, faces: Ints, seam: np.ndarray, halvings: int = 3) -> Iterator[Ints]:
    """Rows of the faces. A tube or a ball cannot lie flat, and is halved."""
    edges = edges_of(faces)
    order = np.argsort(keys := edge_keys(edges), kind="stable")
    shared = (np.diff(keys[order]) == 0) & ~seam[edges[order[1:]]].all(1)
    labels = _joined(len(faces), order[1:][shared] // 3, order[:-1][shared] // 3)
    for rows in (np.flatnonzero(labels == label) for label in range(labels.max() + 1)):
        own = faces[rows]
        if not halvings or len(rows) <= SCRAP or len(np.unique(own)) - len({*edge_keys(edges_of(own))}) + len(own) == 1:
            yield rows
            continue
        sides = np.cross(points[own[:, 1]] - points[own[:, 0]], points[own[:, 2]] - points[own[:, 0]])
        front = sides @ np.linalg.svd(sides, full_matrices=False)[2][0] > 0
        for half in (each for each in (rows[front], rows[~front]) if len(each)):
            yield from (half[each] for each in _islands(points, faces[half], seam, halvings - 1))


def _flattened(points: Floats, faces: Ints) -> Floats:
    """(F, 3, 2) in metres, upright."""
    used, corners = np.unique(faces, return_inverse=True)
    points, corners = points[used] - points[used].mean(0), corners.reshape(-1, 3)
    axes = np.linalg.svd(points, full_matrices=False)[2]
    flat = points @ axes[0] + 1j * (points @ axes[1])
    sides = points[corners[:, 1:]] - points[corners[:, :1]]
    areas = length(np.cross(sides[:, 0], sides[:, 1]))
    if len(faces) > SCRAP and areas.sum() > 1e-9:
        flat = _conformal(sides, corners, flat)
        spans = flat[corners[:, 1:]] - flat[corners[:, :1]]
        flat *= np.sqrt(areas.sum() / max(np.abs((spans[:, 0].conj() * spans[:, 1]).imag).sum(), 1e-12))
    rise = np.linalg.lstsq(np.c_[flat.real, flat.imag, np.ones(len(flat))], points[:, 2], rcond=None)[0]
    flat = flat * np.exp(1j * (np.pi / 2 - np.arctan2(rise[1], rise[0])))
    uv = np.c_[flat.real, flat.imag]
    return (uv - uv.min(0))[corners]


def _conformal(sides: Floats, corners: Ints, projected: np.ndarray) -> np.ndarray:
    """Lévy's least-squares conformal map, as complex numbers, with the two furthest points pinned."""
    along, normal = unit(sides[:, 0]), np.cross(sides[:, 0], sides[:, 1])
    local = np.einsum("fki,fi->fk", sides, along + 1j * np.cross(unit(normal), along))
    opposite = np.c_[local[:, 1] - local[:, 0], -local[:, 1], local[:, 0]] / np.sqrt(length(normal) + 1e-9)[:, None]
    count, pins = len(projected), [projected.real.argmin(), projected.real.argmax()]
    rows = sparse.csr_array((opposite.ravel(), (np.arange(corners.size) // 3, corners.ravel())), (len(corners), count))
    held = np.where(np.isin(np.arange(count), pins), 1e3, 1e-9)
    return spsolve(sparse.csc_matrix(rows.conj().T @ rows + sparse.diags_array(held)), held * projected)


def _packed(islands: list[Floats]) -> list[Floats]:
    """On shelves, the tallest first, within the unit square."""
    sizes = np.array([island.max((0, 1)) for island in islands]) + 1e-6
    width = max(np.sqrt(sizes.prod(1).sum()), sizes.max())
    while True:
        places, x, y, shelf, gap = np.zeros_like(sizes), 0.0, 0.0, 0.0, MARGIN * width
        for row in np.argsort(-sizes[:, 1], kind="stable"):
            if x + sizes[row, 0] > width:
                x, y, shelf = 0.0, y + shelf + gap, 0.0
            places[row], x, shelf = (x, y), x + sizes[row, 0] + gap, max(shelf, sizes[row, 1])
        if y + shelf <= width:
            return [(island + place) / width for island, place in zip(islands, places, strict=True)]
        width *= 1.04
