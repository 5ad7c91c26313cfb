"""Handing a solve to the worker process, which stays warm from one to the next."""

import atexit
import os
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from ..core.errors import PopulateError
from .child import find
from .process import PACKAGE, POLL_SECONDS, STARTING, Worker

IN_PROCESS = "MAMMOS_IN_PROCESS"  # set to 1, scripts solve in their own process, where a debugger or profiler sees it


@dataclass(frozen=True)
class Stage:
    name: str
    seconds: float
    peak_memory: int | None  # bytes: the most that the worker has ever held, by the stage's end; None except on Linux


_worker: Worker | None = None
_job: "Job | None" = None


def start() -> Worker:
    """The worker, started if need be. It takes seconds to load torch, so call this as early as a solve is likely."""
    global _worker
    if _worker is None or not _worker.usable:
        stop()
        _worker = Worker()
        atexit.register(stop)
    return _worker


def stop() -> None:
    """End the worker, whatever it is doing."""
    global _worker
    if _worker is not None:
        _worker.end()
        _worker = None
        atexit.unregister(stop)


def warm_up() -> None:
    """Start the worker, if `call` is going to use it."""
    if not _in_process():
        start()


def running() -> "Job | None":
    return _job


def last_stages() -> tuple[Stage, ...]:
    """Those of the last job of this worker, from its request to its reply."""
    records = _worker.records() if _worker else []
    return tuple(Stage(this[0], then[2] - this[2], then[3]) for this, then in pairwise(records))


def call(function: str, *args: Any) -> Any:
    """Run a `Job`, and wait for it."""
    if _in_process():
        return find(PACKAGE, function)(*args)
    job = Job(function, *args)
    try:
        with suppress(ImportError, OSError):  # the worker reports those
            find(PACKAGE, "worker.warming.ready_to_bake")()
        while (value := job.poll()) is None:
            time.sleep(POLL_SECONDS)
        return value
    finally:
        job.cancel()


class Job:
    """One call in the worker, under way. Poll it until it gives a result or raises, or else cancel it."""

    def __init__(self, function: str, *args: Any) -> None:
        global _job
        if _job is not None:
            raise PopulateError("The solver is busy. Wait for it, or press Esc.")
        self._worker = start()
        self._worker.send(function, *args)
        _job = self

    @property
    def progress(self) -> tuple[str, float]:
        """The stage, and the share of the work that is done."""
        return next(((stage, share) for stage, share, *_ in reversed(self._worker.records()) if stage), STARTING)

    def poll(self) -> Any:
        """None while the worker is at it. Never waits."""
        global _job
        try:
            value = self._worker.poll()
        except Exception:
            _job = None
            raise
        if value is not None:
            _job = None
        return value

    def cancel(self) -> None:
        """Does nothing once the job has ended."""
        global _job
        if _job is self:
            _job = None
            stop()


def _in_process() -> bool:
    return os.environ.get(IN_PROCESS) == "1"
