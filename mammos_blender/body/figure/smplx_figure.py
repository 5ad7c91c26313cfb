"""A Figure from the user's SMPL-X model."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...core.numeric import Floats, Ints, length, unit
from ..kinematics import Pose
from ..skeleton import JOINT, JOINTS, pair
from ..wardrobe.piece import Stuff
from ..wardrobe.template import MODES
from .casting import Likeness
from .clothed import Figure, Mesh
from .likeness import SHINS, feet_among, own_figure, scatter
from .looks import Looks
from .smplx_model import Z_UP, Model, Shape, model_file, read_model, to_smplx

DRAWN_BETAS = 10
SPREAD = 0.5  # of a drawn beta, in standard deviations
BUILD = 1.5  # standard deviations of girth at a build of 1
CORRECTIVE_TOLERANCE = 0.0005  # metres
_CORRECTIVE_COUNTS = (8, 16, 32, 64, 128)
_CHECKED_FRAMES = 100
_CLOTHES = {
    Stuff.TOP: ("spine", "collar", "shoulder"),
    Stuff.TROUSERS: ("pelvis", "hip", "knee"),
    Stuff.SHOES: ("ankle", "foot"),
    Stuff.IRIS: ("eye",),
}


def smplx_figure(path: str, looks: Looks, betas: Sequence[float] | None, rng: np.random.Generator) -> Figure:
    """Without `betas`, some are drawn that give the looks' stature and build."""
    file, gender = model_file(path, "female" if looks.female else "male")
    chosen = _drawn_betas(read_model(file), looks, rng) if betas is None else np.array(betas, float)
    return shaped_figure(file, gender, chosen, looks)


def shaped_figure(file: Path, gender: str, betas: Floats, looks: Looks) -> Figure:
    """The model has no clothes, so its trunk, legs and feet take their colours."""
    model = read_model(file)
    vertices = model.vertices(betas)
    shape = Shape(str(file), gender, betas, model.regressor[0] @ vertices)
    vertices = vertices @ Z_UP.T
    vertices -= np.append((model.regressor[pair("hip")] @ vertices)[:, :2].mean(0), vertices[:, 2].min())
    joints = model.regressor @ vertices
    corners, shares = scatter(joints, vertices, model.faces, feet_among(joints, vertices, model.weights @ SHINS))
    points, weights = (np.einsum("nk,nkd->nd", shares, each[corners]) for each in (vertices, model.weights))
    figure = own_figure(Likeness(joints, points, weights), float(looks.female))
    strongest = np.argsort(-model.weights, axis=1, kind="stable")[:, : np.count_nonzero(model.weights, axis=1).max()]
    held = np.take_along_axis(model.weights, strongest, 1)
    mesh = Mesh(vertices, model.faces, _stuff(model), np.ones_like(vertices), strongest, held)
    return replace(figure, mesh=mesh, colours=looks.colours, smplx=shape)


def correctives(shape: Shape, bind: Floats, motion: Pose) -> tuple[Floats, Floats]:
    """The model's pose blend shapes for one motion, as offsets (K, V, 3) and their amounts (T, K) from -1 to 1.

    One motion needs few mixtures of the 486, so its principal ones are given, as many as meet the tolerance.
    """
    offsets = read_model(Path(shape.path)).correctives
    features = (to_smplx(motion, bind)[:, 1:] - np.eye(3)).reshape(len(motion), -1)
    powers, axes = np.linalg.eigh((offsets @ offsets.T).astype(float))
    amounts = np.linalg.svd(features @ (axes * np.sqrt(np.maximum(powers, 0))), full_matrices=False)[0]
    mixtures = amounts.T @ features
    for count in _CORRECTIVE_COUNTS:
        missed = features - amounts[:, :count] @ mixtures[:count]
        worst = missed[np.argsort((missed @ axes) ** 2 @ powers)[-_CHECKED_FRAMES:]].astype(np.float32)
        if length((worst @ offsets).reshape(-1, 3)).max() < CORRECTIVE_TOLERANCE:
            break
    peaks = np.abs(amounts[:, :count]).max(0)
    shapes = (peaks[:, None] * mixtures[:count]).astype(np.float32) @ offsets
    return shapes.reshape(len(peaks), -1, 3) @ Z_UP.T, amounts[:, :count] / peaks


def _drawn_betas(model: Model, looks: Looks, rng: np.random.Generator) -> Floats:
    """Both stature and girth are near enough linear in the betas."""
    shapes, heights = model.shapes[..., :DRAWN_BETAS], model.template[:, 1]
    taller = shapes[heights.argmax(), 1] - shapes[heights.argmin(), 1]
    trunk = np.isin(model.weights.argmax(1), [JOINT["pelvis"], JOINT["spine1"], JOINT["spine2"]])
    outward = unit((model.template[trunk] - model.template[trunk].mean(0)) * (1, 0, 1))
    wider = np.einsum("vd,vdb->b", outward, shapes[trunk])
    wider = unit(wider - (wider @ unit(taller)) * unit(taller))
    build = looks.shape[MODES.index("heavy")] - looks.shape[MODES.index("lean")]
    betas, rows = rng.normal(0, SPREAD, shapes.shape[-1]), np.array([taller, wider])
    wanted = np.array([looks.stature - np.ptp(heights), BUILD * build])
    return betas + np.linalg.lstsq(rows, wanted - rows @ betas, rcond=None)[0]


def _stuff(model: Model) -> Ints:
    worn = [
        next((stuff for stuff, parts in _CLOTHES.items() if any(part in joint for part in parts)), Stuff.SKIN)
        for joint in JOINTS
    ]
    return (model.weights @ np.eye(len(Stuff))[worn])[model.faces].sum(1).argmax(1)
