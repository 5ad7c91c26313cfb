"""Having the compiled loops ready before they are asked for."""

import os
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Thread

import numpy as np
from numba.core import event

from ..body.rigs import thinning  # noqa: F401  the bake's loops, so that Blender finds them compiled
from ..body.splines import spline_at
from ..core.compiled import load_kernels
from ..core.errors import PopulateError
from ..core.threads import cores
from . import handover  # noqa: F401  and all that a reply holds
from .process import Worker

_GLANCE = 0.05  # seconds
_START = "MAMMOS_COMPILE_FROM"  # set for a worker that only helps to compile: the share of the loops that it skips
_MOST_COMPILING = 4  # processes


class Loading(event.Listener):
    """Loads them on a thread, so that the worker can take a request meanwhile, and say why it has to wait."""

    def __init__(self) -> None:
        self._helpers: list[Worker] = []
        self._compiling, self._thread = Event(), Thread(target=self._load, daemon=True)
        self._thread.start()

    def wait(self, when_compiling: Callable[[], None]) -> None:
        while self._thread.is_alive() and not self._compiling.is_set():
            self._thread.join(_GLANCE)
        if self._thread.is_alive():
            when_compiling()
            self._thread.join()

    def on_start(self, _: event.Event) -> None:
        if not (self._compiling.is_set() or _START in os.environ):
            count = min(cores(), _MOST_COMPILING)
            with suppress(PopulateError):
                self._helpers.extend(Worker({_START: str(number / count)}, quiet=True) for number in range(1, count))
        self._compiling.set()

    def on_end(self, _: event.Event) -> None:
        pass

    def _load(self) -> None:
        with event.install_listener("numba:compile", self):  # which a loop that is read from disk does not set off
            load_kernels(float(os.environ.get(_START, 0)))
        for helper in self._helpers:
            helper.end()


def ready_to_bake() -> None:
    """For Blender's side. Importing this module and starting Numba take a second, which is best spent waiting."""
    spline_at(np.zeros((2, 1)), np.zeros(1))
