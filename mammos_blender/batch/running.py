"""A batch from end to end: find what is left to do, have it done, and put each result in its place."""

import os
import shutil
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache
from pathlib import Path

from tqdm import tqdm

from ..cast.json_files import read_cast
from ..core.errors import PopulateError
from .folder import held, scene_folders
from .processes import Outcomes
from .results import edited_files, file_digest, is_done, linked_digest, publish, written_files
from .types import Failed, Made, Order, SeededOrder, Summary

Runner = Callable[[Sequence[SeededOrder]], Outcomes]


def find_scenes(paths: Iterable[Path]) -> list[Path]:
    """Each once, by its absolute path. A folder stands for the .blend files in it, and a link keeps its own name."""
    scenes: list[Path] = []
    for path in paths:
        found = sorted(path.glob("[!.]*.[bB][lL][eE][nN][dD]")) if os.path.isdir(path) else [path]  # noqa: PTH112
        if not found:
            raise PopulateError(f"The folder {path} holds no .blend file. Give scenes, or the folder that they lie in.")
        scenes += found
    return list(dict.fromkeys(real(scene.parent) / scene.name for scene in scenes))


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def run_batch(
    scenes: Sequence[Path],
    casts: dict[Path, Path],
    seeds: Sequence[int],
    order: Order,
    out: Path,
    runner: Runner,
    timeout: float | None = None,
) -> Summary:
    """`casts` has the cast file of those scenes that have their own. A PopulateError means that nothing was begun."""
    summary = Summary()
    with held(out) as marker:
        digests, orders = {}, {}
        for scene in scenes:
            try:
                orders[scene] = replace(order, cast=read_cast(casts[scene])) if scene in casts else order
                digests[scene] = _scene_digest(scene)
            except PopulateError as error:
                summary.failures[scene, str(error)] = list(seeds)
        folders = scene_folders(digests, marker)
        jobs = (
            SeededOrder(scene, digest, seed, orders[scene], folders[scene], marker, timeout)
            for scene, digest in digests.items()
            for seed in seeds
        )
        if left := _left_to_do(jobs, summary):
            _work(left, runner, summary)
    return summary


def _scene_digest(scene: Path) -> str:
    try:
        if scene.is_file():
            return file_digest(scene)
        reason = "there is no such file"
    except OSError as error:
        reason = str(error.strerror)
    raise PopulateError(f"Cannot read the scene: {reason}. Check the path.")


def _left_to_do(jobs: Iterable[SeededOrder], summary: Summary) -> list[SeededOrder]:
    left, digest_of = [], cache(linked_digest)
    for job in jobs:
        files = written_files(job, digest_of)
        for path in edited_files(job, files):
            summary.notes.append(f"{path} has changed since it was written, and is kept. Delete it to renew it.")
        if is_done(job, files):
            summary.skipped += 1
        else:
            left.append(job)
    return left


def _work(jobs: Sequence[SeededOrder], runner: Runner, summary: Summary) -> None:
    settled = summary.skipped + summary.failed
    with tqdm(total=settled + len(jobs), initial=settled, unit="result") as bar, closing(runner(jobs)) as outcomes:
        for job, outcome in outcomes:
            if failure := _placed(job, outcome, summary) if isinstance(outcome, Made) else outcome:
                if (job.scene, failure.reason) not in summary.failures:  # said at once, since a batch may take hours
                    bar.write(f"{job.scene}, seed {job.seed} failed: {failure.reason.splitlines()[0]}", sys.stderr)
                summary.failures.setdefault((job.scene, failure.reason), []).append(job.seed)
            elif isinstance(outcome, Made):
                summary.made += 1
                summary.warned += bool(outcome.report.warnings)
            bar.set_postfix({"failed": summary.failed} if summary.failed else {}, refresh=False)
            bar.update()


def _placed(job: SeededOrder, made: Made, summary: Summary) -> Failed | None:
    try:
        summary.notes += made.notes
        publish(job, made, summary.notes.append)
    except OSError as error:
        return Failed(f"Cannot write to {job.folder}: {error.strerror}. Close its files, and check its free space.")
    finally:
        shutil.rmtree(made.folder, ignore_errors=True)
    return None
