"""Long work that can be done a little at a time."""

from collections.abc import Generator
from contextlib import closing
from typing import TypeVar

Result = TypeVar("Result")
Work = Generator[float, None, Result]  # it yields the share that is done wherever it may pause; closing it gives it up


def finished(work: Work[Result]) -> Result:
    while True:
        try:
            next(work)
        except StopIteration as end:
            return end.value


def as_share(work: Work[Result], first: float, last: float) -> Work[Result]:
    """For work that is the stretch between those shares of a larger one."""
    with closing(work):
        while True:
            try:
                share = next(work)
            except StopIteration as end:
                return end.value
            yield first + share * (last - first)
