"""Motion files in the layout of AMASS: SMPL-X's rotations, in a world with Z up."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...core.numeric import Floats
from ..kinematics import Pose
from ..rotations import from_vector, to_vector
from ..skeleton import BODY_JOINTS, FINGER_JOINTS, JOINT, JOINTS
from .smplx_model import GENDERS, arrays_in, from_smplx, to_smplx

USUAL_PELVIS = np.array([0.0, -0.35, 0.01])  # metres; about where SMPL-X's rests, for use without a model file
MOST_SECONDS = 3600
_BETAS = 16
_RATES = ("mocap_frame_rate", "mocap_framerate")
_LAYOUTS = {  # the joints in `poses`, by its number of columns: SMPL-X, and SMPL+H, which has no face
    165: list(range(len(JOINTS))),
    156: [*range(BODY_JOINTS), *range(FINGER_JOINTS.start, len(JOINTS))],
}
_PIECES = {
    "root_orient": slice(0, 1),
    "pose_body": slice(1, BODY_JOINTS),
    "pose_jaw": slice(JOINT["jaw"], JOINT["jaw"] + 1),
    "pose_eye": slice(JOINT["jaw"] + 1, FINGER_JOINTS.start),
    "pose_hand": FINGER_JOINTS,
}


@dataclass(frozen=True, eq=False)
class Sequence:
    poses: Floats  # (T, 55, 3) axis times angle
    trans: Floats  # (T, 3) metres
    fps: float
    betas: Floats
    gender: str

    def pose(self, bind: Floats, pelvis: Floats) -> Pose:
        """`bind` and `pelvis` describe the SMPL-X body at rest, as for `to_smplx` and `Shape`."""
        return Pose(self.trans + pelvis, from_smplx(from_vector(self.poses), bind))


def sequence_of(pose: Pose, fps: float, bind: Floats, pelvis: Floats, betas: Floats, gender: str) -> Sequence:
    return Sequence(to_vector(to_smplx(pose, bind)), pose.pelvis - pelvis, fps, betas, gender)


def write_sequence(path: Path, sequence: Sequence) -> None:
    poses, betas = sequence.poses, np.pad(sequence.betas, (0, max(_BETAS - len(sequence.betas), 0)))
    arrays = {name: poses[:, part].reshape(len(poses), -1) for name, part in _PIECES.items()}
    arrays |= {"poses": poses.reshape(len(poses), -1), "trans": sequence.trans, "betas": betas}
    facts = {"gender": sequence.gender, "surface_model_type": "smplx", "num_betas": len(betas)}
    facts |= {_RATES[0]: float(sequence.fps), "mocap_time_length": len(poses) / sequence.fps}
    with path.open("wb") as file:
        np.savez_compressed(file, **arrays, **facts)  # type: ignore[arg-type]


def read_sequence(path: Path) -> Sequence:
    with arrays_in(path, "AMASS motion") as arrays:
        flat, trans = arrays["poses"].astype(float), arrays["trans"].astype(float)
        fps = float(arrays[next((key for key in _RATES if key in arrays), _RATES[0])].item())
        betas = np.atleast_2d(arrays["betas"].astype(float))[0] if "betas" in arrays else np.zeros(0)
        gender = str(arrays["gender"].astype(str).item()).casefold() if "gender" in arrays else "neutral"
        if flat.ndim < 2 or not len(flat) or flat[0].size not in _LAYOUTS or trans.shape != (len(flat), 3):
            raise ValueError(f'"poses" is {flat.shape} and "trans" is {trans.shape}, not (T, 165) and (T, 3)')
        if not all(np.isfinite(array).all() for array in (flat, trans, betas, fps)) or betas.ndim > 1:
            raise ValueError("it holds values that are not plain numbers")
        if not len(flat) < MOST_SECONDS * fps:
            raise ValueError(f"at {fps:g} frames a second it does not end within {MOST_SECONDS // 60} minutes")
        if gender not in GENDERS:
            raise ValueError(f'its gender is "{gender}", not one of {", ".join(GENDERS)}')
    poses = np.zeros((len(flat), len(JOINTS), 3))
    poses[:, _LAYOUTS[flat[0].size]] = flat.reshape(len(flat), -1, 3)
    return Sequence(poses, trans, fps, betas, gender)
