"""Motion files in the layout of AMASS: SMPL-X's rotations, in a world with Z up."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...core.numeric import UP, Floats, unit
from ..kinematics import Pose, forward
from ..rotations import from_vector, to_vector
from ..skeleton import BODY_JOINTS, FINGER_JOINTS, JOINT, JOINTS, pair
from .smplx_builds import Build, hips_of
from .smplx_model import GENDERS, Z_UP, arrays_in, from_smplx, to_smplx

MOST_SECONDS = 3600
_BETAS = 16
_RATES = ("mocap_frame_rate", "mocap_framerate", "fps")
_SMPLX = 3 * len(JOINTS)
_LAYOUTS = {  # the joints that `poses` starts with, by its number of columns
    _SMPLX: list(range(len(JOINTS))),
    156: [*range(BODY_JOINTS), *range(FINGER_JOINTS.start, len(JOINTS))],  # SMPL+H has no face
    72: list(range(BODY_JOINTS)),  # SMPL ends with a joint for each whole hand
}
_UPRIGHT = 0.7  # the cosine of the most that somebody leans who is not lying
_SELDOM = 0.05  # a share of the frames
_NEAR_FLOOR = 0.15  # metres by which legs of unknown length may miss it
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
    is_smplx: bool = True

    def pose(self, build: Build, rest: Floats) -> Pose:
        """On the (55, 3) T skeleton `rest`, with Z up. Travel scales with the legs, or feet would slide and float."""
        rotations = from_smplx(from_vector(self.poses), build.bind)
        hips = self.trans + build.pelvis + rotations[:, 0] @ build.hips
        pose = Pose(hips - rotations[:, 0] @ (hips_of(rest) - rest[0]), rotations)
        if turned := _has_y_up(rest, pose):
            pose, hips = pose.moved(Z_UP, np.zeros(3)), hips @ Z_UP.T
        gap = float(np.quantile(_soles(rest, pose), _SELDOM))
        if turned and gap < -2 * _NEAR_FLOOR:  # such files often have the body round the origin
            return Pose(pose.pelvis - gap * UP, pose.rotations)
        own = hips_of(rest)[2]
        theirs = build.hip_height or (own + gap if abs(gap) < _NEAR_FLOOR else own)
        floor = 0.0 if abs(gap + own - theirs) < _NEAR_FLOOR else gap + own - theirs  # upstairs, say
        return Pose(pose.pelvis + (own / theirs - 1) * (hips - (*hips[0, :2], floor)), pose.rotations)


def sequence_of(pose: Pose, rest: Floats, fps: float, build: Build) -> Sequence:
    """The hips go where those of the T skeleton `rest` are."""
    pelvis = pose.pelvis + pose.rotations[:, 0] @ (hips_of(rest) - rest[0] - build.hips)
    return Sequence(to_vector(to_smplx(pose, build.bind)), pelvis - build.pelvis, fps, build.betas, build.gender)


def _soles(rest: Floats, pose: Pose) -> Floats:
    """(T,) about how high the lower sole is."""
    feet = pair("ankle") + pair("foot")
    return (forward(rest[:BODY_JOINTS], pose).positions[:, feet, 2] - rest[feet, 2]).min(1)


def _has_y_up(rest: Floats, pose: Pose) -> bool:
    """Standing with Y up is lying with Z up. So it is told by whether there is a steady floor under the body."""
    points = forward(rest[:BODY_JOINTS], pose).positions
    along_y, along_z = (unit(points[:, JOINT["neck"]] - points[:, 0])[:, 1:] > _UPRIGHT).mean(0)
    lowest = points[..., 1:].min(1)
    if along_y < _SELDOM or along_z >= _SELDOM:
        return bool(along_y >= _SELDOM and np.less(*lowest.std(0)))
    bedded = np.ptp(pose.pelvis[:, 2]) < _NEAR_FLOOR and _NEAR_FLOOR / 2 < pose.pelvis[:, 2].min() < 1
    return bool(not bedded or abs(np.median(lowest[:, 0])) < _NEAR_FLOOR)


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
        gender = gender.removeprefix("b'").removesuffix("'")  # some of AMASS's are the text of Python bytes
        if flat.ndim < 2 or not len(flat) or flat[0].size not in _LAYOUTS or trans.shape != (len(flat), 3):
            raise ValueError(
                f'"poses" is {flat.shape} and "trans" is {trans.shape}, not (T, 165, 156 or 72) and (T, 3)'
            )
        if not all(np.isfinite(array).all() for array in (flat, trans, betas, fps)) or betas.ndim > 1:
            raise ValueError("it holds values that are not plain numbers")
        if not len(flat) < MOST_SECONDS * fps:
            raise ValueError(f"at {fps:g} frames a second it does not end within {MOST_SECONDS // 60} minutes")
        if gender not in GENDERS:
            raise ValueError(f'its gender is "{gender}", not one of {", ".join(GENDERS)}')
    poses = np.zeros((len(flat), len(JOINTS), 3))
    joints = _LAYOUTS[flat[0].size]
    poses[:, joints] = flat.reshape(len(flat), -1, 3)[:, : len(joints)]
    return Sequence(poses, trans, fps, betas, gender, flat[0].size == _SMPLX)
