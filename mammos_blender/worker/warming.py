"""Having the compiled loops ready before they are asked for."""

from collections.abc import Callable
from threading import Event, Thread

import numpy as np
from numba.core import event

from ..body.rigs import thinning  # noqa: F401  the bake's loops, so that Blender finds them compiled
from ..body.splines import spline_at
from ..core.compiled import load_kernels
from . import handover  # noqa: F401  and all that a reply holds

_GLANCE = 0.05  # seconds


class Loading(event.Listener):
    """Loads them on a thread, so that the worker can take a request meanwhile, and say why it has to wait."""

    def __init__(self) -> None:
        self._compiling, self._thread = Event(), Thread(target=self._load, daemon=True)
        self._thread.start()

    def wait(self, when_compiling: Callable[[], None]) -> None:
        while self._thread.is_alive() and not self._compiling.is_set():
            self._thread.join(_GLANCE)
        if self._thread.is_alive():
            when_compiling()
            self._thread.join()

    def on_start(self, _: event.Event) -> None:
        self._compiling.set()

    def on_end(self, _: event.Event) -> None:
        pass

    def _load(self) -> None:
        with event.install_listener("numba:compile", self):  # which a loop that is read from disk does not set off
            load_kernels()


def ready_to_bake() -> None:
    """For Blender's side. Importing this module and starting Numba take a second, which is best spent waiting."""
    spline_at(np.zeros((2, 1)), np.zeros(1))
