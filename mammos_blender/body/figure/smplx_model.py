"""The user's own SMPL-X model file, read with NumPy. Its space has Y up, and the body faces +Z."""

import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from ...core.errors import PopulateError
from ...core.numeric import Floats, Ints
from ..kinematics import Pose, forward, from_world
from ..rotations import inverse
from ..skeleton import JOINTS, PARENTS

Z_UP = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])  # from that space's axes to ours
GENDERS = ("female", "male", "neutral")
_POSE_FEATURES = 9 * (len(JOINTS) - 1)
_SHAPES = (300, 10)  # directions that come before the expressions, in the full model and in its first release


@dataclass(frozen=True, eq=False)
class Model:
    template: Floats  # (V, 3) metres
    faces: Ints  # (F, 3)
    shapes: Floats  # (V, 3, B) metres for each beta
    correctives: Floats  # (486, V * 3) metres for each element of the joints' rotations, less the identity
    regressor: Floats  # (55, V)
    weights: Floats  # (V, 55)

    def vertices(self, betas: Floats) -> Floats:
        if len(betas) > (count := self.shapes.shape[-1]):
            raise PopulateError(f"{len(betas)} betas are given, but the SMPL-X model has {count}. Give fewer.")
        return self.template + self.shapes[..., : len(betas)] @ betas


@dataclass(frozen=True, eq=False)
class Shape:
    """Which SMPL-X body a figure is."""

    path: str
    gender: str
    betas: Floats
    pelvis: Floats  # (3,) at rest in the model's space, which a motion's `trans` is added to


def model_file(path: str, gender: str) -> tuple[Path, str]:
    """The file itself, or from a folder the one for that gender or else the neutral one. Also its gender.

    Any will do for somebody whose gender is not known.
    """
    found = Path(path)
    if found.is_dir():
        files = {file.name.casefold(): file for file in sorted(found.glob("*.npz"))}
        names = [f"smplx_{each}.npz" for each in ((gender, "neutral") if gender != "neutral" else GENDERS[::-1])]
        if not (name := next((name for name in names if name in files), None)):
            wanted = " or ".join(dict.fromkeys(f"SMPLX_{each.upper()}.npz" for each in (gender, "neutral")))
            raise PopulateError(f"The folder {path} has no {wanted}. Choose an SMPL-X model file, or its folder.")
        found = files[name]
    return found, next((each for each in GENDERS if each in found.stem.casefold()), "neutral")


def read_model(path: Path) -> Model:
    return _read_model(path, path.stat().st_mtime_ns if path.is_file() else 0)


@contextmanager
def arrays_in(path: Path, what: str) -> Iterator[Mapping[str, np.ndarray]]:
    """An .npz file, whose faults become a PopulateError. Pickles can run code, so none is ever loaded."""
    cure = f"Choose an {what} in .npz format"
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:  # type: ignore[arg-type]
            yield arrays
    except OSError as error:
        raise PopulateError(f"Cannot read the {what} {path}: {error.strerror or error}. Check the path.") from error
    except KeyError as error:
        raise PopulateError(f'{path} has no array "{str(error.args[0]).split()[0]}". {cure}.') from error
    except (ValueError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise PopulateError(f"Cannot read the {what} {path}: {str(error).rstrip('.')}. {cure}.") from error


def to_smplx(pose: Pose, bind: Floats) -> Floats:
    """(T, 55, 3, 3) SMPL-X's own rotations. `bind` holds the orientations of its rest pose on our T skeleton."""
    return from_world(_orientations(pose.rotations) @ inverse(bind) @ Z_UP)


def from_smplx(rotations: Floats, bind: Floats) -> Floats:
    return from_world(_orientations(rotations) @ Z_UP.T @ bind)


def _orientations(rotations: Floats) -> Floats:
    return forward(np.zeros((len(JOINTS), 3)), Pose(np.zeros((len(rotations), 3)), rotations)).orientations


@lru_cache(maxsize=2)  # a model takes 100 MB
def _read_model(path: Path, _: int) -> Model:
    with arrays_in(path, "SMPL-X model") as arrays:
        template, faces = arrays["v_template"].astype(float), arrays["f"].astype(int)
        regressor, weights = arrays["J_regressor"].astype(float), arrays["weights"].astype(float)
        shapes, correctives = arrays["shapedirs"].astype(np.float32), arrays["posedirs"].astype(np.float32)
        if arrays["kintree_table"].reshape(2, -1)[0, 1:].tolist() != list(PARENTS[1:]):
            raise ValueError(f"its skeleton is not the {len(JOINTS)} joints of SMPL-X")
        count, numbers = len(template), (template, regressor, weights, shapes, correctives)
        found = (template.shape, faces.shape[1:], regressor.shape, weights.shape, shapes.shape[:-1], correctives.shape)
        wanted = ((count, 3), (3,), (len(JOINTS), count), (count, len(JOINTS)), (count, 3), (count, 3, _POSE_FEATURES))
        if found != wanted or not 0 <= faces.min() <= faces.max() < count:
            raise ValueError("its arrays do not fit each other")
        if not all(np.isfinite(array).all() for array in numbers):
            raise ValueError("it holds values that are not numbers")
    shapes = shapes[..., : _SHAPES[shapes.shape[-1] < _SHAPES[0]]].copy()
    return Model(template, faces, shapes, correctives.reshape(-1, _POSE_FEATURES).T, regressor, weights)
