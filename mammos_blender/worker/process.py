"""A child process that makes one call at a time, and stays warm from one to the next. `child.py` is its other end."""

import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..core.errors import PopulateError
from . import child

PACKAGE = __name__.rsplit(".", 2)[0]
POLL_SECONDS = 0.02
STARTING = ("Starting the solver", 0.0)  # the first stage of every call
LAST_WORDS = 300  # characters of a dead process's output that are shown
# The solver runs a thread of its own on each core, so its libraries need not start any.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")
# Its arrays of a few megabytes come and go all the time. These make glibc reuse their pages instead of asking anew.
_REUSE = {"MALLOC_ARENA_MAX": "1", "MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**28)}
_NO_ROOM = "Cannot write to the folder for temporary files. Free some disk space, and try again."


class Worker:
    """After anything but a result or a refusal it is ended, since it cannot be trusted with another call."""

    obituary = "The solver crashed or was killed ({}). Free some memory, and populate again."

    def __init__(self, variables: Mapping[str, str] | None = None, quiet: bool = False) -> None:
        try:
            self._log = tempfile.TemporaryFile(buffering=0) if quiet else None  # noqa: SIM115
            self._folder = Path(tempfile.mkdtemp(prefix="mammos-"))
        except OSError as error:
            raise PopulateError(_NO_ROOM) from error
        scratch = dict.fromkeys(("TMPDIR", "TEMP"), str(self._folder))  # so that a kill leaves nothing of its own
        paths = [path for path in sys.path if not Path(path, "bpy_extras").is_dir()]  # which would hide the bpy module
        try:
            self.process = subprocess.Popen(
                [sys.executable, "-I", child.__file__, self._folder, PACKAGE, *paths],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=self._log,
                stderr=self._log,
                env={**_REUSE, **os.environ, **_ONE_THREAD, **scratch, **(variables or {})},
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            self._folder.rmdir()
            cure = "Free some memory, and check that Blender's Python may run"
            raise PopulateError(f"Cannot start the solver with {sys.executable}: {error.strerror}. {cure}.") from error

    @property
    def usable(self) -> bool:
        """A system may sweep its temporary files while Blender stays open for days."""
        return self.process.poll() is None and self._folder.is_dir()

    def send(self, function: str, *args: Any, drafts: Sequence[Path] = ()) -> None:
        """The function is named by its path in the package, so that this process need not import it.

        It must not give None. If this process dies, the other removes the folders of `drafts`.
        """
        try:
            (self._folder / child.PROGRESS).write_text(child.record(*STARTING), encoding="utf-8")
            with (self._folder / child.REQUEST).open("wb") as file:
                pickle.dump((function, args), file, pickle.HIGHEST_PROTOCOL)
        except OSError as error:
            self.end()
            raise PopulateError(_NO_ROOM) from error
        assert self.process.stdin
        with suppress(OSError):  # `poll` reports a worker that has died
            self.process.stdin.write(f"{json.dumps([*map(str, drafts)])}\n".encode())

    def records(self) -> list[list]:
        """As each stage of the last call began: its name, the share that was done, the time, and the peak of memory."""
        try:
            lines = (self._folder / child.PROGRESS).read_text(encoding="utf-8").split("\n")[:-1]
            return [*map(json.loads, lines)]
        except (OSError, ValueError):
            return []

    def poll(self) -> Any:
        """The result, or None while the worker is at it. Never waits."""
        code = self.process.poll()
        try:
            kind, value = child.take(self._folder / child.REPLY)
        except (FileNotFoundError, PermissionError):  # Windows keeps a file shut while it is being renamed
            if code is None:
                return None
            kind, value = child.UNFIT, _NO_ROOM if code == child.CANNOT_WRITE else self._cause_of_death(code)
        if kind == child.DONE:
            return value
        if kind == child.REFUSED:  # made without __init__, whose arguments are not the error's `args`
            cls, args, attributes = value
            error = cls.__new__(cls, *args)
            vars(error).update(attributes)
            raise error
        self.end()
        if kind == child.UNFIT:
            raise PopulateError(value)
        raise RuntimeError(f"The solver failed. This is a fault in MAMMOS for Blender, not in the scene.\n{value}")

    def end(self) -> None:
        """Whatever it is doing."""
        with self.process:
            self.process.kill()
        if self._log:
            self._log.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _cause_of_death(self, code: int) -> str:
        words = ""
        if self._log:
            self._log.seek(0)
            words = " ".join(self._log.read().decode(errors="replace").split())[-LAST_WORDS:]
        how = signal.strsignal(-code) if code < 0 else f"exit code {code}"
        return self.obituary.format(how) + (words and f" Its last output: {words}")
