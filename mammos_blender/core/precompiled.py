"""Loops that a zip carries ready compiled, for the system that it was built on.

Numba's own cache cannot travel: it is tied to the files' dates, to the processor and to the package's name.
"""

import io
import pickle
import platform
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core import compiler, compiler_lock, environment, serialize

FOLDER = Path(__file__).with_name("precompiled_loops")
_PACKAGE = __name__.rsplit(".", 2)[0]
_BUILT_AS = "mammos_blender"


def path_of(function: Callable, folder: Path = FOLDER) -> Path:
    fit = f"{sys.platform}-{platform.machine()}-{sys.implementation.cache_tag}-numba{numba.__version__}"
    return folder / fit / f"{function.__module__.removeprefix(_PACKAGE).lstrip('.')}.{function.__name__}"


def write(loop: Any, folder: Path) -> None:
    """It has to have been compiled in this process."""
    (result,), path = loop.overloads.values(), path_of(loop.py_func, folder)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(serialize.dumps(result._reduce()))


def read(loop: Any, path: Path) -> None:
    with compiler_lock.global_compiler_lock:
        loop.targetctx.refresh()
        parts = _Renaming(io.BytesIO(path.read_bytes())).load()
        loop.add_overload(compiler.CompileResult._rebuild(loop.targetctx, *parts))


class _Renaming(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        if found is not environment._rebuild_env:
            return found
        return lambda owner, *rest: found(owner.replace(_BUILT_AS, _PACKAGE, 1), *rest)
