"""Using every core. NumPy, SciPy, torch and the compiled loops let go of the GIL, so threads will do."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import TypeVar

from .errors import PopulateError

Result = TypeVar("Result")

THREADS = "MAMMOS_THREADS"  # the variable that limits them, where several solvers share a machine
DEVICE = "MAMMOS_DEVICE"  # and that which names a GPU, which a forked process could not use
_NAME = "mammos"
_here = threading.local()


def cores(default: int | None = None) -> int:
    if limit := os.environ.get(THREADS, "").strip():
        if not limit.isdecimal() or int(limit) < 1:
            raise PopulateError(f'{THREADS} is "{limit}". Set it to a whole number from 1 up, or unset it.')
        return int(limit)
    return default or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


@contextmanager
def repeatable() -> Iterator[None]:
    """A block or a function whose last bits do not depend on the machine's cores or on the environment.

    BLAS and torch add up in another order for each number of threads, so here they keep to one.
    """
    if getattr(_here, "limited", False):
        yield
        return
    import scipy.linalg  # noqa: F401  which has a BLAS of its own, and only one that is loaded can be limited
    from threadpoolctl import threadpool_limits

    with ExitStack() as stack:
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_num_threads, torch.get_num_threads())
        stack.enter_context(threadpool_limits(1, "blas"))
        stack.callback(setattr, _here, "limited", False)
        _limit_this_thread()
        yield


def _limit_this_thread() -> None:
    """torch's OpenMP and MKL have a limit for each thread. Blender's own process has no torch, and is spared it."""
    _here.limited = True
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)


def is_alone() -> bool:
    """Whether this thread is one of several that have a core each already."""
    return getattr(_here, "alone", False)


@contextmanager
def one_at_a_time() -> Iterator[None]:
    with repeatable():
        _here.alone = True
        try:
            yield
        finally:
            _here.alone = False


def _begin_alone() -> None:
    _limit_this_thread()
    _here.alone = True


@repeatable()
def side_by_side(function: Callable[..., Result], *arguments: Iterable) -> list[Result]:
    """Like `map`. Called from one of its own threads, it starts no more."""
    calls = list(zip(*arguments, strict=True))
    if min(cores(), len(calls)) < 2 or is_alone():
        return [function(*call) for call in calls]
    with ThreadPoolExecutor(cores(), _NAME, _begin_alone) as pool:
        return list(pool.map(lambda call: function(*call), calls))
