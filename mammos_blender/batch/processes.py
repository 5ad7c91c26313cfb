"""Running each job in another process, so that a crash of Blender fails that job alone.

A process stays for the next job, with its libraries loaded and its last scene surveyed.
"""

import shutil
import threading
import time
import uuid
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from ..core.errors import PopulateError
from ..core.threads import THREADS, cores
from ..worker.jobs import IN_PROCESS
from ..worker.process import POLL_SECONDS, Worker
from .memory import memory_limit
from .types import Failed, Made, Outcome, SeededOrder

IDLE_SECONDS = 5.0  # after which a process without a job is ended
MEMORY_EACH = 3e9  # bytes that a process is expected to need

Outcomes = Generator[tuple[SeededOrder, Outcome], None, None]


class _Process(Worker):
    obituary = "Blender crashed or was killed ({}). Run the batch again, with fewer --jobs if memory is short."
    scene: Path | None = None  # the last that it read

    def make(self, job: SeededOrder, drafts: Path, wanted: Callable[[], bool]) -> Made:
        self.scene, start = job.scene, time.monotonic()
        self.send("batch.making.make", job, drafts, drafts=[drafts])
        while (made := self.poll()) is None:
            if not (job.marker.exists() and wanted()):
                self.end()
                raise PopulateError("The batch was stopped, or its folder was removed.")
            if job.timeout and time.monotonic() - start > job.timeout:
                self.end()
                raise PopulateError(f"It took more than {job.timeout:g} seconds. Raise --timeout.")
            time.sleep(POLL_SECONDS)
        return made


class Processes:
    """Starts as many as there are threads that call `run` at once."""

    def __init__(self, threads_each: int) -> None:
        self._variables = {THREADS: str(threads_each), IN_PROCESS: "1"}
        self._idle: dict[_Process, threading.Timer] = {}
        self._lock = threading.Lock()

    def run(self, job: SeededOrder, wanted: Callable[[], bool]) -> Outcome:
        """The drafts' folder lies as deep as the scene's, so that relative paths in a .blend hold after the move."""
        drafts, process = job.marker.with_name(f"{job.marker.name}-{uuid.uuid4().hex[:8]}"), None
        try:
            process = self._take(job.scene)
            return process.make(job, drafts, wanted)
        except (PopulateError, RuntimeError) as error:
            shutil.rmtree(drafts, ignore_errors=True)
            return Failed(str(error).strip())
        finally:
            if process and process.usable:
                self._rest(process)

    def _take(self, scene: Path) -> _Process:
        with self._lock:
            if usable := [process for process in self._idle if process.usable]:
                process = max(usable, key=lambda each: each.scene == scene)
                self._idle.pop(process).cancel()
                return process
        return _Process(self._variables, quiet=True)

    def _rest(self, process: _Process) -> None:
        with self._lock:
            timer = self._idle[process] = threading.Timer(IDLE_SECONDS, self._retire, [process])
            timer.daemon = True
            timer.start()

    def _retire(self, process: _Process) -> None:
        with self._lock:
            if timer := self._idle.pop(process, None):
                timer.cancel()
                process.end()

    def close(self) -> None:
        for process in list(self._idle):
            self._retire(process)


def usual_count() -> int:
    """One process for each core, as far as the memory goes."""
    return max(min(cores(), int(memory_limit() / MEMORY_EACH)), 1)


def run_here(count: int, jobs: Sequence[SeededOrder]) -> Outcomes:
    """Closing this ends every process."""
    count = min(count, len(jobs))
    processes, pool, over = Processes(max(cores() // count, 1)), ThreadPoolExecutor(count), threading.Event()
    try:
        futures = {pool.submit(processes.run, job, lambda: not over.is_set()): job for job in jobs}
        for future in as_completed(futures):
            yield futures.pop(future), future.result()
    finally:
        over.set()
        pool.shutdown(cancel_futures=True)
        processes.close()
