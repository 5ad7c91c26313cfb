"""One clothed person: a mesh for Blender, and a Body for the solver."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ...core.compiled import Floats2, kernel
from ...core.numeric import Floats, Ints, length
from ..expressions import EXPRESSIONS
from ..kinematics import Joints
from ..rigs.binding import bind
from ..rotations import inverse, rotate
from ..skeleton import JOINT, JOINTS, Body, Skin
from ..wardrobe import catalogue
from ..wardrobe.clothes.tops import TOPS
from ..wardrobe.piece import Stuff, renumbered
from ..wardrobe.store import PackedPiece
from ..wardrobe.template import CROWN, MODES
from .looks import Looks, draw_looks
from .smplx_model import Shape

SKIN_POINTS = 500
CANDIDATE_SPACING = 0.015  # metres between the vertices that the skin points are chosen from
TREAD = 0.001  # metres; the part of a sole that is lower than this bears weight
GRAIN = 2**-14  # metres, to which points are rounded, since a saved file packs round numbers smaller
FULL_GROWN = (1.45, 2.05)  # metres; beyond which a figure is scaled, not shaped
_UNFELT = (Stuff.MOUTH, Stuff.IVORY, Stuff.IRIS, Stuff.PUPIL, Stuff.WISPS)


@dataclass(frozen=True, eq=False)
class Mesh:
    """The clothed surface in the bind pose."""

    points: Floats  # (V, 3) metres
    faces: Ints  # (F, 3)
    stuff: Ints  # (F,) what each face is made of, a Stuff
    tint: Floats  # (V, 3) multiplies the colour of the stuff
    joints: Ints  # (V, N) the strongest first
    weights: Floats  # (V, N) summing to one
    uv: tuple[Floats, ...] = ()  # (F, 3, 2) in parts, which people share
    expressions: tuple[Floats, ...] = ()  # (52, V, 3) likewise, for the first points alone
    face_size: float = 1.0  # by which those are scaled
    light_faces: Ints | None = None  # (L, 3) far fewer, on some of the same points
    light_stuff: Ints | None = None  # (L,)

    def expression(self, *names: str) -> Floats:
        """Metres that each of the first points moves, for all those of EXPRESSIONS at once."""
        rows = [*map(EXPRESSIONS.index, names)]
        return rounded(self.face_size * np.concatenate([part[rows].sum(0, np.float32) for part in self.expressions]))

    def light(self) -> "Mesh | None":
        """What stands in for it in a crowd's viewport. Each vertex is one of this mesh's, and moves as that does."""
        if self.light_faces is None or self.light_stuff is None:
            return None
        used, corners = np.unique(self.light_faces, return_inverse=True)
        skin = self.tint[used], self.joints[used], self.weights[used]
        return Mesh(self.points[used], corners.reshape(-1, 3), self.light_stuff, *skin)


@dataclass(frozen=True, eq=False)
class Relief:
    texture: str  # how the names of its images begin
    strength: float = 1.0


@dataclass(frozen=True, eq=False)
class Figure:
    body: Body
    bind: Joints  # the A pose that the mesh is modelled in, as a pose of `body.rest`
    mesh: Mesh | None  # None for one of the artist's own characters
    colours: Floats  # (len(Stuff), 3) linear RGB
    smplx: Shape | None = None
    described: str = ""  # for the artist
    resting_face: Mapping[str, float] = field(default_factory=dict)  # by some of EXPRESSIONS
    reliefs: Mapping[Stuff, Relief] = field(default_factory=dict)
    images: Mapping[str, bytes] = field(default_factory=dict)  # PNG files


def make_figure(rng: np.random.Generator) -> Figure:
    return figure_of(draw_looks(rng))


def figure_of(looks: Looks) -> Figure:
    """The modes make a child as tall as an adult, who is then scaled down."""
    landmarks, grown = catalogue.landmarks(looks.outfit.womens), np.clip(looks.stature / looks.growth, *FULL_GROWN)
    shape, tall, scale = looks.shape.copy(), MODES.index("tall"), float(looks.stature / grown)
    shape[tall] += (grown - _shaped(landmarks, shape)[CROWN, 2]) / landmarks.modes[tall, CROWN, 2]
    rest, pose = bind(scale * _shaped(landmarks, shape)[: len(JOINTS)])
    parts = catalogue.parts(looks.outfit)
    mesh = _mesh(parts, shape, scale)
    eye, iris = JOINT["left_eye_smplhf"], mesh.faces[(mesh.stuff == Stuff.IRIS).argmax(), 0]
    eye_size = length(mesh.points[iris] - pose.positions[eye]) / length(parts[0].points[iris] - landmarks.points[eye])
    tint = np.ones_like(mesh.tint) if looks.plain else _mottled(mesh, looks)
    mesh = replace(mesh, tint=tint, face_size=float(eye_size))

    ankle = JOINT["left_ankle"]
    shoe = mesh.points[(mesh.points[:, 0] > 0) & (mesh.points[:, 2] < pose.positions[ankle, 2])]
    behind = (shoe - pose.positions[ankle]) @ pose.orientations[ankle, :, 1]
    heel, toe = behind[shoe[:, 2] < TREAD].max(), -behind.min()
    body = Body(rest, _skin(mesh, pose), float(heel), float(toe), float(looks.female))
    return Figure(body, pose, mesh, looks.colours, reliefs=_reliefs(looks), images=catalogue.textures())


def _shaped(part: PackedPiece, shape: Floats) -> Floats:
    return part.points + np.tensordot(shape[shape != 0], part.modes[shape != 0].astype(np.float32), 1)


def rounded(metres: Floats) -> Floats:
    return (metres / GRAIN).round() * GRAIN + 0.0  # which turns -0 into 0, as Edit Mode would


def _mesh(parts: list[PackedPiece], shape: Floats, scale: float) -> Mesh:
    """In small types, since a crowd's meshes are all held at once, and in two processes."""
    counts = [len(part.points) for part in parts]
    return Mesh(
        points=rounded(scale * np.concatenate([_shaped(part, shape) for part in parts])).astype(np.float32),
        faces=renumbered([part.faces for part in parts], counts).astype(np.int32),
        stuff=np.concatenate([part.stuff for part in parts]),
        tint=np.concatenate([part.tint for part in parts]),
        joints=np.concatenate([part.joints for part in parts]),
        weights=np.concatenate([part.weights for part in parts]),
        uv=tuple(part.uv for part in parts),
        expressions=tuple(part.expressions for part in parts if len(part.expressions)),
        light_faces=renumbered([part.light[:, :3] for part in parts], counts).astype(np.int32),
        light_stuff=np.concatenate([part.light[:, 3] for part in parts]),
    )


def _mottled(mesh: Mesh, looks: Looks) -> Floats:
    """The tint, with redder and darker patches in the skin. They deepen with age."""
    bare, tint = np.flatnonzero(np.bincount(mesh.faces[mesh.stuff == Stuff.SKIN].ravel())), mesh.tint.copy()
    waves = np.sin((mesh.points[bare] @ looks.mottling[:, :3].T + looks.mottling[:, 3]).astype(np.float32))
    patches = waves.reshape(len(bare), 2, -1).mean(2) @ [(0.1, 1, 0.9), (0.8, 0.9, 1)]
    tint[bare] = (
        tint[bare] * (1 + np.interp(looks.age, (10, 40, 85), (0.05, 0.1, 0.19)) * patches) * 128
    ).round() / 128
    return tint


def _reliefs(looks: Looks) -> dict[Stuff, Relief]:
    weave = Relief(TOPS[looks.outfit.top].weave)
    reliefs = {Stuff.SKIN: Relief("skin", round(float(np.interp(looks.age, (15, 40, 80), (0.05, 0.25, 1))), 2))}
    reliefs |= {Stuff.TOP: weave, Stuff.TROUSERS: weave if looks.outfit.top == "dress" else Relief("twill")}
    return reliefs | {Stuff.HAIR: Relief("hair"), Stuff.UNDERSHIRT: Relief("plain")}


def _sole_corners(points: Floats) -> Ints:
    """The heel, the toe and both edges of each tread. An even spread alone could miss what a person stands on."""
    corners = []
    for side in (1, -1):
        tread = np.flatnonzero((points[:, 2] < TREAD) & (side * points[:, 0] > 0))
        corners += [tread[pick(points[tread, axis])] for axis in (0, 1) for pick in (np.argmin, np.argmax)]
    return np.array(corners)


def _skin(mesh: Mesh, pose: Joints) -> Skin:
    """Vertices of the mesh itself."""
    outside = np.flatnonzero(np.bincount(mesh.faces[~np.isin(mesh.stuff, _UNFELT)].ravel()))
    cells = np.floor(mesh.points[outside] / CANDIDATE_SPACING).astype(np.int64) @ [1 << 20, 1 << 10, 1]
    first = np.append(_sole_corners(mesh.points), mesh.points[:, 2].argmax())
    candidates = np.concatenate([first, outside[np.unique(cells, return_index=True)[1]]])
    picks = candidates[spread_out(mesh.points[candidates], len(first))]
    return bound_skin(mesh.points[picks], mesh.joints[picks].astype(int), mesh.weights[picks].astype(float), pose)


@kernel
def spread_out(points: Floats2, first: int) -> Ints:
    """Picks SKIN_POINTS of them: the first so many, and then each as far as can be from those before it."""
    gaps, picks, farthest = np.full(len(points), np.inf), np.empty(SKIN_POINTS, np.int64), 0
    for count in range(SKIN_POINTS):
        picks[count] = pick = count if count < first else farthest
        x, y, z, widest = points[pick, 0], points[pick, 1], points[pick, 2], -1.0
        for at in range(len(points)):
            gaps[at] = min(gaps[at], (points[at, 0] - x) ** 2 + (points[at, 1] - y) ** 2 + (points[at, 2] - z) ** 2)
            if gaps[at] > widest:
                farthest, widest = at, gaps[at]
    return picks


def bound_skin(points: Floats, joints: Ints, weights: Floats, pose: Joints) -> Skin:
    """From points on a body that is in that pose."""
    return Skin(joints, weights, rotate(inverse(pose.orientations[joints]), points[:, None] - pose.positions[joints]))
