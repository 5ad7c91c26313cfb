"""One result on disk: whether it is still good, and putting it in place.

The report goes in last and out first, so a result with a report is whole.
"""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from ..cast.json_files import cast_text
from .types import Made, Order, SeededOrder

CAST_SUFFIX = ".cast.json"


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def linked_digest(path: Path) -> str:
    """Of a library, or of a folder of body models. Blender opens a scene whose library is missing."""
    try:
        return " ".join(map(file_digest, sorted(path.glob("*.npz")) if path.is_dir() else [path]))
    except OSError:
        return "missing"


@cache
def own_version() -> str:
    try:
        return version("mammos-blender")
    except PackageNotFoundError:
        return "source"


@cache
def _order_digest(order: Order) -> str:
    """The formats are left out: they choose among a result's files, and change none."""
    facts = own_version(), order.cast and cast_text(order.cast), repr(order.crowd), order.idle_amount
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()


def _inputs(job: SeededOrder) -> dict[str, str]:
    return {"scene": job.digest, "options": _order_digest(job.order)}


def written_files(job: SeededOrder, digest_of: Callable[[Path], str]) -> dict[str, int]:
    """The size of each file, if the job's report is there and comes of the same inputs. Otherwise nothing."""
    try:
        report = json.loads(job.report.read_bytes())
        same = report["seed"] == job.seed and report["inputs"] == _inputs(job)
        same = same and all(digest_of(Path(path)) == digest for path, digest in report["linked"].items())
        return dict(report["files"]) if same else {}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}


def is_done(job: SeededOrder, files: dict[str, int]) -> bool:
    kinds = {name: Path(name).suffix[1:] for name in files}
    needed = (name for name, kind in kinds.items() if kind in (*job.order.formats, "json"))
    return set(job.order.formats) <= set(kinds.values()) and all((job.folder / name).is_file() for name in needed)


def edited_files(job: SeededOrder, files: dict[str, int]) -> list[Path]:
    paths = {job.folder / name: size for name, size in files.items()}
    return [path for path, size in paths.items() if path.is_file() and path.stat().st_size != size]


def publish(job: SeededOrder, made: Made) -> None:
    """Files made earlier from the same inputs stay, edited or not. Those from other inputs go."""
    kept = written_files(job, lambda path: made.linked.get(str(path), ""))
    if not kept:
        _remove(job)
    files = {name: size for name, size in kept.items() if (job.folder / name).is_file() or name not in made.drafts}
    for name, draft in made.drafts.items():
        if name not in files:
            files[name] = draft.stat().st_size
            (job.folder / name).parent.mkdir(parents=True, exist_ok=True)
            _move(draft, job.folder / name)
    report = asdict(made.report)
    for person, motion in zip(report["people"], made.motions, strict=True):
        person["motion"] = motion if motion in files else None
    facts = {"scene": str(job.scene), "files": files, "inputs": _inputs(job), "linked": made.linked}
    write_json(job.report, report | facts, job.marker)


def write_json(path: Path, value: dict, marker: Path) -> None:
    """Its draft is named after the batch's marker, so that the next batch sweeps up what a kill leaves."""
    draft = marker.with_name(f"{marker.name}-text")
    draft.write_text(json.dumps(value, indent=2) + "\n", encoding="utf-8")
    _move(draft, path)


def _move(draft: Path, path: Path) -> None:
    with draft.open("rb+") as file:
        os.fsync(file.fileno())  # or a power cut could leave the name without the contents
    draft.replace(path)


def _remove(job: SeededOrder) -> None:
    motions = job.folder / job.stem
    others = (job.folder / f"{job.stem}{suffix}" for suffix in (".blend", CAST_SUFFIX))
    for path in (job.report, *others, *motions.glob("*.npz")):
        path.unlink(missing_ok=True)
    with suppress(OSError):  # it may hold files of the user's
        motions.rmdir()
