"""Using every core. NumPy, SciPy, torch and the compiled loops let go of the GIL, so threads will do."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from .errors import PopulateError

Result = TypeVar("Result")

THREADS = "MAMMOS_THREADS"  # the variable that limits them, where several solvers share a machine
_NAME = "mammos"


def cores(default: int | None = None) -> int:
    if limit := os.environ.get(THREADS, "").strip():
        if not limit.isdecimal() or int(limit) < 1:
            raise PopulateError(f'{THREADS} is "{limit}". Set it to a whole number from 1 up, or unset it.')
        return int(limit)
    return default or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


def side_by_side(function: Callable[..., Result], *arguments: Iterable) -> list[Result]:
    """Like `map`. Called from one of its own threads, it starts no more."""
    calls = list(zip(*arguments, strict=True))
    if min(cores(), len(calls)) < 2 or threading.current_thread().name.startswith(_NAME):
        return [function(*call) for call in calls]
    with ThreadPoolExecutor(cores(), _NAME) as pool:
        return list(pool.map(lambda call: function(*call), calls))
