"""Handing a solve to the worker process, which stays warm from one to the next."""

import atexit
import json
import os
import pickle
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from ..core.errors import PopulateError
from ..core.threads import LIBRARY_THREADS
from . import child

IN_PROCESS = "MAMMOS_IN_PROCESS"  # set to 1, scripts solve in their own process, where a debugger or profiler sees it
POLL_SECONDS = 0.02
_PACKAGE = __name__.rsplit(".", 2)[0]
_STARTING = ("Starting the solver", 0.0)
# The solver runs a thread of its own on each core. Its libraries' threads would only fight those.
_ONE_THREAD = dict.fromkeys(LIBRARY_THREADS, "1")
# Its arrays of a few megabytes come and go all the time. These make glibc reuse their pages instead of asking anew.
_REUSE = {"MALLOC_ARENA_MAX": "1", "MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**28)}


@dataclass(frozen=True)
class Stage:
    name: str
    seconds: float
    peak_memory: int | None  # bytes: the most that the worker has ever held, by the stage's end; None except on Linux


_process: subprocess.Popen | None = None
_job: "Job | None" = None
_stages: tuple[Stage, ...] = ()


def start() -> subprocess.Popen:
    """The worker, started if need be. It takes seconds to load torch, so call this as early as a solve is likely."""
    global _process
    if _process is None or _process.poll() is not None:
        stop()
        command = [sys.executable, "-I", child.__file__, _PACKAGE, *map(str, sys.path)]
        variables = _ONE_THREAD | _REUSE | os.environ
        options: Any = {"creationflags": getattr(subprocess, "CREATE_NO_WINDOW", 0), "env": variables}
        try:
            _process = subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, **options)
        except OSError as error:
            cure = "Free some memory, and check that Blender's Python may run"
            raise PopulateError(f"Cannot start the solver with {sys.executable}: {error.strerror}. {cure}.") from error
        atexit.register(stop)
    return _process


def stop() -> None:
    """End the worker, whatever it is doing."""
    global _process
    if _process is not None:
        with _process:
            _process.kill()
        _process = None
        atexit.unregister(stop)


def warm_up() -> None:
    """Start the worker, if `call` is going to use it."""
    if not _in_process():
        start()


def running() -> "Job | None":
    return _job


def last_stages() -> tuple[Stage, ...]:
    """Those of the last job that ended, from its request to its reply."""
    return _stages


def call(function: str, *args: Any) -> Any:
    """Run a `Job`, and wait for it."""
    if _in_process():
        return child.find(_PACKAGE, function)(*args)
    job = Job(function, *args)
    try:
        with suppress(ImportError, OSError):  # the worker reports those
            child.find(_PACKAGE, "worker.warming.ready_to_bake")()
        while (value := job.poll()) is None:
            time.sleep(POLL_SECONDS)
        return value
    finally:
        job.cancel()


class Job:
    """One call in the worker, under way. Poll it until it gives a result or raises, or else cancel it.

    The function is named by its path in the package, so that this process need not import it. It must not give None.
    """

    def __init__(self, function: str, *args: Any) -> None:
        global _job
        if _job is not None:
            raise PopulateError("The solver is busy. Wait for it, or press Esc.")
        self._first, self._process = [*_STARTING, time.time(), None], start()
        try:
            self._scratch = tempfile.TemporaryDirectory(prefix="mammos-", ignore_cleanup_errors=True)
        except OSError as error:
            raise _no_room() from error
        self._folder = Path(self._scratch.name)
        try:
            with (self._folder / child.REQUEST).open("wb") as file:
                pickle.dump((function, args), file, pickle.HIGHEST_PROTOCOL)
        except OSError as error:
            self._scratch.cleanup()
            raise _no_room() from error
        _job = self
        assert self._process.stdin
        with suppress(OSError):  # `poll` reports a worker that has died
            self._process.stdin.write(f"{json.dumps(self._scratch.name)}\n".encode())

    @property
    def progress(self) -> tuple[str, float]:
        """The stage, and the share of the work that is done."""
        return next((stage, share) for stage, share, *_ in reversed(self._records()) if stage)

    def poll(self) -> Any:
        """None while the worker is at it. Never waits."""
        code, reply = self._process.poll(), self._folder / child.REPLY
        answered = reply.exists()
        if code is None and not answered:
            return None
        try:
            if not answered:
                raise _no_room() if code == child.CANNOT_WRITE else _died(code)
            return _unpacked(reply)
        finally:
            self._close()

    def cancel(self) -> None:
        """Does nothing once the job has ended."""
        if _job is self:
            stop()
            self._close()

    def _close(self) -> None:
        global _job, _stages
        _job = None
        _stages = tuple(Stage(this[0], then[2] - this[2], then[3]) for this, then in pairwise(self._records()))
        self._scratch.cleanup()

    def _records(self) -> list[list]:
        """As each stage began: its name, the share that was done, the time, and the peak of memory."""
        try:
            lines = (self._folder / child.PROGRESS).read_text(encoding="utf-8").split("\n")[:-1]
            return [self._first, *map(json.loads, lines)]
        except (OSError, ValueError):
            return [self._first]


def _in_process() -> bool:
    return os.environ.get(IN_PROCESS) == "1"


def _unpacked(reply: Path) -> Any:
    with reply.open("rb") as file:
        kind, value = pickle.load(file)
    if kind == child.DONE:
        return value
    if kind == child.REFUSED:  # made without __init__, whose arguments are not the error's `args`
        cls, args, attributes = value
        error = cls.__new__(cls, *args)
        vars(error).update(attributes)
        raise error
    if kind == child.UNFIT:
        stop()
        python = "{}.{}".format(*sys.version_info)
        raise PopulateError(f"The solver cannot load: {value}. Install the zip for this system and Python {python}.")
    raise RuntimeError(f"The solver failed. This is a fault in MAMMOS for Blender, not in the scene.\n{value}")


def _no_room() -> PopulateError:
    return PopulateError("Cannot write to the folder for temporary files. Free some disk space, and populate again.")


def _died(code: int | None) -> PopulateError:
    cause = "It was killed, or ran out of memory"
    return PopulateError(f"The solver stopped with exit code {code}. {cause}. Free some memory, and populate again.")
