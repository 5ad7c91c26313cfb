"""Inner loops, compiled by Numba once and then kept on disk.

Numba renews a stored loop only when the loop's own file changes. So a loop takes other modules' constants as
arguments, and `make setup` renews them all after a change to a shared `inline` function.
"""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from inspect import getfile, signature
from pathlib import Path
from typing import Annotated, Any, ParamSpec, TypeVar, cast, get_args

import numba
import numpy as np

from . import precompiled
from .numeric import Bools, Floats, Ints

# What a `kernel` takes: arrays by their type and their number of axes.
Floats1 = Annotated[Floats, np.float64, 1]
Floats2 = Annotated[Floats, np.float64, 2]
Floats3 = Annotated[Floats, np.float64, 3]
Floats4 = Annotated[Floats, np.float64, 4]
Singles2 = Annotated[Floats, np.float32, 2]
Singles3 = Annotated[Floats, np.float32, 3]
Ints1 = Annotated[Ints, np.int64, 1]
Ints2 = Annotated[Ints, np.int64, 2]
Bools1 = Annotated[Bools, np.bool_, 1]
Bools2 = Annotated[Bools, np.bool_, 2]

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_SCALARS = {float: numba.float64, int: numba.int64, bool: numba.boolean}
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_loaders: list[Callable[[], Any]] = []
_signatures: list[tuple[Callable, tuple]] = []


def inline(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """A part of a loop, to be called from kernels only."""
    options: dict[str, Any] = _OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}
    return numba.njit(function, **options)


def kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """A loop that lets go of the GIL. It only reads its arguments, which are converted to fit their annotations."""
    hints = [parameter.annotation for parameter in signature(function).parameters.values()]
    layouts = [get_args(hint)[1:] for hint in hints]
    types = tuple(
        numba.types.Array(numba.from_dtype(layout[0]), layout[1], "C", readonly=True) if layout else _SCALARS[hint]
        for hint, layout in zip(hints, layouts, strict=True)
    )

    @cache
    def loaded() -> Callable[..., Result]:
        if not (path := precompiled.path_of(function)).exists():
            return _compiled(function, types)
        precompiled.read(loop := numba.njit(function, **_OPTIONS), path)
        loop.disable_compile()  # type: ignore[attr-defined]
        return loop

    @wraps(function)
    def call(*arguments: Any) -> Any:
        given = zip(arguments, layouts, strict=True)
        return loaded()(*[_fitted(each, layout[0]) if layout else each for each, layout in given])

    _loaders.append(loaded)
    _signatures.append((function, types))
    return cast(Callable[Arguments, Result], call)


def _compiled(function: Callable[..., Result], types: Any) -> Callable[..., Result]:
    """Numba trusts its files, and damaged machine code may crash. So they count only while they match our checksum."""
    loop: Any = numba.njit(function, cache=True, **_OPTIONS)
    seal = Path(loop.stats.cache_path, f"{Path(getfile(function)).stem}.{function.__qualname__}.sha256")

    def stored() -> list[Path]:
        return sorted(seal.parent.glob(f"{seal.stem}-*.nb[ci]"))

    def checksum() -> bytes:
        return hashlib.sha256(b"".join(map(Path.read_bytes, stored()))).digest()

    try:
        if not seal.exists() or seal.read_bytes() != checksum():
            for path in stored():
                path.unlink(missing_ok=True)
        loop.compile(types)
    except OSError:  # a full disk, or another process at the same files
        return numba.njit(types, **_OPTIONS)(function)
    if loop.stats.cache_misses:
        with suppress(OSError):
            seal.write_bytes(checksum())
    loop.disable_compile()
    return loop


def _fitted(array: Any, kind: type) -> np.ndarray:
    fitted: np.ndarray = np.ascontiguousarray(array, kind).view()
    fitted.flags.writeable = False
    return fitted


def load_kernels(start: float = 0.0) -> None:
    """Have every kernel ready whose module has been imported. Processes share the work by starting at other shares."""
    first = int(start * len(_loaders))
    for load in _loaders[first:] + _loaders[:first]:
        load()


def precompile(folder: Path, share: slice) -> None:
    """Some of those kernels, for a zip."""
    for function, types in _signatures[share]:
        precompiled.write(numba.njit(types, **_OPTIONS)(function), folder)
