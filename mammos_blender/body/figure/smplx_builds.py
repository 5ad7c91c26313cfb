"""The SMPL body that a motion file is for, and the one that is built most like somebody of ours."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares

from ...core.numeric import Floats, length
from ..kinematics import Joints
from ..rigs.binding import bind_each_side
from ..skeleton import JOINT, JOINTS, PARENTS, pair
from .smplx_model import Z_UP, Model, Shape, read_model

_T_POSE = np.tile(np.eye(3), (len(JOINTS), 1, 1))  # stands in for the rest pose where no model gives it
# Round figures in metres, for use without a model file: the neutral SMPL-X body's, and what its first beta adds.
_PELVIS = np.array([(0, -0.35, 0.01), (0, -0.02, 0)])
_HIPS = np.array([(0, 0.02, -0.1), (0, 0, -0.005)])
_HIP_HEIGHT = (0.85, 0.054)
_SMPL_PELVIS, _SMPL_HIPS = np.array([0, -0.22, 0.03]), np.array([0, 0.005, -0.09])  # SMPL+H has the same
_FITTED_BETAS = 10
_MOST_STEPS = 15  # after which it only dithers over which vertex is the lowest
_FIRMNESS = 0.005  # metres of misfit that weigh as much as a beta of one
_LEGS_FIRST = 100  # the weight of the hips' height, which decides whether feet reach the floor


@dataclass(frozen=True, eq=False)
class Build:
    bind: Floats  # (55, 3, 3) the orientations of its rest pose on our T skeleton
    pelvis: Floats  # (3,) at rest in the model's space, which a motion's `trans` is added to
    hips: Floats  # (3,) from there to between the hips, in our axes
    hip_height: float | None  # None where the betas are of a model that is not at hand
    betas: Floats
    gender: str


def hips_of(rest: Floats) -> Floats:
    return rest[pair("hip")].mean(0)


def build_of(shape: Shape, rest: Floats, bind: Floats) -> Build:
    return Build(bind, shape.pelvis, hips_of(rest) - rest[0], float(hips_of(rest)[2]), shape.betas, shape.gender)


def modelled_build(file: Path, gender: str, betas: Floats) -> Build:
    pelvis, rest, bind = _skeleton(read_model(file), betas)
    return build_of(Shape(str(file), gender, betas, pelvis), rest, bind.orientations)


def guessed_build(betas: Floats, gender: str, is_smplx: bool) -> Build:
    """The first beta of the neutral SMPL-X body is nearly all size. Other models' mean other things."""
    if not is_smplx:
        return Build(_T_POSE, _SMPL_PELVIS, _SMPL_HIPS, None, betas, gender)
    known = gender == "neutral" and len(betas) > 0
    amounts = np.array([1, betas[0] if known else 0])
    hip_height = float(amounts @ _HIP_HEIGHT) if known and not betas[1:].any() else None
    return Build(_T_POSE, amounts @ _PELVIS, amounts @ _HIPS, hip_height, betas, gender)


def fitted_build(rest: Floats, model: tuple[Path, str] | None) -> Build:
    """For a (55, 3) T skeleton. Without a model's file and gender, only the legs' length can be met."""
    if model is None:
        return guessed_build(np.array([(hips_of(rest)[2] - _HIP_HEIGHT[0]) / _HIP_HEIGHT[1]]), "neutral", True)
    read, wanted = read_model(model[0]), _measures(rest)

    def misfit(betas: Floats) -> Floats:
        return np.append(_measures(_skeleton(read, betas)[1]) - wanted, _FIRMNESS * betas)

    start = np.zeros(min(_FITTED_BETAS, read.shapes.shape[-1]))
    return modelled_build(*model, least_squares(misfit, start, max_nfev=_MOST_STEPS).x)


def _skeleton(model: Model, betas: Floats) -> tuple[Floats, Floats, Joints]:
    """The pelvis in the model's space, the T skeleton, and the model's rest pose on it."""
    vertices = model.vertices(betas)
    joints = model.regressor @ vertices
    return joints[0], *bind_each_side((joints - (0, vertices[:, 1].min(), 0)) @ Z_UP.T)


def _measures(rest: Floats) -> Floats:
    """Those that mean the same in any rig."""
    ends = [joint for part in ("knee", "ankle", "elbow", "wrist") for joint in pair(part)]
    limbs = length(rest[ends] - rest[np.take(PARENTS, ends)])
    shoulders = rest[pair("shoulder")]
    trunk = shoulders[:, 2].mean(), np.ptp(shoulders[:, 0]), rest[JOINT["head"], 2]
    return np.array([_LEGS_FIRST * hips_of(rest)[2], *limbs, *trunk])
