"""Small meshes from boxes and turned profiles."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ....core.numeric import Floats, Ints, direction
from ....job.performance import Model
from ..behaviors.rigid import moved

SIDES = 20  # of what is turned
_BOX_FACES = ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))


def box(low: ArrayLike, high: ArrayLike, colour: ArrayLike) -> Model:
    corners = np.where(np.indices((2, 2, 2)).reshape(3, -1).T, high, low)
    return _of_quads(corners, np.array(_BOX_FACES), colour)


def turned(profile: Sequence[tuple[float, float]], colour: ArrayLike) -> Model:
    """About Z. The profile has radii and heights, and goes outwards underneath and inwards on top."""
    radii, heights = np.array(profile).T
    rings = radii[:, None, None] * direction(np.linspace(0, 2 * np.pi, SIDES, endpoint=False))
    rings[..., 2] = heights[:, None]
    below = np.arange((len(profile) - 1) * SIDES).reshape(-1, SIDES)
    onward = np.roll(below, -1, 1)
    quads = np.stack([below, onward, onward + SIDES, below + SIDES], -1)
    return _of_quads(rings.reshape(-1, 3), quads.reshape(-1, 4), colour)


def joined(*models: Model) -> Model:
    firsts = np.cumsum([0, *(len(model.points) for model in models)])
    faces = [model.faces + first for model, first in zip(models, firsts, strict=False)]
    points, colours = (np.concatenate([getattr(model, name) for model in models]) for name in ("points", "colours"))
    return Model(points, np.concatenate(faces), colours)


def placed(model: Model, matrix: Floats) -> Model:
    """Faces keep pointing outwards in a mirror."""
    faces = model.faces[:, ::-1] if np.linalg.det(matrix) < 0 else model.faces
    return replace(model, points=moved(matrix, model.points), faces=faces)


def _of_quads(points: Floats, quads: Ints, colour: ArrayLike) -> Model:
    """Triangles that have shrunk to a line on an axis are left out."""
    faces = quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    faces = faces[np.cross(*(points[faces[:, corner]] - points[faces[:, 0]] for corner in (1, 2))).any(1)]
    return Model(points, faces, np.tile(colour, (len(faces), 1)))
