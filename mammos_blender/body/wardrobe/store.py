"""Finished parts, and their cache on disk. Tailoring takes seconds; reading its result takes milliseconds."""

import hashlib
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from ...core.numeric import Floats, Ints
from .light import ERROR, light_faces
from .piece import Piece
from .template import MODES

INFLUENCES = 4  # joints to a vertex
UV_STEPS = 4096  # a saved file packs round numbers smaller
WEIGHT_STEPS = 64  # Blender takes each distinct weight in a call of its own, so they are kept few
PACKED = Path(__file__).parent / "packed"  # only an extension zip has this; it needs neither anny nor a cache
VERSIONS_KEPT = 3  # in the cache, so that two installations do not keep undoing each other's work

# Taken on import: after an upgrade, a running Blender still holds the old code and must not file it as the new.
_BODY = Path(__file__).parents[1]
_SOURCES = (*sorted(Path(__file__).parent.rglob("*.py")), *(_BODY / name for name in ("skeleton.py", "expressions.py")))
_FINGERPRINT = hashlib.sha256(b"".join(source.read_bytes() for source in _SOURCES)).hexdigest()[:16]

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class PackedPiece:
    """A Piece that will not be worked on further, packed small."""

    points: Floats  # (V, 3)
    modes: Floats  # (M, V, 3)
    expressions: Floats  # (52, V, 3); or (0, V, 3) for what is no part of the face
    joints: Ints  # (V, 4) the strongest first
    weights: Floats  # (V, 4)
    tint: Floats  # (V, 3)
    faces: Ints  # (F, 3)
    uv: Floats  # (F, 3, 2)
    stuff: Ints  # (F,)
    light: Ints  # (L, 4) far fewer faces on the same points: three corners, then the stuff


def finished(piece: Piece, uv: Floats, light_error: float = ERROR) -> PackedPiece:
    order = np.argsort(-piece.weights, 1, kind="stable")
    ranked = np.take_along_axis(piece.weights, order[:, : INFLUENCES + 1], 1)
    # Less the strongest weight that is dropped, so that no step shows where one joint takes another's place.
    weights = ranked[:, :-1] - ranked[:, -1:] + 1e-9
    steps = np.diff((WEIGHT_STEPS * weights.cumsum(1) / weights.sum(1, keepdims=True)).round(), prepend=0)
    modes = np.ascontiguousarray(piece.modes.swapaxes(0, 1), np.float16)
    return PackedPiece(
        piece.points.astype(np.float32),
        modes[: len(MODES)],
        modes[len(MODES) :],
        order[:, :INFLUENCES].astype(np.uint8),
        (np.sort(steps)[:, ::-1] / WEIGHT_STEPS).astype(np.float32),
        piece.tint.astype(np.float16),
        piece.faces.astype(np.int32),
        ((uv * UV_STEPS).round() / UV_STEPS).astype(np.float32),
        piece.stuff.astype(np.uint8),
        light_faces(piece, light_error).astype(np.int32),
    )


def as_arrays(parts: dict[str, PackedPiece]) -> Arrays:
    return {f"{name}:{field}": array for name, part in parts.items() for field, array in vars(part).items()}


def as_parts(arrays: Arrays) -> dict[str, PackedPiece]:
    names = dict.fromkeys(key.partition(":")[0] for key in arrays)
    return {name: PackedPiece(*(arrays[f"{name}:{field.name}"] for field in fields(PackedPiece))) for name in names}


def cache_folder() -> Path:
    from platformdirs import user_cache_path  # not in an extension zip

    return user_cache_path("mammos_blender", appauthor=False)


def cached(name: str, build: Callable[[], Arrays]) -> Arrays:
    """The parts that this very code built before, or else new ones. A cache that cannot be used only costs time."""
    if PACKED.is_dir():
        return _read(PACKED / f"{name}.npz")
    path = cache_folder() / f"{name}-{_FINGERPRINT}.npz"
    with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile):
        return _read(path)
    parts = build()
    with suppress(OSError):
        write(path, parts)
        others = sorted(set(path.parent.glob(f"{name}-*.npz")) - {path}, key=lambda other: -other.stat().st_mtime)
        for stale in others[VERSIONS_KEPT - 1 :]:
            stale.unlink()
    return parts


def _read(path: Path) -> Arrays:
    with path.open("rb") as stream, np.load(stream) as file:
        return dict(file)


def write(path: Path, arrays: Arrays) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch) / path.name
        np.savez(draft, **arrays)  # type: ignore[arg-type]
        draft.replace(path)
