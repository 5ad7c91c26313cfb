"""Triangle meshes that keep their skinning and their shape modes through cutting, smoothing and joining."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum, auto
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.spatial import KDTree

from ...core.numeric import Bools, Floats, Ints, length, unit
from ..skeleton import JOINTS, OTHER_SIDE


class Stuff(IntEnum):
    """What a face is made of."""

    SKIN = 0
    MOUTH = auto()
    IVORY = auto()
    IRIS = auto()
    PUPIL = auto()
    HAIR = auto()
    WISPS = auto()  # ribbons of hair, which are mostly air
    TOP = auto()
    UNDERSHIRT = auto()
    TIE = auto()
    TROUSERS = auto()
    TIGHTS = auto()
    LEATHER = auto()
    SHOES = auto()
    SOLES = auto()


_PER_VERTEX = ("points", "modes", "weights", "tint", "uv", "seam")


@dataclass(frozen=True, eq=False)
class Piece:
    points: Floats  # (V, 3) metres, on the template in its A pose
    modes: Floats  # (V, M, 3) metres that each point moves for one unit of each shape mode
    weights: Floats  # (V, 55)
    tint: Floats  # (V, 3) multiplies the colour of the stuff
    uv: Floats  # (V, 2) of hair. All else is unwrapped once it is finished
    seam: Floats  # (V,) 1 on a line at which it is unwrapped
    faces: Ints  # (F, 3) counter-clockwise from outside
    stuff: Ints  # (F,)

    @cached_property
    def normals(self) -> Floats:
        a, b, c = self.points[self.faces.T]
        normals = np.zeros_like(self.points)
        np.add.at(normals, self.faces, np.cross(b - a, c - a)[:, None])
        return unit(normals)

    @cached_property
    def tree(self) -> KDTree:
        return KDTree(self.points)

    @cached_property
    def border(self) -> Ints:
        """(E, 2) edges that have a face on their left only."""
        edges = edges_of(self.faces)
        _, first, count = np.unique(edge_keys(edges), return_index=True, return_counts=True)
        return edges[first[count == 1]]

    @cached_property
    def blur(self) -> sparse.csr_array:
        """Moves each vertex halfway to the mean of its neighbours. A border only hears itself, so hems stay put."""
        edges = edges_of(self.faces)
        edges = np.concatenate([edges[~np.isin(edges[:, 0], self.border)], self.border, self.border[:, ::-1]])
        count = len(self.points)
        share = 0.5 / np.bincount(edges[:, 0], minlength=count)[edges[:, 0]]
        return sparse.csr_array((share, edges.T), (count, count)) + sparse.eye_array(count) / 2

    def held_by(self, *words: str) -> Floats:
        """(V,) the weight of all joints with one of these words in their name."""
        return self.weights[:, [any(word in name for word in words) for name in JOINTS]].sum(1)

    def at(self, points: Floats) -> "Piece":
        return replace(self, points=points)

    def raised(self, metres: ArrayLike) -> "Piece":
        return self.at(self.points + self.normals * np.asarray(metres)[..., None])

    def made_of(self, stuff: Stuff) -> "Piece":
        return replace(self, stuff=np.full(len(self.faces), stuff))

    def shaded(self, share: ArrayLike, colour: ArrayLike = 0.0) -> "Piece":
        """Tinted by `share` (V,) of the way to a colour."""
        return replace(self, tint=self.tint * (1 + np.asarray(share)[..., None] * (np.asarray(colour) - 1)))

    def mapped(self, u: ArrayLike, v: ArrayLike) -> "Piece":
        return replace(self, uv=np.column_stack([np.ravel(each) for each in np.broadcast_arrays(u, v)]))

    def only(self, faces: Bools) -> "Piece":
        used, index = np.unique(self.faces[faces], return_inverse=True)
        return self.picked(used, index.reshape(-1, 3), self.stuff[faces])

    def picked(self, vertices: Ints, faces: Ints, stuff: Ints) -> "Piece":
        return Piece(**{name: getattr(self, name)[vertices] for name in _PER_VERTEX}, faces=faces, stuff=stuff)

    def blurred(self, values: Floats, rounds: int) -> Floats:
        flat = values.reshape(len(values), -1)
        for _ in range(rounds):
            flat = self.blur @ flat
        return flat.reshape(values.shape)

    def subdivided(self) -> "Piece":
        """Four triangles for each."""
        edges = edges_of(self.faces)
        _, first, index = np.unique(edge_keys(edges), return_index=True, return_inverse=True)
        a, b, c = self.faces.T
        ab, bc, ca = index.reshape(-1, 3).T + len(self.points)
        faces = np.array([[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]]).transpose(0, 2, 1).reshape(-1, 3)
        return self._extended(edges[first], np.full(len(first), 0.5), faces, np.tile(self.stuff, 4))

    def thinned(self, shortest: float, rounds: int = 8) -> "Piece":
        """With fewer vertices: inner edges under `shortest` metres collapse, the shortest first."""
        piece = self
        for _ in range(rounds):
            edges = edges_of(piece.faces)
            edges = edges[(edges[:, 0] < edges[:, 1]) & ~np.isin(edges, piece.border).any(1)]
            lengths = length(piece.points[edges[:, 0]] - piece.points[edges[:, 1]])
            edges = edges[np.argsort(lengths, kind="stable")[: (lengths < shortest).sum()]]
            # Two ends that share more than the two neighbours across their edge would pinch the surface.
            links = (piece.blur != 0).astype(int)
            edges = edges[(links[edges[:, 0]] * links[edges[:, 1]]).sum(1) == 4]
            first = np.full(len(piece.points), len(edges))
            np.minimum.at(first, edges, np.arange(len(edges))[:, None])
            edges = edges[(first[edges] == np.arange(len(edges))[:, None]).all(1)]
            merged = np.arange(len(piece.points))
            merged[edges] = len(merged) + np.arange(len(edges))[:, None]
            faces = merged[piece.faces]
            piece = piece._extended(edges, np.full(len(edges), 0.5), faces, piece.stuff)
            _, index, count = np.unique(_face_keys(faces), return_inverse=True, return_counts=True)
            piece = piece.only((faces != np.roll(faces, 1, 1)).all(1) & (count[index] == 1))
        return piece

    def split(self, field: Floats) -> tuple["Piece", Bools]:
        """With new edges along the field's zero line, and which faces lie on its negative side."""
        below = (field < 0)[self.faces]
        crossed = below.any(1) & ~below.all(1)
        minority = below[crossed].sum(1) == 1
        lone = (below[crossed] == minority[:, None]).argmax(1)
        a, b, c = np.take_along_axis(self.faces[crossed], (lone[:, None] + np.arange(3)) % 3, 1).T
        edges = np.concatenate([np.c_[a, b], np.c_[a, c]])
        _, first, index = np.unique(edge_keys(edges), return_index=True, return_inverse=True)
        ab, ac = index.reshape(2, -1) + len(self.points)
        start, end = field[edges[first].T]
        faces = np.concatenate([self.faces[~crossed], np.c_[a, ab, ac], np.c_[ab, b, c], np.c_[ab, c, ac]])
        stuff = np.concatenate([self.stuff[~crossed], np.tile(self.stuff[crossed], 3)])
        piece = self._extended(edges[first], np.clip(start / (start - end), 0.02, 0.98), faces, stuff)
        return piece, np.concatenate([below[~crossed, 0], minority, ~minority, ~minority])

    def cut(self, field: Floats) -> "Piece":
        """The part where the field is negative, with a clean edge."""
        piece, below = self.split(field)
        return piece.only(below)

    def within(self, *fields: Callable[[Floats], Floats]) -> "Piece":
        """The part where each function of the points is negative. Cutting by one after another keeps corners sharp."""
        piece = self
        for field in fields:
            piece = piece.cut(field(piece.points))
        return piece

    def seamed(self, field: Floats) -> "Piece":
        """With a groove along the field's zero line."""
        piece = self.split(field)[0]
        new = np.arange(len(piece.points)) >= len(self.points)
        return replace(piece, seam=np.maximum(piece.seam, new)).raised(-0.0005 * new).shaded(0.1 * new)

    def hemmed(self, depth: float) -> "Piece":
        """With every border turned inwards, so that cloth shows a thickness. The fold is a sharp edge."""
        edge, index = np.unique(self.border, return_inverse=True)
        a, b = index.reshape(-1, 2).T
        count = len(edge)
        stuff = np.zeros(len(self.points), int)
        stuff[self.faces] = self.stuff[:, None]
        twice = np.tile(edge, 2)
        inwards = np.repeat([0.0, 1.0], count)
        faces = np.concatenate([np.c_[b, a, a + count], np.c_[b, a + count, b + count]])
        fold = self.picked(twice, faces, np.tile(stuff[edge[a]], 2))
        fold = fold.at(fold.points - depth * inwards[:, None] * self.normals[twice])
        return join([self, fold.shaded(0.2 + 0.4 * inwards)])

    def nearby(self, points: Floats, values: Floats, neighbours: int = 4) -> Floats:
        """Values of this piece's vertices, interpolated at other points."""
        distance, index = self.tree.query(points, neighbours)
        share = 1 / (distance**2 + 1e-7)
        return np.einsum("pk,pk...->p...", share / share.sum(1, keepdims=True), values[index])

    def height_of(self, points: Floats) -> tuple[Floats, Floats]:
        """How far points close by lie above the surface, and the way up."""
        normals = unit(self.nearby(points, self.normals))
        return ((points - self.nearby(points, self.points)) * normals).sum(1), normals

    def carrying(self, points: Floats, faces: Ints, stuff: Stuff, neighbours: int = 4) -> "Piece":
        """A new piece that bends and changes shape with the nearest part of this one."""
        modes, weights = (self.nearby(points, values, neighbours) for values in (self.modes, self.weights))
        return plain(points, modes, weights, faces, stuff)

    def fixed_to(self, joint: int) -> "Piece":
        return replace(self, weights=np.tile(np.eye(len(JOINTS))[joint], (len(self.points), 1)))

    def paired(self) -> "Piece":
        """A piece on the left, with its mirror image."""
        flip = np.array([-1.0, 1.0, 1.0])
        mirrored = replace(self, points=self.points * flip, modes=self.modes * flip, faces=self.faces[:, ::-1])
        return join([self, replace(mirrored, weights=self.weights[:, OTHER_SIDE])])

    def _extended(self, edges: Ints, share: Floats, faces: Ints, stuff: Ints) -> "Piece":
        def extend(values: Floats) -> Floats:
            start, end = values[edges.T]
            return np.concatenate([values, start + ((end - start).T * share).T])

        return Piece(**{name: extend(getattr(self, name)) for name in _PER_VERTEX}, faces=faces, stuff=stuff)


def plain(points: Floats, modes: Floats, weights: Floats, faces: Ints, stuff: Stuff = Stuff.SKIN) -> Piece:
    unmarked = np.ones_like(points), np.zeros((len(points), 2)), np.zeros(len(points))
    return Piece(points, modes, weights, *unmarked, faces, np.full(len(faces), stuff))


def join(pieces: Sequence[Piece]) -> Piece:
    channels = {name: np.concatenate([getattr(piece, name) for piece in pieces]) for name in (*_PER_VERTEX, "stuff")}
    return Piece(**channels, faces=renumbered([piece.faces for piece in pieces], [len(p.points) for p in pieces]))


def renumbered(faces: Sequence[Ints], vertex_counts: Sequence[int]) -> Ints:
    """The faces of several meshes, once their vertices are laid end to end."""
    return np.concatenate([part + start for part, start in zip(faces, np.cumsum([0, *vertex_counts]), strict=False)])


def triangles(quads: np.ndarray) -> np.ndarray:
    return np.concatenate([quads[:, [0, 1, 2]], quads[:, [0, 2, 3]]])


def edges_of(faces: Ints) -> Ints:
    return np.stack([faces, np.roll(faces, -1, 1)], -1).reshape(-1, 2)


def _face_keys(faces: Ints) -> Ints:
    return np.sort(faces, 1).astype(np.int64) @ [1 << 40, 1 << 20, 1]


def edge_keys(edges: Ints) -> Ints:
    return edges.min(1).astype(np.int64) << 32 | edges.max(1)
