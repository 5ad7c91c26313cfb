"""Running jobs on a Dask cluster whose workers see the same files as this machine.

A worker's thread hands its job to a process, as a local batch does: Blender wants a main thread, and may crash.
"""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm

from ..core.errors import PopulateError
from ..core.threads import cores
from .processes import Outcomes, Processes
from .results import own_version
from .types import Failed, Outcome, SeededOrder

if TYPE_CHECKING:
    from distributed import Client

CONNECT_SECONDS = 10


@contextmanager
def connected(address: str) -> Iterator["Client"]:
    cure = "Give the address that the scheduler printed, as tcp://HOST:PORT"
    if not address.strip():
        raise PopulateError(f"The Dask address is empty. {cure}.")
    try:
        from distributed import Client
    except ImportError as error:
        raise PopulateError("--dask needs Dask. In the project's folder, run: pip install '.[dask]'") from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except Exception as error:  # its kinds vary with the address and the protocol
        raise PopulateError(f"No Dask scheduler answers at {address}: {error}. {cure}.") from error
    with client:
        yield client


def run_there(client: "Client", jobs: Sequence[SeededOrder]) -> Outcomes:
    """Closing this, or losing the client, calls off the jobs that are under way."""
    from distributed import as_completed

    _check_workers(client, jobs)
    keys = [f"populate-{job.marker.name.rpartition('-')[2]}-{number}" for number, job in enumerate(jobs)]
    waiting = dict(zip(client.map(_run, jobs, key=keys, version=own_version()), jobs, strict=True))
    try:
        for future in as_completed(waiting, loop=client.loop):
            try:
                outcome = future.result()
            except Exception as error:
                outcome = Failed(f"The cluster lost the job ({type(error).__name__}). Run the batch again.")
            yield waiting.pop(future), outcome
    finally:
        with suppress(Exception):  # the scheduler may be gone
            client.cancel(list(waiting))


def _check_workers(client: "Client", jobs: Sequence[SeededOrder]) -> None:
    paths = [jobs[0].marker, *dict.fromkeys(job.scene for job in jobs)]
    try:
        faults = client.run(_fault, paths, own_version())
    except Exception as error:
        cure = "Install the same MAMMOS for Blender on the scheduler and on every worker"
        raise PopulateError(f"The cluster cannot run the batch: {error}. {cure}.") from error
    if not faults:
        tqdm.write("The cluster has no workers yet. Waiting for one.", sys.stderr)
    for worker, fault in faults.items():
        if fault:
            raise PopulateError(f"{worker}: {fault}")


def _fault(paths: Sequence[Path], version: str) -> str | None:
    """Why this worker cannot do the work. The first path is the batch's marker."""
    if own_version() != version:
        return f"The worker has MAMMOS for Blender {own_version()}, not {version}. Install the same everywhere."
    for path in paths:
        if not os.access(path, os.R_OK):
            unseen = f"the output folder {path.parent}" if path == paths[0] else path
            return f"The worker cannot see {unseen}. Use a file system that all workers share, under the same paths."
    return None


@cache
def _processes() -> Processes:
    """To Dask a thread is a core."""
    return Processes(cores(default=1))


def _run(job: SeededOrder, version: str) -> Outcome:
    from distributed import get_worker

    if fault := _fault([job.marker, job.scene], version):  # it may have joined since the check
        return Failed(fault)
    try:
        processes = _processes()
    except PopulateError as error:
        return Failed(f"On a Dask worker, {error}")
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    return processes.run(job, lambda: task.state != "cancelled")
