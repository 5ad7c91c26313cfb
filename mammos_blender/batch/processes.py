"""Running each job in another process, so that a crash of Blender fails that job alone.

A process stays for the next job, with its libraries loaded and its last scene surveyed.
"""

import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path

from ..core.threads import LIBRARY_THREADS, THREADS, cores
from ..worker.jobs import IN_PROCESS
from .types import Failed, Made, Outcome, SeededOrder

POLL_SECONDS = 0.05
IDLE_SECONDS = 5.0  # after which a process without a job is ended
MEMORY_EACH = 3e9  # bytes that a process is expected to need
REPLY, LOG = "reply", "log"  # file names
LAST_WORDS = 300  # characters of a dead process's output that are shown
_THREAD_LIMITS = (THREADS, *LIBRARY_THREADS)
_PACKAGE_HOME = str(Path(__file__).absolute().parents[2])
_CALLED_OFF = Failed("The batch was stopped, or its folder was removed.", unforeseen=True)

Outcomes = Generator[tuple[SeededOrder, Outcome], None, None]


class _Process:
    def __init__(self, threads: int) -> None:
        self.scene: Path | None = None  # the last that it read
        self._scratch = Path(tempfile.mkdtemp(prefix="mammos-"))
        settings = dict.fromkeys(_THREAD_LIMITS, str(threads)) | {IN_PROCESS: "1", "TMPDIR": str(self._scratch)}
        settings["PYTHONPATH"] = os.pathsep.join(filter(None, (_PACKAGE_HOME, os.environ.get("PYTHONPATH"))))
        command = [sys.executable, "-P", "-m", f"{__package__}.child", str(self._scratch)]
        with (self._scratch / LOG).open("ab") as log:
            self._popen = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=log, stderr=log, env=os.environ | settings
            )

    @property
    def alive(self) -> bool:
        return self._popen.poll() is None

    def run(self, job: SeededOrder, drafts: Path, wanted: Callable[[], bool]) -> Outcome:
        self.scene, reply, start = job.scene, self._scratch / REPLY, time.monotonic()
        os.truncate(self._scratch / LOG, 0)
        assert self._popen.stdin
        with suppress(OSError):  # its death is noticed below
            pickle.dump((job, drafts), self._popen.stdin)
            self._popen.stdin.flush()
        while self.alive and not reply.exists():
            if not wanted():
                return _CALLED_OFF
            if job.timeout and time.monotonic() - start > job.timeout:
                return Failed(f"It took more than {job.timeout:g} seconds. Raise --timeout.", unforeseen=True)
            time.sleep(POLL_SECONDS)
        if not reply.exists():
            return Failed(self._obituary(), unforeseen=True)
        outcome = pickle.loads(reply.read_bytes())
        reply.unlink()
        return outcome

    def _obituary(self) -> str:
        code = self._popen.returncode
        words = " ".join((self._scratch / LOG).read_text(errors="replace").split())[-LAST_WORDS:]
        how = signal.strsignal(-code) if code < 0 else f"exit code {code}"
        cure = "Run the batch again, with fewer --jobs if memory is short"
        return f"Blender crashed or was killed ({how}). {cure}." + (f" Its last output: {words}" if words else "")

    def end(self) -> None:
        with suppress(OSError), self._popen:
            self._popen.kill()
        shutil.rmtree(self._scratch, ignore_errors=True)


class Processes:
    """Starts as many as there are threads that call `run` at once."""

    def __init__(self, threads_each: int) -> None:
        self._threads = threads_each
        self._idle: dict[_Process, threading.Timer] = {}
        self._lock = threading.Lock()

    def run(self, job: SeededOrder, wanted: Callable[[], bool] = lambda: True) -> Outcome:
        """The drafts' folder lies as deep as the scene's, so that relative paths in a .blend hold after the move."""
        drafts, process = job.marker.with_name(f"{job.marker.name}-{uuid.uuid4().hex[:8]}"), None
        try:
            process = self._take(job.scene)
            drafts.mkdir()
            outcome = process.run(job, drafts, lambda: job.marker.exists() and wanted())
        except OSError as error:
            outcome = Failed(f"Cannot start the work: {error}. Free some memory or disk space.", unforeseen=True)
        if process:
            process.end() if isinstance(outcome, Failed) and outcome.unforeseen else self._rest(process)
        if not isinstance(outcome, Made):
            shutil.rmtree(drafts, ignore_errors=True)
        return outcome

    def _take(self, scene: Path) -> _Process:
        with self._lock:
            if living := [process for process in self._idle if process.alive]:
                process = max(living, key=lambda each: each.scene == scene)
                self._idle.pop(process).cancel()
                return process
        return _Process(self._threads)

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
    if not hasattr(os, "sysconf"):
        return cores()
    return max(min(cores(), int(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / MEMORY_EACH)), 1)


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
