"""One clothed person: a mesh for Blender, and a Body for the solver."""

from dataclasses import dataclass

import numpy as np

from ..numeric import Floats, Ints
from .binding import bind
from .kinematics import Joints
from .looks import Looks, draw_looks
from .rotations import inverse, rotate
from .skeleton import JOINT, JOINTS, Body, Skin
from .wardrobe import catalogue
from .wardrobe.piece import Stuff, renumbered
from .wardrobe.store import Part
from .wardrobe.template import CROWN, MODES

SKIN_POINTS = 500
CANDIDATE_SPACING = 0.015  # metres between the vertices that the skin points are chosen from
TREAD = 0.001  # metres; the part of a sole that is lower than this bears weight
_INSIDE = (Stuff.MOUTH, Stuff.IVORY, Stuff.IRIS, Stuff.PUPIL)


@dataclass(frozen=True, eq=False)
class Mesh:
    """The clothed surface in the bind pose."""

    points: Floats  # (V, 3) metres
    faces: Ints  # (F, 3)
    stuff: Ints  # (F,) what each face is made of, a Stuff
    tint: Floats  # (V, 3) multiplies the colour of the stuff
    joints: Ints  # (V, 4) the strongest first
    weights: Floats  # (V, 4) summing to one
    blink: Floats  # (V, 3) metres that each point moves as the eyes shut


@dataclass(frozen=True, eq=False)
class Figure:
    body: Body
    bind: Joints  # the A pose that the mesh is modelled in, as a pose of `body.rest`
    mesh: Mesh
    colours: Floats  # (len(Stuff), 3) linear RGB


def make_figure(rng: np.random.Generator) -> Figure:
    return figure_of(draw_looks(rng))


def figure_of(looks: Looks) -> Figure:
    landmarks = catalogue.landmarks(looks.female)
    shape, tall = looks.shape.copy(), MODES.index("tall")
    shape[tall] += (looks.stature - _shaped(landmarks, shape)[CROWN, 2]) / landmarks.modes[CROWN, tall, 2]
    rest, pose = bind(_shaped(landmarks, shape)[: len(JOINTS)])
    mesh = _mesh(catalogue.parts(looks.female, looks.outfit), shape)

    ankle = JOINT["left_ankle"]
    shoe = mesh.points[(mesh.points[:, 0] > 0) & (mesh.points[:, 2] < pose.positions[ankle, 2])]
    behind = (shoe - pose.positions[ankle]) @ pose.orientations[ankle, :, 1]
    heel, toe = behind[shoe[:, 2] < TREAD].max(), -behind.min()
    body = Body(rest, _skin(mesh, pose), float(heel), float(toe), float(looks.female))
    return Figure(body, pose, mesh, looks.colours)


def _shaped(part: Part, shape: Floats) -> Floats:
    return part.points + shape @ part.modes.astype(float)


def _mesh(parts: list[Part], shape: Floats) -> Mesh:
    return Mesh(
        points=np.concatenate([_shaped(part, shape) for part in parts]),
        faces=renumbered([part.faces for part in parts], [len(part.points) for part in parts]),
        stuff=np.concatenate([part.stuff for part in parts], dtype=int),
        tint=np.concatenate([part.tint for part in parts], dtype=float),
        joints=np.concatenate([part.joints for part in parts], dtype=int),
        weights=np.concatenate([part.weights for part in parts], dtype=float),
        blink=np.concatenate([part.modes[:, MODES.index("blink")] for part in parts], dtype=float),
    )


def _sole_corners(points: Floats) -> Ints:
    """The heel, the toe and both edges of each tread. An even spread alone could miss what a person stands on."""
    corners = []
    for side in (1, -1):
        tread = np.flatnonzero((points[:, 2] < TREAD) & (side * points[:, 0] > 0))
        corners += [tread[pick(points[tread, axis])] for axis in (0, 1) for pick in (np.argmin, np.argmax)]
    return np.array(corners)


def _skin(mesh: Mesh, pose: Joints) -> Skin:
    """Vertices of the mesh itself, each as far as can be from those before it."""
    outside = np.unique(mesh.faces[~np.isin(mesh.stuff, _INSIDE)])
    cells = np.floor(mesh.points[outside] / CANDIDATE_SPACING).astype(np.int64) @ [1 << 20, 1 << 10, 1]
    first = _sole_corners(mesh.points)
    candidates = np.concatenate([first, outside[np.unique(cells, return_index=True)[1]]])
    points = mesh.points[candidates]
    squares = (points**2).sum(1)
    gaps, picks = np.full(len(points), np.inf), []
    for count in range(SKIN_POINTS):
        pick = count if count < len(first) else gaps.argmax()
        picks.append(candidates[pick])
        gaps = np.minimum(gaps, squares - points @ (2 * points[pick]) + squares[pick])
    joints = mesh.joints[picks]
    offsets = rotate(inverse(pose.orientations[joints]), mesh.points[picks, None] - pose.positions[joints])
    return Skin(joints, mesh.weights[picks], offsets)
