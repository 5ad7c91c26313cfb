"""Using every core for work that is mostly Python, where threads would only queue for the GIL.

On Linux, forked copies of this process share the calls with it. They see all that it has, so only results travel.
"""

import gc
import os
import pickle
import signal
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from typing import IO, Any, TypeVar

import numpy as np

from .threads import DEVICE, cores, is_alone, one_at_a_time, side_by_side

Result = TypeVar("Result")

FEWEST = 2  # calls that are worth a lane
ROUND = 30  # calls for each core, between two forks
MOST = 6  # lanes, since each comes to hold a copy of what it touches
_PACKAGE = __name__.rsplit(".", 2)[0]
_frozen: dict[int, Any] = {}


def in_lanes(function: Callable[..., Result], *arguments: Iterable) -> list[Result]:
    """Like `map`, for a function that changes nothing but caches."""
    calls = list(zip(*arguments, strict=True))
    return [*each_in_lanes(lambda number: function(*calls[number]), len(calls))]


def each_in_lanes(function: Callable[[int], Result], count: int) -> Iterator[Result]:
    """For each number below `count`, some at a time, so that what their results replace can be freed meanwhile."""
    for numbers in np.array_split(np.arange(count), count // (ROUND * cores()) + 1):
        lanes = min(cores(), MOST, len(numbers) // FEWEST)
        barred = is_alone() or os.environ.get(DEVICE) or (gc.get_freeze_count() and not _frozen)
        forks = sys.platform == "linux" and lanes > 1 and not barred
        yield from _forked(function, numbers.tolist(), lanes) if forks else side_by_side(function, numbers.tolist())


def _forked(function: Callable[[int], Result], numbers: list[int], lanes: int) -> list[Result]:
    with ExitStack() as stack, one_at_a_time():
        ours, queue = _our_objects(), _queue(numbers, stack)
        others = [_fork(function, queue, ours, stack) for _ in range(lanes - 1)]
        results = {number: function(number) for number in _drawn(queue)}
        results.update(each for other in others for each in other)
        # Where a lane has failed, this one either raises the same error or does without it.
        return [results[number] if number in results else function(number) for number in numbers]


def _our_objects() -> dict[int, Any]:
    everything = gc.get_objects()
    kinds = {kind for kind in {*map(type, everything)} if str(kind.__module__).startswith(_PACKAGE)}
    return _frozen | {id(each): each for each in everything if type(each) in kinds}


def freeze() -> None:
    """As `gc.freeze`, after which `gc` lists those objects no more."""
    _frozen.update(_our_objects())
    gc.freeze()


def _queue(numbers: list[int], stack: ExitStack) -> int:
    reader, writer = os.pipe()
    stack.callback(os.close, reader)
    with os.fdopen(writer, "wb") as pipe:
        pipe.write(b"".join(number.to_bytes(2) for number in numbers))
    return reader


def _drawn(queue: int) -> Iterator[int]:
    return map(int.from_bytes, iter(lambda: os.read(queue, 2), b""))


def _fork(function: Callable[[int], Any], queue: int, ours: dict[int, Any], stack: ExitStack) -> Iterator[tuple]:
    """Gives the lane's numbers and results, once it has ended."""
    try:
        file, parent = stack.enter_context(tempfile.TemporaryFile()), os.getpid()  # noqa: SIM115
        child = os.fork()
    except OSError:
        return iter(())
    if not child:
        try:
            gc.disable()  # whose search would copy every page
            for number in (number for number in _drawn(queue) if os.getppid() == parent):
                _Sending(file, ours).dump((number, function(number)))
            file.flush()
        finally:
            os._exit(0)
    stack.callback(_end, child)
    return _received(child, file, ours)


def _end(child: int) -> None:
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)


def _received(child: int, file: IO[bytes], ours: dict[int, Any]) -> Iterator[tuple]:
    os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
    file.seek(0)
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield _Receiving(file, ours).load()


class _Sending(pickle.Pickler):
    """An object that both sides had before the fork is only named, so it stays the same object."""

    def __init__(self, file: IO[bytes], ours: dict[int, Any]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._ours = ours

    def persistent_id(self, obj: Any) -> int | None:
        return id(obj) if id(obj) in self._ours else None


class _Receiving(pickle.Unpickler):
    def __init__(self, file: IO[bytes], ours: dict[int, Any]) -> None:
        super().__init__(file)
        self._ours = ours

    def persistent_load(self, pid: int) -> Any:
        return self._ours[pid]
