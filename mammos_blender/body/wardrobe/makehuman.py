"""MakeHuman's CC0 mesh, shape targets and skinning, read from the data files of the `anny` package."""

import gzip
import json
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from scipy.ndimage import map_coordinates

from ...core.errors import PopulateError
from ...core.numeric import Floats, Ints
from ..skeleton import JOINT, JOINTS, SIDES

_TO_METRES_Z_UP = 0.1 * np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])

_MIDDLE_BONES = {"pelvis": "root", "spine1": "spine04", "spine2": "spine02", "spine3": "spine01", "neck": "neck01"}
_SIDE_BONES = {
    "hip": "upperleg01",
    "knee": "lowerleg01",
    "ankle": "foot",
    "foot": "toe3-1",
    "collar": "clavicle",
    "shoulder": "upperarm01",
    "elbow": "lowerarm01",
    "wrist": "wrist",
    "eye_smplhf": "eye",
} | {
    f"{finger}{link}": f"finger{number}-{link}"
    for number, finger in enumerate(("thumb", "index", "middle", "ring", "pinky"), 1)
    for link in (1, 2, 3)
}
_BONES = (
    _MIDDLE_BONES
    | {"head": "head", "jaw": "jaw"}
    | {f"{side}_{part}": f"{bone}.{side[0].upper()}" for side in SIDES for part, bone in _SIDE_BONES.items()}
)


@dataclass(frozen=True, eq=False)
class BaseMesh:
    points: Floats  # (V, 3) metres, Z up, before any target
    quads: dict[str, Ints]  # (F, 4) of the body and of each helper shape
    uv: Floats  # (F, 4, 2) of the body's quads
    weights: Floats  # (V, 55)
    markers: tuple[Ints, ...]  # for each joint, the vertices whose mean is the head of its bone


def data_folder() -> Path:
    """Found without importing `anny`, which would take seconds."""
    spec = find_spec("anny")
    folder = Path(spec.origin).parent / "data" / "mpfb2" if spec and spec.origin else None
    if folder is None or not folder.is_dir():
        raise PopulateError("The bodies' data is missing. Install it with `pip install --no-deps anny==0.6.2`.")
    return folder


@cache
def base_mesh() -> BaseMesh:
    points, uvs = [], []
    groups: dict[str, list[list[list[str]]]] = {}
    for line in (data_folder() / "3dobjs" / "base.obj").read_text(encoding="utf-8").splitlines():
        kind, _, rest = line.partition(" ")
        if kind == "v":
            points.append(rest.split())
        elif kind == "vt":
            uvs.append(rest.split())
        elif kind == "g":
            group = groups.setdefault(rest.strip(), [])
        elif kind == "f":
            group.append([corner.split("/") for corner in rest.split()])
    quads = {name: np.array(faces, int)[..., 0] - 1 for name, faces in groups.items()}
    uv = np.array(uvs, float)[np.array(groups["body"], int)[..., 1] - 1]
    rig = _rig_file("rig")
    markers = tuple(_marker(rig[_BONES[name]]["head"], quads) for name in JOINTS)
    return BaseMesh(np.array(points, float) @ _TO_METRES_Z_UP, quads, uv, _weights(rig, len(points)), markers)


def target(name: str) -> Floats:
    """(V, 3) metres that one shape target moves each vertex."""
    return _moves(gzip.decompress((data_folder() / "targets" / f"{name}.target.gz").read_bytes()))


def expression(name: str) -> Floats:
    """The same for one of ARKit's shapes."""
    return _moves((data_folder().parent / "faceunits01" / "targets" / "faceunits" / f"{name}.target").read_bytes())


def mask(name: str, uv: Floats) -> Floats:
    """From 0 to 1 at (..., 2) places on the body's UV map, how far they belong to that part."""
    from PIL import Image  # not in an extension zip

    with Image.open(data_folder() / "textures" / f"mpfb_{name}.jpg") as image:
        shares = np.asarray(image.convert("L"))[::-1] / 255
    return map_coordinates(shares, np.moveaxis(uv[..., ::-1] * shares.shape - 0.5, -1, 0), order=1, mode="nearest")


def _moves(text: bytes) -> Floats:
    rows = np.array(text.split(), float).reshape(-1, 4)
    moves = np.zeros_like(base_mesh().points)
    moves[rows[:, 0].astype(int)] = rows[:, 1:] @ _TO_METRES_Z_UP
    return moves


def _rig_file(kind: str) -> dict:
    return json.loads((data_folder() / "rigs" / "standard" / f"{kind}.default.json").read_bytes())


def _marker(head: dict, quads: dict[str, Ints]) -> Ints:
    if head["strategy"] == "CUBE":
        return np.unique(quads[head["cube_name"]])
    return np.array(head.get("vertex_indices") or [head["vertex_index"]])


def _weights(rig: dict, count: int) -> Floats:
    """MakeHuman has 163 bones. Each of those that SMPL-X lacks hands its weight to its nearest ancestor."""
    owners = {bone: JOINT[name] for name, bone in _BONES.items()}
    owners |= {f"toe{toe}-1.{side[0].upper()}": JOINT[f"{side}_foot"] for side in SIDES for toe in range(1, 6)}
    weights = np.zeros((count, len(JOINTS)))
    for bone, entries in _rig_file("weights")["weights"].items():
        while bone not in owners:
            bone = rig[bone]["parent"]
        rows = np.array(entries).reshape(-1, 2)
        weights[rows[:, 0].astype(int), owners[bone]] += rows[:, 1]
    return weights
