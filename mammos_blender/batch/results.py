"""One result on disk: whether it is still good, and putting it in place.

The report goes in last and out first, so a result with a report is whole. It has the digest of each file, and only a
file that still has that digest is ever deleted.
"""

import hashlib
import json
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict, replace
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from ..cast.json_files import cast_text
from ..core.outputs import name_beside
from .types import Made, Order, SeededOrder

CAST_SUFFIX = ".cast.json"
_UNREADABLE = (OSError, ValueError, LookupError, TypeError, AttributeError)  # a report that is missing or damaged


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
    except _UNREADABLE:
        return {}


def is_done(job: SeededOrder, files: dict[str, int]) -> bool:
    kinds = {name: Path(name).suffix[1:] for name in files}
    needed = (name for name, kind in kinds.items() if kind in (*job.order.formats, "json"))
    return set(job.order.formats) <= set(kinds.values()) and all((job.folder / name).is_file() for name in needed)


def edited_files(job: SeededOrder, files: dict[str, int]) -> list[Path]:
    """For a warning. A folder may hold terabytes, so only files that look changed are read."""

    def looks_changed(name: str, size: int) -> bool:
        path = job.folder / name
        return path.is_file() and (path.stat().st_size != size or _is_newer(path, job.report))

    suspects = [name for name, size in files.items() if looks_changed(name, size)]
    return [job.folder / name for name in suspects if name not in _untouched(job, [name])]


def _is_newer(path: Path, other: Path) -> bool:
    return path.stat().st_mtime_ns > other.stat().st_mtime_ns


def _untouched(job: SeededOrder, names: Iterable[str]) -> dict[str, str]:
    """The digests of those files that are as a batch wrote them, from whatever inputs."""
    found = {}
    for name in names:
        with suppress(*_UNREADABLE):
            report, path = json.loads(job.report.read_bytes()), job.folder / name
            if path.stat().st_size == report["files"][name]:
                digest = file_digest(path)
                # The first release kept no digests.
                if digest == report["digests"][name] if "digests" in report else not _is_newer(path, job.report):
                    found[name] = digest
    return found


def publish(job: SeededOrder, made: Made, tell: Callable[[str], None]) -> None:
    """Files made earlier from the same inputs stay. The others go, or get another name if they are the user's work."""
    kept = written_files(job, lambda path: made.linked.get(str(path), ""))
    files = {name: size for name, size in kept.items() if (job.folder / name).is_file() or name not in made.drafts}
    names = dict.fromkeys([*_listed(job), *made.drafts, f"{job.stem}.blend", job.stem + CAST_SUFFIX])
    digests = _untouched(job, names)
    if not kept:
        job.report.unlink(missing_ok=True)
    for name in names:
        if name in files or not (path := job.folder / name).exists():
            continue
        if digests.pop(name, None):
            path.unlink()
        elif name in made.drafts or not kept:
            tell(f"{path} was not as a batch wrote it, and is kept as {path.replace(name_beside(path, 'edited'))}.")
    with suppress(OSError):  # unless it is empty
        (job.folder / job.stem).rmdir()
    for name, draft in made.drafts.items():
        if name not in files:
            files[name], digests[name] = draft.stat().st_size, file_digest(draft)
            (job.folder / name).parent.mkdir(parents=True, exist_ok=True)
            _move(draft, job.folder / name)
    report = asdict(replace(made.report, warnings=(*made.notes, *made.report.warnings)))
    for person, motion in zip(report["people"], made.motions, strict=True):
        person["motion"] = motion if motion in files else None
    facts = {"scene": str(job.scene), "files": files, "digests": digests, "inputs": _inputs(job), "linked": made.linked}
    write_json(job.report, report | facts, job.marker)


def _listed(job: SeededOrder) -> list[str]:
    with suppress(*_UNREADABLE):
        return [*json.loads(job.report.read_bytes())["files"]]
    return []


def write_json(path: Path, value: dict, marker: Path) -> None:
    """Its draft is named after the batch's marker, so that the next batch sweeps up what a kill leaves."""
    draft = marker.with_name(f"{marker.name}-text")
    draft.write_text(json.dumps(value, indent=2) + "\n", encoding="utf-8")
    _move(draft, path)


def _move(draft: Path, path: Path) -> None:
    with draft.open("rb+") as file:
        os.fsync(file.fileno())  # or a power cut could leave the name without the contents
    draft.replace(path)
